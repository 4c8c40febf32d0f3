"""A learned program."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native, _options, _tables

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._engine import Engine


class Applied(NamedTuple):
    """What `Program.apply` met."""

    rows: int
    broken: int
    """The rows whose target differs from the prediction."""
    unhandled: int
    """The rows that have no prediction."""


class Program:
    """A function from some columns of a table to one more. It is callable, and it pickles.

    Its values have the Python type of the column that it was learned from, and are `None` where it is undefined.
    """

    def __init__(self, engine: Engine, native: _native.Program) -> None:
        self._engine = engine
        self._native = native

    @property
    def inputs(self) -> list[str]:
        """The columns that it takes, in the order of a call's arguments."""
        return self._native.inputs

    @property
    def output(self) -> str:
        """The column that it predicts."""
        return self._native.output

    def __call__(self, /, *values: object, **named: object) -> Any:
        """Its value on one row. Names that it does not take are ignored, so `program(**row)` works."""
        rest = self.inputs[len(values) :]
        if missing := [name for name in rest if name not in named]:
            raise TypeError(f"the program takes ({', '.join(self.inputs)}), and lacks {missing[0]!r}")
        return self._native.call([*values, *(named[name] for name in rest)])

    def predict(self, table: object) -> Any:
        """Its value on each row: a column of the table's own library, or else a list."""
        predictions = self._native.predict(_tables.native(table, self._engine._native, []))
        return _tables.like(table, self.output, predictions)

    def apply(self, source: _options.Path, destination: _options.Path, **options: Unpack[_options.Apply]) -> Applied:
        """Streams the table in one file to another, with one more column, `predicted`."""
        return Applied(*self._native.apply(source, destination, _options.native(options)))

    def export(
        self,
        to: Literal["c", "rust", "python", "javascript", "sql", "smtlib"],
        *,
        name: str | None = None,
        table: str = "data",
    ) -> str:
        """Source code that stands alone. `name` is that of the function, and `table` is the one that SQL reads."""
        return self._native.export(to, name, table)

    def save(self, path: _options.Path) -> None:
        """Writes a file that every interface can load."""
        self._native.save(path)

    def to_json(self) -> str:
        """The text that `save` writes."""
        return self._native.to_json()

    def __str__(self) -> str:
        return str(self._native)

    def __repr__(self) -> str:
        return f"<Program {self.output} = {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.to_json())

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self._engine, self.to_json(), self._native.kind)


def _restore(engine: Engine, json: str, kind: str | None) -> Program:
    return Program(engine, engine._native.load_json(json, kind))
