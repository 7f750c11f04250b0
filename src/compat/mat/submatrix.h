#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN void MatMPIAIJWrapSubmatrices(Mat A);
