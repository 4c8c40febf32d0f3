//! A term's values on 16 rows, as one SIMD-sized array. Loops over it vectorise in `multiversion` functions.

use bytemuck::{Pod, Zeroable};
use noisyn_plugin::Lane;
use num_traits::{PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};

/// It does not depend on the CPU, so that runs repeat on any machine.
pub const LANES: usize = 16;

/// A set of lanes, one bit each.
pub type Lanes = u16;

/// A lane with wrapping arithmetic.
pub trait Word: Lane + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {
    const BITS: u32 = 8 * size_of::<Self>() as u32;
}

impl<T: Lane + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg> Word for T {}

#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(32))]
pub struct Vector<T>(pub [T; LANES]);

// SAFETY: an array of plain integers.
unsafe impl<T: Word> Zeroable for Vector<T> {}
// SAFETY: lanes have at least 2 bytes (`splat` asserts it), so the array is a multiple of 32 bytes and has no padding.
unsafe impl<T: Word> Pod for Vector<T> {}

impl<T: Word> Vector<T> {
    #[inline(always)]
    pub fn splat(word: u64) -> Self {
        const { assert!(size_of::<Self>() == LANES * size_of::<T>()) };
        Self([T::truncate(word); LANES])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(T, T) -> T) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(T) -> T) -> Self {
        self.zip(self, |a, _| f(a))
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.words().iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn ones(&self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }

    /// The bits that are set in any lane.
    #[inline(always)]
    pub fn any(&self) -> T {
        self.0.iter().fold(T::zero(), |any, &lane| any | lane)
    }

    /// The lanes that are 0.
    #[inline(always)]
    pub fn zero_lanes(&self) -> Lanes {
        let flags: [i8; LANES] = std::array::from_fn(|lane| -i8::from(self.0[lane].is_zero()));
        wide::i8x16::from(flags).move_mask() as Lanes
    }

    /// `word` in these lanes, and 0 in the others.
    pub fn on(lanes: Lanes, word: u64) -> Self {
        Self(std::array::from_fn(|lane| T::truncate(if lanes >> lane & 1 == 1 { word } else { 0 })))
    }

    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        const KEYS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f];
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let key = |at: usize| KEYS[at % 2].wrapping_mul(2 * at as u64 + 1);
        let mut halves = KEYS;
        for (at, pair) in self.words().chunks_exact(2).enumerate() {
            halves[at % 2] = halves[at % 2].wrapping_add(fold(pair[0] ^ key(2 * at), pair[1] ^ key(2 * at + 1)));
        }
        fold(halves[0], halves[1])
    }
}

macro_rules! lanewise {
    ($($trait:ident $method:ident $body:expr;)*) => {$(
        impl<T: Word> std::ops::$trait for Vector<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $body)
            }
        }
    )*};
}

lanewise! {
    BitAnd bitand T::bitand;
    BitOr bitor T::bitor;
    BitXor bitxor T::bitxor;
    Add add |a: T, b| a.wrapping_add(&b);
    Sub sub |a: T, b| a.wrapping_sub(&b);
}

impl<T: Word> std::ops::Not for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.map(T::not)
    }
}
