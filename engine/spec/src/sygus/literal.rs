//! The literals of SMT-LIB 2.6, and the bare negative numbers of SyGuS 1.

use noisyn_core::{Type, Value};

use super::sexp::{Kind, Sexp};
use crate::error::Fault;

/// The value and type of a literal, or `None` for any other term.
pub(super) fn literal(sexp: &Sexp) -> Result<Option<(Value, Type)>, Fault> {
    let fault = |message: &str, help: &str| Fault::new(&sexp.span, message).help(help);
    let integer = |digits: &str, sign: i128| match digits.parse::<i128>() {
        Ok(number) => Ok((Value::Int(sign * number), Type::Int)),
        Err(_) if is_numeral(digits) => Err(fault("this integer is too large", "the limit is 38 digits")),
        Err(_) => Err(fault("this is no integer", "noisyn reads Bool, BitVec, Int and String, but not Real")),
    };
    let bits = |digits: &str, radix: u32, width: usize| {
        let ty = bit_vector(width, sexp)?;
        let word = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        let word = word.ok_or_else(|| fault("this is no bit-vector", "write one like #x0f, #b1111 or (_ bv15 8)"))?;
        Ok((Value::word(word, ty), ty))
    };
    let found = match &sexp.kind {
        Kind::Word(word) => match word.as_bytes() {
            [b'#', b'x', digits @ ..] => bits(&word[2..], 16, 4 * digits.len()),
            [b'#', b'b', digits @ ..] => bits(&word[2..], 2, digits.len()),
            [b'0'..=b'9', ..] => integer(word, 1),
            [b'-', b'0'..=b'9', ..] => integer(&word[1..], -1),
            b"true" | b"false" => Ok((Value::Bool(*word == "true"), Type::Bool)),
            _ => return Ok(None),
        },
        Kind::Text(written) => match unescape(written) {
            Some(text) => Ok((Value::Text(text), Type::Text)),
            None => Err(fault("this string holds a surrogate", "write the character's own code point")),
        },
        Kind::List(items) => {
            match &items.iter().take(4).map(Sexp::word).collect::<Option<Vec<_>>>().unwrap_or_default()[..] {
                ["-", digits] if is_numeral(digits) => integer(digits, -1),
                ["_", "char", code] => code
                    .strip_prefix("#x")
                    .and_then(|digits| unescape(&format!("\\u{{{digits}}}")))
                    .filter(|text| text.chars().count() == 1)
                    .map(|text| (Value::Text(text), Type::Text))
                    .ok_or_else(|| fault("this is no character", "write one like (_ char #x41)")),
                ["_", value, width] if value.strip_prefix("bv").is_some_and(is_numeral) => {
                    bits(&value[2..], 10, width.parse().unwrap_or(0))
                }
                _ => return Ok(None),
            }
        }
        Kind::Quoted(_) => return Ok(None),
    };
    found.map(Some)
}

pub(super) fn bit_vector(width: usize, at: &Sexp) -> Result<Type, Fault> {
    match width {
        1..=64 => Ok(Type::bits(width as u8)),
        _ => Err(Fault::new(&at.span, format!("this bit-vector has {width} bits")).help("the widths are 1 to 64")),
    }
}

fn is_numeral(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The only escapes are `""`, `\uXXXX` and `\u{X}` with up to five digits. Any other backslash is itself.
fn unescape(written: &str) -> Option<String> {
    let written = written.replace("\"\"", "\"");
    let Some((first, escapes)) = written.split_once("\\u") else { return Some(written) };
    let mut text = first.to_owned();
    for piece in escapes.split("\\u") {
        let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let code = braced.or(piece.split_at_checked(4)).and_then(|(digits, rest)| {
            let is_hex = digits.len() <= 5 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
            u32::from_str_radix(digits, 16).ok().filter(|&code| is_hex && code <= 0x2ffff).zip(Some(rest))
        });
        match code {
            Some((code, rest)) => text.extend([char::from_u32(code)?].into_iter().chain(rest.chars())),
            None => text.extend(["\\u", piece]),
        }
    }
    Some(text)
}
