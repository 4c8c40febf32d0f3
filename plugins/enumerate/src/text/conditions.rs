//! Conditions for branches.

use noisyn_plugin::{Column, Host, Laws, Result, Term, Type, Value};

use super::bank::Id;
use super::constants::ranked;
use super::moves::Move;
use super::recipes::{MOST_HOLES, Recipe};
use super::walk::Walk;

/// A text of up to this many bytes is worth a comparison even if one row alone has it.
const SHORT: usize = 4;
const MOST_WORDS: usize = 8;

impl Walk {
    /// Conditions that tell lanes apart, cheapest first, each with its nonterminal and bits. They test the cheapest
    /// terms of each nonterminal: one for each input, and `count` more.
    pub fn tests(&mut self, count: usize, host: &dyn Host) -> Result<Vec<(Term, usize, f32)>> {
        let (moves, recipes) = (self.moves.clone(), self.bank.recipes.clone());
        let mut subjects = vec![Vec::new(); moves.len()];
        let filed = self.bank.entries.iter().enumerate().filter(|(_, entry)| !entry.superseded);
        filed.for_each(|(id, entry)| subjects[entry.nonterminal].push((entry.bits, id as Id)));
        let is_tested = |id: usize| {
            let takes = |recipe: &Recipe| recipe.holes.iter().any(|&hole| recipes.fit(hole, id).is_some());
            recipes.all.iter().any(|recipe| recipes.ty(recipe.result) == Type::Bool && takes(recipe))
        };
        for (_, (subjects, moves)) in subjects.iter_mut().zip(moves.iter()).enumerate().filter(|(id, _)| is_tested(*id))
        {
            subjects.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut left = count + recipes.grammar.inputs.len();
            for &(_, id) in subjects.iter() {
                let values = self.bank.values(id)?.into_owned();
                if (1..values.len()).all(|lane| values.as_slice().same(lane, values.as_slice(), 0)) {
                    continue;
                }
                self.make(&moves.tests, Some((id, &values)), host)?;
                self.compare(id, &values, host)?;
                left -= 1;
                if left == 0 || host.should_stop() {
                    break;
                }
            }
        }
        let is_test = |id: &usize| {
            let entry = &self.bank.entries[*id];
            recipes.ty(entry.nonterminal) == Type::Bool && !entry.superseded
        };
        let mut fresh: Vec<_> = (0..self.bank.entries.len()).filter(is_test).collect();
        fresh.sort_by(|&a, &b| self.bank.entries[a].bits.total_cmp(&self.bank.entries[b].bits));
        let described =
            |id: usize| (self.bank.term(id as Id), self.bank.entries[id].nonterminal, self.bank.entries[id].bits);
        Ok(fresh.into_iter().map(described).collect())
    }

    /// Compares a term with constants from its own values: any number, a text that repeats, or a word that does.
    fn compare(&mut self, id: Id, values: &Column, host: &dyn Host) -> Result<()> {
        let (recipes, entry) = (self.bank.recipes.clone(), *self.bank.entry(id));
        let (ty, lanes) = (recipes.ty(entry.nonterminal), self.bank.lanes.labelled());
        let mut whole = ranked((0..lanes).map(|lane| (values.as_slice().value(lane, ty), 1)));
        let words = if ty == Type::Text { telling_words(&whole, lanes) } else { Vec::new() };
        whole.retain(|(value, repeats)| match value {
            Value::Text(text) => *repeats > 1 || text.len() <= SHORT,
            value => *value != Value::Undefined,
        });
        let whole: Vec<_> = whole.into_iter().map(|(value, _)| value).collect();
        for (index, recipe) in recipes.all.iter().enumerate() {
            let (&[subject, other], Type::Bool) = (&recipe.holes[..], recipes.ty(recipe.result)) else { continue };
            let Some(fit) = recipes.fit(subject, entry.nonterminal).filter(|_| recipes.ty(other) == ty) else {
                continue;
            };
            let mut moves = Vec::new();
            for value in if ty != Type::Text || recipe.obeys(Laws::COMMUTATIVE) { &whole } else { &words } {
                moves.extend(self.bank.constant(other, value.clone())?.map(|operand| Move {
                    recipe: index,
                    operands: [operand.id; MOST_HOLES],
                    hole: 0,
                    bits: recipe.bits + fit + operand.bits,
                }));
            }
            self.make(&moves, Some((id, values)), host)?;
        }
        Ok(())
    }
}

/// The commonest words that some lanes have and others lack.
fn telling_words(texts: &[(Value, usize)], lanes: usize) -> Vec<Value> {
    let votes = texts.iter().flat_map(|(value, repeats)| {
        let text = if let Value::Text(text) = value { text.as_str() } else { "" };
        let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        ranked(words.map(|word| (word, 1))).into_iter().map(|(word, _)| (word, *repeats))
    });
    let telling = ranked(votes).into_iter().filter(|(_, rows)| (2..lanes).contains(rows));
    telling.take(MOST_WORDS).map(|(word, _)| Value::Text(word.into())).collect()
}
