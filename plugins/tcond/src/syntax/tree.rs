//! Syntax trees in flat arrays, with the links that TCOND's moves follow.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::symbol::Symbol;

/// A node's position in depth-first order.
pub(crate) type NodeId = u32;

/// No node. It comes after every node.
pub(crate) const NONE: NodeId = NodeId::MAX;

/// A kind of place that is completed. Each has its own programs and ranker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// The name after a dot, or after another accessor.
    Member,
    /// A plain identifier.
    Identifier,
    /// What the user's tree-sitter query captures.
    Custom,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Flags: u8 {
        /// Its value could be a name.
        const WORD = 1;
        /// It is a leaf after an accessor.
        const MEMBER = 1 << 1;
        /// Its name was folded into it.
        const DECLARES = 1 << 2;
        /// Its value is a name that gets its meaning here.
        const DEFINES = 1 << 3;
        const LITERAL = 1 << 4;
        /// It is a name that is called. That shows only right of it, so only reports may ask.
        const CALLED = 1 << 5;
        /// It gives its name, or its first child, a value.
        const BINDS = 1 << 6;
    }
}

/// A named node. Tokens are folded into their parents, and comments are dropped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub parent: NodeId,
    pub left: NodeId,
    pub last_child: NodeId,
    /// The first node after its subtree.
    pub end: NodeId,
    /// The first node at which one can tell from the text on the left that this node exists. In `a.b(c)` the call
    /// shows only at `c`: while `b` is typed, it might as well be an assignment.
    pub shows: NodeId,
    /// Its kind, with its operator or keyword.
    pub label: Symbol,
    pub value: Symbol,
    /// The node whose value names it: `b` for `a.b` and `a.b(c)`.
    pub name: NodeId,
    /// The memory location that it denotes, as an access path.
    pub path: Symbol,
    pub previous_leaf: NodeId,
    pub previous_of_type: NodeId,
    pub previous_actor: NodeId,
    pub previous_of_name: NodeId,
    pub previous_member: NodeId,
    /// What was last assigned to its path.
    pub definition: NodeId,
    /// The function around it.
    pub function: NodeId,
    /// Where its value, or else the node, starts in the text.
    pub start: u32,
    pub length: u16,
    /// A short hash of the last word of its value.
    pub last_word: u16,
    /// The grammar's numbers for the two parts of its label.
    pub kinds: [u16; 2],
    pub position: u8,
    pub flags: Flags,
}

/// One file, or its part up to a cursor.
#[derive(Default)]
pub(crate) struct Tree {
    pub text: String,
    pub nodes: Vec<Node>,
    /// The leaves that could be completed, in order, by [`Target`].
    pub sites: [Vec<NodeId>; 3],
    pub has_errors: bool,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Tree {
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id as usize)
    }

    pub fn sites(&self, target: Target) -> &[NodeId] {
        &self.sites[target as usize]
    }

    /// The text of a node's value.
    pub fn text(&self, id: NodeId) -> &str {
        let start = self[id].start as usize;
        self.text.get(start..start + usize::from(self[id].length)).unwrap_or_default()
    }

    /// What a node's value starts with: a small letter, a capital, or a sign such as `$`.
    pub fn initial(&self, node: &Node) -> Symbol {
        let class = |&byte: &u8| if byte.is_ascii_alphabetic() { byte & 0x60 } else { byte };
        self.text.as_bytes().get(node.start as usize).map_or(0, class).into()
    }

    /// The line and the column of a node, from 1, in characters.
    pub fn place(&self, id: NodeId) -> (usize, usize) {
        let (line, before) = crate::lines::before(&self.text, self[id].start as usize);
        (1 + line, 1 + before.chars().count())
    }
}
