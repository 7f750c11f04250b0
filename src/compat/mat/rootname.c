/* Limit: the first root name wins, and cannot be registered again. PETSc's own sellhip leads to names that do not start
   with AIJ's, for which MatSetType() makes an assembled matrix anew and drops its null spaces. So its entry is rewritten.
   Versions: 3.21 and later, built with HIP. Test: tests/mat/rootname.c. */
#include "compat/mat/rootname.h"

#include "mat/impls/sell/parent.h"

PetscErrorCode MatRegisterRootName_SellHip(void)
{
  PetscFunctionBegin;
  for (MatRootName entry = MatRootNameList; entry; entry = entry->next) {
    PetscBool is_sellhip;

    PetscCall(PetscStrcmp(entry->rname, MATSELLHIP, &is_sellhip));
    if (!is_sellhip) continue;
    PetscCall(PetscFree(entry->sname));
    PetscCall(PetscFree(entry->mname));
    PetscCall(PetscStrallocpy(MATSEQAIJSELLHIP, &entry->sname));
    PetscCall(PetscStrallocpy(MATMPIAIJSELLHIP, &entry->mname));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
