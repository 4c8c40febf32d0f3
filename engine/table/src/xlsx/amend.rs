//! Writes cells into a copy of the user's own workbook, which keeps its formulas, its styles and its other sheets.

use std::sync::Arc;

use quick_xml::events::{BytesStart, BytesText, Event};

use super::package::{Package, XmlIn, XmlOut, attribute, changed, next, opened, prefix};
use super::write::{DATE_FORMAT, LONGEST_CELL, as_number};
use crate::header::letters;

use crate::{Addition, AtomicFile, Cells, Error, Table};

/// Days from the epoch of most workbooks to that of old Mac ones.
const DAYS_TO_1904: f64 = 1462.0;

/// The workbook that a table was read from.
#[derive(Clone)]
pub(crate) struct Original {
    pub bytes: Arc<[u8]>,
    pub sheet: String,
    pub counts_from_1904: bool,
}

/// The cells to be written, gathered until the end of the table.
pub(crate) struct Amendment {
    original: Original,
    file: AtomicFile,
    header_number: Option<u64>,
    /// For each row, in order: its number, what becomes of its target, and the new cell.
    rows: Vec<(u64, Change)>,
    cells: Cells,
    /// The added column, the target column, and the first row that has a target.
    column: usize,
    target: Option<usize>,
    first_filled: Option<u64>,
    is_text: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Keep,
    /// A cell that only seems blank, since its formula has no stored value, is kept.
    Fill,
    Correct,
}

/// How the target column stores its cells.
struct Model {
    style: Option<String>,
    is_number: bool,
}

impl Amendment {
    pub fn new(file: AtomicFile, original: Original, header_number: Option<u64>) -> Self {
        let (rows, cells, target, first_filled) = Default::default();
        Self { original, file, header_number, rows, cells, column: 0, target, first_filled, is_text: true }
    }

    pub fn write(&mut self, header: Option<Cells>, table: &Table, added: &Addition) -> Result<(), Error> {
        (self.column, self.is_text) = (table.columns.len(), added.is_text);
        self.target = added.replaces.map(|(target, _)| target);
        if let Some((header, number)) = header.zip(self.header_number) {
            self.rows.push((number, Change::Keep));
            self.cells.push(header.get(self.column));
        }
        for (row, &number) in table.numbers.iter().enumerate() {
            if added.cells.get(row).len() > LONGEST_CELL && added.cells.get(row).chars().count() > LONGEST_CELL {
                return Err(Error::at(table.place(row), "the cell is longer than a sheet allows; write it as CSV"));
            } else if self.target.is_some_and(|target| !table.columns[target].is_blank(row)) {
                self.first_filled.get_or_insert(number);
            }
            let replaced = self.target.filter(|&target| added.covers(table, row, target));
            let change =
                |target: usize| if table.columns[target].is_blank(row) { Change::Fill } else { Change::Correct };
            self.rows.push((number, replaced.map_or(Change::Keep, change)));
            self.cells.push(added.cells.get(row));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        let mut package = Package::open(self.original.bytes.clone(), &self.original.sheet)?;
        let first = self.target.zip(self.first_filled).map(|(column, row)| format!("{}{row}", letters(column)));
        let as_model = |tag: &BytesStart| {
            let is_number = || attribute(tag, "t").is_none_or(|kind| kind == "n");
            (attribute(tag, "r") == first).then(|| Model { style: attribute(tag, "s"), is_number: is_number() })
        };
        let model = if first.is_some() { package.find_in_sheet(as_model)? } else { None };
        let model = model.unwrap_or(Model { style: None, is_number: !self.is_text });
        let has_changed = self.rows.iter().any(|&(_, change)| change != Change::Keep);
        let bytes = package.copy(has_changed, |xml, out| self.rewrite(&model, xml, out))?;
        std::io::Write::write_all(&mut self.file, &bytes)?;
        Ok(self.file.commit()?)
    }

    fn rewrite(&self, model: &Model, xml: &mut XmlIn, out: &mut XmlOut) -> Result<(), Error> {
        let (mut buffer, mut row, mut column, mut space) = (Vec::new(), 0, 0, String::new());
        // The columns still to be written in this row, the first last; their cell; and the style to their left.
        let (mut pending, mut text, mut change, mut beside) = (Vec::new(), "", Change::Keep, None);
        while let Some(mut event) = next(xml, &mut buffer)? {
            let ends_row = matches!(&event, Event::End(tag) if tag.local_name().as_ref() == "row");
            let cell = opened(&event).filter(|tag| tag.local_name().as_ref() == "c" && !pending.is_empty());
            if let Some(tag) = cell {
                column = attribute(tag, "r").map_or(column + 1, |name| column_number(&name));
            }
            let is_header = Some(row) == self.header_number;
            let mut write = |at: usize, own: Option<String>| {
                let style = own.or_else(|| if is_header { beside.clone() } else { model.style.clone() });
                self.write_cell(out, &space, &format!("{}{row}", letters(at)), text, style, model.is_number)
            };
            while let Some(at) = pending.pop_if(|at| ends_row || (cell.is_some() && *at + 1 < column)) {
                write(at, None)?;
            }
            if let Some(tag) = cell {
                if let Some(at) = pending.pop_if(|at| *at + 1 == column) {
                    let content = if matches!(event, Event::Start(_)) { cell_content(xml)? } else { Vec::new() };
                    let formula = content.iter().filter_map(opened).find(|tag| tag.local_name().as_ref() == "f");
                    if formula.is_some() && change == Change::Fill {
                        [event].into_iter().chain(content).try_for_each(|event| out.write_event(event))?;
                    } else if formula.and_then(|tag| attribute(tag, "ref")).is_some_and(|range| range.contains(':')) {
                        let name = format!("{}{row}", letters(at));
                        return Err(Error::new(format!("other cells share the formula in {name}; correct it by hand")));
                    } else {
                        write(at, attribute(tag, "s").filter(|style| style != "0" && at != self.column))?;
                    }
                    continue;
                }
                beside = is_header.then(|| attribute(tag, "s")).flatten();
            }
            if let Event::Start(tag) | Event::Empty(tag) = &mut event {
                match tag.local_name().as_ref() {
                    "dimension" => {
                        *tag = changed(tag, "ref", attribute(tag, "ref").map(|it| self.widened(&it)).as_deref())
                    }
                    "row" => {
                        row = attribute(tag, "r").and_then(|number| number.parse().ok()).unwrap_or(row + 1);
                        (column, space) = (0, prefix(tag.name().0).to_owned());
                        if let Ok(at) = self.rows.binary_search_by_key(&row, |&(number, _)| number) {
                            (text, change) = (self.cells.get(at), self.rows[at].1);
                            pending.extend(
                                [self.column].into_iter().chain(self.target.filter(|_| change != Change::Keep)),
                            );
                            *tag = changed(tag, "spans", None);
                        }
                    }
                    _ => {}
                }
            }
            out.write_event(event)?;
        }
        Ok(())
    }

    /// The range of a sheet's cells, with the added column.
    fn widened(&self, range: &str) -> String {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let column = letters(self.column.max(column_number(last).saturating_sub(1)));
        format!("{first}:{column}{}", last.trim_start_matches(|c: char| !c.is_ascii_digit()))
    }

    /// Writes a number where the column holds numbers, and otherwise a string, which is never run as a formula.
    fn write_cell(
        &self,
        out: &mut XmlOut,
        space: &str,
        name: &str,
        text: &str,
        style: Option<String>,
        is_number: bool,
    ) -> Result<(), Error> {
        let number = match as_number(text).filter(|_| is_number) {
            Some((value, code)) if code != DATE_FORMAT => Some(value),
            // A date is a number that only its style shows as a date.
            Some((days, _)) if style.is_some() => {
                Some(days - if self.original.counts_from_1904 { DAYS_TO_1904 } else { 0.0 })
            }
            _ => None,
        };
        let element = |name: &str| format!("{space}{name}");
        let cell = out.create_element(element("c")).with_attribute(("r", name));
        let cell = cell.with_attributes(style.as_deref().map(|style| ("s", style)));
        match number {
            _ if text.is_empty() => cell.write_empty(),
            Some(number) => cell.write_inner_content(|out| {
                out.create_element(element("v")).write_text_content(BytesText::new(&number.to_string())).map(drop)
            }),
            None => cell.with_attribute(("t", "inlineStr")).write_inner_content(|out| {
                let string = |out: &mut XmlOut| {
                    let kept = out.create_element(element("t")).with_attribute(("xml:space", "preserve"));
                    kept.write_text_content(BytesText::new(&escaped(text))).map(drop)
                };
                out.create_element(element("is")).write_inner_content(string).map(drop)
            }),
        }?;
        Ok(())
    }
}

/// The column of a cell's name, from 1.
fn column_number(name: &str) -> usize {
    let letters = name.bytes().filter(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |number, letter| 26 * number + usize::from(letter - b'A') + 1)
}

/// What a cell holds, up to and with its end.
fn cell_content(xml: &mut XmlIn) -> Result<Vec<Event<'static>>, Error> {
    let (mut buffer, mut content) = (Vec::new(), Vec::new());
    while !matches!(content.last(), Some(Event::End(tag)) if tag.local_name().as_ref() == "c")
        && let Some(event) = next(xml, &mut buffer)?
    {
        content.push(event.into_owned());
    }
    Ok(content)
}

/// A text with the workbook's own escapes for the characters that XML lacks.
fn escaped(text: &str) -> String {
    let is_lacking = |c: char| (c < ' ' && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let starts_escape = |at: usize| text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
    let escape = |(at, c): (usize, char)| {
        if is_lacking(c) || starts_escape(at) { format!("_x{:04X}_", u32::from(c)) } else { c.to_string() }
    };
    text.char_indices().map(escape).collect()
}
