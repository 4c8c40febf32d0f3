//! Names of months that are not spelt as `strftime` does: `März`, `janv.`, `MAR`, `Sept`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::commonest;

macro_rules! languages {
    ($($locale:ident)*) => {
        &[$([pure_rust_locales::$locale::LC_TIME::MON, pure_rust_locales::$locale::LC_TIME::ABMON]),*]
    };
}

/// For each language, the names as they stand in a date, and their short forms. The first wins a tie.
const LANGUAGES: &[[&[&str]; 2]] = languages!(
    en_US de_DE de_AT fr_FR es_ES pt_BR it_IT nl_NL sv_SE da_DK nb_NO fi_FI pl_PL ro_RO tr_TR ru_RU uk_UA el_GR id_ID
);

/// How a column spells each month.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Months([String; 12]);

impl Months {
    /// The spellings in the language that has the most of these cells, unless those are all `strftime`'s.
    pub fn infer(cells: &[&str]) -> Option<Self> {
        let mut words: Vec<_> = cells.iter().filter_map(|cell| Some(&cell[word(cell)?])).collect();
        words.sort_unstable();
        let mut runs: Vec<_> = words.chunk_by(|a, b| a == b).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.truncate(24);
        let is_standard = |run: &&[&str]| LANGUAGES[0].iter().any(|names| names.contains(&run[0]));
        if runs.iter().all(is_standard) || !cells.iter().take(16).any(|cell| is_date_like(cell)) {
            return None;
        }
        let named = |[long, _]: &[&[&str]; 2]| {
            let names: Vec<_> = long.iter().map(|name| folded(name)).collect();
            Vec::from_iter(runs.iter().filter_map(|&run| Some((month(&folded(run[0]), &names)?, run))))
        };
        let count = |seen: &[(usize, &[&str])]| seen.iter().map(|(_, run)| run.len()).sum::<usize>();
        let ([long, short], seen) =
            LANGUAGES.iter().map(|language| (language, named(language))).rev().max_by_key(|(_, seen)| count(seen))?;
        if 2 * count(&seen) <= cells.len() {
            return None;
        }
        let is_short = seen.iter().any(|(month, run)| folded(run[0]) != folded(long[*month]));
        let (case, _) = commonest(seen.iter().map(|(_, run)| Case::of(run[0])))?;
        Some(Self(std::array::from_fn(|month| match seen.iter().find(|(other, _)| *other == month) {
            Some((_, run)) => run[0].to_owned(),
            None => case.apply(if is_short { short[month] } else { long[month] }),
        })))
    }

    /// A cell with its month as `%b` reads it.
    pub fn translate(&self, cell: &str) -> Option<String> {
        let place = word(cell)?;
        let found = &cell[place.clone()];
        let loosely = || {
            let (found, names) = (folded(found), self.0.each_ref().map(|name| folded(name)));
            // One column may have both `Sep` and `Sept`.
            month(&found, &names).or_else(|| names.iter().position(|name| found.strip_prefix(name) == Some("t")))
        };
        let month = self.0.iter().position(|name| name == found).or_else(loosely)?;
        Some([&cell[..place.start], LANGUAGES[0][1][month], &cell[place.end..]].concat())
    }

    /// The name of a month, from 1.
    pub fn name(&self, month: i8) -> &str {
        &self.0[month as usize - 1]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Lower,
    Title,
    Upper,
}

impl Case {
    fn of(word: &str) -> Self {
        [Self::Lower, Self::Title, Self::Upper][word.chars().filter(|c| c.is_uppercase()).count().min(2)]
    }

    fn apply(self, word: &str) -> String {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        match self {
            Self::Lower => word.to_lowercase(),
            Self::Title => first.to_uppercase() + rest,
            Self::Upper => word.to_uppercase(),
        }
    }
}

/// Where the first word of three letters or more stands, with the point that may end it.
fn word(cell: &str) -> Option<Range<usize>> {
    let word = cell.split(|c: char| !c.is_alphabetic()).find(|word| word.chars().nth(2).is_some())?;
    let start = word.as_ptr().addr() - cell.as_ptr().addr();
    Some(start..start + word.len() + usize::from(cell[start + word.len()..].starts_with('.')))
}

/// Whether a cell has the day and the year that go with a month.
fn is_date_like(cell: &str) -> bool {
    cell.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).nth(1).is_some()
}

fn folded(word: &str) -> String {
    super::composed(word.trim_end_matches('.')).to_lowercase()
}

/// The one name that starts with a word, or else the one that it is a contraction of, as `mrz` is of `märz`.
fn month(word: &str, names: &[String]) -> Option<usize> {
    let contracts = |name: &str| {
        let mut letters = name.chars();
        word.chars().count() == 3
            && name.chars().next() == word.chars().next()
            && name.chars().next_back() == word.chars().next_back()
            && word.chars().all(|letter| letters.any(|other| other == letter))
    };
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut found = (0..names.len()).filter(|&month| fits(&names[month]));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|name| name.starts_with(word)).or_else(|| only(&contracts))
}
