/* Preconditioners that depend on how the program has split its rows. PETSc sets them up as it would without us, on all
   ranks, and the program may configure their inner solvers. Only their application is gathered. */
#pragma once

#include "comm/gather.h"

#include <petscksp.h>

/* The arguments of PCApplyRichardson() that PCApply() lacks. */
typedef struct {
  Vec                          work;
  PetscReal                    rtol, atol, dtol;
  PetscInt                     most, *done;
  PetscBool                    guess_is_zero;
  PCRichardsonConvergedReason *reason;
} OffloadRichardson;

/* For PCApplySymmetricLeft() and PCApplySymmetricRight(), which no kind has. */
typedef enum { OFFLOAD_WHOLE, OFFLOAD_LEFT_HALF, OFFLOAD_RIGHT_HALF } OffloadHalf;

/* y = PC(x) */
typedef struct OffloadApplication {
  PetscErrorCode (*own_method)(PC, const struct OffloadApplication *);
  Vec               x, y;
  PetscBool         is_transposed;
  OffloadRichardson richardson; /* zeros for a plain one */
  OffloadHalf       half;
} OffloadApplication;

/* While the PC's operators are their gathered stand-ins. */
typedef struct {
  PC                   pc;
  const SellHipGather *gather;
  Mat                  own_pmat;
  PetscObject          parts; /* on which the kind keeps what it makes */
} GatheredPC;

/* All are collective, and come after the PC's set-up. */
typedef struct {
  /* 0 if the PC cannot be gathered as it is now. Otherwise a hash of the settings that the parts are made for. */
  PetscErrorCode (*judge)(PC pc, uint64_t *settings);
  /* Called after each set-up, before the next application; may be NULL. It stands for PCSetUpOnBlocks() too. */
  PetscErrorCode (*update)(const GatheredPC *);
  PetscErrorCode (*apply)(const GatheredPC *, const OffloadApplication *);
  PetscBool (*can_transpose)(PC pc); /* NULL if it never can */
} GatheredKind;

PETSC_INTERN const GatheredKind GatheredBlockJacobi, GatheredSchwarz, GatheredSOR, GatheredMultigrid, GatheredSplit;

/* NULL for a PC that needs none, since the ranks make no difference to it, or that cannot be gathered. */
PETSC_INTERN PetscErrorCode PCGetGatheredKind(PC pc, const GatheredKind **kind);
/* As far as its type tells. */
PETSC_INTERN PetscErrorCode PCMayGather(PC pc, PetscBool *may);

static inline PetscBool GatheredSplitTakes(PCCompositeType type)
{
  return (PetscBool)(type == PC_COMPOSITE_ADDITIVE || type == PC_COMPOSITE_MULTIPLICATIVE ||
                     type == PC_COMPOSITE_SYMMETRIC_MULTIPLICATIVE);
}

/* A numbered key for a part. */
typedef struct {
  char text[32];
} GatheredKey;

static inline GatheredKey GatheredKeyOf(const char name[], PetscInt number)
{
  GatheredKey key;

  snprintf(key.text, sizeof(key.text), "%s %d", name, (int)number);
  return key;
}
