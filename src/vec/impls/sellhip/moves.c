#include "vec/impls/sellhip/moves.h"

#include "vec/impls/sellhip/mirror.h"

#include <petscbt.h>

PetscErrorCode SellHipSurveyPlaces(PetscInt count, const PetscInt place[], PetscInt *end, PetscInt *distinct)
{
  PetscBT seen;

  PetscFunctionBegin;
  *end = *distinct = 0;
  for (PetscInt i = 0; i < count; i++) {
    PetscCheck(place[i] >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "A scatter has the negative index %" PetscInt_FMT ": leave it out of the index set", place[i]);
    *end = PetscMax(*end, place[i] + 1);
  }
  PetscCall(PetscBTCreate(*end, &seen));
  for (PetscInt i = 0; i < count; i++) *distinct += !PetscBTLookupSet(seen, place[i]);
  PetscCall(PetscBTDestroy(&seen));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus Describe(PetscInt count, const PetscInt place[], SellHipPlaces *places, SellHipBuffer *buffer)
{
  *places = (SellHipPlaces){NULL, place && count ? place[0] : 0, place && count > 1 ? place[1] - place[0] : 1};
  for (PetscInt i = 2; place && i < count; i++)
    if (place[i] - place[i - 1] != places->step)
      return SellHipBufferCreateCopy(place, (size_t)count * sizeof(*place), buffer);
  return SELLHIP_OK;
}

static SellHipStatus Upload(PetscInt count, const PetscInt from[], const PetscInt to[], const PetscInt start[],
                            SellHipMoveList *list)
{
  const PetscInt targets = list->moves.targets;

  SellHipTry(Describe(count, from, &list->moves.from, &list->from));
  SellHipTry(Describe(targets, to, &list->moves.to, &list->to));
  return start ? SellHipBufferCreateCopy(start, ((size_t)targets + 1) * sizeof(*start), &list->start) : SELLHIP_OK;
}

/* A counting sort, which keeps the order of each target's sources. */
static PetscErrorCode UploadByTarget(PetscInt count, const PetscInt from[], const PetscInt to[], PetscInt end,
                                     SellHipMoveList *list, SellHipStatus *status)
{
  PetscInt *next, *source, *target, *start, targets = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc4(end, &next, count, &source, list->moves.targets, &target, list->moves.targets + 1, &start));
  for (PetscInt i = 0; i < count; i++) next[to[i]]++;
  for (PetscInt place = 0; place < end; place++) {
    if (!next[place]) continue;
    target[targets]    = place;
    start[targets + 1] = start[targets] + next[place];
    next[place]        = start[targets++];
  }
  for (PetscInt i = 0; i < count; i++) source[next[to[i]]++] = from ? from[i] : i;
  *status = Upload(count, source, target, start, list);
  PetscCall(PetscFree4(next, source, target, start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMoveListCreate(PetscInt count, const PetscInt from[], const PetscInt to[], SellHipMoveList *list,
                                     SellHipStatus *status)
{
  PetscInt end = count;

  PetscFunctionBegin;
  *list = (SellHipMoveList){.moves.targets = count};
  if (*status) PetscFunctionReturn(PETSC_SUCCESS);
  if (to) PetscCall(SellHipSurveyPlaces(count, to, &end, &list->moves.targets));
  if (to && list->moves.targets < count) PetscCall(UploadByTarget(count, from, to, end, list, status));
  else *status = Upload(count, from, to, NULL, list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SellHipMoveListDestroy(SellHipMoveList *list)
{
  SellHipBufferRelease(&list->from);
  SellHipBufferRelease(&list->to);
  SellHipBufferRelease(&list->start);
}

SellHipStatus SellHipMoveListRun(const SellHipMoveList *list, PetscInt width, SellHipMerge merge, const PetscScalar *x,
                                 PetscScalar *y)
{
  SellHipMoves moves = list->moves;

  moves.width = width;
  SellHipTry(SellHipBufferUse(list->from, &moves.from.list));
  SellHipTry(SellHipBufferUse(list->to, &moves.to.list));
  SellHipTry(SellHipBufferUse(list->start, &moves.start));
  return SellHipGetVecKernels()->move(&moves, merge, x, y);
}

void SellHipMoveOnHost(PetscInt count, const PetscInt from[], const PetscInt to[], PetscInt width, SellHipMerge merge,
                       const PetscScalar *x, PetscScalar *y)
{
  for (PetscInt i = 0; i < count; i++) {
    const PetscScalar *source = x + (size_t)(from ? from[i] : i) * width;
    PetscScalar       *target = y + (size_t)(to ? to[i] : i) * width;

    for (PetscInt j = 0; j < width; j++) target[j] = SellHipMerged(merge, target[j], source[j]);
  }
}
