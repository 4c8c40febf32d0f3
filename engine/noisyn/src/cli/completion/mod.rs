//! The commands of code completion.

mod complete;
mod eval;
mod train;

use std::io;
use std::path::PathBuf;

use super::Exit;
use crate::Result;
use crate::completion::{Language, Model, serve};

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant)]
pub(super) enum Command {
    /// Learn a code completion model from a folder of source files
    Train(train::Arguments),
    /// Rank the names that may stand at a place in a source file
    Complete(complete::Arguments),
    /// Score a completion model on a folder of source files
    Eval(eval::Arguments),
    /// Serve a completion model to an editor, on standard input and output
    Lsp {
        #[command(flatten)]
        model: Opening,
        /// The project's folder [default: the editor's workspace]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        /// Some editors pass this; it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Train(arguments) => train::run(arguments)?,
            Self::Complete(arguments) => complete::run(arguments)?,
            Self::Eval(arguments) => eval::run(arguments)?,
            Self::Lsp { model, project, .. } => {
                let model = model.open_for_session()?;
                let is_orderly = serve(&model, project, io::stdin().lock(), io::stdout().lock())?;
                return Ok(Exit::rejected_if(!is_orderly));
            }
        }
        Ok(Exit::Success)
    }
}

#[derive(clap::Args)]
pub(super) struct Opening {
    /// A file that `noisyn train` wrote
    model: PathBuf,
    /// The path of the model's grammar, if that is not bundled; this runs its code
    #[arg(long, value_name = "GRAMMAR")]
    language: Option<PathBuf>,
}

impl Opening {
    /// A session may last for days, and meanwhile the user may copy another model over the file.
    fn open_for_session(&self) -> Result<Model> {
        Ok(self.open()?.detached()?)
    }

    fn open(&self) -> Result<Model> {
        let grammar = self.language.as_ref().map(Language::open).transpose()?;
        Ok(Model::open_with(&self.model, grammar.as_ref())?)
    }
}
