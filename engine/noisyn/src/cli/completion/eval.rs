use std::path::PathBuf;

use super::Opening;
use crate::Result;
use crate::cli::options::Limits;
use crate::cli::print;
use crate::completion::{Corpus, Exam, evaluate};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    model: Opening,
    /// Source files that the model was not trained on
    dir: PathBuf,
    /// Let each file draw on the others of its project
    #[arg(long)]
    project: bool,
    /// The most places to ask about
    #[arg(long, value_name = "N", default_value_t = Exam::default().queries)]
    queries: usize,
    /// Ask only about members of this variable, such as `document`
    #[arg(long, value_name = "NAME")]
    receiver: Option<String>,
    /// Print the scores and every answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { model, dir, project: with_project, queries, receiver, json, limits } = arguments;
    let (model, (search, display)) = (model.open()?, limits.search()?);
    let (control, exam) = (search.start(), Exam { queries, with_project, receiver, seed: search.seed });
    let evaluation = evaluate(&model, &Corpus::scan(dir, model.language(), &control)?, &exam, &control)?;
    drop(display);
    if json { print(serde_json::to_string(&evaluation).map_err(crate::Error::data)? + "\n") } else { print(evaluation) }
}
