// The members of the SELL table that build a layout.
#pragma once

#include "mat/impls/sell/seq/kernels.h"

namespace sellhip {

void take_layout_step(const SellHipBuilder *builder, SellHipStep step, int64_t items);
void scan_counts(int64_t *terms, int64_t count);
void put_popular_columns_first(const SellHipCsrView *matrix, int64_t popular, int64_t enough_entries,
                               SellHipRenumbering *result);

} // namespace sellhip
