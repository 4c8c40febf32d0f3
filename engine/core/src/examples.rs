//! Input/output examples.

use crate::{Cell, Column, Decimal, Result, Slice, Term, Type, Value, bail};

/// Rows of inputs, each with the output that it is said to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    /// A column for each input of the grammar.
    pub inputs: Vec<Column>,
    /// The outputs, some of which may be wrong.
    pub outputs: Column,
    /// The type of the outputs.
    pub ty: Type,
    /// How far a float or decimal may be from the output and still be right.
    pub tolerance: f64,
}

impl Examples {
    /// No examples yet, for inputs and an output of these types.
    pub fn new(inputs: impl IntoIterator<Item = Type>, ty: Type) -> Self {
        Self { inputs: inputs.into_iter().map(Column::new).collect(), outputs: Column::new(ty), ty, tolerance: 0.0 }
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.outputs.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    /// Whether a quarter of the outputs, or of one input's values, reach into the top byte of the outputs' bit-vectors.
    pub fn fills_words(&self) -> bool {
        let is_large = |word: &&u64| self.ty.sign_extend(**word).unsigned_abs() > self.ty.mask() >> 8;
        let fills = |column: &Column| match column {
            Column::Words(words) => 4 * words.iter().filter(is_large).count() > words.len(),
            _ => false,
        };
        fills(&self.outputs) || self.inputs.iter().any(fills)
    }

    /// Appends an example, given the names and types of the inputs.
    pub fn push(&mut self, signature: &[(String, Type)], inputs: &[Value], output: &Value) -> Result<()> {
        let typed = inputs.len() == signature.len() && inputs.iter().zip(signature).all(|(v, (_, ty))| v.has_type(*ty));
        if !typed || !output.has_type(self.ty) {
            bail!("the example {inputs:?} -> {output:?} does not have the types of the spec");
        }
        for ((column, value), (_, ty)) in self.inputs.iter_mut().zip(inputs).zip(signature) {
            column.push(value, *ty);
        }
        self.outputs.push(output, self.ty);
        Ok(())
    }

    /// A copy of these rows, in this order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        let inputs = self.inputs.iter().map(|column| column.as_slice().gather(rows)).collect();
        Self { inputs, outputs: self.outputs.as_slice().gather(rows), ..*self }
    }

    /// A copy of up to `most` rows, evenly spread.
    pub fn excerpt(&self, most: usize) -> Self {
        self.gather(&spread(self.len(), most))
    }

    /// The input columns, borrowed.
    pub fn input_slices(&self) -> Vec<Slice<'_>> {
        self.inputs.iter().map(Column::as_slice).collect()
    }

    /// A term's value on each example.
    pub fn predict(&self, term: &Term) -> Result<Column> {
        term.evaluate(&self.input_slices(), self.len())
    }

    /// Whether `predicted` has this row's output, within the tolerance.
    #[inline]
    pub fn agrees(&self, predicted: Slice, row: usize) -> bool {
        let outputs = self.outputs.as_slice();
        outputs.same(row, predicted, row) || self.gap(predicted, row).is_some_and(|gap| gap <= self.tolerance)
    }

    /// The distance between a predicted float or decimal and the output, less what rounding a float adds.
    #[inline]
    fn gap(&self, predicted: Slice, row: usize) -> Option<f64> {
        const FLOAT_ERROR: f64 = 1e-12;
        let outputs = self.outputs.as_slice();
        match self.ty {
            Type::Float => {
                let expected = f64::read(outputs, row)?;
                Some((f64::read(predicted, row)? - expected).abs() - FLOAT_ERROR * expected.abs())
            }
            Type::Decimal if self.tolerance > 0.0 => {
                let gap = Decimal::read(predicted, row)?.checked_sub(Decimal::read(outputs, row)?)?;
                Some(f64::try_from(gap.abs()).ok()? * (1.0 - FLOAT_ERROR))
            }
            _ => None,
        }
    }
}

/// Up to `most` of the rows below `rows`, evenly spread.
pub fn spread(rows: usize, most: usize) -> Vec<u32> {
    let count = rows.min(most);
    (0..count).map(|at| (at * rows / count) as u32).collect()
}
