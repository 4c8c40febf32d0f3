#!/usr/bin/env python3
"""Measures how closely `--timeout` and `--memory` hold, on tables that nothing explains. It needs GNU time."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import records

Row = dict[str, object]


def words(rng: random.Random) -> Row:
    return {name: f"{rng.getrandbits(32):#010x}" for name in ["x", "y", "result"]}


def integers(rng: random.Random) -> Row:
    return {name: rng.randrange(1000) for name in ["x", "y", "result"]}


def another(column: str) -> Callable[[random.Random], Row]:
    """A record whose result is a cell of another record."""
    return lambda rng: records.record(rng) | {"result": records.record(rng)[column]}


# What makes a row, and the options of `learn`.
TABLES: dict[str, tuple[Callable[[random.Random], Row], list[str]]] = {
    "words": (words, []),
    "small integers": (integers, []),
    "text": (another("code"), []),
    "amounts": (another("price"), []),
    "labels": (another("tier"), []),
    "dates": (another("ordered"), []),
    "words, `genetic`": (words, ["--generator", "genetic"]),
    "words, `z3`": (words, ["--generator", "z3", "--max-errors", "2"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noisyn", help="the binary")
    parser.add_argument("--rows", type=int, nargs="+", default=[30, 20_000])
    parser.add_argument("--timeout", type=float, default=1)
    parser.add_argument("--megabytes", type=int, default=200)
    options = parser.parse_args()
    print("| Table | Rows | Past the time limit | Peak memory | Status |\n|---|--:|--:|--:|---|")
    for (title, (make, extra)), rows in ((table, rows) for table in TABLES.items() for rows in options.rows):
        rng = random.Random(0)
        lines = [make(rng) for _ in range(rows)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([lines[0], *(line.values() for line in lines)])
            limits = ["--timeout", str(options.timeout), "--memory", f"{options.megabytes}M"]
            command = ["time", "-f", "%M", options.noisyn, "learn", str(path), "--json", "-q", *limits, *extra]
            start = time.perf_counter()
            timed = subprocess.run(command, capture_output=True, check=True)
            late = max(0, time.perf_counter() - start - options.timeout)
        report, peak = json.loads(timed.stdout), int(timed.stderr.split()[-1]) / 1024
        print(f"| {title} | {rows:,} | {1000 * late:.0f} ms | {peak:.0f} MB | {report['status']} |", flush=True)


if __name__ == "__main__":
    main()
