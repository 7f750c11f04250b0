/* Builds a layout on the open device. */
#pragma once

#include "mat/impls/sell/seq/layout/mirror.h"

/* Lays out the pattern of `matrix`. A failure leaves the mirror empty. */
SellHipStatus SellHipMatMirrorCreate(const SellHipCsr *matrix, const SellHipSettings *settings,
                                     SellHipMatMirror *mirror);
