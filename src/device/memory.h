/* Device memory for the length of a call; device/buffer.h keeps it longer. Released blocks wait in a pool, since the
   vendors' allocators are slow and wait for the device. All kernels are on one stream, so a block may be released as
   soon as its last use has been launched. */
#pragma once

#include "device/device.h"

typedef struct {
  bool    pool;
  size_t  limit;           /* bytes that may be held at once; 0 for what the device has */
  int64_t fail_allocation; /* the allocation with this number, counted from 1, fails; 0 for none */

  /* While this is set, a block that the device refuses spills: it is made of the host's memory, which kernels reach
     slowly, and this is told why. */
  void (*on_spill)(const char *cause);
  bool may_fail;      /* for memory that its user can do without, which never spills */
  bool keeps_spilled; /* SellHipUnspill() does nothing meanwhile */
} SellHipMemoryPolicy;

SellHipMemoryPolicy *SellHipMemoryGetPolicy(void);

/* The contents are undefined. 0 bytes give NULL, which may be released. */
SellHipStatus SellHipAllocate(size_t bytes, void **memory);
void          SellHipRelease(void *memory);
/* For the buffer types alone. If the block at *memory has spilled, moves it to the device. It stays as it is after a failure. */
SellHipStatus SellHipUnspill(void **memory);
/* What could still be allocated, the pool included. */
SellHipStatus SellHipMemoryAvailable(size_t *bytes);
/* Hands the pool's blocks back to the device. */
void SellHipMemoryTrim(void);

#define SellHipAllocateArray(count, array) SellHipAllocate((size_t)(count) * sizeof(**(array)), (void **)(array))
