#define _GNU_SOURCE /* RTLD_DEFAULT */
#include "mat/impls/dense/tiled/blas.h"

#include <petscblaslapack.h>

#include <dlfcn.h>

/* PETSc has brought its BLAS into the process, so the library need not know which one to link. Returns false if that
   BLAS hides its symbols. */
static bool RunBlas(const SellHipGemm *gemm)
{
  static __typeof__(BLASgemm_) *blas_gemm;
  static __typeof__(BLASgemv_) *blas_gemv;
  static const char *const      letters[] = {"N", "T", "C"};
  const SellHipOperation        of_a = gemm->transposition[SELLHIP_A], of_b = gemm->transposition[SELLHIP_B];
  const PetscScalar            *a = gemm->input[SELLHIP_A], *b = gemm->input[SELLHIP_B];
  const PetscBLASInt            m = gemm->m, n = gemm->n, k = gemm->k, one = 1, ldc = gemm->leading[SELLHIP_C];
  const PetscBLASInt            lda = gemm->leading[SELLHIP_A], ldb = gemm->leading[SELLHIP_B];

  if (!blas_gemm) blas_gemm = dlsym(RTLD_DEFAULT, PetscStringize(BLASgemm_));
  if (!blas_gemv) blas_gemv = dlsym(RTLD_DEFAULT, PetscStringize(BLASgemv_));
  if (!blas_gemm || !blas_gemv) return false;
  if (n == 1 && of_b == SELLHIP_PLAIN)
    blas_gemv(letters[of_a], of_a == SELLHIP_PLAIN ? &m : &k, of_a == SELLHIP_PLAIN ? &k : &m, &gemm->alpha, a, &lda, b,
              &one, &gemm->beta, gemm->output, &one);
  else
    blas_gemm(letters[of_a], letters[of_b], &m, &n, &k, &gemm->alpha, a, &lda, b, &ldb, &gemm->beta, gemm->output,
              &ldc);
  return true;
}

SellHipStatus MatTiledRunGemm(const SellHipGemm *gemm, SellHipDenseOptions options, SellHipDensePlan *plan)
{
  *plan = (SellHipDensePlan){SELLHIP_RUN_BLAS, 1};
  if (SellHipDeviceIsHost() && SellHipGemmHasTerms(gemm) && RunBlas(gemm)) return SELLHIP_OK;
  return SellHipRunGemm(gemm, options, plan);
}
