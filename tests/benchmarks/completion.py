#!/usr/bin/env python3
"""Benchmarks of code completion. CORPUS holds the folders train and dev, each with a folder for each project."""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import statistics
import string
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FIGURE_9 = "Left PrevActor WriteAction WriteValue PrevActor WriteAction PrevLeaf WriteValue PrevLeaf WriteValue"
SECTION_7_4 = {
    "Hindle et al.": "PrevDFS WriteValue PrevDFS WriteValue",
    "Raychev et al. 2014": "Left PrevActor WriteAction WritePos PrevActor WriteAction WritePos",
    "Figure 9": FIGURE_9,
}
TOKEN = re.compile(r"""[\w$]+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|::|->|\S""")
MEMBER = re.compile(r"(?<=[\w)]\.)[a-z]\w*")
ORDER = 6


def finish(process: subprocess.Popen[bytes]) -> int:
    """Waits for a process that must succeed, and returns the most megabytes that it held."""
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, process.args
    return usage.ru_maxrss >> 10


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.noisyn: str = options.noisyn
        self.language: str = options.language
        self.train_folder: Path = options.corpus / "train"
        self.dev: Path = options.corpus / "dev"
        self.scratch = scratch
        self.model: Path = options.model or scratch / "model"

    def run(self, *words: object) -> str:
        return subprocess.check_output([self.noisyn, *map(str, words), "--quiet"], text=True)

    def measure(self, *words: object) -> tuple[float, int]:
        """The seconds and megabytes of a command."""
        start = time.perf_counter()
        megabytes = finish(subprocess.Popen([self.noisyn, *map(str, words)], stdout=subprocess.DEVNULL))
        return time.perf_counter() - start, megabytes

    def train(self, folder: Path, *words: object) -> str:
        return self.run("train", folder, "--language", self.language, "-o", self.model, *words)

    def learn(self, spec: str) -> str:
        report = self.train(self.train_folder, "--spec", spec)
        return next(line.strip() for line in report.splitlines() if line.startswith("  "))

    def evaluate(self, *words: object) -> Any:
        return json.loads(self.run("eval", self.model, self.dev, "--json", *words))

    def row(self, title: str) -> None:
        """Prints top 1, 3 and 8 for calls on `document`, for all calls and for fields."""
        scores = self.evaluate()["accuracy"]
        dom = self.evaluate("--receiver", "document")["accuracy"]["api"]
        kinds = (dom, scores["api"], scores["field"])
        print("|", title, *("| " + " / ".join(f"{kind[f'top{k}']:.1f}" for k in (1, 3, 8)) for kind in kinds), "|")

    def files(self) -> list[Path]:
        return sorted(path for path in self.train_folder.rglob("*") if path.is_file())

    def target(self, folder: str, file: Path, suffix: str = "") -> Path:
        project, *rest = file.relative_to(self.train_folder).parts
        path = self.scratch.joinpath(folder, project + suffix, *rest)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def paper(bench: Bench) -> None:
    """Section 7.4: one program, with no caches or ranker."""
    print("| Program, files | DOM | API | Field |\n|---|---|---|---|")
    for title, program in SECTION_7_4.items():
        bench.train(bench.train_folder, "--spec", "tcond-paper", "--program", program)
        bench.row(title)
    learned = bench.learn("tcond-paper")
    bench.row(f"Learned under the paper's spec: `{learned}`")


def single(bench: Bench) -> None:
    """Table 2, for one program that is learned with all instructions and the loss `miss`."""
    learned, files = bench.learn("tcond-single"), bench.files()
    bench.row(f"`{learned}`, {len(files)} files")
    for count in (len(files) // 10, len(files) // 100):
        for file in random.Random(0).sample(files, count):
            shutil.copy(file, bench.target(str(count), file))
        bench.train(bench.scratch / str(count), "--spec", "tcond-single", "--program", learned)
        bench.row(f"{count} files")


class Ngrams:
    """Counts of the names after accessors, mixed as in SLP-Core: each longer context that was seen takes half."""

    def __init__(self) -> None:
        self.counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    def add(self, tokens: list[str]) -> Ngrams:
        for at in range(ORDER, len(tokens)):
            if tokens[at - 1] in (".", "::", "->") and tokens[at].isidentifier():
                for length in range(1, ORDER):
                    self.counts[tuple(tokens[at - length : at])][tokens[at]] += 1
        return self

    def levels(self, tokens: list[str]) -> Iterator[Counter[str]]:
        contexts = (tuple(tokens[-length:]) for length in range(1, ORDER))
        return (self.counts[context] for context in contexts if context in self.counts)


def tokens_of(source: bytes, comments: re.Pattern[str]) -> list[str]:
    return [""] * ORDER + TOKEN.findall(comments.sub("", source.decode(errors="replace")))


def ngram(bench: Bench) -> None:
    """The default model beside a 6-gram with a cache of the file, on the same questions."""
    comments = re.compile(r"(?m)(?<!\S)#.*" if bench.language == "python" else r"(?m)(?<!\S)//.*|(?s:/\*\*.*?\*/)")
    if not bench.model.exists():
        print(bench.train(bench.train_folder).splitlines()[0])
    evaluation, corpus = bench.evaluate("--queries", 8000), Ngrams()
    for file in bench.files():
        corpus.add(tokens_of(file.read_bytes(), comments))
    leaders: dict[int, tuple[int, list[tuple[str, int]]]] = {}
    right: dict[str, list[bool]] = defaultdict(list)
    for answer in (answer for answer in evaluation["answers"] if answer["kind"] != "identifier"):
        tokens = tokens_of((bench.dev / answer["path"]).read_bytes()[: answer["offset"]], comments)
        scores: dict[str, float] = defaultdict(float)
        for model in (corpus, Ngrams().add(tokens)):
            levels = list(model.levels(tokens))
            for depth, names in enumerate(levels):
                if model is not corpus or id(names) not in leaders:
                    leaders[id(names)] = names.total(), names.most_common(50)
                total, common = leaders[id(names)] if model is corpus else leaders.pop(id(names))
                # A model counts by its confidence, which grows with the length of the context that it has seen.
                for name, count in common:
                    scores[name] += 0.5 ** (len(levels) - depth) * count / total
        right[answer["kind"]].append(max(scores, key=scores.__getitem__, default="") == answer["name"])
    for kind, scored in evaluation["accuracy"].items():
        peer = f", 6-gram {100 * statistics.mean(right[kind]):.1f}" if kind in right else ""
        print(f"{kind}: {scored['queries']} questions, noisyn {scored['top1']:.1f}{peer}")


def training(bench: Bench, copies: int = 1) -> None:
    """The time and memory of training with the defaults, and the model's size."""
    folder = bench.scratch / "copies" if copies > 1 else bench.train_folder
    for copy in range(copies if copies > 1 else 0):
        # Rotating the capitals gives each copy names of its own, and leaves keywords alone.
        capitals = string.ascii_uppercase.encode()
        rotation = bytes.maketrans(capitals, capitals[copy:] + capitals[:copy])
        for file in bench.files():
            bench.target("copies", file, f"-{copy}").write_bytes(file.read_bytes().translate(rotation))
    seconds, megabytes = bench.measure("train", folder, "--language", bench.language, "-o", bench.model, "--quiet")
    print(f"{seconds:.1f} s, {megabytes} MB; the model has {bench.model.stat().st_size / 1e6:.0f} MB")


def tenfold(bench: Bench) -> None:
    """As `training`, on ten copies of the corpus."""
    training(bench, 10)


class Editor:
    """An LSP client with one open file."""

    def __init__(self, bench: Bench, project: Path, file: Path) -> None:
        command = [bench.noisyn, "lsp", str(bench.model)]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.document, self.text = {"uri": file.as_uri()}, file.read_text()
        self.send("initialize", {"rootUri": project.as_uri(), "capabilities": {}}, True)
        self.send("initialized", {})
        self.send("textDocument/didOpen", {"textDocument": self.document | {"text": self.text}})
        # The project is read in the background.
        time.sleep(1.5)

    def send(self, method: str, params: object, is_request: bool = False) -> None:
        requests, replies = self.server.stdin, self.server.stdout
        assert requests and replies
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | ({"id": 1} if is_request else {}))
        requests.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        requests.flush()
        if is_request:
            assert "result" in json.loads(replies.read(int(replies.readline().split()[1]) + 2))

    def set_line(self, line: int, content: str) -> None:
        whole = {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 9999}}
        change = {"range": whole, "text": content}
        self.send("textDocument/didChange", {"textDocument": self.document, "contentChanges": [change]})

    def times(self, count: int, keeps_rest: bool) -> list[float]:
        """The seconds to delete a random member, or the rest of its line, and to complete there."""
        lines = enumerate(self.text.split("\n"))
        dots = [(number, dot) for number, line in lines for dot in MEMBER.finditer(line)]
        times = []
        for number, dot in random.Random(0).choices(dots, k=count):
            start = time.perf_counter()
            self.set_line(number, dot.string[: dot.start()] + (dot.string[dot.end() :] if keeps_rest else ""))
            position = {"line": number, "character": dot.start()}
            self.send("textDocument/completion", {"textDocument": self.document, "position": position}, True)
            times.append(time.perf_counter() - start)
            self.set_line(number, dot.string)
        return times

    def close(self) -> int:
        """Ends the server, and returns the most megabytes that it held."""
        self.send("shutdown", None, True)
        self.send("exit", None)
        return finish(self.server)


def latency(bench: Bench) -> None:
    """Opening --model, and LSP completions after an edit at random dots of the dev file nearest to 2,000 lines."""
    (bench.scratch / "a.js").write_text("a.")
    openings = [bench.measure("complete", bench.model, bench.scratch / "a.js:1:3")[0] for _ in range(20)]
    print(f"a process that opens the model and completes once: {1000 * statistics.median(openings):.1f} ms")

    dev = bench.dev.resolve()
    files = sorted(path for path in dev.rglob("*.js") if path.is_file())
    file = min(files, key=lambda path: abs(path.read_bytes().count(b"\n") - 2000))
    editor = Editor(bench, dev / file.relative_to(dev).parts[0], file)
    for title, keeps_rest in (("name missing", True), ("rest of the line missing", False)):
        times = [1000 * seconds for seconds in editor.times(500, keeps_rest)]
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        print(f"{len(editor.text.splitlines())} lines, {title}: median {median:.1f} ms, p99 {p99:.1f} ms")
    editor.close()


def made_up(seed: int, functions: int) -> str:
    """JavaScript in which each of 50 kinds of object has its own members."""
    rng, lines = random.Random(seed), []
    for number in range(functions):
        kinds = dict(zip("abc", rng.sample(range(50), 3), strict=True))
        lines.append(f"function task{seed}_{number}(input) {{")
        lines += [f"  const {name} = new Kind{kind}(input.field{rng.randrange(20)});" for name, kind in kinds.items()]
        for name in rng.choices("abc", k=5):
            lines.append(f"  if ({name}.ready) {name}.method{kinds[name]}_{rng.randrange(4)}({rng.choice('abc')});")
        lines.append("}")
    return "\n".join(lines) + "\n"


def quick(bench: Bench) -> None:
    """Train, complete and the language server on made-up code, and on ten times as much. It takes no corpus."""
    print("| Command | Input | Seconds | MB |\n|---|---|---|---|")
    for scale in (1, 10):
        project, file = bench.scratch / f"project{scale}", bench.scratch / "open.js"
        project.mkdir()
        for number in range(10 * scale):
            (project / f"{number}.js").write_text(made_up(number, 2))
        file.write_text(made_up(1000, 50 * scale))
        files, lines = f"{10 * scale} files", 500 * scale
        trained = bench.measure("train", project, "--language", "javascript", "-o", bench.model, "--quiet")
        completing = bench.measure("complete", bench.model, f"{file}:{lines - 1}:9", "--project", project)
        editor = Editor(bench, project, file)
        serving = statistics.median(editor.times(50, True)), editor.close()
        for command, size, (seconds, megabytes) in (
            ("train", files, trained),
            ("complete --project", f"{lines} lines, {files}", completing),
            ("lsp, an edit and a completion", f"{lines} lines, {files}", serving),
        ):
            print(f"| `{command}` | {size} | {seconds:.4f} | {megabytes} |")


def main() -> None:
    benchmarks = {run.__name__: run for run in (paper, single, ngram, training, tenfold, latency, quick)}
    parser = argparse.ArgumentParser(description=__doc__)
    summaries = " ".join(f"{name}: {run.__doc__}" for name, run in benchmarks.items())
    parser.add_argument("benchmark", choices=benchmarks, help=summaries)
    parser.add_argument("corpus", type=Path, nargs="?", default=Path("js"))
    parser.add_argument("--noisyn", default="noisyn", help="the binary")
    parser.add_argument("--language", default="javascript")
    parser.add_argument("--model", type=Path, help="where the model is kept")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[options.benchmark](Bench(options, Path(scratch)))


if __name__ == "__main__":
    main()
