/* What a layout is made of, for MatView and the MatSeqSELLGet functions. */
#pragma once

#include "mat/impls/sell/seq/layout/mirror.h"

typedef struct {
  int64_t regular, tagged, wide, reordered; /* slices */
  int     max_width;
  double  mean_width, size_variance; /* a slice's size is its height times its width */
  double  padding;                   /* the share of the stored entries that the matrix does not have */
  int64_t bytes;                     /* that a product reads of the matrix */
} SellHipSellStatistics;

SellHipStatus SellHipMatMirrorGetStatistics(const SellHipMatMirror *mirror, SellHipSellStatistics *statistics);
