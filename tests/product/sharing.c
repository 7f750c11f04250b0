static const char help[] =
    "New values reach a hierarchy of Galerkin products and all of its mirrors in one upload, and "
    "no later change is hidden by the copies that the products hold.\n";

#include "products.h"

enum { N = 60, LEVELS = 3, CHANGES = 8 };

typedef struct {
  Mat level[LEVELS], interpolation[LEVELS - 1];
  Vec x[LEVELS], y[LEVELS];
} Hierarchy;

static PetscErrorCode CreateOurs(PetscInt rows, PetscInt columns, uint64_t seed, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateRandom(rows, columns, 3, seed, A));
  PetscCall(MatConvert(*A, MATSELLHIP, MAT_INPLACE_MATRIX, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Coarsen(Hierarchy *h, int level, MatReuse reuse)
{
  return MatPtAP(h->level[level], h->interpolation[level], reuse, PETSC_DEFAULT, &h->level[level + 1]);
}

static PetscErrorCode HierarchyCreate(Hierarchy *h)
{
  PetscFunctionBeginUser;
  PetscCall(CreateOurs(N, N, 1, &h->level[0]));
  for (int i = 0; i < LEVELS - 1; i++) {
    PetscCall(CreateOurs(N >> i, N >> (i + 1), 2 + (uint64_t)i, &h->interpolation[i]));
    PetscCall(Coarsen(h, i, MAT_INITIAL_MATRIX));
  }
  for (int i = 0; i < LEVELS; i++) {
    PetscCall(MatCreateVecs(h->level[i], &h->x[i], &h->y[i]));
    PetscCall(VecSet(h->x[i], 1));
    PetscCall(MatMult(h->level[i], h->x[i], h->y[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HierarchyDestroy(Hierarchy *h)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < LEVELS; i++) {
    PetscCall(MatDestroy(&h->level[i]));
    PetscCall(VecDestroy(&h->x[i]));
    PetscCall(VecDestroy(&h->y[i]));
    if (i < LEVELS - 1) PetscCall(MatDestroy(&h->interpolation[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mirror of a level, and the next level, both follow from the level's entries on the host. */
static PetscErrorCode CheckLevel(Hierarchy *h, int level, const char what[])
{
  Mat expected;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(h->level[level], MATAIJ, MAT_INITIAL_MATRIX, &expected));
  PetscCall(ExpectSameProducts(h->level[level], expected, what));
  PetscCall(MatDestroy(&expected));
  PetscCall(MultiplyByPetsc(MATPRODUCT_PtAP, (Mat[]){h->level[level], h->interpolation[level], NULL}, &expected));
  PetscCall(ExpectSameMatrix(h->level[level + 1], expected, what));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOneUpload(void)
{
  PetscInt64 bytes;
  MatInfo    info;
  Hierarchy  h;

  PetscFunctionBeginUser;
  PetscCall(HierarchyCreate(&h));
  PetscCall(SetRandomValues(h.level[0], 7));
  bytes = Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
  for (int i = 0; i < LEVELS - 1; i++) PetscCall(Coarsen(&h, i, MAT_REUSE_MATRIX));
  for (int i = 0; i < LEVELS; i++) {
    PetscCall(MatGetDiagonal(h.level[i], h.x[i]));
    PetscCall(MatMult(h.level[i], h.x[i], h.y[i]));
  }
  bytes = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - bytes;
  PetscCall(MatGetInfo(h.level[0], MAT_LOCAL, &info));
  Expect(bytes == (PetscInt64)(info.nz_used * sizeof(PetscScalar)), "%d bytes went up for %d new values", (int)bytes,
         (int)info.nz_used);
  for (int i = 0; i < LEVELS - 1; i++) PetscCall(CheckLevel(&h, i, "New values"));
  PetscCall(HierarchyDestroy(&h));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Change(Mat A, int which)
{
  PetscScalar *value;
  Mat          other;

  PetscFunctionBeginUser;
  if (which == 0) PetscCall(MatScale(A, 2));
  if (which == 1) PetscCall(MatZeroEntries(A));
  if (which == 2) PetscCall(SetRandomValues(A, 9));
  if (which == 3) PetscCall(MatRetrieveValues(A));
  if (which == 4) PetscCall(MatProductClear(A));
  if (which == 5 || which == 6) {
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &other));
    PetscCall(SetRandomValues(other, 11));
    PetscCall(which == 5 ? MatCopy(other, A, SAME_NONZERO_PATTERN) : MatHeaderReplace(A, &other));
    PetscCall(MatDestroy(&other));
  }
  if (which == 7) {
    PetscCall(MatSeqAIJGetArray(A, &value));
    value[0] += 1;
    PetscCall(MatSeqAIJRestoreArray(A, &value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The middle level is changed while the product that made it holds its values, and perhaps the next product too. */
static PetscErrorCode CheckChange(int which, PetscBool is_operand_too)
{
  char      what[64];
  Hierarchy h;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(what, sizeof(what), "Change %d", which));
  PetscCall(HierarchyCreate(&h));
  PetscCall(MatSetOption(h.level[1], MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(h.level[1]));
  PetscCall(SetRandomValues(h.level[0], 7));
  PetscCall(Coarsen(&h, 0, MAT_REUSE_MATRIX));
  if (is_operand_too) PetscCall(Coarsen(&h, 1, MAT_REUSE_MATRIX));
  PetscCall(Change(h.level[1], which));
  PetscCall(Coarsen(&h, 1, MAT_REUSE_MATRIX));
  PetscCall(CheckLevel(&h, 1, what));
  PetscCall(HierarchyDestroy(&h));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CheckOneUpload());
  for (int i = 0; i < 2 * CHANGES; i++) PetscCall(CheckChange(i / 2, (PetscBool)(i % 2)));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_device
    output_file: ../empty.out

TEST*/
