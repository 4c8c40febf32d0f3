//! The one error type of the API.

use std::path::Path;
use std::{fmt, io};

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that says what went wrong, where, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request itself: an unknown name, or options that do not go together.
    Usage,
    /// The content of a table, a saved program or a model.
    Data,
    /// A spec or a SyGuS file.
    Spec,
    /// A plugin, or a search that could not go on.
    Engine,
    /// Reading or writing, for this reason.
    Io(io::ErrorKind),
    /// The host cancelled work that has no partial result.
    Cancelled,
}

impl Error {
    /// An error of this kind.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn data(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// The same error, said to be about a file.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        Self { message: format!("{}: {}", path.as_ref().display(), self.message), ..self }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

impl From<noisyn_core::Error> for Error {
    fn from(error: noisyn_core::Error) -> Self {
        Self::new(ErrorKind::Engine, error)
    }
}

impl From<Error> for noisyn_core::Error {
    fn from(error: Error) -> Self {
        Self::new(error.message)
    }
}

impl From<noisyn_spec::Error> for Error {
    fn from(error: noisyn_spec::Error) -> Self {
        Self::new(ErrorKind::Spec, error)
    }
}

impl From<noisyn_table::Error> for Error {
    fn from(error: noisyn_table::Error) -> Self {
        Self::new(error.io_kind().map_or(ErrorKind::Data, ErrorKind::Io), error)
    }
}
