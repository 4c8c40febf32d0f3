//! Which leaves and wrappers could serve any shape at all.
//!
//! Under operators that keep low bits low, rows on which the leaves agree in their low bits must have outputs that
//! agree in theirs, whatever the constants are. That takes a few population counts to test.

use multiversion::multiversion;
use noisyn_plugin::{Column, Examples, Host, Node, Result, Slice, Term};
use smallvec::SmallVec;

use super::parts::{Leaf, MOST_SLOTS, Shape, filled, leaves};
use crate::rules::Rules;
use crate::search::Effort;

/// Past this many low bits, few rows still agree.
const PLANES: usize = 6;
const TEST_EFFORT: Effort = 80;
const MOST_CHOICES: usize = 4_000;

/// For each low bit, the rows that have it set.
type Planes = [u64; PLANES];

fn planes(words: &[u64]) -> Planes {
    std::array::from_fn(|bit| words.iter().rev().fold(0, |plane, word| plane << 1 | word >> bit & 1))
}

/// A one-to-one function around a shape, and what the shape must then give.
struct Wrapper {
    /// With hole 0 for the shape.
    term: Term,
    outputs: Vec<u64>,
}

/// A wrapper, and a leaf for each slot.
type Choice = (usize, SmallVec<[usize; MOST_SLOTS]>);

pub struct Screened {
    leaves: Vec<Leaf>,
    wrappers: Vec<Wrapper>,
    /// By the number of slots, the likeliest first.
    passed: [Vec<Choice>; MOST_SLOTS + 1],
    inputs: usize,
    /// Whether more effort would find nothing more.
    pub is_complete: bool,
}

impl Screened {
    pub fn new(
        rules: &Rules,
        examples: &Examples,
        count: usize,
        tolerated: u32,
        effort: Effort,
        host: &dyn Host,
    ) -> Result<Self> {
        let (leaves, mut is_complete) = leaves(rules, examples, count, host)?;
        let outputs = examples.outputs.as_slice().words();
        let mut wrappers = vec![Wrapper { term: Term::hole(0, examples.ty), outputs: outputs.into() }];
        for leaf in leaves.iter().take_while(|_| !host.should_stop()) {
            wrappers.extend(wrapper(leaf, examples)?);
        }
        let of_leaves: Vec<_> = leaves.iter().map(|leaf| planes(leaf.values.as_slice().words())).collect();
        let of_outputs: Vec<_> = wrappers.iter().map(|wrapper| planes(&wrapper.outputs)).collect();
        let all = u64::MAX >> (64 - outputs.len());
        let passed = std::array::from_fn(|slots| {
            let sizes: SmallVec<[_; 4]> = [wrappers.len()].into_iter().chain([leaves.len()].repeat(slots)).collect();
            // The tuples under a bound outnumber it by a power of its logarithm.
            let bound = (effort / TEST_EFFORT) as usize >> (2 * slots);
            let (mut passed, mut tried) = (Vec::new(), 0usize);
            tuples(&sizes, bound.max(1), &mut SmallVec::new(), &mut |tuple| {
                let columns: [_; MOST_SLOTS] =
                    std::array::from_fn(|slot| tuple.get(slot + 1).map_or(&[0; PLANES], |&leaf| &of_leaves[leaf]));
                if determines(&columns[..slots], &of_outputs[tuple[0]], all, tolerated) {
                    passed.push((tuple[0], tuple[1..].into()));
                }
                tried += 1;
                passed.len() < 16 * MOST_CHOICES && !(tried.is_multiple_of(1 << 14) && host.should_stop())
            });
            is_complete &= sizes.iter().fold(1usize, |product, size| product.saturating_mul(*size)) <= bound;
            passed.sort_by_key(|(wrapper, leaves): &Choice| {
                leaves.iter().fold(wrapper + 1, |rank, leaf| rank * (leaf + 1))
            });
            passed.truncate(MOST_CHOICES);
            passed
        });
        Ok(Self { leaves, wrappers, passed, inputs: examples.inputs.len(), is_complete })
    }

    /// How many ways there are to complete a shape. Where the screen says nothing of it, all are to be tried.
    pub fn choices(&self, shape: &Shape) -> usize {
        match is_screened(shape) {
            true => self.passed[shape.slots].len(),
            false => self.leaves.len().saturating_pow(shape.slots as u32).min(MOST_CHOICES),
        }
    }

    fn choice(&self, shape: &Shape, choice: usize) -> (&Wrapper, SmallVec<[&Leaf; MOST_SLOTS]>) {
        let digit = |place| choice / self.leaves.len().pow(place as u32) % self.leaves.len();
        let (wrapper, leaves) = match is_screened(shape) {
            true => self.passed[shape.slots][choice].clone(),
            false => (0, (0..shape.slots).map(digit).collect()),
        };
        (&self.wrappers[wrapper], leaves.iter().map(|&leaf| &self.leaves[leaf]).collect())
    }

    /// The values in a shape's slots, and those that it must give.
    pub fn columns(&self, shape: &Shape, choice: usize) -> (impl Iterator<Item = Slice<'_>>, &[u64]) {
        let (wrapper, leaves) = self.choice(shape, choice);
        (leaves.into_iter().map(|leaf| leaf.values.as_slice()), &wrapper.outputs)
    }

    pub fn program(&self, shape: &Shape, choice: usize, constants: &[u64]) -> Term {
        let (wrapper, leaves) = self.choice(shape, choice);
        let leaves: Vec<_> = leaves.iter().map(|leaf| &leaf.term).collect();
        wrapper.term.fill([&filled(&shape.pattern, self.inputs, constants, &leaves, shape.term.ty())])
    }
}

fn is_screened(shape: &Shape) -> bool {
    shape.is_low && !shape.names_inputs
}

/// Visits the tuples of positions below `sizes` whose ranks, counted from 1, multiply to at most `bound`, for as long
/// as `visit` returns true.
fn tuples(
    sizes: &[usize],
    bound: usize,
    tuple: &mut SmallVec<[usize; 4]>,
    visit: &mut impl FnMut(&[usize]) -> bool,
) -> bool {
    let Some((size, rest)) = sizes.split_first() else { return visit(tuple) };
    (0..bound.min(*size)).all(|position| {
        tuple.push(position);
        let goes_on = tuples(rest, bound / (position + 1), tuple, visit);
        tuple.pop();
        goes_on
    })
}

/// Whether the low bits of the columns settle those of the output, on all but `tolerated` of `rows`.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn determines(columns: &[&Planes], output: &Planes, rows: u64, tolerated: u32) -> bool {
    // Only groups of two rows or more are kept, so 32 is room for all.
    let (mut groups, mut count, mut errors, mut compared) = ([0; 33], 1, 0, 0);
    groups[0] = rows;
    for bit in 0..PLANES {
        for column in columns {
            let whole = groups;
            for group in &whole[..std::mem::take(&mut count)] {
                for half in [group & column[bit], group & !column[bit]] {
                    groups[count] = half;
                    count += usize::from(half & half.wrapping_sub(1) != 0);
                }
            }
        }
        for group in &mut groups[..count] {
            let (set, clear) = (*group & output[bit], *group & !output[bit]);
            compared += group.count_ones() - 1;
            errors += set.count_ones().min(clear.count_ones());
            *group = if set.count_ones() > clear.count_ones() { set } else { clear };
        }
        // Chance makes nearly every second comparison fail.
        if errors > tolerated || 4 * errors > compared + 4 {
            return false;
        }
    }
    true
}

/// A leaf of one input as a wrapper, if it is linear over GF(2), one-to-one, and moves bits down: a rotation, say,
/// or `h ^ (h >> 13)`.
fn wrapper(leaf: &Leaf, examples: &Examples) -> Result<Option<Wrapper>> {
    let ty = examples.ty;
    let mut read = leaf.term.nodes().iter().filter(|node| matches!(node, Node::Input(..)));
    let (Some(&Node::Input(input, _)), None) = (read.next().filter(|node| node.ty() == ty), read.next()) else {
        return Ok(None);
    };
    let units = Column::Words((0..ty.width().unwrap_or(0)).map(|bit| 1 << bit).collect());
    let images = leaf.term.evaluate(&vec![units.as_slice(); input + 1], units.len())?;
    let images = images.as_slice().words();
    let mut rows = examples.inputs[input].as_slice().words().iter().zip(leaf.values.as_slice().words());
    let moves_down = images.iter().enumerate().any(|(bit, image)| (image.trailing_zeros() as usize) < bit);
    let is_linear = moves_down && rows.all(|(&input, &value)| combine(images, input) == value);
    let Some(inverse) = is_linear.then(|| inverse(images)).flatten() else { return Ok(None) };
    let term = leaf.term.rewrite(|builder, _, node| match node {
        Node::Input(..) => builder.add(Node::Hole(0, ty)),
        other => builder.add(other),
    });
    let outputs = examples.outputs.as_slice().words().iter().map(|&output| combine(&inverse, output)).collect();
    Ok(Some(Wrapper { term, outputs }))
}

/// The image of a word, from the image of each bit.
fn combine(images: &[u64], word: u64) -> u64 {
    images.iter().enumerate().fold(0, |sum, (bit, image)| sum ^ (image * (word >> bit & 1)))
}

/// The preimage of each bit, by Gauss-Jordan elimination.
fn inverse(images: &[u64]) -> Option<Vec<u64>> {
    let mut pairs: Vec<_> = images.iter().enumerate().map(|(bit, &image)| (image, 1u64 << bit)).collect();
    for bit in 0..pairs.len() {
        let pivot = (bit..pairs.len()).find(|&at| pairs[at].0 >> bit & 1 == 1)?;
        pairs.swap(bit, pivot);
        let (image, preimage) = pairs[bit];
        for (_, pair) in pairs.iter_mut().enumerate().filter(|(at, pair)| *at != bit && pair.0 >> bit & 1 == 1) {
            *pair = (pair.0 ^ image, pair.1 ^ preimage);
        }
    }
    Some(pairs.into_iter().map(|(_, preimage)| preimage).collect())
}
