#include "csr/join.h"

#include "device/memory.h"

static SellHipStatus TakeStep(const SellHipJoin *join, SellHipJoinStep step, SellHipJoinArrays *arrays)
{
  const int made = step == SELLHIP_JOIN_PATTERN  ? SELLHIP_CSR_PATTERN
                   : step == SELLHIP_JOIN_VALUES ? SELLHIP_CSR_VALUES
                                                 : 0;

  arrays->ghosts_below = join->ghosts_below;
  SellHipTry(SellHipCsrWrite(join->whole, made, &arrays->whole));
  SellHipTry(SellHipBufferUse(join->ghost->row_start, &arrays->ghost.row_start));
  SellHipTry(SellHipBufferUse(join->ghost->column, &arrays->ghost.column));
  /* Each row writes its end. */
  if (step == SELLHIP_JOIN_PATTERN) SellHipTry(SellHipZero(arrays->whole.row_start, sizeof(SellHipIndex)));
  if (step == SELLHIP_SPLIT_PATTERN) SellHipTry(SellHipZero(arrays->own.row_start, sizeof(SellHipIndex)));
  return SellHipDeviceCurrent()->backend->csr->join(arrays, step, join->whole->rows);
}

static SellHipStatus MoveValues(const SellHipJoin *join, SellHipJoinStep step, SellHipBuffer own, SellHipBuffer ghost)
{
  SellHipJoinArrays arrays = {0};

  SellHipTry(SellHipBufferUse(own, &arrays.own.value));
  SellHipTry(SellHipBufferUse(ghost, &arrays.ghost.value));
  return TakeStep(join, step, &arrays);
}

SellHipStatus SellHipJoinPattern(SellHipJoin *join, const SellHipCsr *own)
{
  const SellHipCsr *ghost  = join->ghost;
  SellHipJoinArrays arrays = {.own_columns = own->columns, .first_own = join->ghosts_below};

  if (own->entries > SELLHIP_INDEX_MAX - ghost->entries) return SellHipTooManyEntries();
  SellHipTry(SellHipCsrCreate(own->rows, own->columns + ghost->columns, own->entries + ghost->entries, &join->whole));
  SellHipTry(SellHipBufferUse(own->row_start, &arrays.own.row_start));
  SellHipTry(SellHipBufferUse(own->column, &arrays.own.column));
  return TakeStep(join, SELLHIP_JOIN_PATTERN, &arrays);
}

SellHipStatus SellHipJoinValues(const SellHipJoin *join, SellHipBuffer own_value, SellHipBuffer ghost_value)
{
  return MoveValues(join, SELLHIP_JOIN_VALUES, own_value, ghost_value);
}

SellHipStatus SellHipSplitPattern(const SellHipJoin *join, SellHipIndex first_own, SellHipCsr *own)
{
  SellHipJoinArrays arrays = {.first_own = first_own};

  SellHipTry(SellHipCsrWrite(own, SELLHIP_CSR_PATTERN, &arrays.own));
  return TakeStep(join, SELLHIP_SPLIT_PATTERN, &arrays);
}

SellHipStatus SellHipSplitValues(const SellHipJoin *join, SellHipBuffer own_value, SellHipBuffer ghost_value)
{
  return MoveValues(join, SELLHIP_SPLIT_VALUES, own_value, ghost_value);
}
