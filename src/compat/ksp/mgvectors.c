/* Limit: PCMG makes the finest level's work vectors from the DM, if it has one. A DM that PETSc derives from another,
   as DMDACreateCompatibleDMDA() does for a field of a split, has forgotten the vector type, and no option reaches it.
   So host vectors there are replaced when a cycle is given one of ours.
   Versions: 3.18 to 3.26. Test: CheckFieldOfGrid() in tests/ksp/transfers.c. */
#include "compat/ksp/workarounds.h"
#include "vec/impls/sellhip/type.h"

#include <petscdm.h>
#include <petsc/private/kspimpl.h>
#include <petsc/private/pcmgimpl.h>

static PetscErrorCode Replace(Vec model, Vec *work)
{
  PetscBool is_plain;
  DM        dm = NULL;
  Vec       ours;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)*work, &is_plain, VECSEQ, VECMPI, ""));
  if (is_plain) PetscCall(VecGetDM(*work, &dm));
  if (!dm) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecDuplicate(model, &ours));
  PetscCall(VecSetDM(ours, dm));
  PetscCall(VecDestroy(work));
  *work = ours;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These two keep nothing in their work vectors from one solve to the next. */
static PetscErrorCode ReplaceInSmoother(Vec model, KSP smoother)
{
  PetscBool is_known;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)smoother, &is_known, KSPCHEBYSHEV, KSPRICHARDSON, ""));
  for (PetscInt i = 0; is_known && i < smoother->nwork; i++) PetscCall(Replace(model, &smoother->work[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCMGReplaceHostVectors_SellHip(PC pc, Vec b)
{
  const PC_MG  *mg = pc->data;
  PC_MG_Levels *finest;
  PetscBool     is_ours;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)b, &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
  if (!is_ours || !pc->dm || !mg->levels || !SellHipMatHasOurVectors(pc->pmat)) PetscFunctionReturn(PETSC_SUCCESS);
  finest = mg->levels[mg->levels[0]->levels - 1];
  /* A residual that somebody else holds is the program's own. */
  if (finest->r && ((PetscObject)finest->r)->refct == 1) PetscCall(Replace(b, &finest->r));
  PetscCall(ReplaceInSmoother(b, finest->smoothd));
  PetscCall(ReplaceInSmoother(b, finest->smoothu));
  PetscFunctionReturn(PETSC_SUCCESS);
}
