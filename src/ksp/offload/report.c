#include "ksp/offload/report.h"

#include "ksp/offload/gains.h"
#include "ksp/pc/amg/replace.h"
#include "mat/impls/sell/parent.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>
#include <petsc/private/vecimpl.h>

enum { MOST_ROWS = 32, SCALAR_BYTES = 1024 /* that an iteration may bring down in any case */ };

/* Solvers that have the same names and places share a row. */
typedef struct {
  char                   solver[96];
  const char            *operator_place, *pc_place;
  const OffloadObstacle *obstacle;
  const char            *advice;
  PetscInt64             solves, vector_bytes; /* the second is that of one vector for each iteration */
  int                    ranks, workers;       /* 0 unless it is gathered */
  OffloadFigures         sum;
} Row;

static struct {
  PetscBool is_asked, wants_table, has_more;
  int       count;
  Row       rows[MOST_ROWS];
} report;

static PetscBool CopiesVectors(const Row *row)
{
  return (PetscBool)(row->vector_bytes &&
                     row->sum.downloaded >= PetscMax(row->vector_bytes, SCALAR_BYTES * row->sum.iterations));
}

static const char *Advice(const Row *row)
{
  if (row->obstacle) return row->obstacle->advice;
  if (CopiesVectors(row) && row->sum.has_served_callbacks) return "monitors and convergence tests that do not read x";
  if (CopiesVectors(row)) return "inner solvers that run on the device: ilu, sor or sellhipamg";
  return row->advice;
}

static void PrintTable(FILE *file)
{
  fprintf(file, "sellhip report, from rank 0\n%-32s %-9s %-9s %7s %10s %9s %15s  %s\n", "solver", "operator", "PC",
          "solves", "iterations", "seconds", "bytes/iteration", "to go faster");
  for (const Row *row = report.rows; row < report.rows + report.count; row++) {
    fprintf(file, "%-32s %-9s %-9s %7lld %10lld %9.3f %15lld  %s", row->solver, row->operator_place, row->pc_place,
            (long long)row->solves, (long long)row->sum.iterations, row->sum.seconds,
            (long long)(row->sum.downloaded / PetscMax(row->sum.iterations, 1)), Advice(row));
    if (row->obstacle) fprintf(file, " (%s)", row->obstacle->cause);
    if (row->workers) fprintf(file, " (%d ranks gathered on %d)", row->ranks, row->workers);
    fprintf(file, "\n");
  }
  if (!report.count) fprintf(file, "No KSP has solved anything\n");
  if (report.has_more) fprintf(file, "Further solvers are left out\n");
}

/* Of the solvers that give cause, it names the one that took longest. */
static void Warn(FILE *file)
{
  const Row *worst       = NULL;
  PetscBool  has_reached = PETSC_FALSE;

  for (const Row *row = report.rows; row < report.rows + report.count; row++)
    if (row->sum.has_launched) has_reached = PETSC_TRUE;
  for (const Row *row = report.rows; row < report.rows + report.count; row++) {
    const PetscBool gives_cause =
        row->obstacle ? (PetscBool)(!has_reached || row->obstacle->is_surprise) : CopiesVectors(row);

    if (gives_cause && (!worst || row->sum.seconds > worst->sum.seconds)) worst = row;
  }
  if (worst && worst->obstacle)
    fprintf(file, "sellhip: %s ran on the host, since %s. Try %s\n", worst->solver, worst->obstacle->cause,
            Advice(worst));
  else if (worst)
    fprintf(file, "sellhip: %s copied vectors in every iteration. Try %s\n", worst->solver, Advice(worst));
  else if (!report.count) fprintf(file, "sellhip: no solver reached the device, since no KSP has solved anything\n");
}

static PetscErrorCode Report(void)
{
  if (PetscGlobalRank == 0 && report.wants_table) PrintTable(PETSC_STDOUT);
  else if (PetscGlobalRank == 0 && report.is_asked) Warn(PETSC_STDERR);
  return PETSC_SUCCESS;
}

PetscErrorCode OffloadReportAtEnd(const OffloadOptions *options)
{
  PetscFunctionBegin;
  report.count       = 0;
  report.has_more    = PETSC_FALSE;
  report.is_asked    = options->asks_for_all;
  report.wants_table = options->wants_report;
  PetscCall(PetscRegisterFinalize(Report));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Describe(KSP ksp, const OffloadChoice *choice, OffloadFigures figures, Row *row)
{
  const char *const device = figures.has_launched ? SellHipDeviceCurrent()->name : "host";
  const char *const name[] = {ksp->hdr.prefix, ksp->hdr.type_name, " with ", ksp->pc->hdr.type_name};
  PetscBool         is_ours, has_our_pmat, runs = PETSC_FALSE, is_our_amg, is_other_amg;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(ksp->pc->mat, &is_ours));
  PetscCall(MatIsSellHip(ksp->pc->pmat, &has_our_pmat));
  if (choice->is_moved || has_our_pmat) PetscCall(PCRunsOnDevice(ksp->pc, &runs));
  PetscCall(PCIsSellHipAMG(ksp->pc, &is_our_amg));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &is_other_amg, PCGAMG, PCHYPRE, ""));
  *row = (Row){.operator_place = (choice->is_moved && !choice->moves_pc_alone) || is_ours ? device : "host",
               .pc_place       = is_our_amg || runs ? device : "host",
               .obstacle       = is_ours ? NULL : choice->obstacle,
               .advice         = "-"};
  if (!choice->is_asked && !is_ours) row->advice = "-sellhip";
  else if (is_other_amg && !is_our_amg) row->advice = "-sellhip_replace_amg";
  if (choice->is_moved && choice->gather) row->ranks = choice->gather->size, row->workers = choice->gather->workers;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(name); i++) /* printf() would show in a tiny solve's time */
    if (name[i]) strncat(row->solver, name[i], sizeof(row->solver) - 1 - strlen(row->solver));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadRecord(KSP ksp, const OffloadChoice *choice, OffloadFigures figures)
{
  Row described = {0}, *row = report.rows;

  PetscFunctionBegin;
  if (choice->is_reported) report.wants_table = PETSC_TRUE;
  PetscCall(Describe(ksp, choice, figures, &described));
  while (row < report.rows + report.count &&
         (strcmp(row->solver, described.solver) != 0 || row->obstacle != described.obstacle ||
          row->operator_place != described.operator_place))
    row++;
  if (row == report.rows + MOST_ROWS) {
    report.has_more = PETSC_TRUE;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (row == report.rows + report.count) report.rows[report.count++] = described;
  row->solves++;
  row->vector_bytes += figures.iterations * ksp->vec_sol->map->n * (PetscInt64)sizeof(PetscScalar);
  row->sum.iterations += figures.iterations;
  row->sum.downloaded += figures.downloaded;
  row->sum.seconds += figures.seconds;
  if (figures.has_launched) row->sum.has_launched = PETSC_TRUE;
  if (figures.has_served_callbacks) row->sum.has_served_callbacks = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}
