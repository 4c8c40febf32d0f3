//! Libraries of operators at fixed types, written as static tables.

use std::sync::Arc;

use noisyn_core::{Column, Entry, Kernel, Laws, Library, Operator, Result, Semantics, Slice, Type, bail};

/// A kernel that captures nothing, as [`kernel!`](crate::kernel) makes.
type Batch = fn(&[Slice], &mut Column);

/// One row of [`Definitions`].
#[derive(Clone, Copy)]
pub struct Definition {
    name: &'static str,
    symbol: Option<&'static str>,
    operands: &'static [Type],
    result: Type,
    summary: &'static str,
    laws: Laws,
    kernel: Batch,
    inverses: [Option<Batch>; 2],
    smtlib: Option<&'static str>,
    code: [Option<&'static str>; 3],
}

/// The languages of [`Definition::code`].
const TARGETS: [&str; 3] = ["python", "javascript", "sql"];

impl Definition {
    /// An operator with no symbol or laws, which exported code calls as the helper of the same name.
    pub const fn new(name: &'static str, operands: &'static [Type], result: Type, kernel: Batch) -> Self {
        let (laws, inverses, code) = (Laws::empty(), [None; 2], [None; 3]);
        Self { name, symbol: None, operands, result, summary: "", laws, kernel, inverses, smtlib: None, code }
    }

    /// Says what it does.
    pub const fn about(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Gives it an infix or prefix symbol.
    pub const fn symbol(self, symbol: &'static str) -> Self {
        Self { symbol: Some(symbol), ..self }
    }

    /// Adds to what it promises.
    pub const fn laws(self, laws: Laws) -> Self {
        Self { laws: self.laws.union(laws), ..self }
    }

    /// Solves for the first or second operand; see [`Kernel::invert`].
    pub const fn inverse(mut self, position: usize, inverse: Batch) -> Self {
        self.inverses[position] = Some(inverse);
        self.laws(if position == 0 { Laws::INVERTS_FIRST } else { Laws::INVERTS_SECOND })
    }

    /// Its SMT-LIB form. A function applied to the operands in order also becomes a name for it.
    pub const fn smtlib(self, form: &'static str) -> Self {
        Self { smtlib: Some(form), ..self }
    }

    /// Its forms in Python, JavaScript and SQL. An empty one calls the helper of the operator's name.
    pub const fn code(self, python: &'static str, javascript: &'static str, sql: &'static str) -> Self {
        Self { code: [Some(python), Some(javascript), Some(sql)], ..self }
    }

    fn placeholders(&self, separator: &str) -> String {
        (0..self.operands.len()).map(|position| format!("{{{position}}}")).collect::<Vec<_>>().join(separator)
    }

    fn answers_to(&self, name: &str) -> bool {
        let rest = || self.smtlib?.strip_prefix('(')?.strip_prefix(name)?.strip_prefix(' ')?.strip_suffix(')');
        self.name == name || self.symbol == Some(name) || rest().is_some_and(|rest| rest == self.placeholders(" "))
    }
}

impl Kernel for Definition {
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()> {
        (self.kernel)(operands, out);
        Ok(())
    }

    fn invert(&self, position: usize, operands: &[Slice], out: &mut Column) -> Result<()> {
        let Some(Some(inverse)) = self.inverses.get(position) else {
            bail!("`{}` has no inverse for operand {position}", self.name);
        };
        inverse(operands, out);
        Ok(())
    }
}

/// A [`Library`] that is a list of rows, in groups.
#[derive(Clone, Copy)]
pub struct Definitions {
    /// The rows.
    pub groups: &'static [&'static [Definition]],
    /// The source of the helpers that its forms call, in Python, JavaScript and SQL; see [`Library::helpers`].
    pub helpers: [&'static str; 3],
}

impl Definitions {
    fn rows(&self) -> impl Iterator<Item = &'static Definition> {
        self.groups.iter().copied().flatten()
    }
}

impl Library for Definitions {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        let found = self.rows().find(|row| indices.is_empty() && row.operands == operands && row.answers_to(name));
        Ok(found.map(|row| {
            let call = || format!("{}({})", row.name, row.placeholders(", "));
            let code = row.code.map(|form| form.filter(|form| !form.is_empty()).map_or_else(call, String::from));
            let forms = TARGETS.into_iter().zip(code).chain(row.smtlib.map(|form| ("smtlib", form.into())));
            Operator {
                symbol: row.symbol.map(String::from),
                laws: row.laws,
                forms: forms.map(|(target, form)| (target.into(), form)).collect(),
                ..Operator::with_semantics(row.name, operands, row.result, Semantics::Kernel(Arc::new(*row)))
            }
        }))
    }

    fn helpers(&self, target: &str) -> Result<String> {
        Ok(TARGETS.iter().position(|name| *name == target).map_or("", |at| self.helpers[at]).into())
    }

    fn catalogue(&self) -> Vec<Entry> {
        let entry = |row: &Definition| {
            let operands: Vec<_> = row.operands.iter().map(Type::to_string).collect();
            let signature = format!("({}) -> {}", operands.join(", "), row.result);
            Entry { name: row.name.into(), signature, summary: row.summary.into() }
        };
        self.rows().map(entry).collect()
    }
}
