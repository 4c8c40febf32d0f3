//! The grammar of a `synth-fun`.

use noisyn_core::{Grammar, Node, Nonterminal, Rule, Term, Type, Value};

use super::answer::Spelling;
use super::sexp::Sexp;
use super::terms::{Frame, RuleFrame, Symbols, twice, wrong_sort};
use crate::error::{Fault, Span, at_most};
use crate::limits::{EXPANSION, NAMES};
use crate::patterns::{is_linear, without_barren};

/// The operators of a function with no grammar, by operand sorts: `v` is a bit-vector, `b` a Boolean, `i` an
/// integer, `s` a string, and `a` any one sort.
const USUAL: [(&str, &[&str]); 14] = [
    ("v", &["bvnot", "bvneg"]),
    ("vv", &["bvadd", "bvand", "bvor", "bvxor", "bvsub", "bvmul", "bvshl", "bvlshr", "bvashr", "bvudiv", "bvurem"]),
    ("vv", &["bvult", "bvule", "bvslt", "bvsle"]),
    ("b", &["not"]),
    ("bb", &["and", "or"]),
    ("ii", &["+", "-", "<", "<="]),
    ("s", &["str.len", "str.to_int"]),
    ("ss", &["str.++", "str.contains", "str.prefixof", "str.suffixof"]),
    ("si", &["str.at"]),
    ("sii", &["str.substr"]),
    ("ssi", &["str.indexof"]),
    ("sss", &["str.replace"]),
    ("aa", &["="]),
    ("baa", &["ite"]),
];

pub(super) fn usual_operators<'a>() -> impl Iterator<Item = &'a str> {
    USUAL.iter().flat_map(|(_, names)| names.iter().copied())
}

/// Reads `((NAME SORT (RULE ...)) ...)`. SyGuS 2 lists the names and sorts before it too, which adds nothing.
pub(super) fn read<'a>(
    symbols: &mut Symbols<'a>,
    spelling: &mut Spelling,
    source: &'a str,
    inputs: &[(&'a str, Type)],
    output: Type,
    list: &Sexp<'a>,
) -> Result<Grammar, Fault> {
    const SHAPE: &str = "(Start Int (x 1 (+ Start Start)))";
    let groups =
        list.list().filter(|groups| !groups.is_empty()).ok_or_else(|| list.malformed("nonterminals", SHAPE))?;
    at_most(NAMES, groups.len(), "nonterminals", &list.span)?;
    let mut written = Vec::new();
    for group in groups {
        let parts =
            group.form().and_then(|(name, parts)| Some((name, parts.first()?, parts.get(1)?.list()?, parts.len())));
        let Some((name, sort, rules, 2)) = parts else {
            return Err(group.malformed("a nonterminal with its rules", SHAPE));
        };
        if inputs.iter().map(|input| input.0).chain(written.iter().map(|&(own, _, _, _)| own)).any(|own| own == name) {
            return Err(twice(name, &group.span));
        }
        written.push((name, symbols.sort(sort)?, rules, &group.span));
    }
    // SyGuS 2 starts from the first nonterminal, and SyGuS 1 from `Start`.
    let start = written.iter().position(|&(name, ..)| spelling.is_version_1 && name == "Start").unwrap_or(0);
    written[..=start].rotate_right(1);
    let (start, start_ty, _, at) = written[0];
    if start_ty != output {
        return Err(wrong_sort(start_ty, output, at));
    }

    let names: Vec<_> = written.iter().map(|&(name, ty, ..)| (name, ty)).collect();
    let mut nonterminals = Vec::new();
    for (name, ty, rules, _) in written {
        let mut nonterminal = Nonterminal::new(name, ty, Vec::new());
        for rule in rules {
            if let Some((kind @ ("Constant" | "Variable" | "InputVariable" | "LocalVariable"), [sort])) = rule.form() {
                match (kind, symbols.sort(sort)?) {
                    (_, own) if own != ty => return Err(wrong_sort(own, ty, &sort.span)),
                    ("Constant", _) => nonterminal.constants = true,
                    ("LocalVariable", _) => {}
                    _ => nonterminal.rules.extend(variables(inputs, ty)),
                }
                continue;
            }
            let state = RuleFrame { source, nonterminals: &names, holes: Vec::new(), spelling };
            let mut frame = Frame { rule: Some(state), ..Frame::default() };
            for (position, &(name, ty)) in inputs.iter().enumerate() {
                frame.bound.push((name, frame.builder.add(Node::Input(position, ty))));
            }
            let pattern = symbols.typed(rule, &mut frame, ty)?;
            if rule.form().is_some_and(|(head, _)| head == "let") || !is_linear(&pattern) {
                return Err(
                    Fault::new(&rule.span, "a rule cannot hold `let`").help("use a `define-fun` to share a term")
                );
            }
            at_most(EXPANSION, pattern.size(), "nodes in this rule", &rule.span)?;
            nonterminal.rules.push(Rule::new(pattern, frame.rule.map(|rule| rule.holes).unwrap_or_default()));
        }
        nonterminals.push(nonterminal);
    }
    without_barren(assemble(inputs, nonterminals)).ok_or_else(|| {
        Fault::new(at, format!("`{start}` derives nothing")).help("give it a rule that ends, such as a parameter")
    })
}

/// The grammar of a function that is given none: parameters, all constants, and the usual operators.
pub(super) fn usual(
    symbols: &mut Symbols,
    spelling: &mut Spelling,
    inputs: &[(&str, Type)],
    output: Type,
    at: &Span,
) -> Result<Grammar, Fault> {
    let mut types = vec![output];
    let given = || inputs.iter().map(|input| input.1).chain([output]);
    for ty in given().chain([Type::Bool]).chain(given().any(|ty| ty == Type::Text).then_some(Type::Int)) {
        if !types.contains(&ty) {
            types.push(ty);
        }
    }
    let nonterminal = |&ty: &Type| {
        let small = [0, 1].into_iter().filter_map(|number| match ty {
            Type::Bits { .. } => Some(Value::Bits(number)),
            _ => (ty == Type::Int).then_some(Value::Int(number.into())),
        });
        let rules = variables(inputs, ty).chain(small.map(|value| Rule::new(Term::literal(value, ty), []))).collect();
        Nonterminal { constants: true, ..Nonterminal::new(ty.to_string(), ty, rules) }
    };
    let mut nonterminals: Vec<_> = types.iter().map(nonterminal).collect();
    for (&ty, (sorts, names)) in types.iter().flat_map(|ty| USUAL.iter().map(move |row| (ty, row))) {
        let sort = |letter| match letter {
            'b' => Some(Type::Bool),
            'i' => Some(Type::Int),
            's' => Some(Type::Text),
            'v' => matches!(ty, Type::Bits { .. }).then_some(ty),
            _ => Some(ty),
        };
        let id = |ty| types.iter().position(|&own| own == ty);
        // Each row is taken once: at the sort of its last operand.
        let holes: Option<Vec<usize>> = sorts.chars().map(|letter| id(sort(letter)?)).collect();
        let Some(holes) = holes.filter(|holes| holes.last().copied() == id(ty)) else { continue };
        let operands: Vec<_> = holes.iter().map(|&hole| types[hole]).collect();
        let gaps: Vec<_> = operands.iter().enumerate().map(|(number, &ty)| Term::hole(number, ty)).collect();
        for name in *names {
            if let Some((id, op)) =
                symbols.operator(name, &[], &operands, at)?.and_then(|op| Some((id(op.result)?, op)))
            {
                spelling.operator(&op, name);
                nonterminals[id].rules.push(Rule::new(Term::apply(&op, &gaps), &*holes));
            }
        }
    }
    Ok(assemble(inputs, nonterminals))
}

fn variables(inputs: &[(&str, Type)], ty: Type) -> impl Iterator<Item = Rule> {
    let positions = (0..inputs.len()).filter(move |&position| inputs[position].1 == ty);
    positions.map(move |position| Rule::new(Term::input(position, ty), []))
}

fn assemble(inputs: &[(&str, Type)], nonterminals: Vec<Nonterminal>) -> Grammar {
    Grammar { inputs: inputs.iter().map(|&(name, ty)| (name.to_owned(), ty)).collect(), nonterminals, max_nodes: None }
}
