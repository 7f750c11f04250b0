/* The pattern of a stencil on a regular grid, whose points are numbered with x running fastest. */
#pragma once

#include "bench/input/input.h"

enum { MAX_NEIGHBOURS = 27 };

/* As the user gave it, before its size is known to fit an index. */
typedef struct {
  double    n, dimensions, dof;
  PetscBool is_box;
} StencilShape;

typedef struct {
  PetscInt extent[3], dof;
  int      size, step[MAX_NEIGHBOURS][3]; /* in the order of their columns, with the point itself */
} Stencil;

/* Also allocates the matrix, with its rows still to be filled. `name` is for messages. */
PetscErrorCode StencilCreate(const char name[], StencilShape shape, const Demand *demand, Stencil *stencil, Csr *csr);
/* Returns how many of the steps from `point` stay on the grid. */
int StencilFindNeighbours(const Stencil *stencil, PetscInt point, PetscInt neighbours[]);
