//! Types, values and terms in SMT-LIB 2.6.

use std::fmt::Write;

use crate::{Node, Result, Term, Type, Value, bail};

/// The sort that stands for a type.
pub fn sort(ty: Type) -> Result<String> {
    Ok(match ty {
        Type::Bool => "Bool".into(),
        Type::Bits { width, .. } => format!("(_ BitVec {width})"),
        Type::Int => "Int".into(),
        Type::Text => "String".into(),
        _ => bail!("SMT-LIB has no sort for the type {ty}"),
    })
}

/// A value of type `ty` as a literal.
pub fn literal(value: &Value, ty: Type) -> Result<String> {
    let width = ty.width().unwrap_or(0) as usize;
    Ok(match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Bits(word) if width.is_multiple_of(4) => format!("#x{word:0digits$x}", digits = width / 4),
        Value::Bits(word) => format!("#b{word:0width$b}"),
        Value::Int(number @ ..0) => format!("(- {})", number.unsigned_abs()),
        Value::Int(number) => number.to_string(),
        Value::Text(text) if text.chars().all(|c| c <= '\u{2ffff}') => {
            let escape = |(at, c): (usize, char)| match c {
                '"' => "\"\"".to_owned(),
                ' '..='~' if !text[at..].starts_with("\\u") => c.to_string(),
                _ => format!("\\u{{{:x}}}", u32::from(c)),
            };
            format!("\"{}\"", text.char_indices().map(escape).collect::<String>())
        }
        _ => bail!("SMT-LIB has no literal for {}", value.literal(ty)),
    })
}

/// A term by its operators' `smtlib` forms, with these texts for its inputs and holes.
///
/// Each inner application is bound by a `let` to a name that starts with `t!`, so the text is linear in the term.
pub fn term(term: &Term, inputs: &[impl AsRef<str>], holes: &[impl AsRef<str>]) -> Result<String> {
    let term = term.inlined();
    let (mut text, mut names, mut open) = (String::new(), Vec::<String>::new(), 0);
    for (id, node) in term.nodes().iter().enumerate() {
        let written = match node {
            Node::Input(position, _) => inputs[*position].as_ref().to_owned(),
            Node::Hole(number, _) => holes[*number].as_ref().to_owned(),
            Node::Literal(value, ty) => literal(value, *ty)?,
            Node::Apply(op, operands) => {
                let Some(form) = op.form("smtlib") else { bail!("the operator `{}` has no SMT-LIB form", op.name) };
                fill(form, |position| operands.get(position).map(|&id| &*names[id as usize]))
            }
        };
        names.push(if matches!(node, Node::Apply(..)) && id + 1 < term.nodes().len() {
            let _ = write!(text, "(let ((t!{id} {written})) ");
            open += 1;
            format!("t!{id}")
        } else {
            written
        });
    }
    Ok(text + &names[names.len() - 1] + &")".repeat(open))
}

/// A form with each `{n}` replaced. What is put in is not read again, so it may hold braces.
fn fill<'a>(form: &str, operand: impl Fn(usize) -> Option<&'a str>) -> String {
    let mut pieces = form.split('{');
    let first = pieces.next().unwrap_or("").to_owned();
    pieces.fold(first, |text, piece| {
        match piece.split_once('}').and_then(|(number, rest)| Some((operand(number.parse().ok()?)?, rest))) {
            Some((operand, rest)) => text + operand + rest,
            None => text + "{" + piece,
        }
    })
}
