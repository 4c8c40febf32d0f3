//! What a grammar does not say about its language.

use std::collections::BTreeMap;

use noisyn_plugin::{Error, Result, bail, suggestion};
use serde::{Deserialize, Serialize};
use serde_yaml::Mapping;

macro_rules! profiles {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../languages/", $name, ".yaml")))),*] };
}

const BUNDLED: [(&str, &str); 9] =
    profiles!("default", "javascript", "typescript", "tsx", "python", "rust", "go", "java", "c");

/// A language's profile. Lists of node kinds hold patterns, in which `*` stands for any text.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    /// The endings of its files.
    pub extensions: Vec<String>,
    /// Folders that hold other people's code.
    pub vendored: Vec<String>,
    /// The tokens between a receiver and its member.
    pub accessors: Vec<String>,
    /// The leaves that are completed as plain identifiers.
    pub identifiers: Vec<String>,
    /// Nodes that become one leaf, whose value is their text without quotes.
    pub literals: Vec<String>,
    /// Nodes whose first child is called.
    pub calls: Vec<String>,
    /// Nodes that declare a name, with the field that holds it. The name is folded into the node.
    pub declarations: BTreeMap<String, String>,
    /// Nodes that give their name, or first child, the value of their last child.
    pub bindings: Vec<String>,
    /// Nodes that open a scope.
    pub functions: Vec<String>,
    /// Kinds that cannot be told from another until the text right of the cursor is there, each with that other.
    pub synonyms: BTreeMap<String, String>,
    /// Each opening bracket, with the closing one.
    pub brackets: BTreeMap<String, String>,
    /// Runs of pending tokens, each with the text that ends its construct.
    pub repairs: BTreeMap<String, String>,
    /// A tree-sitter query whose `@target` captures are completed, in place of members and identifiers.
    pub targets: Option<String>,
}

impl Profile {
    /// The bundled profile of this name.
    pub fn bundled(name: &str) -> Result<Self> {
        Self::parse("{}", name)
    }

    /// Reads a profile. Keys that it lacks come from the one that it `extends`, or else from the bundled `base`.
    pub fn parse(yaml: &str, base: &str) -> Result<Self> {
        serde_yaml::from_value(keys(yaml, Some(base))?.into()).map_err(invalid)
    }
}

fn keys(yaml: &str, base: Option<&str>) -> Result<Mapping> {
    let mut own = serde_yaml::from_str::<Option<Mapping>>(yaml).map_err(invalid)?.unwrap_or_default();
    let extends = own.remove("extends");
    let Some(base) = extends.as_ref().map(|name| name.as_str().unwrap_or_default()).or(base) else { return Ok(own) };
    let Some((_, yaml)) = BUNDLED.iter().find(|(name, _)| *name == base) else {
        bail!("there is no profile `{base}` to extend; {}", suggestion(base, BUNDLED.map(|(name, _)| name)));
    };
    let mut keys = keys(yaml, (base != "default").then_some("default"))?;
    keys.extend(own);
    Ok(keys)
}

fn invalid(error: serde_yaml::Error) -> Error {
    Error::new(format!("the language profile is invalid: {error}"))
}

/// Whether a node kind fits a pattern.
pub(super) fn matches(pattern: &str, kind: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == kind };
    let (middle, tail) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = kind.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}
