/* The factor Mat: its life, and which factorisations the device takes. */
#include "mat/impls/sell/factor/factorimpl.h"

#include "csr/kernels.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"
#include "comm/shortage.h"

static PetscErrorCode MatFactorSymbolic_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info);

/* A step of a triangular solve takes a GPU as long as some hundreds of entries take the host, copies included. */
static const char narrow_advice[] = "the steps are small for a GPU: -pc_factor_mat_solver_type petsc may be faster";

static bool IsNarrow(const Mat_SellHipFactor *factor)
{
  return factor->entries / factor->levels < 500;
}

static PetscErrorCode MatView_SellHipFactor(Mat F, PetscViewer viewer)
{
  const Mat_SellHipFactor *factor = F->spptr;
  PetscBool                ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (!factor->device) {
    if (ascii)
      PetscCall(PetscViewerASCIIPrintf(viewer, "falls back to solver type %s, on the host: %s\n", MATSOLVERPETSC,
                                       factor->host_reason));
    PetscCall(factor->petsc_ops.view(F, viewer));
  } else if (ascii) {
    static const char *const libraries[] = {[SELLHIP_DEVICE_HIP]      = "hipSPARSE",
                                            [SELLHIP_DEVICE_CUDA]     = "cuSPARSE",
                                            [SELLHIP_DEVICE_EMULATOR] = "the emulator's stand-in for hipSPARSE"};

    PetscCall(SellHipDeviceView(viewer));
    PetscCall(PetscViewerASCIIPrintf(viewer, "triangular solves on the device by %s, in %" PetscInt_FMT " steps\n",
                                     libraries[SellHipDeviceCurrent()->kind], factor->levels));
    if (IsNarrow(factor)) PetscCall(PetscViewerASCIIPrintf(viewer, "%s\n", narrow_advice));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorNumeric_SellHip(Mat F, Mat A, const MatFactorInfo *info)
{
  Mat_SellHipFactor *factor = F->spptr;
  SellHipCsrView     matrix;

  PetscFunctionBegin;
  F->assembled = PETSC_FALSE;
  PetscCall(MatSeqAIJGetSellHipCsr(A, &matrix));
  /* This may be any matrix, and some changes of pattern escape PETSc's nonzero state. */
  if (SellHipHashPatternOnHost(&matrix) != factor->pattern) {
    PetscCall(PetscInfo(F, "The pattern has changed since the symbolic factorization, which is repeated\n"));
    PetscCall(MatFactorSymbolic_SellHip(F, A, factor->rows, factor->columns, info));
    PetscCall((IsSymmetric(F) ? F->ops->choleskyfactornumeric : F->ops->lufactornumeric)(F, A, info));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatFactorWithShifts_SellHip(F, A, info, &matrix, factor->device, &factor->pivots));
  if (!F->factorerrortype) SellHipCall(FactorKernels()->prepare(factor->device));
  PetscCall(SellHipLogWait());
  F->assembled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatILUFactorSymbolic_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  return MatFactorSymbolic_SellHip(F, A, rows, columns, info);
}

static PetscErrorCode MatICCFactorSymbolic_SellHip(Mat F, Mat A, IS order, const MatFactorInfo *info)
{
  return MatFactorSymbolic_SellHip(F, A, order, order, info);
}

static PetscErrorCode MatDestroy_SellHipFactor(Mat F);

/* Leaves F with PETSc's methods, or with none, but for those through which we keep hold of it. */
static void ResetOps(Mat F, const struct _MatOps *base)
{
  *F->ops         = base ? *base : (struct _MatOps){0};
  F->ops->destroy = MatDestroy_SellHipFactor;
  F->ops->view    = MatView_SellHipFactor;
  if (IsSymmetric(F)) F->ops->iccfactorsymbolic = MatICCFactorSymbolic_SellHip;
  else F->ops->ilufactorsymbolic = MatILUFactorSymbolic_SellHip;
}

static PetscErrorCode ReleaseDevice(Mat F)
{
  Mat_SellHipFactor *factor = F->spptr;

  PetscFunctionBegin;
  if (factor->device) SellHipCall(FactorKernels()->destroy(factor->device));
  factor->device = NULL;
  F->assembled   = PETSC_FALSE;
  ResetOps(F, &factor->petsc_ops);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepOrdering(Mat_SellHipFactor *factor, IS rows, IS columns)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)rows));
  PetscCall(PetscObjectReference((PetscObject)columns));
  PetscCall(ISDestroy(&factor->rows));
  PetscCall(ISDestroy(&factor->columns));
  factor->rows    = rows;
  factor->columns = columns;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SellHipFactor(Mat F)
{
  Mat_SellHipFactor *factor = F->spptr;

  PetscFunctionBegin;
  PetscCall(ReleaseDevice(F));
  PetscCall(KeepOrdering(factor, NULL, NULL));
  *F->ops = factor->petsc_ops;
  PetscCall(PetscFree(F->spptr));
  PetscUseTypeMethod(F, destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* NULL if nothing but its pattern could keep A from the device. */
static const char *HostReason(Mat A, const MatFactorInfo *info)
{
  const bool ours = !strcmp(((PetscObject)A)->type_name, MATSEQAIJSELLHIP); /* plain AIJ always counts as bound */

  if (info->levels > 0) return "the device has only 0 levels of fill";
  if (!FactorKernels()) return "the device is the cpu";
  if (ours && MatSellHipIsBoundToCpu(A)) return "the matrix is bound to the CPU";
  if (A->rmap->n != A->cmap->n || A->rmap->n == 0) return "the matrix is empty or not square";
  return NULL;
}

/* Sets either the device's factor or the reason why there is none. */
static PetscErrorCode PlanForDevice(Mat F, Mat A)
{
  Mat_SellHipFactor *factor = F->spptr;
  SellHipStatus      status = SELLHIP_OK;
  SellHipFactorPlan  plan   = {0};
  SellHipCsrView     matrix;
  PetscBool          feasible = PETSC_FALSE;
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetSellHipCsr(A, &matrix));
  error = SellHipFactorPlanCreate(&matrix, factor->rows, factor->columns, IsSymmetric(F), &plan, &feasible);
  if (!error && feasible) status = FactorKernels()->create(&plan, &factor->device);
  else factor->host_reason = "a diagonal entry is not stored, or the factor needs 64-bit indices";
  factor->pattern        = SellHipHashPatternOnHost(&matrix);
  factor->entries        = plan.pattern.entries;
  factor->levels         = plan.levels;
  factor->past_shortages = SellHipPastShortages();
  PetscCall(SellHipFactorPlanDestroy(&plan));
  PetscCall(error);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FallBack(Mat F, Mat A, const MatFactorInfo *info)
{
  const Mat_SellHipFactor *factor    = F->spptr;
  PetscFunctionList        functions = ((PetscObject)A)->qlist;
  PetscErrorCode           error;

  PetscFunctionBegin;
  PetscCall(PetscInfo(F, "Falling back to PETSc's factorization, on the host: %s\n", factor->host_reason));
  ((PetscObject)A)->qlist = NULL; /* or F would inherit the composed functions of our type */
  if (IsSymmetric(F)) error = factor->petsc_ops.iccfactorsymbolic(F, A, factor->rows, info);
  else error = factor->petsc_ops.ilufactorsymbolic(F, A, factor->rows, factor->columns, info);
  ((PetscObject)A)->qlist = functions;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorSymbolic_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  Mat_SellHipFactor *factor = F->spptr;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(ReleaseDevice(F));
  PetscCall(KeepOrdering(factor, rows, columns));
  factor->host_reason = HostReason(A, info);
  if (!factor->host_reason) PetscCall(PlanForDevice(F, A));
  if (factor->device) {
    ResetOps(F, NULL); /* PETSc's own would read arrays that it never made */
    MatFactorSetSolveOps_SellHip(F);
    if (IsSymmetric(F)) F->ops->choleskyfactornumeric = MatFactorNumeric_SellHip;
    else F->ops->lufactornumeric = MatFactorNumeric_SellHip;
    PetscCall(PetscLayoutSetUp(F->rmap));
    PetscCall(PetscLayoutSetUp(F->cmap));
    F->preallocated           = PETSC_TRUE;
    F->info.fill_ratio_given  = info->fill;
    F->info.fill_ratio_needed = 1;
    if (IsNarrow(factor)) PetscCall(PetscInfo(F, "Factoring on the device, but %s\n", narrow_advice));
  } else PetscCall(FallBack(F, A, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorGetSolverType_SellHip(Mat F, MatSolverType *type)
{
  PetscFunctionBegin;
  (void)F;
  *type = MATSOLVERSELLHIP;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_SellHip(Mat A, MatFactorType type, Mat *F)
{
  Mat_SellHipFactor *factor;

  PetscFunctionBegin;
  PetscCall(MatGetFactor(A, MATSOLVERPETSC, type, F));
  if (!*F) PetscFunctionReturn(PETSC_SUCCESS); /* PETSc declines Hermitian matrices */
  PetscCall(PetscNew(&factor));
  factor->petsc_ops = *(*F)->ops;
  (*F)->spptr       = factor;
  ResetOps(*F, &factor->petsc_ops);
  PetscCall(PetscFree((*F)->solvertype));
  PetscCall(PetscStrallocpy(MATSOLVERSELLHIP, &(*F)->solvertype));
  PetscCall(PetscObjectComposeFunction((PetscObject)*F, "MatFactorGetSolverType_C", MatFactorGetSolverType_SellHip));
  PetscCall(MatSetVecType(*F, A->defaultvectype));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_Petsc(Mat A, MatFactorType type, Mat *F)
{
  return MatGetFactor(A, MATSOLVERPETSC, type, F);
}

/* The exact name makes it our type's default. The other types keep their own default, but must be served too: a PC
   remembers its solver type when it is given another matrix. */
PetscErrorCode MatSolverTypeRegister_SellHip(void)
{
  const MatType types[]           = {MATSEQAIJSELLHIP, MATSEQAIJ};
  const MatType others_with_ilu[] = {MATSEQBAIJ, MATCONSTANTDIAGONAL, MATSEQDENSE};
  const MatType others_with_icc[] = {MATSEQBAIJ, MATCONSTANTDIAGONAL, MATSEQSBAIJ};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(types); i++) {
    PetscCall(MatSolverTypeRegister(MATSOLVERSELLHIP, types[i], MAT_FACTOR_ILU, MatGetFactor_SellHip));
    PetscCall(MatSolverTypeRegister(MATSOLVERSELLHIP, types[i], MAT_FACTOR_ICC, MatGetFactor_SellHip));
  }
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(others_with_ilu); i++) {
    PetscCall(MatSolverTypeRegister(MATSOLVERSELLHIP, others_with_ilu[i], MAT_FACTOR_ILU, MatGetFactor_Petsc));
    PetscCall(MatSolverTypeRegister(MATSOLVERSELLHIP, others_with_icc[i], MAT_FACTOR_ICC, MatGetFactor_Petsc));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
