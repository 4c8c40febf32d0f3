//! What the host lends to a run: time, memory, threads, a way to cancel and an ear for progress.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::{Score, Term};

/// The resources of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The time after which the best program so far is returned.
    pub timeout: Option<Duration>,
    /// The bytes that a generator may hold.
    pub memory: usize,
    /// The number of threads; by default one for each core.
    pub threads: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: None, memory: 2 << 30, threads: None }
    }
}

/// Why a run must end early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    /// The time limit has passed.
    Timeout,
    /// The host asked, as on Ctrl-C.
    Cancelled,
}

/// News of a run.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A round of Algorithm 1 has ended.
    Round {
        /// Its number, from 1.
        round: usize,
        /// The size of its sample.
        sample: usize,
        /// The best program so far.
        program: &'a Term,
        /// That program's score on the whole dataset.
        score: Score,
    },
    /// A plugin says what it is doing.
    Note(&'a str),
}

/// The host's services to a plugin. Plugins start no threads of their own.
pub trait Host: Sync {
    /// Whether to wrap up now. It reads the clock, so ask about once a millisecond.
    fn should_stop(&self) -> bool;
    /// The number of threads. Results must not depend on it.
    fn threads(&self) -> usize;
    /// Runs `job(0)` to `job(count - 1)`, on several threads. They are started in order.
    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync));
    /// Says what the plugin is doing, for a progress display.
    fn note(&self, text: &str);
}

/// The results of `job(0)` to `job(count - 1)`, computed on the host's threads.
pub fn parallel_map<T: Send>(host: &dyn Host, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    parallel_each(host, results.iter_mut().enumerate(), |(index, result)| *result = Some(job(index)));
    results.into_iter().flatten().collect()
}

/// Hands each item to `job`, on the host's threads.
pub fn parallel_each<T: Send>(host: &dyn Host, items: impl IntoIterator<Item = T>, job: impl Fn(T) + Sync) {
    let items: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    host.parallel(items.len(), &|index| {
        let item = items[index].lock().ok().and_then(|mut item| item.take());
        item.map(&job);
    });
}

type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// The [`Host`] of one run. Its clock starts when it is made, and its threads when they are first needed.
#[derive(Clone)]
pub struct Control {
    limits: Limits,
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
    listener: Option<Listener>,
    threads: OnceLock<usize>,
    pool: Arc<OnceLock<Option<rayon::ThreadPool>>>,
}

impl Default for Control {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Control {
    /// Starts the clock.
    pub fn new(limits: Limits) -> Self {
        let deadline = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (cancelled, threads, pool) = Default::default();
        Self { limits, deadline, cancelled, listener: None, threads, pool }
    }

    /// Ends the run as soon as this flag is set.
    pub fn cancel_on(self, cancelled: Arc<AtomicBool>) -> Self {
        Self { cancelled, ..self }
    }

    /// Tells `listener` of the run's progress.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The same control, with only this share of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        Self { deadline: self.remaining().map(|left| Instant::now() + left.mul_f64(share)), ..self.clone() }
    }

    /// The limits that it was made with.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The time that is left, if it is limited.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Why the run must end, if it must.
    pub fn interrupt(&self) -> Option<Interrupt> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Some(Interrupt::Cancelled);
        }
        self.remaining().is_some_and(|left| left.is_zero()).then_some(Interrupt::Timeout)
    }

    /// Passes news to the listener.
    pub fn report(&self, progress: Progress) {
        self.listener.iter().for_each(|listener| listener(progress));
    }
}

impl Host for Control {
    fn should_stop(&self) -> bool {
        self.interrupt().is_some()
    }

    fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        *self.threads.get_or_init(|| self.limits.threads.unwrap_or_else(cores).max(1))
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        let next = AtomicUsize::new(0);
        let work = || (0..).map(|_| next.fetch_add(1, Ordering::Relaxed)).take_while(|&i| i < count).for_each(job);
        // The calling thread works too, so the pool has one fewer.
        let start = || rayon::ThreadPoolBuilder::new().num_threads(self.threads() - 1).build().ok();
        match (count > 1 && self.threads() > 1).then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.in_place_scope(|scope| {
                (1..count.min(self.threads())).for_each(|_| scope.spawn(|_| work()));
                work();
            }),
            _ => work(),
        }
    }

    fn note(&self, text: &str) {
        self.report(Progress::Note(text));
    }
}
