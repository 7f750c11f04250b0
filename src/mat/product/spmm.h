/* AB and AtB of a sellhip matrix and a dense one. */
#pragma once

#include "sys/sellhipimpl.h"

/* Takes the product on if it is one of these, and otherwise leaves C alone. */
PETSC_INTERN PetscErrorCode MatProductSetFromOptions_SellHip_Dense(Mat C);
