//! The most that the readers accept. Past a limit they refuse at once, and name it.

/// Bytes in a YAML spec, with its aliases expanded; and in an expression.
pub const SPEC_BYTES: usize = 1 << 20;

/// Keys and values in a YAML spec, with its aliases expanded.
pub const SPEC_VALUES: usize = 100_000;

/// The `[` and `{` in a YAML spec. This bounds their depth even where quotes hide which of them are closed.
pub const BRACKETS: usize = 10_000;

/// Bytes in a SyGuS file.
pub const SYGUS_BYTES: usize = 64 << 20;

/// Words, quotes and opening parentheses in a SyGuS file. Reading takes up to 200 bytes for each.
pub const SYGUS_TOKENS: usize = 8_000_000;

/// Nonterminals in a grammar, operators that a spec defines, and operands in a call.
pub const NAMES: usize = 1000;

/// `let` bindings in an expression.
pub const BINDINGS: usize = 10_000;

/// The parameters of a SyGuS function, the variables of a file, and its constraints that are no plain examples.
pub const SYGUS_ITEMS: usize = 20_000;

/// Levels of nesting in an expression or a SyGuS term. Each operator of a chain like `a + b + c` is one.
pub const NESTING: usize = 500;

/// Instructions in a defined operator, with the definitions that it calls written out; and nodes in a rule.
pub const EXPANSION: usize = 100_000;

/// Defined operators that call one another in a chain.
pub const CALL_DEPTH: usize = 100;

/// Takes a recursive step, on a new stack if this one runs low. A host's threads may have too little for [`NESTING`].
pub(crate) fn descend<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, step)
}
