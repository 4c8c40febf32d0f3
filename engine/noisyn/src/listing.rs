//! What an engine offers, by name.

use noisyn_plugin::Role;

use crate::engine::BUNDLED_SPECS;
use crate::{Engine, Result};

/// Things of one kind that an engine offers.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Section {
    /// The kind, such as `specs` or `operators`.
    pub title: &'static str,
    /// The things.
    pub items: Vec<Item>,
}

/// One thing that an engine offers.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Item {
    /// The name by which it is chosen.
    pub name: String,
    /// One line on what it is.
    pub summary: String,
}

impl Engine {
    /// The specs, plugins, operators and languages that this engine has.
    pub fn list(&self) -> Result<Vec<Section>> {
        let item = |name: &str, summary: &str| Item { name: name.to_owned(), summary: summary.trim().to_owned() };
        let spec = |(name, _): &(&str, &str)| Ok(item(name, self.spec(name)?.description().unwrap_or_default()));
        let (mut plugins, mut operators) = (Vec::new(), Vec::new());
        for component in self.registry().components() {
            plugins.push(item(&component.name, &format!("{}: {}", component.role.kind(), component.summary)));
            if let Role::Library(library) = &component.role {
                let entries = library.catalogue().into_iter();
                operators.extend(entries.map(|op| item(&op.name, &format!("{}  {}", op.signature, op.summary))));
            }
        }
        Ok(vec![
            Section { title: "specs", items: BUNDLED_SPECS.iter().map(spec).collect::<Result<_>>()? },
            Section { title: "plugins", items: plugins },
            Section { title: "operators", items: operators },
            #[cfg(feature = "completion")]
            Section { title: "languages", items: crate::completion::languages()? },
        ])
    }
}
