"""Code completion."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native, _options

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Candidate(NamedTuple):
    """A name that may stand at the cursor, the typed letters included."""

    text: str
    probability: float


class Model:
    """A completion model. It pickles."""

    def __init__(self, native: _native.Model, language: _options.Path | None) -> None:
        self._native = native
        self._language = language

    @staticmethod
    def open(path: _options.Path, language: _options.Path | None = None) -> Model:
        """A saved model. `language` is the path of its grammar, if that is not bundled; the grammar's code runs."""
        return Model(_native.Model.open(path, language), language)

    def save(self, path: _options.Path) -> None:
        self._native.save(path)

    def evaluate(self, folder: _options.Path, **options: Unpack[_options.Evaluate]) -> dict[str, Any]:
        """Its scores on the source files under a folder, as `noisyn eval --json` prints them."""
        return dict(json.loads(self._native.evaluate(folder, _options.native(options))))

    def __bytes__(self) -> bytes:
        return self._native.to_bytes()

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (bytes(self), self._language)


def _restore(content: bytes, language: _options.Path | None) -> Model:
    return Model(_native.Model.from_bytes(content, language), language)


class Completer:
    """Asks a model, drawing also on the source files under the folder `project`, as they are now.

    It remembers the last text, so that asking again in the same file parses little.
    """

    def __init__(self, model: Model, project: _options.Path | None = None) -> None:
        self._native = _native.Completer(model._native, project)

    def complete(self, before: str, after: str = "", *, path: _options.Path = "") -> list[Candidate]:
        """Names for the cursor between two texts, the likeliest first. `path` places the file in the project."""
        return [Candidate(*found) for found in self._native.complete(path, before, after)]

    def explain(self, before: str, after: str = "", *, path: _options.Path = "") -> str | None:
        """The programs, contexts and counts behind the first candidate."""
        return self._native.explain(path, before, after)
