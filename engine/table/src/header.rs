//! Finds the header among a file's first rows, and names the columns.

use std::collections::HashSet;

use crate::record::Record;

/// How many rows the choice looks at.
pub(crate) const SAMPLE_ROWS: usize = 64;

/// The index of the table's first row, past any title, export details and group names. No row is blank.
pub(crate) fn table_start(rows: &[Record]) -> usize {
    let later = &rows[rows.len() / 2..];
    let width = later.iter().map(|row| row.filled().count()).max().unwrap_or(0);
    let is_decoration = |row: &Record| {
        let filled = row.filled().count();
        // A table saved with its index leaves that one column unnamed.
        let lacks_only_index = filled + 1 == width && filled > 1 && row.cells.is_blank(0);
        filled < width && (filled <= 2 || 2 * filled <= width + 1) && !lacks_only_index
            || row.cells.get(0).trim_end().ends_with(':') && filled <= 2 && !row.cells.get(1).trim_end().ends_with(':')
    };
    let start = rows.iter().take_while(|row| is_decoration(row)).count();
    // Details such as "Exported,2024-03-01" are as wide as a narrow table, but a gap sets them apart from its header.
    let gap = (start + 1..rows.len().min(12)).find(|&index| rows[index].number > rows[index - 1].number + 1);
    let heads_numbers = |index: usize| {
        let (header, below) = (&rows[index], &rows[index + 1..]);
        let numeric = |column: usize| !below.is_empty() && below.iter().all(|row| is_number(row.cells.get(column)));
        let above_differs = |column: usize| rows[start + 1..index].iter().all(|row| !is_number(row.cells.get(column)));
        header.filled().count() >= width && header.filled().any(|column| numeric(column) && above_differs(column))
    };
    match gap {
        Some(gap) if gap > start + 1 && is_header(&rows[gap]) && heads_numbers(gap) => gap,
        _ if rows.get(start).is_some_and(|row| is_header(row) || is_data(row) && rows[0].filled().count() == 1) => {
            start
        }
        _ if start + 1 < rows.len() && rows[..start].iter().all(|row| row.filled().count() == 1) && width > 2 => start,
        _ => 0,
    }
}

fn is_header(row: &Record) -> bool {
    !row.cells.iter().any(is_number)
}

/// Whether a row holds numbers alone, and so is no header.
pub(crate) fn is_data(row: &Record) -> bool {
    row.filled().all(|index| is_number(row.cells.get(index)))
}

fn is_number(cell: &str) -> bool {
    let digits = cell.trim().trim_start_matches(['-', '+']);
    match digits.get(..2) {
        Some("0x" | "0X" | "#x" | "0b" | "#b") => digits[2..].bytes().all(|byte| byte.is_ascii_hexdigit()),
        _ => digits.starts_with(|c: char| c.is_ascii_digit()) && digits.replace(',', ".").parse::<f64>().is_ok(),
    }
}

/// Distinct names for these headings. A column with none gets its spreadsheet letter.
pub(crate) fn names<'a>(headings: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, heading): (usize, &str)| {
        let words = heading.split_whitespace().collect::<Vec<_>>().join(" ");
        let base = if words.is_empty() { letters(index) } else { words };
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", index + 1);
        }
        name
    };
    headings.enumerate().map(name).collect()
}

pub(crate) fn letters(index: usize) -> String {
    let prefix = (index / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{prefix}{}", char::from(b'A' + (index % 26) as u8))
}
