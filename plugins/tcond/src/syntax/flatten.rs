//! Turns a tree-sitter tree into a [`Tree`], in one pass from left to right.

use foldhash::{HashMap, HashSet};
use tree_sitter::{QueryCursor, StreamingIterator, TreeCursor};

use super::language::Kind;
use super::{Flags, Language, NONE, Node, NodeId, Target, Tree};
use crate::symbol::{LONGEST_NAME, Symbol, Words, is_word, join, symbol};

/// A node whose children are being read.
struct Open {
    id: NodeId,
    kind: Kind,
    /// The children so far, tokens included.
    seen: usize,
    is_after_accessor: bool,
}

struct Flattener<'a> {
    language: &'a Language,
    text: &'a str,
    /// Where the captures of the user's query start.
    captures: HashSet<usize>,
    tree: Tree,
    open: Vec<Open>,
    last_leaf: NodeId,
    last_member: NodeId,
    by_type: Vec<NodeId>,
    /// The last mention of each access path, and its definition.
    by_path: HashMap<Symbol, (NodeId, NodeId)>,
    by_name: HashMap<Symbol, NodeId>,
}

/// The nodes that start before the byte `end`.
pub(super) fn flatten(language: &Language, parsed: &tree_sitter::Tree, text: String, end: usize) -> Tree {
    let mut flattener = Flattener {
        language,
        text: &text,
        captures: captures(language, parsed, &text),
        tree: Tree { nodes: Vec::with_capacity(end.min(text.len()) / 5), ..Tree::default() },
        open: Vec::new(),
        last_leaf: NONE,
        last_member: NONE,
        by_type: vec![NONE; language.grammar.node_kind_count() + 1],
        by_path: HashMap::default(),
        by_name: HashMap::default(),
    };
    flattener.walk(parsed.walk(), end);
    let tree = flattener.tree;
    Tree { text, has_errors: parsed.root_node().has_error(), ..tree }
}

fn captures(language: &Language, parsed: &tree_sitter::Tree, text: &str) -> HashSet<usize> {
    let (mut starts, mut cursor) = (HashSet::default(), QueryCursor::new());
    if let Some(query) = &language.query {
        let target = query.capture_index_for_name("target").unwrap_or_default();
        let matches = cursor.matches(query, parsed.root_node(), text.as_bytes());
        matches.for_each(|found| starts.extend(found.nodes_for_capture_index(target).map(|node| node.start_byte())));
    }
    starts
}

impl Flattener<'_> {
    fn walk(&mut self, mut cursor: TreeCursor, end: usize) {
        while let Some(source) = Some(cursor.node()).filter(|source| source.start_byte() < end) {
            if self.enter(&cursor, source) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.close();
            }
        }
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.tree.nodes[id as usize]
    }

    /// Adds the node at the cursor, and returns whether its children are to follow.
    fn enter(&mut self, cursor: &TreeCursor, source: tree_sitter::Node) -> bool {
        let kind = self.language.kind(source.kind_id());
        let is_leaf = !kind.is_named || source.child_count() == 0 || (kind.is_literal && is_plain(source));
        if is_leaf || source.is_extra() {
            let text = self.text.get(source.byte_range()).unwrap_or_default();
            let is_accessor = text.len() < 4 && self.language.profile.accessors.iter().any(|token| token == text);
            if text.is_empty() || (kind.is_named && source.is_extra() && !source.is_error()) {
                return false;
            } else if !kind.is_named || is_accessor {
                self.token(source.kind_id(), text, is_accessor);
                return false;
            } else if is_leaf {
                self.leaf(cursor, source, kind, text);
                return false;
            }
        }
        let id = self.add(source, kind);
        self.open.push(Open { id, kind, seen: 0, is_after_accessor: false });
        true
    }

    /// Counts one more child of the open node, and returns how many came before.
    fn count_child(&mut self) -> usize {
        let Some(parent) = self.open.last_mut() else { return 0 };
        parent.seen += 1;
        let (id, before, is_binding) = (parent.id, parent.seen - 1, parent.kind.is_binding);
        if before == 1 && is_binding && self.tree.get(id + 1).is_some() {
            let name = self.tree[id + 1].name;
            self.tree.nodes.get_mut(name as usize).into_iter().for_each(|name| name.flags |= Flags::DEFINES);
        }
        before
    }

    fn token(&mut self, kind: u16, text: &str, is_accessor: bool) {
        let (before, next) = (self.count_child(), self.tree.nodes.len() as NodeId);
        let Some(parent) = self.open.last_mut() else { return };
        let node = &mut self.tree.nodes[parent.id as usize];
        parent.is_after_accessor = is_accessor && node.last_child != NONE;
        node.shows = node.shows.min(next);
        // A later token could lie right of a cursor that sees this node.
        if before < 2 && node.kinds[1] == 0 && text != ";" && !parent.is_after_accessor {
            node.label = join(node.label, self.language.kind(kind).symbol);
            node.kinds[1] = kind;
        }
    }

    fn leaf(&mut self, cursor: &TreeCursor, source: tree_sitter::Node, kind: Kind, whole: &str) {
        let text = if kind.is_literal { whole.trim_matches(['"', '\'', '`']) } else { whole };
        let start = source.start_byte() + (text.as_ptr().addr() - whole.as_ptr().addr());
        let (value, is_word) = (symbol(text), is_word(text));
        let is_name = is_word && !kind.is_literal;
        let is_member = is_name && self.open.last().is_some_and(|parent| parent.is_after_accessor);
        let is_captured = self.captures.contains(&source.start_byte()) || self.captures.contains(&start);
        let declaration = self.open.last().filter(|parent| {
            let is_first = self.tree[parent.id].last_child == NONE && self.tree[parent.id].value == 0;
            parent.kind.declares.is_some() && is_name && is_first && parent.kind.declares == cursor.field_id()
        });
        let declaration = declaration.map(|parent| parent.id).filter(|_| !is_captured);

        let id = declaration.unwrap_or_else(|| self.add(source, kind));
        let node = self.node(id);
        (node.value, node.name, node.start, node.length) = (value, id, start as u32, text.len().min(0xffff) as u16);
        node.last_word = if is_word { Words::of(text).iter().last().unwrap_or(0) } else { 0 };
        node.flags.set(Flags::WORD, is_word);
        node.flags.set(Flags::LITERAL, kind.is_literal);
        node.flags.set(Flags::MEMBER, is_member);
        if declaration.is_some() {
            node.flags |= Flags::DECLARES | Flags::DEFINES;
            node.shows = id;
            self.count_child();
            return self.mention(id, value);
        }
        (node.end, node.shows) = (id + 1, id);
        let (parent, receiver) = (node.parent, node.left);
        self.last_leaf = id;
        if is_member {
            self.last_member = id;
            self.node(parent).name = id;
            let receiver = &self.tree[receiver];
            self.node(parent).path = join(if receiver.path == 0 { receiver.label } else { receiver.path }, value);
        } else if is_name {
            self.mention(id, value);
        }
        let target = match self.language.query {
            Some(_) => (is_captured && (1..=LONGEST_NAME).contains(&text.len())).then_some(Target::Custom),
            None if is_member => Some(Target::Member),
            None => (is_name && kind.is_identifier).then_some(Target::Identifier),
        };
        target.into_iter().for_each(|target| self.tree.sites[target as usize].push(id));
    }

    fn add(&mut self, source: tree_sitter::Node, kind: Kind) -> NodeId {
        let (id, before) = (self.tree.nodes.len() as NodeId, self.count_child());
        let (mut parent, mut left, mut function) = (NONE, NONE, NONE);
        if let Some(open) = self.open.last_mut() {
            let node = &mut self.tree.nodes[open.id as usize];
            (parent, left) = (open.id, std::mem::replace(&mut node.last_child, id));
            function = if open.kind.is_function { open.id } else { node.function };
            node.shows = node.shows.min(if before > 0 { id } else { NONE });
            open.is_after_accessor = false;
        }
        let slot = usize::from(kind.class).min(self.by_type.len() - 1);
        self.tree.nodes.push(Node {
            parent,
            left,
            last_child: NONE,
            end: NONE,
            shows: NONE,
            label: kind.symbol,
            value: 0,
            name: NONE,
            path: 0,
            previous_leaf: self.last_leaf,
            previous_of_type: std::mem::replace(&mut self.by_type[slot], id),
            previous_actor: NONE,
            previous_of_name: NONE,
            previous_member: self.last_member,
            definition: NONE,
            function,
            start: source.start_byte() as u32,
            length: 0,
            last_word: 0,
            kinds: [source.kind_id(), 0],
            position: self.tree.get(left).map_or(0, |left| left.position.saturating_add(1)),
            flags: if kind.is_binding { Flags::BINDS } else { Flags::empty() },
        });
        id
    }

    /// Links a node to the last one with the same access path, and to the last one with the same name.
    fn mention(&mut self, id: NodeId, path: Symbol) {
        let name = self.tree.get(self.tree[id].name).map_or(0, |name| name.value);
        let (last, definition) = self.by_path.entry(path).or_insert((NONE, NONE));
        let node = &mut self.tree.nodes[id as usize];
        (node.path, node.previous_actor, node.definition) = (path, std::mem::replace(last, id), *definition);
        node.previous_of_name = self.by_name.insert(name, id).unwrap_or(NONE);
    }

    fn close(&mut self) {
        let Some(Open { id, kind, .. }) = self.open.pop() else { return };
        let end = self.tree.nodes.len() as NodeId;
        let first = self.tree.get(id + 1).copied();
        let node = self.node(id);
        (node.end, node.shows) = (end, node.shows.min(end));
        let is_access = node.path != 0 && node.value == 0;
        if node.name == NONE {
            node.name = first.map_or(NONE, |first| first.name);
        }
        let Node { name, path, last_child, value, .. } = *node;
        let first_path = first.map_or(0, |first| first.path);
        if kind.is_call && name != NONE {
            self.node(name).flags |= Flags::CALLED;
        }
        if is_access {
            self.mention(id, path);
        } else if kind.is_call && first_path != 0 {
            self.mention(id, join(first_path, 0));
            self.node(id).previous_of_name = first.map_or(NONE, |callee| callee.previous_of_name);
        } else if kind.is_binding && last_child != NONE && (value != 0 || last_child != id + 1) {
            // The bound name may stand alone in a list, as on the left of `a := b`.
            let inner = || self.tree.get(name).map_or(0, |name| name.path);
            let bound = [path, first_path].into_iter().find(|&path| path != 0).unwrap_or_else(inner);
            self.by_path.entry(bound).and_modify(|(_, definition)| *definition = last_child);
        }
    }
}

/// Whether a literal has no code inside.
fn is_plain(literal: tree_sitter::Node) -> bool {
    literal.descendant_count() <= 1 + literal.child_count()
}
