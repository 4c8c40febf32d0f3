//! Bit-vector programs with several arbitrary constants, such as `(x ^ c1) * c2 + c3`.
//!
//! A program is a *shape* with holes for the constants, whose slots hold *leaves* without constants, perhaps inside a
//! *wrapper* that can be undone. Leaves and wrappers are screened first, without regard to any shape. Then the
//! constants of each shape are solved for, from the low end.

mod parts;
mod screen;
mod solve;

use noisyn_plugin::{Node, Result, Setup, Term, Type, Value, parallel_map};

use self::parts::{Shape, Shapes};
use self::screen::Screened;
use self::solve::Problem;
use crate::pool::Entry;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, Search};

/// The rows that are looked at: one bit of a word each.
const MOST_ROWS: usize = 64;
/// Other finders have the search to themselves until a step has this much effort.
const FIRST_EFFORT: Effort = 900_000;
/// While nothing explains data that fills its words, a step gets this many times its effort, up to a limit: the likely
/// shapes are few, and enumeration takes far longer to give up on a rule with arbitrary constants.
const HEAD_START: (Effort, Effort) = (30, 400_000_000);
/// About what one more assignment in the beam takes, over all bits.
const BEAM_EFFORT: Effort = 200_000;
/// About what it takes to make one leaf or shape, and the bytes that it holds.
const PART_EFFORT: Effort = 3_000;
const PART_BYTES: usize = 3_000;
const MOST_PARTS: usize = 30_000;
/// About what a wrong shape takes to refute.
const SOLVE_EFFORT: Effort = 8_000;
/// Jobs are dealt out in this many hands, however many threads there are.
const HANDS: usize = 8;

pub fn finders(setup: &Setup, rules: &Rules) -> Vec<Box<dyn Finder>> {
    let ty = setup.grammar.output();
    let has_constants = rules.constants.iter().zip(&rules.types).any(|(free, other)| *free && *other == ty);
    let applies = matches!(ty, Type::Bits { .. }) && has_constants;
    applies.then(|| Box::new(Constants::default()) as Box<dyn Finder>).into_iter().collect()
}

/// Each step starts afresh and reaches further, which wastes less than half of the work.
#[derive(Default)]
struct Constants {
    shapes: Option<Shapes>,
    /// The largest budget that this sample has had.
    reached: Effort,
}

/// Whether a program leaves room for a better one with several constants.
fn is_lacking(best: &Entry) -> bool {
    best.score.doubt.is_some() || best.branches > 0 || best.score.risk.errors > 0
}

impl Finder for Constants {
    fn resample(&mut self) {
        self.reached = 0;
    }

    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        let (rules, is_finite) = (search.rules, search.rules.is_finite());
        let is_plausible = search.pool.best().is_some_and(|best| {
            best.score.doubt.is_none() && best.branches == 0 && 4 * best.score.risk.errors <= search.examples.len()
        });
        if !is_finite && (effort < FIRST_EFFORT || is_plausible) || !search.pool.best().is_none_or(is_lacking) {
            return Ok(Flow::More);
        }
        let is_baffled =
            search.pool.best().is_none_or(|best| best.score.doubt.is_some()) && search.examples.fills_words();
        let head_start = if is_baffled { effort.saturating_mul(HEAD_START.0).min(HEAD_START.1) } else { 0 };
        let budget = if is_finite { effort } else { head_start.max(effort / 3) };
        if budget <= self.reached {
            return Ok(Flow::More);
        }
        self.reached = budget;
        let beam = if is_finite { (budget / BEAM_EFFORT) as usize } else { 0 };
        let examples = search.examples.excerpt(MOST_ROWS);
        let count = examples.len();
        let tolerated = search.setup.shape.max_errors.unwrap_or(usize::MAX).min(count / 3) as u32;

        let most = MOST_PARTS.min(search.setup.memory / 8 / PART_BYTES);
        let parts = ((budget / 4 / PART_EFFORT) as usize).clamp(8, most.max(8));
        let shapes = self.shapes.get_or_insert_with(|| Shapes::new(rules, examples.inputs.len(), is_finite));
        shapes.extend(rules, parts, search.host);
        if shapes.is_complete() && shapes.all().is_empty() {
            return Ok(Flow::Done);
        }
        let screened = Screened::new(rules, &examples, parts, tolerated, budget / 4, search.host)?;
        let jobs = jobs(&shapes.all(), &screened, (budget / SOLVE_EFFORT) as usize + 1);

        let (host, hands) = (search.host, if jobs.len() < 4 * HANDS { 1 } else { HANDS });
        let play = |hand: usize| -> Result<_> {
            let (mut left, mut found) = (budget / hands as Effort, Vec::new());
            for &(shape, choice) in jobs.iter().skip(hand).step_by(hands) {
                let (leaves, outputs) = screened.columns(shape, choice);
                let inputs = examples.input_slices().into_iter().chain(leaves).collect();
                let problem = Problem { shape: &shape.term, inputs, outputs, tolerated, beam, host };
                if let Some((constants, errors)) = problem.solve(shape.is_low, &mut left)? {
                    found.push((errors, screened.program(shape, choice, &constants)));
                }
                if left == 0 || host.should_stop() || found.len() >= 4 {
                    break;
                }
            }
            Ok((found, left == 0))
        };
        let mut is_cut = jobs.len() as Effort > budget / SOLVE_EFFORT;
        for played in parallel_map(host, hands, play) {
            let (found, was_cut) = played?;
            is_cut |= was_cut;
            // Free constants fit as many rows as they are many, whatever the rows hold.
            let is_telling =
                |(errors, program): &(u32, Term)| is_finite || count > *errors as usize + literals(program);
            found.into_iter().filter(is_telling).try_for_each(|(_, program)| search.offer(program))?;
        }
        let is_exhausted = !is_cut && screened.is_complete && (shapes.is_complete() || parts >= most);
        Ok(if is_exhausted { Flow::Done } else { Flow::More })
    }
}

fn literals(program: &Term) -> usize {
    program.nodes().iter().filter(|node| matches!(node, Node::Literal(Value::Bits(_), _))).count()
}

/// Up to `count` pairs of a shape and a choice for its slots. A pair is as unlikely as the product of their ranks.
fn jobs<'a>(shapes: &[&'a Shape], screened: &Screened, count: usize) -> Vec<(&'a Shape, usize)> {
    /// Early shapes are about equally likely.
    const HEAD: usize = 32;
    let choices = |rank: usize, bound: usize| screened.choices(shapes[rank]).min(bound / (rank + HEAD));
    let total = |bound| (0..shapes.len()).map(|rank| choices(rank, bound)).sum::<usize>();
    let (mut bound, all) = (HEAD, total(usize::MAX));
    while total(bound) < count.min(all) {
        bound += bound / 2;
    }
    let mut pairs: Vec<_> =
        (0..shapes.len()).flat_map(|rank| (0..choices(rank, bound)).map(move |at| (rank, at))).collect();
    pairs.sort_by_key(|(rank, choice)| (rank + HEAD) * (choice + 1));
    pairs.into_iter().take(count).map(|(rank, choice)| (shapes[rank], choice)).collect()
}
