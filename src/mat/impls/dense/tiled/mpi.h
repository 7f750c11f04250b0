/* What mpidensetiled adds to mpidense. */
#pragma once

#include "mat/impls/dense/tiled/subclass.h"

PETSC_INTERN MatTiledClass MatTiledMPI;
