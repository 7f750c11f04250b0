#include "mat/impls/dense/rules.h"

static bool IsPowerOfTwo(int number, int most)
{
  return number >= 1 && number <= most && (number & (number - 1)) == 0;
}

static const char *BrokenFetchRule(const SellHipProfile *p, int lines, int threads)
{
  if (threads * p->vector % lines || threads * p->vector % p->depth || threads % lines || threads % p->depth)
    return "the block's threads must be a multiple of both sides of a shared panel, to lie along either";
  if (lines * p->depth % (threads * p->vector)) return "a shared panel must hold a whole vector for each thread";
  return NULL;
}

/* Every profile is compiled for both widths of wave, so it must suit both. */
static const char *BrokenRuleOnWave(const SellHipProfile *p, int wave)
{
  const SellHipTiling tiling  = SellHipTilingOf(*p, wave);
  const int           threads = p->waves_m * p->waves_n * p->waves_k * wave;
  const char         *rule    = NULL;

  if (threads > 1024) return "a block has at most 1024 threads, which is 16 waves of 64";
  if ((size_t)(tiling.tile_m * tiling.tile_n / wave) * sizeof(SellHipScalar) > 512)
    return "the register tile must leave a lane at most 512 bytes of c";
  if (p->fetch_a == SELLHIP_FETCH_SHARED) rule = BrokenFetchRule(p, tiling.block_m, threads);
  if (p->fetch_b == SELLHIP_FETCH_SHARED && !rule) rule = BrokenFetchRule(p, tiling.block_n, threads);
  if (!rule && tiling.shared_bytes > 227 << 10) return "the stages must fit in 227 KiB of shared memory";
  return rule;
}

const char *SellHipProfileBrokenRule(const SellHipProfile *p)
{
  const bool  staged     = p->fetch_a == SELLHIP_FETCH_SHARED || p->fetch_b == SELLHIP_FETCH_SHARED;
  const bool  strided    = p->fetch_a == SELLHIP_FETCH_STRIDED || p->fetch_b == SELLHIP_FETCH_STRIDED;
  const bool  contiguous = p->fetch_a == SELLHIP_FETCH_CONTIGUOUS || p->fetch_b == SELLHIP_FETCH_CONTIGUOUS;
  const char *rule;

  if (!IsPowerOfTwo(p->vector, (int)(16 / sizeof(SellHipScalar))))
    return "the vector width must be a power of two, of 16 bytes at most";
  if (!IsPowerOfTwo(p->waves_m, 32) || !IsPowerOfTwo(p->waves_n, 32) || !IsPowerOfTwo(p->waves_k, 32))
    return "the waves in each direction must be a power of two, up to 32";
  if (!IsPowerOfTwo(p->tile_m, 256) || !IsPowerOfTwo(p->tile_n, 256) || p->tile_m < 8 || p->tile_n < 8)
    return "the register tile's m and n must be powers of two from 8, a fragment's side, to 256";
  if (!IsPowerOfTwo(p->tile_k, 16)) return "the register tile's k must be a power of two, up to 16";
  if (!IsPowerOfTwo(p->depth, 1024) || p->depth % (4 * p->tile_k * p->waves_k))
    return "the depth must be a power of two up to 1024, and a multiple of 4 times the tile's k times the waves along "
           "k";
  if (staged ? p->stages < 2 || p->stages > 8 : p->stages != 0)
    return "there must be 2 to 8 stages if a fetch is shared, and otherwise 0";
  if (strided && contiguous) return "a strided fetch cannot meet a contiguous one, as they order k differently";
  if (contiguous && p->tile_k % p->vector) return "a contiguous fetch needs a tile whose k is whole vectors";
  rule = BrokenRuleOnWave(p, 64);
  return rule ? rule : BrokenRuleOnWave(p, 32);
}
