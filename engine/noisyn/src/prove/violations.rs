//! The cost of a program under constraints that give no outputs to compare with.

use std::sync::{PoisonError, RwLock};

use noisyn_core::{Column, Domain, Examples, Result, Term};
use noisyn_spec::Constraints;

use crate::probes;

/// The domain of constraints that are no equations. A program's risk is the number of rows on which it breaks them.
pub(super) struct Violations {
    constraints: Constraints,
    /// The first rows.
    examples: Examples,
    /// The others: a column for each variable, and their length.
    values: RwLock<(Vec<Column>, usize)>,
}

impl Violations {
    pub fn new(constraints: Constraints, examples: Examples) -> Self {
        let columns = constraints.variables.iter().map(|variable| Column::new(variable.1)).collect();
        Self { constraints, examples, values: RwLock::new((columns, 0)) }
    }

    /// Adds `count` rows, with a column for each variable.
    pub fn add(&self, values: &[Column], count: usize) {
        let (columns, length) = &mut *self.values.write().unwrap_or_else(PoisonError::into_inner);
        columns.iter_mut().zip(values).for_each(|(column, more)| column.extend(more.as_slice()));
        *length += count;
    }
}

impl Domain for Violations {
    fn size(&self) -> usize {
        self.examples.len() + self.values.read().unwrap_or_else(PoisonError::into_inner).1
    }

    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> Result<f64> {
        let losses = self.losses(program)?.unwrap_or_default();
        Ok(rows
            .map_or_else(|| losses.iter().sum::<f32>(), |rows| rows.iter().map(|&row| losses[row as usize]).sum())
            .into())
    }

    fn losses(&self, program: &Term) -> Result<Option<Vec<f32>>> {
        let (values, count) = &*self.values.read().unwrap_or_else(PoisonError::into_inner);
        let fails = self.constraints.violation(program).evaluate(&probes::slices(values), *count)?;
        let predicted = self.examples.predict(program)?;
        let wrong = (0..self.examples.len()).map(|row| !self.examples.agrees(predicted.as_slice(), row));
        Ok(Some(wrong.chain(fails.as_slice().words().iter().map(|&word| word == 1)).map(f32::from).collect()))
    }
}
