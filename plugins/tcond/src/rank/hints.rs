//! Contexts that are sets, which no TCOND program can write: the members already used on a receiver say what type it
//! has, and the names nearby which library is in use. Each item of a set is counted as a context of its own.

use crate::Target;
use crate::ensemble::{Context, context};
use crate::program::{Instruction, View};
use crate::symbol::{Symbol, mix};
use crate::syntax::{NONE, NodeId};

/// The number of kinds of hint.
pub(super) const KINDS: usize = 5;

/// How many items of a set are taken.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// The nearest, which keeps the counts small.
    Counting = 3,
    Asking = 12,
}

/// The hints at a cursor, each with its kind. `earlier` are the sites before it.
pub(crate) fn hints(view: View, target: Target, earlier: &[NodeId], reach: Reach) -> Vec<(usize, Context)> {
    let mut hints = Vec::with_capacity(2 * reach as usize + KINDS);
    let mut add = |kind: usize, items: &mut dyn Iterator<Item = Symbol>| {
        let first = hints.len();
        for item in items.filter(|&item| item != 0) {
            let hint = (kind, context(mix(mix(!(target as u64), kind as u64), item.into())));
            if hints.len() - first == reach as usize {
                break;
            } else if !hints[first..].contains(&hint) {
                hints.push(hint);
            }
        }
    };
    let chain = |from, instruction| {
        let nodes = std::iter::successors(Some(from), move |&id| Some(view.step(instruction, id)));
        nodes.skip(1).take_while(|&id| id != NONE).take(3 * reach as usize)
    };
    let word = |id| view.read(Instruction::WriteWord, id).value;
    add(
        0,
        &mut chain(view.cursor, Instruction::Up)
            .skip(usize::from(target == Target::Member))
            .map(word)
            .filter(|&word| word != 0)
            .take(1),
    );
    if target != Target::Identifier {
        let receiver = view.step(Instruction::Left, view.cursor);
        add(1, &mut std::iter::once(word(receiver)));
        add(2, &mut view.tree.get(view.name(receiver)).map(|name| view.tree.initial(name)).into_iter());
        add(3, &mut chain(receiver, Instruction::PrevActor).map(|id| view.read(Instruction::WriteAction, id).value));
        add(4, &mut earlier.iter().rev().take(3 * reach as usize).map(|&site| view.tree[site].value));
    }
    hints
}
