/* Every kind of product, on any number of ranks, is a chain of stages. Each stage makes one matrix on the device, from
   an operand or from earlier stages, and keeps what it needs to make it again with new values. */
#pragma once

#include "mat/impls/aij/rmerge/product.h"
#include "sys/sellhipimpl.h"

typedef struct Stage Stage;

typedef struct {
  /* Makes the pattern, and all the memory that the values will need. */
  PetscErrorCode (*symbolic)(Stage *stage);
  PetscErrorCode (*numeric)(Stage *stage);
  PetscErrorCode (*destroy)(Stage *stage);
} StageOps;

struct Stage {
  const StageOps *ops;
  const Stage    *input[2];
  SellHipCsrView  matrix;
  void           *data; /* freed with the stage */
  Stage          *next;
};

typedef struct {
  Stage *first, *last;
} Chain;

/* stage.c */
PETSC_INTERN PetscErrorCode ChainAdd(Chain *chain, const StageOps *ops, size_t data_bytes, const Stage *first_input,
                                     const Stage *second_input, Stage **stage);
PETSC_INTERN PetscErrorCode ChainDestroy(Chain *chain);
PETSC_INTERN PetscErrorCode ChainAddTranspose(Chain *chain, const Stage *input, Stage **stage);
PETSC_INTERN PetscErrorCode ChainAddProduct(Chain *chain, PetscBool by_vendor, const Stage *left, const Stage *right,
                                            Stage **stage);
/* A matrix of ones, which picks, renumbers or sums the rows or columns of what it multiplies. The caller fills in the
   pattern. A NULL `row_start` asks for one entry in each row. */
PETSC_INTERN PetscErrorCode ChainAddSelector(Chain *chain, PetscInt rows, PetscInt columns, PetscInt entries,
                                             PetscInt **row_start, PetscInt **column, Stage **stage);
/* NULL for a stage of another kind. */
PETSC_INTERN SellHipProduct *StageGetProduct(const Stage *stage);
/* A product's symbolic pass in two halves, between which the caller may lend it memory. */
PETSC_INTERN PetscErrorCode StageCountProduct(Stage *stage);
PETSC_INTERN PetscErrorCode StageFillProduct(Stage *stage);

/* operand.c */
/* This rank's rows of `matrix`, which the stage references. Under MPI it has only the rank's own and ghost columns,
   in their global order. */
PETSC_INTERN PetscErrorCode ChainAddOperand(Chain *chain, Mat matrix, Stage **stage);
/* The same with global columns. */
PETSC_INTERN PetscErrorCode ChainAddGlobalColumns(Chain *chain, const Stage *operand, Stage **stage);
/* The operand as AIJ. */
PETSC_INTERN Mat StageGetOperand(const Stage *stage);
/* Has the next numeric pass read the values of every operand, even of one that seems not to have changed. */
PETSC_INTERN void ChainForgetValues(Chain *chain);

/* exchange.c. Both are collective, and take the operand whose ghost columns name the rows that travel. */
/* A row for each own and each ghost column: this rank's `rows`, amid those of other ranks. */
PETSC_INTERN PetscErrorCode ChainAddGhostRows(Chain *chain, const Stage *operand, const Stage *rows, Stage **stage);
/* The reverse: `rows` has a row for each such column, and the ghosts' are added to their owners'. */
PETSC_INTERN PetscErrorCode ChainAddOwnerSum(Chain *chain, const Stage *operand, const Stage *rows, Stage **stage);

/* chain.c */
typedef struct {
  Mat       matrix;
  PetscBool is_transposed;
} Factor;

typedef struct {
  int    count;
  Factor factors[3]; /* from left to right */
} Expression;

PETSC_INTERN Expression  ExpressionOf(MatProductType type, Mat A, Mat B, Mat C);
PETSC_INTERN PetscLayout FactorRows(Factor factor);
PETSC_INTERN PetscLayout FactorColumns(Factor factor);
/* The last stage is a product, and has this rank's rows of the result with global columns. Collective. */
PETSC_INTERN PetscErrorCode ChainCreate(const Expression *expression, PetscBool by_vendor, Chain *chain);
/* Says what has run, for MatView() and -info. */
PETSC_INTERN void ChainDescribe(const Chain *chain, PetscBool by_vendor, char text[], size_t size);
