#include "ksp/pc/amg/replace.h"

#include "ksp/attach.h"

#include <petsc/private/pcimpl.h>

typedef struct {
  PC            amg; /* which the replaced one keeps; NULL once that has another type */
  struct _PCOps parent;
} Replacement;

static const char replacement_key[] = "SellHipReplacement", amg_key[] = "SellHipReplacingPC";

static PetscErrorCode (*create_gamg)(PC), (*create_hypre)(PC);

static PC GetAMG(PC pc)
{
  const Replacement *replacement = SellHipAttached(pc, replacement_key);

  return replacement ? replacement->amg : NULL;
}

/* hypre has other methods too, and takes BoomerAMG if none is named. */
PetscErrorCode PCIsSellHipAMG(PC pc, PetscBool *is_ours)
{
  const char *method = NULL;

  PetscFunctionBegin;
  if (!GetAMG(pc)) PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCSELLHIPAMG, is_ours));
  else {
    PetscTryMethod(pc, "PCHYPREGetType_C", (PC, const char **), (pc, &method));
    *is_ours = (PetscBool)(!method || !strcmp(method, "boomeramg"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Replaced(PC pc, Vec x, Vec y)
{
  return PCApply(GetAMG(pc), x, y);
}

static PetscErrorCode PCApplyTranspose_Replaced(PC pc, Vec x, Vec y)
{
  return PCApplyTranspose(GetAMG(pc), x, y);
}

static PetscErrorCode PCPostSolve_Replaced(PC pc, KSP ksp, Vec b, Vec x)
{
  const PC amg = GetAMG(pc);

  return amg->ops->postsolve(amg, ksp, b, x);
}

static PetscErrorCode PCView_Replaced(PC pc, PetscViewer viewer)
{
  const PC  amg = GetAMG(pc);
  PetscBool is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (is_ascii)
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  sellhip: replaced by " PCSELLHIPAMG ", as -sellhip_replace_amg asks\n"));
  PetscUseTypeMethod(amg, view, viewer);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCSetFromOptions() would give it the type that it replaces. */
static PetscErrorCode ReadOptions(PC pc, PC amg)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectSetOptions((PetscObject)amg, ((PetscObject)pc)->options));
  PetscCall(PCSetOptionsPrefix(amg, ((PetscObject)pc)->prefix));
  PetscObjectOptionsBegin((PetscObject)amg);
  PetscUseTypeMethod(amg, setfromoptions, PetscOptionsObject);
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCMG's functions take it for granted that a gamg which is set up has a level. */
static PetscErrorCode TakeOver(PC pc, PC amg)
{
  PetscBool is_gamg;

  PetscFunctionBegin;
  PetscCall(PetscInfo(pc, "Replaced by " PCSELLHIPAMG "\n"));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCGAMG, &is_gamg));
  if (is_gamg) PetscCall(PCMGSetLevels(pc, 1, NULL));
  PetscCall(ReadOptions(pc, amg));
  pc->ops->apply           = PCApply_Replaced;
  pc->ops->applytranspose  = PCApplyTranspose_Replaced;
  pc->ops->postsolve       = PCPostSolve_Replaced;
  pc->ops->view            = PCView_Replaced;
  pc->ops->applyrichardson = NULL;
  pc->ops->matapply        = NULL;
#if PETSC_VERSION_GE(3, 24, 0)
  pc->ops->matapplytranspose = NULL;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The inner PC is set up only from here, so that it is reused when the outer is. */
static PetscErrorCode PCSetUp_Replaced(PC pc)
{
  const Replacement *replacement = SellHipAttached(pc, replacement_key);
  const PC           amg         = replacement->amg;
  PetscBool          is_replaced;
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(PCIsSellHipAMG(pc, &is_replaced));
  if (!is_replaced) {
    PetscCall(replacement->parent.setup(pc));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (!pc->setupcalled) PetscCall(TakeOver(pc, amg));
  PetscCall(PCSetOperators(amg, pc->pmat, pc->pmat));
  PetscCall(PCSetReusePreconditioner(amg, PETSC_FALSE));
  error = PCSetUp(amg);
  PetscCall(PCSetReusePreconditioner(amg, PETSC_TRUE));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetCoordinates_Replaced(PC pc, PetscInt dimension, PetscInt count, PetscReal values[])
{
  return PCSetCoordinates(GetAMG(pc), dimension, count, values);
}

static PetscErrorCode PCReset_Replaced(PC pc)
{
  const Replacement *replacement = SellHipAttached(pc, replacement_key);

  PetscFunctionBegin;
  PetscCall(PCReset(replacement->amg));
  if (replacement->parent.reset) PetscCall(replacement->parent.reset(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_Replaced(PC pc)
{
  Replacement *replacement = SellHipAttached(pc, replacement_key);

  PetscFunctionBegin;
  PetscCall(replacement->parent.destroy(pc));
  replacement->amg = NULL;
  PetscCall(PetscObjectCompose((PetscObject)pc, amg_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(PC pc, PetscErrorCode (*create)(PC))
{
  Replacement *replacement = NULL;
  PetscBool    is_asked    = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(create(pc));
  PetscCall(PetscOptionsGetBool(((PetscObject)pc)->options, NULL, "-sellhip_replace_amg", &is_asked, NULL));
  if (!is_asked) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipAttach(pc, replacement_key, sizeof(*replacement), &replacement));
  PetscCall(PCCreate(PetscObjectComm((PetscObject)pc), &replacement->amg));
  PetscCall(SellHipKeep(pc, amg_key, replacement->amg));
  PetscCall(PCSetType(replacement->amg, PCSELLHIPAMG));
  replacement->parent = *pc->ops;
  pc->ops->setup      = PCSetUp_Replaced;
  pc->ops->reset      = PCReset_Replaced;
  pc->ops->destroy    = PCDestroy_Replaced;
  /* hypre wants coordinates only for the methods that stay its own. */
  if (create == create_gamg)
    PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", PCSetCoordinates_Replaced));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCCreate_GAMG_Replaced(PC pc)
{
  return Create(pc, create_gamg);
}

static PetscErrorCode PCCreate_HYPRE_Replaced(PC pc)
{
  return Create(pc, create_hypre);
}

PetscErrorCode PCRegisterReplacements_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PCInitializePackage());
  PetscCall(PetscFunctionListFind(PCList, PCGAMG, &create_gamg));
  PetscCall(PetscFunctionListFind(PCList, PCHYPRE, &create_hypre));
  PetscCall(PCRegister(PCGAMG, PCCreate_GAMG_Replaced));
  if (create_hypre) PetscCall(PCRegister(PCHYPRE, PCCreate_HYPRE_Replaced));
  PetscFunctionReturn(PETSC_SUCCESS);
}
