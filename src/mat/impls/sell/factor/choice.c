/* Who solves with a triangle: our kernel, the vendor's, or the host. */
#include "mat/impls/sell/factor/plan.h"

static const char *const choices[] = {"auto", "sellhip", "vendor"};
static const char        option[]  = "-mat_sellhip_triangular_solve";

PetscErrorCode MatGetSolveChoice_SellHip(Mat A, Mat F, SellHipSolveChoice *choice)
{
  const char *const prefixes[] = {NULL, ((PetscObject)A)->prefix, F ? ((PetscObject)F)->prefix : NULL};
  PetscInt          number     = SELLHIP_SOLVE_AUTO;

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(prefixes); i++) {
    char      word[32];
    PetscBool is_set = PETSC_FALSE, is_known;

    if (i == 0 || prefixes[i])
      PetscCall(PetscOptionsGetString(((PetscObject)A)->options, prefixes[i], option, word, sizeof(word), &is_set));
    if (!is_set) continue;
    PetscCall(PetscEListFind(PETSC_STATIC_ARRAY_LENGTH(choices), choices, word, &number, &is_known));
    PetscCheck(is_known, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "-%s%s %s is out of range: use auto, sellhip or vendor", prefixes[i] ? prefixes[i] : "", option + 1,
               word);
  }
  *choice = (SellHipSolveChoice)number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipSolveChoiceShowHelp(void)
{
  PetscBool wanted;
  char      unused[32];

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasHelp(NULL, &wanted));
  if (!wanted || PetscGlobalRank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip options for factors and SOR", "Mat");
  PetscCall(PetscOptionsString(option, "Who solves with triangles: auto, sellhip or vendor", "MATSOLVERSELLHIP",
                               choices[0], unused, sizeof(unused), NULL));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A model in microseconds of one solve with both triangles, fitted to an H100 and its host, whose time includes the copies.
   The device keeps what it loses by little, since the vectors are there. */
PetscInt SellHipMostLevels(SellHipSolveChoice choice, const SellHipSweepPlan *plan)
{
  const double per_level = 1.1, entries_per_wait = 8;
  const double host      = 25 + 0.008 * (double)plan->pattern.rows + 0.0008 * (double)plan->pattern.entries;
  const double tolerated = 1.25 * host + 90;
  const double levels    = tolerated / per_level - (double)plan->survey.longest_side / entries_per_wait;

  return choice == SELLHIP_SOLVE_AUTO ? (PetscInt)PetscClipInterval(levels, 0, plan->pattern.rows) : plan->pattern.rows;
}
