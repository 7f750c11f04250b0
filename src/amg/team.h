/* The set-up is written once for every device, as steps. A step does one item, mostly a row, with a team of lanes: a
   sub-wave on a GPU, and one lane on the cpu. All lanes of a team must make the same calls to the functions here. */
#pragma once

#include "device/types.h"

typedef struct {
  int lane, width;
} AmgTeam;

typedef unsigned long long AmgCount;

#if defined(__cplusplus)
  #include "device/hip/lanes.h"

  #define AMG_INLINE __device__ inline

template <class T>
AMG_INLINE T AmgTeamSum(AmgTeam team, T value)
{
  return sellhip::sum_lanes(value, team.width);
}

template <class T>
AMG_INLINE T AmgTeamMax(AmgTeam team, T value)
{
  for (int distance = team.width / 2; distance > 0; distance /= 2) {
    const T other = sellhip::shuffle_xor(value, distance, team.width);
    if (other > value) value = other;
  }
  return value;
}

/* Gives the lanes that want one consecutive places from *next on. */
AMG_INLINE int64_t AmgTeamPlace(AmgTeam team, bool wants, int64_t *next)
{
  const uint64_t votes = team.width == 1 ? uint64_t(wants) : sellhip::ballot(wants, team.width);
  const int64_t  place = *next + __popcll(votes & ((uint64_t(1) << team.lane) - 1));

  *next += __popcll(votes);
  return place;
}

AMG_INLINE void AmgAtomicAdd(AmgCount *sum, AmgCount term)
{
  atomicAdd(sum, term);
}

AMG_INLINE void AmgAtomicMax(AmgCount *most, AmgCount value)
{
  atomicMax(most, value);
}

AMG_INLINE void AmgAtomicAddIndex(SellHipIndex *sum, SellHipIndex term)
{
  #if defined(SELLHIP_INDEX64)
  atomicAdd(reinterpret_cast<AmgCount *>(sum), AmgCount(term));
  #else
  atomicAdd(sum, term);
  #endif
}
#else
  #define AMG_INLINE static inline __attribute__((always_inline))

  #define AmgTeamSum(team, value) ((void)(team), (value))
  #define AmgTeamMax(team, value) ((void)(team), (value))

AMG_INLINE int64_t AmgTeamPlace(AmgTeam team, bool wants, int64_t *next)
{
  (void)team;
  *next += wants;
  return *next - wants;
}

AMG_INLINE void AmgAtomicAdd(AmgCount *sum, AmgCount term)
{
  *sum += term;
}

AMG_INLINE void AmgAtomicMax(AmgCount *most, AmgCount value)
{
  if (value > *most) *most = value;
}

AMG_INLINE void AmgAtomicAddIndex(SellHipIndex *sum, SellHipIndex term)
{
  *sum += term;
}
#endif

/* A lane's share of the entries of a row. */
#define AMG_FOR_ENTRIES(k, matrix, row, team) \
  for (int64_t k = (int64_t)(matrix).row_start[row] + (team).lane, end_ = (matrix).row_start[(row) + 1]; (k) < end_; \
       (k) += (team).width)

/* The same with all lanes in step, so that the last k may lie past the row. */
#define AMG_FOR_ENTRIES_IN_STEP(k, end, matrix, row, team) \
  for (int64_t k = (int64_t)(matrix).row_start[row] + (team).lane; (k) - (team).lane < (end); (k) += (team).width)
