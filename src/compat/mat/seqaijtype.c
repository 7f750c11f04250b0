/* Limit: MatSeqAIJSetType() takes any matrix for a plain seqaij, and overwrites a subclass's context and some of its
   methods. So ours is made plain first. And it knows the name seqaij only as the type that the matrix has already.
   Versions: all. Test: tests/mat/retype.c. */
#include "compat/mat/seqaijtype.h"

#include "mat/impls/sell/install.h"

static PetscFunctionList petsc_converters;

static PetscErrorCode MatSeqAIJSetType_SellHip(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  PetscErrorCode (*convert)(Mat, MatType, MatReuse, Mat *) = NULL;
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  PetscCall(PetscFunctionListFind(petsc_converters, type, &convert));
  PetscCheck(convert || is_sellhip, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE,
             "MatSeqAIJSetType() does not turn %s into %s: use MatConvert()", ((PetscObject)A)->type_name, type);
  if (is_sellhip) PetscCall(MatSellHipUninstall(A));
  if (convert) PetscCall(convert(A, type, reuse, B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForgetConverters(void)
{
  return PetscFunctionListDestroy(&petsc_converters);
}

PetscErrorCode MatRegisterSeqAIJTypes_SellHip(void)
{
  const char **names;
  int          count;

  PetscFunctionBegin;
  PetscCall(PetscFunctionListDuplicate(MatSeqAIJList, &petsc_converters));
  PetscCall(PetscRegisterFinalize(ForgetConverters));
  PetscCall(PetscFunctionListGet(petsc_converters, &names, &count));
  for (int i = 0; i < count; i++) PetscCall(MatSeqAIJRegister(names[i], MatSeqAIJSetType_SellHip));
  PetscCall(PetscFree(names));
  PetscCall(MatSeqAIJRegister(MATSEQAIJ, MatSeqAIJSetType_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
