/* Who is measured, and under which options. */
#include "bench/bench.h"

#include <math.h>
#include <string.h>

static PetscErrorCode IsPresent(const Bench *bench, const Contender *peer, PetscBool *present)
{
  char type[64];
  PetscErrorCode (*create)(Mat) = NULL;

  PetscFunctionBeginUser;
  *present = PETSC_FALSE;
  if (strcmp(peer->device, "cpu") != 0 && strcmp(peer->device, bench->device) != 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (peer->is_built && !peer->is_built()) PetscFunctionReturn(PETSC_SUCCESS);
  if (peer->type) {
    PetscCall(MatInitializePackage());
    PetscCall(PetscSNPrintf(type, sizeof(type), "seq%s", peer->type));
    PetscCall(PetscFunctionListFind(MatList, type, &create));
  }
  *present = (PetscBool)(peer->type ? create != NULL : bench->ranks == 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The GPU's peers, or the host's if there are none. */
static PetscErrorCode AddUsualPeers(Bench *bench)
{
  const char *const devices[] = {bench->device, "cpu"};

  PetscFunctionBeginUser;
  for (int i = 0; i < 2 && !bench->contender_count; i++) {
    for (const Contender *peer = bench->mode->peers; peer->name; peer++) {
      PetscBool present = PETSC_FALSE;

      PetscCall(IsPresent(bench, peer, &present));
      if (present && !strcmp(peer->device, devices[i])) bench->contenders[bench->contender_count++] = *peer;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddNamedPeers(Bench *bench, const char list[])
{
  char names[BENCH_TEXT_SIZE], choices[BENCH_TEXT_SIZE] = "", *rest;

  PetscFunctionBeginUser;
  PetscCall(PetscStrncpy(names, list, sizeof(names)));
  for (char *name = strtok_r(names, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
    const Contender *named = NULL;

    choices[0] = '\0';
    for (const Contender *peer = bench->mode->peers; peer->name; peer++) {
      PetscBool present = PETSC_FALSE;

      PetscCall(IsPresent(bench, peer, &present));
      if (!present) continue;
      if (!strcmp(peer->name, name)) named = peer;
      PetscCall(PetscStrlcat(choices, peer->name, sizeof(choices)));
      PetscCall(PetscStrlcat(choices, ", ", sizeof(choices)));
    }
    CheckInput(named, "-peers %s is not present with this mode, PETSc and device: use %sor none", name, choices);
    CheckInput(bench->contender_count < BENCH_MAX_CONTENDERS - 1, "-peers names too many");
    bench->contenders[bench->contender_count++] = *named;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddVariants(Bench *bench)
{
  const PetscBool several = (PetscBool)(strchr(bench->variants, ';') != NULL);
  char           *rest    = bench->variants;

  PetscFunctionBeginUser;
  for (int i = 0; rest; i++) {
    const char *options = strsep(&rest, ";");
    char       *name;

    CheckInput(bench->contender_count < BENCH_MAX_CONTENDERS, "-variants and -peers allow %d contenders in all",
               BENCH_MAX_CONTENDERS);
    name = bench->variant_names[i];
    PetscCall(PetscSNPrintf(name, sizeof(bench->variant_names[i]), several ? "sellhip#%d" : "sellhip", i + 1));
    options += strspn(options, " ");
    bench->contenders[bench->contender_count++] =
        (Contender){.name = name, .type = "sellhip", .options = options, .is_ours = PETSC_TRUE};
    if (several || *options) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %s\n", name, *options ? options : "default"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchChooseContenders(Bench *bench, const char peers[])
{
  PetscFunctionBeginUser;
  if (!*peers) PetscCall(AddUsualPeers(bench));
  else if (strcmp(peers, "none") != 0) PetscCall(AddNamedPeers(bench, peers));
  PetscCall(AddVariants(bench));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives `to` the state that `from` has of the option `name`: its value, or its absence. */
static PetscErrorCode CopyOption(PetscOptions from, PetscOptions to, const char name[])
{
  char        option[BENCH_TEXT_SIZE];
  const char *value;
  PetscBool   is_set;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(option, sizeof(option), "-%s", name));
  PetscCall(PetscOptionsFindPair(from, NULL, option, &value, &is_set));
  PetscCall(PetscOptionsClearValue(to, option));
  if (is_set) PetscCall(PetscOptionsSetValue(to, option, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MeasureWithOptions(Bench *bench, const Contender *contender, MeasureFunction *measure,
                                         void *context, Result *result)
{
  PetscOptions own, hidden;
  PetscInt     count;
  char       **names, **values;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsCreate(&own));
  PetscCall(PetscOptionsCreate(&hidden));
  if (contender->options) PetscCall(PetscOptionsInsertString(own, contender->options));
  PetscCall(PetscOptionsLeftGet(own, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(CopyOption(NULL, hidden, names[i]));
    PetscCall(CopyOption(own, NULL, names[i]));
  }
  PetscCall(measure(bench, contender, context, result));
  for (PetscInt i = 0; i < count; i++) {
    PetscBool used;

    PetscCall(PetscOptionsUsed(NULL, names[i], &used));
    if (!used && contender->is_ours && !bench->is_warming_up)
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "  %s did not use its option -%s\n", contender->name, names[i]));
    PetscCall(CopyOption(hidden, NULL, names[i]));
  }
  PetscCall(PetscOptionsLeftRestore(own, &count, &names, &values));
  PetscCall(PetscOptionsDestroy(&own));
  PetscCall(PetscOptionsDestroy(&hidden));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchMeasureEach(Bench *bench, MeasureFunction *measure, void *context)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < bench->contender_count; i++) {
    Result *result = &bench->results[i];

    *result = (Result){0};
    for (int column = 0; column < BENCH_MAX_COLUMNS; column++) result->values[column] = NAN;
    BenchShowProgress(bench, bench->contenders[i].name);
    PetscCall(MeasureWithOptions(bench, &bench->contenders[i], measure, context, result));
  }
  BenchShowProgress(bench, "");
  PetscFunctionReturn(PETSC_SUCCESS);
}
