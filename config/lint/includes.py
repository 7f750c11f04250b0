"""Fails on an include against the order of the layers.

usage: includes.py LAYERS_FILE, in the folder that holds src/
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import tomllib

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
# PETSc's own sources name the headers beside them as ../src/...
NEEDS_PETSC = re.compile(r"(.*/)?(petsc.*|mpi(-ext)?\.h|sellhip\.h)|\.\./src/.*")


class Layers:
    def __init__(self, file: Path) -> None:
        table = tomllib.loads(file.read_text())
        self.file = file
        self.without_petsc: list[str] = table["without_petsc"]
        self.order: list[str] = self.without_petsc + table["with_petsc"]
        self.private: dict[str, list[str]] = table["private"]

    def of(self, file: Path) -> str | None:
        return max((layer for layer in self.order if file.is_relative_to(layer)), key=len, default=None)


def find_header(name: str, includer: Path) -> Path | None:
    candidates = (Path(os.path.relpath(folder / name)) for folder in (includer.parent, Path("src")))
    return next((path for path in candidates if path.is_file()), None)


def broken_rule(layers: Layers, file: Path, layer: str, name: str) -> str | None:
    header = find_header(name, file)
    other = layers.of(header) if header else None
    if other is None:
        is_barred = layer in layers.without_petsc and NEEDS_PETSC.fullmatch(name)
        return f"{layer} must do without PETSc, MPI and sellhip.h" if is_barred else None
    if other != layer and other in layers.private and layer not in layers.private[other]:
        return f"only {' and '.join(layers.private[other])} may include from {other}"
    if layers.order.index(other) > layers.order.index(layer):
        return f"{other} comes after {layer} in {layers.file}"
    return None


def faults(layers: Layers, file: Path) -> Iterator[str]:
    layer = layers.of(file)
    if layer is None:
        yield f"{file}: is in no layer of {layers.file}"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if (include := INCLUDE.match(line)) and (rule := broken_rule(layers, file, layer, include[1])):
            yield f"{file}:{number}: includes {include[1]}, but {rule}"


if __name__ == "__main__":
    layers = Layers(Path(sys.argv[1]))
    sources = sorted(path for path in Path("src").rglob("[!.]*") if path.is_file())
    sys.exit("\n".join(fault for file in sources for fault in faults(layers, file)) or None)
