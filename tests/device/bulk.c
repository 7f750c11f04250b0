/* Copies by several threads, with and without a head start, at sizes below, within and beyond their ring of buffers. */
#include "device/bulk.h"
#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

typedef enum { NO_HEAD_START, HEAD_START, CALLED_OFF, FOR_ANOTHER_ARRAY, STARTS } Start;

static uint32_t Word(size_t i, uint32_t seed)
{
  return (uint32_t)i * 2654435761u + seed;
}

static void Fill(uint32_t words[], size_t count, uint32_t seed)
{
  for (size_t i = 0; i < count; i++) words[i] = Word(i, seed);
}

static void CheckRoundTrip(size_t count, Start start)
{
  const size_t bytes = count * sizeof(uint32_t);
  uint32_t    *sent = malloc(bytes), *other = malloc(bytes), *device;

  Must(SellHipAllocate(bytes, (void **)&device));
  Fill(sent, count, start == CALLED_OFF ? 0 : start + 1);
  Fill(other, count, 0);
  if (start != NO_HEAD_START) SellHipBulkGiveHeadStart(start == FOR_ANOTHER_ARRAY ? other : sent, bytes);
  if (start == CALLED_OFF) {
    SellHipBulkStop();
    Fill(sent, count, start + 1);
  }
  Must(SellHipBulkUpload(device, sent, bytes));
  SellHipBulkStop(); /* a head start for another array may still be reading it */
  Must(SellHipBulkDownload(other, device, bytes));
  for (size_t i = 0; i < count; i++) Expect(other[i] == Word(i, start + 1));
  SellHipRelease(device);
  free(sent);
  free(other);
}

static uint64_t SumNumbers(const void *data, int64_t first, int64_t end)
{
  uint64_t sum = 0;

  (void)data;
  for (int64_t i = first; i < end; i++) sum += (uint64_t)i;
  return sum;
}

static bool SumsRightly(void)
{
  const uint64_t count = 3000001;

  return SellHipBulkSum(SumNumbers, NULL, (int64_t)count) == count * (count - 1) / 2;
}

/* The child must not wait for the threads of its parent. */
static void CheckFork(void)
{
  const pid_t child = fork();
  int         status;

  if (child == 0) {
    alarm(60);
    _exit(!SumsRightly());
  }
  Expect(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
  static const size_t counts[] = {1000, (1 << 15) + 1, (1 << 18) + 1, 3 << 19, (2 << 20) + 1, (7 << 20) + 3};
  int64_t             trips    = 0;

  OpenDevice();
  for (int threads = 3; threads <= 8; threads += 5) {
    Must(SellHipBulkSetThreads(threads));
    for (size_t i = 0; i < sizeof(counts) / sizeof(*counts); i++)
      for (Start start = NO_HEAD_START; start < STARTS; start++, trips++) CheckRoundTrip(counts[i], start);
  }
  Expect(SellHipDeviceCounters()->uploads == trips && SellHipDeviceCounters()->downloads == trips);
  Expect(SumsRightly());
  CheckFork();
  Must(SellHipDeviceClose());
  return 0;
}

/*TEST

  test:
    suffix: on_device
    output_file: ../empty.out

TEST*/
