/* Creates, duplicates and destroys sellhip vectors. */
#include "vec/impls/sellhip/vecsellhipimpl.h"

#include <petsc/private/matimpl.h>

#include <string.h>

typedef struct {
  VecType        name, parent_name;
  struct _VecOps parent_ops;
} Flavor;

static Flavor sequential = {.name = VECSEQSELLHIP, .parent_name = VECSEQ};
static Flavor parallel   = {.name = VECMPISELLHIP, .parent_name = VECMPI};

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

static PetscErrorCode Create(Vec v, Flavor *flavor);
static void           InstallOps(Vec v);

static Flavor *FlavorOf(Vec v)
{
  return ((PetscObject)v)->type_name[0] == VECMPI[0] ? &parallel : &sequential;
}

const struct _VecOps *VecParentOps_SellHip(Vec v)
{
  return &FlavorOf(v)->parent_ops;
}

/* An old PETSc takes "sellhip" for another type than "seqsellhip", and makes the vector anew when VecSetFromOptions()
   or VecSetType() asks for the type that it has. These two carry the entries across. */
static const char kept_key[] = "SellHipEntriesBeforeSetType";

static PetscErrorCode KeepEntries(Vec v)
{
  Vec kept;

  PetscFunctionBegin;
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, v->map->n, &kept));
  PetscCall(VecParentOps_SellHip(v)->copy(v, kept));
  PetscCall(PetscObjectStateSet((PetscObject)kept, ((PetscObject)v)->state));
  PetscCall(PetscObjectCompose((PetscObject)v, kept_key, (PetscObject)kept));
  PetscCall(VecDestroy(&kept));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RecoverEntries(Vec v)
{
  Vec kept = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)v, kept_key, (PetscObject *)&kept));
  if (!kept) PetscFunctionReturn(PETSC_SUCCESS);
  if (((PetscObject)kept)->state == ((PetscObject)v)->state) PetscUseTypeMethod(kept, copy, v);
  PetscCall(PetscObjectCompose((PetscObject)v, kept_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDestroy_SellHip(Vec v)
{
  const PetscBool lives_on = (PetscBool)(((PetscObject)v)->refct > 0);

  PetscFunctionBegin;
  if (lives_on && PETSC_VERSION_LT(3, 23, 0)) PetscCall(KeepEntries(v));
  if (lives_on) VecWatchForGhosts_SellHip(v);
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
  PetscCall(Create(*twin, FlavorOf(v)));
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
  const Flavor        *flavor = FlavorOf(v);
  const struct _VecOps ops    = *v->ops;
  char *const          name   = ((PetscObject)v)->type_name;
  PetscErrorCode       error;

  PetscFunctionBegin;
  ((PetscObject)v)->type_name = (char *)flavor->parent_name;
  v->ops->duplicate           = flavor->parent_ops.duplicate;
  error                       = flavor->parent_ops.duplicatevecs(v, count, twins);
  ((PetscObject)v)->type_name = name;
  *v->ops                     = ops;
  PetscCall(error);
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PetscObjectChangeTypeName((PetscObject)(*twins)[i], flavor->name));
    InstallOps((*twins)[i]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicateVecs_SellHip(Vec v, PetscInt count, Vec *twins[])
{
  PetscFunctionBegin;
  if (SellHipDeviceIsHost() && v->ops->duplicate == VecDuplicate_SellHip) PetscCall(DuplicateAsParent(v, count, twins));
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
  VecInstallReductions_SellHip(v, (PetscBool)!SellHipDeviceIsHost());
  if (SellHipDeviceIsHost()) return;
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

static PetscErrorCode Create(Vec v, Flavor *flavor)
{
  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(WarnOfMixing(v));
  /* It cannot spill, so it is taken before the program fills the device. */
  if (!SellHipDeviceIsHost()) SellHipCall(SellHipGetVecKernels()->reserve_workspace());
  PetscCall(PetscLayoutSetUp(v->map));
  /* An old PETSc leaves the previous type's name here, and would take that type for set. */
  PetscCall(PetscFree(((PetscObject)v)->type_name));
  if (SellHipDeviceIsHost()) PetscCall(VecSetType(v, flavor->parent_name));
  else {
    PetscCall(CreateParentWithoutArray(v, flavor->parent_name));
    PetscCall(SellHipMirrorCreate(v));
  }
  flavor->parent_ops = *v->ops;
  PetscCall(PetscObjectChangeTypeName((PetscObject)v, flavor->name));
  InstallOps(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateOrRecreate(Vec v, Flavor *flavor)
{
  PetscBool is_ghosted = PETSC_FALSE;

  PetscFunctionBegin;
  /* A newer PETSc clears this with the old type, and VecSetRandom() needs it. */
  if (!v->defaultrandtype) PetscCall(PetscStrallocpy(PETSCRANDER48, &v->defaultrandtype));
  PetscCall(VecRecoverGhosted_SellHip(v, &is_ghosted));
  if (is_ghosted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Create(v, flavor));
  PetscCall(RecoverEntries(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_SeqSellHip(Vec v)
{
  return CreateOrRecreate(v, &sequential);
}

static PetscErrorCode VecCreate_MPISellHip(Vec v)
{
  return CreateOrRecreate(v, &parallel);
}

static PetscErrorCode VecCreate_SellHip(Vec v)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall(CreateOrRecreate(v, size == 1 ? &sequential : &parallel));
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
  if (PetscDefined(HAVE_CUDA) || PetscDefined(HAVE_HIP)) {
    PetscCall(SellHipUseDevice());
    if (SellHipDeviceIsPetscs()) *type = PetscDefined(HAVE_CUDA) ? VECCUDA : VECHIP;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool SellHipMatHasOurVectors(Mat A)
{
  return (PetscBool)(A->defaultvectype && strstr(A->defaultvectype, VECSELLHIP));
}
