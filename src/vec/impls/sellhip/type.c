/* Creates, duplicates and destroys sellhip vectors. */
#include "vec/impls/sellhip/type.h"

#include "vec/impls/sellhip/arithmetic.h"
#include "vec/impls/sellhip/arrays.h"
#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/parent.h"
#include "vec/impls/sellhip/reductions.h"
#include "vec/impls/sellhip/strides.h"
#include "vec/impls/sellhip/subvector.h"

#include <petsc/private/matimpl.h>

#include <string.h>

static PetscBool keeps_to_ours;

/* PETSc's GPU vectors take any other type for a host vector. */
static PetscErrorCode WarnOfMixing(Vec v)
{
  static PetscBool has_warned;
  VecType          type = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipGetDefaultVecType(&type));
  if (has_warned || strcmp(type, VECSELLHIP) == 0) PetscFunctionReturn(PETSC_SUCCESS);
  has_warned = PETSC_TRUE;
  PetscCall(
      PetscInfo(v,
                "In this PETSc, MatCreateVecs() gives %s vectors, and their operations with sellhip vectors run on the "
                "host, which is slow. To avoid that, use -vec_type %s and -dm_vec_type %s, or MatSetVecType()\n",
                type, type, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDestroy_SellHip(Vec v)
{
  PetscFunctionBegin;
  PetscCall(SellHipMirrorDestroy(v));
  PetscCall(VecParentOps_SellHip(v)->destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_SellHip(Vec v, Vec *twin)
{
  PetscFunctionBegin;
  PetscCall(VecCreate(PetscObjectComm((PetscObject)v), twin));
  PetscCall(PetscLayoutReference(v->map, &(*twin)->map));
  /* Before the twin gets a mirror of its own, which replaces the one in this list. */
  PetscCall(PetscObjectListDuplicate(((PetscObject)v)->olist, &((PetscObject)*twin)->olist));
  PetscCall(PetscFunctionListDuplicate(((PetscObject)v)->qlist, &((PetscObject)*twin)->qlist));
  PetscCall(VecSetType(*twin, VecDerivesFromMPI(v) ? VECMPISELLHIP : VECSEQSELLHIP));
  (*twin)->ops->view          = v->ops->view;
  (*twin)->ops->viewnative    = v->ops->viewnative;
  (*twin)->ops->load          = v->ops->load;
  (*twin)->ops->loadnative    = v->ops->loadnative;
  (*twin)->stash.donotstash   = v->stash.donotstash;
  (*twin)->stash.ignorenegidx = v->stash.ignorenegidx;
  (*twin)->bstash.bs          = v->bstash.bs;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent may lay its vectors side by side for a faster VecMDot(), but only those that it knows for its own. */
static PetscErrorCode DuplicateAsParent(Vec v, PetscInt count, Vec *twins[])
{
  const struct _VecOps *parent = VecParentOps_SellHip(v);
  const struct _VecOps  ops    = *v->ops;
  char *const           name   = ((PetscObject)v)->type_name;
  PetscErrorCode        error;

  PetscFunctionBegin;
  ((PetscObject)v)->type_name = (char *)(VecDerivesFromMPI(v) ? VECMPI : VECSEQ);
  v->ops->duplicate           = parent->duplicate;
  error                       = parent->duplicatevecs(v, count, twins);
  ((PetscObject)v)->type_name = name;
  *v->ops                     = ops;
  PetscCall(error);
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PetscObjectChangeTypeName((PetscObject)(*twins)[i], name));
    *(*twins)[i]->ops = ops;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicateVecs_SellHip(Vec v, PetscInt count, Vec *twins[])
{
  PetscFunctionBegin;
  if (!VecHasMirror_SellHip(v) && v->ops->duplicate == VecDuplicate_SellHip)
    PetscCall(DuplicateAsParent(v, count, twins));
  else {
    PetscCall(PetscMalloc1(count, twins));
    for (PetscInt i = 0; i < count; i++) PetscCall(VecDuplicate(v, &(*twins)[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreateLocalVector_SellHip(Vec v, Vec *local)
{
  PetscInt block_size;

  PetscFunctionBegin;
  PetscCall(VecGetBlockSize(v, &block_size));
  PetscCall(VecCreate(PETSC_COMM_SELF, local));
  PetscCall(VecSetSizes(*local, v->map->n, v->map->n));
  PetscCall(VecSetBlockSize(*local, block_size));
  PetscCall(VecSetType(*local, VECSEQSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallOps(Vec v)
{
  v->ops->destroy           = VecDestroy_SellHip;
  v->ops->duplicate         = VecDuplicate_SellHip;
  v->ops->duplicatevecs     = VecDuplicateVecs_SellHip;
  v->ops->createlocalvector = VecCreateLocalVector_SellHip;
  VecInstallReductions_SellHip(v, VecHasMirror_SellHip(v));
  VecInstallSubvectors_SellHip(v);
  if (!VecHasMirror_SellHip(v)) return;
  VecInstallStrides_SellHip(v);
  VecInstallArrayOps_SellHip(v);
  VecInstallArithmetic_SellHip(v, PETSC_TRUE);
}

/* Most vectors of a solver never visit the host, so the parent is shown a layout with no entries to allocate. */
static PetscErrorCode CreateParentWithoutArray(Vec v, VecType parent_name)
{
  PetscLayout           layout = v->map;
  struct _n_PetscLayout empty  = *layout;
  PetscErrorCode        error;

  PetscFunctionBegin;
  empty.n = empty.N = empty.oldn = empty.oldN = 0;

  v->map = &empty;
  error  = VecSetType(v, parent_name);
  v->map = layout;
  PetscCall(error);
  PetscUseTypeMethod(v, replacearray, NULL);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Vec v, VecType name, VecType parent_name)
{
  const SellHipVecKernels *kernels;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(WarnOfMixing(v));
  kernels = SellHipGetVecKernels();
  /* It cannot spill, so it is taken before the program fills the device. */
  if (kernels) SellHipCall(kernels->reserve_workspace());
  PetscCall(PetscLayoutSetUp(v->map));
  /* An old PETSc leaves the previous type's name here, and would take that type for set. */
  PetscCall(PetscFree(((PetscObject)v)->type_name));
  PetscCall((kernels ? CreateParentWithoutArray : VecSetType)(v, parent_name));
  VecLearnParentOps_SellHip(v);
  if (kernels) PetscCall(SellHipMirrorCreate(v));
  PetscCall(PetscObjectChangeTypeName((PetscObject)v, name));
  InstallOps(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCreate_SeqSellHip(Vec v)
{
  return Create(v, VECSEQSELLHIP, VECSEQ);
}

PetscErrorCode VecCreate_MPISellHip(Vec v)
{
  return Create(v, VECMPISELLHIP, VECMPI);
}

PetscErrorCode VecCreate_SellHip(Vec v)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall((size == 1 ? VecCreate_SeqSellHip : VecCreate_MPISellHip)(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRegister_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(VecRegister(VECSELLHIP, VecCreate_SellHip));
  PetscCall(VecRegister(VECSEQSELLHIP, VecCreate_SeqSellHip));
  PetscCall(VecRegister(VECMPISELLHIP, VecCreate_MPISellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipGetDefaultVecType(VecType *type)
{
  PetscFunctionBegin;
  *type = VECSELLHIP;
  if ((PetscDefined(HAVE_CUDA) || PetscDefined(HAVE_HIP)) && !keeps_to_ours) {
    PetscCall(SellHipUseDevice());
    if (SellHipDeviceIsPetscs()) *type = PetscDefined(HAVE_CUDA) ? VECCUDA : VECHIP;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SellHipKeepToOurVectors(PetscBool keeps)
{
  keeps_to_ours = keeps;
}

PetscBool SellHipMatHasOurVectors(Mat A)
{
  return (PetscBool)(A->defaultvectype && strstr(A->defaultvectype, VECSELLHIP));
}
