/* The device copy of a sellhip vector's local entries, and the record of which copies are current. Both copies are
   allocated on first use. On the cpu device a vector has no mirror. */
#pragma once

#include "vec/impls/sellhip/access.h"
#include "vec/kernels/kernels.h"

#include <petsc/private/vecimpl.h>

typedef struct SellHipMirror {
  Vec          vector;
  PetscScalar *device;
  PetscBool    host_is_current, device_is_current;
  PetscScalar  constant; /* the value of every entry, while neither copy is current */

  /* The program may use the host array at any moment while one of these holds, so the device keeps nothing. */
  PetscInt  loans; /* writable arrays and subvectors that are out */
  PetscBool placed, bound;

  struct SellHipMirror *whole;          /* the vector that this one stands for, after VecGetLocalVector() */
  unsigned              measured_forms; /* see forecast.h; a bit for each SellHipForm */
  PetscInt              transfers;
  void                 *pinned; /* the host array, once it is page-locked */
} SellHipMirror;

PETSC_INTERN PetscErrorCode SellHipMirrorCreate(Vec vector);
PETSC_INTERN PetscErrorCode SellHipMirrorDestroy(Vec vector);
PETSC_INTERN PetscBool      VecHasMirror_SellHip(Vec v);
/* NULL unless the vector is a sellhip vector with a mirror. */
PETSC_INTERN PetscErrorCode SellHipMirrorGet(Vec vector, SellHipMirror **mirror);
/* The mirror in which kernels may leave the vector's entries, which for a local vector is the whole's; or NULL. */
PETSC_INTERN PetscErrorCode SellHipMirrorGetResident(Vec vector, SellHipMirror **mirror);
/* The mirror of the vector that holds the entries. */
PETSC_INTERN SellHipMirror *SellHipMirrorHolder(SellHipMirror *mirror);

/* Brings the host array up to date. After an access that writes, it is the only current copy. */
PETSC_INTERN PetscErrorCode SellHipMirrorUseHost(SellHipMirror *mirror, SellHipAccess access, PetscScalar **array);
/* The parent's replacearray. NULL makes the vector zero. */
PETSC_INTERN PetscErrorCode SellHipMirrorReplaceHost(SellHipMirror *mirror, const PetscScalar array[]);
/* Makes mirror->device ready for `access`. Writes count once SellHipMirrorDeviceWritten() is told of them. */
PETSC_INTERN SellHipStatus SellHipMirrorUseDevice(SellHipMirror *mirror, SellHipAccess access);
PETSC_INTERN void          SellHipMirrorDeviceWritten(SellHipMirror *mirror, SellHipStatus outcome);
/* Sets every entry without touching either copy. */
PETSC_INTERN void SellHipMirrorSetConstant(SellHipMirror *mirror, PetscScalar value);

static inline const SellHipVecKernels *SellHipGetVecKernels(void)
{
  return SellHipDeviceCurrent()->backend->vec;
}
