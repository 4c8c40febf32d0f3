//! Makes the ranker's training cases. Each is asked as in use: the corpus lacks its project, and the project its file.

use noisyn_plugin::{Control, Host, Result, parallel_map};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::budget::release_memory;
use super::{Budget, Plan};
use crate::corpus::Source;
use crate::program::View;
use crate::project::{folder, tabulate, tally};
use crate::rank::{Case, Network, Pool, Question, Scope, describe};
use crate::store::{Counts, FOLDS, Table, Vocabulary};
use crate::syntax::Tree;
use crate::{Corpus, Random, Target};

const MOST_PROJECTS: usize = 64;
/// The source text that is read, over all projects.
const MOST_BYTES: usize = 24 << 20;

/// Files are taken in runs of neighbours, as a project has them.
const RUN: usize = 16;
const MOST_PER_FILE: usize = 150;
const BYTES_PER_CASE: usize = 4000;

fn cases_wanted(target: Target) -> usize {
    if target == Target::Identifier { 30_000 } else { 200_000 }
}

/// One network for each ensemble of the plan.
pub(super) fn learn(
    plan: &Plan,
    counts: Counts,
    least: u32,
    vocabulary: &Vocabulary,
    corpus: &Corpus,
    seed: u64,
    control: &Control,
) -> Result<Vec<Network>> {
    let tables = parallel_map(control, FOLDS.into(), |fold| Table::new(&counts, least, Some(fold as u8)));
    drop(counts);
    release_memory();
    let budget = Budget::new(corpus, control)?;
    let mut random = Random::seed_from_u64(seed);
    let mut projects: Vec<_> = corpus.projects().collect();
    projects.shuffle(&mut random);
    projects.truncate(MOST_PROJECTS);
    // Small projects go first, and leave what they do not use to the larger ones.
    projects.sort_by_cached_key(|files| files.iter().map(|file| file.bytes).sum::<usize>());

    let all_cases: usize = plan.ensembles.iter().map(|ensemble| cases_wanted(ensemble.target)).sum();
    let affordable = (budget.cases() as f64 / (BYTES_PER_CASE * all_cases) as f64).min(1.0);
    let (mut cases, mut bytes_left) = (vec![Vec::new(); plan.ensembles.len()], MOST_BYTES);
    let gathering = control.share(0.6);
    for (done, project) in projects.iter().enumerate().take_while(|_| !gathering.should_stop()) {
        control.note(&format!("trying the programs: {done} of {} projects", projects.len()));
        let left = projects.len() - done;
        let files = choose(project, (bytes_left / left).min(budget.study_text()), &mut random);
        bytes_left = bytes_left.saturating_sub(files.iter().map(|file| file.bytes).sum());
        let study = Study::new(plan, corpus, files, budget, &gathering.share(0.5))?;
        for (index, (cases, ensemble)) in cases.iter_mut().zip(&plan.ensembles).enumerate() {
            let wanted =
                ((cases_wanted(ensemble.target) as f64 * affordable) as usize).saturating_sub(cases.len()) / left;
            let sites: usize =
                study.files.iter().map(|(_, tree, _)| tree.sites(ensemble.target).len().min(MOST_PER_FILE)).sum();
            let (share, seed) = ((wanted as f64 / sites as f64).min(1.0), random.random::<u64>());
            let ask = |file: usize| {
                if gathering.should_stop() {
                    return Vec::new();
                }
                let table = &tables[usize::from(study.files[file].0.fold % FOLDS)];
                let random = Random::seed_from_u64(seed.wrapping_add(file as u64));
                study.cases(file, index, share, Scope { table, less: None, vocabulary }, random)
            };
            cases.extend(parallel_map(control, study.files.len(), ask).into_iter().flatten());
        }
    }
    let networks = cases.into_iter().zip(&plan.ensembles).enumerate().flat_map(|(index, (cases, ensemble))| {
        control.note(&format!("learning the {} ranker from {} cases", ensemble.target, cases.len()));
        Network::learn(&cases, &mut random, &control.share(1.0 / (plan.ensembles.len() - index) as f64))
    });
    Ok(networks.collect())
}

fn choose<'a>(project: &'a [Source], budget: usize, random: &mut Random) -> Vec<&'a Source> {
    let (mut runs, mut bytes): (Vec<_>, _) = (project.chunks(RUN).collect(), 0);
    runs.shuffle(random);
    let fits = |file: &&Source| {
        let before = bytes;
        bytes += file.bytes;
        before < budget
    };
    runs.into_iter().flatten().take_while(fits).collect()
}

/// Part of one project, parsed and counted.
struct Study<'a> {
    plan: &'a Plan,
    /// Each file with its tree and its own counts.
    files: Vec<(&'a Source, Tree, Table<'static>)>,
    table: Table<'static>,
    vocabulary: Vocabulary<'static>,
}

impl<'a> Study<'a> {
    fn new(plan: &'a Plan, corpus: &Corpus, files: Vec<&'a Source>, budget: Budget, host: &dyn Host) -> Result<Self> {
        let read = |index: usize| {
            let longest = if host.should_stop() { 0 } else { budget.file_text() };
            let tree = corpus.parse(files[index], &plan.language, longest)?;
            let tally = tally(&tree, &files[index].path, &plan.ensembles);
            Ok(((files[index], tree, Table::of_file(&tally)), tally))
        };
        let (files, tallies) = parallel_map(host, files.len(), read).into_iter().collect::<Result<_>>()?;
        let (table, vocabulary) = tabulate(tallies, host);
        Ok(Self { plan, files, table, vocabulary })
    }

    /// Asks about a share of a file's sites: with and without the project, typed letters, and text further down.
    fn cases(&self, file: usize, ensemble: usize, share: f64, corpus: Scope, mut random: Random) -> Vec<Case> {
        let ((source, tree, own), ensemble) = (&self.files[file], &self.plan.ensembles[ensemble]);
        let (sites, width) = (tree.sites(ensemble.target), ensemble.width());
        let wanted = (sites.len().min(MOST_PER_FILE) as f64 * share + random.random::<f64>()) as usize;
        let asked: Vec<_> = (0..sites.len()).collect::<Vec<_>>().sample(&mut random, wanted).copied().collect();
        let contexts = ensemble.contexts(tree, &sites[..asked.iter().max().map_or(0, |last| last + 1)]);
        let case = |index: usize| {
            let cursor = sites[index];
            let letters = if random.random_ratio(1, 25) { random.random_range(1..=2) } else { 0 };
            let later = tree.text.get(tree[cursor].start as usize..).filter(|_| random.random_ratio(1, 10));
            let project = Scope { table: &self.table, less: Some(own), vocabulary: &self.vocabulary };
            let question = Question {
                view: View { tree, cursor },
                ensemble,
                contexts: &contexts[index * width..][..width],
                sites: &sites[..index],
                history: &contexts[..index * width],
                corpus,
                project: random.random_ratio(2, 5).then_some(project),
                folder: folder(&source.path),
                prefix: tree.text(cursor).get(..letters).unwrap_or_default(),
                after: later.unwrap_or_default(),
            };
            let shortlist = Pool::shortlist(question);
            let mut case = describe(&question, &shortlist);
            case.set_answer(shortlist.candidates.iter().position(|candidate| candidate.name == tree[cursor].value));
            case
        };
        asked.into_iter().map(case).collect()
    }
}
