#include "ksp/offload/standin.h"

#include "device/bulk.h"
#include "ksp/attach.h"
#include "mat/impls/sell/convert.h"
#include "mat/product/blocks.h"
#include "vec/impls/sellhip/type.h"

#include <petscdm.h>

/* What a stand-in knows of its original. */
typedef struct {
  PetscObjectState state;
  PetscBool        is_compared; /* since the last solve */
} Original;

typedef enum { SAME, NEW_VALUES, NEW_PATTERN } Difference;

static const char stand_in_key[] = "SellHipStandIn", original_key[] = "SellHipOriginal";

typedef struct {
  PetscInt rows, columns;
  Mat    **block; /* of which any may be NULL */
} Nest;

/* Any other matrix has no blocks. */
static PetscErrorCode GetNest(Mat A, Nest *nest)
{
  PetscBool is_nest;

  PetscFunctionBegin;
  *nest = (Nest){0};
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATNEST, &is_nest));
  if (is_nest) PetscCall(MatNestGetSubMats(A, &nest->rows, &nest->columns, &nest->block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Mat BlockOf(Nest nest, PetscInt number)
{
  return nest.block[number / nest.columns][number % nest.columns];
}

/* A program may have given an AIJ a product of its own. */
static PetscErrorCode CanCopy(Mat A, PetscBool *can)
{
  PetscBool is_sequential, is_parallel;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, can, MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ, ""));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATSEQAIJ, &is_sequential));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_sequential || is_parallel) {
    PetscCall(MatSellHipLearnParent(is_parallel));
    *can = (PetscBool)(A->ops->mult == MatSellHipGetParent(is_parallel)->ops.mult);
  }
  if (!A->assembled || A->factortype || A->structure_only) *can = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatCanStandIn(Mat A, PetscBool *can)
{
  Nest nest;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, can));
  if (!*can) PetscCall(CanCopy(A, can));
  PetscCall(GetNest(A, &nest));
  for (PetscInt i = 0; i < nest.rows * nest.columns && !*can; i++)
    if (BlockOf(nest, i)) PetscCall(MatCanStandIn(BlockOf(nest, i), can));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddLocalEntries(Mat A, PetscLogDouble *entries)
{
  PetscBool can, is_half;
  MatInfo   info;
  Nest      nest;

  PetscFunctionBegin;
  PetscCall(GetNest(A, &nest));
  for (PetscInt i = 0; i < nest.rows * nest.columns; i++)
    if (BlockOf(nest, i)) PetscCall(AddLocalEntries(BlockOf(nest, i), entries));
  PetscCall(MatCanStandIn(A, &can));
  if (nest.block || !can) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_half, MATSEQSBAIJ, MATMPISBAIJ, ""));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  *entries += (is_half ? 2 : 1) * info.nz_used;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatCountStandIn(Mat A, PetscLogDouble *entries, PetscLogDouble *local_entries)
{
  PetscFunctionBegin;
  *local_entries = 0;
  PetscCall(AddLocalEntries(A, local_entries));
  PetscCallMPI(MPI_Allreduce(local_entries, entries, 1, MPI_DOUBLE, MPI_SUM, PetscObjectComm((PetscObject)A)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t CountUnlikeShares(const void *data, int64_t first, int64_t end)
{
  const char *const *arrays = data;

  return end > first && memcmp(arrays[0] + first, arrays[1] + first, (size_t)(end - first)) != 0;
}

static bool Differ(const void *a, const void *b, int64_t count, size_t size)
{
  return SellHipBulkSum(CountUnlikeShares, (const char *const[]){a, b}, count * (int64_t)size) != 0;
}

static Difference CompareBlocks(const SellHipCsrView *a, const SellHipCsrView *b)
{
  if (a->rows != b->rows || a->columns != b->columns || a->entries != b->entries) return NEW_PATTERN;
  if (Differ(a->row_start, b->row_start, a->rows, sizeof(PetscInt)) ||
      Differ(a->column, b->column, a->entries, sizeof(PetscInt)))
    return NEW_PATTERN;
  return Differ(a->value, b->value, a->entries, sizeof(PetscScalar)) ? NEW_VALUES : SAME;
}

static PetscErrorCode Compare(Mat aij, Mat stand_in, int *difference)
{
  Blocks a, b;
  int    ghost_difference;

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(aij, &a));
  PetscCall(MatGetBlocks_RMerge(stand_in, &b));
  *difference      = CompareBlocks(&a.host[OWN], &b.host[OWN]);
  ghost_difference = CompareBlocks(&a.host[GHOST], &b.host[GHOST]);
  if (ghost_difference != NEW_PATTERN &&
      Differ(a.ghost_column, b.ghost_column, a.host[GHOST].columns, sizeof(PetscInt)))
    ghost_difference = NEW_PATTERN;
  *difference = PetscMax(*difference, ghost_difference);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, difference, 1, MPI_INT, MPI_MAX, PetscObjectComm((PetscObject)aij)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `fresh` becomes the stand-in, at the address of the old one if there is any, since solvers hold that. */
static PetscErrorCode Adopt(Mat A, Mat fresh, Mat *stand_in)
{
  const PetscObjectState pattern_state = *stand_in ? (*stand_in)->nonzerostate : 0;

  PetscFunctionBegin;
  PetscCall(MatSetOptionsPrefix(fresh, ((PetscObject)A)->prefix));
  if (*stand_in) PetscCall(MatHeaderReplace(*stand_in, &fresh));
  else {
    *stand_in = fresh;
    PetscCall(PetscObjectCompose((PetscObject)A, stand_in_key, (PetscObject)fresh));
    PetscCall(MatDestroy(&fresh));
  }
  (*stand_in)->nonzerostate += pattern_state + 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Assemble(Mat A)
{
  PetscFunctionBegin;
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatCopy() alone would leave AIJ the inverse of its old diagonal. */
static PetscErrorCode CopyEntries(Mat A, PetscBool is_aij, Mat *stand_in)
{
  int difference = NEW_PATTERN;
  Mat aij = A, fresh = NULL;

  PetscFunctionBegin;
  if (!is_aij) {
    PetscCall(MatConvert_AIJ_SellHip(A, MATSELLHIP, MAT_INITIAL_MATRIX, &fresh));
    aij = fresh;
  }
  if (*stand_in) PetscCall(Compare(aij, *stand_in, &difference));
  if (difference == NEW_VALUES) {
    PetscCall(MatCopy(aij, *stand_in, SAME_NONZERO_PATTERN));
    PetscCall(Assemble(*stand_in));
  }
  if (difference != NEW_PATTERN) PetscCall(MatDestroy(&fresh));
  else {
    if (!fresh) PetscCall(MatConvert_AIJ_SellHip(A, MATSELLHIP, MAT_INITIAL_MATRIX, &fresh));
    PetscCall(Adopt(A, fresh, stand_in));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateCopy(Mat A, PetscBool distrusts_state, Mat *stand_in)
{
  Original *original = *stand_in ? SellHipAttached(*stand_in, original_key) : NULL;
  PetscBool is_aij, is_stale = (PetscBool)(!original || original->state != ((PetscObject)A)->state);

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  if (!is_stale && distrusts_state && is_aij) is_stale = (PetscBool)!original->is_compared;
  if (is_stale) {
    PetscCall(CopyEntries(A, is_aij, stand_in));
    PetscCall(SellHipAttach(*stand_in, original_key, sizeof(*original), &original));
    *original = (Original){((PetscObject)A)->state, PETSC_TRUE};
  }
  if (distrusts_state) original->is_compared = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateNest(Mat A, Nest nest, Mat blocks[], Mat *fresh)
{
  IS     *rows, *columns;
  VecType type = NULL;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(nest.rows, &rows, nest.columns, &columns));
  PetscCall(MatNestGetISs(A, rows, columns));
  PetscCall(MatCreateNest(PetscObjectComm((PetscObject)A), nest.rows, rows, nest.columns, columns, blocks, fresh));
  PetscCall(PetscFree2(rows, columns));
  PetscCall(SellHipGetDefaultVecType(&type));
  PetscCall(MatSetVecType(*fresh, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateNest(Mat A, Nest nest, PetscBool distrusts_state, Mat *stand_in)
{
  Nest      old = {0};
  Original *original;
  PetscBool has_same_blocks;
  Mat      *blocks, fresh;

  PetscFunctionBegin;
  if (*stand_in) PetscCall(GetNest(*stand_in, &old));
  has_same_blocks = (PetscBool)(old.rows == nest.rows && old.columns == nest.columns);
  PetscCall(PetscCalloc1(nest.rows * nest.columns, &blocks));
  for (PetscInt i = 0; i < nest.rows * nest.columns; i++) {
    if (BlockOf(nest, i)) PetscCall(MatGetStandIn(BlockOf(nest, i), distrusts_state, &blocks[i]));
    if (has_same_blocks && blocks[i] != BlockOf(old, i)) has_same_blocks = PETSC_FALSE;
  }
  if (!has_same_blocks) {
    PetscCall(CreateNest(A, nest, blocks, &fresh));
    PetscCall(Adopt(A, fresh, stand_in));
  }
  PetscCall(PetscFree(blocks));
  PetscCall(SellHipAttach(*stand_in, original_key, sizeof(*original), &original));
  if (original->state != ((PetscObject)A)->state) PetscCall(Assemble(*stand_in));
  original->state = ((PetscObject)A)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What solvers read of a matrix besides its entries. A program may set these at any time. */
static PetscErrorCode CopyProperties(Mat A, Mat stand_in)
{
  static const char *const keys[] = {"LSC_L", "LSC_Lp", "LSC_Qscale"}; /* as PCLSC's manual page has them */
  const PetscInt          *sizes;
  PetscInt                 count;
  DM                       dm;

  PetscFunctionBegin;
  if (stand_in->nullsp != A->nullsp) PetscCall(MatSetNullSpace(stand_in, A->nullsp));
  if (stand_in->transnullsp != A->transnullsp) PetscCall(MatSetTransposeNullSpace(stand_in, A->transnullsp));
  if (stand_in->nearnullsp != A->nearnullsp) PetscCall(MatSetNearNullSpace(stand_in, A->nearnullsp));
  PetscCall(MatPropagateSymmetryOptions(A, stand_in));
  PetscCall(MatSetErrorIfFailure(stand_in, A->erroriffailure));
  if (stand_in->rmap->bs != A->rmap->bs || stand_in->cmap->bs != A->cmap->bs)
    PetscCall(MatSetBlockSizesFromMats(stand_in, A, A));
  PetscCall(MatGetVariableBlockSizes(A, &count, &sizes));
  if (sizes && (count != stand_in->nblocks || Differ(sizes, stand_in->bsizes, count, sizeof(*sizes))))
    PetscCall(MatSetVariableBlockSizes(stand_in, count, (PetscInt *)sizes));
  PetscCall(MatGetDM(A, &dm));
  PetscCall(MatSetDM(stand_in, dm));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(keys); i++) {
    PetscObject object;

    PetscCall(PetscObjectQuery((PetscObject)A, keys[i], &object));
    if (object) PetscCall(PetscObjectCompose((PetscObject)stand_in, keys[i], object));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetStandIn(Mat A, PetscBool distrusts_state, Mat *stand_in)
{
  PetscBool can;
  Nest      nest;

  PetscFunctionBegin;
  *stand_in = A;
  PetscCall(GetNest(A, &nest));
  PetscCall(nest.block ? MatCanStandIn(A, &can) : CanCopy(A, &can));
  if (!can || SellHipAttached(A, original_key)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectQuery((PetscObject)A, stand_in_key, (PetscObject *)stand_in));
  PetscCall(nest.block ? UpdateNest(A, nest, distrusts_state, stand_in) : UpdateCopy(A, distrusts_state, stand_in));
  PetscCall(CopyProperties(A, *stand_in));
  PetscFunctionReturn(PETSC_SUCCESS);
}
