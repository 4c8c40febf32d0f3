//! Dates and times, as a column spells them.

use std::borrow::Cow;
use std::str::FromStr;

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::{self, BrokenDownTime};
use noisyn_core::Date;
use serde::{Deserialize, Serialize};

use super::commonest;
use super::months::Months;
use crate::{Error, Result};

/// `%dth` stands for a day with its ordinal ending.
#[rustfmt::skip]
const UNAMBIGUOUS: [&str; 34] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%y",
    "%d %b %y", "%d/%b/%Y", "%b %d %Y", "%B %d %Y", "%A, %B %d, %Y", "%a, %b %d, %Y", "%A, %d %B %Y", "%a, %d %b %Y",
    "%Y%m%d", "%Y. %m. %d.", "%Y年%m月%d日", "%G-W%V-%u", "%d. %b %Y", "%d. %B %Y", "%d. %b %y", "%d de %b de %Y",
    "%d%b%Y", "%d/%b/%y", "%dth %b %Y", "%dth %B %Y", "%b %dth, %Y", "%B %dth, %Y", "%b %dth %Y", "%B %dth %Y",
    "%d %b %Y г.",
];
const DAY_FIRST: [&str; 5] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES: [&str; 8] =
    ["", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M", " %I:%M %p", " %I:%M:%S %p", ", %I:%M:%S %p"];

/// Which comes first in a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// `dmy`: the first of February.
    DayFirst,
    /// `mdy`: the second of January.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(Error::usage("write `dmy` for the day first, or `mdy` for the month first")),
        }
    }
}

/// How a column spells dates: a `strftime` format, alone or with the names that its `%b` stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Dates {
    Standard(String),
    Named { format: String, months: Box<Months> },
}

/// A cell's date, in this spelling or else in ISO 8601. A time is the local one that the cell shows.
pub(super) fn parse(cell: &str, dates: Option<&Dates>) -> Option<Date> {
    let cell = split_offset(cell).0;
    let spelt = dates.and_then(|dates| match dates {
        Dates::Standard(format) => parse_as(cell, split_offset(format).0),
        Dates::Named { format, months } => parse_as(&months.translate(cell)?, split_offset(format).0),
    });
    spelt.or_else(|| cell.parse().ok()).map(Date::from)
}

/// A time, and the offset from UTC after it, if it has one.
fn split_offset(text: &str) -> (&str, &str) {
    let Some(clock) = text.find(':') else { return (text, "") };
    let signed = text[clock..].find(['+', '-']).map(|at| text[..clock + at].trim_end().len());
    let named = || ["Z", " UTC", " GMT"].iter().find_map(|name| text.strip_suffix(name)).map(str::len);
    let (time, offset) = text.split_at(signed.or_else(named).unwrap_or(text.len()));
    if offset.len() <= " +00:00".len() { (time, offset) } else { (text, "") }
}

/// Whether a cell has an offset from UTC that is not 0.
pub(super) fn is_local(cell: &str) -> bool {
    split_offset(cell).1.contains(|c| matches!(c, '1'..='9'))
}

/// Whether a cell is a date such as `20240517`, in a century that people write about.
pub(super) fn is_packed(cell: &str) -> bool {
    cell.len() == 8 && (cell.starts_with("19") || cell.starts_with("20")) && parse_as(cell, "%Y%m%d").is_some()
}

fn parse_as(cell: &str, format: &str) -> Option<DateTime> {
    let cell = if format.contains("dth") { with_th(cell) } else { cell.into() };
    // `%Y` takes one digit as well as four.
    strtime::parse(format, &*cell).and_then(|parts| parts.to_datetime()).ok().filter(|time| time.year() >= 1000)
}

/// A cell with `th` for the ending of its ordinal.
fn with_th(cell: &str) -> Cow<'_, str> {
    let ending = ["1st", "2nd", "3rd"].into_iter().find(|ending| cell.contains(ending));
    ending.map_or(cell.into(), |ending| cell.replace(ending, &format!("{}th", &ending[..1])).into())
}

pub(super) fn format(date: Date, dates: Option<&Dates>) -> Option<String> {
    let time = date.civil()?;
    let mut format = match dates {
        None if time.time() == Time::midnight() => Cow::from("%Y-%m-%d"),
        None => "%Y-%m-%d %H:%M:%S%.f".into(),
        Some(Dates::Standard(format)) => format.into(),
        Some(Dates::Named { format, months }) => format.replace("%b", months.name(time.month())).into(),
    };
    if let (day @ (1..=3 | 21..=23 | 31), true) = (time.day(), format.contains("dth")) {
        format = format.replace("dth", ["dst", "dnd", "drd"][day as usize % 10 - 1]).into();
    }
    strtime::format(&*format, time).ok()
}

/// The spelling of most of these cells. If the column leaves day and month open, the error is a cell that shows it.
pub(super) fn infer<'a>(
    cells: &[&str],
    column: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Result<Option<Dates>, &'a str> {
    let (months, times) = (Months::infer(cells), cells.iter().map(|cell| split_offset(cell).0));
    let translated = times.map(|time| months.as_ref().and_then(|it| it.translate(time)).map_or(time.into(), Cow::from));
    let translated: Vec<_> = translated.collect();
    let plain: Vec<_> = translated.iter().map(Cow::as_ref).collect();
    let Some(format) = reading_format(&plain, column.map(|cell| split_offset(cell.trim()).0), order)? else {
        return Ok(None);
    };
    // Any other offset may change with the season, so a prediction cannot be given one.
    let offsets = cells.iter().map(|cell| split_offset(cell).1);
    let utc = commonest(offsets).filter(|_| !cells.iter().any(|cell| is_local(cell))).unwrap_or_default().0;
    let spelling = |format: String| match &months {
        Some(months) => Dates::Named { format: format + utc, months: months.clone().into() },
        None => Dates::Standard(format + utc),
    };
    // Reading passes over spaces and leading zeros, so writing tells whether the column has them.
    let formats = [format.replace("%d.%m.", "%d. %m. "), format];
    let unpadded =
        |format: String| [format.replace("%d", "%-d").replace("%m", "%-m"), format.replace("%d", "%-d"), format];
    let written = |dates: &Dates| {
        let rewritten = |cell: &str| self::format(self::parse(cell, Some(dates))?, Some(dates));
        cells
            .iter()
            .filter(|cell| rewritten(cell).is_some_and(|it| split_offset(&it).0 == split_offset(cell).0))
            .count()
    };
    Ok(formats.into_iter().flat_map(unpadded).map(spelling).max_by_key(written))
}

/// The format that reads most of these cells.
fn reading_format<'a>(
    cells: &[&str],
    mut column: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Result<Option<String>, &'a str> {
    let starts: Vec<_> = cells.iter().take(16).map(|cell| with_th(cell)).collect();
    let best = |days: &[&str]| {
        let starts_a_cell = |day: &&&str| starts.iter().any(|cell| BrokenDownTime::parse_prefix(day, &**cell).is_ok());
        let formats = days.iter().filter(starts_a_cell).flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
        let likely = formats.filter(|format| cells.iter().take(16).any(|cell| parse_as(cell, format).is_some()));
        let count = |format: &str| cells.iter().filter(|cell| parse_as(cell, format).is_some()).count();
        let counted = likely.map(|format| (count(&format), format)).rev().max_by_key(|(count, _)| *count);
        counted.filter(|(count, _)| 2 * count > cells.len()).map(|(_, format)| format)
    };
    Ok(match (best(&UNAMBIGUOUS), best(&DAY_FIRST), best(&MONTH_FIRST), order) {
        (Some(format), ..) => Some(format),
        (_, Some(day_first), Some(month_first), None) => {
            let count = |format: &str| column.clone().filter(|cell| parse_as(cell, format).is_some()).count();
            match count(&day_first).cmp(&count(&month_first)) {
                std::cmp::Ordering::Greater => Some(day_first),
                std::cmp::Ordering::Less => Some(month_first),
                std::cmp::Ordering::Equal => {
                    let differs = |cell: &&str| parse_as(cell, &day_first) != parse_as(cell, &month_first);
                    column.find(differs).map_or(Ok(Some(day_first.clone())), Err)?
                }
            }
        }
        (_, day_first, month_first, Some(DateOrder::MonthFirst)) => month_first.or(day_first),
        (_, day_first, month_first, _) => day_first.or(month_first),
    })
}
