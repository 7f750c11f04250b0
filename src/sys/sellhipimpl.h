/* What all glue needs: the device, and its failures as PETSc errors. */
#pragma once

#include "sellhip.h"

#include "device/memory.h"
#include "sys/versions.h"

#include <petsc/private/petscimpl.h>

_Static_assert(sizeof(SellHipIndex) == sizeof(PetscInt) && sizeof(SellHipScalar) == sizeof(PetscScalar) &&
                   sizeof(SellHipReal) == sizeof(PetscReal),
               "The kernels' types are not PETSc's");

/* Opens the device that the options ask for, unless one is open, for SellHipDeviceCurrent() to return. A failure is
   not remembered. Fails on a second thread without -sellhip_any_thread. Not collective. */
PETSC_INTERN PetscErrorCode SellHipUseDevice(void);
/* The same, where no more than `busy_ranks` will compete for the cores. */
PETSC_INTERN PetscErrorCode SellHipUseDeviceAmong(int busy_ranks);
/* Starts to open it while the program goes on, if this rank is the first of its node. */
PETSC_INTERN PetscErrorCode SellHipWarmUpDevice(void);
/* For a rank without rows. Unless a device is open, it opens the emulator for good, with little memory. */
PETSC_INTERN PetscErrorCode SellHipUseIdleDevice(void);
/* Prints one line that names the open device. */
PETSC_INTERN PetscErrorCode SellHipDeviceView(PetscViewer viewer);

/* Whether the open device is the GPU on which PETSc keeps its own vectors. */
PETSC_INTERN PetscBool SellHipDeviceIsPetscs(void);
/* Waits for PETSc's device work and ours if the program has moved PETSc to another stream than the one we share. */
PETSC_INTERN PetscErrorCode SellHipJoinPetscStream(void);

static inline PetscBool SellHipDeviceIsIdle(void)
{
  return (PetscBool)(SellHipDeviceCurrent() && SellHipDeviceCurrent()->is_idle);
}

static inline PetscErrorCode SellHipErrorCode(SellHipStatus status)
{
  switch (status) {
  case SELLHIP_OUT_OF_MEMORY:
    return PETSC_ERR_MEM;
  case SELLHIP_TOO_LARGE:
    return PETSC_ERR_INT_OVERFLOW;
  case SELLHIP_UNAVAILABLE:
    return PETSC_ERR_SUP_SYS;
  default:
    return PETSC_ERR_GPU;
  }
}

/* PetscCall() for the device layer. */
#define SellHipCall(...) \
  do { \
    const SellHipStatus status_ = (__VA_ARGS__); \
    PetscCheck(status_ == SELLHIP_OK, PETSC_COMM_SELF, SellHipErrorCode(status_), "%s", SellHipLastFailure()); \
  } while (0)
