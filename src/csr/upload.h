/* Brings a host matrix to the device. PETSc does not always see to it that rows are sorted and free of repeats, as when
   it loads a file. Such a matrix is sorted on its way, and its repeated entries are added up. */
#pragma once

#include "csr/csr.h"

/* The sorted form of a pattern, on the host. All zeros stands for a pattern that needs none. */
typedef struct {
  SellHipCsrView pattern;
  SellHipIndex  *place; /* in `pattern`, for each entry of the original */
} SellHipSortedPattern;

SellHipStatus SellHipSortedPatternCreate(const SellHipCsrView *host, SellHipSortedPattern *sorted);
void          SellHipSortedPatternDestroy(SellHipSortedPattern *sorted);
/* Writes the values of `host` in the order of sorted->pattern. */
void SellHipSortValues(const SellHipCsrView *host, const SellHipSortedPattern *sorted, SellHipScalar value[]);

/* Sets the hash of the host's pattern, and `sorted`, which must be empty, if need be. On the cpu device the result may
   use the host's own arrays. */
SellHipStatus SellHipCsrUploadPattern(const SellHipCsrView *host, uint64_t *hash, SellHipSortedPattern *sorted,
                                      SellHipCsr **matrix);
/* Creates *value unless it exists. */
SellHipStatus SellHipCsrUploadValues(const SellHipCsrView *host, const SellHipSortedPattern *sorted,
                                     SellHipBuffer *value);
/* A copy of a sorted matrix or pattern, which needs nothing of the host's afterwards. */
SellHipStatus SellHipCsrCreateCopy(const SellHipCsrView *host, SellHipCsr **matrix);
