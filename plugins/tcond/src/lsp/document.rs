//! An open file, and positions in it as LSP counts them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Completer, Model};

/// The unit of columns.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first that the editor offers. Every editor knows UTF-16.
    pub fn agree(offered: &Value) -> Self {
        let known =
            |name: &Value| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|known| name == known.name());
        offered.as_array().into_iter().flatten().find_map(known).unwrap_or(Self::Utf16)
    }

    pub fn name(self) -> &'static str {
        ["utf-8", "utf-16", "utf-32"][self as usize]
    }

    fn units(self, c: char) -> usize {
        [c.len_utf8(), c.len_utf16(), 1][self as usize]
    }
}

/// The path of a `file:` URI.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//").map_or(Some(rest), |rest| rest.find('/').map(|at| &rest[at..]))?;
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

pub(super) struct Document {
    pub path: PathBuf,
    pub text: String,
    pub completer: Completer,
}

impl Document {
    pub fn new(model: &Model, uri: &str, text: &str) -> Self {
        let mut completer = Completer::new(model);
        completer.prepare(text);
        Self { path: path_of(uri).unwrap_or_default(), text: text.into(), completer }
    }

    /// Replaces a range, or the whole text if the change has none.
    pub fn change(&mut self, change: &Value, encoding: Encoding) {
        let [start, end] = ["start", "end"].map(|side| self.offset(&change["range"][side], encoding));
        let range = start.zip(end).map_or(0..self.text.len(), |(start, end)| start.min(end)..end.max(start));
        self.text.replace_range(range, change["text"].as_str().unwrap_or_default());
        self.completer.follow(&self.text);
    }

    /// Where each line starts. A line ends in `\n`, `\r\n` or `\r`.
    fn lines(&self) -> impl Iterator<Item = usize> {
        let bytes = self.text.as_bytes();
        let ends_line =
            move |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1))
    }

    /// The byte at a position. One past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: &Value, encoding: Encoding) -> Option<usize> {
        let (line, mut left) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let start = self.lines().nth(line).unwrap_or(self.text.len());
        let is_before =
            |&c: &char| c != '\n' && c != '\r' && left.checked_sub(encoding.units(c)).map(|rest| left = rest).is_some();
        Some(start + self.text[start..].chars().take_while(is_before).map(char::len_utf8).sum::<usize>())
    }

    pub fn position(&self, offset: usize, encoding: Encoding) -> Value {
        let (line, start) = self.lines().take_while(|&start| start <= offset).enumerate().last().unwrap_or_default();
        json!({ "line": line, "character": self.text[start..offset].chars().map(|c| encoding.units(c)).sum::<usize>() })
    }
}
