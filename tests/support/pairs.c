#include "pairs.h"

#include "matrices.h"

#include <petsc/private/matimpl.h>

static const GridProblem symmetric = {6, 2, 0}, windy = {6, 2, 0.5};

static const char *switch_options;
static PetscBool   has_rows;

void UseSwitch(const char options[], PetscBool rank_has_rows)
{
  switch_options = options;
  has_rows       = rank_has_rows;
}

PetscErrorCode SetSwitch(const Pair *pair, int side)
{
  char all[512];

  snprintf(all, sizeof(all), "%s %s", side ? "" : switch_options, pair->options);
  return ReplaceOptions(all);
}

PetscErrorCode SolvePair(Pair *pair, PetscErrorCode (*solve)(KSP, Vec, Vec), PetscBool is_on_device)
{
  PetscObjectState states[2][2]; /* of the matrix, before and after */
  PetscInt         iterations[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    const System    *system   = &pair->system[i];
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    Mat              A;
    Vec              x;

    PetscCall(SetSwitch(pair, i));
    PetscCall(PetscObjectStateGet((PetscObject)system->A, &states[i][0]));
    PetscCall(solve(system->ksp, system->b, system->x));
    PetscCall(PetscObjectStateGet((PetscObject)system->A, &states[i][1]));
    PetscCall(KSPGetIterationNumber(system->ksp, &iterations[i]));
    PetscCall(KSPGetOperators(system->ksp, &A, NULL));
    PetscCall(KSPGetSolution(system->ksp, &x));
    Expect(A == system->A && x == system->x, "%s: the solver has kept a stand-in", pair->options);
    if (has_rows || i)
      Expect((Counter(SELLHIP_COUNTER_LAUNCHES) - launches >= iterations[i]) == (is_on_device && !i),
             "%s: it ran in the wrong place", pair->options);
  }
  Expect(states[0][0] == states[0][1] || states[1][0] != states[1][1], "%s: the switch has changed the matrix",
         pair->options);
  Expect(iterations[0] == iterations[1], "%s: %d iterations, and without the switch %d", pair->options,
         (int)iterations[0], (int)iterations[1]);
  PetscCall(ExpectNear(pair->system[0].x, pair->system[1].x, 1e-9, pair->options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChangePair(Pair *pair, Change *change)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    PetscCall(SetSwitch(pair, i));
    PetscCall(change(&pair->system[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreatePair(GridProblem problem, Change *prepare, const char options[], Pair *pair)
{
  PetscFunctionBeginUser;
  pair->options = options;
  for (int i = 0; i < 2; i++) {
    System *const system = &pair->system[i];

    PetscCall(CreateSystem(PETSC_COMM_WORLD, problem, MATAIJ, "", system));
    PetscCall(KSPDestroy(&system->ksp));
    if (prepare) PetscCall(prepare(system));
    PetscCall(CreateSolver(system->A, options, &system->ksp));
    PetscCall(KSPSetTolerances(system->ksp, 1e-3, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ShiftMatrix(System *system)
{
  return MatShift(system->A, 1);
}

static PetscErrorCode AddEntry(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(system->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (PetscGlobalRank == 0) PetscCall(MatSetValue(system->A, 0, 71, 0.25, INSERT_VALUES));
  PetscCall(Assemble(system->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As a program does that keeps the array it gave to PETSc. */
static PetscErrorCode ChangeUnannounced(System *system)
{
  const PetscScalar *values;
  Mat                own;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(system->A, &own));
  PetscCall(MatSeqAIJGetArrayRead(own, &values));
  if (PetscGlobalRank == 0) ((PetscScalar *)values)[0] *= 2;
  PetscCall(MatSeqAIJRestoreArrayRead(own, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Guess(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(FillExact(system->x, 2));
  PetscCall(KSPSetInitialGuessNonzero(system->ksp, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepPreconditioner(System *system)
{
  return KSPSetReusePreconditioner(system->ksp, PETSC_TRUE);
}

PetscErrorCode TestLife(const char options[], PetscBool has_inner_solvers)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(windy, NULL, options, &pair));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, ShiftMatrix));
  PetscCall(SolvePair(&pair, KSPSolveTranspose, PETSC_TRUE));
  PetscCall(ChangePair(&pair, AddEntry));
  PetscCall(ChangePair(&pair, Guess));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  if (!has_inner_solvers) {
    PetscCall(ChangePair(&pair, ChangeUnannounced));
    PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
    PetscCall(ChangePair(&pair, KeepPreconditioner));
    PetscCall(ChangePair(&pair, ShiftMatrix));
    PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  }
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestAroundChange(GridProblem problem, Change *prepare, const char options[], Change *change)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(problem, prepare, options, &pair));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, change));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepPreconditionerAndAddEntry(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(KeepPreconditioner(system));
  PetscCall(AddEntry(system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestReuseWithNewPattern(const char options[])
{
  return TestAroundChange(windy, NULL, options, KeepPreconditionerAndAddEntry);
}

static PetscErrorCode AddOwnCopy(System *system)
{
  Mat       A = system->A, copy;
  PetscBool is_nest;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATNEST, &is_nest));
  if (is_nest) PetscCall(MatNestGetSubMat(system->A, 1, 1, &A));
  PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &copy));
  PetscCall(MatAXPY(A, 9, copy, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatDestroy(&copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestReplacedContents(Change *prepare, const char options[])
{
  return TestAroundChange(symmetric, prepare, options, AddOwnCopy);
}

static PetscErrorCode StoreAndScale(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(system->A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(system->A));
  PetscCall(MatScale(system->A, 2));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Retrieve(System *system)
{
  return MatRetrieveValues(system->A);
}

static PetscErrorCode WriteIntoBlocks(System *system)
{
  PetscScalar *values;
  PetscBool    is_symmetric;
  Mat          own;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(system->A, &own));
  PetscCall(PetscObjectTypeCompare((PetscObject)own, MATSEQSBAIJ, &is_symmetric));
  PetscCall((is_symmetric ? MatSeqSBAIJGetArray : MatSeqBAIJGetArray)(own, &values));
  if (PetscGlobalRank == PetscGlobalSize - 1) values[0] *= 2;
  PetscCall((is_symmetric ? MatSeqSBAIJRestoreArray : MatSeqBAIJRestoreArray)(own, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's MatStoreValues() overruns an SBAIJ that has blocks. */
PetscErrorCode TestBlocked(Change *prepare, const char options[])
{
  Change *const changes[] = {StoreAndScale, Retrieve, ShiftMatrix, WriteIntoBlocks};
  Pair          pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, prepare, options, &pair));
  for (size_t i = prepare == UseSbaij ? 2 : 0; i < PETSC_STATIC_ARRAY_LENGTH(changes); i++) {
    PetscCall(ChangePair(&pair, changes[i]));
    PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  }
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpSolver(System *system)
{
  return KSPSetUp(system->ksp);
}

PetscErrorCode TestChangeAfterSetUp(Change *prepare)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, prepare, "-pc_type none", &pair));
  PetscCall(ChangePair(&pair, SetUpSolver));
  PetscCall(ChangePair(&pair, prepare ? WriteIntoBlocks : ChangeUnannounced));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseBaij(System *system)
{
  return MatConvert(system->A, MATBAIJ, MAT_INPLACE_MATRIX, &system->A);
}

PetscErrorCode UseSbaij(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(system->A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(MatConvert(system->A, MATSBAIJ, MAT_INPLACE_MATRIX, &system->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseNest(System *system)
{
  Mat blocks[] = {system->A, NULL, NULL, NULL};
  Vec parts[]  = {system->b, system->x};

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(blocks[0], MAT_COPY_VALUES, &blocks[3]));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, blocks, &system->A));
  PetscCall(FillExact(parts[1], 3));
  PetscCall(VecConcatenate(2, parts, &system->b, NULL));
  PetscCall(VecDuplicate(system->b, &system->x));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatDestroy(&blocks[3 * i]));
    PetscCall(VecDestroy(&parts[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseShell(System *system)
{
  Mat A = system->A;

  PetscFunctionBeginUser;
  PetscCall(MatCreateTranspose(A, &system->A));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode (*usual_product)(Mat, Vec, Vec);

static PetscErrorCode MultiplyShifted(Mat A, Vec x, Vec y)
{
  PetscFunctionBeginUser;
  PetscCall(usual_product(A, x, y));
  PetscCall(VecAXPY(y, 3, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReplaceProduct(System *system)
{
  PetscFunctionBeginUser;
  usual_product        = system->A->ops->mult;
  system->A->ops->mult = MultiplyShifted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(System *system)
{
  return KSPSolve(system->ksp, system->b, system->x);
}

PetscErrorCode TestOwnProduct(Change *prepare)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, prepare, "-pc_type none", &pair));
  PetscCall(ChangePair(&pair, ReplaceProduct));
  PetscCall(ChangePair(&pair, Solve));
  PetscCall(ExpectNear(pair.system[0].x, pair.system[1].x, 1e-9, "A solve with the program's own product"));
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachNullSpace(System *system)
{
  MatNullSpace constants;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(MatSetNullSpace(system->A, constants));
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DescribeFields(System *system)
{
  System field = {0};
  KSP   *solvers;
  PC     pc;

  PetscFunctionBeginUser;
  PetscCall(KSPSetUp(system->ksp));
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(PCFieldSplitGetSubKSP(pc, NULL, &solvers));
  PetscCall(KSPGetOperators(solvers[0], &field.A, NULL));
  PetscCall(AttachNullSpace(&field));
  PetscCall(KSPGetOperators(solvers[1], &field.A, NULL));
  PetscCall(MatSetBlockSize(field.A, 6));
  PetscCall(PetscFree(solvers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddEntryToBlock(System *system)
{
  System block = {0};

  PetscFunctionBeginUser;
  PetscCall(MatNestGetSubMat(system->A, 0, 0, &block.A));
  PetscCall(AddEntry(&block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestFieldOperators(void)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, UseNest,
                       "-ksp_max_it 10 -pc_type fieldsplit -fieldsplit_0_pc_type jacobi -fieldsplit_1_pc_type pbjacobi",
                       &pair));
  PetscCall(ChangePair(&pair, DescribeFields));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, AddEntryToBlock));
  PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestKind(Change *prepare, const char options[], const char cause[])
{
  PetscBool says;
  Pair      pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, prepare, options, &pair));
  PetscCall(SolvePair(&pair, KSPSolve, (PetscBool)!cause));
  PetscCall(ViewSays(pair.system[0].ksp, cause ? cause : "the solver runs on the device", &says));
  Expect(says, "%s: the view does not say where it ran", options);
  if (!cause) PetscCall(ChangePair(&pair, ShiftMatrix));
  if (!cause) PetscCall(SolvePair(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(ChangePair(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}
