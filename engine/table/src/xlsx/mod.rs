//! Excel workbooks.

mod amend;
mod package;
mod read;
mod write;

pub(crate) use amend::{Amendment, Original};
pub(crate) use read::Sheet;
pub(crate) use write::Workbook;
