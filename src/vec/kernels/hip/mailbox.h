// Carries small results from a kernel to the host, which polls for them: there is no copy and no call to wait. Each word
// holds 32 bits of a result and the number of the launch. A word arrives whole, so there is no fence either.
#pragma once

#include "device/hip/runtime.h"

#include <chrono>
#include <cstring>

namespace sellhip::vec {

constexpr int max_result_bytes = 16, words_per_result = max_result_bytes / 4;

struct Mailbox {
  uint64_t *words;  // [slot][word], in pinned host memory
  uint32_t  number; // of the launch, and never 0
};

template <class Value>
__device__ inline void post(Value value, int slot, Mailbox mailbox)
{
  uint32_t pieces[sizeof(Value) / 4];
  memcpy(pieces, &value, sizeof(Value));
  volatile uint64_t *word = mailbox.words + slot * words_per_result;
  for (const uint32_t piece : pieces) *word++ = uint64_t(mailbox.number) << 32 | piece;
}

// A kernel that has failed never delivers, so after a while the runtime takes over, which can tell.
inline uint32_t receive(const volatile uint64_t *word, uint32_t number)
{
  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline;
  for (unsigned polls = 1; *word >> 32 != number; polls++) {
    if (polls == 1) deadline = Clock::now() + std::chrono::milliseconds(2);
    if (polls % 4096 || Clock::now() < deadline) continue;
    check(runtime_table.synchronize());
    if (*word >> 32 != number) fail(SELLHIP_DEVICE_FAILURE, "%s", "A reduction gave no result");
  }
  return uint32_t(*word);
}

template <class Value>
void collect(Mailbox mailbox, int first_slot, int count, Value *results)
{
  static_assert(sizeof(Value) <= max_result_bytes);
  for (int j = 0; j < count; j++) {
    const uint64_t *word = mailbox.words + (first_slot + j) * words_per_result;
    uint32_t        pieces[sizeof(Value) / 4];
    for (uint32_t &piece : pieces) piece = receive(word++, mailbox.number);
    std::memcpy(static_cast<void *>(results + j), pieces, sizeof(Value));
  }
  check_wait_alarm();
}

} // namespace sellhip::vec
