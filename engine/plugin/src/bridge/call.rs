//! The calling convention: replies, borrowed memory and handles.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use noisyn_core::{Error, Result};

use crate::abi::{Array, Handle, Reply};

/// What a payload or an argument points to.
pub fn state<'a, T>(pointer: *const c_void) -> &'a T {
    // SAFETY: see the parent module.
    unsafe { &*pointer.cast() }
}

/// A payload that lends `value` for the length of one call.
pub fn payload<T>(value: &T) -> *const c_void {
    std::ptr::from_ref(value).cast()
}

/// A string of the ABI. Null is empty.
pub fn read_text(text: *const c_char) -> String {
    // SAFETY: see the parent module.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

impl<T> Array<T> {
    /// An array that borrows `items`.
    pub(super) fn of(items: &[T]) -> Self {
        Self { items: items.as_ptr(), count: items.len() }
    }

    pub(super) fn read<'a>(&self) -> &'a [T] {
        // SAFETY: see the parent module.
        if self.items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(self.items, self.count) } }
    }
}

/// Runs `work`, and turns a panic into an error, since none may cross the ABI.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(format!("a plugin panicked: {}", text.unwrap_or("it gave no message"))))
    })
}

/// The body of a C function: runs `work`, and reports its failure.
pub fn answer(reply: *const Reply, work: impl FnOnce() -> Result<()>) {
    if let Err(error) = guarded(work) {
        let reply: &Reply = state(reply.cast());
        // SAFETY: see the parent module.
        unsafe { (reply.fail)(reply.payload, c_text(&error.to_string()).as_ptr()) }
    }
}

/// Hands over one result.
#[allow(clippy::unnecessary_wraps)]
pub fn give<T>(reply: *const Reply, result: &T) -> Result<()> {
    let reply: &Reply = state(reply.cast());
    // SAFETY: see the parent module.
    unsafe { (reply.give)(reply.payload, payload(result)) };
    Ok(())
}

/// Calls a C function, passes each result that it gives through `read`, and returns the last.
#[inline]
pub fn ask<R, T, F: FnMut(&R) -> Result<T>>(call: impl FnOnce(*const Reply), read: F) -> Result<Option<T>> {
    struct Inbox<T, F>(Result<Option<T>>, F);

    unsafe extern "C" fn give<R, T, F: FnMut(&R) -> Result<T>>(inbox: *mut c_void, result: *const c_void) {
        // SAFETY: the payload is the inbox below.
        let Inbox(outcome, read) = unsafe { &mut *inbox.cast::<Inbox<T, F>>() };
        if outcome.is_ok() && !result.is_null() {
            *outcome = guarded(|| read(state(result))).map(Some);
        }
    }
    unsafe extern "C" fn fail<T, F>(inbox: *mut c_void, message: *const c_char) {
        // SAFETY: the payload is the inbox below.
        unsafe { (*inbox.cast::<Inbox<T, F>>()).0 = Err(Error::new(read_text(message))) };
    }

    let mut inbox = Inbox(Ok(None), read);
    call(&Reply { payload: (&raw mut inbox).cast(), give: give::<R, T, F>, fail: fail::<T, F> });
    inbox.0
}

/// As [`ask`], for a function that must give a result.
pub fn require<R, T>(call: impl FnOnce(*const Reply), read: impl FnMut(&R) -> Result<T>) -> Result<T> {
    ask(call, read)?.ok_or_else(|| Error::new("it returned without giving a result"))
}

/// Keeps alive what is lent across the ABI.
#[derive(Default)]
pub struct Arena(RefCell<Vec<Box<dyn Any>>>);

impl Arena {
    /// Keeps an owner of heap memory, which does not move with it.
    pub fn keep(&self, owner: impl Any) {
        self.0.borrow_mut().push(Box::new(owner));
    }

    pub fn text(&self, text: &str) -> *const c_char {
        let text = c_text(text).into_bytes_with_nul();
        self.array(text).items.cast()
    }

    pub fn array<T: 'static>(&self, items: impl IntoIterator<Item = T>) -> Array<T> {
        let items: Vec<T> = items.into_iter().collect();
        let array = Array::of(&items);
        self.keep(items);
        array
    }

    pub fn try_array<T: 'static>(&self, items: impl IntoIterator<Item = Result<T>>) -> Result<Array<T>> {
        Ok(self.array(items.into_iter().collect::<Result<Vec<T>>>()?))
    }

    /// A handle whose payload points to `value`.
    pub fn handle<T: Send + Sync + 'static>(&self, value: T) -> Handle {
        unsafe extern "C" fn retain<T>(payload: *const c_void) {
            // SAFETY: the payload is a live `Arc<T>`.
            unsafe { Arc::increment_strong_count(payload.cast::<T>()) }
        }
        unsafe extern "C" fn release<T>(payload: *const c_void) {
            // A destructor that panics has no one to tell.
            let _ = guarded(|| {
                // SAFETY: the payload is an `Arc<T>` that was retained.
                unsafe { Arc::decrement_strong_count(payload.cast::<T>()) };
                Ok(())
            });
        }
        let shared = Arc::new(value);
        let payload = Arc::as_ptr(&shared).cast();
        self.keep(shared);
        Handle { payload, retain: Some(retain::<T>), release: Some(release::<T>) }
    }
}

/// A handle that is retained.
pub struct Owned(Handle);

// SAFETY: the ABI says which functions must be thread-safe; the others are called only through `&mut`.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    pub fn new(handle: Handle) -> Self {
        // SAFETY: see the parent module.
        handle.retain.inspect(|retain| unsafe { retain(handle.payload) });
        Self(handle)
    }

    pub fn payload(&self) -> *const c_void {
        self.0.payload
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: see the parent module.
        self.0.release.inspect(|release| unsafe { release(self.0.payload) });
    }
}

/// A struct of the ABI whose functions may be called from any thread.
pub struct Shared<T>(pub T);

// SAFETY: as the ABI says of the structs that are wrapped in this.
unsafe impl<T> Sync for Shared<T> {}
// SAFETY: as above.
unsafe impl<T> Send for Shared<T> {}
