/* Limit: MatSetType() converts an assembled AIJ to a subclass, but empties one subclass that is to become another. So
   their constructors convert what retype.c has set aside. Those of the other usual types free it, or it would live as
   long as the matrix.
   Versions: all. Test: tests/mat/retype.c. */
#include "compat/mat/othertypes.h"

#include "compat/mat/retype.h"

#include <petsc/private/matimpl.h>

typedef PetscErrorCode Constructor(Mat);

static PetscErrorCode Create(Mat A, MatType type, Constructor *create)
{
  Mat       holder   = NULL;
  PetscBool converts = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatAIJGetSetAside(A, &holder));
  if (holder && holder->assembled) PetscCall(PetscStrbeginswith(type, ((PetscObject)holder)->type_name, &converts));
  if (converts) PetscCall(PetscFunctionListFind(MatList, ((PetscObject)holder)->type_name, &create));
  else PetscCall(MatAIJDropSetAside(A));
  PetscCall(create(A));
  if (converts) PetscCall(MatConvert(A, type, MAT_INPLACE_MATRIX, &A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Wrap(MatType type, Constructor *wrapper, Constructor **wrapped)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, type, wrapped));
  if (*wrapped) PetscCall(MatRegister(type, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A constructor is not told its type's name, so each type needs a function of its own. */
// clang-format off
#define FOR_KINDS(F, prefix) \
  F(prefix##aijcrl) F(prefix##aijcusparse) F(prefix##aijhipsparse) F(prefix##aijkokkos) F(prefix##aijmkl) \
  F(prefix##aijperm) F(prefix##aijsell) F(prefix##aijviennacl) \
  F(prefix##baij) F(prefix##dense) F(prefix##sbaij) F(prefix##sell)
#define FOR_TYPES(F) FOR_KINDS(F, seq) FOR_KINDS(F, mpi)

#define DEFINE_WRAPPER(type) \
  static Constructor *petsc_##type; \
  static PetscErrorCode Create_##type(Mat A) { return Create(A, #type, petsc_##type); }
#define REGISTER_WRAPPER(type) PetscCall(Wrap(#type, Create_##type, &petsc_##type));
// clang-format on

FOR_TYPES(DEFINE_WRAPPER)

PetscErrorCode MatRegisterOtherTypes_SellHip(void)
{
  PetscFunctionBegin;
  FOR_TYPES(REGISTER_WRAPPER)
  PetscFunctionReturn(PETSC_SUCCESS);
}
