/* The factor Mat: its life, and which factorisations the device takes. */
#include "mat/impls/sell/factor/factorimpl.h"

#include "mat/impls/sell/factor/multicolor.h"
#include "mat/impls/sell/factor/plan.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"

static PetscErrorCode MatFactorSymbolic_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info);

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
    PetscCall(PetscViewerASCIIPrintf(viewer, "triangular solves on the device by %s, in %" PetscInt_FMT " levels\n",
                                     factor->by_vendor ? libraries[SellHipDeviceCurrent()->kind] : "sellhip",
                                     factor->shape.levels));
    if (factor->shape.largest_node > 1 && !factor->by_vendor)
      PetscCall(
          PetscViewerASCIIPrintf(viewer, "nodes of up to %d rows are solved together\n", factor->shape.largest_node));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Runs `work` with the device's copies of A. Those of another type than ours last only as long. */
static PetscErrorCode WithCopies(PetscErrorCode (*work)(Mat, Mat, const MatFactorInfo *, SellHipCopies *), Mat F, Mat A,
                                 const MatFactorInfo *info)
{
  SellHipCopies  temporary = {0}, *copies = &temporary;
  SellHipCsrView host = {0};
  PetscBool      is_sellhip;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (is_sellhip) PetscCall(MatSeqSellHipGetCopies(A, &copies));
  else {
    PetscCall(MatSeqAIJGetHostCsr(A, &host));
    SellHipCopiesNoteChange(copies, &host, SELLHIP_ANY_CHANGE);
  }
  PetscCall(SellHipCheckHasValues(&copies->host));
  error = work(F, A, info, copies);
  SellHipCopiesDestroy(&temporary);
  SellHipCsrReleaseIfMirrored(&((Mat_SellHipFactor *)F->spptr)->matrix);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* This may be any matrix, and some changes of pattern escape PETSc's nonzero state. */
static bool HasPlannedPattern(const Mat_SellHipFactor *factor, const SellHipCopies *copies)
{
  return copies->pattern_id == factor->pattern_id || SellHipHashPatternOnHost(&copies->host) == factor->pattern_hash;
}

static PetscErrorCode Eliminate(Mat F, Mat A, const MatFactorInfo *info, SellHipCopies *copies)
{
  Mat_SellHipFactor *factor = F->spptr;
  SellHipBuffer      value  = NULL;
  PetscErrorCode     error;

  PetscFunctionBegin;
  if (!HasPlannedPattern(factor, copies)) {
    PetscCall(PetscInfo(F, "The pattern has changed since the symbolic factorization, which is repeated\n"));
    PetscCall(MatFactorSymbolic_SellHip(F, A, factor->rows, factor->columns, info));
    PetscCall((*NumericMethod(F))(F, A, info));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (factor->is_unsorted && !copies->sorted.place)
    SellHipCall(SellHipSortedPatternCreate(&copies->host, &copies->sorted));
  SellHipCall(SellHipCopiesGetValues(copies, &value));
  error = MatFactorWithShifts_SellHip(F, A, info, &copies->host, value);
  SellHipBufferRelease(&value);
  PetscCall(error);
  if (!F->factorerrortype) SellHipCall(factor->kernels->prepare(factor->device));
  PetscCall(SellHipLogWait());
  F->assembled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorNumeric_SellHip(Mat F, Mat A, const MatFactorInfo *info)
{
  F->assembled = PETSC_FALSE;
  return WithCopies(Eliminate, F, A, info);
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
  if (factor->device) factor->kernels->destroy(factor->device);
  factor->device = NULL;
  SellHipCsrRelease(&factor->matrix);
  factor->has_solved = PETSC_FALSE;
  F->assembled       = PETSC_FALSE;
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

/* As PETSc counts it: for ICC, between upper triangles. */
static PetscLogDouble FillRatio(Mat F)
{
  const Mat_SellHipFactor *factor   = F->spptr;
  const PetscLogDouble     diagonal = IsSymmetric(F) ? F->rmap->n : 0;

  return (factor->shape.entries + diagonal) / (factor->matrix->entries + diagonal);
}

/* Sets either the device's factor or the reason why there is none. */
static PetscErrorCode PlanForDevice(Mat F, Mat A, const MatFactorInfo *info, SellHipCopies *copies)
{
  Mat_SellHipFactor *factor  = F->spptr;
  SellHipStatus      status  = SELLHIP_OK;
  SellHipPlan        plan    = {0};
  SellHipPlanRequest request = {.rows      = factor->rows,
                                .columns   = factor->columns,
                                .symmetric = IsSymmetric(F),
                                .fill      = (PetscInt)PetscMin(info->levels, (PetscReal)A->rmap->n)};
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(MatGetSolveChoice_SellHip(A, F, &request.choice));
  factor->kernels   = SellHipDeviceCurrent()->backend->factor;
  factor->by_vendor = (PetscBool)(request.choice == SELLHIP_SOLVE_VENDOR);
  SellHipCall(SellHipCopiesGetCsr(copies, &factor->matrix));
  error = SellHipPlanCreate(A, copies, factor->matrix, &request, &plan);
  if (!error && !plan.host_reason)
    status =
        factor->kernels->create(&plan.sweeps, request.symmetric, factor->by_vendor, &factor->device, &factor->shape);
  if (!factor->device) factor->host_reason = plan.host_reason ? plan.host_reason : SELLHIP_TOO_THIN;
  factor->pattern_hash = copies->has_hash ? copies->hash : SellHipHashPatternOnHost(&copies->host);
  factor->pattern_id   = copies->pattern_id;
  factor->is_unsorted  = (PetscBool)(copies->sorted.place != NULL);
  if (factor->device) F->info.fill_ratio_needed = FillRatio(F);
  PetscCall(SellHipPlanDestroy(&plan));
  if (!factor->device) PetscCall(ReleaseDevice(F));
  PetscCall(error);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorSymbolic_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  Mat_SellHipFactor *factor = F->spptr;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(ReleaseDevice(F));
  PetscCall(KeepOrdering(factor, rows, columns));
  factor->host_reason = MatSweepHostReason_SellHip(A);
  if (!factor->host_reason) PetscCall(WithCopies(PlanForDevice, F, A, info));
  if (factor->device) {
    ResetOps(F, NULL); /* PETSc's own would read arrays that it never made */
    MatFactorSetSolveOps_SellHip(F);
    *NumericMethod(F) = MatFactorNumeric_SellHip;
    PetscCall(PetscLayoutSetUp(F->rmap));
    PetscCall(PetscLayoutSetUp(F->cmap));
    F->preallocated          = PETSC_TRUE;
    F->info.fill_ratio_given = info->fill;
    PetscCall(PetscInfo(F, "Factoring on the device, in %" PetscInt_FMT " levels\n", factor->shape.levels));
  } else PetscCall(MatFactorSymbolicOnHost_SellHip(F, A, info));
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
  PetscCall(MatOrderingRegisterMulticolor_SellHip());
  PetscCall(SellHipSolveChoiceShowHelp());
  PetscFunctionReturn(PETSC_SUCCESS);
}
