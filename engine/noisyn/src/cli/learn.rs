use std::path::PathBuf;

use super::options::{Limits, Plugins, Reading, lambda};
use super::{Exit, print, tell};
use crate::{Lambda, Learn, Result, check_outputs, write_file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A CSV, TSV, JSON, JSON Lines or xlsx file, or - for standard input
    data: PathBuf,
    /// A bundled spec or a YAML file [default: chosen by the columns' types]
    #[arg(long, value_name = "NAME|FILE")]
    spec: Option<PathBuf>,
    /// The column to explain; rows where it is blank are filled [default: the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The columns that the program may read [default: all others]
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// The generator, such as enumerate, genetic or z3
    #[arg(long, value_name = "G")]
    generator: Option<String>,
    /// The sampler, such as hard, representative or full
    #[arg(long, value_name = "S")]
    sampler: Option<String>,
    /// How much size counts against errors: a number, auto, or cv to cross-validate
    #[arg(long, value_name = "L", value_parser = lambda)]
    lambda: Option<Lambda>,
    /// The most rows that may be wrong
    #[arg(long, value_name = "K")]
    max_errors: Option<usize>,
    /// List up to N programs that fit equally well, and where they differ
    #[arg(long, value_name = "N")]
    programs: Option<usize>,
    /// Save the program
    #[arg(long, short, value_name = "PROGRAM")]
    output: Option<PathBuf>,
    /// Also write the report as a web page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 unless a rule is found and every row keeps it
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { data, spec, target, inputs, generator, sampler, lambda, max_errors, programs, .. } = arguments;
    let sources: Vec<_> = [&data].into_iter().chain(&spec).map(PathBuf::as_path).collect();
    check_outputs(&sources, arguments.output.iter().chain(&arguments.report).map(PathBuf::as_path))?;
    let engine = arguments.plugins.engine()?;
    let spec = spec.map(|spec| engine.spec(spec)).transpose()?;
    let ((read, conventions), (search, display)) = (arguments.reading.options(), arguments.limits.search()?);
    let options = Learn {
        spec,
        target,
        inputs,
        generator,
        sampler,
        lambda,
        max_errors,
        loss: None,
        programs,
        read,
        conventions,
        search,
    };
    let report = engine.learn_file(data, &options)?;
    drop(display);

    // The report is printed even if a file cannot be written, and the files are written even if no one reads it.
    let saved = match (&arguments.output, &report.program) {
        (Some(path), Some(program)) => program.save(path),
        (Some(path), None) => {
            tell(format_args!("{} was not written: there is no program", path.display()));
            Ok(())
        }
        (None, _) => Ok(()),
    };
    let paged = arguments.report.iter().try_for_each(|path| write_file(path, report.to_html()));
    let printed = if arguments.json { print(report.to_json()) } else { print(&report) };
    saved.and(paged)?;
    if arguments.strict && !report.is_clean() { Ok(Exit::Rejected) } else { printed.map(|()| Exit::Success) }
}
