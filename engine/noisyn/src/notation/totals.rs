//! Rows that sum up others, and are no data.

use noisyn_table::Table;

/// The column that calls a row a total, if one does and the row has numbers.
pub(crate) fn totals_label(table: &Table, row: usize) -> Option<usize> {
    #[rustfmt::skip]
    const LABELS: [&str; 13] = [
        "total", "totals", "grand total", "subtotal", "sub-total", "sous-total", "sum", "summe", "zwischensumme",
        "gesamt", "totale", "totaal", "итого",
    ];
    let mut cells = (0..table.names().len()).map(|column| table.column(column).get(row).trim());
    let has_numbers = cells.clone().any(|cell| cell.contains(|c: char| c.is_ascii_digit()));
    let is_label = |label: &&str, cell: &str| cell.chars().flat_map(char::to_lowercase).eq(label.chars());
    let may_be_label =
        |cell: &str| has_numbers && (3..16).contains(&cell.len()) && cell.starts_with(char::is_alphabetic);
    cells.position(|cell| may_be_label(cell) && LABELS.iter().any(|label| is_label(label, cell.trim_end_matches(':'))))
}
