#!/usr/bin/env python3
"""Recovers formulas from 200 rows, of which 10% are wrong, beside irrelevant columns.

A formula counts as recovered if it is within the last written digit, or 0.1%, of the truth on 99% of 500 fresh rows.
`--operon` also runs Operon, from the package pyoperon.
"""

import argparse
import csv
import io
import json
import math
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

Row = dict[str, float]
# The least and greatest value of each column, and its decimal places.
COLUMNS = {
    "price": (1, 200, 2), "qty": (1, 30, 0), "discount": (0, 0.3, 2), "tax": (0, 0.25, 2), "ship": (2, 20, 2),
    "m": (1, 90, 1), "v": (1, 40, 1), "h": (1.4, 2.1, 2), "r": (0.5, 20, 2), "t": (1, 30, 0), "f": (-20, 110, 1),
    "a": (1, 100, 1), "b": (1, 100, 1), "c": (1, 100, 1), "x": (-10, 10, 2), "y": (-10, 10, 2), "kwh": (5, 900, 0),
    "hours": (10, 60, 1), "rate": (0.01, 0.09, 3), "flag": (0, 1, 0),
}  # fmt: skip
# Each formula, and the decimal places of its output.
FORMULAS = [
    ("price * qty * (1 - discount)", 2),
    ("0.5 * m * v * v", 4),
    ("price * 1.19", 2),
    ("price * qty + ship", 2),
    ("price * qty * (1 - discount) * (1 + tax)", 2),
    ("price * qty * (1 - discount) + ship", 2),
    ("(f - 32) * 5 / 9", 1),
    ("m / (h * h)", 1),
    ("pi * r * r * a", 2),
    ("0.2 * a + 0.3 * b + 0.5 * c", 2),
    ("(a + b + c) / 3", 2),
    ("v * t + 4.905 * t * t", 3),
    ("3 * x * x * x - 2 * x * y + 7", 4),
    ("100 * (b - a) / a", 2),
    ("6.674 * a * b / (r * r)", 3),
    ("a * b / (a + b)", 3),
    ("100 * a / (a + b + c)", 2),
    ("sqrt(x * x + y * y)", 3),
    ("2 * pi * sqrt(r / 9.81)", 3),
    ("price * (1 + rate) ** t", 2),
    ("a * exp(-rate * t)", 3),
    ("12.5 * log(a) + b", 3),
    ("m * abs(x - y)", 2),
    ("min(0.3 * price, 25)", 2),
    ("0.12 * kwh + 5 if kwh <= 300 else 0.2 * kwh - 19", 2),
    ("0.1 * kwh if kwh <= 200 else 0.15 * kwh + 4 if kwh <= 600 else 0.25 * kwh - 30", 2),
    ("price * qty * (0.9 if qty >= 20 else 1)", 2),
    ("a * hours + 0.5 * a * max(0, hours - 40)", 2),
    ("price * qty + (0 if flag else ship)", 2),
    ("0.05 * floor(price * 1.077 * 20)", 2),
]


def draw(formula: str, places: int, irrelevant: int, count: int, rng: random.Random) -> tuple[list[Row], list[float]]:
    code = compile(formula, "formula", "eval")
    columns = {name: COLUMNS[name] for name in code.co_names if name in COLUMNS}
    columns |= {f"other{at}": list(COLUMNS.values())[at % len(COLUMNS)] for at in range(irrelevant)}
    names = rng.sample(list(columns), len(columns))
    rows = [{name: round(rng.uniform(*columns[name][:2]), columns[name][2]) for name in names} for _ in range(count)]
    exact = (Decimal(f"{eval(code, dict(vars(math)), row):.12g}") for row in rows)
    return rows, [float(value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)) for value in exact]


def spoil(outputs: list[float], rng: random.Random) -> list[float]:
    """A tenth of the outputs become another row's, or lose their decimal point's place, or are a little off."""
    spoilt = list(outputs)
    for row in rng.sample(range(len(outputs)), len(outputs) // 10):
        spoilt[row] = rng.choice([rng.choice(outputs), outputs[row] * 10, outputs[row] * rng.uniform(0.8, 1.2)])
    return spoilt


def write(path: Path, rows: list[Row], outputs: list[float], places: int) -> None:
    lines = [[f"{v:g}" for v in row.values()] + [f"{out:.{places}f}"] for row, out in zip(rows, outputs, strict=True)]
    path.write_text("".join(",".join(line) + "\n" for line in [[*rows[0], "result"], *lines]))


Result = tuple[list[float], float, str]
Solver = Callable[[list[Row], list[float], list[Row], int], Result]


def noisyn(binary: str, timeout: float) -> Solver:
    def solve(rows: list[Row], outputs: list[float], fresh: list[Row], places: int) -> Result:
        with tempfile.TemporaryDirectory() as folder:
            data, new, saved = (Path(folder, name) for name in ("data.csv", "new.csv", "rule.json"))
            write(data, rows, outputs, places)
            write(new, fresh, [0] * len(fresh), places)
            start = time.perf_counter()
            command = [binary, "learn", str(data), "--json", "-o", str(saved), "--timeout", str(timeout)]
            report = subprocess.run(command, capture_output=True, check=True).stdout
            seconds = time.perf_counter() - start
            applied = subprocess.run([binary, "apply", saved, new], capture_output=True, text=True, check=False).stdout
        cells = [row["predicted"] for row in csv.DictReader(io.StringIO(applied))] or [""] * len(fresh)
        return [float(cell or "nan") for cell in cells], seconds, str(json.loads(report)["program"])

    return solve


def operon(timeout: float) -> Solver:
    """With its defaults, but for the operators, the absolute error, tuned coefficients and two threads."""
    import numpy  # type: ignore[import-not-found, unused-ignore]
    from pyoperon.sklearn import SymbolicRegressor  # type: ignore[import-not-found, unused-ignore]

    def solve(rows: list[Row], outputs: list[float], fresh: list[Row], _places: int) -> Result:
        model = SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,sqrt,log,exp,pow,abs,fmin,fmax,constant,variable",
            objectives=["mae"],
            optimizer_iterations=10,
            max_evaluations=10**9,
            max_time=math.ceil(timeout),
            n_threads=2,
            random_state=1,
        )
        known, unknown = (numpy.array([list(row.values()) for row in table]) for table in (rows, fresh))
        start = time.perf_counter()
        model.fit(known, numpy.array(outputs))
        return list(model.predict(unknown)), time.perf_counter() - start, ""

    return solve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noisyn", nargs="?", help="the binary")
    parser.add_argument("--operon", action="store_true")
    parser.add_argument("--irrelevant", type=int, default=30, help="the number of irrelevant columns")
    parser.add_argument("--clean", action="store_true", help="spoil no row")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the formulas that hold this text")
    options = parser.parse_args()
    solvers = {"noisyn": noisyn(options.noisyn, options.timeout)} if options.noisyn else {}
    solvers |= {"operon": operon(options.timeout)} if options.operon else {}
    for name, solve in solvers.items():
        recovered, times = 0, []
        for formula, places in (task for task in FORMULAS if options.only in task[0]):
            rng = random.Random(f"{formula} {options.seed}")
            rows, outputs = draw(formula, places, options.irrelevant, 700, rng)
            given = outputs[:200] if options.clean else spoil(outputs[:200], rng)
            predicted, seconds, program = solve(rows[:200], given, rows[200:], places)
            pairs = zip(predicted, outputs[200:], strict=True)
            share = statistics.mean(math.isclose(a, b, rel_tol=1e-3, abs_tol=1.01 / 10**places) for a, b in pairs)
            recovered += share >= 0.99
            times.append(seconds)
            print(f"{name} {formula:42.42} {share:4.0%} {seconds:6.3f} s  {program:.150}", flush=True)
        print(f"{name}: {recovered} of {len(times)}; median {statistics.median(times):.3f} s, total {sum(times):.1f} s")


if __name__ == "__main__":
    main()
