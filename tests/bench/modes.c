static const char help[] = "sellhip-bench passes right answers, catches wrong ones, and reports what ran.\n";

#include "check.h"

#include "bench/bench.h"

#include <string.h>
#include <unistd.h>

static char table[1 << 16], csv[1 << 16];

/* Off in the last row alone, and by little. */
static PetscErrorCode MultiplyWrongly(Mat A, Vec x, Vec y)
{
  PetscScalar *array;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(VecSet(y, 0));
  PetscCall(MatMultAdd(A, x, y, y));
  PetscCall(VecGetLocalSize(y, &n));
  PetscCall(VecGetArray(y, &array));
  array[n - 1] *= (PetscReal)1.01;
  PetscCall(VecRestoreArray(y, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateFaulty(Mat A)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetType(A, MATAIJ));
  PetscCall(MatSetOperation(A, MATOP_MULT, (void (*)(void))MultiplyWrongly));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Slurp(const char path[], char text[], size_t size)
{
  FILE *file = fopen(path, "r");

  text[fread(text, 1, size - 1, file)] = '\0';
  fclose(file);
}

/* Leaves the output in `table` and `csv`. */
static PetscErrorCode Run(const Mode *mode, const char variants[], char *inputs[2], int *wrong)
{
  Bench     bench    = {.mode = mode};
  const int terminal = dup(STDOUT_FILENO);

  PetscFunctionBeginUser;
  Expect(PetscGlobalRank != 0 || freopen("table.txt", "w", stdout), "Cannot write table.txt");
  PetscCall(PetscStrncpy(bench.variants, variants, sizeof(bench.variants)));
  PetscCall(BenchRun(&bench, 2, inputs, wrong));
  fflush(stdout);
  Expect(dup2(terminal, STDOUT_FILENO) >= 0 && !close(terminal), "Cannot restore the output, where failures show");
  if (PetscGlobalRank == 0) {
    Slurp("table.txt", table, sizeof(table));
    Slurp("table.csv", csv, sizeof(csv));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectCount(const char text[], const char part[], int expected)
{
  int count = 0;

  PetscFunctionBeginUser;
  for (const char *at = strstr(text, part); at; at = strstr(at + 1, part)) count++;
  Expect(PetscGlobalRank != 0 || count == expected, "\"%s\" appears %d times in\n%s", part, count, text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRightAnswers(const Mode *mode, char *inputs[2])
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  int              wrong, lacks_hipblas;

  PetscFunctionBeginUser;
  PetscCall(Run(mode, "", inputs, &wrong));
  Expect(!wrong, "%s calls right answers wrong:\n%s", mode->name, table);
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches || strstr(table, "PETSc's BLAS"), "%s did not run sellhip",
         mode->name);
  PetscCall(ExpectCount(csv, ",sellhip,ours,\"\",ok,", 2));
  lacks_hipblas = strstr(csv, ",hipblas,peer,\"'-mat_densetiled_vendor_blas always\",skipped,") != NULL;
  if (lacks_hipblas) PetscCall(Skip("hipBLAS is absent; the rest passed"));
  PetscCall(ExpectCount(csv, "skipped", lacks_hipblas ? 4 : 0)); /* the status and the note of each input */
  PetscCall(
      ExpectCount(table, "geometric mean", mode == &contract_mode || (mode == &gemm_mode && DeviceIs("cpu")) ? 0 : 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestWrongAnswers(const Mode *mode, char *inputs[2])
{
  static const Contender peers[] = {{.name = "faulty", .device = "cpu", .type = "faulty"}, {0}};
  Mode                   rigged  = *mode;
  int                    wrong;

  PetscFunctionBeginUser;
  rigged.peers = peers;
  PetscCall(Run(&rigged, "", inputs, &wrong));
  Expect(wrong == 2, "%s finds %d wrong answers:\n%s", mode->name, wrong, table);
  PetscCall(ExpectCount(csv, ",faulty,peer,\"\",wrong,,", 2));
  PetscCall(ExpectCount(csv, ",sellhip,ours,\"\",ok,,", 2)); /* a wrong peer sets no bar */
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Ours runs GAMG here: this is a test of the mode. The second variant stops early. */
static PetscErrorCode TestMultigrid(void)
{
  static const Contender peers[] = {{.name = "gamg", .device = "cpu", .type = MATAIJ, .options = "-pc_type gamg"}, {0}};
  Mode                   mode    = amg_mode;
  int                    wrong;

  PetscFunctionBeginUser;
  mode.peers         = peers;
  mode.warm_up_input = "mesh:3";
  PetscCall(
      Run(&mode, "-pc_type gamg;-pc_type none -ksp_max_it 2", (char *[]){"elasticity:4", "diffusion:5:0.1:2"}, &wrong));
  Expect(wrong == 2, "amg finds %d wrong answers:\n%s", wrong, table);
  PetscCall(ExpectCount(csv, ",gamg,peer,\"'-pc_type gamg\",ok,", 2));
  PetscCall(ExpectCount(csv, ",sellhip#1,ours,\"'-pc_type gamg\",ok,", 2));
  PetscCall(ExpectCount(csv, "-ksp_max_it 2\",wrong,,", 2));
  PetscCall(ExpectCount(table, "DIVERGED_ITS", 2));
  PetscCall(ExpectCount(table, "sellhip#1   from host  gamg", 1));
  PetscCall(ExpectCount(table, "sellhip#1   on device  gamg", 1));
  PetscCall(ExpectCount(table, "sellhip#1   new values gamg", 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* No name reaches a spreadsheet as a formula, and an ordinary one is left alone. */
static PetscErrorCode TestNames(void)
{
  static char *const names[][2] = {{"=1+1.mtx", "'=1+1.mtx"}, {"+1", "'+1"},     {"-1", "'-1"},         {"@A1", "'@A1"},
                                   {"\t=1", "'\t=1"},         {"\r=1", "'\r=1"}, {"\n=1", "'\n=1"},     {" =1", "' =1"},
                                   {"＝1", "'＝1"},           {"'a", "''a"},     {"a\",=1", "a\"\",=1"}};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++) {
    FILE *file = fopen(names[i][0], "w");
    char  field[64];
    int   wrong;

    Expect(file && fputs("%%MatrixMarket matrix array real general\n1 1\n2\n", file) >= 0 && !fclose(file),
           "Cannot write a matrix");
    PetscCall(Run(&spmv_mode, "", (char *[]){names[i][0], "grid:2:1:0:1"}, &wrong));
    snprintf(field, sizeof(field), ",1,\"%s\",sellhip,", names[i][1]);
    PetscCall(ExpectCount(csv, field, 1));
    PetscCall(ExpectCount(csv, ",1,\"grid:2:1:0:1\",sellhip,", 1));
    Expect(!remove(names[i][0]), "Cannot remove a matrix");
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The limit on iterations shows which options were in force. */
static PetscErrorCode TestVariants(char *inputs[2])
{
  int wrong;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsInsertString(NULL, "-peers none -ksp_max_it 3"));
  PetscCall(Run(&solve_mode, "-ksp_max_it 2 -misspelt;", inputs, &wrong));
  PetscCall(ExpectCount(csv, ",ours,\"'-ksp_max_it 2 -misspelt\",", 2));
  PetscCall(ExpectCount(csv, ",2,0.", 2));
  PetscCall(ExpectCount(csv, ",3,0.", 2));
  PetscCall(ExpectCount(table, "did not use its option", 2));
  PetscCall(ExpectCount(table, "sellhip#1 did not use its option -misspelt", 2));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  char       *uneven[] = {"rmat:7:6", "grid:4:3:1:2"}, *definite[] = {"grid:5:3:0:1", "grid:6:2:1:2"};
  PetscMPIInt ranks;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(PetscOptionsInsertString(NULL, "-csv table.csv -lock lock -time 0 -copy_rate 1"));
  PetscCall(TestRightAnswers(&spmv_mode, uneven));
  PetscCall(TestRightAnswers(&transpose_mode, uneven));
  PetscCall(TestRightAnswers(&solve_mode, definite));
  PetscCall(TestRightAnswers(&spmm_mode, uneven));
  PetscCall(TestMultigrid());
  if (ranks == 1) {
    PetscCall(TestRightAnswers(&gemm_mode, (char *[]){"TN:5x9x300", "NT:70x66x7"}));
    PetscCall(ExpectCount(table, "fastest: -mat_densetiled_profile", DeviceIs("cpu") ? 0 : 2));
    PetscCall(TestRightAnswers(&contract_mode, (char *[]){"eijk,aj->eiak:4,e=9", "bik,bkj->jbi:5,add"}));
    PetscCall(TestNames());
    PetscCall(MatRegister("faulty", CreateFaulty));
    PetscCall(MatRegister("seqfaulty", CreateFaulty));
    PetscCall(TestWrongAnswers(&spmv_mode, definite));
    PetscCall(TestWrongAnswers(&solve_mode, definite));
  }
  PetscCall(TestVariants(definite));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      suffix: on_cpu
      nsize: {{1 2}}
    test:
      suffix: on_gpu

TEST*/
