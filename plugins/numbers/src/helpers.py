"""What exported Python calls for numbers and dates. A date is a count of milliseconds, and None is undefined."""
# The exporter copies each import on its own, so they stand apart.
# ruff: noqa: I001

import calendar

import math

import re

from datetime import datetime

from datetime import timedelta

from decimal import Decimal


def int_mod(a: int, b: int) -> int | None:
    return a % abs(b) if b else None


def int_div(a: int, b: int) -> int | None:
    return (a - a % abs(b)) // b if b else None


def finite(x: float) -> float | None:
    return x if math.isfinite(x) else None


def divide_floats(a: float, b: float) -> float | None:
    return finite(a / b) if b else None


def float_call(name: str, *operands: float) -> float | None:
    try:
        return finite(float(getattr(math, name)(*operands)))
    except (ValueError, OverflowError):
        return None


def to_decimal(value: str | float | Decimal) -> Decimal:
    return Decimal(str(value))


def divide_decimals(a: Decimal, b: Decimal) -> Decimal | None:
    return a / b if b else None


def floor_int(value: Decimal) -> int:
    return math.floor(value)


def multiple_of(value: Decimal, step: Decimal, rounding: str) -> Decimal | None:
    return (value / step).to_integral_value(rounding) * step if step > 0 else None


def round_to(value: Decimal, step: Decimal) -> Decimal | None:
    return multiple_of(value, step, "ROUND_HALF_UP")


def floor_to(value: Decimal, step: Decimal) -> Decimal | None:
    return multiple_of(value, step, "ROUND_FLOOR")


def ceil_to(value: Decimal, step: Decimal) -> Decimal | None:
    return multiple_of(value, step, "ROUND_CEILING")


def next_to(value: Decimal, step: Decimal) -> Decimal | None:
    below = floor_to(value, step)
    return None if below is None else below + step


def trunc_to(value: Decimal, step: Decimal) -> Decimal | None:
    return multiple_of(value, step, "ROUND_DOWN")


def expand_to(value: Decimal, step: Decimal) -> Decimal | None:
    return multiple_of(value, step, "ROUND_UP")


def round_places(value: Decimal, places: int) -> Decimal | None:
    return round_to(value, Decimal(1).scaleb(-min(places, 28))) if places >= -28 else None


def number(text: str) -> Decimal | None:
    found = re.fullmatch(
        r"([-+]?)[$€£¥₹]*([0-9]+(?:(?:,[0-9]{2,3})*,[0-9]{3})?(?:\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,4})?",
        text.strip(" $€£¥₹"),
    )
    value = Decimal("".join(found.groups("")).replace(",", "")) if found else None
    return value if value is not None and abs(value) < 2**96 and int(value.as_tuple().exponent) >= -28 else None


def swap_marks(text: str) -> str:
    return text.translate(str.maketrans(".,", ",."))


def comma_number(text: str) -> Decimal | None:
    return number(swap_marks(text))


def format_number(value: Decimal, picture: str) -> str | None:
    front, _, back = picture.partition(".")
    rounded = value if back.endswith("*") else round_places(value, len(back))
    if rounded is None or not re.fullmatch(r"[0#?,]*(\.[0#?*]*)?", picture):
        return None
    whole, _, fraction = f"{abs(rounded):f}".partition(".")
    whole = whole.zfill(front.count("0"))
    sizes = [len(group) for group in front.split(",")[1:] if group]
    end = len(whole)
    while sizes and (end := end - (sizes.pop() if len(sizes) > 1 else sizes[0])) > 0:
        whole = f"{whole[:end]},{whole[end:]}"
    whole = (("-" if rounded < 0 else "") + whole).rjust(len(front) if "?" in front else 0)
    fraction = fraction.rstrip("0").ljust(back.count("0"), "0").ljust(back.count("0") + back.count("?"))
    return f"{whole}.{fraction}" if fraction else whole


def format_comma_number(value: Decimal, picture: str) -> str | None:
    written = format_number(value, picture)
    return None if written is None else swap_marks(written)


MONTHS = re.split(" ", "January February March April May June July August September October November December")

WEEKDAYS = re.split(" ", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday")


def civil(date: int) -> datetime:
    return datetime(1970, 1, 1) + timedelta(milliseconds=date)


def stored(*parts: int) -> int | None:
    year, month, day, hour, minute, second = (*parts, 0, 0, 0)[:6]
    try:
        return (datetime(year, month, day, hour, minute, second) - civil(0)) // timedelta(milliseconds=1)
    except (ValueError, OverflowError):
        return None


def shifted(date: int, milliseconds: int) -> int | None:
    return date + milliseconds if -62135596800000 <= date + milliseconds < 253402300800000 else None


def parse_day(numbers: list[str], named: str, order: str) -> int | None:
    if not named and len(numbers) == 1 and len(packed := numbers[0]) == 8:
        cut = 4 if order == "ymd" else 2
        numbers = [packed[:cut], packed[cut : cut + 2], packed[cut + 2 :]]
    leads = bool(numbers) and len(numbers[0]) == 4
    if named and len(numbers) == 1 and leads:
        year, month, day = numbers[0], named, "1"
    elif named and len(numbers) == 2:
        year, day = numbers if leads or (order == "ymd" and len(numbers[1]) < 4) else numbers[::-1]
        month = named
    elif not named and len(numbers) == 3 and (leads or order in ("dmy", "mdy", "ymd")):
        year, month, day = (numbers[("ymd" if leads else order).index(field)] for field in "ymd")
    else:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
    return stored(century + int(year), int(month), int(day)) if len(year) in (2, 4) else None


def parse_date(text: str, order: str) -> int | None:
    if not re.fullmatch(r"[A-Za-z0-9 ,./:-]{1,64}", text):
        return None
    text, time = text.lower(), None
    clock = r"(?<!\d)(\d\d?)(?=:| ?[ap]m(?![a-z]))(?::(\d*)(?::(\d*)(?:\.(\d*))?)?)?(?: ?([ap])m(?![a-z]))?"
    if found := re.search(clock, text):
        hour, minute, second, fraction, half = found.groups("0")
        if not (0 < len(minute) < 3 and 0 < len(second) < 3) or (half != "0" and not 0 < int(hour) < 13):
            return None
        hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
        if (time := stored(1970, 1, 1, hours, int(minute), int(second))) is None:
            return None
        text, time = text.replace(found[0], " ", 1), time + int(f"{fraction:0<3.3}")
    months = []
    for word in re.findall("[a-z]+", text):
        names = [name for name in MONTHS + WEEKDAYS if len(word) > 2 and name.lower().startswith(word)]
        if not names and word not in ("t", "z", "st", "nd", "rd", "th", "of", "at", "utc", "gmt"):
            return None
        months += [str(MONTHS.index(name) + 1) for name in names if name in MONTHS]
    numbers = re.findall("[0-9]+", text)
    if not numbers and not months:
        return time
    day = parse_day(numbers, "".join(months), order) if len(months) < 2 else None
    return None if day is None else day + (time or 0)


def parse_clock(text: str) -> int | None:
    digits = text.zfill(len(text) + len(text) % 2)
    return stored(1970, 1, 1, *map(int, re.findall("..", digits))) if re.fullmatch("[0-9]{1,6}", text) else None


def format_date(date: int, layout: str) -> str | None:
    time = civil(date)
    month, weekday, half = MONTHS[time.month - 1], WEEKDAYS[time.weekday()], "AM" if time.hour < 12 else "PM"
    fields = {"B": month, "b": month[:3], "A": weekday, "a": weekday[:3], "p": half, "P": half.lower()}
    fields |= {key: time.strftime(f"%{key}") for key in "mdHMSIyjV"}
    fields |= {f"-{key}": str(int(fields[key])) for key in "mdHIMj"}
    fields |= {"Y": f"{time.year:04}", "G": f"{time.isocalendar().year:04}", "q": str((time.month + 2) // 3)}
    try:
        return re.sub("%(-?.?)", lambda found: fields[found[1]], layout)
    except KeyError:
        return None


def year_of(date: int) -> int:
    return civil(date).year


def month_of(date: int) -> int:
    return civil(date).month


def day_of(date: int) -> int:
    return civil(date).day


def hour_of(date: int) -> int:
    return civil(date).hour


def minute_of(date: int) -> int:
    return civil(date).minute


def weekday_of(date: int) -> int:
    return civil(date).isoweekday()


def add_minutes(date: int, minutes: int) -> int | None:
    return shifted(date, minutes * 60000)


def add_days(date: int, days: int) -> int | None:
    return shifted(date, days * 86400000)


def add_months(date: int, months: int) -> int | None:
    time = civil(date)
    year, month = divmod(time.year * 12 + time.month - 1 + months, 12)
    day = stored(year, month + 1, min(time.day, calendar.monthrange(year % 400, month + 1)[1]))
    return None if day is None else day + date % 86400000


def period_start(date: int, minutes: int, offset: int) -> int | None:
    return shifted(date, -((date - offset * 60000) % (minutes * 60000))) if minutes > 0 else None


def period_end(date: int, minutes: int, offset: int) -> int | None:
    start = period_start(date, minutes, offset)
    return None if start is None else shifted(start, minutes * 60000)


def period_last(date: int, minutes: int, offset: int) -> int | None:
    start = period_start(date, minutes, offset)
    return None if start is None else shifted(start, minutes * 60000 - 1000)


def week_start(date: int) -> int | None:
    return period_start(date, 7 * 1440, 4 * 1440)


def month_end(date: int) -> int | None:
    time = civil(date)
    return stored(time.year, time.month, calendar.monthrange(time.year, time.month)[1])


def days_between(start: int, end: int) -> int:
    return end // 86400000 - start // 86400000


def minutes_between(start: int, end: int) -> int:
    return end // 60000 - start // 60000


def years_between(start: int, end: int) -> int:
    a, b = civil(start), civil(end)
    return b.year - a.year - ((b.month, b.day) < (a.month, a.day))
