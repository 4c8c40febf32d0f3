//! The bundled specs that a table's column types call for.

use noisyn_core::Type;

use super::columns::Columns;
use crate::Result;
use crate::notation::{Kind, Typing};

/// More columns of plain integers than this are hardly the arguments of a bit trick.
const MOST_WORDS: usize = 8;
/// A column with more distinct cells than this holds no labels.
const MOST_LABELS: usize = 12;

/// A bundled spec, and the columns for it.
#[derive(Clone, PartialEq)]
pub(super) struct Entrant {
    pub spec: &'static str,
    pub columns: Columns,
}

/// The specs to try, the likeliest first.
pub(super) fn entrants(typing: &Typing, columns: &Columns) -> Result<Vec<Entrant>> {
    let having = |keep: &dyn Fn(usize) -> bool| Vec::from_iter(columns.inputs.iter().copied().filter(|&at| keep(at)));
    let of_kind = |keep: fn(Kind) -> bool| having(&|column| keep(typing.kind(column)));
    let any = |keep: fn(Kind) -> bool| !of_kind(keep).is_empty();
    let (has_hex, has_text) = (any(|kind| matches!(kind, Kind::Word(_))), any(|kind| kind == Kind::Text));
    let has_numbers = any(|kind| matches!(kind, Kind::Integer | Kind::Number));
    let dates = || having(&|column| typing.is_date(column)).len();
    let (target, on_all) = (typing.kind(columns.target), |spec| Entrant { spec, columns: columns.clone() });
    let is_number = matches!(target, Kind::Integer | Kind::Number);

    let words = of_kind(|kind| matches!(kind, Kind::Word(_) | Kind::Integer | Kind::Truth));
    let is_bit_trick = match target {
        Kind::Word(_) => !words.is_empty(),
        Kind::Integer | Kind::Truth => has_hex || (1..=MOST_WORDS).contains(&words.len()),
        _ => false,
    };
    let on_words =
        |word| Entrant { spec: "bitsyn", columns: Columns { inputs: words.clone(), word, ..columns.clone() } };
    if is_bit_trick && has_hex && !has_text {
        return Ok(vec![on_words(None)]);
    }
    // Bit operators can mimic arithmetic over a small range, so they come late where the table looks like a record.
    let is_record = !has_hex && (has_text || any(|kind| kind == Kind::Number));
    // Text programs write numbers in any format, so they lead where ours would not give the cells back.
    let is_text_first = is_number
        && (typing.rewritten_share(columns.target, &typing.field(columns.target, Type::Decimal)?) > 0.125
            || of_kind(|kind| kind == Kind::Text).iter().any(|&column| typing.is_part_of(columns.target, column)));
    let is_decimal = is_bit_trick && !has_hex && target == Kind::Integer;
    let narrow = is_decimal.then(|| typing.filled_type(&words, columns.target)).flatten();
    let has_labels = typing.has_labels(columns.target, MOST_LABELS);

    let zeroed = having(&|column| is_number && typing.is_often_blank(column, columns.target));

    let dated = having(&|column| typing.is_foreign_date(column));
    let has_offsets = !having(&|column| typing.is_date(column) && typing.local_time(column).is_some()).is_empty();
    let in_utc = |spec| Entrant { spec, columns: Columns { in_utc: true, ..columns.clone() } };
    let is_calendar = typing.is_date(columns.target) && dates() > 0;

    let entrants = [
        is_text_first.then(|| on_all("text")),
        (is_bit_trick && !is_record).then(|| on_words(None)),
        (is_number && has_offsets && dates() > 1).then(|| in_utc("formula")),
        (is_number && (has_numbers || dates() > 1)).then(|| on_all("formula")),
        (!zeroed.is_empty()).then(|| Entrant { spec: "formula", columns: Columns { zeroed, ..columns.clone() } }),
        (has_labels && (has_numbers || dates() > 0)).then(|| on_all("decision")),
        is_calendar.then(|| on_all("calendar")),
        (is_calendar && has_offsets).then(|| in_utc("calendar")),
        (is_bit_trick && is_record).then(|| on_words(None)),
        narrow.map(|_| on_words(narrow)),
        (!dated.is_empty()).then(|| Entrant { spec: "text", columns: Columns { dated, ..columns.clone() } }),
        (!is_text_first).then(|| on_all("text")),
    ];
    Ok(entrants.into_iter().flatten().collect())
}
