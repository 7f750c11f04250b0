/* PETSc's matrices and vectors, from and to plain arrays. */
#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

enum { PETSC_SELL_SLICE_HEIGHT = 16 }; /* the larger of its defaults */

PetscErrorCode BenchLoad(const Bench *bench, const char input[], Footprint footprint, Csr *csr)
{
  /* To check a result, each rank also holds three whole vectors of the rows' size, and one of the columns'. */
  const Demand demand = {.entry_bytes  = footprint.matrices / bench->ranks * (sizeof(PetscInt) + sizeof(PetscScalar)),
                         .row_bytes    = (3 + footprint.row_vectors / bench->ranks) * sizeof(PetscScalar),
                         .column_bytes = (1 + footprint.column_vectors / bench->ranks) * sizeof(PetscScalar),
                         .other_ranks  = bench->other_ranks};

  PetscFunctionBeginUser;
  BenchShowProgress(bench, "loading");
  PetscCall(CsrLoad(input, bench->folder, &demand, csr));
  BenchShowProgress(bench, "");
  if (!bench->is_warming_up)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "  %" PetscInt_FMT " by %" PetscInt_FMT ", %" PetscInt_FMT " entries\n",
                          csr->rows, csr->columns, csr->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchLoadSquare(const Bench *bench, const char input[], Footprint footprint, Csr *csr)
{
  PetscFunctionBeginUser;
  PetscCall(BenchLoad(bench, input, footprint, csr));
  CheckInput(csr->rows == csr->columns, "%s is not square, as -mode %s needs", input, bench->mode->name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipCsrView CsrView(const Csr *csr)
{
  return (SellHipCsrView){csr->rows, csr->columns, csr->entries, csr->row_start, csr->column, csr->value};
}

/* This rank's rows and columns. */
typedef struct {
  PetscInt rows, columns, first_row, first_column;
} Share;

static PetscErrorCode CreateEmpty(const Csr *csr, MatType type, Share *share, Mat *A)
{
  PetscInt all[2] = {csr->rows, csr->columns}, own[2] = {PETSC_DECIDE, PETSC_DECIDE}, end[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) PetscCall(PetscSplitOwnershipBlock(PETSC_COMM_WORLD, csr->block_size, &own[i], &all[i]));
  PetscCallMPI(MPI_Scan(own, end, 2, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  *share = (Share){own[0], own[1], end[0] - own[0], end[1] - own[1]};
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, share->rows, share->columns, csr->rows, csr->columns));
  PetscCall(MatSetBlockSize(*A, csr->block_size));
  PetscCall(MatSetType(*A, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateAij(const Bench *bench, const Csr *csr, Mat *A)
{
  PetscInt offset, *row_start;
  Share    share = {0};

  PetscFunctionBeginUser;
  if (bench->ranks == 1) {
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_WORLD, csr->rows, csr->columns, csr->row_start, csr->column,
                                        csr->value, A));
    PetscCall(MatSetBlockSize(*A, csr->block_size));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(CreateEmpty(csr, MATMPIAIJ, &share, A));
  offset = csr->row_start[share.first_row];
  PetscCall(PetscMalloc1(share.rows + 1, &row_start));
  for (PetscInt i = 0; i <= share.rows; i++) row_start[i] = csr->row_start[share.first_row + i] - offset;
  PetscCall(MatMPIAIJSetPreallocationCSR(*A, row_start, csr->column + offset, csr->value + offset));
  PetscCall(PetscFree(row_start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Entry by entry, since PETSc's conversion from AIJ fails on several ranks. */
static PetscErrorCode CreateSell(const Csr *csr, MatType type, Mat *A)
{
  PetscInt *inside, *outside;
  Share     share = {0};

  PetscFunctionBeginUser;
  PetscCall(CreateEmpty(csr, type, &share, A));
  PetscCall(PetscCalloc2(share.rows, &inside, share.rows, &outside));
  for (PetscInt i = 0; i < share.rows; i++) {
    for (PetscInt k = csr->row_start[share.first_row + i]; k < csr->row_start[share.first_row + i + 1]; k++) {
      if (csr->column[k] >= share.first_column && csr->column[k] < share.first_column + share.columns) inside[i]++;
      else outside[i]++;
    }
  }
  PetscCall(MatSeqSELLSetPreallocation(*A, 0, inside));
  PetscCall(MatMPISELLSetPreallocation(*A, 0, inside, 0, outside));
  PetscCall(PetscFree2(inside, outside));
  for (PetscInt row = share.first_row; row < share.first_row + share.rows; row++) {
    const PetscInt first = csr->row_start[row], length = csr->row_start[row + 1] - first;

    if (length) PetscCall(MatSetValues(*A, 1, &row, length, csr->column + first, csr->value + first, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSellFits(const Bench *bench, const Csr *csr, Result *result, PetscBool *fits)
{
  const double padded = CsrPaddedEntries(csr, PETSC_SELL_SLICE_HEIGHT);
  double       room   = HostMemoryLeft(bench->other_ranks).bytes / 2;

  PetscFunctionBeginUser;
  if (bench->vendor) {
    size_t free_bytes;

    VendorCall(bench, bench->vendor->runtime->free_memory(&free_bytes));
    room = PetscMin(room, (double)free_bytes);
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &room, 1, MPI_DOUBLE, MPI_MIN, PETSC_COMM_WORLD));
  *fits = (PetscBool)(padded < (double)PETSC_MAX_INT && padded * (sizeof(PetscInt) + sizeof(PetscScalar)) < room);
  if (!*fits)
    snprintf(result->note, sizeof(result->note), "skipped: padded %.0f-fold, it would not fit", padded / csr->entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCreateMat(const Bench *bench, const Contender *contender, const Csr *csr, Result *result, Mat *A)
{
  const PetscBool is_sell = (PetscBool)(!contender->is_ours && !strncmp(contender->type, MATSELL, strlen(MATSELL)));
  PetscBool       fits    = PETSC_TRUE;

  PetscFunctionBeginUser;
  *A = NULL;
  if (is_sell) {
    PetscCall(CheckSellFits(bench, csr, result, &fits));
    if (fits) PetscCall(CreateSell(csr, contender->type, A));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(CreateAij(bench, csr, A));
  PetscCall(MatConvert(*A, contender->type, MAT_INPLACE_MATRIX, A));
  if (contender->is_ours) PetscCall(MatSetFromOptions(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchNoteKernel(Mat A, Result *result)
{
  static const char *const labels[] = {"sellhip kernel: ", "sellhip layout: ", "last product: "};
  PetscViewer              viewer;
  char                    *text = NULL;
  size_t                   size;
  FILE                    *stream = open_memstream(&text, &size);

  PetscFunctionBeginUser;
  PetscCheck(stream, PETSC_COMM_SELF, PETSC_ERR_MEM, "No memory for a matrix's description");
  PetscCall(PetscViewerASCIIOpenWithFILE(PetscObjectComm((PetscObject)A), stream, &viewer));
  PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
  PetscCall(MatView(A, viewer));
  PetscCall(PetscViewerPopFormat(viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  fclose(stream);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(labels); i++) {
    const char  *line = strstr(text, labels[i]);
    const size_t used = strlen(result->note);

    if (!line) continue;
    line += strlen(labels[i]);
    snprintf(result->note + used, sizeof(result->note) - used, "%s%.*s", used ? "; " : "", (int)strcspn(line, "\n"),
             line);
  }
  free(text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchSetVec(Vec vector, const PetscScalar values[])
{
  PetscScalar *array;
  PetscInt     first, end;
  PetscReal    norm;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(vector, &first, &end));
  PetscCall(VecGetArrayWrite(vector, &array));
  for (PetscInt i = first; i < end; i++) array[i - first] = values[i];
  PetscCall(VecRestoreArrayWrite(vector, &array));
  PetscCall(VecNorm(vector, NORM_2, &norm)); /* which a device vector takes on the device */
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchGetVec(Vec vector, PetscScalar values[])
{
  const MPI_Comm     comm = PetscObjectComm((PetscObject)vector);
  const PetscScalar *array;
  const PetscInt    *ranges;
  PetscMPIInt        rank, ranks, count;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCall(VecGetOwnershipRanges(vector, &ranges));
  PetscCall(VecGetArrayRead(vector, &array));
  for (PetscInt i = ranges[rank]; i < ranges[rank + 1]; i++) values[i] = array[i - ranges[rank]];
  PetscCall(VecRestoreArrayRead(vector, &array));
  for (PetscMPIInt owner = 0; owner < ranks; owner++) {
    PetscCall(PetscMPIIntCast(ranges[owner + 1] - ranges[owner], &count));
    if (count) PetscCallMPI(MPI_Bcast(values + ranges[owner], count, MPIU_SCALAR, owner, comm));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchScaleOnHost(Mat A, PetscReal factor)
{
  Mat       blocks[2] = {A, NULL};
  PetscBool is_parallel;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_parallel) PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks[0], &blocks[1], NULL));
  for (int i = 0; i < 2 && blocks[i]; i++) {
    PetscScalar *value;
    MatInfo      info;

    PetscCall(MatGetInfo(blocks[i], MAT_LOCAL, &info));
    PetscCall(MatSeqAIJGetArray(blocks[i], &value));
    for (PetscInt k = 0; k < (PetscInt)info.nz_used; k++) value[k] *= factor;
    PetscCall(MatSeqAIJRestoreArray(blocks[i], &value));
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}
