#include "vec/impls/sellhip/subvector.h"

#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/parent.h"

/* A MATNEST asks for the same subvectors in each product, so an index set keeps its scatter. It has no state that would
   tell of a change, so the scatter keeps a record of what it was made for. */
static const char scatter_key[] = "SellHipSubvectorScatter", purpose_key[] = "SellHipScatterPurpose";

typedef struct {
  PetscInt first_owned, owned; /* of the whole */
  PetscInt count, first, step; /* of the index set; the last two if it is a stride */
  PetscInt listed, index[];    /* and these if it is not */
} Purpose;

static size_t Bytes(const Purpose *purpose)
{
  return sizeof(*purpose) + (size_t)purpose->listed * sizeof(PetscInt);
}

static PetscErrorCode CreatePurpose(Vec whole, IS is, Purpose **purpose)
{
  Purpose         head = {.first_owned = whole->map->rstart, .owned = whole->map->n};
  const PetscInt *index;
  PetscBool       is_stride;

  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(is, &head.count));
  PetscCall(PetscObjectTypeCompare((PetscObject)is, ISSTRIDE, &is_stride));
  if (is_stride) PetscCall(ISStrideGetInfo(is, &head.first, &head.step));
  else head.listed = head.count;
  PetscCall(PetscMalloc(Bytes(&head), purpose));
  **purpose = head;
  if (is_stride) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetIndices(is, &index));
  PetscCall(PetscArraycpy((*purpose)->index, index, head.listed));
  PetscCall(ISRestoreIndices(is, &index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The index set holds the reference. */
static PetscErrorCode GetScatter(Vec whole, IS is, Vec part, VecScatter *scatter)
{
  PetscContainer record  = NULL;
  Purpose       *purpose = NULL, *old = NULL;
  int            fits;

  PetscFunctionBegin;
  PetscCall(CreatePurpose(whole, is, &purpose));
  PetscCall(PetscObjectQuery((PetscObject)is, scatter_key, (PetscObject *)scatter));
  if (*scatter) PetscCall(PetscObjectQuery((PetscObject)*scatter, purpose_key, (PetscObject *)&record));
  if (record) PetscCall(PetscContainerGetPointer(record, (void **)&old));
  fits = old && old->listed == purpose->listed && memcmp(old, purpose, Bytes(purpose)) == 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)is)));
  if (fits) {
    PetscCall(PetscFree(purpose));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &record));
  PetscCall(PetscContainerSetPointer(record, purpose));
  PetscCall(PetscContainerSetCtxDestroy(record, PetscCtxDestroyDefault));
  PetscCall(VecScatterCreate(whole, is, part, NULL, scatter));
  PetscCall(PetscObjectCompose((PetscObject)*scatter, purpose_key, (PetscObject)record));
  PetscCall(PetscContainerDestroy(&record));
  PetscCall(PetscObjectCompose((PetscObject)is, scatter_key, (PetscObject)*scatter));
  PetscCall(PetscObjectDereference((PetscObject)*scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyEntries(Vec whole, IS is, SellHipMirror *mirror)
{
  VecScatter scatter = NULL;

  PetscFunctionBegin;
  PetscCall(GetScatter(whole, is, mirror->vector, &scatter));
  PetscCall(PetscObjectReference((PetscObject)scatter));
  mirror->subvector.scatter = scatter;
  PetscCall(VecScatterBegin(scatter, whole, mirror->vector, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, whole, mirror->vector, INSERT_VALUES, SCATTER_FORWARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ShareEntries(Vec whole, PetscInt offset, SellHipMirror *mirror)
{
  const Vec part = mirror->vector;
  PetscInt  lock = 0;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(whole, &mirror->whole));
  mirror->offset = offset;
  PetscCall(PetscObjectStateIncrease((PetscObject)part)); /* a new vector's norms are known to be 0 */
  PetscCall(VecLockGet(whole, &lock));
  if (lock) PetscCall(VecLockReadPush(part));
  part->ops->placearray   = NULL;
  part->ops->replacearray = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreatePart(Vec whole, IS is, PetscInt block_size, Vec *part)
{
  PetscInt local_size, size;

  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(is, &local_size));
  PetscCall(ISGetSize(is, &size));
  PetscCall(VecCreate(PetscObjectComm((PetscObject)whole), part));
  PetscCall(VecSetSizes(*part, local_size, size));
  if (block_size > 1) PetscCall(VecSetBlockSize(*part, block_size));
  PetscCall(VecSetType(*part, VecDerivesFromMPI(whole) ? VECMPISELLHIP : VECSEQSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own way is taken for a vector that lacks the method. */
static PetscErrorCode CallPetscs(PetscErrorCode (*function)(Vec, IS, Vec *), Vec whole, IS is, Vec *part)
{
  PetscErrorCode error;

  whole->ops->getsubvector = whole->ops->restoresubvector = NULL;
  error                                                   = function(whole, is, part);
  VecInstallSubvectors_SellHip(whole);
  return error;
}

static PetscErrorCode VecGetSubVector_SellHip(Vec whole, IS is, Vec *part)
{
  enum { RESIDENT, CONTIGUOUS, WHOLE_BLOCKS, TRAITS };
  SellHipMirror *mirror = NULL;
  PetscInt       count, offset = 0, block_size, wholes_block_size;
  PetscBool      is_contiguous;
  int            is_everywhere[TRAITS];

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetResident(whole, &mirror));
  PetscCall(ISGetLocalSize(is, &count));
  PetscCall(ISGetBlockSize(is, &block_size));
  PetscCall(VecGetBlockSize(whole, &wholes_block_size));
  PetscCall(ISContiguousLocal(is, whole->map->rstart, whole->map->rend, &offset, &is_contiguous));
  is_everywhere[RESIDENT]     = mirror != NULL;
  is_everywhere[CONTIGUOUS]   = is_contiguous && offset + count <= whole->map->n;
  is_everywhere[WHOLE_BLOCKS] = count % wholes_block_size == 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, is_everywhere, TRAITS, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)is)));
  if (!is_everywhere[RESIDENT]) {
    PetscCall(CallPetscs(VecGetSubVector, whole, is, part));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (block_size <= 1 && is_everywhere[CONTIGUOUS] && is_everywhere[WHOLE_BLOCKS]) block_size = wholes_block_size;
  PetscCall(CreatePart(whole, is, block_size, part));
  PetscCall(SellHipMirrorGet(*part, &mirror));
  PetscCall(PetscObjectReference((PetscObject)whole));
  mirror->subvector.of = whole;
  if (is_everywhere[CONTIGUOUS]) PetscCall(ShareEntries(whole, count ? offset : 0, mirror));
  else PetscCall(CopyEntries(whole, is, mirror));
  mirror->subvector.unwritten = ((PetscObject)*part)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecRestoreSubVector() destroys the part afterwards. */
static PetscErrorCode VecRestoreSubVector_SellHip(Vec whole, IS is, Vec *part)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(*part, &mirror));
  if (!mirror || !mirror->subvector.of) {
    PetscCall(CallPetscs(VecRestoreSubVector, whole, is, part));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (((PetscObject)*part)->state == mirror->subvector.unwritten) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecSetErrorIfLocked(whole, 1));
  if (mirror->subvector.scatter) {
    PetscCall(VecScatterBegin(mirror->subvector.scatter, *part, whole, INSERT_VALUES, SCATTER_REVERSE));
    PetscCall(VecScatterEnd(mirror->subvector.scatter, *part, whole, INSERT_VALUES, SCATTER_REVERSE));
  }
  PetscCall(PetscObjectStateIncrease((PetscObject)whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallSubvectors_SellHip(Vec v)
{
  v->ops->getsubvector     = VecGetSubVector_SellHip;
  v->ops->restoresubvector = VecRestoreSubVector_SellHip;
}
