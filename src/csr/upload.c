#include "csr/upload.h"

#include "device/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  SellHipIndex column, entry;
} Entry;

static size_t IndexBytes(int64_t count)
{
  return (size_t)count * sizeof(SellHipIndex);
}

static size_t ValueBytes(int64_t count)
{
  return (size_t)count * sizeof(SellHipScalar);
}

static SellHipStatus NoRoomToSort(const SellHipCsrView *host)
{
  return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host has no room to sort the %lld entries of a matrix",
                     (long long)host->entries);
}

static int CompareColumns(const void *a, const void *b)
{
  const SellHipIndex left = ((const Entry *)a)->column, right = ((const Entry *)b)->column;

  return (left > right) - (left < right);
}

SellHipStatus SellHipSortedPatternCreate(const SellHipCsrView *host, SellHipSortedPattern *sorted)
{
  Entry *const        entries = malloc(((size_t)host->entries + 1) * sizeof(*entries));
  SellHipIndex *const place   = entries ? malloc(IndexBytes(2 * (int64_t)host->entries + host->rows + 1)) : NULL;
  SellHipIndex       *column, *row_start, count = 0;

  if (!place) {
    free(entries);
    return NoRoomToSort(host);
  }
  column       = place + host->entries;
  row_start    = column + host->entries;
  row_start[0] = 0;
  for (SellHipIndex row = 0; row < host->rows; row++) {
    const SellHipIndex first = host->row_start[row], end = host->row_start[row + 1];

    for (SellHipIndex k = first; k < end; k++) entries[k] = (Entry){host->column[k], k};
    qsort(entries + first, (size_t)(end - first), sizeof(*entries), CompareColumns);
    for (SellHipIndex k = first; k < end; k++) {
      if (k == first || entries[k].column != entries[k - 1].column) column[count++] = entries[k].column;
      place[entries[k].entry] = count - 1;
    }
    row_start[row + 1] = count;
  }
  free(entries);
  *sorted = (SellHipSortedPattern){{host->rows, host->columns, count, row_start, column, NULL}, place};
  return SELLHIP_OK;
}

void SellHipSortedPatternDestroy(SellHipSortedPattern *sorted)
{
  free(sorted->place);
  *sorted = (SellHipSortedPattern){0};
}

void SellHipSortValues(const SellHipCsrView *host, const SellHipSortedPattern *sorted, SellHipScalar value[])
{
  memset(value, 0, ValueBytes(sorted->pattern.entries));
  for (SellHipIndex k = 0; k < host->entries; k++) value[sorted->place[k]] += host->value[k];
}

static SellHipStatus UploadAndSurvey(const SellHipCsrView *host, SellHipCsr *matrix, SellHipCsrSurvey *survey)
{
  SellHipTry(SellHipBufferFromHost(host->row_start, IndexBytes((int64_t)host->rows + 1), &matrix->row_start));
  SellHipTry(SellHipBufferFromHost(host->column, IndexBytes(host->entries), &matrix->column));
  return SellHipCsrTakeSurvey(matrix, survey);
}

SellHipStatus SellHipCsrUploadPattern(const SellHipCsrView *host, uint64_t *hash, SellHipSortedPattern *sorted,
                                      SellHipCsr **matrix)
{
  SellHipCsrSurvey survey = {0};
  SellHipStatus    status;

  SellHipTry(SellHipCsrCreate(host->rows, host->columns, host->entries, matrix));
  status = UploadAndSurvey(host, *matrix, &survey);
  *hash  = survey.hash;
  if (status || survey.disorder) SellHipCsrRelease(matrix);
  if (status || !survey.disorder) return status;
  SellHipTry(SellHipSortedPatternCreate(host, sorted));
  return SellHipCsrCreateCopy(&sorted->pattern, matrix);
}

SellHipStatus SellHipCsrUploadValues(const SellHipCsrView *host, const SellHipSortedPattern *sorted,
                                     SellHipBuffer *value)
{
  const size_t   bytes = ValueBytes(sorted->pattern.entries);
  SellHipScalar *in_order;
  SellHipStatus  status;

  if (!sorted->place) return SellHipBufferFromHost(host->value, ValueBytes(host->entries), value);
  in_order = malloc(bytes);
  if (!in_order) return NoRoomToSort(host);
  SellHipSortValues(host, sorted, in_order);
  status = (*value ? SellHipBufferFromHost : SellHipBufferCreateCopy)(in_order, bytes, value);
  free(in_order);
  return status;
}

SellHipStatus SellHipCsrCreateCopy(const SellHipCsrView *host, SellHipCsr **matrix)
{
  SellHipStatus status;

  SellHipTry(SellHipCsrCreate(host->rows, host->columns, host->entries, matrix));
  status = SellHipBufferCreateCopy(host->row_start, IndexBytes((int64_t)host->rows + 1), &(*matrix)->row_start);
  if (!status) status = SellHipBufferCreateCopy(host->column, IndexBytes(host->entries), &(*matrix)->column);
  if (!status && host->value)
    status = SellHipBufferCreateCopy(host->value, ValueBytes(host->entries), &(*matrix)->value);
  if (status) SellHipCsrRelease(matrix);
  return status;
}
