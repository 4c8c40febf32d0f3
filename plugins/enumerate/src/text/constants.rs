//! Constants that the data suggests.

use std::hash::Hash;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use noisyn_plugin::Type;

use super::lanes::{Lanes, distance, find};

/// Marks are taken from this many inputs, those nearest to the output.
const MOST_SOURCES: usize = 3;
/// And from this many bytes of each cell.
const LONGEST: usize = 512;
/// A mark next to a wanted part has up to this many tokens.
const CONTEXT: usize = 4;

/// The distinct items by their total votes, the most first, and in order of appearance among equals.
pub fn ranked<T: Hash + Eq>(votes: impl IntoIterator<Item = (T, usize)>) -> Vec<(T, usize)> {
    let mut totals = IndexMap::<T, usize, FixedState>::default();
    votes.into_iter().for_each(|(item, count)| *totals.entry(item).or_default() += count);
    totals.sort_by(|_, a, _, b| b.cmp(a));
    totals.into_iter().collect()
}

/// Where tokens start, and the end. A token is a run of letters, a run of digits, or any other character.
fn boundaries(text: &str) -> Vec<usize> {
    let kind = |letter: char| (letter.is_alphabetic(), letter.is_numeric());
    let mut last = (false, false);
    let starts = text
        .char_indices()
        .take_while(|(at, _)| *at < LONGEST)
        .filter(|&(_, letter)| std::mem::replace(&mut last, kind(letter)) != last || !letter.is_alphanumeric());
    starts.map(|(at, _)| at).chain((text.len() <= LONGEST).then_some(text.len())).collect()
}

fn tokens(text: &str) -> Vec<&str> {
    boundaries(text).windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}

fn is_word(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

pub struct Constants<'a> {
    /// Texts to cut at, the most promising first.
    pub marks: Vec<&'a str>,
    /// Texts that outputs have more often than their inputs.
    pub additions: Vec<&'a str>,
    /// Lengths that many rows share.
    pub lengths: Vec<usize>,
    /// For each labelled lane, the inputs nearest to the output.
    sources: Vec<Vec<&'a str>>,
}

impl<'a> Constants<'a> {
    pub fn new(lanes: &'a Lanes, types: &'a [(String, Type)]) -> Self {
        let rows = 0..lanes.labelled();
        let cells: Vec<Vec<_>> = rows.clone().map(|lane| lanes.texts(lane, types).collect()).collect();
        let mut columns: Vec<_> = (0..cells[0].len()).collect();
        if columns.len() > MOST_SOURCES {
            let far = |column: usize, goal: &Vec<String>| {
                rows.clone()
                    .map(|lane| u32::from(distance(&cells[lane][column].to_lowercase(), &goal[lane])))
                    .sum::<u32>()
            };
            columns.sort_by_cached_key(|&column| lanes.goals.iter().map(|goal| far(column, goal)).min());
            columns.truncate(MOST_SOURCES);
        }
        let sources = cells.iter().map(|cells| columns.iter().map(|&column| cells[column]).collect()).collect();
        let mut constants = Self { marks: Vec::new(), additions: Vec::new(), lengths: Vec::new(), sources };
        constants.marks = constants.marks(lanes);
        if !lanes.goals.is_empty() {
            let added = |lane| tokens(lanes.output(lane)).into_iter().map(move |token| (lane, token));
            let added = rows.flat_map(added).filter(|(lane, token)| constants.is_added_in(lanes, *lane, token));
            let common = ranked(added.map(|(_, token)| (token, 1))).into_iter();
            constants.additions =
                common.filter(|(token, votes)| *votes > 1 || !is_word(token)).map(|top| top.0).take(4).collect();
            constants.lengths = constants.lengths(lanes);
        }
        constants
    }

    fn is_added_in(&self, lanes: &Lanes, lane: usize, text: &str) -> bool {
        find(lanes.output(lane), text).is_some()
            && self.sources[lane]
                .iter()
                .all(|source| lanes.output(lane).matches(text).count() > source.matches(text).count())
    }

    /// Whether a text is empty, or some output has it more often than its inputs.
    pub fn is_added(&self, lanes: &Lanes, text: &str) -> bool {
        text.is_empty()
            || (!lanes.goals.is_empty() && (0..lanes.labelled()).any(|lane| self.is_added_in(lanes, lane, text)))
    }

    /// Whether some input has this text.
    pub fn occurs(&self, text: &str) -> bool {
        self.sources.iter().flatten().any(|source| find(source, text).is_some())
    }

    /// Punctuation, words that many rows share, and above all what stands next to the wanted parts.
    fn marks(&self, lanes: &Lanes) -> Vec<&'a str> {
        let mut votes = Vec::new();
        for (lane, sources) in self.sources.iter().enumerate() {
            let [mut near, mut present] = [(); 2].map(|()| IndexSet::<&str, FixedState>::default());
            for &source in sources {
                let ends = boundaries(source);
                present.extend(ends.windows(2).map(|ends| &source[ends[0]..ends[1]]));
                present.extend(source.split(char::is_alphanumeric).filter(|run| (2..=4).contains(&run.len())));
                let folded = source.to_lowercase();
                for goal in lanes.goals.iter().map(|goal| &goal[lane]).filter(|_| folded.len() == source.len()) {
                    let places = folded.match_indices(goal.as_str()).take(2).filter(|_| !goal.is_empty());
                    for (start, end) in places.map(|(start, _)| (start, start + goal.len())) {
                        let left = ends.iter().rev().filter(|&&at| at < start).take(CONTEXT);
                        let right = ends.iter().filter(|&&at| at > end).take(CONTEXT);
                        near.extend(left.filter_map(|&at| source.get(at..start)));
                        near.extend(right.filter_map(|&at| source.get(end..at)));
                    }
                }
            }
            // Each lane adds 1 to the low half of a total, which so counts the rows.
            let vote = |mark: &str, weight: usize| (if is_word(mark) { weight } else { 4 * weight }) << 16;
            votes.extend(near.iter().map(|&mark| (mark, vote(mark, 4) + usize::from(!present.contains(mark)))));
            votes.extend(present.into_iter().map(|mark| (mark, vote(mark, 1) + 1)));
        }
        let least = (lanes.labelled() / 8).max(2).min(lanes.labelled());
        let shared = |(mark, total): &(&str, usize)| !is_word(mark) || total & 0xffff >= least;
        ranked(votes).into_iter().filter(shared).map(|(mark, _)| mark).collect()
    }

    /// The length of each goal, and of what stands before and after it, where most rows agree.
    fn lengths(&self, lanes: &Lanes) -> Vec<usize> {
        let mut votes = Vec::new();
        for (which, goal) in lanes.goals.iter().enumerate() {
            for (goal, sources) in goal.iter().zip(&self.sources) {
                let around = sources.iter().find_map(|source| {
                    source
                        .to_lowercase()
                        .split_once(goal.as_str())
                        .map(|(a, b)| [a, b].map(|side| side.chars().count()))
                });
                let lengths = [goal.chars().count()].into_iter().chain(around.into_iter().flatten());
                votes.extend(lengths.enumerate().map(|(kind, length)| ((which, kind, length), 1)));
            }
        }
        let agreed = ranked(votes).into_iter().take_while(|(_, votes)| 2 * votes > lanes.labelled());
        agreed.map(|((.., length), _)| length).filter(|&length| length > 0).collect()
    }
}
