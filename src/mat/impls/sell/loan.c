#include "mat/impls/sell/loan.h"

#include "mat/impls/sell/parent.h"

/* Not kept in the matrices, whose contents MatHeaderReplace() may move or destroy without the lender's knowledge. */
static SellHipLoan *loans;

PetscErrorCode SellHipLoanOffer(SellHipLoan *loan, Mat A, PetscObjectState state, const PetscScalar value[])
{
  PetscBool counts_changes; /* plain AIJ misses some, such as MatRetrieveValues() */

  PetscFunctionBegin;
  SellHipLoanWithdraw(loan);
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATSEQAIJSELLHIP, &counts_changes));
  if (!counts_changes || !value || SellHipDeviceIsHost()) PetscFunctionReturn(PETSC_SUCCESS);
  *loan = (SellHipLoan){A, ((PetscObject)A)->id, state, value, loans};
  loans = loan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SellHipLoanWithdraw(SellHipLoan *loan)
{
  SellHipLoan **link = &loans;

  if (!loan->value) return;
  while (*link != loan) link = &(*link)->next;
  *link = loan->next;
  *loan = (SellHipLoan){0};
}

void SellHipLoansCancel(Mat A)
{
  for (SellHipLoan *loan = loans; loan; loan = loan->next)
    if (loan->address == A) loan->address = NULL;
}

const PetscScalar *SellHipLoanFind(Mat A)
{
  const PetscObject object = (PetscObject)A;

  for (const SellHipLoan *loan = loans; loan; loan = loan->next)
    if (loan->address == A && loan->id == object->id && loan->state == object->state) return loan->value;
  return NULL;
}
