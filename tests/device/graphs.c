/* A graph does what its body does, each time that it is launched, and a body that could not be replayed is refused. */
#include "device/graph.h"
#include "device/stream.h"
#include "harness.h"

typedef enum { NOTHING, WAIT, ALLOCATE, PIN, UPLOAD, DOWNLOAD, USE_EVENT, LAUNCH_GRAPH, FAIL, RELEASE } Misstep;

static Arrays         arrays;
static SellHipScalar *pinned, *spare;
static SellHipEvent   event;
static SellHipGraph   tripling;
static int            calls;

static SellHipStatus Allocate(void)
{
  void *memory;

  SellHipTry(SellHipAllocate(arrays.bytes, &memory));
  SellHipRelease(memory);
  return SELLHIP_OK;
}

static SellHipStatus Take(Misstep misstep)
{
  void *memory;

  switch (misstep) {
  case NOTHING:
    break;
  case WAIT:
    return SellHipSynchronize();
  case ALLOCATE:
    return Allocate();
  case PIN:
    return SellHipPinnedAllocate(arrays.bytes, &memory);
  case UPLOAD:
    return SellHipStreamUpload(SELLHIP_COPY_STREAM, arrays.x, pinned, arrays.bytes);
  case DOWNLOAD:
    return SellHipStreamDownload(SELLHIP_WORK_STREAM, pinned, arrays.x, arrays.bytes);
  case USE_EVENT:
    return SellHipEventRecord(event, SELLHIP_WORK_STREAM);
  case LAUNCH_GRAPH:
    return SellHipGraphLaunch(tripling);
  case FAIL:
    return SellHipFail(SELLHIP_TOO_LARGE, "The body's own failure");
  case RELEASE:
    (void)SellHipDeviceRuntime()->release(spare);
    break;
  }
  return SELLHIP_OK;
}

/* x *= 3, by a zeroing, three kernels and a copy. */
static SellHipStatus Triple(void *misstep)
{
  calls++;
  SellHipTry(SellHipZero(arrays.y, arrays.bytes));
  for (int i = 0; i < 3; i++) SellHipTry(Add(&arrays));
  SellHipTry(Take(misstep ? *(Misstep *)misstep : NOTHING));
  return SellHipCopy(arrays.x, arrays.y, arrays.bytes);
}

static SellHipStatus DoNothing(void *context)
{
  (void)context;
  return SELLHIP_OK;
}

static void CheckReplay(void)
{
  const int64_t *launches = &SellHipDeviceCounters()->launches;
  int64_t        per_call = -*launches, before;

  Must(Triple(NULL));
  per_call += before = *launches;
  calls              = 0;
  Must(SellHipGraphCapture(Triple, NULL, &tripling));
  Expect(*launches == before && HoldsRamp(&arrays, arrays.x, 3));

  /* In order with the work before and after it. */
  Must(Add(&arrays));
  Must(SellHipCopy(arrays.x, arrays.y, arrays.bytes));
  before = *launches;
  for (int i = 0; i < 4; i++) Must(SellHipGraphLaunch(tripling));
  Expect(*launches - before == 4 * per_call);
  Must(Add(&arrays));
  Expect(HoldsRamp(&arrays, arrays.y, 2 * 6 * 81));
  Expect(calls == (SellHipDeviceIsHost() ? 4 : 1));
}

static void CheckRefusal(Misstep misstep, const char words[])
{
  SellHipGraph graph;

  UploadRamp(&arrays, arrays.x, 1);
  MustFail(SellHipGraphCapture(Triple, &misstep, &graph), words);
  Expect(!graph);
  Must(SellHipGraphLaunch(tripling));
  Must(Triple(NULL));
  Expect(HoldsRamp(&arrays, arrays.x, 9));
}

static void CheckRefusals(void)
{
  Must(SellHipPinnedAllocate(arrays.bytes, (void **)&pinned));
  Must(SellHipAllocateArray(1, &spare));
  Must(SellHipEventCreate(&event));
  CheckRefusal(WAIT, "may not wait");
  CheckRefusal(ALLOCATE, "may not allocate");
  CheckRefusal(PIN, "may not allocate");
  CheckRefusal(UPLOAD, "may not copy");
  CheckRefusal(DOWNLOAD, "may not copy");
  CheckRefusal(USE_EVENT, "may not use an event");
  CheckRefusal(LAUNCH_GRAPH, "may not use another graph");
  CheckRefusal(FAIL, "own failure");
  if (IsEmulator()) CheckRefusal(RELEASE, "while a stream is captured");

  SellHipMemoryGetPolicy()->pool = true;
  Must(Allocate());
  CheckRefusal(ALLOCATE, "may not allocate");
  SellHipMemoryGetPolicy()->pool = false;
  SellHipEventDestroy(&event);
  SellHipRelease(spare);
  SellHipPinnedRelease(pinned);
}

/* Spilled memory moves back, here as x does, and the graph must not keep its old address. */
static void CheckSpill(void)
{
  SellHipScalar *const spilled = arrays.x;
  SellHipGraph         graph;

  UploadRamp(&arrays, arrays.x, 1);
  SellHipDeviceCounters()->bytes_spilled = 1;
  Must(SellHipGraphCapture(Triple, NULL, &graph));
  Must(SellHipGraphLaunch(graph));
  Must(SellHipAllocateArray(arrays.count, &arrays.x));
  Must(SellHipCopy(arrays.x, spilled, arrays.bytes));
  SellHipRelease(spilled);
  SellHipDeviceCounters()->bytes_spilled = 0;
  calls                                  = 0;
  for (int i = 0; i < 2; i++) Must(SellHipGraphLaunch(graph));
  SellHipGraphDestroy(&graph);
  Expect(HoldsRamp(&arrays, arrays.x, 27) && calls == (SellHipDeviceIsHost() ? 2 : 1));
}

int main(void)
{
  SellHipGraph empty;

  OpenDevice();
  arrays = CreateArrays(IsEmulator() || SellHipDeviceIsHost() ? 1500 : 1 << 20);
  CheckReplay();
  if (!SellHipDeviceIsHost()) CheckRefusals();
  CheckSpill();
  Must(SellHipGraphCapture(DoNothing, NULL, &empty));
  Must(SellHipGraphLaunch(empty));
  SellHipGraphDestroy(&empty);

  ReleaseArrays(&arrays);
  Must(SellHipDeviceClose());
  SellHipGraphDestroy(&tripling);
  Expect(!tripling);
  SellHipGraphDestroy(&tripling);
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
