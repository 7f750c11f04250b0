/* The data of a hierarchy. Each phase of the set-up has a file, and hierarchy.c puts them together. All of them are
   collective, and run within a span of comm/shortage.h, so a full device does not stop one rank alone. */
#pragma once

#include "device/graph.h"
#include "ksp/pc/amg/matrix.h"
#include "ksp/pc/amg/settings.h"
#include "mat/product/stage.h"

typedef struct {
  SellHipBuffer weight; /* as in amg/weights.h, and so is the gross */
  SellHipBuffer gross;
  PetscInt      sweeps;
  PetscReal     damping[AMG_MOST_SWEEPS];
  PetscReal     prolongator_damping; /* for the one sweep that aggregation gives its interpolation */
} AmgSmoother;

typedef struct {
  Chain       chain;
  SellHipCsr *product, *result; /* A P and P^H A P, which the chain owns */
} AmgGalerkin;

typedef struct {
  AmgMatrix   A;
  PetscInt64  entries; /* on all ranks */
  PetscBool   is_single;
  AmgSmoother smoother;

  AmgMatrix   P; /* from the next level, if there is one */
  AmgGalerkin galerkin;
  PetscBool   is_aggressive;
  AmgMatrix   inverse; /* if the level is solved directly */

  /* For aggregation, until the next level is made. The modes have a column each. */
  SellHipCsr *modes;
  PetscInt    node_size;

  /* For classical coarsening of a system, as long. See amg/fields.h; `work` has the ones. */
  PetscBool     has_fields;
  SellHipBuffer field;

  SellHipBuffer b, x, work;
} AmgLevel;

/* It must not move. */
typedef struct {
  AmgSettings   settings; /* with the automatic choices made, but for those of each level */
  int           level_count;
  AmgLevel      levels[AMG_MOST_LEVELS];
  PetscBool     scales_rows; /* the finest level has the user's, each times its row_scale */
  SellHipBuffer row_scale;
  SellHipGraph  coarse_levels; /* the cycle below the finest level, on one rank */
} AmgHierarchy;

static inline PetscLayout AmgLevelLayout(const AmgLevel *level)
{
  return level->A.csr.row_layout;
}

static inline SellHipStatus AmgLevelProvideFields(AmgLevel *level, AmgFields *fields)
{
  level->has_fields = PETSC_TRUE;
  fields->node_size = level->node_size;
  SellHipTry(SellHipBufferProvide(AmgLevelLayout(level)->n, &level->field, &fields->field));
  return SellHipBufferProvide(AmgLevelLayout(level)->n, &level->work, &fields->ones);
}

static inline PetscBool AmgLevelIsSolved(const AmgLevel *level)
{
  return (PetscBool)(level->inverse.csr.rows != NULL);
}
