/* An additive or multiplicative field split, with PETSc's solvers for the fields, which gather their own operators. */
#include "ksp/attach.h"
#include "ksp/offload/copies.h"
#include "ksp/offload/gathered/kinds.h"
#include "ksp/plain.h"
#include "sys/hash.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

static PetscErrorCode Judge(PC pc, uint64_t *settings)
{
  PCCompositeType type;
  PetscInt        count   = 0;
  KSP            *solvers = NULL;
  uint64_t        hash    = 0;
  PetscBool       suits;

  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetType(pc, &type));
  suits = GatheredSplitTakes(type);
  if (suits) PetscCall(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  for (PetscInt i = 0; i < count && suits; i++) {
    IS rows;

    PetscCall(PCFieldSplitGetISByIndex(pc, i, &rows));
    hash  = SellHipHash(hash, &((PetscObject)rows)->id, sizeof(PetscObjectId));
    suits = KSPTakesAnyLayout(solvers[i], PETSC_FALSE);
  }
  PetscCall(PetscFree(solvers));
  *settings = suits ? hash | 1 : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetScatter(const GatheredPC *gathered, PetscInt field, Vec whole, Vec part, VecScatter *scatter)
{
  const GatheredKey key = GatheredKeyOf("scatter", field);
  IS                rows, gathered_rows = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(gathered->parts, key.text, (PetscObject *)scatter));
  if (*scatter) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCFieldSplitGetISByIndex(gathered->pc, field, &rows));
  PetscCall(SellHipGatherIndexSet(gathered->gather, rows, &gathered_rows));
  PetscCall(VecScatterCreate(whole, gathered_rows, part, NULL, scatter));
  PetscCall(ISDestroy(&gathered_rows));
  PetscCall(SellHipKeep(gathered->parts, key.text, *scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddField(const GatheredPC *gathered, PetscInt field, KSP solver, Vec residual, Vec y)
{
  const GatheredKey  keys[]  = {GatheredKeyOf("b", field), GatheredKeyOf("x", field)};
  const OffloadShape shape   = {solver->pc->pmat->rmap, gathered->gather, OFFLOAD_OURS};
  VecScatter         scatter = NULL;
  Vec                b = NULL, x = NULL;

  PetscFunctionBegin;
  PetscCall(OffloadGetVector(gathered->parts, keys[0].text, shape, &b));
  PetscCall(OffloadGetVector(gathered->parts, keys[1].text, shape, &x));
  PetscCall(GetScatter(gathered, field, y, b, &scatter));
  PetscCall(VecScatterBegin(scatter, residual, b, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, residual, b, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(KSPSolve(solver, b, x));
  PetscCall(KSPCheckSolve(solver, gathered->pc, x));
  PetscCall(VecScatterBegin(scatter, x, y, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecScatterEnd(scatter, x, y, ADD_VALUES, SCATTER_REVERSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Sweep(const GatheredPC *gathered, PetscInt count, const KSP solvers[], Vec x, Vec y)
{
  const PC        pc = gathered->pc;
  PCCompositeType type;
  PetscBool       uses_amat;
  PetscInt        steps;

  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetType(pc, &type));
  PetscCall(PCFieldSplitGetOffDiagUseAmat(pc, &uses_amat));
  steps = type == PC_COMPOSITE_SYMMETRIC_MULTIPLICATIVE ? 2 * count - 1 : count;
  PetscCall(VecZeroEntries(y));
  for (PetscInt step = 0; step < steps; step++) {
    const PetscInt field    = step < count ? step : steps - 1 - step;
    Vec            residual = x;

    if (step && type != PC_COMPOSITE_ADDITIVE) {
      PetscCall(OffloadGetVector(gathered->parts, "residual", (OffloadShape){.layout = pc->pmat->rmap}, &residual));
      PetscCall(MatResidual(uses_amat ? pc->mat : pc->pmat, x, y, residual));
    }
    PetscCall(AddField(gathered, field, solvers[field], residual, y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(const GatheredPC *gathered, const OffloadApplication *application)
{
  PetscInt       count;
  KSP           *solvers;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetSubKSP(gathered->pc, &count, &solvers));
  error = Sweep(gathered, count, solvers, application->x, application->y);
  PetscCall(PetscFree(solvers));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GatheredKind GatheredSplit = {.judge = Judge, .apply = Apply};
