//! Gives a formula to Z3, in the shape in which it is soonest decided.

use std::collections::BTreeSet;

use noisyn_core::{Column, Host, Node, Op, Result, Term, TermBuilder, Type, Value};
use noisyn_plugin::Registry;
use noisyn_z3::{Answer, Budget, is_quadratic, satisfy};

use super::{canonical, linear};
use crate::probes;

/// The most values that an operand is split on: each power of two, each such less one, and a few more.
const MOST_CASES: usize = 136;
/// The values that the tests may have missed.
const MOST_MISSED: usize = 8;
/// Z3's steps to show that an operand has no other values.
const LEMMA_STEPS: u32 = 2_000_000;

pub(super) struct Decider<'a> {
    pub registry: &'a Registry,
    pub types: &'a [Type],
    /// Columns of values for the inputs, and their length.
    pub tests: (&'a [Column], usize),
    pub budget: Budget,
    pub host: &'a dyn Host,
}

impl Decider<'_> {
    /// Looks for inputs that make a formula true.
    ///
    /// Two dividers or multipliers are beyond a SAT solver to compare. But in bit tricks one operand is often a single
    /// bit, such as `x & -x`. Where an operand provably has few values, its operator becomes a choice among them, and
    /// with a constant operand it is a shift or a few additions.
    pub fn decide(&self, formula: &Term) -> Result<Answer> {
        let mut builder = TermBuilder::default();
        let root = canonical(&mut builder, formula);
        let formula = builder.finish(root);
        if linear::is_refuted(&formula)? {
            return Ok(Answer::Unsat);
        }
        let mut cases = Vec::new();
        for node in formula.nodes() {
            let is_heavy = matches!(node, Node::Apply(op, _) if op.form("smtlib").is_some_and(is_quadratic));
            let mut split = None;
            for (position, &operand) in node.operands().iter().enumerate().rev().filter(|_| is_heavy) {
                if split.is_none() {
                    split = self.values_of(&formula.subterm(operand))?.map(|values| (position, values));
                }
            }
            cases.push(if split.is_some() { split.zip(self.choosers(&formula, node)?) } else { None });
        }
        let split = formula.rewrite(|builder, id, node| {
            let (Node::Apply(op, operands), Some(((position, values), [equals, ite]))) = (&node, &cases[id as usize])
            else {
                return builder.add(node);
            };
            let arms = values.iter().map(|&word| {
                let mut fixed = operands.clone();
                fixed[*position] = builder.add(Node::Literal(Value::Bits(word), op.result));
                (builder.apply(equals, &[operands[*position], fixed[*position]]), builder.apply(op, &fixed))
            });
            let arms: Vec<_> = arms.collect();
            arms[1..].iter().fold(arms[0].1, |otherwise, &(test, arm)| builder.apply(ite, &[test, arm, otherwise]))
        });
        satisfy(&split, self.types, self.budget, self.host)
    }

    /// Equality and `ite` for a node whose operands are bit-vectors of its own type.
    fn choosers(&self, formula: &Term, node: &Node) -> Result<Option<[Op; 2]>> {
        let ty = node.ty();
        if node.operands().iter().any(|&operand| formula.nodes()[operand as usize].ty() != ty) {
            return Ok(None);
        }
        let (equals, ite) =
            (self.registry.resolve("==", &[], &[ty; 2])?, self.registry.resolve("ite", &[], &[Type::Bool, ty, ty])?);
        Ok(equals.zip(ite).map(<[Op; 2]>::from))
    }

    /// All the values of a bit-vector term, if they are few: those on the tests, and then those that Z3 finds.
    fn values_of(&self, term: &Term) -> Result<Option<BTreeSet<u64>>> {
        let ty @ Type::Bits { .. } = term.ty() else { return Ok(None) };
        if let Node::Literal(Value::Bits(word), _) = term.root() {
            return Ok(Some([*word].into()));
        }
        let seen = term.evaluate(&probes::slices(self.tests.0), self.tests.1)?;
        let mut values: BTreeSet<u64> = seen.as_slice().words().iter().copied().collect();
        let (differs, and) =
            (self.registry.resolve("!=", &[], &[ty; 2])?, self.registry.resolve("&&", &[], &[Type::Bool; 2])?);
        let Some((differs, and)) = differs.zip(and).filter(|_| values.len() <= MOST_CASES) else { return Ok(None) };
        for _ in 0..=MOST_MISSED {
            let unlike =
                values.iter().map(|&word| Term::apply(&differs, [term, &Term::literal(Value::Bits(word), ty)]));
            let Some(is_new) = unlike.reduce(|all, next| Term::apply(&and, [&all, &next])) else { break };
            match satisfy(&is_new, self.types, Budget { steps: Some(LEMMA_STEPS), ..self.budget }, self.host)? {
                Answer::Unsat => return Ok(Some(values)),
                Answer::Sat(inputs) => values.extend(term.call(&inputs)?.as_word()),
                Answer::Unknown | Answer::OutOfMemory => break,
            }
        }
        Ok(None)
    }
}
