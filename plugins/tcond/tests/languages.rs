use std::path::PathBuf;
use std::process::Command;

use super::*;

/// Trains on doors and pumps, and asks for a member and for an identifier.
fn check(language: &Language, template: &str) -> Model {
    let model = trained(&doors_and_pumps(&language.extensions()[0], template), language, &recipe("tcond"));
    let start = template.split("SECOND").next().unwrap().replace("FIRST", "pump.start()").replace('N', "99");
    for (typed, first) in [("pump.‸", "stop"), ("p‸", "pump")] {
        let suggestions = suggest(&mut Completer::new(&model), &format!("{start}{typed}"));
        assert_eq!(suggestions.first().map(String::as_str), Some(first), "{}: {typed}", language.name());
    }
    model
}

#[test]
fn every_bundled_language_completes() {
    for name in Language::names() {
        let template = match name {
            "python" => "def fN():\n    FIRST\n    SECOND\n",
            "rust" => "fn fN() { FIRST; SECOND; }",
            "go" => "package main\nfunc fN() {\n\tFIRST\n\tSECOND\n}\n",
            "java" => "class CN { void f() { FIRST; SECOND; } }",
            "c" => "void fN(void) { FIRST; SECOND; }",
            _ => "function fN() { FIRST; SECOND; }",
        };
        check(&Language::bundled(name).unwrap(), template);
    }
}

/// The source folder of a grammar that is not bundled.
fn lua() -> PathBuf {
    let arguments = ["metadata", "--format-version", "1", "--filter-platform", "host-tuple"];
    let metadata: serde_json::Value =
        serde_json::from_slice(&Command::new(env!("CARGO")).args(arguments).output().unwrap().stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "tree-sitter-lua");
    Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("")
}

#[test]
fn a_grammar_without_a_profile_loads_from_its_sources_or_its_library() {
    let (sources, scratch) = (lua(), tempfile::tempdir().unwrap());
    let model = check(&Language::open(&sources).unwrap(), "local function fN()\n  FIRST\n  SECOND\nend\n");

    let library = scratch.path().join("libtree-sitter-lua.so");
    let mut compiler = Command::new("cc");
    compiler.current_dir(sources.join("src")).args(["-shared", "-fPIC", "-I.", "parser.c", "scanner.c", "-o"]);
    assert!(compiler.arg(&library).status().unwrap().success());
    let refusal = Model::from_bytes(model.as_bytes(), None).err().unwrap().to_string();
    assert!(refusal.contains("give the path of that grammar"), "{refusal}");
    let model = Model::from_bytes(model.as_bytes(), Some(&Language::open(&library).unwrap())).unwrap();
    assert_eq!(suggest(&mut Completer::new(&model), "door.open()\ndoor.‸")[0], "close");

    let renamed = scratch.path().join("moon.so");
    std::fs::copy(&library, &renamed).unwrap();
    assert!(Language::open(renamed).err().unwrap().to_string().contains("no function `tree_sitter_moon`"));
    assert!(Language::open(sources.join("Cargo.toml")).err().unwrap().to_string().contains("is no shared library"));
    assert!(Language::open(&scratch).err().unwrap().to_string().contains("holds no parser.c"));
}

#[test]
fn a_query_chooses_other_targets() {
    let language = javascript().with_targets("(arguments (string) @target)").unwrap();
    let files =
        folder((0..30).map(|n| (format!("{n}.js"), format!("f({n}); require('node:fs'); button.on('click');"))));
    let mut completer = Completer::new(&trained(&files, &language, &recipe("tcond")));
    assert_eq!(suggest(&mut completer, "f(); require('‸');")[0], "node:fs");
    assert_eq!(suggest(&mut completer, "f(); require('node:fs'); button.on('‸');")[0], "click");
    assert_eq!(suggest(&mut completer, "require('node:‸');"), ["node:fs"]);
}
