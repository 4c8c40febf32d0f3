//! The report as one page that needs no other file and runs no script.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Report, Row, TradeOff};

/// The rows that one section shows.
const MOST_ROWS: usize = 5000;
/// Cells longer than this are marked whole, since comparing them takes quadratic time.
const LONGEST_DIFF: usize = 400;

impl Report {
    /// The report as a self-contained HTML page.
    pub fn to_html(&self) -> String {
        let paragraph = |text: &str| format!("<p>{}</p>\n", escape(text));
        let mut body = format!("<pre>{}</pre>\n", escape(&self.headline()));
        body.extend([&self.summary, &self.measures()].into_iter().chain(&self.notes).map(|text| paragraph(text)));

        let outliers = self.outliers.iter().map(|it| (&it.at, marked(&it.expected, &it.predicted).to_vec()));
        body += &self.rows_html("Wrong rows", &[&self.target, "should be"], outliers);
        let (ambiguous, settled): (Vec<_>, Vec<_>) = self.filled.iter().partition(|it| !it.alternatives.is_empty());
        let others = |cells: &[String]| cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join("<br>");
        let choices = ambiguous.iter().map(|it| (&it.at, vec![escape(&it.predicted), others(&it.alternatives)]));
        body += &self.rows_html("Ambiguous rows", &[&self.target, "or"], choices);
        body.extend(self.question().as_deref().map(paragraph));
        let unhandled = self.unhandled.iter().map(|it| (&it.at, vec![escape(&it.reason)]));
        body += &self.rows_html("Rows with no prediction", &["because"], unhandled);
        let settled = settled.iter().map(|it| (&it.at, vec![escape(&it.predicted)]));
        body += &self.rows_html("Filled rows", &[&self.target], settled);
        if !self.programs.is_empty() {
            body += &format!("<h2>Programs that fit as well as any</h2>\n{}", programs_html(&self.programs));
            body.extend(self.disagreement.as_ref().map(|disagreement| paragraph(&disagreement.to_string())));
        }
        if !self.front.is_empty() {
            body += &format!("<h2>Size against errors</h2>\n{}{}", self.plot(), programs_html(&self.front));
        }

        let (title, style, status) = (escape(&self.target), include_str!("page.css"), self.status);
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>The rule for {title}</title>
<style>
{style}</style>
<body class="{status}">
<h1>The rule for {title}</h1>
{body}</body>
</html>
"#
        )
    }

    /// A section of rows, whose own cells are HTML already.
    fn rows_html<'a>(
        &self,
        title: &str,
        headings: &[&str],
        rows: impl ExactSizeIterator<Item = (&'a Row, Vec<String>)>,
    ) -> String {
        let (count, mut rows) = (rows.len(), rows.take(MOST_ROWS).peekable());
        let Some(unit) = rows.peek().map(|(first, _)| first.place.unit.to_string()) else { return String::new() };
        let header = [&unit].into_iter().chain(&self.inputs).map(String::as_str).chain(headings.iter().copied());
        let line = |(at, cells): (&Row, Vec<String>)| {
            [at.place.number.to_string()]
                .into_iter()
                .chain(at.inputs.iter().map(|cell| escape(cell)))
                .chain(cells)
                .collect()
        };
        let cut = if count > MOST_ROWS { format!("<p>These are the first {MOST_ROWS}.</p>\n") } else { String::new() };
        format!("<h2>{title} ({count})</h2>\n{}{cut}", table(header, rows.map(line)))
    }

    /// The front as a staircase, with the chosen program filled in.
    fn plot(&self) -> String {
        const LEFT: f64 = 70.0;
        const RIGHT: f64 = 540.0;
        const TOP: f64 = 16.0;
        const BOTTOM: f64 = 200.0;
        let largest = self.front.iter().map(|it| it.size).max().unwrap_or(0).max(1);
        let worst = self.front.iter().map(|it| it.errors).max().unwrap_or(0).max(1);
        let x = |size: usize| (LEFT + (RIGHT - LEFT) * size as f64 / largest as f64).round();
        let y = |errors: usize| (BOTTOM - (BOTTOM - TOP) * errors as f64 / worst as f64).round();
        let (mut steps, mut points) = (String::new(), String::new());
        for it in &self.front {
            let (x, y, title) = (x(it.size), y(it.errors), escape(&it.program.to_string()));
            let class = if self.cost == Some(it.cost) { "chosen" } else { "other" };
            steps += &if steps.is_empty() { format!("M{x} {y}") } else { format!("H{x}V{y}") };
            points +=
                &format!("<circle class=\"{class}\" cx=\"{x}\" cy=\"{y}\" r=\"5\"><title>{title}</title></circle>\n");
        }
        format!(
            r#"<svg viewBox="0 0 560 240" role="img" aria-label="Wrong rows against program size">
<path class="axis" d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"/>
<g text-anchor="end"><text x="62" y="20">{worst}</text><text x="62" y="204">0</text></g>
<g text-anchor="middle"><text x="{LEFT}" y="220">0</text><text x="{RIGHT}" y="220">{largest}</text>
<text x="305" y="230">size</text><text transform="translate(30 108) rotate(-90)">wrong rows</text></g>
<path class="steps" d="{steps}"/>
{points}</svg>
"#
        )
    }
}

fn programs_html(programs: &[TradeOff]) -> String {
    let line = |it: &TradeOff| vec![it.size.to_string(), it.errors.to_string(), escape(&it.program.to_string())];
    table(["size", "wrong", "program"].into_iter(), programs.iter().map(line))
}

/// A table with headings of text, and cells of HTML.
fn table<'a>(header: impl Iterator<Item = &'a str>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let header: String = header.map(|heading| format!("<th>{}</th>", escape(heading))).collect();
    let rows: String = rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))).collect();
    format!("<div class=\"scroll\"><table>\n<tr>{header}</tr>\n{rows}</table></div>\n")
}

/// Two cells as HTML, with the characters that differ marked.
fn marked(expected: &str, predicted: &str) -> [String; 2] {
    let mark = |tag: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>", escape(text)) }
    };
    let (old, new): (Vec<char>, Vec<char>) = (expected.chars().collect(), predicted.chars().collect());
    if old.len().max(new.len()) > LONGEST_DIFF {
        return [mark("del", expected), mark("ins", predicted)];
    }
    let mut cells = [String::new(), String::new()];
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = change.as_tag_tuple();
        for (cell, (name, part)) in cells.iter_mut().zip([("del", &old[removed]), ("ins", &new[added])]) {
            let part = String::from_iter(part);
            *cell += &if tag == DiffTag::Equal { escape(&part) } else { mark(name, &part) };
        }
    }
    cells
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\0', "␀")
}
