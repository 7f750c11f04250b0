// How the emulated device's memory and kernels use its streams.
#pragma once

#include "device/emulator/hip_runtime.h"

#include <vector>

namespace sellhip::emulator {

// The range of a copy. For a kernel, whose reach is unknown, it is the first byte that an argument points to.
struct Access {
  const void *address;
  size_t      bytes;
  bool        writes;
};

// A kernel, a copy or a zeroing.
struct Operation {
  std::vector<Access>         accesses;
  std::function<hipError_t()> run;
};

// Whether the calling thread has selected the device. It starts on another GPU, on which everything fails.
inline thread_local bool has_selected_device;

hipError_t submit(hipStream_t stream, const Operation &operation);
// For what the runtimes refuse on another GPU and during a capture, which that spoils.
hipError_t admit_outside_capture();

// The download that is running gives the host these bytes only once the host has waited for it.
void deliver_after_wait(void *host, const void *device, size_t bytes);

// On a GPU new memory comes from a pool, so it counts as used by all the work so far.
void note_allocation(const void *memory);
void note_release(const void *memory, size_t bytes);

} // namespace sellhip::emulator
