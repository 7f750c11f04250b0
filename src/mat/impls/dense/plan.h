/* Chooses how a dense product runs, and runs it. */
#pragma once

#include "mat/impls/dense/kernels.h"
#include "mat/impls/dense/profiles.h"

/* Besides the numbers of the profiles. */
enum {
  SELLHIP_PROFILE_AUTO = -1,
  SELLHIP_RUN_NOTHING  = -2,
  SELLHIP_RUN_UNTILED  = -3,
  SELLHIP_RUN_VENDOR   = -4,
  SELLHIP_RUN_BLAS     = -5
};

typedef enum { SELLHIP_VENDOR_AUTO, SELLHIP_VENDOR_ALWAYS, SELLHIP_VENDOR_NEVER } SellHipVendorUse;

typedef struct {
  int              profile;
  SellHipVendorUse vendor;
} SellHipDenseOptions;

typedef struct {
  int method; /* a profile, or one of SELLHIP_RUN_... */
  int splits;
} SellHipDensePlan;

static inline bool SellHipGemmHasTerms(const SellHipGemm *gemm)
{
  return gemm->m && gemm->n && gemm->k && gemm->alpha != 0;
}

/* These take arrays on the open device, and accept empty products. They report what they ran in `plan`, and a failure
   as a status, so that the caller can first hand its arrays back. */
SellHipStatus SellHipRunContraction(SellHipContraction *product, int profile, SellHipDensePlan *plan);
SellHipStatus SellHipRunGemm(const SellHipGemm *gemm, SellHipDenseOptions options, SellHipDensePlan *plan);

/* A phrase such as "profile dot32, k split 396 ways", which lasts until the next call. */
const char *SellHipDensePlanText(SellHipDensePlan plan);
