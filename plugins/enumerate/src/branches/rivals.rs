//! A threshold may lie anywhere between two rows. Where a row to be filled lies there too, the data leaves it open.

use noisyn_plugin::{Column, Node, Result, Type};

use crate::literals::{floats, from_float, shortest_between};
use crate::search::Search;

/// The rows to be filled that are tried on either side of a threshold.
const NEAREST: usize = 2;

impl Search<'_> {
    /// Offers the best program with each of its thresholds moved past the nearest rows to be filled.
    pub fn offer_moved_thresholds(&mut self) -> Result<()> {
        let unlabelled: Vec<_> = self.setup.unlabelled.iter().map(Column::as_slice).collect();
        let (Some(best), Some(first)) = (self.pool.best(), unlabelled.first()) else { return Ok(()) };
        let program = best.program.clone();
        for (id, node) in program.nodes().iter().enumerate() {
            let Node::Apply(op, operands) = node else { continue };
            let (&[subject, constant], Type::Bool) = (&operands[..], op.result) else { continue };
            let Node::Literal(value, ty @ (Type::Decimal | Type::Float | Type::Int)) =
                &program.nodes()[constant as usize]
            else {
                continue;
            };
            let (threshold, term) = (value.to_f64(*ty).unwrap_or(f64::NAN), program.subterm(subject));
            let mut numbers = floats(term.evaluate(&unlabelled, first.len())?.as_slice(), term.ty());
            numbers.retain(|number| !number.is_nan());
            numbers.sort_by(f64::total_cmp);
            numbers.dedup();
            let middle = numbers.partition_point(|&number| number < threshold);
            let labelled = floats(self.examples.predict(&term)?.as_slice(), term.ty());
            for &number in numbers.iter().take(middle + NEAREST).skip(middle.saturating_sub(NEAREST)) {
                let above = labelled.iter().copied().filter(|&it| it > number).fold(number + 1e9, f64::min);
                let below = labelled.iter().copied().filter(|&it| it < number).fold(number - 1e9, f64::max);
                let beside = [shortest_between(number.next_up(), above), shortest_between(below, number.next_down())];
                for moved in beside.into_iter().chain([number]).filter_map(|number| from_float(number, *ty)) {
                    self.offer(program.rewrite(|builder, at, node| {
                        if at as usize != id {
                            return builder.add(node);
                        }
                        let constant = builder.add(Node::Literal(moved.clone(), *ty));
                        builder.apply(op, &[node.operands()[0], constant])
                    }))?;
                }
            }
        }
        Ok(())
    }
}
