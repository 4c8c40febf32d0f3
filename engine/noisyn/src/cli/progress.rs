//! Progress on standard error, for runs that take long enough to need it.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::{Listener, Progress};

/// A terminal has one line that is redrawn; a log gets a new line now and then.
const TERMINAL_TICK: Duration = Duration::from_millis(300);
const LOG_TICK: Duration = Duration::from_secs(2);
const WIDTH: usize = 70;
const CLEAR_LINE: &str = "\r\x1b[K";

/// A run that is over sooner than this does not pay for a thread.
const QUIET_START: Duration = Duration::from_millis(20);

#[derive(Default)]
struct State {
    latest: Option<Progress>,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
    has_ended: bool,
}

/// Shows the latest news until it is dropped.
pub(super) struct Display(Arc<Mutex<State>>);

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Display {
    pub fn start(quiet: bool) -> (Self, Option<Listener>) {
        let (display, start) = (Self(Arc::default()), Instant::now());
        let shared = display.0.clone();
        let listener = move |news: &Progress| {
            let mut state = lock(&shared);
            state.latest = Some(news.clone());
            // Plugins write notes only about long work.
            let is_long = matches!(news, Progress::Note(_)) || start.elapsed() > QUIET_START;
            if is_long && state.ticker.is_none() && !state.has_ended {
                let (shared, (stop, stopped)) = (shared.clone(), mpsc::channel());
                let ticker = std::thread::Builder::new().spawn(move || tick(&shared, start, &stopped));
                state.ticker = ticker.ok().map(|ticker| (stop, ticker));
            }
        };
        (display, (!quiet).then(|| Arc::new(listener) as Listener))
    }
}

fn tick(state: &Mutex<State>, start: Instant, stopped: &Receiver<()>) {
    let is_terminal = io::stderr().is_terminal();
    let (tick, mut shown) = (if is_terminal { TERMINAL_TICK } else { LOG_TICK }, None);
    while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
        let news = lock(state).latest.as_ref().map(Progress::to_string).unwrap_or_default();
        let news: String = news.chars().filter(|c| !c.is_control()).take(WIDTH).collect();
        let seconds = start.elapsed().as_secs_f64();
        if is_terminal {
            write!(io::stderr(), "{CLEAR_LINE}{seconds:.1} s  {news}").ok();
        } else if shown.as_ref() != Some(&news) {
            super::tell(format_args!("{seconds:.0} s  {news}"));
        }
        shown = Some(news);
    }
    if is_terminal && shown.is_some() {
        write!(io::stderr(), "{CLEAR_LINE}").ok();
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let ended = State { has_ended: true, ..State::default() };
        let State { ticker, .. } = std::mem::replace(&mut *lock(&self.0), ended);
        if let Some((stop, ticker)) = ticker {
            drop(stop);
            ticker.join().ok();
        }
    }
}
