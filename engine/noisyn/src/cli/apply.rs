use std::path::PathBuf;

use super::options::{Plugins, Reading, cancel_on_interrupt, threads};
use super::{Exit, tell};
use crate::{Apply, Output, Result, Search, check_outputs};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A program that `learn -o` saved
    program: PathBuf,
    /// A CSV, TSV, JSON, JSON Lines or xlsx file, or - for standard input
    data: PathBuf,
    /// Write to this .csv, .tsv or .xlsx file [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the prediction in the target column where that is blank
    #[arg(long)]
    fill: bool,
    /// Put the prediction in the target column where that breaks the program
    #[arg(long)]
    correct: bool,
    /// Exit with 1 if a row breaks the program or has no prediction
    #[arg(long)]
    strict: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<usize>,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { program, data, output, fill, correct, strict, threads, plugins, reading } = arguments;
    check_outputs(&[&program], output.as_deref())?;
    let program = plugins.engine()?.load(program)?;
    let (read, conventions) = reading.options();
    // Only a file has a draft to clear away on Ctrl-C.
    let cancel = if output.is_some() { cancel_on_interrupt()? } else { Default::default() };
    let options = Apply { fill, correct, read, conventions, search: Search { threads, cancel, ..Search::default() } };
    let mut stdout = std::io::stdout();
    let applied = program.apply(data, output.as_deref().map_or(Output::Stream(&mut stdout), Output::File), &options)?;

    if !program.is_explained() {
        tell("This program did not explain the data that it was learned from, so its predictions are guesses.");
    }
    applied.notes.iter().for_each(tell);
    applied.findings.iter().for_each(|finding| tell(format_args!("{}: {}", finding.place, finding.message)));
    let is_clean = applied.broken + applied.unhandled == 0;
    if !is_clean {
        let (rows, broken, unhandled) = (applied.rows, applied.broken, applied.unhandled);
        tell(format_args!("Rows: {rows}. Breaking the program: {broken}. With no prediction: {unhandled}."));
    }
    Ok(Exit::rejected_if(strict && !is_clean))
}
