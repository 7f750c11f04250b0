# The library, and one module for each compiler of the kernel source.

# SANITIZE=1 puts all that runs on the host, the emulated kernels included, under AddressSanitizer and UBSan.
ifeq ($(SANITIZE),1)
  # Optimised, since some faults, such as those of aliasing, show only then.
  CFLAGS ?= -O2 -g1
  CXXFLAGS ?= -Og -g1
  sanitizers := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
  override LDFLAGS += $(sanitizers)
endif

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g1
HIPFLAGS ?= -O3
NVCCFLAGS ?= -O3 -lineinfo
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)

LIBRARY := $(BUILD)/lib/libsellhip.so
LAUNCHER := $(BUILD)/bin/sellhip-run
LINK_SELLHIP := -L$(BUILD)/lib -Wl,-rpath,$(BUILD)/lib -lsellhip

library_sources := $(sort $(shell find src -name '*.c'))
kernel_sources := $(sort $(shell find src -name '*.hip.cxx'))
emulator_own_sources := $(sort $(shell find src -path '*/emulator/*.cxx'))
# A file that calls a vendor's library gives way to the emulator's file of the same stem.
emulator_sources := $(emulator_own_sources) \
  $(filter-out $(patsubst %.cxx,\%/%.hip.cxx,$(notdir $(emulator_own_sources))),$(kernel_sources))

common_flags := -Isrc $(TYPE_FLAGS)
shared_flags := -fPIC -fvisibility=hidden
compile_c := $(MPICC) -std=c11 -D_DEFAULT_SOURCE -Iinclude $(common_flags) $(PETSC_CFLAGS) $(shared_flags) $(WARNINGS) \
  $(strip $(sanitizers) $(CFLAGS))
compile_emulator := $(CXX) -std=c++17 -DSELLHIP_EMULATOR $(common_flags) $(shared_flags) $(WARNINGS) \
  -Wno-unknown-pragmas $(strip $(sanitizers) $(CXXFLAGS))
compile_hip := $(HIPCC) -x hip -std=c++17 $(hip_target_flags) $(common_flags) $(shared_flags) $(WARNINGS) $(HIPFLAGS)
compile_cuda := $(NVCC) -std=c++17 -x cu $(cuda_target_flags) $(common_flags) \
  $(addprefix -Xcompiler=,$(shared_flags) $(WARNINGS)) $(if $(WERROR),-Werror=all-warnings) $(NVCCFLAGS)

# Debian's hipcc asks a script for the machine's GPUs even when told what to build for, and that fails noisily with none.
export HCC_AMDGPU_TARGET := $(firstword $(HIP_ARCH))
# Compilers write their temporary files inside BUILD too.
export TMPDIR := $(BUILD)/tmp
$(shell mkdir -p $(TMPDIR))

# $(call step,LABEL) starts a recipe line that makes $@. V=1 shows the commands.
step = $(if $(V),,@printf '  %-9s%s\n' $1 $(patsubst $(BUILD)/%,%,$@);) mkdir -p $(@D);
# $(call objects,COMPILER,SOURCES)
objects = $(2:%=$(BUILD)/obj/$1/%.o)

.PHONY: all library configuration FORCE $(MODULES:%=module-%)
all: library $(MODULES:%=module-%)
library: $(LIBRARY) $(LAUNCHER)
$(MODULES:%=module-%): module-%: $(BUILD)/lib/libsellhip-%.so

configuration:
	@echo 'PETSc $(PETSC_VERSION) in $(PETSC_PREFIX): $(FIELD), $(PRECISION) precision, $(INDEX_BITS)-bit indices'
	@echo 'hip module:  $(if $(HIPCC),$(HIPCC) for $(HIP_ARCH),none; no hipcc or amdclang++)'
	@echo 'cuda module: $(if $(NVCC),$(NVCC) for $(CUDA_ARCH:%=sm_%),none; no nvcc)'

# Objects depend on a record of their compiler's command, so that another PETSc or other flags rebuild them.
$(BUILD)/obj/%/command: FORCE | configuration
	@mkdir -p $(@D); command=$(call quote,$(compile_$*) $(list_headers)); echo "$$command" | cmp -s - $@ || echo "$$command" > $@

list_headers := -MMD -MP

# The list of headers names its object through $(BUILD), or ccache may shorten it to a path that make does not match.
define compile_rule
$$(BUILD)/obj/$1/%.o: % $$(BUILD)/obj/$1/command
	$$(call step,$1) $$(compile_$1) $$(list_headers) -MT '$$$$(BUILD)/obj/$1/$$*.o' -MF $$(@:.o=.d) -c $$< -o $$@
endef
$(foreach compiler,c emulator hip cuda,$(eval $(call compile_rule,$(compiler))))

# PetscFinalize() closes the library while PETSc and the GPU's runtime may still point into it, hence nodelete.
link_library = $(MPICC) -shared -Wl,-z,nodelete,-Bsymbolic-functions $(LDFLAGS)
library_objects := $(call objects,c,$(library_sources))

# The library is linked twice, to PETSc and without it; src/sys/host.h says why.
$(BUILD)/lib/libsellhip-linked.so: $(library_objects)
	$(call step,link) $(link_library) -Wl,-z,defs $^ $(PETSC_LIBS) -ldl -pthread -o $@

$(BUILD)/obj/weak.o: $(BUILD)/lib/libsellhip-linked.so
	@nm -Du $< | sed 's/.* //; s/@.*//' > $(@:.o=.symbols) && $(LD) -r $(library_objects) -o $@ && \
	  objcopy --weaken-symbols=$(@:.o=.symbols) $@

$(BUILD)/lib/$(SONAME): $(BUILD)/obj/weak.o
	$(call step,link) $(link_library) -Wl,-soname,$(@F),--no-as-needed $< -lm -ldl -o $@

$(LIBRARY): $(BUILD)/lib/$(SONAME)
	@ln -sf $(<F) $@

$(LAUNCHER): bin/sellhip-run
	$(call step,copy) cp $< $@

$(BUILD)/lib/libsellhip-emulator.so: $(call objects,emulator,$(emulator_sources))
	$(call step,link) $(CXX) -shared -Wl,-z,defs $(LDFLAGS) $^ -o $@

$(BUILD)/lib/libsellhip-hip.so: $(call objects,hip,$(kernel_sources))
	$(call step,link) $(link_hip) $^ $(link_hipsparse) -o $@

$(BUILD)/lib/libsellhip-cuda.so: $(call objects,cuda,$(kernel_sources))
	$(call step,link) $(NVCC) -shared $(cuda_target_flags) -Xlinker=-z,defs $(cuda_libraries:%=-Xlinker=-rpath,%) $^ \
	  -lcusparse -o $@
