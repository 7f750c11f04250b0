/* The device that is measured, and the rate of its memory. */
#include "bench/bench.h"

#include <dlfcn.h>
#include <string.h>

enum { COPY_BYTES = 256 << 20 }; /* beyond any cache */

PetscErrorCode BenchOpenDevice(Bench *bench)
{
  char  name[64];
  void *module;

  PetscFunctionBeginUser;
  PetscCall(SellHipGetDeviceName(&bench->device));
  if (strcmp(bench->device, "hip") != 0 && strcmp(bench->device, "cuda") != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSNPrintf(name, sizeof(name), "libsellhip-bench-%s.so", bench->device));
  module = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  CheckInput(module, "the module of the vendor's library does not load: %s", dlerror());
  bench->vendor = dlsym(module, "BenchVendorModule");
  CheckInput(bench->vendor && bench->vendor->signature == SELLHIP_SIGNATURE,
             "%s was built for another version of sellhip or other scalar or index types; rebuild it", name);
  PetscCall(SellHipWait()); /* which selects its GPU on this thread */
  VendorCall(bench, bench->vendor->start());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchWait(const Bench *bench)
{
  PetscFunctionBeginUser;
  if (bench->vendor) VendorCall(bench, bench->vendor->wait());
  else PetscCall(SellHipWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const Bench *bench;
  char        *memory; /* the source, and then the target */
} Copying;

static PetscErrorCode Copy(void *context)
{
  const Copying *copying = context;
  const Bench   *bench   = copying->bench;
  char          *from = copying->memory, *to = from + COPY_BYTES;

  PetscFunctionBeginUser;
  if (bench->vendor) VendorCall(bench, bench->vendor->runtime->copy(to, from, COPY_BYTES));
  else memcpy(to, from, COPY_BYTES);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MeasureCopyRate(Bench *bench)
{
  const size_t bytes   = 2 * (size_t)COPY_BYTES;
  Copying      copying = {.bench = bench};
  double       milliseconds;

  PetscFunctionBeginUser;
  if (bench->vendor) VendorCall(bench, bench->vendor->runtime->allocate(bytes, (void **)&copying.memory));
  else {
    PetscCall(PetscMalloc(bytes, &copying.memory));
    memset(copying.memory, 1, bytes); /* untouched pages would all be the same one */
  }
  PetscCall(BenchTime(bench, Copy, &copying, &milliseconds));
  bench->copy_rate = (PetscReal)((double)bench->ranks * (double)bytes / milliseconds / 1e6);
  if (bench->vendor) VendorCall(bench, bench->vendor->runtime->release(copying.memory));
  else PetscCall(PetscFree(copying.memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchGetCopyRate(Bench *bench, double *rate)
{
  PetscFunctionBeginUser;
  if (bench->copy_rate == 0) {
    Bench timed = *bench; /* in earnest, even during the warm-up */

    timed.is_warming_up = PETSC_FALSE;
    PetscCall(MeasureCopyRate(&timed));
    bench->copy_rate = timed.copy_rate;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "copy rate: %.4g GB/s\n", (double)bench->copy_rate));
  }
  *rate = bench->copy_rate;
  PetscFunctionReturn(PETSC_SUCCESS);
}
