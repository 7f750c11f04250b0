// The end of a reduction. Each block of a team leaves a partial result, and the block that finishes last joins these in
// a fixed order and posts the answer to the host.
#pragma once

#include "device/hip/lanes.h"
#include "vec/kernels/hip/mailbox.h"
#include "vec/kernels/kernels.h"

#include <cmath>

namespace sellhip::vec {

using Largest = SellHipLargest;

constexpr int threads = 256; // in a block

struct Workspace {
  void     *partials; // [result][block of the team]
  unsigned *arrivals; // for each group; zero between launches
  Mailbox   mailbox;
};

struct Team {
  int group, member, size;
};

__device__ inline void clear(Scalar &sum)
{
  sum = 0;
}

__device__ inline void clear(Largest &largest)
{
  largest = {-Real(INFINITY), SELLHIP_INDEX_MAX};
}

__device__ inline Scalar join(Scalar a, Scalar b)
{
  return a + b;
}

__device__ inline Largest join(Largest a, Largest b)
{
  return b.key > a.key || b.key != b.key || (b.key == a.key && b.index < a.index) ? b : a;
}

using sellhip::load_fresh;

__device__ inline Largest load_fresh(const Largest *address)
{
  return {load_fresh(&address->key), load_fresh(&address->index)};
}

// Thread j < count gets values[j] joined over the block.
template <class Value, int capacity>
__device__ inline Value join_block(const Value (&values)[capacity], int count)
{
  __shared__ Value of_wave[capacity][threads / min_wave_size];
#pragma unroll
  for (int j = 0; j < capacity; j++) {
    if (j >= count) continue;
    Value value = values[j];
    for (int distance = wave_size() / 2; distance > 0; distance /= 2)
      value = join(value, shuffle_xor(value, distance, wave_size()));
    if (lane_in(wave_size()) == 0) of_wave[j][wave_in_block()] = value;
  }
  __syncthreads();
  Value joined;
  clear(joined);
  if (int(threadIdx.x) < count)
    for (int wave = 0; wave < threads / wave_size(); wave++) joined = join(joined, of_wave[threadIdx.x][wave]);
  return joined;
}

// Whether the writes of all other blocks of the team are done and visible.
__device__ inline bool arrives_last(unsigned *arrivals, int team_size)
{
  __shared__ bool last;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicAdd(arrivals, 1u) == unsigned(team_size - 1);
    if (last) *arrivals = 0;
    __threadfence();
  }
  __syncthreads();
  return last;
}

// Every thread of a team brings its share of `count` results.
template <class Value, int capacity>
__device__ inline void deliver(Value (&values)[capacity], int count, Team team, int first_slot,
                               const Workspace &workspace)
{
  const int thread = int(threadIdx.x);
  Value     joined = join_block(values, count);
  if (team.size > 1) {
    Value *partials = static_cast<Value *>(workspace.partials) + team.group * capacity * team.size;
    if (thread < count) partials[thread * team.size + team.member] = joined;
    if (!arrives_last(workspace.arrivals + team.group, team.size)) return;
    for (Value &value : values) clear(value);
#pragma unroll 2
    for (int member = thread; member < team.size; member += threads) {
#pragma unroll
      for (int j = 0; j < capacity; j++)
        if (j < count) values[j] = join(values[j], load_fresh(partials + j * team.size + member));
    }
    joined = join_block(values, count);
  }
  if (thread < count) post(joined, first_slot + thread, workspace.mailbox);
}

} // namespace sellhip::vec
