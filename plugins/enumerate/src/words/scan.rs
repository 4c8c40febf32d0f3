//! The passes over a bank's values that deduction is made of.

use multiversion::multiversion;

use super::form::{Form, Goal};
use super::tables::Index;
use super::vector::{LANES, Lanes, Vector, Word};
use crate::plan::Id;

/// Terms with their ranks: the lower, the likelier to be an operand of the answer.
pub type Ranked = Vec<(u32, Id)>;

/// A term's place in the bank stands for its size, and so for the chance that it fits by luck.
#[inline(always)]
fn rank(unsettled: u32, id: usize) -> (u32, Id) {
    (unsettled + 2 * (id + 1).ilog2(), id as Id)
}

fn best(mut ranked: Ranked, count: usize) -> Ranked {
    if ranked.len() > count {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked
}

/// The first `count` terms that meet the goal.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn meeting<T: Word>(values: &[Vector<T>], goal: &Goal<T>, count: usize) -> Vec<Id> {
    let (goal, mut found) = (*goal, Vec::new());
    for (id, &value) in values.iter().enumerate() {
        if goal.is_met(value) {
            found.push(id as Id);
            if found.len() == count {
                break;
            }
        }
    }
    found
}

/// The terms that, flipped by `flip`, have every one of the goal and settle most of its zeros: operands of `&`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn covering<T: Word>(values: &[Vector<T>], flip: Vector<T>, goal: &Goal<T>, count: usize) -> Ranked {
    let (wanted, mask, mut ranked) = (goal.value & goal.mask, goal.mask, Vec::new());
    let (least, most) = (wanted.ones(), mask.ones());
    for (id, &value) in values.iter().enumerate() {
        if (wanted & !(value ^ flip)).is_zero() {
            let open = ((value ^ flip) & mask).ones();
            if least < open && open < most {
                ranked.push(rank(open, id));
            }
        }
    }
    best(ranked, count)
}

/// The terms whose trailing zeros the goal allows in a factor.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn dividing<T: Word>(values: &[Vector<T>], goal: &Goal<T>) -> Vec<Id> {
    let (one, wanted, mut ids, mut count) = (Vector::splat(1), goal.value & goal.mask, vec![0; values.len()], 0);
    for (id, &value) in values.iter().enumerate() {
        ids[count] = id as Id;
        count += usize::from((wanted & !value & (value - one)).is_zero());
    }
    ids.truncate(count);
    ids
}

/// The divisors that account for most of the goal's trailing zeros: operands of `*`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn factors<T: Word>(values: &[Vector<T>], divisors: &[Id], goal: &Goal<T>, count: usize) -> Ranked {
    const ENOUGH: usize = 2048;
    const SMALL: Id = 200;
    let (one, counted, mut ranked) = (Vector::splat(1), goal.arithmetic().mask & Vector::splat(0xf), Vec::new());
    for &id in divisors.iter().take(ENOUGH) {
        let value = values[id as usize];
        let explained = (!value & (value - one) & counted).ones();
        if explained > 0 || id < SMALL {
            ranked.push(rank(1000 - explained, id as usize));
        }
    }
    best(ranked, count)
}

/// The terms that differ from the goal in the fewest bits.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn nearest<T: Word>(values: &[Vector<T>], goal: &Goal<T>, count: usize) -> Ranked {
    let (goal, mut ranked, mut worst) = (*goal, Vec::new(), u32::MAX);
    for (id, &value) in values.iter().enumerate() {
        let distance = ((value ^ goal.value) & goal.mask).ones();
        if distance < worst && distance > 0 {
            ranked.push(rank(distance, id));
            if ranked.len() > 2 * count {
                ranked = best(ranked, count);
                worst = ranked[count - 1].0.saturating_sub(2 * (id + 1).ilog2());
            }
        }
    }
    best(ranked, count)
}

/// For each set of lanes on which a term meets the goal, the first such term, unless an earlier one does more.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn partly_meeting<T: Word>(values: &[Vector<T>], goal: &Goal<T>) -> Vec<(Lanes, Id)> {
    let (goal, mut found) = (*goal, Vec::<(Lanes, Id)>::new());
    for (id, &value) in values.iter().enumerate() {
        let lanes = ((value ^ goal.value) & goal.mask).zero_lanes();
        if lanes != 0 && found.iter().all(|(earlier, _)| lanes & !earlier != 0) {
            found.push((lanes, id as Id));
        }
    }
    found
}

/// The first `count` terms at the `known` hole that two lanes suggest a constant in the other would do for.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn beside_constant<T: Word>(
    values: &[Vector<T>],
    form: Form,
    known: usize,
    goal: &Goal<T>,
    count: usize,
) -> Vec<Id> {
    let mask = if matches!(form, Form::Xor { .. }) { goal.mask } else { goal.arithmetic().mask };
    let widest =
        |lanes: &mut dyn Iterator<Item = usize>| lanes.max_by_key(|&lane| mask.0[lane].count_ones()).unwrap_or(0);
    let i = widest(&mut (0..LANES));
    let j = widest(&mut (0..LANES).filter(|&lane| goal.value.0[lane] != goal.value.0[i]));
    let (mask, [g, h]) = (mask.0[i] & mask.0[j], [goal.value.0[i], goal.value.0[j]]);
    let mut found = Vec::new();
    for (id, value) in values.iter().enumerate() {
        let (a, b) = (value.0[i], value.0[j]);
        let difference = match form {
            Form::Sum { negated, .. } if negated[known] => g.wrapping_add(&a) ^ h.wrapping_add(&b),
            Form::Sum { .. } => g.wrapping_sub(&a) ^ h.wrapping_sub(&b),
            Form::Product => g.wrapping_mul(&b) ^ h.wrapping_mul(&a),
            _ => g ^ a ^ h ^ b,
        };
        if (difference & mask).is_zero() && a != b {
            found.push(id as Id);
            if found.len() == count {
                break;
            }
        }
    }
    found
}

/// What the other operand must be, given a first operand `a`.
#[derive(Clone, Copy)]
pub enum Rest<T> {
    /// `v ^ a`
    Xor(Vector<T>),
    /// `v + a`
    Plus(Vector<T>),
    /// `v - a`
    Minus(Vector<T>),
}

/// Up to `count` pairs of a term and the indexed term that is its rest under the mask.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn pairs<T: Word>(
    values: &[Vector<T>],
    index: &Index,
    indexed: &[Vector<T>],
    rest: Rest<T>,
    mask: Vector<T>,
    count: usize,
) -> Vec<(Id, Id)> {
    let mut found = Vec::new();
    macro_rules! join {
        ($wanted:expr) => {
            index.join(
                values,
                #[inline(always)]
                $wanted,
                |a, b| {
                    if $wanted(values[a as usize]) == indexed[b as usize] & mask {
                        found.push((a, b));
                    }
                    found.len() < count
                },
            )
        };
    }
    match rest {
        Rest::Xor(v) => join!(|a: Vector<T>| (v ^ a) & mask),
        Rest::Plus(v) => join!(|a: Vector<T>| (v + a) & mask),
        Rest::Minus(v) => join!(|a: Vector<T>| (v - a) & mask),
    }
    found
}

/// Up to `count` pairs of covers that between them settle every zero of the goal.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn settling<T: Word>(open: [&[Vector<T>]; 2], is_symmetric: bool, count: usize) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    for (first, &a) in open[0].iter().enumerate() {
        for (second, &b) in open[1][..if is_symmetric { first } else { open[1].len() }].iter().enumerate() {
            if (a & b).is_zero() {
                found.push((first, second));
                if found.len() == count {
                    return found;
                }
            }
        }
    }
    found
}
