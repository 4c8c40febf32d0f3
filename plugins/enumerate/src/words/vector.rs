//! A term's values on 16 rows. Its operations are spelt in SIMD registers, because the compiler's own vectoriser
//! scatters an array this small over scalar ones, at a fifth of the speed.

use bytemuck::{Pod, Zeroable, cast};
use noisyn_plugin::Lane;
use num_traits::{PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};
use wide::{CmpEq, f64x2, i8x16, i16x8, i32x4, i64x2, u16x8, u32x4, u64x2};

/// It does not depend on the CPU, so that runs repeat on any machine.
pub const LANES: usize = 16;

/// A set of lanes, one bit each.
pub type Lanes = u16;

/// A lane with wrapping arithmetic, and the same on a register of such lanes.
pub trait Word: Lane + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    fn sums(a: Register, b: Register) -> Register;
    fn differences(a: Register, b: Register) -> Register;
    fn products(a: Register, b: Register) -> Register;
    fn shifted_left(a: Register, by: u32) -> Register;
    fn shifted_right(a: Register, by: u32) -> Register;
    /// All ones in the lanes that are 0.
    fn zeros(a: Register) -> Register;
    /// The top bit of each lane.
    fn signs(a: Register) -> i32;
}

type Register = i32x4;

macro_rules! words {
    ($($word:ty: $lanes:ty, $zeros:expr, $signs:expr;)*) => {$(impl Word for $word {
        #[inline(always)]
        fn sums(a: Register, b: Register) -> Register {
            cast(cast::<_, $lanes>(a) + cast::<_, $lanes>(b))
        }
        #[inline(always)]
        fn differences(a: Register, b: Register) -> Register {
            cast(cast::<_, $lanes>(a) - cast::<_, $lanes>(b))
        }
        #[inline(always)]
        fn products(a: Register, b: Register) -> Register {
            cast(cast::<_, $lanes>(a) * cast::<_, $lanes>(b))
        }
        #[inline(always)]
        fn shifted_left(a: Register, by: u32) -> Register {
            cast(cast::<_, $lanes>(a) << by)
        }
        #[inline(always)]
        fn shifted_right(a: Register, by: u32) -> Register {
            cast(cast::<_, $lanes>(a) >> by)
        }
        #[inline(always)]
        fn zeros(a: Register) -> Register {
            cast($zeros(a))
        }
        #[inline(always)]
        fn signs(a: Register) -> i32 {
            $signs(a)
        }
    })*};
}

words! {
    u16: u16x8, |a| cast::<_, i16x8>(a).cmp_eq(i16x8::ZERO), |a| cast::<_, i16x8>(a).move_mask();
    u32: u32x4, |a: Register| a.cmp_eq(i32x4::ZERO), Register::move_mask;
    u64: u64x2, |a| cast::<_, i64x2>(a).cmp_eq(i64x2::ZERO), |a| cast::<_, f64x2>(a).move_mask();
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Vector<T>(pub [T; LANES]);

// SAFETY: an array of plain integers.
unsafe impl<T: Word> Zeroable for Vector<T> {}
// SAFETY: lanes have at least 2 bytes (`splat` asserts it), so the array is a multiple of 32 bytes and has no padding.
unsafe impl<T: Word> Pod for Vector<T> {}

// Iterator adapters are not always inlined into a function with other target features, so these loops index.
#[allow(clippy::needless_range_loop)]
impl<T: Word> Vector<T> {
    const REGISTERS: usize = size_of::<Self>() / size_of::<Register>();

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
    fn registers(&self) -> &[Register] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn combine(mut self, other: Self, f: impl Fn(Register, Register) -> Register) -> Self {
        let registers: &mut [Register] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut self));
        for at in 0..Self::REGISTERS {
            registers[at] = f(registers[at], other.registers()[at]);
        }
        self
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        let mut any = Register::ZERO;
        for at in 0..Self::REGISTERS {
            any |= self.registers()[at];
        }
        cast::<_, i8x16>(any).cmp_eq(i8x16::ZERO).move_mask() == 0xffff
    }

    /// All ones in the lanes that are 0.
    #[inline(always)]
    pub fn zeros(self) -> Self {
        self.combine(
            self,
            #[inline(always)]
            |a, _| T::zeros(a),
        )
    }

    /// Each lane's unbroken ones from bit 0 up.
    #[inline(always)]
    pub fn trailing_ones(self) -> Self {
        self & !(self + Self::splat(1))
    }

    #[inline(always)]
    pub fn ones(&self) -> u32 {
        let mut ones = 0;
        for at in 0..2 * Self::REGISTERS {
            ones += self.words()[at].count_ones();
        }
        ones
    }

    /// The bits that are set in any lane.
    #[inline(always)]
    pub fn any(&self) -> T {
        self.0.iter().fold(T::zero(), |any, &lane| any | lane)
    }

    /// The lanes that are 0.
    #[inline(always)]
    pub fn zero_lanes(&self) -> Lanes {
        let mut lanes = 0;
        for at in 0..Self::REGISTERS {
            lanes |= T::signs(T::zeros(self.registers()[at])) << (at * size_of::<Register>() / size_of::<T>());
        }
        lanes as Lanes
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
        for at in 0..Self::REGISTERS {
            let pair = [self.words()[2 * at], self.words()[2 * at + 1]];
            halves[at % 2] = halves[at % 2].wrapping_add(fold(pair[0] ^ key(2 * at), pair[1] ^ key(2 * at + 1)));
        }
        fold(halves[0], halves[1])
    }
}

macro_rules! lanewise {
    ($($trait:ident $method:ident $body:path;)*) => {$(
        impl<T: Word> std::ops::$trait for Vector<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.combine(other, #[inline(always)] |a, b| $body(a, b))
            }
        }
    )*};
}

lanewise! {
    BitAnd bitand Register::bitand;
    BitOr bitor Register::bitor;
    BitXor bitxor Register::bitxor;
    Add add T::sums;
    Sub sub T::differences;
    Mul mul T::products;
}

impl<T: Word> std::ops::Not for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

impl<T: Word> std::ops::Shl<u32> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        self.combine(
            self,
            #[inline(always)]
            |a, _| T::shifted_left(a, by),
        )
    }
}

impl<T: Word> std::ops::Shr<u32> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        self.combine(
            self,
            #[inline(always)]
            |a, _| T::shifted_right(a, by),
        )
    }
}

impl<T: Word> PartialEq for Vector<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (*self ^ *other).is_zero()
    }
}
