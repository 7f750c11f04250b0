/* Counts the arrays of a vector with a mirror that are open for reading. */
#pragma once

#include "sys/sellhipimpl.h"

/* For a vector that our constructor has just made. */
PETSC_INTERN void VecCountReaders(Vec v);
