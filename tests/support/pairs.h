/* Two like systems of plain PETSc objects, of which the first is solved under the switch. */
#pragma once

#include "problems.h"

typedef struct {
  System      system[2];
  const char *options;
} Pair;

typedef PetscErrorCode Change(System *system);

/* The options of the first alone, and whether this rank's device is then to work. */
void           UseSwitch(const char options[], PetscBool rank_has_rows);
PetscErrorCode SetSwitch(const Pair *pair, int side);

/* `prepare` may be NULL. */
PetscErrorCode CreatePair(GridProblem problem, Change *prepare, const char options[], Pair *pair);
PetscErrorCode ChangePair(Pair *pair, Change *change);
/* They must agree in their iterations and their solution. */
PetscErrorCode SolvePair(Pair *pair, PetscErrorCode (*solve)(KSP, Vec, Vec), PetscBool is_on_device);

Change ShiftMatrix, UseBaij, UseSbaij, UseNest, UseShell, AttachNullSpace;

/* New values, a new pattern, a guess and reuse. An inner solver sets up again for a change that PETSc has missed, and
   then has other iterates than without the switch. */
PetscErrorCode TestLife(const char options[], PetscBool has_inner_solvers);
/* A solve on the device before `change`, and one after it. */
PetscErrorCode TestAroundChange(GridProblem problem, Change *prepare, const char options[], Change *change);
PetscErrorCode TestReuseWithNewPattern(const char options[]);
/* MatAXPY() replaces all that the matrix has, or a block of a nest. */
PetscErrorCode TestReplacedContents(Change *prepare, const char options[]);
/* New values in a BAIJ or SBAIJ, some of which PETSc does not count. */
PetscErrorCode TestBlocked(Change *prepare, const char options[]);
/* A change that PETSc does not count, between KSPSetUp() and KSPSolve(). `prepare` is NULL, UseBaij or UseSbaij. */
PetscErrorCode TestChangeAfterSetUp(Change *prepare);
/* The program gives a null space and a block size to the fields' operators, which are blocks of a nest. */
PetscErrorCode TestFieldOperators(void);
/* The operator has a MatMult() of the program's, which a copy would lack. */
PetscErrorCode TestOwnProduct(Change *prepare);
/* `cause`, unless NULL, is why it must stay on the host. */
PetscErrorCode TestKind(Change *prepare, const char options[], const char cause[]);
