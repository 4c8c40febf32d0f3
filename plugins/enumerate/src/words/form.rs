//! How a production can be run backwards, from a goal for its result to a goal for one operand.
//!
//! A production's form is found by trying it on probe values, so an operator written in YAML or loaded from a plugin
//! is inverted like a bundled one, however it is spelt. A wrong guess costs time alone, since every answer is checked.

use noisyn_plugin::{Column, Node, Result, Term, Type};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::vector::{Vector, Word};

/// The value that a term must have on the bits of a mask.
#[derive(Clone, Copy)]
pub struct Goal<T> {
    pub value: Vector<T>,
    pub mask: Vector<T>,
}

impl<T: Word> Goal<T> {
    #[inline(always)]
    pub fn is_met(&self, value: Vector<T>) -> bool {
        ((value ^ self.value) & self.mask).is_zero()
    }

    /// The part that arithmetic can use. Carries run upwards, so that is the mask's unbroken low bits; or the top of
    /// a long first run, which the unknown carry into it seldom reaches.
    #[inline(always)]
    pub fn arithmetic(&self) -> Self {
        const CARRY_REACH: u32 = 8;
        let (mask, one) = (self.mask, Vector::splat(1));
        if T::BITS == 16 {
            return Self { mask: mask.trailing_ones(), ..*self };
        }
        let run = mask & !(mask + (mask & !(mask - one)));
        let top = run & (run << CARRY_REACH) & !(run & (run << (2 * CARRY_REACH))).zeros();
        Self { mask: mask.trailing_ones() | top, ..*self }
    }

    /// The least constant that meets the goal, if one does.
    #[inline(always)]
    pub fn constant(&self) -> Option<u64> {
        let ones = (self.value & self.mask).any();
        (ones & (!self.value & self.mask).any()).is_zero().then(|| ones.into())
    }
}

/// What a production computes from its holes `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// `a ^ b ^ flip`.
    Xor { flip: u64 },
    /// `±a ± b + offset`.
    Sum { negated: [bool; 2], offset: u64 },
    /// `((a ^ flips[0]) & (b ^ flips[1])) ^ flips[2]`, which is also `|` and its kin.
    And { flips: [u64; 3] },
    /// `a * b`.
    Product,
    /// `a << b`.
    ShiftLeft,
    /// `a >> b`, with zeros or the sign.
    ShiftRight { signed: bool },
    /// `a` rotated by `b`.
    Rotation { left: bool },
    /// `a / b`, which can be inverted where `b` is a power of 2.
    Quotient,
    /// `(rotate_left(a, by) & kept) ^ flip`, but for copies of the sign in `signs`: shifts, masks and `~`.
    Move { by: u32, kept: u64, signs: u64, flip: u64 },
    /// `a * factor + offset`.
    Affine { factor: u64, offset: u64 },
}

const PROBES: usize = 12;

/// The form of a pattern whose holes and result are bit-vectors of one type.
pub fn form_of(pattern: &Term, holes: usize) -> Result<Option<Form>> {
    let (ty, ones) = (pattern.ty(), pattern.ty().mask());
    let is_foreign =
        |node: &Node| matches!(node, Node::Input(..)) || matches!(node, Node::Hole(_, hole) if *hole != ty);
    let (Type::Bits { width, .. }, 1 | 2, false) = (ty, holes, pattern.nodes().iter().any(is_foreign)) else {
        return Ok(None);
    };
    let (width, mut rng) = (u32::from(width), SmallRng::seed_from_u64(1));
    let mut rows = vec![(0, 0), (ones, 0), (1, 0), (1 << (width - 1), 0)];
    rows.extend((0..PROBES).map(|at| {
        let (a, b): (u64, u64) = rng.random();
        (a & ones, if at % 2 == 0 { b & ones } else { b % u64::from(width) })
    }));
    let columns =
        [Column::Words(rows.iter().map(|row| row.0).collect()), Column::Words(rows.iter().map(|row| row.1).collect())];
    let mut results = Column::new(ty);
    pattern.evaluate_into(&[], &[columns[0].as_slice(), columns[1].as_slice()], rows.len(), &mut results)?;
    let results = results.as_slice().words();
    let (zero, flips) = (results[0], [0, ones]);

    let mut guesses = Vec::new();
    if holes == 1 {
        let changed = results[1] ^ zero;
        for by in 0..width {
            let signs = ones & !(ones >> (width - by).min(63));
            guesses.push(Form::Move { by, kept: changed, signs: 0, flip: zero });
            guesses.extend((by > 0).then_some(Form::Move { by, kept: changed & !signs, signs, flip: zero }));
        }
        guesses.push(Form::Affine { factor: results[2].wrapping_sub(zero) & ones, offset: zero });
    } else {
        guesses.extend([Form::Xor { flip: zero }, Form::Product, Form::ShiftLeft, Form::Quotient]);
        guesses.extend([false, true].map(|signed| Form::ShiftRight { signed }));
        guesses.extend([false, true].map(|left| Form::Rotation { left }));
        guesses.extend((0..4).map(|signs| Form::Sum { negated: [signs & 1 == 1, signs & 2 == 2], offset: zero }));
        guesses.extend((0..8).map(|pick| Form::And { flips: [0, 1, 2].map(|at| flips[pick >> at & 1]) }));
    }
    let fits = |form: &Form| rows.iter().zip(results).all(|(&(a, b), &result)| form.apply(a, b, ty) & ones == result);
    Ok(guesses.into_iter().find(fits))
}

/// The left rotation that a rotation by `by` comes to.
fn leftwards(left: bool, by: u64, ty: Type) -> u32 {
    let width = u64::from(ty.width().unwrap_or(64));
    (if left { by % width } else { (width - by % width) % width }) as u32
}

fn rotate_left(word: u64, by: u32, ty: Type) -> u64 {
    let width = ty.width().unwrap_or(64);
    (word << by | word.unbounded_shr(width - by)) & ty.mask()
}

impl Form {
    fn apply(self, a: u64, b: u64, ty: Type) -> u64 {
        let (signed, by) =
            (|word: u64, negated: bool| if negated { word.wrapping_neg() } else { word }, b.min(64) as u32);
        match self {
            Self::Xor { flip } => a ^ b ^ flip,
            Self::Sum { negated, offset } => {
                signed(a, negated[0]).wrapping_add(signed(b, negated[1])).wrapping_add(offset)
            }
            Self::And { flips } => (a ^ flips[0]) & (b ^ flips[1]) ^ flips[2],
            Self::Product => a.wrapping_mul(b),
            Self::ShiftLeft => a.unbounded_shl(by),
            Self::ShiftRight { signed: false } => a.unbounded_shr(by),
            Self::ShiftRight { signed: true } => ty.sign_extend(a).unbounded_shr(by) as u64,
            Self::Rotation { left } => rotate_left(a, leftwards(left, b, ty), ty),
            Self::Quotient => a.checked_div(b).unwrap_or(u64::MAX),
            Self::Move { by, kept, signs, flip } => {
                (rotate_left(a, by, ty) & kept | (ty.sign_extend(a) >> 63) as u64 & signs) ^ flip
            }
            Self::Affine { factor, offset } => a.wrapping_mul(factor).wrapping_add(offset),
        }
    }

    /// The goal of the open hole, when the hole at `known` has the value `a`; or `None` if no operand would do.
    /// A unary form ignores `known` and `a`.
    #[inline(always)]
    pub fn invert<T: Word>(self, known: usize, a: Vector<T>, goal: &Goal<T>, ty: Type) -> Option<Goal<T>> {
        let (splat, Goal { value, mask }) = (Vector::<T>::splat, *goal);
        let ones = splat(ty.mask());
        let shifted = |word: Vector<T>, by: Vector<T>, left: bool| {
            let first: u64 = by.0[0].into();
            if first < T::BITS.into() && by == splat(first) {
                return if left { word << first as u32 } else { word >> first as u32 } & ones;
            }
            word.zip(by, |word, by| match by.into() as usize {
                by if by >= T::BITS as usize => T::zero(),
                by if left => word << by,
                by => word >> by,
            }) & ones
        };
        let unshift = |by: Vector<T>, left: bool, fills: bool| {
            let vacated = mask & !shifted(ones, by, left);
            let is_sign = if fills { (!value & vacated).zeros() } else { splat(0) };
            let is_possible = (value & vacated & !is_sign).is_zero();
            is_possible.then(|| Goal { value: shifted(value, by, !left), mask: shifted(mask, by, !left) })
        };
        match self {
            Self::Xor { flip } => Some(Goal { value: value ^ a ^ splat(flip), mask }),
            Self::Sum { negated, offset } => {
                let rest = if negated[known] { value + a } else { value - a } - splat(offset);
                Some(Goal {
                    value: if negated[1 - known] { splat(0) - rest } else { rest },
                    mask: goal.arithmetic().mask,
                })
            }
            Self::And { flips } => {
                let (wanted, a) = (value ^ splat(flips[2]), a ^ splat(flips[known]));
                (wanted & !a & mask).is_zero().then(|| Goal { value: wanted ^ splat(flips[1 - known]), mask: mask & a })
            }
            Self::Product => divide(goal, a),
            Self::ShiftLeft => unshift(a, true, false),
            Self::ShiftRight { signed } => unshift(a, false, signed),
            Self::Rotation { left } => {
                let undo = |word: T, by: T| T::truncate(rotate_left(word.into(), leftwards(!left, by.into(), ty), ty));
                Some(Goal { value: value.zip(a, undo), mask: mask.zip(a, undo) })
            }
            Self::Quotient => {
                let is_power = (a & (a - splat(1))).zeros() & !a.zeros();
                let by = a.map(|a| T::truncate(a.trailing_zeros().into()));
                let is_possible =
                    (value & mask & is_power & !shifted(ones, by, false)).is_zero() && is_power.ones() > 12 * T::BITS;
                is_possible.then(|| Goal { value: shifted(value, by, true), mask: shifted(mask & is_power, by, true) })
            }
            Self::Move { by, kept, signs, flip } => {
                let back = ty.width().unwrap_or(64).min(T::BITS).saturating_sub(by);
                let undo = |word: Vector<T>| if by == 0 { word } else { (word >> by | word << back) & ones };
                let wanted = (value ^ splat(flip)) & mask;
                (wanted & !splat(kept | signs))
                    .is_zero()
                    .then(|| Goal { value: undo(wanted), mask: undo(mask & splat(kept)) })
            }
            Self::Affine { factor, offset } if factor == ty.mask() => {
                Some(Goal { value: splat(offset) - value, ..goal.arithmetic() })
            }
            Self::Affine { factor, offset } => divide(&Goal { value: value - splat(offset), mask }, splat(factor)),
        }
    }
}

/// Division modulo 2^n, by Newton's inverse of the divisor's odd part. Its trailing zeros leave top bits open.
#[inline(always)]
fn divide<T: Word>(goal: &Goal<T>, divisor: Vector<T>) -> Option<Goal<T>> {
    let low = goal.mask.trailing_ones();
    if !(goal.value & low & !divisor & (divisor - Vector::splat(1))).is_zero() {
        return None;
    }
    let (mut odd, mut value, mut mask) = (divisor, goal.value, low);
    for step in 1..T::BITS.ilog2() + 1 {
        let by = T::BITS >> step;
        let is_even = (odd << (T::BITS - by)).zeros();
        odd = (odd >> by) & is_even | odd & !is_even;
        value = (value >> by) & is_even | value & !is_even;
        mask = (mask >> by) & is_even | mask & !is_even;
    }
    let mut inverse = (odd + odd + odd) ^ Vector::splat(2);
    for _ in 2..T::BITS.ilog2() {
        inverse = inverse * (Vector::splat(2) - odd * inverse);
    }
    Some(Goal { value: value * inverse, mask: mask & !odd.zeros() })
}

impl Form {
    /// Whether applying it twice changes nothing.
    pub fn is_involution(self, ty: Type) -> bool {
        matches!(self, Self::Move { by: 0, kept: all, .. } | Self::Affine { factor: all, .. } if all == ty.mask())
    }
}
