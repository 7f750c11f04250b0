static const char help[] = "Every Vec operation agrees with a host twin, wherever its operands are.\n";

#include "operations.h"

typedef enum { ON_DEVICE, ON_HOST, CONSTANT, HOST_TYPE, PLACED_ON_FIRST_RANK, PLACES } Place;

static PetscScalar placed_array[20];

static PetscErrorCode CreatePair(Place place, PetscInt n, uint64_t seed, Vec *ours, Vec *twin)
{
  PetscFunctionBeginUser;
  PetscCall(CreateVector(place == HOST_TYPE ? VECSTANDARD : VECSELLHIP, n, ours));
  PetscCall(CreateVector(VECSTANDARD, n, twin));
  if (place == PLACED_ON_FIRST_RANK && PetscGlobalRank == 0) PetscCall(VecPlaceArray(*ours, placed_array));
  for (int i = 0; i < 2; i++) {
    Vec v = i ? *twin : *ours;

    if (place == CONSTANT) PetscCall(VecSet(v, (PetscReal)(seed % 3)));
    else PetscCall(FillExact(v, seed));
    /* This also gives the divisions some zeros. */
    if (place == ON_DEVICE) PetscCall(VecShift(v, 1));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Compare(Operation operation, PetscInt n, const Place places[3], Call call)
{
  Call       twin   = call;
  Vec       *ours[] = {&call.w, &call.x, &call.y}, *twins[] = {&twin.w, &twin.x, &twin.y};
  PetscInt64 transfers, launches;
  char       what[128];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(what, sizeof(what), "%s of %" PetscInt_FMT " entries in places %d %d %d",
                          operation_names[operation], n, places[0], places[1], places[2]));
  for (int i = 0; i < 3; i++) PetscCall(CreatePair(places[i], n, 7 * operation + i, ours[i], twins[i]));
  transfers = Transfers();
  launches  = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(Perform(operation, &call));
  if (DeviceIs("cpu")) Expect(Counter(SELLHIP_COUNTER_BYTES_IN_USE) == 0, "%s made a copy on the cpu device", what);
  else if (operation < FIRST_HOST_OPERATION && places[0] + places[1] + places[2] == 3 * ON_DEVICE) {
    const PetscBool is_free =
        (PetscBool)(operation == OP_SET || (operation == OP_CONJUGATE && !PetscDefined(USE_COMPLEX)) || !LocalSize(n) ||
                    call.a == 0 || call.a == 1);

    Expect(Transfers() == transfers, "%s moved a vector", what);
    Expect(is_free || Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "%s ran no kernel", what);
  }
  PetscCall(Perform(operation, &twin));
  PetscCall(ExpectSameResults(&call, &twin, what));
  for (int i = 0; i < 3; i++) {
    PetscCall(ExpectClose(*ours[i], *twins[i], what));
    PetscCall(VecDestroy(ours[i]));
    PetscCall(VecDestroy(twins[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  /* The last is past one tile for each block of the emulator. -n 700001 is that for a GPU. */
  PetscInt    sizes[]   = {0, 1, 65, 1025, 9000};
  const Place device[3] = {ON_DEVICE, ON_DEVICE, ON_DEVICE};
  Random      random    = {1};

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(AllowRepeatsInLists());
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &sizes[4], NULL));
  for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
    const Call call = {.a = RandomExactScalar(&random) - 3, .b = RandomExactScalar(&random), .c = -0.5, .count = 3};

    for (int i = 0; i < 5; i++) PetscCall(Compare(operation, sizes[i], device, call));
    /* The host's operations place and replace arrays themselves. */
    for (Place place = ON_HOST; place < (operation < FIRST_HOST_OPERATION ? PLACES : PLACED_ON_FIRST_RANK); place++)
      for (int i = 0; i < 3; i++) {
        Place places[3] = {ON_DEVICE, ON_DEVICE, ON_DEVICE};

        places[i] = place;
        PetscCall(Compare(operation, 20, places, call));
      }
  }
  for (Operation operation = OP_SCALE; operation <= OP_MAXPBY; operation++)
    for (int i = 0; i < 27; i++)
      PetscCall(
          Compare(operation, 5, device, (Call){.a = i % 3 - 1, .b = i / 3 % 3 - 1, .c = (int)(i / 9) - 1, .count = 2}));
  for (int i = 0; i < 6; i++) {
    const Call call = {.a = 0.5, .b = 2, .count = (PetscInt[]){1, 8, 9, 32, 33, LONGEST_LIST}[i]};

    for (int j = 0; j < 4; j++)
      PetscCall(
          Compare((Operation[]){OP_MAXPY, OP_MAXPBY, OP_MDOT, OP_MTDOT}[j], i < 5 ? 1100 : sizes[4], device, call));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

  test:
    suffix: large_on_gpu
    args: -n 700001
    output_file: ../empty.out

TEST*/
