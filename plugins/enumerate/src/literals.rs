//! The constants that are worth trying where a grammar allows any, and the way between values and floats.

use foldhash::{HashMap, HashMapExt};
use noisyn_plugin::{Decimal, Examples, Slice, Type, Value};

/// Types of up to this many bits have few enough constants to try them all.
const ALL_UP_TO: u32 = 8;

/// Every constant of the type, if there are few.
pub fn all(ty: Type) -> Option<Vec<Value>> {
    ty.width().filter(|&width| width <= ALL_UP_TO).map(|_| (0..=ty.mask()).map(|word| Value::word(word, ty)).collect())
}

/// Small numbers and the commonest outputs.
pub fn likely(ty: Type, examples: &Examples) -> Vec<Value> {
    let small = |number: i32| match ty {
        Type::Bool | Type::Bits { .. } => Some(Value::word(number as u64, ty)),
        Type::Int => Some(Value::Int(number.into())),
        Type::Decimal => Some(Value::Decimal(Decimal::from(number))),
        Type::Float => Some(Value::Float(number.into())),
        Type::Text => Some(Value::Text(" ".repeat(usize::from(number == 1)))),
        _ => None,
    };
    let mut values = Vec::new();
    let outputs = (ty == examples.ty).then(|| commonest(examples.outputs.as_slice(), ty, 3));
    for value in [0, 1, 2, -1].into_iter().filter_map(small).chain(outputs.into_iter().flatten()) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

/// The `count` values that a column holds most often.
pub fn commonest(column: Slice, ty: Type, count: usize) -> Vec<Value> {
    let mut tally: HashMap<Slice, (isize, usize)> = HashMap::new();
    (0..column.len()).for_each(|row| tally.entry(column.range(row..row + 1)).or_insert((0, row)).0 -= 1);
    let mut ranked: Vec<_> = tally.into_values().collect();
    ranked.sort_unstable();
    ranked.into_iter().take(count).map(|(_, row)| column.value(row, ty)).collect()
}

/// A column as floats, with NaN for undefined.
pub fn floats(column: Slice, ty: Type) -> Vec<f64> {
    (0..column.len()).map(|row| column.value(row, ty).to_f64(ty).unwrap_or(f64::NAN)).collect()
}

/// The value of this type that reads as `number`, if there is one.
pub fn from_float(number: f64, ty: Type) -> Option<Value> {
    match ty {
        _ if !number.is_finite() => None,
        Type::Decimal => number.to_string().parse::<Decimal>().ok().map(Value::Decimal),
        Type::Float => Some(Value::Float(number)),
        _ if number.fract() != 0.0 => None,
        Type::Int => Some(Value::Int(number as i128)),
        Type::Bits { .. } => Some(Value::word(number as i64 as u64, ty)),
        _ => None,
    }
}

/// A number rounded to so many significant digits.
pub fn with_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// The shortest decimal from `low` to `high`.
pub fn shortest_between(low: f64, high: f64) -> f64 {
    let rounded = (1..=f64::DIGITS as usize).map(|digits| with_digits(low.midpoint(high), digits));
    [0.0].into_iter().chain(rounded).find(|number| (low..=high).contains(number)).unwrap_or(low)
}
