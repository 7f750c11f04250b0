/* One mode over the inputs on the command line. */
#include "bench/bench.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SET_SIZE = 64 };

static PetscErrorCode CountRanks(Bench *bench)
{
  MPI_Comm machine;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &bench->rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &bench->ranks));
  PetscCallMPI(MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  PetscCallMPI(MPI_Comm_size(machine, &bench->other_ranks));
  PetscCallMPI(MPI_Comm_free(&machine));
  bench->other_ranks--;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSettings(Bench *bench)
{
  char      text[PETSC_MAX_PATH_LEN] = "";
  PetscBool is_set;

  PetscFunctionBeginUser;
  bench->seconds = 0.03;
  bench->lock    = -1;
  PetscCall(PetscStrncpy(bench->folder, "matrices", sizeof(bench->folder)));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-mat_type", &is_set));
  CheckInput(!is_set, "-mat_type would change the type that is measured; choose others with -peers");
  CheckInput(strlen(bench->variants) + 1 < sizeof(bench->variants), "-variants is too long");
  PetscCall(PetscOptionsGetString(NULL, NULL, "-matrices", bench->folder, sizeof(bench->folder), NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-time", &bench->seconds, NULL));
  CheckInput(bench->seconds >= 0 && bench->seconds <= 60, "-time is out of range: use 0 to 60 seconds");
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-copy_rate", &bench->copy_rate, NULL));
  CheckInput(bench->copy_rate >= 0, "-copy_rate is out of range: use a rate in GB/s");
  PetscCall(PetscOptionsGetString(NULL, NULL, "-lock", text, sizeof(text), &is_set));
  if (is_set && bench->rank == 0) {
    bench->lock = open(text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    CheckInput(bench->lock >= 0, "-lock %s: %s", text, strerror(errno));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StartReport(Bench *bench)
{
  char      text[PETSC_MAX_PATH_LEN] = "", version[64];
  PetscBool is_set;

  PetscFunctionBeginUser;
  PetscCall(PetscGetVersion(version, sizeof(version)));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s on the %s device, %d rank%s, %.*s\n", bench->mode->name, bench->device,
                        bench->ranks, bench->ranks == 1 ? "" : "s", (int)strcspn(version, ","), version));
  if (bench->vendor) {
    VendorCall(bench, bench->vendor->get_name(text, sizeof(text)));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "GPU: %s\n", text));
  }
  PetscCall(PetscOptionsGetString(NULL, NULL, "-peers", text, sizeof(text), &is_set));
  PetscCall(BenchChooseContenders(bench, is_set ? text : ""));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-csv", text, sizeof(text), &is_set));
  if (is_set) PetscCall(BenchOpenCsv(bench, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddStandardSet(Bench *bench)
{
  PetscFunctionBeginUser;
  for (const char *const *input = bench->vendor ? bench->mode->gpu_set : bench->mode->cpu_set; *input; input++) {
    if (!strchr(*input, ':') && CsrFileIsMissing(*input, bench->folder))
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s is left out: its file is not in the -matrices folder\n", *input));
    else bench->cases[bench->case_count++].input = *input;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsOption(const char argument[])
{
  return (PetscBool)(argument[0] == '-' && (isalpha((unsigned char)argument[1]) || argument[1] == '-'));
}

/* The inputs are the arguments that are neither options nor their values. */
static PetscErrorCode ListCases(Bench *bench, int count, char *const arguments[])
{
  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1((size_t)count * MAX_SET_SIZE, &bench->cases));
  for (int i = 0; i < count; i++) {
    if (IsOption(arguments[i])) continue;
    if (i > 0 && IsOption(arguments[i - 1])) {
      /* An option such as -ksp_monitor would write over it. */
      const char *ending = strstr(arguments[i], ".mtx");

      CheckInput(!IsGeneratorName(arguments[i]) && !(ending && (!ending[4] || !strcmp(ending, ".mtx.gz"))),
                 "%s would be the value of %s; put the matrices before the options", arguments[i], arguments[i - 1]);
    } else if (!strcmp(arguments[i], "standard")) PetscCall(AddStandardSet(bench));
    else bench->cases[bench->case_count++].input = arguments[i];
  }
  CheckInput(bench->case_count, "name a matrix before the options; -help lists what it may be");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WarmUp(Bench *bench)
{
  Result unseen[BENCH_MAX_CONTENDERS];

  PetscFunctionBeginUser;
  bench->is_warming_up = PETSC_TRUE;
  bench->results       = unseen;
  PetscCall(bench->mode->run(bench, bench->mode->warm_up_input));
  bench->is_warming_up = PETSC_FALSE;
  bench->results       = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchRun(Bench *bench, int count, char *const arguments[], int *wrong_results)
{
  PetscFunctionBeginUser;
  *wrong_results = 0;
  PetscCall(CountRanks(bench));
  PetscCall(ReadSettings(bench));
  PetscCall(BenchOpenDevice(bench));
  PetscCall(ListCases(bench, count, arguments));
  PetscCall(StartReport(bench));
  PetscCall(WarmUp(bench));
  for (int i = 0; i < bench->case_count; i++) {
    Case *current = &bench->cases[i];

    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n[%d/%d] %s\n", i + 1, bench->case_count, current->input));
    PetscCall(PetscCalloc1(bench->contender_count, &current->results));
    bench->results = current->results;
    PetscCall(bench->mode->run(bench, current->input));
    PetscCall(BenchReportCase(bench, current));
    for (int j = 0; j < bench->contender_count; j++) *wrong_results += current->results[j].is_wrong;
  }
  PetscCall(BenchReportSummary(bench));
  if (*wrong_results) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\nWRONG RESULTS: %d\n", *wrong_results));

  for (int i = 0; i < bench->case_count; i++) PetscCall(PetscFree(bench->cases[i].results));
  PetscCall(PetscFree(bench->cases));
  if (bench->csv) fclose(bench->csv);
  if (bench->lock >= 0) close(bench->lock);
  PetscFunctionReturn(PETSC_SUCCESS);
}
