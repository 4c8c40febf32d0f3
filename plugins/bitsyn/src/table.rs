//! The operators, one row each.

use std::sync::Arc;

use noisyn_plugin::{Entry, Laws, Operator, Semantics, Type};

use self::Signature::*;
use self::Symbol::*;
use crate::forms;
use crate::lanes::{Compute, LaneKernel, Width, Word};

#[derive(Clone, Copy)]
enum Signature {
    /// This many bit-vectors of one type, to that type.
    Same(usize),
    /// This many bit-vectors of one type, to a Boolean.
    Test(usize),
    /// This many Booleans, to a Boolean.
    Logic(usize),
    /// Any other: as people read it, and the result for given indices and operands.
    Other(&'static str, fn(&[u32], &[Type]) -> Option<Type>),
}

/// A symbol, and the operands on which it stands for the operator.
#[derive(Clone, Copy)]
enum Symbol {
    Named,
    Always(&'static str),
    Signed(&'static str),
    Unsigned(&'static str),
}

pub struct Row {
    pub name: &'static str,
    symbol: Symbol,
    signature: Signature,
    laws: Laws,
    /// Its name in SMT-LIB, if it has one.
    smt: &'static str,
    summary: &'static str,
    kernel: fn(&[Type], &[u32], Type) -> Semantics,
}

const NONE: Laws = Laws::empty();
const SWAPS: Laws = Laws::COMMUTATIVE;
const LOW: Laws = Laws::LOW_BITS;
const RING: Laws = SWAPS.union(LOW);

macro_rules! rows {
    ($($name:literal $smt:literal $symbol:expr, $signature:expr, $laws:expr, $summary:literal,
       |$w:pat_param, $a:ident $(, $b:ident $(, $c:ident)?)?| $body:expr;)*) => {
        pub const ROWS: &[Row] = &[$({
            struct This;
            impl Compute for This {
                #[inline(always)]
                fn lane<T: Word>($w: Width<T>, $a: T, _b: T, _c: T) -> T {
                    $(let $b = _b; $(let $c = _c;)?)?
                    $body
                }
            }
            Row {
                name: $name, smt: $smt, symbol: $symbol, signature: $signature, laws: $laws, summary: $summary,
                kernel: |operands, indices, result| Semantics::Kernel(Arc::new(LaneKernel::<This>::new(operands, indices, result))),
            }
        }),*];
    };
}

rows! {
    "add" "bvadd" Always("+"), Same(2), RING, "Wrapping sum", |_, a, b| a.wrapping_add(&b);
    "sub" "bvsub" Always("-"), Same(2), LOW, "Wrapping difference", |_, a, b| a.wrapping_sub(&b);
    "mul" "bvmul" Always("*"), Same(2), RING, "Wrapping product", |_, a, b| a.wrapping_mul(&b);
    "neg" "bvneg" Always("-"), Same(1), LOW, "Two's complement", |_, a| a.wrapping_neg();
    "not" "bvnot" Always("~"), Same(1), LOW, "Every bit flipped", |_, a| !a;
    "and" "bvand" Always("&"), Same(2), RING, "Bitwise and", |_, a, b| a & b;
    "or" "bvor" Always("|"), Same(2), RING, "Bitwise or", |_, a, b| a | b;
    "xor" "bvxor" Always("^"), Same(2), RING, "Bitwise exclusive or", |_, a, b| a ^ b;
    "nand" "bvnand" Named, Same(2), RING, "~(a & b)", |_, a, b| !(a & b);
    "nor" "bvnor" Named, Same(2), RING, "~(a | b)", |_, a, b| !(a | b);
    "xnor" "bvxnor" Named, Same(2), RING, "~(a ^ b)", |_, a, b| !(a ^ b);
    "udiv" "bvudiv" Unsigned("/"), Same(2), NONE, "Unsigned quotient; all ones for a divisor of 0", |w, a, b| w.divide(a, b);
    "urem" "bvurem" Unsigned("%"), Same(2), NONE, "Unsigned remainder; a for a divisor of 0", |w, a, b| w.remainder(a, b);
    "sdiv" "bvsdiv" Signed("/"), Same(2), NONE, "Signed quotient, towards 0; for a divisor of 0, 1 if a < 0 and else -1",
        |w, a, b| w.negate_if(w.is_negative(a ^ b), w.divide(w.magnitude(a), w.magnitude(b)));
    "srem" "bvsrem" Signed("%"), Same(2), NONE, "Signed remainder, with the sign of a", |w, a, b| w.signed_remainder(a, b);
    "smod" "bvsmod" Named, Same(2), NONE, "Signed remainder, with the sign of b", |w, a, b| {
        let rest = w.signed_remainder(a, b);
        rest.wrapping_add(&(b & w.spread(!rest.is_zero() && w.is_negative(a ^ b))))
    };
    "shl" "bvshl" Always("<<"), Same(2), NONE, "Left shift; 0 from the width on", |w, a, b| w.shift(b, |by| a << by);
    "lshr" "bvlshr" Unsigned(">>"), Same(2), NONE, "Right shift that brings in zeros", |w, a, b| w.shift(b, |by| a >> by);
    "ashr" "bvashr" Signed(">>"), Same(2), NONE, "Right shift that brings in the sign", |w, a, b| {
        let sign = w.spread(w.is_negative(a));
        w.shift(b, |by| (a ^ sign) >> by) ^ sign
    };
    "rotl" "" Named, Same(2), NONE, "Left rotation by b modulo the width", |w, a, b| w.rotate_left(a, b.into() as usize);
    "rotr" "" Named, Same(2), NONE, "Right rotation by b modulo the width", |w, a, b| w.rotate_right(a, b.into() as usize);
    "popcount" "" Named, Same(1), NONE, "The number of ones", |_, a| T::truncate(a.count_ones().into());
    "ult" "bvult" Unsigned("<"), Test(2), NONE, "Unsigned a < b", |_, a, b| bit(a < b);
    "ule" "bvule" Unsigned("<="), Test(2), NONE, "Unsigned a <= b", |_, a, b| bit(a <= b);
    "ugt" "bvugt" Unsigned(">"), Test(2), NONE, "Unsigned a > b", |_, a, b| bit(a > b);
    "uge" "bvuge" Unsigned(">="), Test(2), NONE, "Unsigned a >= b", |_, a, b| bit(a >= b);
    "slt" "bvslt" Signed("<"), Test(2), NONE, "Signed a < b", |w, a, b| bit(w.signed_less(a, b));
    "sle" "bvsle" Signed("<="), Test(2), NONE, "Signed a <= b", |w, a, b| bit(!w.signed_less(b, a));
    "sgt" "bvsgt" Signed(">"), Test(2), NONE, "Signed a > b", |w, a, b| bit(w.signed_less(b, a));
    "sge" "bvsge" Signed(">="), Test(2), NONE, "Signed a >= b", |w, a, b| bit(!w.signed_less(a, b));
    "redor" "bvredor" Named, Test(1), NONE, "Whether any bit is set", |_, a| bit(!a.is_zero());
    "redand" "bvredand" Named, Test(1), NONE, "Whether every bit is set", |w, a| bit(a == w.ones);
    "comp" "bvcomp" Named, Other("(bits, bits) -> u1", |i, t| Test(2).result(i, t).map(|_| Type::bits(1))), SWAPS,
        "1 if they are equal", |_, a, b| bit(a == b);
    "concat" "concat" Named, Other("(bits, bits) -> bits", concatenated), NONE, "a above b", |w, a, b| a << w.index | b;
    "extract" "extract" Named, Other("[high, low](bits) -> bits", extracted), NONE, "The bits from high down to low",
        |w, a| a >> w.last_index;
    "zero_extend" "zero_extend" Named, Other("[n](bits) -> bits", |i, t| resized(i, t, u32::saturating_add)), NONE,
        "With n zeros above", |_, a| a;
    "sign_extend" "sign_extend" Named, Other("[n](bits) -> bits", |i, t| resized(i, t, u32::saturating_add)), NONE,
        "With n copies of the sign above", |w, a| (a ^ w.sign).wrapping_sub(&w.sign);
    "repeat" "repeat" Named, Other("[n](bits) -> bits", |i, t| resized(i, t, u32::saturating_mul)), NONE, "n copies",
        |w, a| (1..w.index).fold(a, |copies, _| copies << w.bits | a);
    "rotate_left" "rotate_left" Named, Other("[n](bits) -> bits", |i, t| resized(i, t, |width, _| width)), NONE,
        "Left rotation by n", |w, a| w.rotate_left(a, w.index);
    "rotate_right" "rotate_right" Named, Other("[n](bits) -> bits", |i, t| resized(i, t, |width, _| width)), NONE,
        "Right rotation by n", |w, a| w.rotate_right(a, w.index);
    "signed" "" Named, Other("(bits) -> bits", |i, t| signedness(i, t, true)), NONE, "The same bits, signed", |_, a| a;
    "unsigned" "" Named, Other("(bits) -> bits", |i, t| signedness(i, t, false)), NONE, "The same bits, unsigned", |_, a| a;
    "not" "not" Always("!"), Logic(1), NONE, "Negation", |_, a| !a;
    "and" "and" Always("&&"), Logic(2), SWAPS, "Both", |_, a, b| a & b;
    "or" "or" Always("||"), Logic(2), SWAPS, "Either", |_, a, b| a | b;
    "xor" "xor" Always("^"), Logic(2), SWAPS, "Exactly one", |_, a, b| a ^ b;
    "implies" "=>" Named, Logic(2), NONE, "!a || b", |_, a, b| !a | b;
    "eq" "=" Always("=="), Other("(T, T) -> bool", compared), SWAPS, "Equality", |_, a, b| bit(a == b);
    "ne" "distinct" Always("!="), Other("(T, T) -> bool", compared), SWAPS, "Inequality", |_, a, b| bit(a != b);
    "ite" "ite" Named, Other("(bool, T, T) -> T", selected), Laws::SELECT, "b if a, and otherwise c",
        |_, a, b, c| if a.is_zero() { c } else { b };
}

#[inline(always)]
fn bit<T: Word>(truth: bool) -> T {
    T::truncate(truth.into())
}

fn with_width(like: Type, width: u32) -> Option<Type> {
    let Type::Bits { signed, .. } = like else { return None };
    (1..=64).contains(&width).then_some(Type::Bits { width: width as u8, signed })
}

fn concatenated(indices: &[u32], operands: &[Type]) -> Option<Type> {
    let ([], &[high, Type::Bits { width, .. }]) = (indices, operands) else { return None };
    with_width(high, high.width()? + u32::from(width))
}

fn extracted(indices: &[u32], operands: &[Type]) -> Option<Type> {
    let (&[high, low], &[ty]) = (indices, operands) else { return None };
    (high < ty.width()?).then(|| with_width(ty, high.checked_sub(low)? + 1))?
}

fn resized(indices: &[u32], operands: &[Type], width: fn(u32, u32) -> u32) -> Option<Type> {
    let (&[index], &[ty]) = (indices, operands) else { return None };
    with_width(ty, width(ty.width()?, index))
}

fn signedness(indices: &[u32], operands: &[Type], signed: bool) -> Option<Type> {
    let ([], &[Type::Bits { width, .. }]) = (indices, operands) else { return None };
    Some(Type::Bits { width, signed })
}

fn compared(indices: &[u32], operands: &[Type]) -> Option<Type> {
    Test(2).result(indices, operands).or(Logic(2).result(indices, operands))
}

fn selected(indices: &[u32], operands: &[Type]) -> Option<Type> {
    let [Type::Bool, branches @ ..] = operands else { return None };
    compared(indices, branches).map(|_| branches[0])
}

impl Signature {
    fn result(self, indices: &[u32], operands: &[Type]) -> Option<Type> {
        let first = *operands.first()?;
        let alike = |count| indices.is_empty() && operands.len() == count && operands.iter().all(|ty| *ty == first);
        match (self, first) {
            (Same(count), Type::Bits { .. }) => alike(count).then_some(first),
            (Test(count), Type::Bits { .. }) | (Logic(count), Type::Bool) => alike(count).then_some(Type::Bool),
            (Other(_, result), _) => result(indices, operands),
            _ => None,
        }
    }
}

impl Row {
    fn symbol(&self, first: Type) -> Option<&'static str> {
        match (self.symbol, first.is_signed()) {
            (Always(symbol), _) | (Signed(symbol), true) | (Unsigned(symbol), false) => Some(symbol),
            _ => None,
        }
    }

    pub fn is_called(&self, name: &str, first: Type) -> bool {
        name == self.name || name == self.smt || Some(name) == self.symbol(first)
    }

    pub fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Option<Operator> {
        let result = self.is_called(name, *operands.first()?).then(|| self.signature.result(indices, operands))??;
        let kernel = (self.kernel)(operands, indices, result);
        Some(self.describe(Operator {
            indices: indices.into(),
            ..Operator::with_semantics(self.name, operands, result, kernel)
        }))
    }

    /// Gives an operator this row's symbol, laws and forms.
    pub fn describe(&self, operator: Operator) -> Operator {
        let symbol = self.symbol(operator.operands[0]).map(String::from);
        Operator { symbol, laws: self.laws, forms: forms::of(&operator, self.smt), ..operator }
    }

    pub fn entry(&self) -> Entry {
        let call = |operand: &str, count, result| format!("({}) -> {result}", vec![operand; count].join(", "));
        let signature = match self.signature {
            Same(count) => call("bits", count, "bits"),
            Test(count) => call("bits", count, "bool"),
            Logic(count) => call("bool", count, "bool"),
            Other(signature, _) => signature.into(),
        };
        let summary = match self.symbol {
            Named => self.summary.into(),
            Always(symbol) => format!("{} (`{symbol}`)", self.summary),
            Signed(symbol) => format!("{} (`{symbol}` on signed types)", self.summary),
            Unsigned(symbol) => format!("{} (`{symbol}` on unsigned types)", self.summary),
        };
        Entry { name: self.name.into(), signature, summary }
    }
}
