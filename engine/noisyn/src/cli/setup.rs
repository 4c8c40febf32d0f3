use super::{Exit, print};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum What {
    /// Install a pinned Z3 for this user, from its makers' Python package
    Z3,
}

pub(super) fn run(What::Z3: What) -> Result<Exit> {
    let library = crate::install_z3()?;
    print(format_args!("Z3 {} is installed: {}\n", noisyn_z3::VERSION, library.display())).map(|()| Exit::Success)
}
