/* Limit: KSPIBCGS and KSPFBCGSR go on using their vectors' arrays after they have restored them. That is wrong for a
   vector with a copy on a device, so during their solves such vectors are held on the host. They also refuse a
   right-hand side that is not marked `petscnative`, as ours is not while it is open for reading (compat/vec/readers.c).
   Versions: 3.18 to 3.26. Test: tests/ksp/solvers.c, on any device but the cpu. */
#include "compat/ksp/workarounds.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/parent.h"
#include "sys/petscgpu.h"
#include "vec/impls/sellhip/mirror.h"

typedef struct {
  Vec         *place; /* in the KSP */
  Vec          replaced;
  PetscScalar *array;
  PetscBool    lent;
} Hold;

/* Ours keep nothing on the device while an array is out. PETSc's own GPU vectors, which our matrices may have chosen,
   give way to host ones: VecBindToCPU() will not do, as a copy from an unbound vector still lands on the device. */
static PetscErrorCode HoldOnHost(Vec *place, PetscBool matrix_is_ours, Hold *hold)
{
  Vec       vector = *place;
  PetscBool on_gpu = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(VecIsPetscGpu(vector, &on_gpu));
  *hold = (Hold){.place = place, .lent = VecHasMirror_SellHip(vector)};
  if (hold->lent) PetscCall(VecGetArray(vector, &hold->array));
  else if (on_gpu && matrix_is_ours) {
    hold->replaced = vector;
    PetscCall(VecCreate(PetscObjectComm((PetscObject)vector), place));
    PetscCall(VecSetLayout(*place, vector->map));
    PetscCall(VecSetType(*place, VECSTANDARD));
    PetscCall(VecCopy(vector, *place));
  }
  if (hold->lent || hold->replaced) PetscCall(PetscInfo(vector, "This Krylov method keeps the vector on the host\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LetGo(Hold *hold)
{
  PetscFunctionBegin;
  if (hold->lent) PetscCall(VecRestoreArray(*hold->place, &hold->array));
  if (hold->replaced) {
    PetscCall(VecCopy(*hold->place, hold->replaced));
    PetscCall(VecDestroy(hold->place));
    *hold->place = hold->replaced;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_OnHost(KSP ksp, PetscErrorCode (*parent)(KSP))
{
  const PetscInt  count   = ksp->nwork + 1;
  const Vec       b       = ksp->vec_rhs;
  const PetscBool is_open = (PetscBool)(VecHasMirror_SellHip(b) && !b->petscnative);
  Hold           *holds;
  Mat             A;
  PetscBool       ours;
  PetscErrorCode  error;

  PetscFunctionBegin;
  PetscCall(KSPGetOperators(ksp, &A, NULL));
  PetscCall(MatIsSellHip(A, &ours));
  PetscCall(PetscMalloc1(count, &holds));
  for (PetscInt i = 0; i < count; i++) PetscCall(HoldOnHost(i ? &ksp->work[i - 1] : &ksp->vec_sol, ours, &holds[i]));
  if (is_open) b->petscnative = PETSC_TRUE;
  error = parent(ksp);
  if (is_open) b->petscnative = PETSC_FALSE;
  for (PetscInt i = 0; i < count; i++) PetscCall(LetGo(&holds[i]));
  PetscCall(PetscFree(holds));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPRegisterHostBound_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(SellHipKSPOverrideSolve(KSPIBCGS, KSPSolve_OnHost));
  PetscCall(SellHipKSPOverrideSolve(KSPFBCGSR, KSPSolve_OnHost));
  PetscFunctionReturn(PETSC_SUCCESS);
}
