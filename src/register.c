/* The library's entry points. This is the one file in sys that knows the layers above it. */
#include "backends/cpu.h"
#include "compat/dm/interpolation.h"
#include "ksp/wrap.h"
#include "mat/impls/dense/tensor/contract.h"
#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/sell/factor/factorimpl.h"
#include "mat/impls/sell/sellimpl.h"
#include "sys/host.h"
#include "sys/log.h"
#include "vec/impls/sellhip/type.h"

static PetscBool registered;

static PetscErrorCode SellHipFinalize(void)
{
  PetscFunctionBegin;
  registered = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Register(void)
{
  PetscFunctionBegin;
  registered = PETSC_TRUE;
  PetscCall(PetscRegisterFinalize(SellHipFinalize));
  SellHipDeviceRegisterCpu(&SellHipCpuBackend);
  PetscCall(SellHipDeviceShowHelp());
  PetscCall(SellHipLogInitialize());
  PetscCall(VecRegister_SellHip());
  PetscCall(MatRegister_SellHip());
  PetscCall(MatRegister_DenseTiled());
  PetscCall(MatRegisterContraction_SellHip());
  PetscCall(MatSolverTypeRegister_SellHip());
  PetscCall(KSPRegisterSolvers_SellHip());
  PetscCall(KSPRegisterHostBound_SellHip());
  PetscCall(PCRegisterExactName_SellHip());
  PetscCall(PCRegisterBlockSolves_SellHip());
  PetscCall(PCRegisterFieldSplit_SellHip());
  PetscCall(PCRegisterPBJacobi_SellHip());
  PetscCall(MatRegisterRetyping_SellHip());
  PetscCall(MatRegisterOrderings_SellHip());
  PetscCall(MatRegisterExactName_SellHip());
  PetscCall(DMRegister_SellHip());
  PetscCall(PCRegisterASM_SellHip());
  PetscCall(PCRegisterMG_SellHip());
  PetscCall(KSPRegisterHostVectorUsers_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRegisterAll(void)
{
  const PetscErrorCode error = registered ? PETSC_SUCCESS : SellHipCheckPetsc();

  return error || registered ? error : Register();
}

/* PETSc looks this up by the library's name, for -dll_append. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_sellhip(void)
{
  return SellHipSeesPetsc() ? SellHipRegisterAll() : SellHipRegisterLinkedCopy(__builtin_return_address(0));
}
