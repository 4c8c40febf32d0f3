use std::path::PathBuf;

use super::options::Plugins;
use super::{Exit, print};
use crate::{Result, read_text};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A bundled spec, a YAML file, or a SyGuS file that ends in .sl or .sy
    #[arg(required_unless_present = "schema")]
    spec: Option<PathBuf>,
    /// Print the JSON Schema of specs, for editors
    #[arg(long, conflicts_with = "spec")]
    schema: bool,
    #[command(flatten)]
    plugins: Plugins,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Some(path) = arguments.spec else { return print(noisyn_spec::schema()).map(|()| Exit::Success) };
    let (engine, name) = (arguments.plugins.engine()?, path.to_string_lossy());
    let outline = match path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("sl") || ending.eq_ignore_ascii_case("sy"))
    {
        true => engine.check_sygus(&name, &read_text(&path)?)?,
        false => engine.check(&engine.spec(&path)?)?,
    };
    print(format_args!("{name} is valid: {outline}")).map(|()| Exit::Success)
}
