//! Input that is damaged or past a limit gives an error, and neither a panic nor a long wait.

use noisyn_spec::limits::{CALL_DEPTH, NESTING, SPEC_BYTES};
use rand::prelude::*;

use crate::sygus::{VERSION_2, read};
use crate::yaml::{EXAMPLE, check};

fn refusal(result: Result<impl std::fmt::Debug, noisyn_spec::Error>) -> String {
    result.unwrap_err().message().to_owned()
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let rule = |text: String| check(&EXAMPLE.replace("Word + Word", &format!("'{text}'")));
    let shapes = [("(", ")"), ("~", ""), ("x + ", ""), ("lowest(", ")"), ("if true then x else ", "")];
    for (open, close) in shapes {
        let nested = |depth: usize| rule(format!("{}x{}", open.repeat(depth), close.repeat(depth)));
        assert!(nested(NESTING - 1).is_ok(), "{open}");
        assert!(refusal(nested(40_000)).contains("nested"), "{open}");
    }
    let term = |depth: usize| {
        read(&VERSION_2.replace("#xfe", &format!("{}#xfe{}", "(bvnot ".repeat(depth), ")".repeat(depth))))
    };
    assert!(term(NESTING - 5).is_ok());
    assert!(refusal(term(NESTING)).contains("nested"));
    assert!(refusal(term(200_000)).contains("nested"));
    assert!(refusal(check(&"[".repeat(SPEC_BYTES))).contains("nested"));
}

#[test]
fn what_would_expand_without_bound_is_refused() {
    let aliases: String = (1..40).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let padding = format!("padding: [{}]\n", "0, ".repeat(5000));
    assert!(refusal(check(&format!("{padding}k0: &a0 x\n{aliases}"))).contains("aliases expanded"));
    assert!(refusal(check(&" ".repeat(SPEC_BYTES + 1))).contains("at most"));
    let chain = |length: usize, body: &str| {
        let link = |n: usize| format!("  - 'f{n}(a: u32) = {}'\n", body.replace('f', &format!("f{}", n - 1)));
        let links: String = (1..length).map(link).collect();
        check(&EXAMPLE.replace("operators:\n", &format!("operators:\n  - 'f0(a: u32) = ~a'\n{links}")))
    };
    assert!(chain(CALL_DEPTH, "f(a) + f(a)").is_ok());
    assert!(refusal(chain(CALL_DEPTH + 1, "f(a)")).contains("too large"));
    assert!(refusal(chain(40, "f(f(a))")).contains("too large"));
}

#[test]
fn damaged_files_are_read_or_refused_at_a_line_that_they_have() {
    const PIECES: [&str; 24] = [
        "(", ")", "[", "]", "{", "}", "\"", "'", "`", "|", ";", ",", ": ", "\n", " ", "é", "\\u", "-", "#x", "_", "0",
        "&a ", "*a", "let ",
    ];
    let mut random = StdRng::seed_from_u64(0);
    for round in 0..6000 {
        let mut text: Vec<String> = [EXAMPLE, VERSION_2][round % 2].chars().map(String::from).collect();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..text.len());
            let end = text.len().min(start + random.random_range(0..6));
            let piece = PIECES.choose(&mut random).filter(|_| random.random_bool(0.7));
            text.splice(start..end, piece.map(|&piece| piece.to_owned()));
        }
        let text = text.concat();
        match if round % 2 == 0 { check(&text).map(|spec| spec.grammar) } else { read(&text).map(|task| task.grammar) }
        {
            Ok(grammar) => grammar.check().unwrap(),
            Err(error) => assert!(error.line() <= text.lines().count() + 1 && error.help().is_some(), "{error}"),
        }
    }
}
