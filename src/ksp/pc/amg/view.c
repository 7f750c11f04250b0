#include "ksp/pc/amg/view.h"

static size_t LevelBytes(const AmgLevel *level)
{
  const size_t vectors = 2 + (level->b != NULL) + (level->x != NULL);

  return AmgMatrixBytes(&level->A) + AmgMatrixBytes(&level->P) + AmgMatrixBytes(&level->inverse) +
         AmgBytes(level->galerkin.product) + vectors * (size_t)AmgLevelLayout(level)->n * sizeof(PetscScalar);
}

static PetscErrorCode ViewLevel(const AmgHierarchy *hierarchy, int depth, PetscViewer viewer)
{
  const AmgLevel   *level      = &hierarchy->levels[depth];
  const PetscLayout layout     = AmgLevelLayout(level);
  double            sums[]     = {layout->n > 0, (double)LevelBytes(level) / (1 << 20)};
  char              method[64] = "direct solve";

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, layout->comm));
  if (!AmgLevelIsSolved(level))
    PetscCall(PetscSNPrintf(method, sizeof(method), "%s(%d)%s%s", AmgSmootherNames[hierarchy->settings.smoother],
                            (int)level->smoother.sweeps, level->is_single ? ", single precision" : "",
                            level->is_aggressive && level->P.csr.rows ? ", aggressive" : ""));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %5d %12" PetscInt_FMT " %12" PetscInt64_FMT " %6d %12.2f  %s\n", depth,
                                   layout->N, level->entries, (int)sums[0], sums[1], method));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgViewHierarchy(const AmgHierarchy *hierarchy, PetscViewer viewer)
{
  const AmgSettings *settings = &hierarchy->settings;
  const AmgLevel    *finest   = hierarchy->levels;
  double             rows = 0, entries = 0;

  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %s multigrid on the %s device: %s-cycle, %d levels, threshold %g\n",
                                   AmgTypeNames[settings->type], SellHipDeviceCurrent()->name,
                                   settings->cycle == AMG_W_CYCLE ? "W" : "V", hierarchy->level_count,
                                   (double)settings->threshold));
  if (hierarchy->scales_rows) PetscCall(PetscViewerASCIIPrintf(viewer, "  rows are divided by their diagonals\n"));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  level         rows      entries  ranks memory (MiB)  smoother\n"));
  for (int depth = 0; depth < hierarchy->level_count; depth++) {
    PetscCall(ViewLevel(hierarchy, depth, viewer));
    rows += (double)AmgLevelLayout(&finest[depth])->N;
    entries += (double)finest[depth].entries;
  }
  if (finest->entries)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  grid complexity %.2f, operator complexity %.2f\n",
                                     rows / (double)AmgLevelLayout(finest)->N, entries / (double)finest->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Download(const AmgMatrix *M, Mat *copy)
{
  const PetscLayout rows = M->csr.row_layout, columns = M->csr.column_layout;
  const size_t      entries = (size_t)M->csr.rows->entries;
  SellHipCsr       *global = NULL, *full = NULL;
  PetscInt         *row_start, *column;
  PetscScalar      *value;
  SellHipStatus     status = AmgMatrixGetRows(M, &full);

  PetscFunctionBegin;
  PetscCall(SellHipParallelCsrNumberGlobally(&M->csr, &global, &status));
  PetscCall(PetscMalloc3((size_t)rows->n + 1, &row_start, entries, &column, entries, &value));
  if (!status) status = SellHipBufferToHost(global->row_start, ((size_t)rows->n + 1) * sizeof(*row_start), row_start);
  if (!status) status = SellHipBufferToHost(global->column, entries * sizeof(*column), column);
  if (!status) status = SellHipBufferToHost(full->value, entries * sizeof(*value), value);
  SellHipCsrRelease(&global);
  SellHipCsrRelease(&full);
  if (!status)
    PetscCall(MatCreateMPIAIJWithArrays(rows->comm, rows->n, columns->n, rows->N, columns->N, row_start, column, value,
                                        copy));
  PetscCall(PetscFree3(row_start, column, value));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgDownloadLevel(const AmgHierarchy *hierarchy, PetscInt depth, Mat *A, Mat *P)
{
  PetscFunctionBegin;
  *A = *P = NULL;
  if (!hierarchy || depth < 0 || depth >= hierarchy->level_count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Download(&hierarchy->levels[depth].A, A));
  if (depth + 1 < hierarchy->level_count) PetscCall(Download(&hierarchy->levels[depth].P, P));
  PetscFunctionReturn(PETSC_SUCCESS);
}
