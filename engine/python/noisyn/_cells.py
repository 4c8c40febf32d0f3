"""The less common values, for the native module."""

import json
import numbers
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any


def plain(value: Any) -> tuple[object, str | None]:
    """A value as `None`, a `str`, a `bool`, an `int` or a `float`, with its own kind if that is another."""
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None, None
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.datetime64) and not isinstance(value.item(), date):
            return value.astype("datetime64[us]").item(), None
        if isinstance(value, numpy.floating):
            return float(str(value)), None
        if isinstance(value, numpy.generic) and not isinstance(value, numpy.timedelta64):
            return value.item(), None
    if isinstance(value, Enum):
        return value.value, None
    if isinstance(value, str):
        return str.__str__(value), None
    if isinstance(value, Decimal):
        return (None, None) if value.is_nan() else (f"{value:f}", "Decimal")
    if isinstance(value, numbers.Real):
        return (int(value) if isinstance(value, numbers.Integral) else float(value)), None
    if isinstance(value, datetime | time):
        clock = value.replace(tzinfo=None).isoformat().replace("T", " ")
        return (clock.rstrip("0") if "." in clock else clock), "datetime" if isinstance(value, datetime) else "str"
    if isinstance(value, date):
        return value.isoformat(), "date"
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")), "list"
    raise TypeError(f"noisyn takes text, numbers, Booleans, dates and lists of text, not {type(value).__name__}")


def moment(milliseconds: int, is_day: bool) -> date:
    """The time that is this long after the start of 1970."""
    then = datetime(1970, 1, 1) + timedelta(milliseconds=milliseconds)
    return then.date() if is_day else then
