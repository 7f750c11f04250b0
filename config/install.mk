# make install, uninstall, dist and test-install. Only the first looks for PETSc itself.

PREFIX ?= /usr/local
override PREFIX := $(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)

tarball := $(BUILD)/sellhip-$(VERSION).tar.gz
root = $(call quote,$(DESTDIR)$(PREFIX))
# With a backslash before what pkg-config would interpret, and then before what sed would.
pc_prefix = $(shell printf '%s\n' $(call quote,$(PREFIX)) | sed 's/[\\ "'\''$(hash)]/\\&/g; s/[\\&|]/\\&/g')
# What any build may have installed, whichever compilers it had.
installed_files := bin/sellhip-run bin/sellhip-bench include/sellhip.h lib/pkgconfig/sellhip.pc share/doc/sellhip/LICENSE \
  lib/libsellhip.so lib/$(SONAME) lib/libsellhip.so.$(VERSION) \
  $(patsubst %,lib/libsellhip-%.so,linked emulator hip cuda bench-hip bench-cuda bench-hypre)
distributed_files := $(wildcard .ci .clang-format .clang-tidy .gitignore .ruff.toml LICENSE README.md bench bin config docs \
  examples include makefile src tests)
mpi_flags = $(filter $1,$(shell $(MPICC) -show 2>/dev/null))

.PHONY: install uninstall dist test-install
install: all
	@echo 'Installing sellhip $(VERSION) in '$(root)
	@for folder in bin include lib/pkgconfig share/doc/sellhip; do install -d $(root)/$$folder; done
	@install -m 644 include/sellhip.h $(root)/include
	@install -m 644 LICENSE $(root)/share/doc/sellhip
	@install -m 755 $(BUILD)/lib/$(SONAME) $(root)/lib/libsellhip.so.$(VERSION)
	@ln -sf libsellhip.so.$(VERSION) $(root)/lib/$(SONAME)
	@ln -sf $(SONAME) $(root)/lib/libsellhip.so
	@install -m 755 $(patsubst %,$(BUILD)/lib/libsellhip-%.so,linked $(MODULES)) $(if $(PROGRAMS),$(bench_modules)) $(root)/lib
	@install -m 755 $(LAUNCHER) $(PROGRAMS) $(root)/bin
	@sed -e $(call quote,s|@PREFIX@|$(pc_prefix)|) -e 's|@VERSION@|$(VERSION)|; s|@PETSC_PREFIX@|$(PETSC_PREFIX)|' \
	  -e 's|@CFLAGS@|$(subst -isystem ,-I,$(PETSC_CFLAGS)) $(call mpi_flags,-I%)|' \
	  -e 's|@LIBS@|$(PETSC_LIBS) $(call mpi_flags,-L% -l%)|' config/sellhip.pc.in > $(root)/lib/pkgconfig/sellhip.pc
	@chmod 644 $(root)/lib/pkgconfig/sellhip.pc

uninstall:
	@echo 'Removing sellhip $(VERSION) from '$(root)
	@for file in $(installed_files); do rm -f $(root)/$$file; done
	@rmdir $(root)/share/doc/sellhip 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	@tar -czf $(tarball) --transform 's,^,sellhip-$(VERSION)/,S' --sort=name --owner=0 --group=0 \
	  --numeric-owner --exclude=__pycache__ $(distributed_files)
	@echo $(tarball)

# By default, the other builds that Debian has installed.
OTHER_PETSCS ?= $(wildcard /usr/lib/petscdir/petsc*[0-9]/*)

test-install: dist
	+@tests/install/run $(tarball) $(OTHER_PETSCS)
