# `make test-petsc` judges sellhip by the programs that come with PETSc. Their source stays where it is installed.

PETSC_EXAMPLES ?= $(firstword $(wildcard $(PETSC_PREFIX)/share/petsc/examples/src $(PETSC_ROOT)/src))
petsc_cases ?= tests/petsc/cases.txt
petsc_sources := $(wildcard $(patsubst %,$(PETSC_EXAMPLES)/%.c,$(sort $(shell grep -o '^[a-z][^ ]*' $(petsc_cases)))))
petsc_programs := $(filter $(or $(foreach start,$(TESTS),$(BUILD)/petsc/$(start)%),%),\
  $(petsc_sources:$(PETSC_EXAMPLES)/%.c=$(BUILD)/petsc/%))
# A few programs call BLAS themselves.
blas_libs := -Wl,--as-needed $(call petsc_variable,BLASLAPACK_LIB)
build_example = $(MPICC) -w $(PETSC_CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(PETSC_LIBS) $(blas_libs) -o $@

.PHONY: petsc-programs test-petsc
petsc-programs: $(petsc_programs) $(BUILD)/petsc/librounding.so
	@test -n '$(firstword $(petsc_programs))' || { echo "The PETSc in $(PETSC_PREFIX) came without its programs. Set PETSC_EXAMPLES to the src" \
	  "folder of that version's source, or on Debian install libpetsc$(basename $(PETSC_VERSION))-dev-examples." >&2; exit 1; }

$(BUILD)/petsc/%: $(PETSC_EXAMPLES)/%.c $(BUILD)/obj/c/command
	$(call step,petsc) $(build_example)

$(BUILD)/petsc/librounding.so: $(call objects,c,tests/petsc/rounding/rounding.c)
	$(call step,link) $(link_library) $< $(PETSC_LIBS) -o $@

test-petsc: library module-emulator petsc-programs
	@. tests/support/environment.sh && PATH=$(PETSC_PREFIX)/bin:$$PATH tests/petsc/run.py --build $(BUILD) \
	  $(if $(DEVICES),--devices '$(DEVICES)') $(if $(SWITCHED),--switched '$(SWITCHED)') $(TESTS)
