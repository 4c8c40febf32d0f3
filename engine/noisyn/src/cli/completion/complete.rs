use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::Opening;
use crate::cli::{print, tell};
use crate::completion::{Completer, Completion, LONGEST_INPUT, Project, decode, offset_of};
use crate::{Error, Result, Search};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    model: Opening,
    /// The cursor stands before this character; lines and columns count from 1
    #[arg(value_name = "FILE:LINE:COLUMN", value_parser = place, required_unless_present = "stdin")]
    place: Option<(PathBuf, usize, usize)>,
    /// Answer each line {"path", "text"} with a line {"candidates"}; "text" is left of the cursor, "after" right of it
    #[arg(long, conflicts_with = "place")]
    stdin: bool,
    /// Also draw on the source files under this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Show the programs, contexts and counts behind the first suggestion
    #[arg(long)]
    explain: bool,
    /// The most suggestions
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Deserialize)]
struct Request {
    #[serde(default)]
    path: PathBuf,
    text: String,
    #[serde(default)]
    after: String,
}

fn place(text: &str) -> Result<(PathBuf, usize, usize), &'static str> {
    let parse = || {
        let (rest, column) = text.rsplit_once(':')?;
        let (path, line) = rest.rsplit_once(':')?;
        Some((path.into(), line.parse().ok()?, column.parse().ok()?))
    };
    parse().ok_or("write a file, a line and a column, as in src/app.js:12:9")
}

/// The text of what `read` takes from an input, unless that is nothing.
fn read_bounded<R: Read>(
    input: R,
    read: impl FnOnce(&mut std::io::Take<R>, &mut Vec<u8>) -> std::io::Result<usize>,
) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    if read(&mut input.take(LONGEST_INPUT + 1), &mut bytes)? as u64 > LONGEST_INPUT {
        return Err(Error::data(format!("a file or a request may have at most {} MiB", LONGEST_INPUT >> 20)));
    }
    Ok((!bytes.is_empty()).then(|| decode(&bytes)))
}

pub(super) fn run(arguments: Arguments) -> Result<()> {
    let model = if arguments.stdin { arguments.model.open_for_session()? } else { arguments.model.open()? };
    let project = arguments.project.map(|root| Project::open(&model, root, &Search::default().start())).transpose()?;
    let mut completer = Completer::new(&model);
    completer.set_project(project.map(Arc::new));
    let mut ask = |path: &Path, before: &str, after: &str| -> Result<Completion> {
        let mut completion = match arguments.explain {
            true => completer.explain(path, before, after)?,
            false => completer.complete(path, before, after)?,
        };
        completion.candidates.truncate(arguments.top);
        Ok(completion)
    };
    let as_json = |completion: &Completion| serde_json::to_string(completion).map_err(Error::data);

    let Some((path, line, column)) = arguments.place else {
        let mut input = std::io::stdin().lock();
        while let Some(line) = read_bounded(&mut input, |input, line| input.read_until(b'\n', line))? {
            if !line.trim().is_empty() {
                let request = serde_json::from_str(&line).map_err(Error::data);
                let reply = request.and_then(|Request { path, text, after }| as_json(&ask(&path, &text, &after)?));
                // One bad line must not end a session, nor put later answers out of step.
                print(
                    reply.unwrap_or_else(|error| json!({ "candidates": [], "error": error.to_string() }).to_string())
                        + "\n",
                )?;
            }
        }
        return Ok(());
    };
    let file = std::fs::File::open(&path).map_err(Error::from);
    let text = file.and_then(|file| read_bounded(file, Read::read_to_end)).map_err(|error| error.in_file(&path))?;
    let text = text.unwrap_or_default();
    let (before, after) =
        text.split_at(offset_of(&text, line, column).map_err(|error| Error::usage(error).in_file(&path))?);
    let completion = ask(&path, before, after)?;
    if arguments.json {
        return print(as_json(&completion)? + "\n");
    } else if completion.candidates.is_empty() {
        tell("no suggestions here");
    }
    let lines =
        completion.candidates.iter().map(|found| format!("{:5.1}%  {}\n", 100.0 * found.probability, found.text));
    print(lines.chain(completion.explanation.iter().map(|explanation| format!("\n{explanation}"))).collect::<String>())
}
