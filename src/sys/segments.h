/* Tells whose code a method is, where there are too many of PETSc's to compare it with. */
#pragma once

#include <stdbool.h>

/* Whether the two functions were loaded from one file. dladdr() would also search that file's symbols. */
bool SellHipShareSegment(void (*first)(void), void (*second)(void));
