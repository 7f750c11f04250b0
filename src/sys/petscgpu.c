#include "sys/petscgpu.h"

#include <petscdevice.h>

/* PETSc's own headers for these variables would need the vendor's. */
#if defined(PETSC_HAVE_CUDA)
PETSC_EXTERN void *PetscDefaultCudaStream;
  #define PETSC_GPU_STREAM PetscDefaultCudaStream
  #define PETSC_GPU_TYPE   PETSC_DEVICE_CUDA
  #define PETSC_GPU_KIND   SELLHIP_DEVICE_CUDA
#elif defined(PETSC_HAVE_HIP)
PETSC_EXTERN void *PetscDefaultHipStream;
  #define PETSC_GPU_STREAM PetscDefaultHipStream
  #define PETSC_GPU_TYPE   PETSC_DEVICE_HIP
  #define PETSC_GPU_KIND   SELLHIP_DEVICE_HIP
#endif

#if defined(PETSC_GPU_KIND)
static void *shared_stream;

PetscErrorCode SellHipFollowPetscGpu(SellHipDeviceKind kind, PetscInt asked_for, SellHipOpenRequest *request)
{
  PetscDeviceContext context;
  PetscDevice        device;
  PetscInt           ordinal;

  PetscFunctionBegin;
  if (kind != PETSC_GPU_KIND) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscDeviceContextGetCurrentContext(&context));
  PetscCall(PetscDeviceContextGetDevice(context, &device));
  PetscCall(PetscDeviceGetDeviceId(device, &ordinal));
  PetscCheck(asked_for == PETSC_DECIDE || asked_for == ordinal, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "-sellhip_device_id %" PetscInt_FMT " is not PETSc's own GPU, %" PetscInt_FMT
             ": choose both with -device_select instead",
             asked_for, ordinal);
  request->ordinal = (int)ordinal;
  request->stream = shared_stream = PETSC_GPU_STREAM;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool SellHipDeviceIsPetscs(void)
{
  return (PetscBool)(SellHipDeviceCurrent()->kind == PETSC_GPU_KIND);
}

/* PETSc's vectors work on the current context's stream, which its variable need not name: before 3.21 that stays NULL,
   and since then it misses a change of the context's stream type. */
static PetscErrorCode UsesSharedStream(PetscDeviceContext context, PetscBool *shares)
{
  #if PETSC_VERSION_LT(3, 21, 0)
  PetscStreamType type;

  PetscFunctionBegin;
  PetscCall(PetscDeviceContextGetStreamType(context, &type));
  *shares = (PetscBool)(type == PETSC_STREAM_GLOBAL_BLOCKING && !shared_stream);
  #else
  PetscDeviceType type;
  void           *stream = &PETSC_GPU_STREAM; /* a context on the host has none */

  PetscFunctionBegin;
  PetscCall(PetscDeviceContextGetDeviceType(context, &type));
  if (type == PETSC_GPU_TYPE) PetscCall(PetscDeviceContextGetStreamHandle(context, &stream));
  *shares = (PetscBool)(*(void **)stream == shared_stream);
  #endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipJoinPetscStream(void)
{
  PetscDeviceContext context;
  PetscBool          shares = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscDeviceContextGetCurrentContext(&context));
  PetscCall(UsesSharedStream(context, &shares));
  if (shares) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscDeviceContextSynchronize(context));
  SellHipCall(SellHipSynchronize());
  PetscFunctionReturn(PETSC_SUCCESS);
}
#else
PetscErrorCode     SellHipFollowPetscGpu(SellHipDeviceKind kind, PetscInt asked_for, SellHipOpenRequest *request)
{
  (void)kind, (void)asked_for, (void)request;
  return PETSC_SUCCESS;
}

PetscBool SellHipDeviceIsPetscs(void)
{
  return PETSC_FALSE;
}

PetscErrorCode SellHipJoinPetscStream(void)
{
  return PETSC_SUCCESS;
}
#endif

PetscErrorCode VecIsPetscGpu(Vec vector, PetscBool *is_on_gpu)
{
  PetscFunctionBegin;
  *is_on_gpu = PETSC_FALSE;
  if (PetscDefined(HAVE_DEVICE))
    PetscCall(
        PetscObjectTypeCompareAny((PetscObject)vector, is_on_gpu, VECSEQCUDA, VECMPICUDA, VECSEQHIP, VECMPIHIP, ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}
