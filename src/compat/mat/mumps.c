/* Limit: MUMPS's MatMatTransposeSolve() asks for AIJ's exact name of its sparse right-hand side. A factor gets that
   method in its symbolic factorization, which is wrapped to wrap it.
   Versions: all, built with MUMPS. Test: tests/mat/subclass.c. */
#include "compat/mat/mumps.h"

#include "compat/mat/exactname.h"

#include <petsc/private/matimpl.h>

/* PETSc's own functions for a type of matrix to be factored, and for its subclasses. */
typedef struct {
  MatType type;
  PetscErrorCode (*get_factor[2])(Mat, MatFactorType, Mat *); /* LU and Cholesky */
  PetscErrorCode (*lu_symbolic)(Mat, Mat, IS, IS, const MatFactorInfo *);
  PetscErrorCode (*cholesky_symbolic)(Mat, Mat, IS, const MatFactorInfo *);
} Solver;

static Solver solvers[] = {{.type = MATSEQAIJ},   {.type = MATMPIAIJ},   {.type = MATSEQBAIJ}, {.type = MATMPIBAIJ},
                           {.type = MATSEQSBAIJ}, {.type = MATMPISBAIJ}, {.type = MATSEQSELL}, {.type = MATSEQDENSE},
                           {.type = MATMPIDENSE}, {.type = MATNEST}};

static PetscErrorCode (*petsc_solve)(Mat, Mat, Mat);

static PetscErrorCode FindSolver(Mat A, Solver **solver)
{
  PetscBool found = PETSC_FALSE;

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(solvers) && !found; i++) {
    *solver = &solvers[i];
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, solvers[i].type, &found));
  }
  PetscCheck(found, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONG,
             "The factor was not made for a matrix of type %s: call MatGetFactor() again", ((PetscObject)A)->type_name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatTransposeSolve_MUMPS_SellHip(Mat F, Mat B, Mat X)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(B, &renamed));
  PetscCall(MatSellHipEndAsAIJ(B, renamed, petsc_solve(F, B, X)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WrapSolve(Mat F)
{
  if (!F->ops->mattransposesolve || F->ops->mattransposesolve == MatMatTransposeSolve_MUMPS_SellHip) return;
  petsc_solve               = F->ops->mattransposesolve;
  F->ops->mattransposesolve = MatMatTransposeSolve_MUMPS_SellHip;
}

static PetscErrorCode MatLUFactorSymbolic_MUMPS_SellHip(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  Solver *solver = NULL;

  PetscFunctionBegin;
  PetscCall(FindSolver(A, &solver));
  PetscCheck(solver->lu_symbolic, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The factor was made for another type");
  PetscCall(solver->lu_symbolic(F, A, rows, columns, info));
  WrapSolve(F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCholeskyFactorSymbolic_MUMPS_SellHip(Mat F, Mat A, IS order, const MatFactorInfo *info)
{
  Solver *solver = NULL;

  PetscFunctionBegin;
  PetscCall(FindSolver(A, &solver));
  PetscCheck(solver->cholesky_symbolic, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The factor was made for another type");
  PetscCall(solver->cholesky_symbolic(F, A, order, info));
  WrapSolve(F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_MUMPS_SellHip(Mat A, MatFactorType kind, Mat *F)
{
  Solver *solver = NULL;

  PetscFunctionBegin;
  PetscCall(FindSolver(A, &solver));
  PetscCall(solver->get_factor[kind == MAT_FACTOR_CHOLESKY](A, kind, F));
  if (!*F) PetscFunctionReturn(PETSC_SUCCESS);
  if (kind == MAT_FACTOR_LU) {
    solver->lu_symbolic         = (*F)->ops->lufactorsymbolic;
    (*F)->ops->lufactorsymbolic = MatLUFactorSymbolic_MUMPS_SellHip;
  } else {
    solver->cholesky_symbolic         = (*F)->ops->choleskyfactorsymbolic;
    (*F)->ops->choleskyfactorsymbolic = MatCholeskyFactorSymbolic_MUMPS_SellHip;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterMUMPS_SellHip(void)
{
  static const MatFactorType kinds[] = {MAT_FACTOR_LU, MAT_FACTOR_CHOLESKY};

  PetscFunctionBegin;
  for (Solver *solver = solvers; solver < solvers + PETSC_STATIC_ARRAY_LENGTH(solvers); solver++) {
    for (int i = 0; i < 2; i++) {
      PetscCall(MatSolverTypeGet(MATSOLVERMUMPS, solver->type, kinds[i], NULL, NULL, &solver->get_factor[i]));
      if (solver->get_factor[i])
        PetscCall(MatSolverTypeRegister(MATSOLVERMUMPS, solver->type, kinds[i], MatGetFactor_MUMPS_SellHip));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
