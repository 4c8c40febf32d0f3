//! The tests of conditionals, computed for banked terms on every row of the sample.
//!
//! A rare condition is false on all of a bank's 16 rows, so conditions are not taken from the bank, which would keep
//! only one of them. Their operands are.

use noisyn_plugin::{Node, Result, Term, Type, Value};
use smallvec::SmallVec;

use super::bank::{Bank, Values, recipes_of};
use super::form::Form;
use super::language::{Evaluator, Language, MOST_HOLES, Recipe, Shape, is_on_words};
use super::vector::{LANES, Vector, Word};
use super::{lanes_of, pack};
use crate::branches::Conditions;
use crate::literals;
use crate::plan::Plan;
use crate::rules::Rules;
use crate::search::Search;

/// A way to fill the test of a branch from the bank.
struct Test {
    branch: usize,
    /// What goes in each of the branch's tested holes, over the shape's holes.
    fillings: Vec<Term>,
    /// The bits of the fillings' own nodes.
    bits: f64,
}

pub struct Tests {
    tests: Vec<Test>,
    /// The whole Boolean of each test.
    shapes: Vec<Shape>,
    /// What a unit of size is taken to cost.
    bits_per_node: f64,
}

/// The nonterminals that tests take their operands from.
pub fn operands(rules: &Rules) -> Vec<usize> {
    let tested = rules
        .branches
        .iter()
        .flat_map(|branch| branch.tested_holes(rules).map(|hole| rules.productions[branch.production].holes[hole]));
    let tested: Vec<_> = tested.filter(|&nonterminal| rules.types[nonterminal].width().is_some()).collect();
    rules.reachable(&tested, |id| is_on_words(&rules.productions[id].inlined))
}

impl Tests {
    pub fn new(search: &Search, language: &Language) -> Result<Self> {
        let rules = search.rules;
        let bits_per_node = rules.of(0).map(|(_, price)| price.bits).reduce(f64::min).unwrap_or(1.0).max(2.0);
        let mut tests = Self { tests: Vec::new(), shapes: Vec::new(), bits_per_node };
        for (id, branch) in rules.branches.iter().enumerate().filter(|(_, branch)| is_on_words(&branch.test)) {
            let tested: Vec<_> =
                branch.tested_holes(rules).map(|hole| rules.productions[branch.production].holes[hole]).collect();
            let holes: Vec<_> =
                tested.iter().enumerate().map(|(number, &n)| Term::hole(number, rules.types[n])).collect();
            let mut add = |fillings: Vec<Term>, holes: &[usize], bits: f64, symmetric: bool| {
                tests.add(rules, language, id, fillings, holes, bits, symmetric)
            };
            add(holes, &tested, 0.0, false);
            let [only] = tested[..] else { continue };
            for (production, price) in rules.of(only).map(|(id, price)| (&rules.productions[id], price.bits)) {
                if !is_on_words(&production.inlined) {
                    continue;
                }
                if rules.types[only] == Type::Bool {
                    add(vec![production.pattern.clone()], &production.holes, price, production.symmetric);
                }
                // A test that hides in an operator, such as `a == 1`, is mostly reached through one more operator
                // with a constant, such as `a & 1`. A comparison is mostly with a constant from the data.
                let &[first, second] = production.holes.as_slice() else { continue };
                for (constant, bits) in constants(search, second, rules.types[only] == Type::Bool) {
                    add(
                        vec![production.pattern.fill(&[Term::hole(0, rules.types[first]), constant])],
                        &[first],
                        price + bits,
                        false,
                    );
                }
                if production.symmetric && rules.types[only] == Type::Bool {
                    for (masked, bits) in masked(search, language, first) {
                        let zero = Term::literal(Value::word(0, masked.ty()), masked.ty());
                        let Some(zero_bits) = bits_as(search, &zero, second) else { break };
                        add(vec![production.pattern.fill(&[masked, zero])], &[first], price + bits + zero_bits, false);
                    }
                }
            }
        }
        tests.drop_repeats()?;
        Ok(tests)
    }

    #[allow(clippy::too_many_arguments)]
    fn add(
        &mut self,
        rules: &Rules,
        language: &Language,
        branch: usize,
        fillings: Vec<Term>,
        holes: &[usize],
        bits: f64,
        symmetric: bool,
    ) {
        let Some(shelves) = holes.iter().map(|&hole| language.shelf_of[hole]).collect::<Option<Vec<_>>>() else {
            return;
        };
        let (test, mut next) = (&rules.branches[branch], fillings.iter());
        let placed = (0..rules.productions[test.production].holes.len())
            .map(|hole| if test.arms.contains(&hole) { Some(&test.test) } else { next.next() });
        let whole = test.test.fill(placed.flatten().collect::<Vec<_>>());
        if shelves.len() <= MOST_HOLES {
            // One more operator with a constant is tried on as many terms as the plain test is.
            let size = if shelves.len() == 1 { (bits / (4.0 * self.bits_per_node)) as usize } else { 0 };
            self.shapes.push(Shape { symmetric, ..Shape::plain(whole, &shelves, size) });
            self.tests.push(Test { branch, fillings, bits });
        }
    }

    /// Drops the tests of one operand that are constant, or split as an earlier one does, on some telling values.
    fn drop_repeats(&mut self) -> Result<()> {
        let telling = [
            0,
            1,
            2,
            3,
            4,
            5,
            6,
            7,
            !0,
            !1,
            !2,
            1 << 15,
            1 << 31,
            1 << 63,
            0x9e37_79b9_7f4a_7c15,
            0x51ed_2701_8c4b_3ae6,
        ];
        let (mut seen, mut keep, mut evaluator) = (Vec::new(), Vec::new(), Evaluator::<u64>::new());
        for (test, shape) in self.tests.iter().zip(&self.shapes) {
            let hole = shape.inlined.nodes().iter().find(|node| matches!(node, Node::Hole(..))).map(Node::ty);
            let is_wrapper = test.fillings.iter().all(|filling| filling.ty() != Type::Bool);
            let reads_input = shape.inlined.has_inputs();
            keep.push(match hole.filter(|_| shape.holes.len() == 1 && is_wrapper && !reads_input) {
                Some(ty) => {
                    let fails = evaluator
                        .run(&shape.inlined, &[], 1, |_, out| out[0] = Vector(telling) & Vector::splat(ty.mask()))?[0]
                        .zero_lanes();
                    let key = (test.branch, shape.holes[0], fails.min(!fails));
                    seen.push(key);
                    test.bits == 0.0 || (key.2 != 0 && !seen[..seen.len() - 1].contains(&key))
                }
                None => true,
            });
        }
        let (mut tests, mut shapes) = (keep.iter(), keep.iter());
        self.tests.retain(|_| tests.next() == Some(&true));
        self.shapes.retain(|_| shapes.next() == Some(&true));
        Ok(())
    }

    /// The distinct splits of the sample among the `count` smallest conditions.
    pub fn conditions<T: Word>(
        &self,
        search: &Search,
        language: &Language,
        bank: &Bank<T>,
        count: usize,
    ) -> Result<Conditions<Recipe>> {
        let recipes = self.recipes(bank, count);
        let (rows, words) = (search.examples.len(), search.examples.len().div_ceil(64));
        let mut needed = vec![0; language.shelves.len()];
        for recipe in &recipes {
            for (&shelf, id) in self.shapes[recipe.shape as usize].holes.iter().zip(recipe.operands) {
                needed[shelf] = needed[shelf].max(id as usize + 1);
            }
        }
        let (needed, mut truths) = (bank.replay_length(&needed), vec![0u64; recipes.len() * words]);
        let (mut values, mut evaluator) = (Values::new(Vec::new(), language.shelves.len()), Evaluator::new());
        for start in (0..rows).step_by(LANES) {
            if search.host.should_stop() {
                return Ok(Conditions::default());
            }
            let present = (1 << (rows - start).min(LANES)) - 1;
            values.inputs = pack(search, &lanes_of(&(start..rows.min(start + LANES)).collect::<Vec<_>>())).0;
            bank.replay(language, &mut values, needed, search.host)?;
            let store = |first: usize, block: &[Vector<T>]| {
                store(block, &mut truths[first * words + start / 64..], words, present, start % 64)
            };
            evaluator.recipes(&self.shapes, &recipes, &values.inputs, &values.shelves(), store)?;
        }
        let bits = |recipe: &Recipe| {
            let holes = self.shapes[recipe.shape as usize].holes.iter().zip(recipe.operands);
            let size: usize = holes.map(|(&shelf, id)| bank.terms[shelf].levels.size_of(id)).sum();
            self.tests[recipe.shape as usize].bits + self.bits_per_node * size as f64
        };
        let mut order: Vec<_> =
            recipes.iter().enumerate().map(|(at, recipe)| ((8.0 * bits(recipe)) as u32, at as u32)).collect();
        order.sort_by_key(|&(bits, _)| bits);
        let mut conditions = Conditions::default();
        for (bits, at) in order {
            let (recipe, truth) = (recipes[at as usize], &truths[at as usize * words..][..words]);
            let branch = self.tests[recipe.shape as usize].branch;
            if conditions.is_new(branch, truth) {
                conditions.push(branch, truth, f64::from(bits) / 8.0, recipe);
            }
        }
        Ok(conditions)
    }

    /// About `count` conditions, in order of size.
    fn recipes<T: Word>(&self, bank: &Bank<T>, count: usize) -> Vec<Recipe> {
        let (mut recipes, mut plan) = (Vec::new(), Plan::new());
        let largest = bank.terms.iter().map(|terms| terms.levels.largest()).max().unwrap_or(0);
        for size in 0..=MOST_HOLES * largest + self.shapes.iter().map(|shape| shape.size).max().unwrap_or(0) {
            for (id, shape) in self.shapes.iter().enumerate().filter(|(_, shape)| shape.size <= size) {
                let holes: SmallVec<[_; 4]> = shape.holes.iter().map(|&hole| &bank.terms[hole].levels).collect();
                plan.add(id, &holes, size - shape.size, shape.symmetric);
            }
            // A size is finished if that is not far more than was asked for, lest the last tests get no turn.
            while let Some(run) =
                plan.next((3 * count).saturating_sub(recipes.len()).max(1)).filter(|_| recipes.len() < 3 * count)
            {
                recipes.extend(recipes_of(&run, run.key));
            }
            if recipes.len() >= count / 2 {
                break;
            }
        }
        recipes
    }

    /// A condition's conditional, with holes for its arms.
    pub fn template<T: Word>(&self, rules: &Rules, language: &Language, bank: &Bank<T>, recipe: &Recipe) -> Term {
        let (test, shape) = (&self.tests[recipe.shape as usize], &self.shapes[recipe.shape as usize]);
        let operands: Vec<_> =
            shape.holes.iter().zip(recipe.operands).map(|(&shelf, id)| bank.term(language, shelf, id)).collect();
        let tested: Vec<_> = test.fillings.iter().map(|filling| filling.fill(&operands)).collect();
        rules.branches[test.branch].template(rules, &tested)
    }
}

/// Sets each value's true lanes in its own row of `truths`.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn store<T: Word>(values: &[Vector<T>], truths: &mut [u64], words: usize, present: u64, shift: usize) {
    for (value, truth) in values.iter().zip(truths.iter_mut().step_by(words)) {
        *truth |= (u64::from(!value.zero_lanes()) & present) << shift;
    }
}

/// The constants of a nonterminal, with their bits: those that it lists, and if `from_data` and it allows any, the
/// values of the inputs.
fn constants(search: &Search, nonterminal: usize, from_data: bool) -> Vec<(Term, f64)> {
    const MOST_FROM_DATA: usize = 64;
    let (rules, grammar, ty) = (search.rules, &search.setup.grammar, search.rules.types[nonterminal]);
    let listed = rules.of(nonterminal).map(|(id, _)| &rules.productions[id].pattern);
    let mut constants: Vec<_> =
        listed.filter(|pattern| !from_data && matches!(pattern.root(), Node::Literal(..))).cloned().collect();
    if rules.constants[nonterminal] {
        let inputs = search.examples.inputs.iter().zip(&grammar.inputs).filter(|(_, input)| from_data && input.1 == ty);
        let seen = inputs.flat_map(|(column, _)| literals::commonest(column.as_slice(), ty, MOST_FROM_DATA));
        constants.extend(std::iter::once(Value::word(1, ty)).chain(seen).map(|value| Term::literal(value, ty)));
    }
    constants
        .into_iter()
        .filter_map(|constant| Some((constant.clone(), bits_as(search, &constant, nonterminal)?)))
        .collect()
}

/// The tests for a flag and for alignment, with their bits: a hole with all but one bit, or its low bits, masked off.
fn masked(search: &Search, language: &Language, nonterminal: usize) -> Vec<(Term, f64)> {
    const MOST_LOW_BITS: u32 = 12;
    let (rules, ty) = (search.rules, search.rules.types[nonterminal]);
    let is_and = |pattern: &Term| {
        language.shapes.iter().any(|shape| shape.pattern == *pattern && shape.form == Some(Form::And { flips: [0; 3] }))
    };
    let mut productions = rules.of(nonterminal).map(|(id, price)| (&rules.productions[id], price.bits));
    let Some((and, price)) = productions.find(|(it, _)| it.holes == [nonterminal; 2] && is_and(&it.pattern)) else {
        return Vec::new();
    };
    let width = ty.width().filter(|_| rules.constants[nonterminal]).unwrap_or(0);
    let masks = (1..width).map(|bit| 1 << bit).chain((2..width.min(MOST_LOW_BITS + 1)).map(|bits| (1 << bits) - 1));
    let test = |mask: u64| {
        let mask = Term::literal(Value::word(mask, ty), ty);
        Some((and.pattern.fill([&Term::hole(0, ty), &mask]), price + bits_as(search, &mask, nonterminal)?))
    };
    masks.filter_map(test).collect()
}

fn bits_as(search: &Search, term: &Term, nonterminal: usize) -> Option<f64> {
    Some(search.setup.grammar.derivations(term).pop()?[nonterminal]?.bits)
}
