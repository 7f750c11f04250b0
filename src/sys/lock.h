/* For tables that every plain PETSc object passes through. Only in a thread-safe PETSc can two threads do so at once. */
#pragma once

#include <petscsys.h>

#include <pthread.h>

static inline void SellHipLock(pthread_mutex_t *lock)
{
  if (PetscDefined(HAVE_THREADSAFETY)) pthread_mutex_lock(lock);
}

static inline void SellHipUnlock(pthread_mutex_t *lock)
{
  if (PetscDefined(HAVE_THREADSAFETY)) pthread_mutex_unlock(lock);
}
