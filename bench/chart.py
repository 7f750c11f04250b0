#!/usr/bin/env python3
"""Draws a CSV file of sellhip-bench as a chart: each contender's speed over the best peer's, input by input."""

import argparse
import csv
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

CSV_VERSIONS = ("1", "2")
MEAN = "geometric mean"
OUR_COLOURS = ["#0072b2", "#56b4e9", "#009e73", "#004466"]
PEER_MARKERS = "osD^vP*X"


@dataclass(frozen=True)
class Row:
    title: str
    matrix: str
    contender: str
    is_ours: bool
    ratio: float


def text_of(record: dict[str, str], column: str) -> str:
    """From version 2 on, an apostrophe keeps a spreadsheet from taking the text for a formula."""
    return record[column] if record["version"] == "1" else record[column].removeprefix("'")


def read_rows(path: Path) -> list[Row]:
    """The rows that have a ratio, which a skipped or wrong result has not."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        records = list(csv.DictReader(file, restval=""))
    if not records or any(record.get("version") not in CSV_VERSIONS for record in records):
        raise ValueError(f"it is not version {' or '.join(CSV_VERSIONS)} of sellhip-bench's CSV")
    return [
        Row(
            title=f"{record['mode']} on the {record['device']} device",
            matrix=text_of(record, "matrix"),
            contender=(text_of(record, "options") if "#" in record["contender"] else "") or record["contender"],
            is_ours=record["role"] == "ours",
            ratio=float(record["ratio"]),
        )
        for record in records
        if record["ratio"]
    ]


def ratios_of(contender: str, rows: list[Row], matrices: list[str]) -> dict[str, float]:
    """By matrix, with the mean if the contender ran on them all."""
    ratios = {row.matrix: row.ratio for row in rows if row.contender == contender}
    if len(ratios) == len(matrices) > 1:
        ratios[MEAN] = statistics.geometric_mean(ratios.values())
    return ratios


def draw(rows: list[Row], title: str) -> Figure:
    matrices = list(dict.fromkeys(row.matrix for row in rows))
    labels = matrices + [MEAN] * (len(matrices) > 1)
    ours = list(dict.fromkeys(row.contender for row in rows if row.is_ours))
    peers = list(dict.fromkeys(row.contender for row in rows if not row.is_ours))
    figure = Figure(figsize=(8, 1.6 + 0.3 * len(labels) * max(len(ours), 1)), layout="constrained")
    axes = figure.subplots()

    for number, contender in enumerate(ours):
        ratios, height = ratios_of(contender, rows, matrices), 0.7 / len(ours)
        places = [labels.index(matrix) - 0.35 + (number + 0.5) * height for matrix in ratios]
        colour = OUR_COLOURS[number % len(OUR_COLOURS)]
        axes.barh(places, list(ratios.values()), height, color=colour, alpha=0.55, label=contender)
        for place, ratio in zip(places, ratios.values(), strict=True):
            axes.annotate(f"{ratio:.2f}", (max(ratio, 1), place), (7, 0), textcoords="offset points", va="center")
    for number, contender in enumerate(peers):
        ratios = ratios_of(contender, rows, matrices)
        places = [labels.index(matrix) for matrix in ratios]
        marker = PEER_MARKERS[number % len(PEER_MARKERS)]
        axes.plot(list(ratios.values()), places, marker, color="black", fillstyle="none", ms=5, label=contender)

    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(labels)), [Path(label).name for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlim(0, 1.12 * max(row.ratio for row in rows))
    axes.set_xlabel("speed over the best peer's")
    axes.set_title(title)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, nargs="+", help="files of one mode, from sellhip-bench -csv")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg, .png or .pdf file")
    parser.add_argument("--title", help="by default the mode and the device")
    arguments = parser.parse_args()

    rows: list[Row] = []
    for path in arguments.csv:
        try:
            rows += read_rows(path)
        except KeyError as column:
            sys.exit(f"{path}: it has no column {column}")
        except (OSError, ValueError, csv.Error) as error:
            sys.exit(f"{path}: {error}")
    if not rows:
        sys.exit("No row has a ratio: measure with at least one peer.")
    if len({row.title for row in rows}) > 1:
        sys.exit("The files are of different modes or devices: draw a chart for each.")

    # Text stays text, and the same CSV gives the same SVG.
    matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "sellhip"})
    undated = {"Date": None} if arguments.output.suffix == ".svg" else None
    try:
        draw(rows, arguments.title or rows[0].title).savefig(arguments.output, metadata=undated)
    except (OSError, ValueError) as error:
        sys.exit(f"{arguments.output}: {error}")


if __name__ == "__main__":
    main()
