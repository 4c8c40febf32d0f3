//! Trees of connectives over atoms, with their values on the sample.

use std::sync::Arc;

use noisyn_plugin::{Column, Result, Term, Type};
use smallvec::SmallVec;

use crate::rows::Rows;
use crate::rules::{Production, Rules};

const MOST_OPERANDS: usize = 4;

/// A production that is a function of Booleans alone.
pub struct Connective {
    pub owner: usize,
    pub holes: Vec<usize>,
    pub symmetric: bool,
    pattern: Term,
    bits: f64,
    /// The combinations of operands that make it true, with operand `i` in bit `i`.
    true_cases: Vec<usize>,
}

impl Connective {
    /// Whether a production is one.
    pub fn is(production: &Production, rules: &Rules) -> bool {
        (1..=MOST_OPERANDS).contains(&production.holes.len())
            && production.holes.iter().chain([&production.owner]).all(|&n| rules.types[n] == Type::Bool)
            && !production.inlined.has_inputs()
    }

    pub fn all(rules: &Rules) -> Result<Vec<Self>> {
        let tabulate = |production: &Production| {
            let Production { owner, holes, symmetric, pattern, inlined, price } = production;
            let cases = 1 << holes.len();
            let operand = |hole: usize| Column::Words((0..cases as u64).map(|case| case >> hole & 1).collect());
            let (operands, mut table): (Vec<_>, _) = ((0..holes.len()).map(operand).collect(), Column::new(Type::Bool));
            inlined.evaluate_into(
                &[],
                &operands.iter().map(Column::as_slice).collect::<Vec<_>>(),
                cases,
                &mut table,
            )?;
            let true_cases = (0..cases).filter(|&case| table.as_slice().words()[case] != 0).collect();
            let (holes, pattern) = (holes.clone(), pattern.clone());
            Ok(Self { owner: *owner, holes, symmetric: *symmetric, pattern, bits: price.bits, true_cases })
        };
        rules.productions.iter().filter(|production| Self::is(production, rules)).map(tabulate).collect()
    }

    /// Its values on `all` rows.
    #[inline]
    pub fn apply<'a>(&self, operands: impl Iterator<Item = &'a Rows>, all: &Rows) -> Rows {
        let operands: SmallVec<[&[u64]; MOST_OPERANDS]> = operands.map(|rows| &rows.0[..]).collect();
        let word = |(at, &present): (usize, &u64)| {
            let matching = |case: usize| {
                let flip = |hole: usize| (case as u64 >> hole & 1).wrapping_sub(1);
                operands.iter().enumerate().fold(present, |rows, (hole, words)| rows & (words[at] ^ flip(hole)))
            };
            self.true_cases.iter().fold(0, |rows, &case| rows | matching(case))
        };
        Rows(all.0.iter().enumerate().map(word).collect())
    }
}

pub struct Formula {
    /// The nonterminal that lists its outermost rule.
    pub owner: usize,
    pub values: Rows,
    pub bits: f64,
    pub atoms: usize,
    shape: Shape,
}

enum Shape {
    Atom(Term),
    Joined(usize, Vec<Arc<Formula>>),
}

impl Formula {
    pub fn atom(owner: usize, term: Term, values: Rows, bits: f64) -> Arc<Self> {
        Arc::new(Self { owner, values, bits, atoms: 1, shape: Shape::Atom(term) })
    }

    pub fn join(connectives: &[Connective], id: usize, operands: &[&Arc<Self>], all: &Rows) -> Arc<Self> {
        Arc::new(Self {
            owner: connectives[id].owner,
            values: connectives[id].apply(operands.iter().map(|operand| &operand.values), all),
            bits: connectives[id].bits + operands.iter().map(|operand| operand.bits).sum::<f64>(),
            atoms: operands.iter().map(|operand| operand.atoms).sum(),
            shape: Shape::Joined(id, operands.iter().copied().cloned().collect()),
        })
    }

    pub fn connective(&self) -> Option<usize> {
        if let Shape::Joined(id, _) = self.shape { Some(id) } else { None }
    }

    pub fn operands(&self) -> &[Arc<Self>] {
        if let Shape::Joined(_, operands) = &self.shape { operands } else { &[] }
    }

    /// The formula with another subtree at the end of a path of operands.
    pub fn replace(&self, connectives: &[Connective], path: &[usize], subtree: Arc<Self>, all: &Rows) -> Arc<Self> {
        let (Shape::Joined(id, operands), [hole, rest @ ..]) = (&self.shape, path) else { return subtree };
        let (changed, mut operands) =
            (operands[*hole].replace(connectives, rest, subtree, all), Vec::from_iter(operands));
        operands[*hole] = &changed;
        Self::join(connectives, *id, &operands, all)
    }

    pub fn term(&self, connectives: &[Connective]) -> Term {
        match &self.shape {
            Shape::Atom(term) => term.clone(),
            Shape::Joined(id, operands) => {
                connectives[*id].pattern.fill(&operands.iter().map(|it| it.term(connectives)).collect::<Vec<_>>())
            }
        }
    }
}
