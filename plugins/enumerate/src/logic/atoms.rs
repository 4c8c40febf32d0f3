//! The small formulas that larger ones are made of: tests on the inputs, and pairs of those.

use std::sync::Arc;

use foldhash::HashSet;
use noisyn_plugin::{Result, Type};

use super::formula::{Connective, Formula};
use crate::rows::Rows;
use crate::rules::Production;
use crate::search::Search;
use crate::sketches::{self, combinations};

/// The values computed for the atoms of one production.
const MOST_VALUES: usize = 1 << 22;
/// The most terms made from one production.
const MOST_TERMS: usize = 4096;

/// For each Boolean nonterminal its parts, the cheapest first, each with values of its own.
pub fn parts(search: &Search, connectives: &[Connective]) -> Result<Vec<Vec<Arc<Formula>>>> {
    let (rules, rows) = (search.rules, search.examples.len());
    let (all, mut made) = (Rows::all(rows), Vec::new());
    let is_test = |it: &&Production| rules.types[it.owner] == Type::Bool && !Connective::is(it, rules);
    for production in rules.productions.iter().filter(is_test).take_while(|_| !search.host.should_stop()) {
        let most = MOST_TERMS.min(MOST_VALUES / rows.max(1));
        let sketches = sketches::of_production(rules, production, 1, most);
        let tests = sketches.iter().flat_map(|sketch| sketch.with_thresholds(search)).take(most);
        for (term, bits) in tests.take_while(|_| !search.host.should_stop()) {
            let truth = search.examples.predict(&term)?;
            let values = Rows::of(truth.as_slice());
            made.push(Formula::atom(production.owner, term, values, bits));
        }
    }
    // Negations come first, so that pairs can use them. Pairs come only if all of them are few enough.
    for operands in [1, 2] {
        let parts = sorted(search, &mut made);
        for (id, connective) in connectives.iter().enumerate().filter(|(_, it)| it.holes.len() == operands) {
            let choices: Vec<_> = connective.holes.iter().map(|&hole| &parts[hole][..]).collect();
            if operands == 1 || choices.iter().map(|choice| choice.len()).product::<usize>() <= MOST_TERMS {
                made.extend(
                    combinations(&choices, usize::MAX).map(|parts| Formula::join(connectives, id, &parts, &all)),
                );
            }
        }
    }
    Ok(sorted(search, &mut made))
}

fn sorted(search: &Search, made: &mut [Arc<Formula>]) -> Vec<Vec<Arc<Formula>>> {
    made.sort_by(|a, b| a.bits.total_cmp(&b.bits));
    let of = |aliases: &Vec<Option<_>>| {
        let mut seen = HashSet::default();
        made.iter().filter(|it| aliases[it.owner].is_some() && seen.insert(&it.values)).cloned().collect()
    };
    search.rules.aliases.iter().map(of).collect()
}
