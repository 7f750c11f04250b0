/* Limit: an additive field split whose fields are the components of a block takes its vectors apart and joins them by
   VecStrideGatherAll() and VecStrideScatterAll(), which work on the host's arrays and call no method. So we apply such
   a split ourselves, a field at a time, with PETSc's solvers for the fields.
   Versions: 3.18 to 3.26. Test: tests/ksp/splits.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/attach.h"
#include "ksp/wrap.h"
#include "vec/impls/sellhip/mirror.h"

/* The work vectors are composed with the fields' solvers, as the split's own data is another override's. */
static const char survey_key[] = "SellHipFields", right_side_key[] = "SellHipFieldB", solution_key[] = "SellHipFieldX";

typedef struct {
  PetscObjectId first_field; /* which tells when PCReset() or PCFieldSplitRestrictIS() has brought new ones */
  PetscBool     are_components;
} Survey;

static PetscErrorCode IsComponent(PC pc, PetscInt field, PetscInt fields, Vec x, PetscBool *is_component)
{
  PetscInt count, first, step;
  IS       is;

  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetISByIndex(pc, field, &is));
  PetscCall(PetscObjectTypeCompare((PetscObject)is, ISSTRIDE, is_component));
  if (!*is_component) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetLocalSize(is, &count));
  PetscCall(ISStrideGetInfo(is, &first, &step));
  *is_component = (PetscBool)(first == x->map->rstart + field && step == fields && count * fields == x->map->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateWorkVectors(KSP solver)
{
  Mat A;
  Vec b, x;

  PetscFunctionBegin;
  PetscCall(KSPGetOperators(solver, NULL, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(SellHipKeep(solver, right_side_key, b));
  PetscCall(SellHipKeep(solver, solution_key, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FieldsAreComponents(PC pc, PetscInt fields, Vec x, PetscBool *are_components)
{
  Survey *survey = NULL;
  IS      first_field;
  int     suits = VecHasMirror_SellHip(x);

  PetscFunctionBegin;
  PetscCall(SellHipAttach(pc, survey_key, sizeof(*survey), &survey));
  PetscCall(PCFieldSplitGetISByIndex(pc, 0, &first_field));
  if (survey->first_field != ((PetscObject)first_field)->id) {
    for (PetscInt i = 0; i < fields && suits; i++) {
      PetscCall(IsComponent(pc, i, fields, x, are_components));
      suits = *are_components;
    }
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &suits, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)pc)));
    *survey = (Survey){((PetscObject)first_field)->id, (PetscBool)suits};
  }
  *are_components = survey->are_components;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveField(PC pc, PetscErrorCode (*solve)(KSP, Vec, Vec), KSP solver, PetscInt field, Vec x,
                                 Vec y)
{
  Vec b = NULL, solution = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)solver, right_side_key, (PetscObject *)&b));
  if (!b || (PetscInt64)b->map->N * x->map->bs != x->map->N) PetscCall(CreateWorkVectors(solver));
  PetscCall(PetscObjectQuery((PetscObject)solver, right_side_key, (PetscObject *)&b));
  PetscCall(PetscObjectQuery((PetscObject)solver, solution_key, (PetscObject *)&solution));
  PetscCall(VecStrideGather(x, field, b, INSERT_VALUES));
  PetscCall(solve(solver, b, solution));
  PetscCall(KSPCheckSolve(solver, pc, solution));
  PetscCall(VecStrideScatter(solution, field, y, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC  pc, PetscErrorCode (*parent)(PC, Vec, Vec), PetscErrorCode (*solve)(KSP, Vec, Vec),
                            Vec x, Vec y)
{
  PCCompositeType type;
  PetscInt        fields = 0;
  KSP            *solver = NULL;
  PetscBool       is_ours;
  PetscErrorCode  error = PETSC_SUCCESS;

  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetType(pc, &type));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)x, &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
  if (is_ours && type == PC_COMPOSITE_ADDITIVE) PetscCall(PCFieldSplitGetSubKSP(pc, &fields, &solver));
  is_ours = (PetscBool)(fields > 0 && x->map->bs == fields && y->map->bs == fields);
  if (is_ours) PetscCall(FieldsAreComponents(pc, fields, x, &is_ours));
  if (is_ours) {
    error = VecSet(y, 0); /* which spares the upload of what it held */
    for (PetscInt i = 0; i < fields && !error; i++) error = SolveField(pc, solve, solver[i], i, x, y);
  } else error = parent(pc, x, y);
  PetscCall(PetscFree(solver));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Additive_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self->parent.apply, KSPSolve, x, y);
}

static PetscErrorCode PCApplyTranspose_Additive_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self->parent.applytranspose, KSPSolveTranspose, x, y);
}

PetscErrorCode PCRegisterAdditiveSplit_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.apply          = PCApply_Additive_SellHip,
                                               .applytranspose = PCApplyTranspose_Additive_SellHip};

  return SellHipPCOverride(PCFIELDSPLIT, &overrides);
}
