static const char help[] = "A new PC type that knows nothing of a full device behaves there as the others do.\n";

#include "failures.h"
#include "problems.h"

#include <petsc/private/pcimpl.h>

/* The type multiplies by the diagonal block. That is sequential work, which on its own would fail on one rank alone. */
typedef struct {
  Mat block;
  Vec x, y;
} Probe;

static MatType block_type;

static PetscErrorCode PCSetUp_Probe(PC pc)
{
  Probe *probe = pc->data;
  Mat    block;

  PetscFunctionBeginUser;
  Expect(!probe->block, "The PC is set up over an earlier setup");
  PetscCall(MatGetDiagonalBlock(pc->pmat, &block));
  PetscCall(MatConvert(block, block_type, MAT_INITIAL_MATRIX, &probe->block));
  PetscCall(MatCreateVecs(probe->block, &probe->x, &probe->y));
  PetscCall(VecSet(probe->x, 1));
  PetscCall(MatMult(probe->block, probe->x, probe->y)); /* so that the setup needs device memory too */
  PetscCall(VecDestroy(&probe->x));
  PetscCall(VecDestroy(&probe->y));
  PetscCall(MatCreateVecs(block, &probe->x, &probe->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Probe(PC pc, Vec x, Vec y)
{
  const Probe *probe = pc->data;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalVectorRead(x, probe->x));
  PetscCall(VecGetLocalVector(y, probe->y));
  PetscCall(MatMult(probe->block, probe->x, probe->y));
  PetscCall(VecRestoreLocalVector(y, probe->y));
  PetscCall(VecRestoreLocalVectorRead(x, probe->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_Probe(PC pc)
{
  Probe *probe = pc->data;

  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&probe->block));
  PetscCall(VecDestroy(&probe->x));
  PetscCall(VecDestroy(&probe->y));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCCreate_Probe(PC pc)
{
  Probe *probe;

  PetscFunctionBeginUser;
  PetscCall(PetscNew(&probe));
  pc->data         = probe;
  pc->ops->setup   = PCSetUp_Probe;
  pc->ops->apply   = PCApply_Probe;
  pc->ops->destroy = PCDestroy_Probe;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The program's own objects are all PETSc's. */
static PetscErrorCode CreateProbed(System *system)
{
  return CreateSystem(PETSC_COMM_WORLD, (GridProblem){4, 1, 0}, MATAIJ, "-ksp_max_it 2 -pc_type sellhipprobe", system);
}

int main(int argc, char **argv)
{
  PetscBool  failed = PETSC_TRUE;
  PetscInt64 n      = 0;
  System     system, twin;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsSetValue(NULL, "-options_left", "0"));
  PetscCall(PCRegister("sellhipprobe", PCCreate_Probe));
  PetscCall(SellHipRegisterAll());
  block_type = MATAIJ;
  PetscCall(CreateProbed(&twin));
  PetscCall(KSPSolve(twin.ksp, twin.b, twin.x));
  block_type = MATSELLHIP;
  while (failed) {
    PetscCall(CreateProbed(&system));
    CallWithFailure(++n, KSPSolve(system.ksp, system.b, system.x), "A solve with a new PC type", &failed);
    PetscCall(VecSetErrorIfLocked(system.b, 1));
    PetscCall(KSPSolve(system.ksp, system.b, system.x));
    PetscCall(ExpectNear(system.x, twin.x, PETSC_SMALL, "The solve after a failure"));
    Expect(!Counter(SELLHIP_COUNTER_SPILLED_BYTES), "Allocation %d stays on the host", (int)n);
    PetscCall(DestroySystem(&system));
    Expect(!Counter(SELLHIP_COUNTER_BYTES_IN_USE), "Allocation %d leaks", (int)n);
  }
  Expect(n > 2, "Too few allocations failed");
  PetscCall(DestroySystem(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
