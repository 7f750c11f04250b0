/* Limit: some of PETSc's graph algorithms refuse a subclass of AIJ, though they would work on it. For those that can be
   wrapped, our matrix goes by its parent's name while they run.
   Versions: all. Test: tests/mat/graphs.c. */
#include "compat/mat/exactname.h"

#include "mat/impls/sell/parent.h"

#include <petscmatcoarsen.h>

PetscErrorCode MatSellHipBeginAsAIJ(Mat A, PetscBool *renamed)
{
  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, renamed));
  if (*renamed) PetscCall(PetscObjectChangeTypeName((PetscObject)A, MatSellHipIsParallel(A) ? MATMPIAIJ : MATSEQAIJ));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipEndAsAIJ(Mat A, PetscBool renamed, PetscErrorCode outcome)
{
  PetscFunctionBegin;
  if (renamed)
    PetscCall(PetscObjectChangeTypeName((PetscObject)A, MatSellHipIsParallel(A) ? MATMPIAIJSELLHIP : MATSEQAIJSELLHIP));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscErrorCode (*create)(MatColoring);
  PetscErrorCode (*apply)(MatColoring, ISColoring *);
} Coloring;

static Coloring greedy, jones_plassmann;

static struct {
  PetscErrorCode (*create)(MatCoarsen);
  PetscErrorCode (*apply)(MatCoarsen);
} heavy_edge;

static PetscErrorCode MatColoringApply_AsAIJ(MatColoring coloring, ISColoring *result)
{
  PetscBool is_greedy, renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)coloring, MATCOLORINGGREEDY, &is_greedy));
  PetscCall(MatSellHipBeginAsAIJ(coloring->mat, &renamed));
  PetscCall(MatSellHipEndAsAIJ(coloring->mat, renamed, (is_greedy ? greedy : jones_plassmann).apply(coloring, result)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateColoring(MatColoring coloring, Coloring *wrapped)
{
  PetscFunctionBegin;
  PetscCall(wrapped->create(coloring));
  wrapped->apply       = coloring->ops->apply;
  coloring->ops->apply = MatColoringApply_AsAIJ;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatColoringCreate_Greedy_SellHip(MatColoring coloring)
{
  return CreateColoring(coloring, &greedy);
}

static PetscErrorCode MatColoringCreate_JP_SellHip(MatColoring coloring)
{
  return CreateColoring(coloring, &jones_plassmann);
}

static PetscErrorCode MatCoarsenApply_AsAIJ(MatCoarsen coarsen)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(coarsen->graph, &renamed));
  PetscCall(MatSellHipEndAsAIJ(coarsen->graph, renamed, heavy_edge.apply(coarsen)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCoarsenCreate_HEM_SellHip(MatCoarsen coarsen)
{
  PetscFunctionBegin;
  PetscCall(heavy_edge.create(coarsen));
  heavy_edge.apply    = coarsen->ops->apply;
  coarsen->ops->apply = MatCoarsenApply_AsAIJ;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterExactName_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(MatInitializePackage());
  PetscCall(PetscFunctionListFind(MatColoringList, MATCOLORINGGREEDY, &greedy.create));
  PetscCall(PetscFunctionListFind(MatColoringList, MATCOLORINGJP, &jones_plassmann.create));
  PetscCall(PetscFunctionListFind(MatCoarsenList, MATCOARSENHEM, &heavy_edge.create));
  PetscCall(MatColoringRegister(MATCOLORINGGREEDY, MatColoringCreate_Greedy_SellHip));
  PetscCall(MatColoringRegister(MATCOLORINGJP, MatColoringCreate_JP_SellHip));
  PetscCall(MatCoarsenRegister(MATCOARSENHEM, MatCoarsenCreate_HEM_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
