static const char help[] = "sellhip-bench refuses an input beyond the memory before it allocates any of it.\n";

#include "check.h"

#include "bench/bench.h"

#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#define BANNER(words) "%%MatrixMarket matrix " words "\n"

static const double room = 1e9;

/* `mode` is zlib's: "wT" writes plain text. */
static PetscErrorCode Write(const char path[], const char mode[], const char text[])
{
  gzFile file = gzopen(path, mode);

  PetscFunctionBeginUser;
  Expect(file && gzputs(file, text) >= 0 && gzclose(file) == Z_OK, "Cannot write %s", path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteInputs(void)
{
  PetscInt header[] = {MAT_FILE_CLASSID, 1, 400000000, 0, 0};
  int      file;

  PetscFunctionBeginUser;
  PetscCall(Write("tall", "wT", BANNER("coordinate real general") "400000000 1 1\n1 1 1\n"));
  PetscCall(Write("wide", "wT", BANNER("coordinate real general") "1 400000000 1\n1 1 1\n"));
  PetscCall(Write("zipped", "w", BANNER("coordinate real general") "400000000 400000000 1\n1 1 1\n"));
  PetscCall(Write("full", "wT", BANNER("coordinate pattern symmetric") "9000 9000 20000000\n"));
  PetscCall(Write("array", "wT", BANNER("array real general") "6000 6000\n"));
  PetscCall(Write("tile", "wT", BANNER("coordinate real general") "1000 1000 1\n1 1 1\n"));
  PetscCall(PetscBinaryOpen("binary", FILE_MODE_WRITE, &file));
  PetscCall(PetscBinaryWrite(file, header, PETSC_STATIC_ARRAY_LENGTH(header), PETSC_INT));
  PetscCall(PetscBinaryClose(file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(const Mode *mode, const char input[])
{
  Result results[1];
  Bench  bench = {.mode          = mode,
                  .device        = "cpu",
                  .ranks         = 1,
                  .is_warming_up = PETSC_TRUE,
                  .copy_rate     = 1,
                  .lock          = -1,
                  .results       = results};

  PetscFunctionBeginUser;
  PetscCall(BenchChooseContenders(&bench, "none"));
  PetscCall(mode->run(&bench, input));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `field` is the line of /proc/self/status that counts against the limit. */
static PetscErrorCode LeaveRoom(int resource, const char field[], struct rlimit limit)
{
  FILE  *status = fopen("/proc/self/status", "r");
  char   line[256];
  double kibibytes = 0;

  PetscFunctionBeginUser;
  Expect(status, "Cannot read the process's status");
  while (fgets(line, sizeof(line), status))
    if (!strncmp(line, field, strlen(field))) kibibytes = strtod(line + strlen(field), NULL);
  fclose(status);
  limit.rlim_cur = (rlim_t)(1024 * kibibytes + room);
  Expect(!setrlimit(resource, &limit), "Cannot lower the limit");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestLimit(int resource, const char field[], const char bound[])
{
  static const struct {
    const Mode *mode;
    const char *input;
  } refused[] = {
      {&spmv_mode, "tall"},
      {&spmv_mode, "wide"},
      {&spmv_mode, "zipped"},
      {&spmv_mode, "full"},
      {&spmv_mode, "array"},
      {&spmv_mode, "binary"},
      {&spmv_mode, "tilex4e5"},
      {&spmv_mode, "grid:300:3:0:1"},
      {&spmv_mode, "band:1e8:0:0:0"},
      {&spmv_mode, "rmat:20:40"},
      {&transpose_mode, "wide"},
      {&solve_mode, "zipped"},
      {&spgemm_mode, "zipped"},
      {&product_mode, "zipped"},
      {&gamg_mode, "zipped"},
      {&amg_mode, "diffusion:300:1:0"},
      {&amg_mode, "mesh:200"},
      {&amg_mode, "elasticity:100"},
      {&spmm_mode, "band:4e6:1:1:0"},
      {&gemm_mode, "NN:20000x20000x1"},
      {&contract_mode, "ik,kj->ij:20000,k=1"},
  };
  struct rlimit before;

  PetscFunctionBeginUser;
  Expect(!getrlimit(resource, &before), "Cannot read the limit");
  PetscCall(LeaveRoom(resource, field, before));
  Expect(fabs(HostMemoryLeft(0).bytes / room - 1) < 0.02, "%g bytes are left %s", HostMemoryLeft(0).bytes, bound);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(refused); i++)
    ExpectError(Run(refused[i].mode, refused[i].input), refused[i].input, "too large", "GB of memory", bound);
  PetscCall(Run(&spmv_mode, "tilex100"));
  Expect(!setrlimit(resource, &before), "Cannot restore the limit");
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  Csr          csr;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(WriteInputs());
  PetscCall(TestLimit(RLIMIT_AS, "VmSize:", "left under ulimit -v"));
  PetscCall(TestLimit(RLIMIT_DATA, "VmData:", "left under ulimit -d"));
  ExpectError(CsrLoad("tile", ".", &(Demand){.row_bytes = 1e12}, &csr), "tile:2:", "needs 1e+06 GB");
  /* A tenth of the machine is too much for each of very many ranks. */
  ExpectError(CsrLoad("tile", ".", &(Demand){.row_bytes = physical / 1e4, .other_ranks = 999}, &csr), "for each rank");
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_cpu
    output_file: ../empty.out

TEST*/
