//! An open file, and positions in it as LSP counts them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Completer, Model, lines};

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

/// The path of a `file:` URI (RFC 8089). Only Windows has paths for the files of another host.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
    let (host, path) =
        rest.strip_prefix("//").map_or(Some(("", &*rest)), |rest| rest.split_at_checked(rest.find('/')?))?;
    match (host, cfg!(windows)) {
        ("" | "localhost", true) => Some(path.trim_start_matches('/').into()),
        ("" | "localhost", false) => Some(path.into()),
        (_, is_windows) => is_windows.then(|| (*rest).into()),
    }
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
        let range = match start.zip(end) {
            Some((start, end)) => start.min(end)..end.max(start),
            None if change["range"].is_null() => 0..self.text.len(),
            None => return,
        };
        self.text.replace_range(range, change["text"].as_str().unwrap_or_default());
        self.completer.follow(&self.text);
    }

    /// The byte at a position. One past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: &Value, encoding: Encoding) -> Option<usize> {
        let (line, mut left) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let start = lines::starts(&self.text).nth(line).unwrap_or(self.text.len());
        let is_before = |&c: &char| left.checked_sub(encoding.units(c)).map(|rest| left = rest).is_some();
        Some(start + lines::at(&self.text, start).chars().take_while(is_before).map(char::len_utf8).sum::<usize>())
    }

    pub fn position(&self, offset: usize, encoding: Encoding) -> Value {
        let (line, before) = lines::before(&self.text, offset);
        json!({ "line": line, "character": before.chars().map(|c| encoding.units(c)).sum::<usize>() })
    }
}
