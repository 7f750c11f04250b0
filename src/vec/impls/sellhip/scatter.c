#include "vec/impls/sellhip/scatter.h"

#include "comm/halo.h"
#include "device/buffer.h"
#include "vec/impls/sellhip/access.h"
#include "vec/kernels/kernels.h"

#include <petsc/private/sfimpl.h>
#include <petsc/private/vecimpl.h>

/* Forward, the roots are the source. A leaf whose root is on another rank is a ghost. */
struct SellHipScatterData {
  PetscInt      pairs, ghosts;
  SellHipBuffer roots, leaves; /* the pairs within the rank, and among the leaves then the ghosts */
  SellHipHalo   halo;          /* NULL on one rank */
};

/* One scatter's arrays on the device. */
typedef struct {
  const PetscInt    *roots, *leaves;
  const PetscScalar *x;
  PetscScalar       *y;
} Arrays;

/* Writes the lists on the host. */
static PetscErrorCode ListEntries(PetscSF model, SellHipScatter scatter, PetscInt roots[], PetscInt leaves[])
{
  const MPI_Comm     comm = PetscObjectComm((PetscObject)model);
  const PetscInt    *leaf;
  const PetscSFNode *root;
  PetscSFNode       *owner;
  PetscInt           edges;
  PetscMPIInt        rank, size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(PetscSFGetGraph(model, NULL, &edges, &leaf, &root));
  for (PetscInt i = 0; i < edges; i++) {
    if (root[i].rank != rank) continue;
    roots[scatter->pairs]    = root[i].index;
    leaves[scatter->pairs++] = leaf ? leaf[i] : i;
  }
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(PetscMalloc1(edges - scatter->pairs, &owner));
  for (PetscInt i = 0; i < edges; i++) {
    if (root[i].rank == rank) continue;
    owner[scatter->ghosts]                     = root[i];
    leaves[scatter->pairs + scatter->ghosts++] = leaf ? leaf[i] : i;
  }
  PetscCall(SellHipHaloCreate(comm, scatter->ghosts, owner, &scatter->halo));
  PetscCall(PetscFree(owner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSupported(PetscSF model, SellHipScatter scatter, const PetscInt roots[],
                                     const PetscInt leaves[], PetscBool *supported)
{
  PetscBool roots_repeat, leaves_repeat;
  int       refused;

  PetscFunctionBegin;
  PetscCall(PetscCheckDupsInt(scatter->pairs, roots, &roots_repeat));
  PetscCall(PetscCheckDupsInt(scatter->pairs + scatter->ghosts, leaves, &leaves_repeat));
  refused = roots_repeat || leaves_repeat || model->vscat.bs > 1;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &refused, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)model)));
  *supported = (PetscBool)!refused;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus Upload(SellHipScatter scatter, const PetscInt roots[], const PetscInt leaves[])
{
  SellHipTry(SellHipBufferCreateCopy(roots, (size_t)scatter->pairs * sizeof(*roots), &scatter->roots));
  return SellHipBufferCreateCopy(leaves, ((size_t)scatter->pairs + scatter->ghosts) * sizeof(*leaves),
                                 &scatter->leaves);
}

PetscErrorCode SellHipScatterCreate(VecScatter model, SellHipScatter *scatter)
{
  SellHipScatter made;
  PetscInt       edges, *roots, *leaves;
  PetscBool      supported = PETSC_FALSE;
  SellHipStatus  status    = SELLHIP_OK;

  PetscFunctionBegin;
  PetscCall(PetscSFGetGraph(model, NULL, &edges, NULL, NULL));
  PetscCall(PetscNew(&made));
  PetscCall(PetscMalloc2(edges, &roots, edges, &leaves));
  PetscCall(ListEntries(model, made, roots, leaves));
  PetscCall(CheckSupported(model, made, roots, leaves, &supported));
  if (supported) status = Upload(made, roots, leaves);
  PetscCall(PetscFree2(roots, leaves));
  if (!supported || status) PetscCall(SellHipScatterDestroy(&made));
  *scatter = made;
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipScatterDestroy(SellHipScatter *scatter)
{
  PetscFunctionBegin;
  if (!*scatter) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipBufferRelease(&(*scatter)->roots);
  SellHipBufferRelease(&(*scatter)->leaves);
  PetscCall(SellHipHaloDestroy(&(*scatter)->halo));
  PetscCall(PetscFree(*scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const SellHipVecKernels *Kernels(void)
{
  return SellHipDeviceCurrent()->backend->vec;
}

static const PetscInt *GhostLeaves(SellHipScatter scatter, const Arrays *a)
{
  return scatter->ghosts ? a->leaves + scatter->pairs : NULL;
}

/* In both directions the pairs move while the ghosts travel. The halo is NULL if they stay. */
static PetscErrorCode Forward(SellHipScatter scatter, SellHipHalo halo, const Arrays *a, bool adds,
                              SellHipStatus *status)
{
  SellHipBlock ghosts = {0};

  PetscFunctionBegin;
  if (halo) PetscCall(SellHipHaloFetchBegin(halo, 1, SellHipBlockOfVector(a->x), status));
  if (!*status) *status = Kernels()->move(scatter->pairs, a->roots, a->x, a->leaves, adds, a->y);
  if (halo) PetscCall(SellHipHaloFetchEnd(halo, &ghosts, status));
  if (halo && !*status)
    *status = Kernels()->move(scatter->ghosts, NULL, ghosts.array, GhostLeaves(scatter, a), adds, a->y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reverse(SellHipScatter scatter, SellHipHalo halo, const Arrays *a, bool adds,
                              SellHipStatus *status)
{
  SellHipBlock ghosts = {0};

  PetscFunctionBegin;
  if (halo && !*status) *status = SellHipHaloGetGhosts(halo, 1, &ghosts);
  if (halo && !*status)
    *status = Kernels()->move(scatter->ghosts, GhostLeaves(scatter, a), a->x, NULL, false, ghosts.array);
  if (halo) PetscCall(SellHipHaloReturnBegin(halo, 1, status));
  if (!*status) *status = Kernels()->move(scatter->pairs, a->leaves, a->x, a->roots, adds, a->y);
  if (halo) PetscCall(SellHipHaloReturnEnd(halo, SellHipBlockOfVector(a->y), status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scatter(SellHipScatter scatter, Vec x, Vec y, PetscBool adds, ScatterMode mode)
{
  const PetscBool overwrites = (PetscBool)(!adds && scatter->pairs == y->map->n);
  SellHipVecView  views[]    = {{.vector = x, .access = SELLHIP_READ},
                                {.vector = y, .access = overwrites ? SELLHIP_WRITE : SELLHIP_READ_WRITE}};
  Arrays          arrays     = {0};
  SellHipStatus   status;

  PetscFunctionBegin;
  if (!adds) PetscCall(VecSet(y, 0));
  PetscCall(SellHipVecsOpen(2, views));
  arrays.x = views[0].array;
  arrays.y = views[1].array;
  status   = SellHipBufferUse(scatter->roots, &arrays.roots);
  if (!status) status = SellHipBufferUse(scatter->leaves, &arrays.leaves);
  PetscCall((mode & SCATTER_REVERSE ? Reverse : Forward)(scatter, mode & SCATTER_FORWARD_LOCAL ? NULL : scatter->halo,
                                                         &arrays, adds, &status));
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
