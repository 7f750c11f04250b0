/* Sums COO values on the device into a matrix's CSRs, from which its mirrors and its host arrays take them. */
#pragma once

#include "sys/sellhipimpl.h"

/* Collective, and fails on all ranks or none. An assembly must follow. `may_upload` admits values on the host. */
PETSC_INTERN PetscErrorCode MatSellHipSumValues(Mat A, const PetscScalar values[], PetscBool may_upload,
                                                InsertMode mode);
/* For the end of every assembly, which makes the device's copies stale. Tells them if the CSRs have its values. */
PETSC_INTERN PetscErrorCode MatSellHipHandOverSums(Mat A);
