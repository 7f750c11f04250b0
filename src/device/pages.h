/* Zeroed host memory straight from the system. A page takes memory, and time, only when it is first touched. */
#pragma once

#include "device/types.h"

enum { SELLHIP_HUGE_PAGE = 2 << 20 };

/* For a table of which little may be used. */
SellHipStatus SellHipPagesReserve(size_t bytes, void **memory);
/* For an array that will be filled: in huge pages where the system has them, as they take far fewer faults. */
SellHipStatus SellHipPagesAllocate(size_t bytes, void **memory);
/* Asks the same for an array from another allocator, before it is touched. */
void SellHipPagesWillFill(void *memory, size_t bytes);
void SellHipPagesRelease(void *memory, size_t bytes);
