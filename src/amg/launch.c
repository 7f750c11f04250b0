#include "amg/launch.h"

#include "csr/permute.h"

SellHipStatus AmgStartCounting(SellHipIndex rows, SellHipIndex columns, SellHipCsr **matrix, SellHipCsrArrays *arrays)
{
  SellHipTry(SellHipCsrCreate(rows, columns, 0, matrix));
  return SellHipCsrWrite(*matrix, SELLHIP_CSR_ROW_STARTS, arrays);
}

SellHipStatus AmgPlaceRows(SellHipCsr *matrix, SellHipCsrArrays *arrays)
{
  SellHipTry(AmgKernels()->scan(arrays->row_start, matrix->rows));
  SellHipTry(SellHipDownload(&matrix->entries, arrays->row_start + matrix->rows, sizeof(matrix->entries)));
  return SellHipCsrWrite(matrix, SELLHIP_CSR_PATTERN | SELLHIP_CSR_VALUES, arrays);
}

SellHipStatus AmgCreateFullRows(SellHipIndex rows, SellHipIndex columns, AmgFullRows *pattern, SellHipCsr **matrix)
{
  if (rows && pattern->length > SELLHIP_INDEX_MAX / rows) return SellHipTooManyEntries();
  SellHipTry(SellHipCsrCreate(rows, columns, rows * pattern->length, matrix));
  SellHipTry(SellHipCsrWrite(*matrix, SELLHIP_CSR_PATTERN | SELLHIP_CSR_VALUES, &pattern->to));
  SellHipTry(SellHipZero(pattern->to.row_start, sizeof(SellHipIndex)));
  return AmgForItems(AmgListFullRows, pattern, (*matrix)->entries);
}

SellHipStatus AmgConjugate(int64_t count, SellHipScalar *values)
{
  if (sizeof(SellHipScalar) == sizeof(SellHipReal)) return SELLHIP_OK;
  return AmgForItems(AmgConjugateValue, &(AmgValues){.full = values}, count);
}

SellHipStatus AmgCreateAdjoint(const SellHipCsr *matrix, SellHipCsr **adjoint)
{
  SellHipTranspose transpose = {0};
  SellHipScalar   *values;
  SellHipStatus    status = SellHipTransposeCreate(matrix, &transpose);

  if (!status) status = SellHipTransposeSetValues(&transpose, matrix);
  if (!status) status = SellHipBufferUse(transpose.matrix->value, &values);
  if (!status) status = AmgConjugate(matrix->entries, values);
  *adjoint = status ? NULL : SellHipCsrShare(transpose.matrix);
  SellHipTransposeDestroy(&transpose);
  return status;
}

SellHipStatus AmgUnshare(size_t bytes, SellHipBuffer *buffer)
{
  SellHipBuffer shared = *buffer;
  void         *from, *to;
  SellHipStatus status = SellHipBufferCreate(bytes, buffer, &to);

  if (!status) status = SellHipBufferUse(shared, &from);
  if (!status) status = SellHipCopy(to, from, bytes);
  SellHipBufferRelease(&shared);
  return status;
}

SellHipStatus AmgProvideZeros(size_t bytes, SellHipBuffer *buffer, void *address)
{
  char *memory;

  SellHipTry(SellHipBufferProvide(bytes, buffer, &memory));
  memcpy(address, &memory, sizeof(memory));
  return SellHipZero(memory, bytes);
}

size_t AmgBytes(const SellHipCsr *matrix)
{
  if (!matrix) return 0;
  return ((size_t)matrix->rows + 1 + (size_t)matrix->entries) * sizeof(SellHipIndex) +
         (matrix->value ? (size_t)matrix->entries * sizeof(SellHipScalar) : 0);
}
