#include "mat/impls/sell/seq/copies.h"

#include "csr/permute.h"
#include "device/bulk.h"
#include "device/memory.h"
#include "mat/impls/sell/seq/autotune.h"

static uint64_t latest_id;

static bool HasMirror(const SellHipCopies *copies, bool transposed)
{
  return SellHipMatMirrorExists(&copies->mirror[transposed]);
}

static void WatchCsr(SellHipCopies *copies, SellHipCsr *matrix)
{
  if (copies->csr) copies->csr->weak_reference = NULL;
  copies->csr            = matrix;
  copies->csr_is_current = false;
  if (!matrix) return;
  if (matrix->weak_reference) *matrix->weak_reference = NULL;
  matrix->weak_reference = &copies->csr;
  matrix->has_mirror     = HasMirror(copies, false);
}

void SellHipCopiesDropMirrors(SellHipCopies *copies)
{
  for (int transposed = 0; transposed < 2; transposed++) {
    SellHipMatMirrorDestroy(&copies->mirror[transposed]);
    copies->mirror_is_current[transposed] = false;
  }
}

void SellHipCopiesDestroy(SellHipCopies *copies)
{
  WatchCsr(copies, NULL);
  SellHipCopiesDropMirrors(copies);
  SellHipSortedPatternDestroy(&copies->sorted);
  *copies = (SellHipCopies){0};
}

/* A CSR that was made on the device is hashed only when there is a need. */
static SellHipStatus LearnHash(SellHipCopies *copies)
{
  SellHipCsrSurvey survey;

  if (copies->has_hash || !copies->csr) return SELLHIP_OK;
  SellHipTry(SellHipCsrTakeSurvey(copies->csr, &survey));
  copies->hash     = survey.hash;
  copies->has_hash = true;
  return SELLHIP_OK;
}

static bool KeepsPattern(const SellHipCopies *copies, const SellHipCsrView *host, SellHipChange change)
{
  const SellHipCsrView *old = &copies->host;

  if (!copies->pattern_id || old->rows != host->rows || old->columns != host->columns || old->entries != host->entries)
    return false;
  return change != SELLHIP_ANY_CHANGE || (copies->has_hash && SellHipHashPatternOnHost(host) == copies->hash);
}

void SellHipCopiesNoteChange(SellHipCopies *copies, const SellHipCsrView *host, SellHipChange change)
{
  if (!KeepsPattern(copies, host, change)) {
    SellHipCopiesDestroy(copies);
    copies->pattern_id = ++latest_id;
    change             = SELLHIP_ANY_CHANGE;
  }
  copies->host = *host;
  if (copies->csr) SellHipCsrFollow(copies->csr, host);
  if (change == SELLHIP_UNCHANGED) return;
  copies->values_id      = ++latest_id;
  copies->csr_is_current = copies->mirror_is_current[false] = copies->mirror_is_current[true] = false;
}

void SellHipCopiesAdopt(SellHipCopies *copies, SellHipCsr *matrix)
{
  WatchCsr(copies, matrix);
  copies->csr_is_current = true;
}

/* On the cpu device nothing is cheaper than the host's own arrays. */
static bool PrefersMirror(void)
{
  return !SellHipDeviceIsHost();
}

void SellHipCopiesEmptyMirrors(SellHipCopies *copies)
{
  if (!copies->csr || !copies->csr_is_current || !PrefersMirror()) return;
  for (int transposed = 0; transposed < 2; transposed++) {
    SellHipBufferRelease(&copies->mirror[transposed].value);
    copies->mirror_is_current[transposed] = false;
  }
}

void SellHipCopiesEmptyCsr(SellHipCopies *copies)
{
  if (copies->csr) SellHipBufferRelease(&copies->csr->value);
  copies->csr_is_current = false;
}

SellHipStatus SellHipCopiesGetCsr(SellHipCopies *copies, SellHipCsr **matrix)
{
  SellHipStatus status;

  *matrix = SellHipCsrShare(copies->csr);
  if (*matrix) return SELLHIP_OK;
  if (HasMirror(copies, false) && PrefersMirror()) status = SellHipMatMirrorGetPattern(&copies->mirror[false], matrix);
  else if (copies->sorted.place) status = SellHipCsrCreateCopy(&copies->sorted.pattern, matrix);
  else {
    status           = SellHipCsrUploadPattern(&copies->host, &copies->hash, &copies->sorted, matrix);
    copies->has_hash = copies->has_hash || !status;
  }
  if (status) SellHipCsrRelease(matrix);
  WatchCsr(copies, *matrix);
  return status;
}

static SellHipStatus GiveMirrorsValues(SellHipCopies *copies, SellHipBuffer value)
{
  for (int transposed = 0; transposed < 2; transposed++) {
    if (copies->mirror_is_current[transposed] || !HasMirror(copies, transposed)) continue;
    SellHipTry(SellHipMatMirrorSetValues(&copies->mirror[transposed], value));
    copies->mirror_is_current[transposed] = true;
  }
  return SELLHIP_OK;
}

/* The mirrors take what is uploaded at once, since it may not be kept. */
static SellHipStatus FetchValues(SellHipCopies *copies, SellHipBuffer *value)
{
  for (int transposed = 0; transposed < 2 && PrefersMirror(); transposed++)
    if (copies->mirror_is_current[transposed]) return SellHipMatMirrorGetValues(&copies->mirror[transposed], value);
  SellHipTry(SellHipCsrUploadValues(&copies->host, &copies->sorted, value));
  return PrefersMirror() ? GiveMirrorsValues(copies, *value) : SELLHIP_OK;
}

SellHipStatus SellHipCopiesGetValues(SellHipCopies *copies, SellHipBuffer *value)
{
  SellHipStatus status = SELLHIP_OK;

  *value = NULL;
  if (!copies->csr) status = FetchValues(copies, value);
  else {
    if (!copies->csr_is_current) status = FetchValues(copies, &copies->csr->value);
    copies->csr_is_current = !status;
    *value                 = SellHipBufferShare(copies->csr->value);
  }
  if (status) SellHipBufferRelease(value);
  return status;
}

/* Whether the next to ask for the values will upload the host's array as it is. */
static bool WillUploadValues(const SellHipCopies *copies)
{
  return !copies->csr_is_current && !copies->mirror_is_current[false] && !copies->mirror_is_current[true] &&
         !copies->sorted.place;
}

static SellHipStatus CreateMirror(SellHipCopies *copies, const SellHipSettings *settings, bool transposed)
{
  SellHipMatMirror *const mirror    = &copies->mirror[transposed];
  SellHipTranspose        transpose = {0};
  SellHipCsr             *pattern   = NULL;
  SellHipStatus           status    = SellHipCopiesGetCsr(copies, &pattern);

  /* Planning a layout mostly waits for the device. Tuning would keep the threads waiting for long. */
  if (!status && WillUploadValues(copies) && !settings->autotune)
    SellHipBulkGiveHeadStart(copies->host.value, (size_t)copies->host.entries * sizeof(SellHipScalar));
  if (!status) status = LearnHash(copies);
  if (!status && transposed) status = SellHipTransposeCreate(pattern, &transpose);
  if (!status)
    status = (settings->autotune ? SellHipMatMirrorCreateTuned
                                 : SellHipMatMirrorCreate)(transposed ? transpose.matrix : pattern, settings, mirror);
  if (!status) {
    mirror->source      = SellHipBufferShare(transpose.source);
    pattern->has_mirror = HasMirror(copies, false);
  }
  SellHipTransposeDestroy(&transpose);
  SellHipCsrRelease(&pattern);
  return status;
}

SellHipStatus SellHipCopiesUpdateMirror(SellHipCopies *copies, const SellHipSettings *settings, bool transposed)
{
  SellHipBuffer value  = NULL;
  SellHipStatus status = SELLHIP_OK;

  if (copies->mirror_is_current[transposed]) return SELLHIP_OK;
  if (!HasMirror(copies, transposed)) status = CreateMirror(copies, settings, transposed);
  if (!status) status = SellHipCopiesGetValues(copies, &value);
  SellHipBulkStop();
  if (!status) status = GiveMirrorsValues(copies, value);
  SellHipBufferRelease(&value);
  return status;
}
