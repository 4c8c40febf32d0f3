#!/usr/bin/env python3
"""Times `learn` and `predict` from Rust, C and Python, each starting from its own integers in memory.

It needs the Python package, and `cargo build --release --workspace --lib --example hosts`.
"""

import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import noisyn
import numpy
import pandas
import polars

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "target/release"


def tasks() -> dict[str, tuple[Any, Any, int]]:
    """Inputs, outputs and the number of repeats."""
    random = numpy.random.default_rng(0)
    x = random.integers(0, 1 << 32, 1_000_000)
    y = numpy.where(random.random(len(x)) < 0.02, random.integers(0, 1 << 32, len(x)), x & (x - 1))
    return {
        "5 rows, 1 wrong": (numpy.array([2, 5, 10, 15, -2]), numpy.array([3, 6, 11, 16, -2]), 101),
        "20 rows, none wrong": (x[:20], x[:20] & (x[:20] - 1), 101),
        "1,000,000 rows, 2% wrong": (x, y, 5),
    }


def in_python(convert: Callable[[Any], object], x: Any, y: Any, repeats: int) -> tuple[float, float, str]:
    table, inputs = convert({"x": x, "y": y}), convert({"x": x})
    program = noisyn.learn(table).program
    assert program is not None
    learning = timeit.repeat(lambda: noisyn.learn(table), number=1, repeat=repeats)
    predicting = timeit.repeat(lambda: program.predict(inputs), number=1, repeat=repeats)
    return statistics.median(learning), statistics.median(predicting), str(program)


def in_process(host: Path, data: Path, repeats: int) -> tuple[float, float, str]:
    learning, predicting, program = subprocess.check_output([host, data, str(repeats)], text=True).split(" ", 2)
    return float(learning), float(predicting), program.strip()


def main() -> None:
    kinds: dict[str, Callable[[Any], object]] = {
        "lists": lambda columns: {name: values.tolist() for name, values in columns.items()},
        "NumPy": lambda columns: numpy.rec.fromarrays(list(columns.values()), names=list(columns)),
        "pandas": pandas.DataFrame,
        "Polars": polars.DataFrame,
    }
    with tempfile.TemporaryDirectory() as folder:
        c_host, data = Path(folder, "hosts"), Path(folder, "data")
        flags = [f"-I{ROOT}/engine/capi/include", f"-L{BUILT}", f"-Wl,-rpath,{BUILT}", "-lnoisyn_capi"]
        subprocess.run(["cc", "-O2", str(Path(__file__).with_suffix(".c")), *flags, "-o", str(c_host)], check=True)
        print("| Task | Host | `learn`, ms | `predict`, ms |\n|---|---|---|---|")
        for task, (x, y, repeats) in tasks().items():
            data.write_bytes(x.tobytes() + y.tobytes())
            results = {
                "Rust": in_process(BUILT / "examples/hosts", data, repeats),
                "C": in_process(c_host, data, repeats),
            }
            results |= {f"Python, {kind}": in_python(convert, x, y, repeats) for kind, convert in kinds.items()}
            assert len({program for *_, program in results.values()}) == 1, results
            for host, (learning, predicting, _) in results.items():
                print(f"| {task} | {host} | {1000 * learning:.2f} | {1000 * predicting:.2f} |")


if __name__ == "__main__":
    main()
