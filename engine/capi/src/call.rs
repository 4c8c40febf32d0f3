//! The calling convention: errors, strings and results.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};

use noisyn::{Error, ErrorKind, Result};
use serde::Serialize;

/// A failure.
pub struct NoisynError {
    kind: NoisynErrorKind,
    message: CString,
}

/// What an error is about.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum NoisynErrorKind {
    /// There is no error.
    None,
    /// The call itself: a null or invalid argument, or an unknown name.
    Usage,
    /// The content of a table, a saved program or a model.
    Data,
    /// A spec or a SyGuS file.
    Spec,
    /// A plugin, a callback, or a search that could not go on.
    Engine,
    /// Reading or writing.
    Io,
    /// Work that has no partial result was cancelled.
    Cancelled,
    /// A bug in noisyn.
    Panic,
}

pub(crate) fn usage(message: String) -> Error {
    Error::new(ErrorKind::Usage, message)
}

/// A zero within the text becomes U+FFFD, so that the rest is not lost.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// The body of a function that can fail.
pub(crate) fn attempt(work: impl FnOnce() -> Result<()>) -> *mut NoisynError {
    let (kind, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return null_mut(),
        Ok(Err(error)) => {
            let kind = match error.kind() {
                ErrorKind::Usage => NoisynErrorKind::Usage,
                ErrorKind::Data => NoisynErrorKind::Data,
                ErrorKind::Spec => NoisynErrorKind::Spec,
                ErrorKind::Io(_) => NoisynErrorKind::Io,
                ErrorKind::Cancelled => NoisynErrorKind::Cancelled,
                _ => NoisynErrorKind::Engine,
            };
            (kind, error.to_string())
        }
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (NoisynErrorKind::Panic, format!("noisyn panicked: {}", text.unwrap_or_default()))
        }
    };
    Box::into_raw(Box::new(NoisynError { kind, message: c_string(&message) }))
}

/// The body of a function that gives a pointer through `out`.
pub(crate) unsafe fn give_raw<T>(out: *mut *mut T, work: impl FnOnce() -> Result<*mut T>) -> *mut NoisynError {
    attempt(|| {
        need((!out.is_null()).then_some(()), "out")?;
        out.write(null_mut());
        out.write(work()?);
        Ok(())
    })
}

/// The body of a function that gives a handle.
pub(crate) unsafe fn give<T>(out: *mut *mut T, work: impl FnOnce() -> Result<T>) -> *mut NoisynError {
    give_raw(out, || Ok(Box::into_raw(Box::new(work()?))))
}

/// The body of a function that gives a string.
pub(crate) unsafe fn give_text(out: *mut *mut c_char, work: impl FnOnce() -> Result<String>) -> *mut NoisynError {
    give_raw(out, || Ok(c_string(&work()?).into_raw()))
}

/// The body of a function that gives JSON.
pub(crate) unsafe fn give_json<T: Serialize>(
    out: *mut *mut c_char,
    work: impl FnOnce() -> Result<T>,
) -> *mut NoisynError {
    give_text(out, || serde_json::to_string(&work()?).map_err(|error| Error::new(ErrorKind::Data, error)))
}

/// The body of a function that fills in a number or a struct.
pub(crate) unsafe fn fill<T>(out: *mut T, work: impl FnOnce() -> Result<T>) -> *mut NoisynError {
    attempt(|| {
        need((!out.is_null()).then_some(()), "out")?;
        out.write(work()?);
        Ok(())
    })
}

/// An argument that must not be null.
pub(crate) fn need<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| usage(format!("`{name}` is null")))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    let text = need((!pointer.is_null()).then(|| CStr::from_ptr(pointer)), name)?;
    text.to_str().map_err(|_| usage(format!("`{name}` is not UTF-8")))
}

/// A string that may be null.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    (!pointer.is_null()).then(|| text(pointer, name)).transpose()
}

/// An array, which may be null if it is empty.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if count > u32::MAX as usize => Err(usage(format!("`{name}` cannot have {count} items"))),
        _ => need((!items.is_null()).then(|| std::slice::from_raw_parts(items, count)), name),
    }
}

/// Checks a position in something of this length.
pub(crate) fn within(index: usize, count: usize, name: &str) -> Result<usize> {
    if index < count { Ok(index) } else { Err(usage(format!("there is no {name} {index}, as there are {count}"))) }
}

/// The library's version, such as "1.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn noisyn_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// What went wrong, where, and how to fix it. NULL for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn noisyn_error_message(error: Option<&NoisynError>) -> *const c_char {
    error.map_or(null(), |error| error.message.as_ptr())
}

/// What the error is about.
#[unsafe(no_mangle)]
pub extern "C" fn noisyn_error_kind(error: Option<&NoisynError>) -> NoisynErrorKind {
    error.map_or(NoisynErrorKind::None, |error| error.kind)
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_error_delete(error: Option<Box<NoisynError>>) {
    drop(error);
}

/// Deletes a string that the library gave. `free` must not be used on one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_string_delete(string: *mut c_char) {
    drop((!string.is_null()).then(|| CString::from_raw(string)));
}
