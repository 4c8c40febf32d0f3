//! What the grammars of YAML and of SyGuS both need.

use noisyn_core::{Grammar, Node, Term};

/// Whether no hole stands twice in the term written out as a tree.
pub(crate) fn is_linear(pattern: &Term) -> bool {
    let is_hole = |node: &Node| matches!(node, Node::Hole(..));
    let uses = pattern
        .fold(|node, parts: &[&usize]| parts.iter().fold(is_hole(node).into(), |a: usize, b| a.saturating_add(**b)));
    uses.last() == Some(&pattern.nodes().iter().filter(|node| is_hole(node)).count())
}

/// The grammar without the nonterminals that derive nothing and the rules that use them, unless the start is one.
pub(crate) fn without_barren(mut grammar: Grammar) -> Option<Grammar> {
    let sizes = grammar.least_sizes();
    sizes[0]?;
    let mut kept = 0..;
    let ids: Vec<Option<usize>> = sizes.iter().map(|size| size.and_then(|_| kept.next())).collect();
    let mut is_kept = ids.iter().map(Option::is_some);
    grammar.nonterminals.retain(|_| is_kept.next() == Some(true));
    for nonterminal in &mut grammar.nonterminals {
        nonterminal
            .rules
            .retain_mut(|rule| rule.holes.iter_mut().all(|hole| ids[*hole].map(|id| *hole = id).is_some()));
    }
    Some(grammar)
}
