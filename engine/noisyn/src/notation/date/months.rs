//! Names of months in many languages and styles: `March`, `März`, `janv.`, `MAR`, `Sept`.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::notation::commonest;

type Names = [String; 12];

/// The names as they stand in a date, and their short forms; each also [`folded`].
struct Language {
    styles: [Names; 2],
    folded: [Names; 2],
}

macro_rules! languages {
    ($($locale:ident $($ending:literal)?),*) => {{
        use pure_rust_locales::*;
        vec![$(Language::new($locale::LC_TIME::MON, concat!($($ending)?), $locale::LC_TIME::ABMON)),*]
    }};
}

/// English comes first. Finnish dates have the partitive.
#[rustfmt::skip]
static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| languages!(
    en_US, de_DE, fr_FR, es_ES, pt_BR, it_IT, nl_NL, sv_SE, da_DK, nb_NO, fi_FI "ta", pl_PL, ro_RO, tr_TR, ru_RU, uk_UA,
    el_GR, id_ID
));

/// The ways to spell the months that fit a column equally well. A few months may not tell Dutch from Swedish.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Months(Vec<Names>);

impl Months {
    /// The spellings that have the most of these cells, if they have more than half.
    pub fn infer(cells: &[&str]) -> Option<Self> {
        let words = words(cells.iter().copied());
        if 2 * words.iter().map(|word| word.count).sum::<usize>() <= cells.len() {
            return None;
        }
        let named = |language: &Language| Vec::from_iter(words.iter().filter_map(|it| Some((language.month(it)?, it))));
        let count = |seen: &[(usize, &Word)]| seen.iter().map(|(_, word)| word.count).sum::<usize>();
        let seen: Vec<_> = LANGUAGES.iter().map(named).collect();
        let most = seen.iter().map(|seen| count(seen)).max().filter(|most| 2 * most > cells.len())?;
        let fitting = LANGUAGES.iter().zip(&seen).filter(|(_, seen)| count(seen) == most);
        Some(Self(fitting.flat_map(|(language, seen)| language.spellings(seen)).collect()))
    }

    /// Keeps the spellings that have the most of these further cells.
    pub fn narrow<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if self.0.len() > 1 {
            let words = words(cells);
            let score = |names: &Names| {
                let names = names.each_ref().map(|name| folded(name));
                let count = |fits: &dyn Fn(&Word) -> bool| words.iter().filter(|word| fits(word)).count();
                (count(&|word| alike(&word.folded, &names).is_some()), count(&|word| names.contains(&word.folded)))
            };
            let best = self.0.iter().map(score).max();
            self.0.retain(|names| Some(score(names)) == best);
        }
    }

    /// The `strftime` directive that writes just these names, if one does.
    pub fn standard(&self) -> Option<&'static str> {
        let style = LANGUAGES[0].styles.iter().position(|names| std::slice::from_ref(names) == self.0)?;
        Some(["%B", "%b"][style])
    }

    /// A cell with its month as `%b` reads it.
    pub fn translate(&self, cell: &str) -> Option<String> {
        let place = word(cell)?;
        let found = &cell[place.clone()];
        let exactly = |names: &Names| names.iter().position(|name| name == found);
        let loosely = |names: &Names| alike(&folded(found), &names.each_ref().map(|name| folded(name)));
        let month = self.0.iter().find_map(exactly).or_else(|| self.0.iter().find_map(loosely))?;
        Some([&cell[..place.start], &LANGUAGES[0].styles[1][month], &cell[place.end..]].concat())
    }

    /// The name of a month, from 1, if the spellings agree on it or English is among them.
    pub fn name(&self, month: i8) -> Option<&str> {
        let (first, month) = (self.0.first()?, month as usize - 1);
        (self.0.iter().all(|names| names[month] == first[month]) || self.may_be_english())
            .then(|| first[month].as_str())
    }

    pub fn may_be_english(&self) -> bool {
        self.0.first().is_some_and(|names| names[4].eq_ignore_ascii_case("may") && names[0].starts_with(['J', 'j']))
    }
}

impl Language {
    fn new(long: &[&str], ending: &str, short: &[&str]) -> Self {
        let long = std::array::from_fn(|month| [long[month], ending].concat());
        let styles: [Names; 2] = [long, std::array::from_fn(|month| short[month].trim().into())];
        Self { folded: styles.each_ref().map(|names| names.each_ref().map(|name| folded(name))), styles }
    }

    /// The month that a word names or abbreviates.
    fn month(&self, word: &Word) -> Option<usize> {
        let exactly = |names: &Names| names.iter().position(|name| *name == word.folded);
        self.folded.iter().find_map(exactly).or_else(|| abbreviated(&word.folded, &self.folded[0]))
    }

    /// The styles that fit these words, with the words as they are and the other months in their case.
    fn spellings(&self, seen: &[(usize, &Word)]) -> Vec<Names> {
        let is_all = |style: usize| seen.iter().all(|(month, word)| word.folded == self.folded[style][*month]);
        let capitals = seen.iter().map(|(_, word)| word.text.chars().filter(|c| c.is_uppercase()).count().min(2));
        let capitals = commonest(capitals).unwrap_or_default().0;
        let spell = |style: usize| {
            std::array::from_fn(|month| match seen.iter().find(|(other, _)| *other == month) {
                Some((_, word)) => word.text.to_owned(),
                None => cased(&self.styles[style][month], capitals),
            })
        };
        [(1, is_all(1) || !is_all(0)), (0, is_all(0))].iter().filter(|it| it.1).map(|it| spell(it.0)).collect()
    }
}

/// What may name a month, and in how many cells.
struct Word<'a> {
    text: &'a str,
    folded: String,
    count: usize,
}

/// The commonest words of the cells that have two numbers, the commonest first.
fn words<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<Word<'a>> {
    const MOST: usize = 32;
    let dated = cells.filter(|cell| super::numbers(cell).nth(1).is_some());
    let mut all: Vec<_> = dated.filter_map(|cell| Some(&cell[word(cell)?])).collect();
    all.sort_unstable();
    let mut runs: Vec<_> = all.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.iter().take(MOST).map(|run| Word { text: run[0], folded: folded(run[0]), count: run.len() }).collect()
}

/// Where the first word of three letters or more stands, with the point that may end it.
fn word(cell: &str) -> Option<Range<usize>> {
    let word = cell.split(|c: char| !c.is_alphabetic() && !is_combining_mark(c)).find(|it| it.chars().count() > 2)?;
    let start = word.as_ptr().addr() - cell.as_ptr().addr();
    Some(start..start + word.len() + usize::from(cell[start + word.len()..].starts_with('.')))
}

/// A word without its point, its case and its accents, which capitals may drop.
fn folded(word: &str) -> String {
    word.trim_end_matches('.').to_uppercase().nfd().filter(|&c| !is_combining_mark(c)).collect()
}

/// A word with no capital, one, or all.
fn cased(word: &str, capitals: usize) -> String {
    let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    match capitals {
        0 => word.to_lowercase(),
        1 => first.to_uppercase() + rest,
        _ => word.to_uppercase(),
    }
}

/// The name that is a word, or a longer or shorter form of it.
fn alike(word: &str, names: &Names) -> Option<usize> {
    let shortens = |name: &String| word.chars().count() == 4 && word.starts_with(name.as_str());
    let exactly = names.iter().position(|name| name == word);
    exactly.or_else(|| abbreviated(word, names)).or_else(|| names.iter().position(shortens))
}

/// The one name that starts with a short word, or else the one that it contracts, as `MRZ` does `MARZ`.
fn abbreviated(word: &str, names: &Names) -> Option<usize> {
    let contracts = |name: &str| {
        let mut letters = name.chars();
        (name.chars().next(), name.chars().next_back()) == (word.chars().next(), word.chars().next_back())
            && word.chars().all(|letter| letters.any(|other| other == letter))
    };
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut found = (0..names.len()).filter(|&month| word.chars().count() <= 4 && fits(&names[month]));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|name| name.starts_with(word)).or_else(|| only(&contracts))
}
