//! The plugins and specs that a host works with.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use noisyn_core::{Control, Library, Operator, Outcome, Problem, Setup, Stopping, Type, suggestion, synthesize};
use noisyn_plugin::abi::EntryPoint;
use noisyn_plugin::{Plugin, Registry};
use noisyn_spec::{Choice, Spec, Synthesizer};

use crate::{Error, Result, Search, read_text};

/// The plugins that every engine has. They are linked through the same ABI as loaded ones.
const BUNDLED_PLUGINS: &[EntryPoint] = &[
    // A later plugin overrides the names of an earlier one.
    noisyn_bitsyn::noisyn_bitsyn_plugin,
    noisyn_samplers::noisyn_samplers_plugin,
    noisyn_genetic::noisyn_genetic_plugin,
    noisyn_enumerate::noisyn_enumerate_plugin,
    #[cfg(feature = "z3")]
    noisyn_z3::noisyn_z3_plugin,
    #[cfg(feature = "completion")]
    noisyn_tcond::noisyn_tcond_plugin,
    noisyn_text::noisyn_text_plugin,
    noisyn_numbers::noisyn_numbers_plugin,
];

/// The name and text of each spec in `dsl-specs/`.
pub(crate) const BUNDLED_SPECS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/specs.rs"));

/// A set of plugins, and everything that can be done with them.
#[derive(Clone)]
pub struct Engine {
    registry: Registry,
    /// Each bundled spec, parsed on first use: that takes as long as a small search.
    specs: Arc<[OnceLock<Result<Spec>>; BUNDLED_SPECS.len()]>,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

/// How Algorithm 1 runs.
#[derive(Clone, Debug, Default)]
pub struct Method {
    /// By default `enumerate`.
    pub generator: Option<Choice>,
    /// By default `hard` under a noise bound, and otherwise `focused`.
    pub sampler: Option<Choice>,
    /// When it ends.
    pub stopping: Stopping,
    /// How many distinct programs are wanted. With 0, the first that explains the data will do.
    pub programs: usize,
}

impl Method {
    /// What a spec asks for, to find one good program.
    pub fn of(synthesizer: &Synthesizer) -> Self {
        let Synthesizer { generator, sampler, stopping, .. } = synthesizer;
        Self { generator: generator.clone(), sampler: sampler.clone(), stopping: *stopping, programs: 1 }
    }

    /// The same, with any plugins that the user names instead. Settings stay with the plugin that they were given to.
    pub fn choosing(self, generator: Option<&str>, sampler: Option<&str>) -> Self {
        let choose = |old: Option<Choice>, name: Option<&str>| match name {
            Some(name) if old.as_ref().is_none_or(|old| old.name != name) => Some(named(name)),
            _ => old,
        };
        Self { generator: choose(self.generator, generator), sampler: choose(self.sampler, sampler), ..self }
    }
}

fn named(name: &str) -> Choice {
    Choice { name: name.to_owned(), options: Default::default() }
}

impl Engine {
    /// An engine with the bundled plugins.
    pub fn new() -> Self {
        let mut registry = Registry::default();
        for &entry in BUNDLED_PLUGINS {
            registry.link(entry).expect("bundled plugins are built against this ABI");
        }
        Self { registry, specs: Arc::new([const { OnceLock::new() }; BUNDLED_SPECS.len()]) }
    }

    /// Adds the host's own operators, generators, samplers or domains. They override others of the same name.
    pub fn add_plugin(&mut self, plugin: Plugin) {
        self.registry.add(plugin);
    }

    /// Adds the plugin in a shared library. That runs its code, so it must be trusted.
    pub fn load_plugin(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Ok(self.registry.load(path.as_ref())?)
    }

    /// The plugins.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn operator(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        Ok(Library::resolve(&self.registry, name, indices, operands)?)
    }

    /// The bundled spec of this name, or else the spec in this file. For YAML in memory, see [`Spec::parse`].
    pub fn spec(&self, name_or_path: impl AsRef<Path>) -> Result<Spec> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some(at) = BUNDLED_SPECS.iter().position(|(bundled, _)| *bundled == name) {
            return self.specs[at].get_or_init(|| Ok(Spec::parse(&name, BUNDLED_SPECS[at].1)?)).clone();
        }
        if !name.contains(['.', '/', '\\']) && !path.exists() {
            let advice = suggestion(&name, BUNDLED_SPECS.iter().map(|(name, _)| *name));
            return Err(Error::usage(format!("`{name}` is neither a bundled spec nor a file; {advice}")));
        }
        Ok(Spec::parse(&name, &read_text(path)?)?)
    }

    /// Runs Algorithm 1 on a problem, within a `control` that [`Search::start`] gave.
    pub fn solve(&self, problem: &Problem, method: &Method, search: &Search, control: &Control) -> Result<Outcome> {
        let setup =
            Setup { programs: method.programs, ..problem.setup(Default::default(), search.seed, control.limits()) };
        let usual_sampler = if setup.shape.max_errors.is_some() { "hard" } else { "focused" };
        let Choice { name, options } = method.generator.clone().unwrap_or_else(|| named("enumerate"));
        let mut generator = self.registry.generator(&name, Setup { options, ..setup.clone() })?;
        let Choice { name, options } = method.sampler.clone().unwrap_or_else(|| named(usual_sampler));
        let mut sampler = self.registry.sampler(&name, Setup { options, ..setup })?;
        let names = problem.grammar().inputs.iter().map(|(name, _)| name.clone()).collect();
        Ok(synthesize(problem, &mut *generator, &mut *sampler, method.stopping, &search.naming(control, names))?)
    }
}
