#!/usr/bin/env python3
"""Times `learn` on random bit-vector programs, changing one thing at a time, to find where speed falls off.

A task is solved when exactly the spoilt rows are flagged.
"""

from __future__ import annotations

import argparse
import json
import operator
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

RING = ("+", "-", "*", "&", "|", "^")
NAMES = dict(zip(RING, ("plus", "minus", "times", "both", "either", "differ"), strict=True))
PLAIN = (operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor)
Function = Callable[[list[int]], int]


@dataclass(frozen=True)
class Setting:
    width: int = 32
    inputs: int = 3
    operators: int = 5
    rows: int = 100
    noise: float = 0.1
    #: random, burst, or systematic (the same wrong function on every spoilt row)
    pattern: str = "random"
    #: uniform, small or sorted
    values: str = "uniform"
    #: plain, yaml, layered, constants or weighted
    grammar: str = "plain"
    extra: tuple[str, ...] = ()
    mostly_zero: bool = False
    loss: str = ""


BASE = Setting()
SETTINGS = {
    "base": BASE,
    **{f"{width} bits": replace(BASE, width=width) for width in (8, 16, 64)},
    **{f"{count} inputs": replace(BASE, inputs=count) for count in (1, 6)},
    "shifts": replace(BASE, extra=("<<", ">>")),
    "division": replace(BASE, extra=("/", "%")),
    "rotation": replace(BASE, extra=("rotl",)),
    "operators in YAML": replace(BASE, grammar="yaml"),
    "extra nonterminals": replace(BASE, grammar="layered"),
    "unused constants": replace(BASE, grammar="constants"),
    "weighted rules": replace(BASE, grammar="weighted"),
    "small inputs": replace(BASE, values="small"),
    "sorted inputs": replace(BASE, values="sorted"),
    "mostly zero": replace(BASE, mostly_zero=True, rows=300),
    "Hamming loss": replace(BASE, loss="popcount(predicted ^ expected)"),
    **{f"{noise:.0%} noise": replace(BASE, noise=noise) for noise in (0, 0.01, 0.25, 0.4)},
    "burst": replace(BASE, noise=0.25, pattern="burst"),
    "systematic": replace(BASE, noise=0.25, pattern="systematic"),
}


def meaning(symbol: str, width: int) -> Callable[[int, int], int]:
    others: dict[str, Callable[[int, int], int]] = {
        "<<": operator.lshift,
        ">>": operator.rshift,
        "/": lambda a, b: a // b if b else -1,
        "%": lambda a, b: a % b if b else a,
        "rotl": lambda a, b: a << b | a >> (width - b),
    }
    return (dict(zip(RING, PLAIN, strict=True)) | others)[symbol]


def program(setting: Setting, operators: int, rng: random.Random) -> Function:
    if operators == 0:
        return operator.itemgetter(rng.randrange(setting.inputs))
    symbol = rng.choice(RING + setting.extra)
    apply, mask = meaning(symbol, setting.width), (1 << setting.width) - 1
    if symbol in ("<<", ">>", "rotl"):
        inner, amount = program(setting, operators - 1, rng), rng.choice((3, 8))
        return lambda row: apply(inner(row), amount) & mask
    split = rng.randrange(operators)
    left, right = program(setting, split, rng), program(setting, operators - 1 - split, rng)
    return lambda row: apply(left(row), right(row)) & mask


def spec(setting: Setting) -> str:
    rules: list[object] = [f"{NAMES[s]}(S, S)" if setting.grammar == "yaml" else f"S {s} S" for s in RING]
    rules += ["rotl(S, S)" if symbol == "rotl" else f"S {symbol} S" for symbol in setting.extra]
    if setting.grammar == "weighted":
        rules = [{"rule": rule, "weight": 1 + at % 3} for at, rule in enumerate(rules)]
    leaves = ["input", *(["3", "8"] if {"<<", "rotl"} & set(setting.extra) else [])]
    leaves += ["0", "1", "2", "7", "0xff", "0x5a5a"] if setting.grammar == "constants" else []
    grammar = {"S": leaves + rules}
    if setting.grammar == "layered":
        grammar = {"Start": ["S"], "S": ["Leaf", "Sum", "Bits"], "Leaf": leaves, "Sum": rules[:3], "Bits": rules[3:]}
    ty, definitions = f"u{setting.width}", [f"{name}(a, b) = a {symbol} b" for symbol, name in NAMES.items()]
    loss = {"loss": setting.loss} if setting.loss else {}
    return json.dumps({"version": 1, "inputs": ty, "output": ty, "operators": definitions, "grammar": grammar} | loss)


def table(setting: Setting, rng: random.Random) -> tuple[str, set[int]]:
    """The CSV text, and the spoilt rows counted from 1."""
    truth, other = program(setting, setting.operators, rng), program(setting, 2, rng)
    bits = min(setting.width, 6) if setting.values == "small" else setting.width
    rows = [[rng.getrandbits(bits) for _ in range(setting.inputs)] for _ in range(setting.rows)]
    if setting.values == "sorted":
        rows = [[0x1000 + 4 * at, *row[1:]] for at, row in enumerate(rows)]
    outputs = [truth(row) for row in rows]
    if setting.mostly_zero:
        rows = [[row[0] if rng.random() < 0.15 else 0, *row[1:]] for row in rows]
        outputs = [truth(row) & row[0] for row in rows]
    count = round(setting.noise * setting.rows)
    spoilt = range(count) if setting.pattern == "burst" else rng.sample(range(setting.rows), count)
    right = list(outputs)
    for at in spoilt:
        outputs[at] = other(rows[at]) if setting.pattern == "systematic" else rng.getrandbits(setting.width)
    lines = [",".join(f"{value:#x}" for value in [*row, output]) for row, output in zip(rows, outputs, strict=True)]
    header = ",".join([*"abcdef"[: setting.inputs], "out"])
    return "\n".join([header, *lines]), {at + 1 for at in spoilt if outputs[at] != right[at]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noisyn", default="noisyn")
    parser.add_argument("--tasks", type=int, default=10, help="for each setting")
    parser.add_argument("--operators", type=int, default=BASE.operators, help="in each program")
    parser.add_argument("--limit", type=float, default=10, help="seconds a task")
    parser.add_argument("--only", action="append", choices=SETTINGS)
    options = parser.parse_args()
    print("| Setting | Solved | Time, geometric mean | Worst |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        data, yaml = Path(scratch, "data.csv"), Path(scratch, "spec.yaml")
        for name in options.only or SETTINGS:
            setting, times, solved = replace(SETTINGS[name], operators=options.operators), [], 0
            yaml.write_text(spec(setting))
            for seed in range(options.tasks):
                text, spoilt = table(setting, random.Random(seed))
                data.write_text(text)
                command = [options.noisyn, "learn", data, "--spec", yaml, "--json", "--timeout", str(options.limit)]
                start = time.perf_counter()
                report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
                times.append(1000 * (time.perf_counter() - start))
                flagged = {outlier["row"] for outlier in report["outliers"]}
                solved += report["status"] != "unexplained" and flagged == spoilt
            mean = statistics.geometric_mean(times)
            print(f"| {name} | {solved} of {options.tasks} | {mean:.1f} ms | {max(times):.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
