#include "vec/impls/sellhip/scatter.h"

#include "vec/impls/sellhip/mirror.h"

#include <petsc/private/sfimpl.h>

/* The entries of one of the two vectors that take part. Forward, the roots are the source. */
typedef struct {
  PetscInt     own_count, halo_count;
  PetscInt    *entries; /* on the device: those paired in order with the other side's, then those that change rank */
  PetscScalar *halo;    /* on the host */
} Side;

struct SellHipScatterData {
  Side         roots, leaves;
  PetscSF      halos; /* between the sides' halos; NULL where no entry changes rank */
  PetscScalar *device_halo;
};

/* Lists the roots that other ranks use, and renumbers the graph's roots by their places in that list. */
static PetscErrorCode CompactRoots(PetscSF wide, PetscInt used[], PetscInt *used_count, PetscSF *compact)
{
  const PetscSFNode *remote;
  PetscSFNode       *renumbered;
  PetscInt           roots, leaves, *place, *leaf_data;

  PetscFunctionBegin;
  PetscCall(PetscSFGetGraph(wide, &roots, &leaves, NULL, &remote));
  PetscCall(PetscCalloc2(roots, &place, leaves, &leaf_data));
  for (PetscInt i = 0; i < leaves; i++) leaf_data[i] = 1;
  PetscCall(PetscSFReduceBegin(wide, MPIU_INT, leaf_data, place, MPI_MAX));
  PetscCall(PetscSFReduceEnd(wide, MPIU_INT, leaf_data, place, MPI_MAX));
  *used_count = 0;
  for (PetscInt i = 0; i < roots; i++) {
    if (!place[i]) continue;
    place[i]              = *used_count;
    used[(*used_count)++] = i;
  }
  PetscCall(PetscSFBcastBegin(wide, MPIU_INT, place, leaf_data, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(wide, MPIU_INT, place, leaf_data, MPI_REPLACE));
  PetscCall(PetscMalloc1(leaves, &renumbered));
  for (PetscInt i = 0; i < leaves; i++) renumbered[i] = (PetscSFNode){.rank = remote[i].rank, .index = leaf_data[i]};
  PetscCall(PetscFree2(place, leaf_data));
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)wide), compact));
  PetscCall(PetscSFSetGraph(*compact, *used_count, leaves, NULL, PETSC_OWN_POINTER, renumbered, PETSC_OWN_POINTER));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Writes the sides' lists on the host. */
static PetscErrorCode ListEntries(PetscSF model, SellHipScatter scatter, PetscInt root_list[], PetscInt leaf_list[])
{
  const MPI_Comm     comm = PetscObjectComm((PetscObject)model);
  const PetscInt    *leaf;
  const PetscSFNode *root;
  PetscSFNode       *foreign;
  PetscInt           roots, edges, own = 0, others = 0;
  PetscMPIInt        rank, size;
  PetscSF            wide;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(PetscSFGetGraph(model, &roots, &edges, &leaf, &root));
  for (PetscInt i = 0; i < edges; i++) {
    if (root[i].rank != rank) continue;
    root_list[own]   = root[i].index;
    leaf_list[own++] = leaf ? leaf[i] : i;
  }
  scatter->roots.own_count = scatter->leaves.own_count = own;
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(PetscMalloc1(edges - own, &foreign));
  for (PetscInt i = 0; i < edges; i++) {
    if (root[i].rank == rank) continue;
    foreign[others]           = root[i];
    leaf_list[own + others++] = leaf ? leaf[i] : i;
  }
  scatter->leaves.halo_count = others;
  PetscCall(PetscSFCreate(comm, &wide));
  PetscCall(PetscSFSetGraph(wide, roots, others, NULL, PETSC_OWN_POINTER, foreign, PETSC_OWN_POINTER));
  PetscCall(CompactRoots(wide, root_list + own, &scatter->roots.halo_count, &scatter->halos));
  PetscCall(PetscSFDestroy(&wide));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSupported(PetscSF model, SellHipScatter scatter, const PetscInt root_list[],
                                     const PetscInt leaf_list[], PetscBool *supported)
{
  PetscBool roots_repeat, leaves_repeat;
  int       refused;

  PetscFunctionBegin;
  PetscCall(PetscCheckDupsInt(scatter->roots.own_count, root_list, &roots_repeat));
  PetscCall(PetscCheckDupsInt(scatter->leaves.own_count + scatter->leaves.halo_count, leaf_list, &leaves_repeat));
  refused = roots_repeat || leaves_repeat || model->vscat.bs > 1;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &refused, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)model)));
  *supported = (PetscBool)!refused;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus UploadSide(Side *side, const PetscInt list[])
{
  const size_t count = (size_t)side->own_count + (size_t)side->halo_count;

  SellHipTry(SellHipAllocateArray(count, &side->entries));
  return SellHipUpload(side->entries, list, count * sizeof(PetscInt));
}

static SellHipStatus Upload(SellHipScatter scatter, const PetscInt root_list[], const PetscInt leaf_list[])
{
  SellHipTry(UploadSide(&scatter->roots, root_list));
  SellHipTry(UploadSide(&scatter->leaves, leaf_list));
  return SellHipAllocateArray(PetscMax(scatter->roots.halo_count, scatter->leaves.halo_count), &scatter->device_halo);
}

PetscErrorCode SellHipScatterCreate(VecScatter model, SellHipScatter *scatter)
{
  SellHipScatter made;
  PetscInt       roots, edges, *root_list, *leaf_list;
  PetscBool      supported = PETSC_FALSE;
  SellHipStatus  status    = SELLHIP_OK;

  PetscFunctionBegin;
  PetscCall(PetscSFGetGraph(model, &roots, &edges, NULL, NULL));
  PetscCall(PetscNew(&made));
  PetscCall(PetscMalloc2((size_t)edges + (size_t)roots, &root_list, edges, &leaf_list));
  PetscCall(ListEntries(model, made, root_list, leaf_list));
  PetscCall(PetscMalloc2(made->roots.halo_count, &made->roots.halo, made->leaves.halo_count, &made->leaves.halo));
  PetscCall(CheckSupported(model, made, root_list, leaf_list, &supported));
  if (supported) status = Upload(made, root_list, leaf_list);
  PetscCall(PetscFree2(root_list, leaf_list));
  if (!supported || status) PetscCall(SellHipScatterDestroy(&made));
  *scatter = made;
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterDestroy(SellHipScatter *scatter)
{
  PetscFunctionBegin;
  if (!*scatter) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipRelease((*scatter)->roots.entries);
  SellHipRelease((*scatter)->leaves.entries);
  SellHipRelease((*scatter)->device_halo);
  PetscCall(PetscFree2((*scatter)->roots.halo, (*scatter)->leaves.halo));
  PetscCall(PetscSFDestroy(&(*scatter)->halos));
  PetscCall(PetscFree(*scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus Unspill(SellHipScatter scatter)
{
  SellHipTry(SellHipUnspill((void **)&scatter->roots.entries));
  SellHipTry(SellHipUnspill((void **)&scatter->leaves.entries));
  return SellHipUnspill((void **)&scatter->device_halo);
}

static const PetscInt *HaloEntries(const Side *side)
{
  return side->halo_count ? side->entries + side->own_count : NULL;
}

static SellHipStatus DownloadHalo(SellHipScatter scatter, const Side *side, const PetscScalar x[])
{
  SellHipTry(SellHipGetVecKernels()->move(side->halo_count, HaloEntries(side), x, NULL, false, scatter->device_halo));
  return SellHipDownload(side->halo, scatter->device_halo, (size_t)side->halo_count * sizeof(PetscScalar));
}

static SellHipStatus AddHalo(SellHipScatter scatter, const Side *side, PetscScalar y[])
{
  SellHipTry(SellHipUpload(scatter->device_halo, side->halo, (size_t)side->halo_count * sizeof(PetscScalar)));
  return SellHipGetVecKernels()->move(side->halo_count, NULL, scatter->device_halo, HaloEntries(side), true, y);
}

static PetscErrorCode ExchangeHalos(SellHipScatter scatter, PetscBool reverse)
{
  PetscScalar *const roots = scatter->roots.halo, *const leaves = scatter->leaves.halo;

  PetscFunctionBegin;
  if (reverse) {
    PetscCall(PetscArrayzero(roots, scatter->roots.halo_count));
    PetscCall(PetscSFReduceBegin(scatter->halos, MPIU_SCALAR, leaves, roots, MPIU_SUM));
    PetscCall(PetscSFReduceEnd(scatter->halos, MPIU_SCALAR, leaves, roots, MPIU_SUM));
  } else {
    PetscCall(PetscSFBcastBegin(scatter->halos, MPIU_SCALAR, roots, leaves, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(scatter->halos, MPIU_SCALAR, roots, leaves, MPI_REPLACE));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scatter(SellHipScatter scatter, Vec x, Vec y, PetscBool adds, ScatterMode mode)
{
  const PetscBool reverse    = (PetscBool)((mode & SCATTER_REVERSE) != 0);
  const PetscBool exchanges  = (PetscBool)(scatter->halos && !(mode & SCATTER_FORWARD_LOCAL));
  const Side     *from       = reverse ? &scatter->leaves : &scatter->roots;
  const Side     *to         = reverse ? &scatter->roots : &scatter->leaves;
  const PetscBool overwrites = (PetscBool)(!adds && to->own_count == y->map->n);
  SellHipVecView  views[]    = {{.vector = x, .access = SELLHIP_READ},
                                {.vector = y, .access = overwrites ? SELLHIP_WRITE : SELLHIP_READ_WRITE}};
  SellHipStatus   status     = Unspill(scatter);

  PetscFunctionBegin;
  if (!adds) PetscCall(VecSet(y, 0));
  PetscCall(SellHipVecsOpen(2, views));
  if (exchanges && !status) status = DownloadHalo(scatter, from, views[0].array);
  /* This runs while the halos travel. */
  if (!status)
    status =
        SellHipGetVecKernels()->move(from->own_count, from->entries, views[0].array, to->entries, adds, views[1].array);
  if (exchanges) PetscCall(ExchangeHalos(scatter, reverse));
  if (exchanges && !status) status = AddHalo(scatter, to, views[1].array);
  PetscCall(SellHipVecsClose(2, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterAdd(SellHipScatter scatter, Vec x, Vec y, ScatterMode mode)
{
  return Scatter(scatter, x, y, PETSC_TRUE, mode);
}

PetscErrorCode SellHipScatterReplace(SellHipScatter scatter, Vec x, Vec y, ScatterMode mode)
{
  return Scatter(scatter, x, y, PETSC_FALSE, mode);
}
