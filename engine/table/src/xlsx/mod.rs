//! Excel workbooks.

mod read;
mod write;

pub(crate) use read::Sheet;
pub(crate) use write::Workbook;
