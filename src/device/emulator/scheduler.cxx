// Runs a grid. A lane keeps the processor until it ends or must wait for others, and only then needs a fiber to
// itself. Every other launch takes blocks and lanes in reverse, so that a missing barrier changes the answer.
#include "device/emulator/fiber.h"
#include "device/emulator/hip_runtime.h"

#include <deque>
#include <utility>
#include <vector>

namespace sellhip::emulator {
namespace {

constexpr int widths = 7; // 1, 2, 4, ..., 64

struct SubWave {
  int arrived;
  int round; // alternates, as a lane may reach the next meeting before another has read this one's messages
};

struct Block {
  const std::function<void()> *thread;
  bool                         reverse;
  int                          started, ended;
  std::deque<int>              ready;
  std::vector<int>             at_barrier;
  Fiber                       *fiber_of[max_threads_per_block];
  SubWave                      sub_waves[widths][max_threads_per_block];
  Message                      messages[widths][2][max_threads_per_block];
} block;

Fiber                host;
Fiber               *running = &host;
std::deque<Fiber>    fibers;
std::vector<Fiber *> idle_fibers;

void run_lanes();

Fiber *take_idle_fiber()
{
  if (idle_fibers.empty()) return &fibers.emplace_back(run_lanes);
  Fiber *fiber = idle_fibers.back();
  idle_fibers.pop_back();
  return fiber;
}

// Gives the processor to a lane that can go on, or else to one that has not started, or else back to the host.
void yield()
{
  Fiber *next = &host;
  if (!block.ready.empty()) {
    threadIdx.x = block.ready.front();
    block.ready.pop_front();
    next = block.fiber_of[threadIdx.x];
  } else if (block.started < int(blockDim.x)) next = take_idle_fiber();
  Fiber *previous = std::exchange(running, next);
  if (previous != next) previous->switch_to(*next);
}

void wait()
{
  block.fiber_of[threadIdx.x] = running;
  yield();
}

// Lanes that have ended count as present, as they do on a GPU.
void open_barrier_if_full()
{
  if (int(block.at_barrier.size()) + block.ended < int(blockDim.x)) return;
  block.ready.insert(block.ready.end(), block.at_barrier.begin(), block.at_barrier.end());
  block.at_barrier.clear();
}

void run_lanes()
{
  for (;;) {
    while (block.ready.empty() && block.started < int(blockDim.x)) {
      threadIdx.x = block.reverse ? blockDim.x - 1 - block.started : block.started;
      block.started++;
      (*block.thread)();
      block.ended++;
      if (!block.at_barrier.empty()) open_barrier_if_full();
    }
    idle_fibers.push_back(running);
    yield();
  }
}

void abandon_block()
{
  block.at_barrier.clear();
  std::memset(block.sub_waves, 0, sizeof(block.sub_waves));
  idle_fibers.clear();
  fibers.clear();
}

} // namespace

const Message *meet(const Message &message, int width)
{
  const int lane = int(threadIdx.x), first = lane & ~(width - 1), level = __builtin_ctz(width);
  SubWave  &sub_wave = block.sub_waves[level][first];
  Message  *messages = block.messages[level][sub_wave.round];
  messages[lane]     = message;
  if (++sub_wave.arrived == width && width <= wave_size) {
    sub_wave = {0, 1 - sub_wave.round};
    for (int i = 0; i < width; i++) block.ready.push_back(first + (block.reverse ? width - 1 - i : i));
  }
  wait();
  return messages + first;
}

void pause()
{
  block.ready.push_back(int(threadIdx.x));
  wait();
}

hipError_t run_grid(int64_t blocks, int threads, size_t shared_bytes, const std::function<void()> &thread)
{
  if (blocks < 1 || threads < 1 || threads > max_threads_per_block || shared_bytes > max_granted_bytes)
    return hipErrorInvalidConfiguration;
  std::vector<unsigned char> shared;
  gridDim.x     = unsigned(blocks);
  blockDim.x    = unsigned(threads);
  block.thread  = &thread;
  block.reverse = !block.reverse;
  for (int64_t i = 0; i < blocks; i++) {
    shared.assign(shared_bytes, 0xff);
    dynamic_shared = shared.data();
    blockIdx.x     = unsigned(block.reverse ? blocks - 1 - i : i);
    block.started = block.ended = 0;
    yield();
    if (block.ended < threads) {
      abandon_block();
      return hipErrorLaunchFailure;
    }
  }
  return hipSuccess;
}

} // namespace sellhip::emulator

void __syncthreads()
{
  using namespace sellhip::emulator;
  block.at_barrier.push_back(int(threadIdx.x));
  open_barrier_if_full();
  wait();
}
