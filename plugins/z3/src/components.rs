//! A grammar as a component library: the instructions that a slot may hold, and what each operand may read.

use noisyn_plugin::{Grammar, Laws, Node, Price, Result, Term, Type, smtlib};

/// Whether a text in SMT-LIB multiplies or divides, which takes a circuit quadratic in the width.
pub fn is_quadratic(text: &str) -> bool {
    ["bvmul", "div", "rem", "mod"].iter().any(|name| text.contains(name))
}

/// A rule that applies an operator.
pub struct Component {
    pub pattern: Term,
    pub price: Price,
    /// The nonterminal that has the rule, and the one for each hole.
    pub owner: usize,
    pub holes: Vec<usize>,
    /// The pattern in SMT-LIB, over the inputs `x0`, `x1`, ... and the holes `h0`, `h1`, ...
    pub body: String,
    /// Its two operands come from one nonterminal, and can be swapped.
    pub is_symmetric: bool,
    pub is_heavy: bool,
}

/// What a nonterminal derives in one step, through any chain of renaming rules.
pub struct Sources {
    pub ty: Type,
    /// Inputs and literals. There are no literals if any constant will do.
    pub leaves: Vec<Term>,
    pub constants: bool,
    /// The nonterminals whose components it has.
    pub owners: Vec<usize>,
}

pub struct Components {
    pub inputs: Vec<Type>,
    pub list: Vec<Component>,
    /// By nonterminal.
    pub sources: Vec<Sources>,
    pub has_integers: bool,
    pub max_nodes: Option<usize>,
}

impl Components {
    pub fn of(grammar: &Grammar) -> Result<Self> {
        let inputs: Vec<_> = grammar.inputs.iter().map(|input| input.1).collect();
        let names = |prefix: char, count: usize| (0..count).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>();
        let (mut list, mut types) = (Vec::new(), inputs.clone());
        for (owner, nonterminal) in grammar.nonterminals.iter().enumerate() {
            types.push(nonterminal.ty);
            types.extend(nonterminal.rules.iter().flat_map(|rule| rule.pattern.inlined().fold(|node, _| node.ty())));
            crate::has_integers(types.iter().copied())?;
            for rule in &nonterminal.rules {
                let Node::Apply(op, _) = rule.pattern.root() else { continue };
                let body = smtlib::term(&rule.pattern, &names('x', inputs.len()), &names('h', rule.holes.len()))?;
                let is_plain = rule.pattern.instructions() == 1 && matches!(rule.holes[..], [a, b] if a == b);
                list.push(Component {
                    is_symmetric: is_plain && op.laws.contains(Laws::COMMUTATIVE),
                    is_heavy: is_quadratic(&body),
                    pattern: rule.pattern.clone(),
                    price: nonterminal.price(rule),
                    holes: rule.holes.clone(),
                    owner,
                    body,
                });
            }
        }
        let sources = (0..grammar.nonterminals.len()).map(|id| sources(grammar, id)).collect();
        let has_integers = crate::has_integers(types.into_iter())?;
        Ok(Self { inputs, list, sources, has_integers, max_nodes: grammar.max_nodes })
    }

    /// Whether each distinct instruction of a program takes just one slot.
    pub fn are_instructions(&self) -> bool {
        let op = |component: &'_ Component| match component.pattern.root() {
            Node::Apply(op, _) if component.pattern.instructions() == 1 => Some(op.clone()),
            _ => None,
        };
        let ops: Vec<_> = self.list.iter().map(op).collect();
        ops.iter().enumerate().all(|(at, op)| op.is_some() && !ops[..at].contains(op))
    }
}

fn sources(grammar: &Grammar, id: usize) -> Sources {
    let (mut owners, mut leaves, mut visited) = (vec![id], Vec::new(), 0);
    while let Some(&owner) = owners.get(visited) {
        for rule in &grammar.nonterminals[owner].rules {
            match rule.alias() {
                Some(other) if !owners.contains(&other) => owners.push(other),
                None if rule.pattern.instructions() == 0 && !leaves.contains(&rule.pattern) => {
                    leaves.push(rule.pattern.clone());
                }
                _ => {}
            }
        }
        visited += 1;
    }
    let constants = owners.iter().any(|&owner| grammar.nonterminals[owner].constants);
    leaves.retain(|leaf: &Term| !constants || !matches!(leaf.root(), Node::Literal(..)));
    Sources { ty: grammar.nonterminals[id].ty, leaves, constants, owners }
}
