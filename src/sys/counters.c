/* The public view of the device's work. */
#include "sys/sellhipimpl.h"

PetscErrorCode SellHipGetCounter(SellHipCounter counter, PetscInt64 *value)
{
  const SellHipCounters *counters = SellHipDeviceCounters();
  const int64_t          values[] = {
               [SELLHIP_COUNTER_UPLOADS]        = counters->uploads,
               [SELLHIP_COUNTER_UPLOAD_BYTES]   = counters->upload_bytes,
               [SELLHIP_COUNTER_DOWNLOADS]      = counters->downloads,
               [SELLHIP_COUNTER_DOWNLOAD_BYTES] = counters->download_bytes,
               [SELLHIP_COUNTER_LAUNCHES]       = counters->launches,
               [SELLHIP_COUNTER_ALLOCATIONS]    = counters->allocations,
               [SELLHIP_COUNTER_BYTES_IN_USE]   = counters->bytes_in_use,
               [SELLHIP_COUNTER_PEAK_BYTES]     = counters->peak_bytes_in_use,
               [SELLHIP_COUNTER_SPILLED_BYTES]  = counters->bytes_spilled,
  };

  PetscFunctionBegin;
  PetscAssertPointer(value, 2);
  PetscCheck((size_t)counter < PETSC_STATIC_ARRAY_LENGTH(values), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a SellHipCounter", (int)counter);
  *value = SellHipDeviceCurrent() ? values[counter] : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipResetPeakBytes(void)
{
  PetscFunctionBegin;
  SellHipDeviceCounters()->peak_bytes_in_use = SellHipDeviceCounters()->bytes_in_use;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipWait(void)
{
  PetscFunctionBegin;
  if (SellHipDeviceCurrent()) SellHipCall(SellHipSynchronize());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipGetStream(void **stream)
{
  PetscFunctionBegin;
  PetscAssertPointer(stream, 1);
  PetscCall(SellHipUseDevice());
  SellHipCall(SellHipDeviceRuntime()->get_work_stream(stream));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipFailAllocation(PetscInt64 n)
{
  PetscFunctionBegin;
  PetscCheck(n >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Allocations count from 1, and 0 is none");
  PetscCall(SellHipUseDevice());
  SellHipMemoryGetPolicy()->fail_allocation = n ? SellHipDeviceCounters()->allocations + n : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
