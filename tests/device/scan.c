/* Prefix sums beyond 32 bits, at the sizes where a wave, a tile, a share or the grid is just full. */
#include "harness.h"
#include "mat/impls/sell/seq/kernels.h"

static int64_t Term(int64_t i)
{
  return i % 7 ? (int64_t)((uint64_t)(i + 1) * 0x9e3779b97f4a7c15 >> 29) : 0;
}

/* The kernel writes count + 1 sums, and must leave what follows them. */
static void CheckScan(int64_t count)
{
  const size_t bytes = (size_t)(count + 2) * sizeof(int64_t);
  int64_t     *host = malloc(bytes), *device, sum = 0;

  for (int64_t i = 0; i < count + 2; i++) host[i] = Term(i);
  Must(SellHipAllocate(bytes, (void **)&device));
  Must(SellHipUpload(device, host, bytes));
  Must(SellHipDeviceCurrent()->backend->sell->scan(device, count));
  Must(SellHipDownload(host, device, bytes));
  for (int64_t i = 0; i <= count; sum += Term(i++)) Expect(host[i] == sum);
  Expect(host[count + 1] == Term(count + 1));
  SellHipRelease(device);
  free(host);
}

int main(void)
{
  int64_t grid;

  OpenDevice();
  grid = (int64_t)SellHipDeviceCurrent()->properties.multiprocessors * 8 * 1024;
  for (int64_t near = -2; near <= 1; near++) {
    for (int64_t size = 2; size <= 4096; size *= 2) CheckScan(size + near);
    CheckScan(grid + near);
    CheckScan(3 * grid + near);
  }
  CheckScan(5 * grid + 1234);
  Expect(SellHipDeviceCounters()->bytes_in_use == 0);
  Must(SellHipDeviceClose());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
