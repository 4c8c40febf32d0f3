//! Dates and times, for specs that declare a column as `date`.

use std::str::FromStr;

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::{self, BrokenDownTime};

use noisyn_core::Date;

use crate::{Error, Result};

#[rustfmt::skip]
const UNAMBIGUOUS: [&str; 20] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%y",
    "%d %b %y", "%d/%b/%Y", "%b %d %Y", "%B %d %Y", "%A, %B %d, %Y", "%a, %b %d, %Y", "%A, %d %B %Y", "%a, %d %b %Y",
    "%Y%m%d", "%Y. %m. %d.", "%Y年%m月%d日",
];
const DAY_FIRST: [&str; 5] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
#[rustfmt::skip]
const TIMES: [&str; 9] = [
    "", " %H:%M:%S%.f", "T%H:%M:%S%.f", "T%H:%M:%S%.fZ", " %H:%M", "T%H:%M", " %I:%M %p", " %I:%M:%S %p",
    ", %I:%M:%S %p",
];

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

/// A cell's date, in this format or else in ISO 8601.
pub(super) fn parse(cell: &str, format: Option<&str>) -> Option<Date> {
    format.and_then(|format| parse_as(cell, format)).or_else(|| cell.parse().ok()).map(Date::from)
}

/// Whether a cell is a date such as `20240517`, in a century that people write about.
pub(super) fn is_packed(cell: &str) -> bool {
    cell.len() == 8 && (cell.starts_with("19") || cell.starts_with("20")) && parse_as(cell, "%Y%m%d").is_some()
}

fn parse_as(cell: &str, format: &str) -> Option<DateTime> {
    // `%Y` takes one digit as well as four.
    strtime::parse(format, cell).and_then(|parts| parts.to_datetime()).ok().filter(|time| time.year() >= 1000)
}

pub(super) fn format(date: Date, format: Option<&str>) -> Option<String> {
    let time = date.civil()?;
    let iso = if time.time() == Time::midnight() { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S%.f" };
    strtime::format(format.unwrap_or(iso), time).ok()
}

/// The format of most of these cells. If the column leaves day and month open, the error is a cell that shows it.
pub(super) fn infer<'a>(
    cells: &[&str],
    mut column: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Result<Option<String>, &'a str> {
    let best = |days: &[&str]| {
        let starts_a_cell =
            |day: &&&str| cells.iter().take(16).any(|cell| BrokenDownTime::parse_prefix(day, cell).is_ok());
        let formats = days.iter().filter(starts_a_cell).flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
        let likely = formats.filter(|format| cells.iter().take(16).any(|cell| parse_as(cell, format).is_some()));
        let count = |format: &str| cells.iter().filter(|cell| parse_as(cell, format).is_some()).count();
        let counted = likely.map(|format| (count(&format), format)).rev().max_by_key(|(count, _)| *count);
        counted.filter(|(count, _)| 2 * count > cells.len()).map(|(_, format)| format)
    };
    let format = match (best(&UNAMBIGUOUS), best(&DAY_FIRST), best(&MONTH_FIRST), order) {
        (Some(format), ..) | (_, Some(format), _, Some(DateOrder::DayFirst)) | (_, Some(format), None, _) => format,
        (_, _, Some(format), Some(DateOrder::MonthFirst)) | (_, None, Some(format), _) => format,
        (_, None, None, _) => return Ok(None),
        (_, Some(day_first), Some(month_first), None) => {
            let count = |format: &str| column.clone().filter(|cell| parse_as(cell.trim(), format).is_some()).count();
            match count(&day_first).cmp(&count(&month_first)) {
                std::cmp::Ordering::Greater => day_first,
                std::cmp::Ordering::Less => month_first,
                std::cmp::Ordering::Equal => {
                    let differs =
                        |cell: &&str| parse_as(cell.trim(), &day_first) != parse_as(cell.trim(), &month_first);
                    return column.find(differs).map_or(Ok(Some(day_first.clone())), Err);
                }
            }
        }
    };
    // Reading passes over spaces and leading zeros, so writing tells whether the column has them.
    let formats = [format.replace("%d.%m.", "%d. %m. "), format];
    let unpadded =
        |format: String| [format.replace("%d", "%-d").replace("%m", "%-m"), format.replace("%d", "%-d"), format];
    let written = |format: &String| {
        let is_written = |cell: &&&str| {
            self::parse(cell, Some(format)).and_then(|date| self::format(date, Some(format))).as_deref() == Some(**cell)
        };
        cells.iter().filter(is_written).count()
    };
    Ok(formats.into_iter().flat_map(unpadded).max_by_key(written))
}
