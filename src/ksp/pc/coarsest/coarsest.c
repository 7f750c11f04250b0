/* The small direct solve at the bottom of a multigrid, as a dense matrix on the device. Its columns are what PETSc's
   solver makes of the unit vectors, so they have its ordering, its shifts and its choice of singular values. */
#include "ksp/pc/coarsest/coarsest.h"

#include "ksp/blocks.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/parent.h"
#include "vec/impls/sellhip/mirror.h"

/* Each row costs the set-up a solve on the host, which a larger level's cycles would not repay. */
enum { MOST_ROWS = 256 };

typedef PetscErrorCode Solve(PC, Vec, Vec);

/* Made at the first application after a set-up, by which time it is known where the vectors are. */
typedef struct {
  PetscBool     is_tried;
  SellHipBlocks matrix;
  const char   *why_host; /* solves; NULL if the device does */
} Inverse;

static PetscErrorCode DropInverses(SellHipPC *self)
{
  Inverse *inverses = self->data; /* for plain and transposed solves */

  PetscFunctionBegin;
  for (int i = 0; inverses && i < 2; i++) SellHipBlocksDestroy(&inverses[i].matrix);
  PetscCall(PetscFree(self->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindColumns(PC pc, Solve *solve, Vec b, Vec x, PetscScalar entries[])
{
  const PetscInt n = b->map->n;

  PetscFunctionBegin;
  for (PetscInt j = 0; j < n; j++) {
    const PetscScalar *column;
    PetscScalar       *unit;

    PetscCall(VecGetArrayWrite(b, &unit));
    for (PetscInt i = 0; i < n; i++) unit[i] = i == j;
    PetscCall(VecRestoreArrayWrite(b, &unit));
    PetscCall(solve(pc, b, x));
    PetscCall(VecGetArrayRead(x, &column));
    PetscCall(PetscArraycpy(entries + (size_t)j * n, column, n));
    PetscCall(VecRestoreArrayRead(x, &column));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOnHost(Mat A, PetscBool transposed, Vec x, Vec y)
{
  PetscBool is_ours;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_ours));
  if (is_ours) PetscCall((transposed ? MatSellHipParentOps(A)->multtranspose : MatSellHipParentOps(A)->mult)(A, x, y));
  else PetscCall((transposed ? MatMultTranspose : MatMult)(A, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A product with an inverse loses more digits than a solve, and the most on a right-hand side in the matrix's range,
   as a singular problem's is. So the two must agree on one. */
static PetscErrorCode AgreesWithSolve(PC pc, Solve *solve, PetscBool transposed, const PetscScalar entries[], Vec b,
                                      Vec x, PetscBool *agrees)
{
  const PetscInt     n = b->map->n;
  const PetscScalar *right_side, *solution;
  PetscScalar       *probe;
  PetscReal          size, tolerance;

  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(x, &probe));
  for (PetscInt i = 0; i < n; i++) probe[i] = PetscSinReal((PetscReal)(i * i + 1));
  PetscCall(VecRestoreArrayWrite(x, &probe));
  PetscCall(MultiplyOnHost(pc->pmat, transposed, x, b));
  PetscCall(solve(pc, b, x));
  PetscCall(VecNorm(x, NORM_INFINITY, &size));
  tolerance = PetscPowReal(PETSC_MACHINE_EPSILON, (PetscReal)2 / 3) * size;
  *agrees   = (PetscBool)!PetscIsInfOrNanReal(size);
  PetscCall(VecGetArrayRead(b, &right_side));
  PetscCall(VecGetArrayRead(x, &solution));
  for (PetscInt i = 0; i < n && *agrees; i++) {
    PetscScalar product = 0;

    for (PetscInt j = 0; j < n; j++) product += entries[(size_t)j * n + i] * right_side[j];
    *agrees = (PetscBool)(PetscAbsScalar(product - solution[i]) <= tolerance);
  }
  PetscCall(VecRestoreArrayRead(b, &right_side));
  PetscCall(VecRestoreArrayRead(x, &solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeInverse(PC pc, Solve *solve, PetscBool transposed, Inverse *inverse)
{
  const PetscInt n      = pc->pmat->rmap->n;
  PetscBool      agrees = PETSC_FALSE;
  SellHipStatus  status = SELLHIP_OK;
  PetscScalar   *entries;
  Vec            b, x;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1((size_t)n * n, &entries));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, n, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(FindColumns(pc, solve, b, x, entries));
  PetscCall(AgreesWithSolve(pc, solve, transposed, entries, b, x, &agrees));
  if (!agrees) inverse->why_host = "it is too near to singular for an explicit inverse";
  if (agrees) status = SellHipBlocksCreate(1, n, NULL, &inverse->matrix);
  if (agrees && !status) status = SellHipBlocksUpload(&inverse->matrix, entries);
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(PetscFree(entries));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TryInverse(PC pc, Solve *solve, PetscBool transposed, Inverse *inverse)
{
  PetscFunctionBegin;
  if (pc->pmat->rmap->size > 1) inverse->why_host = "its solver is parallel";
  else if (pc->pmat->rmap->n > MOST_ROWS) inverse->why_host = "it has more than 256 rows";
  else if (pc->pmat->factortype) inverse->why_host = "it is factored in place";
  else if (pc->failedreason) inverse->why_host = "its factorisation has failed";
  else PetscCall(MakeInverse(pc, solve, transposed, inverse));
  inverse->is_tried = PETSC_TRUE;
  if (inverse->why_host) PetscCall(PetscInfo(pc, "The host solves the coarsest level, since %s\n", inverse->why_host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCMG gives this prefix to the coarsest solver, and so to those within it. Any other direct solve may be asked for its
   last digits. */
static PetscBool IsCoarsest(PC pc)
{
  const char *prefix = ((PetscObject)pc)->prefix;

  return (PetscBool)(prefix && strstr(prefix, "mg_coarse_"));
}

/* With nothing of ours in use, the device must not even be opened. */
static PetscErrorCode VectorIsOnDevice(PC pc, Vec x, PetscBool *is_on_device)
{
  PetscBool is_ours, is_staged = PETSC_TRUE;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(pc->pmat, &is_ours));
  if (is_ours || VecHasMirror_SellHip(x)) PetscCall(SellHipVecIsStaged(x, &is_staged));
  *is_on_device = (PetscBool)(!is_staged && !SellHipDeviceIsHost());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, SellHipPC *self, PetscBool transposed, Vec x, Vec y)
{
  Solve *const solve        = transposed ? self->parent.applytranspose : self->parent.apply;
  PetscBool    is_on_device = PETSC_FALSE;
  Inverse     *inverse      = NULL;

  PetscFunctionBegin;
  if (IsCoarsest(pc) && pc->pmat->rmap->N > 0) PetscCall(VectorIsOnDevice(pc, x, &is_on_device));
  if (is_on_device) {
    if (!self->data) PetscCall(PetscCalloc(2 * sizeof(*inverse), &self->data));
    inverse = (Inverse *)self->data + transposed;
    if (!inverse->is_tried) PetscCall(TryInverse(pc, solve, transposed, inverse));
  }
  if (inverse && !inverse->why_host) PetscCall(SellHipBlocksApply(&inverse->matrix, PETSC_FALSE, x, y));
  else PetscCall(solve(pc, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Coarsest(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self, PETSC_FALSE, x, y);
}

static PetscErrorCode PCApplyTranspose_Coarsest(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self, PETSC_TRUE, x, y);
}

static PetscErrorCode PCSetUp_Coarsest(PC pc, SellHipPC *self)
{
  PetscFunctionBegin;
  PetscCall(DropInverses(self));
  PetscCall(self->parent.setup(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_Coarsest(PC pc, SellHipPC *self, PetscViewer viewer)
{
  const Inverse *inverse = self->data;
  PetscBool      is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (inverse && !inverse->is_tried) inverse++;
  if (inverse && inverse->is_tried && is_ascii)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  sellhip: the coarsest level is solved %s%s\n",
                                     inverse->why_host ? "on the host, since " : "on the device, by its inverse",
                                     inverse->why_host ? inverse->why_host : ""));
  PetscCall(self->parent.view(pc, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterCoarsest_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.setup          = PCSetUp_Coarsest,
                                               .apply          = PCApply_Coarsest,
                                               .applytranspose = PCApplyTranspose_Coarsest,
                                               .view           = PCView_Coarsest,
                                               .release        = DropInverses};
  const PCType                    types[]   = {PCLU, PCCHOLESKY, PCSVD};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(types); i++) PetscCall(SellHipPCOverride(types[i], &overrides));
  PetscFunctionReturn(PETSC_SUCCESS);
}
