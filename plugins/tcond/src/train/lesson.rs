//! The cost of a program (section 6.4): train a model on part of a sample, and measure its perplexity on the rest.
//!
//! The files are cut in two halves, by project if there are several, and each half is predicted from the other.

use std::sync::{Arc, Mutex, PoisonError};

use noisyn_plugin::{Control, Domain, Host, Result, Term, parallel_map};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::Budget;
use super::recipe::{Loss, Settings};
use crate::corpus::Source;
use crate::program::View;
use crate::symbol::{Symbol, mix};
use crate::syntax::{NONE, NodeId, Reader, Tree};
use crate::{Corpus, Instruction, Language, Program, Random, Target};

/// The sites of a file that count, so that a long file does not outweigh many short ones.
const MOST_SITES: usize = 120;
/// The text of a file that is read for them.
const LONGEST_FILE: usize = 24 << 10;
/// The probability of a name that was never seen.
const UNSEEN: f32 = 1.0 / 65536.0;
/// The share of a new program in its mixture with the earlier ones.
const NEWCOMER: f32 = 0.35;

/// Trees, each with its half.
pub(crate) type Trees = Arc<Vec<(Tree, usize)>>;

/// A dataset of Algorithm 1, whose examples are files.
#[derive(Clone)]
pub(crate) struct Lesson {
    trees: Trees,
    /// The trees that have sites.
    files: Vec<usize>,
    pub target: Target,
    settings: Settings,
    /// For each file, the mean probability that the earlier programs give to the answer at each site.
    earlier: Vec<Vec<f32>>,
    learned: usize,
    /// Whether programs read nothing where they would read the receiver.
    is_blind: bool,
    /// One for each evaluation that has run at the same time as others.
    scratches: Arc<Mutex<Vec<Scratch>>>,
}

/// Counters for hashes, in a table that is made large enough not to grow.
#[derive(Default)]
struct Counters(Vec<Counter>);

#[derive(Clone, Copy, Default)]
struct Counter {
    check: u32,
    /// For each half.
    total: [u32; 2],
    distinct: [u32; 2],
}

impl Counters {
    fn clear(&mut self, keys: usize) {
        self.0.clear();
        self.0.resize((2 * keys + 1).next_power_of_two(), Counter::default());
    }

    #[inline]
    fn find(&mut self, hash: u64) -> usize {
        let (mask, check) = (self.0.len() - 1, (hash >> 32) as u32 | 1);
        let mut at = hash as usize & mask;
        while self.0[at].check != check && self.0[at].check != 0 {
            at = (at + 1) & mask;
        }
        self.0[at].check = check;
        at
    }

    /// The counters of a context, and of a name in it.
    #[inline]
    fn pair(&mut self, context: u64, name: Symbol) -> [usize; 2] {
        [self.find(context), self.find(mix(context, name.into()))]
    }

    /// Counts a name in its context, and returns whether it was new there.
    #[inline]
    fn count(&mut self, [context, name]: [usize; 2], half: usize) -> bool {
        let is_new = self.0[name].total[half] == 0;
        self.0[name].total[half] += 1;
        self.0[context].total[half] += 1;
        self.0[context].distinct[half] += u32::from(is_new);
        is_new
    }

    /// Witten-Bell's probability of a name, from that under the shorter context. `None` if the context is unseen.
    #[inline]
    fn refine(&self, [context, name]: [usize; 2], half: usize, shorter: f32) -> Option<f32> {
        let (total, distinct) = (self.0[context].total[half] as f32, self.0[context].distinct[half] as f32);
        (total > 0.0).then(|| (self.0[name].total[half] as f32 + distinct * shorter) / (total + distinct))
    }
}

#[derive(Clone, Copy)]
struct Site {
    name: Symbol,
    half: u8,
    /// The first prefix of its context under which it is counted in the corpus. Under shorter ones, its file has had
    /// this name before.
    counts_from: u8,
    in_file: f32,
    in_corpus: f32,
}

/// Memory that is reused from one evaluation to the next.
#[derive(Default)]
struct Scratch {
    counters: Counters,
    contexts: Vec<u64>,
    sites: Vec<Site>,
    active: Vec<(usize, [usize; 2])>,
}

impl Lesson {
    /// Parses a random part of a corpus, in which no project has more than its turn.
    pub fn read(corpus: &Corpus, language: &Language, settings: &Settings, seed: u64, host: &Control) -> Result<Trees> {
        let (mut random, mut turns) = (Random::seed_from_u64(seed), Vec::new());
        for project in corpus.projects() {
            let mut files: Vec<_> = project.iter().collect();
            files.shuffle(&mut random);
            turns.extend(files.into_iter().enumerate());
        }
        turns.shuffle(&mut random);
        turns.sort_by_key(|(turn, _)| *turn);
        let (budget, mut bytes) = (Budget::new(corpus, host)?, 0);
        let fits = |(_, file): &&(usize, &Source)| {
            bytes += file.bytes.min(LONGEST_FILE) + file.bytes / 20;
            bytes <= budget.lesson_text()
        };
        let count = turns.iter().take(settings.files).take_while(fits).count();
        let parse = |index: usize| {
            let file = turns[index].1;
            let text = if host.should_stop() { String::new() } else { corpus.read_start(file, budget.file_text())? };
            Ok((Reader::new(language).file(text, LONGEST_FILE), usize::from(file.fold % 2)))
        };
        parallel_map(host, count, parse).into_iter().collect::<Result<_>>().map(Arc::new)
    }

    pub fn new(trees: Trees, target: Target, settings: &Settings) -> Self {
        let files: Vec<_> = (0..trees.len()).filter(|&file| !trees[file].0.sites(target).is_empty()).collect();
        let mut lesson = Self {
            trees,
            files,
            target,
            settings: settings.clone(),
            earlier: Vec::new(),
            learned: 0,
            is_blind: false,
            scratches: Arc::default(),
        };
        lesson.earlier = (0..lesson.files.len()).map(|row| vec![0.0; lesson.sites(row).len()]).collect();
        lesson
    }

    /// The lesson with the receiver blanked out. The receiver says so much that every program would start with it,
    /// and would have nothing to say about a new one; the ranker gains from some that look elsewhere.
    pub fn blind(&self) -> Self {
        Self { is_blind: true, ..self.clone() }
    }

    /// The lesson for a further program, which is to help where this one and those before it fail.
    pub fn after(&self, program: &Program) -> Self {
        let mut next = Self { learned: self.learned + 1, ..self.clone() };
        let probabilities = self.probabilities(program, &self.all());
        for (mean, new) in next.earlier.iter_mut().flatten().zip(probabilities) {
            *mean += (new - *mean) / next.learned as f32;
        }
        next
    }

    fn all(&self) -> Vec<u32> {
        (0..self.files.len() as u32).collect()
    }

    fn sites(&self, row: usize) -> &[NodeId] {
        let sites = self.trees[self.files[row]].0.sites(self.target);
        &sites[..sites.len().min(MOST_SITES)]
    }

    /// The probability of the answer at each site of these files.
    fn probabilities(&self, program: &Program, rows: &[u32]) -> Vec<f32> {
        let idle = || self.scratches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = idle().pop().unwrap_or_default();
        let width = program.width() + 1;
        scratch.contexts.clear();
        scratch.sites.clear();
        for &row in rows {
            let first = scratch.sites.len();
            scratch.walk(program, self, row as usize);
            if self.settings.ranker {
                scratch.predict_from_file(first, width);
            }
        }
        scratch.predict_from_corpus(width);
        let cache = if self.settings.ranker { 0.5 } else { 0.0 };
        let mixed = scratch.sites.iter().map(|site| cache * site.in_file + (1.0 - cache) * site.in_corpus).collect();
        idle().push(scratch);
        mixed
    }
}

impl Scratch {
    /// Adds a file's sites, each with the hashes of its context's prefixes.
    fn walk(&mut self, program: &Program, lesson: &Lesson, row: usize) {
        let (width, (tree, half)) = (program.width() + 1, &lesson.trees[lesson.files[row]]);
        for &cursor in lesson.sites(row) {
            let view = View { tree, cursor };
            let receiver = if lesson.is_blind { view.step(Instruction::Left, cursor) } else { NONE };
            let blanks = [Instruction::WriteName, Instruction::WriteWord, Instruction::WritePath];
            let blanks = if receiver == NONE { [0; 3] } else { blanks.map(|write| view.read(write, receiver).value) };
            let mut hash = mix(0, 0);
            self.contexts.push(hash);
            program.run(view, lesson.settings.blocked, |_, item| {
                let is_blank = (receiver..cursor).contains(&item.node) || blanks.contains(&item.value);
                hash = mix(hash, if is_blank { 0 } else { u64::from(item.value) } | 1 << 32);
                self.contexts.push(hash);
            });
            self.sites.push(Site {
                name: tree[cursor].value,
                half: *half as u8,
                counts_from: 0,
                in_file: 0.0,
                in_corpus: UNSEEN,
            });
            self.contexts.resize(self.sites.len() * width, 0);
        }
    }

    /// Predicts each site of the last file from the sites before it.
    fn predict_from_file(&mut self, first: usize, width: usize) {
        self.counters.clear(2 * width * (self.sites.len() - first));
        for (site, contexts) in self.sites[first..].iter_mut().zip(self.contexts[first * width..].chunks_exact(width)) {
            for &context in contexts.iter().take_while(|&&context| context != 0) {
                let pair = self.counters.pair(context, site.name);
                site.in_file = self.counters.refine(pair, 0, site.in_file).unwrap_or(site.in_file);
                site.counts_from += u8::from(!self.counters.count(pair, 0));
            }
        }
    }

    /// Predicts each half from the other, one length of context at a time. A site whose context the other half lacks
    /// drops out, since longer contexts can neither help it nor help there.
    fn predict_from_corpus(&mut self, width: usize) {
        let Self { counters, contexts, sites, active } = self;
        active.clear();
        active.extend((0..sites.len()).map(|site| (site, [0; 2])));
        for length in 0..width {
            active.retain(|(site, _)| contexts[site * width + length] != 0);
            counters.clear(2 * active.len());
            for (site, pair) in active.iter_mut() {
                let Site { name, half, counts_from, .. } = sites[*site];
                *pair = counters.pair(contexts[*site * width + length], name);
                if length >= counts_from.into() {
                    counters.count(*pair, half.into());
                }
            }
            active.retain(|&(site, pair)| {
                let Site { half, in_corpus, .. } = &mut sites[site];
                counters.refine(pair, 1 - usize::from(*half), *in_corpus).map(|refined| *in_corpus = refined).is_some()
            });
        }
    }
}

impl Domain for Lesson {
    fn size(&self) -> usize {
        self.files.len()
    }

    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> Result<f64> {
        let rows = rows.map_or_else(|| self.all(), Vec::from);
        let probabilities = self.probabilities(&program.try_into()?, &rows);
        let share = if self.learned == 0 { 1.0 } else { NEWCOMER };
        let earlier = rows.iter().flat_map(|&row| &self.earlier[row as usize]);
        let mixed =
            probabilities.iter().zip(earlier).map(|(new, old)| (share * new + (1.0 - share) * old).clamp(1e-30, 1.0));
        let loss = |p: f32| f64::from(if self.settings.loss == Loss::Bits { -p.log2() } else { 1.0 - p });
        Ok(mixed.map(loss).sum::<f64>() / probabilities.len().max(1) as f64)
    }
}
