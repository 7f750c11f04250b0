/* The device's copies of one host matrix, each made on first use: a CSR, and mirrors of the matrix and its transpose.
   Each is made from another where there is one, so values cross the bus once for each change. The CSR lasts only as
   long as a product, a factor or a COO plan holds it. */
#pragma once

#include "csr/upload.h"
#include "mat/impls/sell/seq/layout/mirror.h"

typedef enum { SELLHIP_UNCHANGED, SELLHIP_NEW_VALUES, SELLHIP_ANY_CHANGE } SellHipChange;

/* It starts as zeros, and must not move. After a failure any call may be tried again. */
typedef struct {
  SellHipCsrView       host;
  SellHipSortedPattern sorted;
  uint64_t             hash; /* of the host's pattern */
  bool                 has_hash;
  uint64_t             pattern_id, values_id; /* no other pattern or values, of any matrix, have had these */

  SellHipCsr      *csr;       /* a weak reference */
  SellHipMatMirror mirror[2]; /* indexed by `transposed`, as is mirror_is_current */
  bool             csr_is_current, mirror_is_current[2];
} SellHipCopies;

/* Says where the host matrix is, before any use and after any change. The layouts stay if its pattern is the same. */
void SellHipCopiesNoteChange(SellHipCopies *copies, const SellHipCsrView *host, SellHipChange change);
/* `matrix` is where the host matrix came from, values and all. */
void SellHipCopiesAdopt(SellHipCopies *copies, SellHipCsr *matrix);
/* Makes room, if the CSR has the values too: a mirror takes them from there when it is next used. */
void SellHipCopiesEmptyMirrors(SellHipCopies *copies);
/* The reverse. The values come back from a mirror, or else from the host. */
void SellHipCopiesEmptyCsr(SellHipCopies *copies);
void SellHipCopiesDropMirrors(SellHipCopies *copies);
void SellHipCopiesDestroy(SellHipCopies *copies);

/* Makes one mirror current. */
SellHipStatus SellHipCopiesUpdateMirror(SellHipCopies *copies, const SellHipSettings *settings, bool transposed);
/* These give a reference to release. The CSR has current values after the second, which needs no pattern itself. */
SellHipStatus SellHipCopiesGetCsr(SellHipCopies *copies, SellHipCsr **matrix);
SellHipStatus SellHipCopiesGetValues(SellHipCopies *copies, SellHipBuffer *value);

/* The CSR's pattern on the host, once there has been a CSR. */
static inline const SellHipCsrView *SellHipCopiesHostPattern(const SellHipCopies *copies)
{
  return copies->sorted.place ? &copies->sorted.pattern : &copies->host;
}
