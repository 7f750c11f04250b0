/* The host's side of the steps. */
#pragma once

#include "amg/kernels.h"
#include "csr/csr.h"
#include "device/device.h"

#define AmgKernels() (SellHipDeviceCurrent()->backend->amg)
/* With a lane for each item, or a team for each row of a matrix. */
#define AmgForItems(step, arguments, count) AmgKernels()->step(arguments, count, 0)
#define AmgForRows(step, arguments, matrix) AmgKernels()->step(arguments, (matrix).rows, (matrix).entries)

/* A matrix is made in two passes. The first writes each row's length in the place of its start, and the second, after
   AmgPlaceRows(), its entries. Like each matrix made here, it must be released even after a failure. */
SellHipStatus AmgStartCounting(SellHipIndex rows, SellHipIndex columns, SellHipCsr **matrix, SellHipCsrArrays *arrays);
SellHipStatus AmgPlaceRows(SellHipCsr *matrix, SellHipCsrArrays *arrays);

/* Completes `pattern` with the arrays, whose values are left to the caller. */
SellHipStatus AmgCreateFullRows(SellHipIndex rows, SellHipIndex columns, AmgFullRows *pattern, SellHipCsr **matrix);
SellHipStatus AmgCreateAdjoint(const SellHipCsr *matrix, SellHipCsr **adjoint);
/* Conjugates complex scalars, and leaves real ones alone. */
SellHipStatus AmgConjugate(int64_t count, SellHipScalar *values);
/* Makes *buffer a copy of itself, which nobody else has. */
SellHipStatus AmgUnshare(size_t bytes, SellHipBuffer *buffer);
/* Creates the buffer unless it exists, and fills it with zeros. */
SellHipStatus AmgProvideZeros(size_t bytes, SellHipBuffer *buffer, void *address);
size_t        AmgBytes(const SellHipCsr *matrix);
