#include "mat/impls/sell/diagonal.h"

#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/vecimpl.h>

/* A matrix that has no mirror may never need one, and a host vector is filled sooner from the host's copy. */
static PetscErrorCode MirrorServesBetter(Mat A, Vec diagonal, PetscBool *is_better)
{
  Mat_SellHip *context   = NULL;
  PetscBool    is_staged = PETSC_FALSE;

  PetscFunctionBegin;
  *is_better = PETSC_FALSE;
  PetscCall(MatSellHipGetContext(A, &context));
  if (!SellHipMatMirrorExists(&context->copies.mirror[false]) || SellHipDeviceIsHost() || MatSellHipIsBoundToCpu(A))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipVecIsStaged(diagonal, &is_staged));
  *is_better = (PetscBool)(!is_staged && !A->factortype && diagonal->map->n == A->rmap->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDiagonal_SeqSellHip(Mat A, Vec diagonal)
{
  SellHipVecView          view       = {.vector = diagonal, .access = SELLHIP_WRITE};
  const SellHipMatMirror *mirror     = NULL;
  PetscBool               use_mirror = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MirrorServesBetter(A, diagonal, &use_mirror));
  PetscCall(PetscInfo(A, "The diagonal is read from the %s\n", use_mirror ? "mirror" : "host's copy"));
  if (!use_mirror) {
    PetscCall(MatSellHipParentOps(A)->getdiagonal(A, diagonal));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatSeqSellHipGetMirror(A, PETSC_FALSE, &mirror));
  PetscCall(SellHipVecsOpen(1, &view));
  PetscCall(SellHipVecsClose(1, &view, SellHipMatMirrorGetDiagonal(mirror, view.array)));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}
