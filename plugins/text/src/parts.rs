//! Cutting, casing, trimming and padding. Parts count from 1, or from -1 at the end; a missing part is empty.

use std::borrow::Cow;

use noisyn_plugin::Type::{Bool, Int, Text};
use noisyn_plugin::{Cell, Column, Definition, Laws, Output, Slice, kernel};

use crate::smt::{clamp, cut, find, length};

/// Padding to more characters than this is undefined, so that no program can exhaust memory with it.
const WIDEST: usize = 4096;

pub static OPERATORS: &[Definition] = &[
    Definition::new(
        "before",
        &[Text, Text],
        Text,
        kernel!(|s: &str, mark: &str| find(s, mark).map_or(s, |at| &s[..at])),
    )
    .about("What stands before the first mark; everything if there is none")
    .laws(Laws::SUBSTRING)
    .smtlib("(ite (str.contains {0} {1}) (str.substr {0} 0 (str.indexof {0} {1} 0)) {0})"),
    Definition::new("after", &[Text, Text], Text, kernel!(|s: &str, mark: &str| past(s, find(s, mark), mark)))
        .about("What stands after the first mark; everything if there is none")
        .laws(Laws::SUBSTRING)
        .smtlib(
            "(ite (str.contains {0} {1}) (str.substr {0} (+ (str.indexof {0} {1} 0) (str.len {1})) (str.len {0})) {0})",
        ),
    Definition::new(
        "before_last",
        &[Text, Text],
        Text,
        kernel!(|s: &str, m: &str| rfind(s, m).map_or(s, |at| &s[..at])),
    )
    .about("What stands before the last mark; everything if there is none")
    .laws(Laws::SUBSTRING),
    Definition::new("after_last", &[Text, Text], Text, kernel!(|s: &str, mark: &str| past(s, rfind(s, mark), mark)))
        .about("What stands after the last mark; everything if there is none")
        .laws(Laws::SUBSTRING),
    Definition::new("part", &[Text, Text, Int], Text, kernel!(|s: &str, mark: &str, n: i128| nth(split(s, mark), n)))
        .about("The nth of the parts that a mark separates")
        .laws(Laws::SUBSTRING),
    Definition::new("word", &[Text, Int], Text, kernel!(|text: &str, n: i128| nth(text.split_whitespace(), n)))
        .about("The nth of the words that white space separates")
        .laws(Laws::SUBSTRING),
    Definition::new("first", &[Text, Int], Text, kernel!(|text: &str, n: i128| first(text, n)))
        .about("The first n characters")
        .laws(Laws::SUBSTRING)
        .smtlib("(str.substr {0} 0 {1})")
        .code("", "", "left({0}, text_count({1}))"),
    Definition::new("last", &[Text, Int], Text, kernel!(|text: &str, n: i128| cut_from_end(text, n).1))
        .about("The last n characters")
        .laws(Laws::SUBSTRING)
        .smtlib("(ite (< {1} (str.len {0})) (str.substr {0} (- (str.len {0}) {1}) {1}) {0})")
        .code("", "", "right({0}, text_count({1}))"),
    Definition::new("drop_first", &[Text, Int], Text, kernel!(|text: &str, n: i128| cut(text, clamp(n)).1))
        .about("All but the first n characters")
        .laws(Laws::SUBSTRING)
        .smtlib("(ite (< {1} 0) {0} (str.substr {0} {1} (str.len {0})))"),
    Definition::new("drop_last", &[Text, Int], Text, kernel!(|text: &str, n: i128| cut_from_end(text, n).0))
        .about("All but the last n characters")
        .laws(Laws::SUBSTRING)
        .smtlib("(str.substr {0} 0 (- (str.len {0}) {1}))"),
    Definition::new("trim", &[Text], Text, kernel!(|text: &str| text.trim()))
        .about("Without white space at either end")
        .laws(Laws::SUBSTRING)
        .code("", "", "trim_text({0})"),
    Definition::new("squeeze", &[Text], Text, kernel!(|s: &str| s.split_whitespace().collect::<Vec<_>>().join(" ")))
        .about("The words, with one space between them"),
    Definition::new("lower", &[Text], Text, kernel!(|text: &str| text.to_lowercase())).about("In lower case").code(
        "{0}.lower()",
        "{0}.toLowerCase()",
        "lower_text({0})",
    ),
    Definition::new("upper", &[Text], Text, kernel!(|text: &str| text.to_uppercase())).about("In capitals").code(
        "{0}.upper()",
        "{0}.toUpperCase()",
        "upper_text({0})",
    ),
    Definition::new("proper", &[Text], Text, kernel!(|text: &str| proper(text)))
        .about("In lower case, with a capital at the start and after each space or hyphen"),
    Definition::new("translate", &[Text, Text, Text], Text, kernel!(|s: &str, a: &str, b: &str| translate(s, a, b)))
        .about("Each character of the second text replaced by the one at its place in the third, or dropped"),
    Definition::new("pad_start", &[Text, Int, Text], Text, kernel!(|s: &str, n: i128, c: &str| padding(s, n, c)? + s))
        .about("Filled up to n characters at the start"),
    Definition::new(
        "pad_end",
        &[Text, Int, Text],
        Text,
        kernel!(|text: &str, n: i128, filler: &str| text.to_owned() + &padding(text, n, filler)?),
    )
    .about("Filled up to n characters at the end"),
    Definition::new(
        "occurrences",
        &[Text, Text],
        Int,
        kernel!(|s: &str, mark: &str| split(s, mark).count() as i128 - 1),
    )
    .about("How often a mark stands in the text, without overlaps"),
    Definition::new("or_else", &[Text, Text], Text, or_else)
        .about("The first text, or the second where the first is empty or undefined")
        .laws(Laws::RECOVERS)
        .inverse(1, fallbacks)
        .code("or_else({0?}, {1?})", "or_else({0?}, {1?})", "or_else({0?}, {1?})"),
    Definition::new("starts_with", &[Text, Text], Bool, kernel!(|text: &str, part: &str| text.starts_with(part)))
        .about("Whether the first text starts with the second")
        .smtlib("(str.prefixof {1} {0})")
        .code("{0}.startswith({1})", "{0}.startsWith({1})", "starts_with({0}, {1})"),
    Definition::new("ends_with", &[Text, Text], Bool, kernel!(|text: &str, part: &str| text.ends_with(part)))
        .about("Whether the first text ends with the second")
        .smtlib("(str.suffixof {1} {0})")
        .code("{0}.endswith({1})", "{0}.endsWith({1})", "ends_with({0}, {1})"),
];

fn rfind(text: &str, mark: &str) -> Option<usize> {
    memchr::memmem::rfind(text.as_bytes(), mark.as_bytes())
}

fn past<'a>(text: &'a str, found: Option<usize>, mark: &str) -> &'a str {
    found.map_or(text, |at| &text[at + mark.len()..])
}

/// The parts between marks. The empty mark separates nothing.
pub fn split<'a>(text: &'a str, mark: &str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let found = find(text, mark).filter(|_| !mark.is_empty());
        rest = found.map(|at| &text[at + mark.len()..]);
        Some(found.map_or(text, |at| &text[..at]))
    })
}

/// The item that `n` counts to, or the empty text.
pub fn nth<'a>(mut items: impl Iterator<Item = &'a str>, n: i128) -> &'a str {
    let found = match n {
        0 => None,
        1.. => items.nth(clamp(n - 1)),
        -1 => items.last(),
        _ => items.collect::<Vec<_>>().into_iter().nth_back(clamp(-(n + 1))),
    };
    found.unwrap_or("")
}

/// The first `n` characters.
pub fn first(text: &str, n: i128) -> &str {
    cut(text, clamp(n)).0
}

fn cut_from_end(text: &str, n: i128) -> (&str, &str) {
    cut(text, length(text).saturating_sub(clamp(n)))
}

fn proper(text: &str) -> String {
    let mut cased = String::with_capacity(text.len());
    for word in text.split_inclusive([' ', '-']) {
        let (initial, rest) = cut(word, 1);
        cased.extend(initial.chars().flat_map(char::to_uppercase));
        cased.push_str(&rest.to_lowercase());
    }
    cased
}

fn translate<'a>(text: &'a str, from: &str, to: &str) -> Cow<'a, str> {
    if text.is_ascii() && from.bytes().fold(true, |is_foreign, byte| is_foreign & !byte.is_ascii()) {
        return text.into();
    }
    let translated = |letter: char| from.find(letter).map_or(Some(letter), |at| to.chars().nth(length(&from[..at])));
    text.chars().filter_map(translated).collect()
}

fn padding(text: &str, width: i128, filler: &str) -> Option<String> {
    let missing = Some(clamp(width)).filter(|&width| width <= WIDEST)?.saturating_sub(length(text));
    Some(filler.chars().cycle().take(missing).collect())
}

fn filled(column: Slice<'_>, row: usize) -> Option<&str> {
    <&str>::read(column, row).filter(|text| !text.is_empty())
}

fn or_else(operands: &[Slice], out: &mut Column) {
    (0..operands[0].len()).for_each(|row| filled(operands[0], row).or(<&str>::read(operands[1], row)).write(out));
}

/// Where the first operand is filled the second does not matter, so those rows name none.
fn fallbacks(operands: &[Slice], out: &mut Column) {
    for row in 0..operands[0].len() {
        <&str>::read(operands[1], row).filter(|_| filled(operands[0], row).is_none()).write(out);
    }
}
