//! Mutations of free constants.

use noisyn_plugin::{Decimal, Examples, Type, Value};
use rand::RngExt;

use crate::{Random, pick};

const DAY: f64 = 86_400_000.0;

/// The value of type `ty` that is nearest to a number.
fn nearest(number: f64, ty: Type) -> Option<Value> {
    Some(match ty {
        _ if !number.is_finite() => return None,
        Type::Bool | Type::Bits { .. } => Value::word(number.round() as i128 as u64, ty),
        Type::Int => Value::Int((number.round() as i64).into()),
        Type::Decimal => Value::Decimal(Decimal::try_from(number).ok()?.normalize()),
        Type::Float => Value::Float(number),
        Type::Date => Value::Date((number / DAY).round() as i32 as i64 * DAY as i64),
        Type::Text | Type::List | Type::Opaque => return None,
    })
}

/// A number with only this many significant digits.
fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// A short run of a text's characters.
fn excerpt(text: &str, random: &mut Random) -> String {
    let (start, length) = (random.random_range(0..text.chars().count().max(1)), random.random_range(0..4));
    text.chars().skip(start).take(1 << length).collect()
}

/// A small number, or something that stands in the outputs.
pub(crate) fn fresh(ty: Type, examples: Option<&Examples>, random: &mut Random) -> Value {
    let seen = examples.filter(|examples| examples.ty == ty && !examples.is_empty());
    match seen.map(|examples| examples.outputs.as_slice().value(random.random_range(0..examples.len()), ty)) {
        Some(Value::Text(text)) if random.random_ratio(3, 4) => Value::Text(excerpt(&text, random)),
        Some(value) if value != Value::Undefined && random.random_ratio(1, 6) => value,
        _ if ty == Type::Text => Value::Text(char::from(random.random_range(b' '..=b'~')).into()),
        _ if ty == Type::List => Value::List(Vec::new()),
        _ => {
            let most = 1 << random.random_range(1..6);
            nearest(random.random_range(-1..=most).into(), ty).unwrap_or(Value::Undefined)
        }
    }
}

/// A value near this one, at a random scale.
pub(crate) fn nudge(value: &Value, ty: Type, examples: Option<&Examples>, random: &mut Random) -> Value {
    let sign: i8 = if random.random() { 1 } else { -1 };
    let bit = pick(0..ty.width().unwrap_or(16), random).unwrap_or(0);
    let nudged = match (value, random.random_range(0..6)) {
        (_, 0) => None,
        (Value::Bits(word), 1 | 2) => Some(Value::word(word ^ 1 << bit, ty)),
        (Value::Bits(word), 3) => Some(Value::word(word.wrapping_add_signed(i64::from(sign) << bit), ty)),
        (Value::Bits(word), _) => Some(Value::word(word.wrapping_add_signed(sign.into()), ty)),
        (Value::Text(text), 1) => Some(Value::Text(text.chars().skip(1).collect())),
        (Value::Text(text), 2) => Some(Value::Text(excerpt(text, random))),
        (Value::Text(text), _) => match fresh(ty, examples, random) {
            Value::Text(more) if sign > 0 => Some(Value::Text(format!("{text}{more}"))),
            Value::Text(more) => Some(Value::Text(more + text)),
            _ => None,
        },
        (_, way) => value.to_f64(ty).and_then(|number| {
            let step = f64::from(sign) * if ty == Type::Date { DAY } else { 1.0 };
            let moved = match way {
                1 => number + step,
                2 => rounded(number, random.random_range(1..6)),
                _ => {
                    let scale = random.random::<f64>() / f64::from(1 << bit);
                    rounded(number + step.signum() * number.abs().max(0.1) * scale, 3 + bit as usize / 3)
                }
            };
            nearest(moved, ty)
        }),
    };
    nudged.unwrap_or_else(|| fresh(ty, examples, random))
}

/// A guess at the constant for which a program gives `wanted`, where `output` runs it with a given constant.
pub(crate) fn fit(
    value: &Value,
    ty: Type,
    (wanted, output_type): (&Value, Type),
    mut output: impl FnMut(&Value) -> Option<Value>,
    random: &mut Random,
) -> Option<Value> {
    let got = output(value)?;
    if let (Value::Bits(word), Value::Bits(got), Value::Bits(wanted)) = (value, &got, wanted) {
        if random.random() {
            return Some(Value::word(word ^ got ^ wanted, ty));
        }
        // A secant step modulo 2^n. The slope's odd part has an inverse, which Newton's iteration finds.
        let slope = output(&Value::word(word.wrapping_add(1), ty))?.as_word()?.wrapping_sub(*got);
        let odd = slope.checked_shr(slope.trailing_zeros())?;
        let inverse = (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))));
        let gap = (wanted.wrapping_sub(*got) & output_type.mask()) >> slope.trailing_zeros();
        return Some(Value::word(word.wrapping_add(gap.wrapping_mul(inverse)), ty));
    }
    let (number, got) = (value.to_f64(ty)?, got.to_f64(output_type)?);
    let slope = output(&nearest(number + 1.0, ty)?)?.to_f64(output_type)? - got;
    let root = number + (wanted.to_f64(output_type)? - got) / slope;
    nearest(rounded(root, [3, 6, 10, 13][random.random_range(0..4)]), ty)
}
