"""An engine: the bundled plugins, and whatever the caller adds."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native, _options, _tables
from ._completion import Model
from ._program import Program
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Simplified(NamedTuple):
    """An expression's smallest known equivalent."""

    program: Program
    proved: bool
    """Whether Z3 proved that the two are equal. If not, that was only tested."""


class Solved(NamedTuple):
    """The best program in a plugin's domain."""

    program: str
    size: int
    risk: float
    cost: float
    optimal: bool
    """Whether it is proved that no program costs less."""


class Audit(NamedTuple):
    """What testing a plugin showed."""

    plugin: str
    components: list[str]
    """A line on each, with what was tried on it."""
    faults: list[str]
    """Each broken promise, with values that show it."""


class Engine:
    """A set of operators and plugins. It never changes, several threads may use it at once, and it pickles.

    `operators` maps a signature, such as `mix(u32, u32) -> u32`, to a function that gives equal results for equal
    operands. `plugins` are shared libraries, whose code runs, so they must be trusted.
    """

    def __init__(
        self, operators: Mapping[str, Callable[..., object]] | None = None, plugins: Iterable[_options.Path] = ()
    ) -> None:
        self._operators = dict(operators or {})
        self._plugins = [os.path.abspath(path) for path in ([plugins] if isinstance(plugins, str) else plugins)]
        self._native = _native.Engine()
        for path in self._plugins:
            self._native = self._native.with_plugin(path)
        for signature, function in self._operators.items():
            self._native = self._native.with_operator(signature, function)

    def __reduce__(self) -> tuple[object, ...]:
        return Engine, (self._operators, self._plugins)

    def learn(
        self,
        table: object,
        target: str | None = None,
        *,
        loss: Callable[[Any, Any], float] | None = None,
        **options: Unpack[_options.Learn],
    ) -> Report:
        """Learns the rule behind the column `target` (by default the last), finds the rows that break it, and fills
        those that are blank.

        `table` is a path, a dict of columns, a list of rows, a NumPy array, or a pandas, Polars or Arrow table.
        `loss(predicted, expected)` is the cost of one row.
        """
        settings = _options.native(options, target=target)
        data = table if isinstance(table, _native.Table) else _tables.native(table, self._native, settings[0])
        return Report(self, self._native.learn(data, loss, settings))

    def ask(
        self,
        oracle: Callable[..., object],
        table: object = None,
        target: str | None = None,
        **options: Unpack[_options.Ask],
    ) -> Report:
        """Learns by calling `oracle` on inputs where rival programs disagree. Up to `max_errors` answers may be wrong.

        The questions are the blank rows of `table`, or are made up. The oracle runs on the caller's thread. It skips
        a question by returning `None`, and ends them all by raising `EOFError`.
        """
        reading = {name: value for name, value in options.items() if name in _options.Reading.__annotations__}
        data = None if table is None else _tables.native(table, self._native, _options.native(reading)[0])
        return Report(self, self._native.ask(oracle, data, _options.native(options, target=target)))

    def sygus(self, source: str, **options: Unpack[_options.Sygus]) -> str:
        """Solves the text of a SyGuS file. The response is a `define-fun`, `infeasible` or `fail`."""
        return self._native.sygus(source, _options.native(options))

    def simplify(self, expression: str, **options: Unpack[_options.Simplify]) -> Simplified:
        """Finds a smaller expression with the same value on every input."""
        program, proved = self._native.simplify(expression, _options.native(options))
        return Simplified(Program(self, program), proved)

    def solve(self, spec: _options.Path, **options: Unpack[_options.Search]) -> Solved:
        """Runs a spec whose data and cost come from a plugin's domain."""
        return Solved(**json.loads(self._native.solve(_options.text(spec), _options.native(options))))

    def train(self, folder: _options.Path, language: _options.Path, **options: Unpack[_options.Train]) -> Model:
        """Learns a completion model from source files. `language` is a bundled name, or the path of a grammar."""
        return Model(_native.Trainer(self._native).train(folder, _options.native(options, language=language)), language)

    def load(self, path: _options.Path) -> Program:
        """A program that any interface saved."""
        return Program(self, self._native.load(path))

    def listing(self) -> dict[str, list[tuple[str, str]]]:
        """The name and summary of each of its `specs`, `plugins`, `operators` and `languages`."""
        sections = json.loads(self._native.listing())
        return {part["title"]: [(item["name"], item["summary"]) for item in part["items"]] for part in sections}

    def spec(self, name: str) -> str:
        """The YAML of a bundled spec."""
        return self._native.spec(name)

    def check(self, spec: _options.Path) -> str:
        """Checks a spec without data, and returns an outline of its grammar."""
        return self._native.check(_options.text(spec))

    def check_sygus(self, source: str) -> str:
        """Checks the text of a SyGuS file, and returns an outline of its grammar."""
        return self._native.check_sygus(source)

    def check_plugin(self, path: _options.Path, spec: _options.Path | None = None, *, seed: int = 0) -> Audit:
        """Runs and tests the plugin in a shared library. A domain is tested with `spec`, which names it."""
        return Audit(**json.loads(self._native.check_plugin(path, None if spec is None else _options.text(spec), seed)))
