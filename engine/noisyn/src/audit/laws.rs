//! What an operator promises, tried on random rows.

use noisyn_core::{Column, Lane, Laws, Library, Operator, Result, Semantics, Type, Value, bail};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::values::{ROWS, random};

type Row = Vec<Value>;

/// Whether a result is right for these operands; `None` if the law cannot hold at their types.
type Law = fn(&[Value], Type, &Value) -> Option<bool>;

/// The laws that can be read off one row whose operands and result are defined.
const LAWS: [(Laws, Law); 8] = [
    (Laws::SELECT, |row, _, result| match row {
        [Value::Bool(test), then, otherwise] => Some(result == if *test { then } else { otherwise }),
        _ => None,
    }),
    (Laws::CONCATENATES, |row, _, result| match (row, result) {
        ([Value::Text(a), Value::Text(b)], Value::Text(both)) => Some(*both == format!("{a}{b}")),
        ([Value::List(a), Value::List(b)], Value::List(both)) => Some(both.iter().eq(a.iter().chain(b))),
        _ => None,
    }),
    (Laws::SUBSTRING, |row, _, result| match (row, result) {
        ([Value::Text(whole), ..], Value::Text(part)) => Some(whole.contains(part)),
        _ => None,
    }),
    (Laws::SLICES, |row, _, result| match (row, result) {
        ([Value::Text(whole), Value::Int(start @ 0..), Value::Int(length @ 0..)], Value::Text(part)) => {
            Some(whole.chars().skip(*start as usize).take(*length as usize).eq(part.chars()))
        }
        ([Value::Text(_), Value::Int(_), Value::Int(_)], Value::Text(_)) => Some(true),
        _ => None,
    }),
    (Laws::FINDS, |row, _, result| match (row, result) {
        ([Value::Text(whole), Value::Text(part), Value::Int(start)], Value::Int(found)) => {
            let offsets = whole.char_indices().map(|(offset, _)| offset).chain([whole.len()]);
            let first = (0..).zip(offsets).find(|(at, offset)| at >= start && whole[*offset..].starts_with(part));
            Some(*start < 0 || *found == first.map_or(-1, |(at, _)| at))
        }
        _ => None,
    }),
    (Laws::MEASURES, |row, _, result| match (row, result) {
        ([Value::Text(text)], Value::Int(length)) => Some(*length == text.chars().count() as i128),
        ([Value::List(items)], Value::Int(length)) => Some(*length == items.len() as i128),
        _ => None,
    }),
    (Laws::ADDS, |row, ty, result| match row {
        [a, b] => is_sum(a, b, result, ty),
        _ => None,
    }),
    (Laws::SUBTRACTS, |row, ty, result| match row {
        [a, b] => is_sum(result, b, a, ty),
        _ => None,
    }),
];

/// The first promise that an operator breaks.
pub(super) fn fault(library: &dyn Library, operator: &Operator, seed: u64) -> Option<String> {
    let types: Vec<_> = operator.operands.iter().map(Type::to_string).collect();
    let error = check(library, operator, &mut StdRng::seed_from_u64(seed)).err()?;
    Some(format!("`{}` on ({}): {error}", operator.name, types.join(", ")))
}

fn check(library: &dyn Library, operator: &Operator, rng: &mut StdRng) -> Result<()> {
    let again = library.resolve(&operator.name, &operator.indices, &operator.operands)?;
    if again.is_none_or(|again| again.name != operator.name || again.result != operator.result) {
        bail!("its own name does not resolve to it, so a saved program could not be loaded");
    }
    if matches!(operator.semantics, Semantics::Opaque) || operator.operands.is_empty() {
        return Ok(());
    }
    let rows: Vec<Row> = (0..ROWS).map(|_| operator.operands.iter().map(|ty| random(*ty, rng)).collect()).collect();
    let trial = Trial { operator, results: apply(operator, &rows)?, rows };
    trial.is_a_function()?;
    trial.lanes_agree()?;
    trial.keeps_row_laws()?;
    trial.commutes()?;
    trial.keeps_low_bits(rng)?;
    trial.tabulates(rng)?;
    trial.inverts(0, Laws::INVERTS_FIRST)?;
    trial.inverts(1, Laws::INVERTS_SECOND)
}

/// An operator with its results on random rows.
struct Trial<'a> {
    operator: &'a Operator,
    rows: Vec<Row>,
    results: Vec<Value>,
}

impl Trial<'_> {
    fn show(&self, row: &[Value], result: &Value) -> String {
        let operands: Vec<_> = row.iter().zip(&self.operator.operands).map(|(value, ty)| value.literal(*ty)).collect();
        format!("{}({}) = {}", self.operator.name, operands.join(", "), result.literal(self.operator.result))
    }

    /// Fails with `claim` unless the results on `others` are like those on the trial's rows.
    fn compare(&self, claim: &str, others: &[Row], alike: impl Fn(usize, &Value, &Value) -> bool) -> Result<()> {
        let results = apply(self.operator, others)?;
        let Some(at) = (0..ROWS).find(|&at| !alike(at, &self.results[at], &results[at])) else { return Ok(()) };
        let (one, other) = (self.show(&self.rows[at], &self.results[at]), self.show(&others[at], &results[at]));
        bail!("{claim}: {one}, but {other}")
    }

    fn declares(&self, law: Laws, types_fit: bool) -> Result<bool> {
        if self.operator.laws.contains(law) && !types_fit {
            bail!("it declares {}, which cannot hold at these types", name(law));
        }
        Ok(self.operator.laws.contains(law))
    }

    fn is_a_function(&self) -> Result<()> {
        for (row, result) in self.rows.iter().zip(&self.results).rev() {
            let alone = apply(self.operator, std::slice::from_ref(row))?.remove(0);
            if alone != *result {
                bail!("equal operands give other results: {}, but {}", self.show(row, result), self.show(row, &alone));
            }
        }
        Ok(())
    }

    fn lanes_agree(&self) -> Result<()> {
        let Operator { operands, result, laws, .. } = self.operator;
        let widths: Option<Vec<_>> = operands.iter().chain([result]).map(|ty| ty.width()).collect();
        let Some(widest) = widths.and_then(|widths| widths.into_iter().max()) else { return Ok(()) };
        let checks = [Self::lanes::<u8>, Self::lanes::<u16>, Self::lanes::<u32>, Self::lanes::<u64>];
        let lanes = [8, 16, 32, 64].into_iter().zip(checks);
        // Without a path of its own, a narrow lane would only test `LOW_BITS`, and be blamed for it.
        let is_narrowed = laws.contains(Laws::LOW_BITS) && self.keeps_low_bits(&mut StdRng::seed_from_u64(0)).is_ok();
        lanes.filter(|(bits, _)| *bits >= widest || is_narrowed).try_for_each(|(_, check)| check(self))
    }

    fn lanes<T: Lane>(&self) -> Result<()> {
        let lane = |value: &Value| T::truncate(value.as_word().unwrap_or(0));
        let column = |position: usize| self.rows.iter().map(|row| lane(&row[position])).collect();
        let columns: Vec<Vec<T>> = (0..self.operator.operands.len()).map(column).collect();
        let mut out = vec![T::truncate(0); ROWS];
        self.operator.apply_lanes(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut out)?;
        let Some(at) = (0..ROWS).find(|&at| out[at].into() != lane(&self.results[at]).into()) else { return Ok(()) };
        let (call, bytes, other) = (self.show(&self.rows[at], &self.results[at]), size_of::<T>(), out[at].into());
        bail!("{call}, but `apply_lanes` gives {other:#x} in lanes of {bytes} bytes")
    }

    fn keeps_row_laws(&self) -> Result<()> {
        let Operator { laws, result: ty, .. } = self.operator;
        for (row, result) in self.rows.iter().zip(&self.results).filter(|(_, result)| **result != Value::Undefined) {
            if row.contains(&Value::Undefined) {
                if ty.width().is_none() && !laws.intersects(Laws::RECOVERS | Laws::SELECT) {
                    bail!("it does not declare RECOVERS, but {}", self.show(row, result));
                }
                continue;
            }
            for (law, holds) in LAWS.into_iter().filter(|(law, _)| laws.contains(*law)) {
                let holds = holds(row, *ty, result);
                if self.declares(law, holds.is_some())? && holds == Some(false) {
                    bail!("it declares {}, but {}", name(law), self.show(row, result));
                }
            }
        }
        Ok(())
    }

    fn commutes(&self) -> Result<()> {
        if !self.declares(Laws::COMMUTATIVE, matches!(self.operator.operands[..], [a, b] if a == b))? {
            return Ok(());
        }
        let swapped: Vec<_> = self.rows.iter().map(|row| row.iter().rev().cloned().collect()).collect();
        self.compare("it is not COMMUTATIVE", &swapped, |_, one, other| one == other)
    }

    fn keeps_low_bits(&self, rng: &mut StdRng) -> Result<()> {
        let Operator { operands, result: ty, .. } = self.operator;
        let width = ty.width().unwrap_or(0);
        if !self.declares(Laws::LOW_BITS, width > 0 && operands.iter().all(|operand| operand.width() == ty.width()))? {
            return Ok(());
        }
        let high = |at: usize| u64::MAX << (at as u32 % width);
        let word = |value: &Value| value.as_word().unwrap_or(0);
        let mut stir = |at, value| Value::word(word(value) ^ rng.random::<u64>() & high(at), *ty);
        let stirred: Vec<Row> =
            self.rows.iter().enumerate().map(|(at, row)| row.iter().map(|value| stir(at, value)).collect()).collect();
        let alike = |at, one: &Value, other: &Value| (word(one) ^ word(other)) & !high(at) == 0;
        self.compare("it declares LOW_BITS, and its low bits depend on higher ones", &stirred, alike)
    }

    /// The entries that the inverse gives for several keys, joined into one list, give each key its result.
    fn tabulates(&self, rng: &mut StdRng) -> Result<()> {
        const KEYS: usize = 16;
        let Operator { operands, result, semantics, .. } = self.operator;
        let (true, Semantics::Kernel(kernel)) =
            (self.declares(Laws::TABULATES, matches!(operands[..], [_, Type::List]))?, semantics)
        else {
            return Ok(());
        };
        let (mut served, mut table) = (Vec::<Row>::new(), Vec::new());
        for row in &self.rows {
            let (pair, mut entry) = (vec![row[0].clone(), random(*result, rng)], Column::new(Type::List));
            if served.len() == KEYS || pair.contains(&Value::Undefined) || served.iter().any(|old| old[0] == pair[0]) {
                continue;
            }
            let known = columns(&[operands[0], *result], std::slice::from_ref(&pair));
            kernel.invert(1, &[known[0].as_slice(), known[1].as_slice()], &mut entry)?;
            if let Some(Value::List(items)) = (entry.len() == 1).then(|| entry.as_slice().value(0, Type::List)) {
                table.extend(items);
                served.push(pair);
            }
        }
        let rows: Vec<Row> = served.iter().map(|pair| vec![pair[0].clone(), Value::List(table.clone())]).collect();
        let results = apply(self.operator, &rows)?;
        let Some(at) = (0..rows.len()).find(|&at| results[at] != served[at][1]) else { return Ok(()) };
        let (call, wanted) = (self.show(&rows[at], &results[at]), served[at][1].literal(*result));
        bail!("it declares TABULATES, but the joined entries give {call}, and not {wanted}")
    }

    /// Each result has an operand that gives it. The inverse may give up, but not give a wrong one.
    fn inverts(&self, position: usize, law: Laws) -> Result<()> {
        let Operator { operands, result, semantics, .. } = self.operator;
        let (true, Semantics::Kernel(kernel)) = (self.declares(law, position < operands.len())?, semantics) else {
            return Ok(());
        };
        let (mut known, mut solved) = (columns(operands, &self.rows), Column::new(operands[position]));
        known[position] = Column::from_values(*result, &self.results);
        kernel.invert(position, &known.iter().map(Column::as_slice).collect::<Vec<_>>(), &mut solved)?;
        if solved.len() != ROWS {
            bail!("its inverse gave {} results for {ROWS} rows", solved.len());
        }
        let mut rows = self.rows.clone();
        (0..ROWS).for_each(|at| rows[at][position] = solved.as_slice().value(at, operands[position]));
        let alike = |at: usize, wanted: &Value, got: &Value| {
            *wanted == Value::Undefined || rows[at][position] == Value::Undefined || is_near(wanted, got, *result)
        };
        self.compare(&format!("its inverse for operand {} is wrong", position + 1), &rows, alike)
    }
}

fn name(law: Laws) -> &'static str {
    law.iter_names().next().map_or("", |(name, _)| name)
}

fn columns(types: &[Type], rows: &[Row]) -> Vec<Column> {
    types.iter().enumerate().map(|(at, ty)| Column::from_values(*ty, rows.iter().map(|row| &row[at]))).collect()
}

fn apply(operator: &Operator, rows: &[Row]) -> Result<Vec<Value>> {
    let (operands, mut out) = (columns(&operator.operands, rows), Column::new(operator.result));
    operator.apply(&operands.iter().map(Column::as_slice).collect::<Vec<_>>(), rows.len(), &mut out)?;
    Ok((0..rows.len()).map(|row| out.as_slice().value(row, operator.result)).collect())
}

/// Equal, but for the rounding of floats and decimals.
fn is_near(a: &Value, b: &Value, ty: Type) -> bool {
    match (ty, a.to_f64(ty), b.to_f64(ty)) {
        (Type::Float | Type::Decimal, Some(a), Some(b)) => (a - b).abs() <= 1e-9 * a.abs().max(1.0),
        _ => a == b,
    }
}

fn is_sum(a: &Value, b: &Value, sum: &Value, ty: Type) -> Option<bool> {
    let true_sum = match (a, b) {
        (Value::Bits(a), Value::Bits(b)) => Value::word(a.wrapping_add(*b), ty),
        (Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_add(*b)),
        (Value::Decimal(a), Value::Decimal(b)) => Value::Decimal(a.saturating_add(*b)),
        (Value::Float(a), Value::Float(b)) => Value::Float(a + b),
        _ => return None,
    };
    Some(is_near(&true_sum, sum, ty))
}

#[cfg(test)]
mod tests {
    use noisyn_core::kernel;
    use noisyn_plugin::{Definition, Definitions};

    use super::*;

    #[test]
    fn entries_that_cannot_be_joined_are_a_fault() {
        const ONLY_FIRST: &[Definition] = &[Definition::new(
            "only_first",
            &[Type::Text, Type::List],
            Type::Text,
            kernel!(|_key: &str, table: noisyn_core::List| table.iter().next()?),
        )
        .laws(Laws::TABULATES)
        .inverse(1, kernel!(|_key: &str, wanted: &str| vec![wanted]))];
        let library = Definitions { groups: &[ONLY_FIRST], helpers: [""; 3] };
        let operator = library.resolve("only_first", &[], &[Type::Text, Type::List]).unwrap().unwrap();
        assert!(fault(&library, &operator, 0).unwrap().contains("it declares TABULATES, but"));
    }
}
