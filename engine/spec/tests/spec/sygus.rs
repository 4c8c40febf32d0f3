use insta::assert_snapshot;
use noisyn_core::{Term, Type, Value};
use noisyn_spec::{Error, Task};

use crate::{library, outline};

pub const VERSION_2: &str = "(set-logic BV)
(define-sort Byte () (_ BitVec 8))
(define-fun add ((a Byte) (b Byte)) Byte (bvadd a (bvadd b b)))
(synth-fun f ((x Byte) ; a comment (
              (|y y| (_ BitVec 8))) Byte
  ((S Byte) (B Bool))
  ((S Byte ((Variable Byte) (Constant Byte) (_ bv1 8) (add S S) (bvxor S S S) ((_ rotate_left 1) S) (ite B S S)))
   (B Bool ((bvugt S #b00000010)))))
(constraint (= (f #x01 #x02) #x03))
(constraint (=  #x05 (f #x04 ; four
   (bvnot #xfe))))
(check-synth)
";

const VERSION_1: &str = r#"(set-logic SLIA)
(synth-fun f ((s String)) String
  ((I Int (0 -1 (str.to.int Start))) (Start String (s "a""b" (str.at Start I)))))
(declare-var s String)
(constraint (= (f "(\n) \u{e9}\u0041\u41") "; |"))
(check-synth)
"#;

pub fn read(source: &str) -> Result<Task, Error> {
    Task::parse("task.sl", source, &library())
}

/// The program that applies the rules at these positions of the start, each to the one before.
fn nested(task: &Task, rules: &[usize], leaves: &[Term]) -> Term {
    rules.iter().fold(leaves[0].clone(), |inner, &rule| {
        task.grammar.nonterminals[0].rules[rule].pattern.fill([&inner].into_iter().chain(&leaves[1..]))
    })
}

#[test]
fn version_2_is_read_and_answered_in_its_own_words() {
    for source in [VERSION_2.to_owned(), format!("\u{feff}{}", VERSION_2.replace('\n', "\r\n"))] {
        let task = read(&source).unwrap();
        assert_eq!(
            outline(&task.grammar),
            "S: u8 = x; `y y`; 1; add(S, S); bvxor(S, S, S); rotate_left[1](S); ite(B, S, S); any constant\nB: bool = S > 2\n"
        );
        assert_eq!(task.examples.inputs[1].as_slice().words(), [2, 1]);
        assert_eq!(task.examples.outputs.as_slice().words(), [3, 5]);
        assert!(task.constraints.is_none());
        let byte = |word| Term::literal(Value::Bits(word), Type::bits(8));
        let program = nested(&task, &[3, 4, 5], &[Term::input(1, Type::bits(8)), byte(1), byte(9)]);
        assert_eq!(program.call(&[Value::Bits(0), Value::Bits(2)]).unwrap(), Value::Bits(((2 + 2) ^ 1 ^ 9) << 1));
        assert_eq!(
            task.answer(&program).unwrap(),
            "(define-fun f ((x Byte) (|y y| (_ BitVec 8))) Byte \
             ((_ rotate_left 1) (bvxor (add |y y| (_ bv1 8)) (_ bv1 8) #x09)))"
        );
    }
}

#[test]
fn version_1_starts_from_start_and_has_bare_negatives() {
    let task = read(VERSION_1).unwrap();
    assert_eq!(
        outline(&task.grammar),
        "Start: text = s; \"a\\\"b\"; str.at(Start, I)\nI: int = 0; -1; str.to_int(Start)\n"
    );
    assert_eq!(task.examples.inputs[0].as_slice().texts().get(0), "(\\n) éA\\u41");
    assert_eq!(task.examples.outputs.as_slice().texts().get(0), "; |");
    let leaves = [Term::literal(Value::Text("é\\u\"".into()), Type::Text), Term::literal(Value::Int(-2), Type::Int)];
    let answer = task.answer(&nested(&task, &[2], &leaves)).unwrap();
    assert_eq!(answer, r#"(define-fun f ((s String)) String (str.at "\u{e9}\u{5c}u""" -2))"#);
}

#[test]
fn a_function_without_a_grammar_gets_the_usual_one() {
    assert_snapshot!(outline(&read("(synth-fun f ((x (_ BitVec 8))) (_ BitVec 8))").unwrap().grammar));
}

#[test]
fn constraints_become_examples_equations_or_a_formula() {
    let task = |constraints: &str| {
        let byte = "(_ BitVec 8)";
        read(&format!("(synth-fun f ((a {byte})) {byte}) (declare-var x {byte}) {constraints}")).unwrap()
    };
    let ground = task("(constraint (and (= (f #x01) #x02) (let ((y #x03)) (= (bvadd y y) (f y)))))");
    assert_eq!((ground.examples.outputs.as_slice().words(), ground.constraints.is_none()), (&[2, 6][..], true));

    let guarded = task("(assume (bvult x #x09)) (constraint (=> (distinct x #x00) (= (f (bvneg x)) x)))");
    let equation = &guarded.constraints.unwrap().equations.unwrap()[0];
    assert_eq!(
        format!("{}; {}; {}", equation.guard, equation.arguments[0], equation.result),
        "x0 < 9 && x0 != 0; -x0; x0"
    );

    let general = task("(constraint (forall ((y (_ BitVec 8))) (= (f (f x)) y)))").constraints.unwrap();
    assert!(general.equations.is_none());
    assert_eq!(general.violation(&Term::input(0, Type::bits(8))).to_string(), "!(x0 == x1)");
}

#[test]
fn an_assumption_weakens_earlier_examples_too() {
    let task = read(&VERSION_2.replace("(check-synth)", "(declare-var b Bool) (assume b)")).unwrap();
    assert!(task.examples.is_empty());
    assert_eq!(task.constraints.unwrap().equations.unwrap()[0].guard.to_string(), "x0");
}

#[test]
fn mistakes_are_placed_and_explained() {
    let edits = [
        ("(check-synth)", "(check-synth"),
        ("(check-synth)", "(check-synth))"),
        ("(check-synth)", "(set-info :a \"b)"),
        ("(check-synth)", "(chek-synth)"),
        ("(check-synth)", "(check-synth) (constraint true)"),
        ("(check-synth)", "(declare-var x)"),
        ("(check-synth)", "(synth-fun g () Bool)"),
        ("(check-synth)", "(declare-var r Real)"),
        ("(check-synth)", "(constraint (exists ((b Bool)) b))"),
        ("(_ BitVec 8))\n", "(_ BitVec 128))\n"),
        ("(bvadd b b)", "(bvad b b)"),
        ("(bvadd b b)", "(bvadd b c)"),
        ("(bvadd b b)", "(bvadd b #x0001)"),
        ("(add S S)", "(add S B)"),
        ("(add S S)", "(bvult S S)"),
        ("(Variable Byte) (Constant Byte) (_ bv1 8)", ""),
        ("#x02) #x03", "#x02) #x0g"),
        ("#x01 #x02", "#x01"),
    ];
    let report = |(from, to): (&str, &str)| format!("{}\n\n", read(&VERSION_2.replacen(from, to, 1)).unwrap_err());
    assert_snapshot!(edits.map(report).concat() + &read("").unwrap_err().to_string());
}
