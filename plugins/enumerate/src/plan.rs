//! The order of bottom-up enumeration: every way to fill a production's holes so that a term has a given size.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

/// A term's position among those of its nonterminal.
pub type Id = u32;

/// For one nonterminal, the number of terms up to each size.
#[derive(Clone)]
pub struct Levels(Vec<Id>);

impl Default for Levels {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Levels {
    /// Ends the next size, with `count` terms in all.
    pub fn close(&mut self, count: usize) {
        self.0.push(count as Id);
    }

    /// The number of terms of at most this size, or `None` if that size has not ended.
    pub fn up_to(&self, size: usize) -> Option<usize> {
        self.0.get(size).map(|&count| count as usize)
    }

    pub fn size_of(&self, id: Id) -> usize {
        self.0.partition_point(|&end| end <= id)
    }

    /// The greatest size that has a term.
    pub fn largest(&self) -> usize {
        self.0.partition_point(|&end| end < self.0[self.0.len() - 1])
    }

    fn range(&self, size: usize) -> Range<Id> {
        self.0.get(size).map_or(0..0, |&end| self.0[size - 1]..end)
    }
}

/// Terms that differ in one operand alone, which runs through `count` ids in a row.
pub struct Run<K> {
    pub key: K,
    pub operands: SmallVec<[Id; 4]>,
    pub varying: usize,
    pub count: usize,
}

struct Job<K> {
    key: K,
    ranges: SmallVec<[Range<Id>; 4]>,
    next: SmallVec<[Id; 4]>,
    varying: usize,
    /// Of two operands from the same range, take each pair once.
    triangle: bool,
}

/// The runs that are still to be made. It can be left and taken up again.
pub struct Plan<K>(VecDeque<Job<K>>);

impl<K: Copy> Plan<K> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// Adds the fillings of `holes` whose sizes add up to `size`. Of a symmetric production's, it adds one order.
    pub fn add(&mut self, key: K, holes: &[&Levels], size: usize, symmetric: bool) {
        self.split(key, holes, size, symmetric, &mut SmallVec::new());
    }

    fn split(
        &mut self,
        key: K,
        holes: &[&Levels],
        size: usize,
        symmetric: bool,
        ranges: &mut SmallVec<[Range<Id>; 4]>,
    ) {
        let Some((hole, rest)) = holes.split_first() else {
            if size == 0 && !(symmetric && ranges[0].start > ranges[1].start) {
                let varying = (0..ranges.len()).max_by_key(|&hole| ranges[hole].len()).unwrap_or(0);
                let (next, triangle) =
                    (ranges.iter().map(|range| range.start).collect(), symmetric && ranges[0] == ranges[1]);
                self.0.push_back(Job { key, ranges: ranges.clone(), next, varying, triangle });
            }
            return;
        };
        for own in if rest.is_empty() { size.max(1) } else { 1 }..=size.saturating_sub(rest.len()) {
            ranges.push(hole.range(own));
            if !hole.range(own).is_empty() {
                self.split(key, rest, size - own, symmetric, ranges);
            }
            ranges.pop();
        }
    }

    /// Orders the jobs by `rank` of their key, and then so that lopsided terms, the likelier ones, come first. Of equal
    /// terms the first is kept, so unary operators wait a little: `x + 1` reads better than `-~x`.
    pub fn sort(&mut self, rank: impl Fn(K) -> usize) {
        let smaller_operand = |job: &Job<K>| job.ranges.iter().map(|range| range.start).min();
        self.0.make_contiguous().sort_by_key(|job| {
            (rank(job.key), if job.ranges.len() == 1 { (Some(0), true) } else { (smaller_operand(job), false) })
        });
    }

    /// The key of the next run.
    pub fn peek(&self) -> Option<K> {
        self.0.front().map(|job| job.key)
    }

    /// The next run, of at most `most` terms.
    pub fn next(&mut self, most: usize) -> Option<Run<K>> {
        let job = self.0.front_mut()?;
        let count =
            job.ranges.get(job.varying).map_or(1, |range| most.min((range.end - job.next[job.varying]) as usize));
        let run = Run { key: job.key, operands: job.next.clone(), varying: job.varying, count };
        if !job.advance(count as Id) {
            self.0.pop_front();
        }
        Some(run)
    }
}

impl<K> Job<K> {
    /// Moves on like an odometer whose fastest wheel is the varying operand. False at the end.
    fn advance(&mut self, count: Id) -> bool {
        let varying = self.varying;
        let wheels = (0..self.ranges.len())
            .filter(|&hole| hole == varying)
            .chain((0..self.ranges.len()).filter(|&hole| hole != varying));
        for hole in wheels {
            self.next[hole] += if hole == varying { count } else { 1 };
            if self.next[hole] < self.ranges[hole].end {
                if self.triangle && hole != varying {
                    self.next[varying] = self.next[hole];
                }
                return true;
            }
            self.next[hole] = self.ranges[hole].start;
        }
        false
    }
}
