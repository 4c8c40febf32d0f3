//! Exact decimals of up to 28 digits, so that money picks up no float error.

use noisyn_plugin::Type::{self, Float, Int};
use noisyn_plugin::{Decimal, Definition, Laws, kernel};
use rust_decimal::RoundingStrategy::MidpointAwayFromZero;

const DECIMAL: Type = Type::Decimal;

/// An operator that goes to a multiple of a step, given the multiple at or below and the way from there.
macro_rules! to_multiple {
    ($name:literal, $summary:literal, |$number:pat, $rest:pat, $step:pat_param| $goes_up:expr) => {
        Definition::new(
            $name,
            &[DECIMAL, DECIMAL],
            DECIMAL,
            kernel!(|number: Decimal, step: Decimal| multiple(number, step, |$number, $rest, $step| $goes_up)?),
        )
        .about($summary)
    };
}

pub static OPERATORS: &[Definition] = &[
    Definition::new("add", &[DECIMAL, DECIMAL], DECIMAL, kernel!(|a: Decimal, b: Decimal| a.checked_add(b)?))
        .about("The sum")
        .symbol("+")
        .laws(Laws::COMMUTATIVE.union(Laws::ADDS))
        .inverse(0, kernel!(|sum: Decimal, b: Decimal| sum.checked_sub(b)?))
        .inverse(1, kernel!(|a: Decimal, sum: Decimal| sum.checked_sub(a)?))
        .smtlib("(+ {0} {1})")
        .code("{0} + {1}", "add_decimals({0}, {1})", "{0} + {1}"),
    Definition::new("sub", &[DECIMAL, DECIMAL], DECIMAL, kernel!(|a: Decimal, b: Decimal| a.checked_sub(b)?))
        .about("The difference")
        .symbol("-")
        .laws(Laws::SUBTRACTS)
        .inverse(0, kernel!(|difference: Decimal, b: Decimal| difference.checked_add(b)?))
        .inverse(1, kernel!(|a: Decimal, difference: Decimal| a.checked_sub(difference)?))
        .smtlib("(- {0} {1})")
        .code("{0} - {1}", "subtract_decimals({0}, {1})", "{0} - {1}"),
    Definition::new("mul", &[DECIMAL, DECIMAL], DECIMAL, kernel!(|a: Decimal, b: Decimal| a.checked_mul(b)?))
        .about("The product")
        .symbol("*")
        .laws(Laws::COMMUTATIVE)
        .inverse(0, kernel!(|product: Decimal, b: Decimal| product.checked_div(b)?))
        .inverse(1, kernel!(|a: Decimal, product: Decimal| product.checked_div(a)?))
        .smtlib("(* {0} {1})")
        .code("{0} * {1}", "multiply_decimals({0}, {1})", "multiply_decimals({0}, {1})"),
    Definition::new("div", &[DECIMAL, DECIMAL], DECIMAL, kernel!(|a: Decimal, b: Decimal| a.checked_div(b)?))
        .about("The quotient, to 28 digits")
        .symbol("/")
        .inverse(0, kernel!(|quotient: Decimal, b: Decimal| quotient.checked_mul(b)?))
        .inverse(1, kernel!(|a: Decimal, quotient: Decimal| a.checked_div(quotient)?))
        .smtlib("(/ {0} {1})")
        .code("divide_decimals({0}, {1})", "divide_decimals({0}, {1})", "divide_decimals({0}, {1})"),
    Definition::new("neg", &[DECIMAL], DECIMAL, kernel!(|a: Decimal| -a))
        .about("With the other sign")
        .symbol("-")
        .inverse(0, kernel!(|negated: Decimal| -negated))
        .smtlib("(- {0})")
        .code("-{0}", "subtract_decimals('0', {0})", "-{0}"),
    Definition::new("abs", &[DECIMAL], DECIMAL, kernel!(|a: Decimal| a.abs()))
        .about("Without its sign")
        .smtlib("(ite (< {0} 0.0) (- {0}) {0})")
        .code("abs({0})", "{0}.replace('-', '')", "abs({0})"),
    Definition::new("round", &[DECIMAL, Int], DECIMAL, kernel!(|number: Decimal, places: i128| round(number, places)?))
        .about("Rounded to so many decimal places, halves away from zero")
        .code("round_places({0}, {1})", "round_places({0}, {1})", "round_places({0}, {1})"),
    to_multiple!("round_to", "The nearest multiple of a step, halves away from zero", |number, rest, step| {
        rest > step - rest || (rest == step - rest && number.is_sign_positive())
    }),
    to_multiple!("floor_to", "The multiple of a step at or below", |_, _, _| false),
    to_multiple!("ceil_to", "The multiple of a step at or above", |_, rest, _| !rest.is_zero()),
    to_multiple!("next_to", "The multiple of a step above: the end of the range that `floor_to` starts", |_, _, _| {
        true
    }),
    to_multiple!("trunc_to", "The multiple of a step towards zero", |number, rest, _| {
        !rest.is_zero() && number.is_sign_negative()
    }),
    to_multiple!("expand_to", "The multiple of a step away from zero", |number, rest, _| {
        !rest.is_zero() && number.is_sign_positive()
    }),
    Definition::new("decimal", &[Int], DECIMAL, kernel!(|n: i128| Decimal::try_from_i128_with_scale(n, 0).ok()?))
        .about("The same number as a decimal")
        .smtlib("(to_real {0})")
        .code("to_decimal({0})", "to_decimal({0})", "to_decimal({0})"),
    Definition::new("decimal", &[Float], DECIMAL, kernel!(|x: f64| x.to_string().parse::<Decimal>().ok()?))
        .about("The shortest decimal that reads back as this float")
        .code("to_decimal({0})", "to_decimal({0})", "to_decimal({0})"),
    Definition::new("int", &[DECIMAL], Int, kernel!(|number: Decimal| number.floor().normalize().mantissa()))
        .about("The integer at or below")
        .smtlib("(to_int {0})")
        .code("floor_int({0})", "floor_int({0})", "floor({0})::HUGEINT"),
];

/// A multiple of a positive step: the one at or below `number`, or the next.
fn multiple(number: Decimal, step: Decimal, goes_up: impl Fn(Decimal, Decimal, Decimal) -> bool) -> Option<Decimal> {
    let rest = number.checked_rem(Some(step).filter(|step| *step > Decimal::ZERO)?)?;
    let rest = if rest < Decimal::ZERO { rest.checked_add(step)? } else { rest };
    number.checked_sub(rest)?.checked_add(if goes_up(number, rest, step) { step } else { Decimal::ZERO })
}

/// As a spreadsheet's ROUND: negative places round to tens, hundreds and so on.
pub fn round(number: Decimal, places: i128) -> Option<Decimal> {
    if places >= 0 {
        return Some(number.round_dp_with_strategy(places.min(Decimal::MAX_SCALE.into()) as u32, MidpointAwayFromZero));
    }
    let unit = Decimal::try_from_i128_with_scale(10i128.checked_pow(u32::try_from(-places).ok()?)?, 0).ok()?;
    number.checked_div(unit)?.round_dp_with_strategy(0, MidpointAwayFromZero).checked_mul(unit)
}
