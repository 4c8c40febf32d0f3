//! A short run of one value may be a branch, as in a sorted table, or a fault. The data cannot say which.

use noisyn_core::{Laws, Node, Slice, Type, Value};
use noisyn_table::Table;

use crate::Program;

const LONGEST: usize = 12;

/// A note for each constant arm of the program that serves only a few neighbouring rows.
pub(super) fn notes(program: &Program, values: Slice, table: &Table) -> Vec<String> {
    let (nodes, ty) = (program.term.nodes(), program.output.ty);
    let is_arm = |id: u32| {
        let selects = |node: &&Node| matches!(node, Node::Apply(op, _) if op.laws.contains(Laws::SELECT));
        nodes.iter().filter(selects).any(|node| node.operands()[1..].contains(&id))
    };
    let note = |value: &Value| {
        let rows: Vec<_> = (0..table.len()).filter(|&row| values.value(row, ty) == *value).take(LONGEST + 1).collect();
        let (&first, &last) = rows.first().zip(rows.last())?;
        let is_run = last - first + 1 == rows.len() && (2..=LONGEST.min(table.len() / 8)).contains(&rows.len());
        let (value, first, last) = (program.output.format(value)?, table.place(first), table.place(last));
        is_run.then(|| {
            format!("The branch for {value} serves only {first} to {last}. A stuck value would look the same.")
        })
    };
    let arm = |(node, id): (&Node, u32)| match node {
        Node::Literal(value, own) if *own == ty && !matches!(ty, Type::Text | Type::Bool) && is_arm(id) => note(value),
        _ => None,
    };
    nodes.iter().zip(0..).filter_map(arm).collect()
}
