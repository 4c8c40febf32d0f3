use std::path::PathBuf;

use super::options::{Limits, Plugins};
use super::{Exit, print};
use crate::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A YAML file that names a domain
    spec: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let engine = arguments.plugins.engine()?;
    let (spec, (search, display)) = (engine.spec(arguments.spec)?, arguments.limits.search()?);
    let solution = engine.solve_domain(&spec, &search)?;
    drop(display);
    let proof = if solution.optimal { "Proved optimal." } else { "The best found, not proved optimal." };
    let text = match arguments.json {
        true => format!("{:#}\n", serde_json::json!(solution)),
        false => format!("{}\nRisk {:.4}, cost {:.4}. {proof}\n", solution.program, solution.risk, solution.cost),
    };
    print(text).map(|()| Exit::Success)
}
