use std::path::PathBuf;

use super::{Exit, print};
use crate::{Engine, Result};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The plugin's shared library; this runs its code
    #[arg(value_name = "LIB")]
    library: PathBuf,
    /// The source of the random values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let audit = Engine::new().check_plugin(arguments.library, arguments.seed)?;
    print(&audit).map(|()| Exit::rejected_if(!audit.faults.is_empty()))
}
