"""Tables in, and columns out, for each library. None is imported unless the caller's data comes from it."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._errors import DataError
from ._options import Pairs

# What `_native.Table` takes: a name with a NumPy type and bytes, a name with values, or an Arrow stream.
Part = object


def is_from(library: str, value: object, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def native(table: object, engine: _native.Engine, options: Pairs) -> _native.Table:
    if isinstance(table, str | os.PathLike):
        return _native.Table.read(engine, table, options)
    return _native.Table(parts(table))


def parts(table: Any) -> list[Part]:
    """The columns of a table. Those without names are called x0, x1 and so on."""
    if is_from("pandas", table, "DataFrame"):
        # The index is no column, and a rule must not read it.
        return [_series(str(name), series) for name, series in table.items()]
    if is_from("polars", table, "DataFrame"):
        # Polars gives a column of nulls a buffer, which Arrow's format does not allow.
        polars = sys.modules["polars"]
        return [table.cast({polars.Null: polars.String}) if polars.Null in table.dtypes else table]
    if hasattr(table, "__arrow_c_stream__"):
        return [table]
    if isinstance(table, Mapping):
        return [column(str(name), values) for name, values in table.items()]
    if is_from("numpy", table, "ndarray"):
        if table.dtype.names:
            return [column(name, table[name]) for name in table.dtype.names]
        if table.ndim != 2:
            raise DataError(f"a table has rows and columns, but this array has the shape {table.shape}")
        return [column(f"x{index}", values) for index, values in enumerate(table.T)]
    if isinstance(table, Iterable) and not isinstance(table, bytes):
        return _rows(list(table))
    raise TypeError(
        f"a table is a path, a dict of columns, a list of rows, an array or a data frame, not {table!r:.80}"
    )


def column(name: str, values: Any) -> Part:
    if is_from("pandas", values, "Series"):
        return _series(name, values)
    if is_from("polars", values, "Series"):
        return parts(values.to_frame(name))[0]
    if is_from("pyarrow", values, "Array", "ChunkedArray"):
        return sys.modules["pyarrow"].table({name: values})
    if is_from("numpy", values, "ndarray"):
        single = "float32" if values.itemsize <= 4 else "float64"
        wide = {"i": "int64", "u": "uint64", "f": single}.get(values.dtype.kind)
        if wide and values.ndim == 1 and not hasattr(values, "mask"):
            return name, wide, values.astype(wide, copy=False).tobytes()
        return name, values if values.dtype.kind in "Mm" else values.tolist()
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise TypeError(f"column {name!r} must be a sequence with a value for each row, not {values!r:.80}")
    return name, values


def _series(name: str, series: Any) -> Part:
    try:
        import pyarrow

        return pyarrow.table([pyarrow.array(series)], [name])
    except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        # pandas needs pyarrow for this, and Arrow has no type for a column of mixed values, as noisy data has them.
        return column(name, series.to_numpy(None if isinstance(series.dtype, sys.modules["numpy"].dtype) else object))


def _rows(rows: list[Any]) -> list[Part]:
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return [(str(name), [row.get(name) for row in rows]) for name in names]
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes | Mapping) or not hasattr(row, "__len__"):
            raise TypeError(f"the rows must be all dicts or all sequences, but the one at index {index} is {row!r:.80}")
        if len(row) != len(rows[0]):
            raise DataError(f"the row at index {index} has {len(row)} values, but the first has {len(rows[0])}")
    return [(f"x{index}", values) for index, values in enumerate(zip(*rows, strict=True))]


def array(predictions: _native.Predictions) -> Any:
    """Predictions as a NumPy array: of numbers if every row has one, and otherwise of objects."""
    import numpy

    if numbers := predictions.numbers():
        return numpy.frombuffer(numbers[1], numbers[0])
    return numpy.fromiter(predictions.to_list(), object)


def like(table: Any, name: str, predictions: _native.Predictions) -> Any:
    """Predictions as a column of the library that a table comes from."""
    simple = predictions if predictions.is_arrow else None
    if is_from("pandas", table, "DataFrame"):
        pandas, pyarrow = sys.modules["pandas"], sys.modules.get("pyarrow")
        if predictions.is_text and pyarrow:
            values = pyarrow.array(predictions).to_pandas().array
        else:
            values = array(predictions)
            values = pandas.array(values) if values.dtype == object else values
        return pandas.Series(values, index=table.index, name=name, copy=False)
    if is_from("polars", table, "DataFrame"):
        return sys.modules["polars"].Series(name, simple or predictions.to_list(), strict=False)
    if is_from("pyarrow", table, "Table", "RecordBatch", "RecordBatchReader"):
        return sys.modules["pyarrow"].array(simple or predictions.to_list())
    return array(predictions) if is_from("numpy", table, "ndarray") else predictions.to_list()
