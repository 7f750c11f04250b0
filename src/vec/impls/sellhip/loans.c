#include "vec/impls/sellhip/loans.h"

typedef struct Loan {
  SellHipVecView view;
  SellHipEntries entries;
  struct Loan   *next;
} Loan;

static Loan     *loans;
static PetscBool checks_at_finalize;

/* How the names of the public functions end. */
static const char *const suffix[] = {[SELLHIP_READ] = "Read", [SELLHIP_WRITE] = "Write", [SELLHIP_READ_WRITE] = ""};

static PetscErrorCode FailAsNotRestored(const SellHipVecView *view)
{
  const char *name = ((PetscObject)view->vector)->name;

  PetscFunctionBegin;
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
          "The device array that VecSellHipGetArray%s() gave for %s has not been restored: call "
          "VecSellHipRestoreArray%s() first",
          suffix[view->access], name ? name : "a vector", suffix[view->access]);
}

static PetscErrorCode CheckAllAreRestored(void)
{
  const Loan *const left = loans;

  PetscFunctionBegin;
  loans              = NULL;
  checks_at_finalize = PETSC_FALSE;
  if (left) PetscCall(FailAsNotRestored(&left->view));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipLoanBegin(const SellHipVecView *view, SellHipEntries entries)
{
  Loan *loan;

  PetscFunctionBegin;
  if (!checks_at_finalize) PetscCall(PetscRegisterFinalize(CheckAllAreRestored));
  checks_at_finalize = PETSC_TRUE;
  PetscCall(PetscObjectReference((PetscObject)view->vector));
  PetscCall(PetscNew(&loan));
  *loan = (Loan){*view, entries, loans};
  loans = loan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsSameView(const SellHipVecView *a, const SellHipVecView *b)
{
  return (PetscBool)(a->vector == b->vector && a->access == b->access && a->array == b->array);
}

PetscErrorCode SellHipLoanEnd(SellHipVecView *view)
{
  Loan **link = &loans, *loan;

  PetscFunctionBegin;
  while (*link && !IsSameView(&(*link)->view, view)) link = &(*link)->next;
  loan = *link;
  PetscCheck(loan, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "This is not a device array that VecSellHipGetArray%s() gave for this vector. Restore each array once, by "
             "the function that matches the one that gave it; a host array goes to VecRestoreArray%s()",
             suffix[view->access], suffix[view->access]);
  *view = loan->view;
  *link = loan->next;
  PetscCall(PetscFree(loan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank that has none of a vector's entries fails with the others. */
static PetscBool Overlap(SellHipEntries a, SellHipEntries b)
{
  return (PetscBool)(a.holder == b.holder &&
                     (!a.holder->map->n || (a.first < b.first + b.count && b.first < a.first + a.count)));
}

PetscErrorCode SellHipCheckLoans(SellHipEntries entries, SellHipAccess access)
{
  PetscFunctionBegin;
  for (const Loan *loan = loans; loan; loan = loan->next)
    if ((access | loan->view.access) & SELLHIP_WRITE && Overlap(entries, loan->entries))
      PetscCall(FailAsNotRestored(&loan->view));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool SellHipIsLent(Vec holder)
{
  const Loan *loan = loans;

  while (loan && loan->entries.holder != holder) loan = loan->next;
  return (PetscBool)(loan != NULL);
}

PetscBool SellHipHasLoans(void)
{
  return (PetscBool)(loans != NULL);
}
