//! The libraries' helper definitions, of which an export takes only those that it reaches.

use std::collections::{BTreeSet, HashMap};

use noisyn_core::{Node, Term, Type};

use crate::Target;
use crate::form::at_width;
use crate::names::words;

/// Definitions in the order of their source, and where each name is first defined.
#[derive(Default)]
pub struct Helpers {
    definitions: Vec<String>,
    names: HashMap<String, usize>,
}

impl Helpers {
    /// Cuts `source` into definitions. One with `$W` in its name is made for each width that `term` has.
    pub fn new(source: &str, term: &Term, target: Target) -> Self {
        let widths: BTreeSet<_> = term.nodes().iter().map(Node::ty).filter_map(Type::width).collect();
        let mut helpers = Self::default();
        for definition in paragraphs(source, target) {
            if heading(&definition).contains("$W") {
                widths.iter().for_each(|&width| helpers.add(at_width(&definition, Type::bits(width as u8), target)));
            } else {
                helpers.add(definition);
            }
        }
        helpers
    }

    fn add(&mut self, definition: String) {
        if let Some(name) = words(heading(&definition)).last() {
            self.names.entry(name.into()).or_insert(self.definitions.len());
            self.definitions.push(definition);
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The definitions that these names reach, in order.
    pub fn reached<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(names));
        while let Some(name) = pending.pop() {
            if let Some(&index) = self.names.get(name)
                && reached.insert(index)
            {
                pending.extend(words(&self.definitions[index]));
            }
        }
        reached.into_iter().map(|index| self.definitions[index].as_str()).collect()
    }
}

/// The source, cut where an unindented line follows a blank one. Its comments are for the library's authors, and go.
fn paragraphs(source: &str, target: Target) -> impl Iterator<Item = String> {
    let comment = match target {
        Target::Python => "#",
        Target::Sql => "--",
        _ => "//",
    };
    let (mut paragraphs, mut after_blank) = (vec![String::new()], false);
    for line in source.lines().filter(|line| !line.trim_start().starts_with(comment)) {
        if after_blank && line.starts_with(|c: char| !c.is_whitespace()) {
            paragraphs.push(String::new());
        }
        after_blank = line.trim().is_empty();
        let last = paragraphs.len() - 1;
        paragraphs[last].extend([line, "\n"]);
    }
    paragraphs
        .into_iter()
        .map(|paragraph| paragraph.trim().to_owned())
        .filter(|paragraph| !paragraph.starts_with(r#"""""#))
}

/// The start of a definition, which ends with the name that it defines.
fn heading(definition: &str) -> &str {
    let first = definition.lines().find(|line| !line.starts_with(['@', '#']));
    first.and_then(|line| line.split(['(', '=', ':', '{']).next()).unwrap_or("")
}
