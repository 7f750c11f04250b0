# sellhip-bench, and for each GPU a module of its own through which it calls the vendor's library.

BENCH := $(BUILD)/bin/sellhip-bench
bench_objects := $(call objects,c,$(sort $(shell find bench -name '*.c')))
bench_gpu_sources := $(wildcard bench/vendor/*.hip.cxx) src/device/hip/runtime.hip.cxx
bench_modules := $(patsubst %,$(BUILD)/lib/libsellhip-bench-%.so,$(filter-out emulator,$(MODULES)))
ifneq ($(HYPRE_DIR),)
  $(if $(NVCC),,$(error HYPRE_DIR is for an NVIDIA GPU, and needs nvcc))
  bench_modules += $(BUILD)/lib/libsellhip-bench-hypre.so
endif

ifeq ($(shell echo '$(hash)include <zlib.h>' | $(CC) $(PETSC_CFLAGS) -E -x c - >/dev/null 2>&1 && echo found),)
  $(info sellhip-bench: left out; no zlib.h)
else
  PROGRAMS += $(BENCH)
  all: $(BENCH)
endif

$(BUILD)/obj/c/bench/% $(BUILD)/obj/c/tests/bench/%: private compile_c += -I.
$(BUILD)/obj/hip/bench/%: private compile_hip += -I.
$(BUILD)/obj/cuda/bench/%: private compile_cuda += -I.

$(BENCH): $(bench_objects) | $(LIBRARY) $(bench_modules)
	$(call step,link) $(MPICC) $(LDFLAGS) $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lsellhip $(PETSC_LIBS) \
	  -lz -ldl -o $@

$(BUILD)/lib/libsellhip-bench-hip.so: $(call objects,hip,$(bench_gpu_sources))
	$(call step,link) $(link_hip) $^ $(link_hipsparse) -o $@

$(BUILD)/lib/libsellhip-bench-cuda.so: $(call objects,cuda,$(bench_gpu_sources))
	$(call step,link) $(NVCC) -shared $(cuda_target_flags) -Xlinker=-z,defs $(cuda_libraries:%=-Xlinker=-rpath,%) $^ \
	  -lcusparse -o $@

# PETSc may have a hypre of its own, so this one is linked statically and its symbols are hidden.
compile_hypre := $(CXX) -std=c++17 -I$(HYPRE_DIR)/include -I. $(common_flags) $(shared_flags) $(WARNINGS) $(CXXFLAGS)
$(eval $(call compile_rule,hypre))

$(BUILD)/lib/libsellhip-bench-hypre.so: $(call objects,hypre,bench/vendor/hypre.cxx) $(HYPRE_DIR)/lib/libHYPRE.a
	$(call step,link) $(NVCC) -shared $(cuda_target_flags) -Xlinker=-z,defs,--exclude-libs,ALL \
	  $(cuda_libraries:%=-Xlinker=-rpath,%) $^ -lcusparse -lcusolver -lcublas -lcurand -o $@

bench_tests := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))
$(bench_tests): $(filter-out %/main.c.o,$(bench_objects)) | $(bench_modules)
$(bench_tests): private PETSC_LIBS += -lz -ldl

MATRICES ?= matrices
BENCH_MODES ?= spmv solve spgemm product amg spmm gemm

.PHONY: run-bench test-chart
test-chart: $(BENCH)
	@. tests/support/environment.sh && tests/bench/chart.py $(BENCH)

run-bench: all $(BENCH)
	@mkdir -p $(BUILD)/bench; for mode in $(BENCH_MODES); do \
	  $(BENCH) standard -mode $$mode -matrices $(call quote,$(MATRICES)) -csv $(BUILD)/bench/$$mode.csv $(BENCH_OPTIONS) || exit; done
