/* Gives kernels the local part of any Vec: in place where the device can reach it, and otherwise through a copy.

     SellHipVecView views[] = {{.vector = x, .access = SELLHIP_READ}, {.vector = y, .access = SELLHIP_WRITE}};

     PetscCall(SellHipVecsOpen(2, views));
     PetscCall(SellHipVecsClose(2, views, kernel(views[0].array, views[1].array)));

   A vector may stand in a list twice only to be read first and written later. */
#pragma once

#include "sys/sellhipimpl.h"

typedef enum { SELLHIP_READ = 1, SELLHIP_WRITE = 2, SELLHIP_READ_WRITE = 3 } SellHipAccess;

typedef enum {
  SELLHIP_VEC_HOST,        /* the cpu device uses the host's array */
  SELLHIP_VEC_MIRROR,      /* a sellhip vector keeps its entries on the device */
  SELLHIP_VEC_STAGED,      /* a host array is copied to the device and back */
  SELLHIP_VEC_PETSC_DEVICE /* one of PETSc's own GPU vectors */
} SellHipVecRoute;

typedef struct {
  Vec                   vector; /* NULL gives a NULL array */
  SellHipAccess         access;
  PetscScalar          *array; /* on the device */
  SellHipVecRoute       route;
  PetscScalar          *host_array;
  struct SellHipMirror *mirror;
} SellHipVecView;

/* Opens the device and all of the views, or else none of them. For parallel vectors this is a span of comm/shortage.h. */
PETSC_INTERN PetscErrorCode SellHipVecsOpen(PetscInt count, SellHipVecView views[]);
/* Closes the views, and then raises `outcome`, the status of the work done on them. A failure writes nothing back. */
PETSC_INTERN PetscErrorCode SellHipVecsClose(PetscInt count, SellHipVecView views[], SellHipStatus outcome);
/* Whether a view of the vector would need copies. */
PETSC_INTERN PetscErrorCode SellHipVecIsStaged(Vec vector, PetscBool *is_staged);
