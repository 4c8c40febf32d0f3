use std::collections::HashMap;

use rust_xlsxwriter::{ExcelDateTime, Format, Worksheet, XlsxError};

use crate::record::Stored;
use crate::{Addition, AtomicFile, Cells, Error, Table};

/// A workbook of one sheet, written row by row. No cell is ever written as a formula.
pub(crate) struct Workbook {
    book: rust_xlsxwriter::Workbook,
    file: AtomicFile,
    formats: HashMap<String, Format>,
    rows: u32,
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
        Ok(Self { book, file, formats: HashMap::new(), rows: 0 })
    }

    pub fn write(&mut self, header: Option<Cells>, table: &Table, added: &Addition) -> Result<(), Error> {
        let sheet = self.book.worksheet_from_index(0)?;
        if let Some(header) = header {
            sheet.write_row_with_format(0, 0, header.iter(), &Format::new().set_bold())?;
            self.rows = 1;
        }
        for row in 0..table.len() {
            for column in 0..=table.columns.len() {
                let (text, stored) = if added.covers(table, row, column) {
                    let text = added.cells.get(row);
                    (text, if added.is_text { Stored::Text } else { guess(text) })
                } else {
                    let text = table.columns[column].get(row);
                    let stored = table.stored.get(column).filter(|stored| stored.len() == table.len());
                    (text, stored.map_or_else(|| guess(text), |stored| stored[row].clone()))
                };
                write_cell(sheet, &mut self.formats, (self.rows, column as u16), text, stored)?;
            }
            self.rows += 1;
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
