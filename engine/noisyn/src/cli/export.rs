use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::Plugins;
use super::{Exit, print, tell};
use crate::{Export, Result, Target, check_outputs, write_file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A program that `learn -o` saved
    program: PathBuf,
    /// The language to write it in
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, value_parser = targets())]
    to: Target,
    /// The name of the function [default: predict], or in SQL of the new column [default: predicted]
    #[arg(long)]
    name: Option<String>,
    /// The table that SQL reads
    #[arg(long, default_value = "data")]
    table: String,
    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    plugins: Plugins,
}

fn targets() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(|name| name.parse::<Target>())
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { program, to, name, table, output, plugins } = arguments;
    check_outputs(&[&program], output.as_deref())?;
    let engine = plugins.engine()?;
    let program = engine.load(program)?;
    let code = engine.export(&program, &name.into_iter().fold(Export::to(to).table(table), Export::name))?;
    if !program.is_explained() {
        tell("This program did not explain the data that it was learned from, so its predictions are guesses.");
    }
    match output {
        Some(path) => write_file(&path, &code)?,
        None => print(code)?,
    }
    Ok(Exit::Success)
}
