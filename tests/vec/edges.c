static const char help[] = "sellhip vectors with NaNs, on a full device, in a DM and in a file.\n";

#include "check.h"

#include <petscdmda.h>
#include <petsc/private/petscimpl.h>

#include <math.h>

static PetscErrorCode CreateFilled(MPI_Comm comm, PetscInt n, uint64_t seed, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(comm, v));
  PetscCall(VecSetSizes(*v, PETSC_DECIDE, n));
  PetscCall(VecSetFromOptions(*v));
  PetscCall(FillExact(*v, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectOurType(Vec v, const char what[])
{
  PetscMPIInt size;
  PetscBool   is_ours;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall(PetscObjectTypeCompare((PetscObject)v, size == 1 ? VECSEQSELLHIP : VECMPISELLHIP, &is_ours));
  Expect(is_ours, "%s has the type %s", what, ((PetscObject)v)->type_name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckNotANumber(void)
{
  Vec       x, y;
  PetscReal value;
  PetscInt  index;

  PetscFunctionBeginUser;
  PetscCall(CreateFilled(PETSC_COMM_SELF, 3000, 1, &x));
  PetscCall(CreateFilled(PETSC_COMM_SELF, 3000, 2, &y));
  PetscCall(VecSetValues(x, 3, (PetscInt[]){1500, 1700, 2900}, (PetscScalar[]){NAN, 9, 9}, INSERT_VALUES));
  PetscCall(VecAssemblyBegin(x));
  PetscCall(VecAssemblyEnd(x));
  PetscCall(VecNorm(x, NORM_INFINITY, &value));
  Expect(isnan(value), "The maximum norm hides a NaN");
  PetscCall(VecNorm(x, NORM_2, &value));
  Expect(isnan(value), "The 2-norm hides a NaN");
  PetscCall(VecMax(x, &index, &value));
  Expect(value == 9 && index == 1700, "VecMax() must pass over a NaN and take the first of equals");

  /* A zero factor drops its operand. */
  PetscCall(VecAXPBY(y, 0, 2, x));
  PetscCall(VecAXPBY(x, 0.5, 0, y));
  PetscCall(FillExact(y, 2));
  PetscCall(ExpectClose(x, y, "VecAXPBY() with zero factors"));
  PetscCall(VecSet(x, INFINITY));
  PetscCall(VecScale(x, 0));
  PetscCall(VecAXPY(x, 1, y));
  PetscCall(ExpectClose(x, y, "VecScale() by zero"));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The emulator runs every other launch backwards, and a GPU's blocks finish in any order. */
static PetscErrorCode CheckSameBits(void)
{
  const PetscBool is_gpu = (PetscBool)(DeviceIs("cuda") || DeviceIs("hip"));
  PetscScalar     first[10], again[10];
  Vec             x, *list;

  PetscFunctionBeginUser;
  PetscCall(CreateFilled(PETSC_COMM_WORLD, is_gpu ? 2000003 : 30011, 1, &x));
  PetscCall(VecDuplicateVecs(x, 9, &list));
  for (int j = 0; j < 9; j++) PetscCall(VecSetRandom(list[j], NULL));
  for (int run = 0; run < (is_gpu ? 200 : 4); run++) {
    PetscCall(VecDot(x, list[0], run ? again : first));
    PetscCall(VecMDot(x, 9, list, (run ? again : first) + 1));
    PetscCall(VecScale(x, -1));
    for (int j = 0; j < 10 && run; j++)
      Expect(again[j] == (run % 2 ? -first[j] : first[j]), "Dot product %d changed in run %d", j, run);
  }
  PetscCall(VecDestroyVecs(9, &list));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* From the second pass on, the kernel that writes z also forms its norm and its dot product with r. */
static PetscErrorCode CheckRepeatedPattern(PetscInt n)
{
  Vec         r, d, z, twin;
  PetscScalar first[2], again[2];
  PetscReal   norm;

  PetscFunctionBeginUser;
  PetscCall(CreateFilled(PETSC_COMM_SELF, n, 1, &d));
  PetscCall(VecDuplicate(d, &r));
  PetscCall(VecDuplicate(d, &z));
  PetscCall(VecSetRandom(r, NULL));
  for (int pass = 0; pass < 3; pass++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    PetscScalar     *results  = pass ? again : first;

    PetscCall(VecAXPBYPCZ(z, 0.3, 0.7, 0, r, d));
    PetscCall(VecSum(d, &results[0]));
    PetscCall(VecNorm(z, NORM_2, &norm));
    results[0] = norm;
    PetscCall(VecDot(z, r, &results[1]));
    Expect(!pass || (again[0] == first[0] && again[1] == first[1]), "A repeated pattern changed its bits");
    Expect(!pass || PetscDefined(USE_COMPLEX) || Counter(SELLHIP_COUNTER_LAUNCHES) == launches + 2,
           "A repeated pattern was not fused");
  }

  /* Whatever changes either vector in between makes those sums void. */
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, n, &twin));
  for (int change = 0; change < 6; change++) {
    Vec changed = change % 2 ? r : z;

    for (int pass = 0; pass < 2; pass++) {
      PetscCall(VecPointwiseMult(z, r, d));
      if (pass && change / 2 == 0) PetscCall(VecSet(changed, 3));
      if (pass && change / 2 == 1) PetscCall(FillExact(changed, 5));
      if (pass && change / 2 == 2) PetscCall(VecMAXPY(changed, 1, &first[0], &d));
      PetscCall(VecDot(z, r, &again[0]));
    }
    PetscCall(VecCopy(z, twin));
    PetscCall(VecDot(twin, r, &again[1]));
    Expect(PetscAbsScalar(again[0] - again[1]) <= PETSC_SQRT_MACHINE_EPSILON * PetscAbsScalar(again[1]),
           "Change %d left a stale dot product", change);
  }
  PetscCall(VecDestroy(&twin));
  PetscCall(VecDestroy(&z));
  PetscCall(VecDestroy(&r));
  PetscCall(VecDestroy(&d));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFullDevice(void)
{
  Vec w, x, y, original;

  PetscFunctionBeginUser;
  for (PetscInt failing = 1; failing <= 3; failing++) {
    PetscCall(CreateFilled(PETSC_COMM_SELF, 100, 1, &w));
    PetscCall(CreateFilled(PETSC_COMM_SELF, 100, 2, &x));
    PetscCall(CreateFilled(PETSC_COMM_SELF, 100, 3, &y));
    PetscCall(CreateFilled(PETSC_COMM_SELF, 100, 1, &original));
    PetscCall(SellHipFailAllocation(failing));
    ExpectError(VecPointwiseMult(w, x, y), "Could not allocate");
    PetscCall(ExpectClose(w, original, "The target of a failed operation"));
    PetscCall(VecPointwiseMult(w, x, y));
    PetscCall(VecPointwiseDivide(w, w, y));
    PetscCall(ExpectClose(w, x, "The operation after a failed one"));
    PetscCall(VecDestroy(&original));
    PetscCall(VecDestroy(&y));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&w));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Long enough, and moved often enough, for its host array to be page-locked before it is replaced. */
static PetscErrorCode CheckRoundTrips(void)
{
  const PetscInt n = 300000;
  PetscScalar   *array, sum;
  Vec            x;

  PetscFunctionBeginUser;
  PetscCall(CreateFilled(PETSC_COMM_SELF, n, 1, &x));
  for (int life = 0; life < 2; life++) {
    PetscCall(PetscCalloc1(n, &array));
    PetscCall(VecReplaceArray(x, array));
    for (int trip = 0; trip < 3; trip++) {
      PetscCall(VecShift(x, 1));
      PetscCall(VecSetValue(x, n - 1, 2, ADD_VALUES));
      PetscCall(VecAssemblyBegin(x));
      PetscCall(VecAssemblyEnd(x));
    }
    PetscCall(VecSum(x, &sum));
    Expect(sum == 3 * n + 6, "Round trips lost an update");
  }
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckGridAndFile(void)
{
  DM          grid;
  Vec         global, local, twin, loaded;
  PetscViewer file;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 7, 6, PETSC_DECIDE,
                         PETSC_DECIDE, 2, 1, NULL, NULL, &grid));
  PetscCall(DMSetFromOptions(grid));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateGlobalVector(grid, &global));
  PetscCall(DMCreateLocalVector(grid, &local));
  PetscCall(VecDuplicate(global, &twin));
  PetscCall(VecDuplicate(global, &loaded));
  PetscCall(ExpectOurType(twin, "The duplicate of a DM's global vector"));
  PetscCall(ExpectOurType(local, "A DM's local vector"));

  PetscCall(FillExact(global, 4));
  PetscCall(VecScale(global, 2));
  PetscCall(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
  PetscCall(VecScale(local, 2));
  PetscCall(DMLocalToGlobal(grid, local, INSERT_VALUES, global));
  PetscCall(VecScale(global, 0.25));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, "vector.bin", FILE_MODE_WRITE, &file));
  PetscCall(VecView(global, file));
  PetscCall(PetscViewerDestroy(&file));
  PetscCall(VecShift(loaded, 1));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, "vector.bin", FILE_MODE_READ, &file));
  PetscCall(VecLoad(loaded, file));
  PetscCall(PetscViewerDestroy(&file));
  PetscCall(VecCopy(loaded, global));
  PetscCall(FillExact(twin, 4));
  PetscCall(ExpectClose(global, twin, "A vector after a trip through its local form and a file"));

  PetscCall(VecDestroy(&loaded));
  PetscCall(VecDestroy(&twin));
  PetscCall(VecDestroy(&local));
  PetscCall(VecDestroy(&global));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CheckNotANumber());
  PetscCall(CheckSameBits());
  if (!DeviceIs("cpu")) PetscCall(CheckRepeatedPattern(DeviceIs("emulator") ? 20011 : 2000003));
  if (!DeviceIs("cpu")) PetscCall(CheckFullDevice());
  PetscCall(CheckRoundTrips());
  PetscCall(CheckGridAndFile());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    args: -vec_type sellhip -dm_vec_type sellhip
    output_file: ../empty.out

TEST*/
