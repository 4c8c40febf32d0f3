//! Terms: programs, grammar patterns and operator bodies.

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::{Op, Semantics, Type, Value};

/// A node's position in its term or builder.
pub type NodeId = u32;

/// One node of a [`Term`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The input at this position.
    Input(usize, Type),
    /// A gap: a rule's nonterminal, or an operand in an operator's body.
    Hole(usize, Type),
    /// A constant.
    Literal(Value, Type),
    /// An operator applied to earlier nodes.
    Apply(Op, SmallVec<[NodeId; 4]>),
}

impl Node {
    /// The type of the node's value.
    pub fn ty(&self) -> Type {
        match self {
            Self::Input(_, ty) | Self::Hole(_, ty) | Self::Literal(_, ty) => *ty,
            Self::Apply(op, _) => op.result,
        }
    }

    /// The nodes that it reads.
    pub fn operands(&self) -> &[NodeId] {
        if let Self::Apply(_, operands) = self { operands } else { &[] }
    }
}

/// An expression in which each distinct subterm stands once, operands first and the root last.
///
/// The order is canonical, so terms that read alike are equal. Nothing here recurses or unfolds sharing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term(Vec<Node>);

impl Term {
    /// The input at this position.
    pub fn input(position: usize, ty: Type) -> Self {
        Self(vec![Node::Input(position, ty)])
    }

    /// The hole with this number.
    pub fn hole(number: usize, ty: Type) -> Self {
        Self(vec![Node::Hole(number, ty)])
    }

    /// A constant, which must have type `ty`.
    pub fn literal(value: Value, ty: Type) -> Self {
        Self(vec![Node::Literal(value, ty)])
    }

    /// An operator applied to terms, which must have its operand types. To build much, use a [`TermBuilder`].
    pub fn apply<'a>(op: &Op, operands: impl IntoIterator<Item = &'a Term>) -> Self {
        let mut builder = TermBuilder::default();
        let operands: SmallVec<[_; 4]> = operands.into_iter().map(|term| builder.term(term)).collect();
        let root = builder.apply(op, &operands);
        builder.finish(root)
    }

    /// The distinct subterms.
    pub fn nodes(&self) -> &[Node] {
        &self.0
    }

    /// The last node.
    pub fn root(&self) -> &Node {
        &self.0[self.0.len() - 1]
    }

    /// The type of the term's value.
    pub fn ty(&self) -> Type {
        self.root().ty()
    }

    /// The positions of the inputs that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|node| if let Node::Input(position, _) = node { Some(*position) } else { None })
    }

    /// Whether it reads the input at this position.
    pub fn reads(&self, position: usize) -> bool {
        self.inputs().any(|input| input == position)
    }

    /// Whether it reads any input.
    pub fn has_inputs(&self) -> bool {
        self.inputs().next().is_some()
    }

    /// The subterm at a node.
    pub fn subterm(&self, node: NodeId) -> Self {
        reachable(|id| &self.0[id], self.0.len(), node)
    }

    /// Computes a value for each node from the values of its operands, and returns them all.
    pub fn fold<T>(&self, mut visit: impl FnMut(&Node, &[&T]) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            let value =
                visit(node, &node.operands().iter().map(|&id| &values[id as usize]).collect::<SmallVec<[_; 4]>>());
            values.push(value);
        }
        values
    }

    /// Adds up `count` over the nodes of the term written out as a tree.
    pub(crate) fn total(&self, count: impl Fn(&Node) -> bool) -> usize {
        let sum =
            |node: &Node, parts: &[&usize]| parts.iter().fold(count(node).into(), |a: usize, b| a.saturating_add(**b));
        self.fold(sum).pop().unwrap_or(0)
    }

    /// The number of nodes of the term written out as a tree. Holes do not count.
    pub fn size(&self) -> usize {
        self.total(|node| !matches!(node, Node::Hole(..)))
    }

    /// The number of operator applications, where a shared subterm counts once.
    pub fn instructions(&self) -> usize {
        self.0.iter().filter(|node| matches!(node, Node::Apply(..))).count()
    }

    /// The number of nodes on the longest path from the root.
    pub fn depth(&self) -> usize {
        self.fold(|_, parts: &[&usize]| 1 + parts.iter().map(|depth| **depth).max().unwrap_or(0)).pop().unwrap_or(0)
    }

    /// The term with `fillings[i]` in hole `i`.
    pub fn fill<'a>(&self, fillings: impl IntoIterator<Item = &'a Term>) -> Self {
        let mut builder = TermBuilder::default();
        let fillings: SmallVec<[_; 4]> = fillings.into_iter().map(|term| builder.term(term)).collect();
        let root = builder.fill(self, &fillings);
        builder.finish(root)
    }

    /// The term with each node replaced by what `replace` adds for it. Operands arrive already replaced.
    pub fn rewrite(&self, mut replace: impl FnMut(&mut TermBuilder, NodeId, Node) -> NodeId) -> Self {
        let mut builder = TermBuilder::default();
        let root = builder.copy(self, &mut replace);
        builder.finish(root)
    }

    /// The term with every user-defined operator replaced by its body.
    pub fn inlined(&self) -> Self {
        if !self.0.iter().any(|node| matches!(node, Node::Apply(op, _) if matches!(op.semantics, Semantics::Body(_)))) {
            return self.clone();
        }
        self.rewrite(|builder, _, node| match &node {
            Node::Apply(op, operands) => match &op.semantics {
                Semantics::Body(body) => builder.fill(&body.inlined(), operands),
                _ => builder.add(node),
            },
            _ => builder.add(node),
        })
    }
}

/// Builds terms node by node, sharing equal subterms.
#[derive(Clone, Default)]
pub struct TermBuilder(IndexSet<Node, FixedState>);

impl TermBuilder {
    /// Adds a node, whose operands must be in this builder and have the operator's types.
    pub fn add(&mut self, node: Node) -> NodeId {
        self.0.insert_full(node).0 as NodeId
    }

    /// Adds an application.
    pub fn apply(&mut self, op: &Op, operands: &[NodeId]) -> NodeId {
        self.add(Node::Apply(op.clone(), operands.into()))
    }

    /// Adds a whole term, holes and all.
    pub fn term(&mut self, term: &Term) -> NodeId {
        self.fill(term, &[])
    }

    /// Adds a term with `fillings[i]` in hole `i`. Further holes stay.
    pub fn fill(&mut self, pattern: &Term, fillings: &[NodeId]) -> NodeId {
        self.copy(pattern, &mut |builder, _, node| match node {
            Node::Hole(number, _) if number < fillings.len() => fillings[number],
            _ => builder.add(node),
        })
    }

    /// A node that was added.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.0[id as usize]
    }

    /// The number of distinct nodes so far.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The term at `root`.
    pub fn finish(&self, root: NodeId) -> Term {
        reachable(|id| &self.0[id], root as usize + 1, root)
    }

    fn copy(&mut self, term: &Term, add: &mut impl FnMut(&mut Self, NodeId, Node) -> NodeId) -> NodeId {
        let mut ids: SmallVec<[NodeId; 16]> = SmallVec::new();
        for (id, node) in term.0.iter().enumerate() {
            let node = renumbered(node, &ids);
            ids.push(add(self, id as NodeId, node));
        }
        ids[ids.len() - 1]
    }
}

fn renumbered(node: &Node, ids: &[NodeId]) -> Node {
    match node {
        Node::Apply(op, operands) => Node::Apply(op.clone(), operands.iter().map(|&id| ids[id as usize]).collect()),
        leaf => leaf.clone(),
    }
}

/// The nodes under `root`, in the order in which a left-to-right walk leaves them.
fn reachable<'a>(node: impl Fn(usize) -> &'a Node, count: usize, root: NodeId) -> Term {
    const UNSEEN: NodeId = NodeId::MAX;
    let (mut ids, mut nodes, mut stack) = (vec![UNSEEN; count], Vec::new(), vec![root]);
    while let Some(&top) = stack.last() {
        match node(top as usize).operands().iter().find(|&&id| ids[id as usize] == UNSEEN) {
            Some(&operand) => stack.push(operand),
            None => {
                nodes.push(renumbered(node(top as usize), &ids));
                ids[top as usize] = nodes.len() as NodeId - 1;
                stack.pop();
            }
        }
    }
    Term(nodes)
}
