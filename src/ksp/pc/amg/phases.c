#include "ksp/pc/amg/phases.h"

#include "sys/log.h"

#include <petscpc.h>

static PetscLogEvent events[AMG_PHASES];

PetscErrorCode AmgRegisterPhases(void)
{
  static const char *const names[AMG_PHASES] = {"AMGInput",       "AMGSmoother", "AMGStrength", "AMGCoarsen",
                                                "AMGInterpolate", "AMGGalerkin", "AMGCoarsest"};

  PetscFunctionBegin;
  for (int i = 0; i < AMG_PHASES; i++) PetscCall(PetscLogEventRegister(names[i], PC_CLASSID, &events[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgBeginPhase(AmgPhase phase)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(events[phase], 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgEndPhase(AmgPhase phase, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (!error) PetscCall(SellHipLogWait());
  PetscCall(PetscLogEventEnd(events[phase], 0, 0, 0, 0));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
