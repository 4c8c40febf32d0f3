//! Saved programs on new tables.

use std::io::Read;

use insta::assert_snapshot;
use noisyn::{Engine, Field, Program, Type};

use crate::helper::Scratch;

/// A folder with `data.csv`, and a `program.json` that computes `y` from `x`.
fn with_program(expression: &str, ty: Type, data: &str) -> Scratch {
    let (engine, scratch) = (Engine::new(), Scratch::with(&[("data.csv", data)]));
    let term = noisyn_spec::expression(expression, &[("x".to_owned(), ty)], Some(ty), engine.registry()).unwrap();
    let program = Program::new(term, vec![Field::new("x", ty)], Field::new("y", ty)).unwrap();
    program.save(scratch.path("program.json")).unwrap();
    scratch
}

fn doubling(data: &str) -> Scratch {
    with_program("x + x", Type::bits(16), data)
}

const MIXED: &str = "id,x,y\n007,1,2\n008,2,5\n\n009,3,\n010,many,8\n011,70000,1\nTotal,6,15\n";

#[test]
fn rows_that_break_or_have_no_prediction_are_reported() {
    assert_snapshot!(doubling(MIXED).run("apply program.json data.csv"), @r#"
    id,x,y,predicted
    007,1,2,2
    008,2,5,4
    009,3,,6
    010,many,8,
    011,70000,1,
    Total,6,15,
    stderr: line 3: `y` is "5", but should be "4"
    stderr: line 6: no prediction: `x` holds "many", which is not a whole number of 16 bits
    stderr: line 7: no prediction: `x` holds "70000", which is not a whole number of 16 bits
    stderr: Rows: 6. Breaking the program: 1. With no prediction: 2.
    "#);
}

#[test]
fn the_target_changes_only_on_request() {
    let targets = |options: &str| {
        let output = doubling(MIXED).run(&format!("apply program.json data.csv {options}")).output();
        output.lines().map(|line| line.split(',').nth(2).unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(targets("--fill"), "y 2 5 6 8 1 15");
    assert_eq!(targets("--correct"), "y 2 4  8 1 15");
}

#[test]
fn strict_fails_a_pipeline_only_on_bad_rows() {
    let code = |data| doubling(data).run("apply program.json data.csv --strict").code;
    assert_eq!([code("x,y\n1,2\n2,\n"), code("x,y\n1,3\n"), code("x,y\n?,2\n")], [0, 1, 1]);
}

#[test]
fn no_input_is_overwritten() {
    let scratch = doubling(MIXED);
    let program = scratch.read("program.json");
    for command in [
        "apply program.json data.csv -o ./data.csv",
        "apply program.json data.csv -o program.json",
        "learn data.csv -o data.csv",
        "learn data.csv --report data.csv",
    ] {
        assert!(scratch.run(command).stderr.contains("would be lost"), "{command}");
    }
    assert_eq!((scratch.read("data.csv"), scratch.read("program.json")), (MIXED.to_owned(), program));
}

fn many_rows() -> String {
    format!("x\n{}", (0..100_000).map(|row| format!("{}\n", row % 30_000)).collect::<String>())
}

#[test]
fn a_long_table_keeps_its_order_on_any_number_of_threads() {
    let expected: String = (0..100_000).map(|row| format!("{},{}\n", row % 30_000, row % 30_000 * 2)).collect();
    for threads in [1, 3] {
        let output = doubling(&many_rows()).run(&format!("apply program.json data.csv --threads {threads}")).output();
        assert!(output == format!("x,predicted\n{expected}"));
    }
}

#[test]
fn a_fault_late_in_the_table_leaves_the_old_output_whole() {
    let scratch = doubling(&(many_rows() + "1,2,3\n"));
    scratch.write("out.csv", "old");
    assert!(scratch.run("apply program.json data.csv -o out.csv").stderr.contains("data.csv, line 100002: "));
    assert_eq!(scratch.read("out.csv"), "old");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = doubling(&many_rows());
    let mut child = scratch.command(&["apply", "program.json", "data.csv"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_formula_is_written_as_text() {
    let scratch = with_program("x", Type::Text, "x\n=1+1\n-5\n+44 20 7946 0000\n");
    let expected = "x,predicted\n=1+1,'=1+1\n-5,-5\n+44 20 7946 0000,+44 20 7946 0000\n";
    assert_eq!(scratch.run("apply program.json data.csv").output(), expected);
}

#[cfg(feature = "spreadsheets")]
#[test]
fn a_workbook_is_written_and_read_again() {
    let scratch = doubling("id,x\n007,1\n12345678901234567890,2\n");
    scratch.run("apply program.json data.csv -o out.xlsx").output();
    let expected = "id,x,predicted,predicted_4\n007,1,2,2\n12345678901234567890,2,4,4\n";
    assert_eq!(scratch.run("apply program.json out.xlsx").output(), expected);
}

#[test]
fn standard_input_is_read() {
    let run = doubling("").run_with(&["apply", "program.json", "-"], "{\"X\": 21}\n");
    assert_eq!(run.output(), "X,predicted\n21,42\n");
}

#[test]
fn a_program_of_format_version_1_opens() {
    let scratch =
        Scratch::with(&[("program.json", include_str!("fixtures/program-1.json")), ("data.csv", "x\n0x18\n")]);
    assert_eq!(scratch.run("apply program.json data.csv").output(), "x,predicted\n0x18,0x09\n");
}

#[test]
fn a_damaged_program_is_refused() {
    let saved = include_str!("fixtures/program-1.json");
    let error = |json: &str| Engine::new().load_json(json).unwrap_err().to_string();
    let changes = [
        ("\"version\": 1", "\"version\": 2"),
        ("\"add\"", "\"mystery\""),
        ("[1, 2]", "[1, 3]"),
        ("\"literal\": \"1\"", "\"literal\": \"256\""),
        ("{ \"input\": 0 }", "{ \"operand\": 0 }"),
    ];
    assert_snapshot!(changes.map(|(old, new)| error(&saved.replace(old, new))).join("\n"), @r"
    this program has format version 2; update noisyn to open it
    the program uses `mystery(u8, u8)`, which no plugin supplies; load it with `--plugin`, or add it to the engine
    the saved program is damaged: node 3 has the wrong type or operands
    the saved program is damaged: node 2 has the wrong type or operands
    the saved program is damaged: node 0 has the wrong type or operands
    ");
}

#[test]
fn no_change_of_one_byte_makes_a_saved_program_panic() {
    let (engine, saved) = (Engine::new(), include_bytes!("fixtures/program-1.json"));
    let mut opened = 0;
    for (at, byte) in (0..saved.len()).flat_map(|at| b"019-\"xi ".map(|byte| (at, byte))) {
        let changed = [&saved[..at], &[byte], &saved[at + 1..]].concat();
        if let Ok(program) = engine.load_json(str::from_utf8(&changed).unwrap()) {
            opened += usize::from(program.call_cells(&["0x18"]).is_ok());
            assert_eq!(engine.load_json(&program.to_json()).unwrap(), program);
        }
    }
    assert!(opened > 100);
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file_whole() {
    let scratch = doubling(&many_rows());
    scratch.write("small.csv", "x,y\n1,2\n20,21\n7,8\n33,34\n");
    let writes = [
        "apply program.json data.csv -o out.csv",
        "apply program.json data.csv -o out.xlsx",
        "learn small.csv -o out.json",
        "learn small.csv --report out.html",
    ];
    // With no room, a write fails if the signal is ignored, and otherwise the signal kills the command.
    for (command, signal) in writes.into_iter().flat_map(|command| [(command, "trap '' XFSZ;"), (command, "")]) {
        let name = command.rsplit(' ').next().unwrap();
        scratch.write(name, "old");
        let script = format!("{signal} ulimit -c 0; ulimit -f 0; exec \"$0\" {command}");
        let mut shell = std::process::Command::new("sh");
        let run =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_noisyn")]).current_dir(scratch.path("")).output().unwrap();
        assert_eq!(
            (run.status.code(), scratch.read(name)),
            ((!signal.is_empty()).then_some(2), "old".into()),
            "{script}"
        );
    }
}

#[test]
fn a_text_that_keeps_doubling_is_reported() {
    let doublings: String = (0..40).map(|step| format!("let t{} = t{step} ++ t{step}; ", step + 1)).collect();
    let scratch = with_program(&format!("let t0 = x; {doublings}t40"), Type::Text, "x\nab\n");
    assert!(scratch.run("apply program.json data.csv").stderr.contains("line 2: no prediction"));
}
