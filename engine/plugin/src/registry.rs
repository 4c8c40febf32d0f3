//! The plugins of one engine, and their loading.

use std::env::consts::DLL_PREFIX;
use std::path::Path;
use std::sync::Arc;

use noisyn_core::{Domain, Entry, Error, Generator, Library, Op, Operator, Result, Sampler, Setup, Type};
use noisyn_core::{bail, suggestion};

use crate::abi::EntryPoint;
use crate::{Component, Plugin, Role, bridge};

/// The plugins that an engine may use. A later one overrides the names of an earlier one.
#[derive(Clone, Default)]
pub struct Registry(Vec<Plugin>);

impl Registry {
    /// Adds components that the host implements itself.
    pub fn add(&mut self, plugin: Plugin) {
        self.0.push(plugin);
    }

    /// Adds a statically linked plugin, through the entry point that [`export_plugin`](crate::export_plugin) made.
    pub fn link(&mut self, entry: EntryPoint) -> Result<()> {
        self.add(bridge::import(entry)?);
        Ok(())
    }

    /// Adds the plugin in a shared library. That runs its code, so it must be trusted. It is never unloaded.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let shown = path.display();
        // The absolute path keeps the system from searching its own folders for a bare name.
        let file =
            path.canonicalize().map_err(|error| Error::new(format!("cannot open the plugin {shown}: {error}")))?;
        // SAFETY: the host vouches for the library by naming it.
        let library = match unsafe { open(&file) } {
            Ok(library) => Box::leak(Box::new(library)),
            Err(error) => bail!("the plugin {shown} is no shared library that this machine can load: {error}"),
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let stem = name.strip_prefix(DLL_PREFIX).unwrap_or(&name).split('.').next().unwrap_or_default();
        let own = format!("{}_plugin", stem.replace('-', "_"));
        // SAFETY: the ABI gives these symbols this type, and the library is never unloaded.
        let find = |symbol: &str| unsafe { library.get::<EntryPoint>(symbol.as_bytes()) };
        let Ok(entry) = find(&own).or_else(|_| find("noisyn_plugin")) else {
            bail!("{shown} is not a noisyn plugin: it exports neither `noisyn_plugin` nor `{own}`");
        };
        self.link(*entry).map_err(|error| Error::new(format!("cannot start the plugin {shown}: {error}")))
    }

    /// The plugins, in the order in which they were added.
    pub fn plugins(&self) -> &[Plugin] {
        &self.0
    }

    /// The components of all plugins.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &Component> {
        self.0.iter().flat_map(|plugin| &plugin.components)
    }

    /// The operator that a name, symbol or SMT-LIB name stands for at these types.
    pub fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Op>> {
        Ok(Library::resolve(self, name, indices, operands)?.map(Op::from))
    }

    /// Makes the generator of this name.
    pub fn generator(&self, name: &str, setup: Setup) -> Result<Box<dyn Generator>> {
        self.make("generator", name, |role| if let Role::Generator(make) = role { Some(make(setup)) } else { None })
    }

    /// Makes the sampler of this name.
    pub fn sampler(&self, name: &str, setup: Setup) -> Result<Box<dyn Sampler>> {
        self.make("sampler", name, |role| if let Role::Sampler(make) = role { Some(make(setup)) } else { None })
    }

    /// Makes the domain of this name.
    pub fn domain(&self, name: &str, setup: Setup) -> Result<Box<dyn Domain>> {
        self.make("domain", name, |role| if let Role::Domain(make) = role { Some(make(setup)) } else { None })
    }

    fn make<T>(&self, kind: &str, name: &str, make: impl FnOnce(&Role) -> Option<Result<T>>) -> Result<T> {
        let of_kind = || self.components().filter(|component| component.role.kind() == kind);
        match of_kind().rfind(|component| component.name == name).and_then(|component| make(&component.role)) {
            Some(made) => made.map_err(|error| Error::new(format!("the {kind} `{name}`: {error}"))),
            None => bail!("unknown {kind} `{name}`; {}", suggestion(name, of_kind().map(|c| c.name.as_str()))),
        }
    }

    fn libraries(&self) -> impl DoubleEndedIterator<Item = &Arc<dyn Library>> {
        self.components().filter_map(|c| if let Role::Library(library) = &c.role { Some(library) } else { None })
    }
}

impl Library for Registry {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        self.libraries().rev().find_map(|library| library.resolve(name, indices, operands).transpose()).transpose()
    }

    fn catalogue(&self) -> Vec<Entry> {
        self.libraries().flat_map(|library| library.catalogue()).collect()
    }

    fn helpers(&self, target: &str) -> Result<String> {
        self.libraries().rev().map(|library| Ok(library.helpers(target)? + "\n\n")).collect()
    }
}

/// Opens a library with every symbol bound, since one that is found missing later ends the process.
unsafe fn open(file: &Path) -> Result<libloading::Library, libloading::Error> {
    #[cfg(unix)]
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the caller vouches for the library.
    #[cfg(unix)]
    return unsafe { Library::open(Some(file), RTLD_NOW | RTLD_LOCAL) }.map(Into::into);
    // SAFETY: as above.
    #[cfg(not(unix))]
    return unsafe { libloading::Library::new(file) };
}
