use std::path::PathBuf;

use super::options::{Limits, Plugins};
use super::{Exit, print, tell};
use crate::{Result, Solution, Sygus, read_text};

/// The wrong examples that are named.
const MOST_NAMED: usize = 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A SyGuS file, of version 1 or 2
    file: PathBuf,
    /// Allow that some of the examples are wrong
    #[arg(long)]
    noisy: bool,
    /// The generator, such as enumerate, genetic or z3
    #[arg(long, value_name = "G")]
    generator: Option<String>,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(Arguments { file, noisy, generator, plugins, limits }: Arguments) -> Result<Exit> {
    let (engine, source, (search, display)) = (plugins.engine()?, read_text(&file)?, limits.search()?);
    let solution = engine.sygus(&file.to_string_lossy(), &source, &Sygus { noisy, generator, search })?;
    drop(display);
    print(&solution)?;
    match &solution {
        Solution::Fail(why) => tell(why),
        Solution::Found { is_reference: true, .. } => {
            tell("nothing else was found and proved within the limits, so this is the file's reference function");
        }
        Solution::Found { outliers, .. } if !outliers.is_empty() => {
            let named: Vec<_> = outliers.iter().take(MOST_NAMED).map(|row| (row + 1).to_string()).collect();
            let more = if outliers.len() > MOST_NAMED {
                format!(" and {} more", outliers.len() - MOST_NAMED)
            } else {
                String::new()
            };
            tell(format_args!("wrong examples, counted from 1: {}{more}", named.join(", ")));
        }
        _ => {}
    }
    Ok(Exit::rejected_if(matches!(solution, Solution::Fail(_))))
}
