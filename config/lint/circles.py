"""Fails if object files depend on each other in a circle.

usage: circles.py OBJECT...
"""

import graphlib
import itertools
import os
import subprocess
import sys
from collections.abc import Iterator

# For each object, the objects that it uses, and the symbols by which it does.
Uses = dict[str, dict[str, list[str]]]


def symbols(file: str, kind: str) -> list[str]:
    command = ["nm", "--extern-only", "--demangle", "--format=just-symbols", kind, file]
    return subprocess.check_output(command, text=True).splitlines()


def read_uses(files: list[str]) -> Uses:
    home = {symbol: file for file in files for symbol in symbols(file, "--defined-only")}
    uses: Uses = {file: {} for file in files}
    for file in files:
        for symbol in symbols(file, "--undefined-only"):
            if symbol in home:
                uses[file].setdefault(home[symbol], []).append(symbol)
    return uses


def find_circle(uses: Uses) -> list[str]:
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def describe_circles(uses: Uses) -> Iterator[str]:
    """Takes each circle out of uses once it is described, so that the next one shows."""
    folder = os.path.commonpath([os.path.dirname(file) for file in uses])
    name = {file: os.path.relpath(file, folder) for file in uses}
    while circle := find_circle(uses):
        yield f"A circle between {len(circle) - 1} object files in {folder}:"
        for user, used in itertools.pairwise(circle):
            yield f"  {name[user]} uses {name[used]}: {', '.join(uses[user].pop(used))}"


if __name__ == "__main__":
    sys.exit("\n".join(describe_circles(read_uses(sys.argv[1:]))) or None)
