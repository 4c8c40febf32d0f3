//! Programs that go by cases, where each arm is a constant or has a fixed shape, as in grades, tariffs and due dates.
//!
//! An arm such as `x * c1 + c2` is linear in its constants, so two rows of one band settle them, and rows that are
//! near each other mostly share a band. The arms that fit many rows become leaves, and comparisons join them. Arms of
//! any shape are left to the [formula search](crate::formulas).

use std::ops::RangeInclusive;

use noisyn_plugin::{Examples, Result, Term, Type};

use crate::literals::{commonest, floats, from_float};
use crate::pool::Entry;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, MILLISECOND, Search};
use crate::sketches::{self, Sketch};

/// Other finders have the search to themselves until a step has this much effort.
const FIRST_EFFORT: Effort = 2 * MILLISECOND;
/// While the best program has errors, steps go on up to this effort to try more tests.
const PATIENCE: Effort = 25 * MILLISECOND;
/// The combinations of operands that are tried for one rule, and the sketches that are fitted.
const MOST_COMBINATIONS: usize = 400;
const MOST_SKETCHES: usize = 600;
/// The outputs that are tried as arms.
const MOST_OUTPUTS: usize = 24;
/// The rows at which a fit starts, and how far from each, in shares of the sample, its second row lies.
const STARTS: usize = 32;
const STRIDES: [usize; 3] = [usize::MAX, 12, 5];
const SMALL: RangeInclusive<i8> = -12..=90;
/// The most decimals of a fitted constant.
const DECIMALS: u32 = 5;

/// The finder for a grammar with conditionals and free constants. Bit-vectors have no formula search.
pub fn finders(rules: &Rules) -> Vec<Box<dyn Finder>> {
    let has_constants = rules.reachable(&rules.arms(), |_| true).into_iter().any(|n| rules.constants[n]);
    let applies = has_constants && (rules.types[0].width().is_some() || rules.has_finite_arms());
    applies.then(|| Box::new(Bands::default()) as Box<dyn Finder>).into_iter().collect()
}

#[derive(Default)]
struct Bands {
    has_arms: bool,
    is_done: bool,
}

impl Finder for Bands {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        let is_word = search.examples.ty.width().is_some();
        if effort < FIRST_EFFORT {
            return Ok(Flow::More);
        } else if search.pool.best().is_none_or(|best| leaves_room(search, best)) {
            if !std::mem::replace(&mut self.has_arms, true) {
                for arm in arms(search)? {
                    search.offer(arm.clone())?;
                    search.offer_leaf(arm)?;
                }
            }
            if !search.is_over() && search.grow_tree_of_comparisons(&[], effort)? && !is_word {
                return Ok(Flow::More);
            }
        }
        self.is_done = true;
        Ok(Flow::Done)
    }

    fn resample(&mut self) {
        *self = Self::default();
    }

    fn patience(&self, search: &Search, best: &Entry, _: Effort) -> Effort {
        match self {
            _ if self.is_done || !leaves_room(search, best) => 0,
            Self { has_arms: true, .. } => PATIENCE,
            _ => FIRST_EFFORT,
        }
    }
}

/// The commonest outputs, and the sketches with constants that fit a band's worth of rows.
fn arms(search: &Search) -> Result<Vec<Term>> {
    let (rules, examples, outputs) = (search.rules, search.examples, search.examples.outputs.as_slice());
    let constants = commonest(outputs, examples.ty, MOST_OUTPUTS).into_iter();
    let mut arms: Vec<_> = constants.map(|value| Term::literal(value, examples.ty)).collect();
    let (outputs, mut lines) = (floats(outputs, examples.ty), Vec::<Line>::new());
    let sketches = rules.arms().into_iter().flat_map(|arm| sketches::of(rules, arm, 2, MOST_COMBINATIONS));
    for sketch in sketches.take(MOST_SKETCHES).take_while(|_| !search.host.should_stop()) {
        if sketch.constants.is_empty() {
            arms.extend(examples.ty.width().is_none().then_some(sketch.term));
        } else if let Some(line) = Line::of(&sketch, examples)?.filter(|line| !lines.contains(line)) {
            let is_whole = !matches!(sketch.constants[0], Type::Decimal | Type::Float);
            let fits = line.fits(&outputs, if is_whole { 0 } else { DECIMALS }, examples.tolerance);
            arms.extend(fits.into_iter().filter_map(|constants| filled(&sketch, constants)));
            lines.push(line);
        } else if examples.ty == Type::Date && sketch.constants[..] == [Type::Int] {
            arms.extend(scanned(&sketch, examples)?);
        }
    }
    Ok(arms)
}

/// A sketch with each small whole number that makes it right on several rows. Months and weeks are not linear.
fn scanned(sketch: &Sketch, examples: &Examples) -> Result<Vec<Term>> {
    let (few, mut arms) = (examples.excerpt(STARTS), Vec::new());
    for term in SMALL.filter_map(|number| filled(sketch, [number.into(), 0.0])) {
        let predicted = few.predict(&term)?;
        if (0..few.len()).filter(|&row| few.agrees(predicted.as_slice(), row)).count() > 2 {
            arms.push(term);
        }
    }
    Ok(arms)
}

fn filled(sketch: &Sketch, constants: [f64; 2]) -> Option<Term> {
    let values = constants.iter().zip(&sketch.constants).map(|(&number, &ty)| from_float(number, ty));
    Some(sketch.with(&values.collect::<Option<Vec<_>>>()?).0)
}

/// The fewest rows that make a band.
fn least_band(rows: usize) -> usize {
    (rows / 32).max(3)
}

/// Whether a program may lack a band, or a better test. Bit-vector rules seldom have bands.
fn leaves_room(search: &Search, best: &Entry) -> bool {
    let (rows, errors) = (search.examples.len(), best.score.risk.errors);
    if search.examples.ty.width().is_some() {
        errors > least_band(rows).max(rows / 3)
    } else {
        errors + best.branches > 0
    }
}

/// A sketch's value on each row, as a linear function of its constants: the base, and a slope for each.
#[derive(PartialEq)]
struct Line(Vec<[f64; 3]>);

impl Line {
    fn of(sketch: &Sketch, examples: &Examples) -> Result<Option<Self>> {
        let at = |constants| filled(sketch, constants).map(|term| examples.predict(&term)).transpose();
        let [Some(base), Some(first), Some(second), Some(other)] =
            [at([0.0, 0.0])?, at([1.0, 0.0])?, at([0.0, 1.0])?, at([3.0, 7.0])?]
                .map(|values| Some(floats(values?.as_slice(), examples.ty)))
        else {
            return Ok(None);
        };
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
    fn fits(&self, outputs: &[f64], decimals: u32, tolerance: f64) -> Vec<[f64; 2]> {
        let mut order: Vec<_> = (0..outputs.len()).collect();
        order.sort_by(|&a, &b| (self.0[a][1] + self.0[a][2]).total_cmp(&(self.0[b][1] + self.0[b][2])));

        let support = |constants: &[f64; 2]| {
            (0..outputs.len()).filter(|&row| self.is_near(row, *constants, outputs[row], tolerance)).count()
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
        let first = if b == 0.0 && d == 0.0 { y / a } else { (y * d - z * b) / (a * d - c * b) };
        let round = |number: f64, places: u32| (number * 10f64.powi(places as i32)).round() / 10f64.powi(places as i32);
        let rounded = (0..=decimals).map(|places| round(first, places)).flat_map(|first| {
            (0..=decimals).map(move |places| [first, if b == 0.0 { 0.0 } else { round((y - a * first) / b, places) }])
        });
        let mut guesses: Vec<_> = rounded.filter(|constants| constants.iter().all(|it| it.abs() < 1e15)).collect();
        guesses.dedup();
        guesses
    }
}
