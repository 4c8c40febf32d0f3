//! Dates and times as people write them.

use jiff::civil::{self, DateTime, Time};
use noisyn_plugin::Date;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Words that say nothing about the date.
const FILLERS: [&str; 10] = ["t", "z", "st", "nd", "rd", "th", "of", "at", "utc", "gmt"];
/// As in spreadsheets, a year of two digits is taken from 1930 to 2029.
const PIVOT: i16 = 30;
/// What a format may hold after `%`, in the order in which [`format_of`] tries them.
const DIRECTIVES: [&str; 24] = [
    "Y", "B", "A", "b", "a", "m", "d", "H", "M", "S", "I", "y", "p", "P", "-m", "-d", "-H", "-I", "-M", "j", "-j", "V",
    "G", "q",
];

/// Whether a word is a name, or three or more of its first letters.
fn abbreviates(word: &str, name: &str) -> bool {
    word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Reads a whole cell: a date, a time of day (on 1 January 1970), or both. `order` is `dmy`, `mdy` or `ymd`, and
/// decides only what a month's name or a leading year of four digits leaves open.
pub fn parse(text: &str, order: &str) -> Option<Date> {
    const LONGEST: usize = 64;
    if text.len() > LONGEST || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ,./:-".contains(&byte)) {
        return None;
    }
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).filter_map(|run| str::from_utf8(run).ok());
    let mut tokens: Vec<_> = runs.collect();
    let time = take_time(&mut tokens)?;
    let (mut numbers, mut month) = (Vec::new(), None);
    for token in tokens {
        if token.as_bytes()[0].is_ascii_digit() {
            numbers.push(token);
        } else if let Some(at) = MONTHS.iter().position(|name| abbreviates(token, name)) {
            month.replace(at as i8 + 1).is_none().then_some(())?;
        } else if token.as_bytes()[0].is_ascii_alphabetic() {
            let is_filler = FILLERS.iter().any(|word| word.eq_ignore_ascii_case(token));
            (is_filler || WEEKDAYS.iter().any(|name| abbreviates(token, name))).then_some(())?;
        }
    }
    let day =
        if numbers.is_empty() && month.is_none() { time.map(|_| EPOCH.date()) } else { day(&numbers, month, order) };
    Some(Date::from(day?.to_datetime(time.unwrap_or_default())))
}

/// Removes the tokens of a time such as `9:05:30.25 pm` or `9pm`. The outer `None` is for an impossible time, and
/// for one with an offset from UTC.
fn take_time(tokens: &mut Vec<&str>) -> Option<Option<Time>> {
    let token = |at: usize| tokens.get(at).copied().unwrap_or("");
    let digits = |at: usize| token(at).parse::<i8>().ok().filter(|_| token(at).len() <= 2);
    let meridiem = |at: usize| {
        let at = at + usize::from(token(at) == " ");
        ["am", "pm"].iter().position(|word| word.eq_ignore_ascii_case(token(at))).map(|half| (half as i8, at + 1))
    };
    let Some(start) =
        (0..tokens.len()).find(|&at| digits(at).is_some() && (token(at + 1) == ":" || meridiem(at + 1).is_some()))
    else {
        return Some(None);
    };
    let (mut parts, mut end, mut nanoseconds) = ([digits(start)?, 0, 0], start + 1, 0);
    for part in &mut parts[1..] {
        if token(end) == ":" {
            (*part, end) = (digits(end + 1)?, end + 2);
        }
    }
    if end == start + 5 && token(end) == "." {
        (nanoseconds, end) = (format!("{:0<3.3}000000", token(end + 1)).parse().ok()?, end + 2);
    }
    if let Some((half, after)) = meridiem(end) {
        (parts[0], end) = (Some(parts[0]).filter(|hour| (1..=12).contains(hour))? % 12 + 12 * half, after);
    }
    tokens.drain(start..end.min(tokens.len()));
    Time::new(parts[0], parts[1], parts[2], nanoseconds).ok().map(Some)
}

fn day(numbers: &[&str], month: Option<i8>, order: &str) -> Option<civil::Date> {
    let (year, month, day) = match (numbers, month, order) {
        (&[year], Some(month), _) if year.len() == 4 => (year, month, "1"),
        (&[year, day], Some(month), _) if year.len() == 4 || (order == "ymd" && day.len() < 4) => (year, month, day),
        (&[day, year], Some(month), _) => (year, month, day),
        (&[packed], None, _) if packed.len() == 8 => {
            let [a, b] = if order == "ymd" { [4, 6] } else { [2, 4] };
            return self::day(&[&packed[..a], &packed[a..b], &packed[b..]], None, order);
        }
        (&[year, month, day], None, _) if year.len() == 4 || order == "ymd" => (year, month.parse().ok()?, day),
        (&[day, month, year], None, "dmy") | (&[month, day, year], None, "mdy") => (year, month.parse().ok()?, day),
        _ => return None,
    };
    let year = match (year.len(), year.parse().ok()?) {
        (4, year @ 1..) => year,
        (2, year) => year + if year < PIVOT { 2000 } else { 1900 },
        _ => return None,
    };
    civil::Date::new(year, month, day.parse().ok()?).ok()
}

/// Reads a time of day that has no colons: `9`, `930` or `093015`.
pub fn parse_clock(text: &str) -> Option<Date> {
    let number: i32 =
        text.parse().ok().filter(|_| text.len() <= 6 && text.bytes().all(|byte| byte.is_ascii_digit()))?;
    let number = number * 100i32.pow(3 - text.len().div_ceil(2) as u32);
    let time = Time::new((number / 10_000) as i8, (number / 100 % 100) as i8, (number % 100) as i8, 0).ok()?;
    Some(Date::from(EPOCH.date().to_datetime(time)))
}

/// `strftime`, for the directives that every export has.
pub fn format(time: DateTime, format: &str) -> Option<String> {
    let known = |rest: &str| DIRECTIVES.iter().any(|directive| rest.starts_with(directive));
    format.split('%').skip(1).all(known).then(|| jiff::fmt::strtime::format(format, time).ok())?
}

/// A format that writes this time as wanted. Each field stands once, and a run of digits or letters that no fields
/// cover is kept as it is.
pub fn format_of(time: DateTime, wanted: &str) -> Option<String> {
    let written = |directive| Some((directive, format(time, &format!("%{directive}"))?));
    let mut fields: Vec<_> = DIRECTIVES.into_iter().filter_map(written).collect();
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let mut found = String::new();
    for run in wanted.as_bytes().chunk_by(|a, b| kind(a) == kind(b)) {
        let run = str::from_utf8(run).ok()?;
        match cover(run, &fields, run.len() > 4) {
            Some(directives) => {
                found.extend(directives.iter().flat_map(|directive| ["%", directive]));
                fields.retain(|(field, _)| {
                    !directives.iter().any(|used| used.trim_matches('-') == field.trim_matches('-'))
                });
            }
            None => found.push_str(run),
        }
    }
    (found != wanted && format(time, &found)? == wanted).then_some(found)
}

/// The directives whose fields make up a run. Only a packed run may take several, each of two digits or more.
fn cover(run: &str, fields: &[(&'static str, String)], packed: bool) -> Option<Vec<&'static str>> {
    const LONGEST: usize = 14;
    if let Some((directive, _)) = fields.iter().find(|(_, field)| field == run) {
        return Some(vec![directive]);
    }
    fields.iter().filter(|(_, field)| packed && run.len() <= LONGEST && field.len() > 1).find_map(
        |(directive, field)| {
            let rest = run.strip_prefix(field.as_str())?;
            let others: Vec<_> = fields.iter().filter(|other| other.0 != *directive).cloned().collect();
            Some([vec![*directive], cover(rest, &others, true)?].concat())
        },
    )
}
