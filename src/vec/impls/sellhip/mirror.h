/* The device copy of a sellhip vector's local entries, and the record of which copies are current. Both copies are
   allocated on first use. On the cpu device a vector has no mirror. */
#pragma once

#include "device/buffer.h"
#include "vec/impls/sellhip/hostcopy.h"
#include "vec/impls/sellhip/loans.h"
#include "vec/kernels/kernels.h"

#include <petsc/private/vecimpl.h>

typedef struct SellHipMirror {
  Vec              vector;
  SellHipBuffer    buffer;
  PetscScalar     *device; /* where the buffer was at its latest use */
  SellHipHostCopy *host;
  PetscBool        host_is_current, device_is_current;
  PetscScalar      constant; /* the value of every entry, while neither copy is current */

  /* Others may write the host array at any moment while one of these holds, or it has an alias. */
  PetscInt  open_for_writing; /* arrays that have not been restored */
  PetscBool placed, bound;
  PetscInt  open_for_reading; /* while there are any, a write on the device is copied back at once */

  /* A local vector or a contiguous subvector has no entries of its own, but those of `whole` from `offset` on. */
  struct SellHipMirror *whole;
  PetscInt              offset;
  struct {
    Vec              of;      /* a reference; NULL unless this is one of subvector.h */
    VecScatter       scatter; /* a reference; NULL for a contiguous one */
    PetscObjectState unwritten;
  } subvector;

  unsigned fused_forms; /* see fusion.h; a bit for each SellHipForm */
  PetscInt transfers;
  void    *pinned; /* the host array, once it is page-locked */
} SellHipMirror;

/* Also installs VecGetArray() and its relatives, through which every method of the parent's reaches the entries. */
PETSC_INTERN PetscErrorCode SellHipMirrorCreate(Vec vector);
PETSC_INTERN PetscErrorCode SellHipMirrorDestroy(Vec vector);
PETSC_INTERN PetscBool      VecHasMirror_SellHip(Vec vector);
/* NULL unless the vector is a sellhip vector with a mirror. */
PETSC_INTERN PetscErrorCode SellHipMirrorGet(Vec vector, SellHipMirror **mirror);
/* The mirror in which kernels may leave the vector's entries, which may be a whole's; or NULL. */
PETSC_INTERN PetscErrorCode SellHipMirrorGetResident(Vec vector, SellHipMirror **mirror);
/* For a vector with a mirror: that of the vector which holds its entries. */
PETSC_INTERN PetscErrorCode SellHipMirrorGetHolder(Vec vector, SellHipMirror **holder);
/* For a vector with a mirror: where its entries begin among the holder's. */
PETSC_INTERN PetscErrorCode SellHipMirrorGetOffset(Vec vector, PetscInt *offset);
/* For any vector: the holder and the offset together. */
PETSC_INTERN PetscErrorCode SellHipVecGetEntries(Vec vector, SellHipEntries *entries);
/* Whether moving entries from x to y is work for the device. It is not while both are only on the host. */
PETSC_INTERN PetscErrorCode SellHipMirrorsMoveOnDevice(Vec x, Vec y, PetscBool *on_device);

/* The parent's replacearray. NULL makes the vector zero. */
PETSC_INTERN PetscErrorCode SellHipMirrorReplaceHost(SellHipMirror *mirror, const PetscScalar array[]);
/* Makes mirror->device ready for `access`. Writes count once SellHipMirrorDeviceWritten() is told of them. */
PETSC_INTERN SellHipStatus  SellHipMirrorUseDevice(SellHipMirror *mirror, SellHipAccess access);
PETSC_INTERN PetscErrorCode SellHipMirrorDeviceWritten(SellHipMirror *mirror, SellHipStatus outcome);
/* Sets every entry without touching either copy. */
PETSC_INTERN PetscErrorCode SellHipMirrorSetConstant(SellHipMirror *mirror, PetscScalar value);
/* Grows whenever the entries of any mirror change, or one is destroyed. */
PETSC_INTERN uint64_t SellHipMirrorChanges(void);

/* Whether the holder has only that vector's entries. */
static inline PetscBool SellHipMirrorIsAllOf(const SellHipMirror *holder, Vec vector)
{
  return (PetscBool)(holder->vector->map->n == vector->map->n);
}

/* NULL on a device that leaves vectors to PETSc's host code. */
static inline const SellHipVecKernels *SellHipGetVecKernels(void)
{
  return SellHipDeviceCurrent()->backend->vec;
}
