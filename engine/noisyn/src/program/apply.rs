//! Streams a table through a program, in constant memory.

use std::io::Write;
use std::path::Path;

use noisyn_core::{Type, parallel_each};
use noisyn_table::{Addition, Place, ReadOptions, Reader, Table, Writer};

use super::{Binding, Predictions, Program, Verdict};
use crate::notation::Typing;
use crate::{Conventions, Error, ErrorKind, Result, Search, check_outputs};

/// The heading of the added column.
const HEADING: &str = "predicted";
/// A batch holds about this many cells, so that it stays in cache.
const BATCH_CELLS: usize = 1 << 15;
/// The batches that are read, predicted or written at a time.
const BATCHES: usize = 4;
/// The rows of each kind that a summary names.
const MOST_FINDINGS: usize = 20;

/// The options of [`Program::apply`].
#[derive(Clone, Default)]
pub struct Apply {
    /// Whether blank cells of the target column get the prediction.
    pub fill: bool,
    /// Whether cells of the target column that break the program get the prediction.
    pub correct: bool,
    /// How to read the file.
    pub read: ReadOptions,
    /// How to read its cells.
    pub conventions: Conventions,
    /// The threads, and a way to cancel.
    pub search: Search,
}

/// Where [`Program::apply`] writes.
pub enum Output<'a> {
    /// A file, which appears whole or not at all. Its extension chooses xlsx, TSV or CSV.
    File(&'a Path),
    /// A stream of CSV.
    Stream(&'a mut (dyn Write + Send)),
}

/// What [`Program::apply`] met.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Applied {
    /// The number of data rows.
    pub rows: usize,
    /// How many have a target that differs from the prediction.
    pub broken: usize,
    /// How many have no prediction.
    pub unhandled: usize,
    /// The first twenty of each of those kinds, in the table's order.
    pub findings: Vec<Finding>,
    /// Choices made in reading that the user should know of.
    pub notes: Vec<String>,
}

/// A row that breaks a program, or that it cannot handle.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Where the user finds it.
    pub place: Place,
    /// What is the matter.
    pub message: String,
}

impl Program {
    /// Writes the table in a file back, with one more column, `predicted`. `-` reads standard input.
    pub fn apply(&self, data: impl AsRef<Path>, output: Output, options: &Apply) -> Result<Applied> {
        if let Output::File(path) = output {
            check_outputs(&[data.as_ref()], [path])?;
        }
        self.apply_to(Reader::open(data, &options.read)?, output, options)
    }

    /// As [`apply`](Self::apply), for a table that is already open.
    pub fn apply_to(&self, mut reader: Reader, output: Output, options: &Apply) -> Result<Applied> {
        if options.correct && !self.is_explained {
            return Err(Error::usage("this program did not explain its own data, so it cannot correct rows"));
        }
        let batch_rows = (BATCH_CELLS / reader.names().len().max(1)).max(256);
        let mut unread = vec![reader.read(batch_rows)?];
        let typing = Typing::new(&unread[0], options.conventions);
        if options.fill || options.correct {
            typing.require(&self.output.name).map_err(|error| error.in_file(reader.name()))?;
        }
        let binding = Binding::new(self, &typing).map_err(|error| error.in_file(reader.name()))?;
        let mut is_exhausted = unread[0].len() < batch_rows;
        let writer = match output {
            Output::File(path) => Writer::create(path, &reader, HEADING)?,
            Output::Stream(stream) => Writer::new(stream, HEADING),
        };
        let applied = Applied { notes: reader.notes().to_vec(), ..Applied::default() };
        let mut sink = Sink { writer, binding: &binding, options, applied };

        // A pipeline: while some batches are predicted, the next are read and the last are written.
        let (control, mut unwritten) = (options.search.start(), Vec::new());
        while !unread.is_empty() {
            if control.interrupt().is_some() {
                return Err(Error::new(ErrorKind::Cancelled, "stopped before the end of the table"));
            }
            let (mut read, mut written) = (Ok(Vec::new()), Ok(()));
            let mut predicted: Vec<_> = unread.iter().map(|_| None).collect();
            let mut jobs: Vec<Box<dyn FnOnce() + Send>> = Vec::new();
            if !is_exhausted {
                jobs.push(Box::new(|| read = (0..BATCHES).map(|_| reader.read(batch_rows)).collect()));
            }
            if !unwritten.is_empty() {
                jobs.push(Box::new(|| written = sink.write(std::mem::take(&mut unwritten))));
            }
            for (table, result) in unread.iter().zip(&mut predicted) {
                jobs.push(Box::new(|| *result = Some(binding.predict(table))));
            }
            parallel_each(&control, jobs, |job| job());
            written?;
            let predicted: Vec<_> = predicted.into_iter().flatten().collect::<Result<_>>()?;
            unwritten = std::mem::replace(&mut unread, read?).into_iter().zip(predicted).collect();
            is_exhausted = unread.last().is_none_or(|table| table.len() < batch_rows);
        }
        sink.write(unwritten)?;
        sink.writer.finish()?;
        Ok(sink.applied)
    }
}

/// The end of the pipeline: writes batches, and keeps count.
struct Sink<'a, 'w> {
    writer: Writer<'w>,
    binding: &'a Binding<'a>,
    options: &'a Apply,
    applied: Applied,
}

impl Sink<'_, '_> {
    fn write(&mut self, batches: Vec<(Table, Predictions)>) -> Result<()> {
        let Apply { fill, correct, .. } = *self.options;
        for (table, predictions) in batches {
            let gives_way =
                |&verdict: &Verdict| fill && verdict == Verdict::Fills || correct && verdict == Verdict::Breaks;
            let rows: Vec<_> = predictions.verdicts.iter().map(gives_way).collect();
            let replaces = self.binding.target.as_ref().map(|(column, _)| (*column, &rows[..]));
            let is_text = self.binding.output.ty == Type::Text;
            self.writer.write(&table, &Addition { cells: &predictions.cells, is_text, replaces })?;
            self.count(&table, &predictions);
        }
        Ok(())
    }

    fn count(&mut self, table: &Table, predictions: &Predictions) {
        self.applied.rows += table.len();
        for (row, verdict) in predictions.verdicts.iter().enumerate() {
            let count = match verdict {
                Verdict::Breaks => &mut self.applied.broken,
                Verdict::Unhandled => &mut self.applied.unhandled,
                Verdict::Agrees | Verdict::Fills | Verdict::Totals => continue,
            };
            *count += 1;
            if *count <= MOST_FINDINGS {
                let message = match &self.binding.target {
                    Some((column, field)) if *verdict == Verdict::Breaks => {
                        let (found, predicted) = (table.column(*column).get(row), predictions.cells.get(row));
                        format!("`{}` is {found:?}, but should be {predicted:?}", field.name)
                    }
                    _ => format!("no prediction: {}", self.binding.reason(table, row)),
                };
                self.applied.findings.push(Finding { place: table.place(row), message });
            }
        }
    }
}
