//! What all commands share, and the small ones.

use crate::helper::{Scratch, project_file};

#[test]
fn list_names_specs_plugins_and_operators() {
    let list = Scratch::with(&[]).run("list").output();
    for part in ["specs:\n", "\n  bitsyn ", "plugins:\n", "\n  hard ", "operators:\n", "\n  popcount "] {
        assert!(list.contains(part), "{part:?} is not in {list}");
    }
}

#[test]
fn list_prints_a_bundled_spec() {
    assert_eq!(Scratch::with(&[]).run("list bitsyn").output(), project_file("dsl-specs/bitsyn.yaml"));
}

#[test]
fn completions_know_the_options() {
    assert!(Scratch::with(&[]).run("completions bash").output().contains("--max-errors"));
}

#[test]
fn a_missing_program_is_an_error_that_names_it() {
    let scratch = Scratch::with(&[("data.csv", "x\n1\n")]);
    let run = scratch.run("apply data.csv data.csv");
    insta::assert_snapshot!(run, @r"
    stderr: error: data.csv: this is no saved program; `noisyn learn DATA -o FILE` writes one
    exit 2
    ");
    assert_eq!(scratch.read("data.csv"), "x\n1\n");
}
