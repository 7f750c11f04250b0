#include "mat/impls/aij/rmerge/product.h"

#include "csr/upload.h"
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

static SellHipStatus RefuseForMemory(const SellHipCsr *c, int64_t entries, const char *why)
{
  char cause[768];

  snprintf(cause, sizeof(cause), "%s", why);
  return SellHipFail(
      SELLHIP_OUT_OF_MEMORY, "A product of %lld by %lld has %lld entries on this rank, and needs %.1f MiB. %s",
      (long long)c->rows, (long long)c->columns, (long long)entries, BytesOf(entries) / (1 << 20), cause);
}

/* A GPU refuses the allocation itself. The host would grant it, and kill the program when it is filled. */
static SellHipStatus CheckSize(const SellHipCsr *c, int64_t entries)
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

SellHipStatus SellHipProductCount(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b)
{
  SellHipCsrView   left, right;
  SellHipCsrArrays c;

  if (!Kernels(product))
    return SellHipFail(SELLHIP_UNAVAILABLE, "Algorithm hipsparse needs a GPU, and the device is %s. Use rmerge",
                       SellHipDeviceCurrent()->name);
  SellHipTry(SellHipCsrRead(a, &left));
  SellHipTry(SellHipCsrRead(b, &right));
  SellHipTry(SellHipCsrCreate(a->rows, b->columns, 0, &product->c));
  SellHipTry(SellHipCsrWrite(product->c, SELLHIP_CSR_ROW_STARTS, &c));
  SellHipTry(
      SuggestRMerge(product, Kernels(product)->count(&left, &right, c.row_start, &product->counts, &product->plan)));
  SellHipTry(CheckSize(product->c, product->counts.entries));
  product->c->entries = (SellHipIndex)product->counts.entries;
  return SELLHIP_OK;
}

SellHipStatus SellHipProductFill(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b, bool with_values)
{
  SellHipCsrView       left, right;
  SellHipCsrArrays     c;
  SellHipProductOutput output;
  const SellHipStatus  status = SellHipCsrWrite(product->c, SELLHIP_CSR_PATTERN | SELLHIP_CSR_VALUES, &c);

  if (status == SELLHIP_OUT_OF_MEMORY) return RefuseForMemory(product->c, product->c->entries, SellHipLastFailure());
  SellHipTry(status);
  SellHipTry(SellHipCsrRead(a, &left));
  SellHipTry(SellHipCsrRead(b, &right));
  output = (SellHipProductOutput){c.row_start, c.column, with_values || product->by_vendor ? c.value : NULL,
                                  product->has_columns};
  SellHipTry(SuggestRMerge(product, Kernels(product)->fill(product->plan, &left, &right, &output)));
  product->has_columns = true;
  return SELLHIP_OK;
}

void SellHipProductRelease(SellHipProduct *product)
{
  if (product->plan) Kernels(product)->release(product->plan);
  SellHipCsrRelease(&product->c);
  *product = (SellHipProduct){.by_vendor = product->by_vendor};
}

const SellHipProductEntries *SellHipGetProductEntries(void)
{
  static const SellHipProductEntries entries = {
      .copy_csr     = SellHipCsrCreateCopy,
      .release_csr  = SellHipCsrRelease,
      .count        = SellHipProductCount,
      .fill         = SellHipProductFill,
      .release      = SellHipProductRelease,
      .download     = SellHipBufferToHost,
      .trim_pool    = SellHipMemoryTrim,
      .last_failure = SellHipLastFailure,
  };

  return &entries;
}
