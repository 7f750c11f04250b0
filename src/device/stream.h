/* Copies that overlap kernels. Kernels run on the work stream, and nothing but events orders the copy stream with it.

   So a copy on the copy stream must first wait for the last work that writes its source or uses its target. That holds
   for memory just allocated too, whose former owner's kernels may still run. And the work stream must wait for the copy
   before its device memory is used or released. The emulator fails, or changes the answer, where a wait is missing. */
#pragma once

#include "device/backend.h"

SellHipStatus SellHipEventCreate(SellHipEvent *event);
/* Sets *event to NULL, which it may be already. The device may have closed. */
void SellHipEventDestroy(SellHipEvent *event);
/* The event passes when all that the stream has been given so far is done. One that was never recorded has passed. */
SellHipStatus SellHipEventRecord(SellHipEvent event, SellHipStream stream);
/* The host waits. */
SellHipStatus SellHipEventWait(SellHipEvent event);
/* What the stream is given from now on waits for the event's latest record. The host goes on. */
SellHipStatus SellHipStreamWait(SellHipStream stream, SellHipEvent event);

/* These take pinned host memory, which stays in use until the stream has passed this point. They accept 0 bytes. */
SellHipStatus SellHipStreamUpload(SellHipStream stream, void *to, const void *from, size_t bytes);
SellHipStatus SellHipStreamDownload(SellHipStream stream, void *to, const void *from, size_t bytes);

/* 0 bytes give NULL, which may be released. */
SellHipStatus SellHipPinnedAllocate(size_t bytes, void **memory);
/* Waits for both streams first. The device may have closed. */
void SellHipPinnedRelease(void *memory);
