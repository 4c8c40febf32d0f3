//! Where a program would only guess. A comparison with a missing input is false, which would quietly choose a branch.

use noisyn_core::{Column, Laws, Node, NodeId, Op, Operator, Slice, Term, TermBuilder, Type, Value, kernel};

use super::Program;
use super::predict::is_defined;
use crate::notation::Notation;

/// A Boolean node, or `None` for one that is never true.
type Truth = Option<NodeId>;

#[derive(Clone, Copy, Default)]
struct Doubts {
    /// Whether a node's value rests on a missing input.
    rests: Truth,
    /// Whether it does so and may yet be defined.
    guesses: Truth,
}

impl Program {
    /// A term that is true on the rows where the program guesses, unless there can be none.
    pub(crate) fn guesses(&self) -> Option<Term> {
        let may_be_missing = |input: usize| match self.inputs[input].ty {
            Type::Text => matches!(self.inputs[input].notation, Notation::Categories(_)),
            other => other.width().is_none(),
        };
        let (term, mut logic) = (self.term.inlined(), Logic::default());
        let mut folded = term.fold(|node, operands: &[&(NodeId, Doubts)]| {
            let id = match node {
                Node::Apply(op, _) => logic.0.apply(op, &Vec::from_iter(operands.iter().map(|operand| operand.0))),
                leaf => logic.0.add(leaf.clone()),
            };
            let mut over_operands = |of: fn(&Doubts) -> Truth| match (node, operands) {
                (Node::Apply(op, _), [(test, asked), (_, a), (_, b)]) if op.laws.contains(Laws::SELECT) => {
                    let chosen = logic.choose(*test, of(a), of(b));
                    logic.or(asked.rests, chosen)
                }
                _ => operands.iter().fold(None, |any, (_, doubts)| logic.or(any, of(doubts))),
            };
            let doubts = match node {
                Node::Input(at, ty) if may_be_missing(*at) => Doubts { rests: logic.missing(id, *ty), guesses: None },
                Node::Apply(op, _) if !op.laws.contains(Laws::RECOVERS) => {
                    let rests = over_operands(|doubts| doubts.rests);
                    // Booleans and bit-vectors have no undefined value to hand on.
                    let is_word = op.result.width().is_some();
                    Doubts { rests, guesses: if is_word { rests } else { over_operands(|doubts| doubts.guesses) } }
                }
                _ => Doubts::default(),
            };
            (id, doubts)
        });
        Some(logic.0.finish(folded.pop()?.1.guesses?))
    }
}

/// Builds Boolean terms from operators of its own, so that it needs no engine.
#[derive(Default)]
struct Logic(TermBuilder);

impl Logic {
    fn missing(&mut self, input: NodeId, ty: Type) -> Truth {
        let kernel = move |operands: &[Slice], out: &mut Column| {
            out.words_mut().extend((0..operands[0].len()).map(|row| u64::from(!is_defined(operands[0], row, ty))));
        };
        let forms = ["{0?} is None", "{0?} == null", "{0?} IS NULL"];
        Some(self.0.apply(&exportable(Operator::new("is missing", &[ty], Type::Bool, kernel), forms), &[input]))
    }

    fn or(&mut self, a: Truth, b: Truth) -> Truth {
        let Some((a, b)) = a.zip(b).filter(|(a, b)| a != b) else { return a.or(b) };
        let or = Operator::new("either of", &[Type::Bool; 2], Type::Bool, kernel!(|a: bool, b: bool| a || b));
        Some(self.0.apply(&exportable(or, ["{0} or {1}", "{0} || {1}", "{0} OR {1}"]), &[a, b]))
    }

    fn choose(&mut self, test: NodeId, a: Truth, b: Truth) -> Truth {
        if a == b {
            return a;
        }
        let [a, b] = [a, b].map(|arm| arm.unwrap_or_else(|| self.0.add(Node::Literal(Value::Bool(false), Type::Bool))));
        let kernel = kernel!(|test: bool, a: bool, b: bool| if test { a } else { b });
        let forms = ["{1} if {0} else {2}", "{0} ? {1} : {2}", "CASE WHEN {0} THEN {1} ELSE {2} END"];
        Some(
            self.0.apply(
                &exportable(Operator::new("one of", &[Type::Bool; 3], Type::Bool, kernel), forms),
                &[test, a, b],
            ),
        )
    }
}

/// An operator with forms for Python, JavaScript and SQL: the targets that have an undefined value.
pub(crate) fn exportable(operator: Operator, forms: [&str; 3]) -> Op {
    let forms = ["python", "javascript", "sql"].into_iter().zip(forms).map(|(key, form)| (key.into(), form.into()));
    Operator { forms: forms.collect(), ..operator }.into()
}
