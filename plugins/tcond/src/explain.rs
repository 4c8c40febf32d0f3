//! Why a name was suggested.

use std::fmt;

use serde::Serialize;

use crate::program::{Item, View};
use crate::rank::{Candidate, Case, Network, Question, Scope, program_of};
use crate::syntax::{Flags, NodeId};
use crate::{Instruction, Language, Program};

/// The case for the first suggestion.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The suggestion.
    pub name: String,
    /// The line and column where the file last has it, left of the cursor.
    pub last_seen: Option<(usize, usize)>,
    /// What each program found, the most decisive first.
    pub reasons: Vec<Reason>,
}

/// What one program found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// The program.
    pub program: Program,
    /// How much lower the suggestion's probability would be if the ranker did not hear this program.
    pub influence: Option<f32>,
    /// The context that it read.
    pub context: Vec<Reading>,
    /// The counts of the file, the project and the corpus, where they have the suggestion in such a context.
    pub evidence: Vec<Evidence>,
}

/// One item of a context.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reading {
    /// What was read; empty if the node has no such thing.
    pub text: String,
    /// The node's line, from 1.
    pub line: usize,
    /// The node's column, from 1, in characters.
    pub column: usize,
}

/// The counts under the longest prefix of a context that the suggestion has followed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    /// `file`, `project` or `corpus`. Under a ranker, the last two count a name once for each file.
    pub source: &'static str,
    /// The length of the prefix.
    pub items: usize,
    /// How often the suggestion followed it.
    pub count: u32,
    /// How often any name did.
    pub total: u32,
}

/// A name, and for a column the count of the suggestion and that of all names.
type Source<'a> = (&'static str, &'a dyn Fn(usize) -> (u32, u32));

pub(crate) fn explain(
    question: &Question,
    language: &Language,
    best: &Candidate,
    place: usize,
    ranker: Option<&(&Network, Case)>,
) -> Explanation {
    let Question { view, ensemble, contexts, sites, history, .. } = *question;
    let reason = |(number, program): (usize, &Program)| {
        let mut context = Vec::new();
        program.run(view, ensemble.blocked, |instruction, item| {
            let (line, column) = view.tree.place(item.node);
            context.push(Reading { text: show(view, language, instruction, item), line, column });
        });
        let in_file = |column: usize| {
            let alike =
                sites.iter().zip(history.chunks(ensemble.width())).filter(|(_, row)| row[column] == contexts[column]);
            alike.fold((0, 0), |(count, total), (&site, _)| {
                (count + u32::from(view.tree[site].value == best.name), total + 1)
            })
        };
        let counted = |scope: Option<Scope>, column: usize| {
            scope
                .map(|scope| scope.level(contexts[column]))
                .map_or((0, 0), |level| (level.count(best.name), level.total))
        };
        let sources: [Source; 3] = [
            ("file", &in_file),
            ("project", &|column| counted(question.project, column)),
            ("corpus", &|column| counted(Some(question.corpus), column)),
        ];
        let longest = |(source, counts): Source| {
            let prefixes = ensemble.columns(number).take(context.len()).map(counts).zip(1..);
            prefixes.filter(|((count, _), _)| *count > 0).last().map(|((count, total), items)| Evidence {
                source,
                items,
                count,
                total,
            })
        };
        let evidence = sources.into_iter().filter_map(longest).collect();
        let influence = ranker.map(|(network, case)| {
            let unheard = case.without(|row| program_of(row) == Some(number));
            network.probabilities(case)[place] - network.probabilities(&unheard)[place]
        });
        Reason { program: program.clone(), influence, context, evidence }
    };
    let mut reasons: Vec<_> = ensemble.programs.iter().enumerate().map(reason).collect();
    reasons.sort_by(|a, b| b.influence.unwrap_or(0.0).total_cmp(&a.influence.unwrap_or(0.0)));
    let last_seen = (0..view.cursor).rfind(|&id| view.tree[id].value == best.name).map(|id| view.tree.place(id));
    Explanation { name: best.text.into(), last_seen, reasons }
}

fn show(view: View, language: &Language, instruction: Instruction, Item { value, node }: Item) -> String {
    let tree = view.tree;
    let text = |id: NodeId| tree.text(id).chars().take(40).flat_map(char::escape_debug).collect::<String>();
    match instruction {
        _ if value == 0 => String::new(),
        Instruction::WritePos => (value - 1).to_string(),
        Instruction::WriteWord => format!("last word of {}", text(node)),
        Instruction::WritePath if tree[node].value == 0 => {
            let names = (node..tree[node].end).filter(|&id| {
                tree[id].flags.contains(Flags::MEMBER) && tree[tree[id].parent].start == tree[node].start
            });
            let root = (node..tree[node].end).find(|&id| tree[id].value != 0);
            root.into_iter().chain(names).map(text).collect::<Vec<_>>().join(".")
        }
        _ if value == tree[node].value => text(node),
        _ => {
            let kinds = tree[node].kinds.iter().filter(|&&kind| kind != 0).map(|&kind| language.kind_name(kind));
            format!("<{}>", kinds.collect::<Vec<_>>().join(" "))
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.last_seen {
            Some((line, column)) => writeln!(f, "Why `{}`, which this file last has at {line}:{column}:", self.name)?,
            None => writeln!(f, "Why `{}`:", self.name)?,
        }
        for Reason { program, influence, context, evidence } in &self.reasons {
            let influence = influence.map(|influence| format!("  ({:+.1} points)", 100.0 * influence));
            writeln!(f, "\n  {program}{}", influence.unwrap_or_default())?;
            let read = |Reading { text, line, column }: &Reading| match text.as_str() {
                "" => format!("nothing at {line}:{column}"),
                _ => format!("`{text}` at {line}:{column}"),
            };
            writeln!(f, "    read     {}", context.iter().map(read).collect::<Vec<_>>().join(", "))?;
            for Evidence { source, items, count, total } in evidence {
                writeln!(f, "    {source:8} {count} of {total}, after the first {items} of these")?;
            }
        }
        Ok(())
    }
}
