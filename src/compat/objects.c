/* Limit: PETSc lists no objects, and tells a plugin of none that is made outside a registry, which vec/plain.c,
   vec/slepc.c and mat/kaij.c need. So the news comes from the hooks of its logging. Events are not hooked, so they cost
   what they did.
   Versions: all. Tests: tests/vec/aliases.c and TestKronecker() in tests/mat/parent.c. */
#include "compat/objects.h"

#include <petscmat.h>
#include <petsc/private/hashset.h>

PETSC_HASH_SET(HSetObject, PetscObject, PetscHashPointer, PetscHashEqual)

static PetscHSetObject        living; /* matrices */
static const SellHipObserver *observers[2];
static size_t                 observer_count;

PETSC_UNUSED static PetscErrorCode Tell(PetscObject object, PetscBool is_new)
{
  PetscFunctionBegin;
  if (object->classid == MAT_CLASSID) PetscCall((is_new ? PetscHSetObjectAdd : PetscHSetObjectDel)(living, object));
  for (size_t i = 0; i < observer_count; i++)
    PetscCall((is_new ? observers[i]->created : observers[i]->destroyed)(object));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#if !PetscDefined(USE_LOG) || PetscDefined(HAVE_THREADSAFETY)
static void SetHooks(PETSC_UNUSED PetscBool on) {}

PetscBool SellHipObjectsAreObserved(void)
{
  return PETSC_FALSE;
}
#elif PETSC_VERSION_LT(3, 20, 0)
static SellHipObserver petsc_log;

static PetscErrorCode Created(PetscObject object)
{
  PetscFunctionBegin;
  if (petsc_log.created) PetscCall(petsc_log.created(object));
  PetscCall(Tell(object, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroyed(PetscObject object)
{
  PetscFunctionBegin;
  if (petsc_log.destroyed) PetscCall(petsc_log.destroyed(object));
  PetscCall(Tell(object, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SetHooks(PetscBool on)
{
  if (on) petsc_log = (SellHipObserver){PetscLogPHC, PetscLogPHD};
  PetscLogPHC = on ? Created : petsc_log.created;
  PetscLogPHD = on ? Destroyed : petsc_log.destroyed;
}

PetscBool SellHipObjectsAreObserved(void)
{
  return (PetscBool)(PetscLogPHC == Created && PetscLogPHD == Destroyed);
}
#else
static PetscErrorCode Created(PETSC_UNUSED PetscLogHandler handler, PetscObject object)
{
  return Tell(object, PETSC_TRUE);
}

static PetscErrorCode Destroyed(PETSC_UNUSED PetscLogHandler handler, PetscObject object)
{
  return Tell(object, PETSC_FALSE);
}

/* The last place for a handler, with none in it: a handler would turn PetscLogIsActive() true for every program. */
static void SetHooks(PetscBool on)
{
  PetscLogHandlerHot *place = &PetscLogHandlers[PETSC_LOG_HANDLER_MAX - 1];

  if (place->handler) return;
  place->objectCreate  = on ? Created : NULL;
  place->objectDestroy = on ? Destroyed : NULL;
}

PetscBool SellHipObjectsAreObserved(void)
{
  return (PetscBool)(PetscLogHandlers[PETSC_LOG_HANDLER_MAX - 1].objectDestroy == Destroyed);
}
#endif

static PetscErrorCode StopObserving(void)
{
  PetscFunctionBegin;
  SetHooks(PETSC_FALSE);
  observer_count = 0;
  PetscCall(PetscHSetObjectDestroy(&living));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipObserveObjects(const SellHipObserver *observer)
{
  PetscFunctionBegin;
  PetscCheck(!observer || observer_count < PETSC_STATIC_ARRAY_LENGTH(observers), PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "Too many observers of objects");
  if (!living) {
    PetscCall(PetscHSetObjectCreate(&living));
    SetHooks(PETSC_TRUE);
    PetscCall(PetscRegisterFinalize(StopObserving));
  }
  if (observer) observers[observer_count++] = observer;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipListMatrices(PetscInt *count, PetscObject *matrices[])
{
  PetscInt size = 0;

  PetscFunctionBegin;
  *count = 0;
  if (SellHipObjectsAreObserved()) PetscCall(PetscHSetObjectGetSize(living, &size));
  PetscCall(PetscMalloc1(size, matrices));
  if (size) PetscCall(PetscHSetObjectGetElems(living, count, *matrices));
  PetscFunctionReturn(PETSC_SUCCESS);
}
