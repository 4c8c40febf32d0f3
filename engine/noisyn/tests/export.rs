//! The `export` command. The crate `noisyn-export` runs the code of every target against the evaluator.

use std::process::Command;

use noisyn::{Engine, Field, Program, Type};

use crate::helper::Scratch;

fn saved() -> Scratch {
    let (scratch, ty) = (Scratch::with(&[]), Type::bits(8));
    let term = noisyn_spec::expression("x & (x - 1)", &[("x".into(), ty)], Some(ty), Engine::new().registry());
    let program = Program::new(term.unwrap(), vec![Field::new("x", ty)], Field::new("y", ty)).unwrap();
    program.save(scratch.path("rule.json")).unwrap();
    scratch
}

#[test]
fn an_exported_file_runs() {
    let scratch = saved();
    assert_eq!(scratch.run("export rule.json --to python --name clear -o rule.py").output(), "");
    let mut python = Command::new("python3");
    python.args(["-c", "import rule; print(rule.clear(0x58))"]).current_dir(scratch.path(""));
    assert_eq!(String::from_utf8(python.output().unwrap().stdout).unwrap().trim(), "80");
}

#[test]
fn sql_reads_the_table_that_is_named() {
    assert!(saved().run("export rule.json --to SQL --table orders").output().contains("FROM \"orders\""));
}

#[test]
fn the_program_is_not_overwritten() {
    let scratch = saved();
    let before = scratch.read("rule.json");
    assert_eq!(scratch.run("export rule.json --to c -o rule.json").code, 2);
    assert_eq!(scratch.read("rule.json"), before);
}
