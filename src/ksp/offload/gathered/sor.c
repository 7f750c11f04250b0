/* Parallel SOR sweeps each rank's diagonal block, and exchanges ghosts between its rounds. A round from y is then
   y + twin(x - A y). */
#include "ksp/attach.h"
#include "ksp/offload/copies.h"
#include "ksp/offload/gathered/twin.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

/* With a shift a round is not of that form. */
static PetscErrorCode Judge(PC pc, uint64_t *settings)
{
  MatSORType sweep;
  PetscBool  is_shifted, has_block;

  PetscFunctionBegin;
  *settings = 0;
  PetscCall(PCSORGetSymmetric(pc, &sweep));
  PetscCall(PetscOptionsHasName(((PetscObject)pc)->options, ((PetscObject)pc)->prefix, "-pc_sor_diagonal_shift",
                                &is_shifted));
  PetscCall(MatHasOperation(pc->pmat, MATOP_SOR, &has_block));
  if (has_block && !is_shifted && !(sweep & ~SOR_LOCAL_SYMMETRIC_SWEEP)) PetscCall(TwinHashSettings(pc, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* SOR has no set-up, and always sweeps the present values. */
static PetscErrorCode FollowMatrix(const GatheredPC *gathered)
{
  const Mat A    = gathered->pc->pmat;
  MatState *seen = NULL;
  Mat       block;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(gathered->parts, "seen", sizeof(*seen), &seen));
  if (seen->id == A->hdr.id && seen->state == A->hdr.state && seen->nonzerostate == A->nonzerostate)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetDiagonalBlock(gathered->own_pmat, &block));
  PetscCall(TwinUpdate(gathered, gathered->pc, 1, &block));
  *seen = (MatState){A->hdr.id, A->hdr.state, A->nonzerostate};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Correct(const GatheredPC *gathered, Vec x, Vec y)
{
  const OffloadShape shape    = {.layout = gathered->pc->pmat->rmap};
  Vec                residual = NULL, correction = NULL;

  PetscFunctionBegin;
  PetscCall(OffloadGetVector(gathered->parts, "residual", shape, &residual));
  PetscCall(OffloadGetVector(gathered->parts, "correction", shape, &correction));
  PetscCall(MatResidual(gathered->pc->pmat, x, y, residual));
  PetscCall(TwinApply(gathered, PETSC_FALSE, residual, correction));
  PetscCall(VecAXPY(y, 1, correction));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(const GatheredPC *gathered, const OffloadApplication *application)
{
  const OffloadRichardson *richardson = &application->richardson;
  PetscInt                 rounds;

  PetscFunctionBegin;
  PetscCall(FollowMatrix(gathered));
  PetscCall(PCSORGetIterations(gathered->pc, &rounds, NULL));
  if (richardson->done) {
    rounds *= *richardson->done = richardson->most;
    *richardson->reason         = PCRICHARDSON_CONVERGED_ITS;
  }
  for (PetscInt round = 0; round < rounds; round++) {
    if (round || (richardson->done && !richardson->guess_is_zero))
      PetscCall(Correct(gathered, application->x, application->y));
    else PetscCall(TwinApply(gathered, PETSC_FALSE, application->x, application->y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GatheredKind GatheredSOR = {.judge = Judge, .apply = Apply};
