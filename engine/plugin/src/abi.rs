//! The C ABI. `include/noisyn_plugin.h` is generated from this file.

#![allow(missing_docs)]

use std::ffi::{c_char, c_void};

/// The version that a plugin states in `NoisynPlugin`. It rises with any change to the layouts here.
pub const NOISYN_ABI_VERSION: u32 = 1;

/// Values of `NoisynType.kind`. Booleans, bit-vectors (zero-extended), floats (IEEE bits) and dates (milliseconds)
/// lie in words; integers and decimals (digits << 8 | scale) in wides; texts and lists in texts.
pub const NOISYN_BOOL: u8 = 0;
pub const NOISYN_BITS: u8 = 1;
pub const NOISYN_INT: u8 = 2;
pub const NOISYN_DECIMAL: u8 = 3;
pub const NOISYN_FLOAT: u8 = 4;
pub const NOISYN_DATE: u8 = 5;
pub const NOISYN_TEXT: u8 = 6;
pub const NOISYN_LIST: u8 = 7;
pub const NOISYN_OPAQUE: u8 = 8;

/// Values of `NoisynColumn.layout`.
pub const NOISYN_WORDS: u32 = 0;
pub const NOISYN_WIDES: u32 = 1;
pub const NOISYN_TEXTS: u32 = 2;

/// Values of `NoisynNode.kind`.
pub const NOISYN_INPUT: u32 = 0;
pub const NOISYN_HOLE: u32 = 1;
pub const NOISYN_LITERAL: u32 = 2;
pub const NOISYN_APPLY: u32 = 3;

/// Values of `NoisynComponent.kind`.
pub const NOISYN_LIBRARY: u32 = 0;
pub const NOISYN_GENERATOR: u32 = 1;
pub const NOISYN_SAMPLER: u32 = 2;
pub const NOISYN_DOMAIN: u32 = 3;

/// Bits of `NoisynOperator.laws`, which docs/plugins.md defines.
pub const NOISYN_COMMUTATIVE: u64 = 1;
pub const NOISYN_LOW_BITS: u64 = 1 << 1;
pub const NOISYN_SELECT: u64 = 1 << 2;
pub const NOISYN_INVERTS_FIRST: u64 = 1 << 3;
pub const NOISYN_INVERTS_SECOND: u64 = 1 << 4;
pub const NOISYN_CONCATENATES: u64 = 1 << 5;
pub const NOISYN_SUBSTRING: u64 = 1 << 6;
pub const NOISYN_SLICES: u64 = 1 << 16;
pub const NOISYN_FINDS: u64 = 1 << 17;
pub const NOISYN_MEASURES: u64 = 1 << 18;
pub const NOISYN_ADDS: u64 = 1 << 19;
pub const NOISYN_SUBTRACTS: u64 = 1 << 20;
pub const NOISYN_RECOVERS: u64 = 1 << 21;
pub const NOISYN_TABULATES: u64 = 1 << 22;

/// Stands for "no limit" in `max_nodes` and `max_errors`.
pub const NOISYN_UNBOUNDED: u64 = 0xffff_ffff_ffff_ffff;

/// How every function answers, so that no memory changes owner.
///
/// The callee calls `give` once for each result, or `fail` with a message, on the calling thread and before it
/// returns. Arguments and results are lent for the length of the call alone. Strings are UTF-8 and end in a zero.
#[repr(C)]
pub struct Reply {
    pub payload: *mut c_void,
    pub give: unsafe extern "C" fn(payload: *mut c_void, result: *const c_void),
    pub fail: unsafe extern "C" fn(payload: *mut c_void, message: *const c_char),
}

/// The state behind an object's functions. Whoever keeps the object calls `retain`, and in the end `release`, on any
/// thread. Either may be null; without `retain`, `release` is called once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Handle {
    pub payload: *const c_void,
    pub retain: Option<unsafe extern "C" fn(payload: *const c_void)>,
    pub release: Option<unsafe extern "C" fn(payload: *const c_void)>,
}

/// `items` may be null if `count` is 0.
#[repr(C)]
pub struct Array<T> {
    pub items: *const T,
    pub count: usize,
}

/// The loss on each example.
pub type Losses = Array<f32>;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Type {
    pub kind: u8,
    /// Of a bit-vector: 1 to 64.
    pub width: u8,
    pub is_signed: bool,
}

/// `data` points to `rows` 64-bit words, to `rows` aligned 128-bit wides, or to UTF-8 in which text `i` lies between
/// `offsets[i]` and `offsets[i + 1]`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Column {
    pub layout: u32,
    pub rows: usize,
    pub data: *const c_void,
    pub offsets: *const usize,
}

/// A name with its value.
#[repr(C)]
pub struct Pair {
    pub name: *const c_char,
    pub value: *const c_char,
}

/// Computes an operator on a block of rows. Its functions are called from several threads at once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Kernel {
    pub handle: Handle,
    /// Gives the results as one `NoisynColumn`, or as several in order.
    pub apply: Option<unsafe extern "C" fn(payload: *const c_void, operands: Array<Column>, reply: *const Reply)>,
    /// Optional. Writes the results for operands packed in aligned lanes of `lane` bytes, each operand as long as
    /// `out`, and returns true; or returns false. It gives nothing, but may fail.
    pub apply_lanes: Option<
        unsafe extern "C" fn(
            payload: *const c_void,
            lane: usize,
            operands: Array<*const u8>,
            out: *mut u8,
            bytes: usize,
            reply: *const Reply,
        ) -> bool,
    >,
    /// Optional. As `apply`, but solves for the operand at `position`, which holds the wanted result.
    pub invert: Option<
        unsafe extern "C" fn(payload: *const c_void, position: usize, operands: Array<Column>, reply: *const Reply),
    >,
}

/// An operator at fixed types.
#[repr(C)]
pub struct Operator {
    pub name: *const c_char,
    /// May be null.
    pub symbol: *const c_char,
    pub indices: Array<u32>,
    pub operands: Array<Type>,
    pub result: Type,
    pub laws: u64,
    /// Templates by target language.
    pub forms: Array<Pair>,
    /// A library's operator has a kernel, a user's a body, and a domain's neither.
    pub kernel: Kernel,
    pub body: Term,
}

#[repr(C)]
pub struct Node {
    pub kind: u32,
    pub ty: Type,
    /// The position of the input, the hole, or the operator in `NoisynGrammar.operators`.
    pub index: usize,
    /// Earlier nodes.
    pub operands: Array<u32>,
    /// Of a literal: one row.
    pub value: Column,
}

/// Operands first, the root last.
#[repr(C)]
pub struct Term {
    pub nodes: Array<Node>,
}

#[repr(C)]
pub struct Rule {
    pub pattern: Term,
    /// The nonterminal of each hole.
    pub holes: Array<usize>,
    pub weight: f64,
}

#[repr(C)]
pub struct Nonterminal {
    pub name: *const c_char,
    pub ty: Type,
    pub rules: Array<Rule>,
    /// It also derives every constant.
    pub constants: bool,
}

#[repr(C)]
pub struct Input {
    pub name: *const c_char,
    pub ty: Type,
}

#[repr(C)]
pub struct Grammar {
    /// A body uses only operators before its own.
    pub operators: Array<Operator>,
    pub inputs: Array<Input>,
    /// The start first.
    pub nonterminals: Array<Nonterminal>,
    pub max_nodes: u64,
}

/// What a generator, sampler or domain is made from.
#[repr(C)]
pub struct Setup {
    pub grammar: Grammar,
    pub max_errors: u64,
    /// Of the regularizer: 0 additive over rules, 1 never less than a subterm's, 2 unknown.
    pub growth: u32,
    pub description_length: bool,
    pub custom_loss: bool,
    /// The regularizer is just the number of instructions.
    pub by_instructions: bool,
    pub unlabelled: Array<Column>,
    pub options: Array<Pair>,
    pub seed: u64,
    pub memory: usize,
    pub programs: usize,
}

/// The host's threads and clock. Callable from any thread.
#[repr(C)]
pub struct Host {
    pub payload: *const c_void,
    pub should_stop: unsafe extern "C" fn(payload: *const c_void) -> bool,
    pub threads: unsafe extern "C" fn(payload: *const c_void) -> usize,
    pub parallel: unsafe extern "C" fn(
        payload: *const c_void,
        count: usize,
        job: unsafe extern "C" fn(state: *const c_void, index: usize),
        state: *const c_void,
    ),
    pub note: unsafe extern "C" fn(payload: *const c_void, text: *const c_char),
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Score {
    pub risk: f64,
    pub penalty: f64,
    pub errors: usize,
    pub over_bound: bool,
    /// 0 if the program explains the sample; 1 over the noise bound, 2 a poor fit, 3 too few rows.
    pub doubt: u32,
}

/// The cost on one sample. Callable from any thread.
#[repr(C)]
pub struct Judge {
    pub payload: *const c_void,
    /// Gives a `NoisynScore`, or nothing for a program outside the grammar.
    pub score: unsafe extern "C" fn(payload: *const c_void, program: *const Term, reply: *const Reply),
    /// Gives a `NoisynScore`, without penalty and doubt, for these values on the sample.
    pub risk: unsafe extern "C" fn(payload: *const c_void, predicted: *const Column, reply: *const Reply),
    /// Gives a double.
    pub penalty:
        unsafe extern "C" fn(payload: *const c_void, term: *const Term, weight: f64, bits: f64, reply: *const Reply),
}

#[repr(C)]
pub struct Examples {
    pub inputs: Array<Column>,
    pub outputs: Column,
    pub tolerance: f64,
}

#[repr(C)]
pub struct Round {
    pub rows: Array<u32>,
    /// Null if a domain has the data.
    pub examples: *const Examples,
    pub judge: Judge,
    pub host: Host,
}

#[repr(C)]
pub struct Generated {
    /// The best first.
    pub programs: Array<Term>,
    /// The first is proved best on the sample.
    pub exact: bool,
    /// No other program is without error on the sample.
    pub complete: bool,
    pub out_of_memory: bool,
    /// It would have gone on, but for a limit on steps in its own options.
    pub out_of_effort: bool,
}

/// The dataset and the programs so far. `rows` may be null, for all rows.
#[repr(C)]
pub struct Explored {
    pub payload: *const c_void,
    pub size: usize,
    pub programs: Array<Term>,
    pub latest: Array<Term>,
    /// Gives a `NoisynLosses` that lasts as long as this struct, or nothing.
    pub losses: unsafe extern "C" fn(payload: *const c_void, program: usize, reply: *const Reply),
    /// Gives a double.
    pub risk:
        unsafe extern "C" fn(payload: *const c_void, program: usize, rows: *const Array<u32>, reply: *const Reply),
}

#[repr(C)]
pub struct Generator {
    pub handle: Handle,
    /// Gives a `NoisynGenerated`.
    pub generate: Option<unsafe extern "C" fn(payload: *const c_void, round: *const Round, reply: *const Reply)>,
}

#[repr(C)]
pub struct Sampler {
    pub handle: Handle,
    /// Gives a `NoisynNumbers` of at least `size` distinct rows.
    pub sample: Option<
        unsafe extern "C" fn(
            payload: *const c_void,
            explored: *const Explored,
            size: usize,
            host: *const Host,
            reply: *const Reply,
        ),
    >,
}

/// Its functions are called from several threads at once.
#[repr(C)]
pub struct Domain {
    pub handle: Handle,
    pub size: usize,
    /// Gives a double. `rows` may be null, for all rows.
    pub risk: Option<
        unsafe extern "C" fn(
            payload: *const c_void,
            program: *const Term,
            rows: *const Array<u32>,
            reply: *const Reply,
        ),
    >,
    /// Optional. Gives a `NoisynLosses`, or nothing.
    pub losses: Option<unsafe extern "C" fn(payload: *const c_void, program: *const Term, reply: *const Reply)>,
}

/// One line of a library's catalogue.
#[repr(C)]
pub struct Entry {
    pub name: *const c_char,
    pub signature: *const c_char,
    pub summary: *const c_char,
}

/// An operator library, or the maker of a generator, sampler or domain. Callable from any thread.
#[repr(C)]
pub struct Component {
    pub kind: u32,
    pub name: *const c_char,
    pub summary: *const c_char,
    pub handle: Handle,
    /// Not of a library. Gives a `NoisynGenerator`, `NoisynSampler` or `NoisynDomain`.
    pub create: Option<unsafe extern "C" fn(payload: *const c_void, setup: *const Setup, reply: *const Reply)>,
    /// Of a library. Gives the `NoisynOperator` that a name or symbol stands for at these types, or nothing.
    pub resolve: Option<
        unsafe extern "C" fn(
            payload: *const c_void,
            name: *const c_char,
            indices: Array<u32>,
            operands: Array<Type>,
            reply: *const Reply,
        ),
    >,
    /// Of a library. Gives a `NoisynEntry` for each operator.
    pub catalogue: Option<unsafe extern "C" fn(payload: *const c_void, reply: *const Reply)>,
    /// Of a library, and optional. Gives a `const char *`: the source code that its forms for a target language use.
    pub helpers: Option<unsafe extern "C" fn(payload: *const c_void, target: *const c_char, reply: *const Reply)>,
}

/// What the entry point gives. `abi_version` stays first, and `NoisynReply` stays as it is, in every version.
#[repr(C)]
pub struct Plugin {
    pub abi_version: u32,
    pub name: *const c_char,
    pub components: Array<Component>,
}

/// A plugin's entry point. It is called `noisyn_plugin`, or `NAME_plugin` in the file `libNAME.so`.
pub type EntryPoint = unsafe extern "C" fn(reply: *const Reply);
