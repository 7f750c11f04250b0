static const char help[] = "Scatters, strided moves and subvectors give PETSc's entries, and stay on the device.\n";

#include "check.h"

#include <petscdmda.h>

enum { BLOCK = 3, LOCAL = 40 * BLOCK, EDGES = 25 };

/* A vector of ours, and a host vector that is given the same calls. */
enum { OURS, HOSTS, TWINS };
typedef struct {
  Vec of[TWINS];
} Twins;

static PetscMPIInt ranks;

static PetscErrorCode CreateTwins(MPI_Comm comm, PetscInt local_size, PetscInt block_size, Twins *v)
{
  PetscFunctionBeginUser;
  for (int t = 0; t < TWINS; t++) {
    PetscCall(VecCreate(comm, &v->of[t]));
    PetscCall(VecSetSizes(v->of[t], local_size, PETSC_DETERMINE));
    PetscCall(VecSetBlockSize(v->of[t], block_size));
    PetscCall(VecSetType(v->of[t], t == OURS ? VECSELLHIP : VECSTANDARD));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyTwins(Twins *v)
{
  PetscFunctionBeginUser;
  for (int t = 0; t < TWINS; t++) PetscCall(VecDestroy(&v->of[t]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sevenths, so that the order of a sum shows in its bits. The entries of ours end up on the device alone. */
static PetscErrorCode Fill(Twins v, uint64_t seed)
{
  PetscFunctionBeginUser;
  for (int t = 0; t < TWINS; t++) {
    PetscCall(FillExact(v.of[t], seed + 100 * (uint64_t)PetscGlobalRank));
    PetscCall(VecScale(v.of[t], (PetscReal)1 / 7));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSame(Twins v, const char what[])
{
  const PetscScalar *ours, *hosts;
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(v.of[OURS], &n));
  PetscCall(VecGetArrayRead(v.of[OURS], &ours));
  PetscCall(VecGetArrayRead(v.of[HOSTS], &hosts));
  for (PetscInt i = 0; i < n; i++) Expect(ours[i] == hosts[i], "%s: entry %" PetscInt_FMT " differs", what, i);
  PetscCall(VecRestoreArrayRead(v.of[OURS], &ours));
  PetscCall(VecRestoreArrayRead(v.of[HOSTS], &hosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt64 EntriesMoved(void)
{
  return (Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES)) /
         (PetscInt64)sizeof(PetscScalar);
}

static PetscErrorCode Scatter(VecScatter scatter, Vec x, Vec y, InsertMode merge, ScatterMode mode)
{
  PetscFunctionBeginUser;
  PetscCall(VecScatterBegin(scatter, x, y, merge, mode));
  PetscCall(VecScatterEnd(scatter, x, y, merge, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Returns the entries that ours moved over the bus. */
static PetscErrorCode CompareScatter(VecScatter scatter, Twins x, Twins y, InsertMode merge, ScatterMode mode,
                                     PetscInt64 *moved)
{
  PetscFunctionBeginUser;
  PetscCall(Fill(x, 1));
  PetscCall(Fill(y, 2));
  *moved = -EntriesMoved();
  for (int t = 0; t < TWINS; t++) PetscCall(Scatter(scatter, x.of[t], y.of[t], merge, mode));
  *moved += EntriesMoved();
  PetscCall(ExpectSame(y, "A scatter"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Indices from all ranks, many of which repeat. */
static PetscErrorCode CreateRandomIndices(Vec v, PetscInt width, uint64_t seed, IS *is)
{
  Random   random = {seed + 10 * (uint64_t)PetscGlobalRank};
  PetscInt size, index[EDGES];

  PetscFunctionBeginUser;
  PetscCall(VecGetSize(v, &size));
  for (int i = 0; i < EDGES; i++) index[i] = RandomBelow(&random, size / width / 4) * 4;
  PetscCall(ISCreateBlock(PETSC_COMM_SELF, width, EDGES, index, PETSC_COPY_VALUES, is));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank's entries are on the host, and then its target is a host vector. */
static PetscErrorCode CheckMixedRanks(VecScatter scatter, Twins x, Twins y, PetscBool y_is_sequential)
{
  PetscScalar *array;
  Vec          plain;

  PetscFunctionBeginUser;
  PetscCall(Fill(x, 3));
  PetscCall(Fill(y, 4));
  for (int i = 0; i < 2 && PetscGlobalRank == 0; i++) {
    PetscCall(VecGetArray((i ? x : y).of[OURS], &array));
    PetscCall(VecRestoreArray((i ? x : y).of[OURS], &array));
  }
  for (int t = 0; t < TWINS; t++) PetscCall(Scatter(scatter, x.of[t], y.of[t], ADD_VALUES, SCATTER_FORWARD));
  PetscCall(ExpectSame(y, "A scatter with one rank on the host"));
  PetscCall(VecDuplicate(y.of[HOSTS], &plain));
  PetscCall(VecCopy(y.of[HOSTS], plain));
  if (PetscGlobalRank == 0 || !y_is_sequential) y.of[OURS] = plain;
  for (int t = 0; t < TWINS; t++) PetscCall(Scatter(scatter, x.of[t], y.of[t], ADD_VALUES, SCATTER_FORWARD));
  PetscCall(ExpectSame(y, "A scatter to a host vector"));
  PetscCall(VecDestroy(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each remapping moves the sources one block on. */
static PetscErrorCode CheckRemapping(VecScatter scatter, Twins x, Twins y)
{
  PetscInt   map[LOCAL];
  PetscInt64 moved;

  PetscFunctionBeginUser;
  for (int i = 0; i < LOCAL; i++) map[i] = (i + BLOCK) % LOCAL;
  for (int pass = 0; pass < 2; pass++) {
    PetscCall(VecScatterRemap(scatter, map, NULL));
    PetscCall(CompareScatter(scatter, x, y, ADD_VALUES, SCATTER_FORWARD, &moved));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckScatters(MPI_Comm targets_comm, PetscInt width)
{
  const InsertMode  merges[]       = {INSERT_VALUES, ADD_VALUES, MAX_VALUES, MIN_VALUES};
  const ScatterMode modes[]        = {SCATTER_FORWARD, SCATTER_REVERSE, SCATTER_FORWARD_LOCAL, SCATTER_REVERSE_LOCAL};
  const PetscBool   targets_repeat = (PetscBool)(targets_comm != PETSC_COMM_SELF);
  VecScatter        scatter;
  Twins             x, y;
  IS                from, to;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(PETSC_COMM_WORLD, LOCAL, 1, &x));
  PetscCall(CreateTwins(targets_comm, LOCAL, 1, &y));
  PetscCall(CreateRandomIndices(x.of[OURS], width, 1, &from));
  if (targets_repeat) PetscCall(CreateRandomIndices(y.of[OURS], width, 2, &to));
  else PetscCall(ISCreateStride(PETSC_COMM_SELF, EDGES * width, BLOCK, 1, &to));
  PetscCall(VecScatterCreate(x.of[OURS], from, y.of[OURS], to, &scatter));
  for (int i = 0; i < (targets_repeat ? 2 : 4); i++) /* PETSc's local modes refuse repeated targets */
    for (int j = 0; j < (PetscDefined(USE_COMPLEX) ? 2 : 4); j++) {
      const PetscBool is_reverse = (PetscBool)((modes[i] & SCATTER_REVERSE) != 0);
      const PetscBool has_halo   = (PetscBool)(ranks > 1 && !(modes[i] & SCATTER_FORWARD_LOCAL));
      PetscInt64      moved;

      PetscCall(CompareScatter(scatter, is_reverse ? y : x, is_reverse ? x : y, merges[j], modes[i], &moved));
      PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &moved, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
      /* The first of each mode uploads its indices. */
      Expect(j == 0 || moved <= (has_halo ? 2 * EDGES * width * ranks : 0), "A scatter moved %" PetscInt64_FMT, moved);
    }
  PetscCall(CheckMixedRanks(scatter, x, y, (PetscBool)!targets_repeat));
  PetscCall(CheckRemapping(scatter, x, y));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(ISDestroy(&from));
  PetscCall(ISDestroy(&to));
  PetscCall(DestroyTwins(&x));
  PetscCall(DestroyTwins(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A DMDA's scatters, and those that PETSc keeps: within one vector, and to all ranks. */
static PetscErrorCode CheckGrid(void)
{
  Twins global, local, all;

  PetscFunctionBeginUser;
  for (int t = 0; t < TWINS; t++) {
    VecScatter to_all;
    DM         grid;

    PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_GHOSTED, DMDA_STENCIL_STAR, 7, 6,
                           PETSC_DECIDE, PETSC_DECIDE, 2, 1, NULL, NULL, &grid));
    PetscCall(DMSetVecType(grid, t == OURS ? VECSELLHIP : VECSTANDARD));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateGlobalVector(grid, &global.of[t]));
    PetscCall(DMCreateLocalVector(grid, &local.of[t]));
    PetscCall(FillExact(global.of[t], 1));
    PetscCall(VecScale(global.of[t], 2));
    PetscCall(DMGlobalToLocal(grid, global.of[t], INSERT_VALUES, local.of[t]));
    PetscCall(VecShift(local.of[t], PetscGlobalRank));
    PetscCall(DMLocalToLocalBegin(grid, local.of[t], INSERT_VALUES, local.of[t]));
    PetscCall(DMLocalToLocalEnd(grid, local.of[t], INSERT_VALUES, local.of[t]));
    PetscCall(DMLocalToGlobal(grid, local.of[t], ADD_VALUES, global.of[t]));
    PetscCall(VecScatterCreateToAll(global.of[t], &to_all, &all.of[t]));
    PetscCall(Scatter(to_all, global.of[t], all.of[t], INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterDestroy(&to_all));
    PetscCall(DMDestroy(&grid));
  }
  PetscCall(ExpectSame(local, "A local vector"));
  PetscCall(ExpectSame(all, "A gathered vector"));
  PetscCall(DestroyTwins(&global));
  PetscCall(DestroyTwins(&local));
  PetscCall(DestroyTwins(&all));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShortVector(void)
{
  VecScatter scatter;
  Twins      x, y, shorter;
  IS         all;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(PETSC_COMM_SELF, LOCAL, 1, &x));
  PetscCall(CreateTwins(PETSC_COMM_SELF, LOCAL, 1, &y));
  PetscCall(CreateTwins(PETSC_COMM_SELF, LOCAL - 1, 1, &shorter));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, LOCAL, 0, 1, &all));
  PetscCall(VecScatterCreate(x.of[OURS], all, y.of[OURS], all, &scatter));
  PetscCall(ISDestroy(&all));
  ExpectError(VecScatterBegin(scatter, x.of[OURS], shorter.of[OURS], INSERT_VALUES, SCATTER_FORWARD), "scatter");
  PetscCall(VecSet(x.of[OURS], 1)); /* neither is left locked */
  PetscCall(VecSet(shorter.of[OURS], 1));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(DestroyTwins(&x));
  PetscCall(DestroyTwins(&y));
  PetscCall(DestroyTwins(&shorter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckStrides(InsertMode merge)
{
  const PetscInt of_whole[] = {2, 0}, of_pair[] = {1, 0};
  Twins          whole, single, pair;
  PetscInt64     transfers;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(PETSC_COMM_WORLD, LOCAL, BLOCK, &whole));
  PetscCall(CreateTwins(PETSC_COMM_WORLD, LOCAL / BLOCK, 1, &single));
  PetscCall(CreateTwins(PETSC_COMM_WORLD, 2 * LOCAL / BLOCK, 2, &pair));
  PetscCall(Fill(whole, 1));
  PetscCall(Fill(single, 2));
  PetscCall(Fill(pair, 3));
  transfers = Transfers();
  for (int t = 0; t < TWINS; t++) {
    PetscCall(VecStrideGather(whole.of[t], 1, single.of[t], merge));
    PetscCall(VecStrideScatter(single.of[t], 2, whole.of[t], merge));
    PetscCall(VecStrideSubSetGather(whole.of[t], 2, of_whole, NULL, pair.of[t], merge));
    if (merge != MAX_VALUES) PetscCall(VecStrideSubSetScatter(pair.of[t], 2, of_pair, of_whole, whole.of[t], merge));
  }
  Expect(Transfers() == transfers, "A strided move left the device");
  PetscCall(ExpectSame(single, "A gathered stride"));
  PetscCall(ExpectSame(pair, "A gathered subset"));
  PetscCall(ExpectSame(whole, "A scattered stride"));
  PetscCall(DestroyTwins(&whole));
  PetscCall(DestroyTwins(&single));
  PetscCall(DestroyTwins(&pair));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Works on a subvector and on the middle of that. The norm of the whole is asked for where it could be fused. */
static PetscErrorCode UseSubvector(Vec whole, IS is, PetscReal norms[3], PetscInt *block_size)
{
  PetscInt first, end;
  Vec      part, middle;
  IS       inner;

  PetscFunctionBeginUser;
  PetscCall(VecGetSubVector(whole, is, &part));
  PetscCall(VecGetBlockSize(part, block_size));
  PetscCall(VecNorm(part, NORM_2, &norms[0]));
  PetscCall(VecScale(part, 2));
  PetscCall(VecGetOwnershipRange(part, &first, &end));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first + (end - first) / 4, 1, &inner));
  PetscCall(VecGetSubVector(part, inner, &middle));
  PetscCall(VecSet(middle, 3));
  PetscCall(VecShift(middle, 1));
  PetscCall(VecNorm(middle, NORM_2, &norms[1]));
  PetscCall(VecRestoreSubVector(part, inner, &middle));
  PetscCall(VecScale(part, -4));
  PetscCall(VecRestoreSubVector(whole, is, &part));
  PetscCall(VecNorm(whole, NORM_2, &norms[2]));
  PetscCall(ISDestroy(&inner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompareSubvector(Twins whole, IS is, PetscBool is_local)
{
  PetscFunctionBeginUser;
  for (int pass = 0; pass < 2; pass++) {
    PetscReal  norms[TWINS][3];
    PetscInt   block_size[TWINS];
    PetscInt64 transfers;

    PetscCall(Fill(whole, 1));
    transfers = Transfers();
    for (int t = 0; t < TWINS; t++) PetscCall(UseSubvector(whole.of[t], is, norms[t], &block_size[t]));
    Expect(pass == 0 || !is_local || Transfers() == transfers, "A subvector left the device");
    Expect(block_size[OURS] == block_size[HOSTS], "A subvector has another block size");
    for (int i = 0; i < 3; i++)
      Expect(PetscIsCloseAtTol(norms[OURS][i], norms[HOSTS][i], PETSC_SMALL, 0), "Norm %d of a subvector is wrong", i);
    PetscCall(ExpectSame(whole, "The whole"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One index set changes under its scatter, and only on the first rank. */
static PetscErrorCode CheckSubvectors(void)
{
  const PetscInt first = (PetscInt)LOCAL * PetscGlobalRank, next = (first + LOCAL) % ((PetscInt)LOCAL * ranks);
  PetscInt       index[] = {first + 9, first + 2, first + 30, first + 5};
  Twins          whole;
  IS             is;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(PETSC_COMM_WORLD, LOCAL, BLOCK, &whole));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, PetscGlobalRank == 1 ? 0 : 30, first + 7, 1, &is));
  PetscCall(CompareSubvector(whole, is, PETSC_TRUE));
  PetscCall(ISDestroy(&is));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, 30, first + 1, 2, &is));
  PetscCall(CompareSubvector(whole, is, PETSC_TRUE));
  PetscCall(ISDestroy(&is));
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, 4, index, PETSC_COPY_VALUES, &is));
  PetscCall(CompareSubvector(whole, is, PETSC_TRUE));
  if (PetscGlobalRank == 0) index[1] = next + 1;
  PetscCall(ISGeneralSetIndices(is, 4, index, PETSC_COPY_VALUES));
  PetscCall(CompareSubvector(whole, is, (PetscBool)(ranks == 1)));
  PetscCall(ISDestroy(&is));
  PetscCall(DestroyTwins(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  for (PetscInt width = 1; width <= BLOCK; width += BLOCK - 1) {
    PetscCall(CheckScatters(PETSC_COMM_WORLD, width));
    PetscCall(CheckScatters(PETSC_COMM_SELF, width));
  }
  PetscCall(CheckGrid());
  if (!DeviceIs("cpu")) PetscCall(CheckShortVector());
  PetscCall(CheckStrides(INSERT_VALUES));
  PetscCall(CheckStrides(ADD_VALUES));
  if (!PetscDefined(USE_COMPLEX)) PetscCall(CheckStrides(MAX_VALUES));
  PetscCall(CheckSubvectors());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
