//! How often each name follows each context, while that is being gathered.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use noisyn_plugin::{Error, Host, Result, bail, parallel_each};
use serde::{Deserialize, Serialize};

use super::{Container, Vocabulary};
use crate::Target;
use crate::ensemble::{Context, Ensemble};
use crate::program::View;
use crate::rank::{Reach, hints};
use crate::symbol::Symbol;
use crate::syntax::{NodeId, Tree};
use crate::train::Budget;

/// A corpus is counted in this many parts, so that the ranker can learn from counts that lack the query's own part.
pub(crate) const FOLDS: u8 = 4;
const BUCKETS: usize = 256;
/// What a name takes while it is counted, with its text and the slack of its table.
const BYTES_PER_NAME: usize = 128;
/// In pruning, one count of a name is worth this many of its context.
const NAME_WORTH: u32 = 32;
const HIGHEST_WORTH: u32 = 1 << 16;
const TAG: &[u8; 8] = b"noisynC\n";

/// What is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Counting {
    /// Every use, as in the paper.
    Uses,
    /// Each file once. That says more about other files, and a file's own repeats are in its cache.
    Files,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The context, with the fold in its low bits.
    pub key: u64,
    pub name: Symbol,
    pub count: u32,
}

/// Sorts entries and adds up those that are alike.
fn compact(entries: &mut Vec<Entry>, counting: Counting) {
    entries.sort_unstable_by_key(|entry| u128::from(entry.key) << 32 | u128::from(entry.name));
    entries.dedup_by(|next, kept| {
        let is_alike = (next.key, next.name) == (kept.key, kept.name);
        if is_alike && counting == Counting::Uses {
            kept.count = kept.count.saturating_add(next.count);
        }
        is_alike
    });
}

/// Sorted entries, cut into those of each context.
pub(super) fn by_context(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    entries.chunk_by(|a, b| a.key >> 2 == b.key >> 2)
}

pub(super) fn total<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> u32 {
    entries.into_iter().fold(0, |total, entry| total.saturating_add(entry.count))
}

/// Each entry of one context, with what it is worth keeping: rare contexts go first, and then the rarest names of all.
fn worths(entries: &[Entry]) -> impl Iterator<Item = (Entry, u32)> {
    let total = total(entries).min(HIGHEST_WORTH);
    entries.iter().map(move |&entry| (entry, total.min(entry.count.saturating_add(1).saturating_mul(NAME_WORTH))))
}

/// The counts of one file.
#[derive(Default)]
pub(crate) struct Tally {
    pub(super) entries: Vec<Entry>,
    names: HashMap<Symbol, Box<str>>,
}

impl Tally {
    /// Counts a node's value as following a context.
    pub fn add(&mut self, context: Context, tree: &Tree, node: NodeId) {
        self.names.entry(tree[node].value).or_insert_with(|| tree.text(node).into());
        self.entries.push(Entry { key: context, name: tree[node].value, count: 1 });
    }

    /// Counts every site under every prefix of every program's context, the empty one included (section 6.4).
    pub fn add_sites(&mut self, tree: &Tree, ensemble: &Ensemble) {
        let (sites, columns) = (tree.sites(ensemble.target), ensemble.distinct_columns());
        let contexts = ensemble.contexts(tree, sites);
        for (row, &site) in sites.iter().enumerate() {
            self.add(ensemble.empty(), tree, site);
            let keys = columns.iter().map(|column| contexts[row * ensemble.width() + column]).filter(|&key| key != 0);
            self.entries.extend(keys.map(|key| Entry { key, name: tree[site].value, count: 1 }));
        }
    }

    /// Counts every site under its hints.
    pub fn add_hints(&mut self, tree: &Tree, target: Target) {
        let sites = tree.sites(target);
        for (index, &cursor) in sites.iter().enumerate() {
            let hints = hints(View { tree, cursor }, target, &sites[..index], Reach::Counting);
            self.entries.extend(hints.into_iter().map(|(_, key)| Entry { key, name: tree[cursor].value, count: 1 }));
        }
    }

    pub fn finish(mut self, counting: Counting, fold: u8) -> Self {
        compact(&mut self.entries, counting);
        self.entries.iter_mut().for_each(|entry| entry.key |= u64::from(fold % FOLDS));
        self.entries.shrink_to_fit();
        self
    }
}

/// The counts of some files under one [`Plan`](crate::Plan). Merging is exact, in any order.
pub struct Counts {
    /// A hash of the plan.
    pub(crate) plan: u64,
    /// Entries by the top bits of their key, each with the length at which it was last compacted.
    buckets: Vec<(Vec<Entry>, usize)>,
    /// Each name's text, and the number of files that have it.
    names: HashMap<Symbol, (Box<str>, u32)>,
    pub(crate) files: usize,
    pub(crate) broken: usize,
}

impl Counts {
    pub(crate) fn new(plan: u64) -> Self {
        Self { plan, buckets: vec![Default::default(); BUCKETS], names: HashMap::default(), files: 0, broken: 0 }
    }

    /// The number of files that were counted.
    pub fn files(&self) -> usize {
        self.files
    }

    /// The number of those that have syntax errors. What parsed of them was counted.
    pub fn broken_files(&self) -> usize {
        self.broken
    }

    pub(crate) fn add(&mut self, tallies: Vec<Tally>, host: &dyn Host) {
        parallel_each(host, self.buckets.iter_mut().enumerate(), |(bucket, (entries, compacted))| {
            for tally in &tallies {
                let start = |bucket| tally.entries.partition_point(|entry| ((entry.key >> 56) as usize) < bucket);
                let more = &tally.entries[start(bucket)..start(bucket + 1)];
                // Doubling would leave up to half of the memory idle.
                if entries.capacity() < entries.len() + more.len() {
                    entries.reserve_exact(more.len() + entries.len() / 8 + 64);
                }
                entries.extend_from_slice(more);
            }
            if entries.len() > 2 * *compacted + (1 << 15) {
                compact(entries, Counting::Uses);
                *compacted = entries.len();
            }
        });
        self.files += tallies.len();
        tallies.into_iter().flat_map(|tally| tally.names).for_each(|(name, text)| self.add_name(name, text, 1));
    }

    fn add_name(&mut self, name: Symbol, text: Box<str>, files: u32) {
        let known = self.names.entry(name).or_default();
        // Of two texts with one hash, the same must win in any order.
        if known.1 == 0 || text < known.0 {
            known.0 = text;
        }
        known.1 = known.1.saturating_add(files);
    }

    /// Sorts the entries, which [`entries`](Self::entries) needs.
    pub(crate) fn settle(&mut self, host: &dyn Host) {
        parallel_each(
            host,
            self.buckets.iter_mut().filter(|(entries, compacted)| entries.len() > *compacted),
            |bucket| {
                compact(&mut bucket.0, Counting::Uses);
                bucket.0.shrink_to_fit();
                bucket.1 = bucket.0.len();
            },
        );
    }

    /// The entries of each context, in the order of the contexts.
    pub(super) fn entries(&self) -> impl Iterator<Item = &[Entry]> {
        self.buckets.iter().flat_map(|(entries, _)| by_context(entries))
    }

    /// Drops the settled entries of least worth until the rest fit in `budget`, where a context and an entry take
    /// these many bytes. Returns the least worth that is kept.
    pub(crate) fn prune(&mut self, budget: usize, [per_context, per_entry]: [usize; 2], host: &dyn Host) -> u32 {
        let mut bytes = vec![0; HIGHEST_WORTH as usize + 1];
        for entries in self.entries() {
            let worths = worths(entries).map(|(_, worth)| worth as usize).inspect(|&worth| bytes[worth] += per_entry);
            let highest = worths.max().unwrap_or(0);
            bytes[highest] += per_context;
        }
        let mut sum = 0;
        let dropped = bytes.iter().rposition(|bytes| {
            sum += bytes;
            sum > budget
        });
        let least = dropped.map_or(1, |worth| worth as u32 + 1);
        parallel_each(host, self.buckets.iter_mut().filter(|_| least > 1), |(entries, compacted)| {
            let kept = by_context(entries).flat_map(worths).filter(|(_, worth)| *worth >= least);
            *entries = kept.map(|(entry, _)| entry).collect();
            entries.shrink_to_fit();
            *compacted = entries.len();
        });
        least
    }

    /// Drops the rarest contexts and names, if they have outgrown their memory.
    pub(crate) fn fit_in(&mut self, budget: Budget, host: &dyn Host) {
        if self.buckets.iter().map(|(entries, _)| size_of_val(&entries[..])).sum::<usize>() > budget.counts() {
            self.settle(host);
            self.prune(budget.counts() / 4 * 3, [0, size_of::<Entry>()], host);
        }
        let most = budget.names() / BYTES_PER_NAME;
        if self.names.len() > most {
            let mut ranks: Vec<_> = self.names.iter().map(|(name, (_, files))| (*files, *name)).collect();
            let dropped = ranks.len() - most / 4 * 3;
            let (_, &mut least, _) = ranks.select_nth_unstable(dropped);
            self.names.retain(|name, (_, files)| (*files, *name) >= least);
        }
    }

    pub(crate) fn vocabulary(&self) -> Vocabulary<'static> {
        Vocabulary::new(self.names.iter().map(|(name, (text, files))| (*name, &**text, *files)).collect())
    }

    /// Adds the counts of other files.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        if self.plan != other.plan {
            bail!("the counts were made under different plans");
        }
        for ((entries, compacted), (more, _)) in self.buckets.iter_mut().zip(other.buckets) {
            entries.extend(more);
            compact(entries, Counting::Uses);
            *compacted = entries.len();
        }
        other.names.into_iter().for_each(|(name, (text, files))| self.add_name(name, text, files));
        (self.files, self.broken) = (self.files + other.files, self.broken + other.broken);
        Ok(())
    }

    /// The counts, to be sent to another process.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_unstable();
        let header = serde_json::json!([self.plan, self.files, self.broken, names]).to_string();
        let buckets = self.buckets.iter().map(|(entries, _)| bytemuck::cast_slice(entries));
        Ok(Container::new(TAG, &std::iter::once(header.as_bytes()).chain(buckets).collect::<Vec<_>>())?.bytes().into())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let read = || -> Result<Self> {
            let container = Container::copy(TAG, bytes)?;
            let mut sections = container.sections();
            let (plan, files, broken, names): (_, _, _, Vec<_>) = sections.json()?;
            let buckets = (0..BUCKETS).map(|_| Ok((sections.take()?.to_vec(), 0))).collect::<Result<_>>()?;
            Ok(Self { plan, buckets, names: names.into_iter().collect(), files, broken })
        };
        read().map_err(|error| Error::new(format!("cannot read the counts: {error}")))
    }
}
