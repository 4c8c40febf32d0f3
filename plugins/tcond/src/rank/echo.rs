//! How much a candidate's earlier uses in the file resemble the cursor, allowing for gaps that an exact context does
//! not: code is often a copy of earlier code with a few names changed.

use foldhash::{HashMap, HashSet};

use super::pool::Question;
use crate::symbol::Symbol;
use crate::syntax::{NodeId, Tree};

/// The leaves, and the sites, that are compared.
const SPAN: usize = 16;
/// The latest uses of a candidate that are compared.
const USES: usize = 10;
const FADE: f32 = 0.85;

#[derive(Clone, Copy, Default)]
pub(super) struct Echo {
    uses: usize,
    /// At its best use: the leaves that agree up to the first difference, those that agree at all, those that agree
    /// in any order, and the earlier sites that agree.
    agreement: [f32; 4],
    /// Its uses on receivers that have a member in common with the cursor's, whose name ends in the same word, whose
    /// name starts alike, and that were made by the same function; then on any. Recent ones count for more.
    kinship: [f32; 5],
}

fn leaves(tree: &Tree, site: NodeId) -> impl Iterator<Item = Symbol> {
    let before = |id: NodeId| tree.get(tree[id].previous_leaf).map(|_| tree[id].previous_leaf);
    std::iter::successors(before(site), move |&id| before(id)).take(SPAN).map(|id| tree[id].value)
}

/// A weighted share, from 0 to 1, in which the first answers count most.
fn faded(answers: impl Iterator<Item = bool>) -> f32 {
    answers.fold((0.0, 1.0 - FADE), |(sum, weight), yes| (if yes { sum + weight } else { sum }, weight * FADE)).0
}

/// What is known of a site's receiver: its path, last word, initial and maker. 0 where there is none.
fn receiver(tree: &Tree, site: NodeId) -> [Symbol; 4] {
    let Some(receiver) = tree.get(tree[site].left) else { return [0; 4] };
    let name = tree.get(receiver.name);
    let maker = tree.get(receiver.definition).and_then(|definition| tree.get(definition.name));
    [
        receiver.path,
        name.map_or(0, |name| name.last_word.into()),
        name.map_or(0, |name| tree.initial(name)),
        maker.map_or(0, |maker| maker.value),
    ]
}

impl Echo {
    /// The echo of each candidate, given their places by name.
    pub fn of(question: &Question, places: &HashMap<Symbol, usize>) -> Vec<Self> {
        let (tree, cursor, sites) = (question.view.tree, question.view.cursor, question.sites);
        let (mut echoes, wanted) = (vec![Self::default(); places.len()], leaves(tree, cursor).collect::<Vec<_>>());
        let (names, ours) = (sites.iter().map(|&site| tree[site].value).collect::<Vec<_>>(), receiver(tree, cursor));
        let paths: Vec<_> = sites.iter().map(|&site| tree.get(tree[site].left).map_or(0, |left| left.path)).collect();
        let uses = || paths.iter().zip(&names).filter(|(path, _)| **path != 0);
        let members: HashSet<_> = uses().filter(|(path, _)| **path == ours[0]).map(|(_, name)| name).collect();
        let kin: HashSet<_> =
            uses().filter(|(path, name)| **path != ours[0] && members.contains(name)).map(|(path, _)| *path).collect();

        let mut theirs = Vec::new();
        for (age, (index, &site)) in sites.iter().enumerate().rev().enumerate() {
            let Some(echo) = places.get(&names[index]).map(|&place| &mut echoes[place]) else { continue };
            let other = receiver(tree, site);
            let shares = |part: usize| ours[part] != 0 && ours[part] == other[part];
            for (sum, is_kin) in
                echo.kinship.iter_mut().zip([kin.contains(&other[0]), shares(1), shares(2), shares(3), true])
            {
                *sum += if is_kin { 1.0 / (age as f32 + 8.0) } else { 0.0 };
            }
            echo.uses += 1;
            if echo.uses <= USES {
                theirs.clear();
                theirs.extend(leaves(tree, site));
                let pairs = || wanted.iter().zip(&theirs).map(|(a, b)| a == b);
                let agreement = [
                    faded(pairs().take_while(|&agrees| agrees)),
                    faded(pairs()),
                    faded(wanted.iter().map(|leaf| theirs.contains(leaf))),
                    faded(names.iter().rev().zip(names[..index].iter().rev()).take(SPAN).map(|(a, b)| a == b)),
                ];
                echo.agreement.iter_mut().zip(agreement).for_each(|(best, new)| *best = best.max(new));
            }
        }
        echoes
    }

    /// Its measures, and how near each comes to the best candidate's.
    pub fn features(all: &[Self]) -> impl Fn(usize) -> [[f32; 9]; 2] {
        let measures = |echo: &Self| -> [f32; 9] {
            std::array::from_fn(|at| echo.agreement.get(at).copied().unwrap_or_else(|| echo.kinship[at - 4].sqrt()))
        };
        let best =
            all.iter().map(measures).fold([1e-6f32; 9], |best, next| std::array::from_fn(|at| best[at].max(next[at])));
        move |place| {
            let own = measures(&all[place]);
            [own, std::array::from_fn(|at| (own[at] / best[at]).powi(4))]
        }
    }
}
