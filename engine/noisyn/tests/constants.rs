//! Rules with several arbitrary constants, from 50 rows of which 5 are wrong.

use crate::helper::{Scratch, flagged, scrambled};

const WRONG: [u64; 5] = [4, 11, 23, 30, 47];

fn table(rule: fn(u32) -> u32, rows: std::ops::Range<u64>) -> String {
    let line = |row: u64| {
        let x = (scrambled(row) >> 16) as u32;
        format!("{x:#010x},{:#010x}\n", if WRONG.contains(&row) { scrambled(x.into()) as u32 } else { rule(x) })
    };
    format!("x,y\n{}", rows.map(line).collect::<String>())
}

/// Learns with a spec of this grammar, and holds the program against the rule on fresh rows.
fn assert_recovers(grammar: &str, rule: fn(u32) -> u32) {
    let spec = format!("version: 1\ninputs: {{ x: u32 }}\noutput: u32\ngrammar:\n  Word: [{grammar}]\n");
    let scratch =
        Scratch::with(&[("spec.yaml", &spec), ("a.csv", &table(rule, 1..51)), ("b.csv", &table(rule, 100..400))]);
    let report = scratch.run("learn a.csv --spec spec.yaml --timeout 120 --json -o rule.json").json();
    assert_eq!(flagged(&report), WRONG, "{}", report["program"]);
    scratch.run("apply rule.json b.csv --strict").output();
}

#[test]
fn three_constants_in_an_open_grammar() {
    let rule = |x: u32| (x ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b1).wrapping_add(7);
    assert_recovers("x, constant, Word + Word, Word ^ Word, Word * Word, Word & Word", rule);
}

#[test]
fn a_fixed_shape_with_an_even_factor() {
    let rule = |x: u32| (x ^ 0x1234_abcd).wrapping_mul(0x0bad_cafe).wrapping_add(0x7f4a_7c15);
    assert_recovers("(x ^ constant) * constant + constant", rule);
}

#[test]
fn a_fixed_shape_that_moves_bits_down() {
    assert_recovers("'rotl(x ^ constant, 5) + constant'", |x| {
        (x ^ 0x85eb_ca6b).rotate_left(5).wrapping_add(0xe654_6b64)
    });
}

#[test]
fn a_fixed_shape_with_five_constants() {
    assert_recovers("((x ^ constant) * constant + constant ^ constant) * constant", |x| {
        ((x ^ 0x2166_7747).wrapping_mul(0x00e8_f6bb).wrapping_add(0x6d6a_0e84) ^ 0x2c33_6db6).wrapping_mul(0x664b_de29)
    });
}
