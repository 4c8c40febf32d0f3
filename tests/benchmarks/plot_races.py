#!/usr/bin/env python3
"""Draws the output of `referee/race.py` as SVG. Needs matplotlib."""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

Runs = dict[str, list[float | None]]


def read(paths: list[Path]) -> Runs:
    """For each solver, the seconds of each task, or None where it was not right."""
    runs: Runs = defaultdict(list)
    for path in paths:
        for row in (line.split("\t") for line in path.read_text().splitlines() if "\t" in line):
            runs[row[1]].append(float(row[3]) if row[2] == "right" else None)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--solved", nargs="+", type=Path, default=[], metavar="RACE", help="tasks solved against time")
    parser.add_argument("--recovery", nargs=3, action="append", default=[], metavar=("LABEL", "NOISE", "RACE"))
    options = parser.parse_args()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "noisyn"})
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for solver, times in read(options.solved).items():
        solved = sorted(seconds for seconds in times if seconds is not None)
        shares = [100 * (count + 1) / len(times) for count in range(len(solved))]
        axes.step(solved, shares, where="post", label=f"{solver} ({len(solved)} of {len(times)})")
        axes.set(xscale="log", xlabel="seconds for a task", ylabel="% of tasks solved")
    curves: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for label, noise, path in options.recovery:
        times = next(iter(read([Path(path)]).values()))
        curves[label].append((100 * float(noise), 100 * (1 - times.count(None) / len(times))))
    for label, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker="o", label=label)
        axes.set(xlabel="% of outputs spoilt", ylabel="% of tasks recovered")
    axes.set_ylim(0, 102)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(options.out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
