#pragma once

#include "mat/impls/dense/tiled/access.h"
