//! The template language of forms.

use noisyn_core::{Operator, Result, Type, bail};

use crate::Target;

/// A part of a form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Code(&'a str),
    /// `{#5}`: a bit-vector literal of the result's type.
    Number(u64),
    Operand(usize, Manner),
}

/// How a form takes an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    /// `{0}`: defined, and with no bits above its width.
    Clean,
    /// `{0?}`: as it comes. The result may then be undefined, or have high bits, too.
    Raw,
    /// `{0:wide}`: clean, and in the integer type that holds the result.
    Wide,
}

/// An operator's form for one target.
pub struct Form<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// `wrap: ...`: bits above the result's width may be set.
    pub wraps: bool,
}

impl<'a> Form<'a> {
    /// The form for `target`. A form for `TARGET.short` is preferred if `is_short`, which says that the last operand
    /// is a literal less than the width.
    pub fn of(op: &'a Operator, target: Target, is_short: bool) -> Result<Self> {
        let lookup = |suffix| [target.name(), "any"].into_iter().find_map(|key| op.form(&format!("{key}{suffix}")));
        let Some(text) = is_short.then(|| lookup(".short")).flatten().or_else(|| lookup("")) else {
            bail!("the operator `{}` has no {target} form, so the program cannot be exported to {target}", op.name);
        };
        let unwrapped = text.strip_prefix("wrap: ");
        let (mut rest, mut pieces, mut from) = (unwrapped.unwrap_or(text), Vec::new(), 0);
        while let Some(open) = rest[from..].find('{').map(|at| from + at) {
            let found = rest[open + 1..].split_once('}');
            match found.and_then(|(inside, after)| Some((placeholder(inside, op.operands.len())?, after))) {
                Some((piece, after)) => {
                    pieces.extend([Piece::Code(&rest[..open]), piece]);
                    (rest, from) = (after, 0);
                }
                None => from = open + 1,
            }
        }
        pieces.push(Piece::Code(rest));
        Ok(Self { pieces, wraps: unwrapped.is_some() })
    }

    /// How many times it holds this operand.
    pub fn uses(&self, operand: usize) -> usize {
        self.pieces.iter().filter(|piece| matches!(piece, Piece::Operand(at, _) if *at == operand)).count()
    }

    /// Whether the placeholder at this index stands between delimiters, and so needs no parentheses.
    pub fn is_delimited(&self, index: usize, target: Target) -> bool {
        let (Piece::Code(before), Piece::Code(after)) = (self.pieces[index - 1], self.pieces[index + 1]) else {
            return false;
        };
        let (before, after) = (before.trim_end(), after.trim_start());
        let keyword = |word| target == Target::Sql && ["WHEN", "THEN", "ELSE", "END", "AS"].contains(&word);
        if self.pieces.len() == 3 && before.is_empty() && after.is_empty() {
            return true;
        }
        let opens = before.ends_with(['(', '[', '{', ',']) || (target == Target::Rust && before == "if");
        (opens || before.rsplit(' ').next().is_some_and(keyword))
            && (after.starts_with([')', ']', '}', '{', ',']) || after.split(' ').next().is_some_and(keyword))
    }
}

fn placeholder(inside: &str, operands: usize) -> Option<Piece<'static>> {
    if let Some(number) = inside.strip_prefix('#') {
        return number.parse().ok().map(Piece::Number);
    }
    let (position, manner) = match (inside.strip_suffix('?'), inside.strip_suffix(":wide")) {
        (Some(position), _) => (position, Manner::Raw),
        (_, Some(position)) => (position, Manner::Wide),
        _ => (inside, Manner::Clean),
    };
    position.parse().ok().filter(|&position| position < operands).map(|position| Piece::Operand(position, manner))
}

/// Code with `$W`, `$MASK`, `$SIGN` and `$LANE` filled in for a bit-vector type.
pub fn at_width(code: &str, ty: Type, target: Target) -> String {
    let (Type::Bits { width, .. }, true) = (ty, code.contains('$')) else { return code.into() };
    code.replace("$W", &width.to_string())
        .replace("$MASK", &target.word(ty.mask(), ty))
        .replace("$SIGN", &target.word(1 << (width - 1), ty))
        .replace("$LANE", &target.lane(ty))
}
