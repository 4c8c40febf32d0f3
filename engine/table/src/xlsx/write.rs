use std::collections::HashMap;

use rust_xlsxwriter::{ExcelDateTime, Format, XlsxError};

use crate::{Addition, AtomicFile, Cells, Error, Table};

/// The characters of a cell.
pub(super) const LONGEST_CELL: usize = 32_767;
pub(super) const DATE_FORMAT: &str = "yyyy-mm-dd";

/// A new workbook of one sheet, written row by row. No cell is ever written as a formula.
pub(crate) struct Workbook {
    book: rust_xlsxwriter::Workbook,
    file: AtomicFile,
    formats: HashMap<String, Format>,
    /// The index of the next row.
    next: u32,
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        match error {
            XlsxError::IoError(cause) => cause.into(),
            XlsxError::RowColumnLimitError => Error::new("the table is larger than a sheet; write it as CSV"),
            XlsxError::MaxStringLengthExceeded => Error::new("a cell is longer than a sheet allows; write it as CSV"),
            other => Error::new(other),
        }
    }
}

impl Workbook {
    pub fn new(file: AtomicFile) -> Result<Self, Error> {
        let mut book = rust_xlsxwriter::Workbook::new();
        book.add_worksheet_with_constant_memory()?;
        Ok(Self { book, file, formats: HashMap::new(), next: 0 })
    }

    pub fn write(&mut self, header: Option<Cells>, table: &Table, added: &Addition) -> Result<(), Error> {
        let sheet = self.book.worksheet_from_index(0)?;
        if let Some(header) = header {
            sheet.write_row_with_format(self.next, 0, header.iter(), &Format::new().set_bold())?;
            self.next += 1;
        }
        for row in 0..table.len() {
            for column in 0..=table.columns.len() {
                let is_added = added.covers(table, row, column);
                let text = if is_added { added.cells.get(row) } else { table.columns[column].get(row) };
                match as_number(text).filter(|_| !(is_added && added.is_text)) {
                    Some((number, code)) => {
                        let format =
                            self.formats.entry(code).or_insert_with_key(|code| Format::new().set_num_format(code));
                        sheet.write_number_with_format(self.next, column as u16, number, format)?
                    }
                    None => sheet.write_string(self.next, column as u16, text)?,
                };
            }
            self.next += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.book.save_to_writer(&mut self.file)?;
        Ok(self.file.commit()?)
    }
}

/// A number or a date and its format, if the sheet would show it as this very text. So leading zeros and long ids stay
/// text.
pub(super) fn as_number(text: &str) -> Option<(f64, String)> {
    if let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes()
        && text.bytes().filter(u8::is_ascii_digit).count() == 8
        && let Ok(date) = ExcelDateTime::parse_from_str(text)
    {
        return Some((date.to_excel(), DATE_FORMAT.into()));
    }
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() && text.len() <= 15 && format!("{value:.decimals$}") == text => {
            let code = if decimals == 0 { "0".to_owned() } else { format!("0.{}", "0".repeat(decimals)) };
            Some((value, code))
        }
        _ => None,
    }
}
