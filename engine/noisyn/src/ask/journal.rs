//! The answers so far, as JSON Lines. The file is appended to, and is a table that `learn` reads too.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json};

use crate::{Error, Field, Result, read_text, write_file};

pub(super) struct Journal {
    path: Option<PathBuf>,
    names: Vec<String>,
    /// The file is made by the first answer.
    file: Option<File>,
}

impl Journal {
    /// Opens the journal of answers with these fields, and returns the cells of those that it already has.
    pub fn open(path: Option<&Path>, fields: &[Field]) -> Result<(Self, Vec<Vec<String>>)> {
        let text = path.filter(|path| path.exists()).map(read_text).transpose()?.unwrap_or_default();
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let answer = |(line, number)| {
            let advice =
                "give the options of the run that saved it, mend the line, or save the answers in another file";
            let error =
                |why| Error::data(format!("line {number} {why}; {advice}")).in_file(path.unwrap_or(Path::new("")));
            cells(line, fields).map_err(error)
        };
        let earlier = lines.map(answer).collect::<Result<_>>()?;
        // An editor may have left the last line open, or saved the file in another encoding.
        let appendable = format!("{}\n", text.trim_end());
        if let Some(path) =
            path.filter(|path| !text.is_empty() && fs::read(path).is_ok_and(|raw| raw != appendable.as_bytes()))
        {
            write_file(path, appendable.trim_start())?;
        }
        let names = fields.iter().map(|field| field.name.clone()).collect();
        Ok((Self { path: path.map(Path::to_owned), names, file: None }, earlier))
    }

    /// Appends an answer: a cell for each field.
    pub fn record(&mut self, cells: &[String]) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let pairs = self
            .names
            .iter()
            .zip(cells)
            .map(|(name, cell)| format!("{}: {}", Json::from(&**name), Json::from(&**cell)));
        let line = format!("{{{}}}\n", pairs.collect::<Vec<_>>().join(", "));
        let mut append = || {
            let file = match &mut self.file {
                Some(file) => file,
                unopened => unopened.insert(OpenOptions::new().append(true).create(true).open(path)?),
            };
            // A full disk must not leave half a line.
            let length = file.metadata()?.len();
            file.write_all(line.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
        };
        append().map_err(|error| Error::from(error).in_file(path))
    }
}

fn cells(line: &str, fields: &[Field]) -> Result<Vec<String>, String> {
    let object: Map<String, Json> = serde_json::from_str(line).map_err(|_| "is no JSON object")?;
    if let Some(name) = object.keys().find(|name| fields.iter().all(|field| field.name != **name)) {
        return Err(format!("has `{name}`, which is neither an input nor the output"));
    }
    let cell = |field: &Field| {
        let value = object.get(&field.name).ok_or_else(|| format!("has no `{}`", field.name))?;
        let cell = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        field
            .parse(&cell)
            .map(|_| cell)
            .ok_or_else(|| format!("has {value} for `{}`, which is not {}", field.name, field.ty))
    };
    fields.iter().map(cell).collect()
}
