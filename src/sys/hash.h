/* Tells an array on the host from another, but for one chance in 2^64. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `earlier` is the hash of what came before the array, or 0. */
uint64_t SellHipHash(uint64_t earlier, const void *array, size_t bytes);
