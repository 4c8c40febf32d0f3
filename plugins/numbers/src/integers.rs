//! SMT-LIB's integers, within 128 bits.

use noisyn_plugin::Type::Int;
use noisyn_plugin::{Definition, Laws, kernel};

pub static OPERATORS: &[Definition] = &[
    Definition::new("add", &[Int, Int], Int, kernel!(|a: i128, b: i128| a.checked_add(b)?))
        .about("The sum")
        .symbol("+")
        .laws(Laws::COMMUTATIVE.union(Laws::ADDS))
        .inverse(0, kernel!(|sum: i128, b: i128| sum.checked_sub(b)?))
        .inverse(1, kernel!(|a: i128, sum: i128| sum.checked_sub(a)?))
        .smtlib("(+ {0} {1})")
        .code("{0} + {1}", "{0} + {1}", "{0} + {1}"),
    Definition::new("sub", &[Int, Int], Int, kernel!(|a: i128, b: i128| a.checked_sub(b)?))
        .about("The difference")
        .symbol("-")
        .laws(Laws::SUBTRACTS)
        .inverse(0, kernel!(|difference: i128, b: i128| difference.checked_add(b)?))
        .inverse(1, kernel!(|a: i128, difference: i128| a.checked_sub(difference)?))
        .smtlib("(- {0} {1})")
        .code("{0} - {1}", "{0} - {1}", "{0} - {1}"),
    Definition::new("mul", &[Int, Int], Int, kernel!(|a: i128, b: i128| a.checked_mul(b)?))
        .about("The product")
        .symbol("*")
        .laws(Laws::COMMUTATIVE)
        .inverse(0, kernel!(|product: i128, b: i128| factor(product, b)?))
        .inverse(1, kernel!(|a: i128, product: i128| factor(product, a)?))
        .smtlib("(* {0} {1})")
        .code("{0} * {1}", "{0} * {1}", "{0} * {1}"),
    Definition::new("div", &[Int, Int], Int, kernel!(|a: i128, b: i128| a.checked_div_euclid(b)?))
        .about("The quotient that leaves a remainder of 0 or more")
        .symbol("/")
        .smtlib("(div {0} {1})")
        .code("int_div({0}, {1})", "int_div({0}, {1})", "int_div({0}, {1})"),
    Definition::new("mod", &[Int, Int], Int, kernel!(|a: i128, b: i128| a.checked_rem_euclid(b)?))
        .about("The remainder, which is never negative")
        .symbol("%")
        .smtlib("(mod {0} {1})")
        .code("int_mod({0}, {1})", "int_mod({0}, {1})", "int_mod({0}, {1})"),
    Definition::new("neg", &[Int], Int, kernel!(|a: i128| -a))
        .about("With the other sign")
        .symbol("-")
        .inverse(0, kernel!(|negated: i128| -negated))
        .smtlib("(- {0})")
        .code("-{0}", "-{0}", "-{0}"),
    Definition::new("abs", &[Int], Int, kernel!(|a: i128| a.abs())).about("Without its sign").smtlib("(abs {0})").code(
        "abs({0})",
        "{0} < 0n ? -{0} : {0}",
        "abs({0})",
    ),
];

fn factor(product: i128, other: i128) -> Option<i128> {
    (product.checked_rem(other)? == 0).then(|| product / other)
}
