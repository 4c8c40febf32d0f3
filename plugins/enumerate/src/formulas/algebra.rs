//! The grammar's operators on the output's type, told apart by what they do.

use noisyn_plugin::{Column, Examples, Grammar, Node, Op, Result, Term, Type, Value};

use crate::literals::{floats, from_float};
use crate::rules::{Production, Rules};
use crate::sketches;

/// The numbers that one rule makes from columns of other types.
const MOST_MEASURES: usize = 64;

/// The operators that a formula can be written with.
pub struct Algebra {
    pub ty: Type,
    pub add: Option<Op>,
    pub subtract: Option<Op>,
    pub multiply: Op,
    pub divide: Option<Op>,
    /// Every operator of the grammar.
    pub operators: Vec<Op>,
    /// The columns, as numbers of the output's type, and what one rule makes of others, such as the days between dates.
    pub inputs: Vec<Term>,
}

impl Algebra {
    /// `None` unless the grammar can multiply numbers of its output's type.
    pub fn new(grammar: &Grammar, rules: &Rules) -> Option<Self> {
        let (ty, mut operators, mut leaves) = (grammar.output(), Vec::new(), Vec::new());
        for node in grammar.nonterminals.iter().flat_map(|n| &n.rules).flat_map(|rule| rule.pattern.nodes()) {
            match node {
                Node::Apply(op, _) if !operators.contains(op) => operators.push(op.clone()),
                Node::Input(position, ty) => leaves.push((*position, *ty)),
                _ => {}
            }
        }
        leaves.sort_unstable();
        leaves.dedup();
        let converted = |(position, from): (usize, Type)| {
            let input = Term::input(position, from);
            let keeps = |op: &&Op| op.operands == [from] && op.result == ty && acts_as(op, &[&[12.0]], |a| a[0]);
            if from == ty { Some(input) } else { Some(Term::apply(operators.iter().find(keeps)?, [&input])) }
        };
        let mut inputs: Vec<_> = leaves.into_iter().filter_map(converted).collect();
        let measures = |rule: &&Production| {
            let is_other = |&hole: &usize| matches!(rules.types[hole], Type::Date | Type::Text | Type::List);
            rule.pattern.ty() == ty && !rule.holes.is_empty() && rule.holes.iter().all(is_other)
        };
        for rule in rules.productions.iter().filter(measures) {
            let closed = sketches::of_production(rules, rule, 0, MOST_MEASURES).into_iter();
            inputs.extend(closed.filter(|sketch| sketch.constants.is_empty()).map(|sketch| sketch.term));
        }
        let find = |meaning: fn(&[f64]) -> f64| {
            let pairs: &[&[f64]] = &[&[12.0, 3.0], &[-7.0, 2.0], &[5.0, -4.0]];
            operators
                .iter()
                .find(|op| op.operands == [ty, ty] && op.result == ty && acts_as(op, pairs, meaning))
                .cloned()
        };
        Some(Self {
            ty,
            add: find(|a| a[0] + a[1]),
            subtract: find(|a| a[0] - a[1]),
            multiply: find(|a| a[0] * a[1])?,
            divide: find(|a| a[0] / a[1]),
            inputs,
            operators,
        })
    }

    /// The operators from so many numbers to one, other than the four of arithmetic.
    pub fn functions(&self, arity: usize) -> impl Iterator<Item = &Op> {
        let is_arithmetic = |op: &Op| self.arithmetic().any(|known| known == op);
        let fits = move |op: &Op| op.result == self.ty && op.operands.len() == arity;
        self.operators
            .iter()
            .filter(move |op| fits(op) && op.operands.iter().all(|ty| *ty == self.ty) && !is_arithmetic(op))
    }

    pub fn arithmetic(&self) -> impl Iterator<Item = &Op> {
        self.add.iter().chain(&self.subtract).chain([&self.multiply]).chain(&self.divide)
    }

    pub fn literal(&self, number: f64) -> Option<Term> {
        literal(number, self.ty)
    }
}

/// The literal of this type that reads as `number`, if there is one.
pub fn literal(number: f64, ty: Type) -> Option<Term> {
    Some(Term::literal(from_float(number + 0.0, ty)?, ty))
}

/// A term's values on the examples.
pub fn values(term: &Term, examples: &Examples) -> Result<Vec<f64>> {
    Ok(floats(examples.predict(term)?.as_slice(), term.ty()))
}

/// The values of a term whose one hole, of its own type, takes each of `points`.
pub fn at_points(function: &Term, points: &[f64]) -> Result<Vec<f64>> {
    let ty = function.ty();
    let points: Vec<_> = points.iter().map(|&point| from_float(point, ty).unwrap_or(Value::Undefined)).collect();
    let mut out = Column::new(ty);
    function.evaluate_into(&[], &[Column::from_values(ty, &points).as_slice()], points.len(), &mut out)?;
    Ok(floats(out.as_slice(), ty))
}

fn acts_as(op: &Op, probes: &[&[f64]], meaning: fn(&[f64]) -> f64) -> bool {
    let result = |probe: &[f64]| {
        let operands: Vec<_> = probe.iter().zip(&op.operands).map(|(x, ty)| literal(*x, *ty)).collect::<Option<_>>()?;
        Term::apply(op, &operands).call(&[]).ok()?.to_f64(op.result)
    };
    probes.iter().all(|probe| result(probe) == Some(meaning(probe)))
}
