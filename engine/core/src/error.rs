//! The one error type of the core and of plugins.

use std::fmt;

use rapidfuzz::distance::osa;

/// A failure, with a message that says what went wrong and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::Error::new(format!($($message)*)).into()) };
}

/// Advice for a name that is not among `known`: the likely one that was meant, or else all of them.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |name: &str| osa::distance(unknown.to_lowercase().chars(), name.to_lowercase().chars());
    match known.iter().min_by_key(|name| distance(name)) {
        None => "there are none".into(),
        Some(name) if distance(name) <= name.len().div_ceil(3) => format!("did you mean `{name}`?"),
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}
