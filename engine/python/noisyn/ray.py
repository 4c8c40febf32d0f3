"""Many tasks, or one large corpus, on a Ray cluster.

Ray schedules the tasks, and runs again those whose worker dies. Each gets `threads` cores, by default one.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import ray

from . import _native, _options, _tables
from ._completion import Model
from ._engine import Engine, Simplified
from ._errors import Error, UsageError
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["learn_columns", "learn_each", "simplify_each", "train"]

# The counts that one task adds up.
_FAN_IN = 8


def learn_each(
    tables: Iterable[object],
    target: str | None = None,
    *,
    engine: Engine | None = None,
    **options: Unpack[_options.Learn],
) -> list[Report | Exception]:
    """`noisyn.learn` on each table. One that cannot be read or learned from gets its error in place of a report.

    A table may also be a `ray.ObjectRef`, or a function that loads it on the worker.
    """
    learn, shared = _remote(_learn, options), ray.put((engine or Engine(), _portable(options)))
    return list(ray.get([learn(shared, _absolute(table), target) for table in tables]))


def learn_columns(
    table: object,
    targets: Iterable[str] | None = None,
    *,
    engine: Engine | None = None,
    **options: Unpack[_options.Learn],
) -> dict[str, Report | Exception]:
    """`noisyn.learn` for each of these columns of one table, or for all."""
    learn, shared = _remote(_learn, options), ray.put((engine or Engine(), _portable(options)))
    stored = table if isinstance(table, ray.ObjectRef) else ray.put(_absolute(table))
    names = list(ray.get(_remote(_names, options)(shared, stored)) if targets is None else targets)
    return dict(zip(names, ray.get([learn(shared, stored, name) for name in names]), strict=True))


def simplify_each(
    expressions: Iterable[str], *, engine: Engine | None = None, **options: Unpack[_options.Simplify]
) -> list[Simplified | Exception]:
    """`noisyn.simplify` on each expression. A malformed one gets its error in place of a result."""
    simplify, shared = _remote(_simplify, options), ray.put((engine or Engine(), _portable(options)))
    return list(ray.get([simplify(shared, expression) for expression in expressions]))


def train(
    folder: _options.Path,
    language: _options.Path,
    *,
    shards: int | None = None,
    engine: Engine | None = None,
    **options: Unpack[_options.Train],
) -> Model:
    """`noisyn.train`, with the counting spread over `shards` tasks: by default, one for each core of the cluster.

    The model is the same as on one machine. Every machine must see the files under the same path.
    """
    if options.get("timeout") is not None:
        raise UsageError("training on Ray takes no `timeout`: a shard that is cut short would not merge exactly")
    if shards is not None and shards < 1:
        raise UsageError(f"`shards` must be at least 1, not {shards}")
    engine, language = engine or Engine(), _absolute(language)
    shared = ray.put((engine, {"language": language, **_portable(options)}))
    shards = shards or int(ray.cluster_resources().get("CPU", 1))
    # The steps before and after the counting run here, on all of this machine's cores.
    trainer, settings = _native.Trainer(engine._native), _options.native(options, language=language)
    plan, corpus, parts = trainer.plan(os.path.abspath(folder), shards, settings)
    count, merge, stored = _remote(_count, options), _remote(_merge, {}), ray.put(plan)
    counts = [count(shared, stored, part) for part in parts]
    while len(counts) > 1:
        counts = [merge(*counts[start : start + _FAN_IN]) for start in range(0, len(counts), _FAN_IN)]
    return Model(trainer.finish(plan, corpus, ray.get(counts[0]), settings), language)


_Shared = tuple[Engine, dict[str, Any]]


def _remote(function: Callable[..., object], options: Mapping[str, Any]) -> Callable[..., Any]:
    submit: Callable[..., Any] = ray.remote(num_cpus=options.get("threads") or 1)(function).remote
    return submit


def _absolute(value: Any) -> Any:
    """A worker has another working directory."""
    is_path = isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.exists(value))
    return os.path.abspath(value) if is_path else value


def _portable(options: Mapping[str, Any]) -> dict[str, Any]:
    files = {name: _absolute(options[name]) for name in ("spec", "profile", "targets") if name in options}
    return {**options, **files, "threads": options.get("threads") or 1}


def _learn(shared: _Shared, table: object, target: str | None) -> Report | Exception:
    try:
        return shared[0].learn(table() if callable(table) else table, target, **shared[1])
    except (Error, OSError) as error:
        return error


def _names(shared: _Shared, table: object) -> list[str]:
    return _tables.native(table() if callable(table) else table, shared[0]._native, _options.native(shared[1])[0]).names


def _simplify(shared: _Shared, expression: str) -> Simplified | Exception:
    try:
        return shared[0].simplify(expression, **shared[1])
    except Error as error:
        return error


def _count(shared: _Shared, plan: str, shard: str) -> bytes:
    return _native.Trainer(shared[0]._native).count(plan, shard, _options.native(shared[1]))


def _merge(*counts: bytes) -> bytes:
    return _native.Trainer.merge(counts)
