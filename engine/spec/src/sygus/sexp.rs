//! The S-expressions of a SyGuS file, parsed by `grammars/sygus.pest`.

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::error::{Fault, Span, too_deep};
use crate::limits::{NESTING, descend};

#[derive(pest_derive::Parser)]
#[grammar = "grammars/sygus.pest"]
struct Parser;

#[derive(Clone, Debug)]
pub(super) struct Sexp<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Kind<'a> {
    /// A symbol, a keyword or a number.
    Word(&'a str),
    /// A symbol between bars, without them.
    Quoted(&'a str),
    /// A string literal as written between its quotes.
    Text(&'a str),
    List(Vec<Sexp<'a>>),
}

impl<'a> Sexp<'a> {
    pub fn symbol(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Word(name) | Kind::Quoted(name) => Some(name),
            _ => None,
        }
    }

    pub fn word(&self) -> Option<&'a str> {
        if let Kind::Word(word) = self.kind { Some(word) } else { None }
    }

    pub fn name(&self) -> Result<&'a str, Fault> {
        self.symbol().ok_or_else(|| self.malformed("a name", "x"))
    }

    /// As `source` has it, but without line breaks and comments between its parts.
    pub fn on_one_line(&self, source: &str) -> String {
        let parts = |items: &[Self]| items.iter().map(|item| item.on_one_line(source)).collect::<Vec<_>>().join(" ");
        self.list().map_or_else(|| source[self.span.clone()].to_owned(), |items| format!("({})", parts(items)))
    }

    pub fn list(&self) -> Option<&[Sexp<'a>]> {
        match &self.kind {
            Kind::List(items) => Some(items),
            _ => None,
        }
    }

    /// The head and the rest of a list that starts with a symbol.
    pub fn form(&self) -> Option<(&'a str, &[Sexp<'a>])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.symbol()?, rest))
    }

    /// The fault of not having the `shape` that is wanted here.
    pub fn malformed(&self, what: &str, shape: &str) -> Fault {
        Fault::new(&self.span, format!("expected {what}")).help(format!("write it like `{shape}`"))
    }
}

/// The commands of a file. Each tree is built when it is asked for, so that a large file reuses memory.
pub(super) fn commands(source: &str) -> Result<impl Iterator<Item = Result<Sexp<'_>, Fault>>, Fault> {
    let file = Parser::parse(Rule::file, source).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let span = at..at + 1;
        match (error.variant, source[at..].chars().next()) {
            (ErrorVariant::CustomError { .. }, _) => too_deep(&span),
            (_, Some(')')) => Fault::new(&span, "this `)` closes nothing").help("remove it, or one before it"),
            (_, Some(mark @ ('"' | '|'))) => {
                Fault::new(&span, format!("this `{mark}` is never closed")).help("look for a missing one before it")
            }
            (_, found) => Fault::new(&span, format!("unexpected character {:?}", found.unwrap_or(' ')))
                .help("a SyGuS file is UTF-8 text, made of commands like `(set-logic BV)`"),
        }
    })?;
    Ok(file.flat_map(Pair::into_inner).filter(|pair| pair.as_rule() != Rule::EOI).map(|pair| build(pair, 0)))
}

fn build(pair: Pair<'_, Rule>, level: usize) -> Result<Sexp<'_>, Fault> {
    let written = pair.as_str();
    let span = pair.as_span().start()..pair.as_span().end();
    let kind = match pair.as_rule() {
        Rule::word => Kind::Word(written),
        Rule::quoted => Kind::Quoted(&written[1..written.len() - 1]),
        Rule::text => Kind::Text(&written[1..written.len() - 1]),
        Rule::example => return Ok(example(written, span.start)),
        _ if level > NESTING => return Err(too_deep(&span)),
        _ => {
            let item = |item: Pair<'_, Rule>| item.as_rule() != Rule::unclosed;
            if !pair.clone().into_inner().next_back().is_none_or(item) {
                return Err(Fault::new(&(span.start..span.start + 1), "this `(` is never closed").help("add a `)`"));
            }
            Kind::List(pair.into_inner().map(|item| descend(|| build(item, level + 1))).collect::<Result<_, _>>()?)
        }
    };
    Ok(Sexp { kind, span })
}

/// The tree of `(constraint (= (WORDS) WORDS))`, which starts at `start`.
fn example<'a>(written: &'a str, start: usize) -> Sexp<'a> {
    let span = |part: &str| {
        let at = start + (part.as_ptr().addr() - written.as_ptr().addr());
        at..at + part.len()
    };
    let word = |word: &'a str| Sexp { kind: Kind::Word(word), span: span(word) };
    let list = |items, text| Sexp { kind: Kind::List(items), span: span(text) };
    let equation = &written["(constraint ".len()..written.len() - 1];
    let (call, result) = equation[3..equation.len() - 1].split_at(equation.find(')').unwrap_or(0) - 2);
    let call = list(call[1..call.len() - 1].split_ascii_whitespace().map(word).collect(), call);
    let mut sides = Vec::with_capacity(3);
    sides.extend([word(&equation[1..2]), call]);
    sides.extend(result.split_ascii_whitespace().map(word));
    list(vec![word(&written[1.."(constraint".len()]), list(sides, equation)], written)
}
