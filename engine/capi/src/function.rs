//! The host's functions: operators, losses and oracles.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null;

use noisyn::{Error, ErrorKind, Field, Question, Reply, Result, Type, Value};

use crate::call::{c_string, need, text};

/// An operand or the result of a `NoisynFunction`. An operand has every member that applies to its type.
#[repr(C)]
pub struct NoisynValue {
    /// A Boolean, or a bit-vector with zeros above. The result, for those types.
    pub bits: u64,
    /// The nearest double to a number of any type. The result, for a float and for a loss.
    pub number: f64,
    /// Any other value, as a cell would hold it. The result for those types, which is copied once the function returns.
    pub text: *const c_char,
    /// There is no value. An oracle skips a question by setting it.
    pub is_undefined: bool,
}

/// Computes `result`, which starts as all zeros. Returns NULL, or a message that ends the search with an error.
/// It must not throw, or leave by `longjmp`.
pub type NoisynFunction = Option<
    unsafe extern "C" fn(
        payload: *mut c_void,
        operands: *const NoisynValue,
        count: usize,
        result: *mut NoisynValue,
    ) -> *const c_char,
>;

/// What the host gets back in each call.
#[derive(Clone, Copy)]
pub(crate) struct Payload(*mut c_void);

// SAFETY: the header says which callbacks are called from several threads.
unsafe impl Send for Payload {}
// SAFETY: as above.
unsafe impl Sync for Payload {}

impl Payload {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// A function of the host, with its payload.
#[derive(Clone, Copy)]
pub(crate) struct Function(NoisynFunction, Payload);

fn failure(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Engine, message)
}

impl Function {
    pub fn new(function: NoisynFunction, payload: *mut c_void) -> Result<Self> {
        need(function, "function").map(|_| Self(function, Payload(payload)))
    }

    pub fn call<'a>(self, operands: impl IntoIterator<Item = (&'a Value, Type)>, ty: Type) -> Result<Value> {
        let mut texts: Vec<CString> = Vec::new();
        let lend = |(value, ty): (&Value, Type)| {
            let cell = ty.width().is_none().then(|| Field::new("", ty).format(value)).flatten();
            let text = cell.map_or(null(), |cell| {
                texts.push(c_string(&cell));
                texts[texts.len() - 1].as_ptr()
            });
            let (bits, number) = (value.as_word().unwrap_or(0), value.to_f64(ty).unwrap_or(f64::NAN));
            NoisynValue { bits, number, text, is_undefined: *value == Value::Undefined }
        };
        let operands: Vec<_> = operands.into_iter().map(lend).collect();
        let mut result = NoisynValue { bits: 0, number: 0.0, text: null(), is_undefined: false };
        let function = need(self.0, "function")?;
        // SAFETY: see the crate.
        let message = unsafe { function(self.1.0, operands.as_ptr(), operands.len(), &mut result) };
        match ty {
            // SAFETY: see the crate.
            _ if !message.is_null() => Err(failure(unsafe { CStr::from_ptr(message) }.to_string_lossy())),
            _ if result.is_undefined => Ok(Value::Undefined),
            Type::Bool => Ok(Value::Bool(result.bits != 0)),
            Type::Bits { .. } => Ok(Value::word(result.bits, ty)),
            Type::Float => Ok(Value::Float(result.number)),
            _ => {
                // SAFETY: see the crate.
                let cell = unsafe { text(result.text, "result->text") }?;
                Field::new("", ty).parse(cell).ok_or_else(|| failure(format!("{cell:?} is not of type {ty}")))
            }
        }
    }

    pub fn answer(self, question: &Question) -> Result<Reply> {
        let read = |(field, cell): &(&Field, String)| (field.parse(cell).unwrap_or(Value::Undefined), field.ty);
        let inputs: Vec<_> = question.inputs.iter().map(read).collect();
        let answer = self.call(inputs.iter().map(|(value, ty)| (value, *ty)), question.output.ty)?;
        Ok(question.output.format(&answer).map_or(Reply::Skip, Reply::Answer))
    }
}
