//! Lines as editors and LSP count them: each ends in `\n`, `\r\n` or `\r`.

use noisyn_plugin::{Result, bail};

/// Where each line starts.
pub(crate) fn starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends_line = move |&at: &usize| !bytes[at..].starts_with(b"\r\n");
    std::iter::once(0).chain(memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).map(|at| at + 1))
}

/// The line that starts at a byte, without its end.
pub(crate) fn at(text: &str, start: usize) -> &str {
    text[start..].split(['\n', '\r']).next().unwrap_or_default()
}

/// The line of a byte, from 0, and the text of that line before it.
pub(crate) fn before(text: &str, offset: usize) -> (usize, &str) {
    let (line, start) = starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap_or_default();
    (line, text.get(start..offset).unwrap_or_default())
}

/// The byte offset of a line and a column, both from 1, in characters. The column may be one past the line's end.
pub fn offset_of(text: &str, line: usize, column: usize) -> Result<usize> {
    let Some(start) = line.checked_sub(1).and_then(|line| starts(text).nth(line)) else {
        bail!("there is no line {line}; lines run from 1 to {}", starts(text).count());
    };
    let found = at(text, start);
    let mut columns = found.char_indices().map(|(at, _)| at).chain([found.len()]);
    match column.checked_sub(1).and_then(|column| columns.nth(column)) {
        Some(at) => Ok(start + at),
        None => bail!("line {line} has no column {column}; columns run from 1 to {}", found.chars().count() + 1),
    }
}
