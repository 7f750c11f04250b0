#include "matrices.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PetscErrorCode CreateMatrix(MatType type, PetscInt m, PetscInt n, PetscInt M, PetscInt N, PetscInt row_length, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, m, n, M, N));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSeqAIJSetPreallocation(*A, row_length, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, row_length, NULL, row_length, NULL));
  PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Assemble(Mat A)
{
  PetscFunctionBeginUser;
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FillTridiagonal(Mat A)
{
  const PetscScalar values[] = {-1, 2, -1};
  PetscInt          first, end, M;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, &M, NULL));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt i = first; i < end; i++)
    PetscCall(MatSetValues(A, 1, &i, 3, (PetscInt[]){i - 1, i, i + 1 < M ? i + 1 : -1}, values, INSERT_VALUES));
  PetscCall(Assemble(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateTridiagonal(MatType type, PetscInt m, PetscInt M, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(type, m, m, M, M, 3, A));
  PetscCall(FillTridiagonal(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { STRETCH = 136, LONGEST = 1300 };

static PetscInt RaggedRow(PetscInt row, PetscInt N, Random *random, PetscInt column[])
{
  const PetscInt far    = N - N / 8; /* over 16 bits away in a wide matrix */
  PetscInt       length = 0;

  switch (row / STRETCH % 5) {
  case 0: /* ragged, with a few rows of one and of several pieces */
    length = row % 53 == 7 ? 70 + RandomBelow(random, LONGEST - 70) : RandomBelow(random, 12);
    for (PetscInt k = 0; k < length; k++) column[k] = RandomBelow(random, row % 2 ? N : PetscMin(N, 2000));
    break;
  case 1: /* a stencil */
    for (; length < 5; length++) column[length] = row + 3 * length;
    break;
  case 2: /* blocks of three rows, with a boundary and a far column */
    for (; length < (row % 50 < 3 ? 6 : 9); length++) column[length] = row / 3 * 3 + length + (length == 8 ? far : 0);
    break;
  case 3: /* a stencil that reaches far, then blocks that do not */
    for (; length < 7; length++)
      column[length] = row % STRETCH < 104 ? row + length + (length == 6 ? far : 0) : row / 4 * 4 + length;
    break;
  default: /* nearly empty */
    if (row % 41 == 0) column[length++] = row;
  }
  for (PetscInt k = 0; k < length; k++) column[k] %= N;
  return length;
}

PetscErrorCode CreateRagged(PetscInt M, PetscInt N, uint64_t seed, Mat *A)
{
  Random      random = {seed};
  PetscInt    first, end, column[LONGEST];
  PetscScalar value[LONGEST];

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, PETSC_DECIDE, PETSC_DECIDE, M, N, 12, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = 0; row < end; row++) {
    const PetscInt length = RaggedRow(row, N, &random, column);

    for (PetscInt k = 0; k < length; k++) value[k] = RandomExactScalar(&random);
    if (row >= first) PetscCall(MatSetValues(*A, 1, &row, length, column, value, INSERT_VALUES));
  }
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateTwins(PetscInt N, Mat *A, Mat *twin)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    Mat *matrix = i ? twin : A;

    PetscCall(CreateRagged(N, N, 11, matrix));
    PetscCall(MatShift(*matrix, 32));
    PetscCall(MatSetOption(*matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  }
  PetscCall(MatSetType(*A, MATSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const char *name;
  PetscBool   transposed;
  PetscErrorCode (*mult)(Mat, Vec, Vec);
  PetscErrorCode (*mult_add)(Mat, Vec, Vec, Vec);
} Product;

static PetscErrorCode CreateOperands(Mat A, PetscBool transposed, Vec *x, Vec *addend, Vec *y)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, transposed ? y : x, transposed ? x : y));
  PetscCall(VecDuplicate(*y, addend));
  PetscCall(FillExact(*x, 1));
  PetscCall(FillExact(*addend, 2));
  PetscCall(FillExact(*y, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSameProduct(Mat A, Mat twin, const Product *product, const char what[])
{
  Vec     x[2], addend[2], y[2];
  char    label[512];
  MatInfo info;

  PetscFunctionBeginUser;
  PetscCall(CreateOperands(A, product->transposed, &x[0], &addend[0], &y[0]));
  PetscCall(CreateOperands(twin, product->transposed, &x[1], &addend[1], &y[1]));
  PetscCall(MatGetInfo(twin, MAT_LOCAL, &info));
  for (int form = 0; form < 3; form++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);

    for (int i = 0; i < 2; i++) {
      if (form == 0) PetscCall(product->mult(i ? twin : A, x[i], y[i]));
      else PetscCall(product->mult_add(i ? twin : A, x[i], form == 1 ? addend[i] : y[i], y[i]));
    }
    snprintf(label, sizeof(label), "%s, %s%s", what, product->name, (const char *[]){"", "Add", "Add in place"}[form]);
    Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches || info.nz_used == 0, "%s launched no kernel", label);
    PetscCall(ExpectClose(y[0], y[1], label));
  }
  for (int i = 0; i < 2; i++) {
    PetscCall(VecDestroy(&x[i]));
    PetscCall(VecDestroy(&addend[i]));
    PetscCall(VecDestroy(&y[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectSameProducts(Mat A, Mat twin, const char what[])
{
  static const Product products[] = {
    {"MatMult", PETSC_FALSE, MatMult, MatMultAdd},
    {"MatMultTranspose", PETSC_TRUE, MatMultTranspose, MatMultTransposeAdd},
#if defined(PETSC_USE_COMPLEX)
    {"MatMultHermitianTranspose", PETSC_TRUE, MatMultHermitianTranspose, MatMultHermitianTransposeAdd},
#endif
  };

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(products); i++)
    PetscCall(ExpectSameProduct(A, twin, &products[i], what));
  PetscCall(ExpectSellHip(A, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectSellHip(Mat A, const char what[])
{
  MatType type;

  PetscFunctionBeginUser;
  PetscCall(MatGetType(A, &type));
  if (strcmp(type, "mpiaijsellhip") == 0) {
    Mat diagonal, off_diagonal;

    PetscCall(MatMPIAIJGetSeqAIJ(A, &diagonal, &off_diagonal, NULL));
    PetscCall(ExpectSellHip(diagonal, what));
    PetscCall(ExpectSellHip(off_diagonal, what));
  } else Expect(strcmp(type, "seqaijsellhip") == 0, "%s: the type is %s", what, type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ViewInfo(Mat A, char text[], size_t size)
{
  FILE       *file = tmpfile();
  PetscViewer viewer;

  PetscFunctionBeginUser;
  Expect(file, "No temporary file");
  PetscCall(PetscViewerASCIIOpenWithFILE(PetscObjectComm((PetscObject)A), file, &viewer));
  PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
  PetscCall(MatView(A, viewer));
  PetscCall(PetscViewerPopFormat(viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  rewind(file);
  text[fread(text, 1, size - 1, file)] = '\0';
  fclose(file);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetMatOptions(Mat A, const char format[], ...)
{
  char           text[1024];
  va_list        arguments;
  PetscOptions   options;
  PetscErrorCode error;

  PetscFunctionBeginUser;
  va_start(arguments, format);
  vsnprintf(text, sizeof(text), format, arguments);
  va_end(arguments);
  PetscCall(PetscOptionsCreate(&options));
  PetscCall(PetscOptionsInsertString(options, text));
  PetscCall(PetscObjectSetOptions((PetscObject)A, options));
  error = MatSetFromOptions(A);
  PetscCall(PetscObjectSetOptions((PetscObject)A, NULL));
  PetscCall(PetscOptionsDestroy(&options));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetValues(Vec vector, const PetscScalar values[])
{
  PetscScalar *array;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(vector, &first, &end));
  PetscCall(VecGetArrayWrite(vector, &array));
  for (PetscInt i = first; i < end; i++) array[i - first] = values[i];
  PetscCall(VecRestoreArrayWrite(vector, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectProduct(PetscErrorCode (*multiply)(Mat, Vec, Vec), Mat A, const PetscScalar x[],
                             const PetscScalar expected[], const char what[])
{
  Vec          x_vector, y_vector;
  PetscScalar *y;
  PetscInt     n;

  PetscFunctionBeginUser;
  if (multiply == MatMult) PetscCall(MatCreateVecs(A, &x_vector, &y_vector));
  else PetscCall(MatCreateVecs(A, &y_vector, &x_vector));
  PetscCall(x ? SetValues(x_vector, x) : VecSet(x_vector, 1));
  PetscCall(VecGetArrayWrite(y_vector, &y));
  PetscCall(VecGetLocalSize(y_vector, &n));
  for (PetscInt i = 0; i < n; i++) y[i] = NAN;
  PetscCall(VecRestoreArrayWrite(y_vector, &y));
  PetscCall(multiply(A, x_vector, y_vector));
  PetscCall(ExpectValues(y_vector, expected, what));
  PetscCall(ExpectSellHip(A, what));
  PetscCall(VecDestroy(&x_vector));
  PetscCall(VecDestroy(&y_vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool CpuHas(const char kernel[])
{
#if defined(__x86_64__) && defined(PETSC_USE_REAL_DOUBLE) && !defined(PETSC_USE_COMPLEX)
  if (strcmp(kernel, "avx2") == 0) return (PetscBool)(__builtin_cpu_supports("avx2") != 0);
  if (strcmp(kernel, "avx512") == 0) return (PetscBool)(__builtin_cpu_supports("avx512vl") != 0);
#endif
  return (PetscBool)(strcmp(kernel, "portable") == 0);
}

PetscErrorCode WithEachKernel(PetscErrorCode (*test)(void))
{
  static const char *const gpu_kernels[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL};
  static const char *const cpu_kernels[] = {"auto", "portable", NULL};
  const char *const        option        = DeviceIs("cpu") ? "-mat_sell_spmv_cpu_kernel" : "-mat_sell_spmv_hip_kernel";

  PetscFunctionBeginUser;
  for (const char *const *kernel = DeviceIs("cpu") ? cpu_kernels : gpu_kernels; *kernel; kernel++) {
    PetscCall(PetscOptionsSetValue(NULL, option, *kernel));
    Expect(test() == PETSC_SUCCESS, "That failed with %s %s", option, *kernel);
  }
  PetscCall(PetscOptionsClearValue(NULL, option));
  PetscFunctionReturn(PETSC_SUCCESS);
}
