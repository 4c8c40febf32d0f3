//! Typed tree grammars: the space of programs.

use std::ops::Add;

use smallvec::{SmallVec, smallvec};

use crate::{Node, NodeId, Result, Term, Type, bail, description};

/// One alternative of a nonterminal.
#[derive(Clone, Debug)]
pub struct Rule {
    /// What the rule writes. Its holes are numbered from 0, and each stands once.
    pub pattern: Term,
    /// The nonterminal that fills each hole.
    pub holes: Vec<usize>,
    /// What it adds to a program's weight; it also scales the rule's bits. Not negative, and 1 by default.
    pub weight: f64,
}

impl Rule {
    /// A rule of weight 1.
    pub fn new(pattern: Term, holes: impl Into<Vec<usize>>) -> Self {
        Self { pattern, holes: holes.into(), weight: 1.0 }
    }

    /// The nonterminal that this rule merely renames, as `Start := Word` does.
    pub fn alias(&self) -> Option<usize> {
        matches!(self.pattern.root(), Node::Hole(..)).then(|| self.holes[0])
    }
}

/// A named set of terms of one type.
#[derive(Clone, Debug)]
pub struct Nonterminal {
    /// Its name in the spec.
    pub name: String,
    /// The type of its terms.
    pub ty: Type,
    /// Its alternatives.
    pub rules: Vec<Rule>,
    /// Whether it also derives every constant of its type, at weight 0. A spec's `constant` is a hole for a
    /// nonterminal that has this and no rules.
    pub constants: bool,
}

impl Nonterminal {
    /// A nonterminal with these rules.
    pub fn new(name: impl Into<String>, ty: Type, rules: Vec<Rule>) -> Self {
        Self { name: name.into(), ty, rules, constants: false }
    }

    /// The nonterminal of all constants of a type.
    pub fn constant(ty: Type) -> Self {
        Self { name: "constant".into(), ty, rules: Vec::new(), constants: true }
    }

    /// What it costs to choose one of its rules.
    pub fn price(&self, rule: &Rule) -> Price {
        Price { weight: rule.weight, bits: rule.weight * self.choice_bits() }
    }

    /// What it costs to choose this constant.
    pub fn constant_price(&self, value: &crate::Value) -> Price {
        Price { weight: 0.0, bits: self.choice_bits() + description::literal_bits(value, self.ty) }
    }

    fn choice_bits(&self) -> f64 {
        ((self.rules.len() + usize::from(self.constants)) as f64).log2()
    }
}

/// The totals of a derivation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    /// The sum of its rules' weights.
    pub weight: f64,
    /// The bits that it takes to write down.
    pub bits: f64,
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, bits: self.bits + other.bits }
    }
}

/// The programs that a synthesizer may write. They derive from the first nonterminal.
#[derive(Clone, Debug)]
pub struct Grammar {
    /// The name and type of each input.
    pub inputs: Vec<(String, Type)>,
    /// The nonterminals, the start first.
    pub nonterminals: Vec<Nonterminal>,
    /// The most nodes that a program may have.
    pub max_nodes: Option<usize>,
}

impl Grammar {
    /// The type of a program's value.
    pub fn output(&self) -> Type {
        self.nonterminals[0].ty
    }

    /// A term in infix, with this grammar's input names.
    pub fn show(&self, term: &Term) -> String {
        term.infix(&self.inputs.iter().map(|(name, _)| name).collect::<Vec<_>>())
    }

    /// Checks that holes, inputs and rules have the types that they claim.
    pub fn check(&self) -> Result<()> {
        if self.nonterminals.is_empty() {
            bail!("the grammar has no nonterminal");
        }
        for nonterminal in &self.nonterminals {
            for rule in &nonterminal.rules {
                let fits = |node: &Node| match node {
                    Node::Input(position, ty) => self.inputs.get(*position).is_some_and(|input| input.1 == *ty),
                    Node::Hole(number, ty) => {
                        rule.holes.get(*number).and_then(|&id| self.nonterminals.get(id)).is_some_and(|n| n.ty == *ty)
                    }
                    _ => true,
                };
                let holes = rule.pattern.total(|node| matches!(node, Node::Hole(..)));
                let typed = rule.pattern.ty() == nonterminal.ty && rule.pattern.nodes().iter().all(fits);
                if !typed || holes != rule.holes.len() || !(0.0..f64::INFINITY).contains(&rule.weight) {
                    bail!("the rule `{}` of `{}` is malformed", self.show(&rule.pattern), nonterminal.name);
                }
            }
        }
        Ok(())
    }

    /// The fewest nodes of a term of each nonterminal, or `None` for one that derives nothing.
    pub fn least_sizes(&self) -> Vec<Option<usize>> {
        let mut sizes: Vec<_> = self.nonterminals.iter().map(|n| n.constants.then_some(1)).collect();
        loop {
            let before = sizes.clone();
            for (id, nonterminal) in self.nonterminals.iter().enumerate() {
                let size = |rule: &Rule| {
                    rule.holes.iter().try_fold(rule.pattern.size(), |sum, &hole| Some(sum.saturating_add(sizes[hole]?)))
                };
                sizes[id] = nonterminal.rules.iter().filter_map(size).chain(sizes[id]).min();
            }
            if sizes == before {
                return sizes;
            }
        }
    }

    /// The least weight and the fewest bits of any derivation of a program, or `None` if it is outside the grammar.
    pub fn derive(&self, program: &Term) -> Option<Price> {
        let fits = self.max_nodes.is_none_or(|most| program.size() <= most);
        self.derivations(program).pop().filter(|_| fits)?[0]
    }

    /// For each node of a term and each nonterminal, the least price at which the one derives the other.
    pub fn derivations(&self, term: &Term) -> Vec<SmallVec<[Option<Price>; 4]>> {
        let mut table: Vec<SmallVec<[Option<Price>; 4]>> = Vec::with_capacity(term.nodes().len());
        let has_aliases = self.nonterminals.iter().flat_map(|n| &n.rules).any(|rule| rule.alias().is_some());
        for (id, node) in term.nodes().iter().enumerate() {
            table.push(smallvec![None; self.nonterminals.len()]);
            for pass in 0.. {
                let mut improved = false;
                for (which, nonterminal) in self.nonterminals.iter().enumerate().filter(|(_, n)| n.ty == node.ty()) {
                    let free = match node {
                        Node::Literal(value, _) if nonterminal.constants => Some(nonterminal.constant_price(value)),
                        _ => None,
                    };
                    let by_rule =
                        nonterminal.rules.iter().filter(|rule| pass == 0 || rule.alias().is_some()).filter_map(
                            |rule| {
                                let root = rule.pattern.nodes().len() as NodeId - 1;
                                Some(matched(rule, root, term, id as NodeId, &table)? + nonterminal.price(rule))
                            },
                        );
                    let least = by_rule
                        .chain(free)
                        .chain(table[id][which])
                        .reduce(|a, b| Price { weight: a.weight.min(b.weight), bits: a.bits.min(b.bits) });
                    improved |= std::mem::replace(&mut table[id][which], least) != least;
                }
                if !improved || !has_aliases {
                    break;
                }
            }
        }
        table
    }
}

/// The price of what fills the holes, if the rule's pattern at `part` matches the term at `node`.
fn matched(
    rule: &Rule,
    part: NodeId,
    term: &Term,
    node: NodeId,
    table: &[SmallVec<[Option<Price>; 4]>],
) -> Option<Price> {
    match (&rule.pattern.nodes()[part as usize], &term.nodes()[node as usize]) {
        (Node::Hole(number, _), _) => table[node as usize][rule.holes[*number]],
        (Node::Apply(wanted, parts), Node::Apply(op, operands)) => {
            let mut pairs = parts.iter().zip(operands);
            let sum = |sum, (&part, &operand)| Some(sum + matched(rule, part, term, operand, table)?);
            (wanted == op).then(|| pairs.try_fold(Price::default(), sum))?
        }
        (leaf, node) => (leaf == node).then(Price::default),
    }
}
