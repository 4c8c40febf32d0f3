//! The library, on small corpora that the tests write.

#![allow(missing_docs)]

mod completing;
mod languages;
mod training;

use std::path::Path;

use noisyn_plugin::{Control, Registry};
use noisyn_spec::Spec;
use noisyn_tcond::*;
use tempfile::TempDir;

fn registry() -> Registry {
    let mut registry = Registry::default();
    for entry in [noisyn_tcond_plugin, noisyn_genetic::noisyn_genetic_plugin, noisyn_samplers::noisyn_samplers_plugin] {
        registry.link(entry).unwrap();
    }
    registry
}

fn spec_text(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../dsl-specs/{name}.yaml"))).unwrap()
}

/// A bundled spec's recipe, with a search that is short enough for a test.
fn recipe(name: &str) -> Recipe {
    let shorten = |line| {
        if str::starts_with(line, "generator:") {
            "generator: { name: genetic, evaluations: 900, population: 24 }"
        } else {
            line
        }
    };
    let text = spec_text(name).lines().map(shorten).collect::<Vec<_>>().join("\n");
    Recipe::new(&Spec::parse(name, &text).unwrap(), &registry()).unwrap()
}

fn folder<N: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, T)>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn javascript() -> Language {
    Language::bundled("javascript").unwrap()
}

fn scan(folder: &TempDir, language: &Language) -> Corpus {
    Corpus::scan(folder, language, &Control::default()).unwrap()
}

fn trained(folder: &TempDir, language: &Language, recipe: &Recipe) -> Model {
    train(&scan(folder, language), language, recipe, &registry(), &Control::default()).unwrap()
}

/// Twenty files that open and close a door and twenty that start and stop a pump. In `template`, `N` stands for the
/// file's number, and `FIRST` and `SECOND` for the two calls.
fn doors_and_pumps(extension: &str, template: &str) -> TempDir {
    folder((0..40).map(|n| {
        let [first, second] = [["door.open()", "door.close()"], ["pump.start()", "pump.stop()"]][n % 2];
        (
            format!("{n}.{extension}"),
            template.replace("FIRST", first).replace("SECOND", second).replace('N', &n.to_string()),
        )
    }))
}

/// The suggestions at the `‸` of a text.
fn suggest(completer: &mut Completer, text: &str) -> Vec<String> {
    let (before, after) = text.split_once('‸').unwrap();
    completer.complete("new", before, after).unwrap().candidates.into_iter().map(|found| found.text).collect()
}
