#pragma once

#include "compat/mat/exactname.h"
