#include "ksp/offload/options.h"

#include <stdlib.h>

enum { LEAST_ENTRIES = 200000 };

static PetscErrorCode ReadWorkers(PetscOptions database, PetscInt *workers)
{
  char      text[32] = "auto", *end;
  PetscBool is_automatic, is_none;
  long      number;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(database, NULL, "-sellhip_gather", text, sizeof(text), NULL));
  PetscCall(PetscStrcasecmp(text, "auto", &is_automatic));
  PetscCall(PetscStrcasecmp(text, "none", &is_none));
  number = strtol(text, &end, 10);
  PetscCheck(is_automatic || is_none || (number > 0 && !*end), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-sellhip_gather cannot be '%s'. Use auto, none, or the number of ranks that keep rows", text);
  *workers = is_automatic ? PETSC_DECIDE : (PetscInt)PetscMin(number, PetscGlobalSize);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without PetscOptionsBegin(), which would cost a small solver more than its solve. */
PetscErrorCode OffloadReadOptions(PetscOptions database, OffloadOptions *options)
{
  char      device[32] = "";
  PetscBool is_emulated;

  PetscFunctionBegin;
  *options = (OffloadOptions){0};
  PetscCall(PetscOptionsGetBool(database, NULL, "-sellhip", &options->asks_for_all, NULL));
  PetscCall(PetscOptionsGetBool(database, NULL, "-sellhip_report", &options->wants_report, NULL));
  PetscCall(ReadWorkers(database, &options->workers));
  if (options->asks_for_all)
    PetscCall(PetscOptionsGetString(NULL, NULL, "-sellhip_device", device, sizeof(device), NULL));
  PetscCall(PetscStrcasecmp(device, "emulator", &is_emulated));
  options->least_entries = is_emulated ? 0 : LEAST_ENTRIES;
  PetscCall(PetscOptionsGetInt(database, NULL, "-sellhip_min_entries", &options->least_entries, NULL));
  PetscCheck(options->least_entries >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-sellhip_min_entries cannot be %" PetscInt_FMT ". Use 0 or more", options->least_entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadShowHelp(void)
{
  PetscBool wanted, flag;
  PetscInt  number;
  char      text[32];

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasHelp(NULL, &wanted));
  if (!wanted || PetscGlobalRank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip solver options", "KSP");
  PetscCall(PetscOptionsBool("-sellhip", "Every solver that gains runs on the device", NULL, PETSC_FALSE, &flag, NULL));
  PetscCall(PetscOptionsBool("-ksp_sellhip", "The solver with this prefix does", NULL, PETSC_FALSE, &flag, NULL));
  PetscCall(PetscOptionsInt("-sellhip_min_entries", "A smaller system stays on the host", NULL, LEAST_ENTRIES, &number,
                            NULL));
  PetscCall(PetscOptionsString("-sellhip_gather", "The ranks that keep rows: auto, none for all, or a number", NULL,
                               "auto", text, sizeof(text), NULL));
  PetscCall(PetscOptionsBool("-sellhip_replace_amg", "gamg and hypre mean sellhipamg", NULL, PETSC_FALSE, &flag, NULL));
  PetscCall(
      PetscOptionsBool("-sellhip_report", "At the end, say where each solver ran", NULL, PETSC_FALSE, &flag, NULL));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}
