# make [PETSC_DIR=... PETSC_ARCH=...] [BUILD=dir]; docs/building.md lists every target and variable.

BUILD ?= build
override BUILD := $(abspath $(BUILD))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
  MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

VERSION := $(shell sed -En 's/^.define SELLHIP_VERSION_[A-Z]+ +//p' include/sellhip.h | paste -sd.)
SONAME := libsellhip.so.$(firstword $(subst ., ,$(VERSION)))

hash := \#
# Any text as one word of the shell's.
quote = '$(subst ','\'',$1)'

# These may have to install PETSc first, so they look for it in a second make.
SELF_SUFFICIENT := demo test bench clean

.PHONY: $(SELF_SUFFICIENT) prerequisites
demo test bench: prerequisites
	@$(MAKE) run-$@

prerequisites:
	@PETSC_DIR=$(call quote,$(PETSC_DIR)) config/install-missing $(if $(filter test,$(MAKECMDGOALS)),--tests)

# Only what make wrote, in case BUILD names a folder that holds more.
clean:
	rm -rf $(addprefix $(BUILD)/,bin lib obj tests tmp single huge bench petsc amdclang glue-single glue-hip)

ifneq ($(filter-out $(SELF_SUFFICIENT) prerequisites uninstall dist test-install,$(or $(MAKECMDGOALS),all)),)
  include config/petsc.mk config/gpu.mk config/library.mk
  include $(wildcard bench/bench.mk examples/examples.mk tests/tests.mk tests/petsc/petsc.mk config/lint.mk config/amd.mk \
    config/glue.mk tests/clients/clients.mk bench/programs.mk)
  -include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
include config/install.mk
