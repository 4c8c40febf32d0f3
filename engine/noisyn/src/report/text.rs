//! The report for a terminal.

use std::fmt::{self, Formatter};

use noisyn_core::Status;
use unicode_width::UnicodeWidthStr;

use super::{Disagreement, Report, Row, TradeOff};

/// The rows that one section shows.
const MOST_ROWS: usize = 100;
/// Cells wider than this do not widen their column.
const WIDEST: usize = 40;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.headline().lines().map(printable).collect::<Vec<_>>().join("\n"))?;
        writeln!(f, "\n{}", self.summary)?;
        writeln!(f, "{}", printable(&self.measures()))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", printable(note)))?;

        let outliers = self.outliers.iter().map(|it| (&it.at, vec![visible(&it.expected), visible(&it.predicted)]));
        self.rows_section(f, "Wrong rows", &[&self.target, "should be"], outliers)?;
        let (ambiguous, settled): (Vec<_>, Vec<_>) = self.filled.iter().partition(|it| !it.alternatives.is_empty());
        let settled = settled.iter().map(|it| (&it.at, vec![visible(&it.predicted)]));
        self.rows_section(f, "Filled rows", &[&self.target], settled)?;
        let others = |cells: &[String]| cells.iter().map(|cell| visible(cell)).collect::<Vec<_>>().join(" | ");
        let choices = ambiguous.iter().map(|it| (&it.at, vec![visible(&it.predicted), others(&it.alternatives)]));
        self.rows_section(f, "Ambiguous rows", &[&self.target, "or"], choices)?;
        self.question().iter().try_for_each(|question| writeln!(f, "{}", printable(question)))?;
        let unhandled = self.unhandled.iter().map(|it| (&it.at, vec![printable(&it.reason)]));
        self.rows_section(f, "Rows with no prediction", &["because"], unhandled)?;

        if !self.programs.is_empty() {
            programs_section(f, "Programs that fit as well as any", &self.programs)?;
            writeln!(f, "{}", if self.complete { "There are no more." } else { "There may be more." })?;
            self.disagreement
                .iter()
                .try_for_each(|disagreement| writeln!(f, "{}", printable(&disagreement.to_string())))?;
        }
        if self.front.len() > 1 {
            programs_section(f, "Size against errors", &self.front)?;
        }
        Ok(())
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let inputs: Vec<_> = self.inputs.iter().map(|(name, cell)| format!("{name} = {}", visible(cell))).collect();
        let values: Vec<_> =
            self.values.iter().map(|value| value.as_deref().map_or("nothing".into(), visible)).collect();
        write!(f, "The data does not decide between them: for {} they give {}.", inputs.join(", "), values.join(", "))
    }
}

impl Report {
    /// The rule as an equation.
    pub(super) fn headline(&self) -> String {
        let Some(program) = self.program.as_ref().map(ToString::to_string) else { return "No program found.".into() };
        let (bindings, result) =
            program.rsplit_once('\n').map_or((String::new(), &*program), |(a, b)| (format!("{a}\n"), b));
        let mark = if self.status == Status::Unexplained { "Best try: " } else { "" };
        format!("{bindings}{mark}{} = {result}", self.target)
    }

    pub(super) fn measures(&self) -> String {
        let round = |cost: f64| format!("{cost:.3e}").parse().unwrap_or(cost);
        let measures = self.size.zip(self.cost).map(|(size, cost)| format!(", size {size}, cost {}", round(cost)));
        format!("Spec {}{}.", self.spec, measures.unwrap_or_default())
    }

    pub(super) fn question(&self) -> Option<String> {
        let asked = self.filled.iter().find(|filled| Some(filled.at.row) == self.next_question)?;
        Some(format!("Next question: what is `{}` in {}?", self.target, asked.at.place))
    }

    fn rows_section<'a>(
        &self,
        f: &mut Formatter,
        title: &str,
        headings: &[&str],
        rows: impl ExactSizeIterator<Item = (&'a Row, Vec<String>)>,
    ) -> fmt::Result {
        let (count, mut rows) = (rows.len(), rows.take(MOST_ROWS).peekable());
        let Some((first, _)) = rows.peek() else { return Ok(()) };
        let names = self.inputs.iter().map(String::as_str).chain(headings.iter().copied()).map(printable);
        let header = [first.place.unit.to_string()].into_iter().chain(names).collect();
        let line = |(at, cells): (&Row, Vec<String>)| {
            [at.place.number.to_string()]
                .into_iter()
                .chain(at.inputs.iter().map(|cell| visible(cell)))
                .chain(cells)
                .collect()
        };
        writeln!(f, "\n{title} ({count}):")?;
        grid(f, [header].into_iter().chain(rows.map(line)).collect())?;
        if count > MOST_ROWS {
            writeln!(f, "  … and {} more; `--json` lists them all.", count - MOST_ROWS)?;
        }
        Ok(())
    }
}

fn programs_section(f: &mut Formatter, title: &str, programs: &[TradeOff]) -> fmt::Result {
    let line = |it: &TradeOff| {
        vec![it.size.to_string(), it.errors.to_string(), printable(&it.program.to_string().replace('\n', " "))]
    };
    writeln!(f, "\n{title}:")?;
    grid(
        f,
        [["size", "wrong", "program"].map(String::from).to_vec()]
            .into_iter()
            .chain(programs.iter().map(line))
            .collect(),
    )
}

fn grid(f: &mut Formatter, lines: Vec<Vec<String>>) -> fmt::Result {
    let widest = |column: usize| lines.iter().map(|line| line[column].width()).filter(|&width| width <= WIDEST).max();
    let widths: Vec<_> = (0..lines[0].len()).map(|column| widest(column).unwrap_or(0)).collect();
    for line in &lines {
        let padded =
            |(cell, width): (&String, &usize)| format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())));
        writeln!(f, "{}", line.iter().zip(&widths).map(padded).collect::<String>().trim_end())?;
    }
    Ok(())
}

/// Text that cannot move the cursor or turn the line around.
fn printable(text: &str) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A cell, in quotes where its white space would not show.
fn visible(cell: &str) -> String {
    // Numbers have no-break spaces between their thousands and before their unit.
    let is_odd = |(at, space): (usize, &str)| {
        space != " " && !(matches!(space, "\u{a0}" | "\u{202f}") && cell[..at].ends_with(|c: char| c.is_ascii_digit()))
    };
    let hides = cell.is_empty() || cell != cell.trim() || cell.match_indices(char::is_whitespace).any(is_odd);
    if hides { format!("{cell:?}") } else { printable(cell) }
}
