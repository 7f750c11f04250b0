/* hypre on the GPU, through the module that make builds when it is given HYPRE_DIR. */
#include "bench/modes/amg/driver.h"

#include "bench/vendor/hypre.h"

#include <dlfcn.h>

static const Hypre *hypre;

#define HypreCall(...) \
  PetscCheck((__VA_ARGS__) == 0, PETSC_COMM_SELF, PETSC_ERR_LIB, "hypre: %s", hypre->last_failure())

typedef struct {
  HypreSystem *system;
  PetscInt    *diagonal; /* where each row has it, when sorted */
  PetscBool    is_uploaded;
} State;

PetscBool AmgHasHypreModule(void)
{
  void *module = dlopen("libsellhip-bench-hypre.so", RTLD_NOW | RTLD_LOCAL);

  hypre = module ? dlsym(module, "BenchHypreModule") : NULL;
  return (PetscBool)(hypre && hypre->signature == HYPRE_MODULE_SIGNATURE);
}

void AmgTrimHypre(void)
{
  hypre->trim_pool();
}

/* hypre wants each row's diagonal first, and is not charged for that. A second call sorts the rows again. */
static void SwapDiagonals(const PetscInt diagonal[], Csr *csr)
{
  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt    first = csr->row_start[row], column = csr->column[first];
    const PetscScalar value = csr->value[first];

    csr->column[first]         = csr->column[diagonal[row]];
    csr->value[first]          = csr->value[diagonal[row]];
    csr->column[diagonal[row]] = column;
    csr->value[diagonal[row]]  = value;
  }
}

static PetscErrorCode Create(AmgRun *run)
{
  Csr                  *csr     = &run->problem->matrix;
  const SellHipRuntime *runtime = run->bench->vendor->runtime;
  const SellHipCsrView  view    = CsrView(csr);
  State                *state;

  PetscFunctionBeginUser;
  PetscCall(PetscNew(&state));
  run->state = state;
  PetscCall(PetscMalloc1(csr->rows, &state->diagonal));
  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt first = csr->row_start[row];
    PetscInt       place;

    PetscCall(PetscFindInt(row, csr->row_start[row + 1] - first, csr->column + first, &place));
    CheckInput(place >= 0, "row %" PetscInt_FMT " has no diagonal entry, which hypre needs; use -peers none", row);
    state->diagonal[row] = first + place;
  }
  SwapDiagonals(state->diagonal, csr);
  HypreCall(hypre->create((HypreMemory){runtime->allocate, runtime->release}, &view, run->problem->b, &state->system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RenewSolver(AmgRun *run)
{
  const State *state = run->state;

  PetscFunctionBeginUser;
  HypreCall(
      hypre->renew_solver(state->system, (int)run->problem->matrix.block_size, run->tolerance, AMG_MOST_ITERATIONS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scale(AmgRun *run, PetscReal factor)
{
  State *state = run->state;
  Csr   *csr   = &run->problem->matrix;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < csr->entries; k++) csr->value[k] *= factor;
  state->is_uploaded = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(void *context)
{
  State *state = ((AmgRun *)context)->state;

  PetscFunctionBeginUser;
  if (!state->is_uploaded) HypreCall(hypre->upload(state->system));
  state->is_uploaded = PETSC_TRUE;
  HypreCall(hypre->set_up(state->system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(void *context)
{
  const State *state = ((AmgRun *)context)->state;

  PetscFunctionBeginUser;
  hypre->solve(state->system);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetSolution(AmgRun *run, PetscInt *iterations)
{
  const State *state = run->state;

  PetscFunctionBeginUser;
  HypreCall(hypre->get_solution(state->system, run->problem->x, iterations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetPeakBytes(AmgRun *run, double *bytes)
{
  PetscFunctionBeginUser;
  (void)run;
  *bytes = (double)hypre->peak_bytes();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(AmgRun *run)
{
  State *state = run->state;

  PetscFunctionBeginUser;
  HypreCall(hypre->destroy(state->system));
  SwapDiagonals(state->diagonal, &run->problem->matrix);
  PetscCall(PetscFree(state->diagonal));
  PetscCall(PetscFree(run->state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const AmgDriver amg_hypre_driver = {Create, RenewSolver, Scale, SetUp, Solve, GetSolution, GetPeakBytes, Destroy};
