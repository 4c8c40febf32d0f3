//! Terms as people read them.

use std::fmt;

use crate::{Node, Term};

/// A term of more nodes than this names its shared subterms, so that printing takes linear time.
const LONGEST_TREE: usize = 48;

/// How tightly a printed subterm binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Logic,
    Comparison,
    /// Bit operators, whose precedence differs between languages, always get parentheses.
    Bitwise,
    Sum,
    Product,
    Prefix,
    Atom,
}

impl Binding {
    fn of(symbol: &str) -> Self {
        match symbol {
            "&&" | "||" => Self::Logic,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Self::Comparison,
            "+" | "-" | "++" => Self::Sum,
            "*" | "/" | "%" => Self::Product,
            _ => Self::Bitwise,
        }
    }
}

#[derive(Clone, Default)]
struct Printed<'a> {
    text: String,
    binding: Option<Binding>,
    symbol: &'a str,
}

impl Printed<'_> {
    fn binding(&self) -> Binding {
        self.binding.unwrap_or(Binding::Atom)
    }

    fn beside(self, symbol: &str, on_left: bool) -> String {
        let (outer, inner) = (Binding::of(symbol), self.binding());
        let bare = match outer {
            _ if inner >= Binding::Prefix => true,
            Binding::Sum | Binding::Product => inner > outer || (inner == outer && on_left),
            Binding::Bitwise => on_left && self.symbol == symbol,
            Binding::Comparison => inner > Binding::Bitwise,
            _ => inner > outer || (on_left && self.symbol == symbol),
        };
        if bare { self.text } else { format!("({})", self.text) }
    }
}

impl Term {
    /// The term in the infix syntax of specs, with these names for its inputs.
    ///
    /// A large term begins with a line `let t1 = ...;` for each subterm that it uses twice.
    pub fn infix(&self, inputs: &[impl AsRef<str>]) -> String {
        let mut uses = vec![0; self.nodes().len()];
        self.nodes().iter().flat_map(Node::operands).for_each(|&id| uses[id as usize] += 1);
        let name_shared = self.size() > LONGEST_TREE;
        let mut temporaries = (1..).map(|n| format!("t{n}")).filter(|t| inputs.iter().all(|name| name.as_ref() != t));
        let (mut lines, mut printed) = (String::new(), Vec::<Printed>::new());
        for (id, node) in self.nodes().iter().enumerate() {
            let mut operands = Vec::new();
            for &operand in node.operands() {
                let text = &mut printed[operand as usize];
                operands.push(if uses[operand as usize] > 1 { text.clone() } else { std::mem::take(text) });
            }
            let mut text = print(node, operands, inputs);
            if name_shared && uses[id] > 1 && matches!(node, Node::Apply(..)) {
                let name = temporaries.next().unwrap_or_default();
                lines += &format!("let {name} = {};\n", text.text);
                text = Printed { text: name, ..Printed::default() };
            }
            printed.push(text);
        }
        lines + &printed[printed.len() - 1].text
    }
}

fn print<'a>(node: &'a Node, mut operands: Vec<Printed>, inputs: &[impl AsRef<str>]) -> Printed<'a> {
    let (text, binding, symbol) = match node {
        Node::Input(position, _) => {
            (inputs.get(*position).map_or_else(|| format!("x{position}"), |name| identifier(name.as_ref())), None, "")
        }
        Node::Hole(number, _) => (format!("?{number}"), None, ""),
        Node::Literal(value, ty) => {
            let text = value.literal(*ty);
            let negative = text.starts_with('-');
            (text, negative.then_some(Binding::Prefix), "")
        }
        Node::Apply(op, _) => match (op.symbol.as_deref(), operands.len()) {
            (Some(symbol), 1) => {
                let Printed { text, binding, .. } = operands.remove(0);
                let text = if binding.is_some() { format!("{symbol}({text})") } else { format!("{symbol}{text}") };
                (text, Some(Binding::Prefix), symbol)
            }
            (Some(symbol), 2) => {
                let (right, left) = (operands.remove(1).beside(symbol, false), operands.remove(0).beside(symbol, true));
                (format!("{left} {symbol} {right}"), Some(Binding::of(symbol)), symbol)
            }
            (_, count) => {
                let indices = if op.indices.is_empty() { String::new() } else { format!("{:?}", op.indices) };
                let operands: Vec<_> = operands.into_iter().map(|operand| operand.text).collect();
                let call = if count == 0 { String::new() } else { format!("({})", operands.join(", ")) };
                (format!("{}{indices}{call}", op.name), None, "")
            }
        },
    };
    Printed { text, binding, symbol }
}

/// A column's name, in backquotes unless it is a plain word.
fn identifier(name: &str) -> String {
    let plain = name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if plain { name.into() } else { format!("`{}`", name.replace('`', "``")) }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.infix(&[""; 0]))
    }
}
