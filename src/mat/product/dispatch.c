/* Chooses who forms a product. PETSc has no registry of algorithms, so ours are recognised here before it sees them. */
#include "mat/product/rmerge.h"

#include "mat/impls/aij/rmerge/product.h"
#include "mat/impls/sell/parent.h"
#include "mat/product/spmm.h"

typedef PetscErrorCode SetFromOptions(Mat);

static const char any_type[] = "MatProductSetFromOptions_anytype_C";

/* PETSc's own methods, for SeqAIJ and for MPIAIJ. Even the first sellhip matrix makes a plain one, to learn from. */
static SetFromOptions *parent_methods[2];

typedef struct {
  int       count;
  Mat       matrices[3];
  PetscBool is_sellhip[3], has_sellhip;
  int       aij[2], maij[2]; /* how many there are, sequential and parallel */
} Operands;

static PetscErrorCode SurveyOperands(const Mat_Product *product, Operands *operands)
{
  static const MatType aij[] = {MATSEQAIJ, MATMPIAIJ}, maij[] = {MATSEQMAIJ, MATMPIMAIJ};

  PetscFunctionBegin;
  *operands =
      (Operands){.count = product->type == MATPRODUCT_ABC ? 3 : 2, .matrices = {product->A, product->B, product->C}};
  for (int i = 0; i < operands->count; i++) {
    PetscCall(MatIsSellHip(operands->matrices[i], &operands->is_sellhip[i]));
    if (operands->is_sellhip[i]) operands->has_sellhip = PETSC_TRUE;
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
      PetscBool is_aij, is_maij;

      PetscCall(PetscObjectBaseTypeCompare((PetscObject)operands->matrices[i], aij[is_parallel], &is_aij));
      PetscCall(PetscObjectTypeCompare((PetscObject)operands->matrices[i], maij[is_parallel], &is_maij));
      operands->aij[is_parallel] += is_aij;
      operands->maij[is_parallel] += is_maij;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsOurs(const char algorithm[])
{
  return (PetscBool)(!strcmp(algorithm, MATPRODUCTALGORITHMRMERGE) || !strcmp(algorithm, MATPRODUCTALGORITHMHIPSPARSE));
}

/* Options outrank MatProductSetAlgorithm(). MatMatMult() and its relatives have one each, and for our algorithms they
   also heed -mat_product_algorithm. */
static PetscErrorCode GetAlgorithm(Mat C, char algorithm[], size_t size)
{
  static const char *const option_of[] = {
      [MATPRODUCT_AB] = "-matmatmult_via",       [MATPRODUCT_AtB] = "-mattransposematmult_via",
      [MATPRODUCT_ABt] = "-matmattransmult_via", [MATPRODUCT_PtAP] = "-matptap_via",
      [MATPRODUCT_RARt] = "-matrart_via",        [MATPRODUCT_ABC] = "-matmatmatmult_via",
  };
  const Mat_Product *product = C->product;
  const PetscObject  object  = (PetscObject)C;
  PetscBool          is_set  = PETSC_FALSE;

  PetscFunctionBegin;
  if (product->api_user)
    PetscCall(
        PetscOptionsGetString(object->options, object->prefix, option_of[product->type], algorithm, size, &is_set));
  if (is_set) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscOptionsGetString(object->options, object->prefix, "-mat_product_algorithm", algorithm, size, &is_set));
  if (!is_set || (product->api_user && !IsOurs(algorithm))) PetscCall(PetscStrncpy(algorithm, product->alg, size));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TryOurAlgorithms(Mat C, const Operands *operands)
{
  char algorithm[64];

  PetscFunctionBegin;
  PetscCall(GetAlgorithm(C, algorithm, sizeof(algorithm)));
  if (operands->has_sellhip && !strcmp(algorithm, MATPRODUCTALGORITHMDEFAULT))
    PetscCall(PetscStrncpy(algorithm, MATPRODUCTALGORITHMRMERGE, sizeof(algorithm)));
  if (!IsOurs(algorithm)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatProductSetAlgorithm(C, algorithm));
  C->ops->productsymbolic = MatProductSymbolic_RMerge;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Calls the first function of this name, other than ours, that an operand has. */
static PetscErrorCode TryComposed(Mat C, const Operands *operands, const char name[])
{
  PetscFunctionBegin;
  for (int i = 0; i < operands->count; i++) {
    SetFromOptions *method = NULL;

    PetscCall(PetscObjectQueryFunction((PetscObject)operands->matrices[i], name, &method));
    if (!method || method == MatProductSetFromOptions_SellHip) continue;
    PetscCall(method(C));
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Repeats PETSc's search for a mixed product as if each sellhip operand were plain AIJ. */
static PetscErrorCode TryAsAIJ(Mat C, const Operands *operands)
{
  char name[256] = "MatProductSetFromOptions_";

  PetscFunctionBegin;
  for (int i = 0; i < operands->count; i++) {
    const char *type = ((PetscObject)operands->matrices[i])->type_name;

    if (operands->is_sellhip[i]) type = strncmp(type, MATSEQAIJ, strlen(MATSEQAIJ)) ? MATMPIAIJ : MATSEQAIJ;
    PetscCall(PetscStrlcat(name, type, sizeof(name)));
    PetscCall(PetscStrlcat(name, "_", sizeof(name)));
  }
  PetscCall(PetscStrlcat(name, "C", sizeof(name)));
  PetscCall(TryComposed(C, operands, name));
  if (!C->ops->productsymbolic) PetscCall(TryComposed(C, operands, any_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetFromOptions_SellHip(Mat C)
{
  Operands operands;

  PetscFunctionBegin;
  PetscCall(SurveyOperands(C->product, &operands));
  for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
    if (operands.aij[is_parallel] + operands.maij[is_parallel] < operands.count) continue;
    PetscCall(TryOurAlgorithms(C, &operands));
    if (C->ops->productsymbolic) PetscFunctionReturn(PETSC_SUCCESS);
    if (operands.maij[is_parallel]) break;
    if (operands.has_sellhip) PetscCall(PetscInfo(C, "PETSc's own algorithm was asked for, and runs on the host\n"));
    PetscCall(parent_methods[is_parallel](C));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatProductSetFromOptions_SellHip_Dense(C));
  if (!C->ops->productsymbolic) PetscCall(TryAsAIJ(C, &operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A Galerkin product whose restriction is a virtual transpose. For plain AIJ, PETSc has hypre form it. */
static PetscErrorCode MatProductSetFromOptions_Transpose_SellHip(Mat C)
{
  const Operands operands = {.has_sellhip = PETSC_TRUE};

  PetscFunctionBegin;
  PetscCall(TryOurAlgorithms(C, &operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductCompose_SellHip(Mat A, PetscBool install)
{
  const char *const kind         = MatSellHipIsParallel(A) ? MATMPIAIJ : MATSEQAIJ;
  const char *const endings[][2] = {{MATSELLHIP, MATSELLHIP}, {MATSELLHIP, ""}, {"", MATSELLHIP}};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(endings); i++) {
    char name[128];

    snprintf(name, sizeof(name), "MatProductSetFromOptions_transpose_%s%s_%s%s_C", kind, endings[i][0], kind,
             endings[i][1]);
    PetscCall(PetscObjectComposeFunction((PetscObject)A, name,
                                         (install ? MatProductSetFromOptions_Transpose_SellHip : NULL)));
  }
  PetscCall(PetscObjectComposeFunction((PetscObject)A, any_type, (install ? MatProductSetFromOptions_SellHip : NULL)));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, "SellHipGetProductEntries_C",
                                       (install ? SellHipGetProductEntries : NULL)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatAIJWrapProducts(Mat A, int is_parallel)
{
  parent_methods[is_parallel]   = A->ops->productsetfromoptions;
  A->ops->productsetfromoptions = MatProductSetFromOptions_SellHip;
}
