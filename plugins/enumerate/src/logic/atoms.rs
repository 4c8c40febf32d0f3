//! The small formulas that larger ones are made of: tests on the inputs, and pairs of those.

use std::sync::Arc;

use foldhash::HashSet;
use noisyn_plugin::{Result, Term, Type, Value};
use smallvec::SmallVec;

use super::formula::{Connective, Formula};
use crate::literals;
use crate::rows::Rows;
use crate::rules::Production;
use crate::search::Search;

/// The values computed for the atoms of one production.
const MOST_VALUES: usize = 1 << 22;
/// The most terms made from one production.
const MOST_TERMS: usize = 4096;
/// The values of each input that a free constant is compared with.
const MOST_THRESHOLDS: usize = 128;

/// For each Boolean nonterminal its parts, the cheapest first, each with values of its own.
pub fn parts(search: &Search, connectives: &[Connective]) -> Result<Vec<Vec<Arc<Formula>>>> {
    let (rules, rows) = (search.rules, search.examples.len());
    let (all, mut made) = (Rows::all(rows), Vec::new());
    let is_test = |it: &&Production| rules.types[it.owner] == Type::Bool && !Connective::is(it, rules);
    for production in rules.productions.iter().filter(is_test) {
        for (term, bits) in instances(search, production, 1, MOST_TERMS.min(MOST_VALUES / rows.max(1))) {
            let truth = search.examples.predict(&term)?;
            let values = Rows::matching(rows, |row| truth.as_slice().words()[row] != 0);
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

/// Up to `most` terms of a production with their bits, whose operands nest at most `depth` more rules.
fn instances(search: &Search, production: &Production, depth: usize, most: usize) -> Vec<(Term, f64)> {
    let operands: Vec<_> = production.holes.iter().map(|&hole| terms(search, hole, depth, most)).collect();
    let choices: Vec<_> = operands.iter().map(Vec::as_slice).collect();
    let fill = |operands: SmallVec<[&(Term, f64); 4]>| {
        let bits = production.price.bits + operands.iter().map(|(_, bits)| bits).sum::<f64>();
        (production.pattern.fill(operands.iter().map(|(term, _)| term)), bits)
    };
    combinations(&choices, most).map(fill).collect()
}

/// The small terms of a nonterminal, the cheapest first.
fn terms(search: &Search, nonterminal: usize, depth: usize, most: usize) -> Vec<(Term, f64)> {
    let (rules, ty) = (search.rules, search.rules.types[nonterminal]);
    let mut terms = Vec::new();
    for production in rules.of(nonterminal).map(|(id, _)| &rules.productions[id]) {
        if depth > 0 || production.holes.is_empty() {
            terms.extend(instances(search, production, depth.saturating_sub(1), most.isqrt()));
        }
    }
    if rules.constants[nonterminal] {
        let priced = |value: Value| {
            let bits = noisyn_plugin::description::literal_bits(&value, ty);
            (Term::literal(value, ty), bits)
        };
        terms.extend(constants(search, ty).into_iter().map(priced));
    }
    terms.sort_by(|a, b| a.1.total_cmp(&b.1));
    terms
}

/// The constants that can split the rows in distinct ways: the inputs' own values, and a few small ones.
fn constants(search: &Search, ty: Type) -> Vec<Value> {
    let (examples, mut seen) = (search.examples, HashSet::default());
    let inputs = search.setup.grammar.inputs.iter().zip(&examples.inputs).filter(|((_, own), _)| *own == ty);
    let values = inputs.flat_map(|(_, column)| literals::commonest(column.as_slice(), ty, MOST_THRESHOLDS));
    let mut constants: Vec<_> = literals::likely(ty, examples).into_iter().chain(values).collect();
    constants.retain(|value| *value != Value::Undefined && seen.insert(value.clone()));
    constants
}

/// One item of each list, in every way. If that would be more than `most`, the longest lists lose their ends.
pub fn combinations<'a, T>(lists: &[&'a [T]], most: usize) -> impl Iterator<Item = SmallVec<[&'a T; 4]>> + use<'a, T> {
    let mut lists = lists.to_vec();
    let count = |lists: &[&[T]]| lists.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
    while count(&lists) > most.max(1)
        && let Some(longest) = lists.iter_mut().max_by_key(|list| list.len())
    {
        *longest = &longest[..longest.len() * 7 / 8];
    }
    (0..count(&lists)).map(move |mut index| {
        let pick = |list: &&'a [T]| {
            let item = &list[index % list.len()];
            index /= list.len();
            item
        };
        lists.iter().map(pick).collect()
    })
}
