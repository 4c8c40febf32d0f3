//! Equality and `ite` for the types that are not Booleans or bit-vectors.

use noisyn_plugin::{Column, Operator, Slice, Type};

use crate::table::ROWS;

pub fn resolve(name: &str, operands: &[Type]) -> Option<Operator> {
    let row = ROWS.iter().find(|row| row.is_called(name, Type::Bool) && matches!(row.name, "eq" | "ne" | "ite"))?;
    let operator = match *operands {
        [Type::Bool, a, b] if row.name == "ite" && a == b => Operator::new(row.name, operands, a, select),
        [a, b] if row.name != "ite" && a == b => {
            let wanted = row.name == "eq";
            Operator::new(row.name, operands, Type::Bool, move |operands: &[Slice], out: &mut Column| {
                let truth = |row| u64::from(operands[0].same(row, operands[1], row) == wanted);
                out.words_mut().extend((0..operands[0].len()).map(truth));
            })
        }
        _ => return None,
    };
    Some(row.describe(operator))
}

fn select(operands: &[Slice], out: &mut Column) {
    let mut start = 0;
    for run in operands[0].words().chunk_by(u64::eq) {
        out.extend(operands[if run[0] != 0 { 1 } else { 2 }].range(start..start + run.len()));
        start += run.len();
    }
}
