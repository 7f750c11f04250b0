#include "ksp/offload/copies.h"

#include "ksp/attach.h"
#include "sys/petscgpu.h"
#include "vec/impls/sellhip/arithmetic.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

/* Of a gathered null space that calls the program's function. */
typedef struct {
  const SellHipGather *gather;
  MatNullSpace         own;
  Vec                  vector; /* in the program's layout */
} Remover;

static PetscBool AreSame(PetscLayout a, PetscLayout b)
{
  PetscBool are_same;

  PetscCallAbort(PETSC_COMM_SELF, PetscLayoutCompare(a, b, &are_same));
  return are_same;
}

PetscBool OffloadIsNest(Vec vector)
{
  return (PetscBool)!strcmp(((PetscObject)vector)->type_name, VECNEST);
}

/* Any other type passes for ours, and is left alone. */
PetscErrorCode VecGetOffloadMemory(Vec vector, OffloadMemory *memory)
{
  PetscBool is_on_host, is_on_gpu = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)vector, &is_on_host, VECSEQ, VECMPI, VECNEST, ""));
  PetscCall(VecIsPetscGpu(vector, &is_on_gpu));
  *memory = is_on_host ? OFFLOAD_HOST : is_on_gpu ? OFFLOAD_PETSC_GPU : OFFLOAD_OURS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadCreateVector(OffloadShape shape, Vec *vector)
{
  static const VecType types[] = {VECSELLHIP, VECSTANDARD, PetscDefined(HAVE_CUDA) ? VECCUDA : VECHIP};
  const PetscLayout    layout  = shape.layout;

  PetscFunctionBegin;
  PetscCall(VecCreate(layout->comm, vector));
  PetscCall(VecSetSizes(*vector, shape.gather ? SellHipGatherSize(shape.gather, layout) : layout->n, layout->N));
  PetscCall(VecSetBlockSize(*vector, PetscAbs(layout->bs)));
  PetscCall(VecSetType(*vector, types[shape.memory]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadGetVector(void *owner, const char key[], OffloadShape shape, Vec *vector)
{
  OffloadMemory memory = OFFLOAD_OURS;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(owner, key, (PetscObject *)vector));
  if (*vector) PetscCall(VecGetOffloadMemory(*vector, &memory));
  if (*vector && memory == shape.memory &&
      (shape.gather ? SellHipGatherGives(shape.gather, shape.layout, (*vector)->map)
                    : AreSame(shape.layout, (*vector)->map)))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OffloadCreateVector(shape, vector));
  PetscCall(SellHipKeep(owner, key, *vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool OffloadCanCopy(const SellHipGather *gather, PetscLayout a, PetscLayout b)
{
  return (PetscBool)(AreSame(a, b) ||
                     (gather && (SellHipGatherGives(gather, a, b) || SellHipGatherGives(gather, b, a))));
}

/* VecCopy() would refuse a nest. */
PetscErrorCode OffloadCopyVector(const SellHipGather *gather, Vec from, Vec to)
{
  const PetscScalar *source;
  PetscScalar       *target;
  OffloadMemory      memory[2] = {OFFLOAD_HOST, OFFLOAD_HOST};

  PetscFunctionBegin;
  PetscCheck(OffloadCanCopy(gather, from->map, to->map), from->map->comm, PETSC_ERR_ARG_SIZ,
             "A vector is not laid out as the solver's matrix. Get it from MatCreateVecs()");
  PetscCall(VecGetOffloadMemory(from, &memory[0]));
  PetscCall(VecGetOffloadMemory(to, &memory[1]));
  if (memory[0] != OFFLOAD_HOST && memory[1] != OFFLOAD_HOST && AreSame(from->map, to->map)) {
    PetscCall(SellHipVecCopy(from, to));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VecGetArrayRead(from, &source));
  PetscCall(VecGetArrayWrite(to, &target));
  if (AreSame(from->map, to->map)) PetscCall(PetscArraycpy(target, source, from->map->n));
  else if (SellHipGatherGives(gather, from->map, to->map))
    PetscCall(SellHipGatherRows(gather, from->map, PETSC_TRUE, source, target));
  else PetscCall(SellHipGatherRows(gather, to->map, PETSC_FALSE, source, target));
  PetscCall(VecRestoreArrayWrite(to, &target));
  PetscCall(VecRestoreArrayRead(from, &source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadKeepGather(void *owner, const SellHipGather *gather, const SellHipGather **kept)
{
  SellHipGather *copy = NULL;

  PetscFunctionBegin;
  if (gather) PetscCall(SellHipAttach(owner, "SellHipGather", SellHipGatherBytes(gather->size), &copy));
  if (gather) memmove(copy, gather, SellHipGatherBytes(gather->size));
  *kept = copy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

OffloadKey OffloadStandInKey(const SellHipGather *gather)
{
  OffloadKey key = {"SellHipStandIn"};

  if (gather) snprintf(key.text, sizeof(key.text), "SellHipStandIn%llx", (unsigned long long)gather->id);
  return key;
}

static PetscErrorCode RemoveAsTheProgramDoes(MatNullSpace space, Vec gathered, void *context)
{
  const Remover *remover = context;

  PetscFunctionBegin;
  (void)space;
  PetscCall(OffloadCopyVector(remover->gather, gathered, remover->vector));
  PetscCall(MatNullSpaceRemove(remover->own, remover->vector));
  PetscCall(OffloadCopyVector(remover->gather, remover->vector, gathered));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateRemover(const SellHipGather *gather, MatNullSpace space, PetscLayout layout,
                                    MatNullSpace *copy)
{
  Remover *remover = NULL;

  PetscFunctionBegin;
  PetscCall(MatNullSpaceCreate(gather->comm, PETSC_FALSE, 0, NULL, copy));
  PetscCall(SellHipAttach(*copy, "SellHipRemover", sizeof(*remover), &remover));
  remover->own = space;
  PetscCall(OffloadKeepGather(*copy, gather, &remover->gather));
  PetscCall(OffloadGetVector(*copy, "SellHipVector", (OffloadShape){layout, NULL, OFFLOAD_HOST}, &remover->vector));
  PetscCall(MatNullSpaceSetFunction(*copy, RemoveAsTheProgramDoes, remover));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyBasis(const SellHipGather *gather, MatNullSpace space, MatNullSpace *copy)
{
  Vec *basis;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(space->n, &basis));
  for (PetscInt i = 0; i < space->n; i++) {
    PetscCall(OffloadCreateVector((OffloadShape){space->vecs[i]->map, gather, OFFLOAD_OURS}, &basis[i]));
    PetscCall(OffloadCopyVector(gather, space->vecs[i], basis[i]));
  }
  PetscCall(MatNullSpaceCreate(PetscObjectComm((PetscObject)space), space->has_cnst, space->n, basis, copy));
  PetscCall(VecDestroyVecs(space->n, &basis));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc locks a null space's vectors, so a copy stays right. */
PetscErrorCode OffloadGetNullSpace(const SellHipGather *gather, MatNullSpace space, PetscLayout layout,
                                   MatNullSpace *copy)
{
  OffloadKey key;

  PetscFunctionBegin;
  *copy = space;
  if (!space || (space->remove ? !gather : !space->n)) PetscFunctionReturn(PETSC_SUCCESS);
  key = OffloadStandInKey(gather);
  PetscCall(PetscObjectQuery((PetscObject)space, key.text, (PetscObject *)copy));
  if (*copy && !(*copy)->remove == !space->remove) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(space->remove ? CreateRemover(gather, space, layout, copy) : CopyBasis(gather, space, copy));
  PetscCall(SellHipKeep(space, key.text, *copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
