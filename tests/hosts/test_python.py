"""The Python package: results, callbacks, threads and the command."""

import json
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import noisyn
import pytest
from support import INCREMENT, follow, run, write_csv

SPEC = "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, 1, S + S, gray(S)] } }"
# A search that only its caller can end.
ENDLESS = """
version: 1
grammar: { S: [input, 1, S + S] }
stop: time
sampler: fixed
generator: { name: genetic, evaluations: 200 }
"""
WIDE = {"x": list(range(5000)), "y": [x * x * 7919 % 10007 for x in range(5000)]}


def gray(x):
    return x ^ (x >> 1)


CODES = {"x": list(range(30)), "y": [99 if x == 7 else gray(x + 1) for x in range(30)]}


class Boom(Exception):
    pass


def boom(*_):
    raise Boom(42)


def test_the_papers_example():
    report = noisyn.learn(INCREMENT)
    assert (str(report.program), report.outliers) == ("x + 1", [noisyn.Outlier(4, {"x": "-2"}, -2, -1)])
    assert report.program(41) == report.program(x=41, other="ignored") == report.program("41") == 42
    assert "y = x + 1" in str(report) and report.details["size"] == 3


def test_a_report_and_its_program_pickle():
    report = noisyn.learn({"n": [1, 2, 3, 4, 5, 6], "hex": ["0x02", "0x04", "0x06", "0x08", "0x0a", None]})
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.program, copy.filled, str(copy), copy.status) == (
        report.program,
        report.filled,
        str(report),
        report.status,
    )
    assert copy.program(8) == "0x10"
    assert pickle.loads(pickle.dumps(copy)).to_html() == report.to_html()


def test_a_notebook_shows_cells_as_text():
    names = [f"<b>{letter}&name" for letter in "abcdefghij"]
    html = noisyn.learn({"<i>": names, "out": [*names[:9], "<script>"]})._repr_html_()
    assert "<td>&lt;script&gt;</td>" in html and "<b>" not in html and "<i>" not in html


def test_files_go_between_python_and_the_command_line():
    noisyn.learn(INCREMENT).program.save("program.json")
    applied = noisyn.load(Path("program.json")).apply(write_csv("data.csv", INCREMENT), "out.csv", correct=True)
    assert applied == noisyn.Applied(rows=5, broken=1, unhandled=0)
    assert Path("out.csv").read_text().endswith("-2,-1,-1\n")
    assert run("noisyn", "export", "program.json", "--to=c") == noisyn.load("program.json").export("c")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: noisyn.learn(INCREMENT, "z"), noisyn.DataError, "no column `z`"),
        (lambda: noisyn.learn(INCREMENT, timout=1), noisyn.UsageError, "did you mean `timeout`"),
        (lambda: noisyn.learn(INCREMENT, threads=0), noisyn.UsageError, "from 1 to 1024"),
        (lambda: noisyn.learn(INCREMENT, spec="{ version: 1, gramar: {} }"), noisyn.SpecError, "grammar"),
        (lambda: noisyn.learn("missing.csv"), FileNotFoundError, "missing.csv"),
        (lambda: noisyn.learn({"x": [1, 2], "y": [1]}), noisyn.DataError, "has 1 rows"),
        (lambda: noisyn.learn({"x": [1, b"2"], "y": [1, 2]}), TypeError, "at index 1"),
        (lambda: noisyn.learn({"x": "ab", "y": [1, 2]}), TypeError, "a value for each row"),
        (lambda: noisyn.learn([(1, 2), (3,)]), noisyn.DataError, "index 1 has 1 values"),
        (lambda: noisyn.learn([]), noisyn.DataError, "no rows"),
        (lambda: noisyn.learn(7), TypeError, "a table is"),
        (lambda: noisyn.learn(INCREMENT).program("a"), TypeError, "`x` must be of type i64"),
        (lambda: noisyn.learn(INCREMENT).program(1, 2), TypeError, r"takes \(x\)"),
        (lambda: noisyn.Engine({"gray": gray}), noisyn.UsageError, "no signature"),
        (lambda: noisyn.Engine({"gray(u8) -> u8": str.strip}).learn(CODES, spec=SPEC), TypeError, "strip"),
        (lambda: noisyn.Engine({"gray(u8) -> u8": lambda x: None}).learn(CODES, spec=SPEC), TypeError, "of type u8"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_operator_in_python_travels_with_its_program():
    report = noisyn.Engine({"gray(u8) -> u8": gray}).learn(CODES, spec=SPEC)
    assert (str(report.program), [row.position for row in report.outliers]) == ("gray(x + 1)", [7])
    assert pickle.loads(pickle.dumps(report.program))(100) == gray(101)


def test_a_loss_sees_signed_values():
    seen = set()

    def loss(predicted, expected):
        seen.add(expected)
        return predicted != expected

    report = noisyn.learn({"x": range(-9, 9), "y": range(-8, 10)}, spec="bitsyn", loss=loss)
    assert (str(report.program), min(seen), max(seen)) == ("x + 1", -8, 9)


def test_an_oracle_runs_on_the_callers_thread_and_may_be_wrong():
    threads = []

    def oracle(x):
        threads.append(threading.current_thread())
        return 5 if len(threads) == 2 else x & (x - 1)

    report = noisyn.ask(oracle, type="u16", max_errors=1)
    assert all(report.program(x) == x & (x - 1) for x in range(0, 65536, 97))
    assert set(threads) == {threading.current_thread()} and [row.position for row in report.outliers] == [1]


@pytest.mark.parametrize(
    "call",
    [
        lambda: noisyn.Engine({"gray(u8) -> u8": boom}).learn(CODES, spec=SPEC),
        lambda: noisyn.learn(INCREMENT, loss=boom),
        lambda: noisyn.learn(WIDE, spec=ENDLESS, timeout=float("inf"), progress=boom),
        lambda: noisyn.ask(boom),
    ],
)
def test_an_exception_reaches_the_caller(call):
    with pytest.raises(Boom, match="42") as raised:
        call()
    assert raised.traceback[-1].name == "boom"


def test_a_search_releases_the_gil():
    searching, answered = threading.Event(), threading.Event()

    def progress(_):
        searching.set()
        if answered.is_set():
            raise Boom

    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(noisyn.learn, WIDE, spec=ENDLESS, timeout=float("inf"), threads=1, progress=progress)
        searching.wait(60)
        assert str(noisyn.learn(INCREMENT).program) == "x + 1" and not endless.done()
        answered.set()
        assert isinstance(endless.exception(), Boom)


def test_ctrl_c_stops_a_search():
    script = f"""if True:
        import noisyn, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def busy(predicted, expected, told=[]):
            told or told.append(print(flush=True))
            return predicted != expected
        noisyn.learn({WIDE}, spec={ENDLESS!r}, timeout=float("inf"), loss=busy, threads=1)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            child.kill()


def test_solvers():
    simplified = noisyn.simplify("(x | y) - (x & y)", type="u8")
    assert simplified.program(x=12, y=10) == 6 and "^" in str(simplified.program)


def test_the_command():
    command = [sys.executable, "-m", "noisyn", "learn", write_csv("data.csv", INCREMENT)]
    assert json.loads(run(*command, "--json", "-q"))["program"] == "x + 1"
    run(*command, "--strict", code=1)


def test_the_stub_matches_the_native_module():
    Path("allowed").write_text("noisyn._native.__all__\n")
    run(sys.executable, "-m", "mypy.stubtest", "noisyn._native", "--allowlist=allowed", "--ignore-unused-allowlist")


@pytest.mark.parametrize("page", ["python", "export"])
def test_the_manual(page):
    follow(f"docs/{page}.md", Path.cwd())
