//! Formulas from 200 rows, of which every tenth is wrong, beside 30 irrelevant columns.

use crate::helper::{Scratch, flagged, scrambled};

/// A table whose columns `a` and `b` have two decimal places, `n` none, and `rate` is a share.
fn table(places: usize, formula: fn(f64, f64, f64, f64) -> f64) -> String {
    let others: String = (0..30).map(|column| format!("other{column},")).collect();
    let line = |row: u64| {
        let draw = |column: u64, count: u64| (1 + scrambled(64 * row + column) % count) as f64;
        let (a, b, n, rate) = (draw(0, 20_000) / 100.0, draw(1, 9_000) / 100.0, draw(2, 40), draw(3, 30) / 100.0);
        let right = formula(a, b, n, rate);
        // The nudge takes halves away from zero, as a spreadsheet does.
        let output = if row.is_multiple_of(10) { right * 1.1 + draw(4, 500) } else { right * (1.0 + 1e-13) };
        let others: String = (0..30).map(|column| format!("{},", draw(5 + column, 999) / 10.0)).collect();
        format!("{a},{b},{n},{rate},{others}{output:.places$}\n")
    };
    format!("a,b,n,rate,{others}y\n{}", (1..=200).map(line).collect::<String>())
}

fn learned(spec: &str, table: &str) -> String {
    let float = "version: 1\ninputs: float\noutput: float\ngrammar:\n  N: [input, constant, N + N, N * N]\n";
    let scratch = Scratch::with(&[("data.csv", table), ("float.yaml", float)]);
    let report = scratch.run(&format!("learn data.csv --spec {spec} --timeout 120 --json")).json();
    assert_eq!(flagged(&report), Vec::from_iter((10..=200).step_by(10)), "{}", report["program"]);
    report["program"].as_str().unwrap().into()
}

#[test]
fn a_total_is_rounded_to_cents() {
    let table = table(2, |a, _, n, rate| a * n * (1.0 - rate));
    assert_eq!(learned("formula", &table), "round(a * n * (1 - rate), 2)");
}

#[test]
fn an_exact_product_is_not_rounded() {
    assert_eq!(learned("formula", &table(3, |a, _, n, _| 0.5 * a * n * n)), "0.5 * a * n * n");
}

#[test]
fn a_fraction_is_written_as_one() {
    assert_eq!(learned("formula", &table(2, |a, _, _, _| (a - 32.0) * 5.0 / 9.0)), "round(5 * (a - 32) / 9, 2)");
}

#[test]
fn a_sum_may_stand_under_a_function() {
    assert_eq!(learned("formula", &table(3, |a, b, _, _| a.hypot(b))), "round(root(a * a + b * b), 3)");
}

#[test]
fn a_tariff_has_branches() {
    let tariff = |a: f64, _, n: f64, _| if n <= 20.0 { 2.0 * a + 5.0 } else { 3.0 * a * n };
    assert_eq!(learned("formula", &table(2, tariff)), "ite(n <= 20, 2 * a + 5, 3 * a * n)");
}

#[test]
fn a_grammar_of_floats_is_served_too() {
    assert_eq!(learned("float.yaml", &table(3, |a, b, n, _| 1.5 * a + b * n)), "1.5 * a + b * n");
}
