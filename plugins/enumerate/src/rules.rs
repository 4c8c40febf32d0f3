//! The grammar as searches use it: aliases resolved, users' operators inlined, conditionals picked out.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use noisyn_plugin::{Grammar, Laws, Node, Price, Rule, Term, Type};

/// A rule that writes at least one node.
pub struct Production {
    /// The nonterminal that lists it.
    pub owner: usize,
    /// As the grammar writes it: programs are built from this.
    pub pattern: Term,
    /// In libraries' operators alone: values and laws come from this.
    pub inlined: Term,
    /// The nonterminal of each hole.
    pub holes: Vec<usize>,
    pub price: Price,
    /// Swapping its two holes gives the same value.
    pub symmetric: bool,
}

/// A production that chooses between two of its holes, openly or inside a user's operator.
pub struct Branch {
    pub production: usize,
    /// The Boolean that chooses, over the production's other holes.
    pub test: Term,
    /// The holes that it takes when the test holds, and when it does not.
    pub arms: [usize; 2],
}

pub struct Rules {
    pub productions: Vec<Production>,
    /// `aliases[a][b]` is the price at which nonterminal `a` stands for `b`, if it does.
    pub aliases: Vec<Vec<Option<Price>>>,
    pub branches: Vec<Branch>,
    /// The type of each nonterminal.
    pub types: Vec<Type>,
    /// Whether each nonterminal derives every constant, itself or through an alias.
    pub constants: Vec<bool>,
}

impl Rules {
    pub fn new(grammar: &Grammar) -> Self {
        let (nonterminals, sizes) = (&grammar.nonterminals, grammar.least_sizes());
        let count = nonterminals.len();
        let mut aliases: Vec<Vec<_>> =
            (0..count).map(|a| (0..count).map(|b| (a == b).then(Price::default)).collect()).collect();
        let mut productions = Vec::new();
        for (owner, nonterminal) in nonterminals.iter().enumerate() {
            for rule in nonterminal.rules.iter().filter(|rule| rule.holes.iter().all(|&hole| sizes[hole].is_some())) {
                match rule.alias() {
                    Some(other) => lower(&mut aliases[owner][other], nonterminal.price(rule)),
                    None => productions.push(Production::new(grammar, owner, rule)),
                }
            }
        }
        for via in 0..count {
            for from in 0..count {
                let Some(first) = aliases[from][via] else { continue };
                for (to, second) in aliases[via].clone().into_iter().enumerate() {
                    second.into_iter().for_each(|second| lower(&mut aliases[from][to], first + second));
                }
            }
        }
        let has_constants =
            |reach: &Vec<Option<Price>>| reach.iter().zip(nonterminals).any(|(a, n)| a.is_some() && n.constants);
        Self {
            branches: productions.iter().enumerate().filter_map(|(id, production)| production.branch(id)).collect(),
            types: nonterminals.iter().map(|nonterminal| nonterminal.ty).collect(),
            constants: aliases.iter().map(has_constants).collect(),
            productions,
            aliases,
        }
    }

    /// The productions of a nonterminal and of its aliases, each with its whole price.
    pub fn of(&self, nonterminal: usize) -> impl Iterator<Item = (usize, Price)> + '_ {
        let priced = move |(id, production): (usize, &Production)| {
            Some((id, self.aliases[nonterminal][production.owner]? + production.price))
        };
        self.productions.iter().enumerate().filter_map(priced)
    }

    /// The nonterminals that `roots` lead to through the productions that pass the test, `roots` first.
    pub fn reachable(&self, roots: &[usize], test: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), std::collections::VecDeque::from(roots.to_vec()));
        while let Some(next) = pending.pop_front() {
            if !found.contains(&next) {
                found.push(next);
                pending
                    .extend(self.of(next).filter(|&(id, _)| test(id)).flat_map(|(id, _)| &self.productions[id].holes));
            }
        }
        found
    }

    /// The nonterminals at the arms of the conditionals that a program can begin with, if there are any.
    pub fn arms(&self) -> Vec<usize> {
        let (mut arms, mut from) = (Vec::new(), vec![0]);
        while let Some(nonterminal) = from.pop() {
            for branch in &self.branches {
                let production = &self.productions[branch.production];
                for arm in branch.arms.map(|hole| production.holes[hole]) {
                    if self.aliases[nonterminal][production.owner].is_some() && !arms.contains(&arm) {
                        arms.push(arm);
                        from.push(arm);
                    }
                }
            }
        }
        arms
    }

    /// Whether there are finitely many programs, free constants aside.
    pub fn is_finite(&self) -> bool {
        self.is_finite_through(|_| true)
    }

    /// The same, for programs without a conditional.
    pub fn has_finite_arms(&self) -> bool {
        self.is_finite_through(|id| self.branches.iter().all(|branch| branch.production != id))
    }

    fn is_finite_through(&self, test: impl Fn(usize) -> bool + Copy) -> bool {
        let rules = |n: usize| self.of(n).filter(|&(id, _)| test(id));
        let holes = |n: usize| rules(n).flat_map(|(id, _)| self.productions[id].holes.clone()).collect::<Vec<_>>();
        self.reachable(&[0], test).into_iter().all(|n| !self.reachable(&holes(n), test).contains(&n))
    }
}

fn lower(least: &mut Option<Price>, price: Price) {
    let old = least.unwrap_or(price);
    *least = Some(Price { weight: old.weight.min(price.weight), bits: old.bits.min(price.bits) });
}

impl Production {
    /// A nonterminal that stands for a single term is written in place, so that naming a part costs nothing.
    fn new(grammar: &Grammar, owner: usize, rule: &Rule) -> Self {
        let (mut price, mut holes, mut fillings) = (grammar.nonterminals[owner].price(rule), Vec::new(), Vec::new());
        for (&hole, nonterminal) in rule.holes.iter().map(|hole| (hole, &grammar.nonterminals[*hole])) {
            match &nonterminal.rules[..] {
                [only] if only.holes.is_empty() && !nonterminal.constants => {
                    price = price + nonterminal.price(only);
                    fillings.push(only.pattern.clone());
                }
                _ => {
                    fillings.push(Term::hole(holes.len(), nonterminal.ty));
                    holes.push(hole);
                }
            }
        }
        let pattern = if holes.len() < rule.holes.len() { rule.pattern.fill(&fillings) } else { rule.pattern.clone() };
        let inlined = pattern.inlined();
        let symmetric = matches!(holes[..], [a, b] if a == b) && shape(&inlined, 0) == shape(&inlined, 1);
        Self { owner, pattern, inlined, holes, price, symmetric }
    }

    fn branch(&self, production: usize) -> Option<Branch> {
        let Node::Apply(op, operands) = self.inlined.root() else { return None };
        let &[test, yes, no] = operands.as_slice() else { return None };
        let hole =
            |id: u32| if let Node::Hole(number, _) = self.inlined.nodes()[id as usize] { Some(number) } else { None };
        let (test, arms) = (self.inlined.subterm(test), [hole(yes)?, hole(no)?]);
        let tested = |number| test.nodes().iter().any(|node| matches!(node, Node::Hole(n, _) if *n == number));
        let is_plain =
            arms[0] != arms[1] && (0..self.holes.len()).all(|number| tested(number) != arms.contains(&number));
        (op.laws.contains(Laws::SELECT) && is_plain).then_some(Branch { production, test, arms })
    }
}

/// A hash of a pattern that ignores the order of commutative operands, with holes 0 and 1 swapped if `swap` is 1.
fn shape(pattern: &Term, swap: usize) -> Option<u64> {
    let state = FixedState::default();
    let hash = |node: &Node, parts: &[&u64]| match node {
        Node::Hole(number, _) => state.hash_one(number ^ swap),
        Node::Apply(op, _) if op.laws.contains(Laws::COMMUTATIVE) => {
            state.hash_one((op, &op.indices, parts.iter().min(), parts.iter().max()))
        }
        Node::Apply(op, _) => state.hash_one((op, &op.indices, parts)),
        leaf => state.hash_one(leaf),
    };
    pattern.fold(hash).pop()
}
