# `make bench-programs` times seven runs of PETSc's tutorials, on the cores and under sellhip-run.

tutorial_folder := $(BUILD)/bench/tutorials
gray_scott := ts/tutorials/advection-diffusion-reaction
tutorials := $(addprefix ksp/ksp/tutorials/,ex43 ex45 ex56 bench_kspsolve) snes/tutorials/ex19 $(gray_scott)/ex5
present_tutorials := $(patsubst $(PETSC_EXAMPLES)/%.c,$(tutorial_folder)/%,$(wildcard $(tutorials:%=$(PETSC_EXAMPLES)/%.c)))

# Optimised, unlike those of test-petsc, since their assembly is timed.
$(tutorial_folder)/%: $(PETSC_EXAMPLES)/%.c $(BUILD)/obj/c/command
	$(call step,petsc) $(build_example) -O2

$(tutorial_folder)/$(gray_scott)/ex5: $(PETSC_EXAMPLES)/$(gray_scott)/reaction_diffusion.c

time_tutorials = PATH=$(PETSC_PREFIX)/bin:$$PATH bench/programs.py --build $(BUILD)

.PHONY: tutorials bench-programs test-bench-programs
tutorials: $(present_tutorials)

bench-programs: all tutorials
	@$(time_tutorials) --csv $(BUILD)/bench/programs.csv $(if $(RANKS),--ranks '$(RANKS)') $(PROGRAM_OPTIONS)

test-bench-programs: library tutorials
	@. tests/support/environment.sh && $(time_tutorials) --small --ranks 2 --options='-sellhip_device cpu'
