//! What a host adds of its own: floats, and operators that are plain functions.

use std::fmt::Write;

use noisyn_core::{Column, Kernel, Operator, Slice, Type, Value, bail};

use crate::{Engine, Error, Plugin, Result};

/// Appends a float to a cell as a spreadsheet shows it: to 15 digits, so that `0.1 + 0.2` is `0.3`. NaN is blank.
pub fn write_float(number: f64, cell: &mut String) {
    let start = cell.len();
    if !number.is_nan() {
        write!(cell, "{}", number + 0.0).unwrap_or_default();
    }
    if cell.len() - start > 16 && number.fract() != 0.0 {
        cell.truncate(start);
        write!(cell, "{}", format!("{number:.14e}").parse().unwrap_or(number)).unwrap_or_default();
    }
}

/// The name and types of an operator, written as `mix(u32, u32) -> u32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The name by which specs call it.
    pub name: String,
    /// The types of its operands: at least one.
    pub operands: Vec<Type>,
    /// The type of its result.
    pub result: Type,
}

impl std::str::FromStr for Signature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name =
            |name: &str| name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let parts = text.split_once('(').and_then(|(name, rest)| {
            let (operands, result) = rest.split_once(')')?;
            Some((name.trim(), operands, result.trim().strip_prefix("->")?))
        });
        let Some((name, operands, result)) = parts.filter(|parts| is_name(parts.0) && !parts.1.trim().is_empty())
        else {
            return Err(Error::usage(format!("`{text}` is no signature; write one such as `mix(u32, u32) -> u32`")));
        };
        let ty = |name: &str| name.trim().parse().map_err(Error::usage);
        Ok(Self {
            name: name.into(),
            operands: operands.split(',').map(ty).collect::<Result<_>>()?,
            result: ty(result)?,
        })
    }
}

/// A function of one row, as a kernel.
struct RowByRow<F>(Signature, F);

impl<F: Fn(&[Value]) -> Result<Value> + Send + Sync + 'static> Kernel for RowByRow<F> {
    fn apply(&self, columns: &[Slice], out: &mut Column) -> noisyn_core::Result<()> {
        let (Signature { name, operands, result }, mut row_values) = (&self.0, Vec::new());
        for row in 0..columns[0].len() {
            row_values.clear();
            row_values.extend(columns.iter().zip(operands).map(|(column, ty)| column.value(row, *ty)));
            let value = match row_values.contains(&Value::Undefined) {
                true => Value::Undefined,
                false => self.1(&row_values)
                    .or_else(|error| -> noisyn_core::Result<_> { bail!("the operator `{name}` failed: {error}") })?,
            };
            let value = if let Value::Bits(word) = value { Value::Bits(word & result.mask()) } else { value };
            if value != Value::Undefined && !value.has_type(*result) {
                bail!("the operator `{name}` must give a value of type {result}, not {value:?}");
            }
            out.push(&value, *result);
        }
        Ok(())
    }
}

impl Engine {
    /// Adds an operator that is a function of one row. Equal operands must give equal results, on any thread.
    ///
    /// It is not called on an undefined operand, and a bit-vector that it gives is cut to its width. Its error ends
    /// the search.
    ///
    /// ```
    /// use noisyn::{Cells, Engine, Learn, Table, Value};
    ///
    /// let mut engine = Engine::new();
    /// engine.add_operator("initial(text) -> text".parse()?, |operands| match &operands[0] {
    ///     Value::Text(text) => Ok(Value::Text(text.chars().take(1).collect())),
    ///     _ => Ok(Value::Undefined),
    /// });
    /// let spec = engine.spec_or_yaml("{ version: 1, inputs: text, output: text, grammar: { S: [input, initial(S)] } }")?;
    /// let table = Table::from_columns([("name", Cells::display(["Ada", "Bo"])), ("short", Cells::display(["A", "B"]))])?;
    /// let report = engine.learn(&table, &Learn { spec: Some(spec), ..Learn::default() })?;
    /// assert_eq!(report.program.unwrap().to_string(), "initial(name)");
    /// # Ok::<(), noisyn::Error>(())
    /// ```
    pub fn add_operator(
        &mut self,
        signature: Signature,
        function: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) {
        let Signature { name, operands, result } = signature.clone();
        let operator = Operator::new(&name, &operands, result, RowByRow(signature, function));
        self.add_plugin(Plugin::new(&name).library(&name, "An operator of the host", vec![operator]));
    }
}
