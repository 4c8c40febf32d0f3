//! Asking about a table: the questions are its rows with a blank target.

use std::collections::HashMap;

use noisyn_core::{Status, Type};
use noisyn_table::Table;

use super::journal::Journal;
use super::{Ask, Oracle, Question, Reply};
use crate::notation::Typing;
use crate::{Engine, Error, Field, Learn, Report, Result};

/// The answers that a blank column gets before anything is learned.
const FIRST_ANSWERS: usize = 2;
/// The answers in a row after which, with no rule in sight, it stops asking.
const MOST_IN_VAIN: usize = 12;

impl Engine {
    /// Learns a column of a table, and asks for the blank rows on which good programs disagree until there are none.
    ///
    /// Returns the report, and the table with the answers in it.
    pub fn ask_table(&self, table: &Table, options: &Ask, oracle: &mut dyn Oracle) -> Result<(Report, Table)> {
        let (names, typing) = (table.names(), Typing::new(table, options.learn.conventions));
        let last = (0..names.len()).rfind(|&column| table.has_heading(column)).unwrap_or(names.len().saturating_sub(1));
        let target = options.learn.target.as_ref().map_or(Ok(last), |name| typing.require(name))?;
        let inputs: Vec<_> = match &options.learn.inputs {
            Some(inputs) => inputs.iter().map(|name| typing.require(name)).collect::<Result<_>>()?,
            None => (0..names.len()).filter(|&column| column != target).collect(),
        };
        if inputs.is_empty() || inputs.contains(&target) {
            return Err(Error::data("the table needs a target column, and another to learn it from"));
        }
        let fields: Vec<_> =
            inputs.iter().chain([&target]).map(|&column| Field::new(&names[column], Type::Text)).collect();
        let (mut journal, earlier) = Journal::open(options.answers.as_deref(), &fields)?;
        // An answer serves every row with the same inputs. A skipped row has none.
        let mut answers: HashMap<Vec<String>, Option<String>> = HashMap::new();
        answers
            .extend(earlier.into_iter().map(|mut cells| (cells.pop(), cells)).map(|(answer, cells)| (cells, answer)));
        let cells_of =
            |row: usize| inputs.iter().map(|&column| table.column(column).get(row).to_owned()).collect::<Vec<_>>();
        let blank: Vec<_> = (0..table.len()).filter(|&row| table.column(target).is_blank(row)).collect();
        let learn = Learn { target: Some(names[target].clone()), ..options.learn.clone() };

        let (mut questions_left, mut in_vain) = (options.max_questions, 0);
        loop {
            let answer = |row: usize| answers.get(&cells_of(row))?.as_deref();
            let given = table.column(target).iter().enumerate();
            let column = given.map(|(row, cell)| cell.trim().is_empty().then(|| answer(row)).flatten().unwrap_or(cell));
            let filled = table.with_column(target, column.collect());
            let known = filled.column(target).iter().filter(|cell| !cell.trim().is_empty()).count();
            let is_open = |row: &usize| !answers.contains_key(&cells_of(*row));
            // Neighbouring rows tend to be alike, so rows with nothing to choose between them are taken far apart.
            let far = || {
                blank
                    .iter()
                    .cycle()
                    .skip(blank.len() * (answers.len() * 5 % 8) / 8)
                    .take(blank.len())
                    .copied()
                    .find(is_open)
            };
            let opener = far().filter(|_| known < FIRST_ANSWERS && questions_left > 0);
            let row = match opener {
                Some(row) => row,
                None => {
                    let report = self.learn(&filled, &learn)?;
                    let is_lost = report.status == Status::Unexplained;
                    in_vain = if is_lost { in_vain + 1 } else { 0 };
                    let ambiguous =
                        report.filled.iter().filter(|row| !row.alternatives.is_empty()).map(|row| row.at.row);
                    let unhandled = report
                        .unhandled
                        .iter()
                        .map(|row| row.at.row)
                        .filter(|row| blank.binary_search(&(row - 1)).is_ok());
                    let doubtful = report
                        .next_question
                        .into_iter()
                        .chain(ambiguous)
                        .chain(unhandled)
                        .map(|row| row - 1)
                        .find(is_open);
                    let goes_on = questions_left > 0 && in_vain <= MOST_IN_VAIN && !learn.search.cancel.is_cancelled();
                    match doubtful.or_else(|| far().filter(|_| is_lost)).filter(|_| goes_on) {
                        Some(row) => row,
                        None => return Ok((report, filled)),
                    }
                }
            };
            let (cells, number) = (cells_of(row), answers.values().flatten().count() + 1);
            let (inputs, output) = (fields.iter().zip(cells.clone()).collect(), &fields[inputs.len()]);
            questions_left -= 1;
            let answer = match oracle.reply(&Question { number, inputs, output, place: Some(table.place(row)) })? {
                Reply::Answer(answer) => Some(answer),
                Reply::Skip => None,
                Reply::Stop => {
                    questions_left = 0;
                    None
                }
            };
            answer
                .iter()
                .try_for_each(|answer| journal.record(&[&cells[..], std::slice::from_ref(answer)].concat()))?;
            answers.insert(cells, answer);
        }
    }
}
