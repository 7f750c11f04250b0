// HIP's names for whichever compiler reads the kernel source. This is the one header that maps HIP onto CUDA: HIP's own
// NVIDIA headers do not compile with recent CUDA. It keeps to what ROCm 5.2 to 7 share.
#pragma once

#if defined(SELLHIP_EMULATOR)
  #include "device/emulator/hip_runtime.h"
#elif defined(__CUDACC__)
  #include <cuda_runtime.h>
  #include <cusparse.h>

  #define hipDeviceProp_t                 cudaDeviceProp
  #define hipDeviceSynchronize            cudaDeviceSynchronize
  #define hipError_t                      cudaError_t
  #define hipErrorOutOfMemory             cudaErrorMemoryAllocation
  #define hipEvent_t                      cudaEvent_t
  #define hipEventCreateWithFlags         cudaEventCreateWithFlags
  #define hipEventDestroy                 cudaEventDestroy
  #define hipEventDisableTiming           cudaEventDisableTiming
  #define hipEventRecord                  cudaEventRecord
  #define hipEventSynchronize             cudaEventSynchronize
  #define hipFree                         cudaFree
  #define hipFuncAttributes               cudaFuncAttributes
  #define hipFuncGetAttributes            cudaFuncGetAttributes
  #define hipGetDevice                    cudaGetDevice
  #define hipGetDeviceCount               cudaGetDeviceCount
  #define hipGetDeviceProperties          cudaGetDeviceProperties
  #define hipGetErrorString               cudaGetErrorString
  #define hipGetLastError                 cudaGetLastError
  #define hipGraph_t                      cudaGraph_t
  #define hipGraphDestroy                 cudaGraphDestroy
  #define hipGraphExec_t                  cudaGraphExec_t
  #define hipGraphExecDestroy             cudaGraphExecDestroy
  #define hipGraphGetNodes                cudaGraphGetNodes
  #define hipGraphInstantiateWithFlags    cudaGraphInstantiateWithFlags
  #define hipGraphLaunch                  cudaGraphLaunch
  #define hipHostFree                     cudaFreeHost
  #define hipHostMalloc                   cudaHostAlloc
  #define hipHostMallocCoherent           0
  #define hipHostMallocMapped             cudaHostAllocMapped
  #define hipHostRegister                 cudaHostRegister
  #define hipHostRegisterDefault          cudaHostRegisterDefault
  #define hipHostUnregister               cudaHostUnregister
  #define hipMalloc                       cudaMalloc
  #define hipMemcpy2DAsync                cudaMemcpy2DAsync
  #define hipMemcpyAsync                  cudaMemcpyAsync
  #define hipMemcpyDeviceToDevice         cudaMemcpyDeviceToDevice
  #define hipMemcpyDeviceToHost           cudaMemcpyDeviceToHost
  #define hipMemcpyHostToDevice           cudaMemcpyHostToDevice
  #define hipMemGetInfo                   cudaMemGetInfo
  #define hipMemsetAsync                  cudaMemsetAsync
  #define hipPointerAttribute_t           cudaPointerAttributes
  #define hipPointerGetAttributes         cudaPointerGetAttributes
  #define hipSetDevice                    cudaSetDevice
  #define hipStream_t                     cudaStream_t
  #define hipStreamBeginCapture           cudaStreamBeginCapture
  #define hipStreamCaptureModeThreadLocal cudaStreamCaptureModeThreadLocal
  #define hipStreamCreateWithFlags        cudaStreamCreateWithFlags
  #define hipStreamDestroy                cudaStreamDestroy
  #define hipStreamEndCapture             cudaStreamEndCapture
  #define hipStreamNonBlocking            cudaStreamNonBlocking
  #define hipStreamSynchronize            cudaStreamSynchronize
  #define hipStreamWaitEvent              cudaStreamWaitEvent
  #define hipSuccess                      cudaSuccess

  #define HIP_C_32F CUDA_C_32F
  #define HIP_C_64F CUDA_C_64F
  #define HIP_R_32F CUDA_R_32F
  #define HIP_R_64F CUDA_R_64F

  #define HIPSPARSE_INDEX_32I                     CUSPARSE_INDEX_32I
  #define HIPSPARSE_INDEX_64I                     CUSPARSE_INDEX_64I
  #define HIPSPARSE_INDEX_BASE_ZERO               CUSPARSE_INDEX_BASE_ZERO
  #define HIPSPARSE_OPERATION_NON_TRANSPOSE       CUSPARSE_OPERATION_NON_TRANSPOSE
  #define HIPSPARSE_SPMV_CSR_ALG1                 CUSPARSE_SPMV_CSR_ALG1
  #define HIPSPARSE_SPMV_CSR_ALG2                 CUSPARSE_SPMV_CSR_ALG2
  #define HIPSPARSE_STATUS_ALLOC_FAILED           CUSPARSE_STATUS_ALLOC_FAILED
  #define HIPSPARSE_STATUS_SUCCESS                CUSPARSE_STATUS_SUCCESS
  #define hipsparseCreate                         cusparseCreate
  #define hipsparseCreateCsr                      cusparseCreateCsr
  #define hipsparseCreateDnVec                    cusparseCreateDnVec
  #define hipsparseDestroy                        cusparseDestroy
  #define hipsparseDestroyDnVec                   cusparseDestroyDnVec
  #define hipsparseDestroySpMat                   cusparseDestroySpMat
  #define hipsparseDnVecDescr_t                   cusparseDnVecDescr_t
  #define hipsparseHandle_t                       cusparseHandle_t
  #define hipsparseSetStream                      cusparseSetStream
  #define hipsparseSpMatDescr_t                   cusparseSpMatDescr_t
  #define hipsparseSpMV                           cusparseSpMV
  #define hipsparseSpMV_bufferSize                cusparseSpMV_bufferSize
  #define hipsparseSpMV_preprocess                cusparseSpMV_preprocess
  #define hipsparseSpMVAlg_t                      cusparseSpMVAlg_t
  #define hipsparseStatus_t                       cusparseStatus_t

  // Triangular solves
  #define HIPSPARSE_DIAG_TYPE_NON_UNIT            CUSPARSE_DIAG_TYPE_NON_UNIT
  #define HIPSPARSE_DIAG_TYPE_UNIT                CUSPARSE_DIAG_TYPE_UNIT
  #define HIPSPARSE_FILL_MODE_LOWER               CUSPARSE_FILL_MODE_LOWER
  #define HIPSPARSE_FILL_MODE_UPPER               CUSPARSE_FILL_MODE_UPPER
  #define HIPSPARSE_OPERATION_TRANSPOSE           CUSPARSE_OPERATION_TRANSPOSE
  #define HIPSPARSE_SPMAT_DIAG_TYPE               CUSPARSE_SPMAT_DIAG_TYPE
  #define HIPSPARSE_SPMAT_FILL_MODE               CUSPARSE_SPMAT_FILL_MODE
  #define HIPSPARSE_SPSV_ALG_DEFAULT              CUSPARSE_SPSV_ALG_DEFAULT
  #define hipsparseDnVecSetValues                 cusparseDnVecSetValues
  #define hipsparseOperation_t                    cusparseOperation_t
  #define hipsparseSpMatSetAttribute              cusparseSpMatSetAttribute
  #define hipsparseSpSV_analysis                  cusparseSpSV_analysis
  #define hipsparseSpSV_bufferSize                cusparseSpSV_bufferSize
  #define hipsparseSpSV_createDescr               cusparseSpSV_createDescr
  #define hipsparseSpSV_destroyDescr              cusparseSpSV_destroyDescr
  #define hipsparseSpSV_solve                     cusparseSpSV_solve
  #define hipsparseSpSVDescr_t                    cusparseSpSVDescr_t

  // Sparse products
  #define HIPSPARSE_SPGEMM_DEFAULT                CUSPARSE_SPGEMM_DEFAULT
  #define HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES CUSPARSE_STATUS_INSUFFICIENT_RESOURCES
  #define HIPSPARSE_STATUS_NOT_SUPPORTED          CUSPARSE_STATUS_NOT_SUPPORTED
  #define hipsparseCsrSetPointers                 cusparseCsrSetPointers
  #define hipsparseSpGEMM_compute                 cusparseSpGEMM_compute
  #define hipsparseSpGEMM_copy                    cusparseSpGEMM_copy
  #define hipsparseSpGEMM_createDescr             cusparseSpGEMM_createDescr
  #define hipsparseSpGEMM_destroyDescr            cusparseSpGEMM_destroyDescr
  #define hipsparseSpGEMM_workEstimation          cusparseSpGEMM_workEstimation
  #define hipsparseSpGEMMDescr_t                  cusparseSpGEMMDescr_t
  #define hipsparseSpMatGetSize                   cusparseSpMatGetSize

  // Products with dense blocks
  #define HIPSPARSE_ORDER_ROW                     CUSPARSE_ORDER_ROW
  #define HIPSPARSE_SPMM_CSR_ALG1                 CUSPARSE_SPMM_CSR_ALG1
  #define HIPSPARSE_SPMM_CSR_ALG2                 CUSPARSE_SPMM_CSR_ALG2
  #define HIPSPARSE_SPMM_CSR_ALG3                 CUSPARSE_SPMM_CSR_ALG3
  #define hipsparseCreateDnMat                    cusparseCreateDnMat
  #define hipsparseDestroyDnMat                   cusparseDestroyDnMat
  #define hipsparseDnMatDescr_t                   cusparseDnMatDescr_t
  #define hipsparseSpMM                           cusparseSpMM
  #define hipsparseSpMM_bufferSize                cusparseSpMM_bufferSize
  #define hipsparseSpMM_preprocess                cusparseSpMM_preprocess
  #define hipsparseSpMMAlg_t                      cusparseSpMMAlg_t
#else
  #include <hip/hip_runtime.h>
  #include <hip/library_types.h>
  #include <hipsparse/hipsparse.h>
#endif
