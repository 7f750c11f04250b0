static const char help[] =
    "Solves the Bratu problem on the unit square. The program's own GPU kernels form the residual\n"
    "and the Jacobian.\n"
    "  -n <63>: points in each direction, without those on the boundary\n"
    "  -lambda <6>: the strength of the source, below 6.8\n\n";

#include "kernels.h"

#include <petscdmda.h>
#include <petscsnes.h>
#include <sellhip.h>

typedef struct {
  DM         grid;
  BratuPatch patch;
  Vec        ghosted;     /* the iterate */
  Vec        cell_values; /* only device memory, which hipMalloc() could give as well */
  void      *stream;
} Bratu;

static PetscErrorCode GetGhostedArray(const Bratu *bratu, Vec u, const PetscScalar **array)
{
  PetscFunctionBeginUser;
  PetscCall(DMGlobalToLocal(bratu->grid, u, INSERT_VALUES, bratu->ghosted));
  PetscCall(VecSellHipGetArrayRead(bratu->ghosted, array));
  PetscFunctionReturn(0);
}

static PetscErrorCode FormResidual(PETSC_UNUSED SNES snes, Vec u, Vec residual, void *context)
{
  const Bratu       *bratu = context;
  const PetscScalar *from  = NULL;
  PetscScalar       *to;
  int                error;

  PetscFunctionBeginUser;
  PetscCall(GetGhostedArray(bratu, u, &from));
  PetscCall(VecSellHipGetArrayWrite(residual, &to));
  error = BratuLaunchResidual(bratu->patch, (const double *)from, (double *)to, bratu->stream);
  PetscCheck(!error, PETSC_COMM_SELF, PETSC_ERR_GPU, "The residual's kernel failed with error %d", error);
  PetscCall(VecSellHipRestoreArrayWrite(residual, &to));
  PetscCall(VecSellHipRestoreArrayRead(bratu->ghosted, &from));
  PetscFunctionReturn(0);
}

static PetscErrorCode FormJacobian(PETSC_UNUSED SNES snes, Vec u, PETSC_UNUSED Mat A, Mat J, void *context)
{
  const Bratu       *bratu = context;
  const PetscScalar *from  = NULL;
  PetscScalar       *values;
  int                error;

  PetscFunctionBeginUser;
  PetscCall(GetGhostedArray(bratu, u, &from));
  PetscCall(VecSellHipGetArrayWrite(bratu->cell_values, &values));
  error = BratuLaunchCellMatrices(bratu->patch, (const double *)from, (double *)values, bratu->stream);
  PetscCheck(!error, PETSC_COMM_SELF, PETSC_ERR_GPU, "The Jacobian's kernel failed with error %d", error);
  PetscCall(MatSellHipSetValuesCOO(J, values, INSERT_VALUES));
  PetscCall(VecSellHipRestoreArrayWrite(bratu->cell_values, &values));
  PetscCall(VecSellHipRestoreArrayRead(bratu->ghosted, &from));
  PetscFunctionReturn(0);
}

static PetscInt EntryCount(BratuPatch patch)
{
  return (PetscInt)patch.cells_x * patch.cells_y * BRATU_CELL_ENTRIES;
}

static PetscErrorCode CreateBratu(PetscInt n, PetscReal lambda, Bratu *bratu)
{
  DMDALocalInfo part;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_GHOSTED, DM_BOUNDARY_GHOSTED, DMDA_STENCIL_BOX, n, n,
                         PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &bratu->grid));
  PetscCall(DMSetVecType(bratu->grid, VECSELLHIP));
  PetscCall(DMSetUp(bratu->grid));
  PetscCall(DMDAGetLocalInfo(bratu->grid, &part));
  bratu->patch = (BratuPatch){.points_x = (int)part.xm,
                              .points_y = (int)part.ym,
                              .cells_x  = (int)part.xm + (part.xs + part.xm == n),
                              .cells_y  = (int)part.ym + (part.ys + part.ym == n),
                              .source   = lambda / (PetscReal)((n + 1) * (n + 1))};
  PetscCall(DMCreateLocalVector(bratu->grid, &bratu->ghosted));
  PetscCall(VecCreate(PETSC_COMM_SELF, &bratu->cell_values));
  PetscCall(VecSetSizes(bratu->cell_values, EntryCount(bratu->patch), PETSC_DETERMINE));
  PetscCall(VecSetType(bratu->cell_values, VECSELLHIP));
  PetscCall(SellHipGetStream(&bratu->stream));
  PetscFunctionReturn(0);
}

/* In the order of the kernel's values. A point on the boundary has a negative global index, which drops its entries. */
static PetscErrorCode CreateJacobian(const Bratu *bratu, Mat *J)
{
  const BratuPatch       patch = bratu->patch;
  const PetscInt         count = EntryCount(patch), width = patch.points_x + 2;
  const PetscInt         points = (PetscInt)patch.points_x * patch.points_y;
  PetscInt              *rows, *columns;
  ISLocalToGlobalMapping to_global;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc2(count, &rows, count, &columns));
  for (PetscInt entry = 0; entry < count; entry++) {
    const PetscInt cell = entry / BRATU_CELL_ENTRIES, first = cell / patch.cells_x * width + cell % patch.cells_x;
    const PetscInt row = entry / BRATU_CORNERS % BRATU_CORNERS, column = entry % BRATU_CORNERS;

    rows[entry]    = first + row / 2 * width + row % 2;
    columns[entry] = first + column / 2 * width + column % 2;
  }
  PetscCall(DMGetLocalToGlobalMapping(bratu->grid, &to_global));
  PetscCall(ISLocalToGlobalMappingApply(to_global, count, rows, rows));
  PetscCall(ISLocalToGlobalMappingApply(to_global, count, columns, columns));
  PetscCall(MatCreate(PETSC_COMM_WORLD, J));
  PetscCall(MatSetSizes(*J, points, points, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(*J, MATSELLHIP));
  PetscCall(MatSetVecType(*J, VECSELLHIP));
  PetscCall(MatSetPreallocationCOO(*J, count, rows, columns));
  PetscCall(PetscFree2(rows, columns));
  PetscFunctionReturn(0);
}

static PetscErrorCode Solve(PetscInt n, PetscReal lambda, PetscInt *steps, PetscReal *peak)
{
  Bratu bratu = {0};
  SNES  snes;
  KSP   ksp;
  PC    pc;
  Mat   J = NULL;
  Vec   u;

  PetscFunctionBeginUser;
  PetscCheck(PetscDefined(USE_REAL_DOUBLE) && !PetscDefined(USE_COMPLEX), PETSC_COMM_WORLD, PETSC_ERR_SUP,
             "The kernels need a PETSc with real scalars in double precision");
  PetscCall(CreateBratu(n, lambda, &bratu));
  PetscCall(CreateJacobian(&bratu, &J));
  PetscCall(DMCreateGlobalVector(bratu.grid, &u));
  PetscCall(SNESCreate(PETSC_COMM_WORLD, &snes));
  PetscCall(SNESSetFunction(snes, NULL, FormResidual, &bratu));
  PetscCall(SNESSetJacobian(snes, J, J, FormJacobian, &bratu));
  PetscCall(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
  PetscCall(SNESGetKSP(snes, &ksp));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCSELLHIPAMG));
  PetscCall(SNESSetFromOptions(snes));
  PetscCall(SNESSolve(snes, NULL, u));
  PetscCall(SNESGetIterationNumber(snes, steps));
  PetscCall(VecMax(u, NULL, peak));

  PetscCall(SNESDestroy(&snes));
  PetscCall(VecDestroy(&u));
  PetscCall(MatDestroy(&J));
  PetscCall(VecDestroy(&bratu.cell_values));
  PetscCall(VecDestroy(&bratu.ghosted));
  PetscCall(DMDestroy(&bratu.grid));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscInt  n = 63, steps = 0;
  PetscReal lambda = 6, peak = 0;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsSetValue(NULL, "-sellhip_device", BratuDevice()));
  PetscCall(SellHipRegisterAll());
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &n, NULL));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-lambda", &lambda, NULL));
  PetscCall(Solve(n, lambda, &steps, &peak));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "device: %s\nNewton steps: %" PetscInt_FMT "\nlargest u: %.4f\n",
                        BratuDevice(), steps, (double)peak));
  PetscCall(PetscFinalize());
  return 0;
}
