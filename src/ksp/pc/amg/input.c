#include "ksp/pc/amg/input.h"

#include "comm/patience.h"
#include "comm/shortage.h"
#include "ksp/pc/amg/matrix.h"

#include <petsc/private/matimpl.h>

enum { SAMPLED_ENTRIES = 1 << 17 };

static PetscErrorCode CheckMatrix(Mat A)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)A);
  PetscBool      is_aij, is_congruent;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)A, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  PetscCheck(is_aij, comm, PETSC_ERR_SUP,
             "sellhipamg needs a matrix of type sellhip or aij, not %s. Convert it with MatConvert(), or give "
             "KSPSetOperators() an assembled second matrix",
             ((PetscObject)A)->type_name);
  PetscCheck(A->assembled, comm, PETSC_ERR_ARG_WRONGSTATE,
             "sellhipamg needs an assembled matrix. Call MatAssemblyEnd()");
  PetscCheck(A->rmap->N == A->cmap->N, comm, PETSC_ERR_ARG_SIZ,
             "sellhipamg needs a square matrix, not one of %" PetscInt_FMT " by %" PetscInt_FMT
             ". For least squares, precondition with the matrix of the normal equations",
             A->rmap->N, A->cmap->N);
  PetscCall(PetscLayoutCompare(A->rmap, A->cmap, &is_congruent));
  PetscCheck(
      is_congruent, comm, PETSC_ERR_ARG_SIZ,
      "sellhipamg needs rows and columns that are split alike over the ranks. Give MatSetSizes() equal local sizes");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Upload(AmgInput *input)
{
  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  if (input->has_new_pattern) PetscCall(OperandLoadPattern(input->operand));
  PetscCall(OperandLoadValues(input->operand));
  OperandEmptyMirrors(input->operand);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. Units that change between two ranks show only in the couplings across. */
static PetscErrorCode FetchOutward(AmgInput *input, SellHipBlock *ghosts)
{
  const SellHipParallelCsr *A    = OperandGetCsr(input->operand);
  AmgSurvey                 step = {.outward = {.row_stride = 2, .column_stride = 1}};
  SellHipStatus             status;

  PetscFunctionBegin;
  if (input->has_new_pattern && A->column_layout->size > 1)
    PetscCall(SellHipHaloUpdate(A->column_layout, A->ghost_count, A->ghost_column, &input->halo));
  if (!SellHipHaloHasNeighbours(input->halo)) PetscFunctionReturn(PETSC_SUCCESS);
  status = AmgReadRows(A, A->rows, &step.A);
  if (!status) status = SellHipAllocateArray(2 * (int64_t)A->row_layout->n, &step.outward.array);
  if (!status) status = AmgForRows(AmgMeasureOutward, &step, step.A.csr);
  PetscCall(SellHipHaloFetchBegin(input->halo, 2, step.outward, &status));
  PetscCall(SellHipHaloFetchEnd(input->halo, ghosts, &status));
  SellHipRelease(step.outward.array);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus Survey(AmgInput *input, SellHipBlock ghosts_outward, AmgFindings *found)
{
  const SellHipParallelCsr *A    = OperandGetCsr(input->operand);
  const PetscInt            rows = A->row_layout->n;
  AmgSurvey     step    = {.sample_stride = SellHipMax(SellHipMin(A->rows->entries / SAMPLED_ENTRIES, rows), 1)};
  const int64_t samples = rows / step.sample_stride;
  SellHipStatus status;

  step.ghosts_outward = ghosts_outward;
  SellHipTry(AmgReadRows(A, A->rows, &step.A));
  SellHipTry(SellHipBufferUse(input->signature, &step.old_signature));
  SellHipTry(SellHipBufferProvide(rows, &input->latest_signature, &step.signature));
  SellHipTry(SellHipAllocateArray(1, &step.findings));
  status = SellHipZero(step.findings, sizeof(*found));
  if (!status) status = AmgForRows(AmgSurveyRow, &step, step.A.csr);
  if (!status) status = AmgKernels()->AmgSampleRow(&step, samples, step.A.csr.entries / step.sample_stride);
  if (!status) status = AmgKernels()->AmgSampleCouplings(&step, samples, step.A.csr.entries / step.sample_stride);
  if (!status) status = SellHipDownload(found, step.findings, sizeof(*found));
  SellHipRelease(step.findings);
  return status;
}

static PetscErrorCode CheckValues(PetscLayout layout, const AmgFindings *found)
{
  PetscInt row[] = {found->not_finite ? layout->rend - (PetscInt)found->not_finite : layout->N,
                    found->zero_diagonal ? layout->rend - (PetscInt)found->zero_diagonal : layout->N};

  PetscFunctionBegin;
  PetscCall(SellHipReducePatiently(row, 2, MPIU_INT, MPI_MIN, layout->comm));
  PetscCheck(row[0] == layout->N, layout->comm, PETSC_ERR_FP,
             "sellhipamg found a NaN or an infinity in row %" PetscInt_FMT ". Check the assembly, as with -fp_trap",
             row[0]);
  PetscCheck(
      row[1] == layout->N, layout->comm, PETSC_ERR_MAT_LU_ZRPVT,
      "sellhipamg found a zero on the diagonal in row %" PetscInt_FMT
      ". Put 1 there if the row is unused. For a saddle point, use -pc_type fieldsplit, and sellhipamg on a block",
      row[1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A few rows in units far from their neighbours' do as much harm as many that differ a little. */
static PetscBool NeedsRowScaling(const AmgFindings *all)
{
  return (PetscBool)((all->asymmetry > all->couplings / 10 && all->scaled_asymmetry < all->asymmetry / 2) ||
                     all->scaled_lopsided < all->lopsided / 2);
}

/* Interpolation that was made for large row sums, as with a short time step, is too small for lesser ones. */
static PetscErrorCode Judge(AmgInput *input, PetscLayout layout, AmgFindings all)
{
  AmgCount asymmetry;

  PetscFunctionBegin;
  PetscCall(
      SellHipReducePatiently(&all, sizeof(all) / sizeof(AmgCount), MPI_UNSIGNED_LONG_LONG, MPI_SUM, layout->comm));
  input->latest_cancelled_bits = all.rows ? (double)all.cancelled_bits / (double)all.rows : 0;
  input->has_new_character     = (PetscBool)(all.changed_rows > (AmgCount)layout->N / 1000 ||
                                         input->latest_cancelled_bits > input->cancelled_bits + 2);
  input->needs_row_scaling     = NeedsRowScaling(&all);
  input->has_complex_phases    = (PetscBool)(all.not_real > all.couplings / 2);
  input->has_contrary_signs    = (PetscBool)(all.contrary > all.rows / 14);
  asymmetry                    = all.one_way + (input->needs_row_scaling ? all.scaled_asymmetry : all.asymmetry);
  input->is_hermitian          = (PetscBool)(asymmetry <= all.couplings / 20);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(AmgInput *input, Mat matrix)
{
  const MPI_Comm comm           = PetscObjectComm((PetscObject)matrix);
  PetscBool      has_changed    = PETSC_TRUE;
  SellHipBlock   ghosts_outward = {0};
  AmgFindings    found;
  int            anywhere;

  PetscFunctionBegin;
  PetscCall(CheckMatrix(matrix));
  if (matrix == input->matrix) PetscCall(OperandLook(input->operand, &has_changed));
  anywhere = has_changed;
  PetscCall(SellHipReducePatiently(&anywhere, 1, MPI_INT, MPI_LOR, comm));
  if (anywhere) {
    PetscCall(AmgInputDestroy(input));
    PetscCall(OperandCreate(matrix, &input->operand));
    input->matrix = matrix;
  }
  input->has_new_pattern = (PetscBool)anywhere;
  PetscCall(SellHipShareFailure(comm, Upload(input)));
  PetscCall(FetchOutward(input, &ghosts_outward));
  SellHipCall(Survey(input, ghosts_outward, &found));
  PetscCall(CheckValues(matrix->rmap, &found));
  PetscCall(Judge(input, matrix->rmap, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgInputLoad(AmgInput *input, Mat matrix)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  error = Load(input, matrix);
  if (error) PetscCall(AmgInputDestroy(input));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void AmgInputKeepSignature(AmgInput *input)
{
  SellHipBufferRelease(&input->signature);
  input->signature        = input->latest_signature;
  input->latest_signature = NULL;
  input->cancelled_bits   = input->latest_cancelled_bits;
}

PetscErrorCode AmgInputDestroy(AmgInput *input)
{
  PetscFunctionBegin;
  SellHipBufferRelease(&input->signature);
  SellHipBufferRelease(&input->latest_signature);
  PetscCall(SellHipHaloDestroy(&input->halo));
  PetscCall(OperandDestroy(&input->operand));
  *input = (AmgInput){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
