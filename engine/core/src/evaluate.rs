//! Evaluation of a term on columns.

use smallvec::SmallVec;

use crate::{Column, Node, Result, Slice, Term, Value};

/// Rows evaluated at a time, so that intermediate columns stay in cache.
const BLOCK: usize = 1024;

impl Term {
    /// The term's value on each of `rows` rows of its inputs.
    pub fn evaluate(&self, inputs: &[Slice], rows: usize) -> Result<Column> {
        let mut out = Column::new(self.ty());
        self.evaluate_into(inputs, &[], rows, &mut out)?;
        Ok(out)
    }

    /// The term's value on one row, which must hold a value of the right type for each input that it reads.
    pub fn call(&self, inputs: &[Value]) -> Result<Value> {
        let bound = self.rewrite(|builder, _, node| match node {
            Node::Input(position, ty) => builder.add(Node::Literal(inputs[position].clone(), ty)),
            _ => builder.add(node),
        });
        Ok(bound.evaluate(&[], 1)?.as_slice().value(0, self.ty()))
    }

    /// Appends the term's value on each of `rows` rows to `out`, with a column for each hole.
    pub fn evaluate_into(&self, inputs: &[Slice], holes: &[Slice], rows: usize, out: &mut Column) -> Result<()> {
        let nodes = self.nodes();
        let mut scratch: Vec<Column> = (nodes.iter())
            .map(|node| match node {
                Node::Literal(value, ty) => Column::repeat(value, *ty, rows.min(BLOCK)),
                Node::Apply(op, _) => Column::new(op.result),
                Node::Input(..) | Node::Hole(..) => Column::Words(Vec::new()),
            })
            .collect();
        for start in (0..rows).step_by(BLOCK) {
            let block = start..rows.min(start + BLOCK);
            for (id, node) in nodes.iter().enumerate() {
                let (done, rest) = scratch.split_at_mut(id);
                let is_root = id + 1 == nodes.len();
                let read = |id: usize| match nodes[id] {
                    Node::Input(position, _) => inputs[position].range(block.clone()),
                    Node::Hole(number, _) => holes[number].range(block.clone()),
                    _ => done[id].as_slice().range(0..block.len()),
                };
                match node {
                    Node::Apply(op, operands) => {
                        let operands: SmallVec<[_; 4]> = operands.iter().map(|&id| read(id as usize)).collect();
                        rest[0].clear();
                        op.apply(&operands, block.len(), if is_root { out } else { &mut rest[0] })?;
                    }
                    Node::Literal(..) if is_root => out.extend(rest[0].as_slice().range(0..block.len())),
                    _ if is_root => out.extend(read(id)),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
