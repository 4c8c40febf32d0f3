"""The C library, as it is installed."""

import ctypes
import json
import re
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

import noisyn
import pytest
from support import BUILT, INCREMENT, ROOT, STRICT, SYGUS, THREE, follow, run, write_corpus, write_csv

HOST = ROOT / "engine/capi/examples/host.c"
HEADER = re.sub(r"//.*", "", (ROOT / "engine/capi/include/noisyn.h").read_text())
USAGE = 1


def check_host(printed: str) -> None:
    lines = printed.splitlines()
    assert lines[:4] == ["learned: x + 1", "  row 4 holds -2, and should hold -1", "on 41: 42", "on the last row: -1"]
    assert "(define-fun next " in printed
    assert "with an operator: scramble(x + 1)\n  row 7 holds 0, and should hold 41\n" in printed
    assert re.search(r"by asking: (x & \(x - 1\)|\(x - 1\) & x)\n", printed)
    assert lines[-1].startswith("data: the table has no column `z`")


def build(prefix, *sources, compiler="cc", static=False) -> str:
    shared = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lnoisyn"]
    library = [prefix / "lib/libnoisyn.a", "-lpthread", "-ldl", "-lm"] if static else shared
    run(compiler, *STRICT, f"-I{prefix}/include", *sources, *library, "-o", "host")
    return "./host"


def test_the_example_host(prefix):
    check_host(run(build(prefix, "-std=c99", HOST)))


def test_the_static_library_lives_beside_a_hosts_own_z3_and_tree_sitter(prefix):
    names = ["Z3_mk_config", "Z3_get_version", "ts_parser_new", "tree_sitter_javascript", "rust_eh_personality"]
    Path("own.c").write_text("".join(f"int {name}(void) {{ return 0; }}\n" for name in names))
    check_host(run(build(prefix, HOST, "own.c", static=True)))


@pytest.mark.parametrize("library", [["-D", "libnoisyn.so"], ["-g", "libnoisyn.a"]])
def test_it_exports_what_the_header_declares_and_only_noisyn_symbols(prefix, library):
    listed = run("nm", "--defined-only", *library, cwd=prefix / "lib")
    symbols = {line.split()[2] for line in listed.splitlines() if len(line.split()) == 3}
    assert set(re.findall(r"\b(noisyn_\w+)\(", HEADER)) <= symbols
    assert all(symbol.startswith("noisyn_") for symbol in symbols)


def test_a_host_adds_its_own_generator_and_sampler(prefix):
    Path("main.c").write_text(r"""
        #include <stdio.h>
        #include <noisyn.h>
        #include <noisyn_plugin.h>
        void noisyn_plugin(const NoisynReply *reply);
        static void add(void *engine, const void *plugin) { noisyn_engine_add_plugin(engine, plugin); }
        int main(void) {
            NoisynEngine *engine; NoisynOptions *options; NoisynTable *table; NoisynReport *report; char *text;
            if (noisyn_engine_new(&engine) || noisyn_options_new(&options)) return 1;
            noisyn_plugin(&(NoisynReply){engine, add, NULL});
            return noisyn_options_set(options, "spec", "{ version: 1, grammar: { S: [input, reverse(S), ~S] } }")
                || noisyn_options_set(options, "generator", "unary") || noisyn_options_set(options, "sampler", "spaced")
                || noisyn_table_read(engine, "data.csv", options, &table)
                || noisyn_engine_learn(engine, table, options, &report)
                || noisyn_report_format(report, "text", &text) || puts(text) < 0;
        }
    """)
    write_csv("data.csv", {"x": ["0x01", "0x03", "0x10", "0xa0"], "y": ["0x80", "0xc0", "0x08", "0x05"]})
    assert "y = reverse(x)" in run(build(prefix, "main.c", ROOT / "plugins/example-c/example.c"))


class Library:
    """The library through ctypes."""

    def __init__(self, prefix):
        self.library = ctypes.CDLL(str(prefix / "lib/libnoisyn.so"))
        self.library.noisyn_error_message.restype = c_char_p

    def attempt(self, name, *arguments) -> tuple[int, str]:
        function = getattr(self.library, f"noisyn_{name}")
        function.restype = c_void_p
        error = c_void_p(function(*arguments))
        return self.library.noisyn_error_kind(error), (self.library.noisyn_error_message(error) or b"").decode()

    def get(self, name, *arguments) -> c_void_p:
        out = c_void_p()
        assert self.attempt(name, *arguments, byref(out)) == (0, "")
        return out

    def text(self, name, *arguments) -> str:
        return ctypes.string_at(self.get(name, *arguments)).decode()


@pytest.fixture
def c(prefix):
    library = Library(prefix)
    library.engine, library.options = library.get("engine_new"), library.get("options_new")
    library.table = library.get("table_read", library.engine, write_csv("data.csv", INCREMENT).encode(), None)
    library.report = library.get("engine_learn", library.engine, library.table, None)
    library.program = library.get("report_program", library.report)
    return library


def train(c) -> None:
    options = c.get("options_new")
    c.attempt("options_set", options, b"language", b"javascript")
    c.model = c.get("engine_train", c.engine, bytes(write_corpus(Path("corpus"))), options)
    c.completer = c.get("completer_new", c.model, b"corpus")


def test_every_interface_trains_the_same(c):
    train(c)
    assert c.attempt("model_save", c.model, b"c.model") == (0, "")
    run("noisyn", "train", "corpus", "--language=javascript", "-o", "cli.model")
    assert Path("c.model").read_bytes() == Path("cli.model").read_bytes() == bytes(noisyn.train("corpus", "javascript"))
    candidates = (ctypes.POINTER(c_char_p) * 2)()
    assert c.attempt("completer_complete", c.completer, b"a.js", b"pump.start(); pump.", b"", candidates) == (0, "")
    assert candidates[0][0] == b"stop"
    assert "stop" in c.text("completer_explain", c.completer, b"a.js", b"pump.start(); pump.", b"")
    scores = c.text("model_evaluate", c.engine, c.get("model_open", b"c.model", None), b"corpus", None)
    assert scores + "\n" == run("noisyn", "eval", "cli.model", "corpus", "--json", "-q")


def test_every_null_argument_is_an_error(c):
    train(c)
    optional = {("engine_ask", "table"), ("program_export", "name"), ("engine_simplify", "is_proved")}
    optional |= {("model_open", "grammar"), ("completer_new", "project"), ("program_export", "table_name")}
    optional |= {("engine_check_plugin", "spec")}
    words = {"language": b"c", "signature": b"f(u8) -> u8", "format": b"text", "spec": b"text"}
    words |= {"cells": (c_char_p * 1)(b"1")}
    callback = ctypes.CFUNCTYPE(c_void_p)(lambda: None)
    functions = re.findall(r"NoisynError \*noisyn_(\w+)\(([^)]*)\);", HEADER)
    assert len(functions) > 25
    for function, listed in functions:
        parameters = {re.findall(r"\w+", parameter)[-1]: parameter for parameter in listed.split(",")}

        def valid(name, declared):
            if "Function" in declared or "Listener" in declared:
                return callback
            if "*" not in declared:
                return c_size_t(1)
            return getattr(c, name, None) or words.get(name) or ctypes.create_string_buffer(256)

        for null, declared in parameters.items():
            is_optional = null == "payload" or (function, null) in optional
            is_optional |= null == "options" and not function.startswith("options_")
            if not is_optional and "_t " + null not in declared:
                arguments = [None if name == null else valid(name, text) for name, text in parameters.items()]
                kind, message = c.attempt(function, *arguments)
                assert kind == USAGE and message.endswith(" is null"), (function, null, message)
    for function in re.findall(r"void (noisyn_\w+_delete)\(", HEADER):
        getattr(c.library, function)(None)


def test_an_invalid_argument_is_an_error(c):
    out = ctypes.create_string_buffer(64)
    assert c.attempt("options_set", c.options, b"target", b"\xff") == (USAGE, "`value` is not UTF-8")
    assert c.attempt("report_outlier", c.report, c_size_t(1), out) == (USAGE, "there is no outlier 1, as there are 1")
    assert c.attempt("table_cell", c.table, c_size_t(0), c_size_t(2), out)[0] == USAGE
    assert c.attempt("program_call", c.program, None, c_size_t(0), out)[0] == USAGE
    c.attempt("options_set", c.options, b"timout", b"1")
    message = "unknown option `timout`; did you mean `timeout`?"
    assert c.attempt("engine_learn", c.engine, c.table, c.options, out) == (USAGE, message)


def test_a_callbacks_message_reaches_the_caller(c):
    message = ctypes.create_string_buffer(b"no loss today")
    loss = ctypes.CFUNCTYPE(c_void_p)(lambda: ctypes.addressof(message))
    c.attempt("options_set_loss", c.options, loss, None)
    assert "no loss today" in c.attempt("engine_learn", c.engine, c.table, c.options, byref(c_void_p()))[1]


def test_a_cancelled_search_gives_a_report(c):
    c.attempt("options_cancel", c.options)
    report = c.get("engine_learn", c.engine, c.table, c.options)
    assert '"stop": "cancelled"' in c.text("report_format", report, b"json")


def test_files_and_solvers(c):
    assert c.attempt("program_save", c.program, b"program.json") == (0, "")
    program = c.get("program_load", c.engine, b"program.json")
    applied = (c_size_t * 3)()
    assert c.attempt("program_apply", c.engine, program, b"data.csv", b"out.csv", None, applied) == (0, "")
    assert list(applied) == [5, 1, 0]
    assert 'FROM "orders"' in c.text("program_export", c.engine, program, b"sql", None, b"orders")
    assert Path("out.csv").read_text().endswith("15,16,16\n-2,-2,-1\n")
    simplified = c.get("engine_simplify", c.engine, b"(x ^ y) + 2 * (x & y)", None, None)
    assert c.text("program_text", simplified) in ("x + y", "y + x")
    assert "(bvnot x)" in c.text("engine_sygus", c.engine, SYGUS.encode(), None)


def test_every_interface_lists_checks_and_solves_the_same(c, old_plugin):
    Path("task.sl").write_text(SYGUS)
    Path("three.yaml").write_text(THREE)
    outline = c.text("engine_check", c.engine, b"bitsyn")
    assert run("noisyn", "check", "bitsyn") == f"bitsyn is valid: {outline}" and outline == noisyn.check("bitsyn")
    outline = c.text("engine_check_sygus", c.engine, SYGUS.encode())
    assert run("noisyn", "check", "task.sl") == f"task.sl is valid: {outline}" and outline == noisyn.check_sygus(SYGUS)
    assert run("noisyn", "list", "text") == c.text("engine_spec", c.engine, b"text") == noisyn.spec("text")
    listed = {part["title"]: part["items"] for part in json.loads(c.text("engine_list", c.engine))}
    assert {title: [(it["name"], it["summary"]) for it in items] for title, items in listed.items()} == noisyn.listing()
    assert "javascript" in dict(noisyn.listing()["languages"])

    audit = json.loads(c.text("engine_check_plugin", c.engine, bytes(old_plugin), THREE.encode(), ctypes.c_uint64(0)))
    assert audit == noisyn.check_plugin(old_plugin, THREE)._asdict() and audit["faults"] == []
    assert c.attempt("engine_load_plugin", c.engine, bytes(old_plugin)) == (0, "")
    solved = json.loads(run("noisyn", "solve", "three.yaml", "--plugin", old_plugin, "--json", "-q"))
    assert json.loads(c.text("engine_solve", c.engine, THREE.encode(), None)) == solved
    assert noisyn.Engine(plugins=[old_plugin]).solve(Path("three.yaml"))._asdict() == solved
    assert solved["program"] == "swap(swap(x))"


@pytest.mark.parametrize(
    ("example", "spec"), [("trace", "bitsyn"), ("customers", "text"), ("orders", "formula"), ("trace", "genetic.yaml")]
)
def test_every_interface_learns_the_same(c, example, spec):
    rules = "grammar: { S: [input, constant, S + S, S & S, S ^ S] }"
    Path("genetic.yaml").write_text(f"{{ version: 1, {rules}, generator: {{ name: genetic, evaluations: 300 }} }}")
    data, options = ROOT / f"dsl-specs/examples/{example}.csv", {"spec": spec, "seed": "7", "timeout": "inf"}
    for name, value in options.items():
        c.attempt("options_set", c.options, name.encode(), value.encode())
    report = c.get("engine_learn", c.engine, c.get("table_read", c.engine, bytes(data), None), c.options)
    printed = run("noisyn", "learn", data, *(f"--{name}={value}" for name, value in options.items()), "--json", "-q")
    assert json.loads(printed)["program"]
    assert run(BUILT / "examples/learn", data, spec, "7") == printed
    assert c.text("report_format", report, b"json") == printed
    assert noisyn.learn(data, **options).to_json() == printed


def test_random_sequences_of_calls(prefix):
    never = run(sys.executable, Path(__file__).with_name("fuzz_c.py"), prefix, "1", "2000").split("never succeeded:")[1]
    # Sequences that never got a report or a program would prove little.
    assert not {"engine_learn", "engine_ask", "report_format", "program_predict"} & set(never.split())


@pytest.mark.system
def test_the_example_host_is_clean_under_valgrind(prefix):
    options = ["-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"]
    check_host(run("valgrind", *options, "--show-leak-kinds=definite,indirect", build(prefix, "-g", HOST)))


@pytest.mark.system
def test_both_headers_serve_cpp(prefix):
    check_host(run(build(prefix, "-include", "noisyn_plugin.h", "-xc++", HOST, "-xnone", compiler="c++")))


@pytest.mark.system
def test_the_manual(prefix, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"))
    follow("docs/c.md", Path.cwd())
