/* A CSR matrix where the device can read it: a copy, or on the cpu device the host's own arrays. */
#pragma once

#include "device/types.h"

/* Arrays that are NULL on the host stay NULL. */
SellHipStatus SellHipCsrStage(const SellHipCsrView *host, SellHipCsrView *device);
void          SellHipCsrUnstage(SellHipCsrView *device);
