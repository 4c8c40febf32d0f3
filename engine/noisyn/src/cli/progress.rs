//! Progress on standard error, for runs that take long enough to need it.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::{Listener, Progress};

/// A terminal has one line that is redrawn; a log gets a new line now and then.
const TERMINAL_TICK: Duration = Duration::from_millis(300);
const LOG_TICK: Duration = Duration::from_secs(2);
const WIDTH: usize = 70;
const CLEAR_LINE: &str = "\r\x1b[K";

/// Shows the latest news until it is dropped.
pub(super) struct Display(Option<(Sender<()>, JoinHandle<()>)>);

impl Display {
    pub fn start(quiet: bool) -> (Self, Option<Listener>) {
        if quiet {
            return (Self(None), None);
        }
        let (latest, (stop, stopped)) = (Arc::new(Mutex::new(None::<Progress>)), mpsc::channel());
        let (heard, start) = (latest.clone(), Instant::now());
        let ticker = std::thread::Builder::new().spawn(move || {
            let is_terminal = io::stderr().is_terminal();
            let (tick, mut shown) = (if is_terminal { TERMINAL_TICK } else { LOG_TICK }, None);
            while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                let news = latest.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(Progress::to_string);
                let news: String =
                    news.as_deref().unwrap_or("working").chars().filter(|c| !c.is_control()).take(WIDTH).collect();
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
        });
        let listener =
            move |news: &Progress| *heard.lock().unwrap_or_else(PoisonError::into_inner) = Some(news.clone());
        (Self(ticker.ok().map(|ticker| (stop, ticker))), Some(Arc::new(listener)))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.0.take() {
            drop(stop);
            ticker.join().ok();
        }
    }
}
