//! Which of a table's columns hold dates, and how they spell them.

use super::{Kind, Typing};
use crate::notation::{Dates, Field, Notation, date};

impl Typing<'_> {
    /// Whether a column holds dates.
    pub fn is_date(&self, column: usize) -> bool {
        let may_be_date = |cell: &&str| cell.len() >= 6 && cell.contains(|c: char| c.is_ascii_digit());
        self.kind(column) == Kind::Text
            && self.samples[column].iter().take(16).any(may_be_date)
            && self.dates(column) != Ok(None)
    }

    /// A cell with an offset from UTC that is not 0.
    pub fn local_time(&self, column: usize) -> Option<&str> {
        self.samples[column].iter().copied().find(|cell| date::is_local(cell))
    }

    /// A cell of a column that seems to hold dates, in a spelling that is not known.
    pub fn unread_date(&self, column: usize) -> Option<&str> {
        let cells = &self.samples[column];
        let is_unread = self.kind(column) == Kind::Text && !self.is_date(column);
        cells.first().copied().filter(|_| is_unread && cells.iter().take(16).all(|cell| date::is_date_like(cell)))
    }

    /// Whether a column holds dates that the operator `parse_date` mostly cannot read.
    pub fn is_foreign_date(&self, column: usize) -> bool {
        let is_foreign = |dates: Dates| dates.is_foreign() || self.local_time(column).is_some();
        self.is_date(column) && self.dates(column).is_ok_and(|dates| dates.is_some_and(is_foreign))
    }

    /// A field whose months are in the language of the table's other dates, as far as its own leave that open.
    pub fn narrowed(&self, mut field: Field) -> Field {
        if let Notation::Date(dates) = &mut field.notation {
            dates.narrow(self.samples.iter().flatten().copied());
        }
        field
    }

    pub(super) fn dates(&self, column: usize) -> Result<Option<Dates>, String> {
        let infer = || date::infer(&self.samples[column], self.table.column(column).iter(), self.conventions.dates);
        self.dates[column].get_or_init(|| infer().map_err(String::from)).clone()
    }
}
