#include "mat/impls/sell/seq/mirrors.h"

#include "csr/csr.h"
#include "device/memory.h"
#include "csr/kernels.h"
#include "mat/impls/sell/seq/autotune.h"

static bool FitsPattern(const SellHipMatMirrors *mirrors, const SellHipCsrView *host, bool pattern_is_suspect)
{
  const SellHipMatMirror *either = &mirrors->mirror[!SellHipMatMirrorExists(&mirrors->mirror[false])];

  if (!SellHipMatMirrorExists(either) || either->entries != host->entries) return false;
  return !pattern_is_suspect || SellHipHashPatternOnHost(host) == mirrors->pattern_hash;
}

static SellHipStatus LayOut(const SellHipCsrView *pattern, const SellHipSettings *settings, SellHipMatMirror *mirror)
{
  return settings->autotune ? SellHipMatMirrorCreateTuned(pattern, settings, mirror)
                            : SellHipMatMirrorCreate(pattern, settings, mirror);
}

static SellHipStatus LayOutTranspose(const SellHipCsrView *pattern, const SellHipSettings *settings,
                                     SellHipMatMirrors *mirrors)
{
  SellHipIndex *row_start = NULL, *column = NULL;
  SellHipStatus status = SellHipAllocateArray((int64_t)pattern->columns + 1, &row_start);

  if (!status) status = SellHipAllocateArray(pattern->entries, &column);
  if (!status && !mirrors->source) status = SellHipAllocateArray(pattern->entries, &mirrors->source);
  if (!status) status = SellHipDeviceCurrent()->backend->csr->transpose(pattern, row_start, column, mirrors->source);
  if (!status) {
    const SellHipCsrView transpose = {pattern->columns, pattern->rows, pattern->entries, row_start, column, NULL};

    status = LayOut(&transpose, settings, &mirrors->mirror[true]);
  }
  SellHipRelease(row_start);
  SellHipRelease(column);
  return status;
}

static SellHipStatus CreateMirror(SellHipMatMirrors *mirrors, const SellHipCsrView *host,
                                  const SellHipSettings *settings, bool transposed)
{
  SellHipCsrView host_pattern = *host, pattern;
  SellHipStatus  status;

  host_pattern.value = NULL;
  SellHipTry(SellHipCsrStage(&host_pattern, &pattern));
  status = SellHipDeviceCurrent()->backend->csr->hash_pattern(&pattern, &mirrors->pattern_hash);
  if (!status)
    status =
        transposed ? LayOutTranspose(&pattern, settings, mirrors) : LayOut(&pattern, settings, &mirrors->mirror[0]);
  SellHipCsrUnstage(&pattern);
  return status;
}

static SellHipStatus SetValues(SellHipMatMirrors *mirrors, const SellHipScalar *value)
{
  for (int transposed = 0; transposed < 2; transposed++) {
    if (mirrors->has_values[transposed] || !SellHipMatMirrorExists(&mirrors->mirror[transposed])) continue;
    SellHipTry(SellHipMatMirrorSetValues(&mirrors->mirror[transposed], value, transposed ? mirrors->source : NULL));
    mirrors->has_values[transposed] = true;
  }
  return SELLHIP_OK;
}

/* One upload serves both mirrors. */
static SellHipStatus UploadValues(SellHipMatMirrors *mirrors, const SellHipCsrView *host)
{
  const SellHipCsrView host_values = {.entries = host->entries, .value = host->value};
  SellHipCsrView       values;
  SellHipStatus        status;

  SellHipTry(SellHipCsrStage(&host_values, &values));
  status = SetValues(mirrors, values.value);
  SellHipCsrUnstage(&values);
  return status;
}

void SellHipMatMirrorsNoteChange(SellHipMatMirrors *mirrors, const SellHipCsrView *host, bool pattern_is_suspect)
{
  if (!FitsPattern(mirrors, host, pattern_is_suspect)) SellHipMatMirrorsDestroy(mirrors);
  mirrors->has_values[false] = mirrors->has_values[true] = false;
}

SellHipStatus SellHipMatMirrorsUpdate(SellHipMatMirrors *mirrors, const SellHipCsrView *host,
                                      const SellHipScalar *device_value, const SellHipSettings *settings,
                                      bool transposed)
{
  if (!SellHipMatMirrorExists(&mirrors->mirror[transposed]))
    SellHipTry(CreateMirror(mirrors, host, settings, transposed));
  if (mirrors->has_values[transposed]) return SELLHIP_OK;
  return device_value ? SetValues(mirrors, device_value) : UploadValues(mirrors, host);
}

void SellHipMatMirrorsDestroy(SellHipMatMirrors *mirrors)
{
  SellHipMatMirrorDestroy(&mirrors->mirror[false]);
  SellHipMatMirrorDestroy(&mirrors->mirror[true]);
  SellHipRelease(mirrors->source);
  *mirrors = (SellHipMatMirrors){0};
}
