static const char help[] = "sellhipamg refuses bad input on all ranks, outlives a full device, and works afterwards.\n";

#include "amg.h"
#include "failures.h"

static const Stencil stencil = {8, .block_size = 1};

static PetscErrorCode CreateBarePC(Mat A, const char options[], PC *pc)
{
  PetscFunctionBeginUser;
  PetscCall(ReplaceOptions(options));
  PetscCall(PCCreate(PETSC_COMM_WORLD, pc));
  PetscCall(PCSetType(*pc, PCSELLHIPAMG));
  PetscCall(PCSetOperators(*pc, A, A));
  PetscCall(PCSetFromOptions(*pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectRefused(Mat *A, const char cause[], const char way_out[])
{
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(CreateBarePC(*A, "", &pc));
  ExpectError(PCSetUp(pc), cause, way_out);
  PetscCall(PCDestroy(&pc));
  PetscCall(MatDestroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBadMatrices(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 5, 7, 1, NULL, 1, NULL, &A));
  PetscCall(ExpectRefused(&A, "5 by 7", "normal equations"));
  PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 5, 5, 1, NULL, 1, NULL, &A));
  PetscCall(ExpectRefused(&A, "zero on the diagonal in row 0", "fieldsplit"));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 5, 5, NULL, &A));
  PetscCall(ExpectRefused(&A, "dense", "MatConvert()"));
  if (PetscGlobalSize == 2) {
    PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, 1 + PetscGlobalRank, 2 - PetscGlobalRank, 3, 3, 1, NULL, 1, NULL, &A));
    PetscCall(ExpectRefused(&A, "split alike", "MatSetSizes()"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The bad value comes after good ones, so that a stale hierarchy is at hand. */
static PetscErrorCode TestBadValue(PetscInt row, PetscScalar value, const char words[])
{
  PetscInt iterations;
  Mat      A;
  Vec      b, x;
  KSP      ksp;
  PC       pc;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, stencil, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(CreateAmg(A, "-pc_sellhipamg_coarse_size 8", &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(SolveAndCheck(ksp, &iterations));
  PetscCall(VecSet(x, 1));
  if (value == 0) PetscCall(MatZeroRows(A, 1, &row, 0, NULL, NULL));
  else {
    PetscCall(VecSetValue(x, row, value, INSERT_VALUES));
    PetscCall(VecAssemblyBegin(x));
    PetscCall(VecAssemblyEnd(x));
    PetscCall(MatDiagonalScale(A, x, NULL));
  }
  ExpectError(PCSetUp(pc), words);
  ExpectError(PCApply(pc, b, x), words);
  PetscCall(Unlock(b));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(SetStencil(stencil, A));
  PetscCall(SolveAndCheck(ksp, &iterations));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBadOptions(void)
{
  const char *const bad[][2] = {{"-pc_sellhipamg_type geometric", "auto, classical, aggregation"},
                                {"-pc_sellhipamg_sweeps 0", "1 to 8"},
                                {"-pc_sellhipamg_truncation 0", "1 to 64"},
                                {"-pc_sellhipamg_threshold 2", "0 to 1"}};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(bad); i++) {
    PC pc;

    PetscCall(CreateBarePC(NULL, "", &pc));
    PetscCall(ReplaceOptions(bad[i][0]));
    ExpectError(PCSetFromOptions(pc), "-pc_sellhipamg_", bad[i][1]);
    PetscCall(PCDestroy(&pc));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every `stride`-th allocation of a set-up fails in turn, and the same PC then gives the bits that it would have. */
static PetscErrorCode TestFullDevice(PetscInt block_size, PetscInt stride)
{
  const char options[] = "-pc_sellhipamg_coarse_size 20";
  PetscBool  failed    = PETSC_TRUE;
  PetscInt   n;
  Mat        A;
  Vec        b, x, expected;
  PC         pc;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, (Stencil){5, .block_size = block_size}, MATAIJ, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(x, &expected));
  PetscCall(FillExact(b, 1));
  PetscCall(CreateBarePC(A, options, &pc));
  PetscCall(PCApply(pc, b, expected));
  PetscCall(PCDestroy(&pc));
  for (n = 1; failed; n += stride) {
    PetscCall(CreateBarePC(A, options, &pc));
    CallWithFailure(n, PCSetUp(pc), "PCSetUp()", &failed);
    PetscCall(PCApply(pc, b, x));
    PetscCall(ExpectNear(x, expected, 0, "The cycle after a full device"));
    PetscCall(PCDestroy(&pc));
  }
  Expect(n > 30, "Only %d allocations were tried", (int)n);
  PetscCall(VecDestroy(&expected));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFaults(void)
{
  PetscFunctionBeginUser;
  PetscCall(TestBadMatrices());
  PetscCall(TestBadValue(50, 0, "zero on the diagonal in row 50"));
  PetscCall(TestBadValue(40, NAN, "NaN or an infinity in row 40"));
  PetscCall(TestBadValue(3, INFINITY, "NaN or an infinity in row 3"));
  PetscCall(TestFullDevice(1, 5));
  PetscCall(TestFullDevice(2, 7));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscBool bad_options;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-bad_options", &bad_options));
  PetscCall(bad_options ? TestBadOptions() : TestFaults());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    requires: double
    nsize: {{1 2}}
    output_file: ../empty.out

  # PETSc's own list of options leaks after any error within PCSetFromOptions().
  test:
    suffix: options_on_cpu
    args: -bad_options -malloc_dump 0
    output_file: ../empty.out

TEST*/
