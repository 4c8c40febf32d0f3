//! From a table to a program and its wrong rows.

mod attempt;
mod columns;
mod entrants;
mod portfolio;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use noisyn_core::{Control, Lambda, Type, Value};
use noisyn_spec::Spec;
use noisyn_table::{ReadOptions, Reader, Table};

pub(crate) use self::attempt::Attempt;
use self::columns::Columns;
pub(crate) use self::columns::Plan;
use crate::notation::Typing;
use crate::{Conventions, Engine, ErrorKind, Report, Result, Search};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// Time is shared out between specs, so even a run with no limit needs one.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// The loss of one row, from its predicted value, its expected value and their type. It must not be negative. An error
/// ends the search.
pub type Loss = Arc<dyn Fn(&Value, &Value, Type) -> Result<f64> + Send + Sync>;

/// The options of [`Engine::learn`]. Where a spec has the same setting, these override it.
#[derive(Clone, Default)]
pub struct Learn {
    /// The synthesizer. By default, the columns' types choose among the bundled ones.
    pub spec: Option<Spec>,
    /// The column to explain; by default the last. Rows where it is blank are filled.
    pub target: Option<String>,
    /// The columns that the program may read; by default all others.
    pub inputs: Option<Vec<String>>,
    /// The generator's name.
    pub generator: Option<String>,
    /// The sampler's name.
    pub sampler: Option<String>,
    /// How much a program's size counts against its errors.
    pub lambda: Option<Lambda>,
    /// The most rows that may be wrong.
    pub max_errors: Option<usize>,
    /// The host's own loss. A saved program does not keep it.
    pub loss: Option<Loss>,
    /// List up to this many programs that fit as well as the best one.
    pub programs: Option<usize>,
    /// How to read a file.
    pub read: ReadOptions,
    /// How to read cells.
    pub conventions: Conventions,
    /// Limits, seed, progress and cancelling.
    pub search: Search,
}

impl Engine {
    /// Learns the rule behind one column of a table, finds the rows that break it, and fills those that are blank.
    pub fn learn(&self, table: &Table, options: &Learn) -> Result<Report> {
        self.learn_within(table, options, &start(options))
    }

    /// As [`learn`](Self::learn), for the table in a file. `-` reads standard input.
    pub fn learn_file(&self, path: impl AsRef<Path>, options: &Learn) -> Result<Report> {
        let (control, reader) = (start(options), Reader::open(path, &options.read)?);
        let name = reader.name().to_owned();
        let report = self.learn_within(&reader.read_all()?, options, &control);
        report.map_err(|error| if error.kind() == ErrorKind::Data { error.in_file(name) } else { error })
    }

    fn learn_within(&self, table: &Table, options: &Learn, control: &Control) -> Result<Report> {
        let typing = Typing::new(table, options.conventions);
        let columns = Columns::choose(&typing, options)?;
        let attempt = match &options.spec {
            Some(spec) => Attempt::run(self, table, columns.typed_for(spec, &typing)?, options, None, control)?,
            None => portfolio::run(self, &typing, &columns, options, control)?,
        };
        Report::new(&attempt, &typing, options)
    }
}

fn start(options: &Learn) -> Control {
    let timeout = options.search.timeout.unwrap_or(USUAL_TIMEOUT).min(LONGEST_TIMEOUT);
    Search { timeout: Some(timeout), ..options.search.clone() }.start()
}
