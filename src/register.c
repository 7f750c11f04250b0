/* The library's entry points. */
#include "backends/cpu.h"
#include "compat/ksp/register.h"
#include "compat/mat/register.h"
#include "compat/vec/register.h"
#include "ksp/register.h"
#include "mat/impls/dense/tiled/contract.h"
#include "mat/impls/dense/tiled/type.h"
#include "mat/impls/sell/factor/factorimpl.h"
#include "mat/impls/sell/type.h"
#include "sys/host.h"
#include "sys/log.h"
#include "sys/options.h"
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
  PetscCall(KSPRegister_SellHip());
  PetscCall(VecRegisterWorkarounds_SellHip());
  PetscCall(MatRegisterWorkarounds_SellHip());
  PetscCall(KSPRegisterWorkarounds_SellHip());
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
