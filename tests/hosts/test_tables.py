"""Every kind of table gives the same result, and gets its predictions back in its own kind."""

import sys
from collections import namedtuple
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import noisyn
import numpy
import pandas
import polars
import pyarrow
import pytest
from support import INCREMENT

NAMES = ["ada lovelace", "grace hopper", "alan turing", "émile baudot", "barbara liskov", "john backus", "tony hoare"]
DAYS = [date(2024, 1, 15) + timedelta(days=37 * step) for step in range(12)]
TABLES = {
    "integers": {"x": list(range(-5, 15)), "y": [0 if x == 3 else None if x == 9 else 3 * x for x in range(-5, 15)]},
    "words": {"x": [2**64 - 1 - 977 * x for x in range(20)], "y": [2**64 - 2 - 977 * x for x in range(20)]},
    "texts": {"name": NAMES, "last": ["lovelace", "hopper", "touring", "baudot", "liskov", "backus", None]},
    "floats": {"a": [0.1 * x for x in range(1, 21)], "y": [9.9 if x == 4 else 0.1 * x + 0.2 for x in range(1, 21)]},
    "booleans": {"a": [True, False] * 16, "b": [True, True, False, False] * 8, "y": [True, False, False, False] * 8},
    "decimals": {
        "a": [Decimal(x * 137).scaleb(-2) for x in range(20)],
        "y": [Decimal(x * 274).scaleb(-2) for x in range(20)],
    },
    "dates": {"text": [f"{day:%d %B %Y}" for day in DAYS], "day": DAYS},
}


def arrow(columns):
    is_wide = columns is TABLES["words"]
    return pyarrow.table(
        {name: pyarrow.array(values, pyarrow.uint64() if is_wide else None) for name, values in columns.items()}
    )


def rows(columns):
    return list(zip(*columns.values(), strict=True))


KINDS = {
    "records": (lambda columns: [dict(zip(columns, row, strict=True)) for row in rows(columns)], list),
    "named tuples": (lambda columns: list(map(namedtuple("Row", columns)._make, rows(columns))), list),
    "arrays": (lambda columns: {name: numpy.array(values) for name, values in columns.items()}, list),
    "pandas": (
        lambda columns: pandas.DataFrame(columns).convert_dtypes().rename(index=lambda at: f"r{at}"),
        pandas.Series,
    ),
    "series": (lambda columns: dict(polars.from_arrow(arrow(columns)).to_dict()), list),
    "polars": (lambda columns: polars.from_arrow(arrow(columns)), polars.Series),
    "arrow": (lambda columns: pyarrow.Table.from_batches(arrow(columns).to_batches(3)), pyarrow.Array),
}


@pytest.fixture(scope="module", params=TABLES)
def learned(request):
    return TABLES[request.param], noisyn.learn(TABLES[request.param])


def test_predictions_have_the_targets_type(learned):
    columns, report = learned
    *_, targets = columns.values()
    predicted, wrong = report.program.predict(columns), {row.position for row in report.outliers}
    assert report.status != "unexplained" and {type(value) for value in predicted} == {type(targets[0])}
    for position, (value, target) in enumerate(zip(predicted, targets, strict=True)):
        assert target is None or (value == (pytest.approx(target) if type(target) is float else target)) != (
            position in wrong
        )
    assert [report.program(**dict(zip(columns, row, strict=True))) for row in rows(columns)] == predicted


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table_gives_the_same(learned, kind):
    (columns, expected), (convert, column_type) = learned, KINDS[kind]
    table = convert(columns)
    report = noisyn.learn(table)
    assert str(report.program) == str(expected.program)
    assert [row[::2] for row in report.outliers + report.filled] == [
        row[::2] for row in expected.outliers + expected.filled
    ]
    predicted = report.program.predict(table)
    assert isinstance(predicted, column_type)
    assert (predicted.to_pylist() if kind == "arrow" else list(predicted)) == expected.program.predict(columns)
    assert kind != "pandas" or predicted.index.equals(table.index)


@pytest.mark.parametrize("dtype", ["int8", ">i4", "int64", "float32", "float64", object])
def test_an_array_has_columns_by_position(dtype):
    table = numpy.array(rows(INCREMENT), dtype)
    program = noisyn.learn(table).program
    assert (str(program), program.predict(table).tolist()) == ("x0 + 1", [3, 6, 11, 16, -1])


def test_a_frame_goes_through_arrow(monkeypatch):
    monkeypatch.setattr(noisyn._tables, "column", None)
    for frame in (pandas.DataFrame(INCREMENT), polars.DataFrame(INCREMENT)):
        assert str(noisyn.learn(frame).program) == "x + 1"


def test_a_frame_with_mixed_values_or_without_pyarrow(monkeypatch):
    frame = pandas.DataFrame({"x": range(12), "y": [*range(1, 11), "oops", pandas.NA]})
    for _ in range(2):
        report = noisyn.learn(frame)
        assert ([row[2:] for row in report.outliers], report.filled[0].predicted) == ([("oops", 11)], 12)
        monkeypatch.setitem(sys.modules, "pyarrow", None)


def cells(table):
    """The cells that noisyn reads from a table's one column."""
    return noisyn.learn({"a": NAMES, "b": NAMES}).program.predict(table).to_pylist()


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pyarrow.array(["u", None, "v", "u"]).dictionary_encode()[1:], ["", "v", "u"]),
        (pyarrow.array([None, None], pyarrow.string()).dictionary_encode(), ["", ""]),
        (
            pyarrow.array(["a text too long to lie in its view"], pyarrow.string_view()),
            ["a text too long to lie in its view"],
        ),
        (pyarrow.array([0.1, float("nan"), -0.0], pyarrow.float32()), ["0.1", "", "0"]),
        (pyarrow.array([0.1 + 0.2, 2.0**53]), ["0.3", "9007199254740992"]),
        (pyarrow.array([datetime(2024, 7, 1, 0, 30, tzinfo=ZoneInfo("Europe/Berlin"))]), ["2024-07-01 00:30:00"]),
        (pyarrow.array([datetime(1969, 12, 31, 23, 59, 59, 250_000)]), ["1969-12-31 23:59:59.25"]),
        (pyarrow.array([0], pyarrow.timestamp("s", "-03:30")), ["1969-12-31 20:30:00"]),
        (pyarrow.array([0, None], pyarrow.timestamp("ns", "UTC")), ["1970-01-01 00:00:00", ""]),
        (pyarrow.array([datetime(9999, 12, 31, 23, 59, 59)]), ["9999-12-31 23:59:59"]),
        (pyarrow.array([date.max, date.min]), ["9999-12-31", "0001-01-01"]),
        (pyarrow.array([2**31 - 1], pyarrow.date32()), ["2147483647"]),
        (pyarrow.array([time(1, 2, 3)], pyarrow.time32("s")), ["01:02:03"]),
        (pyarrow.array([time(1, 2, 3, 4000)], pyarrow.time32("ms")), ["01:02:03.004"]),
        (pyarrow.array(numpy.array([1.5], "float16")), ["1.5"]),
        (pyarrow.array([Decimal("-0.05"), None], pyarrow.decimal32(4, 2)), ["-0.05", ""]),
        (pyarrow.array([Decimal("1.50")], pyarrow.decimal256(50, 2)), ["1.50"]),
        (pyarrow.array([Decimal(1200)], pyarrow.decimal128(2, -2)), ["1200"]),
        (pyarrow.array([True, None, False, True] * 3)[9:], ["", "false", "true"]),
        (pyarrow.array(["a", "bc", None, "d"], pyarrow.large_string())[1:], ["bc", "", "d"]),
        (pyarrow.array([["x"], ["a", 'é"'], None, []])[1:], ['["a","é\\""]', "", "[]"]),
        (pyarrow.RunEndEncodedArray.from_arrays([2, 3, 5], ["u", None, "v"])[1:4], ["u", "", "v"]),
    ],
)
def test_arrow_types(column, expected):
    assert cells(pyarrow.table({"a": column})) == expected


def test_a_column_of_another_type_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match='"blob" is left blank'):
        assert str(noisyn.learn(pyarrow.table({"blob": [b"a"] * 5, **INCREMENT})).program) == "x + 1"


def test_periods_are_not_read_as_the_numbers_that_store_them():
    with pytest.warns(UserWarning, match="cannot read pandas.period"):
        noisyn.learn(pandas.DataFrame({"month": pandas.period_range("2024-01", periods=5, freq="M"), **INCREMENT}))


def test_a_row_that_is_null_as_a_whole_is_blank():
    rows = pyarrow.StructArray.from_arrays([["u", "v", "w"]], ["a"], mask=pyarrow.array([False, True, False]))
    assert noisyn.learn({"a": NAMES, "b": NAMES}).program.predict(pyarrow.chunked_array([rows[1:]])) == ["", "w"]


def test_a_streams_failure_is_an_error_and_its_memory_is_released():
    def batches():
        yield pyarrow.record_batch(INCREMENT)
        raise OSError("the disk is gone")

    schema, before = pyarrow.record_batch(INCREMENT).schema, pyarrow.total_allocated_bytes()
    with pytest.raises(noisyn.DataError, match="the disk is gone"):
        noisyn.learn(pyarrow.RecordBatchReader.from_batches(schema, batches()))
    assert pyarrow.total_allocated_bytes() <= before


def test_polars_columns_of_categories_and_nulls():
    frame = polars.DataFrame(
        {"nothing": [None] * 5, "kind": polars.Series(["a"] * 5, dtype=polars.Categorical), **INCREMENT}
    )
    assert str(noisyn.learn(frame).program) == "x + 1"
