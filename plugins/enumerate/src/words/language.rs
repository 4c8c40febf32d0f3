//! The part of a grammar that one bank holds, and its evaluation on vectors.

use bytemuck::{Pod, Zeroable};
use noisyn_plugin::{Laws, Node, Result, Term, Type, Value};
use smallvec::SmallVec;

use super::form::{Form, form_of};
use super::vector::{Vector, Word};
use crate::plan::Id;
use crate::rules::Rules;

/// The most holes that a recipe has room for.
pub const MOST_HOLES: usize = 3;
/// Terms computed by one call of a kernel.
pub const BLOCK: usize = 64;

/// A production, or one of the constants that a nonterminal allows.
#[derive(Clone)]
pub struct Shape {
    pub pattern: Term,
    pub inlined: Term,
    /// The shelf of each hole.
    pub holes: SmallVec<[usize; MOST_HOLES]>,
    /// What it adds to the size by which terms are ordered: its nodes, and more if it is an unlikely one.
    pub size: usize,
    pub symmetric: bool,
    pub form: Option<Form>,
}

/// A shape and the terms in its holes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Recipe {
    pub shape: u32,
    pub operands: [Id; MOST_HOLES],
}

// SAFETY: four integers.
unsafe impl Zeroable for Recipe {}
// SAFETY: four integers of one size, so without padding.
unsafe impl Pod for Recipe {}

/// Nonterminals that derive the same terms share a shelf.
pub struct Shelf {
    pub ty: Type,
    pub shapes: Vec<usize>,
    /// It derives every constant.
    pub constants: bool,
}

pub struct Language {
    pub shapes: Vec<Shape>,
    pub shelves: Vec<Shelf>,
    /// The shelf of each nonterminal that is in use.
    pub shelf_of: Vec<Option<usize>>,
}

/// Whether a pattern works on Booleans and bit-vectors alone.
pub fn is_on_words(pattern: &Term) -> bool {
    pattern.nodes().iter().all(|node| node.ty().width().is_some())
}

/// Whether the low bits of a pattern's value depend on low bits alone, so that narrow lanes can find it.
pub fn keeps_low_bits(pattern: &Term) -> bool {
    let lawful = |node: &Node| !matches!(node, Node::Apply(op, _) if !op.laws.contains(Laws::LOW_BITS));
    pattern.nodes().iter().all(|node| lawful(node) && node.ty() == pattern.ty())
}

impl Language {
    /// The productions that pass the test, as far as `roots` lead to them.
    pub fn new(rules: &Rules, roots: &[usize], test: impl Fn(&Term) -> bool) -> Result<Self> {
        let usable =
            |id: usize| rules.productions[id].holes.len() <= MOST_HOLES && test(&rules.productions[id].inlined);
        let (mut shelves, mut shelf_of) = (Vec::<Shelf>::new(), vec![None; rules.types.len()]);
        let used: Vec<_> = (0..rules.productions.len()).filter(|&id| usable(id)).collect();
        for nonterminal in rules.reachable(roots, usable) {
            let shapes: Vec<_> = rules.of(nonterminal).filter_map(|(id, _)| used.binary_search(&id).ok()).collect();
            let (ty, constants) = (rules.types[nonterminal], rules.constants[nonterminal]);
            let same =
                shelves.iter().position(|shelf| (shelf.ty, &shelf.shapes, shelf.constants) == (ty, &shapes, constants));
            shelf_of[nonterminal] = Some(same.unwrap_or(shelves.len()));
            shelves.extend(same.is_none().then_some(Shelf { ty, shapes, constants }));
        }
        let shape = |&id: &usize| {
            let production = &rules.productions[id];
            let holes: SmallVec<_> = production.holes.iter().map(|&hole| shelf_of[hole].unwrap_or(0)).collect();
            // Conditionals are the decision tree's work; the bank has only small ones, as operands.
            let is_branch = rules.branches.iter().any(|branch| branch.production == id);
            let tests = |hole: &usize| rules.types[*hole] == Type::Bool;
            let delay = match production.pattern.ty() {
                Type::Bool => 2,
                _ if is_branch && !production.holes.iter().any(tests) => 3,
                _ => (production.price.weight.round() as usize).clamp(1, 3) - 1,
            };
            let (pattern, inlined) = (production.pattern.clone(), production.inlined.clone());
            let (size, form) = (pattern.size() + delay, form_of(&inlined, holes.len())?);
            Ok(Shape { pattern, inlined, holes, size, symmetric: production.symmetric, form })
        };
        let mut language = Self { shapes: used.iter().map(shape).collect::<Result<_>>()?, shelves, shelf_of };
        language.add_constants();
        Ok(language)
    }

    /// Puts small constants in the bank. Deduction solves for the others.
    fn add_constants(&mut self) {
        let shifts = self.shapes.iter().any(|shape| shape.holes.len() == 2 && !keeps_low_bits(&shape.inlined));
        for shelf in self.shelves.iter_mut().filter(|shelf| shelf.constants) {
            let (ty, width) = (shelf.ty, u64::from(shelf.ty.width().unwrap_or(1)));
            let others = (3..if shifts { width.max(9) } else { 9 })
                .map(|word| (word, if word.is_power_of_two() { 3 } else { 4 }));
            for (word, size) in [(1, 1), (0, 2), (2, 2), (u64::MAX, 3), (width - 1, 3)].into_iter().chain(others) {
                let literal = Term::literal(Value::word(word, ty), ty);
                shelf.shapes.push(self.shapes.len());
                self.shapes.push(Shape::plain(literal, &[], size));
            }
        }
    }
}

impl Shape {
    pub fn plain(pattern: Term, holes: &[usize], size: usize) -> Self {
        Self { inlined: pattern.inlined(), pattern, holes: holes.into(), size, symmetric: false, form: None }
    }
}

/// Registers for evaluating shapes, a block of terms at a time.
pub struct Evaluator<T>(Vec<Vec<Vector<T>>>);

impl<T: Word> Evaluator<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// The values of `count` terms of one pattern, where `operand(hole, registers)` supplies those of a hole.
    pub fn run(
        &mut self,
        pattern: &Term,
        inputs: &[Vector<T>],
        count: usize,
        operand: impl Fn(usize, &mut [Vector<T>]),
    ) -> Result<&[Vector<T>]> {
        let nodes = pattern.nodes();
        self.0.resize(self.0.len().max(nodes.len()), Vec::new());
        for (id, node) in nodes.iter().enumerate() {
            let (done, rest) = self.0.split_at_mut(id);
            if rest[0].len() < count {
                rest[0].resize(count, Vector::splat(0));
            }
            let out = &mut rest[0][..count];
            match node {
                Node::Hole(number, _) => operand(*number, out),
                Node::Input(position, _) => out.fill(inputs[*position]),
                Node::Literal(value, _) => out.fill(Vector::splat(value.as_word().unwrap_or(0))),
                Node::Apply(op, operands) => {
                    let lanes = |&id: &u32| bytemuck::cast_slice(&done[id as usize][..count]);
                    op.apply_lanes::<T>(
                        &operands.iter().map(lanes).collect::<SmallVec<[_; 4]>>(),
                        bytemuck::cast_slice_mut(out),
                    )?;
                }
            }
        }
        Ok(&self.0[nodes.len() - 1][..count])
    }

    /// Passes the values of these recipes to `sink`, block by block, with the position of each block.
    pub fn recipes(
        &mut self,
        shapes: &[Shape],
        recipes: &[Recipe],
        inputs: &[Vector<T>],
        shelves: &[&[Vector<T>]],
        mut sink: impl FnMut(usize, &[Vector<T>]),
    ) -> Result<()> {
        let mut start = 0;
        for block in recipes.chunk_by(|a, b| a.shape == b.shape).flat_map(|alike| alike.chunks(BLOCK)) {
            let shape = &shapes[block[0].shape as usize];
            let gather = |hole: usize, out: &mut [Vector<T>]| gather(shelves[shape.holes[hole]], block, hole, out);
            sink(start, self.run(&shape.inlined, inputs, block.len(), gather)?);
            start += block.len();
        }
        Ok(())
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn gather<T: Word>(values: &[Vector<T>], recipes: &[Recipe], hole: usize, out: &mut [Vector<T>]) {
    for (out, recipe) in out.iter_mut().zip(recipes) {
        *out = values[recipe.operands[hole] as usize];
    }
}
