#include "ksp/offload/gathered/twin.h"

static PetscErrorCode Judge(PC pc, uint64_t *settings)
{
  PetscInt count;
  KSP     *solvers;

  PetscFunctionBegin;
  PetscCall(PCBJacobiGetSubKSP(pc, &count, NULL, &solvers));
  PetscCall(TwinJudgeSolvers(pc, count, solvers, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(const GatheredPC *gathered)
{
  PetscInt count;
  KSP     *solvers;

  PetscFunctionBegin;
  PetscCall(PCBJacobiGetSubKSP(gathered->pc, &count, NULL, &solvers));
  PetscCall(TwinUpdateFromSolvers(gathered, count, solvers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(const GatheredPC *gathered, const OffloadApplication *application)
{
  return TwinApply(gathered, application->is_transposed, application->x, application->y);
}

static PetscBool CanTranspose(PC pc)
{
  (void)pc;
  return PETSC_TRUE;
}

const GatheredKind GatheredBlockJacobi = {
    .judge = Judge, .update = Update, .apply = Apply, .can_transpose = CanTranspose};
