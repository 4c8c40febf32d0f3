//! Kernels on lanes of any width, compiled for each instruction set and chosen at run time.

use std::marker::PhantomData;

use multiversion::multiversion;
use noisyn_plugin::{Column, Kernel, Lane, Result, Slice, Type};
use num_traits::{PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};

/// A lane with wrapping arithmetic.
pub trait Word: Lane + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {}

impl<T: Lane + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg> Word for T {}

/// The first operand's width, as far as the lane holds it, and the operator's indices.
#[derive(Clone, Copy)]
pub struct Width<T> {
    pub bits: usize,
    pub ones: T,
    pub sign: T,
    /// The first index, or for two operands the second's width.
    pub index: usize,
    /// The last index.
    pub last_index: usize,
}

impl<T: Word> Width<T> {
    #[inline(always)]
    pub fn is_negative(self, a: T) -> bool {
        a & self.sign != T::zero()
    }

    /// All ones if `truth`, and otherwise 0.
    #[inline(always)]
    pub fn spread(self, truth: bool) -> T {
        if truth { self.ones } else { T::zero() }
    }

    #[inline(always)]
    pub fn negate_if(self, truth: bool, a: T) -> T {
        if truth { a.wrapping_neg() & self.ones } else { a }
    }

    #[inline(always)]
    pub fn magnitude(self, a: T) -> T {
        self.negate_if(self.is_negative(a), a)
    }

    #[inline(always)]
    pub fn signed_less(self, a: T, b: T) -> bool {
        a ^ self.sign < b ^ self.sign
    }

    #[inline(always)]
    pub fn shift(self, by: T, shifted: impl Fn(usize) -> T) -> T {
        let in_lane = by.into() as usize % (8 * size_of::<T>());
        if by < T::truncate(self.bits as u64) { shifted(in_lane) } else { T::zero() }
    }

    #[inline(always)]
    pub fn rotate_left(self, a: T, by: usize) -> T {
        let by = if self.bits.is_power_of_two() { by & (self.bits - 1) } else { by % self.bits };
        a << by | a >> (self.bits - 1 - by) >> 1
    }

    #[inline(always)]
    pub fn rotate_right(self, a: T, by: usize) -> T {
        self.rotate_left(a, self.bits - if self.bits.is_power_of_two() { by & (self.bits - 1) } else { by % self.bits })
    }

    #[inline(always)]
    pub fn divide(self, a: T, b: T) -> T {
        a.checked_div(&b).unwrap_or(self.ones)
    }

    #[inline(always)]
    pub fn remainder(self, a: T, b: T) -> T {
        if b.is_zero() { a } else { a % b }
    }

    #[inline(always)]
    pub fn signed_remainder(self, a: T, b: T) -> T {
        self.negate_if(self.is_negative(a), self.remainder(self.magnitude(a), self.magnitude(b)))
    }
}

/// What an operator computes on one lane. Bits above the result's width are dropped afterwards.
pub trait Compute: Send + Sync + 'static {
    fn lane<T: Word>(width: Width<T>, a: T, b: T, c: T) -> T;
}

pub struct LaneKernel<C> {
    first: Type,
    result: Type,
    indices: [usize; 2],
    compute: PhantomData<C>,
}

impl<C: Compute> LaneKernel<C> {
    pub fn new(operands: &[Type], indices: &[u32], result: Type) -> Self {
        let index = indices.first().copied().or(operands.last().and_then(|ty| ty.width())).unwrap_or(0);
        let indices = [index as usize, indices.last().copied().unwrap_or(0) as usize];
        Self { first: operands[0], result, indices, compute: PhantomData }
    }

    fn run<T: Word>(&self, operands: [&[T]; 3], out: &mut [T]) {
        let bits = (self.first.width().unwrap_or(64) as usize).min(8 * size_of::<T>());
        let (ones, sign, [index, last_index]) = (T::truncate(self.first.mask()), T::one() << (bits - 1), self.indices);
        map::<T, C>(Width { bits, ones, sign, index, last_index }, T::truncate(self.result.mask()), operands, out);
    }

    fn run_on_bytes<T: Word>(&self, operands: &[&[u8]], out: &mut [u8]) {
        let operand = |position: usize| bytemuck::cast_slice::<_, T>(operands[position.min(operands.len() - 1)]);
        self.run([0, 1, 2].map(operand), bytemuck::cast_slice_mut(out));
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn map<T: Word, C: Compute>(width: Width<T>, mask: T, operands: [&[T]; 3], out: &mut [T]) {
    let [a, b, c] = operands;
    for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
        *out = C::lane(width, a, b, c) & mask;
    }
}

impl<C: Compute> Kernel for LaneKernel<C> {
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()> {
        let (out, operand) = (out.words_mut(), |position: usize| operands[position.min(operands.len() - 1)].words());
        let start = out.len();
        out.resize(start + operands[0].len(), 0);
        self.run([0, 1, 2].map(operand), &mut out[start..]);
        Ok(())
    }

    fn apply_lanes(&self, lane: usize, operands: &[&[u8]], out: &mut [u8]) -> Result<bool> {
        match lane {
            2 => self.run_on_bytes::<u16>(operands, out),
            4 => self.run_on_bytes::<u32>(operands, out),
            8 => self.run_on_bytes::<u64>(operands, out),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
