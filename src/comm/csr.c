#include "comm/csr.h"

#include "csr/permute.h"
#include "device/search.h"

PetscErrorCode SellHipParallelCsrCreate(PetscLayout rows, PetscLayout columns, PetscInt ghost_count,
                                        const PetscInt ghost_column[], SellHipParallelCsr *matrix)
{
  PetscFunctionBegin;
  *matrix = (SellHipParallelCsr){.ghost_count = ghost_count};
  PetscCall(PetscLayoutReference(rows, &matrix->row_layout));
  PetscCall(PetscLayoutReference(columns, &matrix->column_layout));
  PetscCall(PetscMalloc1(ghost_count, &matrix->ghost_column));
  PetscCall(PetscArraycpy(matrix->ghost_column, ghost_column, ghost_count));
  PetscCall(PetscIntSortSemiOrdered(ghost_count, matrix->ghost_column));
  matrix->ghosts_below = SellHipCountBelow(matrix->ghost_column, ghost_count, columns->rstart);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus DownloadGhosts(const SellHipCsrView *rows, const SellHipRankColumns *columns, PetscInt count,
                                    PetscInt ghost[])
{
  PetscInt     *list;
  SellHipStatus status;

  SellHipTry(SellHipAllocateArray(count, &list));
  status = SellHipDeviceCurrent()->backend->csr->list_ghosts(rows, columns, list, &count);
  if (!status) status = SellHipDownload(ghost, list, (size_t)count * sizeof(*list));
  SellHipRelease(list);
  return status;
}

static SellHipStatus Localize(const SellHipCsr *global, SellHipParallelCsr *matrix)
{
  const PetscLayout  layout  = matrix->column_layout;
  SellHipRankColumns columns = {layout->rstart, layout->n, matrix->ghost_count, matrix->ghosts_below, NULL};
  SellHipBuffer      ghosts  = NULL;
  SellHipCsrView     from;
  SellHipCsrArrays   to;
  SellHipStatus      status;

  SellHipTry(SellHipCsrCreateLike(global, &matrix->rows));
  SellHipCsrShareValues(matrix->rows, global);
  matrix->rows->columns = layout->n + matrix->ghost_count;
  if (layout->size == 1) return SELLHIP_OK;
  SellHipBufferRelease(&matrix->rows->column);
  SellHipTry(SellHipCsrRead(global, &from));
  SellHipTry(SellHipCsrWrite(matrix->rows, SELLHIP_CSR_COLUMNS, &to));
  status = SellHipBufferFromHost(matrix->ghost_column, (size_t)matrix->ghost_count * sizeof(PetscInt), &ghosts);
  if (!status) status = SellHipBufferUse(ghosts, &columns.ghost);
  if (!status) status = SellHipDeviceCurrent()->backend->csr->localize(&from, &columns, to.column);
  SellHipBufferRelease(&ghosts);
  return status;
}

PetscErrorCode SellHipParallelCsrFromGlobal(PetscLayout rows, PetscLayout columns, const SellHipCsr *global,
                                            SellHipParallelCsr *matrix)
{
  const SellHipRankColumns own   = {.first_own = columns->rstart, .owned = columns->n};
  PetscInt                 count = 0, *ghost;
  SellHipCsrView           view;
  SellHipStatus            status;

  PetscFunctionBegin;
  SellHipCall(SellHipCsrRead(global, &view));
  if (columns->size > 1) SellHipCall(SellHipDeviceCurrent()->backend->csr->list_ghosts(&view, &own, NULL, &count));
  PetscCall(PetscCalloc1(count, &ghost));
  status = count ? DownloadGhosts(&view, &own, count, ghost) : SELLHIP_OK;
  if (count) PetscCall(PetscSortRemoveDupsInt(&count, ghost));
  PetscCall(SellHipParallelCsrCreate(rows, columns, count, ghost, matrix));
  PetscCall(PetscFree(ghost));
  SellHipCall(status ? status : Localize(global, matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipParallelCsrDestroy(SellHipParallelCsr *matrix)
{
  PetscFunctionBegin;
  SellHipCsrRelease(&matrix->rows);
  PetscCall(SellHipRoutesDestroy(&matrix->routes));
  PetscCall(PetscFree(matrix->ghost_column));
  PetscCall(PetscLayoutDestroy(&matrix->row_layout));
  PetscCall(PetscLayoutDestroy(&matrix->column_layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipParallelCsrGetRoutes(SellHipParallelCsr *matrix, const SellHipRoutes **routes)
{
  PetscSFNode *owner = NULL;

  PetscFunctionBegin;
  *routes = &matrix->routes;
  if (matrix->routes.channel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipFindOwners(matrix->column_layout, matrix->ghost_count, matrix->ghost_column, &owner));
  PetscCall(SellHipRoutesCreate(matrix->column_layout->comm, matrix->ghost_count, owner, &matrix->routes));
  PetscCall(PetscFree(owner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipParallelCsrNumberGlobally(const SellHipParallelCsr *matrix, SellHipCsr **result,
                                                SellHipStatus *status)
{
  const PetscLayout columns = matrix->column_layout;
  const PetscInt    below   = matrix->ghosts_below;
  PetscInt         *global  = NULL;

  PetscFunctionBegin;
  if (*status) PetscFunctionReturn(PETSC_SUCCESS);
  if (matrix->ghost_count) {
    PetscCall(PetscMalloc1((size_t)columns->n + matrix->ghost_count, &global));
    for (PetscInt i = 0; i < matrix->ghost_count; i++) global[i < below ? i : columns->n + i] = matrix->ghost_column[i];
    for (PetscInt i = 0; i < columns->n; i++) global[below + i] = columns->rstart + i;
  }
  *status = SellHipCsrRenumberColumns(matrix->rows, columns->N, global, global ? 0 : columns->rstart, result);
  PetscCall(PetscFree(global));
  PetscFunctionReturn(PETSC_SUCCESS);
}
