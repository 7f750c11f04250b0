"""FEniCSx: a reaction-diffusion problem, whose vectors have ghosts and lie in arrays of the library's own."""

import dolfinx.fem.petsc
import ufl
from dolfinx import fem, mesh
from measure import check_solves, report, total
from mpi4py import MPI
from petsc4py import PETSc

square = mesh.create_unit_square(MPI.COMM_WORLD, 36, 36)
# From 0.7 the function is spelled in lower case.
space = getattr(fem, "functionspace", fem.FunctionSpace)(square, ("Lagrange", 1))
trial, test = ufl.TrialFunction(space), ufl.TestFunction(space)
weight = fem.Constant(square, PETSc.ScalarType(1))
place = ufl.SpatialCoordinate(square)
stiffness = fem.form(weight * (ufl.inner(ufl.grad(trial), ufl.grad(test)) + 500 * ufl.inner(trial, test)) * ufl.dx)
matrix = dolfinx.fem.petsc.assemble_matrix(stiffness)
matrix.assemble()
b = dolfinx.fem.petsc.assemble_vector(fem.form(ufl.inner(place[0] * place[1] ** 2, test) * ufl.dx))
b.ghostUpdate(PETSc.InsertMode.ADD, PETSc.ScatterMode.REVERSE)
solution = fem.Function(space)
x = solution.x.petsc_vec if hasattr(solution.x, "petsc_vec") else solution.vector


def reassemble() -> None:
    weight.value = 2
    matrix.zeroEntries()
    dolfinx.fem.petsc.assemble_matrix(matrix, stiffness)
    matrix.assemble()


check_solves(matrix, b, x, x.array_r, reassemble)
x.ghostUpdate(PETSc.InsertMode.INSERT, PETSc.ScatterMode.FORWARD)
report("integral", total(fem.assemble_scalar(fem.form(solution * ufl.dx))))  # this reads the ghosts
