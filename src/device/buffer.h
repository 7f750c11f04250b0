/* Device memory that outlives a call. Its owner keeps the buffer, never an address, and asks for the address in each
   call that uses it: a buffer that had to spill on a full device moves back then. */
#pragma once

#include "device/types.h"

/* Counted by reference. NULL is a buffer of no bytes. */
typedef struct SellHipBufferData *SellHipBuffer;

/* The contents are undefined. `address`, unless NULL, points to the pointer that SellHipBufferUse() would set. */
SellHipStatus SellHipBufferCreate(size_t bytes, SellHipBuffer *buffer, void *address);
SellHipStatus SellHipBufferCreateCopy(const void *host, size_t bytes, SellHipBuffer *buffer);
/* Sets the pointer at `address`, which holds until the library returns to the program. */
SellHipStatus SellHipBufferUse(SellHipBuffer buffer, void *address);
SellHipBuffer SellHipBufferShare(SellHipBuffer buffer);
/* Gives up one reference, and sets *buffer to NULL. */
void SellHipBufferRelease(SellHipBuffer *buffer);

#define SellHipBufferCreateArray(count, buffer, array) \
  SellHipBufferCreate((size_t)(count) * sizeof(**(array)), buffer, array)
/* Creates the buffer unless it exists, and uses it. */
#define SellHipBufferProvide(count, buffer, array) \
  (*(buffer) ? SellHipBufferUse(*(buffer), array) : SellHipBufferCreateArray(count, buffer, array))

/* The rest is for a buffer that stands for a host array. On the cpu device a new one is that very array. */

/* Gives the buffer, which is created unless it exists, the array's contents. */
SellHipStatus SellHipBufferFromHost(const void *host, size_t bytes, SellHipBuffer *buffer);
/* The same for an array that is about to be written, whose contents do not matter. */
SellHipStatus SellHipBufferForHost(void *host, size_t bytes, SellHipBuffer *buffer);
SellHipStatus SellHipBufferToHost(SellHipBuffer buffer, size_t bytes, void *host);
/* The array has moved here, with the same contents. */
void SellHipBufferFollow(SellHipBuffer buffer, const void *host);
