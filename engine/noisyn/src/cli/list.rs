use noisyn_core::suggestion;

use super::options::Plugins;
use super::{Exit, print};
use crate::{Error, Result, Section};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only specs, plugins, operators or languages; or a bundled spec's name, to print its YAML
    what: Option<String>,
    #[command(flatten)]
    plugins: Plugins,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let engine = arguments.plugins.engine()?;
    let sections = engine.list()?;
    let specs = || sections[0].items.iter().map(|spec| spec.name.as_str());
    let text = match arguments.what.as_deref() {
        None => sections.iter().map(show).collect::<Vec<_>>().join("\n"),
        Some(name) if specs().any(|spec| spec == name) => engine.spec(name)?.source().to_owned(),
        Some(title) => sections.iter().find(|section| section.title == title).map(show).ok_or_else(|| {
            let advice = suggestion(title, sections.iter().map(|section| section.title).chain(specs()));
            Error::usage(format!("there is no list or spec `{title}`; {advice}"))
        })?,
    };
    print(text).map(|()| Exit::Success)
}

fn show(section: &Section) -> String {
    let width = section.items.iter().map(|item| item.name.len()).max().unwrap_or(0);
    let lines = section
        .items
        .iter()
        .map(|item| format!("  {:width$}  {}", item.name, item.summary).trim_end().to_owned() + "\n");
    format!("{}:\n{}", section.title, lines.collect::<String>())
}
