//! Writes an answer in the words of the file that asked for it.

use foldhash::HashMap;
use noisyn_core::{Node, Op, Result, Term, Type, Value, bail, smtlib};

use super::sexp::Sexp;

/// A grammar derives trees, so an answer is written as one, unless that takes more nodes than this.
const LONGEST_TREE: usize = 100_000;

#[derive(Clone, Debug)]
pub(super) struct Spelling {
    /// The function's name, parameters and sort.
    signature: String,
    parameters: Vec<String>,
    pub is_version_1: bool,
    operators: HashMap<Op, String>,
    literals: HashMap<(Value, Type), String>,
}

impl Spelling {
    pub fn new(source: &str, name: &Sexp, parameters: &Sexp, sort: &Sexp, is_version_1: bool) -> Self {
        let signature = [name, parameters, sort].map(|part| part.on_one_line(source)).join(" ");
        let names = parameters.list().unwrap_or_default().iter().filter_map(|parameter| parameter.list()?.first());
        let parameters = names.map(|name| name.on_one_line(source)).collect();
        Self { signature, parameters, is_version_1, operators: HashMap::default(), literals: HashMap::default() }
    }

    pub fn operator(&mut self, op: &Op, written: &str) {
        self.operators.entry(op.clone()).or_insert_with(|| written.to_owned());
    }

    pub fn literal(&mut self, value: &Value, ty: Type, written: &str) {
        self.literals.entry((value.clone(), ty)).or_insert_with(|| written.to_owned());
    }

    pub fn definition(&self, program: &Term) -> Result<String> {
        let is_long = program.size() > LONGEST_TREE;
        let (mut lets, mut texts, mut open) = (String::new(), Vec::<String>::new(), 0);
        for (id, node) in program.nodes().iter().enumerate() {
            let text = self.node(node, &texts)?;
            texts.push(if is_long && !node.operands().is_empty() {
                lets += &format!("(let ((t!{id} {text})) ");
                open += 1;
                format!("t!{id}")
            } else {
                text
            });
        }
        Ok(format!("(define-fun {} {lets}{}{})", self.signature, texts[texts.len() - 1], ")".repeat(open)))
    }

    fn node(&self, node: &Node, earlier: &[String]) -> Result<String> {
        Ok(match node {
            Node::Input(position, _) if *position < self.parameters.len() => self.parameters[*position].clone(),
            Node::Literal(value, ty) => match (self.literals.get(&(value.clone(), *ty)), value) {
                (Some(written), _) => written.clone(),
                (None, Value::Int(number)) if self.is_version_1 => number.to_string(),
                (None, _) => smtlib::literal(value, *ty)?,
            },
            Node::Apply(op, operands) if self.operators.contains_key(op) => {
                let parts: Vec<&str> = operands.iter().map(|&id| &*earlier[id as usize]).collect();
                let head = &self.operators[op];
                if parts.is_empty() { head.clone() } else { format!("({head} {})", parts.join(" ")) }
            }
            _ => bail!("the program is outside the file's grammar"),
        })
    }
}
