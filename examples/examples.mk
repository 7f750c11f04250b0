# `make demo`. Its program is linked to PETSc alone, and gets sellhip from the command line.

POISSON := $(BUILD)/bin/poisson

$(POISSON): $(call objects,c,examples/poisson.c)
	$(call step,link) $(MPICC) $(LDFLAGS) $^ $(PETSC_LIBS) -o $@

# It builds sellhip-bench too, which is the next thing to try.
.PHONY: run-demo
run-demo: library $(patsubst %,module-%,$(filter-out emulator,$(MODULES))) $(POISSON) $(PROGRAMS)
	@examples/demo $(POISSON) $(LIBRARY) $(DEMO_OPTIONS)

# An example that calls sellhip's own functions, and so links it.
SPECTRAL := $(BUILD)/bin/spectral

all: $(SPECTRAL)
$(SPECTRAL): $(call objects,c,examples/spectral.c) | $(LIBRARY)
	$(call step,link) $(MPICC) $(LDFLAGS) $^ $(LINK_SELLHIP) $(PETSC_LIBS) -o $@
