static const char help[] = "Every kernel, block size and slice height agrees with aij on ragged matrices.\n";

#include "matrices.h"

#include <string.h>

typedef struct {
  Mat twin, A;
  Vec x, addend, y, product, sum, diagonal; /* the last three are aij's answers */
} Problem;

static PetscErrorCode ProblemCreate(PetscInt M, PetscInt N, Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(CreateRagged(M, N, 5, &p->twin));
  PetscCall(MatConvert(p->twin, MATSELLHIP, MAT_INITIAL_MATRIX, &p->A));
  PetscCall(MatCreateVecs(p->A, &p->x, &p->y));
  PetscCall(VecDuplicate(p->y, &p->addend));
  PetscCall(VecDuplicate(p->y, &p->product));
  PetscCall(VecDuplicate(p->y, &p->sum));
  PetscCall(VecDuplicate(p->y, &p->diagonal));
  PetscCall(MatGetDiagonal(p->twin, p->diagonal));
  PetscCall(FillExact(p->x, 1));
  PetscCall(FillExact(p->addend, 2));
  PetscCall(MatMult(p->twin, p->x, p->product));
  PetscCall(MatMultAdd(p->twin, p->x, p->addend, p->sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ProblemDestroy(Problem *p)
{
  Vec *vectors[] = {&p->x, &p->addend, &p->y, &p->product, &p->sum, &p->diagonal};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(vectors); i++) PetscCall(VecDestroy(vectors[i]));
  PetscCall(MatDestroy(&p->A));
  PetscCall(MatDestroy(&p->twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckDiagonal(Problem *p, const char options[])
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonal(p->A, p->y));
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches || DeviceIs("cpu"), "With %s, the host read the diagonal",
         options);
  PetscCall(ExpectClose(p->y, p->diagonal, options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatView must show `shown`, to prove that the options took effect. */
static PetscErrorCode Check(Problem *p, const char options[], const char shown[])
{
  char view[4096];

  PetscFunctionBeginUser;
  PetscCall(SetMatOptions(p->A, "%s", options));
  PetscCall(MatMult(p->A, p->x, p->y));
  PetscCall(ExpectClose(p->y, p->product, options));
  PetscCall(VecCopy(p->addend, p->y));
  PetscCall(MatMultAdd(p->A, p->x, p->y, p->y));
  PetscCall(ExpectClose(p->y, p->sum, options));
  PetscCall(CheckDiagonal(p, options));
  PetscCall(ViewInfo(p->A, view, sizeof(view)));
  Expect(strstr(view, shown), "With %s, the view lacks \"%s\":\n%s", options, shown, view);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* So that the sweeps cannot pass by missing a kind of slice. The CPU tags only wider ones, which cpu_slices.c has. */
static PetscErrorCode CheckAllKindsOccur(Problem *p)
{
  char view[4096];

  PetscFunctionBeginUser;
  PetscCall(Check(p, "-mat_sell_slice_height 16 -mat_sell_sort_window 64", "slices of 16 rows"));
  PetscCall(ViewInfo(p->A, view, sizeof(view)));
  Expect(!strstr(view, "(0 regular") && (DeviceIs("cpu") || !strstr(view, " 0 tagged")) && !strstr(view, " 0 wide") &&
             !strstr(view, " 0 reordered") && !strstr(view, " 0 pieces"),
         "A kind of slice is missing:\n%s", view);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepGpuKernels(Problem *p)
{
  const int windows[] = {1, 64, 256}, widths[] = {4, 64, 512, 9};
  char      options[512], shown[64];
  int       turn = 0;

  PetscFunctionBeginUser;
  for (int kernel = 1; kernel <= 9; kernel++) {
    for (int blocky = 2; blocky <= 32; blocky *= 2) {
      for (int height = 1; height <= 64; height *= 2, turn++) {
        /* The settings beyond these three take turns. */
        snprintf(options, sizeof(options),
                 "-mat_sell_spmv_hip_kernel %d -mat_sell_spmv_hip_blocky %d -mat_sell_slice_height %d "
                 "-mat_sell_sort_window %d -mat_sell_max_slice_width %d -mat_sell_spmv_hip_passes %d "
                 "-mat_sell_column_order %s -mat_sell_chunk_size %d -mat_sell_spmv_hip_chunksperblock %d",
                 kernel, blocky, height, windows[turn % 3], widths[turn % 4], 1 + turn / 3 % 3,
                 turn / 5 % 2 ? "popular" : "natural", 64 * (1 + turn / 2 % 3), 1 + turn % 5);
        snprintf(shown, sizeof(shown), "sellhip kernel: %d (", kernel);
        PetscCall(Check(p, options, shown));
      }
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepCpuKernel(Problem *p, const char kernel[], const char shown[])
{
  char options[512];

  PetscFunctionBeginUser;
  for (int height = 1; height <= 64; height *= 2) {
    for (int window = 1; window <= 4096; window *= 64) {
      for (int width = 2; width <= 512; width *= 16) {
        snprintf(options, sizeof(options),
                 "-mat_sell_spmv_cpu_kernel %s -mat_sell_slice_height %d -mat_sell_sort_window %d "
                 "-mat_sell_max_slice_width %d",
                 kernel, height, window, width);
        PetscCall(Check(p, options, height < 8 ? "portable C" : shown));
      }
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  char    cpu_kernel[16] = "", shown[16] = "";
  Problem problem;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-cpu_kernel", cpu_kernel, sizeof(cpu_kernel), NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-shown", shown, sizeof(shown), NULL));
  PetscCall(ProblemCreate(579, 80000, &problem));
  PetscCall(CheckAllKindsOccur(&problem));
  if (!cpu_kernel[0]) PetscCall(SweepGpuKernels(&problem));
  else if (CpuHas(cpu_kernel)) PetscCall(SweepCpuKernel(&problem, cpu_kernel, shown));
  else PetscCall(Skip("this processor or scalar type has no such kernel"));
  PetscCall(ProblemDestroy(&problem));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      suffix: on_device
    test:
      suffix: portable_on_cpu
      args: -cpu_kernel portable -shown portable
    test:
      suffix: avx2_on_cpu
      args: -cpu_kernel avx2 -shown AVX2
    test:
      suffix: avx512_on_cpu
      args: -cpu_kernel avx512 -shown AVX-512

TEST*/
