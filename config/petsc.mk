# Finds PETSc, by PETSC_DIR and PETSC_ARCH or else by pkg-config, and the MPI compiler that it was built with.

ifeq ($(PETSC_DIR),)
  PETSC_PREFIX := $(shell pkg-config --variable=prefix PETSc 2>/dev/null || pkg-config --variable=prefix petsc 2>/dev/null)
  ifeq ($(PETSC_PREFIX),)
    $(error No PETSc found. Set PETSC_DIR (and PETSC_ARCH), or run `make demo`, which installs it on Debian and Ubuntu)
  endif
  PETSC_ROOT := $(PETSC_PREFIX)
else
  PETSC_ROOT := $(abspath $(PETSC_DIR))
  PETSC_PREFIX := $(abspath $(PETSC_DIR)/$(PETSC_ARCH))
endif

petsc_conf := $(PETSC_PREFIX)/include/petscconf.h
ifeq ($(wildcard $(petsc_conf)),)
  $(error $(petsc_conf) does not exist. PETSC_DIR and PETSC_ARCH must name a PETSc that is built or installed)
endif

petsc_variable = $(shell sed -n 's/^$1 *= *//p' $(PETSC_PREFIX)/lib/petsc/conf/petscvariables | tail -n 1)
petsc_defines = $(shell grep -q '^$(hash)define PETSC_$1 ' $(petsc_conf) && echo yes)

PETSC_VERSION := $(shell sed -En 's/^$(hash)define PETSC_VERSION_(MAJOR|MINOR|SUBMINOR) +//p' \
  $(PETSC_ROOT)/include/petscversion.h | paste -sd.)
ifeq ($(call petsc_defines,USE_REAL_DOUBLE)$(call petsc_defines,USE_REAL_SINGLE),)
  $(error sellhip needs a PETSc in single or double precision, which the one in $(PETSC_PREFIX) is not)
endif
PRECISION := $(if $(call petsc_defines,USE_REAL_SINGLE),single,double)
FIELD := $(if $(call petsc_defines,USE_COMPLEX),complex,real)
INDEX_BITS := $(if $(call petsc_defines,USE_64BIT_INDICES),64,32)
TYPE_FLAGS := $(strip $(if $(filter single,$(PRECISION)),-DSELLHIP_SINGLE) \
  $(if $(filter complex,$(FIELD)),-DSELLHIP_COMPLEX) $(if $(filter 64,$(INDEX_BITS)),-DSELLHIP_INDEX64))

# A conda environment that is not activated keeps its mpicc off the PATH, and may lack the compiler that this wraps.
petsc_cc := $(call petsc_variable,CC)
MPICC ?= $(or $(wildcard $(PETSC_PREFIX)/bin/$(firstword $(petsc_cc))),$(petsc_cc))
ifeq ($(shell $(MPICC) --version >/dev/null 2>&1 && echo works),)
  export OMPI_CC := $(CC)
  export MPICH_CC := $(CC)
endif

petsc_includes := $(filter-out -I/usr/include,$(filter -I%,$(call petsc_variable,PETSC_CC_INCLUDES)))
PETSC_CFLAGS := $(patsubst -I%,-isystem %,-I$(PETSC_ROOT)/include -I$(PETSC_PREFIX)/include $(petsc_includes))
PETSC_LIBS := -L$(PETSC_PREFIX)/lib -Wl,-rpath,$(PETSC_PREFIX)/lib \
  $(filter -l%,$(shell sed -n 's/^Libs://p' $(firstword $(wildcard $(PETSC_PREFIX)/lib/pkgconfig/[Pp][Ee][Tt][Ss]c*.pc)))) -lm
