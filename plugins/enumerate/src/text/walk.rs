//! A best-first search on one set of lanes.
//!
//! Terms wait in several queues, which share the effort: one for each goal, nearest first, which goes deep; and two
//! for each nonterminal, cheapest first, which find what no distance points to, such as a date to reformat.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use noisyn_plugin::description::{output_bits, surprise_bits};
use noisyn_plugin::{Column, Host, Laws, Result, Semantics, Slice, Term, Type, UNDEFINED_TEXT, Value, parallel_map};

use super::bank::{Bank, Id, Map};
use super::constants::ranked;
use super::lanes::{Lanes, MOST_GOALS, Mask, distance, each, find};
use super::moves::{Move, Moves, plan};
use super::pieces::Pieces;
use super::recipes::{MOST_HOLES, Recipes};

/// How many bits of program one bit of distance on every row is worth.
const GREED: f32 = 5.0;
/// The cheapest terms of a nonterminal that are paired with each other.
const PARTNERS: usize = 24;
/// The lanes on which an inverse is asked for a constant, and the constants that are then tried.
const VOTERS: usize = 6;
const ELECTED: usize = 3;
/// The programs that are kept for each set of lanes that they get right.
const RIVALS: usize = 6;
/// The values computed in one call of a kernel, and what a call takes besides, in values.
const BATCH: usize = 512;
const CALL: usize = 10;
/// Fewer values than this are computed before another thread would wake.
const PARALLEL_FROM: usize = 4096;
const MOST_VERDICTS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Nearest(usize),
    /// The light moves only.
    Light(usize),
    Cheapest(usize),
}

struct Queue {
    order: Order,
    waiting: BinaryHeap<Reverse<(u32, Id)>>,
    /// The effort that it has had, over its share.
    spent: usize,
}

/// How one value stands to one lane's output.
#[derive(Clone, Copy)]
struct Verdict {
    distances: [u8; MOST_GOALS],
    is_inside: bool,
    is_inside_but_for_case: bool,
}

pub struct Walk {
    pub bank: Bank,
    pub moves: Arc<Vec<Moves>>,
    queues: Vec<Queue>,
    /// For each entry, whether its light and its heavy moves have been made.
    made: Vec<[bool; 2]>,
    partners: Vec<Vec<Id>>,
    verdicts: Map<u64, Verdict>,
    pieces: Pieces,
    /// The cheapest programs that get just these lanes right.
    fits: Map<Mask, Vec<(f32, Id)>>,
    /// The values computed so far.
    effort: usize,
}

impl Walk {
    pub fn new(recipes: Arc<Recipes>, lanes: Lanes, host: &dyn Host) -> Result<Self> {
        let count = recipes.grammar.nonterminals.len();
        let orders = (0..lanes.goals.len()).map(Order::Nearest).chain((0..count).map(Order::Light));
        let queue = |order| Queue { order, waiting: BinaryHeap::new(), spent: 0 };
        let queues = orders.chain((0..count).map(Order::Cheapest)).map(queue).collect();
        let (pieces, mut bank) = (Pieces::new(&lanes), Bank::new(recipes.clone(), Arc::new(lanes)));
        let leaves = recipes.leaves.iter().filter(|leaf| leaf.term.has_inputs());
        let inputs: Vec<_> =
            leaves.map(|leaf| bank.leaf(leaf.term.clone(), leaf.nonterminal, leaf.bits)).collect::<Result<_>>()?;
        let (moves, seeds) = plan(&mut bank, &inputs)?;
        let (made, verdicts, fits) = Default::default();
        let partners = vec![Vec::new(); count];
        let mut search =
            Self { bank, moves: Arc::new(moves), queues, made, partners, verdicts, pieces, fits, effort: 0 };
        for id in inputs {
            search.file(id, search.bank.values(id)?.into_owned().as_slice(), host)?;
        }
        search.make(&seeds, None, host)?;
        Ok(search)
    }

    /// Goes on for about this many more values; if `hasty`, only until some term is right on every lane.
    pub fn run(&mut self, effort: usize, hasty: bool, memory: usize, host: &dyn Host) -> Result<()> {
        const BETWEEN_CLOCKS: usize = 10_000;
        let (end, mut clock) = (self.effort + effort, self.effort);
        while self.effort < end && !(hasty && self.fits.contains_key(&self.bank.lanes.all())) {
            let waiting = self.queues.iter().enumerate().filter(|(_, queue)| !queue.waiting.is_empty());
            let Some((which, _)) = waiting.min_by_key(|(_, queue)| queue.spent) else { break };
            let (before, queue) = (self.effort, &mut self.queues[which]);
            let (order, Some(Reverse((_, id)))) = (queue.order, queue.waiting.pop()) else { break };
            self.expand(id, order, host)?;
            let price = match order {
                Order::Nearest(0) => 1,
                Order::Nearest(_) => 2,
                _ => 4,
            };
            self.queues[which].spent += price * (self.effort - before);
            if self.effort >= clock + BETWEEN_CLOCKS {
                clock = self.effort;
                if host.should_stop() || self.bytes() > memory {
                    break;
                }
            }
        }
        Ok(())
    }

    pub fn is_exhausted(&self) -> bool {
        self.queues.iter().all(|queue| queue.waiting.is_empty())
    }

    /// The bytes that it holds, roughly.
    pub fn bytes(&self) -> usize {
        const PER_ENTRY: usize = 200;
        self.bank.entries.len() * PER_ENTRY + self.verdicts.capacity() * size_of::<(u64, Verdict)>()
    }

    /// Programs that are right on some lanes, the best first.
    pub fn programs(&mut self, width: usize, hasty: bool) -> Result<Vec<Term>> {
        let lanes = self.bank.lanes.clone();
        let row_bits = |lane| output_bits(&lanes.examples, lane) as f32;
        let row_bits: Vec<_> = (0..lanes.labelled()).map(row_bits).collect();
        let mut found = Vec::new();
        for (&right, fits) in &self.fits {
            let missed: f32 = each(lanes.all() & !right).map(|lane| row_bits[lane]).sum();
            found.extend(fits.iter().enumerate().map(|(rank, &(bits, id))| (bits + missed, rank, id)));
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        // Rivals matter at the top; further down, what counts is to get other rows right.
        let varied = found.iter().enumerate().filter(|(at, (_, rank, _))| *at < 2 * RIVALS || *rank == 0);
        let mut programs: Vec<_> = varied.take(4 * width).map(|(_, &(.., id))| self.bank.term(id)).collect();
        if hasty && self.fits.contains_key(&lanes.all()) {
            programs.truncate(RIVALS);
            return Ok(programs);
        }
        // The best of each kind come first, in case there is no time for the rest.
        let mut assembled = self.pieces.assemble(&mut self.bank, width)?.into_iter();
        programs.splice(0..0, assembled.next());
        programs.extend(assembled);
        let outputs =
            (0..lanes.labelled()).map(|lane| (lanes.examples.outputs.as_slice().value(lane, lanes.examples.ty), 1));
        for (output, _) in ranked(outputs).into_iter().take(width) {
            programs.extend(self.bank.constant(0, output)?.map(|operand| self.bank.term(operand.id)));
        }
        Ok(programs)
    }

    fn expand(&mut self, id: Id, order: Order, host: &dyn Host) -> Result<()> {
        let (entry, [light, heavy]) = (*self.bank.entry(id), self.made[id as usize]);
        if entry.superseded {
            return Ok(());
        }
        let (moves, is_light) = (self.moves.clone(), matches!(order, Order::Light(_)));
        let (moves, values) = (&moves[entry.nonterminal], self.bank.values(id)?.into_owned());
        self.effort += 2 * (CALL + values.len());
        self.made[id as usize] = [true, heavy || !is_light];
        if !light {
            self.make(&moves.light, Some((id, &values)), host)?;
        }
        if !heavy && !is_light {
            self.make(&moves.heavy, Some((id, &values)), host)?;
            moves.solved.iter().try_for_each(|made| self.solve(made, id, &values, host))?;
        }
        if is_light { self.pair(&moves.paired, id, &values, host) } else { Ok(()) }
    }

    /// Combines a term with the cheapest others.
    fn pair(&mut self, moves: &[Move], id: Id, values: &Column, host: &dyn Host) -> Result<()> {
        let (recipes, own) = (self.bank.recipes.clone(), self.bank.entry(id).nonterminal);
        // Sums of sums are without number, and the formula search does better at them.
        if recipes.ty(own) != Type::Text && self.bank.is_reworked(id) {
            return Ok(());
        }
        let mut pairs = Vec::new();
        for made in moves {
            let hole = recipes.all[made.recipe].holes[1 - made.hole];
            for (nonterminal, partners) in self.partners.iter().enumerate() {
                let Some(fit) = recipes.fit(hole, nonterminal) else { continue };
                let bits = |partner: Id| made.bits + fit + self.bank.entry(partner).bits;
                pairs.extend(partners.iter().map(|&partner| Move {
                    operands: [partner; MOST_HOLES],
                    bits: bits(partner),
                    ..*made
                }));
            }
        }
        // Texts are many, and two of them seldom meet: only the cheapest are paired.
        let most = if recipes.ty(own) == Type::Text { PARTNERS / 2 } else { PARTNERS };
        if self.partners[own].len() < most {
            self.partners[own].push(id);
        } else if recipes.ty(own) == Type::Text {
            return Ok(());
        }
        self.make(&pairs, Some((id, values)), host)
    }

    /// Asks an inverse which second operand would turn a term into the output, and tries what most lanes answer.
    fn solve(&mut self, made: &Move, id: Id, values: &Column, host: &dyn Host) -> Result<()> {
        let (recipes, lanes) = (self.bank.recipes.clone(), self.bank.lanes.clone());
        let recipe = &recipes.all[made.recipe];
        let Some(Semantics::Kernel(kernel)) = recipe.op.as_ref().map(|op| &op.semantics) else { return Ok(()) };
        if recipes.ty(recipe.result) != lanes.examples.ty || recipe.obeys(Laws::TABULATES) {
            return Ok(());
        }
        let voters = if recipe.obeys(Laws::RECOVERS) { lanes.labelled() } else { VOTERS.min(lanes.labelled()) };
        let (ty, mut answers) = (recipes.ty(recipe.holes[1]), Column::new(recipes.ty(recipe.holes[1])));
        kernel.invert(
            1,
            &[values, &lanes.examples.outputs].map(|column| column.as_slice().range(0..voters)),
            &mut answers,
        )?;
        self.effort += 4 * voters;
        let votes = (0..answers.len()).map(|lane| (answers.as_slice().value(lane, ty), 1));
        let elected = ranked(votes.filter(|(value, _)| *value != Value::Undefined));

        for (value, _) in elected.into_iter().take(ELECTED) {
            if let Some(operand) = self.bank.constant(recipe.holes[1], value)? {
                self.make(
                    &[Move { operands: [operand.id; MOST_HOLES], bits: made.bits + operand.bits, ..*made }],
                    Some((id, values)),
                    host,
                )?;
            }
        }
        Ok(())
    }

    /// Makes moves on a term, and files what is new.
    pub fn make(&mut self, moves: &[Move], subject: Option<(Id, &Column)>, host: &dyn Host) -> Result<()> {
        let (lanes, base) = (self.bank.lanes.count, subject.map_or(0.0, |(id, _)| self.bank.entry(id).bits));
        let width = subject.map_or(0, |(_, values)| values.as_slice().bytes() / 64);
        let filled = |made: &Move| {
            let mut operands = made.operands;
            subject.into_iter().for_each(|(id, _)| operands[made.hole] = id);
            operands
        };
        let size = (BATCH / (lanes + width / 8)).max(1);
        let batches: Vec<_> =
            moves.chunk_by(|a, b| a.recipe == b.recipe).flat_map(|alike| alike.chunks(size)).collect();
        let compute = |at: usize| {
            let choices: Vec<_> = batches[at].iter().map(filled).collect();
            self.bank.apply(batches[at][0].recipe, &choices, subject)
        };
        let computed: Vec<_> = match moves.len() * lanes {
            ..PARALLEL_FROM => (0..batches.len()).map(compute).collect(),
            _ => parallel_map(host, batches.len(), compute),
        };
        for (batch, values) in batches.into_iter().zip(computed) {
            let values = values?;
            self.effort += CALL + values.len() + width * batch.len();
            for (at, made) in batch.iter().enumerate() {
                let values = values.as_slice().range(at * lanes..(at + 1) * lanes);
                if let Some(id) = self.bank.add(made.recipe, filled(made), base + made.bits, values) {
                    self.effort += CALL / 2;
                    self.file(id, values, host)?;
                }
            }
        }
        Ok(())
    }

    /// Notes what a new term is good for, and queues it.
    fn file(&mut self, id: Id, values: Slice, host: &dyn Host) -> Result<()> {
        let (recipes, lanes, entry) = (self.bank.recipes.clone(), self.bank.lanes.clone(), *self.bank.entry(id));
        let (ty, labelled) = (recipes.ty(entry.nonterminal), lanes.labelled());
        self.made.resize(self.made.len().max(id as usize + 1), [false; 2]);
        let doubt = || surprise_bits(values.range(0..labelled), values.range(labelled..lanes.count)) as f32;
        if let Some(fit) = recipes.fit(0, entry.nonterminal) {
            let right =
                (0..labelled).fold(0, |mask, lane| mask | Mask::from(lanes.examples.agrees(values, lane)) << lane);
            if right != 0 {
                let (fits, bits) = (self.fits.entry(right).or_default(), entry.bits + fit);
                if fits.len() < RIVALS || bits < fits[RIVALS - 1].0 {
                    let bits = bits + doubt();
                    fits.retain(|(_, known)| !self.bank.entry(*known).superseded);
                    fits.insert(fits.partition_point(|known| known.0 <= bits), (bits, id));
                    fits.truncate(RIVALS);
                }
            }
        }
        let (mut distances, mut inside, mut but_for_case, mut filled) = ([0; MOST_GOALS], 0, 0, 0 as Mask);
        if let Slice::Texts(texts) = values {
            for (lane, value) in (0..labelled).map(|lane| (lane, texts.get(lane))) {
                filled |= Mask::from(!value.is_empty() && value != UNDEFINED_TEXT) << lane;
                if !lanes.goals.is_empty() {
                    let verdict = self.verdict(&lanes, lane, value);
                    distances.iter_mut().zip(verdict.distances).for_each(|(sum, one)| *sum += u32::from(one));
                    inside |= Mask::from(verdict.is_inside) << lane;
                    but_for_case |= Mask::from(verdict.is_inside_but_for_case) << lane;
                }
            }
        } else {
            filled = (0..lanes.count)
                .fold(0, |mask, lane| mask | Mask::from(values.value(lane, ty) != Value::Undefined) << lane);
        }
        if filled == 0 || ty == Type::Bool {
            return Ok(());
        }
        let is_common = |mask: Mask| 3 * mask.count_ones() >= labelled as u32 && mask & filled != 0;
        if let Some(fit) = recipes.piece_hole().and_then(|hole| recipes.fit(hole, entry.nonterminal))
            && is_common(inside)
        {
            self.pieces.add(&lanes, id, entry.bits + fit + doubt(), values.texts(), inside);
        }

        let moves = self.moves.clone();
        let moves = &moves[entry.nonterminal];
        // A term that says nothing on many rows is seldom on the way to an answer.
        let is_text = matches!(values, Slice::Texts(_));
        let bits = entry.bits
            + 16.0 * (1.0 - filled.count_ones() as f32 / if is_text { labelled } else { lanes.count } as f32);
        for queue in &mut self.queues {
            let priority = match queue.order {
                Order::Nearest(goal) if is_text && !moves.heavy.is_empty() => {
                    entry.bits + GREED * distances[goal] as f32 / labelled as f32
                }
                Order::Light(of) if of == entry.nonterminal && moves.light.len() + moves.paired.len() > 0 => bits,
                Order::Cheapest(of) if of == entry.nonterminal && moves.heavy.len() + moves.solved.len() > 0 => bits,
                _ => continue,
            };
            queue.waiting.push(Reverse(((16.0 * priority) as u32, id)));
        }
        // Where a number or a date stands in some outputs as it was first written, another format may serve the rest.
        let is_long = || values.bytes() >= (size_of::<usize>() + 4) * lanes.count;
        if is_text
            && is_common(inside)
            && inside != lanes.all()
            && is_long()
            && let Some(written) = self.bank.first_operand(id)
            && let of = self.bank.entry(written).nonterminal
            && !matches!(recipes.ty(of), Type::Text | Type::List)
        {
            let queues = self.queues.iter_mut().filter(|queue| queue.order == Order::Cheapest(of));
            queues.for_each(|queue| queue.waiting.push(Reverse((0, written))));
        }
        // The last touch, such as a change of case, cannot wait: the distance does not see it.
        if ty == Type::Text && is_common(but_for_case) && but_for_case & !inside != 0 {
            let ends = |made: &&Move| {
                let result = recipes.all[made.recipe].result;
                recipes.ty(result) == Type::Text && result != entry.nonterminal && self.moves[result].heavy.is_empty()
            };
            self.make(
                &moves.light.iter().filter(ends).copied().collect::<Vec<_>>(),
                Some((id, &values.to_column())),
                host,
            )?;
        }
        Ok(())
    }

    fn verdict(&mut self, lanes: &Lanes, lane: usize, value: &str) -> Verdict {
        if self.verdicts.len() >= MOST_VERDICTS {
            self.verdicts.clear();
        }
        *self.verdicts.entry(FixedState::default().hash_one((lane, value))).or_insert_with(|| {
            self.effort += 2 + value.len() / 32;
            let (folded, mut distances) = (value.to_lowercase(), [0; MOST_GOALS]);
            distances.iter_mut().zip(&lanes.goals).for_each(|(bits, goal)| *bits = distance(&folded, &goal[lane]));
            let is_inside_but_for_case = find(&lanes.goals[0][lane], &folded).is_some();
            Verdict { distances, is_inside: find(lanes.output(lane), value).is_some(), is_inside_but_for_case }
        })
    }
}
