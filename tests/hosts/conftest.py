"""The tests here use the installed Python package, and what `cargo build --release --workspace` made."""

import os
from importlib.metadata import distribution
from pathlib import Path

import pytest
from support import BUILT, FIXTURES, ROOT, compile_plugin, run

# The Z3 of tests/requirements.txt, for this process and all that it starts.
os.environ.setdefault("NOISYN_Z3", str(distribution("z3-solver").locate_file("z3/lib/libz3.so")))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILT}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(scope="session")
def c_plugin(tmp_path_factory) -> Path:
    return compile_plugin(ROOT / "plugins/example-c/example.c", tmp_path_factory.mktemp("plugin") / "libexample.so")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory) -> Path:
    """Where the C library is installed."""
    folder = tmp_path_factory.mktemp("prefix")
    run(ROOT / "engine/capi/install", folder, BUILT)
    return folder


@pytest.fixture(scope="session")
def old_plugin(tmp_path_factory) -> Path:
    """A plugin that was written, and is built, against the first ABI."""
    return compile_plugin(FIXTURES / "abi-1/plugin.c", tmp_path_factory.mktemp("old") / "libold.so")
