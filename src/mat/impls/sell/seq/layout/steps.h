/* The layout's steps that serve every back end, an item at a time. */
#pragma once

#include "mat/impls/sell/seq/layout/fill.h"
#include "mat/impls/sell/seq/layout/read.h"
#include "mat/impls/sell/seq/layout/rows.h"
#include "mat/impls/sell/seq/layout/sample.h"
#include "mat/impls/sell/seq/layout/slices.h"

static inline SELLHIP_ANYWHERE void SellHipTakeStep(const SellHipBuilder *builder, SellHipStep step, int64_t item)
{
  switch (step) {
  case SELLHIP_STEP_MARK_NONEMPTY:
    SellHipMarkNonempty(builder, item);
    break;
  case SELLHIP_STEP_LIST_NONEMPTY:
    SellHipListNonempty(builder, item);
    break;
  case SELLHIP_STEP_COUNT_PIECES:
    SellHipCountPieces(builder, item);
    break;
  case SELLHIP_STEP_LIST_PIECES:
    SellHipListPieces(builder, item);
    break;
  case SELLHIP_STEP_PLACE_SLICE:
    SellHipPlaceSlice(builder, item);
    break;
  case SELLHIP_STEP_FILL_INDICES:
    SellHipFillIndices(builder, item);
    break;
  case SELLHIP_STEP_SAMPLE_LINES:
    SellHipSampleLines(builder, item);
    break;
  case SELLHIP_STEP_FILL_VALUES:
    SellHipFillValues(builder, item);
    break;
  case SELLHIP_STEP_READ_DIAGONAL:
    SellHipReadDiagonal(builder, item);
    break;
  case SELLHIP_STEP_READ_ROW_START:
    SellHipReadRowStart(builder, item);
    break;
  case SELLHIP_STEP_READ_COLUMNS:
    SellHipReadColumns(builder, item);
    break;
  case SELLHIP_STEP_READ_VALUES:
    SellHipReadValues(builder, item);
    break;
  case SELLHIP_STEP_COST_WINDOW:
  case SELLHIP_STEP_ORDER_WINDOW:
  case SELLHIP_STEP_DESCRIBE_SLICE:
    break; /* each back end has its own */
  }
}
