"""SLEPc with its defaults and its other bases. It is imported late, once the plugin and the matrix exist."""

import importlib

from measure import WAY, expect_no_copies, report, traffic_of
from petsc4py import PETSc

ROWS = 300
matrix = PETSc.Mat().createAIJ(ROWS, nnz=(3, 2))
matrix.setFromOptions()
for row in range(*matrix.getOwnershipRange()):
    for column in range(max(row - 1, 0), min(row + 2, ROWS)):
        matrix[row, column] = 2.2 + row / 10 if column == row else -1
matrix.assemble()
SLEPc = importlib.import_module("slepc4py.SLEPc")


def make_solver(name: str, **options: object) -> SLEPc.EPS:
    for option, value in options.items():
        PETSc.Options()[f"{name}_{option}"] = value
    eps = SLEPc.EPS().create()
    eps.setOptionsPrefix(f"{name}_")
    eps.setOperators(matrix)
    eps.setProblemType(SLEPc.EPS.ProblemType.HEP)
    eps.setFromOptions()
    return eps


def report_pair(name: str, eps: SLEPc.EPS) -> None:
    assert eps.getConverged() > 0 and eps.computeError(0) < 1e-6, f"{name} found no eigenpair"
    report(name, eps.getEigenvalue(0).real)


make_solver("first").solve()  # takes the matrix to the device
default = make_solver("default")
traffic = traffic_of(default.solve)
report_pair("default", default)
if WAY == "types":
    # A restart keeps half of the basis, so this is the least number of products.
    expect_no_copies(traffic, ROWS, default.getIterationNumber() * default.getDimensions()[1] // 2)

# A basis of host vectors meets the solver's own.
mine = SLEPc.BV().create()
mine.setSizes(ROWS, 2)
mine.setFromOptions()
mine.insertVec(0, matrix.getDiagonal())
mine.insertVec(1, matrix.getRowSum())
found = default.getBV()
found.setActiveColumns(0, 1)
report("projection", mine.dot(found).norm())

inverted = make_solver(
    "inverted", st_type="sinvert", eps_target=0, eps_ncv=8, st_ksp_type="cg", st_pc_type="jacobi", st_ksp_rtol=1e-10
)
traffic = traffic_of(inverted.solve)
report_pair("inverted", inverted)
assert WAY == "plain" or traffic.launches > 0, "the inner solver ran on the host"

for basis in "svec", "mat", "contiguous":
    eps = make_solver(basis, bv_type=basis)
    eps.solve()
    report_pair(basis, eps)

blocked = make_solver("blocked", eps_type="lobpcg", eps_smallest_real=None, bv_type="svec", st_pc_type="jacobi")
blocked.solve()
report_pair("blocked", blocked)

svd = SLEPc.SVD().create()
svd.setOperators(matrix)
svd.solve()
report("singular_value", svd.getValue(0))
