#include "bench/input/memory.h"

#include "bench/input/input.h"

#include <float.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

/* In pages. */
typedef struct {
  double mapped, resident, data;
} Usage;

static Usage ReadUsage(void)
{
  Usage usage = {0};
  FILE *file  = fopen("/proc/self/statm", "r");

  if (!file) return usage;
  if (fscanf(file, "%lf %lf %*f %*f %*f %lf", &usage.mapped, &usage.resident, &usage.data) != 3) usage = (Usage){0};
  fclose(file);
  return usage;
}

static double Limit(int resource)
{
  struct rlimit limit;

  return getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY ? INFINITY : (double)limit.rlim_cur;
}

HostMemory HostMemoryLeft(int other_ranks)
{
  const double     page     = (double)sysconf(_SC_PAGESIZE);
  const Usage      usage    = ReadUsage();
  const HostMemory bounds[] = {
      {((double)sysconf(_SC_PHYS_PAGES) / (other_ranks + 1) - usage.resident) * page,
       other_ranks ? "for each rank on this machine" : "on this machine"},
      {Limit(RLIMIT_AS) - usage.mapped * page, "under ulimit -v"},
      {Limit(RLIMIT_DATA) - usage.data * page, "under ulimit -d"},
  };
  HostMemory least = bounds[0];

  for (size_t i = 1; i < PETSC_STATIC_ARRAY_LENGTH(bounds); i++)
    if (bounds[i].bytes < least.bytes) least = bounds[i];
  least.bytes = fmax(least.bytes, 0);
  return least;
}

PetscErrorCode CheckHostMemory(const char subject[], double bytes, int other_ranks)
{
  const HostMemory left = HostMemoryLeft(other_ranks);

  PetscFunctionBeginUser;
  CheckInput(bytes <= left.bytes, "%s is too large: it needs %.3g GB of memory or more, and %.3g GB is left %s",
             subject, fmin(bytes, DBL_MAX) / 1e9, left.bytes / 1e9, left.bound);
  PetscFunctionReturn(PETSC_SUCCESS);
}
