//! What people read: the code, and the refusals.

use noisyn_export::{Export, Target};
use noisyn_plugin::{Operator, Term, Type, Value, kernel};

use crate::programs::{call, registry};

#[test]
fn code_reads_well() {
    let (registry, ty) = (registry(), Type::bits(32));
    let (x, y) = (Term::input(0, ty), Term::input(1, ty));
    let number = |word| Term::literal(Value::Bits(word), ty);
    let binary = |symbol, a: &Term, b: &Term| call(&registry, symbol, &[], &[a, b]);
    let mixed = binary("+", &binary("*", &binary("^", &x, &number(0x5bd1_e995)), &number(0x9e37_79b1)), &number(7));
    let term = binary("/", &binary("^", &mixed, &binary(">>", &mixed, &number(15))), &y);
    let inputs = [("Key".into(), ty), ("bucket size".into(), ty)];
    let codes = Target::ALL.map(|target| Export::to(target).write(&term, &inputs, &registry).unwrap());
    insta::assert_snapshot!(codes.join("\n"));
}

#[test]
fn an_export_has_no_remarks_of_the_helpers_authors() {
    let (registry, text) = (registry(), Term::input(0, Type::Text));
    let matching = call(&registry, "matching", &[], &[&Term::input(1, Type::List), &text]);
    let term = call(
        &registry,
        "lookup",
        &[],
        &[&call(&registry, "str.from_int", &[], &[&Term::input(2, Type::Int)]), &matching],
    );
    let inputs = [("a".into(), Type::Text), ("b".into(), Type::List), ("c".into(), Type::Int)];
    for target in [Target::Python, Target::JavaScript, Target::Sql] {
        let code = Export::to(target).write(&term, &inputs, &registry).unwrap();
        let is_remark =
            |line: &&str| ["#", "//", "--", "\"\"\""].iter().any(|mark| line.trim_start().starts_with(mark));
        assert_eq!(code.lines().skip(1).find(is_remark), None);
    }
}

#[test]
fn refusals_name_the_cause() {
    let (registry, byte) = (registry(), Type::bits(8));
    let (x, text) = (Term::input(0, byte), Term::input(0, Type::Text));
    let formless = Term::apply(&Operator::new("mix", &[byte], byte, kernel!(|a: u64| a)).into(), [&x]);
    let refusal = |export: Export, term: &Term, ty| export.write(term, &[("x".into(), ty)], &registry).unwrap_err();
    let refusals = [
        "pyton".parse::<Target>().unwrap_err(),
        refusal(Export::to(Target::C), &text, Type::Text),
        refusal(Export::to(Target::Rust), &formless, byte),
        refusal(Export::to(Target::Python), &x, Type::Text),
        refusal(Export::to(Target::Python).name("f(); g"), &x, byte),
        refusal(Export::to(Target::Python).name("lambda"), &x, byte),
    ];
    insta::assert_snapshot!(refusals.map(|error| error.to_string()).join("\n"));
}
