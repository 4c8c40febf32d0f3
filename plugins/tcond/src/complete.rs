//! Completion at a cursor.

use std::path::Path;
use std::sync::Arc;

use noisyn_plugin::{Result, bail};
use serde::Serialize;

use crate::explain::explain;
use crate::program::View;
use crate::project::folder;
use crate::rank::{Pool, Question, Scope, describe};
use crate::syntax::{Cursor, Reader};
use crate::{Explanation, Model, Project, Target};

/// The most bytes of text on either side of a cursor.
const LONGEST_TEXT: usize = 8 << 20;
/// The most bytes in a file or a request: text on both sides of the cursor, with room for escapes.
pub const LONGEST_INPUT: u64 = 8 * LONGEST_TEXT as u64;
/// The most earlier sites in the file's cache.
const MOST_SITES: usize = 3000;
/// What is left of the probability of a name that fits the typed letters only in another case.
const OTHER_CASE: f32 = 0.02;

/// A name that may stand at the cursor.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    /// The whole name, the typed letters included.
    pub text: String,
    /// The chance that it is the one. What the suggestions lack to 1 is the chance that it is none of them.
    pub probability: f32,
}

/// The answer to one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Completion {
    /// The likeliest first. There are none inside a comment or a string, or where a new name is declared.
    pub candidates: Vec<Suggestion>,
    /// The letters before the cursor that a suggestion replaces.
    pub prefix: String,
    /// The kind of place, if it is one that the model completes.
    pub target: Option<Target>,
    /// Why the first candidate is first, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

/// Asks a model. It remembers the last text, so that asking again in the same file parses little.
pub struct Completer {
    model: Model,
    project: Option<Arc<Project>>,
    reader: Reader,
}

impl Completer {
    /// A completer that knows the model and the text that it is given.
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), project: None, reader: Reader::new(model.language()) }
    }

    /// Also draws on a project, which was opened for the same model; or on none.
    pub fn set_project(&mut self, project: Option<Arc<Project>>) {
        self.project = project;
    }

    /// Reads a file's text ahead of time, so that the first request in it is as quick as later ones.
    pub fn prepare(&mut self, text: &str) {
        if text.len() <= LONGEST_TEXT {
            self.reader.prepare(text.into());
        }
    }

    /// Notes the text after each edit, which is cheap, and spares the next request from parsing between the edits.
    pub fn follow(&mut self, text: &str) {
        if text.len() <= LONGEST_TEXT {
            self.reader.follow(text.into());
        }
    }

    /// Ranks names for the cursor between two texts. The code may be half typed, and `after` may be empty. The path
    /// only places the file in the project.
    pub fn complete(&mut self, path: impl AsRef<Path>, before: &str, after: &str) -> Result<Completion> {
        self.answer(path.as_ref(), before, after, false)
    }

    /// As [`complete`](Self::complete), with an [`Explanation`].
    pub fn explain(&mut self, path: impl AsRef<Path>, before: &str, after: &str) -> Result<Completion> {
        self.answer(path.as_ref(), before, after, true)
    }

    fn answer(&mut self, path: &Path, before: &str, after: &str, is_explained: bool) -> Result<Completion> {
        if before.len().max(after.len()) > LONGEST_TEXT {
            bail!("the text is longer than {} MiB, which is the limit", LONGEST_TEXT >> 20);
        }
        let Some(Cursor { tree, node, target, prefix }) = self.reader.cursor(before, after) else {
            return Ok(Completion::default());
        };
        let Some(index) = self.model.ensembles().iter().position(|ensemble| ensemble.target == target) else {
            return Ok(Completion::default());
        };
        let (ensemble, parts) = (&self.model.ensembles()[index], self.model.parts());
        let (network, sites) = (parts.networks.get(index), tree.sites(target));
        let earlier = if network.is_some() { sites.partition_point(|&site| site < node) } else { 0 };
        let sites = &sites[earlier.saturating_sub(MOST_SITES)..earlier];
        let path = self.project.as_ref().map(|project| project.relative(path)).unwrap_or_default();
        let question = Question {
            view: View { tree: &tree, cursor: node },
            ensemble,
            contexts: &ensemble.contexts(&tree, &[node]),
            sites,
            history: &ensemble.contexts(&tree, sites),
            corpus: Scope { table: &parts.table, less: None, vocabulary: &parts.vocabulary },
            project: self
                .project
                .as_deref()
                .filter(|_| network.is_some())
                .map(|project| project.scope(&self.model, &path)),
            folder: folder(&path),
            prefix: &prefix,
            after,
        };

        let (candidates, mut probabilities, case) = match network {
            Some(network) => {
                let shortlist = Pool::shortlist(question);
                let case = describe(&question, &shortlist);
                (shortlist.candidates, network.probabilities(&case), Some((network, case)))
            }
            None => {
                let candidates = Pool::from_corpus(question);
                let probabilities = candidates.iter().map(|candidate| candidate.prior).collect();
                (candidates, probabilities, None)
            }
        };
        for (candidate, probability) in candidates.iter().zip(&mut probabilities) {
            *probability *= if candidate.text.starts_with(&prefix) { 1.0 } else { OTHER_CASE };
        }
        let mut order: Vec<_> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
        let explain = |&best: &usize| explain(&question, self.model.language(), &candidates[best], best, case.as_ref());
        let suggest =
            |&place: &usize| Suggestion { text: candidates[place].text.into(), probability: probabilities[place] };
        Ok(Completion {
            candidates: order.iter().map(suggest).collect(),
            explanation: order.first().filter(|_| is_explained).map(explain),
            prefix: prefix.clone(),
            target: Some(target),
        })
    }
}
