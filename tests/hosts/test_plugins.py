"""Plugins in real shared libraries, as the command line loads them."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import BUILT, FIXTURES, ROOT, TARGET, compile_plugin, follow, run, write_csv

RUST_PLUGIN = BUILT / "libnoisyn_example.so"


def learn(plugin, *options, rules="x, 1, S + S", rule=lambda x: x + 1, code=0, **more) -> str:
    Path("spec.yaml").write_text(f"{{ version: 1, inputs: {{ x: u8 }}, output: u8, grammar: {{ S: [{rules}] }} }}")
    write_csv("data.csv", {"x": range(40), "y": [200 if x == 6 else rule(x) for x in range(40)]})
    return run("noisyn", "learn", "data.csv", "--spec=spec.yaml", "-q", "--plugin", plugin, *options, code=code, **more)


def faulty(fault: str) -> Path:
    return compile_plugin(FIXTURES / "faulty.c", Path("libfaulty.so"), f"-DFAULT={fault}")


@pytest.mark.parametrize("options", [[], ["--generator=unary", "--sampler=spaced"]])
def test_the_c_example_learns(c_plugin, options):
    def reverse(x):
        return int(f"{x:08b}"[::-1], 2)

    report = json.loads(learn(c_plugin, "--json", *options, rules="x, ~S, reverse(S), -S", rule=reverse))
    assert (report["program"], [row["row"] for row in report["outliers"]]) == ("reverse(x)", [7])


def test_the_rust_example_learns():
    report = json.loads(learn(RUST_PLUGIN, "--json", "--generator=guess", "--sampler=misses"))
    assert report["program"] in ("x + 1", "1 + x")
    assert [row["row"] for row in report["outliers"]] == [7]


def test_the_examples_pass_the_check(c_plugin):
    for plugin in (c_plugin, RUST_PLUGIN):
        assert run("noisyn", "check-plugin", plugin).endswith("No fault found.\n")


@pytest.mark.parametrize("name", ["bitsyn", "samplers", "enumerate", "genetic", "text", "numbers"])
def test_a_bundled_plugin_is_sound_and_gives_the_same_result_when_loaded(name):
    # The C library has the entry point of every bundled plugin, and the file's name chooses one. `tests/install`
    # does the same with a library built from each crate alone.
    plugin = shutil.copy(BUILT / "libnoisyn_capi.so", f"libnoisyn_{name}.so")
    assert f"plugin {name}, " in run("noisyn", "check-plugin", plugin)
    data = ROOT / "dsl-specs/examples" / ("customers.csv" if name in ("text", "numbers") else "increment.csv")
    grammar = "grammar: { S: [input, 1, S + S] }"
    Path("spec.yaml").write_text(f"{{ version: 1, {grammar}, generator: {{ name: genetic, evaluations: 500 }} }}")
    command = [
        "noisyn",
        "learn",
        data,
        "--json",
        "-q",
        *(["--spec=spec.yaml"] if name == "genetic" else ["--timeout=600"]),
    ]
    assert run(*command, "--plugin", plugin) == run(*command)


def test_a_plugin_of_the_first_abi_still_works(old_plugin):
    options = ["--json", "--generator=swapping", "--sampler=four"]
    report = json.loads(learn(old_plugin, *options, rules="x, swap(S)", rule=lambda x: (x << 4 | x >> 4) & 255))
    assert (report["program"], [row["row"] for row in report["outliers"]]) == ("swap(x)", [7])
    audit = run("noisyn", "check-plugin", old_plugin)
    assert "library halves: 1 listed, 1 tried" in audit and "domain three: scored " in audit


def test_a_missing_file():
    assert "cannot open the plugin libnone.so: No such file" in learn("libnone.so", code=2)


def test_a_file_that_is_no_library():
    assert "the plugin data.csv is no shared library that this machine can load" in learn("data.csv", code=2)


def test_a_library_without_an_entry_point():
    Path("other.c").write_text("int other(void) { return 0; }\n")
    message = learn(compile_plugin(Path("other.c"), Path("libother.so")), code=2)
    assert "libother.so is not a noisyn plugin: it exports neither `noisyn_plugin` nor `other_plugin`" in message


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("VERSION", "it is built for version 999 of the plugin ABI, and this is version 1; rebuild it"),
        ("REFUSES", "cannot start the plugin libfaulty.so: the licence has run out"),
        ("SILENT", "its entry point gave no plugin"),
        ("FOREIGN_LITERAL", "the program `77` is outside the grammar"),
        ("FOREIGN_OPERATOR", "the generator `faulty` failed: node 0 of a program applies an operator outside the"),
        ("BAD_ROW", "the sampler chose row 40 of a dataset of 40 rows"),
    ],
)
def test_a_faulty_plugin_gives_a_clear_error(fault, message):
    assert message in learn(faulty(fault), "--generator=faulty", "--sampler=faulty", code=2)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("SWAPS", "it is not COMMUTATIVE: less_half("),
        ("LOW_BITS", "its low bits depend on higher ones: less_half("),
        ("INVERSE", "its inverse for operand 1 is wrong: less_half("),
        ("SHORT", "gave 1023 results for 1024 rows"),
        ("STATEFUL", "equal operands give other results"),
        ("FOREIGN_LITERAL", "the program `77` is outside the grammar"),
        ("BAD_ROW", "the sampler chose row 40"),
        ("NEGATIVE_RISK", "the risk -1, which must be 0 or more"),
        ("DRIFTING_RISK", "on the same rows"),
        ("LISTED_RISK", "the risk 1 on all rows, but 8 when they are listed"),
    ],
)
def test_the_check_finds_a_broken_promise(fault, message):
    faults = [line for line in run("noisyn", "check-plugin", faulty(fault), code=1).splitlines() if "fault: " in line]
    assert len(faults) == 1 and message in faults[0]


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """The folder that the guide leads to. It shares the workspace's builds and versions."""
    folder = tmp_path_factory.mktemp("guide")
    (folder / "target").symlink_to(TARGET)
    shutil.copy(ROOT / "Cargo.lock", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{BUILT}{os.pathsep}{os.environ['PATH']}")
        follow("docs/plugins.md", folder)
    return folder


def test_the_guide_leads_to_the_example(guide):
    assert (guide / "src/lib.rs").read_text() == (ROOT / "plugins/example-rust/src/lib.rs").read_text()


@pytest.fixture(scope="module")
def panicking(guide):
    with (guide / "Cargo.toml").open("a") as manifest:
        manifest.write(f'[[example]]\nname = "panicking"\npath = "{FIXTURES}/panicking.rs"\ncrate-type = ["cdylib"]\n')
    run("cargo", "build", "--release", "--example", "panicking", cwd=guide)
    return BUILT / "examples/libpanicking.so"


@pytest.mark.parametrize("place", ["entry", "kernel", "generator", "job", "sampler"])
def test_a_panic_is_an_error(panicking, place):
    options = [] if place == "kernel" else ["--generator=panicking", "--sampler=panicking"]
    printed = learn(panicking, *options, rules="x, same(S), S + S", code=2, env=os.environ | {"PANIC_IN": place})
    assert printed.splitlines()[-1].startswith("error: ")
    assert printed.endswith(f"a plugin panicked: gave up in {place}\n")
