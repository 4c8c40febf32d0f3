//! Counts laid out for look-up, in memory or in a mapped file.

use std::borrow::Cow;
use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable, cast_slice};
use noisyn_plugin::Result;

use super::counts::{Entry, by_context, total};
use super::{Counts, Sections, Tally};
use crate::ensemble::Context;
use crate::symbol::Symbol;

/// A row starts with this many of its most frequent names. The rest are sorted by symbol.
const LEADERS: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    context: Context,
    end: u32,
    total: u32,
}

/// For each context, the names that followed it.
#[derive(Default)]
pub(crate) struct Table<'a> {
    /// Contexts are hashes, so their top bits say where among the rows they lie.
    directory: Cow<'a, [u32]>,
    rows: Cow<'a, [Row]>,
    names: Cow<'a, [Follower]>,
}

/// A name, and how often it followed a context.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Follower {
    pub name: Symbol,
    /// Twice the count, and 1 more if it is widespread.
    packed: u32,
}

impl Follower {
    #[inline]
    pub fn count(self) -> u32 {
        self.packed >> 1
    }

    /// Whether several folds have it, and so it is no habit of one project.
    #[inline]
    pub fn is_widespread(self) -> bool {
        self.packed & 1 == 1
    }
}

/// The names that followed one context.
#[derive(Clone, Copy, Default)]
pub(crate) struct Followers<'a> {
    pub names: &'a [Follower],
    pub total: u32,
}

impl<'a> Followers<'a> {
    #[inline]
    pub fn leaders(self) -> &'a [Follower] {
        &self.names[..self.names.len().min(LEADERS)]
    }

    #[inline]
    pub fn get(self, name: Symbol) -> Follower {
        let (leaders, rest) = self.names.split_at(self.leaders().len());
        let packed =
            leaders.iter().fold(0, |found, leader| found | if leader.name == name { leader.packed } else { 0 });
        let searched = || rest.binary_search_by_key(&name, |follower| follower.name).map_or(0, |at| rest[at].packed);
        Follower { name, packed: if packed == 0 { searched() } else { packed } }
    }
}

impl Table<'static> {
    /// The contexts that were counted at least `least` times, outside the fold `without`.
    pub fn new(counts: &Counts, least: u32, without: Option<u8>) -> Self {
        Self::build(counts.entries(), least, without)
    }

    pub fn of_file(tally: &Tally) -> Self {
        Self::build(by_context(&tally.entries), 1, None)
    }

    fn build<'e>(contexts: impl Iterator<Item = &'e [Entry]>, least: u32, without: Option<u8>) -> Self {
        let (mut rows, mut names, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for entries in contexts {
            let included = entries.iter().filter(|entry| Some(entry.key as u8 & 3) != without);
            let total = total(included.clone());
            if total < least.max(1) {
                continue;
            }
            kept.clear();
            kept.extend(
                included.map(|entry| Follower { name: entry.name, packed: entry.count.saturating_mul(2) & !1 }),
            );
            if entries[0].key != entries[entries.len() - 1].key {
                kept.sort_by_key(|follower| follower.name);
                kept.dedup_by(|next, first| {
                    let is_same = next.name == first.name;
                    first.packed = if is_same { first.packed.saturating_add(next.packed) | 1 } else { first.packed };
                    is_same
                });
            }
            if kept.len() > LEADERS {
                kept.select_nth_unstable_by_key(LEADERS, |follower| (Reverse(follower.packed), follower.name));
                kept[..LEADERS].sort_unstable_by_key(|follower| follower.name);
                kept[LEADERS..].sort_unstable_by_key(|follower| follower.name);
            }
            names.extend_from_slice(&kept);
            rows.push(Row { context: entries[0].key & !3, end: names.len() as u32, total });
        }
        let slots = rows.len() / 4 + 1;
        let mut directory = vec![0; slots + 1];
        rows.iter().for_each(|row| directory[slot(row.context, slots) + 1] += 1);
        (0..slots).for_each(|slot| directory[slot + 1] += directory[slot]);
        Self { directory: directory.into(), rows: rows.into(), names: names.into() }
    }

    /// What a context takes, and each of its names.
    pub const BYTES: [usize; 2] = [1 + size_of::<Row>(), size_of::<Follower>()];
}

fn slot(context: Context, slots: usize) -> usize {
    ((u128::from(context) * slots as u128) >> 64) as usize
}

impl<'a> Table<'a> {
    pub fn get(&self, context: Context) -> Followers<'_> {
        let find = || {
            let slot = slot(context, self.directory.len().checked_sub(1)?);
            let (first, last) = (*self.directory.get(slot)? as usize, *self.directory.get(slot + 1)? as usize);
            let at = first + self.rows.get(first..last)?.iter().position(|row| row.context == context)?;
            let start = at.checked_sub(1).map_or(0, |before| self.rows[before].end);
            let Row { end, total, .. } = self.rows[at];
            Some(Followers { names: self.names.get(start as usize..end as usize)?, total })
        };
        find().unwrap_or_default()
    }

    pub fn sections(&self) -> [&[u8]; 3] {
        [cast_slice(&self.directory), cast_slice(&self.rows), cast_slice(&self.names)]
    }

    pub fn read(sections: &mut Sections<'a>) -> Result<Self> {
        Ok(Self { directory: sections.take()?.into(), rows: sections.take()?.into(), names: sections.take()?.into() })
    }
}
