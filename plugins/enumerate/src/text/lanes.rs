//! The rows that one search works on, and how near a value is to their outputs.

use memchr::memmem;
use noisyn_plugin::{Column, Examples, Slice, Type, spread};

/// A set of lanes.
pub type Mask = u64;

pub const MOST_LABELLED: usize = 48;
const MOST_UNLABELLED: usize = Mask::BITS as usize - MOST_LABELLED;
/// The whole output, its first three parts and its last.
pub const MOST_GOALS: usize = 5;
/// Parts are looked for in this many bytes of an output.
const LONGEST_PARSE: usize = 256;

/// Some labelled rows, followed by some unlabelled ones.
pub struct Lanes {
    pub examples: Examples,
    /// A column for each input, over all lanes.
    pub inputs: Vec<Column>,
    pub count: usize,
    /// Texts to work towards, in lower case, for each labelled lane. The first is the output.
    pub goals: Vec<Vec<String>>,
}

impl Lanes {
    pub fn new(examples: Examples, unlabelled: &[Column], types: &[(String, Type)]) -> Self {
        let spare = unlabelled.first().map_or(0, Column::len);
        let extra = spread(spare, MOST_UNLABELLED.min(examples.len().max(8)));
        let mut inputs = examples.inputs.clone();
        for (column, more) in inputs.iter_mut().zip(unlabelled) {
            column.extend(more.as_slice().gather(&extra).as_slice());
        }
        let mut lanes = Self { count: examples.len() + extra.len(), examples, inputs, goals: Vec::new() };
        if lanes.examples.ty == Type::Text {
            lanes.goals = lanes.goals(types);
        }
        lanes
    }

    pub fn labelled(&self) -> usize {
        self.examples.len()
    }

    /// Every labelled lane.
    pub fn all(&self) -> Mask {
        (1 << self.labelled()) - 1
    }

    pub fn slices(&self) -> Vec<Slice<'_>> {
        self.inputs.iter().map(Column::as_slice).collect()
    }

    /// A lane's output, which must be a text.
    pub fn output(&self, lane: usize) -> &str {
        self.examples.outputs.as_slice().texts().get(lane)
    }

    /// A lane's text inputs.
    pub fn texts<'a>(&'a self, lane: usize, types: &'a [(String, Type)]) -> impl Iterator<Item = &'a str> + Clone {
        let texts = self.inputs.iter().zip(types).filter(|(_, (_, ty))| *ty == Type::Text);
        texts.map(move |(column, _)| column.as_slice().texts().get(lane))
    }

    /// The output, and those of its parts that differ from it and from each other on many rows.
    fn goals(&self, types: &[(String, Type)]) -> Vec<Vec<String>> {
        let outputs: Vec<_> = (0..self.labelled()).map(|lane| self.output(lane).to_lowercase()).collect();
        let copied = |(lane, output): (usize, &String)| {
            copied_parts(output, &self.texts(lane, types).map(str::to_lowercase).collect::<Vec<_>>())
        };
        let parts: Vec<_> = outputs.iter().enumerate().map(copied).collect();
        let mut goals = vec![outputs];
        for position in [0, usize::MAX, 1, 2] {
            let pick = |parts: &Vec<String>| parts.get(position.min(parts.len().saturating_sub(1))).cloned();
            let goal: Vec<_> = parts.iter().map(|parts| pick(parts).unwrap_or_default()).collect();
            let differs = |other: &Vec<String>| {
                3 * goal.iter().zip(other).filter(|(a, b)| a != b && !a.is_empty()).count() > goal.len()
            };
            if goals.iter().all(differs) && goal.iter().any(|part| *part != goal[0]) {
                goals.push(goal);
            }
        }
        goals
    }
}

/// The longest stretches of an output that stand in an input, from left to right, without punctuation at their ends.
fn copied_parts(output: &str, inputs: &[String]) -> Vec<String> {
    let (mut rest, mut parts) = (output, Vec::new());
    if inputs.iter().any(|input| input.contains(output)) || output.len() > LONGEST_PARSE {
        return vec![output.into()];
    }
    loop {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let ends = || rest.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let Some(first) = ends().next() else { return parts };
        let copied = ends().take_while(|&end| inputs.iter().any(|input| find(input, &rest[..end]).is_some())).last();
        let mut part = &rest[..copied.unwrap_or(0)];
        // A stretch that runs into the next word does so by chance.
        if rest[part.len()..].starts_with(char::is_alphanumeric) {
            part = part.rfind(|letter: char| !letter.is_alphanumeric()).map_or(part, |at| &part[..at]);
        }
        parts.extend(
            Some(part.trim_end_matches(|letter: char| !letter.is_alphanumeric()).to_owned()).filter(|p| !p.is_empty()),
        );
        rest = &rest[part.len().max(first)..];
    }
}

pub fn find(text: &str, part: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), part.as_bytes())
}

/// About the bits that it would take to get from a value to a goal. It is oriented: what a value has too much can be
/// cut away, one end at a time, but what it has lost is dear.
pub fn distance(value: &str, goal: &str) -> u8 {
    let log = |count: usize| (count + 1).ilog2() as usize;
    let side = |excess: usize| if excess == 0 { 0 } else { 4 + log(excess) };
    let excess = value.len().abs_diff(goal.len());
    let bits = if value.starts_with(goal) || value.ends_with(goal) {
        side(excess)
    } else if let Some(at) = find(value, goal) {
        side(at) + side(excess - at)
    } else {
        let (value, goal) = (value.as_bytes(), goal.as_bytes());
        let head = value.iter().zip(goal).take_while(|(a, b)| a == b).count();
        let tail = value[head..].iter().rev().zip(goal[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let mut letters = value.iter();
        if goal.iter().all(|wanted| letters.any(|letter| letter == wanted)) {
            4 + log(excess * excess) + 3 * (usize::from(head == 0) + usize::from(tail == 0))
        } else {
            6 + 22 * (goal.len() - head - tail) / goal.len() + log(excess)
        }
    };
    bits as u8
}

/// The lanes of a mask.
pub fn each(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}
