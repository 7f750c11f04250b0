/* The products of a mirror with vectors on the device. */
#pragma once

#include "mat/impls/sell/seq/layout/mirror.h"
#include "mat/impls/sell/seq/spmm.h"

/* y = addend + A x, with A's values conjugated if asked. The addend may be y, or NULL for 0. */
SellHipStatus SellHipMatMirrorMultiply(const SellHipMatMirror *mirror, bool conjugate, const SellHipScalar *x,
                                       const SellHipScalar *addend, SellHipScalar *y);
/* One of y's strides must be 1. */
SellHipStatus SellHipMatMirrorMultiplyBlock(const SellHipMatMirror *mirror, SellHipSpmm product);

/* As PETSc counts them for aij. */
static inline double SellHipMatMirrorFlops(const SellHipMatMirror *mirror, bool has_addend)
{
  return 2.0 * (double)mirror->entries - (has_addend ? 0.0 : (double)mirror->nonempty_rows);
}
