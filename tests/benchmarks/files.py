#!/usr/bin/env python3
"""Times `learn` and `apply` as whole processes: start-up, and tables of a million rows."""

from __future__ import annotations

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "dsl-specs" / "examples"
SYLLABLES = ["an", "bo", "ca", "de", "el", "fi", "go", "ha", "is", "ju", "ka", "lo", "mi", "nu", "or", "pe"]

# A row's inputs, its true output, and a wrong output.
Row = tuple[str, str, str]


def words(rng: random.Random, form: str) -> Row:
    x = rng.getrandbits(32)
    y = x & (x - 1)
    return format(x, form), format(y, form), format(y ^ rng.randrange(1, 1 << 32), form)


def emails(rng: random.Random) -> Row:
    first, last = ("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(2))
    email = f"{first[0]}{last}@example.org"
    slip = rng.randrange(len(email))
    return f"{first.title()} {last.title()}", email, f"{email[:slip]}z{email[slip + 1 :]}"


def totals(rng: random.Random) -> Row:
    cents, count = rng.randrange(100, 10_000), rng.randint(1, 20)
    return (
        f"{cents / 100:.2f},{count}",
        f"{cents * count / 100:.2f}",
        f"{(cents * count + rng.randint(1, 999)) / 100:.2f}",
    )


TABLES: dict[str, tuple[str, Callable[[random.Random], Row], float]] = {
    "hex": ("x,y", lambda rng: words(rng, "#010x"), 0.02),
    "decimal": ("x,y", lambda rng: words(rng, "d"), 0.02),
    "text": ("name,email", emails, 0.01),
    "formula": ("price,qty,total", totals, 0.01),
}

# A bundled example of each kind.
SMALL = {"hex": "trace.csv", "decimal": "increment.csv", "text": "customers.csv", "formula": "orders.csv"}


def write_table(path: Path, name: str, rows: int) -> list[int]:
    """Returns the wrong rows, counted from 1."""
    header, make, noise = TABLES[name]
    rng, wrong = random.Random(0), []
    with path.open("w") as file:
        print(header, file=file)
        for row in range(1, rows + 1):
            inputs, right, spoilt = make(rng)
            is_wrong = rng.random() < noise
            wrong += [row] * is_wrong
            file.write(f"{inputs},{spoilt if is_wrong else right}\n")
    return wrong


def seconds(command: list[str], runs: int) -> float:
    """The median time of a command whose output is thrown away."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_megabytes(command: list[str], output: Path) -> float:
    """Asks GNU time, since a child of this process would be charged for this process's memory."""
    with output.open("w") as file:
        timed = subprocess.run(["time", "-f", "%M", *command], stdout=file, stderr=subprocess.PIPE, check=True)
    return int(timed.stderr.split()[-1]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--noisyn", default="noisyn")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table, program, output = (Path(scratch, name) for name in ["table.csv", "program.json", "output"])
        learn = [options.noisyn, "learn", str(table), "--json", "-o", str(program)]
        apply = [options.noisyn, "apply", str(program), str(table)]
        for name in options.tables:
            small = seconds([options.noisyn, "learn", str(EXAMPLES / SMALL[name])], 5 * options.runs)
            print(f"{SMALL[name]}: learn {1000 * small:.1f} ms")
            wrong = write_table(table, name, options.rows)
            memory = peak_megabytes(learn, output)
            report = json.loads(output.read_text())
            is_exact = [outlier["row"] for outlier in report["outliers"]] == wrong
            print(f"{name}: {report['program']}; exactly the wrong rows: {is_exact}")
            print(f"  learn {seconds(learn, options.runs):.2f} s, {memory:.0f} MB")
            rate = options.rows / seconds(apply, options.runs) / 1e6
            print(f"  apply {rate:.1f} million rows a second, {peak_megabytes(apply, output):.0f} MB", flush=True)


if __name__ == "__main__":
    main()
