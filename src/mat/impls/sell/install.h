/* Turns an AIJ matrix into a sellhip matrix and back, in place and at any stage of its life. Only its name, its methods
   and its context change. */
#pragma once

#include "mat/impls/sell/parent.h"

/* For the registration: the methods that replace the parent's, and NULL for the others. */
PETSC_INTERN struct _MatOps *MatSellHipOwnMethods(PetscBool is_parallel);
/* For the registration: what the layers below compose on a matrix that becomes ours, and take from it again. */
PETSC_INTERN void MatSellHipDefineExtension(PetscErrorCode (*compose)(Mat A, PetscBool install));

/* A has the exact type seqaij or mpiaij. */
PETSC_INTERN PetscErrorCode MatSellHipInstall(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipUninstall(Mat A);
/* Frees what A has beyond its parent, if it is ours. AIJ's destructor calls this, and the type has none of its own,
   since PETSc keeps copies of a matrix's destructor that outlive a change of type. */
PETSC_INTERN PetscErrorCode MatSellHipRelease(Mat A);

/* The parts of installing and uninstalling. A method that a program or PETSc has set on A stays in both directions. */
PETSC_INTERN PetscErrorCode MatSellHipSetMethods(Mat A, PetscBool install);
PETSC_INTERN PetscBool      MatSellHipHasMethods(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipComposeFunctions(Mat A, PetscBool install);

/* Gives A the method of `to` wherever it has that of `from`. */
PETSC_INTERN void MatReplaceMethods(Mat A, const struct _MatOps *from, const struct _MatOps *to);
