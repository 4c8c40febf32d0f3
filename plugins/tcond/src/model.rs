//! A trained model: one checksummed file, which is mapped and used as it lies.

use std::path::Path;
use std::sync::Arc;

use noisyn_plugin::{Error, Result, bail};

use crate::ensemble::Ensemble;
use crate::rank::Network;
use crate::store::{Container, Table, Vocabulary};
use crate::{Language, Plan};

const TAG: &[u8; 8] = b"noisynM\n";

/// A completion model. Clones share it, and it may serve several threads at once.
#[derive(Clone)]
pub struct Model {
    container: Arc<Container>,
    plan: Arc<Plan>,
    files: (usize, usize),
}

/// The mapped parts of a model.
pub(crate) struct Parts<'a> {
    pub table: Table<'a>,
    pub vocabulary: Vocabulary<'a>,
    /// One for each ensemble, or none.
    pub networks: &'a [Network],
}

impl Model {
    pub(crate) fn new(
        plan: Plan,
        files: (usize, usize),
        table: &Table,
        vocabulary: &Vocabulary,
        networks: &[Network],
    ) -> Result<Self> {
        let (json, summary) = (plan.to_json(), serde_json::json!(files).to_string());
        let sections =
            [[json.as_bytes(), summary.as_bytes(), Network::bytes(networks)], table.sections(), vocabulary.sections()];
        Ok(Self { container: Arc::new(Container::new(TAG, sections.as_flattened())?), plan: Arc::new(plan), files })
    }

    /// Opens the model of a bundled language. The file is mapped, so nothing may write into it while the model is in
    /// use, unless that is [`detached`](Self::detached). Saving another model in its place is safe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, None)
    }

    /// Opens a model, given its grammar if that is not bundled.
    pub fn open_with(path: impl AsRef<Path>, grammar: Option<&Language>) -> Result<Self> {
        let model = Container::open(TAG, path.as_ref()).and_then(|container| Self::read(container, grammar));
        model.map_err(|error| Error::new(format!("cannot open the model {}: {error}", path.as_ref().display())))
    }

    /// Reads a copy of what [`as_bytes`](Self::as_bytes) gave.
    pub fn from_bytes(bytes: &[u8], grammar: Option<&Language>) -> Result<Self> {
        let model = Container::copy(TAG, bytes).and_then(|container| Self::read(container, grammar));
        model.map_err(|error| Error::new(format!("cannot read the model: {error}")))
    }

    /// A copy in memory, which no change to the model's file can harm.
    pub fn detached(&self) -> Result<Self> {
        Self::from_bytes(self.as_bytes(), Some(self.language()))
    }

    fn read(container: Container, grammar: Option<&Language>) -> Result<Self> {
        let mut sections = container.sections();
        let (plan, files) = (Plan::from_json(sections.take::<u8>()?, grammar)?, sections.json()?);
        let model = Self { container: Arc::new(container), plan: Arc::new(plan), files };
        if model.try_parts()?.networks.len() != model.ensembles().len() * usize::from(model.plan.has_ranker) {
            bail!("its rankers do not match its programs");
        }
        Ok(model)
    }

    /// The content of the model's file.
    pub fn as_bytes(&self) -> &[u8] {
        self.container.bytes()
    }

    /// Writes the model. The path holds the old file or the whole new one, whatever happens.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let failed = |error| Error::new(format!("cannot write {}: {error}", path.as_ref().display()));
        noisyn_table::write_atomically(&path, self.as_bytes()).map_err(failed)
    }

    /// Its language.
    pub fn language(&self) -> &Language {
        &self.plan.language
    }

    /// Its programs.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The number of files that were counted.
    pub fn files(&self) -> usize {
        self.files.0
    }

    /// The number of those that have syntax errors. What parsed of them was counted.
    pub fn broken_files(&self) -> usize {
        self.files.1
    }

    pub(crate) fn ensembles(&self) -> &[Ensemble] {
        &self.plan.ensembles
    }

    fn try_parts(&self) -> Result<Parts<'_>> {
        let mut sections = self.container.sections();
        let (_plan, _files, networks) = (sections.take::<u8>()?, sections.take::<u8>()?, sections.take()?);
        Ok(Parts { networks, table: Table::read(&mut sections)?, vocabulary: Vocabulary::read(&mut sections)? })
    }

    pub(crate) fn parts(&self) -> Parts<'_> {
        self.try_parts().expect("the sections were checked on opening")
    }
}
