/* The differences between the PETSc versions that sellhip supports. The glue is written in the newest one's words. */
#pragma once

#include <petscsys.h>

#if PETSC_VERSION_LT(3, 18, 0)
  #error "sellhip needs PETSc 3.18 or later"
#endif

#if PETSC_VERSION_LT(3, 19, 0)
  #define PETSC_SUCCESS 0
#endif

#if PETSC_VERSION_LT(3, 20, 0)
  #define PetscAssertPointer PetscValidPointer
#endif

#if PETSC_VERSION_LT(3, 23, 0)
  #define PetscContainerSetCtxDestroy PetscContainerSetUserDestroy
  #define PetscCtxDestroyDefault      PetscContainerUserDestroyDefault
typedef PetscErrorCode PetscCtxDestroyFn(void *);
#endif

/* The context, from what such a function is given. */
#if PETSC_VERSION_LT(3, 23, 0)
  #define SellHipContextToDestroy(argument) (argument)
#else
  #define SellHipContextToDestroy(argument) (*(void **)(argument))
#endif

#if PETSC_VERSION_LT(3, 26, 0)
typedef struct {
  PetscObjectId    id;
  PetscObjectState state, nonzerostate;
} MatState;
#endif

/* What a setfromoptions method takes. */
#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *SellHipOptionItems;
#else
typedef PetscOptionItems SellHipOptionItems;
#endif
