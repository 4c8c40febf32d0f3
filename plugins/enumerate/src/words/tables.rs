//! Hash tables of fingerprints. A bucket is one SIMD comparison wide and never overflows into the next, so a probe
//! has no branch to mispredict; the price is that a full bucket, or a shared tag, rarely loses a term.

use multiversion::multiversion;
use noisyn_plugin::{Host, parallel_map};
use wide::{CmpEq, i16x16, i32x8};

use super::buffer::{Buffer, prefetch};
use super::vector::{Vector, Word};
use crate::plan::Id;

/// Keys whose buckets are fetched together.
const BATCH: usize = 32;

#[inline(always)]
fn bucket(key: u64, buckets: usize) -> usize {
    (((key >> 32) * buckets as u64) >> 32) as usize
}

/// The values that a bank has.
#[derive(Default)]
pub struct Seen(Buffer<i32x8>);

impl Seen {
    const LOAD: usize = 4;

    pub fn capacity(&self) -> usize {
        self.0.len() * Self::LOAD
    }

    /// Empties it, with room for this many keys.
    pub fn reset(&mut self, keys: usize) {
        self.0 = Buffer::default();
        self.0.reset(keys / Self::LOAD + 1);
    }

    /// Adds keys, and returns the positions of those that are new. Each of `shards` threads takes a part of the table.
    pub fn insert(&mut self, keys: &[u64], shards: usize, host: &dyn Host) -> Vec<u64> {
        let (total, per_shard) = (self.0.len(), self.0.len().div_ceil(shards));
        let parts: Vec<_> = self.0.chunks_mut(per_shard).map(std::sync::Mutex::new).collect();
        let insert = |shard: usize| {
            parts[shard].lock().map_or(Vec::new(), |mut part| insert_own(&mut part, shard * per_shard, total, keys))
        };
        let merge = |all: Vec<u64>, own: Vec<u64>| all.iter().zip(own).map(|(a, b)| a | b).collect();
        parallel_map(host, parts.len(), insert).into_iter().reduce(merge).unwrap_or_default()
    }
}

/// Inserts the keys that fall in `part`, the buckets from `first` on, and returns one bit for each key that is new.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn insert_own(part: &mut [i32x8], first: usize, total: usize, keys: &[u64]) -> Vec<u64> {
    let mut fresh = vec![0; keys.len().div_ceil(64)];
    for (keys, fresh) in keys.chunks(64).zip(&mut fresh) {
        let (mut own, mut count) = ([(0, 0); 64], 0);
        for (at, &key) in keys.iter().enumerate() {
            let place = bucket(key, total).wrapping_sub(first);
            own[count] = (at, place);
            count += usize::from(place < part.len());
        }
        own[..count].iter().for_each(|&(_, place)| prefetch(&part[place]));
        for &(at, place) in &own[..count] {
            let (tags, tag) = (&mut part[place], keys[at] as i32 | 1);
            let (known, free) = (tags.cmp_eq(i32x8::splat(tag)).move_mask(), tags.cmp_eq(i32x8::ZERO).move_mask());
            // A known tag is written over itself, and a full bucket gives up its last.
            let slot = (if known != 0 { known } else { free | 0x80 }).trailing_zeros();
            tags.as_array_mut()[slot as usize % 8] = tag;
            *fresh |= u64::from(known == 0) << at;
        }
    }
    fresh
}

/// The first terms of a nonterminal, by their values under a mask.
#[derive(Default)]
pub struct Index {
    tags: Buffer<i16x16>,
    ids: Buffer<[Id; 16]>,
}

#[inline(always)]
fn tag(key: u64) -> i16 {
    (key as u16).max(1) as i16
}

impl Index {
    const LOAD: usize = 7;

    /// Indexes these values in place of the earlier ones. Of equal values, the first is kept.
    pub fn build<T: Word>(&mut self, values: &[Vector<T>], mask: Vector<T>) {
        let buckets = values.len() / Self::LOAD + 1;
        self.tags.reset(buckets);
        self.ids.grow(buckets.max(self.ids.len()), buckets);
        fill(&mut self.tags, &mut self.ids, values, mask);
    }

    /// Calls `hit` with each position in `values` and the term that may have the value that `wanted` makes of it,
    /// until it returns false.
    #[inline(always)]
    pub fn join<T: Word>(
        &self,
        values: &[Vector<T>],
        wanted: impl Fn(Vector<T>) -> Vector<T>,
        mut hit: impl FnMut(Id, Id) -> bool,
    ) {
        let (tags, mut keys) = (&*self.tags, [0; BATCH]);
        for (batch, values) in values.chunks(BATCH).enumerate() {
            for (key, &value) in keys.iter_mut().zip(values) {
                *key = wanted(value).fingerprint();
                prefetch(&tags[bucket(*key, tags.len())]);
            }
            for (at, &key) in keys[..values.len()].iter().enumerate() {
                let place = bucket(key, tags.len());
                let found = tags[place].cmp_eq(i16x16::splat(tag(key))).move_mask();
                if found != 0 && !hit((batch * BATCH + at) as Id, self.ids[place][found.trailing_zeros() as usize]) {
                    return;
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn fill<T: Word>(tags: &mut [i16x16], ids: &mut [[Id; 16]], values: &[Vector<T>], mask: Vector<T>) {
    let mut keys = [0; BATCH];
    for (batch, values) in values.chunks(BATCH).enumerate() {
        for (key, &value) in keys.iter_mut().zip(values) {
            *key = (value & mask).fingerprint();
            prefetch(&tags[bucket(*key, tags.len())]);
            prefetch(&ids[bucket(*key, tags.len())]);
        }
        for (at, &key) in keys[..values.len()].iter().enumerate() {
            let place = bucket(key, tags.len());
            let (known, free) = (tags[place].cmp_eq(i16x16::splat(tag(key))), tags[place].cmp_eq(i16x16::ZERO));
            // The last slot takes whatever has no place, so that this needs no branch.
            let slot = (if known.move_mask() == 0 { free.move_mask() | 0x8000 } else { 0x8000 }).trailing_zeros()
                as usize
                % 16;
            tags[place].as_array_mut()[slot] = tag(key);
            ids[place][slot] = (batch * BATCH + at) as Id;
        }
    }
}

/// The fingerprint of each value.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn fingerprints<T: Word>(values: &[Vector<T>], keys: &mut [u64]) {
    for (key, value) in keys.iter_mut().zip(values) {
        *key = value.fingerprint();
    }
}

/// Large indexes that are no longer needed, since fresh memory costs more than filling it.
#[derive(Default)]
pub struct Spares(std::sync::Mutex<Vec<Index>>);

impl Spares {
    const LEAST_BUCKETS: usize = 512;

    /// An index for this many values: one that has room, and not far too much, or else a new one.
    pub fn take(&self, values: usize) -> Index {
        let buckets = values / Index::LOAD + 1;
        let fitting =
            |spares: &[Index]| spares.iter().position(|index| (buckets..4 * buckets).contains(&index.ids.len()));
        let mut spares = (buckets >= Self::LEAST_BUCKETS).then(|| self.0.lock().ok()).flatten();
        spares.as_mut().and_then(|spares| fitting(spares).map(|at| spares.swap_remove(at))).unwrap_or_default()
    }

    pub fn put(&self, index: Index) {
        if index.ids.len() >= Self::LEAST_BUCKETS
            && let Ok(mut spares) = self.0.lock()
        {
            spares.push(index);
        }
    }
}
