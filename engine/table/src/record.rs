use crate::{Cells, Error};

/// One row of a file, before anyone knows whether it is a title, the header or data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// As the user's editor numbers it.
    pub number: u64,
    pub cells: Cells,
}

impl Record {
    pub fn clear(&mut self) {
        self.cells.resize(0);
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
