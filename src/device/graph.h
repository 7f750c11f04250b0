/* A fixed sequence of small kernels, launched for the price of one. A graph means "call this body". A GPU calls it
   once, to record its kernels, copies and zeroings with their arguments, and replays those; the cpu device just calls it.

   So the body must do the same each time, at the same addresses, and its context must last as long as the graph. It
   may not allocate, transfer, wait, use events or graphs, or call a vendor's library: all but the cpu device refuse. */
#pragma once

#include "device/backend.h"

typedef struct SellHipGraphData *SellHipGraph;

/* Changes nothing in device memory. After a failure *graph is NULL, and the device works as before. */
SellHipStatus SellHipGraphCapture(SellHipGraphBody *body, void *context, SellHipGraph *graph);
/* On the work stream. The counter of launches counts each of its kernels. */
SellHipStatus SellHipGraphLaunch(SellHipGraph graph);
/* Waits for the work stream, and sets *graph to NULL, which it may be already. The device may have closed. */
void SellHipGraphDestroy(SellHipGraph *graph);
