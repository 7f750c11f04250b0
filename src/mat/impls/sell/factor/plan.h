/* Plans the sweeps of a factor or of SOR. The host makes the pattern where it is not the matrix's own. */
#pragma once

#include "factor/kernels.h"
#include "mat/impls/sell/seq/copies.h"
#include "sys/sellhipimpl.h"

/* The values of -mat_sellhip_triangular_solve. */
typedef enum { SELLHIP_SOLVE_AUTO, SELLHIP_SOLVE_OURS, SELLHIP_SOLVE_VENDOR } SellHipSolveChoice;

typedef struct {
  IS                 rows, columns; /* NULL for the natural order */
  PetscBool          symmetric;     /* the pattern mirrors the reordered upper triangle */
  PetscInt           fill;          /* levels of it */
  const bool        *starts_node;   /* as in the plan */
  SellHipSolveChoice choice;
} SellHipPlanRequest;

typedef struct {
  SellHipSweepPlan sweeps;
  const char      *host_reason; /* why there is no plan, if there is none */
  SellHipCsr      *pattern;
} SellHipPlan;

/* The reason to give when the plan's `most_levels` are too few. */
#define SELLHIP_TOO_THIN \
  "its levels are so small that the host is faster (-mat_sellhip_triangular_solve sellhip overrides this)"

/* A prefix of A or of its factor F, which may be NULL, takes precedence over none. */
PETSC_INTERN PetscErrorCode MatGetSolveChoice_SellHip(Mat A, Mat F, SellHipSolveChoice *choice);
PETSC_INTERN PetscErrorCode SellHipSolveChoiceShowHelp(void);
/* The most levels with which sweeps over the pattern are left to the device. */
PETSC_INTERN PetscInt SellHipMostLevels(SellHipSolveChoice choice, const SellHipSweepPlan *plan);

/* NULL if nothing but its pattern could keep A from the device, which is open. */
PETSC_INTERN const char *MatSweepHostReason_SellHip(Mat A);
/* `matrix` is the CSR of A's `copies`. The plan holds for the present call, and must be destroyed even after a failure. */
PETSC_INTERN PetscErrorCode SellHipPlanCreate(Mat A, const SellHipCopies *copies, SellHipCsr *matrix,
                                              const SellHipPlanRequest *request, SellHipPlan *plan);
PETSC_INTERN PetscErrorCode SellHipPlanDestroy(SellHipPlan *plan);

/* Adds the fill of ILU(k) to a sorted pattern whose arrays are from PetscMalloc(). Leaves it as it is if a diagonal entry
   is missing. */
PETSC_INTERN PetscErrorCode SellHipAddFill(PetscInt levels, SellHipCsrView *pattern, PetscBool *fits);
