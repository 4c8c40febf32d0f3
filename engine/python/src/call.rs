//! Runs a search without the GIL, and carries exceptions and Ctrl-C across it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, panic, thread};

use noisyn::{Cancel, Configure, ErrorKind, Search};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(noisyn._errors, Error);
import_exception!(noisyn._errors, DataError);
import_exception!(noisyn._errors, SpecError);
import_exception!(noisyn._errors, UsageError);

/// How often the waiting thread lets Python handle signals.
const SIGNAL_PERIOD: Duration = Duration::from_millis(25);
/// As much as a main thread has.
const STACK: usize = 8 << 20;

/// The Python exception for an error of noisyn's own.
pub fn exception(error: impl Into<noisyn::Error>) -> PyErr {
    let error = error.into();
    match error.kind() {
        ErrorKind::Usage => UsageError::new_err(error.to_string()),
        ErrorKind::Data => DataError::new_err(error.to_string()),
        ErrorKind::Spec => SpecError::new_err(error.to_string()),
        ErrorKind::Io(kind) => io::Error::new(kind, error.to_string()).into(),
        _ => Error::new_err(error.to_string()),
    }
}

/// A value as JSON, which the Python side parses.
pub fn json(value: &impl serde::Serialize) -> noisyn::Result<String> {
    serde_json::to_string(value).map_err(malformed)
}

pub fn malformed(error: serde_json::Error) -> noisyn::Error {
    noisyn::Error::new(ErrorKind::Data, error)
}

/// The exceptions that an engine's operators and losses have raised lately.
///
/// Only a message can cross the plugin ABI, so the exception waits here until its message comes out.
#[derive(Clone, Default)]
pub struct Raised {
    kept: Arc<Mutex<VecDeque<(String, PyErr)>>>,
    /// The searches that Ctrl-C is ending. A batch of slow calls would hold them up.
    interrupted: Arc<AtomicUsize>,
}

impl Raised {
    /// Calls into Python from any thread.
    pub fn catch<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> noisyn::Result<T> {
        const MOST_KEPT: usize = 256;
        if self.interrupted.load(Ordering::Relaxed) > 0 {
            return Err(noisyn::Error::new(ErrorKind::Cancelled, "interrupted by a signal"));
        }
        Python::attach(|py| {
            call(py).map_err(|raised| {
                let message = format!("{:?}", raised.to_string());
                let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.push_front((message.clone(), raised));
                let oldest = (kept.len() > MOST_KEPT).then(|| kept.pop_back());
                // Dropping an exception can run Python code.
                drop((kept, oldest));
                noisyn::Error::new(ErrorKind::Engine, message)
            })
        })
    }

    /// The exception behind an error.
    pub fn exception(&self, error: noisyn::Error) -> PyErr {
        let (text, mut kept) = (error.to_string(), self.kept.lock().unwrap_or_else(PoisonError::into_inner));
        let position = kept.iter().position(|(message, _)| text.contains(message));
        position.and_then(|position| kept.remove(position)).map_or_else(|| exception(error), |(_, raised)| raised)
    }
}

type Job = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// A search's way back to the thread that started it. An exception there ends the search, and is raised after it.
#[derive(Clone)]
pub struct Caller {
    /// `None` says that the search has ended.
    jobs: Sender<Option<Job>>,
    cancel: Cancel,
}

/// Options as Python gives them: each name with its text, and a listener for progress.
#[derive(FromPyObject)]
pub struct Options(Vec<(String, String)>, Option<Py<PyAny>>);

impl Caller {
    /// Calls into Python on the caller's thread, and waits for the result.
    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> noisyn::Result<T> {
        let (sender, receiver) = channel();
        self.jobs.send(Some(Box::new(move |py| call(py).map(|result| drop(sender.send(result)))))).ok();
        receiver.recv().map_err(|_| noisyn::Error::new(ErrorKind::Cancelled, "the caller raised an exception"))
    }

    /// Rust's options for a search that Ctrl-C ends.
    pub fn configure<T: Configure + AsMut<Search>>(
        &self,
        engine: &noisyn::Engine,
        Options(pairs, listener): Options,
    ) -> noisyn::Result<T> {
        let mut options = T::from_pairs(engine, &pairs)?;
        let search = options.as_mut();
        search.cancel = self.cancel.clone();
        if let Some(listener) = listener.map(Arc::new) {
            let caller = self.clone();
            search.progress = Some(Arc::new(move |news| {
                let (listener, news) = (listener.clone(), news.to_string());
                caller.call(move |py| listener.call1(py, (news,)).map(drop)).ok();
            }));
        }
        Ok(options)
    }
}

/// Runs `work` on a thread of its own, since Python handles signals only on its main thread, and only if that is free.
pub fn run<T: Send>(
    py: Python,
    raised: &Raised,
    work: impl FnOnce(&Caller) -> noisyn::Result<T> + Send,
) -> PyResult<T> {
    let (jobs, inbox) = channel();
    let caller = Caller { jobs, cancel: Cancel::default() };
    let search = || {
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| work(&caller)));
        caller.jobs.send(None).ok();
        result
    };
    let cancel = caller.cancel.clone();
    let outcome = py.detach(move || {
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, search)?;
            let (mut served, mut signals) = (Ok(()), 0);
            while let Some(job) = inbox.recv_timeout(SIGNAL_PERIOD).unwrap_or_else(|_| Some(Box::new(|_| Ok(())))) {
                served = served.and_then(|()| {
                    Python::attach(|py| {
                        py.check_signals()
                            .inspect_err(|_| {
                                signals += 1;
                                raised.interrupted.fetch_add(1, Ordering::Relaxed);
                            })
                            .and_then(|()| job(py))
                    })
                });
                if served.is_err() {
                    cancel.cancel();
                }
            }
            raised.interrupted.fetch_sub(signals, Ordering::Relaxed);
            served.map(|()| worker.join().flatten())
        })
    });
    outcome?.unwrap_or_else(|payload| panic::resume_unwind(payload)).map_err(|error| raised.exception(error))
}
