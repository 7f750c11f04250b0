/* Limit: the types of SLEPc's basis (BV) that keep their columns in one array, the default among them, refuse every Vec
   type but PETSc's. So a basis of our vectors takes the type vecs, whose columns stay on the device. From 3.21 that one
   has no BVGetMat() for them, which LOBPCG and CISS need, so there svec and contiguous, no longer the default, keep
   their type and take host vectors. SLEPc is not linked: it is found when it makes its first basis.
   Versions: all; the default is svec up to 3.19, and then mat. Test: tests/clients/eigenvalues.py. */
#define _GNU_SOURCE /* dladdr() */
#include "compat/vec/slepc.h"

#include "compat/objects.h"

#include <dlfcn.h>

typedef PetscObject BV;
typedef PetscErrorCode (*BVConstructor)(BV);

/* A living basis that was asked to keep its columns in one array. */
typedef struct Basis {
  BV            bv;
  PetscInt      rows;
  PetscBool     became_vecs;
  struct Basis *next;
} Basis;

static Basis *bases;

static struct {
  PetscBool is_sought;
  PetscErrorCode (*get_sizes)(BV, PetscInt *, PetscInt *, PetscInt *);
  PetscErrorCode (*create_vec)(BV, Vec *);
  PetscErrorCode (*set_type)(BV, const char[]);
  PetscErrorCode (*set_vec_type)(BV, VecType); /* from 3.21 */
  BVConstructor svec, mat, contiguous;
} slepc;

static PetscErrorCode HasOurVectors(BV bv, PetscBool *has)
{
  Vec sample;

  PetscFunctionBegin;
  PetscCall(slepc.create_vec(bv, &sample));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)sample, has, VECSEQSELLHIP, VECMPISELLHIP, ""));
  PetscCall(VecDestroy(&sample));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A restart would take the columns to the host, but for an option that no function sets. */
static PetscErrorCode BecomeVecs(BV bv)
{
  char           option[256];
  PetscBool      is_given;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(option, sizeof(option), "-%sbv_vecs_vmip", bv->prefix ? bv->prefix : ""));
  PetscCall(PetscOptionsHasName(bv->options, NULL, option, &is_given));
  if (!is_given) PetscCall(PetscOptionsSetValue(bv->options, option, "1"));
  error = slepc.set_type(bv, "vecs");
  if (!is_given) PetscCall(PetscOptionsClearValue(bv->options, option));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* SLEPc combines bases of one size with no check of their types, as LME does its own with those of a dense matrix. */
static PetscBool AllOthersBecameVecs(BV bv, PetscInt rows)
{
  PetscBool has_other = PETSC_FALSE;

  if (!SellHipObjectsAreObserved()) return PETSC_FALSE; /* the list may hold dead ones */
  for (const Basis *other = bases; other; other = other->next) {
    if (other->rows != rows || other->bv->comm != bv->comm) continue;
    if (!other->became_vecs) return PETSC_FALSE;
    has_other = PETSC_TRUE;
  }
  return has_other;
}

static PetscErrorCode Forget(PetscObject object)
{
  Basis **link = &bases, *found;

  PetscFunctionBegin;
  while (*link && (*link)->bv != object) link = &(*link)->next;
  found = *link;
  if (found) *link = found->next;
  PetscCall(PetscFree(found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(BV bv, BVConstructor constructor)
{
  const PetscBool keeps_type = (PetscBool)(slepc.set_vec_type && constructor != slepc.mat);
  PetscBool       has_ours, becomes_vecs;
  PetscInt        rows;
  Basis          *basis;

  PetscFunctionBegin;
  PetscCall(Forget(bv));
  PetscCall(HasOurVectors(bv, &has_ours));
  PetscCall(slepc.get_sizes(bv, NULL, &rows, NULL));
  becomes_vecs = (PetscBool)(!keeps_type && (has_ours || AllOthersBecameVecs(bv, rows)));
  if (has_ours && keeps_type) PetscCall(slepc.set_vec_type(bv, VECSTANDARD));
  PetscCall(becomes_vecs ? BecomeVecs(bv) : constructor(bv));
  PetscCall(PetscNew(&basis));
  *basis = (Basis){bv, rows, becomes_vecs, bases};
  bases  = basis;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSvec(BV bv)
{
  return Create(bv, slepc.svec);
}

static PetscErrorCode CreateMat(BV bv)
{
  return Create(bv, slepc.mat);
}

static PetscErrorCode CreateContiguous(BV bv)
{
  return Create(bv, slepc.contiguous);
}

static PetscErrorCode Wrap(PetscFunctionList *types, const char type[], BVConstructor wrapper, BVConstructor *wrapped)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(*types, type, wrapped));
  if (*wrapped) PetscCall(PetscFunctionListAdd(types, type, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Python keeps SLEPc's symbols from other libraries, so they are asked of the one that holds this address. */
static PetscErrorCode WrapTypes(const void *in_slepc)
{
  Dl_info            place;
  void *const        library = dladdr(in_slepc, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  PetscFunctionList *types;

  PetscFunctionBegin;
  if (!library) PetscFunctionReturn(PETSC_SUCCESS);
  /* A program that names the list itself has it moved into its own image. */
  types = dlsym(RTLD_DEFAULT, "BVList");
  if (!types) types = dlsym(library, "BVList");
  slepc.get_sizes    = (__typeof__(slepc.get_sizes))dlsym(library, "BVGetSizes");
  slepc.create_vec   = (__typeof__(slepc.create_vec))dlsym(library, "BVCreateVec");
  slepc.set_type     = (__typeof__(slepc.set_type))dlsym(library, "BVSetType");
  slepc.set_vec_type = (__typeof__(slepc.set_vec_type))dlsym(library, "BVSetVecType");
  dlclose(library);
  if (!types || !slepc.get_sizes || !slepc.create_vec || !slepc.set_type) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Wrap(types, "svec", CreateSvec, &slepc.svec));
  PetscCall(Wrap(types, "mat", CreateMat, &slepc.mat));
  PetscCall(Wrap(types, "contiguous", CreateContiguous, &slepc.contiguous));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Created(PetscObject object)
{
  PetscFunctionBegin;
  if (slepc.is_sought || strcmp(object->class_name, "BV") != 0) PetscFunctionReturn(PETSC_SUCCESS);
  slepc.is_sought = PETSC_TRUE;
  PetscCall(WrapTypes(object->class_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BVRegisterWrappers_SellHip(void)
{
  static const SellHipObserver observer = {Created, Forget};

  PetscFunctionBegin;
  slepc.is_sought = PETSC_FALSE;
  bases           = NULL;
  PetscCall(SellHipObserveObjects(&observer));
  PetscFunctionReturn(PETSC_SUCCESS);
}
