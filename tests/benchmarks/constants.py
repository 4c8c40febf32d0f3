#!/usr/bin/env python3
"""Recovers rules with arbitrary 32-bit constants from 50 rows, of which 5 are wrong."""

import argparse
import csv
import io
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

MASK = 0xFFFFFFFF
# Each of a, b and c is drawn at random; m and n are also odd.
OPEN = [
    "x * m + a",
    "(x ^ a) * m",
    "(x & a) | b",
    "(x + a) ^ b",
    "(x ^ a) * m + b",
    "(x ^ a) * b + c",
    "((x + a) ^ b) * m",
    "((x * m) ^ a) * n",
    "(x * m + a) & b",
    "(a - (x | b)) ^ c",
    "(x * m + a) ^ b",
    "((x ^ a) * m + b) ^ c",
    "(x * m) ^ (y * n)",
    "x * m + y * n + a",
    "((x ^ a) * m) ^ y",
    "(x * m + a) * x + b",
    "(x * m + a) ^ (x >> 7)",
    "((x >> 5) ^ a) * m + b",
    "(x ^ (x >> 16)) * m + a",
    "rotl(x, 7) * m + a",
    "rotl(x * m + a, 13)",
    "(x * m) ^ lshr(x * m, 15)",
    "rotl(x * m, 15) * n",
    "lshr(x * m + a, 16)",
]
# The spec is the rule itself, with `constant` for each letter.
FIXED = [
    "(x ^ a) * m + b",
    "((((x ^ a) * m) + b) ^ c) * n",
    "rotl(x ^ a, 5) + b",
    "lshr(x * m, 12)",
    "rotl(x * m, 15) * n",
    "((x >> 9) + a) * m",
]


def evaluate(rule: str, values: dict[str, int]) -> int:
    def lshr(word: int, by: int) -> int:
        return (word & MASK) >> by

    def rotl(word: int, by: int) -> int:
        return (word << by) | lshr(word, 32 - by)

    return int(eval(rule, {"lshr": lshr, "rotl": rotl}, values)) & MASK


def table(rule: str, constants: dict[str, int], rows: int, wrong: int, rng: random.Random) -> str:
    names = ["x", "y"] if "y" in rule else ["x"]
    lines, spoilt = [",".join([*names, "out"])], rng.sample(range(rows), wrong)
    for row in range(rows):
        inputs = {name: rng.getrandbits(32) for name in names}
        output = rng.getrandbits(32) if row in spoilt else evaluate(rule, constants | inputs)
        lines.append(",".join(f"0x{word:08x}" for word in [*inputs.values(), output]))
    return "\n".join(lines) + "\n"


def attempt(noisyn: str, rule: str, fixed: bool, seed: int, timeout: float) -> tuple[float, float, str]:
    """The share of fresh rows that the learned program gets right, the seconds taken, and the program."""
    rng = random.Random(f"{rule} {seed}")
    constants = {name: rng.getrandbits(32) | (name in "mn") for name in "abcmn"}
    with tempfile.TemporaryDirectory() as folder:
        data, fresh, spec, saved = (Path(folder, name) for name in ("data.csv", "fresh.csv", "spec.yaml", "rule.json"))
        data.write_text(table(rule, constants, 50, 5, rng))
        fresh.write_text(table(rule, constants, 1000, 0, rng))
        shape = "".join("constant" if letter in constants else letter for letter in rule)
        spec.write_text(f'version: 1\ninputs: {{x: u32}}\noutput: u32\ngrammar:\n  Word: ["{shape}"]\n')
        command = [noisyn, "learn", str(data), "--json", "-o", str(saved), "--timeout", str(timeout)]
        start = time.perf_counter()
        report = subprocess.run(command + ["--spec", str(spec)] * fixed, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - start
        applied = subprocess.run([noisyn, "apply", saved, fresh], capture_output=True, text=True, check=False).stdout
    right = sum(row["out"] == row["predicted"] for row in csv.DictReader(io.StringIO(applied)))
    return right / 1000, seconds, str(json.loads(report)["program"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noisyn", help="the binary")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--only", default="", help="run the rules that hold this text")
    options = parser.parse_args()
    for rule, fixed in [(rule, False) for rule in OPEN] + [(rule, True) for rule in FIXED]:
        if options.only in rule:
            runs = [attempt(options.noisyn, rule, fixed, seed, options.timeout) for seed in range(options.seeds)]
            right, seconds = sum(run[0] == 1 for run in runs), statistics.median(run[1] for run in runs)
            kind = "shape" if fixed else "open"
            print(
                f"{kind:5} {rule:32} {right}/{len(runs)} {seconds:6.3f} s  {runs[0][0]:.3f} {runs[0][2]:.70}",
                flush=True,
            )


if __name__ == "__main__":
    main()
