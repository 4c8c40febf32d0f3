//! Parses whole files, and text with a cursor in it.

use std::ops::ControlFlow;

use memchr::{memchr_iter, memrchr};
use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point};

use super::flatten::flatten;
use super::{Flags, Language, NodeId, Target, Tree};
use crate::symbol::is_word_char;

/// Stands for the name that is not typed yet. It also turns a typed `in` or `for` into a name.
const PLACEHOLDER: &str = "x";
/// The bytes of two texts that are compared at once.
const BLOCK: usize = 512;

/// The place of a completion.
pub(crate) struct Cursor {
    /// The tree up to the name being typed.
    pub tree: Tree,
    pub node: NodeId,
    pub target: Target,
    /// The part of the name that is typed.
    pub prefix: String,
}

/// A parser that reuses what it read last.
pub(crate) struct Reader {
    language: Language,
    parser: Parser,
    last: Option<Parsed>,
}

struct Parsed {
    text: String,
    tree: tree_sitter::Tree,
}

impl Reader {
    pub fn new(language: &Language) -> Self {
        Self { language: language.clone(), parser: language.parser(), last: None }
    }

    /// The tree of a file, up to the byte `end`. It is empty if the parser gave up.
    pub fn file(&mut self, text: String, end: usize) -> Tree {
        match parse(&mut self.parser, text, None) {
            Some(Parsed { text, tree }) => flatten(&self.language, &tree, text, end),
            None => Tree { has_errors: true, ..Tree::default() },
        }
    }

    /// Reads a text ahead of time, so that a cursor in it is quick to read.
    pub fn prepare(&mut self, text: String) {
        self.last = parse(&mut self.parser, text, self.last.as_ref());
    }

    /// Notes an edit without parsing. Edits that are noted one by one leave the text between them to be reused.
    pub fn follow(&mut self, text: String) {
        if let Some(last) = self.last.as_mut().filter(|last| last.text != text) {
            last.tree.edit(&difference(last.text.as_bytes(), text.as_bytes()));
            last.text = text;
        }
    }

    /// Reads the text around a cursor. There is nothing to complete inside a comment, a string or a number.
    pub fn cursor(&mut self, before: &str, after: &str) -> Option<Cursor> {
        self.prepare([before, PLACEHOLDER, after].concat());
        let cursor = self.read_placeholder(before);
        self.follow([before, after].concat());
        cursor
    }

    fn read_placeholder(&mut self, before: &str) -> Option<Cursor> {
        let end = before.len() + PLACEHOLDER.len();
        let whole = self.last.as_ref()?;
        let repaired;
        let parsed = if has_error_at(&whole.tree, before.len()) {
            let ending = self.language.repairs.ending(&whole.tree, end);
            repaired = parse(&mut self.parser, [before, PLACEHOLDER, &ending, "\n"].concat(), Some(whole))?;
            &repaired
        } else {
            whole
        };
        let tree = flatten(&self.language, &parsed.tree, parsed.text.clone(), end);
        let node = tree.nodes.len().checked_sub(1)? as NodeId;
        let (start, flags) = (tree[node].start as usize, tree[node].flags);
        if start + usize::from(tree[node].length) < end {
            return None;
        }
        let (left, prefix) = before.split_at_checked(start)?;
        if left.ends_with(is_word_char) {
            return None;
        }
        let prefix = prefix.to_owned();
        let is_site = |target: &Target| tree.sites(*target).last() == Some(&node);
        let target = match self.language.targets() {
            // The user's query may look right of the cursor, so it cannot be asked.
            [only] => *only,
            targets => targets.iter().copied().find(is_site).or_else(|| {
                let is_new = flags.intersects(Flags::DECLARES | Flags::LITERAL);
                (flags.contains(Flags::WORD) && !is_new && prefix.chars().all(is_word_char))
                    .then_some(Target::Identifier)
            })?,
        };
        Some(Cursor { tree, node, target, prefix })
    }
}

/// Whether the top-level item around a byte has errors.
fn has_error_at(tree: &tree_sitter::Tree, byte: usize) -> bool {
    let root = tree.root_node();
    let mut items = root.walk();
    let mut is_broken = root.is_error();
    for item in root.children(&mut items).take_while(|item| item.start_byte() <= byte) {
        is_broken |= item.is_error() || (item.end_byte() > byte && item.has_error());
    }
    is_broken
}

fn parse(parser: &mut Parser, text: String, old: Option<&Parsed>) -> Option<Parsed> {
    let old = old.map(|old| {
        let mut tree = old.tree.clone();
        tree.edit(&difference(old.text.as_bytes(), text.as_bytes()));
        tree
    });
    // Error recovery can take quadratic time. The parser reports every hundred steps, so this bounds it repeatably.
    let mut reports = 1000 + text.len() / 4;
    let mut progress = |_: &ParseState| {
        reports -= 1;
        if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.reset();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, old.as_ref(), Some(options))?;
    Some(Parsed { text, tree })
}

/// The one edit that turns `old` into `new`.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let start = common(old.chunks(BLOCK), new.chunks(BLOCK), |block| block.iter());
    let common = common(old[start..].rchunks(BLOCK), new[start..].rchunks(BLOCK), |block| block.iter().rev());
    let point = |before: &[u8]| Point {
        row: memchr_iter(b'\n', before).count(),
        column: before.len() - memrchr(b'\n', before).map_or(0, |end| end + 1),
    };
    let (old_end_byte, new_end_byte) = (old.len() - common, new.len() - common);
    InputEdit {
        start_byte: start,
        old_end_byte,
        new_end_byte,
        start_position: point(&old[..start]),
        old_end_position: point(&old[..old_end_byte]),
        new_end_position: point(&new[..new_end_byte]),
    }
}

/// The number of bytes in which two runs of blocks start alike. Whole blocks compare many bytes at a time.
fn common<'a, B: Iterator<Item = &'a [u8]>, I: Iterator<Item = &'a u8>>(a: B, b: B, bytes: fn(&'a [u8]) -> I) -> usize {
    let mut length = 0;
    for (a, b) in a.zip(b) {
        if a != b {
            return length + bytes(a).zip(bytes(b)).take_while(|(a, b)| a == b).count();
        }
        length += a.len();
    }
    length
}
