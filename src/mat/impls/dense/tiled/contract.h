/* SellHipContract() is public; this is what the library needs of it besides. */
#pragma once

#include "sys/sellhipimpl.h"

/* Registers its log event, and shows its option under -help. */
PETSC_INTERN PetscErrorCode MatRegisterContraction_SellHip(void);
