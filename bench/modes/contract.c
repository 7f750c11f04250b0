/* Times a tensor contraction. It has no peer but the copy rate. */
#include "bench/bench.h"

#include <ctype.h>
#include <string.h>

enum { TIME, RATE, SHARE, FLOP_RATE };
enum { LETTERS = 128, MAX_RANK = 12, SAMPLES = 64 };

static const Column columns[] = {
    [TIME]      = {"ms", "ms", 4, PETSC_TRUE},
    [RATE]      = {"GB/s", "gb_per_s", 1, PETSC_FALSE},
    [SHARE]     = {"of copy", "share_of_copy_rate", 2, PETSC_FALSE},
    [FLOP_RATE] = {"TFLOP/s", "tflop_per_s", 2, PETSC_FALSE},
    {0},
};

static const Contender peers[] = {{0}};

/* The six of examples/spectral.c, at order 7. */
static const char *const gpu_set[] = {"eijk,ai->eajk:8,e=32768",
                                      "eijk,aj->eiak:8,e=32768",
                                      "eijk,ak->eija:8,e=32768",
                                      "eajk,ai->eijk:8,e=32768",
                                      "eiak,aj->eijk:8,e=32768,add",
                                      "eija,ak->eijk:8,e=32768,add",
                                      NULL};
static const char *const cpu_set[] = {"eijk,ai->eajk:8,e=4096", "eijk,aj->eiak:8,e=4096", "eijk,ak->eija:8,e=4096",
                                      NULL};

typedef struct {
  char        indices[64], letters[3][MAX_RANK + 1];
  PetscInt    extent[LETTERS], rank[3], extents[3][MAX_RANK], size[3];
  PetscScalar beta;
  Vec         tensor[3];
  double      copy_rate;
} Problem;

static PetscErrorCode ReadInput(const char input[], Problem *p)
{
  char settings[256], *rest, letter, more;
  int  extent;

  PetscFunctionBeginUser;
  CheckInput(sscanf(input, "%12[a-zA-Z],%12[a-zA-Z]->%12[a-zA-Z]:%255s", p->letters[0], p->letters[1], p->letters[2],
                    settings) == 4,
             "%s is no contraction: write the indices and their extents, as in 'eijk,ai->eajk:8,e=1000'", input);
  snprintf(p->indices, sizeof(p->indices), "%s,%s->%s", p->letters[0], p->letters[1], p->letters[2]);
  for (char *word = strtok_r(settings, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
    if (!strcmp(word, "add")) p->beta = 1;
    else if (sscanf(word, "%c=%9d%c", &letter, &extent, &more) == 2 && isalpha(letter)) p->extent[(int)letter] = extent;
    else {
      CheckInput(sscanf(word, "%9d%c", &extent, &more) == 1, "%s: %s is not EXTENT, LETTER=EXTENT or add", input, word);
      for (int i = 0; i < LETTERS; i++) p->extent[i] = p->extent[i] ? p->extent[i] : extent;
    }
  }
  for (int t = 0; t < 3; t++) {
    p->size[t] = 1;
    for (const char *index = p->letters[t]; *index; index++) {
      CheckInput(p->extent[(int)*index] > 0, "%s: the index %c needs a positive extent", input, *index);
      CheckInput(p->size[t] <= INT32_MAX / p->extent[(int)*index], "%s: a tensor has 2^31 entries or more", input);
      p->size[t] *= p->extents[t][p->rank[t]++] = p->extent[(int)*index];
    }
  }
  PetscCall(CheckHostMemory(input, ((double)p->size[0] + p->size[1] + p->size[2]) * sizeof(PetscScalar), 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscScalar Entry(int tensor, PetscInt position)
{
  return RandomScalar((uint64_t)tensor << 32 | (uint64_t)position);
}

static PetscErrorCode Fill(const Problem *p, int tensor)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayWrite(p->tensor[tensor], &array));
  for (PetscInt i = 0; i < p->size[tensor]; i++) array[i] = Entry(tensor, i);
  PetscCall(VecRestoreArrayWrite(p->tensor[tensor], &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Contract(void *context)
{
  const Problem *p = context;

  return SellHipContract(p->indices, 1, p->tensor[0], p->rank[0], p->extents[0], p->tensor[1], p->rank[1],
                         p->extents[1], p->beta, p->tensor[2]);
}

static PetscInt Position(const Problem *p, int tensor, const PetscInt value[])
{
  PetscInt position = 0;

  for (const char *index = p->letters[tensor]; *index; index++)
    position = position * p->extent[(int)*index] + value[(int)*index];
  return position;
}

/* Sums over those of A's indices, from `index` on, that C lacks. */
static PetscScalar Sum(const Problem *p, const char *index, PetscInt value[])
{
  PetscScalar sum = 0;

  if (!*index) return Entry(0, Position(p, 0, value)) * Entry(1, Position(p, 1, value));
  if (strchr(p->letters[2], *index)) return Sum(p, index + 1, value);
  for (value[(int)*index] = 0; value[(int)*index] < p->extent[(int)*index]; value[(int)*index]++)
    sum += Sum(p, index + 1, value);
  return sum;
}

static PetscErrorCode Check(const Problem *p, double terms, Result *result)
{
  const PetscScalar *c;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(p->tensor[2], &c));
  for (uint64_t sample = 0; sample < SAMPLES; sample++) {
    PetscInt value[LETTERS], position;

    for (const char *index = p->letters[2]; *index; index++)
      value[(int)*index] =
          (PetscInt)(RandomBits(sample * LETTERS + (uint64_t)*index) % (uint64_t)p->extent[(int)*index]);
    position = Position(p, 2, value);
    if (!(PetscAbsScalar(c[position] - p->beta * Entry(2, position) - Sum(p, p->letters[0], value)) <=
          16 * terms * PETSC_MACHINE_EPSILON))
      result->is_wrong = PETSC_TRUE;
  }
  PetscCall(VecRestoreArrayRead(p->tensor[2], &c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Problem     *p       = context;
  const double entries = (double)p->size[0] + p->size[1] + (p->beta == 0 ? 1.0 : 2.0) * p->size[2];
  double       terms   = 1;

  PetscFunctionBeginUser;
  (void)contender;
  for (const char *index = p->letters[0]; *index; index++)
    terms *= strchr(p->letters[2], *index) ? 1 : p->extent[(int)*index];
  PetscCall(Fill(p, 2));
  PetscCall(Contract(p));
  PetscCall(Check(p, terms, result));
  PetscCall(BenchTime(bench, Contract, p, &result->values[TIME]));
  result->values[RATE]      = entries * sizeof(PetscScalar) / result->values[TIME] / 1e6;
  result->values[SHARE]     = result->values[RATE] / p->copy_rate;
  result->values[FLOP_RATE] = (PetscDefined(USE_COMPLEX) ? 8 : 2) * terms * p->size[2] / result->values[TIME] / 1e9;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Problem p = {0};

  PetscFunctionBeginUser;
  CheckInput(bench->ranks == 1, "-mode contract runs on one rank");
  PetscCall(ReadInput(input, &p));
  PetscCall(BenchGetCopyRate(bench, &p.copy_rate));
  for (int t = 0; t < 3; t++) {
    PetscCall(VecCreate(PETSC_COMM_SELF, &p.tensor[t]));
    PetscCall(VecSetSizes(p.tensor[t], p.size[t], p.size[t]));
    PetscCall(VecSetType(p.tensor[t], VECSELLHIP));
    if (t < 2) PetscCall(Fill(&p, t));
  }
  PetscCall(BenchMeasureEach(bench, Measure, &p));
  for (int t = 0; t < 3; t++) PetscCall(VecDestroy(&p.tensor[t]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode contract_mode = {"contract", columns, peers, gpu_set, cpu_set, "eijk,ai->eajk:4", Run};
