//! Random operands, with enough edge cases and repeats to reach an operator's corners.

use noisyn_core::{Decimal, Type, Value};
use rand::Rng;
use rand::rngs::StdRng;

/// The rows that each operator is tried on.
pub(super) const ROWS: usize = 1024;

const PIECES: [&str; 14] = ["a", "b", "Ab", "Z", "é", "日", " ", " ", "-", ".", ",", "0", "7", "12"];

pub(super) fn random(ty: Type, rng: &mut StdRng) -> Value {
    match ty {
        Type::Bool | Type::Bits { .. } => {
            let edges = [0, 1, ty.mask(), ty.mask() >> 1, !(ty.mask() >> 1), rng.random_range(0..70)];
            Value::word(if rng.random_ratio(1, 4) { edges[rng.random_range(0..edges.len())] } else { rng.random() }, ty)
        }
        _ if rng.random_ratio(1, 50) => Value::Undefined,
        Type::Int => {
            Value::Int(if rng.random_ratio(1, 4) { rng.random_range(-999..1000) } else { rng.random_range(-3..8) })
        }
        Type::Decimal => {
            Value::Decimal(Decimal::new(rng.random_range(-9999..10_000), rng.random_range(0..4)).normalize())
        }
        Type::Float => Value::Float(f64::from(rng.random_range(-999_i32..1000)) / 64.0),
        Type::Date => Value::Date(rng.random_range(-20_000_i64..60_000) * 43_200_000),
        Type::Text => Value::Text(text(rng)),
        Type::List => Value::List((0..rng.random_range(0..5)).map(|_| text(rng)).collect()),
        Type::Opaque => Value::Undefined,
    }
}

fn text(rng: &mut StdRng) -> String {
    let most = if rng.random() { 2 } else { 9 };
    (0..rng.random_range(0..=most)).map(|_| PIECES[rng.random_range(0..PIECES.len())]).collect()
}
