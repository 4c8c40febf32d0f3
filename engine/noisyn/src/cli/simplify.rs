use std::io::{self, Read};
use std::path::PathBuf;

use super::options::{Limits, Plugins};
use super::{Exit, print};
use crate::{Evidence, Result, Simplify, Type, check_outputs};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An expression such as "(x ^ y) + 2 * (x & y)", or - for standard input
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// The type of the variables, such as u32 or i8 [default: u64]
    #[arg(long = "type", value_name = "TYPE")]
    ty: Option<Type>,
    /// The grammar of the result [default: bitsyn]
    #[arg(long, value_name = "NAME|FILE")]
    spec: Option<PathBuf>,
    /// The generator, such as enumerate, genetic or z3
    #[arg(long, value_name = "G")]
    generator: Option<String>,
    /// Save the result as a program
    #[arg(long, short, value_name = "PROGRAM")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { expression, ty, spec, generator, output, json, plugins, limits } = arguments;
    check_outputs(&Vec::from_iter(spec.as_deref()), output.as_deref())?;
    let input = || io::read_to_string(io::stdin().take(noisyn_spec::limits::SPEC_BYTES as u64 + 1));
    let expression = if expression == "-" { input()? } else { expression };
    let engine = plugins.engine()?;
    let (spec, (search, display)) = (spec.map(|spec| engine.spec(spec)).transpose()?, limits.search()?);
    let result = engine.simplify(&expression, &Simplify { ty, spec, generator, search })?;
    drop(display);
    let summary = serde_json::json!({
        "program": result.program.to_string(),
        "size": result.program.term().size(),
        "original_size": result.original_size,
        "status": if result.evidence == Evidence::Proved { "proved" } else { "tested" },
    });
    let saved = output.map_or(Ok(()), |path| result.program.save(path));
    let printed = if json { print(format_args!("{summary:#}\n")) } else { print(&result) };
    saved.and(printed).map(|()| Exit::Success)
}
