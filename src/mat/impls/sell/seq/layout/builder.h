/* What the steps that build a layout work on. A step is a function of one item, such as a window or a slice, that is
   independent of the others: a GPU gives each item a thread or a block, and the CPU takes them in turn. */
#pragma once

#include "csr/kernels.h"
#include "mat/impls/sell/seq/layout/layout.h"

typedef enum {
  SELLHIP_STEP_MARK_NONEMPTY,
  SELLHIP_STEP_LIST_NONEMPTY,
  SELLHIP_STEP_COST_WINDOW,
  SELLHIP_STEP_ORDER_WINDOW,
  SELLHIP_STEP_COUNT_PIECES,
  SELLHIP_STEP_LIST_PIECES,
  SELLHIP_STEP_DESCRIBE_SLICE,
  SELLHIP_STEP_PLACE_SLICE,
  SELLHIP_STEP_FILL_INDICES,
  SELLHIP_STEP_SAMPLE_LINES,
  SELLHIP_STEP_FILL_VALUES,
  SELLHIP_STEP_READ_DIAGONAL,
  SELLHIP_STEP_READ_ROW_START,
  SELLHIP_STEP_READ_COLUMNS,
  SELLHIP_STEP_READ_VALUES
} SellHipStep;

enum { SELLHIP_SCALAR_PARTS = sizeof(SellHipScalar) / sizeof(SellHipReal) }; /* NOLINT(misc-redundant-expression) */

typedef struct {
  uint16_t row_in_window, tag;
  bool     leads; /* the first slot of its pattern, which writes the offsets */
  uint8_t  shape; /* on a GPU, the first place in the slice whose columns are a shift of this slot's */
} SellHipSlotPlan;

/* The sizes of a layout's arrays, which the host waits for together. */
typedef struct {
  int64_t values, sliced_values, indices;
} SellHipLayoutUnits;

typedef struct {
  SellHipSell         sell;
  SellHipCsrView      csr;    /* a row for each laid-out row */
  const SellHipIndex *source; /* entry k has the value csr.value[source[k]]; NULL for csr.value[k] */
  SellHipCsrArrays    output; /* of the steps that read the layout */
  float              *single; /* unless NULL, it takes the output's values in single precision */

  int max_width;
  int sort_cost; /* bytes per row that sorting must save; negative to forbid it */
  int wave_log2; /* of the items that fill a slice or piece together */

  /* Scratch. A step writes sizes into the counts, and the next finds their running sums there. */
  int64_t            *count, count_capacity;
  int64_t            *second_count; /* the part of `count` after the first of two runs */
  SellHipLayoutUnits *units;
  SellHipIndex       *nonempty_row_start, *new_column;
  uint16_t           *longest_in_window; /* rows longer than this are cut into pieces */
  SellHipSlotPlan    *slot_plan;
} SellHipBuilder;

/* A run of the CSR arrays. */
typedef struct {
  SellHipIndex first, length;
} SellHipRun;

/* Row -1 is empty. */
static inline SELLHIP_ANYWHERE SellHipRun SellHipRunOfRow(const SellHipBuilder *builder, int64_t row)
{
  SellHipRun run = {0, 0};

  if (row >= 0) {
    run.first  = builder->csr.row_start[row];
    run.length = builder->csr.row_start[row + 1] - run.first;
  }
  return run;
}

static inline SELLHIP_ANYWHERE SellHipRun SellHipRunOfPiece(const SellHipBuilder *builder, int64_t number)
{
  const SellHipPiece piece   = builder->sell.piece[number];
  const SellHipIndex skipped = (SellHipIndex)piece.number * SELLHIP_MAX_WIDTH;
  SellHipRun         run     = SellHipRunOfRow(builder, piece.row);

  run.first += skipped;
  run.length = (SellHipIndex)SellHipMin(run.length - skipped, SELLHIP_MAX_WIDTH);
  return run;
}
