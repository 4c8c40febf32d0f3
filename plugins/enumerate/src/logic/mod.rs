//! The search for Boolean formulas: a local search over trees of connectives, with each tree's values as a bitset.
//!
//! One wrong bit says little about a formula, so nothing can be deduced from the outputs; but a formula that is partly
//! right has fewer errors, so it can be improved one subtree at a time.

mod atoms;
mod formula;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use noisyn_plugin::{Result, Type, description};

use self::formula::{Connective, Formula};
use crate::pool::Entry;
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, Search};
use crate::sketches::combinations;

/// The least work that goes into a formula with errors, and how much more than it took to find the best so far.
const LEAST_PATIENCE: Effort = 20_000_000;
const PATIENCE: Effort = 4;
/// How many more atoms than the best formula another may have, and still be worked on.
const SPARE_ATOMS: usize = 3;
const MOST_ATOMS: usize = 64;
/// The most combinations of parts that are tried for one connective in one place.
const MOST_COMBINATIONS: usize = 4096;

/// The finder for a grammar whose programs join Booleans.
pub fn finders(rules: &Rules) -> Result<Vec<Box<dyn Finder>>> {
    let connectives = if rules.types[0] == Type::Bool { Connective::all(rules)? } else { Vec::new() };
    if connectives.iter().all(|connective| connective.holes.len() < 2) {
        return Ok(Vec::new());
    }
    Ok(vec![Box::new(Logic { connectives, climb: None })])
}

struct Logic {
    connectives: Vec<Connective>,
    climb: Option<Climb>,
}

/// The state of the search on one sample. Description length guides it under any cost; the pool judges by the true one.
struct Climb {
    all: Rows,
    outputs: Rows,
    /// The bits of each number of errors.
    error_bits: Vec<f64>,
    /// For each nonterminal, the small formulas that moves put in.
    parts: Vec<Vec<Arc<Formula>>>,
    /// The formulas to work on, by their number of atoms and then by their description length in 1/16 bits.
    /// Each number of atoms takes its turn, so that a move may make a formula worse before the next makes it better.
    queues: Vec<BTreeMap<(u64, usize), Arc<Formula>>>,
    /// The fewest bits of a queued formula with these values.
    seen: HashMap<Rows, f64>,
    queued: usize,
    /// The description length and the atoms of the best formula, and the work done when it was found.
    best: (u64, usize, Effort),
    work: Effort,
}

/// A subtree's place in a formula.
struct Place<'a> {
    /// The operand taken at each connective on the way down.
    path: Vec<usize>,
    subtree: &'a Arc<Formula>,
    nonterminal: usize,
    /// The rows on which the subtree decides the result, and the values that make that right.
    care: Rows,
    wanted: Rows,
}

impl Finder for Logic {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        let climb = match &mut self.climb {
            Some(climb) => climb,
            empty => empty.insert(Climb::new(search, &self.connectives)?),
        };
        let end = climb.work + effort;
        while climb.work < end && !search.is_over() {
            let turns = climb.queues.iter_mut().take(climb.best.1 + SPARE_ATOMS + 1);
            let next: Vec<_> = turns.filter_map(|queue| queue.pop_first()).collect();
            if next.is_empty() || climb.work_left() == 0 {
                return Ok(Flow::Done);
            }
            for ((length, _), formula) in next.into_iter().take_while(|_| !search.host.should_stop()) {
                if length < climb.best.0 {
                    climb.best = (length, formula.atoms, climb.work);
                }
                search.offer(formula.term(&self.connectives))?;
                climb.expand(&formula, &self.connectives, search.rules);
            }
        }
        Ok(Flow::More)
    }

    fn resample(&mut self) {
        self.climb = None;
    }

    fn patience(&self, _: &Search, best: &Entry, _: Effort) -> Effort {
        let climbing = self.climb.as_ref().filter(|_| best.score.risk.errors > 0);
        climbing.filter(|climb| climb.work_left() > 0).map_or(0, |climb| climb.work + climb.work_left())
    }
}

impl Climb {
    fn new(search: &Search, connectives: &[Connective]) -> Result<Self> {
        let (rows, outputs) = (search.examples.len(), search.examples.outputs.as_slice().words());
        let mut climb = Self {
            all: Rows::all(rows),
            error_bits: (0..=rows).map(|errors| description::location_bits(errors, rows) + errors as f64).collect(),
            outputs: Rows::matching(rows, |row| outputs[row] != 0),
            parts: atoms::parts(search, connectives)?,
            queues: vec![BTreeMap::new(); MOST_ATOMS],
            seen: HashMap::default(),
            queued: 0,
            best: (u64::MAX, 1, 0),
            work: 0,
        };
        climb.parts[0].clone().into_iter().for_each(|formula| climb.queue(formula));
        Ok(climb)
    }

    fn work_left(&self) -> Effort {
        LEAST_PATIENCE.max(PATIENCE * self.best.2).saturating_sub(self.work)
    }

    fn queue(&mut self, formula: Arc<Formula>) {
        let fewest = self.seen.entry(formula.values.clone()).or_insert(f64::INFINITY);
        if formula.bits < *fewest && formula.atoms < MOST_ATOMS {
            *fewest = formula.bits;
            let errors = mistakes(&formula.values.0, &self.outputs, &self.all);
            self.queued += 1;
            self.queues[formula.atoms]
                .insert(((16.0 * (self.error_bits[errors] + formula.bits)) as u64, self.queued), formula);
        }
    }

    /// Queues the best of each kind of change at each place: another subtree, an operand alone, or one more connective.
    fn expand(&mut self, root: &Arc<Formula>, connectives: &[Connective], rules: &Rules) {
        let (all, mut changed) = (self.all.clone(), Vec::new());
        let whole = Place { path: Vec::new(), subtree: root, nonterminal: 0, care: all, wanted: self.outputs.clone() };
        let errors = mistakes(&root.values.0, &whole.wanted, &whole.care);
        let mut places = vec![whole];
        while let Some(place) = places.pop() {
            let elsewhere = errors - mistakes(&place.subtree.values.0, &place.wanted, &place.care);
            let mut rate = |values: &[u64], bits: f64| {
                self.work += 30 + 4 * values.len() as Effort;
                self.error_bits[elsewhere + mistakes(values, &place.wanted, &place.care)] + bits
            };
            let fits = |formula: &Formula, nonterminal: usize| rules.aliases[nonterminal][formula.owner].is_some();
            let mut subtrees: Vec<_> =
                place.subtree.operands().iter().filter(|part| fits(part, place.nonterminal)).cloned().collect();
            let others = self.parts[place.nonterminal].iter().filter(|part| part.values != place.subtree.values);
            subtrees.extend(least(others.map(|part| (rate(&part.values.0, part.bits), part))).cloned());
            for (id, connective) in connectives.iter().enumerate() {
                let keeps = |&kept: &usize| {
                    rules.aliases[place.nonterminal][connective.owner].is_some()
                        && fits(place.subtree, connective.holes[kept])
                };
                for kept in (0..if connective.symmetric { 1 } else { connective.holes.len() }).filter(keeps) {
                    let choices = |hole: usize| {
                        if hole == kept {
                            std::slice::from_ref(place.subtree)
                        } else {
                            &self.parts[connective.holes[hole]][..]
                        }
                    };
                    let choices: Vec<_> = (0..connective.holes.len()).map(choices).collect();
                    let rated = combinations(&choices, MOST_COMBINATIONS).filter_map(|operands| {
                        let values = connective.apply(operands.iter().map(|operand| &operand.values), &self.all);
                        let rating = rate(&values.0, operands.iter().map(|operand| operand.bits).sum());
                        (values != place.subtree.values).then_some((rating, operands))
                    });
                    subtrees
                        .extend(least(rated).map(|operands| Formula::join(connectives, id, &operands[..], &self.all)));
                }
            }
            changed
                .extend(subtrees.into_iter().map(|subtree| root.replace(connectives, &place.path, subtree, &self.all)));
            places.extend(place.operands(connectives, &self.all));
        }
        self.work += 2000 * (changed.len() + root.atoms) as Effort;
        changed.into_iter().for_each(|formula| self.queue(formula));
    }
}

impl<'a> Place<'a> {
    fn operands(&self, connectives: &[Connective], all: &Rows) -> Vec<Place<'a>> {
        let Some(connective) = self.subtree.connective().map(|id| &connectives[id]) else { return Vec::new() };
        let place = |(hole, subtree): (usize, _)| {
            let [if_false, if_true] = [&all.without(&all.0), all].map(|fixed| {
                let operands = self.subtree.operands().iter().enumerate();
                connective.apply(operands.map(|(at, operand)| if at == hole { fixed } else { &operand.values }), all)
            });
            let care = self.care.0.iter().zip(if_false.0.iter().zip(&if_true.0)).map(|(care, (a, b))| care & (a ^ b));
            let wanted = self.wanted.0.iter().zip(&if_false.0).map(|(wanted, if_false)| wanted ^ if_false);
            let (path, nonterminal) = ([&self.path[..], &[hole]].concat(), connective.holes[hole]);
            Place { path, subtree, nonterminal, care: Rows(care.collect()), wanted: Rows(wanted.collect()) }
        };
        self.subtree.operands().iter().enumerate().map(place).collect()
    }
}

#[inline]
fn mistakes(values: &[u64], wanted: &Rows, care: &Rows) -> usize {
    values.iter().zip(&wanted.0).zip(&care.0).map(|((a, b), care)| ((a ^ b) & care).count_ones() as usize).sum()
}

fn least<T>(rated: impl Iterator<Item = (f64, T)>) -> Option<T> {
    rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
