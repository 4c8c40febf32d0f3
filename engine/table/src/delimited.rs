//! CSV, TSV and their kin.

use csv_core::ReadRecordResult;

use crate::Error;
use crate::input::{Input, is_line_end};
use crate::record::{Record, Source};

/// In order of preference: the rarer a character is inside cells, the more its presence on every line says.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const SAMPLE_ROWS: usize = 64;

pub(crate) struct Delimited {
    input: Input,
    parser: csv_core::Reader,
    separator: u8,
    /// Whether the file puts a space after each separator.
    spaced: bool,
    /// Whether the table was copied with its Markdown code fence.
    fenced: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Delimited {
    pub fn new(mut input: Input, mut separator: Option<u8>) -> Result<Self, Error> {
        let fenced = input.window().starts_with(b"```");
        if let [b's', b'e', b'p', b'=', declared, b'\r' | b'\n', ..] = *input.window() {
            separator.get_or_insert(declared);
            input.skip_line()?;
        } else if fenced {
            input.skip_line()?;
        }
        let separator = separator.unwrap_or_else(|| find_separator(input.window()));
        let rows = sample(input.window(), separator);
        let mut later_cells = rows.iter().flat_map(|row| row.iter().skip(1)).filter(|cell| !cell.is_empty());
        let spaced = later_cells.all(|cell| cell.starts_with(b" "));
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Ok(Self { input, parser, separator, spaced, fenced, bytes: vec![0; 1024], ends: vec![0; 64] })
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// Parses one row into `bytes` and `ends`. Returns its length in the input, and its number of cells.
    fn parse(&mut self) -> Result<(usize, usize), Error> {
        let (mut read, mut written, mut cells) = (0, 0, 0);
        loop {
            let ended = read == self.input.window().len() && !self.input.extend()?;
            // A line end stands in for the end of the file, so that an open quote shows.
            let rest = if ended { b"\n" } else { &self.input.window()[read..] };
            let (result, more_read, more_written, more_cells) =
                self.parser.read_record(rest, &mut self.bytes[written..], &mut self.ends[cells..]);
            read += if ended { 0 } else { more_read };
            written += more_written;
            cells += more_cells;
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => return Ok((read, cells)),
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::InputEmpty if ended => {
                    return Err(self
                        .input
                        .error("a quote opens here and never closes; write a quote in a cell as \"\""));
                }
                ReadRecordResult::InputEmpty => {}
            }
        }
    }
}

impl Source for Delimited {
    fn next(&mut self, record: &mut Record) -> Result<bool, Error> {
        if self.input.skip_while(is_line_end)?.is_none() {
            return Ok(false);
        }
        let (length, cells) = self.parse()?;
        let ends = &self.ends[..cells];
        let text = str::from_utf8(&self.bytes[..ends.last().map_or(0, |&end| end)]);
        let text = text.map_err(|_| self.input.not_utf8())?;
        record.clear();
        record.number = self.input.line();
        let mut start = 0;
        for &end in ends {
            let cell = text.get(start..end).ok_or_else(|| self.input.not_utf8())?;
            record.cells.push(if self.spaced && !record.cells.is_empty() { unspace(cell) } else { cell });
            start = end;
        }
        if self.fenced && text.trim() == "```" {
            record.clear();
        }
        // Only a quoted cell can hold a line end, and then the row is longer than its cells and their separators.
        if length <= text.len() + cells {
            self.input.consume_line(length)
        } else {
            self.input.consume(length)
        }
        Ok(true)
    }
}

/// The space hides a cell's quotes from the parser, so they go with it.
fn unspace(cell: &str) -> &str {
    let Some(cell) = cell.strip_prefix(' ') else { return cell };
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

fn sample(text: &[u8], separator: u8) -> Vec<csv::ByteRecord> {
    let reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text);
    reader.into_byte_records().take(SAMPLE_ROWS).flatten().collect()
}

/// The separator that splits the most rows, and then the most of them equally.
fn find_separator(text: &[u8]) -> u8 {
    let first_line =
        text.split(|&byte| is_line_end(byte)).find(|line| !line.is_empty() && line[0] != b'#').unwrap_or_default();
    let present = || SEPARATORS.into_iter().rev().filter(|separator| text.contains(separator));
    if present().all(|separator| separator == b',') {
        return b',';
    }
    let has_gap = text.split(|&byte| byte == b'\n').rev().skip(1).any(|line| line.trim_ascii().is_empty());
    let score = |separator: u8| {
        let widths: Vec<_> = sample(text, separator).iter().map(|row| row.len()).filter(|&width| width > 1).collect();
        let equal = widths.iter().map(|width| widths.iter().filter(|&other| other == width).count()).max();
        // A character that the first line lacks is more likely part of the cells, unless that line is a title.
        let is_grid = equal > Some(2) && widths.last() > Some(&2);
        (
            widths.len() > 1 && has_gap || is_grid || first_line.contains(&separator) || separator == b'\t',
            widths.len(),
            equal,
        )
    };
    let scored = present().map(|separator| (score(separator), separator)).filter(|(score, _)| score.0 && score.1 > 0);
    scored.max_by_key(|&(score, _)| score).map_or(b',', |(_, separator)| separator)
}
