//! Works out how a column spells dates.

use std::cmp::Ordering;
use std::str::FromStr;

use indexmap::IndexSet;
use jiff::fmt::strtime::BrokenDownTime;

use super::{Dates, Months, offset, parse_as, plain};
use crate::notation::commonest;
use crate::{Error, Result};

#[rustfmt::skip]
const UNAMBIGUOUS: &[&str] = &[
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y. %m. %d.", "%Y年%m月%d日", "%G-W%V-%u", "%GW%V%u",
];
/// Those with the name of a day are also tried with long names.
#[rustfmt::skip]
const WITH_NAMES: &[&str] = &[
    "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d-%b-%y", "%d %b %y", "%d/%b/%Y", "%d/%b/%y", "%b %d %Y", "%d. %b %Y",
    "%d. %b %y", "%d of %b %Y", "%d de %b de %Y", "%d %b %Y г.", "%d %b %Y р.", "%a, %b %d, %Y", "%a, %d %b %Y",
    "%a %b %d %H:%M:%S UTC %Y", "%a %b %d %H:%M:%S %Y",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
#[rustfmt::skip]
const TIMES: [&str; 11] = [
    "", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M", " %I:%M %p", " %I:%M:%S %p", ", %I:%M:%S %p",
    ", %H:%M:%S", ":%H:%M:%S", " %I.%M.%S%.6f %p",
];
/// The cells that a format must fit one of, before it is tried on all.
const FEW: usize = 16;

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

/// The spelling of most of these cells. If the column leaves day and month open, the error is a cell that shows it.
pub(in crate::notation) fn infer<'a>(
    cells: &[&str],
    column: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Result<Option<Dates>, &'a str> {
    let times: Vec<_> = cells.iter().map(|cell| offset::split(cell).0).collect();
    let (format, months) = match named(&times) {
        Some(found) => found,
        None => match numeric(&times, column.map(|cell| offset::split(cell.trim()).0), order)? {
            Some(format) => (format, None),
            None => return Ok(None),
        },
    };
    // Any other offset may change with the season, so a prediction cannot be given one.
    let is_utc = !cells.iter().any(|cell| offset::is_local(cell));
    let utc = commonest(cells.iter().map(|cell| offset::split(cell).1)).filter(|_| is_utc).unwrap_or_default().0;

    // Reading passes over spaces, leading zeros and ordinals, so writing tells whether the column has them.
    let spaced = [format.replace("%d.%m.", "%d. %m. "), format.replace("%d %b %", "%d%b%"), format];
    let unpadded = |format: String| {
        let days = [format.replace("%d", "%-d").replace("%m", "%-m"), format.replace("%d", "%-d"), format];
        days.into_iter().flat_map(|format| [format.replace("%I", "%-I").replace(" %H", " %-H"), format])
    };
    let spellings = |format: String| {
        let spelling = Dates { format: format + utc, months: months.clone(), ..Dates::default() };
        [Some("TH"), Some("th"), None].map(|ordinal| Dates { ordinal: ordinal.map(String::from), ..spelling.clone() })
    };
    // The plainest format comes last, and so wins a tie.
    let formats: IndexSet<_, foldhash::fast::FixedState> = spaced.into_iter().flat_map(unpadded).rev().collect();
    let mut spellings: Vec<_> = formats.into_iter().rev().flat_map(spellings).collect();
    let has_ordinals = times.iter().take(FEW).any(|time| plain(time).is_some());
    spellings.retain(|spelling| has_ordinals || spelling.ordinal.is_none());
    let read: Vec<_> = times.iter().filter_map(|&cell| Some((cell, spellings.last()?.read(cell)?))).collect();
    let written = |dates: &Dates| {
        let is_written = |&&(cell, time): &&(&str, _)| {
            dates.write(time).is_some_and(|it| offset::split(&it).0.split(' ').eq(cell.split(char::is_whitespace)))
        };
        read.iter().filter(is_written).count()
    };
    Ok(spellings.into_iter().max_by_key(written))
}

/// The format of cells that name their months.
fn named(cells: &[&str]) -> Option<(String, Option<Months>)> {
    if let Some(months) = Months::infer(cells) {
        let translated: Vec<_> = cells.iter().map(|cell| months.translate(cell).unwrap_or_default()).collect();
        let format = likeliest(WITH_NAMES, &Vec::from_iter(translated.iter().map(String::as_str)))?;
        return Some(match months.standard() {
            Some(directive) => (format.replace("%b", directive), None),
            None => (format, Some(months)),
        });
    }
    // A day's name comes first.
    let with_days = WITH_NAMES.iter().filter(|format| format.starts_with("%a"));
    let formats: Vec<_> = with_days.flat_map(|&it| [it.into(), it.replace("%a", "%A").replace("%b", "%B")]).collect();
    Some((likeliest(&Vec::from_iter(formats.iter().map(String::as_str)), cells)?, None))
}

/// The format of cells that number their months.
fn numeric<'a>(
    cells: &[&str],
    mut column: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Result<Option<String>, &'a str> {
    if let Some(format) = likeliest(UNAMBIGUOUS, cells) {
        return Ok(Some(format));
    }
    Ok(match (likeliest(DAY_FIRST, cells), likeliest(MONTH_FIRST, cells), order) {
        (Some(day_first), Some(month_first), None) => {
            let count = |format: &str| column.clone().filter(|cell| parse_as(cell, format).is_some()).count();
            match count(&day_first).cmp(&count(&month_first)) {
                Ordering::Greater => Some(day_first),
                Ordering::Less => Some(month_first),
                Ordering::Equal => {
                    let differs = |cell: &&str| parse_as(cell, &day_first) != parse_as(cell, &month_first);
                    column.find(differs).map_or(Ok(Some(day_first.clone())), Err)?
                }
            }
        }
        (day_first, month_first, Some(DateOrder::MonthFirst)) => month_first.or(day_first),
        (day_first, month_first, _) => day_first.or(month_first),
    })
}

/// One of these formats of a day, with that of a time, that reads the most cells and more than half.
fn likeliest(days: &[&str], cells: &[&str]) -> Option<String> {
    let few = &cells[..cells.len().min(FEW)];
    let starts: Vec<_> = few.iter().map(|&cell| cell.into()).chain(few.iter().filter_map(|it| plain(it))).collect();
    let starts_a_cell =
        |day: &&&str| starts.iter().any(|cell: &String| BrokenDownTime::parse_prefix(day, cell).is_ok());
    let formats = days.iter().filter(starts_a_cell).flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
    let likely = formats.filter(|format| few.iter().any(|cell| parse_as(cell, format).is_some()));
    let count = |format: &str| cells.iter().filter(|cell| parse_as(cell, format).is_some()).count();
    let counted = likely.map(|format| (count(&format), format)).rev().max_by_key(|(count, _)| *count);
    counted.filter(|(count, _)| 2 * count > cells.len()).map(|(_, format)| format)
}
