//! Which columns a spec gets, and as what types.

use noisyn_core::Type;
use noisyn_spec::{Inputs, Kind as Declared, Spec};

use crate::notation::{Kind, Typing};
use crate::program::unreadable;
use crate::{Error, Field, Learn, Result};

/// The target of a table, and the columns that may explain it.
#[derive(Clone, PartialEq)]
pub(super) struct Columns {
    pub inputs: Vec<usize>,
    pub target: usize,
    /// The bit-vector type of whole numbers, where it is not the one that their cells suggest.
    pub word: Option<Type>,
    /// The columns of numbers whose blanks stand for 0.
    pub zeroed: Vec<usize>,
    /// The columns that are dates, whatever type the spec gives to others.
    pub dated: Vec<usize>,
    /// Whether the inputs' times are moved to UTC.
    pub in_utc: bool,
}

/// A spec with the columns that it works on.
#[derive(Clone)]
pub(crate) struct Plan {
    pub spec: Spec,
    pub inputs: Vec<(usize, Field)>,
    pub target: (usize, Field),
    /// How far a number may be from the target's cell and still be right.
    pub tolerance: f64,
    /// Choices that the user should know of.
    pub notes: Vec<String>,
}

impl Columns {
    pub fn choose(typing: &Typing, options: &Learn) -> Result<Self> {
        let (names, all) = (typing.table.names(), 0..typing.table.names().len());
        if typing.table.is_empty() {
            return Err(Error::data("the table has no rows to learn from"));
        }
        let declared: Vec<_> = match options.spec.as_ref().map(Spec::inputs) {
            Some(Inputs::Named(inputs)) => inputs.iter().filter_map(|(name, _)| typing.find(name)).collect(),
            _ => Vec::new(),
        };
        let given = options.inputs.as_ref().map(|names| names.iter().map(|name| typing.require(name)).collect());
        let given: Option<Vec<usize>> = given.transpose()?;
        let is_input =
            |column: &usize| declared.contains(column) || given.iter().flatten().any(|input| input == column);
        let is_stray = |&column: &usize| typing.kind(column) == Kind::Empty && !typing.table.has_heading(column);
        let target = match &options.target {
            Some(name) => typing.require(name)?,
            None => all.clone().rfind(|column| !is_input(column) && !is_stray(column)).ok_or_else(|| {
                Error::data("every column is an input; the table needs one more, with the outputs to explain")
            })?,
        };
        let name = &names[target];
        if typing.kind(target) == Kind::Empty {
            let advice = "fill in a few rows as examples, or choose another column with `--target`";
            return Err(Error::data(format!("the target column `{name}` is blank; {advice}")));
        } else if is_input(&target) {
            return Err(Error::usage(format!("`{name}` cannot be both an input and the target")));
        } else if names.len() == 1 {
            let advice = "if its cells are apart by another character, name it with `--separator`";
            return Err(Error::data(format!("the table has only one column, `{name}`; {advice}")));
        }
        // The column that `apply` adds would explain the target by repeating an earlier answer.
        let is_usable =
            |column: usize| typing.kind(column) != Kind::Empty && (names[column] != "predicted" || names.len() == 2);
        let others = || all.filter(|&column| column != target && is_usable(column)).collect();
        let inputs = given.unwrap_or_else(others);
        Ok(Self { inputs, target, word: None, zeroed: Vec::new(), dated: Vec::new(), in_utc: false })
    }

    /// The columns with the types that a spec declares. Where it leaves one open, an input has the output's type if
    /// its cells allow that, and otherwise the type that they look like.
    pub fn typed_for(&self, spec: &Spec, typing: &Typing) -> Result<Plan> {
        let mut notes = Vec::new();
        let inputs = match spec.inputs() {
            Inputs::Named(named) => self.matching(named, typing, &mut notes)?,
            Inputs::Columns(declared) => self.inputs.iter().map(|&column| (column, *declared)).collect(),
        };
        let is_whole = |column: &usize| matches!(typing.kind(*column), Kind::Word(_) | Kind::Integer | Kind::Truth);
        let whole: Vec<_> = inputs.iter().map(|(column, _)| *column).chain([self.target]).filter(is_whole).collect();
        let word = || self.word.unwrap_or_else(|| typing.word_type(&whole));
        let ty = |column: usize, declared: Declared| match (declared, typing.kind(column)) {
            _ if self.dated.contains(&column) => Type::Date,
            (Declared::Exactly(ty), _) => ty,
            (Declared::Bits, _) | (Declared::Any, Kind::Word(_) | Kind::Integer) => word(),
            (_, Kind::Truth) => Type::Bool,
            (_, Kind::Number | Kind::Integer) => Type::Decimal,
            // Dates that leave day and month open are an error only where the spec may depend on them.
            (Declared::Typed, _) if typing.field(column, Type::Date).is_err() => Type::Text,
            _ if typing.is_date(column) => Type::Date,
            _ => Type::Text,
        };
        let output = typing.field(self.target, ty(self.target, spec.output()))?;
        check_readable(typing, self.target, &output)?;

        let (mut fields, is_named) = (Vec::new(), matches!(spec.inputs(), Inputs::Named(_)));
        for (column, declared) in inputs {
            let suits = |field: &Field| check_readable(typing, column, field).is_ok();
            let may_follow =
                declared == Declared::Any && (typing.kind(column) != Kind::Truth || output.ty == Type::Text);
            let like_output = (may_follow && output.ty != Type::Bool).then(|| typing.field(column, output.ty));
            let mut field = match like_output.transpose()?.filter(suits) {
                Some(field) => field,
                None => typing.field(column, ty(column, declared))?,
            };
            field.set_blank_is_zero(self.zeroed.contains(&column));
            field.set_in_utc(self.in_utc);
            match check_readable(typing, column, &field) {
                Ok(()) => fields.push((column, field)),
                Err(error) if is_named => return Err(error),
                Err(_) => notes.push(format!("Column `{}` is left out: it is not of type {}.", field.name, field.ty)),
            }
        }
        let single = typing.single_precision(self.target).filter(|_| output.tolerance() > 0.0);
        let tolerance = spec.tolerance().unwrap_or_else(|| output.tolerance().max(single.unwrap_or(0.0)));
        Ok(Plan { spec: spec.clone(), inputs: fields, target: (self.target, output), tolerance, notes })
    }

    /// The column for each input that a spec names: by name, or else in order if there are just as many.
    fn matching(
        &self,
        named: &[(String, Declared)],
        typing: &Typing,
        notes: &mut Vec<String>,
    ) -> Result<Vec<(usize, Declared)>> {
        if named.len() != self.inputs.len() || named.iter().any(|(name, _)| typing.find(name).is_some()) {
            return named.iter().map(|(name, declared)| Ok((typing.require(name)?, *declared))).collect();
        }
        let pairs = named.iter().zip(&self.inputs);
        let note = |name, column: usize| format!("The spec's `{name}` is column `{}`.", typing.table.names()[column]);
        notes.extend(pairs.clone().map(|((name, _), &column)| note(name, column)));
        Ok(pairs.map(|((_, declared), &column)| (column, *declared)).collect())
    }
}

/// Refuses a type that most of a column's cells do not have. A few such cells are wrong rows.
fn check_readable(typing: &Typing, column: usize, field: &Field) -> Result<()> {
    let (read, all) = typing.readable(column, field);
    let cells = typing.table.column(column);
    let is_odd = |&row: &usize| !field.is_missing(cells.get(row)) && field.parse(cells.get(row)).is_none();
    match (3 * read < 2 * all).then(|| (0..cells.len()).find(is_odd)).flatten() {
        Some(row) => {
            let (place, cause, ty) = (typing.table.place(row), unreadable(field, cells.get(row)), field.ty);
            Err(Error::data(format!("in {place} and others, {cause}; the spec asks for {ty}")))
        }
        None => Ok(()),
    }
}
