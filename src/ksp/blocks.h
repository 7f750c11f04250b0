/* For preconditioners that are block diagonal matrices. */
#pragma once

#include "smooth/blocks.h"
#include "sys/sellhipimpl.h"

/* y = B x or B^T x */
PETSC_INTERN PetscErrorCode SellHipBlocksApply(const SellHipBlocks *blocks, PetscBool transposed, Vec x, Vec y);
