/* Many programs preallocate an AIJ matrix and then call MatSetFromOptions(), which destroys it to change its type.
   The preallocation is carried over: without it, filling the matrix is slow, and in PETSc 3.18 a crash. So are the
   null spaces and the options that change answers. */
#include "mat/product/rmerge.h"
#include "compat/mat/mat.h"
#include "mat/impls/sell/parent.h"

/* The row lengths of the diagonal and the off-diagonal block wait on the matrix under these names. */
static const char *const keys[] = {"sellhip diagonal lengths", "sellhip off-diagonal lengths"};

/* For SeqAIJ and for MPIAIJ. */
static PetscErrorCode (*parent_destroy[2])(Mat);
static PetscErrorCode (*parent_set_option[2])(Mat, MatOption, PetscBool);

static const char null_space_key[] = "sellhip null space", near_null_space_key[] = "sellhip near null space";

/* AIJ cannot be asked for these. A composed integer has a bit for each that differs from its default. */
static const struct {
  MatOption option;
  PetscBool by_default;
} carried[] = {{MAT_ROW_ORIENTED, PETSC_TRUE},
               {MAT_KEEP_NONZERO_PATTERN, PETSC_FALSE},
               {MAT_IGNORE_ZERO_ENTRIES, PETSC_FALSE},
               {MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_FALSE},
               {MAT_USE_INODES, PETSC_TRUE}};
static PetscInt changed_options_id;

/* PetscObjectComposedDataGetInt() would forget them with the matrix's next state. */
static PetscInt ChangedOptions(Mat A)
{
  const PetscObject object = (PetscObject)A;

  return changed_options_id < object->int_idmax ? object->intcomposeddata[changed_options_id] : 0;
}

static PetscErrorCode SetOption(Mat A, MatOption option, PetscBool value, int is_parallel)
{
  PetscFunctionBegin;
  PetscCall(parent_set_option[is_parallel](A, option, value));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(carried); i++) {
    const PetscInt bit = (PetscInt)1 << i, before = ChangedOptions(A);
    const PetscInt after = value == carried[i].by_default ? before & ~bit : before | bit;

    if (option == carried[i].option && after != before)
      PetscCall(PetscObjectComposedDataSetInt((PetscObject)A, changed_options_id, after));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RememberRowLengths(Mat A, Mat block, const char key[])
{
  const PetscInt *row_start, *column;
  PetscInt        rows, *lengths;
  PetscBool       done;
  IS              set = NULL;

  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  if (row_start) { /* which a matrix that collects its entries in a hash table lacks */
    PetscCall(PetscMalloc1(rows, &lengths));
    for (PetscInt row = 0; row < rows; row++)
      lengths[row] = PetscMin(row_start[row + 1] - row_start[row], block->cmap->n);
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, rows, lengths, PETSC_OWN_POINTER, &set));
  }
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  PetscCall(PetscObjectCompose((PetscObject)A, key, (PetscObject)set));
  PetscCall(ISDestroy(&set));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Mat A, int is_parallel)
{
  PetscBool is_plain;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, is_parallel ? MATMPIAIJ : MATSEQAIJ, &is_plain));
  /* Only MatSetType() destroys a matrix that still has both its name and an owner. */
  if (is_plain && ((PetscObject)A)->refct > 0 && !A->assembled && !A->factortype) {
    Mat blocks[2] = {A, NULL};

    if (is_parallel && A->preallocated) PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks[0], &blocks[1], NULL));
    for (int i = 0; i < 2 && A->preallocated; i++)
      if (blocks[i]) PetscCall(RememberRowLengths(A, blocks[i], keys[i]));
    PetscCall(PetscObjectCompose((PetscObject)A, null_space_key, (PetscObject)A->nullsp));
    PetscCall(PetscObjectCompose((PetscObject)A, near_null_space_key, (PetscObject)A->nearnullsp));
  }
  PetscCall(parent_destroy[is_parallel](A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestorePreallocation(Mat A)
{
  const PetscInt *lengths[2] = {NULL, NULL};
  IS              sets[2];

  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(PetscObjectQuery((PetscObject)A, keys[i], (PetscObject *)&sets[i]));
  if (!sets[0]) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < 2 && sets[i]; i++) PetscCall(ISGetIndices(sets[i], &lengths[i]));
  PetscCall(MatSeqAIJSetPreallocation(A, 0, lengths[0]));
  PetscCall(MatMPIAIJSetPreallocation(A, 0, lengths[0], 0, lengths[1]));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE)); /* the lengths may be MatSetUp()'s guess */
  for (int i = 0; i < 2 && sets[i]; i++) {
    PetscCall(ISRestoreIndices(sets[i], &lengths[i]));
    PetscCall(PetscObjectCompose((PetscObject)A, keys[i], NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreNullSpace(Mat A, const char key[], PetscErrorCode (*set)(Mat, MatNullSpace))
{
  MatNullSpace space = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, key, (PetscObject *)&space));
  if (!space) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(set(A, space));
  PetscCall(PetscObjectCompose((PetscObject)A, key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipCheckNoEntriesLost(Mat A, InsertMode former_mode)
{
  PetscFunctionBegin;
  A->insertmode = NOT_SET_VALUES;
  PetscCheck(former_mode == NOT_SET_VALUES, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "PETSc drops the entries of an unassembled matrix whose type changes: call MatSetFromOptions() or "
             "MatSetType() before MatSetValues(), or after MatAssemblyEnd()");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipInheritSetUp(Mat A, InsertMode former_mode)
{
  PetscFunctionBegin;
  PetscCall(RestorePreallocation(A));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(carried); i++)
    if (ChangedOptions(A) >> i & 1) PetscCall(MatSetOption(A, carried[i].option, (PetscBool)!carried[i].by_default));
  PetscCall(RestoreNullSpace(A, null_space_key, MatSetNullSpace));
  PetscCall(RestoreNullSpace(A, near_null_space_key, MatSetNearNullSpace));
  PetscCall(MatSellHipCheckNoEntriesLost(A, former_mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetOption_SeqAIJ_Remembering(Mat A, MatOption option, PetscBool value)
{
  return SetOption(A, option, value, 0);
}

static PetscErrorCode MatSetOption_MPIAIJ_Remembering(Mat A, MatOption option, PetscBool value)
{
  return SetOption(A, option, value, 1);
}

static PetscErrorCode MatDestroy_SeqAIJ_Remembering(Mat A)
{
  return Destroy(A, 0);
}

static PetscErrorCode MatDestroy_MPIAIJ_Remembering(Mat A)
{
  return Destroy(A, 1);
}

/* The one wrapper of plain AIJ's constructors. */
static PetscErrorCode Create(Mat A, int is_parallel)
{
  const InsertMode former_mode = A->insertmode;

  PetscFunctionBegin;
  PetscCall(is_parallel ? MatCreate_MPIAIJ(A) : MatCreate_SeqAIJ(A));
  parent_destroy[is_parallel] = A->ops->destroy;
  A->ops->destroy             = is_parallel ? MatDestroy_MPIAIJ_Remembering : MatDestroy_SeqAIJ_Remembering;

  parent_set_option[is_parallel] = A->ops->setoption;
  A->ops->setoption              = is_parallel ? MatSetOption_MPIAIJ_Remembering : MatSetOption_SeqAIJ_Remembering;
  MatAIJWrapProducts(A, is_parallel);
  if (!is_parallel) MatSeqAIJWrapAXPY(A);
  PetscCall(MatSellHipTakeBack(A, former_mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJ_Remembering(Mat A)
{
  return Create(A, 0);
}

static PetscErrorCode MatCreate_MPIAIJ_Remembering(Mat A)
{
  return Create(A, 1);
}

PetscErrorCode MatRegisterRetyping_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectComposedDataRegister(&changed_options_id));
  PetscCall(MatRegister(MATSEQAIJ, MatCreate_SeqAIJ_Remembering));
  PetscCall(MatRegister(MATMPIAIJ, MatCreate_MPIAIJ_Remembering));
  PetscFunctionReturn(PETSC_SUCCESS);
}
