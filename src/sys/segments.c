#define _GNU_SOURCE /* dl_iterate_phdr() */
#include "sys/segments.h"

#include <link.h>
#include <stdint.h>

/* How many of the two addresses lie in the first segment that has any. 0 goes on to the next file. */
static int CountInSegment(struct dl_phdr_info *file, size_t size, void *addresses)
{
  const uintptr_t *const address = addresses;
  int                    count   = 0;

  (void)size;
  for (int i = 0; i < file->dlpi_phnum && !count; i++) {
    const uintptr_t start = file->dlpi_addr + file->dlpi_phdr[i].p_vaddr, bytes = file->dlpi_phdr[i].p_memsz;

    if (file->dlpi_phdr[i].p_type == PT_LOAD) count = (address[0] - start < bytes) + (address[1] - start < bytes);
  }
  return count;
}

bool SellHipShareSegment(void (*first)(void), void (*second)(void))
{
  uintptr_t addresses[] = {(uintptr_t)first, (uintptr_t)second};

  return dl_iterate_phdr(CountInSegment, addresses) == 2;
}
