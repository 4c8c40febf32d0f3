//! Offsets from UTC, which follow a time: `Z`, `+01:00`, ` -0500`, `+00`, ` GMT`.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::Offset;

/// A time and its offset, which may be empty. A zone in brackets is dropped.
pub(super) fn split(whole: &str) -> (&str, &str) {
    let Some(clock) = whole.find(':') else { return (whole, "") };
    let text = whole[clock..].find('[').map_or(whole, |zone| &whole[..clock + zone]);
    let signed = text[clock..].find(['+', '-']).map(|sign| text[..clock + sign].trim_end().len());
    let named = || ["Z", " UTC", " GMT"].iter().find_map(|name| text.strip_suffix(name)).map(str::len);
    let (time, offset) = text.split_at(signed.or_else(named).unwrap_or(text.len()));
    if offset.len() <= " +00:00".len() { (time, offset) } else { (whole, "") }
}

/// Whether a cell has an offset that is not 0.
pub(in crate::notation) fn is_local(cell: &str) -> bool {
    is_shift(split(cell).1)
}

fn is_shift(offset: &str) -> bool {
    offset.contains(|c| matches!(c, '1'..='9'))
}

pub(super) fn in_utc(local: DateTime, offset: &str) -> Option<DateTime> {
    if !is_shift(offset) {
        return Some(local);
    }
    let parse = |format| strtime::parse(format, offset.trim_start()).ok()?.offset();
    let offset = ["%:::z", "%z"].into_iter().find_map(parse)?;
    Some(Offset::UTC.to_datetime(offset.to_timestamp(local).ok()?))
}
