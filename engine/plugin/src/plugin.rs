//! A plugin as Rust sees it, on either side of the ABI.

use std::sync::Arc;

use noisyn_core::{Domain, Generator, Library, Result, Sampler, Setup};

/// Makes a generator, sampler or domain for one problem.
pub type Maker<T> = Arc<dyn Fn(Setup) -> Result<Box<T>> + Send + Sync>;

/// The part that a component plays.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Role {
    Library(Arc<dyn Library>),
    Generator(Maker<dyn Generator>),
    Sampler(Maker<dyn Sampler>),
    Domain(Maker<dyn Domain>),
}

impl Role {
    /// `library`, `generator`, `sampler` or `domain`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Library(_) => "library",
            Self::Generator(_) => "generator",
            Self::Sampler(_) => "sampler",
            Self::Domain(_) => "domain",
        }
    }
}

/// One named thing that a plugin supplies.
#[derive(Clone)]
pub struct Component {
    /// The name by which specs choose it.
    pub name: String,
    /// One line on what it does.
    pub summary: String,
    /// The thing itself.
    pub role: Role,
}

/// A named set of components.
#[derive(Clone)]
pub struct Plugin {
    /// Its name.
    pub name: String,
    /// What it supplies.
    pub components: Vec<Component>,
}

impl Plugin {
    /// A plugin that supplies nothing yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), components: Vec::new() }
    }

    /// The plugin that a host in C describes. Its handles are retained, and the rest is copied.
    ///
    /// # Safety
    /// `raw` must be valid as the [ABI](crate::abi) describes.
    pub unsafe fn from_raw(raw: *const crate::abi::Plugin) -> Result<Self> {
        crate::bridge::read_plugin(raw)
    }

    /// Adds an operator library.
    pub fn library(self, name: &str, summary: &str, library: impl Library + 'static) -> Self {
        self.with(name, summary, Role::Library(Arc::new(library)))
    }

    /// Adds a generator.
    pub fn generator<T: Generator + 'static>(
        self,
        name: &str,
        summary: &str,
        make: impl Fn(Setup) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        self.with(name, summary, Role::Generator(Arc::new(move |setup| Ok(Box::new(make(setup)?)))))
    }

    /// Adds a sampler.
    pub fn sampler<T: Sampler + 'static>(
        self,
        name: &str,
        summary: &str,
        make: impl Fn(Setup) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        self.with(name, summary, Role::Sampler(Arc::new(move |setup| Ok(Box::new(make(setup)?)))))
    }

    /// Adds a domain.
    pub fn domain<T: Domain + 'static>(
        self,
        name: &str,
        summary: &str,
        make: impl Fn(Setup) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        self.with(name, summary, Role::Domain(Arc::new(move |setup| Ok(Box::new(make(setup)?)))))
    }

    fn with(mut self, name: &str, summary: &str, role: Role) -> Self {
        self.components.push(Component { name: name.into(), summary: summary.into(), role });
        self
    }
}
