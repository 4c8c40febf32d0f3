//! The `loss`, `cost`, `regularizer` and `lambda` of a spec.

use noisyn_core::{Aggregate, Formula, Function, Grammar, Lambda, Measure, Node, Objective, Type};

use super::document::{Document, Path};
use super::{Placed, raw};
use crate::error::{Error, Fault, one_of};
use crate::infer::{Checker, Scope};
use crate::syntax::{self, Expr, Kind};

const FUNCTIONS: [&str; 8] = ["min", "max", "pow", "sqrt", "abs", "exp", "log", "log2"];

pub(super) struct Parsed {
    loss: Option<Placed<Expr>>,
    regularizer: Option<Placed<Formula<Measure>>>,
    /// The parts that do not depend on types.
    rest: Objective,
}

impl Parsed {
    pub fn new(document: &Document, raw: &mut raw::Spec) -> Result<Self, Error> {
        let loss = raw.loss.take().map(|text| document.parse(Path::top("loss"), text, syntax::expression));
        let cost = raw.cost.take().map(|text| document.parse(Path::top("cost"), text, parse));
        let regularizer = raw.regularizer.take().map(|text| document.parse(Path::top("regularizer"), text, parse));
        let lambda = raw.lambda.take().map(|text| document.parse(Path::top("lambda"), text, parse_lambda));
        let rest = Objective {
            cost: cost.transpose()?.map(|cost| cost.parsed),
            lambda: lambda.transpose()?.map_or(Lambda::Auto, |lambda| lambda.parsed),
            max_errors: raw.max_errors,
            ..Objective::default()
        };
        let given =
            [("loss", loss.is_some()), ("cost", rest.cost.is_some()), ("max_errors", rest.max_errors.is_some())];
        if let Some((key, _)) = given.into_iter().find(|&(_, given)| given && raw.domain.is_some()) {
            let message = format!("`{key}` would have no effect, because the domain supplies the cost");
            return Err(document.refuse(&Path::default().key(key), key, message, "remove it"));
        }
        Ok(Self { loss: loss.transpose()?, regularizer: regularizer.transpose()?, rest })
    }

    pub fn check(
        &self,
        document: &Document,
        checker: &mut Checker,
        scope: Scope,
        grammar: &Grammar,
    ) -> Result<Objective, Error> {
        let holes = ["predicted", "expected"].map(|name| (name.to_owned(), grammar.output()));
        let check_loss = |loss: &Placed<Expr>| {
            let checked = checker.check(&loss.parsed, &Scope { holes: &holes, ..scope }, None);
            let term = checked.map_err(|fault| document.place(loss, fault))?.term;
            let message = if matches!(term.ty(), Type::Text | Type::List | Type::Date | Type::Opaque) {
                format!("a loss is a number or a Boolean, but this is {}", term.ty())
            } else if !term.nodes().iter().any(|node| matches!(node, Node::Hole(0, _))) {
                "this loss is the same for every program, since it does not read `predicted`".to_owned()
            } else {
                return Ok(term);
            };
            Err(document.refuse(&loss.path, &loss.text, message, "write it like `predicted != expected`"))
        };
        let check_counts = |regularizer: &Placed<Formula<Measure>>| {
            let nodes = grammar.nonterminals.iter().flat_map(|n| &n.rules).flat_map(|rule| rule.pattern.nodes());
            let ops = nodes.filter_map(|node| if let Node::Apply(op, _) = node { Some(op) } else { None });
            let known: Vec<_> = ops.flat_map(|op| op.symbol.iter().chain([&op.name])).collect();
            let Some(name) = counted(&regularizer.parsed).into_iter().find(|name| !known.contains(name)) else {
                return Ok(regularizer.parsed.clone());
            };
            let at = regularizer.text.find(name).unwrap_or(0);
            let fault = Fault::new(&(at..at + name.len()), format!("the grammar has no operator `{name}` to count"));
            Err(document.place(regularizer, fault.suggest(name, known, "name an operator that a rule applies")))
        };
        Ok(Objective {
            loss: self.loss.as_ref().map(check_loss).transpose()?,
            regularizer: self.regularizer.as_ref().map(check_counts).transpose()?,
            ..self.rest.clone()
        })
    }
}

fn counted(formula: &Formula<Measure>) -> Vec<&String> {
    match formula {
        Formula::Variable(Measure::Count(name)) => vec![name],
        Formula::Apply(_, parts) => parts.iter().flat_map(counted).collect(),
        _ => Vec::new(),
    }
}

fn parse_lambda(text: &str) -> Result<Lambda, Fault> {
    match (text, text.parse()) {
        ("auto", _) => Ok(Lambda::Auto),
        ("cv" | "cross-validated", _) => Ok(Lambda::CrossValidated),
        (_, Ok(number @ 0.0..f64::INFINITY)) => Ok(Lambda::Fixed(number)),
        _ => Err(Fault::new(&(0..text.len()), format!("lambda cannot be `{text}`"))
            .help("write a number from 0, such as 0.05; or `auto`; or `cv` to cross-validate")),
    }
}

/// The quantities that a formula is written in.
trait Quantity: Sized {
    /// How each is written, for messages.
    const SPELLINGS: &[&str];

    /// The quantity that a name, or a call with these operands, stands for.
    fn named(name: &str, operands: &[Expr]) -> Option<Formula<Self>>;
}

impl Quantity for Aggregate {
    const SPELLINGS: &[&str] = &[
        "mean(loss)",
        "sum(loss)",
        "median(loss)",
        "max(loss)",
        "quantile(loss, 0.9)",
        "errors",
        "error_rate",
        "rows",
    ];

    fn named(name: &str, operands: &[Expr]) -> Option<Formula<Self>> {
        let kinds: Vec<_> = operands.iter().map(|operand| &operand.kind).collect();
        Some(Formula::Variable(match (name, &kinds[..]) {
            ("errors" | "num_errors", []) => Self::Errors,
            ("rows", []) => Self::Rows,
            ("error_rate", []) => {
                let [errors, rows] = [Self::Errors, Self::Rows].map(Formula::Variable);
                return Some(Formula::apply(Function::Divide, errors, rows));
            }
            (_, [Kind::Name(loss), rest @ ..]) if loss == "loss" => match (name, rest) {
                ("sum", []) => Self::Sum,
                ("mean", []) => Self::Mean,
                ("min", []) => Self::Quantile(0.0),
                ("median", []) => Self::Quantile(0.5),
                ("max", []) => Self::Quantile(1.0),
                ("quantile", [Kind::Number(share)]) => {
                    Self::Quantile(share.parse().ok().filter(|share| (0.0..=1.0).contains(share))?)
                }
                _ => return None,
            },
            _ => return None,
        }))
    }
}

impl Quantity for Measure {
    const SPELLINGS: &[&str] = &["nodes", "instructions", "depth", "weight", "bits", "count(\"*\")"];

    fn named(name: &str, operands: &[Expr]) -> Option<Formula<Self>> {
        Some(Formula::Variable(match (name, operands) {
            ("nodes", []) => Self::Nodes,
            ("instructions", []) => Self::Instructions,
            ("depth", []) => Self::Depth,
            ("weight", []) => Self::Weight,
            ("bits", []) => Self::Bits,
            ("count", [Expr { kind: Kind::Name(op) | Kind::Text(op), .. }]) => Self::Count(op.clone()),
            _ => return None,
        }))
    }
}

fn parse<V: Quantity>(text: &str) -> Result<Formula<V>, Fault> {
    formula(&syntax::expression(text)?)
}

fn formula<V: Quantity>(expr: &Expr) -> Result<Formula<V>, Fault> {
    use Formula::Number;
    use Function::{Add, Divide, Less, Log, Max, Min, Multiply, Power, Subtract};
    let advice = || format!("use {}, with + - * / < >, {}", one_of(V::SPELLINGS), one_of(FUNCTIONS));
    let unknown = |name: &str, at| {
        let fault = Fault::new(at, format!("`{name}` cannot be used here in this way"));
        fault.suggest(name, V::SPELLINGS.iter().filter_map(|s| s.split('(').next()).chain(FUNCTIONS), &advice())
    };
    let (name, at, operands) = match &expr.kind {
        Kind::Number(number) => return number.parse().map(Number).map_err(|_| unknown(number, &expr.span)),
        Kind::Name(name) => return V::named(name, &[]).ok_or_else(|| unknown(name, &expr.span)),
        Kind::Call { name, operands, indices } if indices.is_empty() => (&*name.text, &name.span, operands),
        _ => return Err(Fault::new(&expr.span, "this is no arithmetic").help(advice())),
    };
    if let Some(quantity) = V::named(name, operands) {
        return Ok(quantity);
    } else if name.starts_with(char::is_alphabetic) && !FUNCTIONS.contains(&name) {
        return Err(unknown(name, at));
    }
    let mut parts = operands
        .iter()
        .map(|operand| crate::limits::descend(|| formula(operand)))
        .collect::<Result<Vec<_>, _>>()?
        .into_iter();
    let apply = Formula::apply;
    Ok(match (name, parts.next(), parts.next(), parts.next()) {
        ("+", Some(a), Some(b), None) => apply(Add, a, b),
        ("-", Some(a), Some(b), None) => apply(Subtract, a, b),
        ("*", Some(a), Some(b), None) => apply(Multiply, a, b),
        ("/", Some(a), Some(b), None) => apply(Divide, a, b),
        ("min", Some(a), Some(b), None) => apply(Min, a, b),
        ("max", Some(a), Some(b), None) => apply(Max, a, b),
        ("pow", Some(a), Some(b), None) => apply(Power, a, b),
        ("<", Some(a), Some(b), None) | (">", Some(b), Some(a), None) => apply(Less, a, b),
        (">=", Some(a), Some(b), None) | ("<=", Some(b), Some(a), None) => {
            apply(Subtract, Number(1.0), apply(Less, a, b))
        }
        ("-", Some(a), None, None) => apply(Subtract, Number(0.0), a),
        ("sqrt", Some(a), None, None) => apply(Power, a, Number(0.5)),
        ("abs", Some(a), None, None) => apply(Power, apply(Power, a, Number(2.0)), Number(0.5)),
        ("exp", Some(a), None, None) => apply(Power, Number(std::f64::consts::E), a),
        ("log", Some(a), None, None) => apply(Log, a, Number(std::f64::consts::E)),
        ("log2", Some(a), None, None) => apply(Log, a, Number(2.0)),
        _ => return Err(unknown(name, at)),
    })
}
