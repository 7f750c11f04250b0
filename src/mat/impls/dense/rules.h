/* What a profile must keep to for the kernel template to work. */
#pragma once

#include "mat/impls/dense/profiles.h"

/* The first rule that it breaks, as a sentence, or NULL. */
const char *SellHipProfileBrokenRule(const SellHipProfile *p);
