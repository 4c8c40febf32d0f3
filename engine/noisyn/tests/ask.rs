use insta::assert_snapshot;
use noisyn::{Ask, Engine, Learn, Question, Reply, Report, Spec, Value};

use crate::helper::{Scratch, with_z3};

/// Answers `x & (x - 1)`, but for the questions with these numbers. It ends at the question in its second argument.
const ORACLE: &str = r#"n=0
while read x; do
  n=$((n + 1))
  [ $n = "$2" ] && exit 3
  case ",$1," in *,$n,*) echo $((n * 12345));; *) echo $((x & (x - 1)));; esac
done
"#;

const SMALL: &str = "version: 1\ngrammar: { W: [input, 1, W + W, W - W, W & W, W | W] }\n";

fn rows(report: &serde_json::Value) -> Vec<u64> {
    report["outliers"].as_array().unwrap().iter().map(|outlier| outlier["row"].as_u64().unwrap()).collect()
}

#[test]
fn wrong_answers_are_survived_and_named() {
    with_z3();
    let scratch = Scratch::with(&[("oracle.sh", ORACLE), ("small.yaml", SMALL), ("x.csv", "x\n12\n0\n2147483648\n")]);
    for generator in ["enumerate", "z3"] {
        let oracle = "sh oracle.sh 1,2,30";
        let arguments =
            ["ask", "--spec", "small.yaml", "--oracle", oracle, "--max-errors", "3", "--json", "-o", "p.json"];
        let report = scratch.run_with(&[&arguments[..], &["--generator", generator]].concat(), "").json();
        assert_eq!(rows(&report), [1, 2, 30], "{report}");
        assert_eq!(scratch.run("apply p.json x.csv").output(), "x,predicted\n12,8\n0,0\n2147483648,0\n");
    }
    // The second run neither took up nor replaced the answers of the first.
    assert_eq!(scratch.read("answers.jsonl").lines().next(), scratch.read("answers-2.jsonl").lines().next());
}

#[test]
fn a_run_goes_on_from_the_answers_of_one_that_broke_off() {
    let scratch = Scratch::with(&[("oracle.sh", ORACLE), ("small.yaml", SMALL)]);
    let run = |oracle| {
        scratch.run_with(
            &["ask", "--spec", "small.yaml", "--oracle", oracle, "--max-errors", "1", "--answers", "a.jsonl", "--json"],
            "",
        )
    };
    let broken = run("sh oracle.sh 2 4");
    assert!(
        broken.code == 2 && broken.stderr.contains("did not answer question 4") && broken.stderr.contains("status: 3"),
        "{broken}"
    );
    let saved = scratch.read("a.jsonl");
    assert_eq!(saved.lines().count(), 3);
    scratch.write("a.jsonl", saved.trim_end());
    assert_eq!(rows(&run("sh oracle.sh").json()), [2]);
    let all = scratch.read("a.jsonl");
    let questions: std::collections::HashSet<_> = all.lines().map(|line| line.split(',').next()).collect();
    assert!(all.starts_with(&saved) && questions.len() == all.lines().count());
    assert_eq!(rows(&scratch.run("learn a.jsonl --json").json()), [2]);
}

#[test]
fn an_oracle_that_hangs_or_talks_nonsense_gets_a_clear_error() {
    let scratch = Scratch::with(&[("other.jsonl", "{\"y\": 1, \"output\": 2}\n")]);
    let cases: [&[&str]; 5] = [
        &["sleep 100", "--oracle-timeout", "0.1"],
        &["echo Welcome; cat"],
        &["read x; echo 99999999999"],
        &["exit 0"],
        &["cat", "--answers", "other.jsonl"],
    ];
    assert_snapshot!(
        cases.map(|case| scratch.run_with(&[&["ask", "--oracle"], case].concat(), "").to_string()).concat()
    );
}

#[test]
fn a_person_may_mistype_skip_and_leave() {
    let scratch = Scratch::with(&[("small.yaml", SMALL)]);
    assert_snapshot!(scratch.run_with(&["ask", "--spec", "small.yaml", "--type", "u8"], "one\n1\n\n0x01\n1\n1\n"));
}

fn ask(spec: &str, max_errors: usize, mut answer: impl FnMut(usize, Vec<Value>) -> String + Send) -> Report {
    let learn =
        Learn { spec: Some(Spec::parse("spec", spec).unwrap()), max_errors: Some(max_errors), ..Learn::default() };
    let mut oracle = |question: &Question| {
        let inputs = question.inputs.iter().filter_map(|(field, cell)| field.parse(cell));
        Ok(Reply::Answer(answer(question.number, inputs.collect())))
    };
    Engine::new().ask(&Ask { learn, ..Ask::default() }, &mut oracle).unwrap()
}

/// `<` and `<=` differ on one input in 256, which questions at random would hardly meet.
#[test]
fn questions_go_where_rivals_disagree() {
    let spec = "version: 1\ninputs: { a: u8, b: u8 }\noutput: bool\ngrammar: { P: [W < W, W <= W], W: [a, b] }";
    for (strict, program) in [(true, "a < b"), (false, "a <= b")] {
        let report = ask(spec, 1, |number, inputs| {
            let (a, b) = (inputs[0].as_word(), inputs[1].as_word());
            ((a < b || (a == b && !strict)) != (number == 1)).to_string()
        });
        assert_eq!((report.program.unwrap().to_string(), report.outliers.len()), (program.to_owned(), 1));
    }
}

#[test]
fn inputs_of_other_types_are_made_up_too() {
    let spec = "version: 1\ninputs: { name: text, n: int }\noutput: text\ngrammar:\n  S: [name, '\"-\"', S ++ S, str.from_int(N)]\n  N: [n, abs(N)]";
    let report = ask(spec, 1, |number, inputs| match &inputs[..] {
        [Value::Text(name), Value::Int(n)] if number != 2 => format!("{name}-{}", n.abs()),
        _ => "?".into(),
    });
    assert_eq!(report.program.unwrap().call_cells(&["Bo", "-4"]).unwrap().as_deref(), Some("Bo-4"));
    assert_eq!(report.outliers.iter().map(|outlier| outlier.at.row).collect::<Vec<_>>(), [2]);
}

#[test]
fn on_a_table_the_questions_are_its_doubtful_rows() {
    let spec = "version: 1\ninputs: bits\noutput: bits\ngrammar: { W: [input, W + W, W | W] }";
    let table = "a,b,c\n0x1200,0x0034,0x1234\n0x5600,0x0078,0x5678\n0x9a00,0x00bc,0x9abc\n0x0100,0x0001,\n0x0101,0x0001,\n0x0303,0x0101,\n";
    let scratch = Scratch::with(&[("spec.yaml", spec), ("t.csv", table)]);
    let arguments = ["ask", "t.csv", "--spec", "spec.yaml", "--answers", "a.jsonl", "--json"];
    let run = scratch.run_with(&arguments, "0x0102\n");
    assert!(run.stderr.contains("1. line 6: ") && !run.stderr.contains("2. line"), "{run}");
    let filled = |report: serde_json::Value| {
        report["filled"].as_array().unwrap().iter().map(|row| row["predicted"].to_string()).collect::<String>()
    };
    assert_eq!(filled(run.json()), r#""0x0101""0x0404""#);
    assert_eq!(filled(scratch.run_with(&arguments, "").json()), r#""0x0101""0x0404""#);
    assert_eq!(scratch.read("t.csv"), table);
}
