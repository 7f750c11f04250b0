/* What seqdensetiled adds to seqdense. */
#pragma once

#include "mat/impls/dense/tiled/subclass.h"

PETSC_INTERN MatTiledClass MatTiledSeq;
