#include "ksp/blocks.h"

#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

PetscErrorCode SellHipBlocksApply(const SellHipBlocks *blocks, PetscBool transposed, Vec x, Vec y)
{
  SellHipVecView views[] = {{.vector = x, .access = SELLHIP_READ}, {.vector = y, .access = SELLHIP_WRITE}};

  PetscFunctionBegin;
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(SellHipVecsClose(2, views, SellHipBlocksMultiply(blocks, transposed, views[0].array, views[1].array)));
  PetscCall(SellHipLogFlops(2.0 * (PetscLogDouble)blocks->entry_count - blocks->rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}
