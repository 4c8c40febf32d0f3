use std::collections::HashMap;

use rust_xlsxwriter::{ExcelDateTime, Format, Worksheet, XlsxError};

use crate::record::Stored;
use crate::{Addition, AtomicFile, Cells, Error, Reader, Table, Unit};

/// A workbook of one sheet, written row by row. No cell is ever written as a formula.
pub(crate) struct Workbook {
    book: rust_xlsxwriter::Workbook,
    file: AtomicFile,
    formats: HashMap<String, Format>,
    /// The index of the next row.
    next: u32,
    /// Whether rows keep the numbers that they had in the sheet that was read.
    keeps_places: bool,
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
    /// Starts the sheet. If `like` reads a sheet with a header, its titles stay, and every row stays in its place.
    pub fn new(file: AtomicFile, like: &Reader) -> Result<Self, Error> {
        let (mut book, mut formats) = (rust_xlsxwriter::Workbook::new(), HashMap::new());
        let (sheet, header) =
            (book.add_worksheet_with_constant_memory()?, like.header_number.filter(|_| like.unit == Unit::Row));
        for title in like.titles.iter().filter(|_| header.is_some()) {
            for (column, (text, stored)) in (0..).zip(title.cells.iter().zip(&title.stored)) {
                write_cell(sheet, &mut formats, (title.number as u32 - 1, column), text, stored.clone())?;
            }
        }
        Ok(Self {
            book,
            file,
            formats,
            next: header.map_or(0, |number| number as u32 - 1),
            keeps_places: header.is_some(),
        })
    }

    pub fn write(&mut self, header: Option<Cells>, table: &Table, added: &Addition) -> Result<(), Error> {
        let sheet = self.book.worksheet_from_index(0)?;
        if let Some(header) = header {
            sheet.write_row_with_format(self.next, 0, header.iter(), &Format::new().set_bold())?;
            self.next += 1;
        }
        for row in 0..table.len() {
            if self.keeps_places {
                self.next = table.numbers[row] as u32 - 1;
            }
            for column in 0..=table.columns.len() {
                let (text, stored) = if added.covers(table, row, column) {
                    let text = added.cells.get(row);
                    (text, if added.is_text { Stored::Text } else { guess(text) })
                } else {
                    let text = table.columns[column].get(row);
                    let stored = table.stored.get(column).filter(|stored| stored.len() == table.len());
                    (text, stored.map_or_else(|| guess(text), |stored| stored[row].clone()))
                };
                write_cell(sheet, &mut self.formats, (self.next, column as u16), text, stored)?;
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

fn write_cell(
    sheet: &mut Worksheet,
    formats: &mut HashMap<String, Format>,
    (row, column): (u32, u16),
    text: &str,
    stored: Stored,
) -> Result<(), XlsxError> {
    let written = match stored {
        Stored::Text => sheet.write_string(row, column, text),
        Stored::Bool(value) => sheet.write_boolean(row, column, value),
        Stored::Number(value, code) if matches!(&*code, "" | "General") => sheet.write_number(row, column, value),
        Stored::Number(value, code) => {
            let format = formats.entry(code.to_string()).or_insert_with(|| Format::new().set_num_format(&*code));
            sheet.write_number_with_format(row, column, value, format)
        }
    };
    written.map(drop)
}

/// A number or a date, if the sheet would show it as this very text. So leading zeros and long ids stay text.
fn guess(text: &str) -> Stored {
    if let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes()
        && text.bytes().filter(u8::is_ascii_digit).count() == 8
        && let Ok(date) = ExcelDateTime::parse_from_str(text)
    {
        return Stored::Number(date.to_excel(), "yyyy-mm-dd".into());
    }
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() && text.len() <= 15 && format!("{value:.decimals$}") == text => {
            let code = if decimals == 0 { "0".to_owned() } else { format!("0.{}", "0".repeat(decimals)) };
            Stored::Number(value, code.into())
        }
        _ => Stored::Text,
    }
}
