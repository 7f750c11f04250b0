// Bilinear elements for -Δu = λ exp(u), with the source lumped at the points.
#include "kernels.h"

#include <math.h>

#if defined(SELLHIP_EMULATOR)
  #include "device/emulator/hip_runtime.h"
  #define DEVICE "emulator"
#elif defined(__CUDACC__)
  #define DEVICE          "cuda"
  #define hipStream_t     cudaStream_t
  #define hipGetLastError cudaGetLastError
#else
  #include <hip/hip_runtime.h>
  #define DEVICE "hip"
#endif

namespace {

__global__ void find_residual(BratuPatch patch, const double *u, double *residual)
{
  const int point = int(blockIdx.x * blockDim.x + threadIdx.x), width = patch.points_x + 2;
  if (point >= patch.points_x * patch.points_y) return;
  const int centre = (point / patch.points_x + 1) * width + point % patch.points_x + 1;
  double    around = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++) around += u[centre + j * width + i];
  residual[point] = 3 * u[centre] - around / 3 - patch.source * exp(u[centre]);
}

// A thread for each entry of each cell's matrix. Corner c lies c % 2 to the right of the first, and c / 2 above it.
__global__ void find_cell_matrices(BratuPatch patch, const double *u, double *values)
{
  const int entry = int(blockIdx.x * blockDim.x + threadIdx.x), cell = entry / BRATU_CELL_ENTRIES;
  if (cell >= patch.cells_x * patch.cells_y) return;
  const int row = entry / BRATU_CORNERS % BRATU_CORNERS, column = entry % BRATU_CORNERS;
  const int point = (cell / patch.cells_x + row / 2) * (patch.points_x + 2) + cell % patch.cells_x + row % 2;
  if (row == column) values[entry] = 2.0 / 3 - patch.source / 4 * exp(u[point]);
  else values[entry] = row + column == 3 ? -1.0 / 3 : -1.0 / 6;
}

int launch(void (*kernel)(BratuPatch, const double *, double *), int count, BratuPatch patch, const double *u,
           double *result, [[maybe_unused]] void *stream)
{
  const int threads = 256, blocks = (count + threads - 1) / threads;
#if defined(SELLHIP_EMULATOR)
  return sellhip::emulator::run_grid(blocks, threads, 0, [=] { kernel(patch, u, result); });
#else
  // clang-format off
  kernel<<<blocks, threads, 0, static_cast<hipStream_t>(stream)>>>(patch, u, result);
  // clang-format on
  return hipGetLastError();
#endif
}

} // namespace

const char *BratuDevice(void)
{
  return DEVICE;
}

int BratuLaunchResidual(BratuPatch patch, const double u[], double residual[], void *stream)
{
  return launch(find_residual, patch.points_x * patch.points_y, patch, u, residual, stream);
}

int BratuLaunchCellMatrices(BratuPatch patch, const double u[], double values[], void *stream)
{
  return launch(find_cell_matrices, patch.cells_x * patch.cells_y * BRATU_CELL_ENTRIES, patch, u, values, stream);
}
