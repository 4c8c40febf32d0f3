use insta::assert_snapshot;
use noisyn_core::{Lambda, Laws, Node, Stopping, Type, Value};
use noisyn_spec::{Error, Spec, Synthesizer, expression, variables};

use crate::{library, outline};

pub const EXAMPLE: &str = r#"version: 1
inputs: { x: u32 }              # or left out, to take the data's columns
output: u32
operators:
  - "lowest(a: u32) = a & -a"   # a new operator, with no recompiling
grammar:
  Word:
    - x
    - constant                  # solved for
    - Word + Word
    - lowest(Word)
    - { rule: Word * Word, weight: 3 }
loss: predicted != expected     # or, say, popcount(predicted ^ expected)
cost: mean(loss)
regularizer: instructions       # or an expression in nodes, depth, weight
lambda: 0.05                    # or auto
generator: enumerate
sampler: representative
"#;

pub fn check(source: &str) -> Result<Synthesizer, Error> {
    Spec::parse("spec.yaml", source)?.check_alone(&library())
}

#[test]
fn the_example_spec_checks_however_it_is_saved() {
    for source in [
        EXAMPLE.replace("version: 1", "version: '1'"),
        EXAMPLE.replace('\n', "\r\n"),
        format!("\u{feff}---\n{EXAMPLE}\n\n"),
    ] {
        let synthesizer = check(&source).unwrap();
        assert_eq!(
            outline(&synthesizer.grammar),
            "Word: u32 = x; Word + Word; lowest(Word); Word * Word @3; any constant\n"
        );
        assert_eq!(synthesizer.objective.lambda, Lambda::Fixed(0.05));
        assert_eq!(synthesizer.objective.loss.unwrap().to_string(), "?0 != ?1");
        assert_eq!(synthesizer.sampler.unwrap().name, "representative");
    }
}

#[test]
fn nonterminals_get_types_from_their_rules_or_their_uses() {
    let source = r#"
version: 1
inputs: { n: u8, s: text }
output: u32
grammar:
  Start:
    - if n <= K && Test then E else E
    - zero_extend[24](Low + 1)
  K: 2
  E: [1, 0xff, -1, E + constant, 'E >> width - 1']
  Low:
    - 1 + extract[7, 0](E)
  Test: [true, Low = n, "Part == '-'"]
  Part: [s, '" "', "str.at(Part, Index)"]
  Index: [0, Index + 1]
"#;
    assert_snapshot!(outline(&check(source).unwrap().grammar));
}

#[test]
fn a_spec_without_inputs_follows_the_columns() {
    let source = "
version: 1
operators: ['lowest(a) = a & -a']
grammar:
  Word: [input, lowest(Word), 'ite(input, Word, width)', 'ite(Name == Name, Word, Word)']
  Name: input(text)
";
    let spec = Spec::parse("spec.yaml", source).unwrap();
    let columns = |columns: &[(&str, Type)]| {
        let inputs: Vec<_> = columns.iter().map(|&(name, ty)| (name.to_owned(), ty)).collect();
        spec.check(&inputs, inputs[0].1, &library()).map(|synthesizer| outline(&synthesizer.grammar)).unwrap()
    };
    let (byte, long) = (Type::bits(8), Type::bits(64));
    assert_eq!(columns(&[("a", byte), ("input", byte), ("c", long)]), "Word: u8 = a; input; lowest(Word)\n");
    assert_snapshot!(columns(&[("unit price", long), ("width", Type::Bool), ("city", Type::Text)]));
}

#[test]
fn a_domain_gives_meaning_to_operators_without_bodies() {
    let source = "
version: 1
domain: { name: tcond, order: 3 }
generator: { name: genetic, population: 200 }
operators: [Up, Write, 'then_(first, second)']
grammar: { Program: [Step, 'then_(Step, Program)'], Step: [Up, Write] }
stop: { rounds: 5 }
";
    let synthesizer = check(source).unwrap();
    assert_eq!(
        outline(&synthesizer.grammar),
        "Program: opaque = Step; then_(Step, Program)\nStep: opaque = Up; Write\n"
    );
    assert_eq!(synthesizer.domain.unwrap().options.get("order"), Ok(Some(3)));
    assert_eq!(synthesizer.stopping, Stopping::Rounds(5));
}

#[test]
fn costs_and_regularizers_are_arithmetic() {
    let cost = |text: &str| {
        let objective = check(&EXAMPLE.replace("mean(loss)", text)).unwrap().objective;
        objective.cost.unwrap().evaluate(&|aggregate| match aggregate {
            noisyn_core::Aggregate::Errors => 7.0,
            noisyn_core::Aggregate::Rows => 28.0,
            noisyn_core::Aggregate::Quantile(share) => *share,
            _ => 9.0,
        })
    };
    let cases = [
        ("min(errors, 2 + 1)", 3.0),
        ("error_rate", 0.25),
        ("sqrt(sum(loss)) - median(loss) * 2", 2.0),
        ("abs(-errors) + (errors >= 7) + (errors > 7)", 8.0),
        ("quantile(loss, 0.75) + log2(8)", 3.75),
    ];
    cases.into_iter().for_each(|(text, value)| assert_eq!(cost(text), value, "{text}"));
    let regularizer = check(&EXAMPLE.replace("instructions ", "depth + 2 * count(\"*\") + count(lowest) ")).unwrap();
    assert_eq!(regularizer.objective.regularizer.unwrap().evaluate(&|_| 1.0), 4.0);
}

#[test]
fn a_definition_has_the_laws_of_its_body() {
    let laws = |body: &str| {
        let source = EXAMPLE.replace("(a: u32) = a & -a", &format!("(a, b) = {body}")).replace("t(Word)", "t(Word, x)");
        let grammar = check(&source).unwrap().grammar;
        let Node::Apply(op, _) = grammar.nonterminals[0].rules[2].pattern.root() else { unreachable!() };
        op.laws
    };
    assert_eq!(laws("(a | b) - (b & a)"), Laws::LOW_BITS | Laws::COMMUTATIVE);
    assert_eq!(laws("a & ~b"), Laws::LOW_BITS);
    assert_eq!(laws("(a >> 1) + (b >> 1)"), Laws::COMMUTATIVE);
}

#[test]
fn expressions_read_as_rust_does() {
    let inputs = [("x".to_owned(), Type::bits(8)), ("my y".to_owned(), Type::bits(8))];
    let value =
        |text| expression(text, &inputs, None, &library()).unwrap().call(&[Value::Bits(6), Value::Bits(3)]).unwrap();
    let cases = [
        ("x + `my y` * 2", 12),
        ("x-1-2", 3),
        ("x & 3 + 1", 4),
        ("1 << 2 + 1 | x", 14),
        ("-x", 250),
        ("~-x ^ 0b1", 4),
        ("let a = x * x in let b = a + a; b - 1_0", 62),
        ("if x & 1 == 0 || false then 1 else 2", 1),
    ];
    cases.into_iter().for_each(|(text, word)| assert_eq!(value(text), Value::Bits(word), "{text}"));
    assert_eq!(variables("let t = b + a; t * f(t, b, true)").unwrap(), ["b", "a"]);
}

#[test]
fn a_long_program_is_read_back_from_its_printed_form() {
    let lines: String = (1..=40).map(|line| format!("let v{line} = v{0} + v{0};\n", line - 1)).collect();
    let inputs = [("v0".to_owned(), Type::bits(64))];
    let term = expression(&format!("{lines}v40"), &inputs, None, &library()).unwrap();
    assert_eq!(term.call(&[Value::Bits(3)]).unwrap(), Value::Bits(3 << 40));
    assert_eq!(expression(&term.infix(&["v0"]), &inputs, None, &library()).unwrap(), term);
}

#[test]
fn mistakes_are_placed_and_explained() {
    let edits = [
        ("version: 1\n", ""),
        ("version: 1", "version: 2"),
        ("version: 1", "version:\u{a0}1"),
        ("version: 1", "```yaml\nversion: 1"),
        ("regularizer:", "regulariser:"),
        ("lambda:", "lambda: 1\nlambda:"),
        ("lambda: 0.05", "lambda: -1"),
        ("x: u32 }", "x: u32, x: u8 }"),
        ("x: u32 }", "größe: u32, x: u128 }"),
        ("output: u32", "output: flaot"),
        ("a & -a", "a & -b"),
        ("a & -a", "a & x"),
        ("a & -a", "lowest(a)"),
        (" = a & -a", ""),
        ("\"lowest(a: u32) = a & -a\"", "lowest(a: u32) = a & -a"),
        ("Word + Word", "Word + Wrod"),
        ("Word + Word", "Word +"),
        ("Word + Word", "Word < Word"),
        ("Word + Word", "Word + true"),
        ("Word + Word", "Word + 0x100000000"),
        ("Word + Word", "'rotl(Word, \"\\q\")'"),
        ("Word + Word", ">\n      Word +\n      popcnt(Word)"),
        ("Word + Word", "! Word"),
        ("Word + Word", "- Word"),
        ("Word + Word", "\"-\""),
        ("Word + Word", "let a = Word in a * a"),
        ("lowest(Word)", "lowset(Word)"),
        ("lowest(Word)", "lowest(Word, Word)"),
        ("lowest(Word)", "extract(Word)"),
        ("Word * Word", "rotl(Word, Word)"),
        ("weight: 3", "weight: -3"),
        ("weight: 3", "weight: heavy"),
        ("    - x\n", "\t- x\n"),
        ("    - x\n    - constant ", "    - ~Word "),
        ("predicted != expected", "x != expected"),
        ("mean(loss)", "meen(loss)"),
        ("mean(loss)", "loss"),
        ("instructions ", "count(lowset) "),
        ("enumerate", "{ population: 5 }"),
        ("generator: enumerate", "stop: never"),
        ("generator: enumerate", "max_nodes: 0"),
        ("generator: enumerate", "domain: tcond"),
    ];
    let report = |(from, to): (&str, &str)| format!("{}\n\n", check(&EXAMPLE.replacen(from, to, 1)).unwrap_err());
    assert_snapshot!(edits.map(report).concat());
}

#[test]
fn habits_from_other_tools_are_met_with_the_fix() {
    let grammars = [
        "S: x | 1 | rotl(S, S)",
        "S: [x, K]\n  K: 1 | 2",
        "S:\n  - x | S + S",
        "S ::= x | S + S",
        "- S -> x | S + S",
        "S: [x, const]",
        "S: [x, const(u8)]",
        "S: [x, gray_code(S)]",
        "S:\n  - x < 1 ? S : x",
        "S: [x, x < 1 ? S : x]",
        "S: [x, 'x < 1 ? S : x']",
    ];
    let spec = |grammar: &str| format!("version: 1\ninputs: {{ x: u8 }}\noutput: u8\ngrammar:\n  {grammar}\n");
    assert_snapshot!(grammars.map(|grammar| format!("{}\n\n", check(&spec(grammar)).unwrap_err())).concat());
    assert_eq!(outline(&check(&spec("S: [x | 1]")).unwrap().grammar), "S: u8 = x | 1\n");
    assert_eq!(Spec::parse("", &spec("K: [1, L]\n  S: [x, S + K]\n  L: 2")).unwrap().unreachable(), ["S"]);
}

#[test]
fn the_schema_describes_every_key() {
    let schema: serde_json::Value = serde_json::from_str(&noisyn_spec::schema()).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["version", "grammar"]));
    assert_eq!(schema["additionalProperties"], false);
    let properties = schema["properties"].as_object().unwrap();
    assert!(properties.len() >= 16 && properties.values().all(|key| key["description"].is_string()));
}
