//! Sets of the sample's rows.

use noisyn_plugin::{Slice, spread};
use smallvec::SmallVec;

/// One bit for each row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rows(pub SmallVec<[u64; 2]>);

impl Rows {
    /// The rows below `count` that pass the test.
    pub fn matching(count: usize, test: impl Fn(usize) -> bool) -> Self {
        let word = |start: usize| {
            (start..count.min(start + 64)).fold(0, |word, row| word | u64::from(test(row)) << (row - start))
        };
        Self((0..count).step_by(64).map(word).collect())
    }

    /// The rows on which a column of Booleans is true.
    pub fn of(truths: Slice) -> Self {
        Self::matching(truths.len(), |row| truths.words()[row] != 0)
    }

    pub fn all(count: usize) -> Self {
        Self::matching(count, |_| true)
    }

    /// Up to `most` of them, evenly spread.
    pub fn spread(&self, most: usize) -> Vec<u32> {
        let rows: Vec<_> = self.iter().collect();
        spread(rows.len(), most).into_iter().map(|at| rows[at as usize] as u32).collect()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn and(&self, other: &[u64]) -> Self {
        Self(self.0.iter().zip(other).map(|(a, b)| a & b).collect())
    }

    pub fn without(&self, other: &[u64]) -> Self {
        Self(self.0.iter().zip(other).map(|(a, b)| a & !b).collect())
    }

    /// The number of rows in both.
    #[inline(always)]
    pub fn shared(&self, other: &[u64]) -> usize {
        self.0.iter().zip(other).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a & !b == 0)
    }

    /// A plain loop: for `flat_map`, the optimiser tests an absent inner iterator before its tag, which valgrind reports.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let (mut next, mut word) = (0, 0_u64);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.0.get(next)?;
                next += 1;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(64 * (next - 1) + bit)
        })
    }
}
