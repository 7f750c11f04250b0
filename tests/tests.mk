# Builds the test programs, and has PETSc's harness turn their /*TEST ... TEST*/ blocks into scripts for tests/run.

TEST_BUILD := $(BUILD)/tests
test_sources := $(filter-out tests/support/% tests/kernels/% tests/device/%,$(wildcard tests/*/*.c))
test_programs := $(test_sources:tests/%.c=$(TEST_BUILD)/%)
device_test_sources := $(wildcard tests/device/*.c)
device_tests := $(device_test_sources:tests/%.c=$(TEST_BUILD)/%)
test_support := $(call objects,c,$(wildcard tests/support/*.c))
kernel_layer_sources := $(shell find src/device src/csr src/mat/impls/sell/seq src/backends -name '*.c') \
  $(wildcard src/mat/impls/aij/rmerge/cpu/*.c src/mat/impls/dense/cpu/*.c src/amg/cpu/*.c)
harness_generator := $(firstword $(wildcard $(PETSC_PREFIX)/share/petsc/examples/config/gmakegentest.py \
  $(PETSC_ROOT)/config/gmakegentest.py))

.PHONY: tests run-test test-huge
all_test_programs := $(test_programs) $(device_tests) $(TEST_BUILD)/kernels/single
tests: library module-emulator $(all_test_programs) $(TEST_BUILD)/testfiles

# Only what can run: the GPUs whose drivers are here, and the programs that TESTS names as FOLDER/START.
present_modules := emulator $(if $(wildcard /dev/kfd),hip) $(if $(wildcard /dev/nvidiactl),cuda) $(DEVICES)
is_named = $(filter $(addsuffix %,$(TESTS:%=$(TEST_BUILD)/%)),$1)$(filter $1_%,$(TESTS:%=$(TEST_BUILD)/%))
names_folders := $(if $(filter-out $(addsuffix %,$(patsubst tests/%,%,$(wildcard tests/*/))),$(TESTS)),,$(TESTS))
named_programs := $(foreach program,$(all_test_programs),$(if $(call is_named,$(program)),$(program)))

run-test: library $(addprefix module-,$(filter $(present_modules),$(MODULES))) $(PROGRAMS) $(SPECTRAL) \
  $(if $(names_folders),$(named_programs),$(all_test_programs)) $(TEST_BUILD)/testfiles
	@tests/run --build $(BUILD) $(if $(DEVICES),--devices '$(DEVICES)') $(TESTS)

$(BUILD)/obj/c/tests/%: private compile_c += -Itests/support

$(test_programs): $(TEST_BUILD)/%: $(BUILD)/obj/c/tests/%.c.o $(test_support) | $(LIBRARY)
	$(call step,link) $(MPICC) $(LDFLAGS) $^ $(LINK_SELLHIP) $(PETSC_LIBS) $(test_libraries) -o $@

$(TEST_BUILD)/mat/example: $(call bratu_kernels,emulator) $(bratu_emulator)
$(TEST_BUILD)/mat/example: private test_libraries := -lstdc++ -lm

# These call what the library hides, so they are linked to its kernel layer, and find the modules beside themselves.
$(device_tests): $(TEST_BUILD)/%: $(BUILD)/obj/c/tests/%.c.o $(call objects,c,$(kernel_layer_sources))
	$(call step,link) $(CC) $(LDFLAGS) $^ -lm -ldl -pthread -o $@
	@ln -sf $(patsubst %,../../lib/libsellhip-%.so,emulator hip cuda) $(@D)

# A second build of the kernel layer, in single precision. The program finds its modules beside itself.
$(TEST_BUILD)/kernels/single: FORCE
	@$(MAKE) -s -o configuration BUILD=$(BUILD)/single TYPE_FLAGS=-DSELLHIP_SINGLE CXXFLAGS=-O0 $(BUILD)/single/lib/single module-emulator
	@mkdir -p $(@D) && cp $(BUILD)/single/lib/single $@ && cp $(BUILD)/single/lib/*.so $(@D)

# A third, with 64-bit indices too, for a matrix that needs a large machine. HUGE_DEVICE is hip, cuda or cpu.
HUGE_DEVICE ?= $(firstword $(filter-out emulator,$(MODULES)) cpu)
test-huge:
	@$(MAKE) -o configuration BUILD=$(BUILD)/huge TYPE_FLAGS='-DSELLHIP_SINGLE -DSELLHIP_INDEX64' \
	  $(BUILD)/huge/lib/huge $(addprefix module-,$(filter-out cpu,$(HUGE_DEVICE)))
	$(BUILD)/huge/lib/huge $(HUGE_DEVICE)

$(BUILD)/lib/single $(BUILD)/lib/huge: $(BUILD)/lib/%: $(call objects,c,tests/kernels/%.c $(kernel_layer_sources))
	$(call step,link) $(CC) $(LDFLAGS) $^ -lm -ldl -pthread -o $@

# The generator logs into the folder of the package that it is told about, which keeps it out of PETSc's.
$(TEST_BUILD)/testfiles: $(test_sources) $(device_test_sources) $(BUILD)/obj/c/command
	@test -n '$(harness_generator)' || { echo "The PETSc in $(PETSC_PREFIX) has no test harness. On Debian and Ubuntu," \
	  "install libpetsc$(basename $(PETSC_VERSION))-dev-examples." >&2; exit 1; }
	$(call step,harness) rm -f $(TEST_BUILD)/*/run*.sh && python3 -B $(harness_generator) --petsc-dir=$(PETSC_ROOT) \
	  --petsc-arch=$(if $(PETSC_DIR),$(PETSC_ARCH)) --pkg-dir=$(TEST_BUILD) --pkg-name=petsc --pkg-arch= \
	  --srcdir=$(abspath tests) --testdir=$(TEST_BUILD)
