#include "sys/hash.h"

#include "device/bulk.h"

#include <string.h>

static uint64_t Mix(uint64_t word, uint64_t position)
{
  word += position * 0x9e3779b97f4a7c15u;
  word = (word ^ word >> 32) * 0xd6e8feb86659fd93u;
  word = (word ^ word >> 32) * 0xd6e8feb86659fd93u;
  return word ^ word >> 32;
}

static uint64_t SumWords(const void *array, int64_t first, int64_t end)
{
  uint64_t sum = 0, word;

  for (int64_t i = first; i < end; i++) {
    memcpy(&word, (const char *)array + (size_t)i * sizeof(word), sizeof(word));
    sum += Mix(word, (uint64_t)i);
  }
  return sum;
}

uint64_t SellHipHash(uint64_t earlier, const void *array, size_t bytes)
{
  const size_t words = bytes / sizeof(uint64_t), rest = bytes % sizeof(uint64_t);
  uint64_t     tail = 0;

  if (rest) memcpy(&tail, (const char *)array + bytes - rest, rest);
  return Mix(earlier, bytes + 1) + Mix(tail, words) + SellHipBulkSum(SumWords, array, (int64_t)words);
}
