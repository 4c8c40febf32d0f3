//! The syntax tree of expressions, parsed by `grammars/expression.pest`.

use std::iter::Peekable;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

use crate::error::{Fault, Span, at_most, too_deep};
use crate::limits::{BINDINGS, NAMES, NESTING, SPEC_BYTES, descend};

#[derive(pest_derive::Parser)]
#[grammar = "grammars/expression.pest"]
struct Parser;

/// The infix operators, from the loosest to the tightest, as in Rust. All group to the left.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "=", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-", "++"],
    &["*", "/", "%"],
];

/// What to tell those who write `c ? a : b`.
pub(crate) const BRANCH_HELP: &str = "write a branch as `if c then a else b`, or as `ite(c, a, b)`";

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// A number as written, less its underscores. The context gives it a type.
    Number(String),
    Text(String),
    Name(String),
    /// A call, or an operator under its symbol. `if` is a call of `ite`.
    Call {
        name: Name,
        indices: Vec<Expr>,
        operands: Vec<Expr>,
    },
    /// Each binding sees those before it.
    Let {
        bindings: Vec<(Name, Expr)>,
        body: Box<Expr>,
    },
}

impl Expr {
    /// Visits each use of a name that is neither among `bound` nor bound by a `let`.
    pub fn free_names<'a>(&'a self, bound: &mut Vec<&'a str>, visit: &mut impl FnMut(&'a str)) {
        match &self.kind {
            Kind::Name(name) if !bound.contains(&&**name) => visit(name),
            Kind::Call { operands, .. } => operands.iter().for_each(|operand| operand.free_names(bound, visit)),
            Kind::Let { bindings, body } => {
                for (name, value) in bindings {
                    value.free_names(bound, visit);
                    bound.push(&name.text);
                }
                body.free_names(bound, visit);
                bound.truncate(bound.len() - bindings.len());
            }
            _ => {}
        }
    }
}

/// `name(parameter: type, ...) -> result = body`
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: Name,
    pub parameters: Vec<(Name, Option<Name>)>,
    pub result: Option<Name>,
    pub body: Option<Expr>,
}

pub(crate) fn expression(text: &str) -> Result<Expr, Fault> {
    Ok(build(parse(Rule::whole_expression, text)?, 0)?.0)
}

/// The parts of an expression between the `|` that stand outside all brackets.
pub(crate) fn alternatives(text: &str) -> Vec<&str> {
    let parts = parse(Rule::whole_expression, text).into_iter().flat_map(Pair::into_inner);
    let bars = parts.filter(|part| part.as_rule() == Rule::infix && part.as_str() == "|").map(|bar| span(&bar).start);
    let mut start = 0;
    bars.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

pub(crate) fn definition(text: &str) -> Result<Definition, Fault> {
    let mut parts = parts(parse(Rule::whole_definition, text)?);
    let name = name(&next(&mut parts));
    let (mut parameters, mut result, mut body) = (Vec::new(), None, None);
    for part in parts {
        let mut names = part.clone().into_inner().map(|inner| self::name(&inner));
        match part.as_rule() {
            Rule::parameter => parameters.extend(names.next().map(|parameter| (parameter, names.next()))),
            Rule::result => result = names.next(),
            _ => body = Some(build(part, 0)?.0),
        }
    }
    Ok(Definition { name, parameters, result, body })
}

fn parse(rule: Rule, text: &str) -> Result<Pair<'_, Rule>, Fault> {
    at_most(SPEC_BYTES, text.len(), "bytes in this expression", &(0..1))?;
    Parser::parse(rule, text).map(|mut pairs| next(&mut pairs)).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        match error.variant {
            ErrorVariant::ParsingError { positives, .. } => unexpected(rule, &positives, text, at),
            ErrorVariant::CustomError { .. } => too_deep(&(0..text.len())),
        }
    })
}

/// Says in a user's words what the parser wanted at `at`.
fn unexpected(whole: Rule, wanted: &[Rule], text: &str, at: usize) -> Fault {
    let found = text[at..].chars().next();
    let wants = |rule| wanted.contains(&rule);
    let expected = [
        (Rule::then_word, "`then`"),
        (Rule::else_word, "`else`"),
        (Rule::in_word, "`in` or `;`"),
        (Rule::close_indices, "`]`"),
        (Rule::number, "a value"),
        (Rule::expression, "a value"),
        (Rule::close, "`)`"),
        (Rule::infix, "an operator"),
        (Rule::equals, "`=`"),
        (Rule::open, "`(`"),
    ];
    let expected = expected.iter().find(|(rule, _)| wants(*rule)).map_or("a name", |(_, words)| words);
    let message = match found {
        Some(found) => format!("expected {expected}, found `{found}`"),
        None => format!("expected {expected}, but the expression ends here"),
    };
    let help = match found {
        Some('"' | '\'' | '`') if expected == "a value" => "close this quote",
        Some(')') if expected == "an operator" => "this `)` closes nothing; remove it",
        Some('?') => BRANCH_HELP,
        None if expected == "`)`" => {
            "close the `(`. In YAML, `[ ]` and `{ }` are cut at each comma, so put a rule with commas in quotes"
        }
        _ if whole == Rule::whole_definition && !text[..at].contains('=') => {
            "define an operator like this: \"lowest(a: u32) = a & -a\""
        }
        _ if at == 0 || !text.contains(char::is_alphanumeric) => {
            "YAML removes the outer quotes, so write a piece of text with two pairs: '\"-\"'"
        }
        _ => "write expressions like `f(a, b) + 1`, with backticks around a name that has spaces",
    };
    Fault::new(&(at..at + found.map_or(0, char::len_utf8)), message).help(help)
}

/// The children of a pair, without the punctuation.
fn parts(pair: Pair<'_, Rule>) -> impl Iterator<Item = Pair<'_, Rule>> {
    use Rule::{
        close, close_indices, comma, else_word, equals, if_word, in_word, let_word, open, semicolon, then_word,
    };
    let marks =
        [open, close, close_indices, comma, semicolon, equals, let_word, in_word, if_word, then_word, else_word];
    pair.into_inner().filter(move |part| !marks.contains(&part.as_rule()))
}

fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Pair<'a, Rule> {
    parts.next().expect("the grammar requires this part")
}

fn span(pair: &Pair<'_, Rule>) -> Span {
    pair.as_span().start()..pair.as_span().start() + pair.as_str().trim_end().len()
}

fn name(pair: &Pair<'_, Rule>) -> Name {
    let written = pair.as_str();
    let quoted = written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    Name { text: quoted.map_or_else(|| written.to_owned(), |inner| inner.replace("``", "`")), span: span(pair) }
}

/// Builds the tree of a pair that lies `level` deep in the parse, and gives the tree's height.
fn build(pair: Pair<'_, Rule>, level: usize) -> Result<(Expr, usize), Fault> {
    let span = span(&pair);
    // A level of brackets takes two of the parse: a group or call, and its expression.
    if level > 2 * NESTING {
        return Err(too_deep(&span));
    }
    let mut height = 0;
    let mut child = |pair| {
        let (expr, own) = descend(|| build(pair, level + 1))?;
        height = height.max(own + 1);
        Ok::<_, Fault>(expr)
    };
    let kind = match pair.as_rule() {
        Rule::number => Kind::Number(pair.as_str().replace('_', "")),
        Rule::text => Kind::Text(unescape(pair.as_str(), span.start)?),
        Rule::name => Kind::Name(name(&pair).text),
        Rule::group => return build(next(&mut parts(pair)), level + 1),
        Rule::expression => {
            let mut rest = pair.into_inner().peekable();
            let mut bindings = Vec::new();
            while let Some(binding) = rest.next_if(|part| part.as_rule() == Rule::binding) {
                at_most(BINDINGS, bindings.len() + 1, "`let` bindings", &self::span(&binding))?;
                let mut binding = parts(binding);
                bindings.push((name(&next(&mut binding)), child(next(&mut binding))?));
            }
            let (body, own) = chain(&mut rest, 0, level + 1)?;
            if bindings.is_empty() {
                return Ok((body, own));
            }
            height = height.max(own + 1);
            Kind::Let { bindings, body: Box::new(body) }
        }
        Rule::choice => {
            let name = Name { text: "ite".to_owned(), span: span.start..span.start + 2 };
            Kind::Call { name, indices: Vec::new(), operands: parts(pair).map(child).collect::<Result<_, _>>()? }
        }
        _ => {
            let mut rest = parts(pair).peekable();
            let name = name(&next(&mut rest));
            let indices = rest.next_if(|part| part.as_rule() == Rule::indices).into_iter().flat_map(parts);
            let indices = indices.map(&mut child).collect::<Result<_, _>>()?;
            let operands: Vec<_> = rest.map(child).collect::<Result<_, _>>()?;
            at_most(NAMES, operands.len(), "operands", &name.span)?;
            Kind::Call { name, indices, operands }
        }
    };
    within_limit(Expr { kind, span }, height)
}

/// Precedence climbing over operands and the operators between them, for those that bind at least as `tight`.
fn chain(rest: &mut Peekable<Pairs<'_, Rule>>, tight: usize, level: usize) -> Result<(Expr, usize), Fault> {
    let rank = |infix: &Pair<'_, Rule>| PRECEDENCE.iter().position(|row| row.contains(&infix.as_str())).unwrap_or(0);
    let (mut left, mut height) = descend(|| build(next(rest), level))?;
    while let Some(infix) = rest.next_if(|infix| rank(infix) >= tight) {
        let (right, own) = chain(rest, rank(&infix) + 1, level)?;
        let span = left.span.start..right.span.end;
        let kind = Kind::Call { name: name(&infix), indices: Vec::new(), operands: vec![left, right] };
        (left, height) = within_limit(Expr { kind, span }, height.max(own) + 1)?;
    }
    Ok((left, height))
}

fn within_limit(expr: Expr, height: usize) -> Result<(Expr, usize), Fault> {
    if height > NESTING { Err(too_deep(&expr.span)) } else { Ok((expr, height)) }
}

/// The text that a quoted literal at `start` stands for.
fn unescape(literal: &str, start: usize) -> Result<String, Fault> {
    let mut text = String::new();
    let mut rest = &literal[1..literal.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = escape.strip_prefix("u{").and_then(|braced| braced.split_once('}'));
        let (meant, length) = match (escape.as_bytes()[0], code) {
            (b'n', _) => (Some('\n'), 1),
            (b'r', _) => (Some('\r'), 1),
            (b't', _) => (Some('\t'), 1),
            (b'0', _) => (Some('\0'), 1),
            (mark @ (b'\\' | b'"' | b'\''), _) => (Some(char::from(mark)), 1),
            (_, Some((hex, _))) => (u32::from_str_radix(hex, 16).ok().and_then(char::from_u32), hex.len() + 3),
            _ => (None, 0),
        };
        let at = start + literal.len() - escape.len() - 2;
        let help = r#"the escapes are \n, \r, \t, \0, \\, \", \' and \u{e9}"#;
        text.push_str(plain);
        text.push(meant.ok_or_else(|| Fault::new(&(at..at + 2), "unknown escape").help(help))?);
        rest = &escape[length..];
    }
    Ok(text + rest)
}
