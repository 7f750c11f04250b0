/* Decides what the settings leave open, from a matrix's statistics and the open device. */
#pragma once

#include "mat/impls/sell/seq/layout/layout.h"
#include "mat/impls/sell/seq/settings.h"

/* Reads only the matrix's sizes. The sort window and the column order may stay open, for the builder to choose. */
SellHipSettings SellHipPlan(const SellHipSettings *settings, const SellHipCsrView *matrix);
/* Completes a GPU's plan. `scatter` is the cache lines of x that a slice touches per entry, or 0 where that does not
   matter. */
bool SellHipScatterMatters(const SellHipSell *sell);
void SellHipPlanBlocks(const SellHipSell *sell, double scatter, SellHipSettings *plan);

/* The windows to choose from, ascending and ending in 0. */
extern const int SellHipSortWindows[];
/* What sorting within windows of this size costs a product, as bytes per row. */
int SellHipSortCost(int window);
/* The entries that make a column popular. Such columns are put first if they hold a quarter of all entries. */
int64_t SellHipPopularColumn(const SellHipCsrView *matrix);
