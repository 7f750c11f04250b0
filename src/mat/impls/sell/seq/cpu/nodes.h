/* Sums a tagged slice. On the CPU its rows come in nodes, runs with the same columns, and a node loads each entry of x
   once for all of its rows. This is a part of simd.h. */
#pragma once

#include "mat/impls/sell/seq/cpu/pair.h"
#include "mat/impls/sell/seq/cpu/strip.h"

enum { LARGEST_NODE = 6, IN_PAIR = SELLHIP_SCALARS_IN_PAIR };

typedef struct {
  SellHipPair   pair[LARGEST_NODE / IN_PAIR];
  SellHipScalar last; /* for a row that fills no pair */
} NodeSums;

SIMD void AddNodeStep(SellHipStrip node, int rows, NodeSums *sums)
{
  const SellHipScalar *const x     = node.x + SellHipStripOffset(node, 0);
  const SellHipPair          twice = SellHipPairCollect((const SellHipScalar *[]){x, x});

  SELLHIP_FOR_UNROLLED (i, rows / IN_PAIR)
    sums->pair[i] += SellHipPairProduct(SellHipPairLoad(node.value + i * IN_PAIR), twice, node.conjugate);
  if (rows % IN_PAIR) sums->last += SellHipProduct(node.value[rows - 1], *x, node.conjugate);
}

SIMD int NodeLength(SellHipStrip node)
{
  int length = node.width;

  while (length > node.full_steps &&
         SellHipStripIsPadding(node, SellHipStripOffset(node, (length - 1) * node.patterns)))
    length--;
  return length;
}

/* Even and odd steps are summed apart, so that an addition need not wait for the one before. */
SIMD void SumNode(SellHipStrip node, int rows, size_t place, SellHipScalar sums[])
{
  /* Each node runs through the whole slice, and meanwhile fetches its share of the next. */
  const size_t         ahead = node.height * node.width * sizeof(SellHipScalar) + SELLHIP_PREFETCH_BYTES / 2;
  const SellHipScalar *share = node.value + place * node.width;
  NodeSums             even = {0}, odd = {0};
  int                  steps = NodeLength(node);

  node.value += place;
  for (; steps >= 2; steps -= 2, node = SellHipStripNextStep(SellHipStripNextStep(node)), share += 2 * rows) {
    SellHipPrefetch(share, ahead);
    if (2 * rows * sizeof(*share) > SELLHIP_CPU_LINE_BYTES) SellHipPrefetch(share + rows, ahead);
    AddNodeStep(node, rows, &even);
    AddNodeStep(SellHipStripNextStep(node), rows, &odd);
  }
  if (steps) AddNodeStep(node, rows, &even);
  SELLHIP_FOR_UNROLLED (i, rows / IN_PAIR) SellHipPairStore(sums + place + i * IN_PAIR, even.pair[i] + odd.pair[i]);
  if (rows % IN_PAIR) sums[place + rows - 1] = even.last + odd.last;
}

SIMD void SumEachNode(SellHipStrip slice, const uint16_t tags[], SellHipScalar sums[])
{
  for (size_t place = 0, rows; place < slice.height; place += rows) {
    SellHipStrip node = slice;

    for (rows = 1; rows < LARGEST_NODE && place + rows < slice.height && tags[place + rows] == tags[place];) rows++;
    node.offsets += tags[place] >> SELLHIP_SHIFT_BITS << slice.is_wide;
    SELLHIP_FOR_UNROLLED (size, LARGEST_NODE)
      if (rows == (size_t)size + 1) SumNode(node, size + 1, place, sums);
  }
}

/* Not inlined, so that its loops have all the registers. */
static __attribute__((noinline)) TARGET void SumNodes(const SellHipSell *sell, const SellHipSlice *slice,
                                                      const SellHipOperands *operands, SellHipScalar sums[])
{
  const uint16_t *tags = SellHipSliceTags(sell, *slice);

  if (slice->flags & SELLHIP_SLICE_WIDE)
    SumEachNode(SellHipStripOf(sell, *slice, sell->height, true, operands), tags, sums);
  else SumEachNode(SellHipStripOf(sell, *slice, sell->height, false, operands), tags, sums);
}
