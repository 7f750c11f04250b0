/* Chooses a plan by the clock. */
#pragma once

#include "mat/impls/sell/seq/layout/build.h"

/* SellHipMatMirrorCreate(), with what the settings leave open chosen by timing products. */
SellHipStatus SellHipMatMirrorCreateTuned(const SellHipCsr *matrix, const SellHipSettings *settings,
                                          SellHipMatMirror *mirror);
