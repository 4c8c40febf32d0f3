use std::io::Write;
use std::path::Path;

use crate::formula::is_formula;
use crate::reader::has_extension;
use crate::{AtomicFile, Cells, Error, Reader, Table};

/// The column that a [`Writer`] adds to a batch of rows.
pub struct Addition<'a> {
    /// One cell for each row.
    pub cells: &'a Cells,
    /// Whether the cells are text even where they look like numbers.
    pub is_text: bool,
    /// A column of the table, and for each row whether its cell gives way to the added one.
    pub replaces: Option<(usize, &'a [bool])>,
}

impl Addition<'_> {
    /// Whether the added cell stands at this place. The added column itself is the one past the table's last.
    #[inline]
    pub(crate) fn covers(&self, table: &Table, row: usize, column: usize) -> bool {
        column == table.columns.len() || self.replaces.is_some_and(|(target, rows)| target == column && rows[row])
    }
}

/// Writes a table back with one more column. The user's cells stay as they were.
pub struct Writer<'a> {
    sink: Sink<'a>,
    name: String,
    heading: String,
    /// The number of columns, once the header is out.
    width: Option<usize>,
}

enum Sink<'a> {
    Stream(csv::Writer<&'a mut (dyn Write + Send)>),
    File(csv::Writer<AtomicFile>),
    #[cfg(feature = "spreadsheets")]
    Workbook(Box<crate::xlsx::Workbook>),
    #[cfg(feature = "spreadsheets")]
    Amendment(Box<crate::xlsx::Amendment>),
}

impl<'a> Writer<'a> {
    /// Writes comma-separated values to a stream. The added column is called `heading`.
    pub fn new(stream: &'a mut (dyn Write + Send), heading: &str) -> Self {
        let sink = Sink::Stream(csv_writer(stream, b','));
        Self { sink, name: "the output".to_owned(), heading: heading.to_owned(), width: None }
    }

    /// Writes a file, which appears on [`finish`](Self::finish). Its extension chooses xlsx, TSV or CSV.
    ///
    /// CSV keeps the semicolons and the byte-order mark of the file that `like` reads: the user's spreadsheet needs them.
    /// If that file is a workbook, xlsx is a copy of it.
    pub fn create(path: &Path, like: &Reader, heading: &str) -> Result<Self, Error> {
        let name = path.display().to_string();
        let sink = Self::file_sink(path, like).map_err(|error| error.in_file(&name))?;
        Ok(Self { sink, name, heading: heading.to_owned(), width: None })
    }

    fn file_sink(path: &Path, like: &Reader) -> Result<Sink<'a>, Error> {
        #[cfg(feature = "spreadsheets")]
        if has_extension(path, "xlsx") {
            let file = AtomicFile::create(path)?;
            return Ok(match like.original.clone() {
                Some(original) => {
                    Sink::Amendment(Box::new(crate::xlsx::Amendment::new(file, original, like.header_number)))
                }
                None => Sink::Workbook(Box::new(crate::xlsx::Workbook::new(file)?)),
            });
        }
        if ["xlsx", "xls", "ods", "json", "jsonl", "parquet"].iter().any(|extension| has_extension(path, extension)) {
            let formats = if cfg!(feature = "spreadsheets") { ".csv, .tsv or .xlsx" } else { ".csv or .tsv" };
            return Err(Error::new(format!("tables are not written in this format; end the name in {formats}")));
        }
        let mut file = AtomicFile::create(path)?;
        if like.byte_order_mark {
            file.write_all("\u{feff}".as_bytes())?;
        }
        let usual = like.separator.filter(|&separator| separator == b';').unwrap_or(b',');
        Ok(Sink::File(csv_writer(file, if has_extension(path, "tsv") { b'\t' } else { usual })))
    }

    /// Writes a batch of rows. The first call writes the header too.
    pub fn write(&mut self, table: &Table, added: &Addition) -> Result<(), Error> {
        self.write_batch(table, added).map_err(|error| error.in_file(&self.name))
    }

    fn write_batch(&mut self, table: &Table, added: &Addition) -> Result<(), Error> {
        let header = self.width.is_none().then(|| self.header(table));
        let width = *self.width.get_or_insert(table.names.len());
        if let Some(name) = table.names.get(width) {
            let message =
                format!("column `{name}` first appears after the header was written; give it in the first row");
            return Err(Error::new(message));
        }
        match &mut self.sink {
            Sink::Stream(writer) => write_csv(writer, header, table, added),
            Sink::File(writer) => write_csv(writer, header, table, added),
            #[cfg(feature = "spreadsheets")]
            Sink::Workbook(workbook) => workbook.write(header, table, added),
            #[cfg(feature = "spreadsheets")]
            Sink::Amendment(amendment) => amendment.write(header, table, added),
        }
    }

    fn header(&self, table: &Table) -> Cells {
        let headless = (0..table.headings.len()).all(|index| table.headings.is_blank(index));
        let mut header = if headless { table.names.iter().collect() } else { table.headings.clone() };
        let names = crate::header::names(header.iter().chain([self.heading.as_str()]));
        header.push(&names[header.len()]);
        header
    }

    /// Completes the output. A file that is dropped without this leaves no trace.
    pub fn finish(self) -> Result<(), Error> {
        let finished = match self.sink {
            Sink::Stream(mut writer) => writer.flush().map_err(Error::from),
            Sink::File(writer) => writer
                .into_inner()
                .map_err(|error| error.into_error())
                .and_then(AtomicFile::commit)
                .map_err(Error::from),
            #[cfg(feature = "spreadsheets")]
            Sink::Workbook(workbook) => workbook.finish(),
            #[cfg(feature = "spreadsheets")]
            Sink::Amendment(amendment) => amendment.finish(),
        };
        finished.map_err(|error| error.in_file(self.name))
    }
}

fn csv_writer<W: Write>(stream: W, separator: u8) -> csv::Writer<W> {
    csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1 << 16).from_writer(stream)
}

fn write_csv<W: Write>(
    writer: &mut csv::Writer<W>,
    header: Option<Cells>,
    table: &Table,
    added: &Addition,
) -> Result<(), Error> {
    if let Some(header) = header {
        writer.write_record(header.iter())?;
    }
    let mut record = csv::ByteRecord::new();
    for row in 0..table.len() {
        record.clear();
        for column in 0..=table.columns.len() {
            match added.covers(table, row, column).then(|| added.cells.get(row)) {
                Some(cell) if is_formula(cell) => record.push_field(format!("'{cell}").as_bytes()),
                Some(cell) => record.push_field(cell.as_bytes()),
                None => record.push_field(table.columns[column].get(row).as_bytes()),
            }
        }
        writer.write_byte_record(&record)?;
    }
    Ok(())
}
