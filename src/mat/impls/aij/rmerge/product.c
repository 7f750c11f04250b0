#include "mat/impls/aij/rmerge/product.h"

#include "csr/csr.h"
#include "device/memory.h"

#include <stdio.h>

static const SellHipProductKernels *Kernels(const SellHipProduct *product)
{
  const SellHipBackend *backend = SellHipDeviceCurrent()->backend;

  return product->by_vendor ? backend->vendor_product : backend->rmerge;
}

/* The vendor's scratch memory is what runs out first. */
static SellHipStatus SuggestRMerge(const SellHipProduct *product, SellHipStatus status)
{
  char cause[768];

  if (!product->by_vendor || (status != SELLHIP_OUT_OF_MEMORY && status != SELLHIP_UNAVAILABLE)) return status;
  snprintf(cause, sizeof(cause), "%s", SellHipLastFailure());
  return SellHipFail(status, "Algorithm hipsparse failed; try rmerge, which needs far less memory. %s", cause);
}

static double BytesOf(int64_t entries)
{
  return (double)entries * (sizeof(SellHipIndex) + sizeof(SellHipScalar));
}

static SellHipStatus RefuseForMemory(const SellHipCsrView *c, int64_t entries, const char *why)
{
  char cause[768];

  snprintf(cause, sizeof(cause), "%s", why);
  return SellHipFail(
      SELLHIP_OUT_OF_MEMORY, "A product of %lld by %lld has %lld entries on this rank, and needs %.1f MiB. %s",
      (long long)c->rows, (long long)c->columns, (long long)entries, BytesOf(entries) / (1 << 20), cause);
}

/* A GPU refuses the allocation itself. The host would grant it, and kill the program when it is filled. */
static SellHipStatus CheckSize(const SellHipCsrView *c, int64_t entries)
{
  size_t available = SIZE_MAX;

  if (entries > SELLHIP_INDEX_MAX)
    return SellHipFail(SELLHIP_TOO_LARGE,
                       "A product of %lld by %lld has %lld entries on this rank, too many for 32-bit indices. Use more "
                       "ranks, or a PETSc with 64-bit indices (--with-64-bit-indices)",
                       (long long)c->rows, (long long)c->columns, (long long)entries);
  if (SellHipDeviceIsHost()) SellHipTry(SellHipMemoryAvailable(&available));
  if (BytesOf(entries) <= (double)available) return SELLHIP_OK;
  return RefuseForMemory(c, entries,
                         SellHipMemoryGetPolicy()->limit ? "Raise -sellhip_memory_limit"
                                                         : "The host has less. Spread the problem over more nodes");
}

SellHipStatus SellHipProductCount(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b)
{
  SellHipIndex *row_start;

  if (!Kernels(product))
    return SellHipFail(SELLHIP_UNAVAILABLE, "Algorithm hipsparse needs a GPU, and the device is %s. Use rmerge",
                       SellHipDeviceCurrent()->name);
  SellHipTry(SellHipAllocateArray((size_t)a->rows + 1, &row_start));
  product->c = (SellHipCsrView){.rows = a->rows, .columns = b->columns, .row_start = row_start};
  SellHipTry(SuggestRMerge(product, Kernels(product)->count(a, b, row_start, &product->counts, &product->plan)));
  SellHipTry(CheckSize(&product->c, product->counts.entries));
  product->c.entries = (SellHipIndex)product->counts.entries;
  return SELLHIP_OK;
}

SellHipStatus SellHipProductFill(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b,
                                 bool with_values)
{
  SellHipCsrView      *c      = &product->c;
  SellHipStatus        status = SELLHIP_OK;
  SellHipProductOutput output;

  if (!c->value) status = SellHipAllocateArray(c->entries, &c->value);
  if (!c->column && !status) status = SellHipAllocateArray(c->entries, &c->column);
  if (status == SELLHIP_OUT_OF_MEMORY) return RefuseForMemory(c, c->entries, SellHipLastFailure());
  SellHipTry(status);
  output = (SellHipProductOutput){.row_start   = c->row_start,
                                  .column      = (SellHipIndex *)c->column,
                                  .value       = with_values || product->by_vendor ? (SellHipScalar *)c->value : NULL,
                                  .has_columns = product->has_columns};
  SellHipTry(SuggestRMerge(product, Kernels(product)->fill(product->plan, a, b, &output)));
  product->has_columns = true;
  return SELLHIP_OK;
}

void SellHipProductRelease(SellHipProduct *product)
{
  if (product->plan) Kernels(product)->release(product->plan);
  SellHipRelease((void *)product->c.row_start);
  if (!product->is_borrowed) {
    SellHipRelease((void *)product->c.column);
    SellHipRelease((void *)product->c.value);
  }
  *product = (SellHipProduct){.by_vendor = product->by_vendor};
}

const SellHipProductEntries *SellHipGetProductEntries(void)
{
  static const SellHipProductEntries entries = {
      .stage        = SellHipCsrStage,
      .unstage      = SellHipCsrUnstage,
      .count        = SellHipProductCount,
      .fill         = SellHipProductFill,
      .release      = SellHipProductRelease,
      .download     = SellHipDownload,
      .trim_pool    = SellHipMemoryTrim,
      .last_failure = SellHipLastFailure,
  };

  return &entries;
}
