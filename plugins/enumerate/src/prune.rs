//! Deduction takes any operand that fits, so an answer may hold operators that do nothing. This takes them out.

use noisyn_plugin::{Node, NodeId, Result, Term};

use crate::search::Search;

/// Beyond this many distinct subterms, trying them all would take longer than the search did.
const MOST_NODES: usize = 200;

/// Offers the best program with one of its subterms replaced by an operand of that subterm, for as long as that helps.
pub fn prune(search: &mut Search) -> Result<()> {
    let mut last = None;
    while let Some(best) =
        search.pool.best().map(|best| best.program.clone()).filter(|best| Some(best) != last.as_ref())
    {
        let (nodes, values) = (best.nodes(), search.examples.predict(&best)?);
        let inner = (0..nodes.len())
            .rev()
            .flat_map(|id| nodes[id].operands().iter().enumerate().map(move |(at, &operand)| (id, at, operand)));
        for (id, at, _) in inner
            .filter(|&(id, _, operand)| nodes.len() <= MOST_NODES && nodes[operand as usize].ty() == nodes[id].ty())
        {
            let smaller = hoist(&best, id as NodeId, at);
            if search.examples.predict(&smaller)? == values {
                search.offer(smaller)?;
            }
            if search.host.should_stop() || search.pool.best().is_some_and(|now| now.program != best) {
                break;
            }
        }
        last = Some(best);
    }
    Ok(())
}

/// The term with a node replaced by its operand at this position.
fn hoist(term: &Term, target: NodeId, position: usize) -> Term {
    term.rewrite(|builder, id, node: Node| if id == target { node.operands()[position] } else { builder.add(node) })
}
