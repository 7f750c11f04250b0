/* Events order the copy stream with the work stream and the host, and the emulator shows each wait that is left out. */
#include "device/stream.h"
#include "harness.h"

typedef enum {
  NOTHING,
  UPLOAD_AFTER_READERS,
  WORK_AFTER_UPLOAD,
  DOWNLOAD_AFTER_WRITERS,
  WORK_AFTER_DOWNLOAD,
  HOST_AFTER_DOWNLOAD
} Wait;

static SellHipScalar *up, *down; /* pinned */
static SellHipEvent   event;

static SellHipStatus Order(SellHipStream first, SellHipStream second)
{
  SellHipTry(SellHipEventRecord(event, first));
  return SellHipStreamWait(second, event);
}

static void WaitFor(SellHipStream stream)
{
  Must(SellHipEventRecord(event, stream));
  Must(SellHipEventWait(event));
}

/* The emulator sees the arrays that are arguments of a kernel, and Add() passes y within a struct. */
static SellHipStatus CopyByKernel(const Arrays *arrays)
{
  return SellHipDeviceCurrent()->backend->csr->gather(arrays->count, arrays->identity, arrays->x, arrays->y);
}

/* Adds x to y 20 times, replaces x by 3 x, adds that 20 times, fetches y and clears it. */
static SellHipStatus Exchange(const Arrays *arrays, Wait left_out)
{
  for (int i = 0; i < 20; i++) SellHipTry(Add(arrays));
  if (left_out != UPLOAD_AFTER_READERS) SellHipTry(Order(SELLHIP_WORK_STREAM, SELLHIP_COPY_STREAM));
  SellHipTry(SellHipStreamUpload(SELLHIP_COPY_STREAM, arrays->x, up, arrays->bytes));
  if (left_out != WORK_AFTER_UPLOAD) SellHipTry(Order(SELLHIP_COPY_STREAM, SELLHIP_WORK_STREAM));
  for (int i = 0; i < 20; i++) SellHipTry(Add(arrays));
  if (left_out == DOWNLOAD_AFTER_WRITERS) SellHipTry(CopyByKernel(arrays));
  else SellHipTry(Order(SELLHIP_WORK_STREAM, SELLHIP_COPY_STREAM));
  SellHipTry(SellHipStreamDownload(SELLHIP_COPY_STREAM, down, arrays->y, arrays->bytes));
  if (left_out != WORK_AFTER_DOWNLOAD) SellHipTry(Order(SELLHIP_COPY_STREAM, SELLHIP_WORK_STREAM));
  SellHipTry(SellHipZero(arrays->y, arrays->bytes));
  if (left_out != HOST_AFTER_DOWNLOAD) WaitFor(SELLHIP_COPY_STREAM);
  return SELLHIP_OK;
}

static void CheckExchange(const Arrays *arrays, Wait left_out)
{
  UploadRamp(arrays, arrays->x, 1);
  UploadRamp(arrays, arrays->y, 0);
  FillRamp(arrays, up, 3);
  FillRamp(arrays, down, -1);
  if (left_out == UPLOAD_AFTER_READERS || left_out == DOWNLOAD_AFTER_WRITERS) {
    MustFail(Exchange(arrays, left_out), "has not waited");
  } else {
    const int slopes[] = {
        [NOTHING] = 80, [WORK_AFTER_UPLOAD] = 40, [WORK_AFTER_DOWNLOAD] = 0, [HOST_AFTER_DOWNLOAD] = -1};

    Must(Exchange(arrays, left_out));
    Expect(IsRamp(arrays, down, slopes[left_out]));
  }
  WaitFor(SELLHIP_COPY_STREAM);
}

/* A wait covers what came before the record, and no more. */
static void CheckWorkStream(const Arrays *arrays)
{
  const SellHipCounters before = *SellHipDeviceCounters(), *after = SellHipDeviceCounters();
  const int             counted = !SellHipDeviceIsHost();

  FillRamp(arrays, up, 5);
  FillRamp(arrays, down, -1);
  Must(SellHipStreamUpload(SELLHIP_WORK_STREAM, arrays->y, up, arrays->bytes));
  Must(SellHipEventRecord(event, SELLHIP_WORK_STREAM));
  Must(SellHipStreamDownload(SELLHIP_WORK_STREAM, down, arrays->y, arrays->bytes));
  Must(SellHipEventWait(event));
  if (IsEmulator()) Expect(IsRamp(arrays, down, -1));
  WaitFor(SELLHIP_WORK_STREAM);
  Expect(IsRamp(arrays, down, 5));

  Must(SellHipStreamUpload(SELLHIP_COPY_STREAM, NULL, NULL, 0));
  Must(SellHipStreamDownload(SELLHIP_COPY_STREAM, NULL, NULL, 0));
  Expect(after->uploads - before.uploads == counted && after->downloads - before.downloads == counted);
  Expect(after->upload_bytes - before.upload_bytes == counted * (int64_t)arrays->bytes);
}

static void CheckReleaseWaits(const Arrays *arrays)
{
  SellHipScalar *brief;

  Must(SellHipPinnedAllocate(arrays->bytes, (void **)&brief));
  FillRamp(arrays, brief, 7);
  Must(SellHipStreamUpload(SELLHIP_COPY_STREAM, arrays->x, brief, arrays->bytes));
  SellHipPinnedRelease(brief);
  Expect(HoldsRamp(arrays, arrays->x, 7));
}

static void CheckEmulatorRefusals(const Arrays *arrays)
{
  SellHipScalar *fresh, unpinned = 0;

  Must(Add(arrays));
  Must(SellHipAllocateArray(arrays->count, &fresh));
  MustFail(SellHipStreamUpload(SELLHIP_COPY_STREAM, fresh, up, arrays->bytes), "has not waited");
  Must(SellHipSynchronize());
  MustFail(SellHipStreamUpload(SELLHIP_COPY_STREAM, fresh, &unpinned, sizeof(unpinned)), "not in the memory");
  Must(SellHipStreamUpload(SELLHIP_COPY_STREAM, fresh, up, arrays->bytes));
  SellHipRelease(fresh);
  Must(SellHipEventRecord(event, SELLHIP_COPY_STREAM));
  MustFail(SellHipEventWait(event), "not in the memory");
}

int main(void)
{
  Arrays arrays;
  void  *nothing = &nothing;

  OpenDevice();
  /* On a GPU the kernels must last long enough for a copy to overtake them. */
  arrays = CreateArrays(IsEmulator() || SellHipDeviceIsHost() ? 1500 : 1 << 22);
  Must(SellHipPinnedAllocate(0, &nothing));
  Expect(!nothing);
  SellHipPinnedRelease(nothing);
  Must(SellHipPinnedAllocate(arrays.bytes, (void **)&up));
  Must(SellHipPinnedAllocate(arrays.bytes, (void **)&down));
  Must(SellHipEventCreate(&event));
  Must(SellHipEventWait(event));
  Must(SellHipStreamWait(SELLHIP_COPY_STREAM, event));

  for (Wait wait = NOTHING; wait <= (IsEmulator() ? HOST_AFTER_DOWNLOAD : NOTHING); wait++)
    CheckExchange(&arrays, wait);
  CheckWorkStream(&arrays);
  CheckReleaseWaits(&arrays);
  if (IsEmulator()) CheckEmulatorRefusals(&arrays);

  ReleaseArrays(&arrays);
  SellHipPinnedRelease(up);
  Must(SellHipDeviceClose());
  SellHipPinnedRelease(down);
  SellHipEventDestroy(&event);
  Expect(!event);
  SellHipEventDestroy(&event);
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
