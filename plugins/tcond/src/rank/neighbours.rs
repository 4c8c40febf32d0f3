//! The names and words near a cursor, which a candidate may repeat or resemble.

use crate::program::{Instruction, View};
use crate::symbol::{Symbol, Words, symbol, words_in};
use crate::syntax::{NONE, NodeId};

/// The bytes before the cursor that count as near, and those that count as not far.
const NEAR: usize = 120;
const NOT_FAR: usize = 600;
const LONGEST_HEADING: usize = 160;

/// A stretch of the source as plain text, so that comments and strings have their say.
pub(super) struct Passage<'a> {
    pub names: Vec<(Symbol, &'a str)>,
    /// A bit for each word of those names.
    words: [u64; 32],
}

impl<'a> Passage<'a> {
    fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> = texts.into_iter().flat_map(words_in).map(|name| (symbol(name), name)).collect();
        let mut words = [0; 32];
        for (_, name) in &names {
            Words::of(name).iter().for_each(|word| words[usize::from(word) / 64 % 32] |= 1 << (word % 64));
        }
        Self { names, words }
    }

    fn has(&self, word: u16) -> bool {
        self.words[usize::from(word) / 64 % 32] >> (word % 64) & 1 == 1
    }
}

pub(super) struct Neighbours<'a> {
    /// Those of the receiver, its definition, the nearest named ancestors, the function and earlier members.
    names: Vec<(Symbol, Words)>,
    /// The near text, the text before that, the last comment, the first line of the function around the cursor, and
    /// those of the functions around that.
    pub passages: [Passage<'a>; 5],
}

impl<'a> Neighbours<'a> {
    /// `last_member` is the site of the last member that was read from the cursor's receiver.
    pub fn new(view: View<'a>, last_member: NodeId) -> Self {
        let (View { tree, cursor }, step) = (view, |instruction, id| view.step(instruction, id));
        let chain =
            |instruction, from| std::iter::successors(Some(from), move |&id| Some(step(instruction, id))).take(8);
        let named =
            |from| chain(Instruction::Up, from).map(|id| view.name(id)).filter(|&name| name != NONE).chain([NONE; 3]);
        let (receiver, function) = (step(Instruction::Left, cursor), step(Instruction::Function, cursor));
        let mut nodes = vec![view.name(receiver), view.name(step(Instruction::Definition, receiver))];
        nodes.extend(named(cursor).take(3).chain(named(function).take(2)));
        nodes.extend([tree[cursor].previous_member, last_member]);
        let describe = |id| tree.get(id).map(|node| (node.value, Words::of(tree.text(id)))).unwrap_or_default();

        let before = tree.text.get(..tree[cursor].start as usize).unwrap_or_default();
        let part = |from: usize, to: usize| {
            let boundary =
                |at: usize| (at..before.len()).find(|&at| before.is_char_boundary(at)).unwrap_or(before.len());
            &before[boundary(from)..boundary(to)]
        };
        let back = |bytes: usize| before.len().saturating_sub(bytes);
        let heading = |id: NodeId| {
            let start = tree.get(id)?.start as usize;
            let left = part(start.saturating_sub(LONGEST_HEADING), start).rsplit('\n').next()?;
            Some([left, part(start, start + LONGEST_HEADING).split('\n').next()?])
        };
        // Comments are not in the tree, so they lie in the long gaps between its leaves.
        let leaves = tree.nodes[..cursor as usize].iter().rev().take(60).filter(|node| node.value != 0);
        let leaves = leaves.map(|node| (node.start as usize, usize::from(node.length)));
        let gaps = leaves.scan(before.len(), |end, (start, length)| {
            Some(part((start + length).min(*end), std::mem::replace(end, start)))
        });
        let comment = gaps.into_iter().find(|gap| words_in(gap).nth(1).is_some());
        let passages = [
            Passage::new([part(back(NEAR), before.len())]),
            Passage::new([part(back(NOT_FAR), back(NEAR))]),
            Passage::new(comment.map(|gap| gap.get(..NOT_FAR).unwrap_or(gap))),
            Passage::new(heading(function).into_iter().flatten()),
            Passage::new(chain(Instruction::Function, function).skip(1).take(3).filter_map(heading).flatten()),
        ];
        Self { names: nodes.into_iter().map(describe).collect(), passages }
    }

    /// For each name and each passage: whether it has the candidate, and two measures of the words that they share.
    pub fn likeness(&self, name: Symbol, text: &str) -> impl Iterator<Item = f32> {
        let words = Words::of(text);
        let count = words.iter().count().max(1) as f32;
        let to_name = move |(theirs, their_words): &(Symbol, Words)| {
            let shared = words.iter().filter(|&word| their_words.iter().any(|their| their == word)).count() as f32;
            let ends_alike = shared > 0.0 && words.iter().last() == their_words.iter().last();
            if *theirs == name { [1.0, 0.0, 0.0] } else { [0.0, shared / count, f32::from(u8::from(ends_alike))] }
        };
        let to_passage = move |passage: &Passage| {
            let shared = words.iter().filter(|&word| passage.has(word)).count() as f32;
            let is_there = shared == count && passage.names.iter().any(|(theirs, _)| *theirs == name);
            if is_there { [1.0, 0.0, 0.0] } else { [0.0, shared / count, shared / 4.0] }
        };
        self.names.iter().map(to_name).chain(self.passages.iter().map(to_passage)).flatten()
    }
}
