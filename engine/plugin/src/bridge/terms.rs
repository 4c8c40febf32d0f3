//! Terms and operators across the ABI.

use std::ptr::null;

use indexmap::IndexSet;
use noisyn_core::{
    Column, Error, Grammar, Laws, Node, Op, Operator, Result, Semantics, Slice, Term, TermBuilder, bail,
};

use super::call::{Arena, read_text};
use super::data::{append, lend_column, lend_pairs, lend_type, read_pairs, read_type, read_types};
use super::kernel;
use crate::abi::{self, Array};

/// The operators of a grammar, in the order by which both sides refer to them.
#[derive(Clone, Default)]
pub struct Operators(IndexSet<Op>);

impl Operators {
    pub fn of(grammar: &Grammar) -> Self {
        let mut operators = Self::default();
        grammar.nonterminals.iter().flat_map(|n| &n.rules).for_each(|rule| operators.collect(&rule.pattern));
        operators
    }

    fn collect(&mut self, term: &Term) {
        for node in term.nodes() {
            if let Node::Apply(op, _) = node
                && !self.0.contains(op)
            {
                if let Semantics::Body(body) = &op.semantics {
                    self.collect(body);
                }
                self.0.insert(op.clone());
            }
        }
    }

    pub fn lend(&self, arena: &Arena) -> Result<Array<abi::Operator>> {
        // Code is exported by the host, so a search is spared the copying of all forms but SMT-LIB's.
        arena.try_array(self.0.iter().map(|op| {
            let smtlib = op.forms.iter().position(|(target, _)| target == "smtlib");
            self.lend_with_forms(op, smtlib.map_or(&[], |at| &op.forms[at..=at]), arena)
        }))
    }

    pub fn read(raw: &Array<abi::Operator>) -> Result<Self> {
        let mut operators = Self::default();
        for operator in raw.read() {
            let op = operators.read_operator(operator)?.into();
            operators.0.insert(op);
        }
        Ok(operators)
    }

    pub fn lend_operator(&self, operator: &Operator, arena: &Arena) -> Result<abi::Operator> {
        self.lend_with_forms(operator, &operator.forms, arena)
    }

    fn lend_with_forms(&self, operator: &Operator, forms: &[(String, String)], arena: &Arena) -> Result<abi::Operator> {
        Ok(abi::Operator {
            name: arena.text(&operator.name),
            symbol: operator.symbol.as_ref().map_or(null(), |symbol| arena.text(symbol)),
            indices: Array::of(&operator.indices),
            operands: arena.array(operator.operands.iter().map(|ty| lend_type(*ty))),
            result: lend_type(operator.result),
            laws: operator.laws.bits(),
            forms: lend_pairs(forms, arena),
            kernel: kernel::lend(operator, arena),
            body: match &operator.semantics {
                Semantics::Body(body) => self.lend_term(body, arena)?,
                _ => abi::Term { nodes: Array::of(&[]) },
            },
        })
    }

    pub fn read_operator(&self, raw: &abi::Operator) -> Result<Operator> {
        let result = read_type(&raw.result)?;
        Ok(Operator {
            name: read_text(raw.name),
            symbol: (!raw.symbol.is_null()).then(|| read_text(raw.symbol)),
            indices: raw.indices.read().to_vec(),
            operands: read_types(&raw.operands)?,
            result,
            laws: Laws::from_bits_retain(raw.laws),
            forms: read_pairs(&raw.forms),
            semantics: match kernel::read(&raw.kernel, result) {
                Some(kernel) => Semantics::Kernel(kernel),
                None if raw.body.nodes.count > 0 => Semantics::Body(self.read_term(&raw.body)?),
                None => Semantics::Opaque,
            },
        })
    }

    /// Whether the grammar has every operator of the term.
    pub fn cover(&self, term: &Term) -> bool {
        term.nodes().iter().all(|node| !matches!(node, Node::Apply(op, _) if !self.0.contains(op)))
    }

    /// The result borrows from `term` as well as from `arena`.
    pub fn lend_term(&self, term: &Term, arena: &Arena) -> Result<abi::Term> {
        let lend = |node: &Node| {
            let mut value = lend_column(Slice::Words(&[]));
            let (kind, index) = match node {
                Node::Input(position, _) => (abi::NOISYN_INPUT, *position),
                Node::Hole(number, _) => (abi::NOISYN_HOLE, *number),
                Node::Literal(literal, ty) => {
                    let column = Column::from_values(*ty, [literal]);
                    value = lend_column(column.as_slice());
                    arena.keep(column);
                    (abi::NOISYN_LITERAL, 0)
                }
                Node::Apply(op, _) => match self.0.get_index_of(op) {
                    Some(index) => (abi::NOISYN_APPLY, index),
                    None => bail!("the program `{term}` is outside the grammar, which has no `{}`", op.name),
                },
            };
            Ok(abi::Node { kind, ty: lend_type(node.ty()), index, operands: Array::of(node.operands()), value })
        };
        Ok(abi::Term { nodes: arena.try_array(term.nodes().iter().map(lend))? })
    }

    pub fn lend_terms(&self, terms: &[Term], arena: &Arena) -> Result<Array<abi::Term>> {
        arena.try_array(terms.iter().map(|term| self.lend_term(term, arena)))
    }

    pub fn read_term(&self, raw: &abi::Term) -> Result<Term> {
        let (mut builder, mut ids) = (TermBuilder::default(), Vec::new());
        for (position, node) in raw.nodes.read().iter().enumerate() {
            let malformed = |why: &str| Error::new(format!("node {position} of a program {why}"));
            let node = match node.kind {
                abi::NOISYN_INPUT => Node::Input(node.index, read_type(&node.ty)?),
                abi::NOISYN_HOLE => Node::Hole(node.index, read_type(&node.ty)?),
                abi::NOISYN_LITERAL => {
                    let ty = read_type(&node.ty)?;
                    let mut column = Column::new(ty);
                    append(&node.value, &mut column)?;
                    let value = (column.len() == 1).then(|| column.as_slice().value(0, ty));
                    Node::Literal(value.ok_or_else(|| malformed("is a literal without exactly one value"))?, ty)
                }
                abi::NOISYN_APPLY => {
                    let op = self
                        .0
                        .get_index(node.index)
                        .ok_or_else(|| malformed("applies an operator outside the grammar"))?;
                    let operands = node.operands.read().iter().map(|&operand| ids.get(operand as usize).copied());
                    let node = Node::Apply(
                        op.clone(),
                        operands.collect::<Option<_>>().ok_or_else(|| malformed("reads a later node"))?,
                    );
                    if !node.operands().iter().map(|&id| builder.node(id).ty()).eq(op.operands.iter().copied()) {
                        return Err(malformed(&format!("gives `{}` operands of the wrong number or type", op.name)));
                    }
                    node
                }
                _ => return Err(malformed("is of an unknown kind")),
            };
            ids.push(builder.add(node));
        }
        ids.last().map(|&root| builder.finish(root)).ok_or_else(|| Error::new("a program has no nodes"))
    }

    pub fn read_terms(&self, raw: &Array<abi::Term>) -> Result<Vec<Term>> {
        raw.read().iter().map(|term| self.read_term(term)).collect()
    }
}
