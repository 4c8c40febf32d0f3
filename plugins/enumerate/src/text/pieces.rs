//! Deduces concatenations from the left: a beam search over how much of each output has been written.
//!
//! A row that the next piece does not continue is dropped, at the price of its bits. So one search finds answers,
//! answers in spite of wrong rows, and leaves for branches.

use memchr::memmem;
use noisyn_plugin::{Result, Term, TermBuilder, TextSlice, Value};

use super::bank::{Bank, Id, Map};
use super::constants::ranked;
use super::lanes::{Lanes, MOST_LABELLED, Mask, each};

const MOST_PIECES: usize = 20_000;
/// The pieces of one program.
const LONGEST: usize = 20;
/// The bytes of a literal, and of an output that pieces are looked for in.
const LONGEST_LITERAL: usize = 64;
const LONGEST_OUTPUT: usize = 2048;
/// What a byte of output is taken to cost until a piece explains it, and what a dropped row costs besides.
const BYTE: f32 = 4.0;
const DROPPED: f32 = 8.0;
/// A state that costs this much more than the best program is given up.
const SLACK: f32 = 40.0;

type Offsets = [u16; MOST_LABELLED];

struct Piece {
    id: Id,
    bits: f32,
    lengths: Offsets,
    empty: Mask,
}

#[derive(Clone, Copy)]
struct State {
    offsets: Offsets,
    alive: Mask,
    /// The bits of the pieces and the dropped rows, and those with the bits of what is left to write.
    spent: f32,
    estimate: f32,
    /// The state before, and the piece that led here.
    step: Option<(usize, Id)>,
    after_literal: bool,
}

/// Terms whose values stand in the outputs.
pub struct Pieces {
    all: Vec<Piece>,
    /// For each lane and byte of its output, the pieces that can start there.
    starts: Vec<Vec<Vec<u32>>>,
}

impl Pieces {
    pub fn new(lanes: &Lanes) -> Self {
        let length = |lane| Some(lanes.output(lane).len()).filter(|&length| length <= LONGEST_OUTPUT).unwrap_or(0);
        let rows = if lanes.goals.is_empty() { 0 } else { lanes.labelled() };
        Self { all: Vec::new(), starts: (0..rows).map(|lane| vec![Vec::new(); length(lane)]).collect() }
    }

    /// Adds a term that stands in the outputs of the lanes `inside`.
    pub fn add(&mut self, lanes: &Lanes, id: Id, bits: f32, values: TextSlice, inside: Mask) {
        if self.all.len() >= MOST_PIECES {
            return;
        }
        let mut piece = Piece { id, bits, lengths: [0; MOST_LABELLED], empty: 0 };
        for lane in each(inside) {
            let (value, starts) = (values.get(lane).as_bytes(), &mut self.starts[lane]);
            piece.lengths[lane] = value.len() as u16;
            piece.empty |= Mask::from(value.is_empty()) << lane;
            let (output, mut from) = (&lanes.output(lane).as_bytes()[..starts.len()], 0);
            while let Some(at) = memmem::find(&output[from..], value).filter(|_| !value.is_empty()) {
                starts[from + at].push(self.all.len() as u32);
                from += at + 1;
            }
        }
        self.all.push(piece);
    }

    /// Concatenations that are right on some lanes, the best first.
    pub fn assemble(&self, bank: &mut Bank, width: usize) -> Result<Vec<Term>> {
        let (recipes, lanes) = (bank.recipes.clone(), bank.lanes.clone());
        let (Some(join), Some(hole), false) = (&recipes.concatenation, recipes.piece_hole(), self.starts.is_empty())
        else {
            return Ok(Vec::new());
        };
        let beam = Beam { pieces: self, lanes: &lanes, hole, join: join.bits };
        let alive = each(lanes.all()).filter(|&lane| self.starts[lane].len() == lanes.output(lane).len());
        let alive = alive.fold(0, |mask, lane| mask | 1 << lane);
        let estimate = each(alive).map(|lane| beam.left(lane, 0)).sum();
        let start =
            State { offsets: [0; MOST_LABELLED], alive, spent: 0.0, estimate, step: None, after_literal: false };
        let (mut states, mut done, mut best) = (vec![start], Vec::new(), f32::INFINITY);
        let (mut layer, mut seen) = (0..1, Map::<(Offsets, Mask), u8>::default());
        for _ in 0..LONGEST {
            let mut next = Vec::new();
            for from in layer {
                beam.extend(bank, &states[from], from, width, &mut next)?;
            }
            next.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
            let first = states.len();
            for state in next {
                // A second way to the same place may differ on the unlabelled rows.
                let visits = seen.entry((state.offsets, state.alive)).or_default();
                if states.len() - first < width && *visits < 2 && state.spent < best + SLACK {
                    *visits += 1;
                    let (finished, total) = beam.finish(&state);
                    best = best.min(total);
                    done.extend((finished != 0).then_some((total, states.len())));
                    states.push(state);
                }
            }
            layer = first..states.len();
        }
        done.sort_by(|a, b| a.0.total_cmp(&b.0));
        let leans_left = recipes.fit(join.holes[0], join.result).is_some();
        let written = |&(_, last): &(f32, usize)| {
            let mut builder = TermBuilder::default();
            let steps = std::iter::successors(states[last].step, |(from, _)| states[*from].step);
            let mut parts: Vec<_> = steps.map(|(_, id)| bank.build(id, &mut builder)).collect();
            if leans_left {
                parts.reverse();
            }
            let root = parts
                .into_iter()
                .reduce(|a, b| builder.fill(&join.pattern, &if leans_left { [a, b] } else { [b, a] }))?;
            Some(builder.finish(root))
        };
        Ok(done.iter().take(width).filter_map(written).collect())
    }
}

struct Beam<'a> {
    pieces: &'a Pieces,
    lanes: &'a Lanes,
    hole: usize,
    join: f32,
}

impl Beam<'_> {
    /// The bits of the rest of an output.
    fn left(&self, lane: usize, offset: u16) -> f32 {
        BYTE * (self.pieces.starts[lane].len() - usize::from(offset)) as f32
    }

    /// The lanes that are written to the end, and the cost of stopping here.
    fn finish(&self, state: &State) -> (Mask, f32) {
        let open = each(state.alive).filter(|&lane| self.left(lane, state.offsets[lane]) > 0.0);
        open.fold((state.alive, state.spent), |(finished, total), lane| {
            (finished & !(1 << lane), total + DROPPED + self.left(lane, 0))
        })
    }

    fn advance(&self, state: &State, kept: Mask, bits: f32, length: impl Fn(usize) -> u16) -> State {
        let mut next = State { alive: kept, spent: state.spent + bits + self.join, after_literal: false, ..*state };
        for lane in each(state.alive & !kept) {
            next.spent += DROPPED + self.left(lane, 0);
            next.offsets[lane] = 0;
        }
        next.estimate = next.spent;
        for lane in each(kept) {
            next.offsets[lane] += length(lane);
            next.estimate += self.left(lane, next.offsets[lane]);
        }
        next
    }

    /// Appends the best states that one more piece leads to.
    fn extend(&self, bank: &mut Bank, state: &State, from: usize, width: usize, next: &mut Vec<State>) -> Result<()> {
        let mut fitting = Map::<u32, Mask>::default();
        for lane in each(state.alive) {
            let starting = self.pieces.starts[lane].get(usize::from(state.offsets[lane]));
            starting.into_iter().flatten().for_each(|&piece| *fitting.entry(piece).or_default() |= 1 << lane);
        }
        let least = (state.alive.count_ones() / 3).max(1);
        let mut states = Vec::new();
        for (piece, fits) in fitting {
            let piece = &self.pieces.all[piece as usize];
            let kept = fits | (piece.empty & state.alive);
            if kept.count_ones() >= least && !bank.entry(piece.id).superseded {
                let state = self.advance(state, kept, piece.bits, |lane| piece.lengths[lane]);
                states.push(State { step: Some((from, piece.id)), ..state });
            }
        }
        states.sort_by(|a, b| a.estimate.total_cmp(&b.estimate).then(a.step.cmp(&b.step)));
        next.extend(states.into_iter().take(2 * width));
        if !state.after_literal {
            for (literal, kept) in self.literals(state, least) {
                if let Some(operand) = bank.constant(self.hole, Value::Text(literal.into()))? {
                    let state = self.advance(state, kept, operand.bits, |_| literal.len() as u16);
                    next.push(State { step: Some((from, operand.id)), after_literal: true, ..state });
                }
            }
        }
        Ok(())
    }

    /// The texts that most outputs go on with, each ending where a word or the agreement does.
    fn literals(&self, state: &State, least: u32) -> Vec<(&str, Mask)> {
        let rest = |lane: usize| &self.lanes.output(lane)[usize::from(state.offsets[lane])..];
        let (mut found, mut kept, mut length) = (Vec::<(&str, Mask)>::new(), state.alive, 0);
        while length < LONGEST_LITERAL {
            let letter = |lane: usize| rest(lane)[length..].chars().next();
            let Some(&(common, _)) = ranked(each(kept).filter_map(letter).map(|letter| (letter, 1))).first() else {
                break;
            };
            let agreeing =
                each(kept).filter(|&lane| letter(lane) == Some(common)).fold(0, |mask: Mask, lane| mask | 1 << lane);
            if agreeing.count_ones() < least {
                break;
            }
            let in_word = |last: &str| last.ends_with(char::is_alphabetic) && common.is_alphabetic();
            found.pop_if(|(last, lanes)| *lanes == agreeing && in_word(last));
            (kept, length) = (agreeing, length + common.len_utf8());
            found.push((&rest(kept.trailing_zeros() as usize)[..length], kept));
        }
        found
    }
}
