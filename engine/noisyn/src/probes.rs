//! Made-up inputs, on which programs are compared.

use noisyn_core::{Column, Decimal, Grammar, Node, Type, Value};
use rand::prelude::*;

const WORDS: [&str; 12] = ["Ada", "lind", "OSLO", "Marco", "north", "van Dijk", "Zoë", "k", "42", "007", "1999", "x7"];
const SEPARATORS: [&str; 10] = [" ", " ", " ", ", ", "-", ".", "@", "/", "_", ""];
const DAY: i64 = 86_400_000;

/// Draws rows of inputs: ordinary values, and those at which programs tend to go wrong.
pub(crate) struct Probes {
    types: Vec<Type>,
    /// The literals of a grammar, near which its programs branch.
    literals: Vec<(Value, Type)>,
    random: StdRng,
}

impl Probes {
    pub fn new(types: impl IntoIterator<Item = Type>, grammar: &Grammar, seed: u64) -> Self {
        let nodes = grammar.nonterminals.iter().flat_map(|n| &n.rules).flat_map(|rule| rule.pattern.nodes());
        let literal = |node: &Node| if let Node::Literal(value, ty) = node { Some((value.clone(), *ty)) } else { None };
        let (types, literals) = (types.into_iter().collect(), nodes.filter_map(literal).collect());
        Self { types, literals, random: StdRng::seed_from_u64(seed) }
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// A column of `rows` values for each input.
    pub fn draw(&mut self, rows: usize) -> Vec<Column> {
        let mut columns: Vec<_> = self.types.iter().map(|&ty| Column::new(ty)).collect();
        for row in 0..rows {
            for at in 0..columns.len() {
                let ty = self.types[at];
                // Two inputs would never be equal by chance.
                let twin = (0..at).rfind(|&other| self.types[other] == ty).filter(|_| self.random.random_ratio(1, 12));
                let value = twin.map_or_else(|| self.value(ty), |twin| columns[twin].as_slice().value(row, ty));
                columns[at].push(&value, ty);
            }
        }
        columns
    }

    /// Every possible row, if there are at most 2 to the power of `most_bits`.
    pub fn all(&self, most_bits: u32) -> Option<(Vec<Column>, usize)> {
        let bits = self.types.iter().map(|ty| ty.width()).sum::<Option<u32>>().filter(|&bits| bits <= most_bits)?;
        let mut used = 0;
        let column = |ty: &Type| {
            let shift = used;
            used += ty.width().unwrap_or(0);
            Column::Words((0..1_u64 << bits).map(|row| row >> shift & ty.mask()).collect())
        };
        Some((self.types.iter().map(column).collect(), 1 << bits))
    }

    fn value(&mut self, ty: Type) -> Value {
        let random = &mut self.random;
        let literals = || self.literals.iter().filter(|literal| literal.1 == ty).map(|literal| &literal.0);
        if let Some(literal) = random.random_ratio(1, 16).then(|| literals().choose(random)).flatten() {
            return literal.clone();
        }
        let word = |random: &mut StdRng| WORDS[random.random_range(..WORDS.len())].to_owned();
        match ty {
            Type::Bool | Type::Bits { .. } => Value::word(bits(ty, random), ty),
            Type::Int => Value::Int(number(random).into()),
            Type::Decimal => Value::Decimal(Decimal::new(number(random), random.random_range(0..3))),
            Type::Float => Value::Float(number(random) as f64 / 10.0),
            Type::Date => Value::Date(DAY * random.random_range(7_000..22_000)),
            Type::List => Value::List((0..random.random_range(1..5)).map(|_| word(random)).collect()),
            Type::Text => Value::Text((0..random.random_range(0..4)).fold(word(random), |text, _| {
                let separator = match literals().choose(random).filter(|_| random.random()) {
                    Some(Value::Text(literal)) => literal,
                    _ => SEPARATORS[random.random_range(..SEPARATORS.len())],
                };
                text + separator + &word(random)
            })),
            Type::Opaque => Value::Undefined,
        }
    }
}

/// Uniform words alone would never meet the long carries and the signs that bit tricks turn on.
fn bits(ty: Type, random: &mut StdRng) -> u64 {
    let (word, at) = (random.random::<u64>() & ty.mask(), random.random_range(0..ty.width().unwrap_or(1)));
    let near = |center: u64, random: &mut StdRng| center.wrapping_add_signed(random.random_range(-1..=1));
    let pattern = match random.random_range(0..16) {
        0..6 => return word,
        6..9 => word << at,
        9..12 => word >> at,
        12..14 => near(1 << at, random),
        14 => near(ty.mask() >> 1, random),
        _ => random.random_range(0..3),
    };
    if random.random_ratio(2, 5) { !pattern } else { pattern }
}

/// A number of one to four digits, which is seldom negative.
fn number(random: &mut StdRng) -> i64 {
    let above = 10_i64.pow(random.random_range(1..5));
    random.random_range(0..above) * if random.random_ratio(1, 5) { -1 } else { 1 }
}

/// One row of some columns.
pub(crate) fn row(columns: &[Column], types: &[Type], row: usize) -> Vec<Value> {
    columns.iter().zip(types).map(|(column, &ty)| column.as_slice().value(row, ty)).collect()
}

pub(crate) fn slices(columns: &[Column]) -> Vec<noisyn_core::Slice<'_>> {
    columns.iter().map(Column::as_slice).collect()
}
