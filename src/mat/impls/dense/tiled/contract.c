/* Turns an index string into the groups of one product. */
#include "mat/impls/dense/tiled/contract.h"

#include "mat/impls/dense/plan.h"
#include "mat/impls/dense/tiled/profile.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

#include <string.h>

enum { LETTERS = 128 };

typedef struct {
  const char *text;
  char        letters[SELLHIP_TENSORS][SELLHIP_MAX_RANK + 1];
  PetscInt    extent[LETTERS];
  int64_t     stride[LETTERS][SELLHIP_TENSORS];
} Expression;

static const char *const tensor_names[]   = {"A", "B", "C"};
static const char        profile_option[] = "-sellhip_contract_profile";
static PetscLogEvent     contract_event;

static bool Holds(const Expression *expression, int tensor, char letter)
{
  return strchr(expression->letters[tensor], letter) != NULL;
}

static bool IsLetter(char c)
{
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static PetscErrorCode ReadLetters(Expression *expression)
{
  static const char *const endings[] = {",", "->", ""};
  const char              *text = expression->text, *next = text;

  PetscFunctionBegin;
  for (int tensor = 0; tensor < SELLHIP_TENSORS; tensor++) {
    for (int rank = 0; IsLetter(*next) || *next == ' '; next++) {
      if (*next == ' ') continue;
      PetscCheck(!Holds(expression, tensor, *next), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
                 "In \"%s\", index '%c' occurs twice in %s", text, *next, tensor_names[tensor]);
      PetscCheck(rank < SELLHIP_MAX_RANK, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
                 "In \"%s\", index '%c' is one more than the %d that %s may have", text, *next, SELLHIP_MAX_RANK,
                 tensor_names[tensor]);
      expression->letters[tensor][rank++] = *next;
    }
    PetscCheck(*next || tensor == SELLHIP_C, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "\"%s\" lacks the \"%s\" after the indices of %s; write it like \"ik,kj->ij\"", text, endings[tensor],
               tensor_names[tensor]);
    PetscCheck(tensor == SELLHIP_C ? !*next : strncmp(next, endings[tensor], strlen(endings[tensor])) == 0,
               PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "In \"%s\", '%c' cannot be an index of %s: indices are letters, as in \"ik,kj->ij\"", text, *next,
               tensor_names[tensor]);
    next += strlen(endings[tensor]);
  }
  for (int tensor = 0; tensor < SELLHIP_TENSORS; tensor++)
    for (const char *letter = expression->letters[tensor]; *letter; letter++)
      PetscCheck(Holds(expression, (tensor + 1) % 3, *letter) || Holds(expression, (tensor + 2) % 3, *letter),
                 PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
                 "In \"%s\", index '%c' occurs only in %s; each must occur in at least two of the tensors", text,
                 *letter, tensor_names[tensor]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadExtents(Expression *expression, int tensor, PetscInt rank, const PetscInt extents[])
{
  const char *letters = expression->letters[tensor];

  PetscFunctionBegin;
  PetscCheck(rank == (PetscInt)strlen(letters), PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "In \"%s\", %s has the %d indices \"%s\", but %" PetscInt_FMT " extents were given", expression->text,
             tensor_names[tensor], (int)strlen(letters), letters, rank);
  for (PetscInt i = 0; i < rank; i++) {
    PetscInt *extent = &expression->extent[(int)letters[i]];

    PetscCheck(extents[i] >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "In \"%s\", index '%c' has the negative extent %" PetscInt_FMT, expression->text, letters[i],
               extents[i]);
    PetscCheck(tensor == SELLHIP_A || !Holds(expression, SELLHIP_A, letters[i]) || *extent == extents[i],
               PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "In \"%s\", index '%c' has extent %" PetscInt_FMT " in A but %" PetscInt_FMT " in B", expression->text,
               letters[i], *extent, extents[i]);
    *extent = extents[i];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The last index runs fastest, and the tensor fills the vector's local part. */
static PetscErrorCode LayOut(Expression *expression, int tensor, Vec vector)
{
  const char *letters = expression->letters[tensor];
  double      size    = 1; /* exact wherever it could match, and never overflows */
  PetscInt    length  = 0;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(vector, &length));
  for (int i = (int)strlen(letters) - 1; i >= 0; i--) {
    expression->stride[(int)letters[i]][tensor] = (int64_t)PetscMin(size, (double)length);
    size *= (double)expression->extent[(int)letters[i]];
  }
  PetscCheck(size == (double)length, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "In \"%s\", the extents of \"%s\" give %s %.0f entries, but its vector has %" PetscInt_FMT " on this rank",
             expression->text, letters, tensor_names[tensor], size, length);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Continues(const SellHipIndexGroup *group, const int64_t stride[])
{
  const int last = group->count - 1;

  for (int tensor = 0; tensor < SELLHIP_TENSORS; tensor++)
    if (stride[tensor] != group->stride[tensor][last] * group->extent[last]) return false;
  return true;
}

/* Gathers the indices of tensor `leader` that exactly the tensors in `members` hold, in the leader's order of memory.
   Indices that follow each other in all those tensors become one. */
static PetscErrorCode Group(const Expression *expression, const char members[], int leader, SellHipIndexGroup *group)
{
  const char *letters = expression->letters[leader];

  PetscFunctionBegin;
  *group = (SellHipIndexGroup){.size = 1, .extent = {1}};
  for (int i = (int)strlen(letters) - 1; i >= 0; i--) {
    const PetscInt extent  = expression->extent[(int)letters[i]];
    const int64_t *stride  = expression->stride[(int)letters[i]];
    bool           belongs = extent != 1;

    for (int tensor = 0; tensor < SELLHIP_TENSORS; tensor++)
      belongs = belongs && Holds(expression, tensor, letters[i]) == (strstr(members, tensor_names[tensor]) != NULL);
    if (!belongs) continue;
    PetscCheck((double)extent * PetscMax(group->size, 1) <= INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_INT_OVERFLOW,
               "In \"%s\", index '%c' takes the indices of its kind past 2^31 - 1 values together; split the tensors",
               expression->text, letters[i]);
    if (group->count && group->size && Continues(group, stride)) group->extent[group->count - 1] *= (int)extent;
    else {
      for (int tensor = 0; tensor < SELLHIP_TENSORS; tensor++) group->stride[tensor][group->count] = stride[tensor];
      group->extent[group->count++] = (int)extent;
    }
    group->size *= (int)extent;
  }
  group->count = PetscMax(group->count, 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool EndsWithIndexOf(const Expression *expression, int tensor, int other)
{
  const size_t rank = strlen(expression->letters[tensor]);

  return rank && Holds(expression, other, expression->letters[tensor][rank - 1]);
}

/* Neighbouring lanes take neighbouring positions of a group, so it follows a tensor whose fastest index it holds. */
static PetscErrorCode GroupIndices(const Expression *expression, int larger_input, SellHipContraction *product)
{
  const int m_leader = EndsWithIndexOf(expression, SELLHIP_A, SELLHIP_C) ? SELLHIP_A : SELLHIP_C;
  const int n_leader = EndsWithIndexOf(expression, SELLHIP_B, SELLHIP_C) ? SELLHIP_B : SELLHIP_C;

  PetscFunctionBegin;
  PetscCall(Group(expression, "AC", m_leader, &product->m));
  PetscCall(Group(expression, "BC", n_leader, &product->n));
  PetscCall(Group(expression, "AB", larger_input, &product->k));
  PetscCall(Group(expression, "ABC", SELLHIP_C, &product->batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadProfile(Vec C, int *profile)
{
  char text[256] = "auto";

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(((PetscObject)C)->options, ((PetscObject)C)->prefix, profile_option, text,
                                  sizeof(text), NULL));
  PetscCall(SellHipProfileParse(profile_option, text, profile));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(const char indices[], SellHipContraction *product, Vec A, Vec B, Vec C)
{
  SellHipVecView   views[] = {{.vector = A, .access = SELLHIP_READ},
                              {.vector = B, .access = SELLHIP_READ},
                              {.vector = C, .access = product->beta == 0 ? SELLHIP_WRITE : SELLHIP_READ_WRITE}};
  SellHipDensePlan plan;
  int              profile = SELLHIP_PROFILE_AUTO;

  PetscFunctionBegin;
  PetscCall(ReadProfile(C, &profile));
  PetscCall(PetscLogEventBegin(contract_event, A, B, C, 0));
  PetscCall(SellHipVecsOpen(3, views));
  product->input[SELLHIP_A] = views[SELLHIP_A].array;
  product->input[SELLHIP_B] = views[SELLHIP_B].array;
  product->output           = views[SELLHIP_C].array;
  PetscCall(SellHipVecsClose(3, views, SellHipRunContraction(product, profile, &plan)));
  PetscCall(SellHipLogFlops(2.0 * product->m.size * product->n.size * product->k.size * product->batch.size));
  PetscCall(SellHipLogWait());
  PetscCall(PetscLogEventEnd(contract_event, A, B, C, 0));
  PetscCall(PetscInfo(C, "\"%s\" is %d products of %d x %d x %d: %s\n", indices, product->batch.size, product->m.size,
                      product->n.size, product->k.size, SellHipDensePlanText(plan)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipContract(const char indices[], PetscScalar alpha, Vec A, PetscInt rank_a,
                               const PetscInt extents_a[], Vec B, PetscInt rank_b, const PetscInt extents_b[],
                               PetscScalar beta, Vec C)
{
  Expression         expression = {.text = indices};
  SellHipContraction product    = {.alpha = alpha, .beta = beta};
  PetscInt           size_a = 0, size_b = 0;

  PetscFunctionBegin;
  PetscCheck(indices && A && B && C && (extents_a || !rank_a) && (extents_b || !rank_b), PETSC_COMM_SELF,
             PETSC_ERR_ARG_NULL, "A contraction needs its index string, three vectors, and an extent for each index");
  PetscValidHeaderSpecific(A, VEC_CLASSID, 3);
  PetscValidHeaderSpecific(B, VEC_CLASSID, 6);
  PetscValidHeaderSpecific(C, VEC_CLASSID, 10);
  PetscCheck(C != A && C != B, PETSC_COMM_SELF, PETSC_ERR_ARG_IDN,
             "In \"%s\", C must be a different vector from A and B", indices);
  PetscCall(VecSetErrorIfLocked(C, 10));
  PetscCall(ReadLetters(&expression));
  PetscCall(ReadExtents(&expression, SELLHIP_A, rank_a, extents_a));
  PetscCall(ReadExtents(&expression, SELLHIP_B, rank_b, extents_b));
  PetscCall(LayOut(&expression, SELLHIP_A, A));
  PetscCall(LayOut(&expression, SELLHIP_B, B));
  PetscCall(LayOut(&expression, SELLHIP_C, C));
  PetscCall(VecGetLocalSize(A, &size_a));
  PetscCall(VecGetLocalSize(B, &size_b));
  PetscCall(GroupIndices(&expression, size_a >= size_b ? SELLHIP_A : SELLHIP_B, &product));
  PetscCall(Run(indices, &product, A, B, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterContraction_SellHip(void)
{
  PetscBool wants_help = PETSC_FALSE;
  char      unused[256];

  PetscFunctionBegin;
  PetscCall(VecInitializePackage());
  PetscCall(PetscLogEventRegister("SellHipContract", VEC_CLASSID, &contract_event));
  PetscCall(PetscOptionsHasHelp(NULL, &wants_help));
  if (!wants_help || PetscGlobalRank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscOptionsBegin(PETSC_COMM_SELF, NULL, "sellhip contraction options", "Vec");
  PetscCall(PetscOptionsString(profile_option, "The tiling: auto, or a profile's name", "SellHipContract", "auto",
                               unused, sizeof(unused), NULL));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}
