//! Sets of the sample's rows.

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

    pub fn all(count: usize) -> Self {
        Self::matching(count, |_| true)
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

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            remaining.take_while(|&word| word != 0).map(move |word| 64 * at + word.trailing_zeros() as usize)
        })
    }
}
