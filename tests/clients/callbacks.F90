! Fortran: a monitor that builds the solution, and a convergence test of the program's own.
#include <petsc/finclude/petscksp.h>

module watching
  use petscksp
  implicit none
  PetscInt :: monitor_calls = 0
  PetscReal :: solution_norms = 0
contains

  subroutine Monitor(ksp, iteration, residual, context, ierr)
    KSP :: ksp
    PetscInt :: iteration, context
    PetscReal :: residual, length
    PetscErrorCode :: ierr
    Vec :: so_far

    PetscCall(KSPBuildSolution(ksp, PETSC_NULL_VEC, so_far, ierr))
    PetscCall(VecNorm(so_far, NORM_2, length, ierr))
    monitor_calls = monitor_calls + 1
    solution_norms = solution_norms + length
  end subroutine

  ! It stops long after PETSc's own test would.
  subroutine HasConverged(ksp, iteration, residual, reason, context, ierr)
    KSP :: ksp
    PetscInt :: iteration, context
    PetscReal :: residual
    KSPConvergedReason :: reason
    PetscErrorCode :: ierr

    reason = KSP_CONVERGED_ITERATING
    if (iteration == context) reason = KSP_CONVERGED_ITS
    ierr = 0
  end subroutine

  subroutine Report(name, number)
    character(len=*) :: name
    PetscReal :: number
    PetscErrorCode :: ierr
    character(len=80) :: line

    write (line, '(a, a, es22.12, a)') 'result ', name, number, new_line('a')
    PetscCallA(PetscPrintf(PETSC_COMM_WORLD, trim(line), ierr))
  end subroutine
end module

program callbacks
  use watching
  implicit none

  PetscInt, parameter :: n = 1000, one = 1
  PetscScalar, parameter :: unity = 1
  PetscInt :: row, first, last, iterations, last_iteration = 50
  PetscReal :: length
  PetscErrorCode :: ierr
  Vec :: x, b
  Mat :: A
  KSP :: ksp
  PC :: pc

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(MatCreate(PETSC_COMM_WORLD, A, ierr))
  PetscCallA(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, n, n, ierr))
  PetscCallA(MatSetFromOptions(A, ierr))
  PetscCallA(MatSetUp(A, ierr))
  PetscCallA(MatGetOwnershipRange(A, first, last, ierr))
  do row = first, last - 1
    PetscCallA(MatSetValue(A, row, row, 2.1*unity, INSERT_VALUES, ierr))
    if (row > 0) then
      PetscCallA(MatSetValue(A, row, row - one, -unity, INSERT_VALUES, ierr))
      PetscCallA(MatSetValue(A, row - one, row, -unity, INSERT_VALUES, ierr))
    end if
  end do
  PetscCallA(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatCreateVecs(A, x, b, ierr))
  PetscCallA(VecSet(b, unity, ierr))

  PetscCallA(KSPCreate(PETSC_COMM_WORLD, ksp, ierr))
  PetscCallA(KSPSetOperators(ksp, A, A, ierr))
  PetscCallA(KSPSetType(ksp, KSPCG, ierr))
  PetscCallA(KSPGetPC(ksp, pc, ierr))
  PetscCallA(PCSetType(pc, PCJACOBI, ierr))
  PetscCallA(KSPSetFromOptions(ksp, ierr))
  PetscCallA(KSPMonitorSet(ksp, Monitor, last_iteration, PETSC_NULL_FUNCTION, ierr))
  PetscCallA(KSPSetConvergenceTest(ksp, HasConverged, last_iteration, PETSC_NULL_FUNCTION, ierr))
  PetscCallA(KSPSolve(ksp, b, x, ierr))

  PetscCallA(KSPGetIterationNumber(ksp, iterations, ierr))
  if (iterations /= last_iteration .or. monitor_calls /= iterations + 1) error stop 'a callback was passed over'
  PetscCallA(VecNorm(x, NORM_2, length, ierr))
  call Report('solution', length)
  call Report('monitored_solutions', solution_norms)
  PetscCallA(KSPDestroy(ksp, ierr))
  PetscCallA(VecDestroy(x, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(MatDestroy(A, ierr))
  PetscCallA(PetscFinalize(ierr))
end program
