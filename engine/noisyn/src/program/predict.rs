//! A program's values on a table, and how they compare with its target column.

use noisyn_core::{Cell, Column, Examples, Slice, Term, Type};
use noisyn_table::{Cells, Table};

use super::{Program, unreadable};
use crate::notation::{Reading, Typing, totals_label};
use crate::{Conventions, Field, Result};

/// What a program makes of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The target's cell has the predicted value.
    Agrees,
    /// The target's cell has another value.
    Breaks,
    /// The target's cell is blank, or the table has no target column.
    Fills,
    /// There is no prediction: an input cannot be read, or the program is undefined there.
    Unhandled,
    /// The row holds totals or subtotals, and no data.
    Totals,
}

/// A program's results, for each row of a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Predictions {
    /// In the target column's notation. An unhandled row's cell is empty.
    pub cells: Cells,
    /// The same as typed values. An unhandled row's value has no meaning.
    pub values: Column,
    /// How each compares with the table.
    pub verdicts: Vec<Verdict>,
}

impl Program {
    /// The program's results on a table in memory, which must have the columns that it reads.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        Binding::new(self, &Typing::new(table, Conventions::default()))?.predict(table)
    }
}

/// A program with the columns of one table found, and their notations.
pub(crate) struct Binding<'a> {
    program: &'a Program,
    /// For each input, unless the program does not read it.
    inputs: Vec<Option<(usize, Field)>>,
    pub target: Option<(usize, Field)>,
    /// The notation of predictions: that of the target column at hand, if there is one.
    pub output: Field,
}

/// A program's values on a table, before they are written as cells.
pub(crate) struct Evaluation {
    pub values: Column,
    pub verdicts: Vec<Verdict>,
    inputs: Vec<Column>,
}

impl<'a> Binding<'a> {
    pub fn new(program: &'a Program, typing: &Typing) -> Result<Self> {
        let bind = |(input, field): (usize, &Field)| {
            let column = program.reads(input).then(|| typing.require(&field.name)).transpose()?;
            Ok(column.map(|column| (column, typing.adapt(column, field))))
        };
        let inputs = program.inputs.iter().enumerate().map(bind).collect::<Result<_>>()?;
        let target = typing.find(&program.output.name).map(|column| (column, typing.adapt(column, &program.output)));
        let output =
            target.as_ref().map_or_else(|| typing.narrowed(program.output.clone()), |(_, field)| field.clone());
        Ok(Self { program, inputs, target, output })
    }

    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        let (Evaluation { values, mut verdicts, .. }, mut cells) = (self.evaluate(table)?, Cells::default());
        for (row, verdict) in verdicts.iter_mut().enumerate() {
            cells.push_with(|text| {
                let has_value = !matches!(verdict, Verdict::Unhandled | Verdict::Totals);
                if has_value && self.output.write(values.as_slice(), row, text).is_none() {
                    *verdict = Verdict::Unhandled;
                }
            });
        }
        Ok(Predictions { cells, values, verdicts })
    }

    pub fn evaluate(&self, table: &Table) -> Result<Evaluation> {
        let (rows, ty) = (table.len(), self.program.output.ty);
        let mut verdicts = vec![Verdict::Fills; rows];
        let mut unread = Vec::new();
        let mut read = |input: &Option<(usize, Field)>| {
            let Some((column, field)) = input else { return Column::Words(Vec::new()) };
            let Reading { values, failed } = field.read(table.column(*column));
            // Other types have an undefined value, which a branch of the program may never look at.
            match field.ty.width() {
                Some(_) => failed.into_iter().for_each(|row| verdicts[row as usize] = Verdict::Unhandled),
                None => unread.extend(failed),
            }
            values
        };
        let inputs: Vec<_> = self.inputs.iter().map(&mut read).collect();
        let values = self.program.term.evaluate(&slices(&inputs), rows)?;
        for (row, verdict) in verdicts.iter_mut().enumerate() {
            if !is_defined(values.as_slice(), row, ty) {
                *verdict = Verdict::Unhandled;
            }
        }
        let mut evaluation = Evaluation { values, verdicts, inputs };
        if let Some((column, field)) = &self.target {
            self.compare(&mut evaluation, field, table.column(*column))?;
        }
        unread.retain(|&row| matches!(evaluation.verdicts[row as usize], Verdict::Fills | Verdict::Breaks));
        for row in guessed_rows(self.program, &evaluation.inputs, &unread)? {
            evaluation.verdicts[row as usize] = Verdict::Unhandled;
        }
        let is_text_input =
            |label| self.inputs.iter().flatten().any(|(at, field)| *at == label && field.ty == Type::Text);
        for (row, verdict) in evaluation.verdicts.iter_mut().enumerate() {
            let is_odd =
                *verdict != Verdict::Agrees && (*verdict != Verdict::Fills || self.target.is_some() || row + 1 == rows);
            if is_odd && totals_label(table, row).is_some_and(|label| !is_text_input(label)) {
                *verdict = Verdict::Totals;
            }
        }
        Ok(evaluation)
    }

    fn compare(&self, evaluation: &mut Evaluation, target: &Field, cells: &Cells) -> Result<()> {
        let Reading { values: outputs, failed } = target.read(cells);
        let expected = Examples { inputs: Vec::new(), outputs, ty: target.ty, tolerance: self.program.tolerance };
        let predicted = evaluation.values.as_slice();
        let evaluate = |(loss, most): &(Term, f64)| -> Result<_> {
            let (mut losses, holes) = (Column::new(loss.ty()), [predicted, expected.outputs.as_slice()]);
            loss.evaluate_into(&slices(&evaluation.inputs), &holes, cells.len(), &mut losses)?;
            Ok((losses, loss.ty(), *most))
        };
        let losses = self.program.loss.as_ref().map(evaluate).transpose()?;
        let agrees = |row| match &losses {
            Some((losses, ty, most)) => losses.as_slice().value(row, *ty).to_f64(*ty).is_some_and(|loss| loss <= *most),
            None => expected.agrees(predicted, row),
        };
        let mut failed = failed.into_iter().peekable();
        for (row, verdict) in evaluation.verdicts.iter_mut().enumerate() {
            let is_read = failed.next_if_eq(&(row as u32)).is_none();
            let is_missing = (!is_read || target.ty == Type::Text) && target.is_missing(cells.get(row));
            if *verdict != Verdict::Unhandled && !is_missing {
                *verdict = if is_read && agrees(row) { Verdict::Agrees } else { Verdict::Breaks };
            }
        }
        Ok(())
    }

    /// Why a row has no prediction.
    pub fn reason(&self, table: &Table, row: usize) -> String {
        let mut cells = self.inputs.iter().flatten().map(|(column, field)| (field, table.column(*column).get(row)));
        let culprit = cells
            .find(|(field, cell)| field.parse(cell).is_none() || (field.ty == Type::Text && cell.trim().is_empty()));
        match culprit {
            Some((field, cell)) => unreadable(field, cell),
            None if self.output.lacks_months() => {
                format!("`{}` has too few months to tell their language", self.output.name)
            }
            None => "the program has no value for it".to_owned(),
        }
    }

    /// The columns that the program reads.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().map(|(column, _)| *column)
    }
}

/// Those of these rows on which the program would only guess.
fn guessed_rows(program: &Program, inputs: &[Column], rows: &[u32]) -> Result<Vec<u32>> {
    let Some(guesses) = rows.first().and_then(|_| program.guesses()) else { return Ok(Vec::new()) };
    let gather = |input: &Column| input.as_slice().gather(if input.is_empty() { &[] } else { rows });
    let truths = guesses.evaluate(&slices(&Vec::from_iter(inputs.iter().map(gather))), rows.len())?;
    Ok(rows.iter().zip(truths.as_slice().words()).filter(|(_, truth)| **truth != 0).map(|(row, _)| *row).collect())
}

fn slices(columns: &[Column]) -> Vec<Slice<'_>> {
    columns.iter().map(Column::as_slice).collect()
}

#[inline]
pub(super) fn is_defined(values: Slice, row: usize, ty: Type) -> bool {
    match ty {
        Type::Bool | Type::Bits { .. } => true,
        Type::Text | Type::List => values.texts().get(row) != noisyn_core::UNDEFINED_TEXT,
        Type::Int | Type::Decimal => i128::read(values, row).is_some(),
        _ => values.value(row, ty) != noisyn_core::Value::Undefined,
    }
}
