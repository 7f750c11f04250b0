/* A plugin that has a program round in another direction: -rounding up, down or zero. That moves each result by at
   most one unit in the last place, so what it changes in the output shows how much of that output is rounding. */
#include "sys/versions.h"

#include <fenv.h>

static PetscErrorCode (*print)(FILE *, const char[], va_list);

/* printf() follows the direction too, which would change last digits that the arithmetic did not. */
static PetscErrorCode PrintToNearest(FILE *file, const char format[], va_list arguments)
{
  const int direction = fegetround();

  PetscFunctionBegin;
  fesetround(FE_TONEAREST);
  PetscCall(print(file, format, arguments));
  fesetround(direction);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_rounding(void)
{
  static const char *const names[]      = {"up", "down", "zero"};
  static const int         directions[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  PetscInt                 choice       = 0;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetEList(NULL, NULL, "-rounding", names, 3, &choice, NULL));
  PetscCheck(!fesetround(directions[choice]), PETSC_COMM_SELF, PETSC_ERR_SUP_SYS, "Cannot round %s", names[choice]);
  print         = PetscVFPrintf;
  PetscVFPrintf = PrintToNearest;
  PetscFunctionReturn(PETSC_SUCCESS);
}
