/* PETSc's COO interface, and MatSellHipSetValuesCOO(). Values on the host are left to the parent. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatSetPreallocationCOO_SellHip(Mat A, PetscCount count, PetscInt rows[],
                                                           PetscInt columns[]);
PETSC_INTERN PetscErrorCode MatSetValuesCOO_SellHip(Mat A, const PetscScalar values[], InsertMode mode);
/* Notes MAT_IGNORE_OFF_PROC_ENTRIES, which applies to COO entries and cannot be asked for. */
PETSC_INTERN PetscErrorCode MatSetOption_MPISellHip(Mat A, MatOption option, PetscBool value);
