static const char help[] =
    "A vector and whatever lies in its array see each other's writes, and it then returns to the device.\n";

#include "check.h"

#include <petscdmcomposite.h>
#include <petscdmda.h>

/* On each rank, the part is the second half of the whole. */
enum { PART = 4, WHOLE = 2 * PART };

typedef enum {
  ACCESS,
  ACCESS_ARRAY,
  LOCAL_ACCESS_ARRAY,
  SUBVECTOR,
  AROUND_ARRAY,
  AROUND_RESTORED_ARRAY,
  GHOSTED_AROUND_ARRAY,
  PLACED_IN_EMPTY,
  PLACED_IN_DUPLICATE,
  PLACED_IN_OURS,
  KINDS
} Kind;

typedef struct {
  Kind kind;
  DM   pack;
  IS   second_half;
  Vec  whole, part;
} Alias;

static const PetscInt second = 1;

static PetscErrorCode CreateOnDevice(PetscInt n, PetscScalar value, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, n, PETSC_DETERMINE));
  PetscCall(VecSetType(*v, VECSELLHIP));
  PetscCall(VecShift(*v, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreatePack(VecType part_type, DM *pack)
{
  DM line;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, (PetscInt)PART * PetscGlobalSize, 1, 0, NULL, &line));
  PetscCall(DMSetVecType(line, part_type));
  PetscCall(DMSetUp(line));
  PetscCall(DMCompositeCreate(PETSC_COMM_WORLD, pack));
  PetscCall(DMCompositeAddDM(*pack, line));
  PetscCall(DMCompositeAddDM(*pack, line));
  PetscCall(DMSetUp(*pack));
  PetscCall(DMDestroy(&line));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenByArray(Alias *alias)
{
  const PetscInt size = (PetscInt)PART * PetscGlobalSize;
  PetscScalar   *array, *half;
  Vec            empty;

  PetscFunctionBeginUser;
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, PART, size, NULL, &empty));
  if (alias->kind == PLACED_IN_DUPLICATE) PetscCall(VecDuplicate(empty, &alias->part));
  if (alias->kind == PLACED_IN_OURS) PetscCall(CreateOnDevice(PART, 7, &alias->part));
  if (alias->kind == PLACED_IN_EMPTY) alias->part = empty;
  else PetscCall(VecDestroy(&empty));

  PetscCall(VecGetArray(alias->whole, &array));
  half = array + PART;
  if (alias->kind == AROUND_ARRAY)
    PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, PART, size, half, &alias->part));
  if (alias->kind == GHOSTED_AROUND_ARRAY)
    PetscCall(VecCreateGhostWithArray(PETSC_COMM_WORLD, PART, size, 0, NULL, half, &alias->part));
  if (alias->kind >= PLACED_IN_EMPTY) PetscCall(VecPlaceArray(alias->part, half));
  PetscCall(VecRestoreArray(alias->whole, &array));
  if (alias->kind == AROUND_RESTORED_ARRAY)
    PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, PART, half, &alias->part));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Open(Alias *a)
{
  switch (a->kind) {
  case ACCESS:
    return DMCompositeGetAccess(a->pack, a->whole, NULL, &a->part);
  case ACCESS_ARRAY:
    return DMCompositeGetAccessArray(a->pack, a->whole, 1, &second, &a->part);
  case LOCAL_ACCESS_ARRAY:
    return DMCompositeGetLocalAccessArray(a->pack, a->whole, 1, &second, &a->part);
  case SUBVECTOR:
    return VecGetSubVector(a->whole, a->second_half, &a->part);
  default:
    return OpenByArray(a);
  }
}

static PetscErrorCode Close(Alias *a)
{
  switch (a->kind) {
  case ACCESS:
    return DMCompositeRestoreAccess(a->pack, a->whole, NULL, &a->part);
  case ACCESS_ARRAY:
    return DMCompositeRestoreAccessArray(a->pack, a->whole, 1, &second, &a->part);
  case LOCAL_ACCESS_ARRAY:
    return DMCompositeRestoreLocalAccessArray(a->pack, a->whole, 1, &second, &a->part);
  case SUBVECTOR:
    return VecRestoreSubVector(a->whole, a->second_half, &a->part);
  default:
    return VecDestroy(&a->part);
  }
}

/* VecSum() caches nothing. */
static PetscErrorCode ExpectMean(Vec v, PetscScalar mean, const char what[], Kind kind)
{
  PetscScalar sum;
  PetscInt    size;

  PetscFunctionBeginUser;
  PetscCall(VecSum(v, &sum));
  PetscCall(VecGetSize(v, &size));
  Expect(sum == mean * (PetscReal)size, "%s was lost with an alias of kind %d", what, kind);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The vector is changed, and read, without a transfer. */
static PetscErrorCode ExpectOnDevice(Vec v, PetscScalar mean, Kind kind)
{
  const PetscInt64 transfers = Transfers(), launches = Counter(SELLHIP_COUNTER_LAUNCHES);

  PetscFunctionBeginUser;
  PetscCall(VecShift(v, 1));
  PetscCall(ExpectMean(v, mean + 1, "A later write", kind));
  Expect(Transfers() == transfers, "A vector still moves after an alias of kind %d", kind);
  Expect(DeviceIs("cpu") || Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "No kernel ran");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckAlias(Kind kind, VecType part_type)
{
  Alias alias = {.kind = kind};

  PetscFunctionBeginUser;
  PetscCall(CreatePack(part_type, &alias.pack));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, PART, (PetscInt)WHOLE * PetscGlobalRank + PART, 1, &alias.second_half));
  PetscCall(CreateOnDevice(WHOLE, 1, &alias.whole));
  /* A DM has its vectors ready the second time. */
  for (int pass = 0; pass < 2; pass++) {
    PetscCall(Open(&alias));
    PetscCall(ExpectMean(alias.whole, 1, "The first value", kind));
    PetscCall(VecSet(alias.part, 5));
    PetscCall(ExpectMean(alias.whole, 3, "A write to the part", kind));
    PetscCall(VecScale(alias.whole, 2));
    PetscCall(ExpectMean(alias.part, 10, "A write to the whole", kind));
    PetscCall(VecSet(alias.whole, 4));
    PetscCall(ExpectMean(alias.whole, 4, "A constant", kind));
    PetscCall(VecShift(alias.part, 2));
    PetscCall(Close(&alias));
    PetscCall(ExpectMean(alias.whole, 5, "The last write to the part", kind));
    PetscCall(ExpectOnDevice(alias.whole, 5, kind));
    PetscCall(VecSet(alias.whole, 1));
  }
  if (kind >= AROUND_ARRAY) PetscCall(Open(&alias));
  PetscCall(VecDestroy(&alias.whole));
  PetscCall(VecDestroy(&alias.part));
  PetscCall(ISDestroy(&alias.second_half));
  PetscCall(DMDestroy(&alias.pack));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An alias that is only read, as block Jacobi's is, leaves the device's copy current. One that is written does not,
   even if the array was got for reading, as a subvector's is. */
static PetscErrorCode CheckAliasOfReadArray(void)
{
  const PetscScalar *array;
  Vec                whole, placed, around;

  PetscFunctionBeginUser;
  PetscCall(CreateOnDevice(WHOLE, 1, &whole));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, PART, &placed));
  PetscCall(VecGetArrayRead(whole, &array));
  PetscCall(VecPlaceArray(placed, array));
  PetscCall(ExpectMean(placed, 1, "The first value", PLACED_IN_EMPTY));
  PetscCall(VecResetArray(placed));
  PetscCall(VecRestoreArrayRead(whole, &array));
  PetscCall(ExpectOnDevice(whole, 1, PLACED_IN_EMPTY));

  PetscCall(VecGetArrayRead(whole, &array));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, PART, array, &around));
  PetscCall(VecRestoreArrayRead(whole, &array));
  PetscCall(VecSet(around, 6));
  PetscCall(VecDestroy(&around));
  PetscCall(ExpectMean(whole, 4, "A write to the part", AROUND_ARRAY));
  PetscCall(VecDestroy(&placed));
  PetscCall(VecDestroy(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* NumPy's view of a vector is such an array. */
static PetscErrorCode CheckOpenForReading(void)
{
  const PetscScalar *first, *again;
  Vec                v;

  PetscFunctionBeginUser;
  PetscCall(CreateOnDevice(WHOLE, 1, &v));
  PetscCall(VecGetArrayRead(v, &first));
  PetscCall(VecGetArrayRead(v, &again));
  PetscCall(VecRestoreArrayRead(v, &again));
  PetscCall(VecScale(v, 3));
  Expect(first[PART] == 3, "An open array missed a write");
  PetscCall(VecSet(v, 2));
  Expect(first[PART] == 2, "An open array missed a constant");
  PetscCall(VecShift(v, 1));
  PetscCall(VecRestoreArrayRead(v, &first));
  PetscCall(ExpectOnDevice(v, 3, KINDS));
  PetscCall(VecDestroy(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckNest(void)
{
  PetscScalar *array;
  Vec          blocks[2], nest;

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) PetscCall(CreateOnDevice(PART, 1, &blocks[i]));
  PetscCall(VecCreateNest(PETSC_COMM_WORLD, 2, NULL, blocks, &nest));
  PetscCall(VecGetArray(nest, &array));
  PetscCall(ExpectMean(blocks[1], 1, "The first value", KINDS));
  for (int i = PART; i < WHOLE; i++) array[i] = 5;
  PetscCall(VecRestoreArray(nest, &array));
  PetscCall(VecScale(nest, 2));
  PetscCall(ExpectMean(blocks[1], 10, "A write to the nest", KINDS));
  PetscCall(ExpectOnDevice(blocks[0], 2, KINDS));
  PetscCall(VecDestroy(&nest));
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&blocks[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  for (Kind kind = 0; kind < KINDS; kind++) PetscCall(CheckAlias(kind, VECSTANDARD));
  for (Kind kind = 0; kind < SUBVECTOR; kind++) PetscCall(CheckAlias(kind, VECSELLHIP));
  PetscCall(CheckAliasOfReadArray());
  PetscCall(CheckOpenForReading());
  PetscCall(CheckNest());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
