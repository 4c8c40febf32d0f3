//! Programs that are linear within bands of their inputs, as tariffs and tax tables are.
//!
//! An arm such as `x * c1 + c2` is linear in its constants, so two rows of one band settle them, and rows that are
//! near each other mostly share a band. The arms that fit many rows become leaves, and thresholds from the data
//! join them.

use noisyn_plugin::{Decimal, Examples, Result, Term, Type, Value};

use crate::branches::Conditions;
use crate::pool::Entry;
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, Search};
use crate::sketches::{self, Sketch, combinations};

/// Other finders have the search to themselves until a step has this much effort.
const FIRST_EFFORT: Effort = 2_000_000;
/// The combinations of operands that are tried for one rule, and the sketches that are fitted.
const MOST_COMBINATIONS: usize = 400;
const MOST_SKETCHES: usize = 600;
/// The rows at which a fit starts, and how far from each, in shares of the sample, its second row lies.
const STARTS: usize = 24;
const STRIDES: [usize; 3] = [usize::MAX, 12, 5];
/// The most decimals of a fitted constant.
const DECIMALS: u32 = 5;
const MOST_CONDITIONS: usize = 20_000;

/// The finder for a grammar of numbers with conditionals and free constants.
pub fn finders(rules: &Rules) -> Vec<Box<dyn Finder>> {
    let is_numeric = matches!(rules.types[0], Type::Bits { .. } | Type::Int | Type::Decimal | Type::Float);
    let has_constants = || rules.reachable(&rules.arms(), |_| true).into_iter().any(|n| rules.constants[n]);
    if is_numeric && has_constants() { vec![Box::new(Bands { is_done: false })] } else { Vec::new() }
}

struct Bands {
    is_done: bool,
}

impl Finder for Bands {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        if effort < FIRST_EFFORT || search.pool.best().is_some_and(|best| !leaves_room(search, best)) {
            return Ok(if effort < FIRST_EFFORT { Flow::More } else { Flow::Done });
        }
        self.is_done = true;
        let (examples, mut fitted) = (search.examples, Vec::new());
        let outputs = numbers(examples, &examples.outputs);
        let arms = search.rules.arms().into_iter().flat_map(|arm| sketches::of(search, arm, 2, MOST_COMBINATIONS));
        let is_open = |it: &Sketch| !it.constants.is_empty() && it.constants.iter().all(|&ty| ty == examples.ty);
        let mut lines = Vec::<Line>::new();
        for sketch in arms.filter(is_open).take(MOST_SKETCHES).take_while(|_| !search.host.should_stop()) {
            if let Some(line) = Line::of(&sketch, examples)?.filter(|line| !lines.contains(line)) {
                let literals =
                    |constants: [f64; 2]| constants.iter().map(|&it| literal(it, examples.ty)).collect::<Vec<_>>();
                fitted.extend(line.fits(&outputs, examples).into_iter().map(|it| sketch.with(&literals(it)).0));
                lines.push(line);
            }
        }
        if !fitted.is_empty() {
            for term in fitted {
                search.offer(term.clone())?;
                search.offer_leaf(term)?;
            }
            search.grow_tree(&conditions(search)?, Term::clone)?;
        }
        Ok(Flow::Done)
    }

    fn resample(&mut self) {
        self.is_done = false;
    }

    fn patience(&self, search: &Search, best: &Entry, _: Effort) -> Effort {
        if !self.is_done && leaves_room(search, best) { FIRST_EFFORT } else { 0 }
    }
}

/// The fewest rows that make a band.
fn least_band(rows: usize) -> usize {
    (rows / 32).max(4)
}

/// Whether a program gets enough rows wrong for a band to be among them. Bit-vector rules seldom have bands.
fn leaves_room(search: &Search, best: &Entry) -> bool {
    let (rows, is_word) = (search.examples.len(), search.examples.ty.width().is_some());
    best.score.risk.errors >= least_band(rows).max(if is_word { rows / 3 } else { 0 })
}

/// A sketch's value on each row, as a linear function of its constants: the base, and a slope for each.
#[derive(PartialEq)]
struct Line(Vec<[f64; 3]>);

impl Line {
    fn of(sketch: &Sketch, examples: &Examples) -> Result<Option<Self>> {
        let at = |constants: [f64; 2]| -> Result<_> {
            let term = sketch.with(&constants.map(|constant| literal(constant, examples.ty))).0;
            Ok(numbers(examples, &examples.predict(&term)?))
        };
        let (base, first, second, other) = (at([0.0, 0.0])?, at([1.0, 0.0])?, at([0.0, 1.0])?, at([3.0, 7.0])?);
        let line =
            Self((0..base.len()).map(|row| [base[row], first[row] - base[row], second[row] - base[row]]).collect());
        let bent = (0..base.len()).filter(|&row| !line.is_near(row, [3.0, 7.0], other[row], 0.0)).count();
        Ok((8 * bent <= base.len()).then_some(line))
    }

    fn is_near(&self, row: usize, [first, second]: [f64; 2], wanted: f64, tolerance: f64) -> bool {
        let [base, a, b] = self.0[row];
        (base + a * first + b * second - wanted).abs() <= tolerance + 1e-12 * wanted.abs()
    }

    /// The constants that fit a band's worth of rows.
    fn fits(&self, outputs: &[f64], examples: &Examples) -> Vec<[f64; 2]> {
        let mut order: Vec<_> = (0..outputs.len()).collect();
        order.sort_by(|&a, &b| (self.0[a][1] + self.0[a][2]).total_cmp(&(self.0[b][1] + self.0[b][2])));
        let decimals = if matches!(examples.ty, Type::Decimal | Type::Float) { DECIMALS } else { 0 };
        let support = |constants: &[f64; 2]| {
            (0..outputs.len()).filter(|&row| self.is_near(row, *constants, outputs[row], examples.tolerance)).count()
        };
        let mut found = Vec::new();
        for start in (0..order.len()).step_by(order.len().div_ceil(STARTS).max(1)) {
            let partners = STRIDES.iter().filter_map(|share| order.get(start + (order.len() / share).max(1)));
            let guesses = partners.flat_map(|&other| self.through([order[start], other], outputs, decimals));
            let best =
                guesses.map(|constants| (support(&constants), constants)).reduce(|a, b| if b.0 > a.0 { b } else { a });
            found.extend(
                best.filter(|best| best.0 >= least_band(order.len()) && !found.contains(&best.1)).map(|best| best.1),
            );
        }
        found
    }

    /// Constants that fit two rows, rounded in each way, the shortest first.
    fn through(&self, [one, other]: [usize; 2], outputs: &[f64], decimals: u32) -> Vec<[f64; 2]> {
        let ([base, a, b], [other_base, c, d]) = (self.0[one], self.0[other]);
        let (y, z) = (outputs[one] - base, outputs[other] - other_base);
        let first = if b == 0.0 && d == 0.0 { z / c } else { (y * d - z * b) / (a * d - c * b) };
        let round = |number: f64, places: u32| (number * 10f64.powi(places as i32)).round() / 10f64.powi(places as i32);
        let rounded = (0..=decimals).map(|places| round(first, places)).flat_map(|first| {
            (0..=decimals).map(move |places| [first, if b == 0.0 { 0.0 } else { round((y - a * first) / b, places) }])
        });
        let mut guesses: Vec<_> = rounded.filter(|constants| constants.iter().all(|it| it.abs() < 1e15)).collect();
        guesses.dedup();
        guesses
    }
}

/// Every test of the grammar's conditionals that compares an input with a value from the data, the cheapest first.
fn conditions(search: &Search) -> Result<Conditions<Term>> {
    let (rules, examples, mut found) = (search.rules, search.examples, Vec::new());
    for (id, branch) in rules.branches.iter().enumerate() {
        let holes = &rules.productions[branch.production].holes;
        let depth = |nonterminal: usize| usize::from(rules.types[nonterminal] == Type::Bool);
        let tested: Vec<_> = branch
            .tested_holes(rules)
            .map(|hole| sketches::of(search, holes[hole], depth(holes[hole]), MOST_COMBINATIONS))
            .collect();
        for parts in combinations(&tested.iter().map(Vec::as_slice).collect::<Vec<_>>(), MOST_COMBINATIONS) {
            let test = Sketch { term: branch.test.clone(), constants: Default::default(), bits: 0.0 };
            let inputs = parts.iter().copied().chain([&test]).flat_map(Sketch::inputs);
            let values = match parts.iter().flat_map(|part| &part.constants).collect::<Vec<_>>()[..] {
                [] => vec![Value::Undefined],
                [&ty] => sketches::thresholds(search, inputs, ty),
                _ => Vec::new(),
            };
            for value in values.into_iter().take(MOST_CONDITIONS.saturating_sub(found.len())) {
                let (terms, bits): (Vec<_>, Vec<_>) =
                    parts.iter().map(|part| part.with(std::slice::from_ref(&value))).unzip();
                let mut fillings: Vec<_> = holes.iter().map(|&hole| Term::hole(0, rules.types[hole])).collect();
                branch.tested_holes(rules).zip(&terms).for_each(|(hole, term)| fillings[hole] = term.inlined());
                let truth = examples.predict(&branch.test.fill(&fillings))?;
                let truth = Rows::matching(examples.len(), |row| truth.as_slice().words()[row] != 0);
                found.push((bits.iter().sum::<f64>(), id, truth, terms));
            }
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut conditions = Conditions::default();
    for (bits, id, truth, terms) in found {
        if conditions.is_new(id, &truth.0) {
            conditions.push(id, &truth.0, bits, rules.branches[id].template(rules, &terms));
        }
    }
    Ok(conditions)
}

/// A column of the output's type as floats. An undefined value is NaN.
fn numbers(examples: &Examples, column: &noisyn_plugin::Column) -> Vec<f64> {
    (0..column.len())
        .map(|row| column.as_slice().value(row, examples.ty).to_f64(examples.ty).unwrap_or(f64::NAN))
        .collect()
}

fn literal(number: f64, ty: Type) -> Value {
    match ty {
        Type::Int => Value::Int(number as i128),
        Type::Decimal => number.to_string().parse::<Decimal>().map_or(Value::Undefined, Value::Decimal),
        Type::Float => Value::Float(number),
        _ => Value::word(number as i64 as u64, ty),
    }
}
