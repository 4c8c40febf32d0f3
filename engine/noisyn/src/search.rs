//! What every search takes: limits, a seed, a way to cancel and an ear for progress.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use noisyn_core::{Control, Limits};

/// The resources of one call. A limit gives the best result so far, not an error.
#[derive(Clone, Default)]
pub struct Search {
    /// The time limit. By default 10 seconds for [`learn`](crate::Engine::learn), and otherwise none.
    pub timeout: Option<Duration>,
    /// The bytes that a generator may hold; 2 GB by default.
    pub memory: Option<usize>,
    /// The most threads, the caller's included; by default one for each core. The result does not depend on it.
    pub threads: Option<usize>,
    /// All randomness comes from this.
    pub seed: u64,
    /// Ends the call early.
    pub cancel: Cancel,
    /// Hears of progress, on any of the call's threads.
    pub progress: Option<Listener>,
}

/// A function that hears of a search's [`Progress`].
pub type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

impl Search {
    /// The same search, with this listener.
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }

    /// Starts the clock, for a run of the core.
    pub fn start(&self) -> Control {
        let memory = self.memory.unwrap_or(Limits::default().memory);
        // Scoring the last programs, reporting and freeing memory come after the search, and within the limit.
        let timeout = self.timeout.map(|whole| whole - (whole / 25).min(Duration::from_millis(100)));
        let control = Control::new(Limits { timeout, memory, threads: self.threads });
        self.naming(&control.cancel_on(self.cancel.flag()), Vec::new())
    }

    /// The same control, whose progress calls the inputs by these names.
    pub(crate) fn naming(&self, control: &Control, inputs: Vec<String>) -> Control {
        let Some(listener) = self.progress.clone() else { return control.clone() };
        control.clone().on_progress(move |progress| {
            listener(&match progress {
                noisyn_core::Progress::Round { round, sample, program, score } => {
                    let (program, errors, cost) = (program.infix(&inputs), score.risk.errors, score.cost());
                    Progress::Round { round, sample, program, errors, cost }
                }
                noisyn_core::Progress::Note(text) => Progress::Note(text.to_owned()),
            });
        })
    }
}

/// A switch that any thread can throw to end a call. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Ends every call that holds this switch, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it was thrown.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

/// News of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// A round of Algorithm 1 has ended.
    Round {
        /// Its number, from 1.
        round: usize,
        /// The size of its sample.
        sample: usize,
        /// The best program so far.
        program: String,
        /// The rows that it gets wrong.
        errors: usize,
        /// Its cost on the whole dataset.
        cost: f64,
    },
    /// What the search is doing.
    Note(String),
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Round { round, program, errors: 0, cost, .. } => {
                write!(f, "round {round}, cost {cost:.4}: {program}")
            }
            Self::Round { round, program, errors, .. } => write!(f, "round {round}, {errors} wrong: {program}"),
            Self::Note(text) => f.write_str(text),
        }
    }
}
