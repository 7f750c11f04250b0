#include "mat/impls/dense/plan.h"

#include "device/device.h"

#include <stdio.h>

/* What is known of the open device. */
static struct {
  const SellHipBackend *backend;
  SellHipDenseLimits    limits;
  enum { UNTRIED, PRESENT, ABSENT } vendor_blas;
} known;

static const SellHipDenseKernels *Kernels(void)
{
  return SellHipDeviceCurrent()->backend->dense;
}

static SellHipStatus LearnLimits(void)
{
  if (known.backend == SellHipDeviceCurrent()->backend) return SELLHIP_OK;
  SellHipTry(Kernels()->describe(&known.limits));
  known.backend     = SellHipDeviceCurrent()->backend;
  known.vendor_blas = UNTRIED;
  return SELLHIP_OK;
}

static SellHipTiling Tiling(int profile)
{
  return SellHipTilingOf(SellHipProfiles[profile], SellHipDeviceCurrent()->properties.wave_size);
}

static bool Fits(int profile)
{
  return Tiling(profile).shared_bytes <= known.limits.shared_bytes;
}

static int64_t CountTiles(const SellHipContraction *product, int profile)
{
  const SellHipTiling tiling = Tiling(profile);

  return SellHipCeilDiv(product->m.size, tiling.block_m) * SellHipCeilDiv(product->n.size, tiling.block_n) *
         product->batch.size;
}

static bool NeedsMap(const SellHipContraction *product)
{
  return product->m.count > 1 || product->n.count > 1 || product->k.count > 1 || product->batch.count > 1;
}

/* The area of c that the busiest multiprocessor computes, its tiles' overhang included. */
static double LongestShare(const SellHipContraction *product, int profile)
{
  const SellHipTiling tiling = Tiling(profile);

  return (double)SellHipCeilDiv(CountTiles(product, profile), SellHipDeviceCurrent()->properties.multiprocessors) *
         tiling.block_m * tiling.block_n;
}

static int ChooseMethod(const SellHipContraction *product)
{
  const int  m = product->m.size, n = product->n.size, k = product->k.size;
  const bool long_sums = k >= 256 && !NeedsMap(product), a_along_k = product->k.stride[SELLHIP_A][0] == 1;

  if ((int64_t)m * n <= 32 && k <= 64) return SELLHIP_RUN_UNTILED;
  if (n <= 32 && long_sums && (m <= 32 || a_along_k))
    return m > 16 && n > 16 && Fits(SELLHIP_PROFILE_DOT32) ? SELLHIP_PROFILE_DOT32 : SELLHIP_PROFILE_DOT16;
  if (m <= 32 && n <= 32) return SELLHIP_PROFILE_SMALL;
  if (n <= 8) return SELLHIP_PROFILE_TALL8;
  if (n <= 32) return SELLHIP_PROFILE_TALL32;
  if (NeedsMap(product) || !Fits(SELLHIP_PROFILE_MEDIUM)) return SELLHIP_PROFILE_MAPPED;
  if (long_sums && Fits(SELLHIP_PROFILE_DOT32) &&
      2 * CountTiles(product, SELLHIP_PROFILE_MEDIUM) <= SellHipDeviceCurrent()->properties.multiprocessors)
    return SELLHIP_PROFILE_DOT32;
  /* Large tiles read half as much, but take longer to start and to store. */
  if (k >= 256 && Fits(SELLHIP_PROFILE_LARGE) &&
      LongestShare(product, SELLHIP_PROFILE_LARGE) <= 1.03 * LongestShare(product, SELLHIP_PROFILE_MEDIUM))
    return SELLHIP_PROFILE_LARGE;
  return SELLHIP_PROFILE_MEDIUM;
}

/* As many as fill the device once, while each keeps enough of k to pay for its copy of c. */
static int ChooseSplits(const SellHipContraction *product, int profile)
{
  const int64_t room = (int64_t)SellHipDeviceCurrent()->properties.multiprocessors * SellHipProfiles[profile].blocks;

  return (int)SellHipMax(1, SellHipMin(room / CountTiles(product, profile), product->k.size / 128));
}

static void ExchangeInputs(SellHipContraction *product)
{
  const SellHipContraction old      = *product;
  SellHipIndexGroup *const groups[] = {&product->m, &product->n, &product->k, &product->batch};

  product->m = old.n;
  product->n = old.m;
  for (int i = 0; i < 2; i++) {
    product->input[i]     = old.input[1 - i];
    product->conjugate[i] = old.conjugate[1 - i];
  }
  for (int g = 0; g < 4; g++) {
    for (int i = 0; i < groups[g]->count; i++) {
      const int64_t stride = groups[g]->stride[SELLHIP_A][i];

      groups[g]->stride[SELLHIP_A][i] = groups[g]->stride[SELLHIP_B][i];
      groups[g]->stride[SELLHIP_B][i] = stride;
    }
  }
}

/* The thin profiles are tall and not wide, and all store best along m. */
static bool SuitsExchange(const SellHipContraction *product)
{
  const int m = product->m.size, n = product->n.size;

  if ((m <= 32) != (n <= 32)) return m < n;
  return n > 1 && product->n.stride[SELLHIP_C][0] < product->m.stride[SELLHIP_C][0];
}

static SellHipStatus CheckProfile(const SellHipContraction *product, int profile)
{
  const char *name = SellHipProfiles[profile].name;

  if (NeedsMap(product) && !SellHipProfiles[profile].mapped)
    return SellHipFail(SELLHIP_UNAVAILABLE,
                       "The profile %s has no index map, which this contraction needs: use mapped or auto", name);
  if (!Fits(profile))
    return SellHipFail(SELLHIP_UNAVAILABLE,
                       "The profile %s needs %zu bytes of shared memory, and this device has %zu: use another, or auto",
                       name, Tiling(profile).shared_bytes, known.limits.shared_bytes);
  return SELLHIP_OK;
}

SellHipStatus SellHipRunContraction(SellHipContraction *product, int profile, SellHipDensePlan *plan)
{
  *plan = (SellHipDensePlan){SELLHIP_RUN_NOTHING, 1};
  if (!product->m.size || !product->n.size || !product->batch.size) return SELLHIP_OK;
  /* As in the BLAS, an alpha of 0 leaves a and b unread, and an empty sum is 0 whatever alpha is. */
  if (product->alpha == 0 || !product->k.size) {
    product->k     = (SellHipIndexGroup){.count = 1};
    product->alpha = 0;
  }
  if (profile == SELLHIP_PROFILE_AUTO && SuitsExchange(product)) ExchangeInputs(product);
  if (!Kernels()->contract) plan->method = SELLHIP_RUN_UNTILED;
  else {
    SellHipTry(LearnLimits());
    plan->method = profile == SELLHIP_PROFILE_AUTO ? ChooseMethod(product) : profile;
  }
  if (plan->method == SELLHIP_RUN_UNTILED) return Kernels()->contract_untiled(product);
  SellHipTry(CheckProfile(product, plan->method));
  plan->splits = ChooseSplits(product, plan->method);
  return Kernels()->contract(product, plan->method, plan->splits);
}

static SellHipIndexGroup OneIndex(int extent, int64_t stride_a, int64_t stride_b, int64_t stride_c)
{
  return (SellHipIndexGroup){1, extent, {extent}, {{stride_a}, {stride_b}, {stride_c}}};
}

static SellHipContraction AsContraction(const SellHipGemm *gemm)
{
  const SellHipOperation a = gemm->transposition[SELLHIP_A], b = gemm->transposition[SELLHIP_B];
  const int              lda = gemm->leading[SELLHIP_A], ldb = gemm->leading[SELLHIP_B];

  return (SellHipContraction){
      .m         = OneIndex(gemm->m, a == SELLHIP_PLAIN ? 1 : lda, 0, 1),
      .n         = OneIndex(gemm->n, 0, b == SELLHIP_PLAIN ? ldb : 1, gemm->leading[SELLHIP_C]),
      .k         = OneIndex(gemm->k, a == SELLHIP_PLAIN ? lda : 1, b == SELLHIP_PLAIN ? 1 : ldb, 0),
      .batch     = OneIndex(1, 0, 0, 0),
      .input     = {gemm->input[SELLHIP_A], gemm->input[SELLHIP_B]},
      .output    = gemm->output,
      .alpha     = gemm->alpha,
      .beta      = gemm->beta,
      .conjugate = {a == SELLHIP_HERMITIAN_TRANSPOSE, b == SELLHIP_HERMITIAN_TRANSPOSE},
  };
}

/* The shapes that are bound by arithmetic, and large enough to repay loading the library. See docs/dense.md. */
static bool VendorIsAhead(const SellHipGemm *gemm)
{
  return gemm->m > 32 && gemm->n > 32 && gemm->k > 32 && (double)gemm->m * gemm->n * gemm->k >= 1e8;
}

static SellHipStatus ChooseVendor(const SellHipGemm *gemm, SellHipDenseOptions options, bool *chosen)
{
  const bool required = options.vendor == SELLHIP_VENDOR_ALWAYS;

  *chosen = required ||
            (options.vendor == SELLHIP_VENDOR_AUTO && options.profile == SELLHIP_PROFILE_AUTO && VendorIsAhead(gemm));
  if (!*chosen) return SELLHIP_OK;
  SellHipTry(LearnLimits());
  if (known.vendor_blas == UNTRIED || required) known.vendor_blas = Kernels()->open_vendor_blas() ? ABSENT : PRESENT;
  *chosen = known.vendor_blas == PRESENT;
  if (required && !*chosen) {
    char cause[512];

    snprintf(cause, sizeof(cause), "%.500s", SellHipLastFailure());
    return SellHipFail(SELLHIP_UNAVAILABLE,
                       "-mat_densetiled_vendor_blas always needs cuBLAS or hipBLAS (%s): install it, or use auto",
                       cause);
  }
  return SELLHIP_OK;
}

SellHipStatus SellHipRunGemm(const SellHipGemm *gemm, SellHipDenseOptions options, SellHipDensePlan *plan)
{
  SellHipContraction product = AsContraction(gemm);
  bool               vendor  = false;

  *plan = (SellHipDensePlan){SELLHIP_RUN_VENDOR, 1};
  if (SellHipGemmHasTerms(gemm) && Kernels()->vendor_gemm) SellHipTry(ChooseVendor(gemm, options, &vendor));
  if (vendor) return Kernels()->vendor_gemm(gemm);
  return SellHipRunContraction(&product, options.profile, plan);
}

const char *SellHipDensePlanText(SellHipDensePlan plan)
{
  static char text[128];
  int         length;

  switch (plan.method) {
  case SELLHIP_RUN_NOTHING:
    return "none";
  case SELLHIP_RUN_UNTILED:
    return Kernels()->contract ? "a thread to each entry" : "host loops";
  case SELLHIP_RUN_VENDOR:
    return "the vendor's BLAS";
  case SELLHIP_RUN_BLAS:
    return "PETSc's BLAS";
  default:
    length = snprintf(text, sizeof(text), "profile %s, %s matrix instructions", SellHipProfiles[plan.method].name,
                      SellHipProfiles[plan.method].matrix && known.limits.matrix_instructions ? "with" : "without");
    if (plan.splits > 1) snprintf(text + length, sizeof(text) - (size_t)length, ", k split %d ways", plan.splits);
    return text;
  }
}
