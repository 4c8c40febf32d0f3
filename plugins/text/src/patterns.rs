//! Operators that take a regular expression. One that does not compile gives an undefined result.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use noisyn_plugin::Type::{Bool, Int, List, Text};
use noisyn_plugin::{Definition, Laws, kernel};
use regex::{Regex, RegexBuilder};

use crate::parts::nth;

/// The compiled patterns that a thread keeps.
const CACHED: usize = 512;
/// The bytes that one compiled pattern may take.
const LARGEST: usize = 1 << 20;
/// A text of more runs than this has no shape worth trying.
const MOST_RUNS: usize = 12;

pub static OPERATORS: &[Definition] = &[
    Definition::new("extract", &[Text, Text], Text, kernel!(|s: &str, p: &str| nth(matches(s, &*compiled(p)?), 1)))
        .about("The first match of a pattern")
        .laws(Laws::SUBSTRING)
        .inverse(1, kernel!(|text: &str, wanted: &str| shape(text, wanted)?))
        .code("", "", "token({0}, {1}, 1)"),
    Definition::new(
        "token",
        &[Text, Text, Int],
        Text,
        kernel!(|text: &str, pattern: &str, n: i128| nth(matches(text, &*compiled(pattern)?), n)),
    )
    .about("The nth match of a pattern")
    .laws(Laws::SUBSTRING),
    Definition::new(
        "tokens",
        &[Text, Text],
        List,
        kernel!(|s: &str, p: &str| Vec::from_iter(matches(s, &*compiled(p)?))),
    )
    .about("Every match of a pattern"),
    Definition::new(
        "before_match",
        &[Text, Text],
        Text,
        kernel!(|text: &str, p: &str| compiled(p)?.find(text).map_or(text, |found| &text[..found.start()])),
    )
    .about("What stands before the first match; everything if there is none")
    .laws(Laws::SUBSTRING),
    Definition::new(
        "after_match",
        &[Text, Text],
        Text,
        kernel!(|text: &str, p: &str| compiled(p)?.find(text).map_or(text, |found| &text[found.end()..])),
    )
    .about("What stands after the first match; everything if there is none")
    .laws(Laws::SUBSTRING),
    Definition::new(
        "from_match",
        &[Text, Text],
        Text,
        kernel!(|text: &str, p: &str| compiled(p)?.find(text).map_or("", |found| &text[found.start()..])),
    )
    .about("The first match and all after it")
    .laws(Laws::SUBSTRING),
    Definition::new("erase", &[Text, Text], Text, kernel!(|text: &str, p: &str| compiled(p)?.replace_all(text, "")))
        .about("Without the matches of a pattern"),
    Definition::new("has_match", &[Text, Text], Bool, kernel!(|text: &str, p: &str| compiled(p)?.is_match(text)))
        .about("Whether a pattern matches anywhere"),
];

/// A pattern, compiled once for each thread.
pub fn compiled(pattern: &str) -> Option<Rc<Regex>> {
    thread_local!(static CACHE: RefCell<HashMap<String, Option<Rc<Regex>>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some(known) = cache.get(pattern) {
            return known.clone();
        }
        if cache.len() >= CACHED {
            cache.clear();
        }
        let regex = RegexBuilder::new(pattern).size_limit(LARGEST).build().ok().map(Rc::new);
        cache.insert(pattern.into(), regex.clone());
        regex
    })
}

/// The matches that are not empty: engines differ on where empty ones fall.
fn matches<'a>(text: &'a str, regex: &Regex) -> impl Iterator<Item = &'a str> {
    regex.find_iter(text).map(|found| found.as_str()).filter(|found| !found.is_empty())
}

/// A pattern that extracts `wanted`, with a class for each of its runs of digits or of ASCII letters.
/// Runs keep their lengths only if the looser pattern would match elsewhere.
fn shape(text: &str, wanted: &str) -> Option<String> {
    let class = |byte: &u8| match byte {
        b'0'..=b'9' => "[0-9]",
        b'a'..=b'z' | b'A'..=b'Z' => "[A-Za-z]",
        _ => "",
    };
    let runs = || wanted.as_bytes().chunk_by(|a, b| class(a) == class(b));
    if wanted.is_empty() || !text.contains(wanted) || runs().count() > MOST_RUNS {
        return None;
    }
    let written = |counted: bool| -> Option<String> {
        let piece = |run: &[u8]| match class(&run[0]) {
            "" => Some(str::from_utf8(run).ok()?.chars().map(escaped).collect()),
            class if counted => Some(format!("{class}{{{}}}", run.len())),
            class => Some(format!("{class}+")),
        };
        runs().map(piece).collect()
    };
    let extracts = |pattern: &String| compiled(pattern).is_some_and(|regex| nth(matches(text, &regex), 1) == wanted);
    [false, true].into_iter().filter_map(written).find(extracts)
}

/// JavaScript refuses needless escapes, which `regex::escape` writes.
fn escaped(letter: char) -> String {
    if r"\.+*?()|[]{}^$".contains(letter) { format!("\\{letter}") } else { letter.into() }
}
