//! Input that is past a limit gives an error, and neither a panic nor a long wait.

use noisyn_spec::limits::{BINDINGS, CALL_DEPTH, NAMES, NESTING, SPEC_BYTES, SYGUS_TOKENS};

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
    assert!(refusal(check(&"[']',".repeat(SPEC_BYTES / 5))).contains("at most"));
}

#[test]
fn what_would_expand_without_bound_is_refused() {
    let aliases: String = (1..40).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let padding = format!("padding: [{}]\n", "0, ".repeat(5000));
    assert!(refusal(check(&format!("{padding}k0: &a0 x\n{aliases}"))).contains("aliases expanded"));
    assert!(refusal(check(&" ".repeat(SPEC_BYTES + 1))).contains("at most"));
    assert!(refusal(read(&"(a)".repeat(SYGUS_TOKENS))).contains("tokens"));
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
fn too_many_of_anything_are_refused() {
    let many = |count: usize, each: &str| (0..=count).map(|n| each.replace('#', &n.to_string())).collect::<String>();
    let edits = [
        ("loss:", many(NAMES, "  N#: x\n") + "loss:", "nonterminals"),
        ("grammar:", many(NAMES, "  - f#(a) = a\n") + "grammar:", "operators"),
        ("Word + Word", format!("ite({}x)", many(NAMES, "#, ")), "operands"),
        ("Word + Word", many(BINDINGS, "let a = x; ") + "a", "`let` bindings"),
        ("Word + Word", format!("let a = x; {}a", many(60, "let a = a + a; ")), "nodes in this rule"),
    ];
    for (from, to, what) in edits {
        assert!(refusal(check(&EXAMPLE.replace(from, &to))).ends_with(what), "{what}");
    }
}
