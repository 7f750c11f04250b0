/* A sparse product keeps the values of its operands and its result on the device, in CSR order. It lends them to the
   matrices' mirrors and to other products, so that new values cross the bus once. */
#pragma once

#include "sys/sellhipimpl.h"

/* It lies in the lender's data, and starts as zeros. */
typedef struct SellHipLoan {
  const void         *address; /* of the matrix, which may be gone */
  PetscObjectId       id;
  PetscObjectState    state;
  const PetscScalar  *value;
  struct SellHipLoan *next;
} SellHipLoan;

/* `value` holds A's values while A has this state. Only a sequential sellhip matrix on a GPU takes the offer. */
PETSC_INTERN PetscErrorCode SellHipLoanOffer(SellHipLoan *loan, Mat A, PetscObjectState state,
                                             const PetscScalar value[]);
/* Before the lender changes or releases the values. */
PETSC_INTERN void SellHipLoanWithdraw(SellHipLoan *loan);
/* For a change of A that left its state alone. */
PETSC_INTERN void SellHipLoansCancel(Mat A);
/* A's values as they are now, for use at once, or NULL. */
PETSC_INTERN const PetscScalar *SellHipLoanFind(Mat A);
