static const char help[] = "Field splits, nests and composites give the iterates of aij, and move only halos.\n";

#include "problems.h"

#include <string.h>

enum { FEW = 2, MORE = 4, SCALARS_PER_RANK = 12 };

typedef enum { PLAIN, TRANSPOSED, NEST, INTERLACED_NEST } Variant;

/* Two fields, which on each rank are its two halves, or take turns. */
static PetscErrorCode ReplaceByNest(PetscBool is_interlaced, Mat *A)
{
  PetscInt first, end;
  Mat      blocks[4];
  IS       fields[2];

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (int i = 0; i < 2; i++)
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first + i * (is_interlaced ? 1 : (end - first) / 2),
                             is_interlaced ? 2 : 1, &fields[i]));
  for (int i = 0; i < 4; i++)
    PetscCall(MatCreateSubMatrix(*A, fields[i / 2], fields[i % 2], MAT_INITIAL_MATRIX, &blocks[i]));
  PetscCall(MatDestroy(A));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, fields, 2, fields, blocks, A));
  for (int i = 0; i < 4; i++) PetscCall(MatDestroy(&blocks[i]));
  for (int i = 0; i < 2; i++) PetscCall(ISDestroy(&fields[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the scalars that the solve moves either way, over all ranks. */
static PetscErrorCode Solve(System *system, Variant variant, PetscInt iterations, PetscInt64 *moved)
{
  PetscInt done;

  PetscFunctionBeginUser;
  *moved = -Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  PetscCall(KSPSetTolerances(system->ksp, 1e-30, PETSC_DEFAULT, PETSC_DEFAULT, iterations));
  PetscCall((variant == TRANSPOSED ? KSPSolveTranspose : KSPSolve)(system->ksp, system->b, system->x));
  PetscCall(KSPGetIterationNumber(system->ksp, &done));
  Expect(done == iterations, "The solve stopped after %" PetscInt_FMT " iterations", done);
  *moved += Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  *moved /= (PetscInt64)sizeof(PetscScalar);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, moved, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An iteration may move `halos` times what a product with the whole matrix does: both ways, over each cut. */
static PetscErrorCode Compare(PetscInt block_size, Variant variant, PetscInt halos, const char options[])
{
  const GridProblem problem = {18, block_size, strstr(options, "gkb") ? 0 : 0.5};
  PetscInt64        few, more, allowed;
  PetscMPIInt       ranks;
  System            systems[2];

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  for (int ours = 0; ours < 2; ours++) {
    System *system = &systems[ours];

    PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, problem, ours ? MATSELLHIP : MATAIJ, &system->A));
    if (variant >= NEST) PetscCall(ReplaceByNest((PetscBool)(variant == INTERLACED_NEST), &system->A));
    PetscCall(MatCreateVecs(system->A, &system->x, &system->b));
    PetscCall(FillExact(system->b, 1));
    PetscCall(CreateSolver(system->A, options, &system->ksp));
    PetscCall(Solve(system, variant, FEW, &few));
  }
  PetscCall(ExpectNear(systems[1].x, systems[0].x, PETSC_SQRT_MACHINE_EPSILON, options));
  Expect(DeviceIs("cpu") || few > 0, "%s: the device did nothing", options);
  PetscCall(Solve(&systems[1], variant, FEW, &few));
  PetscCall(Solve(&systems[1], variant, MORE, &more));
  allowed = (PetscInt64)halos * 4 * (ranks - 1) * problem.side * block_size + (PetscInt64)ranks * SCALARS_PER_RANK;
  Expect(more - few <= (MORE - FEW) * allowed, "%s: an iteration moves %g scalars, and may move %" PetscInt64_FMT,
         options, (double)(more - few) / (MORE - FEW), allowed);
  for (int ours = 0; ours < 2; ours++) PetscCall(DestroySystem(&systems[ours]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define JACOBI(name) " -fieldsplit_" name "_pc_type jacobi -fieldsplit_" name "_ksp_type preonly"
#define TWO(type)    "-pc_type fieldsplit -pc_fieldsplit_type " type JACOBI("0") JACOBI("1")
#define UNEVEN       " -pc_fieldsplit_0_fields 0,1 -pc_fieldsplit_1_fields 2"

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Compare(3, PLAIN, 1, TWO("additive") JACOBI("2")));
  PetscCall(Compare(2, TRANSPOSED, 1, TWO("additive")));
  PetscCall(Compare(3, PLAIN, 1, TWO("additive") UNEVEN));
  PetscCall(Compare(3, PLAIN, 2, TWO("multiplicative") UNEVEN));
  PetscCall(Compare(3, TRANSPOSED, 3, TWO("multiplicative") JACOBI("2")));
  PetscCall(Compare(3, PLAIN, 5, TWO("symmetric_multiplicative") JACOBI("2")));
  PetscCall(Compare(2, PLAIN, 2, TWO("schur") " -pc_fieldsplit_schur_precondition selfp"));
  PetscCall(Compare(3, PLAIN, 4,
                    TWO("schur") UNEVEN " -pc_fieldsplit_schur_fact_type upper -fieldsplit_1_ksp_type richardson"
                                        " -fieldsplit_1_ksp_max_it 2"));
  PetscCall(Compare(2, PLAIN, 6, TWO("gkb") " -pc_fieldsplit_gkb_nu 0 -pc_fieldsplit_gkb_maxit 2"));
  PetscCall(Compare(2, NEST, 2, "-pc_type jacobi"));
  PetscCall(Compare(2, NEST, 3, TWO("multiplicative")));
  PetscCall(Compare(2, INTERLACED_NEST, 3, TWO("schur")));
  PetscCall(
      Compare(2, PLAIN, 2, "-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs jacobi,pbjacobi"));
  PetscCall(Compare(1, PLAIN, 3, "-pc_type asm -pc_asm_type basic -sub_pc_type jacobi"));
  PetscCall(Compare(1, TRANSPOSED, 3, "-pc_type asm -sub_pc_type jacobi"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2 3}}
    output_file: ../empty.out

TEST*/
