#include "compat/vec/register.h"

#include "compat/dense/register.h"
#include "compat/vec/aliases.h"
#include "compat/vec/entries.h"
#include "compat/vec/ghosts.h"
#include "compat/vec/localform.h"
#include "compat/vec/plain.h"
#include "compat/vec/random.h"
#include "compat/vec/readers.h"
#include "compat/vec/scatter.h"
#include "compat/vec/slepc.h"
#include "vec/impls/sellhip/type.h"

static PetscErrorCode CreateWithWorkarounds(PetscErrorCode (*create)(Vec), Vec v)
{
  PetscBool is_ghosted = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(VecRestoreRandomType(v));
  PetscCall(VecRecoverIfGhosted(v, &is_ghosted));
  if (is_ghosted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(create(v));
  VecCountReaders(v);
  VecRecogniseScatters(v);
  PetscCall(VecKeepLocalForm(v));
  PetscCall(VecKeepEntriesAcrossSetType(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateEither(Vec v)
{
  return CreateWithWorkarounds(VecCreate_SellHip, v);
}

static PetscErrorCode CreateSeq(Vec v)
{
  return CreateWithWorkarounds(VecCreate_SeqSellHip, v);
}

static PetscErrorCode CreateMPI(Vec v)
{
  return CreateWithWorkarounds(VecCreate_MPISellHip, v);
}

PetscErrorCode VecRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(VecRegister(VECSELLHIP, CreateEither));
  PetscCall(VecRegister(VECSEQSELLHIP, CreateSeq));
  PetscCall(VecRegister(VECMPISELLHIP, CreateMPI));
  PetscCall(SellHipRegisterAliases());
  PetscCall(VecRegisterPlainWrappers_SellHip());
  PetscCall(VecScatterRegister_SellHip());
  PetscCall(BVRegisterWrappers_SellHip());
  PetscCall(MatRegisterDenseWorkarounds_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
