#include "ksp/register.h"

#include "ksp/attach.h"
#include "ksp/offload/placement.h"
#include "ksp/pc/amg/amg.h"
#include "ksp/pc/amg/replace.h"
#include "ksp/pc/bjacobi/bjacobi.h"
#include "ksp/pc/coarsest/coarsest.h"
#include "ksp/pc/pbjacobi/pbjacobi.h"
#include "ksp/pc/sor/sor.h"
#include "ksp/wrap.h"

PetscErrorCode KSPRegister_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(SellHipAttachInitialize());
  PetscCall(PCRegisterAMG_SellHip());
  PetscCall(PCRegisterReplacements_SellHip());
  PetscCall(OffloadInitialize());
  PetscCall(SellHipWrapKSPTypes());
  PetscCall(SellHipWrapPCTypes());
  PetscCall(PCRegisterCoarsest_SellHip());
  PetscCall(PCRegisterPBJacobi_SellHip());
  PetscCall(PCRegisterBJacobi_SellHip());
  PetscCall(PCRegisterSOR_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
