/* The example's GPU code, behind functions that C can call. It needs nothing of PETSc or sellhip. */
#pragma once

#if defined(__cplusplus)
extern "C" {
#endif

/* A rank's points, with a layer of ghosts around them that is zero on the boundary. Each cell lies to the lower left of
   a point, and the ranks at the far boundaries have one more row or column of cells. */
typedef struct {
  int    points_x, points_y, cells_x, cells_y;
  double source; /* lambda h^2 */
} BratuPatch;

enum { BRATU_CORNERS = 4, BRATU_CELL_ENTRIES = BRATU_CORNERS * BRATU_CORNERS };

/* What the kernels were compiled for, as -sellhip_device spells it. */
const char *BratuDevice(void);

/* The arrays are on the device, and u has its ghosts. These return the runtime's error, and do not wait. */
int BratuLaunchResidual(BratuPatch patch, const double u[], double residual[], void *stream);
int BratuLaunchCellMatrices(BratuPatch patch, const double u[], double values[], void *stream);

#if defined(__cplusplus)
}
#endif
