#include "ksp/pc/amg/graph.h"

#include "comm/patience.h"

enum {
  HUB_FACTOR        = 16,  /* a hub's row is so many times longer than the average, */
  HUB_LENGTH        = 256, /* and at least so long */
  ROWS_WORTH_A_RANK = 1000,
  ROUNDS_PER_WAIT   = 3
};

static MPI_Comm Comm(const AmgGraph *graph)
{
  return graph->matrix->row_layout->comm;
}

static PetscErrorCode MeanRowLength(const AmgGraph *graph, const SellHipCsr *rows, PetscReal *mean)
{
  PetscInt64 entries = rows->entries;

  PetscFunctionBegin;
  PetscCall(SellHipReducePatiently(&entries, 1, MPIU_INT64, MPI_SUM, Comm(graph)));
  *mean = (PetscReal)entries / (PetscReal)graph->matrix->row_layout->N;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ghosts lie around the rank's own labels, and side by side in a message. */
static SellHipStatus CopyGhosts(const SellHipParallelCsr *matrix, PetscBool to_message, PetscInt label[],
                                PetscInt message[])
{
  const PetscInt start[] = {0, matrix->ghosts_below, matrix->ghost_count};

  for (int side = 0; side < 2; side++) {
    if (start[side] == start[side + 1]) continue;

    PetscInt *const place = label + start[side] + side * matrix->column_layout->n, *const item = message + start[side];

    SellHipTry(SellHipCopy(to_message ? item : place, to_message ? place : item,
                           (size_t)(start[side + 1] - start[side]) * sizeof(*label)));
  }
  return SELLHIP_OK;
}

/* The ghosts get their owners' labels, or are added to them. */
static PetscErrorCode Exchange(AmgGraph *graph, PetscBool to_owners, PetscInt label[])
{
  SellHipParallelCsr *const matrix = graph->matrix;
  const SellHipRoutes      *routes = NULL;
  const PetscInt           *shared;
  PetscInt                 *items, *ghosts, *own, count;
  SellHipTransfer           transfer;
  SellHipStatus             status = SELLHIP_OK;

  PetscFunctionBegin;
  if (matrix->row_layout->size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipParallelCsrGetRoutes(matrix, &routes));
  count = SellHipItemCount(routes->holders);
  if (count + matrix->ghost_count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (!graph->shared)
    SellHipCall(SellHipBufferCreateCopy(routes->shared, (size_t)count * sizeof(*shared), &graph->shared));
  SellHipCall(SellHipBufferUse(graph->shared, &shared));
  SellHipCall(SellHipBufferProvide((size_t)count + matrix->ghost_count, &graph->message, &items));
  ghosts = items + count;
  own    = label + matrix->ghosts_below;

  SellHipCall(to_owners ? CopyGhosts(matrix, PETSC_TRUE, label, ghosts)
                        : SellHipDeviceCurrent()->backend->csr->renumber(count, shared, own, 0, items));
  transfer = SellHipRoutesTransfer(routes, to_owners, MPIU_INT, to_owners ? ghosts : items, to_owners ? items : ghosts);
  PetscCall(SellHipChannelBegin(routes->channel, &transfer));
  PetscCall(SellHipChannelEnd(routes->channel, &status));
  SellHipCall(status);
  SellHipCall(to_owners ? AmgForItems(AmgAddIndexTerm, (&(AmgIndexSums){shared, items, own}), count)
                        : CopyGhosts(matrix, PETSC_FALSE, label, ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgGraphFindStrong(AmgGraph *graph, AmgStrength step)
{
  const SellHipCsr *rows        = graph->matrix->rows;
  PetscReal         mean_length = 0;

  PetscFunctionBegin;
  PetscCall(MeanRowLength(graph, rows, &mean_length));
  step.longest_row = SellHipMax(HUB_LENGTH, (int64_t)(HUB_FACTOR * mean_length));
  SellHipCall(AmgReadRows(graph->matrix, rows, &step.A));
  SellHipCall(SellHipBufferCreateArray(rows->rows, &graph->row, &step.row));
  SellHipCall(AmgProvideZeros((size_t)rows->columns * sizeof(PetscInt), &graph->label, &step.influence));
  SellHipCall(AmgStartCounting(rows->rows, rows->columns, &graph->strong, &step.strong));
  SellHipCall(AmgForRows(AmgCountStrong, &step, *rows));
  SellHipCall(AmgPlaceRows(graph->strong, &step.strong));
  SellHipCall(AmgForRows(AmgListStrong, &step, *rows));
  PetscCall(Exchange(graph, PETSC_TRUE, step.influence));
  PetscCall(MeanRowLength(graph, graph->strong, &graph->mean_couplings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SwapLabels(AmgGraph *graph)
{
  const SellHipBuffer label = graph->label;

  graph->label = graph->spare;
  graph->spare = label;
}

/* Keys are never changed while neighbours read them, so the outcome does not depend on timing. */
static PetscErrorCode TakeRound(AmgGraph *graph, int distance, AmgSelection step)
{
  PetscInt *spare;

  PetscFunctionBegin;
  SellHipCall(SellHipBufferUse(graph->label, &step.key));
  SellHipCall(SellHipBufferUse(graph->spare, &spare));
  step.seen     = distance == 1 ? step.key : spare;
  step.next_key = distance == 1 ? spare : step.key;
  PetscCall(Exchange(graph, PETSC_FALSE, step.key));
  if (distance == 2) {
    SellHipCall(AmgForRows(AmgSpreadKeys, &step, step.strong.csr));
    PetscCall(Exchange(graph, PETSC_FALSE, step.seen));
  }
  SellHipCall(AmgForRows(AmgDecide, &step, step.strong.csr));
  if (distance == 1) SwapLabels(graph);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each round decides at least the highest key, so this ends. */
static PetscErrorCode DecideAll(AmgGraph *graph, int distance, AmgSelection step, AmgCount *flag)
{
  PetscFunctionBegin;
  for (AmgCount is_undecided = 1; is_undecided;) {
    SellHipCall(SellHipZero(flag, sizeof(*flag)));
    for (int round = 1; round <= ROUNDS_PER_WAIT; round++) {
      step.is_undecided = round == ROUNDS_PER_WAIT ? flag : NULL;
      PetscCall(TakeRound(graph, distance, step));
    }
    SellHipCall(SellHipDownload(&is_undecided, flag, sizeof(*flag)));
    PetscCall(SellHipReducePatiently(&is_undecided, 1, MPI_UNSIGNED_LONG_LONG, MPI_MAX, Comm(graph)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Points keep the order of their ranks. On a small level, one of each group of ranks has them all: the first that
   has any, since a rank without rows may have no GPU. */
static PetscErrorCode SpreadCoarsePoints(MPI_Comm comm, PetscInt count, PetscInt block_size, PetscInt *first_number,
                                         PetscLayout *layout)
{
  PetscLayout points;
  PetscMPIInt rank;
  PetscInt    group = 1, first;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(SellHipAwaitWorkers(comm));
  PetscCall(PetscLayoutCreateFromSizes(comm, count, PETSC_DECIDE, 1, &points));
  *first_number = points->rstart;
  while (group < points->size && (double)points->N * block_size * group < (double)ROWS_WORTH_A_RANK * points->size)
    group *= 2;
  first = rank - rank % group;
  if (points->rstart > points->range[first]) count = 0;
  if (count) count = points->range[PetscMin(first + group, points->size)] - points->rstart;
  PetscCall(PetscLayoutDestroy(&points));
  PetscCall(PetscIntMultError(count, block_size, &count));
  PetscCall(PetscLayoutCreateFromSizes(comm, count, PETSC_DECIDE, 1, layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NumberSelected(AmgGraph *graph, AmgSelection step, PetscInt block_size, PetscLayout *coarse)
{
  const PetscInt rows = graph->strong->rows;
  PetscInt       count;

  PetscFunctionBegin;
  SellHipCall(SellHipBufferUse(graph->label, &step.key));
  SellHipCall(AmgForItems(AmgMarkSelected, &step, rows));
  SellHipCall(AmgKernels()->scan(step.selected_before, rows));
  SellHipCall(SellHipDownload(&count, step.selected_before + rows, sizeof(count)));
  PetscCall(SpreadCoarsePoints(Comm(graph), count, block_size, &step.first_number, coarse));
  SellHipCall(AmgForItems(AmgNumberSelected, &step, rows));
  PetscCall(Exchange(graph, PETSC_FALSE, step.key));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgGraphSelect(AmgGraph *graph, int distance, PetscInt block_size, PetscLayout *coarse)
{
  AmgSelection   step = {0};
  void          *scratch;
  PetscErrorCode error;

  PetscFunctionBegin;
  SellHipCall(AmgReadRows(graph->matrix, graph->strong, &step.strong));
  SellHipCall(SellHipBufferUse(graph->label, &step.key));
  SellHipCall(SellHipBufferCreateArray(graph->strong->columns, &graph->spare, &step.seen));
  SellHipCall(AmgForItems(AmgDrawKey, &step, graph->strong->rows));
  /* It holds the flag, and then the running count. */
  SellHipCall(SellHipAllocate((size_t)graph->strong->rows * sizeof(PetscInt) + sizeof(AmgCount), &scratch));
  step.selected_before = scratch;
  error                = DecideAll(graph, distance, step, scratch);
  if (!error) error = NumberSelected(graph, step, block_size, coarse);
  SellHipRelease(scratch);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgGraphAggregate(AmgGraph *graph)
{
  AmgGrowth step;

  PetscFunctionBegin;
  SellHipCall(AmgReadRows(graph->matrix, graph->strong, &step.strong));
  for (int distance = 1; distance <= 2; distance++) {
    SellHipCall(SellHipBufferUse(graph->label, &step.aggregate));
    SellHipCall(SellHipBufferUse(graph->spare, &step.next_aggregate));
    SellHipCall(AmgForRows(AmgGrowAggregates, &step, step.strong.csr));
    if (distance == 1) PetscCall(Exchange(graph, PETSC_FALSE, step.next_aggregate));
    SwapLabels(graph);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void AmgGraphDestroy(AmgGraph *graph)
{
  SellHipBuffer *const buffers[] = {&graph->row, &graph->label, &graph->spare, &graph->shared, &graph->message};

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(buffers); i++) SellHipBufferRelease(buffers[i]);
  SellHipCsrRelease(&graph->strong);
}
