//! Gathers the names that might fit at a cursor, and what the file itself says of each.

use foldhash::HashMap;

use super::backoff::{Level, Scope, interpolate};
use super::hints::{Reach, hints};
use super::neighbours::Neighbours;
use crate::ensemble::{Context, Ensemble};
use crate::program::{Instruction, View};
use crate::project::{Topic, name_on_left};
use crate::symbol::{Symbol, stem, symbol, words_in};
use crate::syntax::{Flags, NONE, NodeId};

/// The candidates that the ranker sees.
const SHORTLIST: usize = 40;
/// How far back in the file names are looked for, in nodes.
const MEMORY: NodeId = 40_000;

/// Everything that a completion may draw on.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub view: View<'a>,
    pub ensemble: &'a Ensemble,
    /// The contexts at the cursor.
    pub contexts: &'a [Context],
    /// The sites left of the cursor, and their contexts.
    pub sites: &'a [NodeId],
    pub history: &'a [Context],
    pub corpus: Scope<'a>,
    pub project: Option<Scope<'a>>,
    pub folder: Symbol,
    pub prefix: &'a str,
    /// The text right of the cursor. The rest of the cursor's line is passed over.
    pub after: &'a str,
}

impl<'a> Question<'a> {
    pub(super) fn later(&self) -> &'a str {
        self.after.split_once('\n').map_or("", |(_, later)| later.trim())
    }
}

/// How often a name stood in some role, and where it last did.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub count: u32,
    pub last: NodeId,
}

impl Seen {
    fn at(&mut self, node: NodeId) {
        *self = Self { count: self.count + 1, last: node };
    }
}

#[derive(Clone, Default)]
pub(crate) struct Candidate<'a> {
    pub name: Symbol,
    pub text: &'a str,
    /// A plain mixture of all sources, which picks the shortlist.
    pub prior: f32,
    pub(super) mentioned: Seen,
    pub(super) defined: Seen,
    pub(super) used: Seen,
    pub(super) on_receiver: Seen,
    /// The last mention in a function that is still open.
    pub(super) in_scope: Seen,
    pub(super) later: u32,
    /// Whether it was defined right after the name that was last used here.
    pub(super) is_next: bool,
    /// The most context that any one of its sites shares with the cursor, over all programs.
    pub(super) likeness: u32,
}

/// What one program's context says of one name in the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Cached {
    pub probability: f32,
    /// As the probability, but recent sites count for more.
    pub recent: f32,
    pub depth: u8,
}

/// Candidates, while they are being gathered.
pub(crate) struct Pool<'a> {
    question: Question<'a>,
    places: HashMap<Symbol, u32>,
    candidates: Vec<Candidate<'a>>,
}

/// The likeliest candidates, and the counts that they were drawn from.
pub(crate) struct Shortlist<'a> {
    pub candidates: Vec<Candidate<'a>>,
    /// For each program, an entry for each candidate.
    pub(super) cached: Vec<Vec<Cached>>,
    /// For the corpus and then the project: each program's levels.
    pub(super) levels: Vec<Vec<Vec<Level<'a>>>>,
    /// For the corpus and then the project: what followed the hints, each with its kind.
    pub(super) hints: Vec<Vec<(usize, Level<'a>)>>,
    /// The empty context of the corpus, then the project's topics.
    pub(super) topics: Vec<Level<'a>>,
    pub(super) neighbours: Neighbours<'a>,
    /// The stems by which the receiver may be known.
    pub(super) stems: [Symbol; 3],
    /// The earlier sites with the same receiver.
    pub(super) on_receiver: Seen,
}

impl<'a> Pool<'a> {
    fn new(question: Question<'a>) -> Self {
        let places = HashMap::with_capacity_and_hasher(512, Default::default());
        Self { question, places, candidates: Vec::with_capacity(512) }
    }

    /// The paper's model: names by their probability in the corpus alone, averaged over the programs.
    pub fn from_corpus(question: Question<'a>) -> Vec<Candidate<'a>> {
        let (mut pool, Question { corpus, ensemble, contexts, .. }) = (Self::new(question), question);
        let (mut empty, share) = (corpus.level(ensemble.empty()), 1.0 / ensemble.programs.len().max(1) as f32);
        let (mut levels, mut rest) = (Vec::new(), f32::from(u8::from(ensemble.programs.is_empty())));
        for program in 0..ensemble.programs.len() {
            let (seen, left) = corpus.levels(&contexts[ensemble.columns(program)]);
            levels.extend(seen);
            rest += left;
        }
        empty.weight *= rest;
        levels.push(empty);
        levels.iter().for_each(|level| pool.draw(level, share));
        pool.draw_by_prefix(corpus, &empty, share);
        for candidate in &mut pool.candidates {
            candidate.prior =
                levels.iter().map(|level| share * level.weight * level.count(candidate.name) as f32).sum();
        }
        pool.best().into_iter().map(|place| pool.candidates[place].clone()).collect()
    }

    /// Draws on the file, the project and the corpus.
    pub fn shortlist(question: Question<'a>) -> Shortlist<'a> {
        let (mut pool, Question { ensemble, contexts, view, .. }) = (Self::new(question), question);
        let programs = 0..ensemble.programs.len();
        let (places, on_receiver) = pool.read_sites();
        pool.read_mentions(on_receiver);
        pool.read_later();
        let cached = pool.read_history(&places);

        let scopes = std::iter::once((question.corpus, 0.25)).chain(question.project.map(|scope| (scope, 0.35)));
        let (mut levels, mut hinted, mut topics) = (Vec::new(), Vec::new(), Vec::new());
        let hints = hints(view, ensemble.target, question.sites, Reach::Asking);
        for (scope, share) in scopes {
            let chains: Vec<_> = programs.clone().map(|at| scope.levels(&contexts[ensemble.columns(at)]).0).collect();
            chains.iter().flatten().for_each(|level| pool.draw(level, share / programs.len() as f32));
            let empty = scope.level(ensemble.empty());
            pool.draw(&empty, share / 8.0);
            pool.draw_by_prefix(scope, &empty, share / 8.0);
            let hint = |&(kind, context): &(usize, Context)| {
                let mut level = scope.level(context);
                level.weight /= hints.iter().filter(|hint| hint.0 == kind).count() as f32;
                pool.draw(&level, share / 10.0);
                (kind, level)
            };
            hinted.push(hints.iter().map(hint).collect());
            levels.push(chains);
            topics.push(empty);
        }
        let stems = stems(view);
        if let Some(project) = question.project {
            let (target, folder) = (ensemble.target, question.folder);
            let general = [Topic::Mentioned, Topic::Defined, Topic::Folder(target, folder)];
            let special =
                stems.map(Topic::DefinedIn).into_iter().chain([Topic::FolderAfter(target, folder, name_on_left(view))]);
            topics.extend(general.into_iter().chain(special).map(|topic| project.level(topic.context())));
            topics[4..].iter().for_each(|level| pool.draw(level, 0.04));
            pool.draw_by_prefix(project, &topics[3], 0.02);
        }

        let neighbours = Neighbours::new(view, if on_receiver.count > 0 { on_receiver.last } else { NONE });
        for &(name, text) in neighbours.passages[2..].iter().flat_map(|passage| &passage.names) {
            // Most words of a comment are no names, so a word counts for more if it is known as one.
            let (is_known, candidate) = (topics.iter().take(2).any(|level| level.count(name) > 0), pool.entry(name));
            candidate.text = text;
            candidate.prior += if is_known { 0.002 } else { 0.0005 };
        }

        let best = pool.best();
        let of_best = |all: Vec<Cached>| best.iter().map(|&at| all.get(at).copied().unwrap_or_default()).collect();
        let candidates = best.iter().map(|&place| pool.candidates[place].clone()).collect();
        Shortlist {
            candidates,
            cached: cached.into_iter().map(of_best).collect(),
            levels,
            hints: hinted,
            neighbours,
            topics,
            stems,
            on_receiver,
        }
    }

    fn place(&mut self, name: Symbol) -> usize {
        *self.places.entry(name).or_insert_with(|| {
            self.candidates.push(Candidate { name, ..Candidate::default() });
            self.candidates.len() as u32 - 1
        }) as usize
    }

    fn entry(&mut self, name: Symbol) -> &mut Candidate<'a> {
        let place = self.place(name);
        &mut self.candidates[place]
    }

    /// Returns the candidate of each earlier site, and the sites on the cursor's receiver.
    fn read_sites(&mut self) -> (Vec<usize>, Seen) {
        let (View { tree, cursor }, mut on_receiver) = (self.question.view, Seen::default());
        let receiver = |site: NodeId| tree.get(tree[site].left).map_or(0, |left| left.path);
        let wanted = if tree[cursor].flags.contains(Flags::MEMBER) { receiver(cursor) } else { 0 };
        let sites = self.question.sites;
        let read = |&site: &NodeId| {
            let place = self.place(tree[site].value);
            self.candidates[place].used.at(site);
            if wanted != 0 && receiver(site) == wanted {
                self.candidates[place].on_receiver.at(site);
                on_receiver.at(site);
            }
            place
        };
        (sites.iter().map(read).collect(), on_receiver)
    }

    fn read_mentions(&mut self, on_receiver: Seen) {
        let Question { view: View { tree, cursor }, sites, .. } = self.question;
        let last_used = if on_receiver.count > 0 { Some(&on_receiver.last) } else { sites.last() };
        let (last_used, mut last_defined) = (last_used.map(|&site| tree[site].value), None);
        for id in (cursor.saturating_sub(MEMORY)..cursor).filter(|&id| tree[id].flags.contains(Flags::WORD)) {
            let (node, candidate) = (&tree[id], self.entry(tree[id].value));
            candidate.mentioned.at(id);
            if node.flags.contains(Flags::DEFINES) {
                candidate.defined.at(id);
                candidate.is_next |= last_defined.replace(node.value) == last_used;
            }
            if !node.flags.contains(Flags::MEMBER) && self.question.view.encloses(tree[id].function) {
                self.entry(node.value).in_scope.at(id);
            }
        }
        let is_member = tree[cursor].flags.contains(Flags::MEMBER);
        for candidate in &mut self.candidates {
            let near = |seen: Seen, reach: f32| {
                if seen.count == 0 { 0.0 } else { 1.0 / (reach + (cursor - seen.last) as f32) }
            };
            candidate.prior += 0.15 * near(candidate.mentioned, 4.0) + near(candidate.defined, 400.0);
            candidate.prior += 0.02 * candidate.used.count as f32 / (1 + sites.len()) as f32;
            candidate.prior += if candidate.is_next { 0.01 } else { 0.0 };
            candidate.prior +=
                if is_member { near(candidate.used, 100.0) * 0.4 } else { near(candidate.in_scope, 40.0) };
        }
    }

    fn read_later(&mut self) {
        for word in words_in(self.question.later()) {
            let candidate = self.entry(symbol(word));
            (candidate.text, candidate.later) = (word, candidate.later + 1);
            candidate.prior += 0.001 / candidate.later as f32;
        }
    }

    /// The file's cache. With the contexts of all earlier sites at hand, a scan finds how much each shares with the
    /// cursor's, and no table is needed.
    fn read_history(&mut self, places: &[usize]) -> Vec<Vec<Cached>> {
        let Question { ensemble, contexts, history, .. } = self.question;
        let (known, mut likeness) = (places.iter().max().map_or(0, |most| most + 1), vec![0; places.len()]);
        let (mut matches, mut all) = (Vec::new(), Vec::new());
        for columns in (0..ensemble.programs.len()).map(|program| ensemble.columns(program)) {
            let wanted = &contexts[columns.clone()];
            let (mut cached, mut levels) = (vec![Cached::default(); known], vec![(0, 0, 0.0); wanted.len() + 1]);
            matches.clear();
            for (site, row) in history.chunks_exact(ensemble.width().max(1)).enumerate() {
                let depth = row[columns.clone()].iter().zip(wanted).take_while(|(a, b)| a == b && **a != 0).count();
                if depth > 0 {
                    let deepest = &mut cached[places[site]].depth;
                    levels[1..=depth].iter_mut().for_each(|level| level.0 += 1);
                    levels[..=depth].iter_mut().skip(usize::from(*deepest) + 1).for_each(|level| level.1 += 1);
                    *deepest = (*deepest).max(depth as u8);
                    likeness[site] += depth as u32;
                    matches.push((site, depth));
                }
            }
            let mut rest = 1.0;
            levels.iter_mut().rev().for_each(|level| level.2 = interpolate(level.0, level.1, &mut rest));
            (1..levels.len()).for_each(|depth| levels[depth].2 += levels[depth - 1].2);
            let mut sum = 0.0;
            for (age, &(site, depth)) in matches.iter().rev().enumerate() {
                let (entry, recent) = (&mut cached[places[site]], levels[depth].2 / (1 + age) as f32);
                (entry.probability, entry.recent) = (entry.probability + levels[depth].2, entry.recent + recent);
                sum += recent;
            }
            for (entry, candidate) in cached.iter_mut().zip(&mut self.candidates).filter(|(entry, _)| entry.depth > 0) {
                entry.recent /= sum;
                candidate.prior += (0.3 * entry.probability + 0.15 * entry.recent) / ensemble.programs.len() as f32;
            }
            all.push(cached);
        }
        for (&place, likeness) in places.iter().zip(likeness) {
            self.candidates[place].likeness = self.candidates[place].likeness.max(likeness);
        }
        all
    }

    /// Adds the most frequent names of a level; with a prefix, which will rule out most, a good many more.
    fn draw(&mut self, level: &Level, share: f32) {
        let is_whole = !self.question.prefix.is_empty() && level.all.names.len() <= 256;
        for &follower in if is_whole { level.all.names } else { level.all.leaders() } {
            if let count @ 1.. = level.net(follower) {
                self.entry(follower.name).prior += share * level.weight * count as f32;
            }
        }
    }

    fn draw_by_prefix(&mut self, scope: Scope, level: &Level, share: f32) {
        if !self.question.prefix.is_empty() {
            for name in scope.vocabulary.starting_with(self.question.prefix, 4 * SHORTLIST) {
                self.entry(name).prior += share * level.weight * level.count(name) as f32;
            }
        }
    }

    /// The places of the likeliest candidates that fit the prefix. Their texts are filled in.
    fn best(&mut self) -> Vec<usize> {
        let Question { view, corpus, project, prefix, .. } = self.question;
        let key = |(place, candidate): (usize, &Candidate)| (candidate.prior.to_bits(), candidate.name, place);
        let likely = self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.prior > 0.0);
        let mut heap: std::collections::BinaryHeap<_> = likely.map(key).collect();
        let fits = |&place: &usize| {
            let candidate = &mut self.candidates[place];
            let node =
                [candidate.used, candidate.mentioned].iter().find(|seen| seen.count > 0).map_or(NONE, |seen| seen.last);
            if node != NONE {
                candidate.text = view.tree.text(node);
            } else if candidate.text.is_empty() {
                let mut vocabularies = project.iter().chain([&corpus]).map(|scope| scope.vocabulary);
                candidate.text = vocabularies.find_map(|known| known.text(candidate.name)).unwrap_or_default();
            }
            let start = candidate.text.get(..prefix.len());
            !candidate.text.is_empty() && start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        std::iter::from_fn(|| Some(heap.pop()?.2)).filter(fits).take(SHORTLIST).collect()
    }
}

/// The stems of the receiver's name, of the name that it was made by, and of the last leaf of that, as in an import.
fn stems(view: View) -> [Symbol; 3] {
    let receiver = view.step(Instruction::Left, view.cursor);
    let definition = view.step(Instruction::Definition, receiver);
    let last_leaf = view.tree.get(definition).map_or(NONE, |node| node.end - 1);
    let stem_of = |node| if node < view.cursor { stem(view.tree.text(node)) } else { 0 };
    [view.name(receiver), view.name(definition), last_leaf].map(stem_of)
}
