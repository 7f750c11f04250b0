/* Some preconditioners treat a subclass of AIJ as a stranger. PCCP, PCTFS and classical GAMG's direct interpolation
   refuse it, and PCILU turns -pc_factor_shift_type nonzero into inblocks. They see our matrix by its parent's name. */
#include "ksp/wrap.h"

#include "compat/mat/mat.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/type.h"

#include <petsc/private/pcgamgimpl.h>

static struct _PCGAMGOps classical;

static PetscErrorCode PCSetUp_AsAIJ(PC pc)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(pc->pmat, &renamed));
  PetscCall(MatSellHipEndAsAIJ(pc->pmat, renamed, SellHipPCParent(pc)->setup(pc)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_ILU_SellHip(PC pc)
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
    PetscCall(PCSetUp_AsAIJ(pc));
  } else PetscCall(SellHipPCParent(pc)->setup(pc));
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

static PetscErrorCode PCSetUp_GAMG_SellHip(PC pc)
{
  PC_GAMG  *method = ((PC_MG *)pc->data)->innerctx;
  PetscBool is_classical;

  PetscFunctionBegin;
  PetscCall(PetscStrcmp(method->gamg_type_name, PCGAMGCLASSICAL, &is_classical));
  if (is_classical && method->ops->prolongator != PCGAMGProlongator_AsAIJ) {
    classical                = *method->ops;
    method->ops->prolongator = PCGAMGProlongator_AsAIJ;
  }
  PetscCall(SellHipPCParent(pc)->setup(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterExactName_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(SellHipPCWrap(PCILU, &(struct _PCOps){.setup = PCSetUp_ILU_SellHip}));
  PetscCall(SellHipPCWrap(PCCP, &(struct _PCOps){.setup = PCSetUp_AsAIJ}));
  PetscCall(SellHipPCWrap(PCTFS, &(struct _PCOps){.setup = PCSetUp_AsAIJ}));
  PetscCall(SellHipPCWrap(PCGAMG, &(struct _PCOps){.setup = PCSetUp_GAMG_SellHip}));
  PetscFunctionReturn(PETSC_SUCCESS);
}
