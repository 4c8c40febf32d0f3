"""The options of each call. They have the command line's names, and the engine checks them."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]
Listener = Callable[[str], object]
Pairs = list[tuple[str, str]]


class Search(TypedDict, total=False):
    timeout: float | None
    memory: int | str | None
    threads: int | None
    seed: int | None
    progress: Listener | None


class Reading(TypedDict, total=False):
    sheet: str | None
    header: int | None
    separator: str | None
    encoding: str | None
    decimal_comma: bool | None
    dates: Literal["dmy", "mdy"] | None


class Learn(Search, Reading, total=False):
    spec: Path | None
    inputs: Sequence[str] | None
    generator: str | None
    sampler: str | None
    lambda_: float | Literal["auto", "cv"] | None
    max_errors: int | None
    programs: int | None


class Ask(Learn, total=False):
    type: str | None
    answers: Path | None
    confirmations: int | None
    max_questions: int | None


class Apply(Search, Reading, total=False):
    fill: bool
    correct: bool


class Sygus(Search, total=False):
    noisy: bool
    generator: str | None


class Simplify(Search, total=False):
    type: str | None
    spec: Path | None
    generator: str | None


class Train(Search, total=False):
    spec: Path | None
    program: Sequence[str] | None
    profile: Path | None
    targets: Path | None
    extension: str | None


class Evaluate(Search, total=False):
    project: bool
    queries: int | None
    receiver: str | None


def native(options: Mapping[str, Any], **more: object) -> tuple[Pairs, Listener | None]:
    """Each option as text, a list as one pair for each item, and the listener."""
    pairs: Pairs = []
    for name, value in {**more, **options}.items():
        if value is not None and name != "progress":
            is_list = not isinstance(value, str) and hasattr(value, "__iter__")
            pairs += [(name.rstrip("_"), text(item)) for item in (value if is_list else [value])]
    return pairs, options.get("progress")


def text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.path.abspath(value))
    return str(value).lower() if isinstance(value, bool) else str(value)
