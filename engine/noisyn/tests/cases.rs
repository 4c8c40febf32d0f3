//! Small problems with known answers, each from a YAML spec and a table.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::helper::{Run, Scratch, example, flagged, scrambled};

/// Wrong rows, plus a tenth for each node.
const COUNTING: &str = "cost: errors\nregularizer: nodes\nlambda: 0.1\n";

fn learn(spec: &str, data: &str, options: &str) -> Run {
    let scratch = Scratch::with(&[("spec.yaml", &format!("version: 1\n{spec}")), ("data.csv", data)]);
    scratch.run(&format!("learn data.csv --spec spec.yaml --timeout 120 {options}"))
}

fn report(spec: &str, data: &str, options: &str) -> Value {
    learn(spec, data, &format!("--json {options}")).json()
}

/// The sections of a report that list rows. Unlike the front, they do not depend on how far a search looked.
fn findings(report: &str) -> String {
    report.split("\n\n").filter(|section| section.contains(" rows (")).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn the_papers_example_gives_an_increment_and_one_wrong_row() {
    let scratch = Scratch::with(&[("data.csv", &example("increment"))]);
    let report = scratch.run("learn data.csv --json --timeout 120").json();
    assert_eq!((&report["program"], flagged(&report)), (&json!("x + 1"), vec![5]));
    assert_eq!((&report["outliers"][0]["expected"], &report["outliers"][0]["predicted"]), (&json!("-2"), &json!("-1")));
    assert_snapshot!(findings(&scratch.run("learn data.csv --timeout 120").output()));
}

#[test]
fn with_lambda_near_zero_the_papers_example_is_fitted_whole() {
    let scratch = Scratch::with(&[("data.csv", &example("increment"))]);
    let report = scratch.run("learn data.csv --lambda 0.0001 --json --timeout 120 -o program.json").json();
    assert!(flagged(&report).is_empty() && report["status"] != "unexplained", "{report}");
    assert_eq!(
        scratch.run("apply program.json data.csv").output(),
        "x,y,predicted\n2,3,3\n5,6,6\n10,11,11\n15,16,16\n-2,-2,-2\n"
    );
}

#[test]
fn a_spec_with_its_own_operator_loss_and_lambda_runs() {
    let spec = r#"
inputs: { x: u32 }              # or left out, to take the data's columns
output: u32
operators:
  - "lowest(a: u32) = a & -a"   # a new operator, with no recompiling
grammar:
  Word:
    - x
    - constant                  # solved for
    - Word + Word
    - lowest(Word)
    - { rule: Word * Word, weight: 3 }
loss: predicted != expected     # or, say, popcount(predicted ^ expected)
cost: mean(loss)
regularizer: instructions       # or an expression in nodes, depth, weight
lambda: 0.05                    # or auto
generator: enumerate
sampler: representative
"#;
    let row = |row: u64| {
        let x = (scrambled(row) as u32) << (row % 7);
        format!("{x},{}\n", (x & x.wrapping_neg()) + 1000 + u32::from(row % 15 == 4))
    };
    let data = format!("x,y\n{}", (0..40).map(row).collect::<String>());
    let scratch =
        Scratch::with(&[("spec.yaml", &format!("version: 1{spec}")), ("data.csv", &data), ("new.csv", "x\n24\n")]);
    assert_eq!(flagged(&scratch.run("learn data.csv --spec spec.yaml --json -o program.json").json()), [5, 20, 35]);
    // The saved program carries the definition of `lowest`.
    std::fs::remove_file(scratch.path("spec.yaml")).unwrap();
    assert_eq!(scratch.run("apply program.json new.csv").output(), "x,predicted\n24,1008\n");
}

#[test]
fn a_program_stays_inside_a_grammar_that_forces_a_branch() {
    let spec = format!(
        "inputs: {{ n: i32 }}\noutput: i32\n{COUNTING}grammar:\n  Start: ['ite(n <= K, E, E)']\n  K: [2]\n  E: [n, 1, E + E, E * E]"
    );
    assert_eq!(report(&spec, "n,y\n0,1\n2,1\n3,3\n5,5\n", "")["program"], "ite(n <= 2, 1, n)");
    assert_eq!(report(&spec, "n,y\n0,1\n2,1\n3,1\n5,1\n", "")["program"], "ite(n <= 2, 1, 1)");
}

#[test]
fn a_grammar_without_addition_does_not_explain_sums() {
    let spec = format!("inputs: {{ x: u8, y: u8 }}\noutput: u8\n{COUNTING}grammar:\n  S: [x, y, constant]");
    let data = "x,y,z\n1,2,3\n5,4,9\n16,7,23\n40,2,42\n";
    for (options, words) in [("--max-errors 0", "infeasible"), ("", "No program explains the data")] {
        let report = report(&spec, data, options);
        assert_eq!((&report["status"], flagged(&report)), (&json!("unexplained"), vec![]));
        assert!(report["summary"].as_str().unwrap().contains(words), "{report}");
    }
    assert_snapshot!(learn(&spec, data, "--strict"));
}

#[test]
fn all_exact_programs_are_listed() {
    let spec = format!(
        "inputs: {{ a: u8, b: u8, c: u8 }}\noutput: bool\n{COUNTING}grammar:\n  P: [L < R, L = R]\n  L: [a, b]\n  R: [c]"
    );
    let (data, options) = ("a,b,c,p\n1,4,4,false\n", "--max-errors 0 --programs 10");
    let report = report(&spec, data, options);
    let mut programs: Vec<_> =
        report["programs"].as_array().unwrap().iter().map(|it| it["program"].to_string()).collect();
    programs.sort();
    assert_eq!(
        (programs, &report["complete"]),
        (vec![r#""a == c""#.to_owned(), r#""b < c""#.to_owned()], &json!(true))
    );
    assert_snapshot!(learn(&spec, data, options));
}

#[test]
fn weights_choose_between_equivalent_programs() {
    let spec = |shift: u32| {
        let rules = format!(
            "[{{ rule: x, weight: 0 }}, S + S, {{ rule: S << 2, weight: {shift} }}, {{ rule: S * 4, weight: 9 }}]"
        );
        format!(
            "inputs: {{ x: u8 }}\noutput: u8\ncost: errors\nregularizer: weight\nlambda: 0.01\ngrammar:\n  S: {rules}"
        )
    };
    let [dear, cheap] = [5, 2].map(|shift| report(&spec(shift), "x,y\n1,4\n3,12\n70,24\n", ""));
    assert_eq!(dear["program"].as_str().unwrap().replace(['(', ')'], ""), "x + x + x + x");
    assert_eq!(
        (&cheap["program"], &cheap["status"], &dear["status"]),
        (&json!("x << 2"), &json!("optimal"), &json!("optimal"))
    );
}

#[test]
fn lambda_trades_a_comparison_against_a_constant() {
    let spec = format!(
        "inputs: {{ x: i32, y: i32 }}\noutput: bool\n{COUNTING}grammar:\n  P: [true, false, V < V, V <= V, V == V]\n  V: [x, y]"
    );
    let data = "x,y,p\n1,2,true\n0,9,true\n3,8,true\n-4,-1,true\n2,7,false\n5,5,false\n6,1,false\n9,0,false\n0,0,false\n4,-3,false\n";
    let cheap = report(&spec, data, "");
    assert_eq!((&cheap["program"], &cheap["status"], flagged(&cheap)), (&json!("x < y"), &json!("optimal"), vec![5]));
    assert!((cheap["cost"].as_f64().unwrap() - 1.3).abs() < 1e-9);
    let dear = report(&spec, data, "--lambda 2");
    assert_eq!(dear["program"], "false");
    assert!(dear["front"].as_array().unwrap().iter().any(|point| point["program"] == "x < y"), "{dear}");
    assert_snapshot!(learn(&spec, data, ""));
}

#[test]
fn a_branch_is_told_from_a_wrong_row() {
    let spec = format!(
        "inputs: {{ x: i32, y: i32 }}\noutput: i32\n{COUNTING}grammar:\n  E: [x, y, E + E, 'ite(E < E, E, E)']"
    );
    let data = "x,y,z\n1,5,5\n2,9,9\n0,4,4\n-3,2,2\n6,7,7\n3,11,11\n5,1,10\n4,4,8\n7,-2,14\n9,3,81\n3,0,6\n8,6,16\n";
    let report = report(&spec, data, "");
    assert_eq!((&report["program"], flagged(&report)), (&json!("ite(x < y, y, x + x)"), vec![10]));
    assert_eq!(report["outliers"][0]["predicted"], "18");
}

#[test]
fn a_size_limit_leaves_a_best_try_marked_as_a_poor_fit() {
    let spec = format!("inputs: {{ x: u32 }}\noutput: u32\n{COUNTING}grammar:\n  N: [x, 1, 2, N + N, N * N]\n");
    let data = "x,y\n0,2\n1,3\n2,6\n3,11\n4,18\n";
    let free = report(&spec, data, "");
    assert!(free["program"] == "x * x + 2" || free["program"] == "2 + x * x", "{free}");
    assert_eq!(free["status"], "optimal");
    let limited = learn(&format!("{spec}max_nodes: 3"), data, "");
    assert!(limited.stdout.starts_with("Best try: ") && limited.stdout.contains("a poor fit"), "{limited}");
    assert_snapshot!(limited);
}

#[test]
fn genetic_minimises_a_median_loss() {
    let spec = "inputs: { x: u32 }\noutput: u32\ngrammar:\n  N: [x, 1, 2, 3, N + N, N * N]\n\
        loss: ite(predicted < expected, expected - predicted, predicted - expected)\ncost: median(loss)\ngenerator: genetic";
    // No row is exact, and every tenth is far off.
    let row = |row: u64| {
        format!(
            "{0},{1}\n",
            10 + row,
            (10 + row) * (13 + row) + [1, 2][row as usize % 2] + 9000 * u64::from(row % 10 == 3)
        )
    };
    let data = format!("x,y\n{}", (0..40).map(row).collect::<String>());
    assert_eq!(flagged(&report(spec, &data, "")), [4, 14, 24, 34]);
}

#[test]
fn a_hamming_loss_flags_glitches() {
    let spec =
        "inputs: bits\noutput: bits\ngrammar:\n  W: [input, 1, W - W, W & W]\nloss: popcount(predicted ^ expected)";
    assert_eq!(flagged(&report(spec, &example("trace"), "")), [7, 18, 31]);
}

#[test]
fn cross_validation_finds_a_lambda_that_keeps_the_rule() {
    let spec = "inputs: bits\noutput: bits\ngrammar:\n  W: [input, 1, W - W, W & W]\nmax_nodes: 9";
    assert_eq!(flagged(&report(spec, &example("trace"), "--lambda cv")), [7, 18, 31]);
}

#[test]
fn every_sampler_finds_the_same_wrong_rows() {
    let scratch = Scratch::with(&[("data.csv", &example("trace"))]);
    for sampler in ["hard --max-errors 3", "representative", "full", "fixed", "growing", "focused"] {
        let report = scratch.run(&format!("learn data.csv --json --timeout 120 --sampler {sampler}")).json();
        assert_eq!(flagged(&report), [7, 18, 31], "{sampler}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let scratch = Scratch::with(&[("data.csv", &example("trace"))]);
    let [one, many] =
        [1, 5].map(|threads| scratch.run(&format!("learn data.csv --timeout 120 --threads {threads}")).output());
    assert_eq!(one, many);
    assert_snapshot!(findings(&one));
}
