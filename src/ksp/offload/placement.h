/* Where a PC runs. For the length of each call into one that has moved, its operators give way to their stand-ins.
   Outside those calls it holds the program's own, which never change. All that returns an error is collective. */
#pragma once

#include "ksp/offload/choice.h"
#include "ksp/offload/swap.h"

/* It starts as zeros. */
typedef struct {
  PetscBool      has_begun, is_outermost; /* of the calls of its PC */
  OffloadScope   outer;
  OffloadSwap    mat, pmat;
  MatState       state; /* of the PC's latest set-up, in the program's terms */
  PetscLogDouble start;
} OffloadCall;

/* Of a PC that was asked to move, or to be reported, from its first set-up on. */
typedef struct {
  OffloadChoice    choice;
  char             type[32];         /* that it was made for */
  PetscBool        is_chosen_by_ksp; /* for the set-up that is to come */
  int              calls;            /* in progress */
  OffloadCall     *swapper;          /* the one of them whose stand-ins are in place */
  PetscObjectId    pattern_owner;    /* the stand-in of the latest set-up, and its pattern then */
  PetscObjectState pattern_state;
  PetscBool        is_recorded;
  PetscLogDouble   seconds; /* in its calls, and not yet reported */

  const GatheredKind *kind; /* NULL unless it is gathered, and set up in the program's layout */
  PetscObject         parts;
  uint64_t            settings;
  PetscBool           has_host_operator;
  PetscBool           is_judged, is_updated; /* since its latest set-up */
} OffloadPlacement;

typedef enum {
  OFFLOAD_KEEP, /* the program's operators */
  OFFLOAD_SWAP,
  OFFLOAD_VERIFY, /* swap, and look for changes that PETSc has not counted */
} OffloadEntry;

PETSC_INTERN PetscErrorCode    OffloadInitialize(void);
PETSC_INTERN OffloadPlacement *OffloadGetPlacement(PC pc);
PETSC_INTERN OffloadScope      OffloadGetScope(void);
/* That of the stand-ins which the PC has now, or NULL. */
PETSC_INTERN const SellHipGather *OffloadGatherInPlace(PC pc);

/* Whether a solve with it needs nothing of ours, and its first has been recorded. This is quick, for tiny systems. */
PETSC_INTERN PetscBool OffloadLeavesAlone(PC pc);

/* Unless the PC is set up, and has the type that it had. `ksp` may be NULL. */
PETSC_INTERN PetscErrorCode OffloadPlace(PC pc, KSP ksp);
/* Whether its kind can take the PC as it now is. */
PETSC_INTERN PetscErrorCode OffloadJudge(PC pc, OffloadPlacement *placement);

/* An End follows each Begin that has succeeded, and raises `error` when all is as before. */
PETSC_INTERN PetscErrorCode OffloadBeginCall(PC pc, OffloadEntry entry, OffloadCall *call);
PETSC_INTERN PetscErrorCode OffloadEndCall(PC pc, OffloadCall *call, PetscErrorCode error);

/* Between these, the PC has the program's operators, and solvers choose for themselves. */
typedef struct {
  OffloadCall *swapper;
  OffloadScope scope;
} OffloadPause;

PETSC_INTERN PetscErrorCode OffloadSuspend(PC pc, OffloadPause *pause);
PETSC_INTERN PetscErrorCode OffloadResume(PC pc, const OffloadPause *pause, PetscErrorCode error);
