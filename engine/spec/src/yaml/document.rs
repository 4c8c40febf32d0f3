//! A YAML text: reading it within the limits, and finding where a value stands in it.
//!
//! `serde_yaml` keeps no spans, but an error raised while a value is read carries that value's position. So the
//! checker names values by their [`Path`], and a mistake is placed by reading the text again and failing there.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::{Error, Fault, Span};
use crate::limits::{BRACKETS, NESTING, SPEC_BYTES};
use crate::syntax::BRANCH_HELP;

/// The way from the root of a document to a key or a value.
#[derive(Clone, Debug, Default)]
pub(super) struct Path(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Value(String),
    Key(String),
    Item(usize),
}

impl Path {
    /// The value of a top-level key.
    pub fn top(key: &str) -> Self {
        Self::default().value(key)
    }

    /// The value of a key. A scalar or a list that stands for a map is taken for each of its values.
    pub fn value(&self, key: &str) -> Self {
        self.then(Step::Value(key.to_owned()))
    }

    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.to_owned()))
    }

    pub fn item(&self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Document {
    pub origin: String,
    pub source: String,
}

impl Document {
    pub fn new(origin: &str, source: &str) -> Self {
        Self { origin: origin.to_owned(), source: source.trim_start_matches('\u{feff}').to_owned() }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.check_size().map_err(|fault| fault.locate(&self.origin, &self.source))?;
        super::budget::check(self.deserializer()).map_err(|error| self.explain(&error))?;
        T::deserialize(self.deserializer()).map_err(|error| self.explain(&error))
    }

    /// Places a fault whose span counts within `text`, the scalar at `path`.
    pub fn within(&self, path: &Path, text: &str, fault: Fault) -> Error {
        let found = Seek(&path.0).deserialize(self.deserializer()).err().and_then(|error| error.location());
        let start = found.map_or(0, |location| self.offset(&location));
        let span = align(self.source.get(start..).unwrap_or(""), text, &fault.span);
        Fault { span: start + span.start..start + span.end, ..fault }.locate(&self.origin, &self.source)
    }

    fn deserializer(&self) -> serde_yaml::Deserializer<'_> {
        serde_yaml::Deserializer::from_str(&self.source)
    }

    /// The YAML scanner takes time quadratic in the depth of `[` and `{`, so that is checked before it runs.
    fn check_size(&self) -> Result<(), Fault> {
        if self.source.len() > SPEC_BYTES {
            let message = format!("a spec may have at most {} MiB", SPEC_BYTES >> 20);
            return Err(Fault::new(&(0..1), message).help("is this the data, and not the spec?"));
        }
        let (mut depth, mut opened) = (0_usize, 0);
        for (at, bracket) in self.source.match_indices(['[', '{', ']', '}']) {
            let opens = matches!(bracket, "[" | "{");
            (depth, opened) = if opens { (depth + 1, opened + 1) } else { (depth.saturating_sub(1), opened) };
            let fault = |message: String, help| Err(Fault::new(&(at..at + 1), message).help(help));
            if depth > NESTING {
                return fault(format!("brackets are nested more than {NESTING} levels deep"), "close them");
            } else if opened > BRACKETS {
                return fault(format!("a spec may have at most {BRACKETS} `[` and `{{`"), "write lists with `-`");
            }
        }
        Ok(())
    }

    fn offset(&self, location: &serde_yaml::Location) -> usize {
        (0..=location.index().min(self.source.len())).rfind(|&at| self.source.is_char_boundary(at)).unwrap_or(0)
    }

    /// Rewords an error of `serde_yaml`, which has the form "PATH: MESSAGE at line L column C".
    fn explain(&self, error: &serde_yaml::Error) -> Error {
        let start = error.location().map_or(0, |location| self.offset(&location));
        let rest = &self.source[start..];
        let span = start..start + rest.find([' ', ':', ',', '\n', '\r']).unwrap_or(rest.len());
        let full = error.to_string();
        let said = full.rsplit_once(" at line ").map_or(&*full, |(said, _)| said);
        let said = said.split_once(" at line ").map_or(said, |(said, _)| said);
        let starts = [OURS, "unknown field", "unknown variant", "missing field", "invalid "];
        let said = &said[starts.iter().filter_map(|start| said.find(start)).min().unwrap_or(0)..];
        let mut quoted = said.split('`').skip(1).step_by(2);
        let line_start = self.source[..start].rfind('\n').map_or(0, |at| at + 1);
        let line = self.source[line_start..].lines().next().unwrap_or("").split(" #").next().unwrap_or("");
        let is_branch = line.split_once(" ? ").is_some_and(|(_, arms)| arms.contains(": "));
        let pasted = [":\u{a0}", "-\u{a0}", "\n\u{a0}"].iter().filter_map(|mark| self.source.find(mark)).min();
        let fault = if let Some(at) = pasted {
            Fault::new(&(at + 1..at + 2), "this is a no-break space, as text copied from a web page may have")
                .help("replace each by a plain space")
        } else if line.starts_with("```") {
            Fault::new(&span, "this is a Markdown fence").help("remove this line, and the one that closes it")
        } else if is_branch {
            Fault::new(&span, "YAML reads the `:` of `c ? a : b` as the end of a key").help(BRANCH_HELP)
        } else if said.starts_with("invalid type")
            && [":=", " -> "].iter().any(|arrow| said.contains(arrow) || line.contains(arrow))
        {
            Fault::new(&span, "a grammar is a map from nonterminals to lists of rules")
                .help("write `S ::= x | S + S` as `S: [x, S + S]`")
        } else if let Some((message, help)) = said.strip_prefix(OURS).and_then(|ours| ours.split_once(OURS)) {
            Fault::new(&span, message).help(help)
        } else if said.starts_with("unknown ") {
            let (name, known) = (quoted.next().unwrap_or(""), quoted.collect::<Vec<_>>());
            let what = if said.starts_with("unknown field") { "key" } else { "choice" };
            let mut advice = format!("use {}", crate::error::one_of(&known));
            if known.contains(&"rule") {
                advice += ". Inside `{ }`, YAML cuts at each comma, so put a rule with commas in quotes";
            }
            Fault::new(&span, format!("unknown {what} `{name}`")).suggest(name, known, &advice)
        } else if said.starts_with("missing field") {
            let key = quoted.next().unwrap_or("");
            Fault::new(&span, format!("the key `{key}` is missing")).help(match key {
                "version" => "start the spec with `version: 1`".to_owned(),
                _ => format!("add `{key}:` here"),
            })
        } else if said.starts_with("invalid ") {
            Fault::new(&span, said.replace("unit value", "nothing")).help("`noisyn check --schema` describes each key")
        } else if rest.trim_start_matches(' ').starts_with('\t') {
            Fault::new(&span, "YAML does not allow a tab here").help("indent with spaces")
        } else {
            Fault::new(&span, format!("this is not valid YAML: {said}"))
                .help("check the indentation, and put quotes around a value that holds `: ` or starts with a symbol")
        };
        fault.locate(&self.origin, &self.source)
    }
}

/// Sets our own messages apart in the text of a `serde` error.
const OURS: &str = "\u{1f}";

/// An error for `serde` to place, with its fix.
pub(super) fn refuse<E: de::Error>(message: impl fmt::Display, help: &str) -> E {
    E::custom(format_args!("{OURS}{message}{OURS}{help}"))
}

/// Maps a span of `text` to the YAML scalar that `written` starts with. Quoting and folding only add characters or
/// change white space, so each visible character of the text is the next of its kind in the scalar.
fn align(written: &str, text: &str, span: &Span) -> Span {
    let block = written.starts_with(['|', '>']);
    let mut end = if block { written.find('\n').unwrap_or(0) } else { usize::from(written.starts_with(['"', '\''])) };
    let mut start = None;
    for (at, c) in text.char_indices().take_while(|&(at, _)| at < span.end).filter(|(_, c)| !c.is_whitespace()) {
        let ahead = written[end..].char_indices().filter(|(_, c)| !c.is_whitespace()).take(3).find(|&(_, w)| w == c);
        let Some((skipped, _)) = ahead else { break };
        if at >= span.start {
            start.get_or_insert(end + skipped);
        }
        end += skipped + c.len_utf8();
    }
    start.unwrap_or(end)..end
}

/// Reads a document up to a path, and fails there. Scalars fail by the default methods of [`Visitor`].
struct Seek<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the way to a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut steps = self.0.iter();
        if let Some(Step::Item(index)) = steps.find(|step| !matches!(step, Step::Value(_))) {
            (0..*index).try_for_each(|_| items.next_element::<IgnoredAny>().map(drop))?;
            items.next_element_seed(Seek(steps.as_slice()))?;
        }
        Err(de::Error::custom("found"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if let Some((step, rest)) = self.0.split_first() {
            while let Some(leads_on) = entries.next_key_seed(SeekKey(step))? {
                if leads_on {
                    return entries.next_value_seed(Seek(rest));
                }
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Err(de::Error::custom("found"))
    }
}

/// Fails at the key that is sought, and tells whether a key leads to the value that is.
struct SeekKey<'a>(&'a Step);

impl<'de> DeserializeSeed<'de> for SeekKey<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for SeekKey<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        match self.0 {
            Step::Key(sought) if sought == key => Err(E::custom("found")),
            step => Ok(matches!(step, Step::Value(sought) if sought == key)),
        }
    }
}
