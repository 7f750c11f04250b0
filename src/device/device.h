/* The open device: its back end, its memory and its counters. A process has one. Nothing here knows PETSc. */
#pragma once

#include "device/backend.h"

typedef enum { SELLHIP_DEVICE_CPU, SELLHIP_DEVICE_HIP, SELLHIP_DEVICE_CUDA, SELLHIP_DEVICE_EMULATOR } SellHipDeviceKind;

typedef struct {
  SellHipDeviceKind     kind;
  const char           *name; /* as -sellhip_device spells it */
  int                   ordinal;
  bool                  is_idle; /* the emulator, on a rank that has left its GPU to another */
  SellHipProperties     properties;
  const SellHipBackend *backend;
} SellHipDevice;

/* Where the library and its modules lie. */
const char *SellHipModuleFolder(void);
/* The cpu device is no module, so its tables are handed over. */
void SellHipDeviceRegisterCpu(const SellHipBackend *backend);
/* Loads the back end if need be. Returns SELLHIP_UNAVAILABLE if it does not load or finds no device. */
SellHipStatus SellHipDeviceCount(SellHipDeviceKind kind, int *count);

/* The first of these kinds that is there. */
typedef struct {
  SellHipDeviceKind  kinds[3];
  int                kind_count;
  SellHipOpenRequest request;
} SellHipWarmUp;

/* Has a thread do the slow part of opening, and says whether it does. Counting and opening wait for it. */
bool SellHipDeviceBeginWarmUp(SellHipWarmUp work);
void SellHipDeviceEndWarmUp(void);

SellHipStatus SellHipDeviceOpen(SellHipDeviceKind kind, const SellHipOpenRequest *request);
SellHipStatus SellHipDeviceOpenIdle(void);
SellHipStatus SellHipDeviceClose(void);
/* NULL while none is open. */
const SellHipDevice *SellHipDeviceCurrent(void);
/* For opening and closing alone. */
void SellHipDeviceSetCurrent(const SellHipDevice *opened);
/* That of the open device, or else of the last one: PetscFinalize() may destroy an object after it has closed. */
const SellHipRuntime *SellHipDeviceRuntime(void);
/* Whether it is the cpu device, whose memory is the host's. */
bool             SellHipDeviceIsHost(void);
const char      *SellHipDeviceKindName(SellHipDeviceKind kind);
SellHipCounters *SellHipDeviceCounters(void);

/* Nothing here is locked. So the first thread to claim the device owns it, and others fail, unless the program's threads
   are known to take turns and all are admitted. Disowning ends both. */
SellHipStatus SellHipClaimDevice(void);
void          SellHipDeviceAdmitAnyThread(bool admits);
void          SellHipDisownDevice(void);

/* Records why a call fails, and returns `status`. */
SellHipStatus SellHipFail(SellHipStatus status, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char   *SellHipLastFailure(void);

typedef struct {
  void (*begin)(SellHipDirection direction);
  void (*end)(SellHipDirection direction, size_t bytes);
} SellHipTransferObserver;

/* The observer, which may be NULL, hears of each transfer that the counters count. */
void SellHipObserveTransfers(const SellHipTransferObserver *observer);
/* These count and report a transfer that the caller makes itself. The second returns `outcome`. */
void          SellHipBeginTransfer(SellHipDirection direction);
SellHipStatus SellHipEndTransfer(SellHipDirection direction, size_t bytes, SellHipStatus outcome);

/* These return when the host memory is free to use. Like all transfers here, they accept 0 bytes. */
SellHipStatus SellHipUpload(void *to, const void *from, size_t bytes);
SellHipStatus SellHipDownload(void *to, const void *from, size_t bytes);

SellHipStatus SellHipCopy(void *to, const void *from, size_t bytes);
SellHipStatus SellHipZero(void *memory, size_t bytes);
/* Waits for the work stream. */
SellHipStatus SellHipSynchronize(void);
