//! Description length, the default cost: the bits of a program, plus the bits that set its wrong rows right.

use std::sync::LazyLock;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rapidfuzz::distance::osa;
use smallvec::SmallVec;

pub use crate::surprise::surprise_bits;
use crate::{Cell, Examples, Laws, Node, Slice, Term, Type, Value};

/// The bits of one character of a literal.
const CHARACTER: f64 = 6.0;
/// The bits of one key of a table.
const KEY: f64 = 5.0;
/// What a wrong row pays to say which kind of correction follows, and as the prior against errors.
const CORRECTION: f64 = 5.0;
/// What it takes to name an earlier wrong output.
const REPEAT: f64 = 4.0;
/// Texts longer than this are compared by their common ends alone, since edit distance is quadratic.
const LONGEST_EDIT: usize = 64;

/// The logarithm of a number from 1 to 129. Scoring a million wrong rows would spend most of its time computing these.
fn log2(number: u32) -> f64 {
    static TABLE: LazyLock<[f64; 130]> = LazyLock::new(|| std::array::from_fn(|number| (number as f64).log2()));
    TABLE[number as usize]
}

/// The bits of a natural number in a code that needs no bound.
pub fn natural_bits(number: u128) -> f64 {
    let length = 128 - number.leading_zeros();
    f64::from(length.max(1)) + 1.5 * log2(length + 1)
}

/// The bits of a constant: short ones are cheap.
pub fn literal_bits(value: &Value, ty: Type) -> f64 {
    let integer = |number: i128| 1.0 + natural_bits(number.unsigned_abs());
    let text = |text: &str| natural_bits(text.len() as u128) + CHARACTER * text.chars().count() as f64;
    match value {
        Value::Bool(_) | Value::Undefined => 1.0,
        Value::Bits(word) => {
            let (width, signed) = (f64::from(ty.width().unwrap_or(64)), ty.sign_extend(*word));
            let magnitude = if signed < 0 { 2.0 + natural_bits(!signed as u128) } else { natural_bits(signed as u128) };
            // One run of ones, as masks have, is named by its two ends.
            let is_run = (*word | word.wrapping_sub(1)).wrapping_add(1) & word == 0;
            1.0 + magnitude.min(if is_run { 2.0 * log2(width as u32) + 1.0 } else { width }).min(width)
        }
        Value::Int(number) => integer(*number),
        Value::Decimal(number) => {
            integer(number.normalize().mantissa()) + natural_bits(number.normalize().scale().into())
        }
        Value::Float(number) => {
            let digits = format!("{:e}", number.abs()).bytes().take_while(|&byte| byte != b'e').count();
            5.0 + 10f64.log2() * digits as f64
        }
        Value::Date(time) => {
            if time % 86_400_000 == 0 {
                15.0
            } else {
                31.0
            }
        }
        Value::Text(content) => text(content),
        // A list is a table. Its keys stand in the data, and spelling them out would favour a test on their spelling.
        Value::List(items) => {
            let distinct: IndexSet<_, FixedState> = items.iter().skip(1).step_by(2).collect();
            let entry = KEY + (distinct.len().max(1) as f64).log2();
            let spelt: f64 = distinct.iter().map(|item| text(item)).sum();
            natural_bits(items.len() as u128) + entry * items.len().div_ceil(2) as f64 + spelt
        }
    }
}

/// The bits of a row's output, with no program to go by.
pub fn output_bits(examples: &Examples, row: usize) -> f64 {
    let value = examples.outputs.as_slice().value(row, examples.ty);
    let literal = literal_bits(&value, examples.ty);
    match value.to_f64(examples.ty) {
        Some(number) if examples.tolerance > 0.0 => literal.min(steps(number, examples.tolerance)),
        _ => literal,
    }
}

/// The bits that turn a wrong prediction into the row's output: a near miss is charged by its distance.
pub fn correction_bits(examples: &Examples, predicted: Slice, row: usize) -> f64 {
    let (ty, outputs) = (examples.ty, examples.outputs.as_slice());
    let near = match ty {
        Type::Bool => return 0.0,
        Type::Bits { width, .. } => {
            let (guess, truth) = (predicted.words()[row], outputs.words()[row]);
            let flips = f64::from((guess ^ truth).count_ones()) * (1.0 + log2(width.into()));
            let offset = ty.sign_extend(truth.wrapping_sub(guess)).unsigned_abs();
            Some(flips.min(natural_bits(offset.into())))
        }
        Type::Text => <&str>::read(predicted, row).map(|guess| edit_bits(guess, outputs.texts().get(row))),
        Type::Int | Type::Decimal | Type::Float => {
            let number = |column: Slice| column.value(row, ty).to_f64(ty);
            let step = match outputs.value(row, ty) {
                _ if examples.tolerance > 0.0 => examples.tolerance,
                Value::Decimal(truth) => 0.5 / 10f64.powi(truth.scale() as i32),
                Value::Float(truth) => truth.abs() * f64::EPSILON,
                _ => 0.5,
            };
            number(predicted).zip(number(outputs)).map(|(guess, truth)| steps(guess - truth, step))
        }
        _ => None,
    };
    CORRECTION + near.unwrap_or(f64::INFINITY).min(output_bits(examples, row))
}

/// The corrections of one program's wrong rows, taken in order.
pub struct Corrections<'a> {
    examples: &'a Examples,
    predicted: Slice<'a>,
    /// In a trace, the first outputs that were wrong.
    seen: Option<SmallVec<[u64; 8]>>,
}

impl<'a> Corrections<'a> {
    /// In a [trace](is_trace), a wrong output that repeats is spelt once. Or else a stuck value would buy a branch.
    pub fn new(examples: &'a Examples, predicted: Slice<'a>, is_trace: bool) -> Self {
        Self { examples, predicted, seen: is_trace.then(SmallVec::new) }
    }

    /// The bits for the next wrong row.
    pub fn bits(&mut self, row: usize) -> f64 {
        let bits = correction_bits(self.examples, self.predicted, row);
        let Some(seen) = &mut self.seen else { return bits };
        let output = self.examples.outputs.as_slice().words()[row];
        if seen.contains(&output) {
            return bits.min(CORRECTION + REPEAT);
        } else if seen.len() < seen.inline_size() {
            seen.push(output);
        }
        bits
    }
}

/// The fewest bits that [`correction_bits`] gives for outputs of this type.
pub fn least_correction_bits(ty: Type) -> f64 {
    if ty == Type::Bool { 0.0 } else { CORRECTION }
}

/// The bits that say how many of `rows` rows are wrong, and which.
pub fn location_bits(wrong: usize, rows: usize) -> f64 {
    let (k, n) = (wrong.min(rows) as f64, rows as f64);
    let choices = match wrong {
        0 => 0.0,
        // Choosing most rows is as cheap as choosing few, but no mistake should get cheaper by being common.
        _ if 2 * wrong >= rows => n,
        _ => {
            k * (n / k).log2() + (n - k) * (n / (n - k)).log2() - 0.5 * (std::f64::consts::TAU * k * (n - k) / n).log2()
        }
    };
    choices + (k + 1.0).log2()
}

/// The prior against wrong rows in a [trace](is_trace). Few traces have mistakes, but those that do may have many, so
/// only the first few cost more. Among short values there is no such prior, since a few operators could hide a mistake.
pub fn rarity_bits(wrong: usize) -> f64 {
    12.0 * wrong.min(4) as f64
}

/// Whether the examples are of words of more than 16 bits, and fill them.
pub fn is_trace(examples: &Examples) -> bool {
    examples.ty.width() > Some(16) && examples.fills_words()
}

/// The bits of a column, if the frequency of each value is known.
pub fn entropy(column: Slice) -> f64 {
    let mut counts = IndexMap::<Slice, f64, FixedState>::default();
    (0..column.len()).for_each(|row| *counts.entry(column.range(row..row + 1)).or_default() += 1.0);
    counts.values().map(|count| count * (column.len() as f64 / count).log2()).sum()
}

/// Whether a program has cases enough to fit texts this well by chance. Spelling out a repeated label takes many bits,
/// but a row says only which of the few it has; and a tree with a node for each row is a patchwork.
pub(crate) fn fits_by_cases(program: &Term, examples: &Examples, errors: usize) -> bool {
    /// About the logarithm of the number of tests that part the rows differently.
    const TEST: f64 = 9.0;
    const MOST_ROWS: usize = 512;
    let (mut tests, mut entries, rows) = (0.0, 0.0, examples.len() as f64);
    for node in program.nodes() {
        match node {
            Node::Apply(op, _) if op.laws.intersects(Laws::SELECT | Laws::TABULATES) => tests += 1.0,
            Node::Literal(Value::List(items), _) => entries += items.len() as f64 / 2.0,
            _ => {}
        }
    }
    if tests == 0.0 || examples.ty != Type::Text || examples.len() > MOST_ROWS {
        return false;
    }
    let each = entropy(examples.outputs.as_slice()) / rows;
    let freedom = TEST * tests + each * (entries + errors as f64) + location_bits(errors, examples.len());
    let is_patchwork = errors > 0 && tests > 1.0 && program.size() > examples.len();
    is_patchwork || (each <= rows.log2() - 1.5 && freedom >= each * rows)
}

fn steps(distance: f64, tolerance: f64) -> f64 {
    1.0 + natural_bits((distance.abs() / (2.0 * tolerance)).round() as u128)
}

/// Two texts without the start and the end that they share.
pub fn differing_parts<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let same = |(a, b): &(char, char)| a == b;
    let head: usize = a.chars().zip(b.chars()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    let (a, b) = (&a[head..], &b[head..]);
    let tail: usize = a.chars().rev().zip(b.chars().rev()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    (&a[..a.len() - tail], &b[..b.len() - tail])
}

fn edit_bits(guess: &str, truth: &str) -> f64 {
    let (a, b) = differing_parts(guess, truth);
    let longest = a.len().max(b.len());
    let edits = if longest > LONGEST_EDIT { longest } else { osa::distance(a.chars(), b.chars()) };
    edits as f64 * (CHARACTER + 1.0 + (truth.len() as f64 + 1.0).log2())
}
