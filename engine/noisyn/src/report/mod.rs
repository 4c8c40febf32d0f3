//! What learning found: the rule, the rows that break it, and the blanks filled.

mod html;
mod rivals;
mod runs;
mod summary;
mod text;

use noisyn_core::{Candidate, Interrupt, Status, Stop};
use noisyn_spec::Inputs;
use noisyn_table::{Place, Table};
use serde::{Serialize, Serializer};

use crate::learn::Attempt;
use crate::notation::Typing;
use crate::program::Binding;
use crate::{Learn, Program, Result, Verdict};

/// The result of [`Engine::learn`](crate::Engine::learn). It displays as a report for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The best program, if the search found any.
    #[serde(serialize_with = "infix")]
    pub program: Option<Program>,
    /// The column that it explains.
    pub target: String,
    /// The columns that it reads.
    pub inputs: Vec<String>,
    /// Its number of nodes.
    pub size: Option<usize>,
    /// r(d, p) + λ Ω(p).
    pub cost: Option<f64>,
    /// How far it can be trusted.
    #[serde(serialize_with = "shown")]
    pub status: Status,
    /// The same in words, with the reason if nothing explains the data.
    pub summary: String,
    /// Why the search ended.
    #[serde(serialize_with = "stop_name")]
    pub stop: Stop,
    /// The name or path of the spec.
    pub spec: String,
    /// The λ that was used.
    pub lambda: f64,
    /// The number of rows that have a target.
    pub rows: usize,
    /// The size of each round's sample.
    pub samples: Vec<usize>,
    /// The front of size against errors, smallest first.
    pub front: Vec<TradeOff>,
    /// The rows that break the program. There are none if it does not explain the data.
    pub outliers: Vec<Outlier>,
    /// The rows whose target is blank.
    pub filled: Vec<Filled>,
    /// The [`Row::row`] of the ambiguous row whose answer would settle the most.
    pub next_question: Option<usize>,
    /// The rows for which the program has no value.
    pub unhandled: Vec<Unhandled>,
    /// If [`Learn::programs`] asks for them, the programs that fit as well as the best one, that one first.
    pub programs: Vec<TradeOff>,
    /// Whether it is proved that `programs` lists every program without errors.
    pub complete: bool,
    /// An input on which the listed programs differ.
    pub disagreement: Option<Disagreement>,
    /// Choices made in reading that the user should know of.
    pub notes: Vec<String>,
}

/// A row of the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    /// Its position among the data rows, from 1.
    pub row: usize,
    /// Where the user's editor shows it.
    #[serde(serialize_with = "shown")]
    pub place: Place,
    /// Its cells in the columns of [`Report::inputs`].
    pub inputs: Vec<String>,
}

/// A row that breaks the program.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outlier {
    /// The row.
    #[serde(flatten)]
    pub at: Row,
    /// The target's cell.
    pub expected: String,
    /// What the program says that it should be.
    pub predicted: String,
}

/// A row whose target is blank.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Filled {
    /// The row.
    #[serde(flatten)]
    pub at: Row,
    /// The program's value.
    pub predicted: String,
    /// Other values that programs nearly as good give. If there are any, the row is ambiguous.
    pub alternatives: Vec<String>,
}

/// A row for which the program has no value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unhandled {
    /// The row.
    #[serde(flatten)]
    pub at: Row,
    /// Why not.
    pub reason: String,
}

/// A program with its size and its errors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TradeOff {
    /// The program.
    #[serde(serialize_with = "shown")]
    pub program: Program,
    /// Its number of nodes.
    pub size: usize,
    /// The rows that it does not get exactly right.
    pub errors: usize,
    /// r(d, p) + λ Ω(p).
    pub cost: f64,
}

/// An input that the data lacks, and that would tell programs apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Disagreement {
    /// The name and cell of each column that one of the programs reads.
    pub inputs: Vec<(String, String)>,
    /// The value of each of [`Report::programs`], where it has one.
    pub values: Vec<Option<String>>,
}

impl Report {
    pub(crate) fn new(attempt: &Attempt, typing: &Typing, options: &Learn) -> Result<Self> {
        let Attempt { plan, problem, outcome, .. } = attempt;
        let trade_off = |Candidate { program, score }: &Candidate| {
            let (size, errors, cost) = (program.size(), score.risk.errors, score.cost());
            Ok(TradeOff { program: attempt.program(program)?, size, errors, cost })
        };
        let listed = options.programs.map_or_else(Vec::new, |most| rivals::equals(outcome).take(most.max(1)).collect());
        // Where nothing is explained, any column may have been misread.
        let is_read = |input| outcome.best().is_none_or(|best| best.score.doubt.is_some() || best.program.reads(input));
        let fields = (0..plan.inputs.len()).filter(|&input| is_read(input)).map(|input| &plan.inputs[input]);
        let zeros = fields.clone().filter(|(_, field)| field.blank_is_zero());
        let zeros = zeros.map(|(_, field)| format!("In column `{}`, a blank counts as 0.", field.name));
        let doubts = fields.chain([&plan.target]).filter_map(|(column, field)| typing.doubt(*column, field));
        let mut report = Self {
            program: None,
            target: plan.target.1.name.clone(),
            inputs: Vec::new(),
            size: outcome.best().map(|best| best.program.size()),
            cost: outcome.best().map(|best| best.score.cost()),
            status: outcome.status(),
            summary: String::new(),
            stop: outcome.stop,
            spec: plan.spec.origin().to_owned(),
            lambda: problem.lambda(),
            rows: problem.size(),
            samples: outcome.samples.clone(),
            front: outcome.front().into_iter().map(trade_off).collect::<Result<_>>()?,
            outliers: Vec::new(),
            filled: Vec::new(),
            next_question: None,
            unhandled: Vec::new(),
            programs: listed.iter().copied().map(trade_off).collect::<Result<_>>()?,
            complete: outcome.complete && listed.len() == rivals::equals(outcome).count(),
            disagreement: rivals::disagreement(attempt, &listed, options.search.seed)?,
            notes: typing.table.notes().iter().chain(&plan.notes).cloned().chain(zeros).chain(doubts).collect(),
        };
        if let Some(mut program) = attempt.best_program()? {
            // A rule that fits every row is worth filling blanks with, even if the rows are too few to confirm it.
            if program.is_explained || outcome.best().is_some_and(|best| best.score.risk.errors == 0) {
                report.assess(&program, typing)?;
                report.next_question = rivals::mark_ambiguous(attempt, &program, typing, &mut report.filled)?;
            }
            program.loss.take_if(|_| options.loss.is_some());
            let is_declared = matches!(plan.spec.inputs(), Inputs::Named(_));
            report.program = Some(if is_declared { program } else { program.pruned() });
        }
        if report.status == Status::Unexplained && options.spec.is_none() {
            report.notes.extend(summary::causes(typing, options, &report.target));
        }
        report.summary = summary::summarize(attempt, &report);
        Ok(report)
    }

    /// Sorts the table's rows by what the program makes of them.
    fn assess(&mut self, program: &Program, typing: &Typing) -> Result<()> {
        let (table, binding) = (typing.table, Binding::new(program, typing)?);
        let (evaluation, columns) = (binding.evaluate(table)?, binding.columns().collect::<Vec<_>>());
        let targets = table.column(typing.require(&self.target)?);
        self.inputs = columns.iter().map(|&column| table.names()[column].clone()).collect();
        self.rows = 0;
        for (row, verdict) in evaluation.verdicts.iter().enumerate() {
            if *verdict == Verdict::Agrees {
                self.rows += 1;
                continue;
            }
            let at = Row::new(table, row, &columns);
            match (verdict, binding.output.cell(evaluation.values.as_slice(), row)) {
                (Verdict::Totals, _) => self.notes.push(format!("The totals in {} are left out.", at.place)),
                (Verdict::Fills, Some(predicted)) => {
                    self.filled.push(Filled { at, predicted, alternatives: Vec::new() })
                }
                (Verdict::Breaks, Some(predicted)) if program.is_explained => {
                    self.outliers.push(Outlier { at, expected: targets.get(row).to_owned(), predicted });
                }
                (Verdict::Breaks, Some(_)) => {}
                _ => self.unhandled.push(Unhandled { at, reason: binding.reason(table, row) }),
            }
        }
        self.rows += self.outliers.len();
        self.notes.extend(runs::notes(program, evaluation.values.as_slice(), table));
        Ok(())
    }

    /// Whether the data has a rule, and every row keeps it.
    pub fn is_clean(&self) -> bool {
        self.status != Status::Unexplained && self.outliers.is_empty() && self.unhandled.is_empty()
    }

    /// The report as JSON. Values are strings in their column's notation.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }
}

impl Row {
    fn new(table: &Table, row: usize, columns: &[usize]) -> Self {
        let inputs = columns.iter().map(|&column| table.column(column).get(row).to_owned()).collect();
        Self { row: row + 1, place: table.place(row), inputs }
    }
}

fn shown<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn infix<S: Serializer>(program: &Option<Program>, serializer: S) -> Result<S::Ok, S::Error> {
    program.as_ref().map(Program::to_string).serialize(serializer)
}

fn stop_name<S: Serializer>(stop: &Stop, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match stop {
        Stop::Found => "found",
        Stop::WholeDataset => "whole_dataset",
        Stop::Rounds => "rounds",
        Stop::Effort => "effort",
        Stop::Memory => "memory",
        Stop::Interrupted(Interrupt::Timeout) => "timeout",
        Stop::Interrupted(Interrupt::Cancelled) => "cancelled",
    })
}
