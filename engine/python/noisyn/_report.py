"""What learning found."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._program import Program

if TYPE_CHECKING:
    from ._engine import Engine

# The rows of each kind that a notebook shows.
_MOST_SHOWN = 20


class Outlier(NamedTuple):
    """A row that breaks the program."""

    position: int
    """Its place among the data rows, from 0, as `iloc` takes it."""
    inputs: dict[str, str]
    """The cells that the program reads."""
    expected: Any
    """What the target column holds."""
    predicted: Any
    """What the program says that it should hold."""


class Filled(NamedTuple):
    """A row whose target is blank."""

    position: int
    inputs: dict[str, str]
    predicted: Any
    alternatives: list[Any]
    """What programs nearly as good give. If there is anything, the row is ambiguous."""


class _Rendered:
    """A report in each of its forms, which is what pickles."""

    def __init__(self, native: _native.Report | _Rendered) -> None:
        self.text, self.json, self.html = str(native), native.to_json(), native.to_html()

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> str:
        return self.json

    def to_html(self) -> str:
        return self.html


class Report:
    """The rule, the rows that break it, and the blanks filled. It prints as on the command line, and it pickles."""

    def __init__(self, engine: Engine, native: _native.Report) -> None:
        self._forms: _native.Report | _Rendered = native
        self._kind = native.kind
        self.status: Literal["optimal", "best", "unexplained"] = native.status
        """`optimal` is proved. Under `unexplained` the program is only the best try, and no row is blamed."""
        program = native.program()
        self.program: Program | None = None if program is None else Program(engine, program)
        """The best program, if the search found any."""

    @cached_property
    def details(self) -> dict[str, Any]:
        """All that `noisyn learn --json` prints, such as `cost`, `front` and `unhandled`."""
        return dict(json.loads(self.to_json()))

    @property
    def summary(self) -> str:
        """The status in words, with the reason if nothing explains the data."""
        return str(self.details["summary"])

    @cached_property
    def outliers(self) -> list[Outlier]:
        """The rows that break the program."""
        return [
            Outlier(*self._place(row), self._value(row["expected"]), self._value(row["predicted"]))
            for row in self.details["outliers"]
        ]

    @cached_property
    def filled(self) -> list[Filled]:
        """The rows whose target is blank."""
        return [
            Filled(*self._place(row), self._value(row["predicted"]), list(map(self._value, row["alternatives"])))
            for row in self.details["filled"]
        ]

    def _place(self, row: dict[str, Any]) -> tuple[int, dict[str, str]]:
        return row["row"] - 1, dict(zip(self.details["inputs"], row["inputs"], strict=True))

    def _value(self, cell: str) -> Any:
        return _native.read_cell(cell, self._kind)

    def to_json(self) -> str:
        return self._forms.to_json()

    def to_html(self) -> str:
        """A web page that stands alone."""
        return self._forms.to_html()

    def __repr__(self) -> str:
        return str(self._forms).rstrip()

    def _repr_html_(self) -> str:
        inputs, target = self.details["inputs"], self.details["target"]
        rule = f"<pre>{escape(target)} = {escape(str(self.program))}</pre>" if self.program else ""
        notes = "".join(f"<p>{escape(note)}</p>" for note in [self.summary, *self.details["notes"]])
        wrong = [(row.position, *row.inputs.values(), row.expected, row.predicted) for row in self.outliers]
        blank = [
            (row.position, *row.inputs.values(), " or ".join(map(str, [row.predicted, *row.alternatives])))
            for row in self.filled
        ]
        unhandled = [(row["row"] - 1, *row["inputs"], row["reason"]) for row in self.details["unhandled"]]
        tables = [
            _table("Rows that break the rule", ["position", *inputs, target, "should be"], wrong),
            _table("Blanks filled", ["position", *inputs, target], blank),
            _table("Rows without a prediction", ["position", *inputs, "reason"], unhandled),
        ]
        return f"<div>{rule}{notes}{''.join(tables)}</div>"

    def __getstate__(self) -> dict[str, Any]:
        return {"_forms": _Rendered(self._forms), "_kind": self._kind, "status": self.status, "program": self.program}


def _table(title: str, headings: list[str], rows: Sequence[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    count = f"the first {_MOST_SHOWN} of {len(rows)}" if len(rows) > _MOST_SHOWN else len(rows)
    body = "".join(line("td", row) for row in rows[:_MOST_SHOWN])
    return f"<table><caption>{title} ({count})</caption>{line('th', headings)}{body}</table>" if rows else ""
