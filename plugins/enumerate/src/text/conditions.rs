//! Conditions for branches.

use noisyn_plugin::{Column, Host, Laws, Result, Term, Type, Value};

use super::bank::Id;
use super::constants::ranked;
use super::moves::Move;
use super::recipes::{MOST_HOLES, Recipe};
use super::walk::Walk;

impl Walk {
    /// Conditions on the `count` cheapest terms of each nonterminal that tell lanes apart, cheapest first, each with
    /// its nonterminal and bits.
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
            let mut left = count;
            for &(_, id) in subjects.iter() {
                let values = self.bank.values(id)?.into_owned();
                if (1..values.len()).all(|lane| values.as_slice().same(lane, values.as_slice(), 0)) {
                    continue;
                }
                self.make(&moves.tests, Some((id, &values)))?;
                self.compare(id, &values)?;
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

    /// Compares a term with its own values: with any if they are numbers, and with those that repeat if texts.
    fn compare(&mut self, id: Id, values: &Column) -> Result<()> {
        let (recipes, entry) = (self.bank.recipes.clone(), *self.bank.entry(id));
        let ty = recipes.ty(entry.nonterminal);
        let own = ranked((0..self.bank.lanes.labelled()).map(|lane| (values.as_slice().value(lane, ty), 1)));
        for (index, recipe) in
            recipes.all.iter().enumerate().filter(|(_, recipe)| recipes.ty(recipe.result) == Type::Bool)
        {
            let &[subject, other] = &recipe.holes[..] else { continue };
            let Some(fit) = recipes.fit(subject, entry.nonterminal).filter(|_| recipes.ty(other) == ty) else {
                continue;
            };
            let is_short = |text: &str| text.len() <= 8 && entry.bits < 4.0 * recipe.bits;
            for (value, repeats) in &own {
                let worth = match value {
                    Value::Text(text) => recipe.obeys(Laws::COMMUTATIVE) && (*repeats > 1 || is_short(text)),
                    value => *value != Value::Undefined,
                };
                if worth && let Some(operand) = self.bank.constant(other, value.clone())? {
                    let made = Move {
                        recipe: index,
                        operands: [operand.id; MOST_HOLES],
                        hole: 0,
                        bits: recipe.bits + fit + operand.bits,
                    };
                    self.make(&[made], Some((id, values)))?;
                }
            }
        }
        Ok(())
    }
}
