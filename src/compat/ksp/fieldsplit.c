/* Limit: to apply itself to a block of vectors, a field split makes dense matrices for the type of its work vectors,
   and MatCreateDenseFromVecType() refuses ours. Those vectors go by their parents' names for the length of the call.
   They are private, but each of ours is made by its parent's constructor, which tells a split what its setup makes.
   Versions: 3.25 and 3.26. Tests: tests/ksp/switches.c, tests/ksp/schur.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/wrap.h"

/* A split's data is a list of these, each with a reference to its vector. */
typedef struct Link {
  PetscObject  vector;
  PetscBool    is_sequential;
  struct Link *next;
} Link;

static PetscErrorCode (*create_sequential)(Vec), (*create_parallel)(Vec);
static SellHipPC *setting_up; /* the innermost split that is, or NULL */

static PetscErrorCode Create(Vec vector, PetscBool is_sequential)
{
  Link *link;

  PetscFunctionBegin;
  PetscCall((is_sequential ? create_sequential : create_parallel)(vector));
  if (!setting_up) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(&link));
  PetscCall(PetscObjectReference((PetscObject)vector));
  *link            = (Link){(PetscObject)vector, is_sequential, setting_up->data};
  setting_up->data = link;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_Seq_Noted(Vec vector)
{
  return Create(vector, PETSC_TRUE);
}

static PetscErrorCode VecCreate_MPI_Noted(Vec vector)
{
  return Create(vector, PETSC_FALSE);
}

/* Empties the list, but for the vectors of ours that still have another owner if `keeps_live` holds. */
static PetscErrorCode Prune(SellHipPC *self, PetscBool keeps_live)
{
  Link *first = self->data;

  PetscFunctionBegin;
  for (Link **place = &first; *place;) {
    Link     *link = *place;
    PetscBool is_ours;

    PetscCall(PetscObjectTypeCompareAny(link->vector, &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
    if (keeps_live && is_ours && link->vector->refct > 1) place = &link->next;
    else {
      *place = link->next;
      PetscCall(PetscObjectDestroy(&link->vector));
      PetscCall(PetscFree(link));
    }
  }
  self->data = first;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForgetVectors(SellHipPC *self)
{
  return Prune(self, PETSC_FALSE);
}

static PetscErrorCode PCSetUp_FieldSplit_SellHip(PC pc, SellHipPC *self)
{
  SellHipPC *const enclosing = setting_up;
  PetscErrorCode   error;

  PetscFunctionBegin;
  setting_up = self;
  error      = self->parent.setup(pc);
  setting_up = enclosing;
  PetscCall(error);
  PetscCall(Prune(self, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Rename(const Link *link, VecType sequential, VecType parallel)
{
  PetscFunctionBegin;
  for (; link; link = link->next)
    PetscCall(PetscObjectChangeTypeName(link->vector, link->is_sequential ? sequential : parallel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCMatApply_FieldSplit_SellHip(PC pc, SellHipPC *self, Mat X, Mat Y)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(Rename(self->data, VECSEQ, VECMPI));
  error = self->parent.matapply(pc, X, Y);
  PetscCall(Rename(self->data, VECSEQSELLHIP, VECMPISELLHIP));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterFieldSplit_SellHip(void)
{
  static const SellHipPCOverrides overrides = {
      .setup = PCSetUp_FieldSplit_SellHip, .matapply = PCMatApply_FieldSplit_SellHip, .release = ForgetVectors};

  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 25, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscFunctionListFind(VecList, VECSEQ, &create_sequential));
  PetscCall(PetscFunctionListFind(VecList, VECMPI, &create_parallel));
  PetscCall(VecRegister(VECSEQ, VecCreate_Seq_Noted));
  PetscCall(VecRegister(VECMPI, VecCreate_MPI_Noted));
  PetscCall(SellHipPCOverride(PCFIELDSPLIT, &overrides));
  PetscFunctionReturn(PETSC_SUCCESS);
}
