use std::fmt::Write;
use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::Original;
use crate::record::{Record, Source};
use crate::{Error, ReadOptions};

type Book = Xlsx<Cursor<Arc<[u8]>>>;

/// The rows of one sheet. The cell reader borrows its workbook, so both live on a thread that sends the rows.
pub(crate) struct Sheet(Receiver<Result<Option<Record>, Error>>);

impl Sheet {
    pub fn open(
        mut stream: impl Read,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Original), Error> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        let bytes = Arc::<[u8]>::from(bytes);
        check_size(&bytes)?;
        let mut book = Xlsx::new(Cursor::new(bytes.clone())).map_err(unreadable)?;
        let name = choose_sheet(&mut book, options.sheet.as_deref(), notes)?;
        let original = Original { bytes, sheet: name.clone(), counts_from_1904: book.has_1904_epoch() };
        let (sender, receiver) = sync_channel(1024);
        std::thread::Builder::new().spawn(move || {
            let end = for_each_row(&mut book, &name, |record| sender.send(Ok(Some(record))).is_ok());
            // No one waits for the end if the reader was dropped.
            sender.send(end.map(|()| None)).ok();
            while sender.send(Ok(None)).is_ok() {}
        })?;
        Ok((Self(receiver), original))
    }
}

impl Source for Sheet {
    fn next(&mut self, record: &mut Record) -> Result<bool, Error> {
        let next = self.0.recv().map_err(|_| Error::new("the workbook is damaged"))??;
        Ok(next.map(|next| *record = next).is_some())
    }
}

/// Sheets are streamed, but the other parts are held unpacked.
fn check_size(bytes: &[u8]) -> Result<(), Error> {
    const MOST_HELD: u64 = 1 << 30;
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    for name in ["xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"] {
        if archive.by_name(name).is_ok_and(|part| part.size() > MOST_HELD) {
            return Err(Error::new("the workbook's texts or styles take more than 1 GiB; save the sheet as CSV"));
        }
    }
    Ok(())
}

fn unreadable(error: XlsxError) -> Error {
    Error::new(format!("this is no readable xlsx workbook ({error}); save it again as xlsx or CSV"))
}

fn choose_sheet(book: &mut Book, wanted: Option<&str>, notes: &mut Vec<String>) -> Result<String, Error> {
    let list = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if let Some(wanted) = wanted {
        let names = book.sheet_names();
        let found = names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        return found.cloned().ok_or_else(|| Error::new(format!("no sheet `{wanted}`; it has {}", list(&names))));
    }
    let sheets = book.sheets_metadata().to_vec();
    let (mut tables, mut others) = (Vec::new(), Vec::new());
    for sheet in sheets.into_iter().filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible) {
        let (mut rows, mut wide_rows) = (0, 0);
        for_each_row(book, &sheet.name, |record| {
            rows += 1;
            wide_rows += usize::from(record.filled().count() > 1);
            rows < crate::header::SAMPLE_ROWS
        })?;
        match (rows, wide_rows) {
            (0, _) => {}
            (_, 0 | 1) => others.push(sheet.name),
            _ => tables.push(sheet.name),
        }
    }
    if let [first, rest @ ..] = &tables[..]
        && !rest.is_empty()
    {
        notes.push(format!("Read sheet `{first}`, not {}; `--sheet` chooses another.", list(rest)));
    }
    tables.into_iter().chain(others).next().ok_or_else(|| Error::new("there is no table here: every sheet is empty"))
}

/// Gives `take` each row that has a cell, for as long as it returns `true`.
fn for_each_row(book: &mut Book, sheet: &str, mut take: impl FnMut(Record) -> bool) -> Result<(), Error> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let code = |style: &calamine::Style| style.number_format.as_ref().map_or("", |format| &format.format_code).into();
    let formats: Vec<String> = cells.styles().iter().map(code).collect();
    let mut record = Record::default();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let ((row, column), value) = (cell.get_position(), cell.get_value());
        if *value == DataRef::Empty {
            continue;
        }
        let (number, column) = (u64::from(row) + 1, column as usize);
        if number != record.number && !record.cells.is_empty() && !take(std::mem::take(&mut record)) {
            return Ok(());
        }
        if column < record.cells.len() || column > usize::from(u16::MAX) {
            return Err(Error::new(format!("the workbook is damaged: the cells of row {number} are out of order")));
        }
        record.number = number;
        record.cells.resize(column);
        record.cells.push(&text(value, formats.get(style).map_or("", String::as_str)));
    }
    if !record.cells.is_empty() {
        take(record);
    }
    Ok(())
}

fn text(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Int(value) => number_text(*value as f64, format),
        DataRef::Float(value) => number_text(*value, format),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(date) => date_text(date, format),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// The 15 digits that a spreadsheet keeps, padded with the zeros that the format shows: `007`, `12.50`.
fn number_text(value: f64, format: &str) -> String {
    let value = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    let format = format.split(';').next().unwrap_or_default();
    if !format.is_empty() && format.bytes().all(|byte| byte == b'0') && value.fract() == 0.0 {
        return format!("{value:0width$}", width = format.len());
    }
    let shown = format.split_once("0.").map_or(0, |(_, rest)| rest.bytes().take_while(|&byte| byte == b'0').count());
    let plain = value.to_string();
    let needed = plain.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    if needed < shown && !format.contains(['%', 'E']) { format!("{value:.shown$}") } else { plain }
}

/// ISO 8601, with the time of day if the cell has or shows one.
fn date_text(date: &ExcelDateTime, format: &str) -> String {
    if date.is_duration() {
        let (sign, seconds) = (if date.as_f64() < 0.0 { "-" } else { "" }, (date.as_f64().abs() * 86_400.0).round());
        let seconds = seconds as u64;
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = date.to_ymd_hms_milli();
    let mut text = if date.as_f64() < 1.0 { String::new() } else { format!("{year:04}-{month:02}-{day:02}") };
    if text.is_empty() || format.contains(':') || (hour, minute, second, milli) != (0, 0, 0, 0) {
        let space = if text.is_empty() { "" } else { " " };
        let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
        write!(text, "{space}{hour:02}:{minute:02}:{second:02}{fraction}").expect("a string takes any text");
    }
    text
}
