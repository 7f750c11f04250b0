/* PETSc's own cycle runs, while the matrices and vectors of its levels give way to gathered ones. The smoothers are
   solvers, which gather their own operators. */
#include "ksp/offload/copies.h"
#include "ksp/offload/gathered/kinds.h"
#include "ksp/offload/standin.h"
#include "ksp/offload/swap.h"
#include "ksp/plain.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcmgimpl.h>

enum { PLACES_PER_LEVEL = 10 };

typedef struct {
  PetscInt count;
  struct {
    void       *place;
    OffloadSwap swap;
  } * items;
} Swaps;

static PetscBool SmoothersTakeAnyLayout(const PC_MG_Levels *level, PetscBool is_transposed)
{
  return (PetscBool)(KSPTakesAnyLayout(level->smoothd, is_transposed) &&
                     KSPTakesAnyLayout(level->smoothu, is_transposed));
}

static PetscBool CanTranspose(PC pc)
{
  const PC_MG *mg = pc->data;

  for (PetscInt i = 0; i < mg->nlevels; i++)
    if (!SmoothersTakeAnyLayout(mg->levels[i], PETSC_TRUE)) return PETSC_FALSE;
  return PETSC_TRUE;
}

static PetscErrorCode JudgeLevel(const PC_MG_Levels *level, PetscBool *suits)
{
  const Mat matrices[] = {level->A ? level->A : level->smoothu->pc->mat, level->interpolate, level->restrct};

  PetscFunctionBegin;
  *suits = (PetscBool)(SmoothersTakeAnyLayout(level, PETSC_FALSE) && !level->cr);
  if (!level->level) PetscFunctionReturn(PETSC_SUCCESS);
  if (level->residual != PCMGResidualDefault || level->residualtranspose != PCMGResidualTransposeDefault)
    *suits = PETSC_FALSE;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(matrices) && *suits; i++) {
    *suits = PETSC_FALSE;
    if (matrices[i]) PetscCall(MatCanGather(matrices[i], suits));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Judge(PC pc, uint64_t *settings)
{
  const PC_MG *mg    = pc->data;
  PetscBool    suits = (PetscBool)(mg->levels && mg->nlevels > 1);

  PetscFunctionBegin;
  for (PetscInt i = 0; suits && i < mg->nlevels; i++) PetscCall(JudgeLevel(mg->levels[i], &suits));
  *settings = suits;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Swap(void *place, void *stand_in, Swaps *swaps)
{
  swaps->items[swaps->count].place = place;
  return OffloadSwapIn(place, stand_in, &swaps->items[swaps->count++].swap);
}

static PetscErrorCode SwapMatrix(const GatheredPC *gathered, Mat *place, Swaps *swaps)
{
  Mat stand_in = NULL;

  PetscFunctionBegin;
  PetscCall(MatGetStandIn(gathered->gather, *place, PETSC_FALSE, &stand_in));
  PetscCall(Swap(place, stand_in, swaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SwapVector(const GatheredPC *gathered, const char name[], const PC_MG_Levels *level, Vec *place,
                                 Swaps *swaps)
{
  const GatheredKey key      = GatheredKeyOf(name, level->level);
  Vec               stand_in = NULL;

  PetscFunctionBegin;
  PetscCall(OffloadGetVector(gathered->parts, key.text,
                             (OffloadShape){level->smoothd->pc->mat->rmap, gathered->gather, OFFLOAD_OURS}, &stand_in));
  PetscCall(Swap(place, stand_in, swaps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A smoother would keep the gathered x, and give it to the program's function for the guess in its next set-up. */
static PetscErrorCode SwapLevel(const GatheredPC *gathered, PC_MG_Levels *level, PetscBool is_finest, Swaps *swaps)
{
  PetscFunctionBegin;
  if (level->level) {
    if (!level->A)
      PetscCall(PetscObjectReference((PetscObject)(level->A = level->smoothu->pc->mat))); /* as the cycle would */
    PetscCall(SwapMatrix(gathered, &level->A, swaps));
    PetscCall(SwapMatrix(gathered, &level->interpolate, swaps));
    PetscCall(SwapMatrix(gathered, &level->restrct, swaps));
    PetscCall(SwapVector(gathered, "r", level, &level->r, swaps));
  }
  if (is_finest) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SwapVector(gathered, "b", level, &level->b, swaps));
  PetscCall(SwapVector(gathered, "x", level, &level->x, swaps));
  for (int is_up = 0; is_up < 2; is_up++) {
    const KSP smoother = is_up ? level->smoothu : level->smoothd;

    PetscCall(Swap(&smoother->vec_rhs, level->b, swaps));
    PetscCall(Swap(&smoother->vec_sol, level->x, swaps));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(const GatheredPC *gathered, const OffloadApplication *application)
{
  const PC_MG   *mg    = gathered->pc->data;
  Swaps          swaps = {0};
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(PLACES_PER_LEVEL * mg->nlevels, &swaps.items));
  for (PetscInt i = 0; i < mg->nlevels && !error; i++)
    error = SwapLevel(gathered, mg->levels[i], (PetscBool)(i == mg->nlevels - 1), &swaps);
  if (!error) error = application->own_method(gathered->pc, application);
  while (swaps.count--) PetscCall(OffloadSwapOut(swaps.items[swaps.count].place, &swaps.items[swaps.count].swap));
  PetscCall(PetscFree(swaps.items));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GatheredKind GatheredMultigrid = {.judge = Judge, .apply = Apply, .can_transpose = CanTranspose};
