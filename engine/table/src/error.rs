use std::{fmt, io};

use crate::Place;

/// A table that cannot be read or written: which file, where in it, and what to do.
#[derive(Debug)]
pub struct Error {
    file: Option<String>,
    place: Option<Place>,
    message: String,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { file: None, place: None, message: message.to_string(), io_kind: None }
    }

    pub(crate) fn at(place: Place, message: impl fmt::Display) -> Self {
        Self { place: Some(place), ..Self::new(message) }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// The operating system's reason, if the fault was not in the table's content.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.place) {
            (Some(file), Some(place)) => write!(f, "{file}, {place}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(place)) => write!(f, "{place}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::new(error) }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        let plain = Self::new(&error);
        match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause.into(),
            _ => plain,
        }
    }
}
