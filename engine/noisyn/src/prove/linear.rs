//! Identities of linear mixed Boolean-arithmetic, which a SAT solver finds hard and a truth table easy.
//!
//! A sum of multiples of bitwise terms is Σ 2ⁱ g(the inputs' bits at i), for one function g. On words whose bits are
//! all alike that is -g, so two such sums that agree on those words agree everywhere.

use noisyn_core::{Column, Node, Result, Term, Value};

const MOST_INPUTS: usize = 16;

/// From the narrowest class of terms to the widest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Class {
    Bitwise,
    Linear,
    Other,
}

/// Whether the formula says that two linear terms differ, and they never do.
pub(super) fn is_refuted(formula: &Term) -> Result<bool> {
    let nodes = formula.nodes();
    let (&[left, right], Some("distinct")) = (formula.root().operands(), function(formula.root())) else {
        return Ok(false);
    };
    let (ty, is_literal) = (nodes[left as usize].ty(), |id: &u32| matches!(nodes[*id as usize], Node::Literal(..)));
    let classes = formula.fold(|node, parts: &[&Class]| {
        let widest = parts.iter().fold(Class::Bitwise, |widest, &&part| if part > widest { part } else { widest });
        match (node, function(node)) {
            _ if node.ty() != ty || widest == Class::Other => Class::Other,
            (Node::Input(..), _) => Class::Bitwise,
            (Node::Literal(Value::Bits(word), _), _) if [0, ty.mask()].contains(word) => Class::Bitwise,
            (Node::Literal(..), _) | (_, Some("bvadd" | "bvsub" | "bvneg")) => Class::Linear,
            (_, Some("bvnot")) => widest,
            (_, Some("bvand" | "bvor" | "bvxor")) if widest == Class::Bitwise => widest,
            (_, Some("bvmul")) if node.operands().iter().any(is_literal) => Class::Linear,
            (_, Some("bvshl")) if node.operands().last().is_some_and(is_literal) => Class::Linear,
            _ => Class::Other,
        }
    });
    let inputs = nodes.iter().map(|node| if let Node::Input(position, _) = node { position + 1 } else { 0 }).max();
    let is_linear = [left, right].iter().all(|&side| classes[side as usize] < Class::Other);
    let Some(inputs) = inputs.filter(|&count| count <= MOST_INPUTS && is_linear && ty.width() > Some(1)) else {
        return Ok(false);
    };
    let column = |input| Column::Words((0..1u64 << inputs).map(|row| (row >> input & 1) * ty.mask()).collect());
    let columns: Vec<_> = (0..inputs).map(column).collect();
    let differs = formula.evaluate(&Vec::from_iter(columns.iter().map(Column::as_slice)), 1 << inputs)?;
    Ok(!differs.as_slice().words().contains(&1))
}

/// The SMT-LIB function that a node applies to its operands, in order.
fn function(node: &Node) -> Option<&str> {
    let Node::Apply(op, _) = node else { return None };
    let (name, operands) = op.form("smtlib")?.strip_prefix('(')?.split_once(' ')?;
    ["{0})", "{0} {1})"].contains(&operands).then_some(name)
}

#[cfg(test)]
mod tests {
    use noisyn_core::Type;

    #[test]
    fn only_true_linear_identities_are_refuted() {
        let (engine, inputs) = (crate::Engine::new(), ["x", "y"].map(|name| (name.to_owned(), Type::bits(32))));
        for (formula, is_refuted) in [
            ("(x ^ y) + 2 * (x & y) != x + y", true),
            ("~(x + 5) + ((x | y) << 3) != 8 * (x & ~y) + 8 * y - x - 6", true),
            ("(x ^ y) + (x & y) != x + y", false),
            // These agree on words whose bits are all alike.
            ("x * x != -x", false),
            ("(x & 1) != -x", false),
            ("(-x & x) != -x", false),
        ] {
            let term = noisyn_spec::expression(formula, &inputs, None, engine.registry()).unwrap();
            assert_eq!(super::is_refuted(&term), Ok(is_refuted), "{formula}");
        }
    }
}
