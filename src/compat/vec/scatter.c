/* Limit: VecScatterBegin() has no method that sees vectors. It asks each for its array, which would bring ours to the
   host, and hands the arrays to the methods of its PetscSF. But it has them stored in that very PetscSF, and so one of
   ours can tell who is asking. It then gives a ticket in the place of an array, and the methods, which we wrap, take
   the ticket for the vector. Any other caller, and a scatter of another type than PETSCSFBASIC, gets the host's array.
   Versions: 3.18 to 3.26. Test: tests/vec/scatters.c. */
#include "compat/vec/scatter.h"

#include "sys/lock.h"
#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/scatter.h"

#include <petsc/private/hashmap.h>
#include <petsc/private/sfimpl.h>

typedef struct {
  PetscSF        sf;
  SellHipScatter ours; /* made at its first use */
  PetscBool      is_refused, is_explained;
} Record;

PETSC_HASH_MAP(HMapRecord, void *, Record *, PetscHashPointer, PetscHashEqual, NULL)

/* Of the living PETSCSFBASICs, which on a thread-safe PETSc any thread may make. */
static PetscHMapRecord records;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static PetscErrorCode (*create_basic)(PetscSF);
static struct _PetscSFOps basic;

/* The addresses of these are the tickets. They are redeemed before VecScatterBegin() returns. */
static PetscScalar x_ticket, y_ticket;
static struct {
  PetscSF asker;
  Vec     x, y;
} issued;

/* `address` may be any. */
static PetscErrorCode Find(void *address, Record **record)
{
  PetscErrorCode error = PETSC_SUCCESS;

  *record = NULL;
  SellHipLock(&lock);
  if (records) error = PetscHMapRecordGet(records, address, record);
  SellHipUnlock(&lock);
  return error;
}

/* NULL takes the record away. */
static PetscErrorCode Store(PetscSF sf, Record *record)
{
  PetscErrorCode error;

  SellHipLock(&lock);
  error = record ? PetscHMapRecordSet(records, sf, record) : PetscHMapRecordDel(records, sf);
  SellHipUnlock(&lock);
  return error;
}

static PetscMPIInt CountRanks(PetscSF sf)
{
  PetscMPIInt ranks = 1;

  (void)MPI_Comm_size(PetscObjectComm((PetscObject)sf), &ranks);
  return ranks;
}

/* SCATTER_FORWARD_LOCAL hands the arrays to a second PetscSF, which gets its type from the options. */
static PetscErrorCode LocalPartTakesTickets(PetscSF sf, PetscBool *takes)
{
  char    type[32] = PETSCSFBASIC;
  Record *record   = NULL;

  PetscFunctionBegin;
  if (sf->vscat.lsf) PetscCall(Find(sf->vscat.lsf, &record));
  else if (CountRanks(sf) > 1) PetscCall(PetscOptionsGetString(NULL, NULL, "-sf_type", type, sizeof(type), NULL));
  *takes = (PetscBool)(sf->vscat.lsf ? record != NULL : strcmp(type, PETSCSFBASIC) == 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether `place` is the member at `offset` of a PetscSF that is beginning a scatter, and can redeem tickets. */
static PetscErrorCode IsForScatter(const void *place, size_t offset, PetscBool *is_for_scatter)
{
  Record *record = NULL;

  PetscFunctionBegin;
  *is_for_scatter = PETSC_FALSE;
  PetscCall(Find((void *)((uintptr_t)place - offset), &record)); /* NOLINT(performance-no-int-to-ptr) */
  if (record && !record->is_refused) PetscCall(LocalPartTakesTickets(record->sf, is_for_scatter));
  if (*is_for_scatter) issued.asker = record->sf;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArrayReadAndMemType_SellHip(Vec x, const PetscScalar **array, PetscMemType *type)
{
  PetscBool is_for_scatter = PETSC_FALSE;

  PetscFunctionBegin;
  if (type) *type = PETSC_MEMTYPE_HOST;
  PetscCall(IsForScatter(array, offsetof(struct _p_PetscSF, vscat.xdata), &is_for_scatter));
  if (is_for_scatter) {
    issued.x = x;
    *array   = &x_ticket;
  } else PetscCall(VecGetArrayRead(x, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArrayAndMemType_SellHip(Vec y, PetscScalar **array, PetscMemType *type)
{
  PetscBool is_for_scatter = PETSC_FALSE;

  PetscFunctionBegin;
  if (type) *type = PETSC_MEMTYPE_HOST;
  PetscCall(IsForScatter(array, offsetof(struct _p_PetscSF, vscat.ydata), &is_for_scatter));
  if (is_for_scatter) {
    issued.y = y;
    *array   = &y_ticket;
  } else PetscCall(VecGetArray(y, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreArrayReadAndMemType_SellHip(Vec x, const PetscScalar **array)
{
  return array && *array == &x_ticket ? PETSC_SUCCESS : VecRestoreArrayRead(x, array);
}

static PetscErrorCode VecRestoreArrayAndMemType_SellHip(Vec y, PetscScalar **array)
{
  return array && *array == &y_ticket ? PETSC_SUCCESS : VecRestoreArray(y, array);
}

void VecRecogniseScatters(Vec v)
{
  v->ops->getarrayreadandmemtype     = VecGetArrayReadAndMemType_SellHip;
  v->ops->getarrayandmemtype         = VecGetArrayAndMemType_SellHip;
  v->ops->restorearrayreadandmemtype = VecRestoreArrayReadAndMemType_SellHip;
  v->ops->restorearrayandmemtype     = VecRestoreArrayAndMemType_SellHip;
}

/* What PETSc's method is given, in terms of the source x and the target y. */
typedef struct {
  PetscSF      sf;
  PetscBool    is_reverse;
  MPI_Datatype unit;
  PetscMemType x_type, y_type;
  const void  *x;
  void        *y;
  MPI_Op       op;
} Call;

/* A scatter that we have done at its beginning keeps a ticket, so that its end does nothing. */
static PetscBool HasTicket(const void *x, const void *y)
{
  return (PetscBool)(x == &x_ticket || y == &y_ticket);
}

static PetscBool FindMerge(MPI_Op op, SellHipMerge *merge)
{
  *merge = op == MPIU_SUM   ? SELLHIP_MERGE_ADD
           : op == MPIU_MAX ? SELLHIP_MERGE_MAX
           : op == MPIU_MIN ? SELLHIP_MERGE_MIN
                            : SELLHIP_MERGE_INSERT;
  return (PetscBool)(op == MPI_REPLACE || op == MPIU_SUM ||
                     (!PetscDefined(USE_COMPLEX) && (op == MPIU_MAX || op == MPIU_MIN)));
}

/* x and y are NULL unless they are ours. Our messages are not PETSc's, so the ranks must choose alike: by a vector that
   they share, and by what they agreed at the first such call. Where each rank's entries are must not matter. */
static PetscErrorCode ChooseOurs(Record *record, Vec x, Vec y, PetscBool *is_ours)
{
  const PetscMPIInt ranks = CountRanks(record->sf);
  int               suits = x && y && VecHasMirror_SellHip(x) && VecHasMirror_SellHip(y);

  PetscFunctionBegin;
  *is_ours = PETSC_FALSE;
  if (x == y) PetscFunctionReturn(PETSC_SUCCESS);
  if (ranks == 1) {
    if (suits) PetscCall(SellHipMirrorsMoveOnDevice(x, y, is_ours));
  } else if ((x && x->map->size == ranks) || (y && y->map->size == ranks)) {
    if (!record->ours)
      PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &suits, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)record->sf)));
    *is_ours           = (PetscBool)(record->ours || suits);
    record->is_refused = (PetscBool) !*is_ours;
  }
  if (*is_ours && !record->ours) PetscCall(SellHipScatterCreate(record->sf, &record->ours));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExplainHostOnce(Record *record)
{
  PetscFunctionBegin;
  if (record->is_explained || SellHipDeviceIsHost()) PetscFunctionReturn(PETSC_SUCCESS);
  record->is_explained = PETSC_TRUE;
  PetscCall(PetscInfo(record->sf, "A scatter runs on the host. The device takes those between two distinct sellhip "
                                  "vectors whose entries are there\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeHostArrays(Call *call, Vec x, Vec y)
{
  PetscFunctionBegin;
  if (x) PetscCall(VecGetArrayRead(x, (const PetscScalar **)&call->x));
  if (y) PetscCall(VecGetArray(y, (PetscScalar **)&call->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BeginAsPetsc(const Call *c)
{
  return (c->is_reverse ? basic.ReduceBegin : basic.BcastBegin)(c->sf, c->unit, c->x_type, c->x, c->y_type, c->y,
                                                                c->op);
}

static PetscErrorCode ScatterOnHost(SellHipScatter scatter, SellHipScatterMode mode, Call *call, Vec x, Vec y)
{
  PetscFunctionBegin;
  PetscCheck(PetscMemTypeHost(call->x_type) && PetscMemTypeHost(call->y_type), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "This scatter has run between sellhip vectors, and cannot now take one of them and one of PETSc's GPU "
             "vectors: make another with VecScatterCopy()");
  PetscCall(TakeHostArrays(call, x, y));
  PetscCall(SellHipScatterOnHost(scatter, mode, call->x, call->y));
  if (x) PetscCall(VecRestoreArrayRead(x, (const PetscScalar **)&call->x));
  if (y) PetscCall(VecRestoreArray(y, (PetscScalar **)&call->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Redeem(Call *call, PetscSF asker, Vec x, Vec y)
{
  SellHipScatterMode mode    = {.is_reverse = call->is_reverse, .width = PetscMax(asker->vscat.bs, 1)};
  Record            *record  = NULL;
  PetscBool          is_ours = PETSC_FALSE, on_device = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(Find(call->sf, &record));
  PetscCheck(record, PETSC_COMM_SELF, PETSC_ERR_PLIB, "A scatter has lost its record");
  if (FindMerge(call->op, &mode.merge)) PetscCall(ChooseOurs(record, x, y, &is_ours));
  if (is_ours && x && y) PetscCall(SellHipMirrorsMoveOnDevice(x, y, &on_device));
  if (!on_device) PetscCall(ExplainHostOnce(record));
  if (on_device) PetscCall(SellHipScatterOnDevice(record->ours, mode, x, y));
  else if (is_ours) PetscCall(ScatterOnHost(record->ours, mode, call, x, y));
  else {
    PetscCall(TakeHostArrays(call, x, y));
    asker->vscat.xdata = call->x;
    asker->vscat.ydata = call->y;
    PetscCall(BeginAsPetsc(call));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecScatterBegin() has locked y against others. After an error no VecScatterEnd() follows, and a full device must
   leave both vectors fit for use. */
static PetscErrorCode Begin(Call call)
{
  const Vec      x = call.x == &x_ticket ? issued.x : NULL, y = call.y == &y_ticket ? issued.y : NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  if (!x && !y) {
    PetscCall(BeginAsPetsc(&call));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (y) PetscCall(VecLockWriteSet(y, PETSC_FALSE));
  error = Redeem(&call, issued.asker, x, y);
  if (error && x && x != y) PetscCall(VecLockReadPop(x));
  PetscCall(error);
  if (y) PetscCall(VecLockWriteSet(y, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFBcastBegin_SellHip(PetscSF sf, MPI_Datatype unit, PetscMemType root_type,
                                                const void *roots, PetscMemType leaf_type, void *leaves, MPI_Op op)
{
  return Begin((Call){sf, PETSC_FALSE, unit, root_type, leaf_type, roots, leaves, op});
}

static PetscErrorCode PetscSFReduceBegin_SellHip(PetscSF sf, MPI_Datatype unit, PetscMemType leaf_type,
                                                 const void *leaves, PetscMemType root_type, void *roots, MPI_Op op)
{
  return Begin((Call){sf, PETSC_TRUE, unit, leaf_type, root_type, leaves, roots, op});
}

static PetscErrorCode PetscSFBcastEnd_SellHip(PetscSF sf, MPI_Datatype unit, const void *roots, void *leaves, MPI_Op op)
{
  return HasTicket(roots, leaves) ? PETSC_SUCCESS : basic.BcastEnd(sf, unit, roots, leaves, op);
}

static PetscErrorCode PetscSFReduceEnd_SellHip(PetscSF sf, MPI_Datatype unit, const void *leaves, void *roots,
                                               MPI_Op op)
{
  return HasTicket(leaves, roots) ? PETSC_SUCCESS : basic.ReduceEnd(sf, unit, leaves, roots, op);
}

static PetscErrorCode PetscSFReset_SellHip(PetscSF sf)
{
  Record *record = NULL;

  PetscFunctionBegin;
  PetscCall(Find(sf, &record));
  if (record) {
    PetscCall(SellHipScatterDestroy(&record->ours));
    *record = (Record){.sf = sf};
  }
  PetscCall(basic.Reset(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFDestroy_SellHip(PetscSF sf)
{
  Record *record = NULL;

  PetscFunctionBegin;
  PetscCall(Find(sf, &record));
  if (record) {
    PetscCall(SellHipScatterDestroy(&record->ours));
    PetscCall(Store(sf, NULL));
    PetscCall(PetscFree(record));
  }
  PetscCall(basic.Destroy(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFCreate_SellHip(PetscSF sf)
{
  Record *record;

  PetscFunctionBegin;
  PetscCall(create_basic(sf));
  if (!records) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(&record));
  record->sf = sf;
  PetscCall(Store(sf, record));
  sf->ops->BcastBegin  = PetscSFBcastBegin_SellHip;
  sf->ops->BcastEnd    = PetscSFBcastEnd_SellHip;
  sf->ops->ReduceBegin = PetscSFReduceBegin_SellHip;
  sf->ops->ReduceEnd   = PetscSFReduceEnd_SellHip;
  sf->ops->Reset       = PetscSFReset_SellHip;
  sf->ops->Destroy     = PetscSFDestroy_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Finalize(void)
{
  return PetscHMapRecordDestroy(&records);
}

PetscErrorCode VecScatterRegister_SellHip(void)
{
  PetscSF fresh;

  PetscFunctionBegin;
  PetscCall(PetscSFCreate(PETSC_COMM_SELF, &fresh));
  PetscCall(PetscSFSetType(fresh, PETSCSFBASIC));
  basic = *fresh->ops;
  PetscCall(PetscSFDestroy(&fresh));
  PetscCall(PetscHMapRecordCreate(&records));
  PetscCall(PetscRegisterFinalize(Finalize));
  PetscCall(PetscFunctionListFind(PetscSFList, PETSCSFBASIC, &create_basic));
  PetscCall(PetscSFRegister(PETSCSFBASIC, PetscSFCreate_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
