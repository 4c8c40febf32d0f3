//! Dates and times: reading, writing, parts, periods and differences. There are no time zones.

use jiff::ToSpan;
use noisyn_plugin::Type::{self, Int, Text};
use noisyn_plugin::{Date, Definition, kernel};

use crate::calendar::{format, format_of, parse, parse_clock};

const DATE: Type = Type::Date;
const SECOND: i128 = 1000;
const MINUTE: i128 = 60 * SECOND;
const DAY: i128 = 24 * 60 * MINUTE;

macro_rules! part {
    ($name:literal, $summary:literal, |$time:ident| $part:expr) => {
        Definition::new($name, &[DATE], Int, kernel!(|date: Date| date.civil().map(|$time| i128::from($part))?))
            .about($summary)
            .code(concat!($name, "_of({0})"), concat!($name, "_of({0})"), concat!($name, "_of({0})"))
    };
}

macro_rules! period {
    ($name:literal, $summary:literal, |$minutes:pat_param| $shift:expr) => {
        Definition::new(
            $name,
            &[DATE, Int, Int],
            DATE,
            kernel!(|date: Date, minutes: i128, offset: i128| {
                let $minutes = minutes;
                shifted(period_start(date, minutes, offset)?, $shift, SECOND)?
            }),
        )
        .about($summary)
    };
}

pub static OPERATORS: &[Definition] = &[
    Definition::new("parse_date", &[Text, Text], DATE, kernel!(|text: &str, order: &str| parse(text, order)?))
        .about("The date or time in a cell, with numbers in the order `dmy`, `mdy` or `ymd`"),
    Definition::new("parse_date", &[Text], DATE, kernel!(|text: &str| parse(text, "")?))
        .about("The date or time in a cell that starts with its year or names its month")
        .code("parse_date({0}, \"\")", "parse_date({0}, \"\")", "parse_date({0}, '')"),
    Definition::new("parse_clock", &[Text], DATE, kernel!(|text: &str| parse_clock(text)?))
        .about("The time of day in a cell such as `930`"),
    Definition::new("format_date", &[DATE, Text], Text, kernel!(|date: Date, how: &str| format(date.civil()?, how)?))
        .about("A date written after a format such as `%-d %b %Y`")
        .inverse(1, kernel!(|date: Date, wanted: &str| format_of(date.civil()?, wanted)?)),
    part!("year", "The year", |time| time.year()),
    part!("month", "The month, from 1", |time| time.month()),
    part!("day", "The day of the month", |time| time.day()),
    part!("hour", "The hour, from 0", |time| time.hour()),
    part!("minute", "The minute", |time| time.minute()),
    part!("weekday", "The day of the week, from 1 for Monday", |time| time.weekday().to_monday_one_offset()),
    Definition::new("add_minutes", &[DATE, Int], DATE, kernel!(|date: Date, n: i128| shifted(date, n, MINUTE)?))
        .about("So many minutes later"),
    Definition::new("add_days", &[DATE, Int], DATE, kernel!(|date: Date, n: i128| shifted(date, n, DAY)?))
        .about("So many days later"),
    Definition::new("add_months", &[DATE, Int], DATE, kernel!(|date: Date, n: i128| add_months(date, n)?))
        .about("So many months later, or the last day of that month if it is shorter"),
    period!("period_start", "The start of the period of so many minutes; periods are shifted by an offset", |_| 0),
    period!("period_end", "The start of the next period", |minutes| minutes.checked_mul(60)?),
    period!("period_last", "The last second of the period", |minutes| minutes.checked_mul(60)? - 1),
    Definition::new(
        "week_start",
        &[DATE],
        DATE,
        kernel!(|date: Date| period_start(date, 7 * DAY / MINUTE, 4 * DAY / MINUTE)?),
    )
    .about("The Monday that starts the week"),
    Definition::new(
        "month_end",
        &[DATE],
        DATE,
        kernel!(|date: Date| Date::from(date.civil()?.last_of_month().start_of_day())),
    )
    .about("The last day of the month"),
    Definition::new("days_between", &[DATE, DATE], Int, kernel!(|from: Date, to: Date| between(from, to, DAY)))
        .about("The midnights from the first date to the second"),
    Definition::new("minutes_between", &[DATE, DATE], Int, kernel!(|from: Date, to: Date| between(from, to, MINUTE)))
        .about("The minutes from the first time to the second"),
    Definition::new("years_between", &[DATE, DATE], Int, kernel!(|from: Date, to: Date| age(from, to)?))
        .about("The whole years from the first date to the second: an age"),
];

fn shifted(date: Date, count: i128, unit: i128) -> Option<Date> {
    let moved = Date(count.checked_mul(unit)?.checked_add(date.0.into())?.try_into().ok()?);
    moved.civil().map(|_| moved)
}

/// Periods are counted from `offset` minutes into 1970.
fn period_start(date: Date, minutes: i128, offset: i128) -> Option<Date> {
    let length = minutes.checked_mul(MINUTE).filter(|&length| length > 0)?;
    shifted(date, -i128::from(date.0).checked_sub(offset.checked_mul(MINUTE)?)?.rem_euclid(length), 1)
}

fn add_months(date: Date, months: i128) -> Option<Date> {
    let span = 0.months().try_months(i64::try_from(months).ok()?).ok()?;
    date.civil()?.checked_add(span).ok().filter(|time| time.year() > 0).map(Date::from)
}

fn between(from: Date, to: Date, unit: i128) -> i128 {
    i128::from(to.0).div_euclid(unit) - i128::from(from.0).div_euclid(unit)
}

fn age(from: Date, to: Date) -> Option<i128> {
    let (from, to) = (from.civil()?, to.civil()?);
    Some(i128::from(to.year() - from.year()) - i128::from((to.month(), to.day()) < (from.month(), from.day())))
}
