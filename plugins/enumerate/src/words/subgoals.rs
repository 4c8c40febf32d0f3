//! The choice of what to try below a goal: an operator, one operand, and a share of the budget for the other.
//!
//! Operands are ranked by the bits that they settle against their size. The shares fall with the rank and add up to
//! less than a few budgets, so a search costs a small multiple of one pass over the bank.

use multiversion::multiversion;

use super::deduce::{Deducer, Node, Operand, Step};
use super::form::{Form, Goal};
use super::vector::{Vector, Word};
use super::{loose, scan};
use crate::plan::Id;

/// With fewer bits than this, a goal is met by chance.
pub const LEAST_BITS: u32 = 10;
const LEAST_ARITHMETIC_BITS: u32 = 40;
const LEAST_BUDGET: usize = 24;
const DEEPEST: u32 = 6;
/// The budgets that a goal's subgoals one level down may have between them.
const MOST_SHARED: f64 = 1.2;

/// What lies below a goal.
pub struct Below<T: Word> {
    pub subgoals: Vec<Node<'static, T>>,
    /// Shapes with both operands found.
    pub solved: Vec<(usize, [Operand; 2])>,
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn below<T: Word>(deducer: &Deducer<T>, node: &Node<T>, bound: usize) -> Below<T> {
    let mut below = Below { subgoals: Vec::new(), solved: Vec::new() };
    let (language, budget, goal) = (deducer.language, node.budget, &node.goal);
    let (ty, shapes) = (language.shelves[node.shelf].ty, &language.shelves[node.shelf].shapes);
    let (low, mut groups) = (goal.arithmetic().mask, None::<(usize, loose::Groups<T>)>);
    let (is_arithmetic, is_shallow) = (low.ones() > LEAST_ARITHMETIC_BITS, node.depth < DEEPEST / 2);
    let parent_form = node.step.and_then(|step| language.shapes[step.shape].form);
    for (id, shape) in shapes.iter().map(|&id| (id, &language.shapes[id])) {
        let (Some(form), Some(room)) = (shape.form, bound.checked_sub(node.size + shape.size + 1)) else { continue };
        let values = |hole: usize, count: usize| {
            deducer.first(shape.holes[hole], count.min(deducer.scope(node)), room.saturating_sub(1))
        };
        // Returns whether the operand can be there at all.
        let descend = |below: &mut Below<T>, known: Option<(usize, Operand)>, budget: usize, depth: u32| {
            let (hole, open) = known.map_or((0, 0), |(hole, _)| (hole, 1 - hole));
            let value = known.map_or(goal.value, |(_, operand)| deducer.value(shape.holes[hole], operand));
            let Some(subgoal) = form.invert(hole, value, goal, ty) else { return false };
            if budget >= LEAST_BUDGET && node.depth < DEEPEST && subgoal.mask.ones() >= LEAST_BITS {
                let size =
                    node.size + shape.size + known.map_or(0, |(_, operand)| deducer.size(shape.holes[hole], operand));
                let (shelf, step) = (shape.holes[open], Some(Step { shape: id, known }));
                below.subgoals.push(Node {
                    shelf,
                    goal: subgoal,
                    budget,
                    depth: node.depth + depth,
                    size,
                    step,
                    parent: None,
                });
            }
            true
        };
        if shape.holes.len() == 1 {
            match form {
                _ if parent_form == Some(form) && form.is_involution(ty) => false,
                // A shift that the goal's zeros bear out is likely; an operator that fits any goal is not.
                Form::Move { kept, signs, .. } if (goal.mask & !Vector::splat(kept | signs)).ones() >= 4 => {
                    descend(&mut below, None, budget / 3, 1)
                }
                Form::Move { .. } => is_shallow && descend(&mut below, None, budget / 12, 2),
                _ => is_shallow && is_arithmetic && descend(&mut below, None, budget / 6, 2),
            };
            continue;
        }
        let holes = match form {
            Form::ShiftLeft | Form::ShiftRight { .. } | Form::Rotation { .. } | Form::Quotient => 1..2,
            _ => 0..if shape.symmetric { 1 } else { 2 },
        };
        let mut covers = Vec::new();
        for hole in holes {
            if let (Form::Sum { negated, offset }, false) = (form, low == goal.mask) {
                let (shelf, grouped) = (shape.holes[1 - hole], values(1 - hole, budget));
                if groups.as_ref().is_none_or(|(known, _)| *known != shelf) {
                    groups = Some((shelf, loose::groups(grouped, low)));
                }
                let signs = [negated[hole], negated[1 - hole]];
                let pairs = groups.iter().flat_map(|(_, groups)| {
                    loose::sums(
                        values(hole, budget),
                        deducer.shelves[shelf],
                        groups,
                        signs,
                        offset,
                        goal,
                        4 * budget.min(1 << 24),
                    )
                });
                below
                    .solved
                    .extend(pairs.map(|(a, b)| (id, if hole == 0 { [a, b] } else { [b, a] }.map(Operand::Banked))));
            }
            let banked = |id: Id| Some((hole, Operand::Banked(id)));
            match form {
                Form::And { flips } => {
                    let (flip, wanted) =
                        (Vector::splat(flips[hole]), Goal { value: goal.value ^ Vector::splat(flips[2]), ..*goal });
                    let values = values(hole, budget);
                    let ranked = scan::covering(values, flip, &wanted, 2 * values.len().isqrt());
                    for (rank, &(_, id)) in ranked.iter().take(8).enumerate() {
                        descend(&mut below, banked(id), budget / (3 + rank + 4 * rank * rank), 1);
                    }
                    let tightest = (wanted.value & wanted.mask).any();
                    if deducer.solves_constants(shape.holes[hole])
                        && (goal.mask & !Vector([tightest; _])).ones() >= 3 * LEAST_BITS
                    {
                        let constant = Operand::Constant((tightest.into() ^ flips[hole]) & ty.mask());
                        descend(&mut below, Some((hole, constant)), budget / 3, 1);
                    }
                    let open = |&(_, id): &(u32, Id)| (values[id as usize] ^ flip) & !wanted.value & goal.mask;
                    covers.push((ranked.iter().map(open).collect::<Vec<_>>(), ranked));
                }
                Form::Product => {
                    let values = values(hole, budget);
                    let divisors = scan::dividing(values, goal);
                    if shape.symmetric {
                        let pairs = loose::products(values, &divisors, goal, ty, 3 * budget.min(1 << 24));
                        below.solved.extend(pairs.into_iter().map(|(a, b)| (id, [a, b].map(Operand::Banked))));
                    }
                    let count = if is_arithmetic {
                        (budget / (4 * LEAST_BUDGET)).clamp(1, 32)
                    } else {
                        continue;
                    };
                    for (rank, (_, id)) in scan::factors(values, &divisors, goal, count).into_iter().enumerate() {
                        descend(&mut below, banked(id), budget / (4 + 4 * rank), 2);
                    }
                }
                Form::Xor { .. } | Form::Sum { .. }
                    if is_shallow && (is_arithmetic || matches!(form, Form::Xor { .. })) =>
                {
                    for id in 0..values(hole, (budget / 256).saturating_sub(3)).len() {
                        descend(&mut below, banked(id as Id), budget / (16 + 4 * id), 2);
                    }
                    if let (Form::Xor { flip }, true) = (form, T::BITS > 16 && budget >= 256) {
                        // A term that leaves a sparse rest is likely to be a part, however large it is.
                        let wanted = Goal { value: goal.value ^ Vector::splat(flip), ..*goal };
                        let sparse = (wanted.value & wanted.mask).ones().min(goal.mask.ones() * 2 / 5);
                        let near = scan::nearest(values(hole, budget), &wanted, 4)
                            .into_iter()
                            .filter(|(rank, _)| *rank < sparse);
                        for (rank, (_, id)) in near.enumerate() {
                            descend(&mut below, banked(id), budget / (3 + 6 * rank), 1);
                        }
                    }
                }
                Form::ShiftLeft | Form::ShiftRight { .. } | Form::Quotient if budget >= 3 * LEAST_BUDGET => {
                    // The amounts that account for the most of the goal's zeros, and leave it enough bits.
                    let amounts = values(hole, (budget / 8).clamp(16, 4096)).iter().enumerate();
                    let (used, too_far) = (!goal.mask.zeros(), Vector::splat(!(2 * u64::from(T::BITS) - 1)));
                    let is_amount = |amount: Vector<T>| match form {
                        Form::Quotient => (amount & (amount - Vector::splat(1)) & used).is_zero(),
                        _ => (amount & too_far & used).is_zero(),
                    };
                    let amounts = amounts.filter(|(_, amount)| is_amount(**amount)).take(8 + budget / 256);
                    let left = |(id, &amount): (usize, &Vector<T>)| {
                        let left = form.invert(hole, amount, goal, ty)?.mask.ones();
                        (left + 4 <= goal.mask.ones() && left >= 3 * LEAST_BITS)
                            .then(|| (left + 4 * (id + 1).ilog2(), id as Id))
                    };
                    let mut ranked: Vec<_> = amounts.filter_map(left).collect();
                    ranked.sort_unstable();
                    for (rank, &(_, id)) in ranked.iter().take(4).enumerate() {
                        descend(&mut below, banked(id), budget / (3 + 6 * rank * rank), 1);
                    }
                }
                Form::Rotation { .. } if is_shallow && budget >= 8 * LEAST_BUDGET => {
                    // Any amount fits any goal, so the constant ones are tried in turn.
                    let is_amount = |amount: &Vector<T>| {
                        (1..T::BITS.into()).contains(&amount.0[0].into()) && *amount == Vector([amount.0[0]; _])
                    };
                    let amounts =
                        values(hole, (budget / 8).min(1024)).iter().enumerate().filter(|(_, amount)| is_amount(amount));
                    for (rank, (id, _)) in amounts.take((budget / (8 * LEAST_BUDGET)).min(T::BITS as usize)).enumerate()
                    {
                        descend(&mut below, banked(id as Id), budget / (8 + 8 * rank), 1);
                    }
                }
                _ => {}
            }
        }
        if let (Some((first_open, first)), Some((second_open, second))) = (covers.first(), covers.last()) {
            for (a, b) in scan::settling([first_open, second_open], shape.symmetric, 16) {
                below.solved.push((id, [Operand::Banked(first[a].1), Operand::Banked(second[b].1)]));
            }
        }
        // A free constant beside a banked term.
        let is_solvable = matches!(form, Form::Xor { .. } | Form::Sum { .. } | Form::Product);
        for hole in (0..if shape.symmetric { 1 } else { 2 })
            .filter(|&hole| is_solvable && deducer.solves_constants(shape.holes[1 - hole]))
        {
            let values = values(hole, budget.max(4));
            let solved = scan::beside_constant(values, form, hole, goal, 16).into_iter().filter_map(|at| {
                let value = values[at as usize];
                let subgoal = form.invert(hole, value, goal, ty)?;
                let constant = Operand::Constant(subgoal.constant().filter(|_| subgoal.mask.ones() >= LEAST_BITS)?);
                let banked = Operand::Banked(at);
                Some((id, if hole == 0 { [banked, constant] } else { [constant, banked] }))
            });
            below.solved.extend(solved.take(4));
        }
    }
    // Small values bear out every shift and every mask, and subgoals that together outweigh their goal would multiply.
    let is_near = |subgoal: &&mut Node<T>| subgoal.depth == node.depth + 1;
    let shared: usize = below.subgoals.iter_mut().filter(is_near).map(|subgoal| subgoal.budget).sum();
    let share = (MOST_SHARED * budget as f64 / shared.max(1) as f64).min(1.0);
    below.subgoals.iter_mut().filter(is_near).for_each(|it| it.budget = (it.budget as f64 * share) as usize);
    below.subgoals.retain(|subgoal| subgoal.budget >= LEAST_BUDGET);
    below.subgoals.sort_by_key(|subgoal| std::cmp::Reverse(subgoal.budget));
    below
}
