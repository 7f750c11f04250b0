/* Whether an input fits in the host's memory, asked before any of it is allocated. */
#pragma once

#include "sys/versions.h"

typedef struct {
  double      bytes;
  const char *bound; /* what sets them, for messages */
} HostMemory;

/* `other_ranks` are those on the same machine, which each take as much. */
HostMemory HostMemoryLeft(int other_ranks);
/* Refuses the input that `subject` names, with both amounts, if `bytes` are more than is left. */
PetscErrorCode CheckHostMemory(const char subject[], double bytes, int other_ranks);
