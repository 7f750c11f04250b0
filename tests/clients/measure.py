"""What the Python clients share: printing results for run.py, and counting what crosses the bus."""

import ctypes
import os
from collections.abc import Callable
from dataclasses import dataclass

from petsc4py import PETSc

WORLD = PETSc.COMM_WORLD
SCALAR_BYTES = PETSc.ScalarType().itemsize
UPLOAD_BYTES, DOWNLOAD_BYTES, LAUNCHES = 1, 3, 4  # of SellHipCounter
WAY = os.environ["SELLHIP_CLIENT_WAY"]


@dataclass(frozen=True)
class Traffic:
    """Summed over the ranks, in scalars."""

    up: float
    down: float
    launches: float


def report(name: str, value: float) -> None:
    PETSc.Sys.Print(f"result {name} {value:.12e}")


def total(value: float) -> float:
    parts = PETSc.Vec().createWithArray([value], size=(1, None), comm=WORLD)
    return parts.sum().real


def loaded_plugin() -> ctypes.CDLL:
    """Where Python hides PETSc's symbols, the plugin has handed over to its linked copy."""
    folder = os.environ["SELLHIP_CLIENT_LIB"]
    try:
        return ctypes.CDLL(f"{folder}/libsellhip-linked.so", os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(f"{folder}/libsellhip.so", os.RTLD_NOLOAD)


def read_counter(counter: int) -> float:
    value = ctypes.c_int64()
    if WAY != "plain":
        assert loaded_plugin().SellHipGetCounter(counter, ctypes.byref(value)) == 0
    return total(value.value)


def traffic_of(work: Callable[[], None]) -> Traffic:
    before = {counter: read_counter(counter) for counter in (UPLOAD_BYTES, DOWNLOAD_BYTES, LAUNCHES)}
    work()
    up, down, launches = (read_counter(counter) - start for counter, start in before.items())
    return Traffic(up / SCALAR_BYTES, down / SCALAR_BYTES, launches)


def expect_no_copies(traffic: Traffic, rows: int, iterations: int) -> None:
    """A few vectors may cross once. In an iteration only halos do, which are under a tenth of a vector here."""
    assert iterations >= 30, f"{iterations} iterations are too few to tell"
    allowed = rows * (3 + (0.1 * iterations if WORLD.size > 1 else 0))
    assert traffic.launches >= iterations, f"{traffic} in {iterations} iterations: the work ran on the host"
    assert max(traffic.up, traffic.down) <= allowed, f"{traffic} in {iterations} iterations on {rows} rows"


def check_solves(matrix: PETSc.Mat, b: PETSc.Vec, x: PETSc.Vec, view, reassemble: Callable[[], None]) -> None:
    """Solves, again with another b, and with new values. `view` is a NumPy array of x's own entries, taken before."""
    ksp = PETSc.KSP().create()
    ksp.setOperators(matrix)
    ksp.setType("cg")
    ksp.pc.setType("jacobi")
    ksp.setTolerances(rtol=1e-10)
    ksp.setFromOptions()

    def solve(name: str) -> Traffic:
        traffic = traffic_of(lambda: ksp.solve(b, x))
        assert ksp.reason > 0
        report(f"{name}_view", total(view @ view))
        report(f"{name}_iterations", ksp.its)
        return traffic

    solve("first")
    b.scale(3)
    again, iterations = solve("again"), ksp.its
    reassemble()
    changed = solve("changed")
    if WAY != "plain":
        expect_no_copies(again, x.size, iterations)
        uploads = (changed.up - again.up) / matrix.getInfo()["nz_used"]
        assert 0.7 < uploads < 1.7, f"new values went up {uploads:.2f} times"
