/* One thread that fills a fresh array spends more time on its page faults than on the entries. PETSc allocates and
   fills a matrix's arrays in one call, so we get at them through its allocator, as it does itself for pinned memory. */
#pragma once

#include "sys/sellhipimpl.h"

/* Between these, a large block from PetscMalloc() has its pages already: huge ones if possible, which the spare threads
   have touched. So it is for work that fills all that it allocates. They do not nest, and the second must follow an
   error too. */
PETSC_INTERN void SellHipPrefaultBegin(void);
PETSC_INTERN void SellHipPrefaultEnd(void);
