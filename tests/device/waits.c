/* A wait that cannot end is an error, and not a hang. Here a lane waits for one of its own wave: the plan calls an upper
   triangle symmetric, so its rows all land in one level. */
#include "factor/kernels.h"
#include "harness.h"

enum { ROWS = 3, ENTRIES = 5 };

static void *OnDevice(const void *host, size_t bytes)
{
  void *device;

  Must(SellHipAllocate(bytes, &device));
  Must(SellHipUpload(device, host, bytes));
  return device;
}

static SellHipStatus Solve(SellHipSweepPlan plan, const SellHipScalar *b, SellHipScalar *x, SellHipScalar result[])
{
  const SellHipFactorKernels *kernels = SellHipDeviceCurrent()->backend->factor;
  SellHipFactor              *factor  = NULL;
  SellHipSweepShape           shape;
  SellHipPivotReport          report;
  SellHipStatus               status;

  Must(kernels->create(&plan, false, false, &factor, &shape));
  Expect(shape.levels == (plan.survey.is_symmetric ? 1 : ROWS));
  status = kernels->eliminate(factor, plan.matrix.value, 0, &(SellHipPivotRule){0}, &report);
  if (plan.survey.is_symmetric) MustFail(status, "waited too long");
  else Must(status);
  status = kernels->solve(factor, SELLHIP_SOLVE, b, x);
  if (!status) status = SellHipDownload(result, x, ROWS * sizeof(*x));
  kernels->destroy(factor);
  return status;
}

int main(void)
{
  const SellHipIndex  row_start[] = {0, 2, 4, 5}, column[] = {0, 1, 1, 2, 2};
  const SellHipScalar value[] = {1, 1, 1, 1, 1}, right_side[] = {3, 5, 3};
  SellHipScalar       result[ROWS], *b, *x;
  SellHipSweepPlan    plan = {.block_size = 1, .most_levels = ROWS}, lying;

  OpenDevice();
  if (SellHipDeviceIsHost()) return SellHipDeviceClose(); /* it has no such kernels */
  plan.matrix = plan.pattern = (SellHipCsrView){ROWS,
                                                ROWS,
                                                ENTRIES,
                                                OnDevice(row_start, sizeof(row_start)),
                                                OnDevice(column, sizeof(column)),
                                                OnDevice(value, sizeof(value))};
  b                          = OnDevice(right_side, sizeof(right_side));
  x                          = OnDevice(right_side, sizeof(right_side));
  Must(SellHipDeviceCurrent()->backend->factor->survey(&plan.pattern, &plan.survey));
  Expect(plan.survey.has_diagonal && !plan.survey.is_symmetric && plan.survey.longest_side == 1);
  lying                     = plan;
  lying.survey.is_symmetric = true;

  /* The emulator takes its lanes in another order after an odd number of launches. */
  for (int turn = 0; turn < (IsEmulator() ? 2 : 1); turn++) {
    const int64_t launches = SellHipDeviceCounters()->launches;

    MustFail(Solve(lying, b, x, result), "waited too long");
    Must(Solve(plan, b, x, result));
    Expect(result[0] == 1 && result[1] == 2 && result[2] == 3);
    if ((SellHipDeviceCounters()->launches - launches) % 2 == 0)
      Must(SellHipDeviceCurrent()->backend->csr->gather(1, plan.matrix.column, b, x));
  }
  SellHipRelease((void *)plan.matrix.row_start);
  SellHipRelease((void *)plan.matrix.column);
  SellHipRelease((void *)plan.matrix.value);
  SellHipRelease(b);
  SellHipRelease(x);
  Expect(SellHipDeviceCounters()->bytes_in_use == 0);
  Must(SellHipDeviceClose());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
