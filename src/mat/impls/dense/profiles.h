/* The tilings that the product kernel is compiled for. To try another, add a line to the table: rules.c holds the
   rules that it must keep. This header is read as C, as C++ and as HIP. */
#pragma once

#include "device/types.h"

#if defined(__cplusplus)
  #define SELLHIP_CONSTEXPR constexpr
#else
  #define SELLHIP_CONSTEXPR
#endif

typedef enum {
  SELLHIP_FETCH_SHARED,    /* the block stages panels in shared memory */
  SELLHIP_FETCH_STRIDED,   /* each lane reads global memory, and neighbouring lanes take neighbouring k */
  SELLHIP_FETCH_CONTIGUOUS /* each lane reads global memory, a vector of neighbouring k at a time */
} SellHipFetch;

typedef struct {
  const char  *name;
  int          vector;                    /* scalars that one load moves, where they are aligned */
  int          waves_m, waves_n, waves_k; /* the block */
  int          tile_m, tile_n;            /* the part of c in a wave's registers */
  int          tile_k;                    /* how many values of k a lane holds at once */
  int          depth, stages;             /* of a panel, and how many panels shared memory holds */
  SellHipFetch fetch_a, fetch_b;
  bool         matrix; /* uses the matrix instructions, where the device has them */
  bool         mapped; /* takes groups of several indices */
  int          blocks; /* that a multiprocessor should hold at once */
} SellHipProfile;

/* Scalars of 16 bytes halve some sizes, to fit the same registers and shared memory. */
#define SELLHIP_FIT(size) (sizeof(SellHipScalar) == 16 ? (size) / 2 : (size))

enum {
  SELLHIP_PROFILE_LARGE,
  SELLHIP_PROFILE_MEDIUM,
  SELLHIP_PROFILE_DOT16,
  SELLHIP_PROFILE_DOT32,
  SELLHIP_PROFILE_MAPPED,
  SELLHIP_PROFILE_SMALL,
  SELLHIP_PROFILE_TALL8,
  SELLHIP_PROFILE_TALL32,
};

// clang-format off
static SELLHIP_CONSTEXPR const SellHipProfile SellHipProfiles[] = {
  /* name    vector          waves    tile                                  depth             stages, fetches                                    matrix mapped blocks */
  {"large",  SELLHIP_FIT(2), 2, 4, 1, SELLHIP_FIT(64), 32, 1,               SELLHIP_FIT(32),  3, SELLHIP_FETCH_SHARED,     SELLHIP_FETCH_SHARED,     true,  false, 1},
  {"medium", SELLHIP_FIT(2), 2, 2, 1, 32,              32, 1,               SELLHIP_FIT(32),  3, SELLHIP_FETCH_SHARED,     SELLHIP_FETCH_SHARED,     true,  false, 2},
  {"dot16",  SELLHIP_FIT(2), 1, 1, 4, 16,              16, SELLHIP_FIT(8),  SELLHIP_FIT(128), 0, SELLHIP_FETCH_CONTIGUOUS, SELLHIP_FETCH_CONTIGUOUS, true,  false, 4},
  {"dot32",  SELLHIP_FIT(2), 1, 1, 4, 32,              32, 1,               SELLHIP_FIT(64),  3, SELLHIP_FETCH_SHARED,     SELLHIP_FETCH_SHARED,     true,  false, SELLHIP_FIT(2)},
  {"mapped", SELLHIP_FIT(2), 2, 2, 1, 32,              32, 1,               SELLHIP_FIT(16),  2, SELLHIP_FETCH_SHARED,     SELLHIP_FETCH_SHARED,     true,  true,  SELLHIP_FIT(3)},
  {"small",  1,              1, 1, 1, 16,              16, 1,               8,                2, SELLHIP_FETCH_SHARED,     SELLHIP_FETCH_SHARED,     false, true,  16},
  {"tall8",  1,              4, 1, 1, 32,              8,  2,               8,                0, SELLHIP_FETCH_STRIDED,    SELLHIP_FETCH_STRIDED,    true,  true,  SELLHIP_FIT(8)},
  {"tall32", 1,              4, 1, 1, SELLHIP_FIT(32), 32, 4,               16,               2, SELLHIP_FETCH_STRIDED,    SELLHIP_FETCH_SHARED,     true,  true,  SELLHIP_FIT(3)},
};
// clang-format on

enum { SELLHIP_PROFILES = sizeof(SellHipProfiles) / sizeof(*SellHipProfiles) };
/* Added to each run of a staged panel, this keeps a fragment's lanes in different banks. */
enum { SELLHIP_PANEL_PADDING = 4 };

/* What a profile comes to on a device. Shared memory holds the offsets, and then the stages or, later, the sums. */
typedef struct {
  int    tile_m, tile_n;   /* no smaller than a fragment */
  int    block_m, block_n; /* the block's tile of c */
  int    panel_a, panel_b; /* scalars in one stage */
  int    offsets;          /* a mapped block's: of each row in a and c, and of each column in b and c */
  size_t shared_bytes;
} SellHipTiling;

static inline SELLHIP_CONSTEXPR int SellHipPanelSize(SellHipFetch fetch, int lines, int depth)
{
  return fetch == SELLHIP_FETCH_SHARED ? lines * depth + SELLHIP_PANEL_PADDING * (lines > depth ? lines : depth) : 0;
}

static inline SELLHIP_CONSTEXPR SellHipTiling SellHipTilingOf(SellHipProfile profile, int wave)
{
  const int    tile_m = profile.tile_m > wave / 4 ? profile.tile_m : wave / 4, block_m = profile.waves_m * tile_m;
  const int    tile_n = profile.tile_n > wave / 4 ? profile.tile_n : wave / 4, block_n = profile.waves_n * tile_n;
  const int    panel_a = SellHipPanelSize(profile.fetch_a, block_m, profile.depth);
  const int    panel_b = SellHipPanelSize(profile.fetch_b, block_n, profile.depth);
  const int    offsets = profile.mapped ? 2 * (block_m + block_n) : 0;
  const int    staged = profile.stages * (panel_a + panel_b), sums = (profile.waves_k - 1) * block_m * block_n;
  const size_t bytes =
      (size_t)offsets * sizeof(int64_t) + (size_t)(staged > sums ? staged : sums) * sizeof(SellHipScalar);
  const SellHipTiling tiling = {tile_m, tile_n, block_m, block_n, panel_a, panel_b, offsets, bytes};

  return tiling;
}
