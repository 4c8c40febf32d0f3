//! Options as text, under the command line's names: the one way in for the C and Python hosts.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use noisyn_core::suggestion;

use crate::{Apply, Conventions, Engine, Error, Lambda, Learn, ReadOptions, Result, Search, Spec};
use crate::{Ask, Simplify, Sygus};

/// Options that can be set by name.
pub trait Configure: Default {
    /// Sets the option that the command line calls `--name`, with `_` for `-`. An option that takes a list gains one
    /// item. Returns false if there is no such option.
    fn try_set(&mut self, engine: &Engine, name: &str, value: &str) -> Result<bool>;

    /// The names that [`try_set`](Self::try_set) knows.
    fn names() -> Vec<&'static str>;

    /// The default options, with these set in order. An unknown name is an error.
    fn from_pairs(engine: &Engine, pairs: &[(String, String)]) -> Result<Self> {
        let mut options = Self::default();
        for (name, value) in pairs {
            if !options.try_set(engine, name, value)? {
                return Err(Error::usage(format!("unknown option `{name}`; {}", suggestion(name, Self::names()))));
            }
        }
        Ok(options)
    }
}

/// One option with its text.
pub(crate) struct Setting<'a> {
    pub engine: &'a Engine,
    pub name: &'a str,
    pub text: &'a str,
}

impl Setting<'_> {
    pub fn with<T, E: Display>(&self, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T> {
        let Self { name, text, .. } = self;
        parse(text).map_err(|why| Error::usage(format!("the option `{name}` cannot be `{text}`: {why}")))
    }

    pub fn parse<T: FromStr<Err: Display>>(&self) -> Result<T> {
        self.with(str::parse)
    }

    pub fn spec(&self) -> Result<Spec> {
        self.engine.spec_or_yaml(self.text)
    }
}

/// Implements [`Configure`] from a row for each option, and the fields that have options of their own.
macro_rules! configure {
    ($options:ty, |$this:ident, $value:ident| { $($name:literal => $set:expr,)* } $(, $part:ident: $ty:ty)*) => {
        impl $crate::Configure for $options {
            fn try_set(&mut self, engine: &$crate::Engine, name: &str, text: &str) -> $crate::Result<bool> {
                let ($this, $value) = (self, $crate::settings::Setting { engine, name, text });
                match name {
                    $($name => $set,)*
                    _ => return Ok(false $(|| $this.$part.try_set(engine, name, text)?)*),
                }
                Ok(true)
            }

            fn names() -> Vec<&'static str> {
                [vec![$($name),*] $(, <$ty>::names())*].concat()
            }
        }
    };
}

configure!(Search, |search, value| {
    "timeout" => search.timeout = Some(value.with(seconds)?),
    "memory" => search.memory = Some(value.with(size)?),
    "threads" => search.threads = Some(value.with(threads)?),
    "seed" => search.seed = value.parse()?,
});

configure!(ReadOptions, |read, value| {
    "sheet" => read.sheet = Some(value.parse()?),
    "header" => read.header = Some(value.parse()?),
    "separator" => read.separator = Some(value.with(separator)?),
    "encoding" => read.encoding = Some(value.parse()?),
});

configure!(Conventions, |conventions, value| {
    "decimal_comma" => conventions.decimal_comma = Some(value.parse()?),
    "dates" => conventions.dates = Some(value.parse()?),
});

configure!(Learn, |learn, value| {
    "spec" => learn.spec = Some(value.spec()?),
    "target" => learn.target = Some(value.parse()?),
    "inputs" => learn.inputs.get_or_insert_default().push(value.parse()?),
    "generator" => learn.generator = Some(value.parse()?),
    "sampler" => learn.sampler = Some(value.parse()?),
    "lambda" => learn.lambda = Some(value.with(lambda)?),
    "max_errors" => learn.max_errors = Some(value.parse()?),
    "programs" => learn.programs = Some(value.parse()?),
}, search: Search, read: ReadOptions, conventions: Conventions);

configure!(Apply, |apply, value| {
    "fill" => apply.fill = value.parse()?,
    "correct" => apply.correct = value.parse()?,
}, search: Search, read: ReadOptions, conventions: Conventions);

configure!(Ask, |ask, value| {
    "type" => ask.ty = Some(value.parse()?),
    "answers" => ask.answers = Some(value.parse()?),
    "confirmations" => ask.confirmations = value.parse()?,
    "max_questions" => ask.max_questions = value.parse()?,
}, learn: Learn);

configure!(Sygus, |sygus, value| {
    "noisy" => sygus.noisy = value.parse()?,
    "generator" => sygus.generator = Some(value.parse()?),
}, search: Search);

configure!(Simplify, |simplify, value| {
    "type" => simplify.ty = Some(value.parse()?),
    "spec" => simplify.spec = Some(value.spec()?),
    "generator" => simplify.generator = Some(value.parse()?),
}, search: Search);

/// Gives each command's options a way to their [`Search`], which takes a host's callbacks.
macro_rules! searches {
    ($($options:ty: $($field:ident).+),*) => {$(
        impl AsMut<Search> for $options {
            fn as_mut(&mut self) -> &mut Search {
                &mut self.$($field).+
            }
        }
    )*};
}

searches!(Learn: search, Apply: search, Ask: learn.search, Sygus: search, Simplify: search);

#[cfg(feature = "completion")]
pub(crate) mod completion;

impl Engine {
    /// As [`spec`](Self::spec), but a text of several lines, or one in braces, is the YAML itself.
    pub fn spec_or_yaml(&self, text: &str) -> Result<Spec> {
        if text.contains('\n') || text.starts_with('{') { Ok(Spec::parse("spec", text)?) } else { self.spec(text) }
    }
}

pub(crate) fn lambda(text: &str) -> Result<Lambda, &'static str> {
    match (text, text.parse()) {
        ("auto", _) => Ok(Lambda::Auto),
        ("cv", _) => Ok(Lambda::CrossValidated),
        (_, Ok(number @ 0.0..f64::INFINITY)) => Ok(Lambda::Fixed(number)),
        _ => Err("write a number that is not negative, `auto` or `cv`"),
    }
}

pub(crate) fn threads(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| (1..=1024).contains(count)).ok_or("write a number from 1 to 1024")
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    let seconds = seconds.ok_or("write a number of seconds above 0, or `inf`")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

pub(crate) fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let text = text.trim_end_matches('b').trim_end_matches('i');
    let power = ['k', 'm', 'g', 't'].iter().position(|&unit| text.ends_with(unit)).map_or(0, |position| position + 1);
    let number = text[..text.len() - power.min(1)].trim().parse::<f64>().unwrap_or(0.0);
    Some((number * 1024f64.powi(power as i32)) as usize)
        .filter(|&bytes| bytes >= 1 << 20)
        .ok_or("write a size of at least 1M, such as 500M or 2G")
}

pub(crate) fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("write one ASCII character, or `tab`"),
    }
}
