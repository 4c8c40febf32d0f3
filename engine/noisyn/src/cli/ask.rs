use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::options::{Limits, Plugins, Reading, lambda, seconds};
use super::{Exit, print, tell};
use crate::ask::Lines;
use crate::{Ask, Error, Field, Lambda, Learn, Oracle, OracleCommand, Question, Reader, Reply, Result, Search, Type};
use crate::{Value, check_outputs};

/// A program tires less than a person, and more answers catch rarer mistakes.
const ORACLE_CONFIRMATIONS: usize = 200;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A table whose blank rows are the questions [default: inputs are made up]
    data: Option<PathBuf>,
    /// A bundled spec or a YAML file [default: bitsyn, or chosen by the table's types]
    #[arg(long, value_name = "NAME|FILE")]
    spec: Option<PathBuf>,
    /// A command that answers each line of inputs with a line [default: you are asked]
    #[arg(long, value_name = "COMMAND")]
    oracle: Option<String>,
    /// The time that the oracle may take for one answer
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10", requires = "oracle")]
    oracle_timeout: Duration,
    /// The most answers that may be wrong [default: the spec's, or 0; on a table, no bound]
    #[arg(long, value_name = "K")]
    max_errors: Option<usize>,
    /// Where answers are saved; a run goes on from those that are there [default: a new answers.jsonl]
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// The name of the output, or the table's column to explain
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// The names of the inputs, if the spec leaves them open [default: x, or the table's other columns]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// The type of the inputs and the output, if the spec leaves it open [default: u32]
    #[arg(long = "type", value_name = "TYPE", conflicts_with = "data")]
    ty: Option<Type>,
    /// The further answers that a program must predict [default: 12, or 200 from an oracle]
    #[arg(long, value_name = "N", conflicts_with = "data")]
    confirmations: Option<usize>,
    /// The most questions to put
    #[arg(long, value_name = "N", default_value_t = Ask::default().max_questions)]
    max_questions: usize,
    /// The generator, such as enumerate, genetic or z3
    #[arg(long, value_name = "G")]
    generator: Option<String>,
    /// How much size counts against errors: a number, or auto
    #[arg(long, value_name = "L", value_parser = lambda)]
    lambda: Option<Lambda>,
    /// Save the program
    #[arg(long, short, value_name = "PROGRAM")]
    output: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { data, spec, oracle, target, inputs, generator, lambda, max_errors, ty, max_questions, .. } =
        arguments;
    if oracle.is_none() && data.as_ref().is_some_and(|data| data.as_os_str() == "-") {
        return Err(Error::usage(
            "standard input cannot hold both the table and your answers; give the table as a file",
        ));
    }
    let answers = arguments.answers.unwrap_or_else(new_file);
    let sources: Vec<_> = data.iter().chain(&spec).map(PathBuf::as_path).collect();
    check_outputs(&sources, arguments.output.iter().chain([&answers]).map(PathBuf::as_path))?;
    let engine = arguments.plugins.engine()?;
    let (spec, (read, conventions)) = (spec.map(|spec| engine.spec(spec)).transpose()?, arguments.reading.options());
    let table = data.map(|data| Reader::open(data, &read)?.read_all()).transpose()?;

    // A line of progress would be drawn over a person's prompt.
    let (search, display) = arguments.limits.search()?;
    let display = oracle.is_some().then_some(display);
    let search = Search { progress: search.progress.filter(|_| display.is_some()), ..search };
    let usual = if oracle.is_some() { ORACLE_CONFIRMATIONS } else { Ask::default().confirmations };
    let mut oracle: Box<dyn Oracle> = match oracle {
        Some(command) => Box::new(OracleCommand::start(&command, arguments.oracle_timeout, search.cancel.clone())?),
        None => {
            Box::new(Person { lines: Lines::new(io::stderr(), io::stdin(), search.cancel.clone())?, is_greeted: false })
        }
    };
    let learn = Learn { spec, target, inputs, generator, lambda, max_errors, conventions, search, ..Learn::default() };
    let confirmations = arguments.confirmations.unwrap_or(usual);
    let options = Ask { learn, ty, answers: Some(answers.clone()), confirmations, max_questions };
    let saved_size = || answers.metadata().map_or(0, |file| file.len());
    let size_before = saved_size();
    let report = match &table {
        Some(table) => engine.ask_table(table, &options, &mut *oracle).map(|(report, _)| report),
        None => engine.ask(&options, &mut *oracle),
    };
    drop((display, oracle));
    if saved_size() > size_before {
        tell(format_args!(
            "The answers are saved; the same command with `--answers {}` goes on from them.",
            answers.display()
        ));
    }
    let report = report?;
    let saved = arguments.output.iter().zip(&report.program).try_for_each(|(path, program)| program.save(path));
    let printed = if arguments.json { print(report.to_json()) } else { print(&report) };
    saved.and(printed).map(|()| Exit::Success)
}

/// Answers from an earlier run may be about another function, so they are neither replaced nor taken up unasked.
fn new_file() -> PathBuf {
    let names =
        ["answers.jsonl".to_owned()].into_iter().chain((2_u64..).map(|number| format!("answers-{number}.jsonl")));
    names.map(PathBuf::from).find(|path| !path.exists()).unwrap_or_default()
}

struct Person {
    lines: Lines,
    is_greeted: bool,
}

impl Oracle for Person {
    fn reply(&mut self, question: &Question) -> Result<Reply> {
        if !std::mem::replace(&mut self.is_greeted, true) {
            tell("Type each answer. An empty line skips a question, and Ctrl-D ends them.");
        }
        let inputs: Vec<_> = question.inputs.iter().map(|(field, cell)| shown(field, cell)).collect();
        let place = question.place.map_or(String::new(), |place| format!("{place}: "));
        let Field { name, ty, .. } = question.output;
        let mut prompt = format!("\n{}. {place}{}\n", question.number, inputs.join(", "));
        loop {
            prompt += &format!("{}? ", name.escape_debug());
            match self.lines.exchange(std::mem::take(&mut prompt), Duration::MAX)? {
                None => {
                    tell("");
                    return Ok(Reply::Stop);
                }
                Some(line) if line.trim().is_empty() => return Ok(Reply::Skip),
                Some(line) if question.output.parse(&line).is_some() => return Ok(Reply::Answer(line)),
                Some(_) => prompt = format!("That is not of type {ty}.\n"),
            }
        }
    }
}

fn shown(field: &Field, cell: &str) -> String {
    let name = field.name.escape_debug();
    match field.parse(cell) {
        Some(Value::Bits(word @ 10..)) => format!("{name} = {cell} ({word:#x})"),
        Some(Value::Text(_)) => format!("{name} = {cell:?}"),
        _ => format!("{name} = {cell}"),
    }
}
