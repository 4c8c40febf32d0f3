//! Runs exports on real compilers and interpreters.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use noisyn_core::smtlib;
use noisyn_export::{Export, Target};
use noisyn_plugin::{Column, Decimal, Op, Registry, Term, Type, Value};
use serde_json::{Value as Json, json};

/// A program, and the rows to run it on.
pub struct Case {
    pub term: Term,
    pub inputs: Vec<(String, Type)>,
    pub rows: Vec<Vec<Value>>,
}

impl Case {
    pub fn new(term: Term, types: &[Type], rows: Vec<Vec<Value>>) -> Self {
        Self { term, inputs: types.iter().enumerate().map(|(at, ty)| (format!("x{at}"), *ty)).collect(), rows }
    }

    /// One operator, applied to the inputs.
    pub fn of(op: &Op, rows: Vec<Vec<Value>>) -> Self {
        let inputs: Vec<_> = op.operands.iter().enumerate().map(|(at, ty)| Term::input(at, *ty)).collect();
        Self::new(Term::apply(op, &inputs), &op.operands, rows)
    }

    fn expected(&self) -> Vec<Value> {
        let column =
            |(at, (_, ty)): (usize, &(_, Type))| Column::from_values(*ty, self.rows.iter().map(|row| &row[at]));
        let columns: Vec<_> = self.inputs.iter().enumerate().map(column).collect();
        let out = self.term.evaluate(&columns.iter().map(Column::as_slice).collect::<Vec<_>>(), self.rows.len());
        (0..self.rows.len()).map(|row| out.as_ref().unwrap().as_slice().value(row, self.term.ty())).collect()
    }

    fn typed<'a>(&self, row: &'a [Value]) -> impl Iterator<Item = (&'a Value, Type)> {
        row.iter().zip(self.inputs.iter().map(|input| input.1))
    }
}

/// Asserts that every case's export gives what the evaluator gives.
pub fn assert_agrees(registry: &Registry, target: Target, cases: &[Case]) {
    let export = |(at, case): (usize, &Case)| {
        Export::to(target).name(format!("f{at}")).write(&case.term, &case.inputs, registry).unwrap()
    };
    let (codes, folder) = (cases.iter().enumerate().map(export).collect::<Vec<_>>(), tempfile::tempdir().unwrap());
    let output = match target {
        Target::C | Target::Rust => compile(target, cases, &codes, folder.path()),
        _ => interpret(target, cases, &codes, folder.path()),
    };
    let (mut lines, mut faults) = (output.lines(), Vec::new());
    for case in cases {
        let (ty, given) = (case.term.ty(), lines.by_ref().take(case.rows.len()).collect::<Vec<_>>());
        assert_eq!(given.len(), case.rows.len());
        let mut results = case.rows.iter().zip(case.expected()).zip(given);
        if let Some(((row, expected), given)) =
            results.find(|((_, expected), given)| !same(target, expected, ty, given))
        {
            faults.push(format!("{:.150} on {row:?} is {expected:?}, but gave {given}\n", case.term.to_string()));
        }
    }
    assert!(faults.is_empty(), "{} of {} differ in {target}:\n{}", faults.len(), cases.len(), faults.concat());
}

fn same(target: Target, expected: &Value, ty: Type, given: &str) -> bool {
    let given: Json = serde_json::from_str(given).unwrap();
    let number = given.as_str().and_then(|text| text.parse::<f64>().ok());
    match (expected, number) {
        // Each language has its own logarithm, and its own way to write a float.
        (Value::Float(expected), Some(given)) => (expected - given).abs() <= expected.abs() * 1e-14,
        // A quotient has 28 digits in Python and 18 places in SQL.
        (Value::Decimal(expected), Some(_)) => {
            let slack = match target {
                Target::Python => Decimal::new(1, 26),
                Target::Sql => Decimal::new(1, 16),
                _ => Decimal::ZERO,
            };
            let given = given.as_str().unwrap().parse::<Decimal>();
            given.is_ok_and(|given| (given - expected).abs() <= slack * expected.abs().max(Decimal::ONE))
        }
        _ => given == to_json(expected, ty),
    }
}

/// Numbers travel as strings, which JavaScript does not round.
fn to_json(value: &Value, ty: Type) -> Json {
    match value {
        Value::Bool(truth) => json!(truth),
        Value::Bits(word) if ty.is_signed() => json!(ty.sign_extend(*word).to_string()),
        Value::Bits(word) => json!(word.to_string()),
        Value::Date(time) => json!(time.to_string()),
        Value::Text(text) => json!(text),
        Value::List(items) => json!(items),
        Value::Undefined => Json::Null,
        number => json!(number.literal(ty)),
    }
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{:.4000}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn interpret(target: Target, cases: &[Case], codes: &[String], folder: &Path) -> String {
    let job = |(at, (case, code)): (usize, (&Case, &String))| {
        let cell = |(value, ty)| match target {
            Target::SmtLib => json!(smtlib::literal(value, ty).unwrap()),
            _ => to_json(value, ty),
        };
        let rows: Vec<Vec<_>> = case.rows.iter().map(|row| case.typed(row).map(cell).collect()).collect();
        let inputs: Vec<_> = case.inputs.iter().map(|(name, ty)| json!([name, ty.to_string()])).collect();
        json!({"name": format!("f{at}"), "code": code, "inputs": inputs, "output": case.term.ty().to_string(), "rows": rows})
    };
    let jobs = folder.join("jobs.json");
    fs::write(&jobs, cases.iter().zip(codes).enumerate().map(job).collect::<Json>().to_string()).unwrap();
    let (program, script) = if target == Target::JavaScript { ("node", "run.mjs") } else { ("python3", "run.py") };
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/export").join(script);
    run(Command::new(program).arg(script).arg(jobs).arg(target.name()))
}

/// Builds all cases as one program, with warnings denied and undefined behaviour trapped.
fn compile(target: Target, cases: &[Case], codes: &[String], folder: &Path) -> String {
    let mut seen = HashSet::new();
    let pieces = codes.iter().flat_map(|code| code.split("\n\n")).filter(|piece| seen.insert(*piece));
    let (mut source, mut main, mut data) = (pieces.collect::<Vec<_>>().join("\n"), String::new(), String::new());
    for (at, case) in cases.iter().enumerate() {
        let cells = case.rows.iter().flat_map(|row| case.typed(row));
        data.extend(cells.map(|(value, _)| format!("{}\n", value.as_word().unwrap())));
        let (rows, arity, ty) = (case.rows.len(), case.inputs.len(), case.term.ty());
        let argument = |(at, (_, ty)): (usize, &(_, Type))| match (target, ty) {
            (Target::C, _) => format!("a[{at}]"),
            (_, Type::Bool) => format!("a[{at}] != 0"),
            _ => format!("a[{at}] as _"),
        };
        let call = format!("f{at}({})", case.inputs.iter().enumerate().map(argument).collect::<Vec<_>>().join(", "));
        main += &match (target, ty, ty.is_signed()) {
            (Target::C, Type::Bool, _) => format!("EACH({rows}, {arity}) puts({call} ? \"true\" : \"false\");\n"),
            (Target::C, _, true) => format!("EACH({rows}, {arity}) printf(\"\\\"%lld\\\"\\n\", (long long){call});\n"),
            (Target::C, ..) => format!("EACH({rows}, {arity}) printf(\"\\\"%llu\\\"\\n\", 0ull + {call});\n"),
            (_, Type::Bool, _) => format!("each({rows}, {arity}, |a| {call}.to_string());\n"),
            _ => format!("each({rows}, {arity}, |a| quoted({call}.into()));\n"),
        };
    }
    let (file, command, harness) = match target {
        Target::C => (
            "main.c",
            "cc -std=c99 -pedantic -Wall -Werror -Wno-tautological-compare -fsanitize=undefined \
             -fsanitize-undefined-trap-on-error",
            include_str!("harness.c"),
        ),
        _ => (
            "main.rs",
            "rustc --edition=2021 -Dunused_parens -Dnon_snake_case -Aunused_comparisons",
            include_str!("harness.rs.txt"),
        ),
    };
    source += &harness.replace("CASES", &main);
    fs::write(folder.join(file), source).unwrap();
    fs::write(folder.join("data"), data).unwrap();
    let command: Vec<_> = command.split_whitespace().chain([file, "-o", "main"]).collect();
    run(Command::new(command[0]).args(&command[1..]).current_dir(folder));
    run(Command::new(folder.join("main")).stdin(fs::File::open(folder.join("data")).unwrap()))
}
