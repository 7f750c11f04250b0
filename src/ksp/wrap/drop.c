#include "ksp/wrap/drop.h"

#include <petsc/private/kspimpl.h>

/* A method that keeps old directions, which only its destructor frees in some version, and what it must not forget. */
typedef struct {
  KSPType type;
  PetscErrorCode (*get_most)(KSP, PetscInt *), (*set_most)(KSP, PetscInt);
  PetscErrorCode (*get_preallocated)(KSP, PetscInt *), (*set_preallocated)(KSP, PetscInt);
  PetscErrorCode (*get_truncation)(KSP, KSPFCDTruncationType *), (*set_truncation)(KSP, KSPFCDTruncationType);
} Keeper;

#define KEEPER(type) \
  { \
    KSP##type, KSP##type##GetMmax, KSP##type##SetMmax, KSP##type##GetNprealloc, KSP##type##SetNprealloc, \
        KSP##type##GetTruncationType, KSP##type##SetTruncationType \
  }

static PetscErrorCode Renew(KSP ksp, const Keeper *keeper, PetscBool is_gcr, PetscErrorCode (*create)(KSP))
{
  const struct _KSPOps methods = *ksp->ops;
  KSPFCDTruncationType truncation;
  PetscInt             most, preallocated;
  PetscBool            unrolls = PETSC_FALSE;

  PetscFunctionBegin;
  if (is_gcr) PetscCall(KSPPIPEGCRGetUnrollW(ksp, &unrolls));
  PetscCall(keeper->get_most(ksp, &most));
  PetscCall(keeper->get_preallocated(ksp, &preallocated));
  PetscCall(keeper->get_truncation(ksp, &truncation));
  PetscUseTypeMethod(ksp, destroy);
  PetscCall(create(ksp));
  *ksp->ops = methods;
  PetscCall(keeper->set_most(ksp, most));
  PetscCall(keeper->set_preallocated(ksp, PetscMin(preallocated, most + 1)));
  PetscCall(keeper->set_truncation(ksp, truncation));
  if (is_gcr) PetscCall(KSPPIPEGCRSetUnrollW(ksp, unrolls));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPDropVectors(KSP ksp, PetscErrorCode (*create)(KSP))
{
  static const Keeper keepers[] = {KEEPER(FCG), KEEPER(PIPEFCG), KEEPER(PIPEGCR)};
  const Keeper       *keeper    = NULL;
  PetscBool           is_gcr; /* whose reset frees nothing */

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPPIPEGCR, &is_gcr));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(keepers); i++)
    if (strcmp(((PetscObject)ksp)->type_name, keepers[i].type) == 0) keeper = &keepers[i];
  if (keeper && (is_gcr || !ksp->ops->reset)) PetscCall(Renew(ksp, keeper, is_gcr, create));
  else PetscTryTypeMethod(ksp, reset);
  PetscCall(VecDestroyVecs(ksp->nwork, &ksp->work));
  ksp->nwork = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
