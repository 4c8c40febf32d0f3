#!/usr/bin/env python3
"""Times each feature through Rust, C and Python, on an input and on one ten times as large, and prints one table.

It needs the Python package, and `cargo build --release --workspace --lib --example hosts`.

The Rust and C hosts run as `hosts FEATURE SIZE SECONDS`, in a folder with the inputs. Each repeats the work
for that long, and prints the median time and the result. All hosts must give the same result.
"""

import argparse
import contextlib
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import noisyn
import numpy
import pandas
import polars

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "release"
# Each feature's title, what its size counts, and the sizes.
FEATURES = {
    "learn": ("learn", "rows", [5, 50, 100_000, 1_000_000]),
    "ask": ("ask", "confirmations", [12, 120]),
    "predict": ("apply, in memory", "rows", [100_000, 1_000_000]),
    "apply": ("apply, file to file", "rows", [100_000, 1_000_000]),
    "save": ("save and load", "terms", [5, 50]),
    "export": ("export", "terms", [5, 50]),
    "train": ("train", "files", [4, 40]),
    "complete": ("complete", "lines", [200, 2000]),
}
# The tables that Python starts from. Features that take none are timed under the first.
TABLES: dict[str, Callable[[Any], object]] = {
    "Python": lambda columns: numpy.rec.fromarrays(list(columns.values()), names=list(columns)),
    "pandas": pandas.DataFrame,
    "Polars": polars.DataFrame,
    "lists": lambda columns: {name: values.tolist() for name, values in columns.items()},
}


def numbers(rows: int) -> tuple[Any, Any]:
    """The paper's five examples, or `x & (x - 1)` with one row in fifty wrong."""
    if rows == 5:
        return numpy.array([2, 5, 10, 15, -2]), numpy.array([3, 6, 11, 16, -2])
    x, wrong = numpy.random.default_rng(0).integers(0, 1 << 32, (2, rows))
    return x, numpy.where(numpy.arange(rows) % 50 == 49, wrong, x & (x - 1))


def javascript(lines: int, seed: int) -> str:
    choose = random.Random(seed).randrange
    uses = (
        f"v{line} = o{(it := choose(40))}.open{it}({choose(999)}); o{it}.close{it % 7}();\n" for line in range(lines)
    )
    return "".join(uses)


def prepare(feature: str, size: int) -> tuple[Any, Any]:
    """Writes the inputs, and returns the two columns."""
    x, y = numbers(size if FEATURES[feature][1] == "rows" else 50)
    Path("numbers").write_bytes(x.tobytes() + y.tobytes())
    polars.DataFrame({"x": x, "y": y}).write_csv("data.csv")
    if FEATURES[feature][1] == "terms":
        # With no time to search, the expression comes back as a program.
        expression = " + ".join(f"(x ^ {term}) * (y >> {term})" for term in range(size))
        program = noisyn.simplify(expression, timeout=1e-6).program
    else:
        program = noisyn.learn(dict(zip("xy", numbers(50), strict=True))).program
    program.save("program.json")
    if feature in ("train", "complete"):
        Path("corpus").mkdir()
        for file in range(size if feature == "train" else 4):
            Path(f"corpus/{file}.js").write_text(javascript(20, file))
    if feature == "complete":
        noisyn.train("corpus", "javascript").save("js.model")
        Path("before.js").write_text(javascript(size, -1) + "o3.")
    return x, y


def python_work(feature: str, size: int, table: Callable[[Any], object], x: Any, y: Any) -> Callable[[], object]:
    program = noisyn.load("program.json")
    if feature == "learn":
        data = table({"x": x, "y": y})
        return lambda: noisyn.learn(data).program
    if feature == "predict":
        data = table({"x": x})
        return lambda: program.predict(data)[0]
    if feature == "complete":
        model, before = noisyn.Model.open("js.model"), Path("before.js").read_text()
        return lambda: noisyn.Completer(model).complete(before)[0].text
    return {
        "ask": lambda: noisyn.ask(lambda x: x & (x - 1), confirmations=size).program,
        "apply": lambda: program.apply("data.csv", "out.csv").broken,
        "save": lambda: program.save("copy.json") or noisyn.load("copy.json"),
        "export": partial(program.export, "c"),
        "train": lambda: noisyn.train("corpus", "javascript").save("js.model") or Path("js.model").stat().st_size,
    }[feature]


def measure(seconds: float, work: Callable[[], object]) -> tuple[float, str]:
    start, times = time.perf_counter(), []
    while not times or time.perf_counter() - start < seconds:
        before = time.perf_counter()
        result = str(work())
        times.append(time.perf_counter() - before)
    return statistics.median_high(times), result.strip()


def row(feature: str, size: int, seconds: float, hosts: list[Path]) -> str:
    (title, unit, _), columns, results = FEATURES[feature], prepare(feature, size), []
    for host in hosts:
        median, result = subprocess.check_output([host, feature, str(size), str(seconds)], text=True).split(" ", 1)
        results.append((float(median), result.strip()))
    for table in list(TABLES.values())[: None if feature in ("learn", "predict") else 1]:
        results.append(measure(seconds, python_work(feature, size, table, *columns)))
    assert len({result for _, result in results}) == 1, results
    cells = [f"{1000 * median:.{2 if median < 0.01 else 1}f}" for median, _ in results]
    return "| " + " | ".join([title, f"{size:,} {unit}", *cells, *[""] * (2 + len(TABLES) - len(cells))]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help=f"of {', '.join(FEATURES)}; by default all")
    parser.add_argument("--seconds", type=float, default=0.8, help="for how long each cell repeats")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        hosts = [BUILT / "examples/hosts", Path(scratch, "hosts")]
        flags = [f"-I{ROOT}/engine/capi/include", f"-L{BUILT}", f"-Wl,-rpath,{BUILT}", "-lnoisyn_capi"]
        subprocess.run(["cc", "-O2", ROOT / "tests/benchmarks/hosts.c", *flags, "-o", hosts[1]], check=True)
        print(f"| Milliseconds to | Input | Rust | C | {' | '.join(TABLES)} |\n|---|---|{'--:|' * (2 + len(TABLES))}")
        for feature in arguments.features or FEATURES:
            for size in FEATURES[feature][2]:
                with contextlib.chdir(tempfile.mkdtemp(dir=scratch)):
                    print(row(feature, size, arguments.seconds, hosts), flush=True)


if __name__ == "__main__":
    main()
