static const char help[] = "sellhipamg as a preconditioner: its symmetry, transpose, iterations, traffic and views.\n";

#include "amg.h"

#define SMALL_LEVELS "-pc_sellhipamg_coarse_size 12 "

/* y^T M x = x^T M^T y, and y^H M x = conj(x^H M y) if M is Hermitian. */
static PetscErrorCode ExpectAdjoint(Mat A, const char options[], PetscBool is_hermitian)
{
  PetscScalar forth, back;
  Vec         x, y, Mx, My;
  KSP         ksp;
  PC          pc;

  PetscFunctionBeginUser;
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(MatCreateVecs(A, &Mx, &My));
  PetscCall(FillExact(x, 1));
  PetscCall(FillExact(y, 2));
  PetscCall(PCApply(pc, x, Mx));
  PetscCall((is_hermitian ? PCApply : PCApplyTranspose)(pc, y, My));
  PetscCall((is_hermitian ? VecDot : VecTDot)(Mx, y, &forth));
  PetscCall((is_hermitian ? VecDot : VecTDot)(x, My, &back));
  Expect(forth != 0 && PetscAbsScalar(forth - back) <= 1e-9 * PetscAbsScalar(forth),
         "With %s the two sides differ by %g of %g", options, (double)PetscAbsScalar(forth - back),
         (double)PetscAbsScalar(forth));
  if (is_hermitian) {
    PetscInt iterations;

    PetscCall(SolveAndCheck(ksp, &iterations));
    Expect(iterations <= 20, "%s takes %d iterations", options, (int)iterations);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&Mx));
  PetscCall(VecDestroy(&My));
  PetscCall(KSPDestroy(&ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestAdjoints(void)
{
  const char *const options[] = {"", SMALL_LEVELS "-pc_sellhipamg_type aggregation",
                                 SMALL_LEVELS "-pc_sellhipamg_smoother jacobi -pc_sellhipamg_cycle w",
                                 SMALL_LEVELS "-pc_sellhipamg_smoother chebyshev -pc_sellhipamg_sweeps 3"};
  PetscInt          first, end;
  Mat               A;
  Vec               units;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, (Stencil){16, 1, .phase = 0.05}, MATSELLHIP, &A));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(options); i++) PetscCall(ExpectAdjoint(A, options[i], PETSC_TRUE));
  PetscCall(SetStencil((Stencil){16, 1, .wind = 2, .phase = 0.05}, A));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(options); i++) PetscCall(ExpectAdjoint(A, options[i], PETSC_FALSE));
  PetscCall(MatCreateVecs(A, NULL, &units));
  PetscCall(VecGetOwnershipRange(units, &first, &end));
  for (PetscInt i = first; i < end; i++)
    PetscCall(VecSetValue(units, i, PetscPowRealInt(10, i * i % 7 - 3), INSERT_VALUES));
  PetscCall(VecAssemblyBegin(units));
  PetscCall(VecAssemblyEnd(units));
  PetscCall(MatDiagonalScale(A, units, NULL));
  PetscCall(ExpectAdjoint(A, "", PETSC_FALSE));
  PetscCall(VecDestroy(&units));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountIterations(MPI_Comm comm, Stencil stencil, const char options[], PetscInt *iterations)
{
  Mat A;
  KSP ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(comm, stencil, MATSELLHIP, &A));
  if (stencil.block_size == 2) PetscCall(AttachRigidBodyModes(stencil, A));
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(SolveAndCheck(ksp, iterations));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On one rank the problem grows fourfold. On more, it is the ranks that do. */
static PetscErrorCode TestLevelIterations(Stencil stencil, const char options[])
{
  PetscInt before = 0, after;

  PetscFunctionBeginUser;
  if (PetscGlobalRank == 0) PetscCall(CountIterations(PETSC_COMM_SELF, stencil, options, &before));
  PetscCallMPI(MPI_Bcast(&before, 1, MPIU_INT, 0, PETSC_COMM_WORLD));
  if (PetscGlobalSize == 1) stencil.side *= 2;
  PetscCall(CountIterations(PETSC_COMM_WORLD, stencil, options, &after));
  Expect(before <= 20 && after <= before + (PetscGlobalSize == 1 ? 3 : 1), "'%s' takes %d iterations, and then %d",
         options, (int)before, (int)after);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The second half of the rows is in other units. On an even number of ranks, only ghosts' couplings show that. */
static PetscErrorCode CountWithUnits(MPI_Comm comm, PetscReal unit, PetscInt *iterations)
{
  const Stencil stencil = {32, .block_size = 1};
  PetscInt      first, end;
  PetscBool     divides;
  Mat           A;
  Vec           units;
  KSP           ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(comm, stencil, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, NULL, &units));
  PetscCall(VecGetOwnershipRange(units, &first, &end));
  for (PetscInt i = first; i < end; i++)
    PetscCall(VecSetValue(units, i, 2 * i < stencil.side * stencil.side ? 1 : unit, INSERT_VALUES));
  PetscCall(VecAssemblyBegin(units));
  PetscCall(VecAssemblyEnd(units));
  PetscCall(MatDiagonalScale(A, units, NULL));
  PetscCall(CreateAmg(A, "-ksp_type gmres -ksp_pc_side right", &ksp));
  PetscCall(SolveAndCheck(ksp, iterations));
  PetscCall(ViewSays(ksp, "rows are divided by their diagonals", &divides));
  Expect(divides == (unit != 1), "With units of %g the rows are %sdivided, and take %d iterations", (double)unit,
         divides ? "" : "not ", (int)*iterations);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&units));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestUnitsOfRanks(PetscReal unit)
{
  PetscInt alone = 0, together = 0;

  PetscFunctionBeginUser;
  if (PetscGlobalRank == 0) PetscCall(CountWithUnits(PETSC_COMM_SELF, unit, &alone));
  PetscCallMPI(MPI_Bcast(&alone, 1, MPIU_INT, 0, PETSC_COMM_WORLD));
  PetscCall(CountWithUnits(PETSC_COMM_WORLD, unit, &together));
  Expect(together <= alone + 1, "Units of %g take %d iterations on one rank, and %d on all", (double)unit, (int)alone,
         (int)together);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only numbers and halos cross the bus. */
static PetscErrorCode TestTraffic(const char options[])
{
  const Stencil stencil = {PetscGlobalSize == 1 ? 40 : 96, .block_size = 1};
  PetscInt64    moved, launches, allocations;
  PetscInt      rows;
  Mat           A;
  Vec           b, x;
  KSP           ksp;
  PC            pc;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, stencil, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillExact(b, 1));
  PetscCall(MatMult(A, b, x));
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(VecGetLocalSize(b, &rows));
  moved = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  PetscCall(PCApply(pc, b, x));
  moved = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES) - moved;
  Expect(PetscGlobalSize > 1 || moved < 2 * rows * (PetscInt64)sizeof(PetscScalar), "The set-up moves %d bytes",
         (int)moved);

  moved       = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  launches    = Counter(SELLHIP_COUNTER_LAUNCHES);
  allocations = Counter(SELLHIP_COUNTER_ALLOCATIONS);
  PetscCall(PCApply(pc, b, x));
  moved = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES) - moved;
  Expect(moved <= (PetscGlobalSize == 1 ? 0 : rows * (PetscInt64)sizeof(PetscScalar)), "A cycle moves %d bytes",
         (int)moved);
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "No kernel ran");
  Expect(Counter(SELLHIP_COUNTER_ALLOCATIONS) == allocations, "A cycle allocates");
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Of the matrix's values in full precision, only the mirror's outlast a set-up, and they need no second upload. */
static PetscErrorCode TestOneCopyOfValues(void)
{
  const char *const options[] = {"-pc_sellhipamg_precision single", "-pc_sellhipamg_precision full"};
  MatInfo           info;
  Mat               A;
  Vec               x, y, expected;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, (Stencil){16, 3, .shift = 1000}, MATSELLHIP, &A));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecDuplicate(y, &expected));
  PetscCall(FillExact(x, 1));
  PetscCall(MatMult(A, x, y));
  PetscCall(MatMult(A, x, expected));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(options); i++) {
    const PetscInt64 before = Counter(SELLHIP_COUNTER_BYTES_IN_USE), uploaded = Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
    const double     values = info.nz_used * sizeof(PetscScalar), columns = info.nz_used * sizeof(PetscInt);
    KSP              ksp;

    PetscCall(CreateAmg(A, options[i], &ksp));
    PetscCall(KSPSetUp(ksp));
    PetscCall(MatMult(A, x, y));
    Expect(Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - uploaded < values / 2, "The values went up again");
    Expect(Counter(SELLHIP_COUNTER_BYTES_IN_USE) - before < columns + values * (i ? 1.9 : 1.4),
           "The CSR kept its values");
    PetscCall(ExpectNear(y, expected, 0, "A product after the set-up"));
    PetscCall(KSPDestroy(&ksp));
  }
  PetscCall(VecDestroy(&expected));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectViewSays(KSP ksp, const char words[])
{
  PetscBool says;

  PetscFunctionBeginUser;
  PetscCall(ViewSays(ksp, words, &says));
  Expect(says, "The view lacks '%s'", words);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestColumns(PC pc, Mat A)
{
  PetscInt rows;
  Mat      B, X;
  Vec      b, x, expected;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DETERMINE, 2, NULL, &B));
  PetscCall(MatSetRandom(B, NULL));
  PetscCall(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, &X));
  PetscCall(PCMatApply(pc, B, X));
  PetscCall(MatCreateVecs(B, NULL, &expected));
  PetscCall(MatDenseGetColumnVecRead(B, 1, &b));
  PetscCall(MatDenseGetColumnVecRead(X, 1, &x));
  PetscCall(PCApply(pc, b, expected));
  PetscCall(ExpectClose(x, expected, "PCMatApply()"));
  PetscCall(MatDenseRestoreColumnVecRead(B, 1, &b));
  PetscCall(MatDenseRestoreColumnVecRead(X, 1, &x));
  PetscCall(VecDestroy(&expected));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestInterface(void)
{
  const char *const events[] = {"AMGInput",       "AMGSmoother", "AMGStrength", "AMGCoarsen",
                                "AMGInterpolate", "AMGGalerkin", "AMGCoarsest"};
  const char *const nested[] = {"-pc_type bjacobi -sub_pc_type sellhipamg -sub_pc_sellhipamg_cycle w",
                                "-pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_pc_type sellhipamg "
                                "-fieldsplit_pc_sellhipamg_cycle w"};
  const Stencil     stencil  = {12, .block_size = 2};
  PetscReal         places[2 * 12 * 12];
  PetscInt          first, end, iterations;
  Levels            by_coordinates, by_modes;
  Mat               A;
  KSP               ksp;
  PC                pc;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, stencil, MATSELLHIP, &A));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(nested); i++) {
    PetscCall(CreateAmg(A, nested[i], &ksp));
    PetscCall(SolveAndCheck(ksp, &iterations));
    PetscCall(ExpectViewSays(ksp, "W-cycle"));
    PetscCall(KSPDestroy(&ksp));
  }

  PetscCall(CreateAmg(A, "", &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt place = row % 2 ? row / 2 / stencil.side : row / 2 % stencil.side;

    places[row - first] = (PetscReal)place;
  }
  PetscCall(PCSetCoordinates(pc, 2, (end - first) / 2, places));
  PetscCall(GetLevels(ksp, &by_coordinates));
  PetscCall(ExpectViewSays(ksp, "aggregation multigrid"));
  PetscCall(ExpectViewSays(ksp, "0          288         4624"));
  PetscCall(ExpectViewSays(ksp, "chebyshev(2), single precision"));
  PetscCall(ExpectViewSays(ksp, "operator complexity 1."));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(events); i++)
    Expect(EventCount(events[i]) > 0, "%s is not logged", events[i]);
  PetscCall(TestColumns(pc, A));
  PetscCall(KSPDestroy(&ksp));

  PetscCall(AttachRigidBodyModes(stencil, A));
  PetscCall(CreateAmg(A, "", &ksp));
  PetscCall(GetLevels(ksp, &by_modes));
  PetscCall(ExpectSameTable(by_coordinates.P[0], by_modes.P[0], 1e-12, "The interpolation from coordinates"));
  PetscCall(DestroyLevels(&by_coordinates));
  PetscCall(DestroyLevels(&by_modes));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(TestLevelIterations((Stencil){PetscGlobalSize == 1 ? 32 : 48, .block_size = 1}, ""));
  PetscCall(TestLevelIterations((Stencil){20, .block_size = 2}, ""));
  if (PetscGlobalSize > 1) PetscCall(TestUnitsOfRanks(1e4));
  if (PetscGlobalSize == 2) PetscCall(TestUnitsOfRanks(1e-3));
  if (PetscGlobalSize == 2) PetscCall(TestUnitsOfRanks(1));
  if (PetscGlobalSize <= 2) {
    PetscCall(TestLevelIterations((Stencil){32, 1, .anisotropy = 100}, "-pc_sellhipamg_aggressive_levels 0"));
    PetscCall(TestAdjoints());
    PetscCall(TestTraffic(""));
    PetscCall(TestInterface());
  }
  if (PetscGlobalSize == 1 && !DeviceIs("cpu")) PetscCall(TestOneCopyOfValues());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    requires: double
    output_file: ../empty.out
    test:
      nsize: {{1 2}}
    test:
      suffix: many_ranks_on_cpu
      nsize: 8

TEST*/
