//! Programs planted in data are found again, and the wrong rows named, within a budget of steps.

use noisyn_plugin::*;

use crate::helper::{examples, rng, solve, synthesizer, term};

const RING: &str = "S: [x, y, z, S + S, S - S, S * S, S & S, S | S, S ^ S, ~S, -S]";
const SHIFTS: &str = "S: [x, y, z, 1, constant, S + S, S ^ S, S & S, S << S, S >> S, S / S]";
const BRANCHES: &str = "S: [x, y, z, 1, S + S, S & S, S ^ S, 'ite(T, S, S)'], T: [S < S, S == S]";
const HIDDEN: &str = "S: [x, y, z, 0, 1, S + S, S & S, half(S), 'pick(S, S, S)']";
const SPELT: &str = "S: [x, y, z, 'plus(S, T)', 'both(T, T)', S * S], T: [S]";
const OPERATORS: &str = "['half(a) = a >> 1', 'pick(c, a, b) = ite(c == 1, a, b)', 'plus(a, b) = (a | b) + (a & b)', 'both(a, b) = ~(~a | ~b)']";

fn problem(ty: &str, rules: &str, extra: &str, truth: &str, rows: usize, wrong: usize) -> Problem {
    let yaml = format!(
        "version: 1\ninputs: {{x: {ty}, y: {ty}, z: {ty}}}\noutput: {ty}\noperators: {OPERATORS}\ngrammar: {{{rules}}}\n{extra}"
    );
    let (grammar, objective) = synthesizer(&yaml);
    let examples = examples(&grammar, &term(&grammar, truth), rows, wrong, &mut rng(7));
    Problem::new(grammar, examples, &objective).unwrap()
}

#[test]
fn planted_programs_are_found_and_exactly_the_wrong_rows_flagged() {
    let cases = [
        ("u64", RING, "(x & y) * (z - x) + (y | z)", 20, 0),
        ("u64", RING, "z & (x * y + (x ^ z))", 40, 4),
        ("u32", RING, "(x - y) * (x | z)", 50, 20),
        ("u8", RING, "x * y - (z & x)", 60, 6),
        ("u8", RING, "y + (x & z) + (x & y & z & -x)", 100, 10),
        ("u32", "S: [x, y, z, 3, S + S, S * S, S ^ S, 'rotl(S, S)']", "rotl(x * y + (z ^ x), 3) ^ y", 50, 5),
        ("u13", RING, "~(x * x) ^ y", 30, 3),
        ("u32", RING, "x & (x - y)", 20_000, 400),
        ("u32", SHIFTS, "x ^ (x >> 13)", 30, 3),
        ("u64", SHIFTS, "(x + y) ^ 0x9e3779b97f4a7c15", 30, 3),
        ("u32", SHIFTS, "(x >> 8) & 0xff00ff", 30, 0),
        ("i32", BRANCHES, "ite(x < y, y + z, x & z)", 100, 10),
        ("u32", BRANCHES, "ite(x < y, ite(y < z, x, y), z + 1)", 200, 10),
        ("u16", BRANCHES, "ite(x < (y & z & (y + z)), y, x + z)", 300, 0),
        ("u64", HIDDEN, "ite((x >> 1) & 1 == 1, x + y, z >> 1)", 100, 10),
        ("u64", SPELT, "((x + y) & z) + x * (y + z)", 20, 2),
    ];
    for (ty, rules, truth, rows, wrong) in cases {
        let problem = problem(ty, rules, "", truth, rows, wrong);
        let outcome = solve(&problem, ("focused", 1024), 300.0, Limits::default());
        let best = outcome.best().unwrap();
        assert_ne!(outcome.status(), Status::Unexplained, "{truth}");
        assert_eq!(
            problem.outliers(&best.program).unwrap(),
            (0..wrong as u32).collect::<Vec<_>>(),
            "{truth}: {}",
            best.program
        );
    }
}

#[test]
fn nothing_explains_pure_noise_or_too_few_rows() {
    for (ty, rules, rows, wrong) in
        [("u32", RING, 30, 30), ("u32", BRANCHES, 30, 30), ("u32", SHIFTS, 2, 2), ("u4", RING, 3, 3)]
    {
        let outcome = solve(&problem(ty, rules, "", "x", rows, wrong), ("focused", 1024), 10.0, Limits::default());
        assert_eq!(outcome.status(), Status::Unexplained, "{}", outcome.best().unwrap().program);
    }
}

#[test]
fn the_answer_does_not_depend_on_the_threads() {
    let problem = problem("u64", RING, "", "(x & ~y) + y * -z * (-y | z)", 20, 1);
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let outcome = solve(&problem, ("focused", 1024), 40.0, Limits { threads: Some(threads), ..Limits::default() });
        outcome.candidates.into_iter().map(|candidate| candidate.program).collect::<Vec<_>>()
    });
    assert!(one == two && one == five);
}

#[test]
fn a_full_bank_still_finds_programs_and_then_ends_the_search() {
    let limits = Limits { memory: 64 << 10, ..Limits::default() };
    let outcome =
        solve(&problem("u64", RING, "", "(x * y + z) ^ (x - (y & z))", 20, 0), ("focused", 1024), 1e4, limits);
    assert_eq!(outcome.best().unwrap().score.risk.errors, 0);
    let outcome = solve(&problem("u64", RING, "max_errors: 0", "x", 20, 20), ("hard", 20), 1e5, limits);
    assert_eq!((outcome.stop, outcome.proved), (Stop::Memory, false));
}
