//! Programs as source code that stands alone: C, Rust, Python, JavaScript, SQL or SMT-LIB.
//!
//! This crate knows no operator. Each brings its own *forms*, templates by target language, and its library the
//! helper definitions that they call.
//!
//! ```
//! use noisyn_core::{Op, Operator, Term, Type, kernel};
//! use noisyn_export::{Export, Target};
//!
//! let byte = Type::bits(8);
//! let mut gray = Operator::new("gray", &[byte], byte, kernel!(|a: u64| a ^ (a >> 1)));
//! gray.forms.push(("python".into(), "{0} ^ ({0} >> 1)".into()));
//! let term = Term::apply(&Op::from(gray.clone()), [&Term::input(0, byte)]);
//! let code = Export::to(Target::Python).write(&term, &[("x".into(), byte)], &vec![gray])?;
//! assert!(code.ends_with("def predict(x):\n    x = x & 0xff\n    return x ^ (x >> 1)\n"));
//! # Ok::<(), noisyn_core::Error>(())
//! ```

mod form;
mod frame;
mod helpers;
mod lower;
mod names;
mod syntax;

use std::fmt;
use std::str::FromStr;

use noisyn_core::{Error, Library, Node, Result, Term, Type, bail, smtlib, suggestion};

use crate::helpers::Helpers;
use crate::names::Names;

/// A language to export to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// C99, for Booleans and bit-vectors.
    C,
    /// Rust, for Booleans and bit-vectors.
    Rust,
    /// Python 3.
    Python,
    /// An ECMAScript module.
    JavaScript,
    /// A query for DuckDB.
    Sql,
    /// A `define-fun` of SMT-LIB 2.6.
    SmtLib,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 6] = [Self::C, Self::Rust, Self::Python, Self::JavaScript, Self::Sql, Self::SmtLib];

    /// Its name on the command line and in forms.
    pub fn name(self) -> &'static str {
        ["c", "rust", "python", "javascript", "sql", "smtlib"][self as usize]
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["C", "Rust", "Python", "JavaScript", "SQL", "SMT-LIB"][*self as usize])
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|target| target.name().eq_ignore_ascii_case(name)) {
            Some(target) => Ok(target),
            None => bail!("cannot export to `{name}`; {}", suggestion(name, Self::ALL.map(Self::name))),
        }
    }
}

/// What to export a program as.
#[derive(Clone, Debug)]
pub struct Export {
    target: Target,
    name: Option<String>,
    table: String,
}

impl Export {
    /// A function `predict` in this language. In SQL, a query that adds a column `predicted` to a table `data`.
    pub fn to(target: Target) -> Self {
        Self { target, name: None, table: "data".into() }
    }

    /// The language.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Names the function, or in SQL the new column.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Names the table that SQL reads.
    #[must_use]
    pub fn table(self, table: impl Into<String>) -> Self {
        Self { table: table.into(), ..self }
    }

    /// The code for `term`, a function of `inputs` over the operators of `library`.
    pub fn write(&self, term: &Term, inputs: &[(String, Type)], library: &dyn Library) -> Result<String> {
        let (term, target) = (term.inlined(), self.target);
        check(&term, inputs, target)?;
        let helpers = Helpers::new(&library.helpers(target.name())?, &term, target);
        let mut names = Names::new(target, &term, &helpers);
        let name = match (self.name.as_deref(), target) {
            (name, Target::Sql) => name.unwrap_or("predicted"),
            (name, _) => names.claim(name.unwrap_or("predict"))?,
        };
        let parameters: Vec<_> = inputs.iter().map(|(name, ty)| (names.parameter(name), *ty)).collect();
        if target == Target::SmtLib {
            return define_fun(name, &term, &parameters);
        }
        let body = lower::lower(&term, &parameters, target, &helpers, names)?;
        Ok(frame::Frame { target, name, table: &self.table, parameters: &parameters, body }.write(&helpers))
    }
}

fn check(term: &Term, inputs: &[(String, Type)], target: Target) -> Result<()> {
    let unbound = |node: &Node| match node {
        Node::Input(position, ty) => inputs.get(*position).is_none_or(|input| input.1 != *ty),
        other => matches!(other, Node::Hole(..)),
    };
    if term.nodes().iter().any(unbound) {
        bail!("the program to export is not a function of the inputs that were given");
    }
    let mut types = term.nodes().iter().map(Node::ty).chain(inputs.iter().map(|input| input.1));
    match types.find(|ty| ty.width().is_none()) {
        Some(ty) if matches!(target, Target::C | Target::Rust) => bail!(
            "only programs on bit-vectors and Booleans export to {target}, and this one uses the type {ty}; \
             choose python, javascript or sql"
        ),
        _ => Ok(()),
    }
}

fn define_fun(name: &str, term: &Term, parameters: &[(String, Type)]) -> Result<String> {
    let declare = |(name, ty): &(String, Type)| Ok(format!("({name} {})", smtlib::sort(*ty)?));
    let declared = parameters.iter().map(declare).collect::<Result<Vec<_>>>()?.join(" ");
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.0).collect();
    let (sort, body) = (smtlib::sort(term.ty())?, smtlib::term(term, &names, &[""; 0])?);
    Ok(format!("(define-fun {name} ({declared}) {sort}\n  {body})\n"))
}
