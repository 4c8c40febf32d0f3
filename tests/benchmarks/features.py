#!/usr/bin/env python3
"""Times every feature through every interface, on an input and on one ten times as large.

The first table is the command line. The others are those of `completion.py quick`, with the language server, and of
`hosts.py`, for Rust, C and Python. It needs what those need, and GNU time.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import records

HERE = Path(__file__).resolve().parent
# Rules over the columns of `records.py`, one for each spec that `learn` may choose.
RULES = {
    "text": "f'{city[:3].upper()}/{code[3:6]}/{last}'",
    "formula": "money(price * qty * Decimal('1.075') + score)",
    "decision": "'ship' if qty < 25 else 'freight' if member == 'yes' else 'hold'",
    "calendar": "shipped + timedelta(21)",
    "bitsyn": "f'{(int(code[-4:]) * score ^ qty) & 0xFFFF:#06x}'",
}


def write_table(spec: str, rows: int) -> None:
    """`table.csv` and `table.jsonl`, in which one row in fifty has the result of the row before."""
    rng, code, lines = random.Random(0), compile(RULES[spec], "rule", "eval"), list[dict[str, object]]()
    for row in range(rows):
        record = records.record(rng)
        result = lines[-1]["result"] if row % 50 == 49 else eval(code, vars(records) | record)
        if spec == "bitsyn":
            record = {"a": int(str(record["code"])[-4:]), "b": record["score"], "c": record["qty"]}
        lines.append(record | {"result": result})
    with open("table.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([lines[0], *(line.values() for line in lines)])
    Path("table.jsonl").write_text("".join(json.dumps(line, default=str) + "\n" for line in lines))


def write_sygus(examples: int) -> None:
    rng, word = random.Random(0), "(_ BitVec 64)"
    rules = " ".join(f"({name} S S)" for name in ["bvadd", "bvand", "bvor", "bvxor", "bvmul"])
    lines = [f"(set-logic BV) (synth-fun f ((x {word}) (y {word})) {word} ((S {word})) ((S {word} (x y {rules}))))"]
    for x, y in ((rng.getrandbits(64), rng.getrandbits(64)) for _ in range(examples)):
        lines.append(f"(constraint (= (f #x{x:016x} #x{y:016x}) #x{((x | y) * x + (x ^ y)) % 2**64:016x}))")
    Path("task.sl").write_text("\n".join([*lines, "(check-synth)"]))


def write_spec(rules: int) -> None:
    listed = ", ".join(f"(S ^ {rule}) + S" for rule in range(rules))
    Path("spec.yaml").write_text(f"version: 1\ninputs: {{x: u32}}\noutput: u32\ngrammar:\n  S: [x, {listed}]\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noisyn", type=Path, help="the binary")
    parser.add_argument("--cli-only", action="store_true")
    options = parser.parse_args()
    noisyn = str(options.noisyn.resolve())

    def run(*arguments: str) -> str:
        """The least of three times, and the peak memory."""
        times = []
        for _ in range(3):
            start = time.perf_counter()
            command = ["time", "-f", "%M", noisyn, *arguments]
            timed = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
            times.append(time.perf_counter() - start)
        return f"{1000 * min(times):.0f} ms, {int(timed.stderr.split()[-1]) / 1000:.0f} MB"

    def learn(spec: str, rows: int) -> str:
        write_table(spec, rows)
        cell = run("learn", "table.csv", "-o", "program.json", "--report", "page.html")
        report = json.loads(subprocess.check_output([noisyn, "learn", "table.csv", "--json", "-q"]))
        assert report["spec"] == spec and 0 < len(report["outliers"]) <= rows // 50, report["program"]
        return cell

    def apply(rows: int, source: str, output: str) -> str:
        write_table("text", rows)
        subprocess.run(
            [noisyn, "learn", "table.csv", "-q", "-o", "program.json"], stdout=subprocess.DEVNULL, check=True
        )
        subprocess.run(
            [noisyn, "apply", "program.json", "table.csv", "-o", "table.xlsx"], capture_output=True, check=True
        )
        return run("apply", "program.json", source, "--correct", "-o", output)

    def after(prepare: Callable[[int], None], *arguments: str) -> Callable[[int], str]:
        def measure(size: int) -> str:
            prepare(size)
            return run(*arguments)

        return measure

    def ask(confirmations: int) -> str:
        oracle = "while read x; do echo $((x & (x - 1))); done"
        return run("ask", "--oracle", oracle, "--max-errors", "1", "--confirmations", str(confirmations))

    def simplify(terms: int) -> str:
        return run("simplify", " + ".join(["((x | y) - (x & y))"] + ["(x & ~y) + (x & y) - x"] * terms))

    features: list[tuple[str, int, str, Callable[[int], str]]] = [
        *((f"learn, {spec}", rows, "rows", lambda size, spec=spec: learn(spec, size))  # type: ignore[misc]
          for spec in RULES for rows in (100, 20_000)),
        ("apply, CSV", 20_000, "rows", lambda rows: apply(rows, "table.csv", "out.csv")),
        ("apply, JSON Lines", 20_000, "rows", lambda rows: apply(rows, "table.jsonl", "out.csv")),
        ("apply, CSV to xlsx", 5_000, "rows", lambda rows: apply(rows, "table.csv", "out.xlsx")),
        ("apply, xlsx", 5_000, "rows", lambda rows: apply(rows, "table.xlsx", "out.xlsx")),
        ("sygus", 1_000, "examples", after(write_sygus, "sygus", "task.sl")),
        ("check", 30, "rules", after(write_spec, "check", "spec.yaml")),
        ("ask", 200, "confirmations", ask),
        ("simplify", 1, "terms", simplify),
    ]  # fmt: skip
    print("| Command | Input | Takes | Ten times as much takes |\n|---|---|--:|--:|")
    for title, size, unit, measure in features:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            print(f"| {title} | {size:,} {unit} | {measure(size)} | {measure(10 * size)} |", flush=True)
    for script in [] if options.cli_only else [["completion.py", "quick", "--noisyn", noisyn], ["hosts.py"]]:
        print(flush=True)
        subprocess.run([sys.executable, HERE / script[0], *script[1:]], check=True)


if __name__ == "__main__":
    main()
