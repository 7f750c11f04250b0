/* The back end inside the main library, whose device memory is the host's. */
#pragma once

#include "device/backend.h"

extern const SellHipBackend SellHipCpuBackend;
