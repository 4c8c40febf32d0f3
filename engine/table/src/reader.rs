use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;

use crate::delimited::Delimited;
use crate::input::Input;
use crate::json::Json;
use crate::record::{Record, Source};
use crate::{Cells, Error, Place, Table, Unit, header};

/// As many as a sheet can have.
const COLUMN_LIMIT: usize = 16_384;

/// Overrides for what a [`Reader`] would work out by itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The character between cells.
    pub separator: Option<u8>,
    /// The encoding of a text file with no byte-order mark, such as `windows-1252`. UTF-8 by default.
    pub encoding: Option<String>,
    /// The name of the sheet to read. By default, the first that holds a table.
    pub sheet: Option<String>,
    /// The line or row that holds the column names, or 0 if none does.
    pub header: Option<u64>,
}

/// Streams the table in a file, in batches of rows.
pub struct Reader {
    source: Box<dyn Source>,
    name: String,
    unit: Unit,
    /// Rows read while looking for the header.
    ahead: VecDeque<Record>,
    names: Vec<String>,
    notes: Vec<String>,
    headings: Cells,
    /// The workbook, if the file is one, and the number of the header's row.
    #[cfg(feature = "spreadsheets")]
    pub(crate) original: Option<crate::xlsx::Original>,
    pub(crate) header_number: Option<u64>,
    pub(crate) separator: Option<u8>,
    pub(crate) byte_order_mark: bool,
}

impl Reader {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::new(io::stdin(), "standard input", options);
        }
        let file = File::open(path).map_err(|error| Error::from(error).in_file(path.display()))?;
        Self::new(file, &path.display().to_string(), options)
    }

    /// Reads from a stream, whose content tells its format. Messages call it `name`.
    pub fn new(stream: impl Read + Send + 'static, name: &str, options: &ReadOptions) -> Result<Self, Error> {
        Self::start(Box::new(stream), name, options).map_err(|error| error.in_file(name))
    }

    fn start(mut stream: Box<dyn Read + Send>, name: &str, options: &ReadOptions) -> Result<Self, Error> {
        let mut magic = Vec::new();
        stream.by_ref().take(4).read_to_end(&mut magic)?;
        let stream = Cursor::new(magic.clone()).chain(stream);
        #[cfg_attr(not(feature = "spreadsheets"), allow(unused_mut))]
        let (mut notes, mut separator) = (Vec::new(), None);
        #[cfg(feature = "spreadsheets")]
        let mut original = None;
        let (source, unit): (Box<dyn Source>, _) = match magic[..] {
            #[cfg(feature = "spreadsheets")]
            [b'P', b'K', 3, 4] => {
                let (sheet, book) = crate::xlsx::Sheet::open(stream, options, &mut notes)?;
                original = Some(book);
                (Box::new(sheet), Unit::Row)
            }
            #[cfg(not(feature = "spreadsheets"))]
            [b'P', b'K', 3, 4] => return Err(Error::new("this build reads no spreadsheets; save the sheet as CSV")),
            [0xd0, 0xcf, 0x11, 0xe0] => {
                return Err(Error::new("this is an old or password-protected workbook; save it as plain xlsx or CSV"));
            }
            [0x1f, 0x8b, ..] => return Err(Error::new("this file is compressed; unpack it first")),
            _ => {
                let input = text_input(stream, options)?;
                if is_json(name, input.window()) {
                    let json = Json::new(input)?;
                    let unit = json.unit();
                    (Box::new(json), unit)
                } else {
                    let delimited = Delimited::new(input, options.separator)?;
                    separator = Some(delimited.separator());
                    (Box::new(delimited), Unit::Line)
                }
            }
        };
        let mut reader = Self {
            source,
            name: name.to_owned(),
            unit,
            ahead: VecDeque::new(),
            names: Vec::new(),
            notes,
            headings: Cells::default(),
            #[cfg(feature = "spreadsheets")]
            original,
            header_number: None,
            separator,
            byte_order_mark: matches!(magic[..], [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]),
        };
        reader.find_header(options.header)?;
        Ok(reader)
    }

    fn find_header(&mut self, given: Option<u64>) -> Result<(), Error> {
        let mut record = Record::default();
        while self.ahead.len() < header::SAMPLE_ROWS && self.source.next(&mut record)? {
            if record.filled().next().is_some() && record.number >= given.unwrap_or(0) {
                self.ahead.push_back(record.clone());
            }
        }
        if self.ahead.is_empty() {
            return Err(Error::new("there is no table here: it is empty"));
        }
        if let Some(keys) = self.source.keys() {
            return self.name_columns(keys.iter().collect());
        }
        let start = if given.is_some() { 0 } else { header::table_start(self.ahead.make_contiguous()) };
        self.ahead.drain(..start);
        let first = Place { unit: self.unit, number: self.ahead[0].number };
        if start > 0 {
            self.notes.push(format!("The table starts at {first}; what stands above it is not data."));
        }
        let mut headings = Cells::default();
        if given.map_or(!header::is_data(&self.ahead[0]), |number| number > 0) {
            self.header_number = Some(first.number);
            headings = self.ahead.pop_front().unwrap_or_default().cells;
        } else if given.is_none() {
            self.notes.push(format!("There is no header ({first} holds only numbers), so the columns are A, B, …"));
        }
        // A sheet or a headless file may leave columns unnamed. In other text, a surplus cell is a stray separator.
        let used = self.ahead.iter().filter_map(|row| row.filled().next_back()).max().map_or(0, |last| last + 1);
        if self.unit == Unit::Row || headings.is_empty() {
            headings.resize(headings.len().max(used));
        }
        self.name_columns(headings)
    }

    fn name_columns(&mut self, headings: Cells) -> Result<(), Error> {
        if headings.len() > COLUMN_LIMIT {
            return Err(Error::new(format!("the table has more than {COLUMN_LIMIT} columns")));
        }
        self.names = header::names(headings.iter());
        self.headings = headings;
        Ok(())
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The column names. JSON may add to them as later rows bring new keys.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The choices made in reading that the user should know of, such as a title passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The next `rows` data rows, or as many as are left. An empty table marks the end.
    pub fn read(&mut self, rows: usize) -> Result<Table, Error> {
        self.read_batch(rows).map_err(|error| error.in_file(&self.name))
    }

    /// All the data rows.
    pub fn read_all(mut self) -> Result<Table, Error> {
        self.read(usize::MAX)
    }

    fn read_batch(&mut self, rows: usize) -> Result<Table, Error> {
        let mut table = Table { unit: self.unit, notes: self.notes.clone(), ..Table::default() };
        table.widen(self.names.len());
        let mut record = Record::default();
        while table.len() < rows {
            if let Some(next) = self.ahead.pop_front() {
                record = next;
            } else if !self.source.next(&mut record)? {
                break;
            }
            let Some(last) = record.filled().next_back() else { continue };
            if last >= self.names.len() {
                self.widen(&record, last + 1)?;
                table.widen(self.names.len());
            }
            table.push(&record);
        }
        (table.names, table.headings) = (self.names.clone(), self.headings.clone());
        Ok(table)
    }

    fn widen(&mut self, record: &Record, width: usize) -> Result<(), Error> {
        if self.separator.is_some() {
            let columns = self.names.len();
            let message = format!(
                "this row has {width} cells, but the header has {columns}; put quotes around a cell that holds the separator"
            );
            return Err(Error::at(Place { unit: self.unit, number: record.number }, message));
        }
        let mut headings = self.source.keys().map_or_else(|| self.headings.clone(), |keys| keys.iter().collect());
        headings.resize(headings.len().max(width));
        self.name_columns(headings)
    }
}

fn text_input(stream: impl Read + Send + 'static, options: &ReadOptions) -> Result<Input, Error> {
    let by_label = |label: &String| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::new(format!("`{label}` is no known encoding; try `windows-1252` or `utf-16le`")))
    };
    let encoding = options.encoding.as_ref().map(by_label).transpose()?;
    let mut input = Input::new(stream, encoding.filter(|&encoding| encoding != encoding_rs::UTF_8));
    input.extend()?;
    if input.window().iter().take(4).any(|&byte| byte == 0) {
        return Err(input.error("this is not UTF-8 text; if it is UTF-16, say so with `--encoding utf-16le`"));
    }
    Ok(input)
}

fn is_json(name: &str, text: &[u8]) -> bool {
    Json::starts(text) || ["json", "jsonl", "ndjson"].iter().any(|extension| has_extension(name, extension))
}

pub(crate) fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref().extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
