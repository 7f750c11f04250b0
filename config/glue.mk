# Compiles the C for kinds of PETSc that CI cannot run, or that nobody packages.

.PHONY: check-glue check-glue-single check-glue-hip
# GLUE names the sources, if not all.
check-glue: $(if $(GLUE),$(call objects,c,$(GLUE)),$(library_objects) $(bench_objects))

# What sed changes in petscconf.h for each kind.
edit_for_single := s/PETSC_USE_REAL_DOUBLE/PETSC_USE_REAL_SINGLE/
edit_for_hip := $(foreach name,HIP CUPM DEVICE,/define PETSC_USE_REAL_DOUBLE/s/$$/\n$(hash)define PETSC_HAVE_$(name) 1/;)

$(BUILD)/glue-%/petscconf.h: $(petsc_conf) config/glue.mk
	$(call step,edit) sed '$(edit_for_$*)' $< > $@
	@! cmp -s $< $@ || { echo 'check-glue-$* needs a PETSc in double precision' >&2; exit 1; }

check-glue-single check-glue-hip: check-glue-%: $(BUILD)/glue-%/petscconf.h
	@$(MAKE) check-glue BUILD=$(<D) petsc_conf=$< CFLAGS=$(call quote,-I$(<D) $(CFLAGS))
