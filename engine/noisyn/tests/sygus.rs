use insta::assert_snapshot;

use crate::helper::{Scratch, with_z3};

const WORD: &str = "(_ BitVec 32)";

/// A task for a function of `x` and `y` on 32 bits, with these rules for `S`.
fn task(rules: &str, rest: &str) -> String {
    format!(
        "(set-logic BV)\n(synth-fun f ((x {WORD}) (y {WORD})) {WORD} ((S {WORD}) (B Bool))\n\
         ((S {WORD} ({rules})) (B Bool ((= S S) (bvult S S)))))\n\
         (declare-var a {WORD})\n(declare-var b {WORD})\n{rest}\n(check-synth)\n"
    )
}

fn examples(rows: impl IntoIterator<Item = [u32; 3]>) -> String {
    rows.into_iter().map(|[x, y, z]| format!("(constraint (= (f #x{x:08x} #x{y:08x}) #x{z:08x}))\n")).collect()
}

fn solve(task: &str, options: &str) -> String {
    with_z3();
    let run = Scratch::with(&[("task.sl", task)]).run(&format!("sygus task.sl {options}"));
    run.to_string().replace(&format!("(define-fun f ((x {WORD}) (y {WORD})) {WORD} "), "(f ")
}

/// Whether the answer to a task has the same value as `reference` everywhere: with the answer as its only rule, the
/// task to equal the reference is feasible.
fn equals(answer: &str, reference: &str) -> bool {
    let body = answer.lines().nth(1).and_then(|line| line.strip_prefix("(f ")?.strip_suffix(')')).expect(answer);
    solve(&task(body, &format!("(constraint (= (f a b) {reference}))")), "").strip_suffix(")\n)\n").is_some()
}

#[test]
fn examples_are_hard_unless_they_are_said_to_be_noisy() {
    let rows = (1..=20_u32).map(|n| (n.wrapping_mul(0x9e37_79b1), n.pow(7))).map(|(x, y)| [x, y, x ^ y]);
    let spoilt = rows.enumerate().map(|(at, [x, y, z])| [x, y, if at % 9 == 2 { 77 } else { z }]);
    let task = task("x y (bvand S S) (bvxor S S)", &examples(spoilt));
    let noisy = solve(&task, "--noisy");
    assert!(equals(&noisy, "(bvxor a b)") && noisy.ends_with("wrong examples, counted from 1: 3, 12\n"), "{noisy}");
    assert_eq!(solve(&task, ""), "infeasible\n");
}

/// Case 6: the outputs are `x + y`, which the grammar lacks.
#[test]
fn nothing_outside_the_grammar_is_offered() {
    let task = task(&format!("x y (Constant {WORD})"), &examples([[1, 2, 3], [5, 4, 9], [16, 7, 23], [40, 2, 42]]));
    let task = task.replace("BitVec 32", "BitVec 8").replace("#x000000", "#x");
    assert_eq!(solve(&task, ""), "infeasible\n");
    assert_snapshot!(solve(&task, "--noisy"), @"
    fail
    stderr: no program explains the examples
    exit 1
    ");
}

#[test]
fn two_outputs_for_one_input_are_infeasible() {
    assert_eq!(solve(&task("x y (bvadd S S) (bvmul S S)", "(constraint (= (f a a) b))"), ""), "infeasible\n");
    assert_eq!(
        solve(&task("x y (bvadd S S) (bvmul S S)", &examples([[1, 2, 3], [1, 3, 4], [1, 2, 4]])), ""),
        "infeasible\n"
    );
}

#[test]
fn a_reference_is_matched_even_where_only_z3_finds_the_difference() {
    let reference = "(ite (= (bvxor a #x00001234) #x5bd1e995) b a)";
    let answer = solve(&task("x y #x5bd1fba1 (ite B S S)", &format!("(constraint (= (f a b) {reference}))")), "");
    assert!(answer.contains("#x5bd1fba1") && equals(&answer, reference), "{answer}");
    assert!(!equals(&answer, "a"));
    assert_eq!(solve(&task("x y", &format!("(constraint (= (f a b) {reference}))")), ""), "infeasible\n");
}

/// The time is up before the search starts.
#[test]
fn the_reference_is_a_last_resort_only_inside_the_grammar() {
    let reference = "(bvmul (bvadd (bvmul a a) b) (bvadd (bvmul b (bvadd a b)) (bvmul a (bvmul b b))))";
    let run = |rules| solve(&task(rules, &format!("(constraint (= (f a b) {reference}))")), "--timeout 0.000001");
    assert!(equals(&run("x y (bvadd S S) (bvmul S S)"), reference));
    assert!(run("x y (bvsub S S) (bvmul S S)").starts_with("fail\n"));
}

#[test]
fn the_rarer_terms_of_smtlib_are_read() {
    let facts =
        r#"(and ((_ divisible 3) (- 6)) (not ((_ divisible 4) 6)) (str.< "A" (_ char #x42) "C") (as true Bool))"#;
    let task = format!("(synth-fun f () Bool ((B Bool)) ((B Bool (false true)))) (constraint (= f {facts}))");
    assert_eq!(solve(&task, ""), "(\n(define-fun f () Bool true)\n)\n");
}

/// Two dividers are too much for Z3, but the divisor is a power of two. A wrong claim about them is still refuted.
#[test]
fn a_division_by_one_of_few_values_is_proved_by_cases() {
    let (lowest, shifted) = ("(bvand x (bvneg x))", "(bvlshr x #x00000002)");
    let answer = format!("(\n(f (bvudiv (bvxor x {lowest}) {lowest}))\n)");
    let other =
        |numerator: &str| format!("(bvand (bvudiv {numerator} {lowest}) (bvnot (ite (= x #x00000000) x #x00000001)))");
    let reference = |numerator| other(numerator).replace(" x", " a");
    assert!(equals(&answer, &reference("x")));
    assert!(!equals(&answer, &reference(&format!("(ite (= x #x12345678) {shifted} x)"))));
}

#[test]
fn constraints_that_are_no_equations_are_met_and_proved() {
    let largest = "(constraint (bvuge (f a b) a)) (constraint (bvuge (f a b) b))
                   (constraint (or (= (f a b) a) (= (f b a) b)))";
    let answer = solve(&task("x y (ite B S S)", largest), "");
    assert!(equals(&answer, "(ite (bvult a b) b a)"), "{answer}");
}

#[test]
fn the_z3_generator_solves_for_constants() {
    let rows = (1..6_u32).map(|n| n.pow(13)).map(|x| [x, 0, (x ^ 0xdead_beef).wrapping_add(x)]);
    let answer =
        solve(&task(&format!("x (Constant {WORD}) (bvadd S S) (bvxor S S)"), &examples(rows)), "--generator z3");
    assert!(equals(&answer, "(bvadd a (bvxor a #xdeadbeef))"), "{answer}");
}

#[test]
fn only_a_proof_needs_z3_and_its_absence_names_the_remedy() {
    let rules = "x y (bvadd S S)";
    let (given, general) =
        (task(rules, &examples([[1, 2, 3]])), task(rules, "(constraint (= (f a b) (bvsub a (bvneg b))))"));
    let scratch = Scratch::with(&[("given.sl", &given), ("general.sl", &general), ("empty.so", "")]);
    let run = |file| scratch.command(&["sygus", file]).env("NOISYN_Z3", scratch.path("empty.so")).output().unwrap();
    assert!(run("given.sl").status.success());
    let refused = run("general.sl");
    assert!(refused.stdout.is_empty() && String::from_utf8_lossy(&refused.stderr).contains("`noisyn setup z3`"));
}

#[test]
fn simplify_proves_what_it_finds() {
    with_z3();
    let scratch = Scratch::with(&[]);
    let cases: [&[&str]; 5] = [
        &["(x | y) + (x & y) - y"],
        &["-(~x | 1) - 1 + (x & 1)", "--type", "u8"],
        &["x + y"],
        &["ite(x * 3 == 0x12345678, 1, 0) * 0 + (y ^ y) + 5", "--type", "u32", "--json"],
        &["x + (y", "--type", "u8"],
    ];
    assert_snapshot!(cases.map(|case| scratch.run_with(&[&["simplify"], case].concat(), "").to_string()).join("\n"));
}

#[test]
fn simplify_keeps_a_rare_case_that_no_test_meets() {
    with_z3();
    let rare = "ite((x ^ 0x1234) + 5 == 0x5bd1e995, y, x) + 0";
    let result =
        Scratch::with(&[]).run_with(&["simplify", rare, "--type", "u32", "--timeout", "1", "--json"], "").json();
    assert!(result["program"].as_str().unwrap().contains('y'), "{result}");
}

#[test]
fn simplify_says_when_it_could_only_test() {
    with_z3();
    let product = "(x & y) * (x | y) + (x & ~y) * (~x & y)";
    let scratch = Scratch::with(&[]);
    let run = |ty| scratch.run_with(&["simplify", product, "--type", ty, "--timeout", "2", "--json"], "").json();
    for (ty, status) in [("u8", "proved"), ("u64", "tested")] {
        let result = run(ty);
        assert_eq!((&result["size"], &result["status"]), (&3.into(), &status.into()), "{result}");
    }
}

#[test]
fn check_outlines_a_spec_or_places_its_mistake() {
    let spec = |rest: &str| {
        format!("version: 1\ninputs: {{ n: u8 }}\noutput: bool\ngrammar:\n  P: [n < K]\n  K: [2, K + K]\n{rest}\n")
    };
    let scratch = Scratch::with(&[
        ("good.yaml", &spec("")),
        ("name.yaml", &spec("generator: enumerat")),
        ("option.yaml", &spec("sampler: { name: hard, sise: 5 }")),
        ("task.sl", &task("x (ite B S S)", "")),
        ("unused.yaml", &spec("  L: [3]")),
    ]);
    assert_snapshot!(
        ["good.yaml", "name.yaml", "option.yaml", "task.sl", "unused.yaml"]
            .map(|file| scratch.run(&format!("check {file}")).to_string())
            .concat()
    );
    assert_eq!(scratch.run("check --schema").json()["title"], "noisyn spec");
}
