//! Derivations of a grammar, and the mutations that keep them inside it.

use std::ops::Range;
use std::sync::Arc;

use noisyn_plugin::{Examples, Grammar, Node, NodeId, Term, TermBuilder, Type, Value};
use rand::RngExt;

use crate::{Random, constants, pick};

/// One step of a derivation.
#[derive(Clone)]
pub(crate) struct Gene {
    nonterminal: usize,
    choice: Choice,
}

#[derive(Clone)]
enum Choice {
    Rule(usize),
    Constant(Value),
}

/// A leftmost derivation, so each subterm is a contiguous run of genes.
pub(crate) type Genome = Vec<Gene>;

/// The derivations of one grammar.
pub(crate) struct Space {
    grammar: Arc<Grammar>,
    /// The fewest genes that each nonterminal needs, or `usize::MAX` if it derives nothing.
    least: Vec<usize>,
}

impl Space {
    pub fn new(grammar: Arc<Grammar>) -> Self {
        let least = grammar.nonterminals.iter().map(|n| if n.constants { 1 } else { usize::MAX }).collect();
        let mut space = Self { grammar, least };
        for _ in 0..space.least.len() {
            for (id, nonterminal) in space.grammar.nonterminals.iter().enumerate() {
                let needs = nonterminal.rules.iter().map(|rule| space.need(&rule.holes));
                space.least[id] = needs.fold(space.least[id], usize::min);
            }
        }
        space
    }

    /// The genes of the smallest program, or `usize::MAX` if there is none.
    pub fn least(&self) -> usize {
        self.least[0]
    }

    /// The fewest genes for a rule with these holes.
    fn need(&self, holes: &[usize]) -> usize {
        holes.iter().fold(1, |sum, &hole| sum.saturating_add(self.least[hole]))
    }

    fn holes(&self, gene: &Gene) -> &[usize] {
        match gene.choice {
            Choice::Rule(rule) => &self.grammar.nonterminals[gene.nonterminal].rules[rule].holes,
            Choice::Constant(_) => &[],
        }
    }

    fn ty(&self, gene: &Gene) -> Type {
        self.grammar.nonterminals[gene.nonterminal].ty
    }

    /// The genes of the subterm that starts at `start`.
    fn span(&self, genes: &[Gene], start: usize) -> Range<usize> {
        let (mut end, mut open) = (start, 1);
        while open > 0 {
            open = open - 1 + self.holes(&genes[end]).len();
            end += 1;
        }
        start..end
    }

    pub fn term(&self, genome: &[Gene]) -> Term {
        let (mut builder, mut stack) = (TermBuilder::default(), Vec::<NodeId>::new());
        for gene in genome.iter().rev() {
            let node = match &gene.choice {
                Choice::Constant(value) => builder.add(Node::Literal(value.clone(), self.ty(gene))),
                Choice::Rule(rule) => {
                    let rule = &self.grammar.nonterminals[gene.nonterminal].rules[*rule];
                    let fillings: Vec<_> = stack.drain(stack.len() - rule.holes.len()..).rev().collect();
                    builder.fill(&rule.pattern, &fillings)
                }
            };
            stack.push(node);
        }
        builder.finish(stack[0])
    }
}

/// Makes new derivations, from one stream of random numbers.
pub(crate) struct Breeder<'a> {
    pub space: &'a Space,
    pub examples: Option<&'a Examples>,
    pub random: Random,
}

impl Breeder<'_> {
    /// A small random program.
    pub fn founder(&mut self) -> Genome {
        let spare = self.random.random_range(0..8);
        let genome = self.grow(0, spare);
        self.fit_constant(genome)
    }

    /// A program near `parent`, which may take a part from `mate`.
    pub fn child(&mut self, parent: &Genome, mate: &Genome) -> Genome {
        let mut genome = parent.clone();
        loop {
            self.mutate(&mut genome, mate);
            if self.random.random_ratio(2, 3) {
                return self.fit_constant(genome);
            }
        }
    }

    fn mutate(&mut self, genome: &mut Genome, mate: &Genome) {
        if self.random.random_ratio(1, 3)
            && let Some((at, value, ty)) = self.any_constant(genome)
        {
            genome[at].choice = Choice::Constant(constants::nudge(&value, ty, self.examples, &mut self.random));
            return;
        }
        let span = self.space.span(genome, self.random.random_range(0..genome.len()));
        let old = &genome[span.clone()];
        let (nonterminal, spare) = (old[0].nonterminal, self.random.random_range(0..5));
        let new = match self.random.random_range(0..12) {
            0..=1 => self.swap_rule(old),
            2..=4 => self.hoist(old),
            5..=8 => {
                let frame = self.grow(nonterminal, spare.max(2));
                self.graft(frame, old)
            }
            9 => self.part(mate, nonterminal).and_then(|frame| self.graft(frame, old)),
            10 => self.part(mate, nonterminal),
            _ => None,
        };
        let new = new.unwrap_or_else(|| self.grow(nonterminal, spare));
        genome.splice(span, new);
    }

    /// A random derivation with at most `spare` genes more than the smallest, and mostly about that many.
    fn grow(&mut self, start: usize, mut spare: usize) -> Genome {
        let (space, mut genome, mut pending) = (self.space, Vec::new(), vec![start]);
        while let Some(id) = pending.pop() {
            let nonterminal = &space.grammar.nonterminals[id];
            let extra = |rule: Option<usize>| {
                rule.map_or(1, |rule| space.need(&nonterminal.rules[rule].holes)) - space.least[id]
            };
            let choices = (0..nonterminal.rules.len()).map(Some).chain(nonterminal.constants.then_some(None));
            let rule = pick(choices.filter(|&rule| extra(rule) <= spare), &mut self.random).flatten();
            spare -= extra(rule);
            let constant = || Choice::Constant(constants::fresh(nonterminal.ty, self.examples, &mut self.random));
            let gene = Gene { nonterminal: id, choice: rule.map_or_else(constant, Choice::Rule) };
            pending.extend(space.holes(&gene).iter().rev());
            genome.push(gene);
        }
        genome
    }

    /// Replaces the top rule by another that has the same holes.
    fn swap_rule(&mut self, old: &[Gene]) -> Option<Genome> {
        let (rules, holes) = (&self.space.grammar.nonterminals[old[0].nonterminal].rules, self.space.holes(&old[0]));
        let rule = pick((0..rules.len()).filter(|&rule| rules[rule].holes == holes), &mut self.random)?;
        let mut new = old.to_vec();
        new[0].choice = Choice::Rule(rule);
        Some(new)
    }

    /// Deletes the top of a subterm, and mostly little of it.
    fn hoist(&mut self, old: &[Gene]) -> Option<Genome> {
        let reach = [1, 1, 2, 3, old.len()][self.random.random_range(0..5)];
        let inner = (1..old.len()).filter(|&at| old[at].nonterminal == old[0].nonterminal).take(reach);
        Some(old[self.space.span(old, pick(inner, &mut self.random)?)].to_vec())
    }

    /// Inserts the top of `frame` above a subterm.
    fn graft(&mut self, mut frame: Genome, old: &[Gene]) -> Option<Genome> {
        let places = (1..frame.len()).filter(|&at| frame[at].nonterminal == old[0].nonterminal).take(4);
        let span = self.space.span(&frame, pick(places, &mut self.random)?);
        frame.splice(span, old.iter().cloned());
        Some(frame)
    }

    /// A random subterm of this nonterminal.
    fn part(&mut self, genome: &[Gene], nonterminal: usize) -> Option<Genome> {
        let start = pick((0..genome.len()).filter(|&at| genome[at].nonterminal == nonterminal), &mut self.random)?;
        Some(genome[self.space.span(genome, start)].to_vec())
    }

    fn any_constant(&mut self, genome: &[Gene]) -> Option<(usize, Value, Type)> {
        let constants = genome.iter().enumerate().filter_map(|(at, gene)| match &gene.choice {
            Choice::Constant(value) => Some((at, value.clone(), self.space.ty(gene))),
            Choice::Rule(_) => None,
        });
        pick(constants, &mut self.random)
    }

    /// Half of the time, moves one constant towards getting one random example right. A loss that only tells right
    /// from wrong gives blind mutation no slope to follow.
    fn fit_constant(&mut self, mut genome: Genome) -> Genome {
        if let Some(examples) = self.examples.filter(|examples| !examples.is_empty() && self.random.random())
            && let Some((at, value, ty)) = self.any_constant(&genome)
        {
            let row = examples.gather(&[self.random.random_range(0..examples.len() as u32)]);
            let output = |constant: &Value| {
                genome[at].choice = Choice::Constant(constant.clone());
                Some(row.predict(&self.space.term(&genome)).ok()?.as_slice().value(0, row.ty))
            };
            let wanted = row.outputs.as_slice().value(0, row.ty);
            let fitted = constants::fit(&value, ty, (&wanted, row.ty), output, &mut self.random);
            genome[at].choice = Choice::Constant(fitted.filter(|value| *value != Value::Undefined).unwrap_or(value));
        }
        genome
    }
}
