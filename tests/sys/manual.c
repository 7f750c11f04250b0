static const char help[] = "docs/options.md has a row for each of sellhip's options in -help, and no other.\n";

#include "check.h"

#include <petscpc.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char help_text[1 << 18], manual[1 << 14];

static PetscErrorCode KeepHelp(MPI_Comm comm, const char format[], ...)
{
  const size_t used = strlen(help_text);
  va_list      arguments;

  (void)comm;
  va_start(arguments, format);
  vsnprintf(help_text + used, sizeof(help_text) - used, format, arguments);
  va_end(arguments);
  return PETSC_SUCCESS;
}

static PetscErrorCode UseEveryType(void)
{
  const MatType types[] = {MATDENSETILED, MATSELLHIP}; /* PETSc shows the options of the first alone */
  PC            pc;

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    Mat A;

    PetscCall(PetscOptionsSetValue(NULL, "-mat_type", types[i]));
    PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
    PetscCall(MatSetSizes(A, 1, 1, 1, 1));
    PetscCall(MatSetFromOptions(A));
    PetscCall(MatDestroy(&A));
  }
  PetscCall(PCCreate(PETSC_COMM_WORLD, &pc));
  PetscCall(PCSetType(pc, PCSELLHIPAMG));
  PetscCall(PCSetFromOptions(pc));
  PetscCall(PCDestroy(&pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each of our options that follows `mark` in `text` must be in `other`, in the given format. */
static PetscErrorCode ExpectAllIn(const char text[], const char mark[], const char other[], const char format[],
                                  const char other_name[])
{
  int found = 0;

  PetscFunctionBeginUser;
  for (const char *place = strstr(text, mark); place; place = strstr(place + 1, mark)) {
    const char *name   = place + strlen(mark);
    const int   length = (int)strspn(name, "abcdefghijklmnopqrstuvwxyz_");
    char        wanted[128];

    if (strncmp(name, "sellhip_", 8) != 0 && strncmp(name, "mat_sell_", 9) != 0 &&
        strncmp(name, "mat_sellhip_", 12) != 0 && strncmp(name, "mat_densetiled_", 15) != 0 &&
        strncmp(name, "pc_sellhipamg_", 14) != 0)
      continue;
    snprintf(wanted, sizeof(wanted), format, length, name);
    Expect(strstr(other, wanted), "%s lacks -%.*s", other_name, length, name);
    found++;
  }
  Expect(found > 10, "Only %d options were checked against %s", found, other_name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  char  path[PETSC_MAX_PATH_LEN];
  FILE *file;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscHelpPrintf = KeepHelp;
  Expect(freopen("/dev/null", "w", stdout), "Cannot drop the lists of types, which go past PetscHelpPrintf");
  PetscCall(PetscOptionsInsertString(NULL, "-help -options_left 0"));
  PetscCall(SellHipRegisterAll());
  PetscCall(UseEveryType());
  PetscCall(PetscOptionsClearValue(NULL, "-help"));

  snprintf(path, sizeof(path), "%s/docs/options.md", getenv("SELLHIP_SOURCE") ? getenv("SELLHIP_SOURCE") : ".");
  file = fopen(path, "r");
  Expect(file && fread(manual, 1, sizeof(manual) - 1, file) > 0, "Cannot read %s", path);
  fclose(file);
  PetscCall(ExpectAllIn(help_text, "\n  -", manual, "\n| `-%.*s` |", "the manual"));
  PetscCall(ExpectAllIn(manual, "\n| `-", help_text, "\n  -%.*s", "-help"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_cpu
    output_file: ../empty.out

TEST*/
