# Finds the GPU compilers and what to compile for. `make HIPCC= NVCC=` builds without them.

find_program = $(shell for name in $1; do command -v "$$name" && break; done)

ifeq ($(origin HIPCC),undefined)
  HIPCC := $(call find_program,$(foreach name,hipcc amdclang++,$(name) $(or $(ROCM_PATH),/opt/rocm)/bin/$(name)))
endif
ifeq ($(origin NVCC),undefined)
  NVCC := $(call find_program,nvcc $(or $(CUDA_HOME),/usr/local/cuda)/bin/nvcc)
endif
# hipcc is in ROCm's bin, and amdclang++ is a link from there into lib/llvm/bin or llvm/bin.
hipcc_prefix := $(abspath $(dir $(realpath $(call find_program,$(firstword $(HIPCC)))))..)
rocm_root := $(if $(HIPCC),$(patsubst %/llvm,%,$(hipcc_prefix:%/lib/llvm=%)))

# The GPUs in this machine, or common ones where it has none, as on a login node.
ifeq ($(origin HIP_ARCH),undefined)
  ask_rocm = $(shell PATH="$(rocm_root)/bin:$$PATH" $1 2>/dev/null | grep -xE '$2')
  amd_gpus := $(if $(wildcard /dev/kfd),$(call ask_rocm,rocm_agent_enumerator,gfx[1-9][0-9a-f]{2,3}))
  # hipconfig retires with hipcc.
  after_rocm_5 = $(or $(shell grep -sE 'define HIP_VERSION_MAJOR ([6-9]|[1-9][0-9])' $(rocm_root)/include/hip/hip_version.h),\
    $(call ask_rocm,hipconfig --version,([6-9]|[1-9][0-9])\..*))
  HIP_ARCH := $(or $(sort $(amd_gpus)),gfx90a gfx1030$(if $(after_rocm_5), gfx942 gfx1100))
endif
ifeq ($(origin CUDA_ARCH),undefined)
  nvidia_gpus := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -x '[0-9.]*' | tr -d .)
  CUDA_ARCH := $(or $(sort $(nvidia_gpus)),80 90)
endif

MODULES := emulator $(if $(HIPCC),hip) $(if $(NVCC),cuda)

hip_target_flags := $(HIP_ARCH:%=--offload-arch=%)
# The loader does not look in /opt/rocm unless it has been told to.
rocm_libraries := $(dir $(wildcard $(rocm_root)/lib/libhipsparse.so))
link_hipsparse := $(foreach folder,$(rocm_libraries),-L$(folder) -Wl,-rpath,$(folder)) -lhipsparse
# amdclang++ needs this flag and `-x hip`. hipcc, which would do without, takes both.
link_hip = $(HIPCC) --hip-link -shared $(hip_target_flags) -Wl,-z,defs
# The last architecture's PTX lets newer GPUs run the module too.
cuda_target_flags := $(foreach arch,$(CUDA_ARCH),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
  -gencode=arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
# nvcc is asked, since what PATH finds may be a wrapper that lies outside the toolkit.
nvcc_links_with := $(if $(NVCC),$(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/"//g; s/^.. LIBRARIES=//p'))
cuda_libraries := $(filter-out %/stubs,$(abspath $(patsubst -L%,%,$(filter -L%,$(nvcc_links_with)))))
