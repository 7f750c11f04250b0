#include "smooth/blocks.h"

#include "device/memory.h"
#include "smooth/kernels.h"

#include <stdlib.h>

static SellHipStatus UploadLists(SellHipBlocks *blocks, const SellHipIndex *sizes, SellHipIndex *block_of_row,
                                 SellHipIndex *first_row, int64_t *first_entry)
{
  const size_t rows = (size_t)blocks->rows, starts = (size_t)blocks->count + 1;

  first_row[0] = first_entry[0] = 0;
  for (SellHipIndex b = 0; b < blocks->count; b++) {
    first_row[b + 1]   = first_row[b] + sizes[b];
    first_entry[b + 1] = first_entry[b] + (int64_t)sizes[b] * sizes[b];
    for (SellHipIndex row = first_row[b]; row < first_row[b + 1]; row++) block_of_row[row] = b;
  }
  SellHipTry(SellHipBufferCreateCopy(block_of_row, rows * sizeof(*block_of_row), &blocks->block_of_row));
  SellHipTry(SellHipBufferCreateCopy(first_row, starts * sizeof(*first_row), &blocks->first_row));
  return SellHipBufferCreateCopy(first_entry, starts * sizeof(*first_entry), &blocks->first_entry);
}

SellHipStatus SellHipBlocksCreate(SellHipIndex count, SellHipIndex size, const SellHipIndex *sizes,
                                  SellHipBlocks *blocks)
{
  const size_t  starts = (size_t)count + 1;
  SellHipIndex *indices;
  int64_t      *first_entry;
  SellHipStatus status;

  if (!sizes || !count) {
    *blocks = (SellHipBlocks){.rows        = count * size,
                              .count       = count,
                              .smallest    = size,
                              .largest     = size,
                              .entry_count = (int64_t)count * size * size};
    return SELLHIP_OK;
  }
  *blocks = (SellHipBlocks){.count = count, .smallest = sizes[0]};
  for (SellHipIndex b = 0; b < count; b++) {
    blocks->rows += sizes[b];
    blocks->entry_count += (int64_t)sizes[b] * sizes[b];
    blocks->smallest = (SellHipIndex)SellHipMin(blocks->smallest, sizes[b]);
    blocks->largest  = (SellHipIndex)SellHipMax(blocks->largest, sizes[b]);
  }
  if (blocks->smallest == blocks->largest) return SELLHIP_OK;
  indices     = malloc((starts + (size_t)blocks->rows) * sizeof(*indices));
  first_entry = malloc(starts * sizeof(*first_entry));
  status      = indices && first_entry ? UploadLists(blocks, sizes, indices + starts, indices, first_entry)
                                       : SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host is out of memory");
  free(indices);
  free(first_entry);
  return status;
}

void SellHipBlocksDestroy(SellHipBlocks *blocks)
{
  SellHipBufferRelease(&blocks->block_of_row);
  SellHipBufferRelease(&blocks->first_row);
  SellHipBufferRelease(&blocks->first_entry);
  SellHipBufferRelease(&blocks->entries);
  *blocks = (SellHipBlocks){0};
}

static SellHipStatus Use(const SellHipBlocks *blocks, SellHipBlocksView *view)
{
  *view = (SellHipBlocksView){.rows = blocks->rows, .count = blocks->count, .size = blocks->largest};
  SellHipTry(SellHipBufferUse(blocks->block_of_row, &view->block_of_row));
  SellHipTry(SellHipBufferUse(blocks->first_row, &view->first_row));
  SellHipTry(SellHipBufferUse(blocks->first_entry, &view->first_entry));
  return SellHipBufferUse(blocks->entries, &view->entries);
}

SellHipStatus SellHipBlocksUpload(SellHipBlocks *blocks, const SellHipScalar *entries)
{
  SellHipBufferRelease(&blocks->entries);
  return SellHipBufferCreateCopy(entries, (size_t)blocks->entry_count * sizeof(*entries), &blocks->entries);
}

SellHipStatus SellHipBlocksInvert(SellHipBlocks *blocks, const SellHipCsr *matrix, bool *are_sound)
{
  SellHipBlocksView view;
  SellHipCsrView    csr;
  SellHipIndex     *work, doubt = 0; /* the doubt on the device, and then the swaps */
  SellHipStatus     status;

  SellHipTry(SellHipBufferProvide(blocks->entry_count, &blocks->entries, &view.entries));
  SellHipTry(Use(blocks, &view));
  SellHipTry(SellHipCsrRead(matrix, &csr));
  SellHipTry(SellHipAllocateArray((size_t)blocks->rows + 1, &work));
  status = SellHipZero(work, sizeof(*work));
  if (!status) status = SellHipDeviceCurrent()->backend->blocks->invert(&csr, &view, work + 1, work);
  if (!status) status = SellHipDownload(&doubt, work, sizeof(doubt));
  SellHipRelease(work);
  *are_sound = !status && !doubt;
  return status;
}

SellHipStatus SellHipBlocksMultiply(const SellHipBlocks *blocks, bool transposed, const SellHipScalar *x,
                                    SellHipScalar *y)
{
  SellHipBlocksView view;

  SellHipTry(Use(blocks, &view));
  return SellHipDeviceCurrent()->backend->blocks->multiply(&view, transposed, x, y);
}
