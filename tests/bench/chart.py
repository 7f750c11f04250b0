#!/usr/bin/env python3
"""The chart shows users' text as they wrote it, from each version of the CSV. It is silent when right.

usage: chart.py SELLHIP_BENCH
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

CHART = Path(__file__).resolve().parents[2] / "bench/chart.py"
NAMES = ["=1+1.mtx", "+1", "-1", "@A1", " =1", "'a", "'=a", 'a",=1', "$x_1$", "$\\a$", "<b>&"]
VARIANT = "-mat_sell_autotune"
VERSION_1 = f"""\
version,mode,device,ranks,matrix,contender,role,options,status,ratio,ms,note
1,spmv,cpu,1,"'=a",aij,peer,"",ok,1,3,""
1,spmv,cpu,1,"'=a",sellhip#1,ours,"{VARIANT}",ok,1.5,2,""
"""


def expect_labels(table: Path, expected: list[str]) -> None:
    chart = table.with_suffix(".svg")
    subprocess.run([sys.executable, CHART, table, "-o", chart], check=True)
    labels = {text.text for text in ElementTree.parse(chart).iterfind(".//{*}text")}
    if missing := set(expected) - labels:
        sys.exit(f"The chart of {table.name} lacks {missing}, and has {labels}")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    for name in NAMES:
        (folder / name).write_text("%%MatrixMarket matrix array real general\n1 1\n2\n")
    options = ["-sellhip_device", "cpu", "-time", "0", "-copy_rate", "1", "-variants", f";{VARIANT}", "-csv", "new.csv"]
    subprocess.run([Path(sys.argv[1]).resolve(), *NAMES, *options], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    expect_labels(folder / "new.csv", [*NAMES, VARIANT, "sellhip#1"])

    (folder / "old.csv").write_text(VERSION_1)
    expect_labels(folder / "old.csv", ["'=a", VARIANT, "1.50"])
