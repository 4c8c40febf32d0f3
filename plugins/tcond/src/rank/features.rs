//! Describes a question and its candidates in numbers.
//!
//! A feature is a row of the ranker's first layer, with a strength from 0 to 1. Rows are numbered in the order in
//! which they are written here, so a change to this file needs a new version of the model format.

use foldhash::HashMap;

use super::backoff::Level;
use super::echo::Echo;
use super::hints::KINDS;
use super::network::{Case, ROWS};
use super::pool::{Candidate, Question, Seen, Shortlist};
use crate::program::{Instruction, View};
use crate::project::owners;
use crate::store::Follower;
use crate::symbol::{Symbol, mix};
use crate::syntax::{NONE, NodeId};

/// The most programs for one target.
pub(crate) const MOST_PROGRAMS: usize = 24;
/// Rows for the question as a whole, then for a candidate, then for each program, then for hashed node types.
const CANDIDATE_ROWS: usize = 16;
const PROGRAM_ROWS: usize = 160;
const ROWS_PER_PROGRAM: usize = 10;
const TYPE_ROWS: usize = PROGRAM_ROWS + MOST_PROGRAMS * ROWS_PER_PROGRAM;
/// From this share of the corpus on, a name has a row of its own, as node types do.
const COMMON: f32 = 4e-4;
/// The prior of the answer being none of the candidates.
const NONE_OF_THEM: f32 = 0.05;

/// The program that a row belongs to.
pub(crate) fn program_of(row: usize) -> Option<usize> {
    (PROGRAM_ROWS..TYPE_ROWS).contains(&row).then(|| (row - PROGRAM_ROWS) / ROWS_PER_PROGRAM)
}

fn flag(truth: bool) -> f32 {
    f32::from(u8::from(truth))
}

/// A number from 0 to `most`, on a logarithmic scale. The bits of a float are a logarithm that every platform agrees
/// on.
fn scaled(number: f32, most: f32) -> f32 {
    let log = |number: f32| ((1.0 + number).to_bits() - 1f32.to_bits()) as f32;
    if number > 0.0 { log(number) / log(most) } else { 0.0 }
}

fn amount(count: u32) -> f32 {
    scaled(count as f32, 64.0)
}

fn chance(probability: f32) -> f32 {
    scaled(probability * 2000.0, 2000.0)
}

fn add_types(case: &mut Case, group: u64, types: impl IntoIterator<Item = Symbol>) {
    for (slot, label) in (group * 16..).zip(types).filter(|(_, label)| *label != 0) {
        case.add(TYPE_ROWS + (mix(slot, label.into()) % (ROWS - TYPE_ROWS) as u64) as usize, [1.0]);
    }
}

/// What a program's levels say of one candidate.
#[derive(Clone, Copy, Default)]
struct Counted {
    probability: f32,
    /// The part of that from names that are widespread.
    widespread: f32,
    /// The levels that have seen it.
    depth: u8,
}

/// Finds the candidates among a level's followers, from whichever side has fewer.
struct Finder<'a> {
    candidates: &'a [Candidate<'a>],
    places: HashMap<Symbol, usize>,
}

impl Finder<'_> {
    /// Hands over each candidate that the level has: its place, its share of the probability, and if it is widespread.
    fn each(&self, level: &Level, mut found: impl FnMut(usize, f32, bool)) {
        let mut report = |place: usize, follower: Follower| {
            if let count @ 1.. = level.net(follower) {
                found(place, level.weight * count as f32, follower.is_widespread());
            }
        };
        if level.all.names.len() < 8 * self.candidates.len() {
            for &follower in level.all.names {
                self.places.get(&follower.name).into_iter().for_each(|&place| report(place, follower));
            }
        } else {
            self.candidates
                .iter()
                .enumerate()
                .for_each(|(place, candidate)| report(place, level.all.get(candidate.name)));
        }
    }

    fn counted<'l>(&self, levels: impl IntoIterator<Item = &'l Level<'l>>) -> Vec<Counted> {
        let mut all = vec![Counted::default(); self.candidates.len()];
        for level in levels {
            self.each(level, |place, probability, is_widespread| {
                all[place].probability += probability;
                all[place].widespread += probability * flag(is_widespread);
                all[place].depth += 1;
            });
        }
        all
    }
}

/// The features of a question, of each candidate, and last of "none of them".
pub(crate) fn describe(question: &Question, shortlist: &Shortlist) -> Case {
    let Question { view, ensemble, sites, .. } = *question;
    let (View { tree, cursor }, candidates) = (view, &shortlist.candidates);
    let near = |seen: Seen| if seen.count == 0 { 0.0 } else { 1.0 - scaled((cursor - seen.last) as f32, 50_000.0) };
    let label = |id: NodeId| view.read(Instruction::WriteType, id).value;
    let up = |id: NodeId| view.step(Instruction::Up, id);
    let (receiver, function) = (view.step(Instruction::Left, cursor), view.step(Instruction::Function, cursor));

    let mut case = Case::default();
    let distinct = candidates.iter().filter(|candidate| candidate.on_receiver.count > 0).count() as u32;
    case.add(0, [1.0, flag(question.project.is_some()), flag(!question.later().is_empty())]);
    case.add(3, [amount(question.prefix.len() as u32 * 8), scaled(sites.len() as f32, 2000.0)]);
    case.add(5, [amount(shortlist.on_receiver.count), near(shortlist.on_receiver), amount(distinct)]);
    case.add(8, [candidates.first().map_or(0.0, |first| first.prior.sqrt())]);
    let definition = view.step(Instruction::Definition, receiver);
    add_types(&mut case, 0, [receiver, definition, up(cursor), up(up(cursor)), up(up(up(cursor)))].map(label));
    case.end_question();

    let finder = Finder { candidates, places: candidates.iter().map(|candidate| candidate.name).zip(0..).collect() };
    let by_program = |chains: &Vec<Vec<Level>>| chains.iter().map(|levels| finder.counted(levels)).collect::<Vec<_>>();
    let counted: Vec<_> = shortlist.levels.iter().map(by_program).collect();
    let topics: Vec<_> = shortlist.topics.iter().map(|level| finder.counted([level])).collect();
    let by_kind = shortlist
        .hints
        .iter()
        .flat_map(|hints| (0..KINDS).map(move |kind| hints.iter().filter(move |hint| hint.0 == kind)));
    let hinted: Vec<_> = by_kind.map(|hints| finder.counted(hints.map(|hint| &hint.1))).collect();
    let echoes = Echo::of(question, &finder.places);
    let echo = Echo::features(&echoes);
    let mut written = vec![Vec::new(); ensemble.programs.len()];
    for (program, items) in ensemble.programs.iter().zip(&mut written) {
        program.run(view, ensemble.blocked, |_, item| items.push(item.value));
    }
    let likest = candidates.iter().map(|candidate| candidate.likeness).max().unwrap_or(0);

    for (place, candidate) in candidates.iter().enumerate() {
        let Candidate { mentioned, defined, used, on_receiver, in_scope, .. } = *candidate;
        let newer = |role: fn(&Candidate) -> Seen| {
            let newer = candidates.iter().filter(|other| role(other).last > role(candidate).last).count();
            flag(role(candidate).count > 0) / (1 + newer) as f32
        };
        let is_owned = defined.count > 0 && owners(tree, defined.last).any(|owner| shortlist.stems.contains(&owner));
        let is_local = |seen: Seen| flag(seen.count > 0 && function != NONE && seen.last > function);
        let roles = [mentioned, defined, used, on_receiver, in_scope];
        case.add(
            CANDIDATE_ROWS + 1,
            roles.into_iter().flat_map(|seen| [amount(seen.count), near(seen), is_local(seen)]),
        );
        case.add(
            CANDIDATE_ROWS + 16,
            [
                chance(candidate.prior),
                candidate.prior,
                newer(|candidate| candidate.used),
                newer(|candidate| candidate.on_receiver),
                newer(|candidate| candidate.defined),
                newer(|candidate| candidate.mentioned),
                flag(mentioned.count > 0 && mentioned.last != used.last),
                flag(defined.count > 0 && defined.last == mentioned.last),
                flag(candidate.is_next),
                flag(is_owned),
                amount(candidate.later),
                candidate.likeness as f32 / ensemble.width().max(1) as f32,
                flag(candidate.likeness > 0) / (1 + likest - candidate.likeness) as f32,
                flag(candidate.text.starts_with(char::is_uppercase)),
                amount(candidate.text.len() as u32),
            ],
        );
        let rare = |probability: f32| scaled(probability * 1e5, 1e5);
        case.add(CANDIDATE_ROWS + 31, [rare(topics[0][place].widespread)]);
        case.add(CANDIDATE_ROWS + 32, topics.iter().map(|topic| rare(topic[place].probability)));
        case.add(
            CANDIDATE_ROWS + 42,
            hinted.iter().flat_map(|kind| [rare(kind[place].probability), amount(kind[place].depth.into())]),
        );
        case.add(CANDIDATE_ROWS + 62, hinted[..KINDS].iter().map(|kind| chance(kind[place].widespread)));
        case.add(CANDIDATE_ROWS + 67, shortlist.neighbours.likeness(candidate.name, candidate.text));
        case.add(CANDIDATE_ROWS + 109, echo(place).into_iter().flatten());

        for (program, cached) in shortlist.cached.iter().enumerate() {
            let (row, width) = (PROGRAM_ROWS + program * ROWS_PER_PROGRAM, ensemble.columns(program).len() as f32);
            let (cached, is_copy) = (cached[place], written[program].contains(&candidate.name));
            let depth = f32::from(cached.depth) / width;
            case.add(row, [flag(is_copy), chance(cached.probability), cached.recent.sqrt(), depth]);
            for (scope, counted) in counted.iter().enumerate() {
                let Counted { probability, widespread, depth } = counted[program][place];
                case.add(row + 4 + 3 * scope, [chance(probability), f32::from(depth) / width, chance(widespread)]);
            }
        }
        if topics[0][place].widespread > COMMON {
            add_types(&mut case, 2, [candidate.name]);
        }
        if mentioned.count > 0 {
            let last = mentioned.last;
            add_types(&mut case, 1, [label(last), label(up(last)), label(up(up(last)))]);
        }
        case.end_candidate(candidate.prior);
    }
    case.add(CANDIDATE_ROWS, [1.0]);
    case.end_candidate(NONE_OF_THEM);
    case
}
