//! Programs on bit-vectors, in every target.

use noisyn_export::{Export, Target};
use noisyn_plugin::{Registry, Term, Type, Value};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::oracle::{Case, assert_agrees};
use crate::programs::{call, corners, doubling, random_program, registry, word, word_operators};

const fn signed(width: u8) -> Type {
    Type::Bits { width, signed: true }
}

/// Each operator on every combination of corner values.
fn single_operators(registry: &Registry) -> Vec<Case> {
    let types = [Type::bits(1), signed(13), Type::bits(32), Type::bits(64)];
    let case = |op: noisyn_plugin::Op| {
        let rows = op.operands.iter().fold(vec![Vec::new()], |rows: Vec<Vec<Value>>, &ty| {
            let mut words = corners(ty);
            words.sort_unstable();
            words.dedup();
            let longer = |row: &[Value], word| [row, &[Value::word(word, ty)]].concat();
            rows.iter().flat_map(|row| words.iter().map(move |&word| longer(row, word))).collect()
        });
        Case::of(&op, rows)
    };
    let operators = types.into_iter().flat_map(|ty| word_operators(registry, ty).into_iter().map(move |op| (op, ty)));
    operators.filter(|(op, ty)| op.operands.contains(ty) || *ty == types[0]).map(|(op, _)| case(op)).collect()
}

fn random_programs(registry: &Registry) -> Vec<Case> {
    let mut random = StdRng::seed_from_u64(1);
    let mut cases = Vec::new();
    for ty in [Type::bits(8), signed(8), Type::bits(16), signed(32), Type::bits(32), signed(47), signed(64)] {
        let mut operators = word_operators(registry, ty);
        let others: Vec<_> = operators.iter().map(|op| op.result).filter(|other| other.width() > Some(1)).collect();
        operators.extend(others.last().map(|&other| word_operators(registry, other)).unwrap());
        for _ in 0..12 {
            let mut leaves = vec![Term::input(0, ty), Term::input(1, ty), Term::input(2, Type::Bool)];
            leaves.splice(..0, (0..3).map(|_| Term::literal(word(&mut random, ty), ty)));
            let (term, types) = (random_program(&mut random, &operators, leaves, 40), [ty, ty, Type::Bool]);
            let rows = (0..24).map(|_| types.map(|ty| word(&mut random, ty)).into()).collect();
            cases.push(Case::new(term, &types, rows));
        }
    }
    cases
}

/// Facts from the SMT-LIB theory of bit-vectors: operator, width, operands and result.
const FACTS: &[(&str, u8, u64, u64, u64)] = &[
    ("bvudiv", 8, 0x13, 0, 0xff),
    ("bvurem", 8, 0x13, 0, 0x13),
    ("bvsdiv", 8, 0x13, 0, 0xff),
    ("bvsdiv", 8, 0xed, 0, 1),
    ("bvsrem", 8, 0xed, 0, 0xed),
    ("bvsmod", 8, 0xed, 0, 0xed),
    ("bvsdiv", 32, 0x8000_0000, 0xffff_ffff, 0x8000_0000),
    ("bvsrem", 64, 1 << 63, u64::MAX, 0),
    ("bvsrem", 8, 0xed, 4, 0xfd),
    ("bvsmod", 8, 0xed, 4, 1),
    ("bvsmod", 8, 0x13, 0xfc, 0xff),
    ("bvshl", 32, 1, 32, 0),
    ("bvlshr", 32, 0x8000_0000, 33, 0),
    ("bvashr", 8, 0x90, 0xf0, 0xff),
    ("bvshl", 64, 1, 1 << 32, 0),
];

/// The facts as programs of literals alone, which compilers fold.
fn facts(registry: &Registry) -> Vec<Case> {
    let case = |&(name, width, a, b, result): &(&str, u8, u64, u64, u64)| {
        let [a, b] = [a, b].map(|word| Term::literal(Value::Bits(word), Type::bits(width)));
        let term = call(registry, name, &[], &[&a, &b]);
        assert_eq!(term.call(&[]).unwrap(), Value::Bits(result), "{term}");
        Case::new(term, &[], vec![Vec::new()])
    };
    FACTS.iter().map(case).collect()
}

/// Columns named as keywords, helpers, temporaries and code.
fn awkward_names(registry: &Registry) -> Case {
    let names = ["if", "t1", "udiv32", "Unit Price (€)", "unit price", "x\"); exit(1); -- */\n#\\", "9", "uint32_t"];
    let ty = Type::bits(32);
    let term = (1..names.len()).fold(Term::input(0, ty), |last, at| {
        let quotient = call(registry, "/", &[], &[&last, &Term::input(at, ty)]);
        call(registry, "*", &[], &[&quotient, &quotient])
    });
    let rows = vec![[900, 7, 5, 1001, 4321, 3, 777, 11].map(Value::Bits).into()];
    Case { term, inputs: names.map(|name| (name.into(), ty)).into(), rows }
}

fn agrees(target: Target) {
    let registry = registry();
    let mut cases = single_operators(&registry);
    cases.extend(random_programs(&registry).into_iter().chain(facts(&registry)));
    cases.push(awkward_names(&registry));
    cases.push(Case::new(doubling(&registry, 40), &[Type::bits(64)], vec![vec![Value::Bits(0x0123_4567)]]));
    assert_agrees(&registry, target, &cases);
}

#[test]
fn c_agrees() {
    agrees(Target::C);
}

#[test]
fn rust_agrees() {
    agrees(Target::Rust);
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

#[test]
fn smtlib_agrees() {
    agrees(Target::SmtLib);
}

#[test]
fn shared_subterms_take_linear_space() {
    let (registry, inputs) = (registry(), [("x".into(), Type::bits(64))]);
    for lines in [40, 400] {
        let term = doubling(&registry, lines);
        assert_eq!(term.call(&[Value::Bits(3)]).unwrap(), Value::Bits(3u64.unbounded_shl(lines as u32)));
        assert!(term.to_string().len() < 30 * lines);
        for target in Target::ALL {
            assert!(Export::to(target).write(&term, &inputs, &registry).unwrap().len() < 160 * lines, "{target}");
        }
    }
}
