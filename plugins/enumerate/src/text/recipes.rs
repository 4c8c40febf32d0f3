//! The grammar as the text search sees it: recipes that make a term from others, and what may fill their holes.

use std::sync::Arc;

use noisyn_plugin::{Grammar, Laws, Node, Op, Price, Term, Type};

use super::cuts;
use super::speller::Speller;
use crate::rules::{Production, Rules};

/// Rules with more holes than this are left to the other searches.
pub const MOST_HOLES: usize = 4;

/// A rule, or a fixed composition of rules in which a hole may stand several times.
pub struct Recipe {
    pub pattern: Term,
    /// The nonterminal of its terms.
    pub result: usize,
    /// The nonterminal of each hole.
    pub holes: Vec<usize>,
    pub bits: f32,
    /// Its operator, if it is one operator applied to its holes in order.
    pub op: Option<Op>,
    /// The hole that takes the term being worked on, if only one may.
    pub subject: Option<usize>,
}

impl Recipe {
    pub fn obeys(&self, laws: Laws) -> bool {
        self.op.as_ref().is_some_and(|op| op.laws.intersects(laws))
    }

    /// The size of the term as a tree, given that of each operand.
    pub fn size(&self, operand: impl Fn(usize) -> u32) -> u32 {
        let mut sizes = smallvec::SmallVec::<[u32; 16]>::new();
        for node in self.pattern.nodes() {
            sizes.push(match node {
                Node::Hole(hole, _) => operand(*hole),
                _ => node.operands().iter().fold(1, |sum, &id| sizes[id as usize].saturating_add(sum)),
            });
        }
        sizes[sizes.len() - 1]
    }
}

/// A rule without holes.
pub struct Leaf {
    pub term: Term,
    pub nonterminal: usize,
    pub bits: f32,
}

/// What does not depend on the data.
pub struct Recipes {
    pub grammar: Arc<Grammar>,
    pub all: Vec<Recipe>,
    pub leaves: Vec<Leaf>,
    /// The recipe that joins the pieces of an output.
    pub concatenation: Option<Recipe>,
    pub speller: Speller,
    /// The bits of the renamings by which one nonterminal derives another.
    renamings: Vec<Vec<Option<f32>>>,
    /// Whether a nonterminal derives more than constants.
    varies: Vec<bool>,
}

impl Recipes {
    pub fn new(grammar: &Arc<Grammar>, rules: &Rules) -> Self {
        let bits = |row: &Vec<Option<Price>>| row.iter().map(|price| Some((*price)?.bits as f32)).collect();
        let renamings: Vec<Vec<_>> = rules.aliases.iter().map(bits).collect();
        let (mut all, mut leaves) = (Vec::new(), Vec::new());
        let mut varies = vec![false; grammar.nonterminals.len()];
        for Production { owner, pattern, holes, price, .. } in &rules.productions {
            let (pattern, result, bits) = (pattern.clone(), *owner, price.bits as f32);
            varies[result] |= !holes.is_empty() || pattern.has_inputs();
            if holes.is_empty() {
                leaves.push(Leaf { term: pattern, nonterminal: result, bits });
            } else if holes.len() <= MOST_HOLES {
                let op = plain_operator(&pattern);
                all.push(Recipe { pattern, result, holes: holes.clone(), bits, op, subject: None });
            }
        }
        let varies = renamings.iter().map(|row| row.iter().zip(&varies).any(|(to, v)| to.is_some() && *v)).collect();
        let speller = Speller::new(&all, &leaves);
        all.extend(cuts::derive(&all, &speller));
        all.retain(|recipe| !recipe.obeys(Laws::SELECT));
        let joins = |recipe: &Recipe| recipe.obeys(Laws::CONCATENATES) && renamings[0][recipe.result].is_some();
        let concatenation = all.iter().position(joins).map(|at| all.remove(at));
        Self { grammar: grammar.clone(), all, leaves, concatenation, speller, renamings, varies }
    }

    pub fn ty(&self, nonterminal: usize) -> Type {
        self.grammar.nonterminals[nonterminal].ty
    }

    /// What it adds to put a term of `nonterminal` in a hole, if it may go there.
    pub fn fit(&self, hole: usize, nonterminal: usize) -> Option<f32> {
        self.renamings[hole][nonterminal]
    }

    pub fn varies(&self, hole: usize) -> bool {
        self.varies[hole]
    }

    /// What it adds to put a constant of one's choice in a hole, if the grammar allows that.
    pub fn free(&self, hole: usize) -> Option<f32> {
        let free = self.grammar.nonterminals.iter().enumerate().filter(|(_, nonterminal)| nonterminal.constants);
        let choice = |id: usize| (self.grammar.nonterminals[id].rules.len() as f32 + 1.0).log2();
        free.filter_map(|(id, _)| Some(self.fit(hole, id)? + choice(id))).reduce(f32::min)
    }

    /// The hole in which a piece of an output goes.
    pub fn piece_hole(&self) -> Option<usize> {
        let Recipe { holes, result, .. } = self.concatenation.as_ref()?;
        Some(holes[usize::from(self.fit(holes[0], *result).is_some())])
    }

    /// Whether the recipe's second operand is a constant that its inverse gives.
    pub fn is_solved(&self, recipe: &Recipe) -> bool {
        recipe.obeys(Laws::INVERTS_SECOND) && recipe.holes.len() == 2 && self.free(recipe.holes[1]).is_some()
    }
}

fn plain_operator(pattern: &Term) -> Option<Op> {
    let Node::Apply(op, operands) = pattern.root() else { return None };
    let in_order = |(at, &id): (usize, &u32)| matches!(pattern.nodes()[id as usize], Node::Hole(hole, _) if hole == at);
    operands.iter().enumerate().all(in_order).then(|| op.clone())
}

/// The first recipe whose operator has this law and result.
pub fn obeying(recipes: &[Recipe], laws: Laws, ty: Type) -> Option<&Recipe> {
    recipes.iter().find(|recipe| recipe.obeys(laws) && recipe.pattern.ty() == ty)
}
