//! Where to cut the rows, in the order of some number, so that each side has one leaf.

use crate::rows::Rows;
use crate::search::Search;

const MOST_GAPS: usize = 96;
/// The rows on either side by which a gap is judged.
const WINDOW: usize = 8;

/// For each row, the one leaf of the cover that is right on it.
pub struct Labels {
    owners: Vec<Option<usize>>,
    pub classes: usize,
    /// n log n, for each number of rows.
    spread: Vec<f64>,
}

impl Labels {
    pub fn new(search: &Search) -> Self {
        let rows = search.examples.len();
        let cover = search.cover(&Rows::all(rows));
        let owner = |row| {
            let mut owners = (0..cover.len()).filter(|&leaf| cover[leaf].right.contains(row));
            owners.next().filter(|_| owners.next().is_none())
        };
        let spread = (0..=rows).map(|count| count as f64 * (count.max(1) as f64).log2()).collect();
        Self { owners: (0..rows).map(owner).collect(), classes: cover.len(), spread }
    }

    /// The rows that have a label and a number, the least number first.
    pub fn order(&self, numbers: &[f64]) -> Vec<usize> {
        let mut rows: Vec<_> =
            (0..numbers.len()).filter(|&row| self.owners[row].is_some() && !numbers[row].is_nan()).collect();
        rows.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        rows
    }

    fn counts(&self, rows: &[usize]) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        rows.iter().filter_map(|&row| self.owners[row]).for_each(|owner| counts[owner] += 1);
        counts
    }

    /// The bits of labels that the best cut in this order saves.
    pub fn gain(&self, numbers: &[f64], order: &[usize]) -> f64 {
        let mixing = |counts: &[usize]| {
            self.spread[counts.iter().sum::<usize>()] - counts.iter().map(|&count| self.spread[count]).sum::<f64>()
        };
        let (mut below, mut above) = (vec![0; self.classes], self.counts(order));
        let (whole, mut least) = (mixing(&above), mixing(&above));
        for pair in order.windows(2) {
            let owner = self.owners[pair[0]].unwrap_or(0);
            (below[owner], above[owner]) = (below[owner] + 1, above[owner] - 1);
            if numbers[pair[0]] < numbers[pair[1]] {
                least = least.min(mixing(&below) + mixing(&above));
            }
        }
        whole - least
    }

    /// The rows below and above each gap in which the label may change, the sharpest change first.
    pub fn gaps(&self, numbers: &[f64]) -> Vec<[usize; 2]> {
        let (order, mut gaps, mut at) = (self.order(numbers), Vec::new(), 0);
        let runs: Vec<_> = order.chunk_by(|a, b| numbers[*a] == numbers[*b]).collect();
        for pair in runs.windows(2) {
            at += pair[0].len();
            if pair.iter().copied().flatten().any(|&row| self.owners[row] != self.owners[pair[0][0]]) {
                let [below, above] = [at.saturating_sub(WINDOW)..at, at..order.len().min(at + WINDOW)]
                    .map(|side| self.counts(&order[side]));
                let contrast: usize = below.iter().zip(above).map(|(a, b)| a.abs_diff(b)).sum();
                gaps.push((usize::MAX - contrast, [pair[0][0], pair[1][0]]));
            }
        }
        gaps.sort_by_key(|gap| gap.0);
        gaps.into_iter().take(MOST_GAPS).map(|gap| gap.1).collect()
    }
}
