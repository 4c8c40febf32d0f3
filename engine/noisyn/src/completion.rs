//! Code completion: train a [`Model`] on a folder, ask it through a [`Completer`], score it, serve it to editors.
//!
//! ```
//! use noisyn::completion::{Completer, Language, Train};
//!
//! # let folder = tempfile::tempdir()?;
//! # for n in 0..20 {
//! #     std::fs::write(folder.path().join(format!("d{n}.js")), format!("f({n}); door.open(); door.close();"))?;
//! #     std::fs::write(folder.path().join(format!("p{n}.js")), format!("f({n}); pump.start(); pump.stop();"))?;
//! # }
//! let model = noisyn::Engine::new().train(&folder, &Language::bundled("javascript")?, &Train::default())?;
//! let completion = Completer::new(&model).complete("new.js", "pump.start(); pump.", "")?;
//! assert_eq!(completion.candidates[0].text, "stop");
//! # Ok::<(), noisyn::Error>(())
//! ```
//!
//! To train on several machines, make a [`Plan`] once with [`Engine::recipe`] and [`Plan::learn`], [count](Plan::count)
//! a [shard](Corpus::shard) on each, [merge](Counts::merge) the counts and [finish](Plan::finish).

use std::path::Path;

use noisyn_core::Host;
pub use noisyn_tcond::*;

use crate::{Engine, Error, ErrorKind, Item, Result, Search, Spec};

/// The options of [`Engine::train`].
#[derive(Clone, Default)]
pub struct Train {
    /// A spec whose domain is `tcond`; by default the bundled one of that name.
    pub spec: Option<Spec>,
    /// Programs to use for members in place of learned ones.
    pub programs: Vec<Program>,
    /// Limits, the seed, cancelling and progress.
    pub search: Search,
}

/// The bundled languages, with the endings of their files.
pub(crate) fn languages() -> Result<Vec<Item>> {
    let item = |name: &str| {
        Ok(Item { name: name.into(), summary: format!(".{}", Language::bundled(name)?.extensions().join(" .")) })
    };
    Language::names().map(item).collect()
}

impl Engine {
    /// Learns a completion model from the source files under a folder.
    pub fn train(&self, folder: impl AsRef<Path>, language: &Language, options: &Train) -> Result<Model> {
        Ok(self.train_reporting(folder.as_ref(), language, options)?.0)
    }

    /// As [`train`](Self::train), with the files that were found.
    pub(crate) fn train_reporting(
        &self,
        folder: &Path,
        language: &Language,
        options: &Train,
    ) -> Result<(Model, Corpus)> {
        let unlimited = options.search.start();
        let threads = Some(unlimited.threads().min(threads_within(unlimited.limits().memory)));
        let search = Search { threads, ..options.search.clone() };
        let (control, recipe) = (search.naming(&search.start(), vec!["cursor".into()]), self.recipe(options)?);
        let corpus = Corpus::scan(folder, language, &control.share(0.25))?;
        let model = train(&corpus, language, &recipe, self.registry(), &control).map_err(|error| {
            Error::new(
                if options.search.cancel.is_cancelled() { ErrorKind::Cancelled } else { ErrorKind::Engine },
                error,
            )
        })?;
        Ok((model, corpus))
    }

    /// What these options say about training.
    pub fn recipe(&self, options: &Train) -> Result<Recipe> {
        let spec = options.spec.clone().map_or_else(|| self.spec("tcond"), Ok)?;
        let mut recipe = Recipe::new(&spec, self.registry()).map_err(|error| Error::new(ErrorKind::Spec, error))?;
        (recipe.programs, recipe.seed) = (options.programs.clone(), options.search.seed);
        Ok(recipe)
    }
}
