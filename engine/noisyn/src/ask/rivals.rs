//! Programs one small change away from another. A generator returns the simplest program that fits, and where that is
//! wrong on inputs that few questions would hit, the true one is usually such a neighbour.

use noisyn_core::{Grammar, Node, Op, Term, Value};

/// Of a larger program, only the nodes nearest its root are changed.
const MOST_NODES: usize = 32;

/// The programs of the grammar that have another operator, input or constant at one node, or an operand in its place.
pub(super) fn neighbours(grammar: &Grammar, program: &Term) -> Vec<Term> {
    let patterns = grammar.nonterminals.iter().flat_map(|n| &n.rules).flat_map(|rule| rule.pattern.nodes());
    let mut operators: Vec<&Op> =
        patterns.filter_map(|node| if let Node::Apply(op, _) = node { Some(op) } else { None }).collect();
    operators.dedup();
    let mut found = Vec::new();
    for changed in (0..program.nodes().len() as u32).rev().take(MOST_NODES) {
        for change in 0.. {
            let mut is_made = false;
            let neighbour = program.rewrite(|builder, id, node| {
                let operands =
                    node.operands().iter().map(|&id| builder.node(id).clone()).filter(|own| own.ty() == node.ty());
                let other =
                    (id == changed).then(|| operands.chain(variants(grammar, &operators, &node)).nth(change)).flatten();
                is_made |= other.is_some();
                builder.add(other.unwrap_or(node))
            });
            if !is_made {
                break;
            } else if neighbour != *program && grammar.derive(&neighbour).is_some() {
                found.push(neighbour);
            }
        }
    }
    found
}

fn variants(grammar: &Grammar, operators: &[&Op], node: &Node) -> Vec<Node> {
    let ty = node.ty();
    match node {
        Node::Apply(op, operands) => {
            let alike = operators.iter().filter(|other| other.operands == op.operands && other.result == ty);
            alike.map(|&other| Node::Apply(other.clone(), operands.clone())).collect()
        }
        Node::Input(..) => {
            (0..grammar.inputs.len()).filter(|&at| grammar.inputs[at].1 == ty).map(|at| Node::Input(at, ty)).collect()
        }
        Node::Literal(Value::Bits(word), _) => {
            let flips = (0..ty.width().unwrap_or(0)).map(|bit| word ^ 1 << bit);
            flips
                .chain([word.wrapping_add(1), word.wrapping_sub(1)])
                .map(|word| Node::Literal(Value::word(word, ty), ty))
                .collect()
        }
        Node::Literal(Value::Int(number), _) => {
            [1, -1].map(|step| Node::Literal(Value::Int(number.saturating_add(step)), ty)).into()
        }
        _ => Vec::new(),
    }
}
