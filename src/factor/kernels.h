/* Triangular sweeps, and incomplete factorisation within a pattern: A[row_order, column_order] ~ L U, where L has a unit
   diagonal. Of a symmetric matrix only the upper triangle is read, and U = D L^T. The cpu device has no such table. */
#pragma once

#include "csr/kernels.h"

/* A node is a few consecutive rows that are solved together. PETSc's inodes have the same limit. */
enum { SELLHIP_LARGEST_NODE = 5 };

typedef struct {
  bool         has_diagonal, is_symmetric;
  SellHipIndex longest_side; /* the most entries that a row has on one side of its diagonal */
} SellHipSweepSurvey;

/* All that depends on the pattern alone. The two views are on the device, and their values are not read. */
typedef struct {
  SellHipCsrView     matrix;  /* A, with fewer than UINT32_MAX entries */
  SellHipCsrView     pattern; /* of A[row_order, column_order] and any fill, with the whole diagonal */
  SellHipSweepSurvey survey;  /* of `pattern` */
  /* On the host, and NULL where they would be 0, 1, 2, ... They may be the same array. */
  const SellHipIndex *row_order, *column_order;
  /* For each row of `pattern`, whether a node starts there; on the host. Without it the nodes are the blocks, or with a
     block size of 1 the runs of identical rows. */
  const bool  *starts_node;
  int          block_size;
  SellHipIndex most_levels; /* with more, nothing is created */
} SellHipSweepPlan;

typedef struct {
  SellHipIndex entries, levels;
  int          largest_node;
} SellHipSweepShape;

/* A pivot is bad if its size is at most absolute + relative * (the sum of the magnitudes of the rest of its row).
   In a symmetric factor that sum leaves L out. */
typedef struct {
  SellHipReal absolute, relative;
  bool        signed_size; /* the size is the real part, and not the magnitude */
  SellHipReal repair;      /* is added to a bad pivot */
  bool        report_last; /* of the bad pivots, and not the first */
} SellHipPivotRule;

typedef struct {
  SellHipIndex  bad, negative, positive; /* counts of pivots; the signs are those of the real parts */
  SellHipIndex  complex_valued;
  SellHipIndex  bad_row; /* one of them, if there are any */
  SellHipScalar bad_pivot;
} SellHipPivotReport;

typedef enum {
  SELLHIP_SOLVE,           /* with L U */
  SELLHIP_SOLVE_TRANSPOSE, /* with (L U)^T */
  SELLHIP_SOLVE_FORWARD,   /* with L D^(1/2); x stays in the pattern's order */
  SELLHIP_SOLVE_BACKWARD   /* with D^(-1/2) U; b is in the pattern's order */
} SellHipSolveKind;

typedef struct SellHipFactor SellHipFactor;
/* What solves with several factors at once keep between calls. It does not refer to them. */
typedef struct SellHipFactorBatch SellHipFactorBatch;

/* Vectors and values are on the device, and b is not x. */
typedef struct SellHipFactorKernels {
  SellHipStatus (*survey)(const SellHipCsrView *pattern, SellHipSweepSurvey *survey);
  /* Leaves *factor alone if there are too many levels. */
  SellHipStatus (*create)(const SellHipSweepPlan *plan, bool symmetric, bool by_vendor, SellHipFactor **factor,
                          SellHipSweepShape *shape);
  void (*destroy)(SellHipFactor *factor);
  /* Factors A + shift I, where A has these values. */
  SellHipStatus (*eliminate)(SellHipFactor *factor, const SellHipScalar *value, SellHipReal shift,
                             const SellHipPivotRule *rule, SellHipPivotReport *report);
  /* Does now what the first solve would. */
  SellHipStatus (*prepare)(SellHipFactor *factor);
  SellHipStatus (*solve)(SellHipFactor *factor, SellHipSolveKind kind, const SellHipScalar *b, SellHipScalar *x);
  SellHipStatus (*get_pivots)(const SellHipFactor *factor, SellHipScalar *pivots);

  /* Solves with the block diagonal matrix of the factors, in the launches of one. Creates *batch if it is NULL. */
  SellHipStatus (*solve_batch)(SellHipFactorBatch **batch, SellHipIndex count, SellHipFactor *const *factors,
                               bool transposed, const SellHipScalar *b, SellHipScalar *x);
  void (*destroy_batch)(SellHipFactorBatch *batch);
} SellHipFactorKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipFactorKernels factor_kernels;
}
#endif
