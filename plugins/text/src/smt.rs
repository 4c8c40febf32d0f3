//! The functions of SMT-LIB's theory of strings. Each is total, and positions count code points from 0.

use std::borrow::Cow;

use noisyn_plugin::Type::{Bool, Int, Text};
use noisyn_plugin::{Definition, Laws, kernel};

/// Joining texts to more bytes than this is undefined, so that a program cannot exhaust memory by doubling one.
const LONGEST: usize = 16 << 20;

pub static OPERATORS: &[Definition] = &[
    Definition::new(
        "concat",
        &[Text, Text],
        Text,
        kernel!(|a: &str, b: &str| (a.len() + b.len() <= LONGEST).then_some((a, b))?),
    )
    .about("One text after the other")
    .symbol("++")
    .laws(Laws::CONCATENATES)
    .inverse(0, kernel!(|whole: &str, b: &str| whole.strip_suffix(b)?))
    .inverse(1, kernel!(|a: &str, whole: &str| whole.strip_prefix(a)?))
    .smtlib("(str.++ {0} {1})")
    .code("{0} + {1}", "{0} + {1}", "{0} || {1}"),
    Definition::new("length", &[Text], Int, kernel!(|text: &str| length(text) as i128))
        .about("The number of characters")
        .laws(Laws::MEASURES)
        .smtlib("(str.len {0})")
        .code("len({0})", "BigInt([...{0}].length)", "length({0})"),
    Definition::new("substr", &[Text, Int, Int], Text, kernel!(|s: &str, at: i128, n: i128| substring(s, at, n)))
        .about("Up to so many characters from a position, counted from 0")
        .laws(Laws::SUBSTRING.union(Laws::SLICES))
        .smtlib("(str.substr {0} {1} {2})")
        .code("", "", "text_part({0}, {1}, {2})"),
    Definition::new("char_at", &[Text, Int], Text, kernel!(|text: &str, at: i128| substring(text, at, 1)))
        .about("The character at a position, counted from 0")
        .laws(Laws::SUBSTRING)
        .smtlib("(str.at {0} {1})")
        .code("", "", "text_part({0}, {1}, 1)"),
    Definition::new("index_of", &[Text, Text, Int], Int, kernel!(|s: &str, t: &str, at: i128| index_of(s, t, at)))
        .about("Where the second text first stands from a position on, or -1")
        .laws(Laws::FINDS)
        .smtlib("(str.indexof {0} {1} {2})"),
    Definition::new("replace_first", &[Text, Text, Text], Text, kernel!(|s: &str, a: &str, b: &str| replace(s, a, b)))
        .about("Replaces the first occurrence")
        .smtlib("(str.replace {0} {1} {2})"),
    Definition::new(
        "replace_all",
        &[Text, Text, Text],
        Text,
        kernel!(|s: &str, a: &str, b: &str| replace_all(s, a, b)),
    )
    .about("Replaces every occurrence")
    .smtlib("(str.replace_all {0} {1} {2})")
    .code("", "", "replace({0}, {1}, {2})"),
    Definition::new("contains", &[Text, Text], Bool, kernel!(|text: &str, part: &str| find(text, part).is_some()))
        .about("Whether the second text stands in the first")
        .smtlib("(str.contains {0} {1})")
        .code("{1} in {0}", "{0}.includes({1})", "contains({0}, {1})"),
    Definition::new("is_prefix", &[Text, Text], Bool, kernel!(|part: &str, text: &str| text.starts_with(part)))
        .about("Whether the first text starts the second")
        .smtlib("(str.prefixof {0} {1})")
        .code("{1}.startswith({0})", "{1}.startsWith({0})", "starts_with({1}, {0})"),
    Definition::new("is_suffix", &[Text, Text], Bool, kernel!(|part: &str, text: &str| text.ends_with(part)))
        .about("Whether the first text ends the second")
        .smtlib("(str.suffixof {0} {1})")
        .code("{1}.endswith({0})", "{1}.endsWith({0})", "ends_with({1}, {0})"),
    Definition::new("is_digit", &[Text], Bool, kernel!(|text: &str| matches!(text.as_bytes(), [b'0'..=b'9'])))
        .about("Whether the text is one digit")
        .smtlib("(str.is_digit {0})")
        .code("len({0}) == 1 and '0' <= {0} <= '9'", "/^[0-9]$/.test({0})", "regexp_full_match({0}, '[0-9]')"),
    Definition::new("to_int", &[Text], Int, kernel!(|text: &str| to_int(text)?))
        .about("The number that digits spell, or -1")
        .smtlib("(str.to_int {0})"),
    Definition::new("from_int", &[Int], Text, kernel!(|n: i128| if n < 0 { String::new() } else { n.to_string() }))
        .about("The digits of a number, or nothing for a negative one")
        .smtlib("(str.from_int {0})"),
    Definition::new("to_code", &[Text], Int, kernel!(|text: &str| to_code(text)))
        .about("The code point of a single character, or -1")
        .smtlib("(str.to_code {0})"),
    Definition::new("from_code", &[Int], Text, kernel!(|code: i128| from_code(code)?))
        .about("The character with a code point, or nothing")
        .smtlib("(str.from_code {0})"),
    Definition::new("lt", &[Text, Text], Bool, kernel!(|a: &str, b: &str| a < b))
        .about("Whether the first text sorts before the second, by code points")
        .symbol("<")
        .smtlib("(str.< {0} {1})")
        .code("{0} < {1}", "compare_texts({0}, {1}) < 0", "{0} < {1}"),
    Definition::new("le", &[Text, Text], Bool, kernel!(|a: &str, b: &str| a <= b))
        .about("Whether the first text sorts no later than the second, by code points")
        .symbol("<=")
        .smtlib("(str.<= {0} {1})")
        .code("{0} <= {1}", "compare_texts({0}, {1}) <= 0", "{0} <= {1}"),
];

/// The number of code points.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// The text cut after `count` code points, or at its end if it has fewer.
pub fn cut(text: &str, count: usize) -> (&str, &str) {
    let bytes = count.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return text.split_at(bytes);
    }
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
}

/// A count as an index: negative ones are zero, and huge ones are past the end of any text.
pub fn clamp(count: i128) -> usize {
    usize::try_from(count.max(0)).unwrap_or(usize::MAX)
}

/// `str.substr`
fn substring(text: &str, start: i128, count: i128) -> &str {
    if start < 0 { "" } else { cut(cut(text, clamp(start)).1, clamp(count)).0 }
}

/// The byte offset of the first `needle`. On cells, the standard searcher takes longer to set up than to run.
pub fn find(text: &str, needle: &str) -> Option<usize> {
    match needle.as_bytes() {
        [byte] => memchr::memchr(*byte, text.as_bytes()),
        bytes => memchr::memmem::find(text.as_bytes(), bytes),
    }
}

/// `str.indexof`
fn index_of(text: &str, needle: &str, from: i128) -> i128 {
    if from < 0 || clamp(from) > length(text) {
        return -1;
    }
    let rest = cut(text, clamp(from)).1;
    find(rest, needle).map_or(-1, |at| from + length(&rest[..at]) as i128)
}

/// `str.replace`: the first occurrence only. The empty text occurs at the start.
fn replace<'a>(text: &'a str, old: &str, new: &'a str) -> (&'a str, &'a str, &'a str) {
    find(text, old).map_or((text, "", ""), |at| (&text[..at], new, &text[at + old.len()..]))
}

/// `str.replace_all`. The empty text is never replaced.
fn replace_all<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    if old.is_empty() || find(text, old).is_none() { text.into() } else { text.replace(old, new).into() }
}

/// `str.to_int`: -1 unless the text is all digits, and `None` past 128 bits.
fn to_int(text: &str) -> Option<i128> {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { Some(-1) }
}

/// `str.to_code`
fn to_code(text: &str) -> i128 {
    let mut letters = text.chars();
    match (letters.next(), letters.next()) {
        (Some(letter), None) => u32::from(letter).into(),
        _ => -1,
    }
}

/// `str.from_code`: `None` for a surrogate, which SMT-LIB allows and UTF-8 cannot hold.
fn from_code(code: i128) -> Option<String> {
    const LAST: i128 = 0x2ffff;
    if (0..=LAST).contains(&code) { char::from_u32(code as u32).map(String::from) } else { Some(String::new()) }
}
