//! The saved form of a program: JSON, kept apart from the types in memory so that later releases can open it.

use std::path::Path;

use noisyn_core::{Node, NodeId, Op, Operator, Semantics, Term, TermBuilder, Type, Value};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Program;
use crate::notation::Notation;
use crate::{Engine, Error, Field, Result, read_text, write_file};

const FORMAT: &str = "noisyn-program";
const VERSION: u64 = 1;
/// The most that definitions may nest, and the most steps that one row may take with all of them written out.
const MOST_DEPTH: usize = 256;
const MOST_STEPS: usize = 1 << 20;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    version: u64,
    /// The program in infix, for people. It is never read back.
    #[serde(default)]
    comment: String,
    explained: bool,
    inputs: Vec<SavedField>,
    output: SavedField,
    tolerance: f64,
    /// Each after those that its body uses.
    operators: Vec<SavedOperator>,
    /// Each after its operands, and the root last.
    nodes: Vec<SavedNode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    loss: Option<(Vec<SavedNode>, f64)>,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    name: String,
    r#type: String,
    #[serde(default)]
    notation: Notation,
}

/// An operator of a library, or with a body one that a spec defined.
#[derive(Serialize, Deserialize)]
struct SavedOperator {
    name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    indices: Vec<u32>,
    operands: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<Vec<SavedNode>>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SavedNode {
    Input { input: usize },
    Operand { operand: usize },
    Apply { operator: usize, operands: Vec<usize> },
    Literal { literal: Json, r#type: String },
}

impl Program {
    /// The program as JSON, with a format version and the definitions that it uses.
    pub fn to_json(&self) -> String {
        let field = |field: &Field| SavedField {
            name: field.name.clone(),
            r#type: field.ty.to_string(),
            notation: field.notation.clone(),
        };
        let mut operators = Vec::new();
        let saved = Saved {
            format: FORMAT.to_owned(),
            version: VERSION,
            comment: format!("{} = {self}", self.output.name),
            explained: self.is_explained,
            inputs: self.inputs.iter().map(field).collect(),
            output: field(&self.output),
            tolerance: self.tolerance,
            nodes: save_term(&self.term, &mut operators),
            loss: self.loss.as_ref().map(|(loss, most)| (save_term(loss, &mut operators), *most)),
            operators: operators.into_iter().map(|(_, saved)| saved).collect(),
        };
        serde_json::to_string_pretty(&saved).expect("the saved form has only string keys") + "\n"
    }

    /// Writes [`to_json`](Self::to_json) to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path, self.to_json())
    }
}

impl Engine {
    /// Opens a program that [`Program::save`] wrote.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program> {
        self.load_json(&read_text(&path)?).map_err(|error| error.in_file(path))
    }

    /// Reads what [`Program::to_json`] gave. The engine must have the operators that the program uses.
    pub fn load_json(&self, json: &str) -> Result<Program> {
        match serde_json::from_str::<Header>(json) {
            Ok(header) if header.format == FORMAT && header.version > VERSION => {
                let version = header.version;
                return Err(Error::data(format!(
                    "this program has format version {version}; update noisyn to open it"
                )));
            }
            Ok(header) if header.format == FORMAT => {}
            Err(error) if json.contains(FORMAT) => return Err(damaged(error)),
            _ => return Err(Error::data("this is no saved program; `noisyn learn DATA -o FILE` writes one")),
        }
        let saved: Saved = serde_json::from_str(json).map_err(damaged)?;
        let field = |SavedField { name, r#type, notation }| Ok(Field { name, ty: load_type(&r#type)?, notation });
        let inputs: Vec<_> = saved.inputs.into_iter().map(field).collect::<Result<_>>()?;
        let (output, types) = (field(saved.output)?, inputs.iter().map(|input| input.ty).collect::<Vec<_>>());

        let mut loader = Loader(Vec::new());
        for operator in &saved.operators {
            loader.add(self, operator)?;
        }
        let term = loader.term(&saved.nodes, &types, &[])?.0;
        let load_loss =
            |(nodes, most): (Vec<_>, _)| loader.term(&nodes, &types, &[output.ty; 2]).map(|(loss, _)| (loss, most));
        let loss = saved.loss.map(load_loss).transpose()?;
        let program = Program::new(term, inputs, output)?;
        Ok(Program { tolerance: saved.tolerance, loss, is_explained: saved.explained, ..program })
    }
}

fn save_term(term: &Term, operators: &mut Vec<(Op, SavedOperator)>) -> Vec<SavedNode> {
    let save = |node: &Node| match node {
        Node::Input(input, _) => SavedNode::Input { input: *input },
        Node::Hole(operand, _) => SavedNode::Operand { operand: *operand },
        Node::Literal(value, ty) => SavedNode::Literal { literal: save_value(value), r#type: ty.to_string() },
        Node::Apply(op, operands) => {
            let operator = operators.iter().position(|(known, _)| known == op).unwrap_or_else(|| {
                let body =
                    if let Semantics::Body(body) = &op.semantics { Some(save_term(body, operators)) } else { None };
                let (name, indices) = (op.name.clone(), op.indices.clone());
                let operands = op.operands.iter().map(Type::to_string).collect();
                operators.push((op.clone(), SavedOperator { name, indices, operands, body }));
                operators.len() - 1
            });
            SavedNode::Apply { operator, operands: operands.iter().map(|&id| id as usize).collect() }
        }
    };
    term.nodes().iter().map(save).collect()
}

/// Numbers are saved as strings, since readers of JSON round long ones.
fn save_value(value: &Value) -> Json {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Bits(word) => word.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Decimal(number) => number.to_string().into(),
        Value::Float(number) => format!("{number:?}").into(),
        Value::Date(time) => time.to_string().into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.clone().into(),
        Value::Undefined => Json::Null,
    }
}

fn load_value(json: &Json, ty: Type) -> Option<Value> {
    let value = match (json, ty) {
        (Json::Null, _) => Value::Undefined,
        (Json::Bool(truth), _) => Value::Bool(*truth),
        (Json::Array(_), _) => Value::List(serde_json::from_value(json.clone()).ok()?),
        (Json::String(text), Type::Bits { .. }) => Value::Bits(text.parse().ok()?),
        (Json::String(text), Type::Int) => Value::Int(text.parse().ok()?),
        (Json::String(text), Type::Decimal) => Value::Decimal(text.parse().ok()?),
        (Json::String(text), Type::Float) => Value::Float(text.parse().ok()?),
        (Json::String(text), Type::Date) => Value::Date(text.parse().ok()?),
        (Json::String(text), _) => Value::Text(text.clone()),
        _ => return None,
    };
    value.has_type(ty).then_some(value)
}

fn load_type(name: &str) -> Result<Type> {
    name.parse().map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::data(format!("the saved program is damaged: {cause}"))
}

/// The work of one call of an operator.
#[derive(Clone, Copy, Default)]
struct Work {
    depth: usize,
    steps: usize,
}

/// The operators loaded so far.
struct Loader(Vec<(Op, Work)>);

impl Loader {
    fn add(&mut self, engine: &Engine, saved: &SavedOperator) -> Result<()> {
        let operands: Vec<_> = saved.operands.iter().map(|name| load_type(name)).collect::<Result<_>>()?;
        let (operator, work) = if let Some(body) = &saved.body {
            let (body, work) = self.term(body, &[], &operands)?;
            let operator = Operator::with_semantics(&saved.name, &operands, body.ty(), Semantics::Body(body));
            (Operator { indices: saved.indices.clone(), ..operator }, work)
        } else {
            let (name, types) = (&saved.name, saved.operands.join(", "));
            let missing = format!(
                "the program uses `{name}({types})`, which no plugin supplies; load it with `--plugin`, or add it to the engine"
            );
            let found = engine.operator(name, &saved.indices, &operands)?.filter(|found| found.operands == operands);
            (found.ok_or_else(|| Error::usage(missing))?, Work { depth: 0, steps: 1 })
        };
        self.0.push((operator.into(), work));
        Ok(())
    }

    fn term(&self, nodes: &[SavedNode], inputs: &[Type], holes: &[Type]) -> Result<(Term, Work)> {
        let (mut builder, mut ids, mut work) = (TermBuilder::default(), Vec::<NodeId>::new(), Work::default());
        for (index, saved) in nodes.iter().enumerate() {
            let node = match saved {
                SavedNode::Input { input } => inputs.get(*input).map(|&ty| Node::Input(*input, ty)),
                SavedNode::Operand { operand } => holes.get(*operand).map(|&ty| Node::Hole(*operand, ty)),
                SavedNode::Literal { literal, r#type } => {
                    let ty = load_type(r#type)?;
                    load_value(literal, ty).map(|value| Node::Literal(value, ty))
                }
                SavedNode::Apply { operator, operands } => self.0.get(*operator).and_then(|(op, call)| {
                    work = Work { depth: work.depth.max(call.depth + 1), steps: work.steps + call.steps };
                    let operands: Vec<_> = operands.iter().map(|&at| ids.get(at).copied()).collect::<Option<_>>()?;
                    let is_typed = operands.iter().map(|&id| builder.node(id).ty()).eq(op.operands.iter().copied());
                    is_typed.then(|| Node::Apply(op.clone(), operands.into()))
                }),
            };
            ids.push(builder.add(node.ok_or_else(|| damaged(format!("node {index} has the wrong type or operands")))?));
            work.steps += 1;
            if work.depth > MOST_DEPTH || work.steps > MOST_STEPS {
                return Err(Error::data(format!(
                    "a program may nest {MOST_DEPTH} definitions and take {MOST_STEPS} steps"
                )));
            }
        }
        Ok((builder.finish(*ids.last().ok_or_else(|| damaged("it has no nodes"))?), work))
    }
}
