#include "amg/kernels.h"

#include "device/device.h"

/* Two sums, since each addition waits for the one before. */
AMG_INLINE void MultiplyRows(AmgProduct p, bool is_single, bool has_ghosts)
{
  for (SellHipIndex row = 0; row < p.A.rows; row++) {
    const AmgRowUpdate update = AmgLoadUpdate(&p.update, row, false);
    const int64_t      end    = p.A.row_start[row + 1];
    int64_t            k      = p.A.row_start[row];
    SellHipScalar      even = 0, odd = 0;

#define TERM(k) \
  ((is_single ? AmgWiden(p.single[k]) : p.A.value[k]) * \
   (has_ghosts ? *AmgSplitEntry(&p.x, p.A.column[k]) : p.x.own[p.A.column[k]]))
    for (; k + 2 <= end; k += 2) {
      even += TERM(k);
      odd += TERM(k + 1);
    }
    if (k < end) even += TERM(k);
#undef TERM
    *(has_ghosts ? AmgSplitEntry(&p.y, row) : p.y.own + row) = update.offset + update.factor * (even + odd);
  }
}

static SellHipStatus Multiply(const AmgProduct *product)
{
  const bool has_ghosts = product->x.ghosts || product->y.ghosts;

  if (product->single && has_ghosts) MultiplyRows(*product, true, true);
  else if (product->single) MultiplyRows(*product, true, false);
  else if (has_ghosts) MultiplyRows(*product, false, true);
  else MultiplyRows(*product, false, false);
  SellHipDeviceCounters()->launches += product->A.rows > 0;
  return SELLHIP_OK;
}

static SellHipStatus Scan(SellHipIndex *terms, SellHipIndex count)
{
  SellHipIndex sum = 0;

  for (SellHipIndex i = 0; i < count; i++) {
    const SellHipIndex term = terms[i];

    terms[i] = sum;
    sum += term;
  }
  terms[count] = sum;
  return SELLHIP_OK;
}

/* With a copy of the arguments, the compiler knows that no store changes them. */
#define DEFINE(step, Arguments) \
  static SellHipStatus Take##step(const Arguments *arguments, int64_t items, int64_t entries) \
  { \
    const Arguments copy = *arguments; \
\
    (void)entries; \
    for (int64_t item = 0; item < items; item++) step(&copy, item, (AmgTeam){0, 1}); \
    SellHipDeviceCounters()->launches += items > 0; \
    return SELLHIP_OK; \
  }
AMG_STEPS(DEFINE)

#define LIST(step, Arguments) Take##step,
const SellHipAmgKernels SellHipCpuAmgKernels = {Multiply, Scan, AMG_STEPS(LIST)};
