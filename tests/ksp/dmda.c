static const char help[] =
    "SNES and TS on a DMDA, with -dm_mat_type sellhip -dm_vec_type sellhip or the switch, follow aij.\n"
    "The problem is u_t = laplace(u) - u^3 + 20 on the unit square, with u = 0 outside.\n";

#include "problems.h"

#include <petscdmda.h>
#include <petscts.h>

static const PetscInt neighbours[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static bool Inside(const DMDALocalInfo *grid, PetscInt i, PetscInt j)
{
  return i >= 0 && i < grid->mx && j >= 0 && j < grid->my;
}

static PetscReal InverseArea(const DMDALocalInfo *grid)
{
  return (PetscReal)((grid->mx + 1) * (grid->my + 1));
}

/* The right-hand side, whose root is the steady state. */
static PetscErrorCode Rate(DMDALocalInfo *grid, void *state, void *result, void *context)
{
  PetscScalar **u = state, **rate = result;

  PetscFunctionBeginUser;
  (void)context;
  for (PetscInt j = grid->ys; j < grid->ys + grid->ym; j++) {
    for (PetscInt i = grid->xs; i < grid->xs + grid->xm; i++) {
      PetscScalar difference = -4 * u[j][i];

      for (int n = 0; n < 4; n++)
        if (Inside(grid, i + neighbours[n][0], j + neighbours[n][1]))
          difference += u[j + neighbours[n][1]][i + neighbours[n][0]];
      rate[j][i] = InverseArea(grid) * difference - u[j][i] * u[j][i] * u[j][i] + 20;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Jacobian(DMDALocalInfo *grid, void *state, Mat J, Mat P, void *context)
{
  PetscScalar **u = state;

  PetscFunctionBeginUser;
  (void)J, (void)context;
  for (PetscInt j = grid->ys; j < grid->ys + grid->ym; j++) {
    for (PetscInt i = grid->xs; i < grid->xs + grid->xm; i++) {
      MatStencil  columns[5] = {{.j = j, .i = i}};
      PetscScalar values[5]  = {-4 * InverseArea(grid) - 3 * u[j][i] * u[j][i]};
      PetscInt    count      = 1;

      for (int n = 0; n < 4; n++) {
        columns[count] = (MatStencil){.j = j + neighbours[n][1], .i = i + neighbours[n][0]};
        values[count]  = InverseArea(grid);
        count += Inside(grid, columns[count].i, columns[count].j);
      }
      PetscCall(MatSetValuesStencil(P, 1, columns, count, columns, values, INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(P, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(P, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RateInTime(DMDALocalInfo *grid, PetscReal time, void *state, void *result, void *context)
{
  (void)time;
  return Rate(grid, state, result, context);
}

static PetscErrorCode JacobianInTime(DMDALocalInfo *grid, PetscReal time, void *state, Mat J, Mat P, void *context)
{
  (void)time;
  return Jacobian(grid, state, J, P, context);
}

typedef struct {
  Vec      u;
  PetscInt steps, linear_iterations;
} Outcome;

typedef PetscErrorCode Solver(DM grid, Outcome *outcome);

static PetscErrorCode FindSteadyState(DM grid, Outcome *outcome)
{
  SNES                snes;
  SNESConvergedReason reason;

  PetscFunctionBeginUser;
  PetscCall(DMDASNESSetFunctionLocal(grid, INSERT_VALUES, Rate, NULL));
  PetscCall(DMDASNESSetJacobianLocal(grid, Jacobian, NULL));
  PetscCall(SNESCreate(PETSC_COMM_WORLD, &snes));
  PetscCall(SNESSetDM(snes, grid));
  PetscCall(SNESSetFromOptions(snes));
  PetscCall(SNESSolve(snes, NULL, outcome->u));
  PetscCall(SNESGetConvergedReason(snes, &reason));
  Expect(reason > 0, "Newton's method ended in %s", SNESConvergedReasons[reason]);
  PetscCall(SNESGetIterationNumber(snes, &outcome->steps));
  PetscCall(SNESGetLinearSolveIterations(snes, &outcome->linear_iterations));
  PetscCall(SNESDestroy(&snes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StepInTime(DM grid, Outcome *outcome)
{
  TS ts;

  PetscFunctionBeginUser;
  PetscCall(DMDATSSetRHSFunctionLocal(grid, INSERT_VALUES, RateInTime, NULL));
  PetscCall(DMDATSSetRHSJacobianLocal(grid, JacobianInTime, NULL));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetDM(ts, grid));
  PetscCall(TSSetTimeStep(ts, 0.001));
  PetscCall(TSSetMaxSteps(ts, 3));
  PetscCall(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
  PetscCall(TSSetFromOptions(ts));
  PetscCall(TSSolve(ts, outcome->u));
  PetscCall(TSGetStepNumber(ts, &outcome->steps));
  PetscCall(TSGetKSPIterations(ts, &outcome->linear_iterations));
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Solver solver, const char types[], const char options[], Outcome *outcome)
{
  char all[512];
  DM   grid;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(all, sizeof(all), "%s %s", types, options));
  PetscCall(ReplaceOptions(all));
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 13, 13, PETSC_DECIDE,
                         PETSC_DECIDE, 1, 1, NULL, NULL, &grid));
  PetscCall(DMSetFromOptions(grid));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateGlobalVector(grid, &outcome->u));
  PetscCall(solver(grid, outcome));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char by_switch[] = "-ksp_sellhip";

static PetscErrorCode Compare(Solver solver, const char types[], const char options[])
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  Outcome          ours = {0}, twin = {0};
  PetscBool        may_idle;

  PetscFunctionBeginUser;
  PetscCall(Run(solver, "", options, &twin));
  PetscCall(Run(solver, types, options, &ours));
  may_idle = (PetscBool)(types == by_switch && PetscGlobalRank > 0 && !DeviceIs("cpu")); /* its rows are gathered */
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches + ours.linear_iterations || may_idle ||
             (DeviceIs("cpu") && !ours.linear_iterations),
         "%s: the device did too little", options);
  Expect(ours.steps == twin.steps && PetscAbsInt(ours.linear_iterations - twin.linear_iterations) <= 1,
         "%s: %" PetscInt_FMT " steps and %" PetscInt_FMT " iterations, and with aij %" PetscInt_FMT
         " and %" PetscInt_FMT,
         options, ours.steps, ours.linear_iterations, twin.steps, twin.linear_iterations);
  PetscCall(ExpectNear(ours.u, twin.u, PETSC_SQRT_MACHINE_EPSILON, options));
  PetscCall(VecDestroy(&ours.u));
  PetscCall(VecDestroy(&twin.u));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const char both[] = "-dm_mat_type sellhip -dm_vec_type sellhip";

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Compare(FindSteadyState, both, ""));
  PetscCall(Compare(FindSteadyState, "-dm_mat_type sellhip", "-snes_fd_color"));
  PetscCall(Compare(FindSteadyState, both, "-snes_fd_color -pc_type mg -pc_mg_levels 2"));
  PetscCall(Compare(FindSteadyState, both, "-pc_type mg -pc_mg_levels 3 -pc_mg_galerkin -mg_levels_pc_type jacobi"));
  PetscCall(Compare(FindSteadyState, by_switch, "-snes_fd_color -pc_type mg -pc_mg_levels 2"));
  PetscCall(Compare(StepInTime, by_switch, "-ts_type beuler -pc_type mg -pc_mg_levels 2 -pc_mg_galerkin"));
  PetscCall(Compare(StepInTime, both, "-ts_type beuler"));
  PetscCall(Compare(StepInTime, both, "-ts_type rosw -pc_type jacobi"));
  PetscCall(Compare(StepInTime, both, "-ts_type rk"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
