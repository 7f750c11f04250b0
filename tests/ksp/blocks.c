static const char help[] = "pbjacobi, vpbjacobi and a multigrid's coarsest solve do what aij's do, on the device.\n";

#include "problems.h"

#include <math.h>
#include <string.h>

static const GridProblem problem = {6, 4, 0.5};

typedef enum { NONE, ZERO_DIAGONAL, ZERO_ROW, NOT_A_NUMBER, INFINITE, DAMAGES } Damage;

/* Sizes from 1 to `largest`, in turn. */
static PetscErrorCode SetVariableBlocks(Mat A, PetscInt largest)
{
  PetscInt rows, count = 0, *sizes;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(PetscMalloc1(rows, &sizes));
  for (; rows > 0; count++) {
    sizes[count] = PetscMin(largest - count % largest, rows);
    rows -= sizes[count];
  }
  PetscCall(MatSetVariableBlockSizes(A, count, sizes));
  PetscCall(PetscFree(sizes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In the first row. A zero on the diagonal alone only calls for a swap of rows. */
static PetscErrorCode Inflict(Damage damage, Mat A)
{
  const PetscInt  first      = 0;
  const PetscReal diagonal[] = {[ZERO_DIAGONAL] = 0, [NOT_A_NUMBER] = NAN, [INFINITE] = INFINITY};

  PetscFunctionBeginUser;
  if (damage == ZERO_ROW) {
    PetscCall(MatSetOption(A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
    PetscCall(MatZeroRows(A, PetscGlobalRank == 0, &first, 0, NULL, NULL));
  } else if (damage != NONE) {
    if (PetscGlobalRank == 0) PetscCall(MatSetValue(A, first, first, diagonal[damage], INSERT_VALUES));
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectAlike(Vec ours, Vec twin, const char what[])
{
  const PetscScalar *a, *b;
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(ours, &n));
  PetscCall(VecGetArrayRead(ours, &a));
  PetscCall(VecGetArrayRead(twin, &b));
  for (PetscInt i = 0; i < n; i++)
    Expect(PetscIsInfOrNanScalar(b[i]) ? PetscIsInfOrNanScalar(a[i])
                                       : PetscAbsScalar(a[i] - b[i]) <= PETSC_SMALL * (1 + PetscAbsScalar(b[i])),
           "%s: entry %" PetscInt_FMT " differs", what, i);
  PetscCall(VecRestoreArrayRead(ours, &a));
  PetscCall(VecRestoreArrayRead(twin, &b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectView(void *object, const char words[])
{
  PetscBool says;

  PetscFunctionBeginUser;
  PetscCall(ViewSays(object, words, &says));
  Expect(says || DeviceIs("cpu"), "The view does not say \"%s\"", words);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Set up on the sound matrix, and again after the damage. `largest` is 0 for pbjacobi. */
static PetscErrorCode CompareBlocks(PetscInt largest, Damage damage, PetscBool is_for_device)
{
  const char     *options  = largest ? "-pc_type vpbjacobi" : "-pc_type pbjacobi";
  const PetscBool has_view = (PetscBool)(!largest || PETSC_VERSION_GE(3, 21, 0));
  System          systems[2];
  PC              pc[2];
  PCFailedReason  reason[2];

  PetscFunctionBeginUser;
  for (int ours = 0; ours < 2; ours++) {
    System *s = &systems[ours];

    PetscCall(CreateSystem(PETSC_COMM_WORLD, problem, ours ? MATSELLHIP : MATAIJ, options, s));
    if (largest) PetscCall(SetVariableBlocks(s->A, largest));
    PetscCall(KSPGetPC(s->ksp, &pc[ours]));
    PetscCall(PCSetUp(pc[ours]));
    PetscCall(Inflict(damage, s->A));
    PetscCall(PCApply(pc[ours], s->b, s->x));
    PetscCall(PCGetFailedReason(pc[ours], &reason[ours]));
  }
  Expect(reason[0] == reason[1], "%s: %s, and with aij %s", options, PCFailedReasons[reason[1]],
         PCFailedReasons[reason[0]]);
  PetscCall(ExpectAlike(systems[1].x, systems[0].x, options));
  if (has_view) PetscCall(ExpectView(pc[1], is_for_device ? "inverted and applied" : "the host inverts"));
  if (damage == NONE) {
    const PetscInt64 transfers = Transfers();
    PetscScalar      forward, backward;

    /* The transpose is known by (B b) . (B b) = b . (B^T B b). */
    PetscCall(PCApply(pc[1], systems[1].b, systems[1].x));
    PetscCall(VecTDot(systems[1].x, systems[1].x, &forward));
    Expect(Transfers() == transfers, "%s moved a vector", options);
    if (has_view || !DeviceIs("cpu")) {
      Vec back;

      PetscCall(VecDuplicate(systems[1].x, &back));
      PetscCall(PCApplyTranspose(pc[1], systems[1].x, back));
      PetscCall(VecTDot(systems[1].b, back, &backward));
      Expect(PetscAbsScalar(forward - backward) <= PETSC_SMALL * PetscAbsScalar(forward), "The transpose is wrong");
      PetscCall(VecDestroy(&back));
    }
  }
  for (int ours = 0; ours < 2; ours++) PetscCall(DestroySystem(&systems[ours]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The set-up and the first product together upload the new values once. */
static PetscErrorCode CheckNewValues(void)
{
  PetscInt64 bytes;
  MatInfo    info;
  System     s;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_SELF, problem, MATSELLHIP, "-pc_type pbjacobi", &s));
  PetscCall(KSPSolve(s.ksp, s.b, s.x));
  PetscCall(Inflict(ZERO_DIAGONAL, s.A));
  bytes = Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
  PetscCall(KSPSolve(s.ksp, s.b, s.x));
  PetscCall(MatGetInfo(s.A, MAT_LOCAL, &info));
  Expect(Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - bytes <= (PetscInt64)info.nz_used * (PetscInt64)sizeof(PetscScalar),
         "More than the values went to the device");
  PetscCall(DestroySystem(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckErrors(void)
{
  System s;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_SELF, problem, MATSELLHIP, "-pc_type vpbjacobi", &s));
  ExpectError(KSPSetUp(s.ksp), "MatSetVariableBlockSizes");
  PetscCall(DestroySystem(&s));
  if (PetscGlobalRank > 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CreateSystem(PETSC_COMM_SELF, problem, MATSELLHIP, "-pc_type pbjacobi -ksp_error_if_not_converged", &s));
  PetscCall(Inflict(ZERO_ROW, s.A));
  ExpectError(KSPSetUp(s.ksp), "Zero pivot");
  PetscCall(DestroySystem(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes each row's sum zero, and the right-hand side consistent. */
static PetscErrorCode MakeSingular(System *s)
{
  PetscFunctionBeginUser;
  PetscCall(MatGetRowSum(s->A, s->x));
  PetscCall(VecScale(s->x, -1));
  PetscCall(MatDiagonalSet(s->A, s->x, ADD_VALUES));
  PetscCall(VecCopy(s->b, s->x));
  PetscCall(MatMult(s->A, s->x, s->b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A singular problem's solutions may differ by a constant, so it is their images that are compared. */
static PetscErrorCode CompareCoarsest(PetscReal wind, PetscBool is_singular, const char coarse[], const char view[])
{
  char   options[256];
  System systems[2];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(options, sizeof(options),
                          "-ksp_type richardson -ksp_max_it 2 -pc_type gamg -mg_levels_ksp_type richardson "
                          "-mg_levels_pc_type jacobi -mg_levels_ksp_richardson_scale 0.5 %s",
                          coarse));
  for (int ours = 0; ours < 2; ours++) {
    System *s = &systems[ours];

    PetscCall(CreateSystem(PETSC_COMM_WORLD, (GridProblem){12, 1, wind}, ours ? MATSELLHIP : MATAIJ, options, s));
    if (is_singular) PetscCall(MakeSingular(s));
    PetscCall(KSPSolve(s->ksp, s->b, s->x));
    PetscCall(MatScale(s->A, 3));
    PetscCall((strstr(coarse, "redundant") ? KSPSolveTranspose : KSPSolve)(s->ksp, s->b, s->x));
    PetscCall(MatMult(s->A, s->x, s->b));
  }
  PetscCall(ExpectNear(systems[1].b, systems[0].b, PETSC_SQRT_MACHINE_EPSILON, options));
  PetscCall(ExpectView(systems[1].ksp, view));
  for (int ours = 0; ours < 2; ours++) PetscCall(DestroySystem(&systems[ours]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const char  on_device[] = "coarsest level is solved on the device";
  PetscMPIInt ranks;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  for (Damage damage = NONE; damage < DAMAGES; damage++) {
    PetscCall(CompareBlocks(0, damage, (PetscBool)(damage <= ZERO_DIAGONAL)));
    PetscCall(CompareBlocks(9, damage, (PetscBool)(damage <= ZERO_DIAGONAL)));
  }
  PetscCall(CompareBlocks(40, NONE, PETSC_FALSE));
  PetscCall(CheckNewValues());
  PetscCall(CheckErrors());
  PetscCall(CompareCoarsest(0.5, PETSC_FALSE, "", on_device));
  PetscCall(CompareCoarsest(0, PETSC_FALSE, "-mg_coarse_sub_pc_type cholesky", on_device));
  if (ranks == 1) {
    PetscCall(CompareCoarsest(0.5, PETSC_FALSE, "-mg_coarse_pc_type redundant", on_device));
    PetscCall(CompareCoarsest(0, PETSC_TRUE, "-mg_coarse_pc_type svd", on_device));
    PetscCall(CompareCoarsest(0, PETSC_TRUE, "-mg_coarse_pc_type lu -mg_coarse_pc_factor_shift_type inblocks",
                              "near to singular"));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2 3}}
    output_file: ../empty.out

TEST*/
