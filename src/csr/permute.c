#include "csr/permute.h"

#include "device/memory.h"

static const SellHipCsrKernels *Kernels(void)
{
  return SellHipDeviceCurrent()->backend->csr;
}

SellHipStatus SellHipTransposeCreate(const SellHipCsr *original, SellHipTranspose *transpose)
{
  SellHipCsrView   from;
  SellHipCsrArrays to;
  SellHipIndex    *source;

  SellHipTry(SellHipCsrRead(original, &from));
  SellHipTry(SellHipCsrCreate(from.columns, from.rows, from.entries, &transpose->matrix));
  SellHipTry(SellHipCsrWrite(transpose->matrix, SELLHIP_CSR_PATTERN, &to));
  SellHipTry(SellHipBufferCreateArray(from.entries, &transpose->source, &source));
  return Kernels()->transpose(&from, to.row_start, to.column, source);
}

SellHipStatus SellHipTransposeSetValues(SellHipTranspose *transpose, const SellHipCsr *original)
{
  SellHipCsrView      from;
  SellHipCsrArrays    to;
  const SellHipIndex *source;

  SellHipTry(SellHipCsrRead(original, &from));
  SellHipTry(SellHipCsrWrite(transpose->matrix, SELLHIP_CSR_VALUES, &to));
  SellHipTry(SellHipBufferUse(transpose->source, &source));
  return Kernels()->gather(from.entries, source, from.value, to.value);
}

void SellHipTransposeDestroy(SellHipTranspose *transpose)
{
  SellHipCsrRelease(&transpose->matrix);
  SellHipBufferRelease(&transpose->source);
}

SellHipStatus SellHipCsrRenumberColumns(const SellHipCsr *original, SellHipIndex columns, const SellHipIndex table[],
                                        SellHipIndex offset, SellHipCsr **result)
{
  SellHipBuffer       lookup = NULL;
  const SellHipIndex *on_device;
  SellHipCsrView      from;
  SellHipCsrArrays    to;
  SellHipStatus       status;

  SellHipTry(SellHipCsrRead(original, &from));
  SellHipTry(SellHipCsrCreateLike(original, result));
  (*result)->columns = columns;
  if (!table && !offset) return SELLHIP_OK;
  SellHipBufferRelease(&(*result)->column);
  SellHipTry(SellHipCsrWrite(*result, SELLHIP_CSR_COLUMNS, &to));
  status = SellHipBufferFromHost(table, table ? (size_t)from.columns * sizeof(*table) : 0, &lookup);
  if (!status) status = SellHipBufferUse(lookup, &on_device);
  if (!status) status = Kernels()->renumber(from.entries, from.column, on_device, offset, to.column);
  SellHipBufferRelease(&lookup);
  return status;
}

/* Copies an item of `size` bytes for each entry. */
static SellHipStatus InsertEntries(const SellHipInsertion *insertion, size_t size, const void *outer, const void *inner,
                                   void *to)
{
  const size_t before = size * (size_t)insertion->entries_before, middle = size * (size_t)insertion->inner->entries;
  const size_t after = size * (size_t)insertion->outer->entries - before;

  SellHipTry(SellHipCopy(to, outer, before));
  if (middle) SellHipTry(SellHipCopy((char *)to + before, inner, middle));
  return after ? SellHipCopy((char *)to + before + middle, (const char *)outer + before, after) : SELLHIP_OK;
}

SellHipStatus SellHipCsrInsertPattern(const SellHipInsertion *insertion, SellHipCsr **result)
{
  const SellHipIndex before = insertion->rows_before;
  SellHipCsrView     outer, inner;
  SellHipCsrArrays   to;

  SellHipTry(SellHipCsrRead(insertion->outer, &outer));
  SellHipTry(SellHipCsrRead(insertion->inner, &inner));
  if (inner.entries > SELLHIP_INDEX_MAX - outer.entries) return SellHipTooManyEntries();
  SellHipTry(SellHipCsrCreate(outer.rows + inner.rows, inner.columns, outer.entries + inner.entries, result));
  SellHipTry(SellHipCsrWrite(*result, SELLHIP_CSR_PATTERN, &to));
  SellHipTry(Kernels()->renumber(before, outer.row_start, NULL, 0, to.row_start));
  SellHipTry(Kernels()->renumber(inner.rows, inner.row_start, NULL, insertion->entries_before, to.row_start + before));
  SellHipTry(Kernels()->renumber((int64_t)outer.rows - before + 1, outer.row_start + before, NULL, inner.entries,
                                 to.row_start + before + inner.rows));
  return InsertEntries(insertion, sizeof(*to.column), outer.column, inner.column, to.column);
}

SellHipStatus SellHipCsrInsertValues(const SellHipInsertion *insertion, SellHipCsr *result)
{
  SellHipCsrView   outer, inner;
  SellHipCsrArrays to;

  SellHipTry(SellHipCsrRead(insertion->outer, &outer));
  SellHipTry(SellHipCsrRead(insertion->inner, &inner));
  SellHipTry(SellHipCsrWrite(result, SELLHIP_CSR_VALUES, &to));
  return InsertEntries(insertion, sizeof(*to.value), outer.value, inner.value, to.value);
}
