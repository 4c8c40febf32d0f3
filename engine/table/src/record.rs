use std::sync::Arc;

use crate::{Cells, Error};

/// One row of a file, before anyone knows whether it is a title, the header or data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// As the user's editor numbers it.
    pub number: u64,
    pub cells: Cells,
    /// Parallel to `cells` in formats that store types, and otherwise empty.
    pub stored: Vec<Stored>,
}

/// What a cell was in a format that stores types, so that a spreadsheet can be written with the same.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "spreadsheets"), allow(dead_code))]
pub(crate) enum Stored {
    #[default]
    Text,
    Bool(bool),
    /// A number or a date, and its spreadsheet number format.
    Number(f64, Arc<str>),
}

impl Record {
    pub fn clear(&mut self) {
        self.cells.resize(0);
        self.stored.clear();
    }

    /// The indices of the cells that are not blank.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.cells.len()).filter(|&index| !self.cells.is_blank(index))
    }
}

/// A file format, as a stream of records.
pub(crate) trait Source: Send {
    /// Overwrites `record` with the next one, or returns `false` at the end.
    fn next(&mut self, record: &mut Record) -> Result<bool, Error>;

    /// The column names met so far, in a format whose records name their own cells.
    fn keys(&self) -> Option<&[String]> {
        None
    }
}
