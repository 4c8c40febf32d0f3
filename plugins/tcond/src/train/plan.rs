//! The learned programs, and the steps from them to a model.

use std::sync::Arc;

use noisyn_plugin::{
    Control, Domain, Error, Host, Lambda, Objective, Problem, Registry, Result, bail, parallel_map, synthesize,
};
use noisyn_spec::Choice;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::budget::release_memory;
use super::{Budget, Lesson, Recipe, check_cancelled, ranker};
use crate::ensemble::Ensemble;
use crate::rank::MOST_PROGRAMS;
use crate::store::{Counting, Counts, Table, Tally};
use crate::syntax::Profile;
use crate::{Corpus, Language, Model, Program, Target};

/// However short the time, this many files are counted.
const FEWEST_FILES: usize = 4;
/// A further program gains far less than the first, so its length costs this much less.
const LATER_LAMBDA: f64 = 0.15;

/// A language and the programs that were learned for it: all that a worker needs to count a shard of a corpus.
#[derive(Clone)]
pub struct Plan {
    pub(crate) language: Language,
    pub(crate) ensembles: Vec<Ensemble>,
    pub(crate) has_ranker: bool,
    seed: u64,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    language: String,
    profile: Profile,
    ensembles: Vec<Ensemble>,
    has_ranker: bool,
    seed: u64,
}

impl Plan {
    /// Learns programs for each target of the language, one after another, each by Algorithm 1.
    pub fn learn(
        corpus: &Corpus,
        language: &Language,
        recipe: &Recipe,
        registry: &Registry,
        control: &Control,
    ) -> Result<Self> {
        let Recipe { settings, programs: given, seed, .. } = recipe;
        if given.len() > MOST_PROGRAMS {
            bail!("there are {} programs; the limit is {MOST_PROGRAMS}", given.len());
        }
        let is_given = |target: Target| target != Target::Identifier && !given.is_empty();
        let wanted = |target: Target| if is_given(target) { 0 } else { settings.programs(target) };
        let mut left: usize = language.targets().iter().map(|&target| wanted(target)).sum();
        control.note("reading a sample of the files");
        let trees = if left > 0 {
            Lesson::read(corpus, language, settings, *seed, &control.share(0.5))?
        } else {
            Arc::default()
        };
        let mut ensembles = Vec::new();
        for &target in language.targets().iter().filter(|&&target| settings.programs(target) > 0) {
            let programs = match is_given(target) {
                true => given.clone(),
                false => {
                    let (lesson, all) = (Lesson::new(trees.clone(), target, settings), wanted(target));
                    let blind = if target == Target::Member { all / 3 } else { 0 };
                    let mut programs = Vec::new();
                    for (lesson, count) in [(lesson.clone(), all - blind), (lesson.blind(), blind)] {
                        let share = control.share(count as f64 / left.max(1) as f64);
                        learn_programs(lesson, count, &mut programs, recipe, registry, &share)?;
                        left -= count;
                    }
                    programs
                }
            };
            ensembles.push(Ensemble::from((target, settings.blocked, programs)));
        }
        check_cancelled(control)?;
        Ok(Self { language: language.clone(), ensembles, has_ranker: settings.ranker, seed: *seed })
    }

    /// Each target, with its programs.
    pub fn programs(&self) -> impl Iterator<Item = (Target, &[Program])> {
        self.ensembles.iter().map(|ensemble| (ensemble.target, &ensemble.programs[..]))
    }

    /// The plan, to be sent to another process.
    pub fn to_json(&self) -> String {
        let Self { language, ensembles, has_ranker, seed } = self.clone();
        let (language, profile) = (language.name().into(), Profile::clone(&language.profile));
        serde_json::json!(Stored { language, profile, ensembles, has_ranker, seed }).to_string()
    }

    /// Reads what [`to_json`](Self::to_json) wrote. A grammar that is not bundled must be given, since a file alone
    /// never loads native code.
    pub fn from_json(json: impl AsRef<[u8]>, grammar: Option<&Language>) -> Result<Self> {
        let stored = serde_json::from_slice(json.as_ref());
        let Stored { language: name, profile, ensembles, has_ranker, seed } =
            stored.map_err(|error| Error::new(format!("its plan is invalid: {error}")))?;
        let language = match grammar {
            _ if ensembles.iter().any(|ensemble| ensemble.programs.len() > MOST_PROGRAMS) => {
                bail!("it has too many programs")
            }
            Some(grammar) if grammar.name() != name => bail!("it is for {name}, not for {}", grammar.name()),
            Some(grammar) => grammar.with(profile)?,
            None if Language::names().any(|bundled| bundled == name) => Language::bundled(&name)?.with(profile)?,
            None => bail!("it is for {name}, which is not bundled; give the path of that grammar with --language"),
        };
        Ok(Self { language, ensembles, has_ranker, seed })
    }

    fn fingerprint(&self) -> u64 {
        xxh3_64(self.to_json().as_bytes())
    }

    /// Counts what follows each context in a corpus, or in a [shard](Corpus::shard) of one.
    ///
    /// Only if the counts outgrow the memory limit are rare contexts dropped on the way; then the sum of shards
    /// depends on how they were cut.
    pub fn count(&self, corpus: &Corpus, control: &Control) -> Result<Counts> {
        let counts = self.count_while(corpus, control)?;
        if counts.files() < corpus.len() {
            bail!("the time ran out after {} of {} files", counts.files(), corpus.len());
        }
        Ok(counts)
    }

    /// Counts files from all over the corpus, until the time is up.
    pub(super) fn count_while(&self, corpus: &Corpus, control: &Control) -> Result<Counts> {
        release_memory();
        let (mut counts, budget) = (Counts::new(self.fingerprint()), Budget::new(corpus, control)?);
        let batches = corpus.bytes().div_ceil(budget.batch_text()).max(1);
        let counting = if self.has_ranker { Counting::Files } else { Counting::Uses };
        for batch in (0..batches).take_while(|&batch| batch == 0 || !control.should_stop()) {
            control.note(&format!("counting: {} of {} files", counts.files(), corpus.len()));
            let files = corpus.shard(batch, batches).files;
            let count = |index: usize| {
                if batch + index >= FEWEST_FILES && control.should_stop() {
                    return Ok(None);
                }
                let tree = corpus.parse(&files[index], &self.language, budget.file_text())?;
                let mut tally = Tally::default();
                for ensemble in &self.ensembles {
                    tally.add_sites(&tree, ensemble);
                    if self.has_ranker {
                        tally.add_hints(&tree, ensemble.target);
                    }
                }
                Ok(Some((tally.finish(counting, files[index].fold), tree.has_errors)))
            };
            let counted = parallel_map(control, files.len(), count).into_iter().filter_map(Result::transpose);
            let counted = counted.collect::<Result<Vec<_>>>()?;
            counts.broken += counted.iter().filter(|(_, has_errors)| *has_errors).count();
            counts.add(counted.into_iter().map(|(tally, _)| tally).collect(), control);
            counts.fit_in(budget, control);
            // Growing buckets leave holes that are too small for them.
            if batch % 8 == 7 {
                release_memory();
            }
        }
        check_cancelled(control)?;
        counts.settle(control);
        Ok(counts)
    }

    /// Makes the model from the counts of the whole corpus, and learns its ranker on a bounded part of that.
    pub fn finish(&self, mut counts: Counts, corpus: &Corpus, control: &Control) -> Result<Model> {
        if counts.plan != self.fingerprint() {
            bail!("the counts were made under another plan");
        }
        control.note("building the tables");
        counts.settle(control);
        let least = counts.prune(Budget::new(corpus, control)?.table(), Table::BYTES, control);
        release_memory();
        let vocabulary = counts.vocabulary();
        let table = Table::new(&counts, least, None);
        if self.ensembles.iter().all(|ensemble| table.get(ensemble.empty()).total == 0) {
            bail!("the files have nothing to complete; check the language, and the profile or query if you gave one");
        }
        let summary = (counts.files(), counts.broken_files());
        let networks = match self.has_ranker {
            true => ranker::learn(self, counts, least, &vocabulary, corpus, self.seed, control)?,
            false => Vec::new(),
        };
        check_cancelled(control)?;
        release_memory();
        Model::new(self.clone(), summary, &table, &vocabulary, &networks)
    }
}

/// Adds programs of which each helps most where the ones before it fail. The generator keeps its population.
fn learn_programs(
    mut lesson: Lesson,
    wanted: usize,
    programs: &mut Vec<Program>,
    recipe: &Recipe,
    registry: &Registry,
    control: &Control,
) -> Result<()> {
    let (synthesizer, target) = (&recipe.synthesizer, lesson.target);
    let grammar = Arc::new(synthesizer.grammar.clone());
    let choose = |choice: &Option<Choice>, name: &str| {
        choice.clone().unwrap_or(Choice { name: name.into(), options: Default::default() })
    };
    let (generator, sampler) =
        (choose(&synthesizer.generator, "genetic"), choose(&synthesizer.sampler, "representative"));
    let first = Problem::in_domain(grammar.clone(), Arc::new(lesson.clone()), &synthesizer.objective)?;
    let setup = |choice: &Choice, number: usize| {
        first.setup(choice.options.clone(), recipe.seed.wrapping_add(number as u64), control.limits())
    };
    let mut generator = registry.generator(&generator.name, setup(&generator, 0))?;

    for number in 0..wanted {
        if lesson.size() == 0 || (!programs.is_empty() && control.should_stop()) {
            break;
        }
        control.note(&format!(
            "learning {target} program {} of {}",
            programs.len() + 1,
            recipe.settings.programs(target)
        ));
        let lambda =
            if number == 0 { synthesizer.objective.lambda } else { Lambda::Fixed(LATER_LAMBDA * first.lambda()) };
        let objective = Objective { lambda, ..synthesizer.objective.clone() };
        let problem = Problem::in_domain(grammar.clone(), Arc::new(lesson.clone()), &objective)?;
        let mut sampler = registry.sampler(&sampler.name, setup(&sampler, number))?;
        let share = control.share(1.0 / (wanted - number) as f64);
        let outcome = synthesize(&problem, &mut *generator, &mut *sampler, synthesizer.stopping, &share)?;
        let found = outcome.candidates.iter().map(|candidate| Program::try_from(&candidate.program));
        let is_new = |program: &Program| program.width() > 0 && !programs.contains(program);
        if let Some(program) = found.collect::<Result<Vec<_>>>()?.into_iter().find(is_new) {
            lesson = lesson.after(&program);
            programs.push(program);
        }
        check_cancelled(control)?;
    }
    Ok(())
}
