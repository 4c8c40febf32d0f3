//! A tree-sitter grammar joined with its profile.

use std::num::NonZeroU16;
use std::path::Path;
use std::sync::Arc;

use noisyn_plugin::{Error, Result, bail, suggestion};
use tree_sitter::{Parser, Query};
use tree_sitter_language::LanguageFn;

use super::profile::{Profile, matches};
use super::repair::Repairs;
use super::{Target, load};
use crate::symbol::{Symbol, symbol};

const BUNDLED: [(&str, LanguageFn); 8] = [
    ("javascript", tree_sitter_javascript::LANGUAGE),
    ("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
    ("tsx", tree_sitter_typescript::LANGUAGE_TSX),
    ("python", tree_sitter_python::LANGUAGE),
    ("rust", tree_sitter_rust::LANGUAGE),
    ("go", tree_sitter_go::LANGUAGE),
    ("java", tree_sitter_java::LANGUAGE),
    ("c", tree_sitter_c::LANGUAGE),
];

/// What the profile says of one kind of node.
#[derive(Clone, Copy, Default)]
pub(super) struct Kind {
    pub symbol: Symbol,
    /// The number of the kind that it counts as.
    pub class: u16,
    pub is_named: bool,
    pub is_identifier: bool,
    pub is_literal: bool,
    pub is_call: bool,
    pub is_binding: bool,
    pub is_function: bool,
    pub declares: Option<NonZeroU16>,
}

/// A language that can be learned and completed. Clones are cheap.
#[derive(Clone)]
pub struct Language {
    name: String,
    pub(crate) profile: Arc<Profile>,
    pub(super) grammar: tree_sitter::Language,
    pub(super) repairs: Arc<Repairs>,
    pub(super) query: Option<Arc<Query>>,
    kinds: Arc<[Kind]>,
}

impl Language {
    /// The names of the bundled languages.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|(name, _)| *name)
    }

    /// A bundled language.
    pub fn bundled(name: &str) -> Result<Self> {
        let Some((_, grammar)) = BUNDLED.iter().find(|(bundled, _)| *bundled == name) else {
            let advice = suggestion(name, Self::names());
            bail!("`{name}` is no bundled language, nor the path of a grammar, such as ./{name}; {advice}");
        };
        Self::new(name, (*grammar).into(), Profile::bundled(name)?)
    }

    /// A bundled language by its name, or else the grammar at this path: a shared library, or a source folder, which
    /// is compiled with `cc`. That runs the grammar's native code, which stays loaded.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if Self::names().any(|bundled| bundled == name) || (!path.exists() && path.components().count() == 1) {
            return Self::bundled(&name);
        }
        let loaded = load::grammar(path)?;
        let by_default = || Ok::<_, Error>(Profile { extensions: loaded.extensions, ..Profile::bundled("default")? });
        Self::new(&loaded.name, loaded.grammar, Profile::bundled(&loaded.name).or_else(|_| by_default())?)
    }

    /// The language with the keys of this YAML profile in place of its own.
    pub fn with_profile(&self, yaml: &str) -> Result<Self> {
        let base = Self::names().find(|name| *name == self.name).unwrap_or("default");
        let mut profile = Profile::parse(yaml, base)?;
        if profile.extensions.is_empty() {
            profile.extensions.clone_from(&self.profile.extensions);
        }
        self.with(profile)
    }

    /// The language, completing the leaves that this tree-sitter query captures as `@target`.
    pub fn with_targets(&self, query: &str) -> Result<Self> {
        self.with(Profile { targets: Some(query.into()), ..Profile::clone(&self.profile) })
    }

    /// The language, for files with these endings.
    pub fn with_extensions(&self, extensions: &[String]) -> Result<Self> {
        let extensions = extensions.iter().map(|ending| ending.trim_start_matches(['*', '.']).into()).collect();
        self.with(Profile { extensions, ..Profile::clone(&self.profile) })
    }

    pub(crate) fn with(&self, profile: Profile) -> Result<Self> {
        Self::new(&self.name, self.grammar.clone(), profile)
    }

    fn new(name: &str, grammar: tree_sitter::Language, profile: Profile) -> Result<Self> {
        if let Err(error) = Parser::new().set_language(&grammar) {
            bail!("the grammar of {name} cannot be used: {error}; generate it again with a current tree-sitter");
        }
        let query = profile.targets.as_ref().map(|source| Query::new(&grammar, source)).transpose();
        let query = query.map_err(|error| Error::new(format!("the query for targets is invalid: {error}")))?;
        if query.as_ref().is_some_and(|query| query.capture_index_for_name("target").is_none()) {
            bail!("the query for targets captures nothing as `@target`");
        }
        let describe = |id: u16| {
            let (name, is_named) = (grammar.node_kind_for_id(id).unwrap_or_default(), grammar.node_kind_is_named(id));
            let among = |patterns: &[String]| is_named && patterns.iter().any(|pattern| matches(pattern, name));
            let declaration = profile.declarations.iter().find(|(pattern, _)| matches(pattern, name));
            let synonym = profile.synonyms.get(name).filter(|_| is_named);
            Kind {
                symbol: symbol(synonym.map_or(name, String::as_str)),
                class: synonym.map_or(id, |other| grammar.id_for_node_kind(other, true)),
                is_named,
                is_identifier: among(&profile.identifiers),
                is_literal: among(&profile.literals),
                is_call: among(&profile.calls),
                is_binding: among(&profile.bindings),
                is_function: among(&profile.functions),
                declares: declaration.and_then(|(_, field)| grammar.field_id_for_name(field)),
            }
        };
        let kinds = (0..grammar.node_kind_count() as u16).map(describe).collect();
        let (repairs, query) = (Arc::new(Repairs::new(&profile)), query.map(Arc::new));
        Ok(Self { name: name.into(), profile: Arc::new(profile), grammar, repairs, query, kinds })
    }

    /// The grammar's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The endings of the language's files, without the dot.
    pub fn extensions(&self) -> &[String] {
        &self.profile.extensions
    }

    /// The kinds of place that are completed.
    pub fn targets(&self) -> &'static [Target] {
        if self.query.is_some() { &[Target::Custom] } else { &[Target::Member, Target::Identifier] }
    }

    /// Whether a file is in this language, by its name.
    pub fn owns(&self, path: &Path) -> bool {
        let is_ours = |ending: &std::ffi::OsStr| self.extensions().iter().any(|ours| ending.eq_ignore_ascii_case(ours));
        path.extension().or(path.file_name()).is_some_and(is_ours)
    }

    pub(super) fn kind(&self, id: u16) -> Kind {
        // Only the kind of error nodes lies outside the table.
        self.kinds.get(usize::from(id)).copied().unwrap_or(Kind { symbol: 1, is_named: true, ..Kind::default() })
    }

    pub(crate) fn kind_name(&self, id: u16) -> &str {
        self.grammar.node_kind_for_id(id).unwrap_or_default()
    }

    pub(super) fn parser(&self) -> Parser {
        let mut parser = Parser::new();
        parser.set_language(&self.grammar).expect("the grammar's version was checked");
        parser
    }
}
