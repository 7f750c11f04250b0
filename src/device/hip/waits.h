// Lets a wave wait for what another wave of the same launch computes. The value is its own flag: memory starts with all
// bits set, a writer publishes each value once, and a reader polls it. So there are no fences.
//
// Two rules keep this from deadlock. Blocks take their work by ticket, and wait only for earlier tickets, whose blocks
// are therefore running. And no lane spins for a lane of its own wave, which lockstep would never let run.
#pragma once

#include "device/hip/lanes.h"

#include <type_traits>

namespace sellhip {

template <class T>
void unset(T *device, size_t count)
{
  if (count) check(hipMemsetAsync(device, 0xff, count * sizeof(T), stream()), "fill memory");
}

namespace detail {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class To, class From>
__device__ inline To same_bits(From value)
{
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

} // namespace detail

// The high word decides, which spares a comparison between a poll and its use.
template <class T>
__device__ inline bool is_unset(T value)
{
  return uint32_t(detail::same_bits<detail::Bits<T>>(value) >> (8 * sizeof(T) - 32)) == UINT32_MAX;
}

// A NaN may happen to look unset, and is then stored as another.
template <class T>
__device__ inline void store_fresh(T *address, T value)
{
  *const_cast<volatile T *>(address) = is_unset(value) ? detail::same_bits<T>(~detail::Bits<T>(0) >> 1) : value;
}

#if defined(SELLHIP_COMPLEX)
// The two parts travel apart.
__device__ inline bool is_unset(Scalar value)
{
  return is_unset(value.re) || is_unset(value.im);
}

__device__ inline void store_fresh(Scalar *address, Scalar value)
{
  store_fresh(&address->re, value.re);
  store_fresh(&address->im, value.im);
}
#endif

// Stores `count` copies of the value, for others to poll. The whole wave calls this together, as it would in lockstep. So
// a lane that spins for its own wave runs out of patience on every device, the emulator included.
template <class T>
__device__ inline void publish(T *address, T value, int count)
{
  sync_lanes(wave_size());
  for (int i = 0; i < count; i++) store_fresh(address + i, value);
}

// Bounds a wait. It counts polls and not time, which also passes while another process has the GPU.
class Patience {
public:
  // The flag is wait_alarm().
  __device__ explicit Patience(int *alarm) : alarm(alarm) {}

  // Called after a poll in vain. Once any lane has given up, the others soon do.
  __device__ bool lasts()
  {
#if defined(SELLHIP_EMULATOR)
    emulator::pause();
#endif
    if (++polls % (most_polls / 256)) return true;
    if (polls >= most_polls) *const_cast<volatile int *>(alarm) = 1;
    return !load_fresh(alarm);
  }

private:
#if defined(SELLHIP_EMULATOR)
  static constexpr unsigned most_polls = 1 << 12; // each of which lets all other lanes run
#else
  static constexpr unsigned most_polls = 1 << 24; // some seconds
#endif
  int     *alarm;
  unsigned polls = 0;
};

// The condition of a loop that is harmless to repeat, which the whole sub-wave enters. NVIDIA's lanes stay in it together,
// since once they have parted their shuffles are slow.
__device__ inline bool goes_on(bool condition, [[maybe_unused]] int width)
{
#if defined(__CUDA_ARCH__)
  return ballot(condition, width) != 0;
#else
  return condition;
#endif
}

// Each lane of the sub-wave polls all its places at once until they are set. A negative place gives 0. If patience runs
// out, what is missing is NaN.
template <int count>
__device__ __forceinline__ void await_all(const Scalar *array, const Index (&place)[count], Scalar (&value)[count],
                                          int width, int *alarm)
{
  Patience patience(alarm);
#pragma unroll
  for (int i = 0; i < count; i++) value[i] = place[i] < 0 ? Scalar(0) : load_fresh(array + place[i]);
  for (bool is_patient = true;; is_patient = is_patient && patience.lasts()) {
    bool is_missing = false;
#pragma unroll
    for (int i = 0; i < count; i++) is_missing |= is_unset(value[i]);
    if (!goes_on(is_missing && is_patient, width)) return;
#pragma unroll
    for (int i = 0; i < count; i++)
      if (is_unset(value[i])) value[i] = load_fresh(array + place[i]);
  }
}

// Has the value worked out by this point, and not where it is first used, which may be after a wait.
template <class T>
__device__ __forceinline__ void settle([[maybe_unused]] T &value)
{
#if defined(__CUDA_ARCH__)
  uint32_t words[sizeof(T) / 4];
  memcpy(words, &value, sizeof(T));
  for (uint32_t &word : words) asm volatile("" : "+r"(word));
  memcpy(&value, words, sizeof(T));
#endif
}

// The blocks call work(0), ..., work(count - 1), each with all its threads, and start them in that order. The counter
// starts unset. A block draws its next ticket early, since that takes as long as a load.
template <class Work>
__device__ inline void for_each_ticket(unsigned *counter, unsigned count, Work work)
{
  __shared__ unsigned drawn[2];
  unsigned            next = threadIdx.x == 0 ? atomicAdd(counter, 1u) + 1 : 0;
  for (int turn = 0;; turn ^= 1) {
    if (threadIdx.x == 0) drawn[turn] = next;
    __syncthreads();
    const unsigned ticket = drawn[turn];
    if (ticket >= count) return;
    if (threadIdx.x == 0) next = atomicAdd(counter, 1u) + 1;
    work(ticket);
  }
}

} // namespace sellhip
