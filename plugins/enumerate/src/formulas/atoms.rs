//! The factors that products are made of: the columns, and small terms over the columns that seem to matter.

use foldhash::HashSet;
use noisyn_plugin::{Examples, Laws, Node, Op, Result, Term};

use super::algebra::{Algebra, values};
use crate::search::Effort;

/// What one node of a term takes for each row, in decimal arithmetic.
const NODE_EFFORT: Effort = 30;
/// A term that is undefined on more than one row in this many is no factor. On fewer, those rows count as wrong.
const RARELY: usize = 8;

pub struct Atom {
    pub term: Term,
    /// About what it takes to write.
    pub bits: f64,
    pub values: Vec<f64>,
    /// Empty if nothing can be divided by it.
    pub reciprocals: Vec<f64>,
}

/// Atoms with their values on some rows, each distinct up to a factor. The columns come first.
pub struct Atoms {
    pub list: Vec<Atom>,
    pub columns: usize,
    seen: HashSet<Vec<u32>>,
}

impl Atoms {
    pub fn new(algebra: &Algebra, examples: &Examples) -> Result<Self> {
        let mut atoms = Self { list: Vec::new(), columns: 0, seen: HashSet::default() };
        // Of a difference and its negation, which are one atom, the positive one comes first.
        let is_negative =
            |term: &&Term| term.size() > 2 && values(term, examples).is_ok_and(|it| it.iter().sum::<f64>() < 0.0);
        let (negative, others): (Vec<_>, Vec<_>) = algebra.inputs.iter().partition(is_negative);
        atoms.extend(others.into_iter().chain(negative).cloned(), algebra, examples)?;
        atoms.columns = atoms.list.len();
        Ok(atoms)
    }

    /// Adds the terms that have values of their own, and returns the effort spent.
    pub fn extend(
        &mut self,
        terms: impl Iterator<Item = Term>,
        algebra: &Algebra,
        examples: &Examples,
    ) -> Result<Effort> {
        let mut effort = 0;
        for term in terms {
            effort += NODE_EFFORT * (term.nodes().len() * examples.len()) as Effort;
            let Some(values) = mended(values(&term, examples)?) else { continue };
            let unit = values.iter().find(|value| **value != 0.0).map_or(1.0, |value| value.recip());
            let key = values.iter().map(|value| ((value * unit + 0.0) as f32).to_bits()).collect();
            if values.iter().any(|value| *value != values[0]) && self.seen.insert(key) {
                let reciprocals =
                    algebra.divide.as_ref().and_then(|_| mended(values.iter().map(|x| x.recip()).collect()));
                let bits = term.size() as f64 * 4.0 + (algebra.inputs.len() as f64).log2() + 3.0;
                self.list.push(Atom { term, bits, values, reciprocals: reciprocals.unwrap_or_default() });
            }
        }
        Ok(effort)
    }

    /// The columns that these atoms read, each once, in the order in which they come.
    pub fn columns_under(&self, atoms: impl Iterator<Item = usize>) -> Vec<Term> {
        let mut columns = Vec::new();
        for input in atoms.flat_map(|atom| self.list[atom].term.inputs()) {
            let column = self.list[..self.columns].iter().find(|column| column.term.reads(input));
            columns.extend(column.map(|column| column.term.clone()).filter(|term| !columns.contains(term)));
        }
        columns
    }
}

/// The values with 0 where they are not finite, unless many are not.
pub fn mended(mut values: Vec<f64>) -> Option<Vec<f64>> {
    let broken = values.iter_mut().filter(|value| !value.is_finite()).map(|value| *value = 0.0).count();
    (RARELY * broken <= values.len()).then_some(values)
}

/// An operator on each pair that reads a column.
fn pairs(op: &Op, left: &[Term], right: &[Term]) -> Vec<Term> {
    let is_literal = |term: &Term| matches!(term.root(), Node::Literal(..));
    let mut terms = Vec::new();
    for (at, a) in left.iter().enumerate() {
        let skipped = if op.laws.contains(Laws::COMMUTATIVE) && left == right { at } else { 0 };
        let partners = right[skipped..].iter().filter(|b| a != *b && !(is_literal(a) && is_literal(b)));
        terms.extend(partners.map(|b| Term::apply(op, [a, b])));
    }
    terms
}

fn with_literals(algebra: &Algebra, columns: &[Term]) -> Vec<Term> {
    [1.0, 0.0, 100.0].into_iter().filter_map(|number| algebra.literal(number)).chain(columns.iter().cloned()).collect()
}

/// One operator over these columns: `1 - a`, `a + b`, `sqrt(a)`, `max(a, b)`.
pub fn shallow(algebra: &Algebra, columns: &[Term]) -> impl Iterator<Item = Term> + use<> {
    let leaves = with_literals(algebra, columns);
    let sums = algebra.add.iter().chain(&algebra.subtract).flat_map(|op| pairs(op, &leaves, &leaves));
    let unary = algebra.functions(1).flat_map(|op| columns.iter().map(move |column| Term::apply(op, [column])));
    let binary = algebra.functions(2).flat_map(|op| pairs(op, &leaves, &leaves));
    sums.chain(unary).chain(binary).collect::<Vec<_>>().into_iter()
}

/// An operator over arithmetic: `abs(a - b)`, `pow(1 + a, b)`, `1 + a * b`, `max(0, a - b)`.
pub fn deep(algebra: &Algebra, columns: &[Term]) -> impl Iterator<Item = Term> + use<> {
    let leaves = with_literals(algebra, columns);
    let few: Vec<_> = leaves.iter().filter(|leaf| Some(*leaf) != algebra.literal(100.0).as_ref()).cloned().collect();
    let mut inner: Vec<_> = algebra.arithmetic().flat_map(|op| pairs(op, &few, &few)).collect();
    inner.extend(columns.iter().map(|column| Term::apply(&algebra.multiply, [column, column])));
    let unary = algebra.functions(1).flat_map(|op| inner.iter().map(move |term| Term::apply(op, [term])));
    let outer = algebra.add.iter().chain(&algebra.subtract).chain(algebra.functions(2));
    unary.chain(outer.flat_map(|op| pairs(op, &inner, &few))).collect::<Vec<_>>().into_iter()
}
