/* Products in single precision. No packaged PETSc has that, so this program is linked to the kernel layer alone. */
#include "../device/harness.h"

#include "mat/impls/dense/kernels.h"
#include "mat/impls/dense/profiles.h"
#include "mat/impls/sell/seq/copies.h"
#include "mat/impls/sell/seq/multiply.h"
#include "mat/impls/sell/seq/spmm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(SellHipScalar) == sizeof(float), "This test is built with SELLHIP_SINGLE alone");

enum { N = 700, LONG_ROW = 5 };

static SellHipIndex row_start[N + 1], column[12 * N];
static float        value[12 * N], x[N], expected[2][N];

/* A stencil, then ragged rows, and one full row. All sums are exact. */
static SellHipCsrView MakeMatrix(void)
{
  SellHipIndex entries = 0;

  for (int i = 0; i < N; i++) x[i] = (float)(i % 9 - 4) / 2;
  for (int i = 0; i < N; i++) {
    const int length = i == LONG_ROW ? N : i < N / 2 ? 5 : i * 7 % 11;

    for (int k = 0; k < length; k++, entries++) {
      column[entries] = i == LONG_ROW ? k : i < N / 2 ? i + k : i * 13 % 60 + 60 * k;
      value[entries]  = (float)(entries % 7 - 3) / 4;
      expected[false][i] += value[entries] * x[column[entries]];
      expected[true][column[entries]] += value[entries] * x[i];
    }
    row_start[i + 1] = entries;
  }
  return (SellHipCsrView){N, N, entries, row_start, column, value};
}

static SellHipStatus CheckKernel(const SellHipCsrView *matrix, int kernel, float *device_x, float *device_y)
{
  const SellHipSettings settings = {.kernel = kernel};
  SellHipCopies         copies   = {0};
  float                 y[N];

  SellHipCopiesNoteChange(&copies, matrix, SELLHIP_ANY_CHANGE);
  for (int transposed = 0; transposed < 2; transposed++) {
    SellHipTry(SellHipCopiesUpdateMirror(&copies, &settings, transposed));
    SellHipTry(SellHipMatMirrorMultiply(&copies.mirror[transposed], false, device_x, NULL, device_y));
    SellHipTry(SellHipDownload(y, device_y, sizeof(y)));
    for (int i = 0; i < N; i++) {
      if (y[i] != expected[transposed][i])
        return SellHipFail(SELLHIP_DEVICE_FAILURE, "Kernel %d gives %g in row %d, not %g", kernel, y[i], i,
                           expected[transposed][i]);
    }
  }
  SellHipCopiesDestroy(&copies);
  return SELLHIP_OK;
}

/* The block's columns are the first N, the next N, ... of the matrix's own values. */
static SellHipStatus CheckBlock(const SellHipCsrView *matrix, bool pack, float *device_in, float *device_out)
{
  enum { COLUMNS = 3 };
  const SellHipSpmm       product = {.x = {device_in, 1, N}, .y = {device_out, 1, N}, .columns = COLUMNS, .pack = pack};
  SellHipCopies           copies  = {0};
  const SellHipMatMirror *mirror  = &copies.mirror[false];
  float                   y[COLUMNS][N];

  SellHipCopiesNoteChange(&copies, matrix, SELLHIP_ANY_CHANGE);
  SellHipTry(SellHipCopiesUpdateMirror(&copies, &(SellHipSettings){.column_order = SELLHIP_COLUMNS_NATURAL}, false));
  SellHipTry(SellHipMatMirrorMultiplyBlock(mirror, product));
  SellHipTry(SellHipDownload(y, device_out, sizeof(y)));
  for (int j = 0; j < COLUMNS; j++) {
    for (int i = 0; i < N; i++) {
      for (SellHipIndex k = row_start[i]; k < row_start[i + 1]; k++) y[j][i] -= value[k] * value[j * N + column[k]];
      if (y[j][i] != 0) return SellHipFail(SELLHIP_DEVICE_FAILURE, "The block product is wrong at (%d, %d)", i, j);
    }
  }
  SellHipCopiesDestroy(&copies);
  return SELLHIP_OK;
}

/* A and B are the first of those values too. Profile -1 is the untiled kernel. */
static SellHipStatus CheckProfile(int profile, float *device_in, float *device_out)
{
  enum { M = 130, COLUMNS = 9, K = 34 };
  const SellHipDenseKernels *kernels = SellHipDeviceCurrent()->backend->dense;
  const SellHipContraction   product = {.m      = {1, M, {M}, {{1}, {0}, {1}}},
                                        .n      = {1, COLUMNS, {COLUMNS}, {{0}, {K}, {M}}},
                                        .k      = {1, K, {K}, {{M}, {1}, {0}}},
                                        .batch  = {1, 1, {1}, {{0}}},
                                        .input  = {device_in, device_in},
                                        .output = device_out,
                                        .alpha  = 1};
  float                      c[COLUMNS][M];

  SellHipTry(SellHipZero(device_out, sizeof(c)));
  SellHipTry(profile < 0 ? kernels->contract_untiled(&product) : kernels->contract(&product, profile, 1 + profile % 2));
  SellHipTry(SellHipDownload(c, device_out, sizeof(c)));
  for (int j = 0; j < COLUMNS; j++) {
    for (int i = 0; i < M; i++) {
      for (int k = 0; k < K; k++) c[j][i] -= value[k * M + i] * value[j * K + k];
      if (c[j][i] != 0) return SellHipFail(SELLHIP_DEVICE_FAILURE, "Profile %d is wrong at (%d, %d)", profile, i, j);
    }
  }
  return SELLHIP_OK;
}

static SellHipStatus CheckDense(const SellHipCsrView *matrix)
{
  float *device_in, *device_out;

  SellHipTry(SellHipAllocate(sizeof(value), (void **)&device_in));
  SellHipTry(SellHipAllocate(sizeof(value), (void **)&device_out));
  SellHipTry(SellHipUpload(device_in, value, sizeof(value)));
  for (int profile = -1; profile < (SellHipDeviceIsHost() ? 0 : SELLHIP_PROFILES); profile++)
    SellHipTry(CheckProfile(profile, device_in, device_out));
  for (int pack = 0; pack < 2; pack++) SellHipTry(CheckBlock(matrix, pack, device_in, device_out));
  SellHipRelease(device_in);
  SellHipRelease(device_out);
  return SELLHIP_OK;
}

/* tests/run names the device as it does for the other programs. */
static SellHipStatus CheckAll(void)
{
  const SellHipCsrView matrix = MakeMatrix();
  float               *device_x, *device_y;

  SellHipTry(SellHipAllocateArray(N, &device_x));
  SellHipTry(SellHipAllocateArray(N, &device_y));
  SellHipTry(SellHipUpload(device_x, x, sizeof(x)));
  for (int kernel = 0; kernel <= SELLHIP_KERNEL_BLOCK_PER_SLICE; kernel++)
    SellHipTry(CheckKernel(&matrix, kernel, device_x, device_y));
  SellHipTry(CheckDense(&matrix));
  SellHipRelease(device_x);
  SellHipRelease(device_y);
  return SellHipDeviceClose();
}

int main(void)
{
  OpenDevice();
  if (CheckAll() == SELLHIP_OK) return 0;
  fprintf(stderr, "%s\n", SellHipLastFailure());
  return 1;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      suffix: on_cpu
    test:
      suffix: on_emulator

TEST*/
