#include "ksp/offload/choice.h"

#include "ksp/offload/standin.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

enum { LEAST_ENTRIES = 200000, LEAST_ITERATIONS = 10 };

static const OffloadObstacle host_preconditioner = {"the preconditioner lives on the host",
                                                    "-pc_type sellhipamg, ilu or jacobi", PETSC_FALSE},
                             host_operator       = {"the operator is no assembled AIJ, BAIJ, SBAIJ or nest",
                                                    "an assembled operator", PETSC_FALSE},
                             few_iterations      = {"it takes too few iterations to repay the copies", "-ksp_sellhip",
                                                    PETSC_FALSE},
                             small_system = {"the system is too small to gain", "-sellhip_min_entries 0", PETSC_FALSE},
                             shared_gpu  = {"its ranks would take turns at a GPU", "one rank for each GPU", PETSC_TRUE},
                             full_device = {"the matrix does not fit the device",
                                            "more GPUs, or a higher -sellhip_memory_limit", PETSC_TRUE};

static const char *const gather_names[] = {"auto", "none"};

/* Without PetscOptionsBegin(), which would cost a small solver more than its solve. */
PetscErrorCode OffloadReadOptions(PetscOptions database, OffloadOptions *options)
{
  char      gather[32] = "auto", device[32] = "";
  PetscInt  position = 0;
  PetscBool is_known, is_emulated;

  PetscFunctionBegin;
  *options = (OffloadOptions){0};
  PetscCall(PetscOptionsGetBool(database, NULL, "-sellhip", &options->asks_for_all, NULL));
  PetscCall(PetscOptionsGetBool(database, NULL, "-sellhip_report", &options->wants_report, NULL));
  PetscCall(PetscOptionsGetString(database, NULL, "-sellhip_gather", gather, sizeof(gather), NULL));
  PetscCall(PetscEListFind(PETSC_STATIC_ARRAY_LENGTH(gather_names), gather_names, gather, &position, &is_known));
  PetscCheck(is_known, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "-sellhip_gather cannot be '%s'. Use auto or none",
             gather);
  options->shares_gpus = (PetscBool)(position == 1);
  if (options->asks_for_all)
    PetscCall(PetscOptionsGetString(NULL, NULL, "-sellhip_device", device, sizeof(device), NULL));
  PetscCall(PetscStrcasecmp(device, "emulator", &is_emulated));
  options->least_entries = is_emulated ? 0 : LEAST_ENTRIES;
  PetscCall(PetscOptionsGetInt(database, NULL, "-sellhip_min_entries", &options->least_entries, NULL));
  PetscCheck(options->least_entries >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-sellhip_min_entries cannot be %" PetscInt_FMT ". Use 0 or more", options->least_entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadShowHelp(void)
{
  PetscBool wanted, flag;
  PetscInt  number;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasHelp(NULL, &wanted));
  if (!wanted || PetscGlobalRank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip solver options", "KSP");
  PetscCall(PetscOptionsBool("-sellhip", "Every solver that gains runs on the device", NULL, PETSC_FALSE, &flag, NULL));
  PetscCall(PetscOptionsBool("-ksp_sellhip", "The solver with this prefix does", NULL, PETSC_FALSE, &flag, NULL));
  PetscCall(PetscOptionsInt("-sellhip_min_entries", "A smaller system stays on the host", NULL, LEAST_ENTRIES, &number,
                            NULL));
  PetscCall(PetscOptionsEList("-sellhip_gather", "With none, ranks that share a GPU all use it", NULL, gather_names,
                              PETSC_STATIC_ARRAY_LENGTH(gather_names), gather_names[0], &number, NULL));
  PetscCall(
      PetscOptionsBool("-sellhip_report", "At the end, say where each solver ran", NULL, PETSC_FALSE, &flag, NULL));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPIteratesEnough(KSP ksp, PetscBool *enough)
{
  PetscBool only_applies;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &only_applies, KSPPREONLY, "none", ""));
  *enough = (PetscBool)(!only_applies && ksp->max_it >= LEAST_ITERATIONS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PC that has no type yet will get a factor, or block Jacobi. */
PetscErrorCode PCRunsOnDevice(PC pc, PetscBool *runs)
{
  PetscBool     is_factor, is_in_place = PETSC_FALSE, is_petscs = PETSC_TRUE;
  MatSolverType package = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &is_factor, PCILU, PCICC, ""));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, runs, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI, PCSOR,
                                      PCBJACOBI, PCASM, PCMG, PCGAMG, PCSELLHIPAMG, PCFIELDSPLIT, PCCOMPOSITE, PCKSP,
                                      ""));
  if (is_factor) {
    PetscCall(PCFactorGetUseInPlace(pc, &is_in_place));
    PetscCall(PCFactorGetMatSolverType(pc, &package));
    is_petscs = (PetscBool)(!package || !strcmp(package, MATSOLVERPETSC) || !strcmp(package, MATSOLVERSELLHIP));
  }
  if (!((PetscObject)pc)->type_name || (is_factor && !is_in_place && is_petscs)) *runs = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HoldsOnAllRanks(PC pc, PetscBool holds_here, PetscBool *holds)
{
  int all = holds_here;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)pc)));
  *holds = (PetscBool)all;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A mirror and a CSR, and as much again for the preconditioner and the vectors. */
static PetscErrorCode Fits(PC pc, PetscLogDouble local_entries, PetscBool *fits)
{
  size_t available = 0;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  SellHipCall(SellHipMemoryAvailable(&available));
  PetscCall(HoldsOnAllRanks(
      pc, (PetscBool)(4 * local_entries * (sizeof(PetscScalar) + sizeof(PetscInt)) <= (double)available), fits));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The device is opened last, since that takes a good part of a second. */
static PetscErrorCode FindObstacle(PC pc, KSP ksp, const OffloadOptions *options, PetscBool is_insisted,
                                   const OffloadObstacle **obstacle)
{
  PetscLogDouble entries = 0, local_entries = 0;
  PetscBool      holds;

  PetscFunctionBegin;
  *obstacle = &host_operator;
  PetscCall(MatCanStandIn(pc->mat, &holds));
  if (!holds) PetscFunctionReturn(PETSC_SUCCESS);

  *obstacle = &few_iterations;
  if (ksp && !is_insisted) PetscCall(KSPIteratesEnough(ksp, &holds));
  if (!holds) PetscFunctionReturn(PETSC_SUCCESS);

  *obstacle = &small_system;
  PetscCall(MatCountStandIn(pc->mat, &entries, &local_entries));
  if (!is_insisted && entries < (PetscLogDouble)options->least_entries) PetscFunctionReturn(PETSC_SUCCESS);

  *obstacle = &shared_gpu;
  if (!is_insisted && !options->shares_gpus) {
    PetscCall(SellHipRankIsFirstAtDevice(&holds));
    PetscCall(HoldsOnAllRanks(pc, holds, &holds));
  }
  if (!holds) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(Fits(pc, local_entries, &holds));
  PetscCheck(holds || !is_insisted, PetscObjectComm((PetscObject)pc), PETSC_ERR_MEM,
             "The matrix does not fit the device. Use %s, or drop -%sksp_sellhip to solve on the host",
             full_device.advice, ((PetscObject)pc)->prefix ? ((PetscObject)pc)->prefix : "");
  *obstacle = holds ? NULL : &full_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadChoose(PC pc, KSP ksp, PetscBool is_nested, OffloadChoice *choice)
{
  const PetscObject solver = ksp ? (PetscObject)ksp : (PetscObject)pc;
  OffloadOptions    options;
  PetscBool         is_named, runs;

  PetscFunctionBegin;
  PetscCall(OffloadReadOptions(solver->options, &options));
  *choice = (OffloadChoice){.is_asked    = (PetscBool)(options.asks_for_all || is_nested),
                            .is_nested   = is_nested,
                            .is_reported = options.wants_report};
  PetscCall(PetscOptionsGetBool(solver->options, solver->prefix, "-ksp_sellhip", &choice->is_asked, &is_named));
  if (!choice->is_asked) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCRunsOnDevice(pc, &runs));
  if (!runs) choice->obstacle = &host_preconditioner;
  else if (!is_nested) PetscCall(FindObstacle(pc, ksp, &options, is_named, &choice->obstacle));
  choice->is_moved = (PetscBool)!choice->obstacle;
  if (choice->obstacle)
    PetscCall(PetscInfo(solver, "The solver stays on the host, since %s\n", choice->obstacle->cause));
  else PetscCall(PetscInfo(solver, "The solver moves to the device, with copies of its operators\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
