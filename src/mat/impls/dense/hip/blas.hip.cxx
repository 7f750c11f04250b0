#include "mat/impls/dense/hip/blas.h"

#include "device/hip/runtime.h"

#include <dlfcn.h>
#include <string>

namespace sellhip {
namespace {

// The two libraries differ in their names, and in the number from which they count the transpositions.
#if defined(SELLHIP_EMULATOR)
constexpr char prefix[] = "", suffix[] = "";
constexpr int  first_transposition = 0;
#elif defined(__CUDACC__)
constexpr char        prefix[] = "cublas", suffix[] = "_v2";
constexpr int         first_transposition = 0;
#else
constexpr char prefix[] = "hipblas", suffix[] = "";
constexpr int  first_transposition = 111;
#endif

#if defined(SELLHIP_COMPLEX)
constexpr const char *gemm_name = sizeof(Real) == 8 ? "Zgemm" : "Cgemm";
#else
constexpr const char *gemm_name           = sizeof(Real) == 8 ? "Dgemm" : "Sgemm";
#endif

void *library, *handle;

// The library of the runtime's own generation: another would bring a second runtime with it.
std::string library_name()
{
#if defined(SELLHIP_EMULATOR)
  fail(SELLHIP_UNAVAILABLE, "%s", "the emulator has none");
#elif defined(__CUDACC__)
  return "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
#else
  return "libhipblas.so." + std::to_string(HIP_VERSION_MAJOR > 5 ? HIP_VERSION_MAJOR - 4 : HIP_VERSION_MINOR > 5);
#endif
}

template <class... Arguments>
void call(const char *name, Arguments... arguments)
{
  void *const function = dlsym(library, (prefix + std::string(name) + suffix).c_str());
  if (!function) fail(SELLHIP_UNAVAILABLE, "%s", dlerror());
  const int status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  if (status == 0) return;
  (void)hipGetLastError();
  fail(SELLHIP_DEVICE_FAILURE, "The vendor's %s%s failed with status %d; -mat_densetiled_vendor_blas never avoids it",
       prefix, name, status);
}

void close_vendor_blas()
{
  (void)entry<call<void *>>("Destroy", std::exchange(handle, nullptr));
}

} // namespace

void open_vendor_blas()
{
  refuse_in_graph("call the vendor's BLAS");
  if (handle) return;
  if (!library) library = dlopen(library_name().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(SELLHIP_UNAVAILABLE, "%s", dlerror());
  call("Create", &handle);
  on_close(close_vendor_blas);
  call("SetStream", handle, stream());
#if !defined(__CUDACC__)
  call("SetAtomicsMode", handle, 0); // before ROCm 7 they are allowed, and the bits vary from run to run
#endif
}

void vendor_gemm(const SellHipGemm *gemm)
{
  open_vendor_blas();
  call(gemm_name, handle, first_transposition + int(gemm->transposition[SELLHIP_A]),
       first_transposition + int(gemm->transposition[SELLHIP_B]), gemm->m, gemm->n, gemm->k, &gemm->alpha,
       gemm->input[SELLHIP_A], gemm->leading[SELLHIP_A], gemm->input[SELLHIP_B], gemm->leading[SELLHIP_B], &gemm->beta,
       gemm->output, gemm->leading[SELLHIP_C]);
  services().counters->launches++;
}

} // namespace sellhip
