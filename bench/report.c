/* The table, the CSV file and the summary. A ratio is a peer's time over a contender's, so more is faster. */
#include "bench/bench.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { CSV_VERSION = 2, NAME_WIDTH = 16, BEST_PEER = -1 };

void BenchShowProgress(const Bench *bench, const char activity[])
{
  if (bench->rank == 0 && !bench->is_warming_up && isatty(STDERR_FILENO))
    fprintf(stderr, "\r\033[K%s%s%s", *activity ? "  " : "", activity, *activity ? "..." : "");
}

/* A wrong answer has no time. */
static double TimeOf(const Result *result, int column)
{
  return result->is_wrong ? NAN : result->values[column];
}

static double Ratio(const Bench *bench, const Case *measured, int column, int peer, int contender)
{
  double peer_time = NAN;

  for (int i = 0; i < bench->contender_count; i++)
    if (peer == i || (peer == BEST_PEER && !bench->contenders[i].is_ours))
      peer_time = fmin(peer_time, TimeOf(&measured->results[i], column));
  return peer_time / TimeOf(&measured->results[contender], column);
}

static int Width(const Column *column)
{
  return PetscMax((int)strlen(column->title), 8);
}

static void PrintNumber(int width, int decimals, double value)
{
  if (isnan(value)) printf(" %*s", width, "-");
  else if (decimals < 0) printf(" %*.1e", width, value);
  else printf(" %*.*f", width, decimals, value);
}

static void PrintTable(const Bench *bench, const Case *measured)
{
  const Column *columns = bench->mode->columns;

  printf("  %-*s %6s", NAME_WIDTH, "", "ratio");
  for (const Column *column = columns; column->title; column++) printf(" %*s", Width(column), column->title);
  printf("\n");
  for (int i = 0; i < bench->contender_count; i++) {
    const Result *result = &measured->results[i];

    printf("  %-*s", NAME_WIDTH, bench->contenders[i].name);
    PrintNumber(6, 2, Ratio(bench, measured, 0, BEST_PEER, i));
    for (int j = 0; columns[j].title; j++) PrintNumber(Width(&columns[j]), columns[j].decimals, result->values[j]);
    printf("%s%s%s\n", result->is_wrong ? "  WRONG RESULT" : "", *result->note ? "  " : "", result->note);
  }
}

/* A spreadsheet takes such text for a formula, in quotes too, and some trim white space or read the full-width signs.
   An apostrophe is among them so that a reader can always drop the first. */
static PetscBool NeedsApostrophe(const char text[])
{
  static const char *const leads[] = {"=", "+", "-", "@", "'", "＝", "＋", "－", "＠"};

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(leads); i++)
    if (!strncmp(text, leads[i], strlen(leads[i]))) return PETSC_TRUE;
  return (PetscBool)(isspace((unsigned char)*text) != 0);
}

static void WriteText(FILE *csv, const char text[])
{
  fputs(",\"", csv);
  if (text && NeedsApostrophe(text)) fputc('\'', csv);
  for (; text && *text; text++) {
    if (*text == '"') fputc('"', csv);
    fputc(*text, csv);
  }
  fputc('"', csv);
}

static void WriteNumber(FILE *csv, double value)
{
  if (isnan(value)) fputc(',', csv);
  else fprintf(csv, ",%.6g", value);
}

PetscErrorCode BenchOpenCsv(Bench *bench, const char path[])
{
  PetscFunctionBeginUser;
  if (bench->rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  bench->csv = fopen(path, "w");
  CheckInput(bench->csv, "-csv %s: %s", path, strerror(errno));
  fputs("version,mode,device,ranks,matrix,contender,role,options,status,ratio", bench->csv);
  for (const Column *column = bench->mode->columns; column->title; column++)
    fprintf(bench->csv, ",%s", column->csv_name);
  fputs(",note\n", bench->csv);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WriteRows(const Bench *bench, const Case *measured)
{
  FILE *csv = bench->csv;

  for (int i = 0; i < bench->contender_count; i++) {
    const Contender *contender = &bench->contenders[i];
    const Result    *result    = &measured->results[i];

    fprintf(csv, "%d,%s,%s,%d", CSV_VERSION, bench->mode->name, bench->device, bench->ranks);
    WriteText(csv, measured->input);
    fprintf(csv, ",%s,%s", contender->name, contender->is_ours ? "ours" : "peer");
    WriteText(csv, contender->options);
    fprintf(csv, ",%s", result->is_wrong ? "wrong" : isnan(result->values[0]) ? "skipped" : "ok");
    WriteNumber(csv, Ratio(bench, measured, 0, BEST_PEER, i));
    for (int j = 0; bench->mode->columns[j].title; j++) WriteNumber(csv, result->values[j]);
    WriteText(csv, result->note);
    fputc('\n', csv);
  }
}

PetscErrorCode BenchReportCase(const Bench *bench, const Case *measured)
{
  PetscFunctionBeginUser;
  if (bench->rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PrintTable(bench, measured);
  fflush(stdout);
  if (bench->csv) {
    WriteRows(bench, measured);
    CheckInput(!fflush(bench->csv), "the -csv file cannot be written: %s", strerror(errno));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void PrintMean(const Bench *bench, int column, int peer, int contender)
{
  double      log_sum = 0, least = INFINITY;
  const char *worst = NULL;
  int         count = 0;

  for (int i = 0; i < bench->case_count; i++) {
    const double ratio = Ratio(bench, &bench->cases[i], column, peer, contender);

    if (isnan(ratio)) continue;
    log_sum += log(ratio);
    count++;
    if (ratio < least) least = ratio, worst = bench->cases[i].input;
  }
  if (count)
    printf("  %-11s %-10s %-*s %6.3f %6d %6.3f  %s\n", bench->contenders[contender].name,
           bench->mode->columns[column].title, NAME_WIDTH,
           peer == BEST_PEER ? "the best peer" : bench->contenders[peer].name, exp(log_sum / count), count, least,
           worst);
}

PetscErrorCode BenchReportSummary(const Bench *bench)
{
  int peers = 0;

  PetscFunctionBeginUser;
  while (!bench->contenders[peers].is_ours) peers++;
  if (bench->rank != 0 || !peers || bench->case_count < 2) PetscFunctionReturn(PETSC_SUCCESS);
  printf("\nRatios, by geometric mean and at their least:\n  %-11s %-10s %-*s %6s %6s %6s\n", "", "", NAME_WIDTH,
         "against", "mean", "inputs", "least");
  for (int column = 0; bench->mode->columns[column].title; column++) {
    if (!bench->mode->columns[column].is_compared) continue;
    for (int ours = peers; ours < bench->contender_count; ours++) {
      if (peers > 1) PrintMean(bench, column, BEST_PEER, ours);
      /* Further variants would only repeat how the peers differ. */
      for (int peer = 0; peer < peers && (ours == peers || peers == 1); peer++) PrintMean(bench, column, peer, ours);
    }
  }
  fflush(stdout);
  PetscFunctionReturn(PETSC_SUCCESS);
}
