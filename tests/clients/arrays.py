"""petsc4py: a matrix that the source names as AIJ, and a solution that lies in the program's NumPy array."""

import numpy
from measure import check_solves
from petsc4py import PETSc

SIDE = 40
matrix = PETSc.Mat().createAIJ(SIDE**2, nnz=(5, 2))
matrix.setFromOptions()
rows = range(*matrix.getOwnershipRange())


def assemble(weight: float) -> None:
    for row in rows:
        matrix[row, row] = 4.1 * weight
        for step, is_inside in (-SIDE, row >= SIDE), (-1, row % SIDE), (1, (row + 1) % SIDE), (SIDE, True):
            if is_inside and row + step < SIDE**2:
                matrix[row, row + step] = -weight
    matrix.assemble()


assemble(1)
b = matrix.createVecLeft()
b.setValues(rows, numpy.cos(rows))
b.assemble()
solution = numpy.zeros(len(rows), PETSc.ScalarType)
x = PETSc.Vec().createWithArray(solution, size=b.sizes)
check_solves(matrix, b, x, solution, lambda: assemble(2))
