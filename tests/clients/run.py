#!/usr/bin/env python3
"""Runs programs of PETSc's clients in the emulator, and compares their results with those without the plugin."""

import argparse
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Client:
    name: str
    source: str
    most_downloaded: float = math.inf  # bytes in the whole run, for a program that cannot read the counters


CLIENTS = (
    Client("dolfinx", "elements.py"),
    Client("slepc4py", "eigenvalues.py"),
    Client("petsc4py", "arrays.py"),
    Client("fortran", "callbacks.F90", most_downloaded=4 * 1000 * 16),
)


class Failure(Exception):
    pass


def execute(command: list[str], folder: Path, **variables: str) -> str:
    # FEniCSx keeps the forms that it compiles in the cache.
    environment = {**os.environ, "TMPDIR": str(folder), "XDG_CACHE_HOME": str(folder), **variables}
    done = subprocess.run(
        ["timeout", "300", *command],
        cwd=folder,
        env={**environment, "OMPI_MCA_ess_singleton_isolated": "1"},  # starts sooner
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise Failure(f"exit status {done.returncode}\n{done.stderr[:3000]}")
    return done.stdout


def find_python(module: str, settings: argparse.Namespace) -> str | None:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{module}'))"
    # The system's modules are linked to the system's PETSc.
    python = "/usr/bin/python3" if settings.petsc.is_relative_to("/usr/lib") else f"{settings.petsc}/bin/python3"
    return (
        python if shutil.which(python) and not subprocess.run([python, "-c", probe], check=False).returncode else None
    )


def prepare(client: Client, settings: argparse.Namespace, folder: Path) -> list[str] | None:
    """The command that runs it, or None if what it needs is not installed."""
    source = str(HERE / client.source)
    if source.endswith(".py"):
        python = find_python(client.name, settings)
        return [python, source] if python else None
    try:
        execute(["mpif90", "--version"], folder)
    except Failure:
        return None
    execute(["mpif90", "-ffree-line-length-none", source, *shlex.split(settings.flags), "-o", "client"], folder)
    return [str(folder / "client")]


def run(program: list[str], ranks: int, way: str, options: str, settings: argparse.Namespace, folder: Path) -> str:
    launcher = ["mpiexec", "-n", str(ranks)] if ranks > 1 else []
    if way == "switch":
        launcher.append(str(settings.build / "bin/sellhip-run"))
    if way == "types":
        options += f' -dll_append "{settings.build}/lib/libsellhip.so"'
    if way != "plain":
        options += " -sellhip_device emulator -log_view"
    variables = {"SELLHIP_CLIENT_WAY": way, "SELLHIP_CLIENT_LIB": str(settings.build / "lib")}
    return execute([*launcher, *program], folder, PETSC_OPTIONS=options, PETSC_DIR=str(settings.petsc), **variables)


def results_in(output: str) -> dict[str, float]:
    return {name: float(value) for name, value in re.findall(r"^result (\S+) +(\S+)$", output, re.MULTILINE)}


def compare(output: str, expected: dict[str, float], most_downloaded: float) -> None:
    results = results_in(output)
    if not expected or results.keys() != expected.keys():
        raise Failure(f"it printed {list(results)}, and without the plugin {list(expected)}")
    for name, value in results.items():
        if not math.isclose(value, expected[name], rel_tol=1e-7, abs_tol=int(name.endswith("iterations"))):
            raise Failure(f"{name} is {value}, and without the plugin {expected[name]}")
    counts = re.search(r"GpuToCpu: \d+ copies, (\d+) bytes\s+Kernels: +[1-9]", output)
    if not counts:
        raise Failure("no kernel of ours ran")
    if int(counts[1]) > most_downloaded:
        raise Failure(f"{counts[1]} bytes came from the device")


def judge_on(
    client: Client, program: list[str], ranks: int, settings: argparse.Namespace, folder: Path
) -> Iterator[tuple[str, str]]:
    expected = results_in(run(program, ranks, "plain", "", settings, folder))
    ways = [("switch", ""), ("types", "-mat_type sellhip")] + [("switch", "-sellhip_gather none")] * (ranks > 1)
    for way, options in ways:
        title = f"{client.name} -n {ranks} {'sellhip-run ' * (way == 'switch')}{options}".strip()
        # A gathered solver builds the iterate for a monitor on the program's own ranks.
        most_downloaded = math.inf if ranks > 1 and not options else client.most_downloaded
        try:
            compare(run(program, ranks, way, options, settings, folder), expected, most_downloaded)
            yield "passed", title
        except Failure as failure:
            yield "FAILED", f"{title}\n{failure}"


def judge(client: Client, settings: argparse.Namespace) -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            program = prepare(client, settings, folder)
            if not program:
                return [("skipped", f"{client.name}: it is not installed for this PETSc")]
            return [verdict for ranks in (1, 2) for verdict in judge_on(client, program, ranks, settings, folder)]
        except Failure as failure:
            return [("FAILED", f"{client.name} without the plugin\n{failure}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only these of " + ", ".join(client.name for client in CLIENTS))
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default="build")
    parser.add_argument("--petsc", type=Path, required=True, help="the folder of the PETSc that it was built for")
    parser.add_argument("--flags", default="", help="for compiling and linking a program with that PETSc")
    parser.add_argument("--no-skips", action="store_true", help="fail if a client is not installed")
    settings = parser.parse_args()
    if unknown := set(settings.names) - {client.name for client in CLIENTS}:
        parser.error(f"there is no client {', '.join(unknown)}")

    clients = [client for client in CLIENTS if client.name in settings.names or not settings.names]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for verdicts in pool.map(lambda client: judge(client, settings), clients):
            for verdict, text in verdicts:
                print(f"{verdict:9}" + text.replace("\n", "\n" + 11 * " "), flush=True)
                counts[verdict] += 1
    print(f"{counts['passed']} passed, {counts['FAILED']} failed, {counts['skipped']} skipped")
    sys.exit(bool(counts["FAILED"] or (settings.no_skips and counts["skipped"])))


if __name__ == "__main__":
    main()
