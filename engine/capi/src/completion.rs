//! Code completion: models, and the completers that ask them.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use noisyn::completion::{Completer, Language, Model, Project};
use noisyn::{Scoring, Search, Training};

use crate::call::{NoisynError, attempt, c_string, fill, give, give_json, give_text, need, optional_text, text};
use crate::engine::NoisynEngine;
use crate::options::{NoisynOptions, configure};

/// A completion model.
pub struct NoisynModel(Model);

/// Asks a model. It remembers the last text, so that asking again in the same file parses little.
pub struct NoisynCompleter {
    completer: Completer,
    texts: Vec<CString>,
    candidates: Vec<NoisynCandidate>,
}

/// A name that may stand at the cursor.
#[repr(C)]
pub struct NoisynCandidate {
    /// The whole name, the typed letters included.
    pub text: *const c_char,
    pub probability: f64,
}

/// The likeliest first.
#[repr(C)]
pub struct NoisynCandidates {
    pub items: *const NoisynCandidate,
    pub count: usize,
}

/// Learns a model from the source files under a folder. The option "language" is needed, and is set first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_train(
    engine: Option<&NoisynEngine>,
    folder: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut *mut NoisynModel,
) -> *mut NoisynError {
    give(out, || {
        let (engine, folder) = (&need(engine, "engine")?.0, text(folder, "folder")?);
        let training = configure::<Training>(options, engine)?;
        engine.train(folder, training.language()?, &training.train).map(NoisynModel)
    })
}

/// Opens a saved model. `grammar` is NULL for a bundled language, or else the path of its grammar, whose code runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_model_open(
    path: *const c_char,
    grammar: *const c_char,
    out: *mut *mut NoisynModel,
) -> *mut NoisynError {
    give(out, || {
        let path = text(path, "path")?;
        let grammar = optional_text(grammar, "grammar")?.map(Language::open).transpose()?;
        Ok(NoisynModel(Model::open_with(path, grammar.as_ref())?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_model_delete(model: Option<Box<NoisynModel>>) {
    drop(model);
}

/// Saves it in a file, which appears whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_model_save(model: Option<&NoisynModel>, path: *const c_char) -> *mut NoisynError {
    attempt(|| Ok(need(model, "model")?.0.save(text(path, "path")?)?))
}

/// Scores it on the source files under a folder, and gives the JSON of `noisyn eval --json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_model_evaluate(
    engine: Option<&NoisynEngine>,
    model: Option<&NoisynModel>,
    folder: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_json(out, || {
        let scoring = configure::<Scoring>(options, &need(engine, "engine")?.0)?;
        scoring.evaluate(&need(model, "model")?.0, text(folder, "folder")?)
    })
}

/// A completer that also draws on the source files under the folder `project`, as they are now, unless that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_completer_new(
    model: Option<&NoisynModel>,
    project: *const c_char,
    out: *mut *mut NoisynCompleter,
) -> *mut NoisynError {
    give(out, || {
        let model = &need(model, "model")?.0;
        let mut completer = Completer::new(model);
        if let Some(folder) = optional_text(project, "project")? {
            let project = Project::open(model, folder, &Search::default().start())?;
            completer.set_project(Some(Arc::new(project)));
        }
        Ok(NoisynCompleter { completer, texts: Vec::new(), candidates: Vec::new() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_completer_delete(completer: Option<Box<NoisynCompleter>>) {
    drop(completer);
}

/// Ranks names for the cursor between two texts. `path` places the file in the project. The candidates last until the
/// completer's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_completer_complete(
    completer: Option<&mut NoisynCompleter>,
    path: *const c_char,
    before: *const c_char,
    after: *const c_char,
    out: *mut NoisynCandidates,
) -> *mut NoisynError {
    fill(out, || {
        let NoisynCompleter { completer, texts, candidates } = need(completer, "completer")?;
        let found = completer.complete(text(path, "path")?, text(before, "before")?, text(after, "after")?)?.candidates;
        *texts = found.iter().map(|found| c_string(&found.text)).collect();
        let pairs = texts.iter().zip(&found);
        *candidates = pairs
            .map(|(text, found)| NoisynCandidate { text: text.as_ptr(), probability: found.probability.into() })
            .collect();
        Ok(NoisynCandidates { items: candidates.as_ptr(), count: candidates.len() })
    })
}

/// The programs, contexts and counts behind the first candidate for that cursor. It is empty if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_completer_explain(
    completer: Option<&mut NoisynCompleter>,
    path: *const c_char,
    before: *const c_char,
    after: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let completer = &mut need(completer, "completer")?.completer;
        let found = completer.explain(text(path, "path")?, text(before, "before")?, text(after, "after")?)?;
        Ok(found.explanation.map(|explanation| explanation.to_string()).unwrap_or_default())
    })
}
