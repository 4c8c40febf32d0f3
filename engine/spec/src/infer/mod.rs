//! Gives types to expressions, and turns them into terms.
//!
//! Operators are overloaded, and a number, a `constant` or an `input` fits many types. So each subexpression is built
//! once for every type that it can have, and the one that the context wants is kept.

mod definitions;
mod literals;

use noisyn_core::{Library, Node, NodeId, Op, Term, TermBuilder, Type, Value};

pub(crate) use self::literals::parse_type;
use self::literals::{literal, misfit};
use crate::error::{Error, Fault, Span, too_deep};
use crate::limits::{NESTING, descend};
use crate::operators::Operators;
use crate::syntax::{self, Definition, Expr, Kind, Name};

/// The types that an open subexpression is tried at, after those of the spec.
const USUAL_TYPES: [Type; 7] = [Type::Int, Type::Decimal, Type::Float, Type::Text, Type::Bool, Type::Date, Type::List];
/// The most combinations of operand types that are tried for one call.
const MOST_OVERLOADS: usize = 4096;
/// How much less likely an overload is for each further type among its operands.
const MIXING: usize = 100;

/// Parses an expression over `inputs`, in the syntax of specs. If `output` is given, the term has that type.
pub fn expression(
    text: &str,
    inputs: &[(String, Type)],
    output: Option<Type>,
    library: &dyn Library,
) -> Result<Term, Error> {
    Checker::new(library, inputs, output).expression(text, inputs, output)
}

/// The names that an expression reads and does not bind, in order of first use.
pub fn variables(text: &str) -> Result<Vec<String>, Error> {
    let expr = syntax::expression(text).map_err(|fault| fault.locate("expression", text))?;
    let mut names = Vec::new();
    expr.free_names(&mut vec!["true", "false"], &mut |name| {
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    });
    Ok(names)
}

/// What the names in an expression stand for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    /// Names for numbered holes: an operator's parameters, or `predicted` and `expected`.
    pub holes: &'a [(String, Type)],
    pub inputs: &'a [(String, Type)],
    /// The inputs are whatever columns the data has, so their names hide nothing.
    pub inputs_are_columns: bool,
    /// In a rule, each nonterminal with the types that it may have. None are known if the list is empty.
    pub nonterminals: &'a [(String, Vec<Type>)],
}

/// What fills a hole of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Nonterminal(usize),
    Constant,
    Input,
}

pub(crate) struct Checked {
    pub term: Term,
    pub gaps: Vec<Gap>,
}

/// A subexpression at one of its types. Of two, the one with the lower rank is the likelier.
#[derive(Clone, Copy)]
struct Reading {
    node: NodeId,
    ty: Type,
    rank: usize,
}

/// The state of one expression.
struct Frame<'a> {
    scope: &'a Scope<'a>,
    builder: TermBuilder,
    bound: Vec<(String, Vec<Reading>)>,
    gaps: Vec<Gap>,
}

impl Frame<'_> {
    fn readings(&mut self, nodes: impl IntoIterator<Item = Node>) -> Vec<Reading> {
        let reading = |(rank, node): (usize, Node)| Reading { ty: node.ty(), node: self.builder.add(node), rank };
        nodes.into_iter().enumerate().map(reading).collect()
    }

    fn gap(&mut self, gap: Gap, types: &[Type]) -> Vec<Reading> {
        let number = self.gaps.len();
        self.gaps.push(gap);
        self.readings(types.iter().map(|&ty| Node::Hole(number, ty)))
    }
}

pub(crate) struct Checker<'a> {
    pub operators: Operators<'a>,
    /// The spec's own operators, each with its instances so far. Each may call those before it.
    definitions: Vec<(&'a Definition, Vec<Op>)>,
    visible: usize,
    /// Every type that is in play, the likeliest first.
    types: Vec<Type>,
    output: Option<Type>,
    level: usize,
}

impl<'a> Checker<'a> {
    pub fn new(library: &'a dyn Library, inputs: &[(String, Type)], output: Option<Type>) -> Self {
        let operators = Operators::new(library);
        let mut checker = Self { operators, definitions: Vec::new(), visible: 0, types: Vec::new(), output, level: 0 };
        output.into_iter().chain(inputs.iter().map(|input| input.1)).chain(USUAL_TYPES).for_each(|ty| checker.meet(ty));
        checker
    }

    pub fn expression(&mut self, text: &str, inputs: &[(String, Type)], output: Option<Type>) -> Result<Term, Error> {
        let scope = Scope { inputs, ..Scope::default() };
        let checked = syntax::expression(text).and_then(|expr| self.check(&expr, &scope, output));
        checked.map(|checked| checked.term).map_err(|fault| fault.locate("expression", text))
    }

    /// The term of an expression: at the `wanted` type, or else at its likeliest.
    pub fn check(&mut self, expr: &Expr, scope: &Scope, wanted: Option<Type>) -> Result<Checked, Fault> {
        wanted.inspect(|&ty| self.meet(ty));
        let (frame, readings) = self.read_all(expr, scope)?;
        let Some(reading) = readings.iter().find(|reading| wanted.is_none_or(|ty| ty == reading.ty)) else {
            let wanted = wanted.map_or(String::new(), |ty| ty.to_string());
            return Err(match &expr.kind {
                Kind::Number(number) => misfit(number, &wanted, &expr.span),
                _ => Fault::new(&expr.span, format!("this has type {}, but {wanted} is wanted here", readings[0].ty))
                    .help(match scope.nonterminals {
                        [] => "change the expression, or the type that is declared for it",
                        _ => {
                            "the rules of a nonterminal have one type, which for the first is the output's; \
                              move this rule to a nonterminal of its own"
                        }
                    }),
            });
        };
        Ok(Checked { term: frame.builder.finish(reading.node), gaps: frame.gaps })
    }

    /// The types that an expression can have, the likeliest first.
    pub fn types_of(&mut self, expr: &Expr, scope: &Scope) -> Result<Vec<Type>, Fault> {
        Ok(self.read_all(expr, scope)?.1.iter().map(|reading| reading.ty).collect())
    }

    /// The type with this name, or the output's.
    pub fn named_type(&mut self, name: &str, at: &Span) -> Result<Type, Fault> {
        let ty = self.output.filter(|_| name == "output").map_or_else(|| parse_type(name, at), Ok)?;
        self.meet(ty);
        Ok(ty)
    }

    fn meet(&mut self, ty: Type) {
        if !self.types.contains(&ty) {
            self.types.push(ty);
        }
    }

    fn read_all<'s>(&mut self, expr: &Expr, scope: &'s Scope) -> Result<(Frame<'s>, Vec<Reading>), Fault> {
        loop {
            let known = self.types.len();
            let mut frame = Frame { scope, builder: TermBuilder::default(), bound: Vec::new(), gaps: Vec::new() };
            match self.read(expr, &mut frame) {
                // In `1 + extract[7, 0](x)`, the number is read before its type has been met.
                Err(_) if self.types.len() > known => {}
                readings => return Ok((frame, readings?)),
            }
        }
    }

    /// At least one reading, each of another type, the likeliest first.
    fn read(&mut self, expr: &Expr, frame: &mut Frame) -> Result<Vec<Reading>, Fault> {
        if let Some(number) = self.number(expr, frame) {
            let literals = self.types.iter().filter_map(|&ty| Some(Node::Literal(literal(&number, ty)?, ty)));
            let readings = frame.readings(literals);
            return if readings.is_empty() { Err(misfit(&number, "any type", &expr.span)) } else { Ok(readings) };
        }
        if self.level > 2 * NESTING {
            return Err(too_deep(&expr.span));
        }
        self.level += 1;
        let readings = descend(|| match &expr.kind {
            Kind::Text(text) => Ok(frame.readings([Node::Literal(Value::Text(text.clone()), Type::Text)])),
            Kind::Name(name) | Kind::Number(name) => self.name(name, &expr.span, frame),
            Kind::Call { name, indices, operands } => self.call(name, indices, operands, frame),
            Kind::Let { bindings, body } => self.bind(bindings, body, frame),
        });
        self.level -= 1;
        readings
    }

    fn bind(&mut self, bindings: &[(Name, Expr)], body: &Expr, frame: &mut Frame) -> Result<Vec<Reading>, Fault> {
        let outer = frame.bound.len();
        for (name, value) in bindings {
            let readings = self.read(value, frame)?;
            frame.bound.push((name.text.clone(), readings));
        }
        let readings = self.read(body, frame);
        frame.bound.truncate(outer);
        readings
    }

    /// The digits of a number, of `width`, or of `width` less, plus or over a number.
    fn number(&self, expr: &Expr, frame: &Frame) -> Option<String> {
        let width = |expr: &Expr| {
            let scope = frame.scope;
            let inputs = if scope.inputs_are_columns { &[] } else { scope.inputs };
            let mut names =
                scope.holes.iter().chain(inputs).map(|(name, _)| name).chain(frame.bound.iter().map(|b| &b.0));
            let is_width =
                matches!(&expr.kind, Kind::Name(name) if name == "width") && names.all(|name| name != "width");
            self.output.filter(|ty| is_width && matches!(ty, Type::Bits { .. }))?.width().map(i64::from)
        };
        let number = match &expr.kind {
            Kind::Number(number) => return Some(number.clone()),
            Kind::Call { name, operands, .. } => match (&*name.text, &operands[..]) {
                (symbol, [left, Expr { kind: Kind::Number(right), .. }]) => {
                    let (left, right) = (width(left)?, right.parse().ok()?);
                    match symbol {
                        "+" => left.checked_add(right),
                        "-" => left.checked_sub(right),
                        "/" => left.checked_div(right),
                        _ => None,
                    }
                }
                _ => None,
            },
            _ => width(expr),
        };
        number.map(|number| number.to_string())
    }

    fn name(&mut self, name: &str, at: &Span, frame: &mut Frame) -> Result<Vec<Reading>, Fault> {
        let scope = frame.scope;
        let find = |names: &[(String, Type)]| names.iter().position(|(own, _)| own == name).map(|i| (i, names[i].1));
        let input = find(scope.inputs).map(|(position, ty)| Node::Input(position, ty));
        if let Some((_, readings)) = frame.bound.iter().rfind(|(own, _)| own == name) {
            return Ok(readings.clone());
        } else if let Some((number, ty)) = find(scope.holes) {
            return Ok(frame.readings([Node::Hole(number, ty)]));
        } else if let Some(id) = scope.nonterminals.iter().position(|(own, _)| own == name) {
            let types = &scope.nonterminals[id].1;
            return Ok(frame.gap(Gap::Nonterminal(id), if types.is_empty() { &self.types } else { types }));
        } else if input.is_some() && !scope.inputs_are_columns {
            return Ok(frame.readings(input));
        } else if let Some(gap) = open_gap(name, scope) {
            return Ok(frame.gap(gap, &self.types));
        }
        let truth = name.parse().ok().map(|truth| Node::Literal(Value::Bool(truth), Type::Bool));
        let nullary = self.resolve(name, &[], &[], at)?.map(|op| Node::Apply(op, Default::default()));
        if let Some(node) = truth.or(nullary).or(input) {
            return Ok(frame.readings([node]));
        }
        let names = scope.holes.iter().chain(scope.inputs).map(|(name, _)| &**name);
        let mut known: Vec<&str> = names.chain(scope.nonterminals.iter().map(|(name, _)| &**name)).collect();
        let advice = match (scope.nonterminals, &known[..]) {
            ([], []) => "an operator can read only its own parameters".to_owned(),
            ([], _) => format!("here you can use {}", crate::error::one_of(known.iter().take(12))),
            _ => format!("add `{name}` to `inputs` or `grammar`; if it is a piece of text, write '\"{name}\"'"),
        };
        let catalogue = self.operators.library.catalogue();
        known.extend(["constant", "input"].into_iter().filter(|_| !scope.nonterminals.is_empty()));
        known.extend(self.defined_names());
        known.extend(catalogue.iter().filter(|entry| entry.signature.starts_with("()")).map(|entry| &*entry.name));
        Err(Fault::new(at, format!("unknown name `{name}`")).suggest(name, known, &advice))
    }

    fn call(
        &mut self,
        name: &Name,
        indices: &[Expr],
        exprs: &[Expr],
        frame: &mut Frame,
    ) -> Result<Vec<Reading>, Fault> {
        if let (Some(gap), [Expr { kind: Kind::Name(ty), span }]) = (open_gap(&name.text, frame.scope), exprs) {
            return Ok(frame.gap(gap, &[self.named_type(ty, span)?]));
        }
        if name.text == "const" && !frame.scope.nonterminals.is_empty() && self.definition("const").is_none() {
            return Err(Fault::new(&name.span, "unknown operator `const`").help("did you mean `constant`?"));
        }
        let index = |expr: &Expr| {
            let fault = || Fault::new(&expr.span, "an index must be a whole number").help("as in `extract[7, 0](x)`");
            self.number(expr, frame).and_then(|number| number.parse().ok()).ok_or_else(fault)
        };
        let indices = indices.iter().map(index).collect::<Result<Vec<u32>, _>>()?;
        let operands = exprs.iter().map(|expr| self.read(expr, frame)).collect::<Result<Vec<_>, _>>()?;
        let symbol = if name.text == "=" { "==" } else { &name.text };
        let (mut readings, mut failure) = (Vec::<Reading>::new(), None);
        for choice in combinations(&operands) {
            let types: Vec<Type> = choice.iter().map(|reading| reading.ty).collect();
            match self.resolve(symbol, &indices, &types, &name.span) {
                Ok(None) => {}
                Err(fault) => failure = failure.or(Some(fault)),
                Ok(Some(op)) => {
                    let kinds = (0..types.len()).filter(|&i| !types[..i].contains(&types[i])).count();
                    let rank = choice.iter().map(|reading| reading.rank).sum::<usize>() + MIXING * kinds;
                    let ids: Vec<_> = choice.iter().map(|reading| reading.node).collect();
                    readings.push(Reading { node: frame.builder.apply(&op, &ids), ty: op.result, rank });
                }
            }
        }
        readings.sort_by_key(|reading| reading.rank);
        let Some(&Reading { ty, rank: least, .. }) = readings.first() else {
            return Err(failure.unwrap_or_else(|| self.mismatch(name, exprs, &operands)));
        };
        self.meet(ty);
        let firsts = (0..readings.len()).filter(|&i| readings[..i].iter().all(|other| other.ty != readings[i].ty));
        Ok(firsts.map(|i| Reading { rank: (readings[i].rank - least).min(MIXING * MIXING), ..readings[i] }).collect())
    }

    fn mismatch(&mut self, name: &Name, exprs: &[Expr], operands: &[Vec<Reading>]) -> Fault {
        let word = operands.iter().find_map(|readings| match readings[..] {
            [Reading { ty: ty @ Type::Bits { .. }, .. }] => Some(ty),
            _ => None,
        });
        let mut types = Vec::new();
        for (expr, readings) in exprs.iter().zip(operands) {
            types.push(match (&expr.kind, word) {
                (Kind::Number(number), Some(ty)) if literal(number, ty).is_none() => {
                    return misfit(number, &ty.to_string(), &expr.span);
                }
                (Kind::Number(_), _) => "number".to_owned(),
                _ => readings[0].ty.to_string(),
            });
        }
        let Some(index) = self.definition(&name.text) else {
            return self.operators.mismatch(&name.text, &types, &self.defined_names().collect::<Vec<_>>(), &name.span);
        };
        let parameter = |(name, ty): &(Name, Option<Name>)| match ty {
            Some(ty) => format!("{}: {}", name.text, ty.text),
            None => name.text.clone(),
        };
        let parameters: Vec<_> = self.definitions[index].0.parameters.iter().map(parameter).collect();
        Fault::new(&name.span, format!("`{}` does not take ({})", name.text, types.join(", ")))
            .help(format!("it is defined for ({})", parameters.join(", ")))
    }
}

fn open_gap(name: &str, scope: &Scope) -> Option<Gap> {
    let gap = [("constant", Gap::Constant), ("input", Gap::Input)].into_iter().find(|(own, _)| *own == name)?.1;
    (!scope.nonterminals.is_empty()).then_some(gap)
}

/// Ways to pick a reading of each operand: all, or if those are too many, one for each type that they might share.
fn combinations(operands: &[Vec<Reading>]) -> Vec<Vec<Reading>> {
    if operands.iter().fold(1, |count: usize, readings| count.saturating_mul(readings.len())) > MOST_OVERLOADS {
        let at = |ty| operands.iter().map(|all| *all.iter().find(|one| one.ty == ty).unwrap_or(&all[0])).collect();
        return operands.iter().flatten().map(|reading| at(reading.ty)).collect();
    }
    operands.iter().fold(vec![Vec::new()], |choices, readings| {
        choices.iter().flat_map(|choice| readings.iter().map(|&reading| [&choice[..], &[reading]].concat())).collect()
    })
}
