//! Scores a model. Each file is cut at the cursor and parsed again, so nothing right of it can change an answer.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use noisyn_plugin::{Host, Result, bail, parallel_map};
use serde::Serialize;

use crate::corpus::Source;
use crate::symbol::{mix, symbol};
use crate::syntax::Flags;
use crate::{Completer, Corpus, Model, Project, Target};

/// As in section 7.2 of the paper, so that long files do not decide.
const MOST_PER_FILE_AND_KIND: usize = 100;

/// What to ask.
#[derive(Clone, Debug)]
pub struct Exam {
    /// The most questions.
    pub queries: usize,
    /// Whether each file may draw on the other files of its project.
    pub with_project: bool,
    /// Asks only about members of the variable with this name.
    pub receiver: Option<String>,
    /// Chooses the questions.
    pub seed: u64,
}

impl Default for Exam {
    fn default() -> Self {
        Self { queries: 10_000, with_project: false, receiver: None, seed: 0 }
    }
}

/// One question, and how the model did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    /// The file, from the corpus's root.
    pub path: PathBuf,
    /// The byte at which the name starts.
    pub offset: usize,
    /// `api` for a member that is called, `field` for any other, `identifier` or `custom`.
    pub kind: &'static str,
    /// The right name.
    pub name: String,
    /// Its place among the suggestions, from 1.
    pub rank: Option<usize>,
    /// The probability that it was given.
    pub probability: f32,
}

/// The scores for one kind of question, in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Accuracy {
    /// The number of questions.
    pub queries: usize,
    /// How often the right name came first.
    pub top1: f64,
    /// How often it was among the first three.
    pub top3: f64,
    /// How often it was among the first eight.
    pub top8: f64,
    /// The mean of 1 / rank.
    pub mrr: f64,
}

/// How a model did on a corpus.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The scores by kind of question.
    pub accuracy: BTreeMap<&'static str, Accuracy>,
    /// Every question, in the order of the corpus.
    pub answers: Vec<Answer>,
}

/// Asks a model about random places of a corpus. Under a time limit, it scores the questions that it got to.
pub fn evaluate(model: &Model, corpus: &Corpus, exam: &Exam, host: &dyn Host) -> Result<Evaluation> {
    let mut questions = draw(model, corpus, exam, host)?;
    if questions.is_empty() {
        bail!("the files have no place that the model completes");
    }
    questions.sort_unstable_by_key(|(file, answer)| (*file, answer.offset));
    let (mut answers, projects) =
        (Vec::new(), corpus.projects().map(|files| (files[0].project, files)).collect::<BTreeMap<_, _>>());
    for asked in questions.chunk_by(|a, b| corpus.files[a.0].project == corpus.files[b.0].project) {
        host.note(&format!("asking: {} of {} questions", answers.len(), questions.len()));
        let files = projects[&corpus.files[asked[0].0].project];
        let project =
            (exam.with_project && !host.should_stop()).then(|| Arc::new(Project::of(model, corpus, files, host)));
        let by_file: Vec<_> = asked.chunk_by(|a, b| a.0 == b.0).collect();
        let ask = |index: usize| {
            let (text, mut completer) = (corpus.read(&corpus.files[by_file[index][0].0])?, Completer::new(model));
            completer.set_project(project.clone());
            let answer = |(_, question): &(usize, Answer)| {
                let before = text.get(..question.offset).unwrap_or_default();
                let candidates = completer.complete(&question.path, before, "")?.candidates;
                let place = candidates.iter().position(|candidate| candidate.text == question.name);
                let probability = place.map_or(0.0, |place| candidates[place].probability);
                Ok(Answer { rank: place.map(|place| place + 1), probability, ..question.clone() })
            };
            by_file[index].iter().take_while(|_| !host.should_stop()).map(answer).collect::<Result<Vec<_>>>()
        };
        for found in parallel_map(host, by_file.len(), ask) {
            answers.extend(found?);
        }
    }
    let mut ranks = BTreeMap::<_, Vec<_>>::new();
    answers.iter().for_each(|answer| ranks.entry(answer.kind).or_default().push(answer.rank));
    Ok(Evaluation { accuracy: ranks.into_iter().map(|(kind, ranks)| (kind, Accuracy::of(&ranks))).collect(), answers })
}

/// The questions, each with its file. A place's lot depends only on its path and offset.
fn draw(model: &Model, corpus: &Corpus, exam: &Exam, host: &dyn Host) -> Result<Vec<(usize, Answer)>> {
    let lots = |index: usize, Source { path, .. }: &Source| {
        let tree = corpus.parse(&corpus.files[index], model.language(), usize::MAX)?;
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for target in model.ensembles().iter().map(|ensemble| ensemble.target) {
            for &site in tree.sites(target) {
                let (node, left) = (&tree[site], tree[site].left);
                let is_on = |name: &String| node.flags.contains(Flags::MEMBER) && tree[left].value == symbol(name);
                let kind = match target {
                    Target::Member if node.flags.contains(Flags::CALLED) => "api",
                    Target::Member => "field",
                    Target::Identifier => "identifier",
                    Target::Custom => "custom",
                };
                if exam.receiver.as_ref().is_none_or(is_on) {
                    let lot = mix(mix(exam.seed, symbol(&path.to_string_lossy()).into()), node.start.into());
                    by_kind.entry(kind).or_default().push((lot, site));
                }
            }
        }
        let mut lots = Vec::new();
        for (kind, mut sites) in by_kind {
            sites.sort_unstable();
            lots.extend(sites.into_iter().take(MOST_PER_FILE_AND_KIND).map(|(lot, site)| {
                let (offset, name) = (tree[site].start as usize, tree.text(site).into());
                (mix(lot, 0), (index, Answer { path: path.clone(), offset, kind, name, rank: None, probability: 0.0 }))
            }));
        }
        Result::<_>::Ok(lots)
    };
    let mut drawn = Vec::new();
    for (batch, files) in corpus.files.chunks(512).enumerate().take_while(|_| !host.should_stop()) {
        for lots in parallel_map(host, files.len(), |index| lots(512 * batch + index, &files[index])) {
            drawn.extend(lots?);
        }
        drawn.sort_by_key(|(lot, _)| *lot);
        drawn.truncate(exam.queries);
    }
    Ok(drawn.into_iter().map(|(_, question)| question).collect())
}

impl Accuracy {
    fn of(ranks: &[Option<usize>]) -> Self {
        let mean = |score: &dyn Fn(usize) -> f64| {
            100.0 * ranks.iter().flatten().fold(0.0, |sum, &rank| sum + score(rank)) / ranks.len() as f64
        };
        let [top1, top3, top8] = [1, 3, 8].map(|most| mean(&|rank| f64::from(u8::from(rank <= most))));
        Self { queries: ranks.len(), top1, top3, top8, mrr: mean(&|rank| 1.0 / rank as f64) }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "kind        queries   top 1   top 3   top 8     MRR")?;
        self.accuracy.iter().try_for_each(|(kind, Accuracy { queries, top1, top3, top8, mrr })| {
            writeln!(f, "{kind:10} {queries:8} {top1:6.1}% {top3:6.1}% {top8:6.1}% {mrr:6.1}%")
        })
    }
}
