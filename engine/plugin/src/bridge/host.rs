//! The host's threads and clock across the ABI.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

use noisyn_core::Host;

use super::call::{Shared, c_text, guarded, payload, read_text, state};
use crate::abi;

type Job = unsafe extern "C" fn(*const c_void, usize);

pub fn lend(host: &&dyn Host) -> abi::Host {
    unsafe extern "C" fn should_stop(payload: *const c_void) -> bool {
        state::<&dyn Host>(payload).should_stop()
    }
    unsafe extern "C" fn threads(payload: *const c_void) -> usize {
        state::<&dyn Host>(payload).threads()
    }
    unsafe extern "C" fn parallel(payload: *const c_void, count: usize, job: Job, job_state: *const c_void) {
        let job_state = &Shared(job_state);
        // SAFETY: see the parent module.
        let run = move |index| unsafe { job({ job_state }.0, index) };
        state::<&dyn Host>(payload).parallel(count, &run);
    }
    unsafe extern "C" fn note(payload: *const c_void, text: *const c_char) {
        // A listener that panics loses only the note.
        let _ = guarded(|| {
            state::<&dyn Host>(payload).note(&read_text(text));
            Ok(())
        });
    }
    abi::Host { payload: payload(host), should_stop, threads, parallel, note }
}

impl Host for Shared<&abi::Host> {
    fn should_stop(&self) -> bool {
        // SAFETY: see the parent module.
        unsafe { (self.0.should_stop)(self.0.payload) }
    }

    fn threads(&self) -> usize {
        // SAFETY: see the parent module.
        unsafe { (self.0.threads)(self.0.payload) }
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn run(job: *const c_void, index: usize) {
            state::<&(dyn Fn(usize) + Sync)>(job)(index);
        }
        // A job's panic is carried around the host, and goes on from here.
        let panic = Mutex::new(None);
        let caught: &(dyn Fn(usize) + Sync) = &|index| {
            if let Err(cause) = catch_unwind(AssertUnwindSafe(|| job(index)))
                && let Ok(mut panic) = panic.lock()
            {
                *panic = Some(cause);
            }
        };
        // SAFETY: see the parent module.
        unsafe { (self.0.parallel)(self.0.payload, count, run, payload(&caught)) };
        if let Ok(Some(cause)) = panic.into_inner() {
            resume_unwind(cause);
        }
    }

    fn note(&self, text: &str) {
        // SAFETY: see the parent module.
        unsafe { (self.0.note)(self.0.payload, c_text(text).as_ptr()) }
    }
}
