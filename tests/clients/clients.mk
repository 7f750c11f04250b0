# `make test-clients` runs programs of FEniCSx, SLEPc, petsc4py and Fortran, where those are installed.

.PHONY: test-clients
test-clients: library module-emulator
	@. tests/support/environment.sh && PATH=$(PETSC_PREFIX)/bin:$$PATH tests/clients/run.py --build $(BUILD) \
	  --petsc $(PETSC_PREFIX) --flags '$(subst -isystem ,-I,$(PETSC_CFLAGS)) $(PETSC_LIBS)' $(if $(NO_SKIPS),--no-skips) $(TESTS)
