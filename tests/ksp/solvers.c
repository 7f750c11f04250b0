static const char help[] = "Every Krylov method, and each family of preconditioners, gives the iterates of aij.\n";

#include "problems.h"

#include <string.h>

static const GridProblem symmetric = {.side = 13, .block_size = 1}, windy = {13, 1, 0.5};
static const GridProblem coupled = {.side = 8, .block_size = 3}, coupled_windy = {7, 3, 0.5};

typedef struct {
  Vec                x;
  PetscInt           iterations;
  KSPConvergedReason reason;
  PetscBool          view_agrees;
} Outcome;

typedef enum { PLAIN, TRANSPOSED, NEW_VALUES, OPEN_RIGHT_SIDE } Variant;

/* Joins neighbours in threes: an interpolation for PCMG, of A's own type. */
static PetscErrorCode CreateInterpolation(Mat A, Mat *P)
{
  PetscInt first, end, rows;
  MatType  type;

  PetscFunctionBeginUser;
  PetscCall(MatGetType(A, &type));
  PetscCall(MatGetSize(A, &rows, NULL));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(MatCreate(PETSC_COMM_WORLD, P));
  PetscCall(MatSetSizes(*P, end - first, PETSC_DECIDE, rows, (rows + 2) / 3));
  PetscCall(MatSetType(*P, type));
  PetscCall(MatSeqAIJSetPreallocation(*P, 1, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*P, 1, NULL, 1, NULL));
  for (PetscInt i = first; i < end; i++) PetscCall(MatSetValue(*P, i, i / 3, 1, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(*P, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*P, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(GridProblem problem, MatType type, const char options[], Variant variant, const char view[],
                            Outcome *outcome)
{
  Mat                A;
  Vec                b;
  KSP                ksp;
  PC                 pc;
  PetscBool          is_mg;
  char               all_options[512];
  const PetscScalar *open;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, problem, type, &A));
  /* PETSc's own GPU vectors allow no work while their array is out. */
  if (variant == OPEN_RIGHT_SIDE && !strcmp(type, MATSELLHIP)) PetscCall(MatSetVecType(A, VECSELLHIP));
  PetscCall(MatCreateVecs(A, &outcome->x, &b));
  PetscCall(FillExact(b, 1));
  /* Too few steps for rounding to grow, or for a tolerance to fall between the twins. */
  PetscCall(PetscSNPrintf(all_options, sizeof(all_options), "-ksp_max_it 4 -ksp_rtol 1e-30 %s", options));
  PetscCall(CreateSolver(A, all_options, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCMG, &is_mg));
  if (is_mg) {
    Mat P;

    PetscCall(CreateInterpolation(A, &P));
    PetscCall(PCMGSetInterpolation(pc, 1, P));
    PetscCall(MatDestroy(&P));
  }
  if (variant == OPEN_RIGHT_SIDE) PetscCall(VecGetArrayRead(b, &open));
  PetscCall((variant == TRANSPOSED ? KSPSolveTranspose : KSPSolve)(ksp, b, outcome->x));
  if (variant == OPEN_RIGHT_SIDE) {
    PetscCall(VecSet(b, 7));
    Expect(open[0] == 7, "%s: the open array of the right-hand side missed a write", options);
    PetscCall(VecRestoreArrayRead(b, &open));
  }
  if (variant == NEW_VALUES) {
    PetscCall(MatScale(A, 2));
    PetscCall(MatShift(A, 0.125));
    PetscCall(KSPSolve(ksp, b, outcome->x));
  }
  PetscCall(KSPGetIterationNumber(ksp, &outcome->iterations));
  PetscCall(KSPGetConvergedReason(ksp, &outcome->reason));
  if (view) PetscCall(ViewSays(ksp, view, &outcome->view_agrees));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a device, -ksp_view must hold `view` unless that is NULL. */
static PetscErrorCode Compare(GridProblem problem, const char options[], Variant variant, const char view[])
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  Outcome          ours = {.view_agrees = PETSC_TRUE}, twin = {0};

  PetscFunctionBeginUser;
  PetscCall(Solve(problem, MATAIJ, options, variant, NULL, &twin));
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) == launches, "%s: aij used the device", options);
  PetscCall(Solve(problem, MATSELLHIP, options, variant, DeviceIs("cpu") ? NULL : view, &ours));
  Expect(DeviceIs("cpu") || PetscGlobalRank > 0 || Counter(SELLHIP_COUNTER_LAUNCHES) > launches,
         "%s: the device did nothing", options);
  Expect(ours.view_agrees, "%s: -ksp_view does not say \"%s\"", options, view);
  Expect(ours.reason == twin.reason && ours.iterations == twin.iterations,
         "%s: %s after %" PetscInt_FMT " iterations, and with aij %s after %" PetscInt_FMT, options,
         KSPConvergedReasons[ours.reason], ours.iterations, KSPConvergedReasons[twin.reason], twin.iterations);
  PetscCall(ExpectNear(ours.x, twin.x, PETSC_SQRT_MACHINE_EPSILON, options));
  PetscCall(VecDestroy(&ours.x));
  PetscCall(VecDestroy(&twin.x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What a method needs to run, or NULL if it cannot. */
static const char *OptionsFor(KSPType type)
{
  const char *const needs[][2] = {
      {KSPFETIDP, NULL}, /* takes only MATIS */
      {KSPPYTHON, NULL},
      {KSPHPDDM, NULL},                  /* another package's */
      {KSPPREONLY, "-pc_type pbjacobi"}, /* with PETSc's own GPU vectors, Jacobi alone is none of our work */
      {"none", "-pc_type pbjacobi"},
      {KSPQCG, "-ksp_qcg_trustregionradius 1000"},
      {KSPNASH, "-ksp_cg_radius 1000"},
      {KSPSTCG, "-ksp_cg_radius 1000"},
      {KSPGLTR, "-ksp_cg_radius 1000"},
      {"eksm", NULL}, /* takes only a multi-shift matrix */
      {KSPTSIRM, "-ksp_max_it 100 -ksp_rtol 1e-3 -ksp_tsirm_size_ls 2 -ksp_tsirm_max_it_ls 2 -pc_type ksp "
                 "-ksp_ksp_max_it 4 -ksp_pc_type jacobi"},
  };
  const KSPType real_only[] = {KSPQCG,        KSPNASH,    KSPSTCG,   KSPGLTR,  KSPPIPEFCG,
                               KSPPIPEFGMRES, KSPPIPEGCR, KSPDGMRES, KSPIBCGS, KSPTSIRM};

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(real_only); i++)
    if (PetscDefined(USE_COMPLEX) && !strcmp(type, real_only[i])) return NULL;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(needs); i++)
    if (!strcmp(type, needs[i][0])) return needs[i][1];
  return "";
}

static PetscErrorCode CompareKrylovMethods(void)
{
  const char **types;
  int          count;
  char         options[256];

  PetscFunctionBeginUser;
  PetscCall(PetscFunctionListGet(KSPList, &types, &count));
  Expect(count > 35, "PETSc lists only %d Krylov methods", count);
  for (int i = 0; i < count && types[i]; i++) { /* PETSc 3.18 counts a final NULL */
    if (!OptionsFor(types[i])) continue;
    PetscCall(
        PetscSNPrintf(options, sizeof(options), "-ksp_type %s -pc_type jacobi %s", types[i], OptionsFor(types[i])));
    PetscCall(Compare(symmetric, options, PLAIN, NULL));
  }
  PetscCall(PetscFree(types));
  PetscCall(Compare(symmetric, "-ksp_type fbcgsr -pc_type jacobi", OPEN_RIGHT_SIDE, NULL));
  if (OptionsFor(KSPIBCGS)) PetscCall(Compare(symmetric, "-ksp_type ibcgs -pc_type jacobi", OPEN_RIGHT_SIDE, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComparePreconditioners(void)
{
  const char triangles[] = "triangular solves on the device", blocks[] = "device by sellhip", ours[] = "aijsellhip";
  const struct {
    const GridProblem *problem;
    Variant            variant;
    const char        *options, *view;
  } cases[] = {
      {&windy, NEW_VALUES, "", triangles},
      {&coupled_windy, TRANSPOSED, "", triangles},
      {&windy, PLAIN, "-ksp_type bicg -pc_type bjacobi -sub_pc_factor_mat_ordering_type rcm", triangles},
      {&symmetric, NEW_VALUES, "-ksp_type cg -pc_type bjacobi -sub_pc_type icc", triangles},
      {&symmetric, PLAIN, "-ksp_pc_side symmetric -pc_type bjacobi -sub_pc_type icc", triangles},
      {&windy, NEW_VALUES, "-pc_type bjacobi -pc_bjacobi_local_blocks 3", triangles},
      {&windy, PLAIN, "-pc_type bjacobi -sub_pc_factor_levels 1", triangles},
      {&windy, NEW_VALUES, "-pc_type asm", triangles},
      {&windy, TRANSPOSED, "-pc_type asm -pc_asm_local_blocks 2 -pc_asm_overlap 2 -mat_partitioning_type current",
       triangles},
      {&symmetric, PLAIN, "-ksp_type cg -pc_type asm -pc_asm_type basic -sub_pc_type icc", triangles},
      {&windy, PLAIN, "-pc_type gasm -sub_pc_type lu", NULL},
      {&windy, PLAIN, "-pc_type bjacobi -sub_pc_type cp", NULL},
      {&windy, NEW_VALUES, "-pc_type sor -pc_sor_omega 1.2", NULL},
      {&symmetric, PLAIN, "-ksp_type cg -pc_type sor -pc_sor_local_symmetric", NULL},
      {&windy, NEW_VALUES, "-pc_type jacobi -pc_jacobi_type rowmax", NULL},
      {&windy, PLAIN, "-pc_type pbjacobi", blocks},
      {&coupled_windy, NEW_VALUES, "-pc_type pbjacobi", blocks},
      {&(GridProblem){4, 9, 0.5}, TRANSPOSED, "-pc_type pbjacobi", blocks},
      {&windy, PLAIN, "-ksp_type richardson -ksp_richardson_scale 0.5 -pc_type redundant -redundant_pc_type lu", NULL},
      {&coupled_windy, NEW_VALUES, "-pc_type fieldsplit", triangles},
      {&(GridProblem){6, 2, 0.5}, PLAIN,
       "-pc_type fieldsplit -pc_fieldsplit_type schur -pc_fieldsplit_schur_precondition selfp "
       "-fieldsplit_0_ksp_type preonly -fieldsplit_1_ksp_type preonly",
       triangles},
      {&symmetric, NEW_VALUES, "-pc_type mg -pc_mg_levels 2 -pc_mg_galerkin", ours},
      {&windy, TRANSPOSED,
       "-pc_type mg -pc_mg_levels 2 -pc_mg_galerkin -mg_levels_ksp_type richardson -mg_levels_pc_type bjacobi",
       triangles},
      {&symmetric, NEW_VALUES, "-ksp_type cg -pc_type gamg -pc_gamg_coarse_eq_limit 10", ours},
      {&coupled, PLAIN, "-ksp_type cg -pc_type gamg -mg_levels_pc_type pbjacobi -pc_mg_cycle_type w", blocks},
      /* Chebyshev's own estimate of the eigenvalues of so small a level would magnify rounding a millionfold. */
      {&coupled_windy, NEW_VALUES,
       "-pc_type hmg -hmg_inner_pc_type gamg -hmg_inner_pc_gamg_coarse_eq_limit 10 "
       "-mg_levels_ksp_chebyshev_eigenvalues 0.1,1.1",
       ours},
      {&windy, PLAIN, "-pc_type gamg -pc_gamg_agg_nsmooths 0 -mg_levels_pc_type sor -pc_mg_type full", ours},
  };
  PetscMPIInt size;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(cases); i++)
    PetscCall(Compare(*cases[i].problem, cases[i].options, cases[i].variant, cases[i].view));
  if (size == 2 && !PetscDefined(USE_COMPLEX))
    PetscCall(Compare(symmetric, "-ksp_type richardson -ksp_richardson_scale 0.5 -pc_type tfs", PLAIN, NULL));
  /* On three ranks, two have no rows. */
  PetscCall(Compare((GridProblem){1, 3, 0.5}, "-ksp_type preonly", NEW_VALUES, triangles));
  PetscCall(Compare((GridProblem){1, 3, 0.5}, "-ksp_type preonly -pc_type pbjacobi", NEW_VALUES, blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CompareKrylovMethods());
  PetscCall(ComparePreconditioners());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      nsize: {{1 3}}
    test:
      suffix: two_ranks_on_cpu
      nsize: 2

TEST*/
