use std::fmt::{Display, Write};

/// A run of text cells in one buffer: a column, or a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
    are_floats: bool,
}

impl Cells {
    /// Cells that show these values, such as numbers.
    pub fn display(values: impl IntoIterator<Item = impl Display>) -> Self {
        let mut cells = Self::default();
        for value in values {
            cells.push_with(|text| write!(text, "{value}").unwrap_or_default());
        }
        cells
    }

    /// The same cells, known to be floats. Their column then takes fractions, even if these are all whole.
    pub fn of_floats(self) -> Self {
        Self { are_floats: true, ..self }
    }

    /// Whether they are known to be floats.
    pub fn are_floats(&self) -> bool {
        self.are_floats
    }

    /// The number of cells.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The cell at `index`. Cells past the end are empty.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Whether the cell at `index` holds nothing but white space.
    #[inline]
    pub fn is_blank(&self, index: usize) -> bool {
        self.get(index).chars().all(char::is_whitespace)
    }

    /// Appends a cell.
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.push_with(|text| text.push_str(cell));
    }

    /// Appends the cell that `write` adds to the end of the buffer. It must leave the earlier text alone.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    /// Keeps the first `len` cells, or pads to that many with empty ones.
    pub fn resize(&mut self, len: usize) {
        self.ends.resize(len, self.text.len());
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut all = Self::default();
        cells.into_iter().for_each(|cell| all.push(cell.as_ref()));
        all
    }
}
