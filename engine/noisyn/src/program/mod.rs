//! A learned program, with all that it needs to run.

mod apply;
mod guess;
mod predict;
mod saved;

use std::fmt;

use noisyn_core::{Node, Term, Value};

use crate::notation::Notation;
use crate::{Error, Field, Result};
pub use apply::{Applied, Apply, Finding, Output};
pub(crate) use guess::exportable;
pub(crate) use predict::Binding;
pub use predict::{Predictions, Verdict};

/// A function from some columns of a table to one more. It can be called, applied to tables, saved and loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub(crate) term: Term,
    pub(crate) inputs: Vec<Field>,
    pub(crate) output: Field,
    /// How far a number may be from the target's cell and still agree with it.
    pub(crate) tolerance: f64,
    /// The spec's own loss, and the most of it that a row may have and still agree.
    pub(crate) loss: Option<(Term, f64)>,
    pub(crate) is_explained: bool,
}

impl Program {
    /// The program that computes `term`, whose inputs and result must have the types of these fields.
    pub fn new(term: Term, inputs: Vec<Field>, output: Field) -> Result<Self> {
        let fits = |node: &Node| match node {
            Node::Input(position, ty) => inputs.get(*position).is_some_and(|input| input.ty == *ty),
            other => !matches!(other, Node::Hole(..)),
        };
        if term.ty() != output.ty || !term.nodes().iter().all(fits) {
            return Err(Error::data("the program does not have the types of its columns"));
        }
        Ok(Self { term, inputs, output, tolerance: 0.0, loss: None, is_explained: true })
    }

    /// The program's expression.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// The columns that it takes: those that its spec declares, or else those that it reads.
    pub fn inputs(&self) -> &[Field] {
        &self.inputs
    }

    /// The column that it predicts.
    pub fn output(&self) -> &Field {
        &self.output
    }

    /// Whether it explained the data that it was learned from. If not, it is only the best try.
    pub fn is_explained(&self) -> bool {
        self.is_explained
    }

    /// Its value on one row: a value for each of its [`inputs`](Self::inputs).
    pub fn call(&self, inputs: &[Value]) -> Result<Value> {
        self.check_arity(inputs.len())?;
        if let Some((value, field)) = inputs.iter().zip(&self.inputs).find(|(value, field)| !value.has_type(field.ty)) {
            return Err(Error::usage(format!("`{}` takes a value of type {}, not {value:?}", field.name, field.ty)));
        }
        Ok(self.term.call(inputs)?)
    }

    /// As [`call`](Self::call), with cells for values. There is no cell where the program is undefined.
    pub fn call_cells(&self, cells: &[impl AsRef<str>]) -> Result<Option<String>> {
        self.check_arity(cells.len())?;
        let parse =
            |(cell, field): (&str, &Field)| field.parse(cell).ok_or_else(|| Error::data(unreadable(field, cell)));
        let values: Vec<_> = cells.iter().map(AsRef::as_ref).zip(&self.inputs).map(parse).collect::<Result<_>>()?;
        Ok(self.output.format(&self.call(&values)?))
    }

    fn check_arity(&self, given: usize) -> Result<()> {
        if given == self.inputs.len() {
            return Ok(());
        }
        Err(Error::usage(format!("the program takes ({}), but was given {given} values", self.names().join(", "))))
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.inputs.iter().map(|field| field.name.as_str()).collect()
    }

    /// Whether the program or its loss reads this input.
    pub(crate) fn reads(&self, input: usize) -> bool {
        self.term.reads(input) || self.loss.as_ref().is_some_and(|(loss, _)| loss.reads(input))
    }

    /// The same program, without the inputs that it does not read.
    pub(crate) fn pruned(self) -> Self {
        let kept: Vec<_> = (0..self.inputs.len()).filter(|&input| self.reads(input)).collect();
        let renumber = |term: &Term| {
            term.rewrite(|builder, _, node| match node {
                Node::Input(old, ty) => builder.add(Node::Input(kept.partition_point(|&input| input < old), ty)),
                other => builder.add(other),
            })
        };
        let inputs = kept.iter().map(|&input| self.inputs[input].clone()).collect();
        let loss = self.loss.map(|(loss, most)| (renumber(&loss), most));
        Self { term: renumber(&self.term), inputs, loss, ..self }
    }
}

/// The program in infix, as specs are written.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.term.infix(&self.names()))
    }
}

/// Why a cell is of no use to a program.
pub(crate) fn unreadable(field: &Field, cell: &str) -> String {
    use noisyn_core::Type;
    let wanted = match field.ty {
        _ if cell.trim().is_empty() => return format!("`{}` is blank", field.name),
        Type::Bits { width, .. } => format!("a whole number of {width} bits"),
        Type::Bool => "true or false".to_owned(),
        Type::Int => "a whole number".to_owned(),
        Type::Decimal | Type::Float => "a number".to_owned(),
        Type::Date if field.notation != Notation::Plain => "a date in the spelling of its column".to_owned(),
        Type::Date => "a date".to_owned(),
        Type::Text => "among the values that the program was learned from".to_owned(),
        Type::List => "a JSON list of texts".to_owned(),
        other => format!("of type {other}"),
    };
    format!("`{}` holds {:?}, which is not {wanted}", field.name, cell.chars().take(80).collect::<String>())
}
