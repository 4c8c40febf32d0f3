//! Lookup tables. They are made from the whole sample, since the lanes are too few to hold every key.

use foldhash::HashSet;
use noisyn_plugin::{Column, Laws, Result, Semantics, Term, Type, Value};

use super::bank::{Bank, Id};
use super::constants::ranked;
use crate::search::Search;

const MOST_ENTRIES: usize = 256;

/// Offers a table for each of the `count` cheapest terms that can serve as a key.
pub fn offer(bank: &Bank, search: &mut Search, count: usize) -> Result<()> {
    let (recipes, examples) = (&bank.recipes, search.examples);
    let tabulates = |op: &noisyn_plugin::Op| op.laws.contains(Laws::TABULATES) && op.result == examples.ty;
    for recipe in recipes.all.iter().filter(|recipe| recipes.is_solved(recipe)) {
        let Some(Semantics::Kernel(kernel)) = recipe.op.as_ref().filter(|op| tabulates(op)).map(|op| &op.semantics)
        else {
            continue;
        };
        let fits =
            |&id: &Id| !bank.entry(id).superseded && recipes.fit(recipe.holes[0], bank.entry(id).nonterminal).is_some();
        let mut keys: Vec<_> = (0..bank.entries.len() as Id).filter(fits).collect();
        keys.sort_by(|&a, &b| bank.entry(a).bits.total_cmp(&bank.entry(b).bits));
        for key in keys.into_iter().take(count).map(|id| bank.term(id)) {
            if search.host.should_stop() {
                break;
            }
            let values = examples.predict(&key)?;
            let distinct: HashSet<_> = (0..examples.len()).map(|row| values.as_slice().range(row..row + 1)).collect();
            if (2..=MOST_ENTRIES.min(examples.len() / 2)).contains(&distinct.len()) {
                let mut entries = Column::new(Type::List);
                kernel.invert(1, &[values.as_slice(), examples.outputs.as_slice()], &mut entries)?;
                if let Some(table) = table(&entries) {
                    search.offer(recipe.pattern.fill([&key, &Term::literal(table, Type::List)]))?;
                }
            }
        }
    }
    Ok(())
}

/// For each key the entry that most rows ask for, if those serve three rows in four.
fn table(entries: &Column) -> Option<Value> {
    let votes = (0..entries.len()).map(|row| (entries.as_slice().value(row, Type::List), 1));
    let (mut chosen, mut served) = (Vec::<Vec<String>>::new(), 0);
    for (entry, votes) in ranked(votes) {
        if let Value::List(entry) = entry
            && chosen.iter().all(|other| other.first() != entry.first())
        {
            chosen.push(entry);
            served += votes;
        }
    }
    chosen.sort();
    (4 * served >= 3 * entries.len()).then(|| Value::List(chosen.concat()))
}
