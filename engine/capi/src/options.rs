//! The options of a call.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use noisyn::{Cancel, Configure, Engine, Listener, Loss, Result, Search, Type};

use crate::call::{NoisynError, attempt, c_string, give, need, text};
use crate::function::{Function, NoisynFunction, Payload};

/// Settings and callbacks, for any number of calls.
#[derive(Default)]
pub struct NoisynOptions {
    pairs: Vec<(String, String)>,
    cancel: Cancel,
    progress: Option<Listener>,
    loss: Option<Function>,
}

/// Hears a line of news, on any of the call's threads.
pub type NoisynListener = Option<unsafe extern "C" fn(payload: *mut c_void, news: *const c_char)>;

/// Rust's options for one call.
pub(crate) fn configure<T: Configure + AsMut<Search>>(options: Option<&NoisynOptions>, engine: &Engine) -> Result<T> {
    let Some(options) = options else { return Ok(T::default()) };
    let mut configured = T::from_pairs(engine, &options.pairs)?;
    let search = configured.as_mut();
    (search.cancel, search.progress) = (options.cancel.clone(), options.progress.clone());
    Ok(configured)
}

pub(crate) fn loss(options: Option<&NoisynOptions>) -> Option<Loss> {
    let function = options?.loss?;
    Some(Arc::new(move |predicted, expected, ty| {
        let loss = function.call([(predicted, ty), (expected, ty)], Type::Float)?;
        Ok(loss.to_f64(Type::Float).unwrap_or(f64::NAN))
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_options_new(out: *mut *mut NoisynOptions) -> *mut NoisynError {
    give(out, || Ok(NoisynOptions::default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_options_delete(options: Option<Box<NoisynOptions>>) {
    drop(options);
}

/// Sets the option that the command line calls `--name`, with `_` for `-`: "target", "max_errors", "timeout".
/// A list, such as "inputs", gains one item. The call that uses the options checks them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_options_set(
    options: Option<&mut NoisynOptions>,
    name: *const c_char,
    value: *const c_char,
) -> *mut NoisynError {
    attempt(|| {
        need(options, "options")?.pairs.push((text(name, "name")?.into(), text(value, "value")?.into()));
        Ok(())
    })
}

/// Sets the loss of a row for `noisyn_engine_learn`. `function` gets the predicted and the expected value, from several
/// threads at once, and gives a `number` that is not negative.
#[unsafe(no_mangle)]
pub extern "C" fn noisyn_options_set_loss(
    options: Option<&mut NoisynOptions>,
    function: NoisynFunction,
    payload: *mut c_void,
) -> *mut NoisynError {
    attempt(|| {
        need(options, "options")?.loss = Some(Function::new(function, payload)?);
        Ok(())
    })
}

/// Tells `listener` of progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_options_set_progress(
    options: Option<&mut NoisynOptions>,
    listener: NoisynListener,
    payload: *mut c_void,
) -> *mut NoisynError {
    attempt(|| {
        let (listener, payload) = (need(listener, "listener")?, Payload::new(payload));
        need(options, "options")?.progress =
            Some(Arc::new(move |news| listener(payload.get(), c_string(&news.to_string()).as_ptr())));
        Ok(())
    })
}

/// Ends every call that uses these options, now or later. A search gives its best program so far.
/// It may be called from another thread, a callback or a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn noisyn_options_cancel(options: Option<&NoisynOptions>) -> *mut NoisynError {
    attempt(|| need(options, "options").map(|options| options.cancel.cancel()))
}
