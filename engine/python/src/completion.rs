//! Code completion: training, whole or in steps for several machines, and asking a model.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use noisyn::completion::{self, Corpus, Counts, Language, Plan, Project};
use noisyn::{Error, ErrorKind, Scoring, Search, Training};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::{Options, exception, json, malformed, run};
use crate::engine::Engine;

/// An engine's training. Plans, corpora and counts go from step to step as JSON and bytes.
#[pyclass(frozen, module = "noisyn._native")]
pub struct Trainer(Engine);

impl Trainer {
    fn step<T: Send>(
        &self,
        py: Python,
        options: Options,
        work: impl FnOnce(&Training, &Language) -> noisyn::Result<T> + Send,
    ) -> PyResult<T> {
        run(py, &self.0.raised, |caller| {
            let training: Training = caller.configure(&self.0.inner, options)?;
            work(&training, training.language()?)
        })
    }
}

fn sum(counts: Vec<&[u8]>) -> noisyn::Result<Counts> {
    let mut parts = counts.into_iter().map(Counts::from_bytes);
    let mut sum = parts.next().ok_or_else(|| Error::new(ErrorKind::Usage, "there are no counts"))??;
    parts.try_for_each(|part| sum.merge(part?))?;
    Ok(sum)
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(engine: &Engine) -> Self {
        Self(engine.clone())
    }

    fn train(&self, py: Python, folder: PathBuf, options: Options) -> PyResult<Model> {
        self.step(py, options, |training, language| self.0.inner.train(folder, language, &training.train).map(Model))
    }

    /// The learned programs, the corpus, and its shards.
    fn plan(
        &self,
        py: Python,
        folder: PathBuf,
        shards: usize,
        options: Options,
    ) -> PyResult<(String, String, Vec<String>)> {
        self.step(py, options, |Training { train, .. }, language| {
            let (engine, control) = (&self.0.inner, train.search.start());
            let corpus = Corpus::scan(folder, language, &control)?;
            let plan = Plan::learn(&corpus, language, &engine.recipe(train)?, engine.registry(), &control)?;
            let shards = shards.min(corpus.len());
            let shards = (0..shards).map(|index| json(&corpus.shard(index, shards))).collect::<Result<_, _>>()?;
            Ok((plan.to_json(), json(&corpus)?, shards))
        })
    }

    fn count(&self, py: Python, plan: &str, shard: &str, options: Options) -> PyResult<Vec<u8>> {
        self.step(py, options, |training, language| {
            let (plan, shard) =
                (Plan::from_json(plan, Some(language))?, serde_json::from_str(shard).map_err(malformed)?);
            Ok(plan.count(&shard, &training.train.search.start())?.to_bytes()?)
        })
    }

    #[staticmethod]
    fn merge(py: Python, counts: Vec<Bound<PyBytes>>) -> PyResult<Vec<u8>> {
        let counts = counts.iter().map(|bytes| bytes.as_bytes()).collect();
        py.detach(|| Ok::<_, Error>(sum(counts)?.to_bytes()?)).map_err(exception)
    }

    fn finish(&self, py: Python, plan: &str, corpus: &str, counts: &[u8], options: Options) -> PyResult<Model> {
        self.step(py, options, |training, language| {
            let (plan, corpus) =
                (Plan::from_json(plan, Some(language))?, serde_json::from_str(corpus).map_err(malformed)?);
            Ok(Model(plan.finish(Counts::from_bytes(counts)?, &corpus, &training.train.search.start())?))
        })
    }
}

#[pyclass(frozen, module = "noisyn._native")]
pub struct Model(completion::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(path: PathBuf, grammar: Option<PathBuf>) -> PyResult<Self> {
        let grammar = grammar.map(Language::open).transpose().map_err(exception)?;
        completion::Model::open_with(path, grammar.as_ref()).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8], grammar: Option<PathBuf>) -> PyResult<Self> {
        let grammar = grammar.map(Language::open).transpose().map_err(exception)?;
        completion::Model::from_bytes(bytes, grammar.as_ref()).map(Self).map_err(exception)
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(exception)
    }

    fn evaluate(&self, py: Python, folder: PathBuf, options: Options) -> PyResult<String> {
        run(py, &Default::default(), |caller| {
            json(&caller.configure::<Scoring>(&noisyn::Engine::new(), options)?.evaluate(&self.0, folder)?)
        })
    }
}

#[pyclass(frozen, module = "noisyn._native")]
pub struct Completer(Mutex<completion::Completer>);

#[pymethods]
impl Completer {
    #[new]
    fn new(py: Python, model: &Model, project: Option<PathBuf>) -> PyResult<Self> {
        let open = |root| Project::open(&model.0, root, &Search::default().start()).map(Arc::new);
        let mut completer = completion::Completer::new(&model.0);
        completer.set_project(py.detach(|| project.map(open).transpose()).map_err(exception)?);
        Ok(Self(Mutex::new(completer)))
    }

    fn complete(&self, py: Python, path: PathBuf, before: &str, after: &str) -> PyResult<Vec<(String, f32)>> {
        let complete = || self.0.lock().unwrap_or_else(PoisonError::into_inner).complete(path, before, after);
        let candidates = py.detach(complete).map_err(exception)?.candidates;
        Ok(candidates.into_iter().map(|found| (found.text, found.probability)).collect())
    }

    fn explain(&self, py: Python, path: PathBuf, before: &str, after: &str) -> PyResult<Option<String>> {
        let explain = || self.0.lock().unwrap_or_else(PoisonError::into_inner).explain(path, before, after);
        Ok(py.detach(explain).map_err(exception)?.explanation.map(|explanation| explanation.to_string()))
    }
}
