use std::path::PathBuf;

use super::{Exit, print};
use crate::{Engine, Result};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The plugin's shared library; this runs its code
    #[arg(value_name = "LIB")]
    library: PathBuf,
    /// A spec that names one of its domains, which is tested with it
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// The source of the random values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let engine = Engine::new();
    let spec = arguments.spec.map(|spec| engine.spec(spec)).transpose()?;
    let audit = engine.check_plugin(arguments.library, spec.as_ref(), arguments.seed)?;
    print(&audit).map(|()| Exit::rejected_if(!audit.faults.is_empty()))
}
