#include "mat/impls/sell/coo/methods.h"

#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/coo/values.h"

PetscErrorCode MatSetOption_MPISellHip(Mat A, MatOption option, PetscBool value)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetParent(PETSC_TRUE)->ops.setoption(A, option, value));
  if (option != MAT_IGNORE_OFF_PROC_ENTRIES) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSellHipGetContext(A, &context));
  context->ignores_off_rank_entries = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSetPreallocationCOO_SellHip(Mat A, PetscCount count, PetscInt rows[], PetscInt columns[])
{
  Mat_SellHip   *context = NULL;
  SellHipCoo    *coo     = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(SellHipCooCreate(count, rows, columns, &coo)); /* the parent overwrites the indices */
  error = MatSellHipGetParent(MatSellHipIsParallel(A))->preallocate_coo(A, count, rows, columns);
  if (error) PetscCall(SellHipCooDestroy(&coo));
  PetscCall(error);
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall(SellHipCooDestroy(&context->coo));
  context->coo                  = coo;
  coo->ignores_off_rank_entries = context->ignores_off_rank_entries;
  PetscCall(MatSellHipNoteAssembly(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ranks must take the same way, and one without entries cannot tell which. */
PetscErrorCode MatSetValuesCOO_SellHip(Mat A, const PetscScalar values[], InsertMode mode)
{
  SellHipReach reach = SELLHIP_HOST_REACHES;
  int          needs_device;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  if (values) SellHipCall(SellHipDeviceRuntime()->find_reach(values, &reach));
  needs_device = reach == SELLHIP_DEVICE_REACHES;
  if (A->rmap->size > 1)
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &needs_device, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)A)));
  if (needs_device) {
    PetscCall(MatSellHipSumValues(A, values, PETSC_TRUE, mode));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (reach == SELLHIP_BOTH_REACH) { /* a kernel may still be writing them */
    if (SellHipDeviceIsPetscs()) PetscCall(SellHipJoinPetscStream());
    SellHipCall(SellHipSynchronize());
  }
  PetscCall(MatSellHipGetParent(MatSellHipIsParallel(A))->set_values_coo(A, values, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipSetValuesCOO(Mat A, const PetscScalar values[], InsertMode mode)
{
  PetscBool      is_sellhip;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(A, MAT_CLASSID, 1);
  PetscValidLogicalCollectiveEnum(A, mode, 3);
  PetscCall(MatIsSellHip(A, &is_sellhip));
  PetscCheck(is_sellhip, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONG,
             "Only a " MATSELLHIP " matrix takes COO values this way: set that type before MatSetPreallocationCOO()");
  PetscCall(PetscLogEventBegin(MAT_SetVCOO, A, 0, 0, 0));
  error = MatSellHipSumValues(A, values, PETSC_FALSE, mode);
  PetscCall(PetscLogEventEnd(MAT_SetVCOO, A, 0, 0, 0));
  PetscCall(error);
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}
