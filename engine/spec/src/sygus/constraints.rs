//! Constraints that are more than examples: they must hold for all values of the declared variables.

use foldhash::HashSet;
use noisyn_core::{Node, NodeId, Op, Operator, Semantics, Term, TermBuilder, Type, Value};

use super::Task;
use super::terms::Symbols;
use crate::error::{Fault, Span};

/// What a function must satisfy for all values of some variables, which are the inputs of the terms here.
#[derive(Clone, Debug)]
pub struct Constraints {
    /// The name and type of each variable.
    pub variables: Vec<(String, Type)>,
    /// The constraints as equations, if all of them are such. Values for the variables then give examples.
    pub equations: Option<Vec<Equation>>,
    function: Op,
    violation: Term,
}

/// Wherever `guard` holds, the function maps `arguments` to `result`. None of these terms calls the function.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Equation {
    pub guard: Term,
    pub arguments: Vec<Term>,
    pub result: Term,
}

impl Constraints {
    /// The constraint to equal `reference`, a term over these inputs. `differs` is the library's `!=` for its type.
    pub fn equal_to(reference: &Term, inputs: &[(String, Type)], differs: &Op) -> Self {
        let arguments: Vec<_> = inputs.iter().enumerate().map(|(at, input)| Term::input(at, input.1)).collect();
        let types: Vec<_> = arguments.iter().map(Term::ty).collect();
        let function = Op::from(Operator::with_semantics("f", &types, reference.ty(), Semantics::Opaque));
        let violation = Term::apply(differs, [&Term::apply(&function, &arguments), reference]);
        let equation = Equation { guard: always(), arguments, result: reference.clone() };
        Self { variables: inputs.to_vec(), equations: Some(vec![equation]), function, violation }
    }

    /// The function over its own parameters, if the constraints just say what it equals.
    pub fn reference(&self) -> Option<Term> {
        let [Equation { guard, arguments, result }] = self.equations.as_deref()? else { return None };
        let parameter = |node: &Node| arguments.iter().position(|argument| argument.nodes() == [node.clone()]);
        let is_bound = |node: &Node| !matches!(node, Node::Input(..)) || parameter(node).is_some();
        (*guard == always() && result.nodes().iter().all(is_bound)).then(|| {
            result.rewrite(|builder, _, node| match (&node, parameter(&node)) {
                (&Node::Input(_, ty), Some(position)) => builder.add(Node::Input(position, ty)),
                _ => builder.add(node),
            })
        })
    }

    /// A Boolean term that is true where `program`, taken for the function, breaks a constraint.
    pub fn violation(&self, program: &Term) -> Term {
        let body = program.rewrite(|builder, _, node| match node {
            Node::Input(position, ty) => builder.add(Node::Hole(position, ty)),
            _ => builder.add(node),
        });
        self.violation.rewrite(|builder, _, node| match &node {
            Node::Apply(op, arguments) if *op == self.function => builder.fill(&body, arguments),
            _ => builder.add(node),
        })
    }
}

/// Splits the claims into clauses. Those that fix one point join the task's examples, and the rest are returned.
pub(super) fn analyse(
    symbols: &mut Symbols,
    function: Op,
    assumptions: &[Term],
    claims: Vec<Term>,
    task: &mut Task,
    at: &Span,
) -> Result<Option<Constraints>, Fault> {
    if claims.is_empty() {
        return Ok(None);
    }
    let failed = |error: noisyn_core::Error| Fault::new(at, error.to_string());
    let mut operator = |name: &str, types: &[Type]| {
        symbols.operator(name, &[], types, at)?.ok_or_else(|| Fault::new(at, format!("no library has `{name}`")))
    };
    let [and, or, implies] = ["and", "or", "=>"].map(|name| operator(name, &[Type::Bool; 2]));
    let (and, or, implies, not) = (and?, or?, implies?, operator("not", &[Type::Bool])?);
    let equals = operator("=", &[function.result; 2])?;

    let mut builder = TermBuilder::default();
    let [no, yes] = [false, true].map(|truth| builder.add(Node::Literal(Value::Bool(truth), Type::Bool)));
    let both = |builder: &mut TermBuilder, a, b| if a == yes { b } else { builder.apply(&and, &[a, b]) };
    let assumed = assumptions.iter().fold(yes, |all, next| {
        let next = builder.term(&next.inlined());
        both(&mut builder, all, next)
    });
    let mut clauses: Vec<_> = claims.iter().rev().map(|claim| (assumed, builder.term(&claim.inlined()))).collect();
    let (mut seen, mut violation, mut equations) = (HashSet::default(), no, Some(Vec::new()));
    while let Some((guard, claim)) = clauses.pop() {
        let sides = match builder.node(claim).clone() {
            _ if !seen.insert((guard, claim)) => continue,
            Node::Apply(op, parts) if op == and => {
                clauses.extend([(guard, parts[1]), (guard, parts[0])]);
                continue;
            }
            Node::Apply(op, parts) if op == implies && guard == assumed => {
                clauses.push((both(&mut builder, guard, parts[0]), parts[1]));
                continue;
            }
            Node::Apply(op, parts) if op == equals => [parts[0], parts[1]],
            Node::Apply(op, parts) if op == not => [parts[0], no],
            _ => [claim, yes],
        };
        let as_equation = |[call, result]: [NodeId; 2]| equation(&builder, &function, guard, call, result);
        let equation = as_equation(sides).or_else(|| as_equation([sides[1], sides[0]]));
        if let Some(Equation { arguments, result, .. }) = equation.as_ref().filter(|_| guard == yes)
            && !arguments.iter().chain([result]).any(Term::has_inputs)
        {
            let inputs = arguments.iter().map(|argument| argument.call(&[])).collect::<Result<Vec<_>, _>>();
            let (inputs, output) = (inputs.map_err(failed)?, result.call(&[]).map_err(failed)?);
            task.examples.push(&task.grammar.inputs, &inputs, &output).map_err(failed)?;
            continue;
        }
        equations = equations.zip(equation).map(|(mut all, next)| {
            all.push(next);
            all
        });
        let broken = builder.apply(&not, &[claim]);
        let broken = both(&mut builder, guard, broken);
        violation = if violation == no { broken } else { builder.apply(&or, &[violation, broken]) };
    }
    let variables = std::mem::take(&mut symbols.variables);
    Ok((violation != no).then(|| Constraints { variables, equations, function, violation: builder.finish(violation) }))
}

fn equation(builder: &TermBuilder, function: &Op, guard: NodeId, call: NodeId, result: NodeId) -> Option<Equation> {
    let is_call = |node: &Node| matches!(node, Node::Apply(op, _) if op == function);
    let plain = |&id: &NodeId| Some(builder.finish(id)).filter(|term| !term.nodes().iter().any(is_call));
    let arguments = Some(builder.node(call)).filter(|node| is_call(node))?.operands().iter().map(plain);
    Some(Equation { guard: plain(&guard)?, arguments: arguments.collect::<Option<_>>()?, result: plain(&result)? })
}

fn always() -> Term {
    Term::literal(Value::Bool(true), Type::Bool)
}
