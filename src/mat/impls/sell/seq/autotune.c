/* Starts from the default plan and varies one setting at a time, keeping each value that is clearly faster. */
#include "mat/impls/sell/seq/autotune.h"

#include "device/memory.h"
#include "mat/impls/sell/seq/cpu/product.h"
#include "mat/impls/sell/seq/multiply.h"

#include <math.h>
#include <time.h>

typedef struct {
  size_t offset; /* of the setting */
  int    values[8];
} Axis;

static const Axis gpu_axes[] = {
    {offsetof(SellHipSettings, kernel), {1, 2, 3, 4, 5}},
    {offsetof(SellHipSettings, sort_window), {1, 64, 256, 1024, 4096, 16384}},
    {offsetof(SellHipSettings, max_slice_width), {32, 64, 128, 512}},
    {offsetof(SellHipSettings, waves_per_block), {2, 4, 8, 16, 32}},
    {offsetof(SellHipSettings, column_order), {SELLHIP_COLUMNS_NATURAL, SELLHIP_COLUMNS_POPULAR_FIRST}},
    {offsetof(SellHipSettings, passes), {1, 2, 4, 8}},
    {0},
};

static const Axis cpu_axes[] = {
    {offsetof(SellHipSettings, cpu_kernel), {SELLHIP_CPU_PORTABLE, SELLHIP_CPU_AVX2, SELLHIP_CPU_AVX512}},
    {offsetof(SellHipSettings, slice_height), {8, 16, 32}},
    {offsetof(SellHipSettings, sort_window), {1, 256, 1024, 4096}},
    {offsetof(SellHipSettings, max_slice_width), {32, 64, 128, 512}},
    {0},
};

typedef struct {
  const SellHipCsr *matrix;
  SellHipScalar    *x, *y;
  SellHipSettings   best_settings;
  SellHipSettings   best_plan;
  double            best_seconds;
} Search;

static int *Setting(SellHipSettings *settings, const Axis *axis)
{
  return (int *)((char *)settings + axis->offset);
}

static double Now(void)
{
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static SellHipStatus TimeBatch(const Search *search, const SellHipMatMirror *mirror, int products, double *seconds_each)
{
  double start;

  SellHipTry(SellHipSynchronize());
  start = Now();
  for (int i = 0; i < products; i++) SellHipTry(SellHipMatMirrorMultiply(mirror, false, search->x, NULL, search->y));
  SellHipTry(SellHipSynchronize());
  *seconds_each = (Now() - start) / products;
  return SELLHIP_OK;
}

/* The best of two batches of about a millisecond. */
static SellHipStatus TimeProduct(const Search *search, const SellHipMatMirror *mirror, double *seconds)
{
  SellHipScalar *value;
  double         again;
  int            products;

  SellHipTry(SellHipBufferUse(mirror->value, &value));
  SellHipTry(SellHipZero(value, (size_t)mirror->stored_values * sizeof(*value)));
  SellHipTry(TimeBatch(search, mirror, 1, seconds));
  products = (int)fmin(1 + 1e-3 / *seconds, 50);
  SellHipTry(TimeBatch(search, mirror, products, seconds));
  SellHipTry(TimeBatch(search, mirror, products, &again));
  *seconds = fmin(*seconds, again);
  return SELLHIP_OK;
}

static SellHipStatus Try(Search *search, const SellHipSettings *settings)
{
  SellHipMatMirror mirror;
  SellHipStatus    status;
  double           seconds = 0;

  SellHipTry(SellHipMatMirrorCreate(search->matrix, settings, &mirror));
  status = TimeProduct(search, &mirror, &seconds);
  if (!status && seconds < 0.99 * search->best_seconds) {
    search->best_settings = *settings;
    search->best_plan     = mirror.plan;
    search->best_seconds  = seconds;
  }
  SellHipMatMirrorDestroy(&mirror);
  return status;
}

static SellHipStatus SearchAxis(Search *search, const Axis *axis)
{
  const int                  tried  = *Setting(&search->best_plan, axis);
  SellHipMemoryPolicy *const policy = SellHipMemoryGetPolicy();

  for (const int *value = axis->values; *value; value++) {
    SellHipSettings candidate = search->best_settings;
    SellHipStatus   status;

    *Setting(&candidate, axis) = *value;
    if (*value == tried || candidate.cpu_kernel > SellHipBestCpuKernel()) continue;
    /* A layout that pads too much to fit is only a loser. */
    policy->may_fail = true;
    status           = Try(search, &candidate);
    policy->may_fail = false;
    if (status != SELLHIP_OUT_OF_MEMORY && status != SELLHIP_TOO_LARGE) SellHipTry(status);
  }
  return SELLHIP_OK;
}

static SellHipStatus SearchAll(Search *search, SellHipSettings fixed)
{
  SellHipTry(SellHipAllocateArray(search->matrix->columns, &search->x));
  SellHipTry(SellHipAllocateArray(search->matrix->rows, &search->y));
  SellHipTry(SellHipZero(search->x, (size_t)search->matrix->columns * sizeof(SellHipScalar)));
  SellHipTry(Try(search, &fixed));
  for (const Axis *axis = SellHipDeviceIsHost() ? cpu_axes : gpu_axes; axis->values[0]; axis++) {
    if (!*Setting(&fixed, axis)) SellHipTry(SearchAxis(search, axis));
  }
  return SELLHIP_OK;
}

SellHipStatus SellHipMatMirrorCreateTuned(const SellHipCsr *matrix, const SellHipSettings *settings,
                                          SellHipMatMirror *mirror)
{
  Search              search = {.matrix = matrix, .best_settings = *settings, .best_seconds = INFINITY};
  const SellHipStatus status = matrix->entries ? SearchAll(&search, *settings) : SELLHIP_OK;

  SellHipRelease(search.x);
  SellHipRelease(search.y);
  return status ? status : SellHipMatMirrorCreate(matrix, &search.best_settings, mirror);
}
