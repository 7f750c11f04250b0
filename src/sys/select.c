/* Chooses and opens the device. */
#include "sys/sellhipimpl.h"

#include "device/bulk.h"
#include "sys/petscgpu.h"

#include <petscviewer.h>

#include <stdlib.h>

typedef struct {
  char      device[64];
  PetscInt  ordinal, wave_size, copy_threads;
  PetscReal limit_mib;
  PetscBool pool, pool_is_set, any_thread;
} DeviceOptions;

static PetscErrorCode ReadOptions(DeviceOptions *options)
{
  PetscFunctionBegin;
  *options = (DeviceOptions){.device = "auto", .ordinal = PETSC_DECIDE, .wave_size = 64, .pool = PETSC_TRUE};
  options->copy_threads = SellHipBulkSpareThreads(PetscGlobalSize);
  /* Only a thread-safe PETSc lets threads call it at once. */
  options->any_thread = PetscDefined(HAVE_THREADSAFETY) ? PETSC_FALSE : PETSC_TRUE;
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip device options", "Sys");
  PetscCall(PetscOptionsString("-sellhip_device", "auto, cpu, hip, cuda or emulator", "SellHipGetDeviceName", "auto",
                               options->device, sizeof(options->device), NULL));
  PetscCall(PetscOptionsInt("-sellhip_device_id", "Which of the node's GPUs; -1 spreads its ranks over them", NULL,
                            options->ordinal, &options->ordinal, NULL));
  PetscCall(PetscOptionsInt("-sellhip_emulator_wave_size", "Lanes in the emulator's wave: 32 or 64", NULL,
                            options->wave_size, &options->wave_size, NULL));
  PetscCall(PetscOptionsReal("-sellhip_memory_limit", "MiB of device memory that a rank may hold; 0 for no limit", NULL,
                             options->limit_mib, &options->limit_mib, NULL));
  PetscCall(PetscOptionsBool("-sellhip_memory_pool", "Keep released GPU memory for reuse", NULL, options->pool,
                             &options->pool, &options->pool_is_set));
  PetscCall(PetscOptionsInt("-sellhip_copy_threads", "Threads that help to copy large matrices to and from a GPU", NULL,
                            options->copy_threads, &options->copy_threads, NULL));
  PetscCall(PetscOptionsBool("-sellhip_any_thread", "The program's threads take turns, so any may use sellhip", NULL,
                             options->any_thread, &options->any_thread, NULL));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ParseKind(const char name[], SellHipDeviceKind *kind)
{
  PetscFunctionBegin;
  for (*kind = SELLHIP_DEVICE_CPU; *kind <= SELLHIP_DEVICE_EMULATOR; (*kind)++) {
    PetscBool matches;

    PetscCall(PetscStrcasecmp(name, SellHipDeviceKindName(*kind), &matches));
    if (matches) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE,
          "-sellhip_device %s is unknown: use auto, cpu, hip, cuda or emulator", name);
}

/* Asks the launcher, since MPI could only tell in a collective call, and a rank may open its device alone. */
static int RankOnNode(void)
{
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK",  "PALS_LOCAL_RANKID",
                                          "FLUX_TASK_LOCAL_ID",         "SLURM_LOCALID"};

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(variables); i++) {
    const char *value = getenv(variables[i]);

    if (value) return (int)(strtoul(value, NULL, 10) % INT_MAX);
  }
  return PetscGlobalRank;
}

/* An absent device leaves none open, and is no error here. */
static PetscErrorCode TryToOpen(SellHipDeviceKind kind, const DeviceOptions *options)
{
  const PetscBool is_gpu = (PetscBool)(kind == SELLHIP_DEVICE_HIP || kind == SELLHIP_DEVICE_CUDA);
  int             count;
  SellHipStatus   status = SellHipDeviceCount(kind, &count);

  PetscFunctionBegin;
  if (status == SELLHIP_OK) {
    SellHipOpenRequest request = {.ordinal = RankOnNode() % count, .wave_size = (int)options->wave_size};

    if (options->ordinal != PETSC_DECIDE && kind != SELLHIP_DEVICE_CPU) {
      PetscCheck(options->ordinal >= 0 && options->ordinal < count, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
                 "-sellhip_device_id %" PetscInt_FMT " is out of range: use 0 to %d, or -1 to spread the ranks",
                 options->ordinal, count - 1);
      request.ordinal = (int)options->ordinal;
    }
    PetscCall(SellHipFollowPetscGpu(kind, options->ordinal, &request));
    status = SellHipDeviceOpen(kind, &request);
  }
  if (status == SELLHIP_UNAVAILABLE) {
    PetscCall(PetscInfo(NULL, "No %s device: %s\n", SellHipDeviceKindName(kind), SellHipLastFailure()));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  SellHipCall(status);
  SellHipBulkSetThreads(kind == SELLHIP_DEVICE_CPU ? 0 : (int)options->copy_threads);
  /* The host's allocator pools by itself, and in the emulator a pool would hide overruns and stale reads. */
  SellHipMemoryGetPolicy()->pool  = options->pool_is_set ? options->pool : is_gpu;
  SellHipMemoryGetPolicy()->limit = (size_t)PetscCeilReal(PetscMin(options->limit_mib, 1e12) * (1 << 20));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CloseDevice(void)
{
  const SellHipCounters *counters = SellHipDeviceCounters();

  PetscFunctionBegin;
  PetscCall(PetscInfo(NULL, "sellhip ran %lld kernels, with %lld uploads and %lld downloads\n",
                      (long long)counters->launches, (long long)counters->uploads, (long long)counters->downloads));
  SellHipCall(SellHipDeviceClose());
  *SellHipMemoryGetPolicy() = (SellHipMemoryPolicy){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenDevice(void)
{
  static const SellHipDeviceKind preferred[] = {SELLHIP_DEVICE_HIP, SELLHIP_DEVICE_CUDA, SELLHIP_DEVICE_CPU};
  DeviceOptions                  options;
  SellHipDeviceKind              kind;
  PetscBool                      automatic;

  PetscFunctionBegin;
  PetscCall(ReadOptions(&options));
  PetscCheck(options.wave_size == 32 || options.wave_size == 64, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-sellhip_emulator_wave_size %" PetscInt_FMT " is out of range: use 32 or 64", options.wave_size);
  PetscCheck(options.limit_mib >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-sellhip_memory_limit %g is out of range: use a size in MiB, or 0 for no limit",
             (double)options.limit_mib);
  PetscCheck(options.copy_threads >= 0 && options.copy_threads <= SELLHIP_MAX_COPY_THREADS, PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE, "-sellhip_copy_threads %" PetscInt_FMT " is out of range: use 0 to %d",
             options.copy_threads, SELLHIP_MAX_COPY_THREADS);
  PetscCall(PetscStrcasecmp(options.device, "auto", &automatic));
  if (automatic) {
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(preferred) && !SellHipDeviceCurrent(); i++)
      PetscCall(TryToOpen(preferred[i], &options));
  } else {
    PetscCall(ParseKind(options.device, &kind));
    PetscCall(TryToOpen(kind, &options));
  }
  PetscCheck(SellHipDeviceCurrent(), PETSC_COMM_SELF, PETSC_ERR_SUP_SYS,
             "-sellhip_device %s is not available: %s. The choices are auto, cpu, hip, cuda and emulator, and the "
             "first two always work",
             options.device, SellHipLastFailure());
  SellHipDeviceAdmitAnyThread(options.any_thread);
  PetscCall(PetscRegisterFinalize(CloseDevice));
  PetscCall(PetscInfo(NULL, "sellhip runs on the %s device: %s\n", SellHipDeviceCurrent()->name,
                      SellHipDeviceCurrent()->properties.name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipUseDevice(void)
{
  PetscFunctionBegin;
  SellHipCall(SellHipClaimDevice());
  if (PetscUnlikely(!SellHipDeviceCurrent())) {
    const PetscErrorCode error = OpenDevice();

    if (error) SellHipDisownDevice();
    PetscCall(error);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRankIsFirstAtDevice(PetscBool *is_first)
{
  DeviceOptions options;
  PetscBool     automatic;

  PetscFunctionBegin;
  *is_first = PETSC_TRUE;
  if (RankOnNode() == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReadOptions(&options));
  PetscCall(PetscStrcasecmp(options.device, "auto", &automatic));
  for (SellHipDeviceKind kind = SELLHIP_DEVICE_HIP; kind <= SELLHIP_DEVICE_CUDA; kind++) {
    PetscBool is_named;
    int       count;

    PetscCall(PetscStrcasecmp(options.device, SellHipDeviceKindName(kind), &is_named));
    if (!(automatic || is_named) || SellHipDeviceCount(kind, &count) != SELLHIP_OK) continue;
    *is_first = (PetscBool)(RankOnNode() < count);
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipGetDeviceName(const char *name[])
{
  PetscFunctionBegin;
  PetscAssertPointer(name, 1);
  PetscCall(SellHipUseDevice());
  *name = SellHipDeviceCurrent()->name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipDeviceShowHelp(void)
{
  DeviceOptions unused;
  PetscBool     wanted;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasHelp(NULL, &wanted));
  if (wanted && PetscGlobalRank == 0) PetscCall(ReadOptions(&unused));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipDeviceView(PetscViewer viewer)
{
  const SellHipDevice *device;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  device = SellHipDeviceCurrent();
  if (device->kind == SELLHIP_DEVICE_CPU) PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip device: cpu\n"));
  else
    PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip device: %s %d, %s, waves of %d\n", device->name, device->ordinal,
                                     device->properties.name, device->properties.wave_size));
  PetscFunctionReturn(PETSC_SUCCESS);
}
