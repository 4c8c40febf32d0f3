//! The finder for programs on texts, with the numbers and dates inside them.
//!
//! A [best-first search](walk) makes [moves](moves) on terms, led by their [distance](lanes::distance) to the output
//! and to its parts. [Concatenations](pieces) are deduced from the left, and constants come from the data or from
//! operators' inverses. The rows that the best leaf misses get a search of their own, and a decision tree joins them.

mod bank;
mod conditions;
mod constants;
mod cuts;
mod lanes;
mod lookups;
mod mistakes;
mod moves;
mod pieces;
mod recipes;
mod speller;
mod walk;

use std::sync::Arc;

use noisyn_plugin::{Laws, Node, Result, Setup, Term, Type, Value};

use self::lanes::{Lanes, MOST_LABELLED};
use self::mistakes::doubtful_rows;
use self::recipes::Recipes;
use self::walk::Walk;
use crate::branches::Conditions;
use crate::pool::Entry;
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, MILLISECOND, Search};

/// What it takes to compute and file one value.
const PER_VALUE: Effort = 130;
/// The labelled lanes of a search at first, and once the effort has reached [`WIDER_FROM`].
const LANES: [usize; 2] = [12, 24];
const WIDER_FROM: Effort = 20 * MILLISECOND;
/// Long cells get fewer lanes, so that one move reads no more than this.
const MOST_BYTES: usize = 64 << 10;
/// The terms that are tried as the key of a lookup table.
const MOST_KEYS: usize = 2000;
/// Where no row may be wrong, rows that nothing fits get a leaf each from this effort on.
const SPELLS_FROM: Effort = 20 * MILLISECOND;
/// An output that is no text gives little to steer by, so after this effort the exact pass does better.
const UNGUIDED_UNTIL: Effort = 100 * MILLISECOND;

/// The finder, if the grammar makes something of texts besides choosing a branch by them.
pub fn finders(setup: &Setup, rules: &Rules) -> Vec<Box<dyn Finder>> {
    let is_textual = |node: &Node| {
        let Node::Apply(op, _) = node else { return false };
        let is_equality =
            op.result == Type::Bool && op.laws.contains(Laws::COMMUTATIVE) && rules.types[0] != Type::Bool;
        op.operands.contains(&Type::Text) && !op.laws.contains(Laws::SELECT) && !is_equality
    };
    if !rules.productions.iter().flat_map(|production| production.pattern.nodes()).any(is_textual) {
        return Vec::new();
    }
    let recipes = Arc::new(Recipes::new(&setup.grammar, rules));
    vec![Box::new(Texts { recipes, main: None, conditions: Conditions::default() })]
}

struct Texts {
    recipes: Arc<Recipes>,
    /// The search on the sample as a whole.
    main: Option<Walk>,
    conditions: Conditions<Term>,
}

/// Whether any program without errors will do.
fn is_hasty(search: &Search) -> bool {
    search.setup.programs == 0
}

/// Whether the best program has no conditional, and few wrong rows, which all look like mistakes.
fn blames_only_mistakes(search: &Search) -> bool {
    search.pool.best().is_some_and(|best| {
        let is_plausible = best.score.doubt.is_none() && 5 * best.score.risk.errors <= search.examples.len();
        is_plausible && best.branches == 0 && doubtful_rows(search.examples, &best.program) == Ok(0)
    })
}

fn values(effort: Effort) -> usize {
    (effort / PER_VALUE) as usize
}

/// The programs that a step of this effort looks at, in each place where it must choose.
fn width(effort: Effort) -> usize {
    4 + 4 * (1 + effort / MILLISECOND).ilog2() as usize
}

/// Up to `count` rows of the sample, of which a third are ones that the best program gets wrong, if there are so many.
fn telling_rows(search: &Search, count: usize) -> Result<Vec<u32>> {
    let (examples, mut rows) = (search.examples, Vec::new());
    if let Some(best) = search.pool.best().filter(|_| examples.len() > count) {
        let predicted = examples.predict(&best.program)?;
        rows = Rows::matching(examples.len(), |row| !examples.agrees(predicted.as_slice(), row)).spread(count / 3);
    }
    let others = Rows::matching(examples.len(), |row| !rows.contains(&(row as u32)));
    rows.extend(others.spread(count - rows.len()));
    rows.sort_unstable();
    Ok(rows)
}

fn offer_leaves(search: &mut Search, leaves: Vec<Term>) -> Result<()> {
    let host = search.host;
    leaves.into_iter().take_while(|_| !host.should_stop()).try_for_each(|leaf| search.offer_leaf(leaf))
}

impl Texts {
    fn walk(&self, search: &Search, rows: &[u32], with_unlabelled: bool) -> Result<Walk> {
        let bytes = |&row: &u32| {
            search
                .examples
                .inputs
                .iter()
                .map(|input| input.as_slice().range(row as usize..row as usize + 1).bytes())
                .max()
        };
        let longest = rows.iter().filter_map(bytes).max().unwrap_or(1);
        let rows = &rows[..rows.len().min((MOST_BYTES / longest).max(2))];
        let unlabelled =
            if with_unlabelled && longest < MOST_BYTES / LANES[0] { &search.setup.unlabelled[..] } else { &[] };
        Walk::new(
            self.recipes.clone(),
            Lanes::new(search.examples.gather(rows), unlabelled, &self.recipes.grammar.inputs),
            search.host,
        )
    }

    /// Goes on with the main search, and returns its programs.
    fn advance(&mut self, search: &mut Search, effort: Effort, lanes: usize) -> Result<Vec<Term>> {
        let main = match self.main.take() {
            Some(main) if main.bank.lanes.labelled() >= lanes.min(search.examples.len()) => main,
            _ => self.walk(search, &telling_rows(search, lanes)?, true)?,
        };
        let main = self.main.insert(main);
        main.run(values(effort), is_hasty(search), search.setup.memory / 4, search.host)?;
        let programs = main.programs(width(effort), is_hasty(search))?;
        for (at, program) in programs.iter().enumerate() {
            if at > 1 && if is_hasty(search) { search.is_over() } else { search.host.should_stop() } {
                break;
            }
            search.offer(program.clone())?;
        }
        Ok(programs)
    }

    /// Searches the rows that the widest leaf misses, then those that the two widest miss, and so on.
    fn cover(&self, search: &mut Search, effort: Effort) -> Result<()> {
        let (all, mut last) = (Rows::all(search.examples.len()), 0);
        for depth in 1..=width(effort) / 4 + 1 {
            let left =
                search.cover(&all).iter().take(depth).fold(all.clone(), |left, leaf| left.without(&leaf.right.0));
            if left.is_empty()
                || left == all
                || std::mem::replace(&mut last, left.count()) == left.count()
                || search.is_over()
            {
                break;
            }
            let mut walk = self.walk(search, &left.spread(LANES[0]), false)?;
            walk.run(values(effort / (depth as Effort + 1)), is_hasty(search), search.setup.memory / 4, search.host)?;
            offer_leaves(search, walk.programs(width(effort) / 2, is_hasty(search))?)?;
        }
        Ok(())
    }

    /// The last resort: each row that no leaf gets right has its output copied from fixed places of its inputs.
    fn spell(&self, search: &mut Search) -> Result<()> {
        let examples = search.examples;
        for row in search.uncovered_rows().iter() {
            let source = |(position, (_, ty)): (usize, &(String, Type))| match examples.inputs[position]
                .as_slice()
                .value(row, *ty)
            {
                Value::Text(text) => Some((text, Term::input(position, *ty))),
                _ => None,
            };
            let sources: Vec<_> = self.recipes.grammar.inputs.iter().enumerate().filter_map(source).collect();
            let leaf = match examples.outputs.as_slice().value(row, examples.ty) {
                Value::Text(output) => self.recipes.speller.text(&output, &sources),
                output => self.recipes.speller.value(&output),
            };
            let Some(leaf) = leaf.filter(|_| !search.is_over()) else { break };
            search.offer(leaf.clone())?;
            search.offer_leaf(leaf)?;
        }
        Ok(())
    }

    fn branch(&mut self, search: &mut Search, effort: Effort) -> Result<()> {
        let (examples, rules) = (search.examples, search.rules);
        let mut walk = self.walk(search, &telling_rows(search, MOST_LABELLED)?, false)?;
        walk.run(values(effort / 16), false, search.setup.memory / 4, search.host)?;
        let subjects = 2 + (effort / (4 * MILLISECOND)).isqrt() as usize;
        for (test, nonterminal, bits) in
            walk.tests(subjects, search.host)?.into_iter().take_while(|_| !search.host.should_stop())
        {
            let truth = examples.predict(&test)?;
            let truth = Rows::of(truth.as_slice());
            for (id, branch) in rules.branches.iter().enumerate() {
                let holes = &rules.productions[branch.production].holes;
                let fit = branch.tested_hole(rules).and_then(|hole| self.recipes.fit(holes[hole], nonterminal));
                if let (Some(fit), Node::Hole(..)) = (fit, branch.test.root())
                    && self.conditions.is_new(id, &truth.0)
                {
                    let template = branch.template(rules, std::slice::from_ref(&test));
                    self.conditions.push(id, &truth.0, f64::from(bits + fit), template);
                }
            }
        }
        search.grow_tree(&self.conditions, Term::clone)
    }
}

impl Finder for Texts {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        // A smaller step would be all set-up.
        if effort < if is_hasty(search) { MILLISECOND / 4 } else { 2 * MILLISECOND } {
            return Ok(Flow::More);
        }
        let programs = self.advance(search, effort, LANES[usize::from(effort >= WIDER_FROM)])?;
        // A table can mimic any rule with few values, so rules get the first step to themselves.
        if let Some(main) = self
            .main
            .as_ref()
            .filter(|_| !search.is_over() && effort > 4 * MILLISECOND && !blames_only_mistakes(search))
        {
            let keys = values(effort) / (8 * search.examples.len());
            lookups::offer(&main.bank, search, self.recipes.grammar.inputs.len() + keys.min(MOST_KEYS))?;
        }
        let may_branch = !search.rules.arms().is_empty() && effort > 2 * MILLISECOND;
        if may_branch && !search.is_over() && !blames_only_mistakes(search) {
            offer_leaves(search, programs)?;
            self.cover(search, effort)?;
            if search.is_exact() && effort >= SPELLS_FROM {
                self.spell(search)?;
            }
            if !search.is_over() && search.cover(&Rows::all(search.examples.len())).len() > 1 {
                self.branch(search, effort)?;
            }
        }
        Ok(match &self.main {
            Some(main) if main.bytes() > search.setup.memory / 4 => Flow::Full,
            Some(main) if main.is_exhausted() && effort >= SPELLS_FROM => Flow::Done,
            _ if search.examples.ty != Type::Text && effort >= UNGUIDED_UNTIL => Flow::Done,
            _ => Flow::More,
        })
    }

    fn is_guided(&self, search: &Search) -> bool {
        search.examples.ty != Type::Bool
    }

    fn resample(&mut self) {
        (self.main, self.conditions) = Default::default();
    }

    /// The first program to fit is often not the plainest, and the longer it is, the less so.
    fn polish(&mut self, search: &mut Search, effort: Effort) -> Result<()> {
        let Some(best) = search.pool.best().filter(|best| !is_hasty(search) && best.branches == 0) else {
            return Ok(());
        };
        if blames_only_mistakes(search) && !search.host.should_stop() {
            let least = (best.size * best.size).min(400) as Effort * MILLISECOND / 2;
            let lanes = self.main.as_ref().map_or(LANES[0], |main| main.bank.lanes.labelled());
            self.advance(search, effort.max(least), lanes)?;
        }
        Ok(())
    }

    fn patience(&self, search: &Search, best: &Entry, since: Effort) -> Effort {
        let (errors, rows) = (best.score.risk.errors, search.examples.len());
        let has_few_doubts = || doubtful_rows(search.examples, &best.program).is_ok_and(|count| 16 * count <= rows + 8);
        let least = match () {
            () if search.is_exact() || (errors == 0 && best.branches == 0) || blames_only_mistakes(search) => return 0,
            // So many wrong rows, or some beside several branches, more often mean that the rule is still to be found.
            () if 5 * errors > rows => 500,
            () if best.branches > 1 && !has_few_doubts() => 500,
            () if best.branches == 0 && has_few_doubts() => 25,
            () => 200,
        };
        (3 * since).max(least * MILLISECOND)
    }
}
