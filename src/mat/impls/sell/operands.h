/* The vectors of y = addend + A x, opened for a kernel. */
#pragma once

#include "vec/impls/sellhip/access.h"

enum { SELLHIP_X, SELLHIP_ADDEND, SELLHIP_Y, SELLHIP_PRODUCT_VECTORS };

static inline void SellHipListOperands(Vec x, Vec addend, Vec y, SellHipVecView views[SELLHIP_PRODUCT_VECTORS])
{
  views[SELLHIP_X]      = (SellHipVecView){.vector = x, .access = SELLHIP_READ};
  views[SELLHIP_ADDEND] = (SellHipVecView){.vector = addend == y ? NULL : addend, .access = SELLHIP_READ};
  views[SELLHIP_Y]      = (SellHipVecView){.vector = y, .access = addend == y ? SELLHIP_READ_WRITE : SELLHIP_WRITE};
}

static inline const PetscScalar *SellHipAddendArray(const SellHipVecView views[SELLHIP_PRODUCT_VECTORS])
{
  return views[views[SELLHIP_Y].access == SELLHIP_READ_WRITE ? SELLHIP_Y : SELLHIP_ADDEND].array;
}
