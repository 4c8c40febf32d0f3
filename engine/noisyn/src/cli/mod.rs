//! The command line, as a function that a binary or a binding calls. It is the one part of the crate that prints.
//!
//! Each command is a file with its `Arguments` and a `run` that only parses, calls the API and prints.

mod apply;
mod ask;
mod check;
mod check_plugin;
#[cfg(feature = "completion")]
mod completion;
mod export;
mod learn;
mod list;
mod options;
mod progress;
#[cfg(feature = "z3")]
mod setup;
mod simplify;
mod solve;
mod sygus;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{ErrorKind, Result};

#[derive(Parser)]
#[command(name = "noisyn", bin_name = "noisyn", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant)]
enum Command {
    /// Learn the rule behind a column, flag the rows that break it and fill the blanks
    Learn(learn::Arguments),
    /// Write a table back with a saved program's predictions
    Apply(apply::Arguments),
    /// Learn by asking you, or a program, where the rival rules disagree
    Ask(ask::Arguments),
    /// Solve a SyGuS file
    Sygus(sygus::Arguments),
    /// Find a smaller expression that is proved equivalent
    Simplify(simplify::Arguments),
    /// Check a spec or a SyGuS file
    Check(check::Arguments),
    /// Install something that a feature needs
    #[cfg(feature = "z3")]
    #[command(subcommand)]
    Setup(setup::What),
    /// Print a saved program as code that stands alone
    Export(export::Arguments),
    #[cfg(feature = "completion")]
    #[command(flatten)]
    Completion(completion::Command),
    /// List the specs, plugins, operators and languages
    List(list::Arguments),
    /// Test a plugin: its ABI, its operators' laws and inverses, its generators and samplers
    CheckPlugin(check_plugin::Arguments),
    /// Run a spec whose data and cost come from a plugin's domain
    Solve(solve::Arguments),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// How a command that did its work ends.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    /// Under `--strict` or the like, the input did not pass.
    Rejected = 1,
}

/// The exit code of a command that could not do its work, as for a usage error.
const FAILURE: u8 = 2;
/// As a shell reports a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

impl Exit {
    fn rejected_if(condition: bool) -> Self {
        if condition { Self::Rejected } else { Self::Success }
    }
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Learn(arguments) => learn::run(arguments),
            Self::Apply(arguments) => apply::run(arguments),
            Self::Ask(arguments) => ask::run(arguments),
            Self::Sygus(arguments) => sygus::run(arguments),
            Self::Simplify(arguments) => simplify::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            #[cfg(feature = "z3")]
            Self::Setup(what) => setup::run(what),
            Self::Export(arguments) => export::run(arguments),
            #[cfg(feature = "completion")]
            Self::Completion(command) => command.run(),
            Self::List(arguments) => list::run(arguments),
            Self::CheckPlugin(arguments) => check_plugin::run(arguments),
            Self::Solve(arguments) => solve::run(arguments),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "noisyn", &mut script);
                print(String::from_utf8_lossy(&script)).map(|()| Exit::Success)
            }
        }
    }
}

/// Runs the command that these arguments give, the program's name first. Returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Cli::try_parse_from(arguments).map(|cli| cli.command.run()) {
        Ok(Ok(exit)) => exit as u8,
        Ok(Err(error)) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) => 0,
        Ok(Err(error)) => {
            tell(format_args!("error: {error}"));
            if error.kind() == ErrorKind::Cancelled { INTERRUPTED } else { FAILURE }
        }
        Err(usage) => {
            usage.print().ok();
            if usage.use_stderr() { FAILURE } else { 0 }
        }
    }
}

/// Writes a result to standard output. Unlike `print!`, it does not panic on a closed pipe.
fn print(result: impl Display) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write!(out, "{result}")?;
    Ok(out.flush()?)
}

/// Writes a line to standard error, if anyone listens.
fn tell(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}
