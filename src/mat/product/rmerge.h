/* Sparse products: the algorithms rmerge and hipsparse, and the choice between them and PETSc's. */
#pragma once

#include "sys/sellhipimpl.h"

/* dispatch.c */
/* Lets a new plain AIJ matrix ask for our algorithms. */
PETSC_INTERN void           MatAIJWrapProducts(Mat A, int is_parallel);
PETSC_INTERN PetscErrorCode MatProductSetFromOptions_SellHip(Mat C);
/* Adds or removes the functions by which PETSc finds a product of sellhip with another type. */
PETSC_INTERN PetscErrorCode MatProductCompose_SellHip(Mat A, PetscBool install);

/* rmerge.c: the symbolic pass of both algorithms, for AIJ and MAIJ operands, and a virtual transpose as A in ABC. */
PETSC_INTERN PetscErrorCode MatProductSymbolic_RMerge(Mat C);
