#!/usr/bin/env python3
"""Runs PETSc's own programs with PETSc's types and with ours, and compares what they print. It compiles nothing."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from compare import Line, beyond_rounding, first_difference, parse

PETSC_TYPES = "-mat_type aij -vec_type standard -dm_mat_type aij -dm_vec_type standard"
OUR_TYPES = "-mat_type sellhip -vec_type sellhip -dm_mat_type sellhip -dm_vec_type sellhip"
SWITCH = "-sellhip -sellhip_min_entries 0"
VERDICTS = ("passed", "rounding", "limit", "skipped", "FAILED")


@dataclass(frozen=True)
class Case:
    """The top of cases.txt explains the fields."""

    program: str
    ranks: int
    arguments: str
    on_host: bool
    keeps_defaults: bool
    takes_switch: bool
    limit_sign: str
    limit_reason: str

    def __str__(self) -> str:
        return f"{self.program} -n {self.ranks} {self.arguments}".strip()


@dataclass(frozen=True)
class Outcome:
    lines: list[Line]
    error: str
    kernels: int
    used_our_types: bool


def read_cases(path: Path) -> Iterator[Case]:
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            command, *notes = (part.strip() for part in line.split(" | "))
            program, rank_counts, *arguments = command.split(maxsplit=2)
            sign, reason = next((note.split('"')[1:] for note in notes if note.startswith("limit")), ("", ""))
            flags = "host" in notes, "defaults" in notes, "types" not in notes
            for ranks in rank_counts.split(","):
                yield Case(program, int(ranks), "".join(arguments), *flags, sign, reason.strip())


def run(case: Case, settings: argparse.Namespace, options: str) -> Outcome:
    launcher = [*shlex.split(settings.mpiexec), "-n", str(case.ranks)] if case.ranks > 1 else []
    command = [*launcher, str(settings.build / "petsc" / case.program), *shlex.split(f"{case.arguments} {options}")]
    classes = "sys,mat,vec" if case.on_host else "sys"
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["timeout", str(settings.timeout), *command, "-options_left", "0", "-info", f"info:{classes}"],
            cwd=folder,
            env={**os.environ, "TMPDIR": folder, "OMPI_MCA_ess_singleton_isolated": "1"},  # starts sooner
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        info = "".join(path.read_text(errors="replace") for path in Path(folder).glob("info*"))
    kernel_counts = re.findall(r"sellhip ran (\d+) kernels", info)
    return Outcome(
        lines=parse(done.stdout),
        error=f"exit status {done.returncode}\n{done.stderr[:3000]}" if done.returncode else "",
        kernels=sum(map(int, kernel_counts)),
        used_our_types=bool(kernel_counts or re.search("is now a sellhip|ghosted vector stays", info)),
    )


def load(library: Path) -> str:
    return f"-dll_append {shlex.quote(str(library))}"


def judge_run(
    case: Case, device: str, outcome: Outcome, expected: list[Line], round_otherwise: Callable[[], list[list[Line]]]
) -> tuple[str, str]:
    """The verdict, and what there is to say of it."""
    if outcome.error:
        is_known = case.limit_sign and case.limit_sign in outcome.error
        return ("limit", case.limit_reason) if is_known else ("FAILED", outcome.error)
    if not outcome.used_our_types:
        return "skipped" if case.on_host else "FAILED", "it made no matrix or vector of ours"
    # On the cpu device our vectors run PETSc's own code.
    if not (outcome.kernels or case.on_host or device == "cpu"):
        return "FAILED", "no kernel of ours ran"
    difference = first_difference(outcome.lines, expected)
    if not difference:
        return "passed", ""
    fault = beyond_rounding(outcome.lines, expected, round_otherwise())
    return ("FAILED", fault) if fault else ("rounding", difference)


def judge(case: Case, settings: argparse.Namespace) -> list[tuple[str, str]]:
    """A verdict for each device. PETSc's programs change between versions, so one may be absent or refuse its case."""
    if not (settings.build / "petsc" / case.program).exists():
        return [("skipped", f"{case}: this PETSc lacks the program")]
    petsc_types = "" if case.keeps_defaults else PETSC_TYPES
    expected = run(case, settings, petsc_types)
    if expected.error:
        return [("skipped", f"{case}: it fails with aij too, without sellhip")]

    @cache
    def round_otherwise() -> list[list[Line]]:
        options = f"{petsc_types} {load(settings.build / 'petsc/librounding.so')} -rounding"
        outcomes = (run(case, settings, f"{options} {direction}") for direction in ("up", "down", "zero"))
        return [outcome.lines for outcome in outcomes if not outcome.error]

    verdicts = []
    for device in settings.devices.split():
        options = f"{load(settings.build / 'lib/libsellhip.so')} -sellhip_device {device}"
        outcome = run(case, settings, f"{options} {OUR_TYPES}")
        verdict, remark = judge_run(case, device, outcome, expected.lines, round_otherwise)
        verdicts.append((verdict, f"{case} on {device}\n{remark}".strip()))
        if case.takes_switch and case.program.startswith(tuple(settings.switched.split())):
            for gather in ["-sellhip_gather 1", "-sellhip_gather none"][: case.ranks]:
                outcome = run(case, settings, f"{options} {petsc_types} {SWITCH} {gather}")
                switched = replace(case, on_host=not outcome.kernels, limit_sign="")
                verdict, remark = judge_run(switched, device, outcome, expected.lines, round_otherwise)
                verdicts.append((verdict, f"{case} with -sellhip {gather} on {device}\n{remark}".strip()))
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", help="run only the programs whose name starts with one of these")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default="build")
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("cases.txt"))
    parser.add_argument("--devices", default="cpu emulator")
    parser.add_argument("--switched", default="ksp/ snes/ ts/", help="how the programs start that also get -sellhip")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--timeout", type=int, default=300, help="seconds for each run")
    settings = parser.parse_args()

    cases = [case for case in read_cases(settings.cases) if case.program.startswith(tuple(settings.prefixes or [""]))]
    counts: Counter[str] = Counter()
    programs = set()
    with ThreadPoolExecutor(settings.jobs) as pool:
        for case, verdicts in zip(cases, pool.map(lambda case: judge(case, settings), cases)):
            for verdict, text in verdicts:
                print(f"{verdict:9}" + text.replace("\n", "\n" + 11 * " "), flush=True)
                counts[verdict] += 1
                if verdict != "skipped":
                    programs.add(case.program)
    print(f"{len(programs)} programs: " + ", ".join(f"{counts[verdict]} {verdict.lower()}" for verdict in VERDICTS))
    sys.exit(bool(counts["FAILED"]) or not counts["passed"] + counts["rounding"])


if __name__ == "__main__":
    main()
