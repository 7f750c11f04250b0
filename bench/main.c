static const char help[] =
    "Times sellhip beside its peers on your matrices, and checks every result.\n\n"
    "usage: sellhip-bench MATRIX... [OPTION...]\n"
    "  MATRIX is a Matrix Market file (.gz too), a PETSc binary file, or one of\n"
    "    grid:N:DIM:BOX:DOF  a stencil on N^DIM points, a star (BOX 0) or a box (1), with DOF unknowns a point\n"
    "    band:N:LO:HI:W      N rows of LO to HI entries, within W of the diagonal\n"
    "    rmat:S:D            a power-law graph of 2^S vertices, with D edges each\n"
    "    diffusion:N:EPS:DECADES  N^3 cells, with anisotropy EPS and conductivities over DECADES\n"
    "    mesh:N              the Laplacian on tetrahedra, with N^3 vertices\n"
    "    elasticity:N        an elastic cube of N^3 vertices\n"
    "    MATRIXxENTRIES      MATRIX repeated along the diagonal, to about ENTRIES entries\n"
    "    standard            the mode's standard set\n"
    "  -mode NAME            spmv (the default), transpose, solve, spgemm, product, gamg, amg, spmm, or\n"
    "                        gemm, whose inputs are shapes such as TN:16x16x1000000; -search 0 skips the profiles\n"
    "                        contract, whose inputs are like 'eijk,ai->eajk:8,e=1000'\n"
    "  -peers A,B            only these peers, or none\n"
    "  -variants 'A;B'       sellhip once with each set of options\n"
    "  -csv FILE             also write the table there\n"
    "  -matrices FOLDER      where NAME may be NAME.mtx or NAME.mtx.gz\n"
    "  -time SECONDS         how long to repeat each timing\n"
    "  -copy_rate GB/S       use this rate and do not measure it\n"
    "  -lock FILE            hold this file while timing, to share a device with other runs\n"
    "  PETSc's and sellhip's own options apply too, such as -sellhip_device and -pc_type.\n\n";

#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

static const Mode *const modes[] = {&spmv_mode, &transpose_mode, &solve_mode, &spgemm_mode, &product_mode,
                                    &gamg_mode, &amg_mode,       &spmm_mode,  &gemm_mode,   &contract_mode};

static PetscErrorCode ChooseMode(Bench *bench)
{
  char name[64] = "spmv", choices[BENCH_TEXT_SIZE] = "";

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-mode", name, sizeof(name), NULL));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(modes); i++) {
    if (!strcmp(name, modes[i]->name)) bench->mode = modes[i];
    if (i) PetscCall(PetscStrlcat(choices, ", ", sizeof(choices)));
    PetscCall(PetscStrlcat(choices, modes[i]->name, sizeof(choices)));
  }
  CheckInput(bench->mode, "-mode %s is unknown: use one of %s", name, choices);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc takes a value that starts with a dash for the next option, so this one is read from the arguments. */
static void TakeVariants(int *argc, char **argv, Bench *bench)
{
  for (int i = 1; i + 1 < *argc; i++) {
    if (strcmp(argv[i], "-variants") != 0) continue;
    snprintf(bench->variants, sizeof(bench->variants), "%s", argv[i + 1]);
    memmove(argv + i, argv + i + 2, (size_t)(*argc - i - 1) * sizeof(*argv));
    *argc -= 2;
    i--;
  }
}

/* A mistake in the input needs no stack trace. Nor does a product or a factor that outgrows the memory, which a matrix's
   size does not foretell. */
static PetscErrorCode ReportError(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode error,
                                  PetscErrorType type, const char *message, void *context)
{
  static PetscBool is_traced;
  const Bench     *bench = context;
  /* PETSc 3.18's allocator gives a line's number for the code. */
  const PetscBool is_shortage = (PetscBool)(error == PETSC_ERR_MEM || !strcmp(function, "PetscMallocAlign"));

  if (type == PETSC_ERROR_INITIAL) is_traced = (PetscBool)(!is_shortage && error != PETSC_ERR_USER_INPUT);
  if (is_traced) return PetscTraceBackErrorHandler(comm, line, function, file, error, type, message, context);
  if (type != PETSC_ERROR_INITIAL) return error;
  BenchShowProgress(bench, "");
  if (is_shortage) {
    const HostMemory left = HostMemoryLeft(bench->other_ranks);

    fprintf(stderr, "sellhip-bench: out of memory, with %.3g GB of the host's left %s; try a smaller input (%s)\n",
            left.bytes / 1e9, left.bound, message);
  } else fprintf(stderr, "sellhip-bench: %s\n", message);
  return error;
}

int main(int argc, char **argv)
{
  static Bench bench;
  int          wrong_results = 0, ranks;

  if (argc == 1 || (argc == 2 && (!strcmp(argv[1], "-help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))) {
    fputs(help, stdout);
    return argc == 1 ? EXIT_FAILURE : EXIT_SUCCESS;
  }
  TakeVariants(&argc, argv, &bench);
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(PetscPushErrorHandler(ReportError, &bench));
  if (SellHipRegisterAll() || ChooseMode(&bench) || BenchRun(&bench, argc - 1, argv + 1, &wrong_results)) {
    if (ranks > 1) MPI_Abort(PETSC_COMM_WORLD, EXIT_FAILURE);
    MPI_Finalize();
    return EXIT_FAILURE;
  }
  PetscCall(PetscPopErrorHandler());
  PetscCall(PetscFinalize());
  return wrong_results ? EXIT_FAILURE : EXIT_SUCCESS;
}
