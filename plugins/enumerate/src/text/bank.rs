//! The terms found so far, one for each way to behave on the lanes. Only their recipes are kept, not their values.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use noisyn_plugin::{Column, Node, Result, Slice, Term, TermBuilder, Value, description};
use smallvec::SmallVec;

use super::lanes::Lanes;
use super::recipes::{MOST_HOLES, Recipes};

pub type Id = u32;
pub type Operands = [Id; MOST_HOLES];
pub type Map<K, V> = std::collections::HashMap<K, V, FixedState>;

/// Terms of more nodes than this, written out as trees, are dropped.
const LARGEST: u32 = 5000;

#[derive(Clone, Copy)]
enum Origin {
    Leaf(usize),
    Recipe(usize, Operands),
}

#[derive(Clone, Copy)]
pub struct Entry {
    origin: Origin,
    pub nonterminal: usize,
    pub bits: f32,
    size: u32,
    /// A cheaper term has the same values.
    pub superseded: bool,
}

/// A term in a hole, and the bits that it costs there.
#[derive(Clone, Copy)]
pub struct Operand {
    pub id: Id,
    pub bits: f32,
}

pub struct Bank {
    pub recipes: Arc<Recipes>,
    pub lanes: Arc<Lanes>,
    pub entries: Vec<Entry>,
    leaves: Vec<(Term, Column)>,
    constants: Map<(usize, Value), Option<Operand>>,
    by_fingerprint: Map<u64, Id>,
}

impl Bank {
    pub fn new(recipes: Arc<Recipes>, lanes: Arc<Lanes>) -> Self {
        let (constants, by_fingerprint) = Default::default();
        Self { recipes, lanes, entries: Vec::new(), leaves: Vec::new(), constants, by_fingerprint }
    }

    pub fn entry(&self, id: Id) -> &Entry {
        &self.entries[id as usize]
    }

    /// Whether a term was made from one of its own nonterminal.
    pub fn is_reworked(&self, id: Id) -> bool {
        let Entry { origin: Origin::Recipe(recipe, _), nonterminal, .. } = *self.entry(id) else { return false };
        self.recipes.all[recipe].holes.iter().any(|&hole| self.recipes.fit(hole, nonterminal).is_some())
    }

    pub fn first_operand(&self, id: Id) -> Option<Id> {
        if let Origin::Recipe(_, operands) = self.entry(id).origin { Some(operands[0]) } else { None }
    }

    /// Adds a term as it is.
    pub fn leaf(&mut self, term: Term, nonterminal: usize, bits: f32) -> Result<Id> {
        let column = match term.root() {
            Node::Literal(value, ty) => Column::repeat(value, *ty, self.lanes.count),
            _ => term.evaluate(&self.lanes.slices(), self.lanes.count)?,
        };
        let (origin, size) = (Origin::Leaf(self.leaves.len()), term.size() as u32);
        self.by_fingerprint.entry(fingerprint(nonterminal, column.as_slice())).or_insert(self.entries.len() as Id);
        self.leaves.push((term, column));
        self.entries.push(Entry { origin, nonterminal, bits, size, superseded: false });
        Ok(self.entries.len() as Id - 1)
    }

    /// The cheapest way to put a constant in a hole: listed, freely chosen, or spelt from the listed ones.
    pub fn constant(&mut self, hole: usize, value: Value) -> Result<Option<Operand>> {
        let key = (hole, value);
        if let Some(known) = self.constants.get(&key) {
            return Ok(*known);
        }
        let (recipes, value, ty) = (self.recipes.clone(), &key.1, self.recipes.ty(hole));
        let listed =
            recipes.leaves.iter().filter(|leaf| matches!(leaf.term.root(), Node::Literal(known, _) if known == value));
        let listed =
            listed.filter_map(|leaf| Some((leaf.term.clone(), leaf.bits + recipes.fit(hole, leaf.nonterminal)?)));
        let free = recipes
            .free(hole)
            .map(|bits| (Term::literal(value.clone(), ty), bits + description::literal_bits(value, ty) as f32));
        let spelt = || {
            let term = recipes.speller.value(value).filter(|_| recipes.varies(hole))?;
            let bits = 3.0 + 2.0 * (term.size() as f32).log2();
            Some((term, bits))
        };
        let operand = match listed.chain(free).min_by(|a, b| a.1.total_cmp(&b.1)).or_else(spelt) {
            Some((term, bits)) => Some(Operand { id: self.leaf(term, hole, bits)?, bits }),
            None => None,
        };
        self.constants.insert(key, operand);
        Ok(operand)
    }

    /// Adds what a recipe made, unless a term that costs no more has the same values.
    pub fn add(&mut self, recipe: usize, operands: Operands, bits: f32, values: Slice) -> Option<Id> {
        const ROUNDING: f32 = 0.01;
        let (made, id) = (&self.recipes.all[recipe], self.entries.len() as Id);
        let key = fingerprint(made.result, values);
        let rival = self.by_fingerprint.get(&key).map(|&rival| rival as usize);
        if rival.is_some_and(|rival| self.entries[rival].bits <= bits + ROUNDING) {
            return None;
        }
        let size = Some(made.size(|hole| self.entry(operands[hole]).size)).filter(|&size| size <= LARGEST)?;
        rival.into_iter().for_each(|rival| self.entries[rival].superseded = true);
        self.by_fingerprint.insert(key, id);
        let origin = Origin::Recipe(recipe, operands);
        self.entries.push(Entry { origin, nonterminal: made.result, bits, size, superseded: false });
        Some(id)
    }

    /// A term's values on the lanes.
    pub fn values(&self, id: Id) -> Result<Cow<'_, Column>> {
        match self.entry(id).origin {
            Origin::Leaf(leaf) => Ok(Cow::Borrowed(&self.leaves[leaf].1)),
            Origin::Recipe(recipe, operands) => Ok(Cow::Owned(self.apply(recipe, &[operands], None)?)),
        }
    }

    /// A recipe's values for each choice of operands, one after another. The values of one operand may be `known`.
    pub fn apply(&self, recipe: usize, choices: &[Operands], known: Option<(Id, &Column)>) -> Result<Column> {
        let (recipe, rows) = (&self.recipes.all[recipe], choices.len() * self.lanes.count);
        let mut columns = Vec::with_capacity(recipe.holes.len());
        for (hole, &nonterminal) in recipe.holes.iter().enumerate() {
            let mut column = Column::new(self.recipes.ty(nonterminal));
            for id in choices.iter().map(|operands| operands[hole]) {
                match known {
                    Some((known, values)) if known == id => column.extend(values.as_slice()),
                    _ => column.extend(self.values(id)?.as_slice()),
                }
            }
            columns.push(column);
        }
        let (holes, mut out) = (Vec::from_iter(columns.iter().map(Column::as_slice)), Column::new(recipe.pattern.ty()));
        match &recipe.op {
            Some(op) => op.apply(&holes, rows, &mut out)?,
            None => {
                let lanes: Vec<_> = (0..rows).map(|row| (row % self.lanes.count) as u32).collect();
                let is_read = |position| recipe.pattern.reads(position);
                let repeated = |(position, input): (usize, &Column)| {
                    input.as_slice().gather(if is_read(position) { &lanes } else { &[] })
                };
                let inputs: Vec<_> = self.lanes.inputs.iter().enumerate().map(repeated).collect();
                recipe.pattern.evaluate_into(
                    &Vec::from_iter(inputs.iter().map(Column::as_slice)),
                    &holes,
                    rows,
                    &mut out,
                )?;
            }
        }
        Ok(out)
    }

    pub fn term(&self, id: Id) -> Term {
        let mut builder = TermBuilder::default();
        let root = self.build(id, &mut builder);
        builder.finish(root)
    }

    pub fn build(&self, id: Id, builder: &mut TermBuilder) -> u32 {
        match self.entry(id).origin {
            Origin::Leaf(leaf) => builder.term(&self.leaves[leaf].0),
            Origin::Recipe(recipe, operands) => {
                let recipe = &self.recipes.all[recipe];
                let operands = operands[..recipe.holes.len()].iter().map(|&id| self.build(id, builder));
                let operands: SmallVec<[_; MOST_HOLES]> = operands.collect();
                builder.fill(&recipe.pattern, &operands)
            }
        }
    }
}

fn fingerprint(nonterminal: usize, values: Slice) -> u64 {
    FixedState::default().hash_one((nonterminal, values))
}
