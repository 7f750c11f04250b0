#pragma once

#include "vec/impls/sellhip/mirror.h"
