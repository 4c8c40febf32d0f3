use std::path::PathBuf;

use crate::cli::options::{Limits, Plugins};
use crate::cli::print;
use crate::completion::{Language, Program, Train};
use crate::{Error, Result, read_text};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A project, or a folder with a project in each subfolder
    dir: PathBuf,
    /// A name from `noisyn list languages`, or the path of a tree-sitter grammar; that runs its code
    #[arg(long, short, value_name = "L")]
    language: PathBuf,
    /// Where to write the model
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// The instructions, the cost and the search: a bundled spec or a YAML file
    #[arg(long, value_name = "NAME|FILE", default_value = "tcond")]
    spec: PathBuf,
    /// Use this program for members and learn none, as in "Left WriteValue"; may be repeated
    #[arg(long = "program", value_name = "TCOND")]
    programs: Vec<Program>,
    /// A YAML file whose keys replace those of the language's profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// A file with a tree-sitter query; complete what it captures as @target
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// The endings of the language's files [default: the profile's]
    #[arg(long = "extension", value_name = "EXT", value_delimiter = ',')]
    extensions: Vec<String>,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { dir, language, output, spec, programs, profile, targets, extensions, plugins, limits } = arguments;
    let (engine, mut language) = (plugins.engine()?, Language::open(language)?);
    if let Some(path) = &profile {
        language = language.with_profile(&read_text(path)?).map_err(|error| Error::data(error).in_file(path))?;
    }
    if let Some(path) = &targets {
        language = language.with_targets(&read_text(path)?).map_err(|error| Error::data(error).in_file(path))?;
    }
    if !extensions.is_empty() {
        language = language.with_extensions(&extensions)?;
    }
    // Training takes a while, so a path that will not do is refused first.
    let is_input = [Some(&spec), profile.as_ref(), targets.as_ref()]
        .into_iter()
        .flatten()
        .any(|input| noisyn_table::same_file(input, &output));
    if is_input || output.is_dir() || (output.exists() && language.owns(&output)) {
        return Err(Error::usage("the model would replace an input; choose another path").in_file(&output));
    }
    noisyn_table::AtomicFile::create(&output).map_err(|error| Error::from(error).in_file(&output))?;

    let (search, display) = limits.search()?;
    let options = Train { spec: Some(engine.spec(spec)?), programs, search };
    let (model, corpus) = engine.train_reporting(&dir, &language, &options)?;
    drop(display);
    model.save(&output)?;

    let mut lines = vec![format!("Found {corpus}.")];
    if model.files() < corpus.len() {
        lines.push(format!("The time ran out after counting {} of them.", model.files()));
    }
    if model.broken_files() > 0 {
        lines.push(format!("Syntax errors in {}; what parsed was used.", model.broken_files()));
    }
    for (target, programs) in model.plan().programs() {
        lines.push(format!("\nPrograms for {target} completion:"));
        lines.extend(programs.iter().map(|program| format!("  {program}")));
    }
    lines.push(format!("\nWrote {}, {:.1} MB.\n", output.display(), model.as_bytes().len() as f64 / 1e6));
    print(lines.join("\n"))
}
