//! Options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use signal_hook::consts::SIGINT;

use super::INTERRUPTED;
use super::progress::Display;
pub(super) use crate::settings::{lambda, seconds, threads};
use crate::settings::{separator, size};
use crate::{Cancel, Conventions, DateOrder, Engine, ReadOptions, Result, Search};

#[derive(Args)]
pub(super) struct Plugins {
    /// Load a plugin from a shared library; this runs its code
    #[arg(long = "plugin", value_name = "LIB")]
    plugins: Vec<PathBuf>,
}

impl Plugins {
    pub fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::new();
        self.plugins.iter().try_for_each(|path| engine.load_plugin(path))?;
        Ok(engine)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct Limits {
    /// Return the best result so far after this long [default for learn: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The memory that the search may hold, such as 500M [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<usize>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<usize>,
    /// The source of all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

impl Limits {
    /// A search that Ctrl-C ends. Its progress shows on standard error until the display is dropped.
    pub fn search(&self) -> Result<(Search, Display)> {
        let Self { timeout, memory, threads, seed, quiet } = *self;
        let (display, progress) = Display::start(quiet);
        Ok((Search { timeout, memory, threads, seed, cancel: cancel_on_interrupt()?, progress }, display))
    }
}

/// A switch that the first Ctrl-C throws. The second ends the process.
pub(super) fn cancel_on_interrupt() -> Result<Cancel> {
    let cancel = Cancel::default();
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), cancel.flag())?;
    signal_hook::flag::register(SIGINT, cancel.flag())?;
    Ok(cancel)
}

#[derive(Args)]
#[command(next_help_heading = "Reading the table")]
pub(super) struct Reading {
    /// The sheet of a workbook [default: the first with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The line or row that holds the column names, or 0 if none does
    #[arg(long, value_name = "N")]
    header: Option<u64>,
    /// The character between cells, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Read 1,234 as a fraction where the table does not settle it
    #[arg(long)]
    decimal_comma: bool,
    /// Read 01/02/2024 as dmy or mdy where its column does not settle it
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
}

impl Reading {
    pub fn options(self) -> (ReadOptions, Conventions) {
        let Self { sheet, header, separator, encoding, decimal_comma, dates } = self;
        (
            ReadOptions { separator, encoding, sheet, header },
            Conventions { decimal_comma: decimal_comma.then_some(true), dates },
        )
    }
}
