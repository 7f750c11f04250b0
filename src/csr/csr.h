/* A CSR matrix that owns its arrays on the device, with ascending columns in each row. Mirrors, products, transposes
   and factors are made from one and give one. It is counted by reference, and its arrays may be shared with others. */
#pragma once

#include "csr/kernels.h"
#include "device/buffer.h"

typedef struct SellHipCsr {
  SellHipIndex  rows, columns, entries;
  SellHipBuffer row_start, column, value; /* a pattern alone has no values */
  SellHipIndex  nonempty_rows;            /* if a survey has counted them, or else 0 */

  int                 references;
  struct SellHipCsr **weak_reference; /* a pointer to it that does not count, and is cleared at its end */
  bool                has_mirror;     /* from which it can be had again */
} SellHipCsr;

enum { SELLHIP_CSR_ROW_STARTS = 1, SELLHIP_CSR_COLUMNS = 2, SELLHIP_CSR_PATTERN = 3, SELLHIP_CSR_VALUES = 4 };

/* It has no arrays yet. */
SellHipStatus SellHipCsrCreate(SellHipIndex rows, SellHipIndex columns, SellHipIndex entries, SellHipCsr **matrix);
/* Has the arrays of `model`'s pattern, and no values. */
SellHipStatus SellHipCsrCreateLike(const SellHipCsr *model, SellHipCsr **matrix);
SellHipCsr   *SellHipCsrShare(SellHipCsr *matrix);
/* Gives up one reference, and sets *matrix to NULL. */
void SellHipCsrRelease(SellHipCsr **matrix);
/* For whoever holds a matrix only so that its mirror will need no upload. */
void SellHipCsrReleaseIfMirrored(SellHipCsr **matrix);

/* These give the arrays for the present call. The second first allocates those of `parts` that are missing. */
SellHipStatus SellHipCsrRead(const SellHipCsr *matrix, SellHipCsrView *view);
SellHipStatus SellHipCsrWrite(SellHipCsr *matrix, int parts, SellHipCsrArrays *arrays);
/* Also keeps the count of non-empty rows, which a layout needs. */
SellHipStatus SellHipCsrTakeSurvey(SellHipCsr *matrix, SellHipCsrSurvey *survey);
/* From now on `matrix` has the very values of `other`, which has as many. */
void SellHipCsrShareValues(SellHipCsr *matrix, const SellHipCsr *other);
/* SellHipBufferFollow() for each array. */
void SellHipCsrFollow(const SellHipCsr *matrix, const SellHipCsrView *host);

/* The failure of a matrix whose entries the index type cannot count. */
SellHipStatus SellHipTooManyEntries(void);
