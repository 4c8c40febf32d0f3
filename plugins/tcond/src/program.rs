//! The TCOND language (section 6.3 of the paper): programs that walk a tree and write down a context.

use std::fmt;
use std::str::FromStr;

use noisyn_plugin::{Error, Result, bail, suggestion};
use serde::{Deserialize, Serialize};

use crate::symbol::Symbol;
use crate::syntax::{Flags, NONE, Node, NodeId, Tree};

/// The most instructions in a program.
const LONGEST: usize = 64;

macro_rules! instructions {
    ($($name:ident: $summary:literal,)*) => {
        /// One step of a program.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Instruction {
            $(#[doc = $summary] $name,)*
        }

        impl Instruction {
            /// Every instruction, with its name and what it does.
            pub const ALL: &[(Self, &str, &str)] = &[$((Self::$name, stringify!($name), $summary),)*];
        }
    };
}

instructions! {
    Up: "Moves to the parent",
    Left: "Moves to the sibling on the left",
    DownFirst: "Moves to the first child",
    DownLast: "Moves to the last child",
    PrevDFS: "Moves to the previous node in depth-first order",
    PrevLeaf: "Moves to the last leaf on the left",
    PrevNodeType: "Moves to the previous node of the same type",
    PrevActor: "Moves to the previous mention of the same variable, field or call",
    PrevName: "Moves to the previous mention of the same name, on any receiver",
    PrevMember: "Moves to the last member name on the left",
    Definition: "Moves to what was last assigned to this variable or field",
    Function: "Moves to the function around the node",
    Cursor: "Moves back to the place of the completion",
    WriteValue: "Writes the text of a leaf, or a declared name",
    WritePos: "Writes the node's position among its siblings",
    WriteAction: "Writes the member that is read from the node, or else the operation on it",
    WriteType: "Writes the node's type",
    WriteName: "Writes the node's name: `b`, for `b`, `a.b` and `a.b(c)`",
    WriteWord: "Writes the last word of the node's name: `list`, for `todoList` and `a.user_lists`",
    WritePath: "Writes the node's whole access path, such as `a.b().c`",
}

impl Instruction {
    /// Whether it adds to the context.
    #[inline]
    pub fn writes(self) -> bool {
        self >= Self::WriteValue
    }
}

impl FromStr for Instruction {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.iter().find(|(_, known, _)| *known == name) {
            Some((instruction, ..)) => Ok(*instruction),
            None => bail!("unknown instruction `{name}`; {}", suggestion(name, Self::ALL.iter().map(|row| row.1))),
        }
    }
}

/// What a program does at a move that has nowhere to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Blocked {
    /// It stays where it is, and goes on.
    #[default]
    Stay,
    /// It ends, as in the paper.
    Stop,
}

/// A sequence of instructions, written as their names with spaces between.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Program(pub(crate) Vec<Instruction>);

impl Program {
    /// Its instructions, in order.
    pub fn instructions(&self) -> &[Instruction] {
        &self.0
    }

    /// The length of its longest context.
    pub(crate) fn width(&self) -> usize {
        self.0.iter().filter(|instruction| instruction.writes()).count()
    }

    /// Runs it from the cursor, and hands over each item of the context.
    #[inline]
    pub(crate) fn run(&self, view: View, blocked: Blocked, mut write: impl FnMut(Instruction, Item)) {
        let mut at = view.cursor;
        for &instruction in &self.0 {
            if instruction.writes() {
                write(instruction, view.read(instruction, at));
            } else {
                match view.step(instruction, at) {
                    NONE if blocked == Blocked::Stop => return,
                    NONE => {}
                    next => at = next,
                }
            }
        }
    }
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = text.split([' ', '\t', '\r', '\n', ',']).filter(|name| !name.is_empty());
        Self::try_from(names.map(str::parse).collect::<Result<Vec<_>>>()?)
    }
}

impl TryFrom<Vec<Instruction>> for Program {
    type Error = Error;

    fn try_from(instructions: Vec<Instruction>) -> Result<Self> {
        if instructions.len() > LONGEST {
            bail!("a program has {} instructions; the limit is {LONGEST}", instructions.len());
        }
        Ok(Self(instructions))
    }
}

impl TryFrom<String> for Program {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Program> for String {
    fn from(program: Program) -> Self {
        program.to_string()
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(|instruction| format!("{instruction:?}")).collect::<Vec<_>>().join(" "))
    }
}

/// One item of a context, and the node that it was read from.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub value: Symbol,
    pub node: NodeId,
}

/// A tree as it is known at a cursor. The name there is blank, later nodes are absent, and an ancestor that shows
/// only later leaves its place to its first child. So a file reads the same in training as while it is typed.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub tree: &'a Tree,
    pub cursor: NodeId,
}

impl View<'_> {
    #[inline]
    fn is_hidden(self, id: NodeId) -> bool {
        self.tree.get(id).is_some_and(|node| node.shows > self.cursor)
    }

    /// The node whose place among its siblings this node has.
    #[inline]
    fn placed(&self, id: NodeId) -> &Node {
        let mut node = &self.tree[id];
        while node.end > self.cursor && self.is_hidden(node.parent) {
            node = &self.tree[node.parent];
        }
        node
    }

    /// The first node that shows along a chain of links.
    #[inline]
    fn shown(self, mut id: NodeId, next: impl Fn(NodeId) -> NodeId) -> NodeId {
        while self.is_hidden(id) {
            id = next(id);
        }
        id
    }

    /// A node, if it is complete enough to have an access path.
    #[inline]
    fn actor(&self, id: NodeId) -> Option<&Node> {
        Some(&self.tree[id]).filter(|node| node.end <= self.cursor || node.flags.contains(Flags::DECLARES))
    }

    /// Whether the cursor is inside a node, or the node is [`NONE`].
    #[inline]
    pub fn encloses(self, id: NodeId) -> bool {
        self.tree.get(id).is_none_or(|node| node.end > self.cursor)
    }

    /// Where a move leads, or [`NONE`].
    #[inline]
    pub fn step(self, instruction: Instruction, id: NodeId) -> NodeId {
        let Some(node) = self.tree.get(id) else { return NONE };
        match instruction {
            Instruction::Up => self.placed(id).parent,
            Instruction::Left => self.placed(id).left,
            Instruction::DownFirst if node.last_child != NONE => self.shown(id + 1, |id| id + 1),
            Instruction::DownLast if node.end <= self.cursor => node.last_child,
            Instruction::DownLast if id != self.cursor => {
                let path = std::iter::successors(Some(self.cursor), |&id| Some(self.step(Instruction::Up, id)));
                path.take_while(|&inner| inner != id && inner != NONE).last().unwrap_or(NONE)
            }
            Instruction::PrevDFS => self.shown(id.wrapping_sub(1), |id| id.wrapping_sub(1)),
            Instruction::PrevLeaf => node.previous_leaf,
            Instruction::PrevNodeType => self.shown(node.previous_of_type, |id| self.tree[id].previous_of_type),
            Instruction::PrevActor => self.actor(id).map_or(NONE, |node| node.previous_actor),
            Instruction::PrevName => self.actor(id).map_or(NONE, |node| node.previous_of_name),
            Instruction::PrevMember => node.previous_member,
            Instruction::Definition => self.actor(id).map_or(NONE, |node| node.definition),
            Instruction::Function => self.shown(node.function, |id| self.tree[id].function),
            Instruction::Cursor => self.cursor,
            _ => NONE,
        }
    }

    /// The node whose value names this one, or [`NONE`].
    #[inline]
    pub fn name(self, id: NodeId) -> NodeId {
        let Some(node) = self.tree.get(id) else { return NONE };
        let name = match self.actor(id) {
            Some(node) => node.name,
            // An open node is named by its first child, unless that is the receiver of a member.
            None if id == self.cursor || node.last_child == NONE => NONE,
            None => match self.tree[id + 1] {
                Node { end, .. } if end > self.cursor => NONE,
                Node { end, .. } if self.tree[end].flags.contains(Flags::MEMBER) => end,
                Node { name, .. } => name,
            },
        };
        if name < self.cursor { name } else { NONE }
    }

    /// What a write reads at a node.
    #[inline]
    pub fn read(self, instruction: Instruction, id: NodeId) -> Item {
        let value_of = |node: NodeId| match node < self.cursor {
            true => Item { value: self.tree[node].value, node },
            false => Item { value: 0, node: id },
        };
        let label_of = |node: NodeId| match self.tree.get(node) {
            // The kind of the leaf at the cursor may depend on what follows it.
            Some(found) if node != self.cursor => Item { value: found.label, node },
            _ => Item { value: 0, node: id },
        };
        let Some(node) = self.tree.get(id) else { return Item { value: 0, node: id } };
        match instruction {
            Instruction::WritePos => Item { value: 1 + Symbol::from(self.placed(id).position), node: id },
            Instruction::WriteType => label_of(id),
            Instruction::WriteName => value_of(self.name(id)),
            Instruction::WriteWord => match self.name(id) {
                NONE => value_of(NONE),
                node => Item { value: self.tree[node].last_word.into(), node },
            },
            Instruction::WritePath => Item { value: self.actor(id).map_or(0, |node| node.path), node: id },
            Instruction::WriteAction => match self.tree.get(node.end).filter(|_| node.end <= self.cursor) {
                Some(next) if next.left == id && next.flags.contains(Flags::MEMBER) => value_of(node.end),
                _ => label_of(self.placed(id).parent),
            },
            _ => value_of(id),
        }
    }
}
