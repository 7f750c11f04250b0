/* Device memory that outlives a call. Its owner keeps the buffer, never an address, and asks for the address in each
   call that uses it: a buffer that had to spill on a full device moves back then. */
#pragma once

#include "device/types.h"

/* Counted by reference. NULL is a buffer of no bytes. */
typedef struct SellHipBufferData *SellHipBuffer;

/* The contents are undefined. `address`, unless NULL, points to the pointer that SellHipBufferUse() would set. */
SellHipStatus SellHipBufferCreate(size_t bytes, SellHipBuffer *buffer, void *address);
/* A buffer with the contents of a host array. On the cpu device it is that array, which must last while it is used. */
SellHipStatus SellHipBufferFromHost(const void *host, size_t bytes, SellHipBuffer *buffer);
/* SellHipBufferFromHost() for a buffer that may exist already, so that all who share it see the new contents. */
SellHipStatus SellHipBufferRefresh(const void *host, size_t bytes, SellHipBuffer *buffer);

/* Sets the pointer at `address`, which holds until the library returns to the program. */
SellHipStatus SellHipBufferUse(SellHipBuffer buffer, void *address);

SellHipBuffer SellHipBufferShare(SellHipBuffer buffer);
/* Gives up one reference, and sets *buffer to NULL. */
void SellHipBufferRelease(SellHipBuffer *buffer);

#define SellHipBufferCreateArray(count, buffer, array) \
  SellHipBufferCreate((size_t)(count) * sizeof(**(array)), buffer, array)
