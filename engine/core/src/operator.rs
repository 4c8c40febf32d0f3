//! Operators, their batch kernels, and the libraries that supply them.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Column, Result, Slice, Term, Type, bail};

bitflags::bitflags! {
    /// What an operator promises. Searches go by these, never by names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Laws: u64 {
        /// The two operands can be swapped.
        const COMMUTATIVE = 1;
        /// Operands and result are bit-vectors of one width, and for every `k` the low `k` bits of the result
        /// depend on the low `k` bits of the operands alone.
        const LOW_BITS = 1 << 1;
        /// The result is the second operand where the first is true, and otherwise the third.
        const SELECT = 1 << 2;
        /// [`Kernel::invert`] solves for the first operand.
        const INVERTS_FIRST = 1 << 3;
        /// [`Kernel::invert`] solves for the second operand.
        const INVERTS_SECOND = 1 << 4;
        /// The result is the first operand followed by the second.
        const CONCATENATES = 1 << 5;
        /// The result is a contiguous part of the first operand.
        const SUBSTRING = 1 << 6;
        /// Of a text, a start counted from 0 and a length, the result is that part, as far as the text goes.
        const SLICES = 1 << 16;
        /// Of a text, another and a start, the result is where the other first stands from there on, or -1.
        const FINDS = 1 << 17;
        /// The result is the length of the operand.
        const MEASURES = 1 << 18;
        /// The result is the sum of two numbers.
        const ADDS = 1 << 19;
        /// The result is the first number less the second.
        const SUBTRACTS = 1 << 20;
        /// The result may be defined where an operand is not.
        const RECOVERS = 1 << 21;
        /// The second operand is a list of entries, and the lists that its inverse gives for several rows can be
        /// joined into one that serves them all.
        const TABULATES = 1 << 22;
    }
}

/// Computes an operator for a block of rows at a time.
///
/// All operands have the same number of rows, at least one. Equal operands must give equal results.
pub trait Kernel: Any + Send + Sync {
    /// Appends one result for each row to `out`.
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()>;

    /// As [`apply`](Self::apply), for Booleans and bit-vectors packed in aligned lanes of `lane` bytes. A lane is
    /// narrower than its type only under [`Laws::LOW_BITS`]. Returns false if the kernel has no such path.
    fn apply_lanes(&self, _lane: usize, _operands: &[&[u8]], _out: &mut [u8]) -> Result<bool> {
        Ok(false)
    }

    /// Appends, for each row, a value of the operand at `position` that gives the wanted result, if there is one.
    /// `operands` holds the wanted result in that position.
    fn invert(&self, _position: usize, _operands: &[Slice], _out: &mut Column) -> Result<()> {
        bail!("the operator declares an inverse, but its kernel has none")
    }
}

impl<F: Fn(&[Slice], &mut Column) + Send + Sync + 'static> Kernel for F {
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()> {
        self(operands, out);
        Ok(())
    }
}

/// An unsigned integer that holds one Boolean or bit-vector, or its low bits.
pub trait Lane: bytemuck::Pod + Into<u64> + Send + Sync {
    /// The low bits of a word.
    fn truncate(word: u64) -> Self;
}

macro_rules! lanes {
    ($($ty:ty),*) => {$(impl Lane for $ty {
        #[inline(always)]
        fn truncate(word: u64) -> Self {
            word as Self
        }
    })*};
}

lanes!(u8, u16, u32, u64);

/// What an operator means.
#[derive(Clone)]
pub enum Semantics {
    /// A library's kernel.
    Kernel(Arc<dyn Kernel>),
    /// A user's definition, in which hole `i` is operand `i`.
    Body(Term),
    /// Only a [`Domain`](crate::Domain) knows.
    Opaque,
}

/// An operator at fixed types.
#[derive(Clone)]
pub struct Operator {
    /// The name that calls it in a spec and in a saved program.
    pub name: String,
    /// The numbers that it takes besides operands, as `extract[7, 0]` does.
    pub indices: Vec<u32>,
    /// The infix or prefix symbol that stands for it at these types.
    pub symbol: Option<String>,
    /// The types of the operands.
    pub operands: Vec<Type>,
    /// The type of the result.
    pub result: Type,
    /// What it promises.
    pub laws: Laws,
    /// Templates by target language, such as `("smtlib", "(bvadd {0} {1})")`.
    pub forms: Vec<(String, String)>,
    /// What it means.
    pub semantics: Semantics,
}

impl Operator {
    /// An operator with no symbol, laws or forms.
    pub fn new(name: impl Into<String>, operands: &[Type], result: Type, kernel: impl Kernel) -> Self {
        Self::with_semantics(name, operands, result, Semantics::Kernel(Arc::new(kernel)))
    }

    /// As [`new`](Self::new), for a definition or an opaque operator.
    pub fn with_semantics(name: impl Into<String>, operands: &[Type], result: Type, semantics: Semantics) -> Self {
        let (name, operands, laws) = (name.into(), operands.to_vec(), Laws::empty());
        Self { name, indices: Vec::new(), symbol: None, operands, result, laws, forms: Vec::new(), semantics }
    }

    /// The template for a target language.
    pub fn form(&self, target: &str) -> Option<&str> {
        self.forms.iter().find(|(name, _)| name == target).map(|(_, form)| form.as_str())
    }

    /// Appends one result for each of `rows` rows to `out`.
    pub fn apply(&self, operands: &[Slice], rows: usize, out: &mut Column) -> Result<()> {
        let before = out.len();
        match &self.semantics {
            _ if rows == 0 => {}
            Semantics::Kernel(kernel) => kernel.apply(operands, out)?,
            Semantics::Body(body) => body.evaluate_into(&[], operands, rows, out)?,
            Semantics::Opaque => bail!("`{}` has a meaning only in its domain", self.name),
        }
        if out.len() != before + rows {
            bail!("the operator `{}` gave {} results for {rows} rows", self.name, out.len() - before);
        }
        Ok(())
    }

    /// Applies an operator on Booleans and bit-vectors to packed lanes; see [`Kernel::apply_lanes`].
    pub fn apply_lanes<T: Lane>(&self, operands: &[&[T]], out: &mut [T]) -> Result<()> {
        let bytes: SmallVec<[&[u8]; 4]> = operands.iter().map(|lanes| bytemuck::cast_slice(lanes)).collect();
        if let Semantics::Kernel(kernel) = &self.semantics
            && kernel.apply_lanes(size_of::<T>(), &bytes, bytemuck::cast_slice_mut(out))?
        {
            return Ok(());
        }
        let widen = |lanes: &&[T]| Column::Words(lanes.iter().map(|&lane| lane.into()).collect());
        let (wide, mut results): (Vec<_>, _) = (operands.iter().map(widen).collect(), Column::new(self.result));
        self.apply(&wide.iter().map(Column::as_slice).collect::<Vec<_>>(), out.len(), &mut results)?;
        out.iter_mut().zip(results.as_slice().words()).for_each(|(lane, &word)| *lane = T::truncate(word));
        Ok(())
    }
}

/// A shared [`Operator`]. Two are equal if they have the same name, indices and types.
#[derive(Clone)]
pub struct Op(Arc<Operator>);

impl From<Operator> for Op {
    fn from(operator: Operator) -> Self {
        Self(Arc::new(operator))
    }
}

impl Deref for Op {
    type Target = Operator;

    fn deref(&self) -> &Operator {
        &self.0
    }
}

impl PartialEq for Op {
    fn eq(&self, other: &Self) -> bool {
        // A user's definition may take the name of a library's operator, and call it by its symbol.
        let is_defined = |op: &Self| matches!(op.semantics, Semantics::Body(_));
        Arc::ptr_eq(&self.0, &other.0)
            || (&self.name, &self.indices, &self.operands, self.result, is_defined(self))
                == (&other.name, &other.indices, &other.operands, other.result, is_defined(other))
    }
}

impl Eq for Op {}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// One line of a library's catalogue.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The operator's name.
    pub name: String,
    /// Its types, for people: `(bits, bits) -> bool`.
    pub signature: String,
    /// What it does.
    pub summary: String,
}

/// A family of operators, overloaded by type.
pub trait Library: Send + Sync {
    /// The operator that a name, a symbol such as `+`, or an SMT-LIB name stands for at these types.
    ///
    /// The result's own name, indices and operand types must resolve to it again.
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>>;

    /// Every operator, for listings and suggestions.
    fn catalogue(&self) -> Vec<Entry>;

    /// Source code in a target language, which defines the names that the operators' forms use.
    fn helpers(&self, _target: &str) -> Result<String> {
        Ok(String::new())
    }
}

/// A fixed list of operators is a library.
impl Library for Vec<Operator> {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        let named = |operator: &Operator| operator.name == name || operator.symbol.as_deref() == Some(name);
        Ok(self.iter().find(|op| named(op) && op.indices == indices && op.operands == operands).cloned())
    }

    fn catalogue(&self) -> Vec<Entry> {
        let entry = |operator: &Operator| {
            let operands: Vec<_> = operator.operands.iter().map(Type::to_string).collect();
            let signature = format!("({}) -> {}", operands.join(", "), operator.result);
            Entry { name: operator.name.clone(), signature, summary: String::new() }
        };
        self.iter().map(entry).collect()
    }
}
