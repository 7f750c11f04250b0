static const char help[] =
    "-log_view shows the transfers and the flops, and -info and MatView() tell of host vectors.\n";

#include "matrices.h"

#include <stdio.h>
#include <string.h>

enum { ROWS = 500 };

/* PETSc is finalized by now. */
static int LinesWith(const char path[], const char words[])
{
  FILE *file  = fopen(path, "r");
  int   count = 0;
  char  line[4096];

  while (file && fgets(line, sizeof(line), file)) count += strstr(line, words) != NULL;
  if (file) fclose(file);
  return count;
}

static void ExpectOneLine(const char path[], const char words[])
{
  if (LinesWith(path, words) != 1) printf("%s has %d lines with \"%s\"\n", path, LinesWith(path, words), words);
}

static PetscErrorCode ExpectAdvice(Mat A, PetscBool expected)
{
  char text[4096] = "";

  PetscFunctionBeginUser;
  PetscCall(ViewInfo(A, text, sizeof(text)));
  Expect(PetscGlobalRank != 0 || (strstr(text, "-vec_type sellhip") != NULL) == expected, "MatView() printed: %s",
         text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Work(void)
{
  Mat            A;
  Vec            x, y, host;
  PetscLogDouble before, after;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, 2 * ROWS, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, ROWS, PETSC_DETERMINE, &host));
  PetscCall(FillExact(x, 1));
  PetscCall(MatMult(A, x, host));
  PetscCall(MatMult(A, host, y));
  PetscCall(ExpectAdvice(A, PETSC_TRUE));
  PetscCall(MatMult(A, x, y));
  PetscCall(ExpectAdvice(A, PETSC_FALSE));
  PetscCall(PetscGetFlops(&before));
  PetscCall(VecAXPY(y, 3, x));
  PetscCall(PetscGetFlops(&after));
  Expect(after - before == PETSC_FLOPS_PER_OP * 2 * ROWS, "VecAXPY() logged %g flops", after - before);
  PetscCall(VecDestroy(&host));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MoveDenseMatrices(void)
{
  PetscReal norm;
  Mat       A, C;

  PetscFunctionBeginUser;
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, 3, 3, NULL, &A));
  PetscCall(MatConvert(A, MATDENSETILED, MAT_INITIAL_MATRIX, &C));
  PetscCall(MatDenseTiledGemm('N', 'N', 1, A, A, 0, C));
  PetscCall(MatNorm(C, NORM_1, &norm));
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectEventFor(SellHipCounter counter, const char name[])
{
  const int count = (int)EventCount(name);

  PetscFunctionBeginUser;
  Expect(count == Counter(counter), "%s has %d of %" PetscInt64_FMT " copies", name, count, Counter(counter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const char *const directions[] = {"CpuToGpu", "GpuToCpu"};
  PetscInt64        totals[4];
  PetscMPIInt       rank;
  char              line[128];

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Work());
  PetscCall(MoveDenseMatrices());
  PetscCall(ExpectEventFor(SELLHIP_COUNTER_UPLOADS, "SellHipCpuToGpu"));
  PetscCall(ExpectEventFor(SELLHIP_COUNTER_DOWNLOADS, "SellHipGpuToCpu"));
  for (int i = 0; i < 4; i++) totals[i] = Counter(SELLHIP_COUNTER_UPLOADS + i);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, totals, 4, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  Expect(totals[3] >= (PetscInt64)(ROWS * sizeof(PetscScalar)), "The host vector was not downloaded");
  rank = PetscGlobalRank;
  PetscCall(FinishTest());
  if (rank != 0) return 0;

  for (int i = 0; i < 2; i++) {
    snprintf(line, sizeof(line), "SellHip%s ", directions[i]);
    ExpectOneLine("log.txt", line);
    snprintf(line, sizeof(line), "%s: %lld copies, %lld bytes", directions[i], (long long)totals[2 * i],
             (long long)totals[2 * i + 1]);
    ExpectOneLine("log.txt", line);
  }
  ExpectOneLine("info.txt.0", "-vec_type sellhip or -dm_vec_type sellhip");
  return 0;
}

/*TEST

  test:
    suffix: on_device
    nsize: 2
    requires: defined(PETSC_USE_LOG) defined(PETSC_USE_INFO)
    args: -log_view :log.txt -info info.txt
    output_file: ../empty.out

TEST*/
