#include "csr/csr.h"

#include "device/memory.h"

#include <stdlib.h>

SellHipStatus SellHipCsrCreate(SellHipIndex rows, SellHipIndex columns, SellHipIndex entries, SellHipCsr **matrix)
{
  *matrix = malloc(sizeof(**matrix));
  if (!*matrix) return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host is out of memory");
  **matrix = (SellHipCsr){.rows = rows, .columns = columns, .entries = entries, .references = 1};
  return SELLHIP_OK;
}

SellHipStatus SellHipCsrCreateLike(const SellHipCsr *model, SellHipCsr **matrix)
{
  SellHipTry(SellHipCsrCreate(model->rows, model->columns, model->entries, matrix));
  (*matrix)->row_start = SellHipBufferShare(model->row_start);
  (*matrix)->column    = SellHipBufferShare(model->column);
  return SELLHIP_OK;
}

SellHipCsr *SellHipCsrShare(SellHipCsr *matrix)
{
  if (matrix) matrix->references++;
  return matrix;
}

void SellHipCsrRelease(SellHipCsr **matrix)
{
  SellHipCsr *const released = *matrix;

  *matrix = NULL;
  if (!released || --released->references > 0) return;
  if (released->weak_reference) *released->weak_reference = NULL;
  SellHipBufferRelease(&released->row_start);
  SellHipBufferRelease(&released->column);
  SellHipBufferRelease(&released->value);
  free(released);
}

void SellHipCsrReleaseIfMirrored(SellHipCsr **matrix)
{
  if (*matrix && ((*matrix)->has_mirror || !(*matrix)->weak_reference)) SellHipCsrRelease(matrix);
}

SellHipStatus SellHipCsrRead(const SellHipCsr *matrix, SellHipCsrView *view)
{
  *view = (SellHipCsrView){.rows = matrix->rows, .columns = matrix->columns, .entries = matrix->entries};
  SellHipTry(SellHipBufferUse(matrix->row_start, &view->row_start));
  SellHipTry(SellHipBufferUse(matrix->column, &view->column));
  return SellHipBufferUse(matrix->value, &view->value);
}

SellHipStatus SellHipCsrWrite(SellHipCsr *matrix, int parts, SellHipCsrArrays *arrays)
{
  const int64_t starts = parts & SELLHIP_CSR_ROW_STARTS ? (int64_t)matrix->rows + 1 : 0;

  SellHipTry(SellHipBufferProvide(starts, &matrix->row_start, &arrays->row_start));
  SellHipTry(SellHipBufferProvide(parts & SELLHIP_CSR_VALUES ? matrix->entries : 0, &matrix->value, &arrays->value));
  return SellHipBufferProvide(parts & SELLHIP_CSR_COLUMNS ? matrix->entries : 0, &matrix->column, &arrays->column);
}

SellHipStatus SellHipCsrTakeSurvey(SellHipCsr *matrix, SellHipCsrSurvey *survey)
{
  SellHipCsrView view;

  SellHipTry(SellHipCsrRead(matrix, &view));
  SellHipTry(SellHipDeviceCurrent()->backend->csr->survey(&view, survey));
  matrix->nonempty_rows = (SellHipIndex)survey->nonempty_rows;
  return SELLHIP_OK;
}

void SellHipCsrShareValues(SellHipCsr *matrix, const SellHipCsr *other)
{
  const SellHipBuffer value = SellHipBufferShare(other->value);

  SellHipBufferRelease(&matrix->value);
  matrix->value = value;
}

void SellHipCsrFollow(const SellHipCsr *matrix, const SellHipCsrView *host)
{
  SellHipBufferFollow(matrix->row_start, host->row_start);
  SellHipBufferFollow(matrix->column, host->column);
  SellHipBufferFollow(matrix->value, host->value);
}

SellHipStatus SellHipTooManyEntries(void)
{
  return SellHipFail(SELLHIP_TOO_LARGE, "A rank's rows have too many entries for 32-bit indices. Use more ranks, or a "
                                        "PETSc with 64-bit indices (--with-64-bit-indices)");
}
