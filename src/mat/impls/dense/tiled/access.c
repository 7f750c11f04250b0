/* Keeps the host's and the device's copy of a dense matrix in step. */
#include "mat/impls/dense/tiled/access.h"

/* Whose copies the matrix uses. */
static Mat_DenseTiled *Storage(Mat A)
{
  Mat_DenseTiled *tiled = MatTiled(A);

  while (tiled->owner) tiled = tiled->owner;
  return tiled;
}

static bool HostMayChangeUnseen(const Mat_DenseTiled *tiled)
{
  return tiled->user_array || tiled->placed_array || tiled->open_for_writing ||
         SellHipHostCopyHasAliases(tiled->host_copy);
}

/* Columns start on cache lines, unless they are so short that this would waste much. */
static PetscInt DeviceLeading(PetscInt rows)
{
  return rows < 128 || rows > PETSC_MAX_INT - 16 ? PetscMax(rows, 1) : (rows + 15) / 16 * 16;
}

static SellHipStatus Upload(SellHipBlockCopy block)
{
  if (!block.rows || !block.columns) return SELLHIP_OK;
  SellHipBeginTransfer(SELLHIP_TO_DEVICE);
  return SellHipEndTransfer(SELLHIP_TO_DEVICE, block.rows * block.columns * sizeof(PetscScalar),
                            SellHipDeviceCurrent()->backend->dense->upload_block(&block));
}

static SellHipStatus Download(SellHipBlockCopy block)
{
  if (!block.rows || !block.columns) return SELLHIP_OK;
  SellHipBeginTransfer(SELLHIP_TO_HOST);
  return SellHipEndTransfer(SELLHIP_TO_HOST, block.rows * block.columns * sizeof(PetscScalar),
                            SellHipDeviceCurrent()->backend->dense->download_block(&block));
}

static SellHipStatus RefreshHost(Mat_DenseTiled *t)
{
  if (t->host_is_stale)
    SellHipTry(
        Download((SellHipBlockCopy){t->host, t->device, t->host_leading, t->device_leading, t->rows, t->columns}));
  t->host_is_stale = PETSC_FALSE;
  return SELLHIP_OK;
}

static SellHipStatus RefreshDevice(Mat_DenseTiled *t, SellHipAccess access)
{
  t->device_leading = DeviceLeading(t->rows);
  if (t->buffer) SellHipTry(SellHipBufferUse(t->buffer, &t->device));
  else SellHipTry(SellHipBufferCreateArray((size_t)t->device_leading * t->columns, &t->buffer, &t->device));
  if (HostMayChangeUnseen(t) && !t->host_is_stale) t->device_is_current = PETSC_FALSE;
  if (t->device_is_current || access == SELLHIP_WRITE) return SELLHIP_OK;
  SellHipTry(Upload((SellHipBlockCopy){t->device, t->host, t->device_leading, t->host_leading, t->rows, t->columns}));
  t->device_is_current = (PetscBool)!HostMayChangeUnseen(t);
  return SELLHIP_OK;
}

static PetscErrorCode UseHost(void *context, SellHipAccess access)
{
  Mat_DenseTiled *const storage = context;

  PetscFunctionBegin;
  SellHipCall(RefreshHost(storage));
  if (access & SELLHIP_WRITE) storage->device_is_current = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledUseHost(Mat A, SellHipAccess access)
{
  return UseHost(Storage(A), access);
}

static SellHipDenseRoute RouteOf(Mat local)
{
  if (SellHipDeviceIsHost()) return SELLHIP_DENSE_HOST;
  return MatIsDenseTiled(local) ? SELLHIP_DENSE_MIRROR : SELLHIP_DENSE_STAGED;
}

PetscErrorCode MatTiledListHostArray(Mat A)
{
  Mat_DenseTiled *const tiled = MatTiled(A);

  PetscFunctionBegin;
  if (tiled->host_copy || tiled->user_array || tiled->placed_array || !A->preallocated)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(tiled->class->find_host(A));
  if (tiled->host)
    PetscCall(SellHipHostCopyCreate((SellHipHostCopy){.begin = tiled->host,
                                                      .end = tiled->host + (size_t)tiled->host_leading * tiled->columns,
                                                      .data  = A->data,
                                                      .owner = tiled,
                                                      .use   = UseHost},
                                    &tiled->host_copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatTiledHideHostArray(Mat A, PetscBool hide)
{
  if (Storage(A)->host_copy) Storage(A)->host_copy->is_hidden = hide;
}

PetscBool MatTiledSharesHostArray(Mat A)
{
  return (PetscBool)(RouteOf(A) == SELLHIP_DENSE_MIRROR && HostMayChangeUnseen(Storage(A)));
}

PetscBool MatTiledIsOnDevice(Mat A)
{
  return (PetscBool)(MatIsDenseTiled(A) && Storage(A)->device_is_current);
}

PetscBool MatTiledIsOnlyOnDevice(Mat A)
{
  return (PetscBool)(MatIsDenseTiled(A) && Storage(A)->host_is_stale);
}

PetscErrorCode SellHipDenseGetHost(Mat A, SellHipAccess access, PetscScalar **array)
{
  return access == SELLHIP_READ ? MatDenseGetArrayRead(A, (const PetscScalar **)array) : MatDenseGetArray(A, array);
}

PetscErrorCode SellHipDenseRestoreHost(Mat A, SellHipAccess access, PetscScalar **array)
{
  return access == SELLHIP_READ ? MatDenseRestoreArrayRead(A, (const PetscScalar **)array)
                                : MatDenseRestoreArray(A, array);
}

PetscErrorCode MatTiledGetAlias(Mat A, SellHipAccess access, Mat *alias)
{
  PetscScalar *array   = NULL;
  PetscInt     leading = 0;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLDA(A, &leading));
  PetscCall(SellHipDenseGetHost(A, access, &array));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), alias));
  PetscCall(PetscLayoutReference(A->rmap, &(*alias)->rmap));
  PetscCall(PetscLayoutReference(A->cmap, &(*alias)->cmap));
  PetscCall(MatSetType(*alias, MatTiled(A)->class->parent_name));
  PetscCall(MatDenseSetLDA(*alias, leading));
  PetscCall(MatSeqDenseSetPreallocation(*alias, array));
  PetscCall(MatMPIDenseSetPreallocation(*alias, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledRestoreAlias(Mat A, SellHipAccess access, Mat *alias)
{
  PetscScalar *array = NULL;

  PetscFunctionBegin;
  PetscCall(MatDestroy(alias));
  PetscCall(SellHipDenseRestoreHost(A, access, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus OpenMirror(Mat local, SellHipDenseView *view)
{
  const Mat_DenseTiled *tiled   = MatTiled(local);
  Mat_DenseTiled       *storage = Storage(local);

  /* Writing all of a window still keeps the rest of its owner. */
  SellHipTry(RefreshDevice(storage, tiled->owner ? SELLHIP_READ_WRITE : view->access));
  view->array   = storage->device;
  view->leading = storage->device_leading;
  for (; tiled->owner && view->array; tiled = tiled->owner)
    view->array += tiled->first_row + (size_t)tiled->first_column * view->leading;
  return SELLHIP_OK;
}

static SellHipStatus MarkMirrorWritten(Mat local)
{
  Mat_DenseTiled *storage = Storage(local);

  storage->host_is_stale     = PETSC_TRUE;
  storage->device_is_current = (PetscBool)!HostMayChangeUnseen(storage);
  return HostMayChangeUnseen(storage) || storage->open_arrays ? RefreshHost(storage) : SELLHIP_OK;
}

static SellHipStatus OpenCopy(SellHipDenseView *v)
{
  v->leading = DeviceLeading(v->rows);
  SellHipTry(SellHipAllocateArray((size_t)v->leading * v->columns, &v->array));
  if (v->access == SELLHIP_WRITE) return SELLHIP_OK;
  return Upload((SellHipBlockCopy){v->array, v->host_array, v->leading, v->host_leading, v->rows, v->columns});
}

/* The view is open afterwards even if the device failed, which `status` tells. */
static PetscErrorCode OpenView(SellHipDenseView *view, SellHipStatus *status)
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(view->matrix, &local));
  view->array   = NULL;
  view->rows    = local->rmap->n;
  view->columns = local->cmap->n;
  view->route   = RouteOf(local);
  if (view->route == SELLHIP_DENSE_MIRROR) {
    *status = OpenMirror(local, view);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatDenseGetLDA(local, &view->host_leading));
  PetscCall(SellHipDenseGetHost(local, view->access, &view->host_array));
  if (view->route == SELLHIP_DENSE_HOST) {
    view->array   = view->host_array;
    view->leading = PetscMax(view->host_leading, 1);
  } else *status = OpenCopy(view);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CloseView(SellHipDenseView *v, SellHipStatus *status)
{
  const bool written = !*status && v->access & SELLHIP_WRITE;
  Mat        local   = NULL;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(v->matrix, &local));
  if (v->route == SELLHIP_DENSE_MIRROR) {
    if (written) *status = MarkMirrorWritten(local);
  } else {
    if (written && v->route == SELLHIP_DENSE_STAGED)
      *status = Download((SellHipBlockCopy){v->host_array, v->array, v->host_leading, v->leading, v->rows, v->columns});
    if (v->route == SELLHIP_DENSE_STAGED) SellHipRelease(v->array);
    PetscCall(SellHipDenseRestoreHost(local, v->access, &v->host_array));
  }
  if (written) {
    PetscCall(PetscObjectStateIncrease((PetscObject)local));
    PetscCall(PetscObjectStateIncrease((PetscObject)v->matrix));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipDenseOpen(PetscInt count, SellHipDenseView views[])
{
  SellHipStatus status = SELLHIP_OK;
  PetscInt      opened = 0;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(SellHipFindAliases());
  for (PetscInt i = 0; i < count; i++) {
    Mat local = NULL;

    PetscCheck(views[i].matrix->preallocated, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "A dense matrix has no storage yet: call MatSetUp() first");
    PetscCall(MatDenseGetLocalMatrix(views[i].matrix, &local));
    if (MatIsDenseTiled(local)) PetscCall(MatTiled(local)->class->find_host(local));
  }
  while (opened < count && !status) PetscCall(OpenView(&views[opened++], &status));
  if (status) PetscCall(SellHipDenseClose(opened, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipDenseClose(PetscInt count, SellHipDenseView views[], SellHipStatus outcome)
{
  PetscFunctionBegin;
  for (PetscInt i = count - 1; i >= 0; i--) PetscCall(CloseView(&views[i], &outcome));
  SellHipCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
