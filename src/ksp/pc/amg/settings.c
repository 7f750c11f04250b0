#include "ksp/pc/amg/settings.h"

const AmgSettings AmgDefaultSettings = {.truncation        = PETSC_DECIDE,
                                        .aggressive_levels = PETSC_DECIDE,
                                        .sweeps            = PETSC_DECIDE,
                                        .coarse_size       = 128,
                                        .threshold         = PETSC_DECIDE};

const char *const AmgTypeNames[]     = {"auto", "classical", "aggregation", NULL};
const char *const AmgReuseNames[]    = {"auto", "interpolation", "none", NULL};
const char *const AmgSmootherNames[] = {"auto", "jacobi", "l1jacobi", "chebyshev", NULL};

static const char *const cycle_names[] = {"v", "w", NULL}, *const precision_names[] = {"auto", "single", "full", NULL};
static const char manual[] = "PCSELLHIPAMG";

typedef struct {
  const char        *name, *help;
  PetscInt          *value;
  const char *const *words;       /* for a choice among them */
  PetscInt           least, most; /* for a number */
  PetscBool          may_decide;
} Option;

static PetscErrorCode ReadWord(SellHipOptionItems PetscOptionsObject, const Option *option)
{
  char      word[64], allowed[128] = "", help[256];
  PetscInt  count = 0;
  PetscBool is_given, is_known;

  PetscFunctionBegin;
  for (; option->words[count]; count++) {
    if (count) PetscCall(PetscStrlcat(allowed, ", ", sizeof(allowed)));
    PetscCall(PetscStrlcat(allowed, option->words[count], sizeof(allowed)));
  }
  PetscCall(PetscSNPrintf(help, sizeof(help), "%s: %s", option->help, allowed));
  PetscCall(
      PetscOptionsString(option->name, help, manual, option->words[*option->value], word, sizeof(word), &is_given));
  if (!is_given) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscEListFind(count, option->words, word, option->value, &is_known));
  PetscCheck(is_known, PetscOptionsObject->comm, PETSC_ERR_ARG_OUTOFRANGE, "%s cannot be '%s'. Use one of: %s",
             option->name, word, allowed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadNumber(SellHipOptionItems PetscOptionsObject, const Option *option)
{
  PetscInt *const value = option->value;

  PetscFunctionBegin;
  PetscCall(PetscOptionsInt(option->name, option->help, manual, *value, value, NULL));
  PetscCheck((option->least <= *value && *value <= option->most) || (option->may_decide && *value == PETSC_DECIDE),
             PetscOptionsObject->comm, PETSC_ERR_ARG_OUTOFRANGE,
             "%s cannot be %" PetscInt_FMT ". Use %" PetscInt_FMT " to %" PetscInt_FMT "%s", option->name, *value,
             option->least, option->most, option->may_decide ? ", or -1 for an automatic choice" : "");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgReadOptions(SellHipOptionItems PetscOptionsObject, AmgSettings *settings, PetscBool *have_changed)
{
  AmgSettings  s         = *settings;
  const Option options[] = {
      {"-pc_sellhipamg_type", "Coarsening", &s.type, .words = AmgTypeNames},
      {"-pc_sellhipamg_reuse", "What is kept after new values", &s.reuse, .words = AmgReuseNames},
      {"-pc_sellhipamg_truncation", "Entries in a row of classical interpolation", &s.truncation, .least = 1,
       .most = 64, .may_decide = PETSC_TRUE},
      {"-pc_sellhipamg_aggressive_levels", "Classical levels that are coarsened at distance 2", &s.aggressive_levels,
       .most = AMG_MOST_LEVELS, .may_decide = PETSC_TRUE},
      {"-pc_sellhipamg_smoother", "Smoother", &s.smoother, .words = AmgSmootherNames},
      {"-pc_sellhipamg_sweeps", "Sweeps before and after the coarse correction", &s.sweeps, .least = 1,
       .most = AMG_MOST_SWEEPS, .may_decide = PETSC_TRUE},
      {"-pc_sellhipamg_cycle", "Cycle", &s.cycle, .words = cycle_names},
      {"-pc_sellhipamg_coarse_size", "Rows of a level that is solved directly", &s.coarse_size, .least = 1,
       .most = 2048},
      {"-pc_sellhipamg_precision", "Precision of the matrices in the cycle", &s.precision, .words = precision_names},
  };

  PetscFunctionBegin;
  *have_changed = PETSC_FALSE;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(options); i++) {
    const PetscInt old = *options[i].value;

    PetscCall((options[i].words ? ReadWord : ReadNumber)(PetscOptionsObject, &options[i]));
    if (*options[i].value != old) *have_changed = PETSC_TRUE;
  }
  PetscCall(PetscOptionsReal("-pc_sellhipamg_threshold", "Share of a row's largest coupling that makes one strong",
                             manual, s.threshold, &s.threshold, NULL));
  PetscCheck((0 <= s.threshold && s.threshold <= 1) || s.threshold == PETSC_DECIDE, PetscOptionsObject->comm,
             PETSC_ERR_ARG_OUTOFRANGE,
             "-pc_sellhipamg_threshold cannot be %g. Use 0 to 1, or -1 for an automatic choice", (double)s.threshold);
  if (s.threshold != settings->threshold) *have_changed = PETSC_TRUE;
  *settings = s;
  PetscFunctionReturn(PETSC_SUCCESS);
}
