#include "ksp/offload/gathered/twin.h"

#include "comm/patience.h"
#include "ksp/attach.h"
#include "ksp/offload/copies.h"
#include "ksp/offload/entries.h"
#include "ksp/offload/gains.h"
#include "ksp/plain.h"
#include "sys/hash.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

/* All that PETSc lets us read back. The rest can come only from the options. */
typedef struct {
  char               type[16]; /* empty for PETSc's default */
  PetscInt           levels, sweeps, local_sweeps;
  PetscReal          shift_amount, zero_pivot, omega;
  MatFactorShiftType shift_type;
  MatSORType         sweep;
  PetscBool          is_factor, is_sor, fills_diagonal, is_symmetric, reads_options;
} Settings;

/* Borrowed from the parts. An idle rank has only the matrix. */
typedef struct {
  Mat matrix;
  PC  pc;
  Vec x, y;
} Twin;

static const char twin_key[] = "twin";

static PetscErrorCode GetSettings(PC pc, Settings *s)
{
  PetscBool is_ilu;

  PetscFunctionBegin;
  memset(s, 0, sizeof(*s)); /* for the hash, which reads the padding */
  if (((PetscObject)pc)->type_name) PetscCall(PetscStrncpy(s->type, ((PetscObject)pc)->type_name, sizeof(s->type)));
  else s->is_symmetric = (PetscBool)(pc->pmat->symmetric == PETSC_BOOL3_TRUE);
  s->reads_options = (PetscBool)(pc->setfromoptionscalled != 0);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &s->is_factor, PCILU, PCICC, ""));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCILU, &is_ilu));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCSOR, &s->is_sor));
  if (is_ilu) PetscCall(PCFactorGetAllowDiagonalFill(pc, &s->fills_diagonal));
  if (s->is_factor) {
    PetscCall(PCFactorGetLevels(pc, &s->levels));
    PetscCall(PCFactorGetShiftType(pc, &s->shift_type));
    PetscCall(PCFactorGetShiftAmount(pc, &s->shift_amount));
    PetscCall(PCFactorGetZeroPivot(pc, &s->zero_pivot));
  } else if (s->is_sor) {
    PetscCall(PCSORGetSymmetric(pc, &s->sweep));
    PetscCall(PCSORGetOmega(pc, &s->omega));
    PetscCall(PCSORGetIterations(pc, &s->sweeps, &s->local_sweeps));
    if (pc->pmat->rmap->size > 1) s->sweeps = 1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetSettings(PC pc, const Settings *s)
{
  PetscFunctionBegin;
  if (s->type[0]) PetscCall(PCSetType(pc, s->type));
  if (s->reads_options) PetscCall(PCSetFromOptions(pc));
  if (s->type[0]) PetscCall(PCSetType(pc, s->type)); /* the program may have overruled the options */
  if (s->is_factor) {
    PetscCall(PCFactorSetAllowDiagonalFill(pc, s->fills_diagonal));
    PetscCall(PCFactorSetLevels(pc, s->levels));
    PetscCall(PCFactorSetShiftType(pc, s->shift_type));
    PetscCall(PCFactorSetShiftAmount(pc, s->shift_amount));
    PetscCall(PCFactorSetZeroPivot(pc, s->zero_pivot));
  } else if (s->is_sor) {
    PetscCall(PCSORSetSymmetric(pc, s->sweep));
    PetscCall(PCSORSetOmega(pc, s->omega));
    PetscCall(PCSORSetIterations(pc, s->sweeps, s->local_sweeps));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinHashSettings(PC model, uint64_t *hash)
{
  Settings settings;

  PetscFunctionBegin;
  PetscCall(GetSettings(model, &settings));
  *hash =
      settings.is_factor || settings.is_sor || !settings.type[0] ? SellHipHash(0, &settings, sizeof(settings)) | 1 : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* 0 for a solver that no twin can stand for. */
static PetscErrorCode HashSolver(KSP solver, uint64_t *hash)
{
  PetscBool is_plain, runs, is_copied;

  PetscFunctionBegin;
  *hash = 0;
  PetscCall(KSPOnlyApplies(solver, &is_plain));
  if (!is_plain || solver->pc->pmat->rmap->size > 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCRunsOnDevice(solver->pc, &runs));
  PetscCall(
      PetscObjectBaseTypeCompareAny((PetscObject)solver->pc->pmat, &is_copied, MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ, ""));
  if (runs && is_copied) PetscCall(TwinHashSettings(solver->pc, hash));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinJudgeSolvers(PC pc, PetscInt count, const KSP solvers[], uint64_t *settings)
{
  uint64_t first = 0, other = 0, common[2];

  PetscFunctionBegin;
  if (count) PetscCall(HashSolver(solvers[0], &first));
  for (PetscInt i = 1; i < count && first; i++) {
    PetscCall(HashSolver(solvers[i], &other));
    if (other != first) first = 0;
  }
  common[0] = first;
  common[1] = ~first;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, common, 2, MPI_UINT64_T, MPI_BAND, PetscObjectComm((PetscObject)pc)));
  *settings = common[0] == ~common[1] ? common[0] : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* SOR relaxes an I-node's rows together, so the twin has them only if the blocks do. */
static PetscErrorCode FollowInodes(OffloadSource *source)
{
  int has_inodes = 0;

  PetscFunctionBegin;
  for (PetscInt i = 0; i < source->block_count; i++) {
    PetscInt nodes, *sizes = NULL;

    PetscCall(MatInodeGetInodeSizes(source->blocks[i], &nodes, &sizes, NULL));
    if (sizes || PetscAbs(source->blocks[i]->rmap->bs) > 1) has_inodes = 1;
  }
  PetscCall(SellHipAwaitWorker(source->gather));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_inodes, 1, MPI_INT, MPI_LOR, source->gather->comm));
  source->has_inodes = (PetscBool)has_inodes;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreatePC(const GatheredPC *gathered, PC model, Mat diagonal, Twin *twin)
{
  const OffloadShape shape = {.layout = diagonal->rmap};
  Settings           settings;

  PetscFunctionBegin;
  PetscCall(PCCreate(PETSC_COMM_SELF, &twin->pc));
  PetscCall(SellHipKeep(gathered->parts, "pc", twin->pc));
  PetscCall(PetscObjectSetOptions((PetscObject)twin->pc, ((PetscObject)model)->options));
  PetscCall(PCSetOptionsPrefix(twin->pc, ((PetscObject)model)->prefix));
  PetscCall(PCSetOperators(twin->pc, diagonal, diagonal));
  PetscCall(GetSettings(model, &settings));
  PetscCall(SetSettings(twin->pc, &settings));
  PetscCall(OffloadGetVector(gathered->parts, "local x", shape, &twin->x));
  PetscCall(OffloadGetVector(gathered->parts, "local y", shape, &twin->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void PassOnFailure(const Twin *twin, PC pc)
{
  if (twin->pc->failedreason) pc->failedreason = PC_SUBPC_ERROR;
}

PetscErrorCode TwinUpdate(const GatheredPC *gathered, PC model, PetscInt count, const Mat blocks[])
{
  OffloadSource source = {.gather = gathered->gather, .block_count = count, .blocks = blocks};
  Twin         *twin   = NULL;
  Mat           fresh  = NULL, diagonal;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(gathered->parts, twin_key, sizeof(*twin), &twin));
  PetscCall(FollowInodes(&source));
  PetscCall(OffloadCopyEntries(&source, twin->matrix, &fresh));
  if (fresh) PetscCall(SellHipKeep(gathered->parts, "blocks", twin->matrix = fresh));
  PetscCall(MatGetDiagonalBlock(twin->matrix, &diagonal));
  PetscCall(MatPropagateSymmetryOptions(blocks[0], diagonal));
  if (!SellHipIsWorker(gathered->gather)) PetscFunctionReturn(PETSC_SUCCESS);
  if (fresh) PetscCall(CreatePC(gathered, model, diagonal, twin));
  PetscCall(PCSetErrorIfFailure(twin->pc, gathered->pc->erroriffailure));
  PetscCall(PCSetUp(twin->pc));
  PassOnFailure(twin, gathered->pc);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinUpdateFromSolvers(const GatheredPC *gathered, PetscInt count, const KSP solvers[])
{
  Mat *blocks;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &blocks));
  for (PetscInt i = 0; i < count; i++) blocks[i] = solvers[i]->pc->pmat;
  PetscCall(TwinUpdate(gathered, solvers[0]->pc, count, blocks));
  PetscCall(PetscFree(blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinApply(const GatheredPC *gathered, PetscBool is_transposed, Vec x, Vec y)
{
  const Twin    *twin = SellHipAttached(gathered->parts, twin_key);
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(PetscObjectStateIncrease((PetscObject)y)); /* or an idle rank would keep y's norm, and skip a reduction */
  if (!twin->pc) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetLocalVectorRead(x, twin->x));
  PetscCall(VecGetLocalVector(y, twin->y));
  error = (is_transposed ? PCApplyTranspose : PCApply)(twin->pc, twin->x, twin->y);
  PetscCall(VecRestoreLocalVector(y, twin->y));
  PetscCall(VecRestoreLocalVectorRead(x, twin->x));
  PassOnFailure(twin, gathered->pc);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
