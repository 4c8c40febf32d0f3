//! Whole files, with errors that name them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

/// The most that a spec, a SyGuS file or a saved program may take.
const SIZE_LIMIT: u64 = 256 << 20;

/// Reads a text file: UTF-8, or what its byte-order mark says.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let read = || {
        let mut text = String::new();
        let file = File::open(&path)?.take(SIZE_LIMIT);
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(true).strip_bom(true).build(file).read_to_string(&mut text)?;
        if text.len() as u64 >= SIZE_LIMIT {
            return Err(Error::data(format!("the file is larger than {} MB", SIZE_LIMIT >> 20)));
        }
        Ok(text)
    };
    read().map_err(|error| error.in_file(&path))
}

/// Writes a file, whole or not at all.
pub fn write_file(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    noisyn_table::write_atomically(&path, content).map_err(|error| Error::from(error).in_file(&path))
}

/// Refuses outputs that would replace one of the inputs, or each other.
pub fn check_outputs<'a>(inputs: &[&'a Path], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut taken = inputs.to_vec();
    for output in outputs {
        if taken.iter().any(|path| noisyn_table::same_file(path, output)) {
            return Err(Error::usage("this file is in use here and would be lost; write to another").in_file(output));
        }
        if output.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
            return Err(Error::usage("there is no such folder to write in").in_file(output));
        }
        taken.push(output);
    }
    Ok(())
}
