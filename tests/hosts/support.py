"""Runs commands, and the pages of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = Path(__file__).with_name("fixtures")
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
BUILT = TARGET / "release"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]

INCREMENT = {"x": [2, 5, 10, 15, -2], "y": [3, 6, 11, 16, -2]}
SYGUS = """(set-logic BV) (synth-fun f ((x (_ BitVec 8))) (_ BitVec 8) ((S (_ BitVec 8)))
    ((S (_ BitVec 8) (x (bvnot S))))) (constraint (= (f #x01) #xfe)) (check-synth)"""
# For the domain of fixtures/abi-1.
THREE = "{ version: 1, inputs: { x: u8 }, output: u8, grammar: { S: [x, swap(S)] }, domain: three, lambda: 0.01 }"


def run(*command, code=0, **options) -> str:
    """What a command prints on both streams. It must exit with `code`."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == code, f"{command} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def compile_plugin(source: Path, library: Path, *flags: str) -> Path:
    run("cc", "-std=c99", *STRICT, *flags, "-shared", "-fPIC", f"-I{ROOT}/engine/plugin/include", source, "-o", library)
    return library


def write_csv(name: str, columns: dict) -> str:
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return name


def follow(page: str, folder: Path) -> None:
    """Does in `folder` what a page of the manual says.

    A block after a line that ends in "`NAME`:" is added to that file. The commands of a `console` block must print
    what it shows, where `…` stands for any text. The other `python` blocks run as one script. `../noisyn` is this
    checkout. `sh` blocks install things, and `tests/install` runs their like.
    """
    parts, script = (ROOT / page).read_text().replace("../noisyn", str(ROOT)).split("```"), ""
    for before, fenced in zip(parts[::2], parts[1::2], strict=False):
        language, block = fenced.split("\n", 1)
        if named := re.search(r"`([\w/-]+\.\w+)`:\s*$", before):
            path = folder / named[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(path.read_text() + "\n" + block if path.exists() else block)
        elif language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, shown = step.split("\n", 1)
                printed = run("sh", "-c", command, cwd=folder)
                pattern = ".*".join(re.escape(part.strip()) for part in shown.split("…"))
                assert re.search(pattern, printed, re.DOTALL), f"`{command}` printed\n{printed}"
        elif language == "python":
            script += block
        else:
            assert language == "sh", f"nothing runs this block:\n{block}"
    if script:
        (folder / "page.py").write_text(script)
        run(sys.executable, "page.py", cwd=folder)


def write_corpus(folder: Path) -> Path:
    """JavaScript in which `stop` follows `start`, and `close` follows `open`."""
    folder.mkdir()
    for number in range(20):
        (folder / f"door{number}.js").write_text(f"f({number}); door.open(); door.close();")
        (folder / f"pump{number}.js").write_text(f"f({number}); pump.start(); pump.stop();")
    return folder
