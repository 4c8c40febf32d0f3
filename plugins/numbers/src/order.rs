//! What every ordered type has: comparisons, `min` and `max`. A comparison with an undefined value is false.

use noisyn_plugin::{Date, Decimal, Definition, Laws, Type, kernel};

/// One comparison. `$a` and `$b` are what JavaScript compares.
macro_rules! comparison {
    ($ty:expr, $cell:ty, [$a:literal, $b:literal], $name:literal, $op:tt, $smt:literal) => {
        Definition::new($name, &[$ty, $ty], Type::Bool, kernel!(|a: $cell, b: $cell| a $op b))
            .about("Compares two values")
            .symbol(stringify!($op))
            .smtlib(concat!("(", $smt, " {0} {1})"))
            .code(
                concat!("{0} ", stringify!($op), " {1}"),
                concat!($a, " ", stringify!($op), " ", $b),
                concat!("{0} ", stringify!($op), " {1}"),
            )
    };
}

macro_rules! ordered {
    ($ty:expr, $cell:ty, $script:tt, $min:literal, $max:literal) => {
        &[
            comparison!($ty, $cell, $script, "lt", <, "<"),
            comparison!($ty, $cell, $script, "le", <=, "<="),
            comparison!($ty, $cell, $script, "gt", >, ">"),
            comparison!($ty, $cell, $script, "ge", >=, ">="),
            Definition::new("min", &[$ty, $ty], $ty, kernel!(|a: $cell, b: $cell| if b < a { b } else { a }))
                .about("The lesser value")
                .laws(Laws::COMMUTATIVE)
                .smtlib("(ite (< {1} {0}) {1} {0})")
                .code("min({0}, {1})", $min, "least({0}, {1})"),
            Definition::new("max", &[$ty, $ty], $ty, kernel!(|a: $cell, b: $cell| if b > a { b } else { a }))
                .about("The greater value")
                .laws(Laws::COMMUTATIVE)
                .smtlib("(ite (> {1} {0}) {1} {0})")
                .code("max({0}, {1})", $max, "greatest({0}, {1})"),
        ]
    };
}

pub static INTEGERS: &[Definition] =
    ordered!(Type::Int, i128, ["{0}", "{1}"], "{1} < {0} ? {1} : {0}", "{1} > {0} ? {1} : {0}");
pub static FLOATS: &[Definition] =
    ordered!(Type::Float, f64, ["{0}", "{1}"], "Math.min({0}, {1})", "Math.max({0}, {1})");
pub static DATES: &[Definition] =
    ordered!(Type::Date, Date, ["{0}", "{1}"], "{1} < {0} ? {1} : {0}", "{1} > {0} ? {1} : {0}");
pub static DECIMALS: &[Definition] = ordered!(
    Type::Decimal,
    Decimal,
    ["compare_decimals({0}, {1})", "0"],
    "compare_decimals({1}, {0}) < 0 ? {1} : {0}",
    "compare_decimals({1}, {0}) > 0 ? {1} : {0}"
);
