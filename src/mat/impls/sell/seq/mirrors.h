/* The device's copies of one host matrix, each made on first use: the matrix and its transpose. */
#pragma once

#include "mat/impls/sell/seq/layout/build.h"

typedef struct {
  SellHipMatMirror mirror[2]; /* indexed by `transposed`, as is has_values */
  bool             has_values[2];
  SellHipIndex    *source; /* for each entry of the transpose, the matrix's */
  uint64_t         pattern_hash;
} SellHipMatMirrors;

/* The host matrix may have changed. The layouts stay if its pattern is the same, which is looked into if it is suspect. */
void SellHipMatMirrorsNoteChange(SellHipMatMirrors *mirrors, const SellHipCsrView *host, bool pattern_is_suspect);
/* Makes one mirror current. `device_value` has the host's values, or is NULL. After a failure it may be tried again. */
SellHipStatus SellHipMatMirrorsUpdate(SellHipMatMirrors *mirrors, const SellHipCsrView *host,
                                      const SellHipScalar *device_value, const SellHipSettings *settings,
                                      bool transposed);
void          SellHipMatMirrorsDestroy(SellHipMatMirrors *mirrors);
