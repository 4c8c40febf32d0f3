//! 64-bit floats. A result that is not finite is undefined. SMT-LIB's reals do not round, so there are no SMT forms.

use noisyn_plugin::Type::{self, Float, Int};
use noisyn_plugin::{Decimal, Definition, Laws, kernel};

/// An operator that each language has under the same name.
macro_rules! function {
    ($name:literal, $method:ident, $summary:literal) => {
        Definition::new($name, &[Float], Float, kernel!(|x: f64| x.$method())).about($summary).code(
            concat!("float_call('", $name, "', {0})"),
            concat!("finite(Math.", $name, "({0}))"),
            concat!($name, "({0})"),
        )
    };
}

pub static OPERATORS: &[Definition] = &[
    Definition::new("add", &[Float, Float], Float, kernel!(|a: f64, b: f64| a + b))
        .about("The sum")
        .symbol("+")
        .laws(Laws::COMMUTATIVE.union(Laws::ADDS))
        .inverse(0, kernel!(|sum: f64, b: f64| sum - b))
        .inverse(1, kernel!(|a: f64, sum: f64| sum - a))
        .code("finite({0} + {1})", "finite({0} + {1})", "finite({0} + {1})"),
    Definition::new("sub", &[Float, Float], Float, kernel!(|a: f64, b: f64| a - b))
        .about("The difference")
        .symbol("-")
        .laws(Laws::SUBTRACTS)
        .inverse(0, kernel!(|difference: f64, b: f64| difference + b))
        .inverse(1, kernel!(|a: f64, difference: f64| a - difference))
        .code("finite({0} - {1})", "finite({0} - {1})", "finite({0} - {1})"),
    Definition::new("mul", &[Float, Float], Float, kernel!(|a: f64, b: f64| a * b))
        .about("The product")
        .symbol("*")
        .laws(Laws::COMMUTATIVE)
        .inverse(0, kernel!(|product: f64, b: f64| product / b))
        .inverse(1, kernel!(|a: f64, product: f64| product / a))
        .code("finite({0} * {1})", "finite({0} * {1})", "finite({0} * {1})"),
    Definition::new("div", &[Float, Float], Float, kernel!(|a: f64, b: f64| a / b))
        .about("The quotient")
        .symbol("/")
        .inverse(0, kernel!(|quotient: f64, b: f64| quotient * b))
        .inverse(1, kernel!(|a: f64, quotient: f64| a / quotient))
        .code("divide_floats({0}, {1})", "finite({0} / {1})", "finite({0} / nullif({1}, 0))"),
    Definition::new("neg", &[Float], Float, kernel!(|x: f64| -x))
        .about("With the other sign")
        .symbol("-")
        .inverse(0, kernel!(|negated: f64| -negated))
        .code("-{0}", "-{0}", "-{0}"),
    Definition::new("abs", &[Float], Float, kernel!(|x: f64| x.abs())).about("Without its sign").code(
        "abs({0})",
        "Math.abs({0})",
        "abs({0})",
    ),
    Definition::new("pow", &[Float, Float], Float, kernel!(|base: f64, exponent: f64| base.powf(exponent)))
        .about("The first to the power of the second")
        .code("float_call('pow', {0}, {1})", "finite(Math.pow({0}, {1}))", "finite(try(pow({0}, {1})))"),
    Definition::new("sqrt", &[Float], Float, kernel!(|x: f64| x.sqrt()))
        .about("The square root")
        .inverse(0, kernel!(|root: f64| root * root))
        .code("float_call('sqrt', {0})", "finite(Math.sqrt({0}))", "sqrt(if({0} >= 0, {0}, NULL))"),
    Definition::new("exp", &[Float], Float, kernel!(|x: f64| x.exp()))
        .about("e to this power")
        .inverse(0, kernel!(|power: f64| power.ln()))
        .code("float_call('exp', {0})", "finite(Math.exp({0}))", "finite(exp({0}))"),
    Definition::new("ln", &[Float], Float, kernel!(|x: f64| x.ln()))
        .about("The natural logarithm")
        .inverse(0, kernel!(|logarithm: f64| logarithm.exp()))
        .code("float_call('log', {0})", "finite(Math.log({0}))", "ln(if({0} > 0, {0}, NULL))"),
    function!("sin", sin, "The sine of an angle in radians"),
    function!("cos", cos, "The cosine of an angle in radians"),
    function!("floor", floor, "Rounded down to a whole number"),
    function!("ceil", ceil, "Rounded up to a whole number"),
    Definition::new("float", &[Int], Float, kernel!(|n: i128| n as f64)).about("The nearest float").code(
        "float({0})",
        "Number({0})",
        "{0}::DOUBLE",
    ),
    Definition::new("float", &[Type::Decimal], Float, kernel!(|n: Decimal| n.to_string().parse::<f64>().ok()?))
        .about("The nearest float")
        .code("float({0})", "Number({0})", "{0}::VARCHAR::DOUBLE"),
];
