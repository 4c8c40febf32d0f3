//! Sorts and terms, and the symbols that a file declares for them.

use foldhash::HashMap;
use noisyn_core::{Library, Node, NodeId, Op, Term, TermBuilder, Type, Value};

use super::answer::Spelling;
use super::literal::{bit_vector, literal};
use super::sexp::Sexp;
use crate::error::{Fault, Span, at_most};
use crate::limits::{SYGUS_ITEMS, descend};
use crate::operators::Operators;

/// Names from before SMT-LIB 2.6, with today's.
const OLD_NAMES: [(&str, &str); 5] = [
    ("str.to.int", "str.to_int"),
    ("int.to.str", "str.from_int"),
    ("str.to-int", "str.to_int"),
    ("str.from-int", "str.from_int"),
    ("str.replaceall", "str.replace_all"),
];
/// The operators that SMT-LIB lets take more than two operands, by how they are then read.
const LEFT_ASSOCIATIVE: [&str; 15] =
    ["and", "or", "xor", "+", "-", "*", "div", "bvand", "bvor", "bvxor", "bvadd", "bvsub", "bvmul", "concat", "str.++"];
const CHAINABLE: [&str; 7] = ["=", "<", "<=", ">", ">=", "str.<", "str.<="];

pub(super) struct Symbols<'a> {
    operators: Operators<'a>,
    sorts: HashMap<&'a str, Type>,
    functions: HashMap<&'a str, Op>,
    /// Operators that are written here in terms of the library's, by name and operand types.
    derived: HashMap<(String, Vec<Type>), Op>,
    /// The universally quantified variables. Those of a `forall` have names that no symbol can have.
    pub variables: Vec<(String, Type)>,
}

/// The state of one term.
#[derive(Default)]
pub(super) struct Frame<'a, 'f> {
    pub builder: TermBuilder,
    pub bound: Vec<(&'a str, NodeId)>,
    pub rule: Option<RuleFrame<'a, 'f>>,
}

/// The further state of a term that is a grammar rule.
pub(super) struct RuleFrame<'a, 'f> {
    pub source: &'a str,
    pub nonterminals: &'f [(&'a str, Type)],
    pub holes: Vec<usize>,
    pub spelling: &'f mut Spelling,
}

impl<'a> Symbols<'a> {
    pub fn new(library: &'a dyn Library) -> Self {
        let sorts = [("Bool", Type::Bool), ("Int", Type::Int), ("String", Type::Text)].into_iter().collect();
        let (functions, derived, variables) = Default::default();
        Self { operators: Operators::new(library), sorts, functions, derived, variables }
    }

    pub fn sort(&self, sort: &Sexp) -> Result<Type, Fault> {
        let words: Option<Vec<_>> = sort.list().and_then(|items| items.iter().map(Sexp::word).collect());
        if let Some(["_", "BitVec", width] | ["BitVec", width]) = words.as_deref() {
            return bit_vector(width.parse().unwrap_or(0), sort);
        }
        let name = sort.symbol().unwrap_or("");
        let advice = "the sorts are Bool, Int, String and (_ BitVec N)";
        let unknown =
            || Fault::new(&sort.span, "noisyn does not know this sort").suggest(name, self.sorts.keys(), advice);
        self.sorts.get(name).copied().ok_or_else(unknown)
    }

    pub fn parameters(&self, list: &Sexp<'a>) -> Result<Vec<(&'a str, Type)>, Fault> {
        let mut parameters = Vec::new();
        for parameter in list.list().ok_or_else(|| list.malformed("a list of parameters", "((x Int) (y Int))"))? {
            let Some((name, [sort])) = parameter.form() else {
                return Err(parameter.malformed("a parameter", "(x Int)"));
            };
            if parameters.iter().any(|&(earlier, _)| earlier == name) {
                return Err(twice(name, &parameter.span));
            }
            parameters.push((name, self.sort(sort)?));
            at_most(SYGUS_ITEMS, parameters.len(), "parameters", &parameter.span)?;
        }
        Ok(parameters)
    }

    pub fn define_sort(&mut self, name: &Sexp<'a>, sort: &Sexp) -> Result<(), Fault> {
        let earlier = self.sorts.insert(name.name()?, self.sort(sort)?);
        earlier.map_or(Ok(()), |_| Err(twice(name.name()?, &name.span)))
    }

    pub fn add_function(&mut self, name: &Sexp<'a>, op: Op) -> Result<(), Fault> {
        self.functions.insert(name.name()?, op).map_or(Ok(()), |_| Err(twice(name.name()?, &name.span)))
    }

    pub fn declare(&mut self, name: &Sexp<'a>, sort: &Sexp) -> Result<(), Fault> {
        let variable = (name.name()?.to_owned(), self.sort(sort)?);
        if self.variables.iter().any(|(earlier, _)| *earlier == variable.0) {
            return Err(twice(&variable.0, &name.span));
        }
        self.variables.push(variable);
        Ok(())
    }

    pub fn define(
        &mut self,
        name: &Sexp<'a>,
        parameters: &Sexp<'a>,
        sort: &Sexp,
        body: &Sexp<'a>,
    ) -> Result<(), Fault> {
        let (parameters, mut frame) = (self.parameters(parameters)?, Frame::default());
        for (number, &(name, ty)) in parameters.iter().enumerate() {
            frame.bound.push((name, frame.builder.add(Node::Hole(number, ty))));
        }
        let term = self.typed(body, &mut frame, self.sort(sort)?)?;
        if term.has_inputs() {
            return Err(Fault::new(&body.span, "this reads a `declare-var` variable").help("pass it as a parameter"));
        }
        let types: Vec<_> = parameters.iter().map(|parameter| parameter.1).collect();
        let op = self.operators.define(name.name()?, &types, term, &name.span)?;
        self.add_function(name, op)
    }

    pub fn formula(&mut self, formula: &Sexp<'a>) -> Result<Term, Fault> {
        self.typed(formula, &mut Frame::default(), Type::Bool)
    }

    /// A constraint. The variables of a leading `forall` join the declared ones.
    pub fn claim(&mut self, mut claim: &Sexp<'a>) -> Result<Term, Fault> {
        let mut frame = Frame::default();
        while let Some(("forall", [variables, body])) = claim.form() {
            for (name, ty) in self.parameters(variables)? {
                frame.bound.push((name, frame.builder.add(Node::Input(self.variables.len(), ty))));
                self.variables.push((format!("|{name}|"), ty));
            }
            claim = body;
        }
        self.typed(claim, &mut frame, Type::Bool)
    }

    pub fn typed(&mut self, sexp: &Sexp<'a>, frame: &mut Frame<'a, '_>, wanted: Type) -> Result<Term, Fault> {
        let root = self.term(sexp, frame)?;
        match frame.builder.node(root).ty() {
            ty if ty == wanted => Ok(frame.builder.finish(root)),
            ty => Err(wrong_sort(ty, wanted, &sexp.span)),
        }
    }

    fn term(&mut self, sexp: &Sexp<'a>, frame: &mut Frame<'a, '_>) -> Result<NodeId, Fault> {
        if let Some((value, ty)) = literal(sexp)? {
            frame.rule.iter_mut().for_each(|rule| rule.spelling.literal(&value, ty, &rule.source[sexp.span.clone()]));
            return Ok(frame.builder.add(Node::Literal(value, ty)));
        }
        let (head, operands) = match (sexp.form(), sexp.list()) {
            (Some(("let", [bindings, body])), _) => return descend(|| self.bind(bindings, body, frame)),
            (Some(("!", [annotated, ..])), _) => return descend(|| self.term(annotated, frame)),
            (Some(("as", [qualified, sort])), _) => {
                let (node, wanted) = (descend(|| self.term(qualified, frame))?, self.sort(sort)?);
                let found = frame.builder.node(node).ty();
                return if found == wanted { Ok(node) } else { Err(wrong_sort(found, wanted, &qualified.span)) };
            }
            (Some((word @ ("forall" | "exists"), _)), _) => {
                return Err(Fault::new(&sexp.span, format!("noisyn cannot read `{word}` here"))
                    .help("a `forall` may stand only at the start of a constraint"));
            }
            (_, Some([head, operands @ ..])) => (head, operands),
            (_, Some([])) => return Err(sexp.malformed("a term", "(bvadd x y)")),
            (_, None) => match self.variable(sexp.name()?, frame) {
                Some(node) => return Ok(node),
                None => (sexp, &[][..]),
            },
        };
        let operands =
            operands.iter().map(|operand| descend(|| self.term(operand, frame))).collect::<Result<Vec<_>, _>>()?;
        let types: Vec<_> = operands.iter().map(|&id| frame.builder.node(id).ty()).collect();
        let op = self.head(head, &types, frame)?;
        frame.rule.iter_mut().for_each(|rule| rule.spelling.operator(&op, &rule.source[head.span.clone()]));
        Ok(frame.builder.apply(&op, &operands))
    }

    /// The bindings of one `let` do not see each other. SyGuS 1 puts a sort between name and value.
    fn bind(&mut self, bindings: &Sexp<'a>, body: &Sexp<'a>, frame: &mut Frame<'a, '_>) -> Result<NodeId, Fault> {
        let mut values = Vec::new();
        for binding in bindings.list().ok_or_else(|| bindings.malformed("bindings", "((t (+ x 1)))"))? {
            let Some((name, [value] | [_, value])) = binding.form() else {
                return Err(binding.malformed("a binding", "(t (+ x 1))"));
            };
            values.push((name, self.term(value, frame)?));
        }
        let outer = frame.bound.len();
        frame.bound.append(&mut values);
        let root = self.term(body, frame);
        frame.bound.truncate(outer);
        root
    }

    fn variable(&self, name: &str, frame: &mut Frame) -> Option<NodeId> {
        if let Some(&(_, node)) = frame.bound.iter().rfind(|&&(own, _)| own == name) {
            return Some(node);
        }
        Some(frame.builder.add(match &mut frame.rule {
            Some(rule) => {
                let id = rule.nonterminals.iter().position(|&(own, _)| own == name)?;
                rule.holes.push(id);
                Node::Hole(rule.holes.len() - 1, rule.nonterminals[id].1)
            }
            None => {
                let position = self.variables.iter().position(|(own, _)| own == name)?;
                Node::Input(position, self.variables[position].1)
            }
        }))
    }

    /// The operator that a symbol, or an indexed one such as `(_ extract 7 0)`, stands for.
    fn head(&mut self, head: &Sexp<'a>, types: &[Type], frame: &Frame) -> Result<Op, Fault> {
        let (name, indices) = match head.form() {
            Some(("_", [name, indices @ ..])) => {
                let index = |index: &Sexp| index.word().and_then(|word| word.parse().ok());
                let indices = indices.iter().map(index).collect::<Option<Vec<u32>>>();
                (name.name()?, indices.ok_or_else(|| head.malformed("numbers as indices", "(_ extract 7 0)"))?)
            }
            _ => (head.name()?, Vec::new()),
        };
        let sorts = |types: &[Type]| types.iter().map(|&ty| sort_name(ty)).collect::<Vec<_>>();
        match self.functions.get(name) {
            Some(op) if op.operands == types => return Ok(op.clone()),
            Some(op) => {
                return Err(Fault::new(&head.span, format!("`{name}` does not take ({})", sorts(types).join(", ")))
                    .help(format!("it is declared for ({})", sorts(&op.operands).join(", "))));
            }
            None => {}
        }
        self.operator(name, &indices, types, &head.span)?.ok_or_else(|| {
            let mut known: Vec<&str> = self.functions.keys().copied().collect();
            known.sort_unstable();
            if !types.is_empty() {
                known.extend(super::grammar::usual_operators());
                return self.operators.mismatch(name, &sorts(types), &known, &head.span);
            }
            known.extend(frame.bound.iter().map(|&(name, _)| name));
            known.extend(frame.rule.iter().flat_map(|rule| rule.nonterminals).map(|&(name, _)| name));
            known.extend(self.variables.iter().map(|(name, _)| &**name));
            Fault::new(&head.span, format!("unknown symbol `{name}`")).suggest(name, known, "declare it before its use")
        })
    }

    /// The operator with this SMT-LIB name.
    pub fn operator(&mut self, name: &str, indices: &[u32], types: &[Type], at: &Span) -> Result<Option<Op>, Fault> {
        let name = OLD_NAMES.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new);
        let is_many =
            || LEFT_ASSOCIATIVE.contains(&name) || CHAINABLE.contains(&name) || matches!(name, "=>" | "distinct");
        let is_derived = match types {
            [_] => matches!(name, "and" | "or"),
            _ => types.len() > 2 && is_many(),
        } || (name == "divisible" && matches!((indices, types), ([1..=u32::MAX], [Type::Int])));
        if !is_derived {
            return self.operators.resolve(name, indices, types, at);
        }
        // It stays one operator, so that an answer can be written as the grammar has it.
        let spelled = indices.iter().fold(name.to_owned(), |name, index| format!("{name}_{index}"));
        let key = (spelled.clone(), types.to_vec());
        if !self.derived.contains_key(&key) {
            let Some(body) = self.derive(name, indices, types, at) else { return Ok(None) };
            self.derived.insert(key.clone(), self.operators.define(&spelled, types, body, at)?);
        }
        Ok(self.derived.get(&key).cloned())
    }

    /// The meaning of an operator that the library lacks, or has only for two operands.
    fn derive(&mut self, name: &str, indices: &[u32], types: &[Type], at: &Span) -> Option<Term> {
        /// `distinct` compares every pair.
        const MOST_DISTINCT: usize = 256;
        let mut builder = TermBuilder::default();
        let holes: Vec<_> = types.iter().enumerate().map(|(number, &ty)| builder.add(Node::Hole(number, ty))).collect();
        let numbers: Vec<_> =
            indices.iter().chain(&[0]).map(|&n| builder.add(Node::Literal(Value::Int(n.into()), Type::Int))).collect();
        let mut apply = |name, a: NodeId, b: NodeId| {
            let op = self.operators.resolve(name, &[], &[builder.node(a).ty(), builder.node(b).ty()], at).ok()??;
            Some(builder.apply(&op, &[a, b]))
        };
        let (parts, join): (Vec<_>, _) = match name {
            "=>" if indices.is_empty() => {
                (vec![holes.iter().copied().map(Some).rev().reduce(|then, when| apply(name, when?, then?))??], "and")
            }
            "divisible" => (vec![apply("mod", holes[0], numbers[0])?, numbers[1]], "="),
            _ if !indices.is_empty() => return None,
            "distinct" if holes.len() > MOST_DISTINCT => return None,
            "distinct" => {
                let pairs = holes.iter().enumerate().flat_map(|(i, &b)| holes[..i].iter().map(move |&a| (a, b)));
                (pairs.map(|(a, b)| apply(name, a, b)).collect::<Option<_>>()?, "and")
            }
            _ if CHAINABLE.contains(&name) => {
                (holes.windows(2).map(|pair| apply(name, pair[0], pair[1])).collect::<Option<_>>()?, "and")
            }
            _ => (holes, name),
        };
        let root = parts[1..].iter().try_fold(parts[0], |all, &next| apply(join, all, next))?;
        Some(builder.finish(root))
    }
}

fn sort_name(ty: Type) -> String {
    noisyn_core::smtlib::sort(ty).unwrap_or_else(|_| ty.to_string())
}

pub(super) fn wrong_sort(found: Type, wanted: Type, at: &Span) -> Fault {
    Fault::new(at, format!("this has the sort {}, but {} is wanted here", sort_name(found), sort_name(wanted)))
        .help("change the term, or the sort that is declared for it")
}

pub(super) fn twice(name: &str, at: &Span) -> Fault {
    Fault::new(at, format!("`{name}` is declared twice")).help("rename or remove one of them")
}
