//! Type names, and numbers at each type.

use noisyn_core::{Decimal, Type, Value};

use crate::error::{Fault, Span};

pub(crate) fn parse_type(name: &str, at: &Span) -> Result<Type, Fault> {
    name.parse().map_err(|_| {
        let usual =
            ["u8", "u16", "u32", "u64", "i32", "i64", "bool", "int", "decimal", "float", "date", "text", "list"];
        let advice = "the types are u1 to u64, i1 to i64, bool, int, decimal, float, date, text and list";
        let fault = Fault::new(at, format!("unknown type `{name}`"));
        if name.ends_with(char::is_numeric) {
            fault.help(advice)
        } else {
            fault.suggest(name, usual.into_iter().chain(["bits"]), advice)
        }
    })
}

/// A number as a value of type `ty`, if it is one. A bit-vector may be written signed or unsigned.
pub(super) fn literal(number: &str, ty: Type) -> Option<Value> {
    let (sign, digits) = number.strip_prefix('-').map_or((1, number), |digits| (-1, digits));
    let integer = match digits.get(..2) {
        Some("0x" | "0X") => i128::from_str_radix(&digits[2..], 16).ok(),
        Some("0b" | "0B") => i128::from_str_radix(&digits[2..], 2).ok(),
        _ => digits.parse().ok(),
    };
    let integer = integer.map(|magnitude: i128| sign * magnitude);
    match ty {
        Type::Bits { width, .. } => {
            integer.filter(|n| (-(1 << (width - 1))..1 << width).contains(n)).map(|n| Value::word(n as u64, ty))
        }
        Type::Int => integer.map(Value::Int),
        Type::Decimal => {
            Decimal::from_str_exact(number).or_else(|_| Decimal::from_scientific(number)).ok().map(Value::Decimal)
        }
        Type::Float => number.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float),
        _ => None,
    }
}

pub(super) fn misfit(number: &str, ty: &str, at: &Span) -> Fault {
    let help = match ty {
        "text" => format!("to mean a piece of text, write '\"{number}\"'"),
        _ => "write a number in the type's range, or use a wider type".to_owned(),
    };
    Fault::new(at, format!("`{number}` does not fit {ty}")).help(help)
}
