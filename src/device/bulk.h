/* Transfers of large arrays in ordinary host memory. The drivers move those at a fraction of the bus's rate, since one
   thread copies them through pinned memory and takes every page fault; and pinning them costs more still. Here several
   threads share that work. They live for one transfer, and call neither PETSc nor MPI. */
#pragma once

#include "device/types.h"

enum { SELLHIP_MAX_COPY_THREADS = 8 };

/* The threads that this process can spare, if `ranks` like it may share its cores. */
int SellHipBulkSpareThreads(int ranks);
/* With fewer than two, the driver does the work. */
void SellHipBulkSetThreads(int threads);
/* Before the device closes. */
void SellHipBulkRelease(void);

/* As SellHipUpload() and SellHipDownload(). */
SellHipStatus SellHipBulkUpload(void *to, const void *from, size_t bytes);
SellHipStatus SellHipBulkDownload(void *to, const void *from, size_t bytes);

/* sum_terms(data, 0, count), for a pass over a large host array that a transfer would otherwise wait for. */
typedef uint64_t SellHipSumTerms(const void *data, int64_t first, int64_t end);
uint64_t         SellHipBulkSum(SellHipSumTerms *sum_terms, const void *data, int64_t count);
