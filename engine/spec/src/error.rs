//! Mistakes in a spec: what is wrong, where, and how to fix it.

use std::fmt;
use std::ops::Range;

/// A range of bytes in a source text.
pub(crate) type Span = Range<usize>;

/// A long line is shown from this many characters before the mistake to this many after it.
const CONTEXT: usize = 60;

/// A mistake in a spec, a SyGuS file or an expression.
///
/// It is displayed with the line that holds it, in the manner of a compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Located>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Located {
    message: String,
    help: Option<String>,
    origin: String,
    line: usize,
    column: usize,
    /// The line around the mistake, and which of its characters to underline.
    excerpt: String,
    marked: Range<usize>,
}

impl Error {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to fix it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The line of the mistake, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column of the mistake in characters, from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Located { message, help, origin, line, column, excerpt, marked } = &*self.0;
        let margin = " ".repeat(line.to_string().len());
        writeln!(f, "{origin}:{line}:{column}: {message}")?;
        writeln!(f, " {line} | {excerpt}")?;
        write!(f, " {margin} | {}{}", " ".repeat(marked.start), "^".repeat(marked.len().max(1)))?;
        help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}

impl From<Error> for noisyn_core::Error {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

/// A mistake in a piece of text that does not know its file.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the known name that `name` is a slip for, or else gives the `advice`.
    pub fn suggest<S: AsRef<str>>(self, name: &str, known: impl IntoIterator<Item = S>, advice: &str) -> Self {
        match closest(name, known) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self.help(advice),
        }
    }

    /// Places the fault in `source`, a text that messages call `origin`.
    pub fn locate(self, origin: &str, source: &str) -> Error {
        let start = (0..=self.span.start.min(source.len())).rfind(|&at| source.is_char_boundary(at)).unwrap_or(0);
        let (before, after) = source.split_at(start);
        let left: Vec<char> = before.rsplit('\n').next().unwrap_or("").trim_start_matches('\u{feff}').chars().collect();
        let right = after.lines().next().unwrap_or("").char_indices().take(CONTEXT);
        let shown = &left[left.len().saturating_sub(CONTEXT)..];
        let length = right.clone().take_while(|&(at, _)| at < self.span.len()).count();
        let excerpt = shown.iter().copied().chain(right.map(|(_, c)| c));
        Error(Box::new(Located {
            message: self.message,
            help: self.help,
            origin: origin.to_owned(),
            line: before.matches('\n').count() + 1,
            column: left.len() + 1,
            excerpt: excerpt.map(|c| if c.is_control() { ' ' } else { c }).collect(),
            marked: shown.len()..shown.len() + length,
        }))
    }
}

/// The known name within a slip or two of `name`, or else the one that it is short for.
fn closest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let known: Vec<_> = known.into_iter().filter(|other| other.as_ref() != name).collect();
    let distance =
        |other: &&S| rapidfuzz::distance::osa::distance(lower.chars(), other.as_ref().to_lowercase().chars());
    let slip = known.iter().min_by_key(distance).filter(|best| distance(best) <= length.min(8) / 3);
    let longer = || known.iter().find(|other| length >= 4 && other.as_ref().starts_with(&lower));
    slip.or_else(longer).map(|meant| meant.as_ref().to_owned())
}

/// Lists names for a message, as in "`a`, `b` or `c`".
pub(crate) fn one_of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}

/// The refusal of a text that is nested past the limit.
pub(crate) fn too_deep(span: &Span) -> Fault {
    Fault::new(span, format!("this is nested more than {} levels deep", crate::limits::NESTING))
        .help("give names to its parts with `let`, or define functions for them")
}

/// Refuses more than `most` of something.
pub(crate) fn at_most(most: usize, count: usize, what: &str, span: &Span) -> Result<(), Fault> {
    let too_many =
        || Fault::new(span, format!("there are more than {most} {what}")).help("that is the limit; use fewer");
    if count > most { Err(too_many()) } else { Ok(()) }
}
