//! The settings of one plugin, as a spec gives them.

use std::str::FromStr;

use crate::{Result, bail, suggestion};

/// Named settings, such as `size: 100`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(pub Vec<(String, String)>);

impl Options {
    /// The options with one more, which overrides an earlier one of that name.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.into(), value.to_string()));
        self
    }

    /// The value of an option, if it is given.
    pub fn get<T: FromStr<Err: std::fmt::Display>>(&self, name: &str) -> Result<Option<T>> {
        let Some((_, text)) = self.0.iter().rfind(|(key, _)| key == name) else { return Ok(None) };
        match text.parse() {
            Ok(value) => Ok(Some(value)),
            Err(error) => bail!("the option `{name}` cannot be `{text}`: {error}"),
        }
    }

    /// Refuses any option that is not among these.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.0.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => bail!("unknown option `{name}`; {}", suggestion(name, known.iter().copied())),
            None => Ok(()),
        }
    }
}
