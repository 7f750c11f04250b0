/* MatDenseGetColumnVec() and its relatives. */
#pragma once

#include "mat/impls/dense/tiled/subclass.h"

PETSC_INTERN const MatTiledMethod MatTiledColumnMethods[MAT_TILED_COLUMN_METHODS];
