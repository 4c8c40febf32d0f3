//! Identifiers. Column names are users' text, so only letters and digits reach code, spelled in ASCII.

use std::collections::HashSet;

use noisyn_core::{Node, Result, Term, bail};

use crate::Target;
use crate::helpers::Helpers;

/// Keywords, and the lower-case names that the language or its headers define.
fn reserved(target: Target) -> &'static str {
    match target {
        Target::C => {
            "alignas alignof asm auto bool break case char const constexpr continue default do double else enum \
             extern false float for goto i386 if inline int linux long main nullptr register restrict return short \
             signed sizeof static static_assert struct switch thread_local true typedef typeof typeof_unqual union \
             unix unsigned void volatile while"
        }
        Target::Rust => {
            "abstract as async await become box break const continue crate do dyn else enum extern false final fn \
             for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
             super trait true try type typeof unsafe unsized use virtual where while yield"
        }
        Target::Python => {
            "and as assert async await break class continue def del elif else except finally for from global if \
             import in is lambda nonlocal not or pass raise return try while with yield"
        }
        Target::JavaScript => {
            "arguments await break case catch class const continue debugger default delete do else enum eval export \
             extends false finally for function if implements import in instanceof interface let new null package \
             private protected public return static super switch this throw true try typeof undefined var void while \
             with yield"
        }
        Target::Sql => "",
        Target::SmtLib => {
            "abs and as assert concat distinct div echo exists exit false forall ite lambda let match mod not or par \
             pop push reset select store true xor"
        }
    }
}

/// The identifiers and numbers in a piece of code.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Hands out names that differ from each other, from keywords, and from all that the forms mention.
pub struct Names<'a> {
    target: Target,
    helpers: &'a Helpers,
    taken: HashSet<String>,
    temporaries: usize,
}

impl<'a> Names<'a> {
    pub fn new(target: Target, term: &Term, helpers: &'a Helpers) -> Self {
        let mut taken: HashSet<_> = words(reserved(target)).collect();
        for node in term.nodes() {
            if let Node::Apply(op, _) = node {
                let forms = op.forms.iter().filter(|(key, _)| key.starts_with(target.name()) || key.starts_with("any"));
                taken.extend(forms.flat_map(|(_, form)| words(form)));
            }
        }
        Self { target, helpers, taken: taken.into_iter().map(String::from).collect(), temporaries: 0 }
    }

    fn take(&mut self, name: &str) -> bool {
        let is_c_type = self.target == Target::C && name.ends_with("_t");
        !is_c_type && !self.helpers.defines(name) && self.taken.insert(name.into())
    }

    /// Takes the name that the user chose for the function.
    pub fn claim<'n>(&mut self, name: &'n str) -> Result<&'n str> {
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || words(name).next() != Some(name) {
            bail!("{name:?} cannot name a function; start with a letter, and use only letters, digits and `_`");
        }
        if !self.take(name) {
            bail!("`{name}` already has a meaning in the exported {}; choose another name", self.target);
        }
        Ok(name)
    }

    /// A free name like this one.
    pub fn like(&mut self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        [name.into(), format!("{name}_")].into_iter().chain(numbered).find(|name| self.take(name)).unwrap_or_default()
    }

    /// What the code calls a column.
    pub fn parameter(&mut self, column: &str) -> String {
        if self.target == Target::Sql {
            self.taken.insert(column.to_lowercase());
            return quoted(column);
        }
        let column = any_ascii::any_ascii(column);
        let parts: Vec<_> = words(&column).flat_map(|word| word.split('_')).filter(|part| !part.is_empty()).collect();
        match parts.join("_").to_lowercase() {
            name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => self.like(&name),
            name => self.like(&format!("x{name}")),
        }
    }

    /// A name for an intermediate value. In SQL it stands beside columns that the program knows nothing of.
    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        self.like(&format!("{}{}", if self.target == Target::Sql { "_noisyn" } else { "t" }, self.temporaries))
    }
}

/// An identifier of SQL.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
