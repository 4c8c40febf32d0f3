//! Joins for sums and products under a mask with holes, as an `&` or `|` above them leaves.
//!
//! A carry makes the other operand unknown past the first hole, so a hash on the low bits only narrows it to a
//! group, whose members are then tried one by one.

use multiversion::multiversion;

use super::form::{Form, Goal};
use super::vector::{Vector, Word};
use crate::plan::Id;
use noisyn_plugin::Type;

const MOST_PAIRS: usize = 8;

/// Terms grouped by their values under a mask, each group in order of size.
pub struct Groups<T> {
    mask: Vector<T>,
    starts: Vec<u32>,
    ids: Vec<Id>,
}

#[inline(always)]
fn group<T: Word>(value: Vector<T>, mask: Vector<T>, groups: usize) -> usize {
    (value & mask).fingerprint() as usize & (groups - 1)
}

impl<T: Word> Groups<T> {
    #[inline(always)]
    fn new(
        values: &[Vector<T>],
        members: impl ExactSizeIterator<Item = Id> + DoubleEndedIterator + Clone,
        mask: Vector<T>,
    ) -> Self {
        let count = (members.len() / 2).clamp(16, 1 << 16).next_power_of_two();
        let (mut starts, mut places, mut ids) = (vec![0; count + 1], vec![0u16; members.len()], vec![0; members.len()]);
        for (place, id) in places.iter_mut().zip(members.clone()) {
            *place = group(values[id as usize], mask, count) as u16;
            starts[usize::from(*place)] += 1;
        }
        (0..count).for_each(|at| starts[at + 1] += starts[at]);
        for (&place, id) in places.iter().zip(members).rev() {
            starts[usize::from(place)] -= 1;
            ids[starts[usize::from(place)] as usize] = id;
        }
        Self { mask, starts, ids }
    }

    #[inline(always)]
    fn like(&self, value: Vector<T>) -> &[Id] {
        let place = group(value, self.mask, self.starts.len() - 1);
        &self.ids[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn groups<T: Word>(values: &[Vector<T>], mask: Vector<T>) -> Groups<T> {
    Groups::new(values, 0..values.len() as Id, mask)
}

/// Pairs `(a, b)` of a small term and a grouped one for which `±a ± b + offset` meets the goal, within `tries` tries.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn sums<T: Word>(
    small: &[Vector<T>],
    values: &[Vector<T>],
    groups: &Groups<T>,
    signs: [bool; 2],
    offset: u64,
    goal: &Goal<T>,
    tries: usize,
) -> Vec<(Id, Id)> {
    let (goal, mut found, mut spent) = (*goal, Vec::new(), 0);
    // -b is ~b + 1.
    let (flip, offset) =
        (Vector::splat(u64::from(signs[1]).wrapping_neg()), Vector::splat(offset.wrapping_add(signs[1].into())));
    for (a, &value) in small.iter().enumerate() {
        let rest = if signs[0] { offset - value } else { offset + value };
        let members = groups.like((goal.value - rest) ^ flip);
        let members = &members[..members.len().min(tries / (8 + a / 4))];
        for &b in members {
            if goal.is_met(rest + (values[b as usize] ^ flip)) {
                found.push((a as Id, b));
                break;
            }
        }
        spent += members.len() + 8;
        if spent > tries || found.len() == MOST_PAIRS {
            break;
        }
    }
    found
}

/// Pairs of these terms whose product meets the goal, within about `tries` tries.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn products<T: Word>(
    values: &[Vector<T>],
    divisors: &[Id],
    goal: &Goal<T>,
    ty: Type,
    tries: usize,
) -> Vec<(Id, Id)> {
    /// The low bits that a quotient is looked up by: a divisor's trailing zeros seldom leave fewer.
    const KEY: u64 = 0x3f;
    const SPARE: u32 = 7;
    const TRIES_PER_DIVISION: usize = 24;
    let (goal, mut found, mut spent) = (*goal, Vec::new(), 0);
    let key = (goal.mask.trailing_ones() >> SPARE) & Vector::splat(KEY);
    let groups = (key.ones() >= 16).then(|| Groups::new(values, divisors.iter().copied(), key));
    for (rank, &a) in divisors.iter().enumerate() {
        let value = values[a as usize];
        let keyed = groups.as_ref().and_then(|groups| {
            let quotient = Form::Product.invert(0, value, &goal, ty)?;
            (key & !quotient.mask).is_zero().then(|| groups.like(quotient.value))
        });
        let members = keyed.unwrap_or(&divisors[rank..]);
        let members = &members[..members.len().min(tries / (4 + rank))];
        for &b in members {
            if goal.is_met(value * values[b as usize]) {
                found.push((a, b));
                break;
            }
        }
        spent += members.len() + TRIES_PER_DIVISION;
        if spent > tries || found.len() == MOST_PAIRS {
            break;
        }
    }
    found
}
