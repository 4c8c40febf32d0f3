//! The exact pass: every term in order of size, on the whole sample, for any type and any cost.
//!
//! It leaves a term out only where that is sound for the regularizer:
//!
//! - If no program costs less than its subterms, a term whose penalty reaches the best cost, since risks are not
//!   negative.
//! - If the regularizer is a sum over rules, also a term that has the values of an earlier one and no lower penalty.
//!   That fails where shared subterms count once.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use noisyn_plugin::{Column, Growth, Node, NodeId, Price, Result, Risk, Score, Slice, Term, TermBuilder};
use noisyn_plugin::{Type, description};
use smallvec::SmallVec;

use crate::branches::Conditions;
use crate::literals;
use crate::plan::{Id, Levels, Plan, Run};
use crate::rows::Rows;
use crate::search::{Effort, Flow, Search};

/// Values computed by one call of a kernel.
const BLOCK: usize = 1024;
/// The work that a proof always gets, and the most that a promising one does. Under the default cost few programs
/// are small enough to prove.
const PROOF_EFFORT: [Effort; 2] = [400_000, 60_000_000];

/// A production or a constant, as one nonterminal has it.
struct Choice {
    nonterminal: usize,
    pattern: Term,
    inlined: Term,
    holes: Vec<usize>,
    nodes: usize,
    symmetric: bool,
    price: Price,
    /// What it adds to an additive penalty.
    penalty: f64,
}

#[derive(Clone)]
struct Recipe {
    choice: usize,
    operands: SmallVec<[Id; 4]>,
    price: Price,
    penalty: f64,
}

/// The terms of one nonterminal.
struct Shelf {
    /// The values of each term on every row, one term after another.
    values: Column,
    recipes: Vec<Recipe>,
    levels: Levels,
    /// The cheapest term for each distinct value.
    cheapest: HashTable<(u64, Id)>,
    /// Terms that fill no hole are scored and not kept.
    fills_holes: bool,
}

pub struct Exact {
    choices: Vec<Choice>,
    shelves: Vec<Shelf>,
    plan: Plan<usize>,
    size: usize,
    growth: Growth,
    /// The penalty of no nodes at all.
    base: f64,
    /// Every constant that the grammar allows is among the choices.
    has_all_constants: bool,
    is_exhausted: bool,
    /// A term was left out for its penalty.
    has_pruned: bool,
    bytes: usize,
    /// Under a loss of 0 or 1, the risk of each number of errors.
    risks: Vec<Option<Risk>>,
    conditions: Conditions<Term>,
}

impl Exact {
    pub fn new(search: &mut Search) -> Self {
        let (setup, rules) = (search.setup, search.rules);
        let reachable = rules.reachable(&[0], |_| true);
        let has_all_constants =
            reachable.iter().all(|&n| !rules.constants[n] || literals::all(rules.types[n]).is_some());
        search.pool.lists_all = setup.programs > 1 && has_all_constants && rules.is_finite();
        Self {
            choices: Vec::new(),
            shelves: Vec::new(),
            plan: Plan::new(),
            size: 0,
            growth: if search.pool.lists_all { Growth::Arbitrary } else { setup.shape.growth },
            base: 0.0,
            has_all_constants,
            is_exhausted: false,
            has_pruned: false,
            bytes: 0,
            risks: vec![None; search.examples.len() + 1],
            conditions: Conditions::default(),
        }
    }

    /// Whether no program can beat the pool's best.
    pub fn is_proved(&self) -> bool {
        self.is_exhausted && self.has_all_constants
    }

    /// Whether it can come to an end, and so to a proof, whatever the programs cost.
    pub fn is_bounded(&self, search: &Search) -> bool {
        self.has_all_constants && (search.setup.grammar.max_nodes.is_some() || search.rules.is_finite())
    }

    /// Goes on for a bounded effort, if that could end in a proof.
    pub fn prove(&mut self, search: &mut Search, most: Effort) -> Result<()> {
        let [first, longest] = PROOF_EFFORT.map(|effort| effort.min(most));
        if !self.has_all_constants || self.step(search, first, false)? != Flow::More {
            return Ok(());
        }
        let is_finite = self.is_bounded(search);
        if search.setup.shape.description && !is_finite {
            return Ok(());
        }
        // The terms end only once they cost as much as the best program, so go on only if they are getting there.
        let mut effort = first;
        while effort < longest && (is_finite || self.has_pruned || effort < longest / 32) {
            effort *= 2;
            if self.step(search, effort / 2, false)? != Flow::More {
                break;
            }
        }
        Ok(())
    }

    /// Enumerates for about `effort`. If `grows_trees`, it also joins its terms under conditionals.
    pub fn step(&mut self, search: &mut Search, effort: Effort, grows_trees: bool) -> Result<Flow> {
        if self.shelves.is_empty() {
            self.start(search);
        }
        let (rows, arms) = (search.examples.len(), if grows_trees { search.rules.arms() } else { Vec::new() });
        let per_value = |ty: &Type| match ty {
            Type::Decimal => 120,
            Type::Text | Type::List => 20,
            _ => 4,
        };
        let per_row = search
            .rules
            .types
            .iter()
            .map(per_value)
            .fold(if search.setup.shape.custom_loss { 25 } else { 0 }, Effort::max);
        let per_term = 40 + per_row * rows as Effort + if self.growth == Growth::Additive { 0 } else { 1500 };
        let (mut spent, mut flow) = (0, Flow::More);
        while spent < effort && flow == Flow::More && !search.host.should_stop() {
            match self.plan.next(BLOCK.div_ceil(rows.max(1)).min(256)) {
                Some(run) => {
                    spent += 400 + per_term * run.count as Effort;
                    self.make(search, &run, &arms)?;
                }
                None if self.next_size(search) => spent += 100 * self.choices.len() as Effort,
                None => (self.is_exhausted, flow) = (true, Flow::Done),
            }
            // Vectors double as they grow, and the finders need their share.
            if self.bytes > search.setup.memory / if grows_trees { 3 } else { 16 } {
                flow = Flow::Full;
            }
        }
        if !arms.is_empty() {
            search.grow_tree(&self.conditions, Term::clone)?;
        }
        Ok(flow)
    }

    fn start(&mut self, search: &Search) {
        let (grammar, rules) = (&search.setup.grammar, search.rules);
        self.base = search.judge.penalty(&Term::hole(0, grammar.output()), Price::default());
        for nonterminal in rules.reachable(&[0], |_| true) {
            let mut choose = |pattern: &Term, inlined: &Term, holes: &[usize], symmetric: bool, price| {
                self.choices.push(Choice {
                    nonterminal,
                    pattern: pattern.clone(),
                    inlined: inlined.clone(),
                    holes: holes.to_vec(),
                    nodes: pattern.size(),
                    symmetric: symmetric && (self.growth == Growth::Additive || search.pool.lists_all),
                    price,
                    penalty: search.judge.penalty(pattern, price) - self.base,
                });
            };
            for (id, price) in rules.of(nonterminal) {
                let production = &rules.productions[id];
                choose(&production.pattern, &production.inlined, &production.holes, production.symmetric, price);
            }
            for (alias, source) in
                rules.aliases[nonterminal].iter().zip(&grammar.nonterminals).filter(|(_, n)| n.constants)
            {
                let Some(alias) = *alias else { continue };
                for value in literals::all(source.ty).unwrap_or_else(|| literals::likely(source.ty, search.examples)) {
                    let (price, literal) = (alias + source.constant_price(&value), Term::literal(value, source.ty));
                    choose(&literal, &literal, &[], false, price);
                }
            }
        }
        let shelf = |(nonterminal, &ty)| Shelf {
            values: Column::new(ty),
            recipes: Vec::new(),
            levels: Levels::default(),
            cheapest: HashTable::new(),
            fills_holes: self.choices.iter().any(|choice| choice.holes.contains(&nonterminal)),
        };
        self.shelves = rules.types.iter().enumerate().map(shelf).collect();
    }

    /// Plans the terms of the next size. False if no term can be that large.
    fn next_size(&mut self, search: &Search) -> bool {
        if self.size > 0 {
            self.shelves.iter_mut().for_each(|shelf| shelf.levels.close(shelf.recipes.len()));
        }
        self.size += 1;
        let mut largest = 0;
        for (id, choice) in self.choices.iter().enumerate() {
            let holes: Vec<_> = choice.holes.iter().map(|&hole| &self.shelves[hole].levels).collect();
            largest = largest.max(choice.nodes + holes.iter().map(|levels| levels.largest()).sum::<usize>());
            if let Some(rest) = self.size.checked_sub(choice.nodes) {
                self.plan.add(id, &holes, rest, choice.symmetric);
            }
        }
        self.size <= largest.min(search.setup.grammar.max_nodes.unwrap_or(usize::MAX))
    }

    fn make(&mut self, search: &mut Search, run: &Run<usize>, arms: &[usize]) -> Result<()> {
        let (rows, values) = (search.examples.len(), self.evaluate(search, run)?);
        let nonterminal = self.choices[run.key].nonterminal;
        for offset in 0..run.count {
            let values = values.as_slice().range(offset * rows..(offset + 1) * rows);
            let recipe = self.recipe(search, run, offset);
            let hash = FixedState::default().hash_one(values);
            let shelf = &self.shelves[nonterminal];
            let same = |&(other, id): &(u64, Id)| other == hash && shelf.values(id, 1, rows) == values;
            let earlier = shelf.cheapest.find(hash, same).map(|&(_, id)| id);
            let is_dominated = earlier.is_some_and(|id| shelf.recipes[id as usize].penalty <= recipe.penalty);
            // A rival has the same values as the program that it rivals.
            if nonterminal == 0 && (!is_dominated || search.setup.programs > 0) {
                self.score(search, &recipe, values)?;
            }
            if is_dominated {
                continue;
            }
            if !arms.is_empty() {
                self.offer_parts(search, &recipe, values, arms)?;
            }
            let bound = search.pool.best().map(|best| best.score).filter(|score| !score.risk.over_bound);
            let is_too_dear =
                self.growth < Growth::Arbitrary && bound.is_some_and(|bound| recipe.penalty >= bound.cost());
            self.has_pruned |= is_too_dear;
            let shelf = &mut self.shelves[nonterminal];
            if shelf.fills_holes && !is_too_dear {
                if self.growth == Growth::Additive {
                    let _ = shelf.cheapest.find_entry(hash, |&(_, id)| Some(id) == earlier).map(|entry| entry.remove());
                    shelf.cheapest.insert_unique(hash, (hash, shelf.recipes.len() as Id), |entry| entry.0);
                }
                self.bytes += values.bytes() + size_of::<Recipe>() + 32;
                shelf.values.extend(values);
                shelf.recipes.push(recipe);
            }
        }
        Ok(())
    }

    /// The values of the run's terms, one term after another.
    fn evaluate(&self, search: &Search, run: &Run<usize>) -> Result<Column> {
        let (choice, rows) = (&self.choices[run.key], search.examples.len());
        let tile = |values: Slice| {
            let mut tiled = values.to_column();
            (1..run.count).for_each(|_| tiled.extend(values));
            tiled
        };
        let operand = |hole: usize, count| self.shelves[choice.holes[hole]].values(run.operands[hole], count, rows);
        let fixed: Vec<_> =
            (0..choice.holes.len()).map(|hole| (hole != run.varying).then(|| tile(operand(hole, 1)))).collect();
        let holes: Vec<_> = fixed
            .iter()
            .map(|f| f.as_ref().map_or_else(|| operand(run.varying, run.count), Column::as_slice))
            .collect();
        let mut inputs = Vec::new();
        for node in choice.inlined.nodes() {
            if let Node::Input(position, _) = *node {
                inputs.resize(inputs.len().max(position + 1), Column::Words(Vec::new()));
                inputs[position] = tile(search.examples.inputs[position].as_slice());
            }
        }
        let (inputs, mut out): (Vec<_>, _) =
            (inputs.iter().map(Column::as_slice).collect(), Column::new(choice.pattern.ty()));
        choice.inlined.evaluate_into(&inputs, &holes, rows * run.count, &mut out)?;
        Ok(out)
    }

    fn recipe(&self, search: &Search, run: &Run<usize>, offset: usize) -> Recipe {
        let choice = &self.choices[run.key];
        let mut recipe = Recipe {
            choice: run.key,
            operands: run.operands.clone(),
            price: choice.price,
            penalty: self.base + choice.penalty,
        };
        for (hole, id) in recipe.operands.iter_mut().enumerate() {
            *id += if hole == run.varying { offset as Id } else { 0 };
            let part = &self.shelves[choice.holes[hole]].recipes[*id as usize];
            recipe.price = recipe.price + part.price;
            recipe.penalty += part.penalty - self.base;
        }
        match self.growth {
            Growth::Additive => {}
            Growth::Monotone => recipe.penalty = search.judge.penalty(&self.term(&recipe), recipe.price),
            Growth::Arbitrary => recipe.penalty = f64::NEG_INFINITY,
        }
        recipe
    }

    /// Offers a program, unless cheap bounds show that the pool has no use for it.
    fn score(&mut self, search: &mut Search, recipe: &Recipe, values: Slice) -> Result<()> {
        let (examples, shape, penalty) = (search.examples, search.setup.shape, recipe.penalty);
        let is_useful = |search: &Search, risk| {
            search.pool.may_keep(search.setup, self.size, &Score { risk, penalty, doubt: None })
        };
        let errors = (0..examples.len()).filter(|&row| !shape.custom_loss && !examples.agrees(values, row)).count();
        let risk = match self.risks[errors] {
            Some(risk) if !shape.description || !is_useful(search, risk) => risk,
            _ => search.judge.risk(values)?,
        };
        if !shape.custom_loss && self.risks[errors].is_none() {
            // Under the description length, the least risk of this many errors has the cheapest corrections.
            // No correction costs more than `correction_bits`, so this errs on the low side.
            let excess = |row| {
                description::correction_bits(examples, values, row) - description::least_correction_bits(examples.ty)
            };
            let wrong = (0..examples.len()).filter(|&row| shape.description && !examples.agrees(values, row));
            let per_bit = if shape.max_errors.is_some() { 1.0 } else { 1.0 / examples.len().max(1) as f64 };
            self.risks[errors] = Some(Risk { value: risk.value - per_bit * wrong.map(excess).sum::<f64>(), ..risk });
        }
        if is_useful(search, risk) { search.offer(self.term(recipe)) } else { Ok(()) }
    }

    /// Offers a term as an arm or as the condition of a conditional.
    fn offer_parts(&mut self, search: &mut Search, recipe: &Recipe, values: Slice, arms: &[usize]) -> Result<()> {
        let (nonterminal, examples) = (self.choices[recipe.choice].nonterminal, search.examples);
        if arms.contains(&nonterminal) {
            let right = Rows::matching(examples.len(), |row| examples.agrees(values, row));
            if search.leaves.wants(&right, recipe.price.bits) {
                search.offer_leaf(self.term(recipe))?;
            }
        }
        for (id, branch) in search.rules.branches.iter().enumerate() {
            let holes = &search.rules.productions[branch.production].holes;
            let Some(tested) = branch.tested_hole(search.rules).filter(|&hole| holes[hole] == nonterminal) else {
                continue;
            };
            let mut truth = Column::Words(Vec::new());
            branch.test.evaluate_into(
                &examples.input_slices(),
                &vec![values; tested + 1],
                examples.len(),
                &mut truth,
            )?;
            let truth = Rows::of(truth.as_slice());
            if self.conditions.is_new(id, &truth.0) {
                let template = branch.template(search.rules, &[self.term(recipe)]);
                self.bytes += size_of_val(template.nodes()) + examples.len() / 8;
                self.conditions.push(id, &truth.0, recipe.price.bits, template);
            }
        }
        Ok(())
    }

    fn term(&self, recipe: &Recipe) -> Term {
        let mut builder = TermBuilder::default();
        let root = self.build(recipe, &mut builder);
        builder.finish(root)
    }

    fn build(&self, recipe: &Recipe, builder: &mut TermBuilder) -> NodeId {
        let choice = &self.choices[recipe.choice];
        let part = |(&hole, &id): (&usize, &Id)| self.build(&self.shelves[hole].recipes[id as usize], builder);
        let parts: SmallVec<[_; 4]> = choice.holes.iter().zip(&recipe.operands).map(part).collect();
        builder.fill(&choice.pattern, &parts)
    }
}

impl Shelf {
    fn values(&self, first: Id, count: usize, rows: usize) -> Slice<'_> {
        self.values.as_slice().range(first as usize * rows..(first as usize + count) * rows)
    }
}
