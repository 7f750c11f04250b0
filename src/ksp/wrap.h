/* The wrapper around every solver that may work on the device. It gives a solver the behaviour on a full device that
   docs/interface.md promises, and lets us override methods of PETSc's types. A call passes through

     PCApply() -> the wrapper -> our override, if the type has one -> the type's own method, the "parent"

   A PC type of our own needs only PCRegister(), under a name that holds "sellhip", before SellHipWrapPCTypes(). */
#pragma once

#include "sys/sellhipimpl.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

/* What an override knows of the PC that it is called for. */
typedef struct {
  struct _PCOps parent; /* only the methods that are wrapped */
  void         *data;   /* the override's own, as pc->data is the parent's */
} SellHipPC;

/* Any may be NULL. A method that the parent lacks stays absent, since PETSc tells by that what a PC can do. */
typedef struct {
  PetscErrorCode (*setup)(PC, SellHipPC *);
  PetscErrorCode (*apply)(PC, SellHipPC *, Vec, Vec), (*applytranspose)(PC, SellHipPC *, Vec, Vec);
  PetscErrorCode (*matapply)(PC, SellHipPC *, Mat, Mat), (*matapplytranspose)(PC, SellHipPC *, Mat, Mat);
  PetscErrorCode (*applyrichardson)(PC, SellHipPC *, Vec, Vec, Vec, PetscReal, PetscReal, PetscReal, PetscInt,
                                    PetscBool, PetscInt *, PCRichardsonConvergedReason *);
  PetscErrorCode (*setfromoptions)(PC, SellHipPC *, SellHipOptionItems);
  PetscErrorCode (*view)(PC, SellHipPC *, PetscViewer);
  /* Frees `data`, which may be NULL, and clears it. The parent's reset or destroy follows. */
  PetscErrorCode (*release)(SellHipPC *);
} SellHipPCOverrides;

typedef PetscErrorCode SellHipKSPSolveOverride(KSP ksp, PetscErrorCode (*parent)(KSP));

/* These come before the calls below, and forget those of an earlier PetscInitialize(). */
PETSC_INTERN PetscErrorCode SellHipWrapPCTypes(void);
PETSC_INTERN PetscErrorCode SellHipWrapKSPTypes(void);

/* For each new PC of `type`, or of a type that starts as one, as PCGAMG does as PCMG. `overrides` is not copied. A type
   may have several sets, which do not name the same method. */
PETSC_INTERN PetscErrorCode SellHipPCOverride(PCType type, const SellHipPCOverrides *overrides);
PETSC_INTERN PetscErrorCode SellHipKSPOverrideSolve(KSPType name, SellHipKSPSolveOverride *solve);
/* `observer` is called in a KSP's first KSPSetUp(), and in the next after each KSPSetOperators(). There is room for one. */
PETSC_INTERN void SellHipKSPObserveOperators(PetscErrorCode (*observer)(KSP));
