//! Dates and times, as a column spells them.

mod infer;
mod months;
mod offset;

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;
use noisyn_core::Date;
use serde::{Deserialize, Deserializer, Serialize};

pub use infer::DateOrder;
pub(super) use infer::infer;
use months::Months;
pub(super) use offset::is_local;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Dates {
    /// For `strftime`.
    format: String,
    /// The names that its `%b` stands for, unless they are `strftime`'s own.
    #[serde(skip_serializing_if = "Option::is_none")]
    months: Option<Months>,
    /// `th` or `TH`, if days are ordinals.
    #[serde(skip_serializing_if = "Option::is_none")]
    ordinal: Option<String>,
    /// Whether a time with an offset is moved to UTC. Otherwise it is the local time that the cell shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) in_utc: bool,
}

impl Dates {
    /// Reads a saved spelling, which may be its format alone.
    pub(super) fn load<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Saved {
            Format(String),
            Whole(Dates),
        }
        Ok(match Saved::deserialize(deserializer)? {
            Saved::Format(format) => Self { format, ..Self::default() },
            Saved::Whole(dates) => dates,
        })
    }

    /// Settles the language of the months by other cells, as far as it is open.
    pub(super) fn narrow<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if let Some(months) = &mut self.months {
            months.narrow(cells);
        }
    }

    /// Whether some month cannot be written, since its language is open.
    pub(super) fn lacks_months(&self) -> bool {
        self.months.as_ref().is_some_and(|months| (1..=12).any(|month| months.name(month).is_none()))
    }

    /// Whether these are week dates, or have ordinals, a mark for UTC, or months that are not English.
    pub(super) fn is_foreign(&self) -> bool {
        self.format.starts_with("%G")
            || self.ordinal.is_some()
            || !offset::split(&self.format).1.is_empty()
            || self.months.as_ref().is_some_and(|months| !months.may_be_english())
    }

    fn read(&self, time: &str) -> Option<DateTime> {
        let format = offset::split(&self.format).0;
        match &self.months {
            Some(months) => parse_as(&months.translate(time)?, format),
            None => parse_as(time, format),
        }
    }

    fn write(&self, time: DateTime) -> Option<String> {
        let mut format = std::borrow::Cow::from(&self.format);
        if let Some(months) = &self.months {
            format = format.replace("%b", months.name(time.month())?).into();
        }
        if let Some(usual) = &self.ordinal {
            let ending = match time.day() {
                day @ (1..=3 | 21..=23 | 31) => ["st", "nd", "rd"][day as usize % 10 - 1],
                _ => "th",
            };
            let ending = if usual == "TH" { ending.to_uppercase() } else { ending.into() };
            format = format.replace("%d", &format!("%d{ending}")).replace("%-d", &format!("%-d{ending}")).into();
        }
        strtime::format(&*format, time).ok()
    }
}

/// A cell's date, in this spelling or else in ISO 8601.
pub(super) fn parse(cell: &str, dates: Option<&Dates>) -> Option<Date> {
    let (time, offset) = offset::split(cell);
    let local = dates.and_then(|dates| dates.read(time)).or_else(|| time.parse().ok())?;
    if dates.is_some_and(|dates| dates.in_utc) { offset::in_utc(local, offset) } else { Some(local) }.map(Date::from)
}

pub(super) fn format(date: Date, dates: Option<&Dates>) -> Option<String> {
    let time = date.civil()?;
    let iso = if time.time() == Time::midnight() { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S%.f" };
    dates.map_or_else(|| strtime::format(iso, time).ok(), |dates| dates.write(time))
}

/// Whether a cell is a date such as `20240517`, in a century that people write about.
pub(super) fn is_packed(cell: &str) -> bool {
    cell.len() == 8 && is_recent(cell) && parse_as(cell, "%Y%m%d").is_some()
}

/// Whether a cell has a year and a day, in whatever spelling.
pub(super) fn is_date_like(cell: &str) -> bool {
    cell.len() <= 48 && numbers(cell).nth(1).is_some() && numbers(cell).any(|it| it.len() == 4 && is_recent(it))
}

fn is_recent(digits: &str) -> bool {
    digits.starts_with("19") || digits.starts_with("20")
}

fn numbers(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

fn parse_as(cell: &str, format: &str) -> Option<DateTime> {
    // `%Y` takes one digit as well as four.
    let parse = |cell: &str| strtime::parse(format, cell).ok()?.to_datetime().ok().filter(|time| time.year() >= 1000);
    parse(cell).or_else(|| parse(&plain(cell)?))
}

/// A cell without what no format reads, if it has any: an ordinal's ending, a zone's name, padding and odd spaces.
fn plain(cell: &str) -> Option<String> {
    let mut text = String::with_capacity(cell.len());
    for word in cell.split_whitespace() {
        let (number, rest) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
        let is_ending =
            |letters: &str| ["st", "nd", "rd", "th", "er"].iter().any(|it| it.eq_ignore_ascii_case(letters));
        let is_ordinal = !number.is_empty() && rest.get(..2).is_some_and(is_ending);
        if !(text.contains(':') && word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase())) {
            let gap = if text.is_empty() || word.starts_with('-') { "" } else { " " };
            text.extend([gap, number, if is_ordinal { &rest[2..] } else { rest }]);
        }
    }
    (text != cell).then_some(text)
}
