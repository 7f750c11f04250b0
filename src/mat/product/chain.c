/* Factors are applied from right to left, so the left one of each product has this rank's numbering of its columns, and
   the right one has global columns. */
#include "mat/product/chain.h"

#include "mat/product/ghosts.h"

static PetscBool IsParallel(const SellHipParallelCsr *M)
{
  return (PetscBool)(M->row_layout->size > 1);
}

/* result = M */
static PetscErrorCode Start(Chain *chain, SellHipParallelCsr *M, SellHipCsr **result)
{
  PetscFunctionBegin;
  *result = M->rows;
  if (IsParallel(M)) PetscCall(ChainAddGlobalColumns(chain, M, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* result = M^T */
static PetscErrorCode StartTransposed(Chain *chain, SellHipParallelCsr *M, SellHipCsr **result)
{
  PetscFunctionBegin;
  PetscCall(ChainAddTranspose(chain, M->rows, result));
  if (!IsParallel(M)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ChainAddShiftedColumns(chain, *result, M->row_layout, result));
  PetscCall(ChainAddOwnerSum(chain, M, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddLeftFactor(Chain *chain, SellHipParallelCsr *M, const SellHipCsr *rows, SellHipCsr **result)
{
  PetscFunctionBegin;
  if (IsParallel(M)) PetscCall(ChainAddGhostRows(chain, M, *result, result));
  PetscCall(ChainAddProduct(chain, chain->by_vendor, rows, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddTransposedLeftFactor(Chain *chain, SellHipParallelCsr *M, const SellHipCsr *transpose,
                                            SellHipCsr **result)
{
  PetscFunctionBegin;
  PetscCall(ChainAddProduct(chain, chain->by_vendor, transpose, *result, result));
  if (IsParallel(M)) PetscCall(ChainAddOwnerSum(chain, M, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* result = M result */
static PetscErrorCode Apply(Chain *chain, SellHipParallelCsr *M, SellHipCsr **result)
{
  return ChainAddLeftFactor(chain, M, M->rows, result);
}

/* result = M^T result */
static PetscErrorCode ApplyTransposed(Chain *chain, SellHipParallelCsr *M, SellHipCsr **result)
{
  SellHipCsr *transpose = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAddTranspose(chain, M->rows, &transpose));
  PetscCall(ChainAddTransposedLeftFactor(chain, M, transpose, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSplitsAgree(int count, const Factor factors[])
{
  PetscFunctionBegin;
  for (int i = 1; i < count; i++) {
    const Factor      a = factors[i - 1], b = factors[i];
    const PetscLayout left  = a.is_transposed ? a.matrix->row_layout : a.matrix->column_layout;
    const PetscLayout right = b.is_transposed ? b.matrix->column_layout : b.matrix->row_layout;
    PetscBool         agree;

    PetscCall(PetscLayoutCompare(left, right, &agree));
    PetscCheck(agree, left->comm, PETSC_ERR_ARG_SIZ,
               "The columns of factor %d and the rows of factor %d must be as many, and split alike over the ranks. "
               "This rank has %" PetscInt_FMT " of %" PetscInt_FMT " and %" PetscInt_FMT " of %" PetscInt_FMT,
               i, i + 1, left->n, left->N, right->n, right->N);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddFactors(Chain *chain, int count, const Factor factors[], SellHipCsr **result)
{
  const Factor last = factors[count - 1];

  PetscFunctionBegin;
  PetscCall(CheckSplitsAgree(count, factors));
  PetscCall((last.is_transposed ? StartTransposed : Start)(chain, last.matrix, result));
  for (int i = count - 2; i >= 0; i--)
    PetscCall((factors[i].is_transposed ? ApplyTransposed : Apply)(chain, factors[i].matrix, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ChainDescribe(const Chain *chain, char text[], size_t size)
{
  SellHipProductCounts total = {0};
  int                  used  = snprintf(text, size, "%s on the %s device", chain->by_vendor ? "hipsparse" : "rmerge",
                                        SellHipDeviceCurrent()->name);

  for (const Stage *stage = chain->first; stage; stage = stage->next) {
    const SellHipProduct *product = StageGetProduct(stage);

    if (!product) continue;
    total.multiplications += product->counts.multiplications;
    for (int method = 0; method < SELLHIP_ROW_METHODS; method++)
      total.rows_by[method] += product->counts.rows_by[method];
  }
  if (!chain->by_vendor)
    snprintf(text + used, size - (size_t)used,
             "; %lld multiplications; rows copied %lld, merged %lld, accumulated %lld, split %lld",
             (long long)total.multiplications, (long long)total.rows_by[SELLHIP_ROW_COPIED],
             (long long)total.rows_by[SELLHIP_ROW_MERGED], (long long)total.rows_by[SELLHIP_ROW_ACCUMULATED],
             (long long)total.rows_by[SELLHIP_ROW_SPLIT]);
}
