//! Programs on text, numbers and dates, in the targets that have them.

use noisyn_export::Target;
use noisyn_plugin::{Library, Op, Registry, Term, Type, Value};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::oracle::{Case, assert_agrees};
use crate::programs::{call, random_program, registry};

const TYPES: [Type; 7] = [Type::Bool, Type::Int, Type::Decimal, Type::Float, Type::Date, Type::Text, Type::List];

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "", " ", "a", "b", ",", "-", "aba", "Ida  Byron-King ", "ana@red.org", "o'neil, \"jr\"", "éÅ𝄞 ñu", "007", "-5",
    "1,234.50", "a.b.c", "2021-03-04", "4/3/2021 17:05", "$&\\1", "\u{a0}Straße\tΟΔΟΣ\n", "0930", "$-1.5e2",
    "Tue, 3rd Sept 99 12:30:07.25 am", "7 PM", "31/02/2020", "March 2021", "20210304", "1.234,5",
    "dmy", "mdy", "ymd", "#,##0.00", "#,##,##0", "000", "??0.0?", "0.*", "0.##", "[0-9]+", "\\p{Lu}\\p{Ll}*", "^[^ ]+|a$",
    "%-d %b %Y", "%A %B %j %-j %V %G %q %y", "%I:%M:%S %p %P %-H %-I %-m",
];

/// Values of the kind that tables hold, with the corners of each type.
fn values(ty: Type) -> Vec<Value> {
    let list = |items: &[&str]| Value::List(items.iter().map(|&item| item.into()).collect());
    let decimals = ["0", "1", "-1", "0.05", "2.5", "-2.5", "10", "19.99", "-1234.565", "1000000"];
    match ty {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Int => [0, 1, 2, 3, 9, -1, -2, -7].map(Value::Int).into(),
        Type::Decimal => decimals.map(|text| Value::Decimal(text.parse().unwrap())).into(),
        Type::Float => [0.0, 1.0, -1.0, 0.5, 2.5, -2.5, 19.99, 1e-3].map(Value::Float).into(),
        Type::Date => [0, -86_400_001, 951_782_400_000, 1_614_877_500_000, 1_640_995_199_000].map(Value::Date).into(),
        Type::Text => TEXTS.iter().map(|&text| Value::Text(text.into())).collect(),
        _ => vec![list(&[]), list(&[""]), list(&["b", "a", "b"]), list(&["10", "é", "", " x "])],
    }
}

/// Every operator in the catalogue that reads or gives a type other than bit-vectors.
fn operators(registry: &Registry) -> Vec<Op> {
    let mut found = Vec::new();
    for entry in registry.catalogue() {
        let listed = entry.signature.trim_start_matches('(').split(')').next().unwrap();
        for ty in &TYPES[1..] {
            let Ok(types) =
                listed.replace('T', &ty.to_string()).split(", ").map(str::parse).collect::<Result<Vec<_>, _>>()
            else {
                continue;
            };
            found.extend(registry.resolve(&entry.name, &[], &types).unwrap().filter(|op| !found.contains(op)));
        }
    }
    found
}

/// Random rows, in which a cell that is neither text nor a Boolean is now and then blank.
fn rows(random: &mut StdRng, types: &[Type], count: usize) -> Vec<Vec<Value>> {
    let blank = |ty| (!matches!(ty, Type::Bool | Type::Text)).then_some(Value::Undefined);
    let pools: Vec<Vec<_>> = types.iter().map(|&ty| values(ty).into_iter().chain(blank(ty)).collect()).collect();
    (0..count).map(|_| pools.iter().map(|pool| pool.choose(random).unwrap().clone()).collect()).collect()
}

/// Every combination of one or two operands.
fn all_rows(types: &[Type]) -> Vec<Vec<Value>> {
    let longer = |rows: Vec<Vec<Value>>, &ty: &Type| {
        let with = |value: Value| rows.iter().map(move |row| [&row[..], std::slice::from_ref(&value)].concat());
        values(ty).into_iter().flat_map(with).collect()
    };
    if types.len() > 2 { Vec::new() } else { types.iter().fold(vec![Vec::new()], longer) }
}

fn agrees(target: Target) {
    let (registry, mut random) = (registry(), StdRng::seed_from_u64(3));
    let mut operators = operators(&registry);
    assert!(operators.len() > 100);
    let single = |op: &Op| Case::of(op, [all_rows(&op.operands), rows(&mut random, &op.operands, 200)].concat());
    let mut cases: Vec<_> = operators.iter().map(single).collect();

    // A float's last bit differs between languages, and rounding would magnify that.
    operators.retain(|op| !op.operands.contains(&Type::Float) && op.result != Type::Float);
    for _ in 0..60 {
        let literals = TYPES.map(|ty| Term::literal(values(ty).choose(&mut random).unwrap().clone(), ty));
        let leaves = literals.into_iter().chain(TYPES.iter().enumerate().map(|(at, ty)| Term::input(at, *ty)));
        let term = random_program(&mut random, &operators, leaves.collect(), 16);
        cases.push(Case::new(term, &TYPES, rows(&mut random, &TYPES, 20)));
    }

    let awkward = "'\"\\ {0} ${x} $W */ -- \n\r\t\0\u{2028}\u{202e}\u{e0041} é𝄞";
    let literal = Term::literal(Value::Text(awkward.into()), Type::Text);
    let term = call(&registry, "++", &[], &[&Term::input(0, Type::Text), &literal]);
    cases.push(Case::new(term, &[Type::Text], vec![vec![Value::Text("x".into())]]));
    assert_agrees(&registry, target, &cases);
}

#[test]
fn python_agrees() {
    agrees(Target::Python);
}

#[test]
#[ignore = "needs Node.js"]
fn javascript_agrees() {
    agrees(Target::JavaScript);
}

#[test]
fn sql_agrees() {
    agrees(Target::Sql);
}
