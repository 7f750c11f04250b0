#include "ksp/offload/standin.h"

#include "ksp/attach.h"
#include "ksp/offload/blocked.h"
#include "ksp/offload/copies.h"
#include "ksp/offload/entries.h"
#include "mat/impls/sell/parent.h"
#include "mat/product/pattern.h"
#include "sys/segments.h"

#include <petscdm.h>

enum { NULL_SPACES = 3 };

/* What a stand-in knows of its original. Only a change to a null space or block size is passed on, since a stand-in
   may be an inner solver's operator, and get its own from the program or from a field split. */
typedef struct {
  Mat              address; /* only compared, as it may be gone */
  PetscObjectState state;
  uint64_t         blocked_values;
  PetscObjectId    null_spaces[NULL_SPACES]; /* of those passed on; 0 for none */
  PetscInt         row_block_size, column_block_size;
} Original;

static const char original_key[] = "SellHipOriginal";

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

/* A program may have given a matrix a product of its own, which a copy would lack. A BAIJ has one of PETSc's for each
   block size, so any in PETSc's library or in ours will do. */
static PetscErrorCode HasUsualProduct(Mat A, PetscBool *has)
{
  typedef void    Function(void);
  Function *const product = (Function *)A->ops->mult;

  PetscFunctionBegin;
  PetscCall(MatSellHipLearnParent(PETSC_FALSE));
  *has = (PetscBool)(SellHipShareSegment(product, (Function *)MatSellHipGetParent(PETSC_FALSE)->ops.mult) ||
                     SellHipShareSegment(product, (Function *)HasUsualProduct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CanCopy(Mat A, PetscBool *can)
{
  PetscBool is_sequential, is_parallel;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATSEQAIJ, &is_sequential));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_sequential || is_parallel) {
    PetscCall(MatSellHipLearnParent(is_parallel));
    *can = (PetscBool)(A->ops->mult == MatSellHipGetParent(is_parallel)->ops.mult);
  } else {
    PetscCall(PetscObjectTypeCompareAny((PetscObject)A, can, MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ, ""));
    if (*can) PetscCall(HasUsualProduct(A, can));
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
  if (*can && nest.block) PetscCall(HasUsualProduct(A, can));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A DMDA's interpolation is a MAIJ. */
PetscErrorCode MatCanGather(Mat A, PetscBool *can)
{
  Nest nest;

  PetscFunctionBegin;
  PetscCall(GetNest(A, &nest));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, can, MATNEST, MATMPIMAIJ, ""));
  if (!*can) PetscCall(MatCanStandIn(A, can));
  if (*can) PetscCall(HasUsualProduct(A, can));
  if (!A->assembled) *can = PETSC_FALSE;
  for (PetscInt i = 0; i < nest.rows * nest.columns && *can; i++)
    if (BlockOf(nest, i)) PetscCall(MatCanGather(BlockOf(nest, i), can));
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

/* MatSetNullSpace() would give a symmetric matrix that of the transpose too. */
static PetscErrorCode SetNullSpace(Mat A, int which, MatNullSpace space)
{
  MatNullSpace *const places[NULL_SPACES] = {&A->nullsp, &A->transnullsp, &A->nearnullsp};

  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)space));
  PetscCall(MatNullSpaceDestroy(places[which]));
  *places[which] = space;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepNullSpaces(Mat old, Mat fresh)
{
  const MatNullSpace spaces[NULL_SPACES] = {old->nullsp, old->transnullsp, old->nearnullsp};
  const Original    *known               = SellHipAttached(old, original_key);
  Original          *original;

  PetscFunctionBegin;
  for (int i = 0; i < NULL_SPACES; i++) PetscCall(SetNullSpace(fresh, i, spaces[i]));
  PetscCall(SellHipAttach(fresh, original_key, sizeof(*original), &original));
  PetscCall(PetscArraycpy(original->null_spaces, known->null_spaces, NULL_SPACES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `fresh` becomes the stand-in, at the address of the old one if there is any, since solvers hold that. */
static PetscErrorCode Adopt(const SellHipGather *gather, Mat A, Mat fresh, Mat *stand_in)
{
  const PetscObjectState pattern_state = *stand_in ? (*stand_in)->nonzerostate : 0;
  const OffloadKey       key           = OffloadStandInKey(gather);

  PetscFunctionBegin;
  PetscCall(MatSetOptionsPrefix(fresh, ((PetscObject)A)->prefix));
  if (*stand_in) PetscCall(KeepNullSpaces(*stand_in, fresh));
  if (*stand_in) PetscCall(MatHeaderReplace(*stand_in, &fresh));
  else PetscCall(SellHipKeep(A, key.text, *stand_in = fresh));
  (*stand_in)->nonzerostate += pattern_state + 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Although its state is the same. The copying of an AIJ starts with a comparison, but any other is converted first. */
static PetscErrorCode MayHaveChanged(Mat A, const Original *original, PetscBool *may_have)
{
  uint64_t hash = 0;
  int      differs;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)A, may_have, MATSEQAIJ, MATMPIAIJ, ""));
  if (*may_have) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatHashBlockedValues(A, &hash));
  differs = hash != original->blocked_values;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)A)));
  *may_have = (PetscBool)differs;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A copy from the set-up is distrusted too, since the program may have called that itself, and then made a change. */
static PetscErrorCode UpdateCopy(const SellHipGather *gather, Mat A, PetscBool distrusts_state, Mat *stand_in)
{
  Original *original = *stand_in ? SellHipAttached(*stand_in, original_key) : NULL;
  PetscBool is_stale = (PetscBool)(!original || original->state != ((PetscObject)A)->state);
  Mat       fresh    = NULL;

  PetscFunctionBegin;
  if (!is_stale && distrusts_state) PetscCall(MayHaveChanged(A, original, &is_stale));
  if (is_stale) {
    PetscCall(OffloadCopyEntries(&(OffloadSource){.gather = gather, .whole = A}, *stand_in, &fresh));
    if (fresh) PetscCall(Adopt(gather, A, fresh, stand_in));
    PetscCall(SellHipAttach(*stand_in, original_key, sizeof(*original), &original));
    original->address = A;
    original->state   = ((PetscObject)A)->state;
    PetscCall(MatHashBlockedValues(A, &original->blocked_values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateNest(const SellHipGather *gather, Mat A, Nest nest, Mat blocks[], Mat *fresh)
{
  const PetscInt count = nest.rows + nest.columns;
  IS            *places;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &places));
  PetscCall(MatNestGetISs(A, places, places + nest.rows));
  for (PetscInt i = 0; i < count && gather; i++) PetscCall(SellHipGatherIndexSet(gather, places[i], &places[i]));
  PetscCall(MatCreateNest(PetscObjectComm((PetscObject)A), nest.rows, places, nest.columns, places + nest.rows, blocks,
                          fresh));
  for (PetscInt i = 0; i < count && gather; i++) PetscCall(ISDestroy(&places[i]));
  PetscCall(PetscFree(places));
  PetscCall(MatSetVecType(*fresh, VECSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On some ranks a new matrix may have the address of one that is gone. */
PetscErrorCode MatReturnStandIn(const SellHipGather *gather, Mat A, Mat old)
{
  const OffloadKey key      = OffloadStandInKey(gather);
  Original        *original = old ? SellHipAttached(old, original_key) : NULL;
  PetscObject      present;
  int              is_its_own;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, key.text, &present));
  if (present || !original) PetscFunctionReturn(PETSC_SUCCESS);
  is_its_own = original->address == A;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_its_own, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)A)));
  if (!is_its_own) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectCompose((PetscObject)A, key.text, (PetscObject)old));
  original->state = -1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateNest(const SellHipGather *gather, Mat A, Nest nest, PetscBool distrusts_state,
                                 Mat *stand_in)
{
  Nest      old = {0};
  Original *original;
  PetscBool has_same_shape, has_same_blocks;
  Mat      *blocks, fresh;

  PetscFunctionBegin;
  if (*stand_in) PetscCall(GetNest(*stand_in, &old));
  has_same_blocks = has_same_shape = (PetscBool)(old.rows == nest.rows && old.columns == nest.columns);
  PetscCall(PetscCalloc1(nest.rows * nest.columns, &blocks));
  for (PetscInt i = 0; i < nest.rows * nest.columns; i++) {
    if (BlockOf(nest, i) && has_same_shape) PetscCall(MatReturnStandIn(gather, BlockOf(nest, i), BlockOf(old, i)));
    if (BlockOf(nest, i)) PetscCall(MatGetStandIn(gather, BlockOf(nest, i), distrusts_state, &blocks[i]));
    if (has_same_blocks && blocks[i] != BlockOf(old, i)) has_same_blocks = PETSC_FALSE;
  }
  if (!has_same_blocks) {
    PetscCall(CreateNest(gather, A, nest, blocks, &fresh));
    PetscCall(Adopt(gather, A, fresh, stand_in));
  }
  PetscCall(PetscFree(blocks));
  PetscCall(SellHipAttach(*stand_in, original_key, sizeof(*original), &original));
  if (original->state != ((PetscObject)A)->state) PetscCall(MatAssembleLocally(*stand_in));
  original->state = ((PetscObject)A)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only set-ups read a near-null space, so it is copied only to be gathered. */
static PetscErrorCode CopyNullSpaces(const SellHipGather *gather, Mat A, Original *original, Mat stand_in)
{
  MatNullSpace spaces[NULL_SPACES] = {NULL, NULL, A->nearnullsp};

  PetscFunctionBegin;
  PetscCall(OffloadGetNullSpace(gather, A->nullsp, A->cmap, &spaces[0]));
  PetscCall(OffloadGetNullSpace(gather, A->transnullsp, A->rmap, &spaces[1]));
  if (gather) PetscCall(OffloadGetNullSpace(gather, A->nearnullsp, A->cmap, &spaces[2]));
  for (int i = 0; i < NULL_SPACES; i++) {
    const PetscObjectId id = spaces[i] ? ((PetscObject)spaces[i])->id : 0;

    if (id != original->null_spaces[i]) PetscCall(SetNullSpace(stand_in, i, spaces[i]));
    original->null_spaces[i] = id;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In older versions MatSetBlockSizesFromMats() would leave out the blocks of a parallel matrix. */
static PetscErrorCode CopyBlockSizes(Mat A, Original *original, Mat stand_in)
{
  const PetscInt rows = PetscAbs(A->rmap->bs), columns = PetscAbs(A->cmap->bs);

  PetscFunctionBegin;
  if (rows == original->row_block_size && columns == original->column_block_size) PetscFunctionReturn(PETSC_SUCCESS);
  if (rows != PetscAbs(stand_in->rmap->bs) || columns != PetscAbs(stand_in->cmap->bs))
    PetscCall(MatSetBlockSizes(stand_in, rows, columns));
  original->row_block_size    = rows;
  original->column_block_size = columns;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What solvers read of a matrix besides its entries. A program may set these at any time. */
static PetscErrorCode CopyProperties(const SellHipGather *gather, Mat A, Mat stand_in)
{
  static const char *const keys[]   = {"LSC_L", "LSC_Lp", "LSC_Qscale"}; /* as PCLSC's manual page has them */
  Original *const          original = SellHipAttached(stand_in, original_key);
  DM                       dm;

  PetscFunctionBegin;
  PetscCall(CopyNullSpaces(gather, A, original, stand_in));
  PetscCall(CopyBlockSizes(A, original, stand_in));
  PetscCall(MatPropagateSymmetryOptions(A, stand_in));
  PetscCall(MatSetErrorIfFailure(stand_in, A->erroriffailure));
  if (gather) PetscFunctionReturn(PETSC_SUCCESS); /* the rest are in the program's layout */
  PetscCall(MatGetDM(A, &dm));
  PetscCall(MatSetDM(stand_in, dm));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(keys); i++) {
    PetscObject object;

    PetscCall(PetscObjectQuery((PetscObject)A, keys[i], &object));
    if (object) PetscCall(PetscObjectCompose((PetscObject)stand_in, keys[i], object));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetStandIn(const SellHipGather *gather, Mat A, PetscBool distrusts_state, Mat *stand_in)
{
  const OffloadKey key = OffloadStandInKey(gather);
  PetscBool        can;
  Nest             nest;

  PetscFunctionBegin;
  *stand_in = A;
  PetscCall(GetNest(A, &nest));
  PetscCall((gather ? MatCanGather : nest.block ? MatCanStandIn : CanCopy)(A, &can));
  if (!can || SellHipAttached(A, original_key)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectQuery((PetscObject)A, key.text, (PetscObject *)stand_in));
  if (nest.block) PetscCall(UpdateNest(gather, A, nest, distrusts_state, stand_in));
  else PetscCall(UpdateCopy(gather, A, distrusts_state, stand_in));
  PetscCall(CopyProperties(gather, A, *stand_in));
  PetscFunctionReturn(PETSC_SUCCESS);
}
