//! Rare branches and mistakes among values that fill their words.

use crate::helper::{Scratch, flagged, scrambled};

/// A language whose tests are long, so that many short ones can mimic one of them.
const SHIFTS: &str = r#"
version: 1
inputs: { x: u64 }
operators: ["odd(c, a, b) = ite(c == 1, a, b)", "half(a) = a >> 1", "nibble(a) = a >> 4", "short(a) = a >> 16"]
grammar:
  S: [x, 0, 1, ~S, S & S, S | S, S ^ S, S + S, half(S), nibble(S), short(S), "odd(S, S, S)"]
"#;

/// The rows that are flagged in a trace whose outputs come from each row's number and input.
fn wrong_rows(rows: u64, output: impl Fn(u64, u64) -> u64, options: &str) -> Vec<u64> {
    let line = |row| format!("{:#018x},{:#018x}\n", scrambled(row), output(row, scrambled(row)));
    let data = format!("x,y\n{}", (1..=rows).map(line).collect::<String>());
    let scratch = Scratch::with(&[("data.csv", &data), ("shifts.yaml", SHIFTS)]);
    let report = scratch.run(&format!("learn data.csv --json --timeout 120 {options}")).json();
    assert_ne!(report["status"], "unexplained");
    flagged(&report)
}

#[test]
fn a_patchwork_of_tests_blames_no_sound_row() {
    let output = |_, x: u64| if x >> 9 & x >> 41 & 1 == 1 { x >> 4 } else { 0 };
    assert!(wrong_rows(1000, output, "--spec shifts.yaml").is_empty());
}

#[test]
fn a_stuck_value_buys_no_branch() {
    let output = |row, x: u64| if row % 5 == 1 { 0xdead_beef_dead_beef } else { x & (x - 1) };
    assert_eq!(wrong_rows(20, output, ""), [1, 6, 11, 16]);
}

#[test]
fn a_test_for_alignment_is_one_branch() {
    let line = |row| {
        let (x, y) = (scrambled(row), scrambled(row + 1000));
        format!("{x:#018x},{y:#018x},{:#018x}\n", if x & 31 == 0 { x.wrapping_sub(y) } else { x + y })
    };
    let scratch = Scratch::with(&[("data.csv", &format!("x,y,z\n{}", (0..300).map(line).collect::<String>()))]);
    assert_eq!(scratch.run("learn data.csv --json --timeout 120").json()["size"], 12);
}
