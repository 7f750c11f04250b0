/* The runtime of the cpu device, whose memory is the host's. */
#pragma once

#include "device/backend.h"

extern const SellHipRuntime SellHipCpuRuntime;
