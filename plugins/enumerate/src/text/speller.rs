//! Writes numbers and texts in a grammar that lists only a few constants.

use noisyn_plugin::{Laws, Node, Term, Type, Value};

use super::recipes::{Leaf, Recipe, obeying};

/// A number may take up to this many terms of a sum.
const LONGEST_SUM: i128 = 4096;

pub struct Speller {
    /// What the grammar names directly, by value.
    numbers: Vec<(i128, Term)>,
    texts: Vec<(String, Term)>,
    inputs: Vec<Term>,
    add: Option<Term>,
    subtract: Option<Term>,
    slice: Option<Term>,
    concatenate: Option<Term>,
    /// Patterns from an integer to a text, one of which may write digits.
    writers: Vec<Term>,
}

impl Speller {
    pub fn new(recipes: &[Recipe], leaves: &[Leaf]) -> Self {
        let pattern = |laws, ty| obeying(recipes, laws, ty).map(|recipe| recipe.pattern.clone());
        let (mut numbers, mut texts, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        for Leaf { term, .. } in leaves {
            match term.root() {
                Node::Literal(Value::Int(number), _) => numbers.push((*number, term.clone())),
                Node::Literal(Value::Text(text), _) => texts.push((text.clone(), term.clone())),
                Node::Input(_, Type::Text) => inputs.push(term.clone()),
                _ => {}
            }
        }
        if let Some(length) = pattern(Laws::MEASURES, Type::Int) {
            numbers.extend(texts.iter().map(|(text, term)| (text.chars().count() as i128, length.fill([term]))));
        }
        numbers.sort_by_key(|(number, _)| *number);
        numbers.dedup_by_key(|(number, _)| *number);
        let writes = |recipe: &&Recipe| {
            recipe.op.as_ref().is_some_and(|op| op.operands == [Type::Int] && op.result == Type::Text)
        };
        Self {
            numbers,
            texts,
            inputs,
            add: pattern(Laws::ADDS, Type::Int),
            subtract: pattern(Laws::SUBTRACTS, Type::Int),
            slice: pattern(Laws::SLICES, Type::Text),
            concatenate: pattern(Laws::CONCATENATES, Type::Text),
            writers: recipes.iter().filter(writes).map(|recipe| recipe.pattern.clone()).collect(),
        }
    }

    /// The grammar's text input, if it has just one.
    pub fn only_input(&self) -> Option<&Term> {
        self.inputs.first().filter(|_| self.inputs.len() == 1)
    }

    /// A term with this value on every row.
    pub fn value(&self, value: &Value) -> Option<Term> {
        match value {
            Value::Int(number) => self.number(*number),
            Value::Text(text) => self.text(text, &[]),
            _ => None,
        }
    }

    /// A sum of the grammar's numbers.
    pub fn number(&self, wanted: i128) -> Option<Term> {
        let named = |number: i128| self.numbers.iter().find(|known| known.0 == number).map(|known| &known.1);
        if let Some(term) = named(wanted) {
            return Some(term.clone());
        }
        let (below, unit) =
            self.numbers.iter().rfind(|known| 0 < known.0 && known.0 < wanted).or(self.numbers.last())?;
        if *below <= 0 || (wanted / below).abs() > LONGEST_SUM {
            return None;
        }
        if wanted < *below {
            return Some(self.subtract.as_ref()?.fill([unit, &self.multiple_or_named(below - wanted)?]));
        }
        let (many, rest) = (self.multiple(unit, wanted / below)?, wanted % below);
        if rest == 0 { Some(many) } else { Some(self.add.as_ref()?.fill([&many, &self.number(rest)?])) }
    }

    /// As [`number`](Self::number), but never by a difference, so that the two cannot call each other for ever.
    fn multiple_or_named(&self, wanted: i128) -> Option<Term> {
        let (value, unit) = self.numbers.iter().rfind(|known| known.0 > 0 && wanted % known.0 == 0)?;
        self.multiple(unit, wanted / value)
    }

    fn multiple(&self, unit: &Term, times: i128) -> Option<Term> {
        if times == 1 {
            return Some(unit.clone());
        }
        let (add, half) = (self.add.as_ref()?, self.multiple(unit, times / 2)?);
        let even = add.fill([&half, &half]);
        Some(if times % 2 == 0 { even } else { add.fill([&even, unit]) })
    }

    /// A text put together from the longest parts of the grammar's texts, and of `sources`: terms with known values.
    pub fn text(&self, mut wanted: &str, sources: &[(String, Term)]) -> Option<Term> {
        let mut parts = Vec::new();
        while !wanted.is_empty() || parts.is_empty() {
            let (length, part) = self.start_of(wanted, sources)?;
            parts.push(part);
            wanted = &wanted[length..];
        }
        let first = parts.remove(0);
        parts.iter().try_fold(first, |whole, part| Some(self.concatenate.as_ref()?.fill([&whole, part])))
    }

    /// A term for as long a start of `wanted` as one can give, and the bytes of that start.
    fn start_of(&self, wanted: &str, sources: &[(String, Term)]) -> Option<(usize, Term)> {
        let all = || self.texts.iter().chain(sources);
        let ends = || wanted.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let occurring = ends().take_while(|&end| all().any(|(text, _)| text.contains(&wanted[..end]))).last();
        let whole = all().filter(|(text, _)| wanted.starts_with(text) && text.is_empty() == wanted.is_empty());
        let whole = whole.max_by_key(|(text, _)| text.len()).map(|(text, term)| (text.len(), term.clone()));
        let sliced = || {
            let part = &wanted[..occurring.or(wanted.is_empty().then_some(0))?];
            let (at, text, term) =
                all().filter_map(|(text, term)| Some((text.find(part)?, text, term))).min_by_key(|found| found.0)?;
            let [start, length] = [&text[..at], part].map(|part| self.number(part.chars().count() as i128));
            Some((part.len(), self.slice.as_ref()?.fill([term, &start?, &length?])))
        };
        let digit = || {
            let (digit, number) = (wanted.get(..1)?, self.number(wanted.get(..1)?.parse().ok()?)?);
            let mut written = self.writers.iter().map(|writer| writer.fill([&number]));
            Some((1, written.find(|term| term.call(&[]).is_ok_and(|value| value == Value::Text(digit.into())))?))
        };
        match whole {
            Some(whole) if whole.0 + 1 >= occurring.unwrap_or(0) => Some(whole),
            _ if occurring.unwrap_or(0) <= 1 => digit().or_else(sliced),
            _ => sliced().or(whole),
        }
    }
}
