// The emulated device and its memory. Each allocation is one of the host's, so AddressSanitizer sees an overrun.
#include "device/emulator/hip_runtime.h"

#include <cstdlib>
#include <map>
#include <utility>

namespace {

using Allocations = std::map<uintptr_t, size_t>; // start and bytes

constexpr size_t capacity  = size_t(8) << 30;
constexpr size_t alignment = 256;
constexpr int    poison    = 0xff; // NaN as a scalar and -1 as an index

Allocations device_memory, pinned_memory;
size_t      bytes_allocated;

bool holds(const Allocations &allocations, const void *memory, size_t bytes)
{
  const auto address = reinterpret_cast<uintptr_t>(memory);
  auto       after   = allocations.upper_bound(address);
  if (after == allocations.begin()) return false;
  --after;
  return address + bytes <= after->first + after->second;
}

hipError_t allocate(Allocations &allocations, void **memory, size_t bytes)
{
  if (bytes > capacity - bytes_allocated || posix_memalign(memory, alignment, bytes)) return hipErrorOutOfMemory;
  std::memset(*memory, poison, bytes);
  allocations[reinterpret_cast<uintptr_t>(*memory)] = bytes;
  bytes_allocated += bytes;
  return hipSuccess;
}

hipError_t release(Allocations &allocations, void *memory)
{
  const auto found = allocations.find(reinterpret_cast<uintptr_t>(memory));
  if (found == allocations.end()) return memory ? hipErrorInvalidValue : hipSuccess;
  std::memset(memory, poison, found->second);
  bytes_allocated -= found->second;
  allocations.erase(found);
  std::free(memory);
  return hipSuccess;
}

bool lies_on(bool device, const void *memory, size_t bytes)
{
  if (!device) return !holds(device_memory, memory, 1);
  return holds(device_memory, memory, bytes) || holds(pinned_memory, memory, bytes);
}

} // namespace

bool sellhip::emulator::device_can_reach(const void *address)
{
  return holds(device_memory, address, 0) || holds(pinned_memory, address, 0);
}

const char *hipGetErrorString(hipError_t error)
{
  switch (error) {
  case hipSuccess:
    return "no error";
  case hipErrorOutOfMemory:
    return "out of memory";
  case hipErrorInvalidValue:
    return "a range is not in the memory that the call names";
  case hipErrorInvalidConfiguration:
    return "the grid, the block or its shared memory is outside the limits";
  case hipErrorIllegalAddress:
    return "an argument points to host memory";
  case hipErrorLaunchFailure:
    return "lanes wait at a barrier or a shuffle for others that never come";
  }
  return "unknown error";
}

hipError_t hipGetLastError()
{
  return std::exchange(sellhip::emulator::last_error, hipSuccess);
}

hipError_t hipGetDeviceCount(int *count)
{
  *count = 1;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int)
{
  using namespace sellhip::emulator;
  // Few multiprocessors, so that small test inputs already take the paths that fill a real GPU.
  *properties = {"HIP emulator", wave_size, 2, max_threads_per_block, max_shared_bytes};
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
  *free_bytes  = capacity - bytes_allocated;
  *total_bytes = capacity;
  return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes)
{
  return allocate(device_memory, memory, bytes);
}

hipError_t hipFree(void *memory)
{
  return release(device_memory, memory);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned)
{
  return allocate(pinned_memory, memory, bytes);
}

hipError_t hipHostFree(void *memory)
{
  return release(pinned_memory, memory);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t)
{
  if (!lies_on(kind != hipMemcpyDeviceToHost, to, bytes) || !lies_on(kind != hipMemcpyHostToDevice, from, bytes))
    return hipErrorInvalidValue;
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes, size_t count,
                            hipMemcpyKind kind, hipStream_t stream)
{
  hipError_t error = bytes <= to_pitch && bytes <= from_pitch ? hipSuccess : hipErrorInvalidValue;
  for (size_t i = 0; i < count && error == hipSuccess; i++)
    error = hipMemcpyAsync(static_cast<char *>(to) + i * to_pitch, static_cast<const char *>(from) + i * from_pitch,
                           bytes, kind, stream);
  return error;
}

hipError_t hipMemsetAsync(void *memory, int byte, size_t bytes, hipStream_t)
{
  if (!lies_on(true, memory, bytes)) return hipErrorInvalidValue;
  std::memset(memory, byte, bytes);
  return hipSuccess;
}
