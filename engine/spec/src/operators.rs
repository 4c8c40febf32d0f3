//! The operators that a spec can call: a library's, and those that it defines.

use foldhash::HashMap;
use noisyn_core::{Laws, Library, Node, Op, Operator, Semantics, Term, Type};

use crate::error::{Fault, Span};
use crate::limits::{CALL_DEPTH, EXPANSION};

/// What it takes to evaluate an operator.
#[derive(Clone, Copy)]
struct Expansion {
    instructions: usize,
    calls: usize,
}

/// The answers for one name, by indices and operand types.
type Overloads = Vec<(Vec<u32>, Vec<Type>, Option<Op>)>;

pub(crate) struct Operators<'a> {
    pub library: &'a dyn Library,
    resolved: HashMap<String, Overloads>,
    expansions: HashMap<Op, Expansion>,
}

impl<'a> Operators<'a> {
    pub fn new(library: &'a dyn Library) -> Self {
        Self { library, resolved: HashMap::default(), expansions: HashMap::default() }
    }

    /// The library's operator at these types. Each question crosses the plugin ABI once.
    pub fn resolve(&mut self, name: &str, indices: &[u32], types: &[Type], at: &Span) -> Result<Option<Op>, Fault> {
        let overloads = self.resolved.get(name).map_or(&[][..], Vec::as_slice);
        if let Some((_, _, op)) = overloads.iter().find(|known| known.0 == indices && known.1 == types) {
            return Ok(op.clone());
        }
        let found = self.library.resolve(name, indices, types).map_err(|error| Fault::new(at, error.to_string()))?;
        let op = found.map(Op::from);
        self.resolved.entry(name.to_owned()).or_default().push((indices.to_vec(), types.to_vec(), op.clone()));
        Ok(op)
    }

    /// An operator that means `body`, in which hole `i` is operand `i`, with the laws that follow from it.
    pub fn define(&mut self, name: &str, operands: &[Type], body: Term, at: &Span) -> Result<Op, Fault> {
        let mut own = Expansion { instructions: 0, calls: 1 };
        for op in applied(&body) {
            let callee = self.expansions.get(op).copied().unwrap_or(Expansion { instructions: 1, calls: 0 });
            own.instructions += callee.instructions.max(1);
            own.calls = own.calls.max(callee.calls + 1);
        }
        if own.instructions > EXPANSION || own.calls > CALL_DEPTH {
            let help = format!("the limits are {EXPANSION} instructions, and calls {CALL_DEPTH} deep");
            return Err(Fault::new(at, format!("`{name}` is too large once its calls are written out")).help(help));
        }
        let (result, laws) = (body.ty(), laws(operands, &body));
        let op = Op::from(Operator { laws, ..Operator::with_semantics(name, operands, result, Semantics::Body(body)) });
        self.expansions.insert(op.clone(), own);
        Ok(op)
    }

    /// The fault of calling `name` on `operands`, where `others` are the further names that it may be a slip for.
    pub fn mismatch(&self, name: &str, operands: &[String], others: &[&str], at: &Span) -> Fault {
        let catalogue = self.library.catalogue();
        let signatures: Vec<_> = catalogue.iter().filter(|entry| entry.name == name).map(|e| &*e.signature).collect();
        let is_symbol = !name.starts_with(char::is_alphabetic) && !name.starts_with('_');
        let takes = |ty| (0..4).any(|count| matches!(self.library.resolve(name, &[], &vec![ty; count]), Ok(Some(_))));
        let misapplied = Fault::new(at, format!("`{name}` does not take ({})", operands.join(", ")));
        if !signatures.is_empty() {
            misapplied.help(format!("it takes {}", signatures.join(" or ")))
        } else if is_symbol || [Type::bits(8), Type::Bool, Type::Int, Type::Text].into_iter().any(takes) {
            misapplied
                .help("check the number of operands and their types; `noisyn list` shows what each operator takes")
        } else {
            let known = others.iter().copied().chain(catalogue.iter().map(|entry| &*entry.name));
            let advice = "pick one from `noisyn list operators`, define it before its first use, \
                          or load the plugin that has it with `--plugin`";
            Fault::new(at, format!("unknown operator `{name}`")).suggest(name, known, advice)
        }
    }
}

fn applied(term: &Term) -> impl Iterator<Item = &Op> {
    term.nodes().iter().filter_map(|node| if let Node::Apply(op, _) = node { Some(op) } else { None })
}

fn laws(operands: &[Type], body: &Term) -> Laws {
    let mut laws = Laws::empty();
    let one_width = matches!(body.ty(), Type::Bits { .. }) && operands.iter().all(|&ty| ty == body.ty());
    laws.set(Laws::LOW_BITS, one_width && applied(body).all(|op| op.laws.contains(Laws::LOW_BITS)));
    if let [first, second] = *operands {
        laws.set(Laws::COMMUTATIVE, first == second && is_symmetric(body, first));
    }
    laws
}

/// Whether swapping the two holes gives the same term, up to the order of commutative operands.
fn is_symmetric(body: &Term, ty: Type) -> bool {
    let mut numbers: HashMap<Node, u32> = HashMap::default();
    let mut number = |term: &Term| {
        let ordered = term.fold(|node, operands: &[&u32]| {
            let mut node = node.clone();
            if let Node::Apply(op, ids) = &mut node {
                *ids = operands.iter().map(|&&id| id).collect();
                if op.laws.contains(Laws::COMMUTATIVE) {
                    ids.sort_unstable();
                }
            }
            let fresh = numbers.len() as u32;
            *numbers.entry(node).or_insert(fresh)
        });
        ordered.last().copied()
    };
    number(body) == number(&body.fill([&Term::hole(1, ty), &Term::hole(0, ty)]))
}
