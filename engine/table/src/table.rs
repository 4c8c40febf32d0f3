use std::fmt;

use crate::record::Record;
use crate::{Cells, Error};

/// What the user's editor counts in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// Lines of a text file.
    Line,
    /// Rows of a sheet, or of a table in memory.
    #[default]
    Row,
    /// Items of a JSON array.
    Record,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Line => "line",
            Self::Row => "row",
            Self::Record => "record",
        })
    }
}

/// Where the user finds a row, such as "line 7".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// What is counted.
    pub unit: Unit,
    /// Counted from 1, with titles, the header and empty rows included.
    pub number: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.unit, self.number)
    }
}

/// Named columns of text cells: a whole table, or one batch of its rows.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) names: Vec<String>,
    /// The header's cells as they were written.
    pub(crate) headings: Cells,
    pub(crate) columns: Vec<Cells>,

    pub(crate) numbers: Vec<u64>,
    pub(crate) unit: Unit,
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// A table from named columns of one length. Its rows are numbered from 1.
    pub fn from_columns<N: Into<String>>(columns: impl IntoIterator<Item = (N, Cells)>) -> Result<Self, Error> {
        let (names, columns): (Vec<String>, Vec<Cells>) =
            columns.into_iter().map(|(name, cells)| (name.into(), cells)).unzip();
        let rows = columns.first().map_or(0, Cells::len);
        if let Some(odd) = columns.iter().position(|cells| cells.len() != rows) {
            let (first, name, len) = (&names[0], &names[odd], columns[odd].len());
            return Err(Error::new(format!("column `{name}` has {len} rows, but column `{first}` has {rows}")));
        }
        let headings: Cells = names.iter().collect();
        let names = crate::header::names(headings.iter());
        Ok(Self { names, headings, columns, numbers: (1..=rows as u64).collect(), ..Self::default() })
    }

    /// The column names: trimmed, distinct and never empty.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the column at `index` has a name of the user's, and not just its letter.
    pub fn has_heading(&self, index: usize) -> bool {
        !self.headings.is_blank(index)
    }

    /// The cells of the column at `index`.
    pub fn column(&self, index: usize) -> &Cells {
        &self.columns[index]
    }

    /// The same table with other cells in the column at `index`, cut or padded to its rows.
    pub fn with_column(&self, index: usize, mut cells: Cells) -> Self {
        let mut table = self.clone();
        cells.resize(self.len());
        table.columns[index] = cells;

        table
    }

    /// The number of data rows.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Whether there are no data rows.
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Where the user finds the data row at index `row`.
    pub fn place(&self, row: usize) -> Place {
        Place { unit: self.unit, number: self.numbers[row] }
    }

    /// The choices made in reading that the user should know of, such as a title passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn widen(&mut self, width: usize) {
        let rows = self.len();
        self.columns.resize_with(width, || std::iter::repeat_n("", rows).collect());
    }

    pub(crate) fn push(&mut self, record: &Record) {
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.push(record.cells.get(index));
        }
        self.numbers.push(record.number);
    }
}
