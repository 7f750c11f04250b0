#include "csr/csr.h"

#include "device/bulk.h"
#include "device/memory.h"

static SellHipStatus StageArray(const void *host, size_t bytes, const void **device)
{
  if (!host) return SELLHIP_OK;
  SellHipTry(SellHipAllocate(bytes, (void **)device));
  return SellHipBulkUpload((void *)*device, host, bytes);
}

SellHipStatus SellHipCsrStage(const SellHipCsrView *host, SellHipCsrView *device)
{
  const size_t  starts = (size_t)host->rows + 1, entries = (size_t)host->entries;
  SellHipStatus status;

  if (SellHipDeviceIsHost()) {
    *device = *host;
    return SELLHIP_OK;
  }
  *device = (SellHipCsrView){.rows = host->rows, .columns = host->columns, .entries = host->entries};
  status  = StageArray(host->row_start, starts * sizeof(SellHipIndex), (const void **)&device->row_start);
  if (!status) status = StageArray(host->column, entries * sizeof(SellHipIndex), (const void **)&device->column);
  if (!status) status = StageArray(host->value, entries * sizeof(SellHipScalar), (const void **)&device->value);
  if (status) SellHipCsrUnstage(device);
  return status;
}

void SellHipCsrUnstage(SellHipCsrView *device)
{
  if (!SellHipDeviceIsHost()) {
    SellHipRelease((void *)device->row_start);
    SellHipRelease((void *)device->column);
    SellHipRelease((void *)device->value);
  }
  *device = (SellHipCsrView){0};
}
