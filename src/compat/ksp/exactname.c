/* Limit: some preconditioners treat a subclass of AIJ as a stranger. PCCP, PCTFS and classical GAMG's direct
   interpolation refuse it, and PCILU turns -pc_factor_shift_type nonzero into inblocks. They see our matrix by its
   parent's name.
   Versions: 3.18 to 3.26. Tests: tests/ksp/solvers.c for PCCP and PCTFS, tests/mat/graphs.c for GAMG,
   tests/ksp/pivots.c for PCILU. */
#include "compat/ksp/workarounds.h"
#include "compat/mat/exactname.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/type.h"

#include <petsc/private/pcgamgimpl.h>

static struct _PCGAMGOps classical;

static PetscErrorCode PCSetUp_AsAIJ(PC pc, SellHipPC *self)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(pc->pmat, &renamed));
  PetscCall(MatSellHipEndAsAIJ(pc->pmat, renamed, self->parent.setup(pc)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_ILU_SellHip(PC pc, SellHipPC *self)
{
  MatFactorShiftType shift;
  MatSolverType      solver;
  PetscBool          ours;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)pc->pmat, MATSEQAIJSELLHIP, &ours));
  PetscCall(PCFactorGetShiftType(pc, &shift));
  if (ours && shift == MAT_SHIFT_NONZERO) {
    PetscCall(PCFactorGetMatSolverType(pc, &solver));
    if (!solver) PetscCall(PCFactorSetMatSolverType(pc, MATSOLVERSELLHIP)); /* the default goes by the name too */
    PetscCall(PCSetUp_AsAIJ(pc, self));
  } else PetscCall(self->parent.setup(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#if PETSC_VERSION_LT(3, 21, 0)
  #define GRAPH_AND_AGGREGATES Mat graph, PetscCoarsenData *aggregates
  #define PASS_THEM_ON         graph, aggregates
#else
  #define GRAPH_AND_AGGREGATES PetscCoarsenData *aggregates
  #define PASS_THEM_ON         aggregates
#endif

static PetscErrorCode PCGAMGProlongator_AsAIJ(PC pc, Mat A, GRAPH_AND_AGGREGATES, Mat *P)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(A, &renamed));
  PetscCall(MatSellHipEndAsAIJ(A, renamed, classical.prolongator(pc, A, PASS_THEM_ON, P)));
  if (renamed && *P) PetscCall(MatConvert_AIJ_SellHip(*P, MATSELLHIP, MAT_INPLACE_MATRIX, P));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_GAMG_SellHip(PC pc, SellHipPC *self)
{
  PC_GAMG  *method = ((PC_MG *)pc->data)->innerctx;
  PetscBool is_classical;

  PetscFunctionBegin;
  PetscCall(PetscStrcmp(method->gamg_type_name, PCGAMGCLASSICAL, &is_classical));
  if (is_classical && method->ops->prolongator != PCGAMGProlongator_AsAIJ) {
    classical                = *method->ops;
    method->ops->prolongator = PCGAMGProlongator_AsAIJ;
  }
  PetscCall(self->parent.setup(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterExactName_SellHip(void)
{
  static const SellHipPCOverrides as_aij = {.setup = PCSetUp_AsAIJ}, ilu = {.setup = PCSetUp_ILU_SellHip},
                                  gamg = {.setup = PCSetUp_GAMG_SellHip};

  PetscFunctionBegin;
  PetscCall(SellHipPCOverride(PCCP, &as_aij));
  PetscCall(SellHipPCOverride(PCTFS, &as_aij));
  PetscCall(SellHipPCOverride(PCILU, &ilu));
  PetscCall(SellHipPCOverride(PCGAMG, &gamg));
  PetscFunctionReturn(PETSC_SUCCESS);
}
