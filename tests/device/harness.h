/* For the tests of the device layer, which have no PETSc. They are silent when right. */
#pragma once

#include "backends/cpu.h"
#include "csr/kernels.h"
#include "device/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define Expect(condition) Check(condition, #condition, __LINE__)
#define Must(call)        Check((call) == SELLHIP_OK, #call, __LINE__)
#define MustFail(call, words) \
  Check((call) != SELLHIP_OK && strstr(SellHipLastFailure(), words), "a refusal of " #call, __LINE__)

static inline void Check(bool holds, const char what[], int line)
{
  if (holds) return;
  fprintf(stderr, "Line %d expected %s. The latest failure: %s\n", line, what, SellHipLastFailure());
  exit(1);
}

/* The one that tests/run names. */
static inline void OpenDevice(void)
{
  const char       *options  = getenv("PETSC_OPTIONS") ? getenv("PETSC_OPTIONS") : "";
  SellHipDeviceKind kind     = SELLHIP_DEVICE_EMULATOR;
  char              name[16] = "cpu";

  sscanf(options, "-sellhip_device %15s", name);
  while (kind > SELLHIP_DEVICE_CPU && strcmp(name, SellHipDeviceKindName(kind)) != 0) kind--;
  Expect(strcmp(name, SellHipDeviceKindName(kind)) == 0);
  SellHipDeviceRegisterCpu(&SellHipCpuBackend);
  Must(SellHipDeviceOpen(kind, &(SellHipOpenRequest){.wave_size = strstr(options, "wave_size 32") ? 32 : 64}));
}

static inline bool IsEmulator(void)
{
  return SellHipDeviceCurrent()->kind == SELLHIP_DEVICE_EMULATOR;
}

/* Device arrays for one kernel: y[i] += x[i]. */
typedef struct {
  SellHipIndex   count, *identity;
  SellHipScalar *x, *y;
  size_t         bytes; /* of each */
} Arrays;

static inline SellHipStatus Add(const Arrays *arrays)
{
  const SellHipRowSums sums = {arrays->count, arrays->identity, arrays->identity, arrays->identity};

  return SellHipDeviceCurrent()->backend->csr->add_rows(&sums, 1, arrays->x, (SellHipBlock){arrays->y, 1, 0});
}

static inline void FillRamp(const Arrays *arrays, SellHipScalar host[], int slope)
{
  for (SellHipIndex i = 0; i < arrays->count; i++) host[i] = slope * (i % 1000 + 1);
}

static inline bool IsRamp(const Arrays *arrays, const SellHipScalar host[], int slope)
{
  for (SellHipIndex i = 0; i < arrays->count; i++)
    if (host[i] != slope * (i % 1000 + 1)) return false;
  return true;
}

static inline void UploadRamp(const Arrays *arrays, SellHipScalar *device, int slope)
{
  SellHipScalar *host = malloc(arrays->bytes);

  FillRamp(arrays, host, slope);
  Must(SellHipUpload(device, host, arrays->bytes));
  free(host);
}

static inline bool HoldsRamp(const Arrays *arrays, const SellHipScalar *device, int slope)
{
  SellHipScalar *host = malloc(arrays->bytes);
  bool           holds;

  Must(SellHipDownload(host, device, arrays->bytes));
  holds = IsRamp(arrays, host, slope);
  free(host);
  return holds;
}

/* x is a ramp of slope 1 and y is 0, and the device is idle. */
static inline Arrays CreateArrays(SellHipIndex count)
{
  Arrays        arrays   = {.count = count, .bytes = (size_t)count * sizeof(SellHipScalar)};
  SellHipIndex *identity = malloc(((size_t)count + 1) * sizeof(*identity));

  for (SellHipIndex i = 0; i <= count; i++) identity[i] = i;
  Must(SellHipAllocateArray(count + 1, &arrays.identity));
  Must(SellHipAllocateArray(count, &arrays.x));
  Must(SellHipAllocateArray(count, &arrays.y));
  Must(SellHipUpload(arrays.identity, identity, ((size_t)count + 1) * sizeof(*identity)));
  UploadRamp(&arrays, arrays.x, 1);
  UploadRamp(&arrays, arrays.y, 0);
  free(identity);
  return arrays;
}

static inline void ReleaseArrays(const Arrays *arrays)
{
  SellHipRelease(arrays->identity);
  SellHipRelease(arrays->x);
  SellHipRelease(arrays->y);
}
