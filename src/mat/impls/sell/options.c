#include "mat/impls/sell/options.h"

#include "mat/impls/sell/context.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seq/cpu/product.h"

#include <strings.h>

typedef enum { FOR_ALL, FOR_CPU, FOR_GPU, FOR_CHUNKS } Scope;

typedef struct {
  const char *name, *meaning, *allowed;
  size_t      offset; /* of its setting */
  Scope       scope;
  /* The value is the number of one of these words, or else an integer that `is_allowed`. */
  const char *const *words;
  bool (*is_allowed)(PetscInt value);
} Option;

static bool IsPowerOfTwo(PetscInt value, int least, int greatest)
{
  return value >= least && value <= greatest && (value & (value - 1)) == 0;
}

static bool IsHeight(PetscInt value)
{
  return IsPowerOfTwo(value, 1, SELLHIP_MAX_HEIGHT);
}

static bool IsWindow(PetscInt value)
{
  return value == 1 || IsPowerOfTwo(value, SELLHIP_MAX_HEIGHT, SELLHIP_MAX_WINDOW);
}

static bool IsWidth(PetscInt value)
{
  return value >= 1 && value <= SELLHIP_MAX_WIDTH;
}

static bool IsKernel(PetscInt value)
{
  return value >= 0 && value <= SELLHIP_KERNEL_BLOCK_PER_SLICE;
}

static bool IsWaveCount(PetscInt value)
{
  return IsPowerOfTwo(value, 2, 32);
}

static bool IsPassCount(PetscInt value)
{
  return value >= 1 && value <= 1024;
}

static bool IsChunkSize(PetscInt value)
{
  return value >= 64 && value <= 1024 && value % 64 == 0;
}

static bool IsPositive(PetscInt value)
{
  return value >= 1;
}

static const char *const column_orders[] = {"auto", "natural", "popular", NULL};
static const char *const cpu_kernels[]   = {"auto", "portable", "avx2", "avx512", NULL};

#define SETTING(member) offsetof(SellHipSettings, member)

static const Option options[] = {
    {"-mat_sell_slice_height", "Rows in a slice", "a divisor of 64", SETTING(slice_height), FOR_ALL, NULL, IsHeight},
    {"-mat_sell_sort_window", "Rows among which sorting by length may move one",
     "1 for no sorting, or a power of two from 64 to 16384", SETTING(sort_window), FOR_ALL, NULL, IsWindow},
    {"-mat_sell_max_slice_width", "Longer rows are stored apart, in pieces", "1 to 512", SETTING(max_slice_width),
     FOR_ALL, NULL, IsWidth},
    {"-mat_sell_column_order", "Whether a GPU puts the fullest columns first", "auto, natural or popular",
     SETTING(column_order), FOR_GPU, column_orders, NULL},
    {"-mat_sell_spmv_hip_kernel", "The GPU's SpMV kernel", "0 for automatic, or 1 to 9", SETTING(kernel), FOR_GPU, NULL,
     IsKernel},
    {"-mat_sell_spmv_hip_blocky", "Waves in a block", "2, 4, 8, 16 or 32", SETTING(waves_per_block), FOR_GPU, NULL,
     IsWaveCount},
    {"-mat_sell_spmv_hip_passes", "Consecutive groups of rows that a block takes", "1 to 1024", SETTING(passes),
     FOR_GPU, NULL, IsPassCount},
    {"-mat_sell_chunk_size", "Entries in a chunk of kernel 8", "a multiple of 64, up to 1024", SETTING(chunk_size),
     FOR_CHUNKS, NULL, IsChunkSize},
    {"-mat_sell_spmv_hip_chunksperblock", "Chunks that a block of kernel 8 takes", "1 or more",
     SETTING(chunks_per_block), FOR_CHUNKS, NULL, IsPositive},
    {"-mat_sell_spmv_cpu_kernel", "The CPU's SpMV kernel", "auto, portable, avx2 or avx512", SETTING(cpu_kernel),
     FOR_CPU, cpu_kernels, NULL},
};

#define OPTION_COUNT PETSC_STATIC_ARRAY_LENGTH(options)

/* Options as they were given. They are checked apart, since an error inside PetscOptionsBegin() leaks. */
typedef struct {
  char      text[OPTION_COUNT][32];
  PetscBool is_set[OPTION_COUNT], autotune;
} GivenOptions;

static const char *PrefixOf(Mat A)
{
  return ((PetscObject)A)->prefix ? ((PetscObject)A)->prefix : "";
}

static void FormatValue(const Option *option, const SellHipSettings *settings, char text[32])
{
  const int value = *(const int *)((const char *)settings + option->offset);

  if (option->words) snprintf(text, 32, "%s", option->words[value]);
  else snprintf(text, 32, "%d", value);
}

/* Returns -1 for a value that is not allowed. */
static int ParseValue(const Option *option, const char text[])
{
  char      *end;
  const long number = strtol(text, &end, 10);

  for (int i = 0; option->words && option->words[i]; i++) {
    if (strcasecmp(text, option->words[i]) == 0) return i;
  }
  if (option->words || end == text || *end || number != (int)number) return -1;
  return option->is_allowed((PetscInt)number) ? (int)number : -1;
}

static PetscErrorCode SetValue(Mat A, const Option *option, const char text[], SellHipSettings *settings)
{
  const int value = ParseValue(option, text);

  PetscFunctionBegin;
  PetscCheck(value >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "-%s%s %s is out of range: use %s", PrefixOf(A),
             option->name + 1, text, option->allowed);
  PetscCheck(option->scope != FOR_CPU || value <= SellHipBestCpuKernel(), PETSC_COMM_SELF, PETSC_ERR_SUP_SYS,
             "-%s%s %s is not available for this processor and scalar type: use auto, or at most %s", PrefixOf(A),
             option->name + 1, text, cpu_kernels[SellHipBestCpuKernel()]);
  *(int *)((char *)settings + option->offset) = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadOptions(const SellHipSettings *current, GivenOptions *given,
                                  SellHipOptionItems PetscOptionsObject)
{
  PetscFunctionBegin;
  *given = (GivenOptions){.autotune = (PetscBool)current->autotune};
  PetscOptionsHeadBegin(PetscOptionsObject, "sellhip options; what is left at 0 is chosen to suit the matrix");
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    char help[256], value[32];

    FormatValue(&options[i], current, value);
    PetscCall(PetscSNPrintf(help, sizeof(help), "%s: %s", options[i].meaning, options[i].allowed));
    PetscCall(PetscOptionsString(options[i].name, help, "MATSELLHIP", value, given->text[i], sizeof(given->text[i]),
                                 &given->is_set[i]));
  }
  PetscCall(PetscOptionsBool("-mat_sell_autotune", "Time the candidates on the first product, and keep the best",
                             "MATSELLHIP", given->autotune, &given->autotune, NULL));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc shows an object's options only the first time that it reads any, which AIJ's constructor does. */
PetscErrorCode MatSellHipShowHelp(void)
{
  GivenOptions unused;
  PetscBool    wanted;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasHelp(NULL, &wanted));
  if (!wanted || PetscGlobalRank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip matrix options", "Mat");
  PetscCall(ReadOptions(&(SellHipSettings){0}, &unused, PetscOptionsObject));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* All of them, or none if one is bad. */
static PetscErrorCode ApplyOptions(Mat A, const GivenOptions *given, SellHipSettings settings)
{
  PetscFunctionBegin;
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    if (given->is_set[i]) PetscCall(SetValue(A, &options[i], given->text[i], &settings));
  }
  settings.autotune = given->autotune;
  PetscCall(MatSellHipSetSettings(A, &settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSetFromOptions_SellHip(Mat A, SellHipOptionItems PetscOptionsObject)
{
  Mat_SellHip *context = NULL;
  GivenOptions given;

  PetscFunctionBegin;
  if (MatSellHipParentOps(A)->setfromoptions) PetscCall(MatSellHipParentOps(A)->setfromoptions(A, PetscOptionsObject));
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall(ReadOptions(&context->settings, &given, PetscOptionsObject));
  /* A bad option is reported once, and the matrix goes on with the settings that it had. */
  context->options_are_read = PETSC_TRUE;
  PetscCall(ApplyOptions(A, &given, context->settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipGetSettings(Mat A, const SellHipSettings **settings)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  *settings = &context->settings;
  if (!context->options_are_read) {
    GivenOptions given = {0};

    PetscObjectOptionsBegin((PetscObject)A);
    PetscCall(ReadOptions(&context->settings, &given, PetscOptionsObject));
    PetscOptionsEnd();
    PetscCall(ApplyOptions(A, &given, context->settings));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipSetSettings(Mat A, const SellHipSettings *settings)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (memcmp(&context->settings, settings, sizeof(*settings)) != 0) SellHipCopiesDropMirrors(&context->copies);
  context->settings         = *settings;
  context->options_are_read = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSELLSetSliceHeight_SellHip(Mat A, PetscInt height)
{
  const SellHipSettings *current = NULL;
  SellHipSettings        settings;

  PetscFunctionBegin;
  PetscCheck(height == PETSC_DECIDE || IsHeight(height), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "A slice height of %" PetscInt_FMT " is out of range: use a divisor of 64, or PETSC_DECIDE", height);
  PetscCall(MatSellHipGetSettings(A, &current));
  settings              = *current;
  settings.slice_height = height == PETSC_DECIDE ? 0 : (int)height;
  PetscCall(MatSellHipSetSettings(A, &settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Applies(Scope scope, const SellHipSettings *plan)
{
  if (SellHipDeviceIsHost()) return scope == FOR_ALL || scope == FOR_CPU;
  return scope == FOR_CHUNKS ? plan->kernel == SELLHIP_KERNEL_EQUAL_CHUNKS : scope != FOR_CPU;
}

PetscErrorCode MatSellHipFormatOptions(Mat A, const SellHipSettings *plan, char text[], size_t size)
{
  size_t used = 0;

  PetscFunctionBegin;
  for (const Option *option = options; option < options + OPTION_COUNT; option++) {
    char value[32];

    if (!Applies(option->scope, plan)) continue;
    FormatValue(option, plan, value);
    PetscCall(PetscSNPrintf(text + used, size - used, " -%s%s %s", PrefixOf(A), option->name + 1, value));
    used = strlen(text);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipDescribeKernel(const SellHipSettings *plan, char text[], size_t size)
{
  static const char *const cpu_names[] = {NULL, "portable C", "AVX2", "AVX-512"};
  static const char *const gpu_names[] = {NULL,
                                          "a thread per row",
                                          "2 threads per row",
                                          "4 threads per row",
                                          "8 threads per row",
                                          "16 threads per row",
                                          "32 threads per row",
                                          "a wave per slice",
                                          "equal chunks per block",
                                          "a block per slice"};

  PetscFunctionBegin;
  if (SellHipDeviceIsHost()) PetscCall(PetscStrncpy(text, cpu_names[plan->cpu_kernel], size));
  else
    PetscCall(PetscSNPrintf(text, size, "%d (%s), %d waves per block", plan->kernel, gpu_names[plan->kernel],
                            plan->waves_per_block));
  PetscFunctionReturn(PETSC_SUCCESS);
}
