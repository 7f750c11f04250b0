#include "vec/impls/sellhip/scatter.h"

#include "comm/channel.h"
#include "comm/shortage.h"
#include "vec/impls/sellhip/access.h"
#include "vec/impls/sellhip/moves.h"

#include <petsc/private/sfimpl.h>
#include <petsc/private/vecimpl.h>

#if PETSC_VERSION_LT(3, 22, 0)
typedef PetscInt RankCount;
#else
typedef PetscMPIInt RankCount;
#endif

/* This rank's ends of the edges, as roots or as leaves. The edges within the rank come first. */
typedef struct {
  PetscInt        inner, outer;
  const PetscInt *place, *outer_place; /* the model's */
  SellHipMessages messages;
  PetscInt        end, distinct; /* of the places, once a direction is planned */
} Side;

typedef struct {
  PetscBool       exists;
  SellHipMoveList pack, inner, unpack;
} Plan;

struct SellHipScatterData {
  PetscSF        model;
  PetscMPIInt    ranks;
  SellHipChannel channel; /* NULL if no edge leaves the rank */
  Side           side[2]; /* the roots and the leaves, so that `is_reverse` gives the sources */
  Plan           plan[2]; /* by `is_reverse` */
  SellHipBuffer  packed;  /* what is sent, then what is received */
  PetscInt       packed_width;
  uint64_t       roots_hash;
};

static PetscErrorCode DescribeSide(PetscMPIInt self, RankCount count, const PetscMPIInt rank[], const PetscInt offset[],
                                   const PetscInt place[], Side *side)
{
  const PetscMPIInt first = count > 0 && rank[0] == self, others = (PetscMPIInt)count - first;
  PetscInt         *start;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(others + 1, &start));
  side->inner = first ? offset[1] : 0;
  for (PetscMPIInt i = 0; i < others; i++) start[i + 1] = offset[first + i + 1] - side->inner;
  side->outer       = start[others];
  side->place       = place;
  side->outer_place = others ? place + side->inner : NULL;
  side->messages    = (SellHipMessages){others, others ? rank + first : NULL, start};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterCreate(PetscSF model, SellHipScatter *scatter)
{
  const MPI_Comm     comm = PetscObjectComm((PetscObject)model);
  const PetscMPIInt *rank;
  const PetscInt    *offset, *place;
  RankCount          count;
  PetscMPIInt        self;
  SellHipScatter     made;

  PetscFunctionBegin;
  PetscCall(PetscNew(&made));
  made->model = model;
  PetscCallMPI(MPI_Comm_rank(comm, &self));
  PetscCallMPI(MPI_Comm_size(comm, &made->ranks));
  PetscCall(PetscSFGetLeafRanks(model, &count, &rank, &offset, &place));
  PetscCall(DescribeSide(self, count, rank, offset, place, &made->side[0]));
  PetscCall(PetscSFGetRootRanks(model, &count, &rank, &offset, &place, NULL));
  PetscCall(DescribeSide(self, count, rank, offset, place, &made->side[1]));
  if (made->ranks > 1) PetscCall(SellHipChannelCreate(comm, &made->channel));
  if (!made->side[0].outer && !made->side[1].outer) PetscCall(SellHipChannelDestroy(&made->channel));
  *scatter = made;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void DropPlan(Plan *plan)
{
  SellHipMoveListDestroy(&plan->pack);
  SellHipMoveListDestroy(&plan->inner);
  SellHipMoveListDestroy(&plan->unpack);
  plan->exists = PETSC_FALSE;
}

PetscErrorCode SellHipScatterDestroy(SellHipScatter *scatter)
{
  PetscFunctionBegin;
  if (!*scatter) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < 2; i++) {
    DropPlan(&(*scatter)->plan[i]);
    PetscCall(PetscFree((*scatter)->side[i].messages.start));
  }
  SellHipBufferRelease(&(*scatter)->packed);
  PetscCall(SellHipChannelDestroy(&(*scatter)->channel));
  PetscCall(PetscFree(*scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecScatterRemap() rewrites the roots' places, and leaves no other sign than that the model has no graph. */
static void FollowRemap(SellHipScatter scatter)
{
  const Side *roots = &scatter->side[0];
  uint64_t    hash  = 0;

  if (scatter->model->remote) return;
  for (PetscInt i = 0; i < roots->inner + roots->outer; i++) {
    hash = (hash + (uint64_t)roots->place[i] + 1) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 32;
  }
  for (int i = 0; i < 2 && hash != scatter->roots_hash; i++) DropPlan(&scatter->plan[i]);
  scatter->roots_hash = hash;
}

static PetscErrorCode Prepare(SellHipScatter scatter, PetscBool is_reverse, SellHipStatus *status)
{
  Side *const from = &scatter->side[is_reverse], *const to = &scatter->side[!is_reverse];
  Plan *const plan = &scatter->plan[is_reverse];

  PetscFunctionBegin;
  FollowRemap(scatter);
  if (plan->exists) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipSurveyPlaces(from->inner + from->outer, from->place, &from->end, &from->distinct));
  PetscCall(SellHipSurveyPlaces(to->inner + to->outer, to->place, &to->end, &to->distinct));
  PetscCall(SellHipMoveListCreate(from->outer, from->outer_place, NULL, &plan->pack, status));
  PetscCall(SellHipMoveListCreate(from->inner, from->place, to->place, &plan->inner, status));
  PetscCall(SellHipMoveListCreate(to->outer, NULL, to->outer_place, &plan->unpack, status));
  if (*status) DropPlan(plan);
  else plan->exists = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static size_t PackedEntries(SellHipScatter scatter, PetscInt width)
{
  return ((size_t)scatter->side[0].outer + (size_t)scatter->side[1].outer) * (size_t)width;
}

/* `packed` is NULL on a rank that has failed. */
static SellHipTransfer Transfer(SellHipScatter scatter, SellHipScatterMode mode, PetscScalar *packed)
{
  const Side *from = &scatter->side[mode.is_reverse], *to = &scatter->side[!mode.is_reverse];

  return (SellHipTransfer){.type     = MPIU_SCALAR,
                           .width    = (int)mode.width,
                           .sent     = from->messages,
                           .received = to->messages,
                           .from     = packed,
                           .to       = packed ? packed + (size_t)from->outer * (size_t)mode.width : NULL};
}

/* The inner entries move while the outer ones travel. */
static PetscErrorCode Move(SellHipScatter scatter, SellHipScatterMode mode, const PetscScalar *x, PetscScalar *y,
                           SellHipStatus *status)
{
  const Plan     *plan     = &scatter->plan[mode.is_reverse];
  SellHipTransfer transfer = {0};
  PetscScalar    *packed   = NULL;

  PetscFunctionBegin;
  if (scatter->channel) {
    if (mode.width != scatter->packed_width) SellHipBufferRelease(&scatter->packed);
    scatter->packed_width = mode.width;
    if (!*status) *status = SellHipBufferProvide(PackedEntries(scatter, mode.width), &scatter->packed, &packed);
    if (!*status) *status = SellHipMoveListRun(&plan->pack, mode.width, SELLHIP_MERGE_INSERT, x, packed);
    transfer = Transfer(scatter, mode, *status ? NULL : packed);
    PetscCall(SellHipChannelBegin(scatter->channel, &transfer));
  }
  if (!*status) *status = SellHipMoveListRun(&plan->inner, mode.width, mode.merge, x, y);
  if (!scatter->channel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipChannelEnd(scatter->channel, status));
  if (!*status) *status = SellHipMoveListRun(&plan->unpack, mode.width, mode.merge, transfer.to, y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckReach(const Side *side, PetscInt width, Vec v)
{
  PetscFunctionBegin;
  PetscCheck((PetscInt64)side->end * width <= v->map->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The scatter reaches %" PetscInt64_FMT " entries into a vector that has %" PetscInt_FMT
             " on this rank: give it vectors like those that it was made for",
             (PetscInt64)side->end * width, v->map->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scatter(SellHipScatter scatter, SellHipScatterMode mode, Vec x, Vec y)
{
  const Side    *from = &scatter->side[mode.is_reverse], *to = &scatter->side[!mode.is_reverse];
  SellHipVecView views[] = {{.vector = x, .access = SELLHIP_READ}, {.vector = y, .access = SELLHIP_READ_WRITE}};
  SellHipStatus  status  = SELLHIP_OK;

  PetscFunctionBegin;
  PetscCall(Prepare(scatter, mode.is_reverse, &status));
  PetscCall(CheckReach(from, mode.width, x));
  PetscCall(CheckReach(to, mode.width, y));
  if (mode.merge == SELLHIP_MERGE_INSERT && to->distinct * mode.width == y->map->n) views[1].access = SELLHIP_WRITE;
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(Move(scatter, mode, views[0].array, views[1].array, &status));
  PetscCall(SellHipVecsClose(2, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterOnDevice(SellHipScatter scatter, SellHipScatterMode mode, Vec x, Vec y)
{
  SellHipSpan    span = {.ranks = scatter->ranks};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  if (span.ranks > 1) (void)SellHipSpanBegin(&span);
  error = Scatter(scatter, mode, x, y);
  SellHipSpanEnd(&span);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterOnHost(SellHipScatter scatter, SellHipScatterMode mode, const PetscScalar x[],
                                    PetscScalar y[])
{
  const Side     *from = &scatter->side[mode.is_reverse], *to = &scatter->side[!mode.is_reverse];
  SellHipTransfer transfer;
  PetscScalar    *packed;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(PackedEntries(scatter, mode.width), &packed));
  SellHipMoveOnHost(from->outer, from->outer_place, NULL, mode.width, SELLHIP_MERGE_INSERT, x, packed);
  transfer            = Transfer(scatter, mode, packed);
  transfer.is_on_host = PETSC_TRUE;
  if (scatter->channel) PetscCall(SellHipChannelBegin(scatter->channel, &transfer));
  SellHipMoveOnHost(from->inner, from->place, to->place, mode.width, mode.merge, x, y);
  if (scatter->channel) PetscCall(SellHipChannelEnd(scatter->channel, &(SellHipStatus){SELLHIP_OK}));
  SellHipMoveOnHost(to->outer, NULL, to->outer_place, mode.width, mode.merge, transfer.to, y);
  PetscCall(PetscFree(packed));
  PetscFunctionReturn(PETSC_SUCCESS);
}
