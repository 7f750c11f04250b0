/* The one source of the layout's steps, for every back end. */
#pragma once

#include "mat/impls/sell/seq/layout/diagonal.h"
#include "mat/impls/sell/seq/layout/fill.h"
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
  case SELLHIP_STEP_COST_WINDOW:
    SellHipCostWindow(builder, item);
    break;
  case SELLHIP_STEP_ORDER_WINDOW:
    SellHipOrderWindow(builder, item);
    break;
  case SELLHIP_STEP_LIST_PIECES:
    SellHipListPieces(builder, item);
    break;
  case SELLHIP_STEP_DESCRIBE_SLICE:
    SellHipDescribeSlice(builder, item);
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
  case SELLHIP_STEP_COPY_DIAGONAL:
    SellHipCopyDiagonal(builder, item);
    break;
  }
}
