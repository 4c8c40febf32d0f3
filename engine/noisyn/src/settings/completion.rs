//! The options of `train` and `eval`, as text.

use std::path::Path;

use super::Setting;
use crate::completion::{Corpus, Evaluation, Exam, Language, Model, Train, evaluate};
use crate::{Error, Result, Search, read_text};

/// A language, and how to train a model for it.
#[derive(Clone, Default)]
pub struct Training {
    /// The option `language`, with the changes that later options make to it.
    pub language: Option<Language>,
    /// The rest of the options.
    pub train: Train,
}

impl Training {
    /// The language, which must be set before the options that change it.
    pub fn language(&self) -> Result<&Language> {
        self.language.as_ref().ok_or_else(|| Error::usage("set the option `language` first"))
    }

    fn amend(&mut self, file: Setting, with: fn(&Language, &str) -> noisyn_core::Result<Language>) -> Result<()> {
        let language = with(self.language()?, &read_text(file.text)?);
        self.language = Some(language.map_err(|error| Error::data(error).in_file(file.text))?);
        Ok(())
    }
}

configure!(Training, |training, value| {
    "language" => training.language = Some(value.with(|name| Language::open(name))?),
    "profile" => training.amend(value, Language::with_profile)?,
    "targets" => training.amend(value, Language::with_targets)?,
    "extension" => {
        let extensions: Vec<_> = value.text.split(',').map(String::from).collect();
        training.language = Some(training.language()?.with_extensions(&extensions)?);
    },
}, train: Train);

configure!(Train, |train, value| {
    "spec" => train.spec = Some(value.spec()?),
    "program" => train.programs.push(value.parse()?),
}, search: Search);

/// How to score a model.
#[derive(Clone, Default)]
pub struct Scoring {
    exam: Exam,
    search: Search,
}

impl Scoring {
    /// Asks a model about random places of the source files under a folder.
    pub fn evaluate(&self, model: &Model, folder: impl AsRef<Path>) -> Result<Evaluation> {
        let (control, exam) = (self.search.start(), Exam { seed: self.search.seed, ..self.exam.clone() });
        Ok(evaluate(model, &Corpus::scan(folder, model.language(), &control)?, &exam, &control)?)
    }
}

configure!(Scoring, |scoring, value| {
    "project" => scoring.exam.with_project = value.parse()?,
    "queries" => scoring.exam.queries = value.parse()?,
    "receiver" => scoring.exam.receiver = Some(value.parse()?),
}, search: Search);

searches!(Training: train.search, Scoring: search);
