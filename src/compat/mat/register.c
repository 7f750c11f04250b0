#include "compat/mat/register.h"

#include "compat/dm/interpolation.h"
#include "compat/mat/aij.h"
#include "compat/mat/exactname.h"
#include "compat/mat/kaij.h"
#include "compat/mat/matrixfree.h"
#include "compat/mat/mumps.h"
#include "compat/mat/ordering.h"
#include "compat/mat/othertypes.h"
#include "compat/mat/rootname.h"
#include "compat/mat/seqaijtype.h"

PetscErrorCode MatRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(MatRegisterAIJ_SellHip());
  PetscCall(MatRegisterExactName_SellHip());
  PetscCall(MatRegisterKAIJ_SellHip());
  PetscCall(MatRegisterMatrixFree_SellHip());
  PetscCall(MatRegisterMUMPS_SellHip());
  PetscCall(MatRegisterOrderings_SellHip());
  PetscCall(MatRegisterOtherTypes_SellHip());
  PetscCall(MatRegisterRootName_SellHip());
  PetscCall(MatRegisterSeqAIJTypes_SellHip());
  PetscCall(DMRegister_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
