//! Ends the constructs that are open at a cursor, so that half-typed code parses.
//!
//! Tokens go on a stack, as in a shift-reduce parser. The profile's rules name runs of tokens, such as `for ( ;`, and
//! the text that ends each. Tokens that no rule names are passed over.

use foldhash::HashSet;

use super::Profile;

pub(super) struct Repairs {
    /// The longest runs first.
    rules: Vec<(Vec<String>, String)>,
    brackets: Vec<(String, String)>,
    named: HashSet<String>,
}

impl Repairs {
    pub fn new(profile: &Profile) -> Self {
        let run = |(run, end): (&String, &String)| (run.split_whitespace().map(String::from).collect(), end.clone());
        let mut rules: Vec<(Vec<_>, _)> = profile.repairs.iter().chain(&profile.brackets).map(run).collect();
        rules.retain(|(run, _)| !run.is_empty());
        rules.sort_by_key(|(run, _)| std::cmp::Reverse(run.len()));
        let named = rules.iter().flat_map(|(run, _)| run).chain(profile.brackets.values()).cloned().collect();
        Self { rules, brackets: profile.brackets.clone().into_iter().collect(), named }
    }

    /// The text that ends whatever is open at the byte `cursor`.
    pub fn ending(&self, parsed: &tree_sitter::Tree, cursor: usize) -> String {
        let (mut stack, mut ending) = (self.pending(parsed, cursor), String::new());
        while !stack.is_empty() {
            ending.push_str(self.reduce(&mut stack));
        }
        ending
    }

    fn pending<'t>(&self, parsed: &'t tree_sitter::Tree, end: usize) -> Vec<&'t str> {
        let (mut stack, mut cursor) = (Vec::new(), parsed.walk());
        while cursor.node().start_byte() < end {
            let node = cursor.node();
            if node.child_count() == 0 || (node.end_byte() < end && self.named.contains(node.kind())) {
                if !node.is_missing() {
                    self.shift(&mut stack, node.kind());
                }
            } else if node.end_byte() >= end || node.has_error() {
                cursor.goto_first_child();
                continue;
            } else if let (Some(first), Some(last)) = (node.child(0), node.child(node.child_count() as u32 - 1)) {
                // A finished node leaves nothing open, but it may end what came before it, as `(a)` does after `if`.
                if self.brackets.iter().any(|(open, close)| open == first.kind() && close == last.kind()) {
                    self.shift(&mut stack, first.kind());
                    self.shift(&mut stack, last.kind());
                } else if last.kind() == ";" {
                    self.shift(&mut stack, last.kind());
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return stack;
                }
            }
        }
        stack
    }

    fn shift<'t>(&self, stack: &mut Vec<&'t str>, token: &'t str) {
        if self.brackets.iter().any(|(_, close)| close == token) {
            let opens = |pending: &&str| self.brackets.iter().any(|(open, close)| open == pending && close == token);
            if let Some(opener) = stack.iter().rposition(opens) {
                stack.truncate(opener + 1);
                self.reduce(stack);
            }
        } else if self.named.contains(token) {
            stack.push(token);
            let is_begun = |(run, _): &(Vec<String>, _)| (1..=run.len()).any(|length| ends(stack, &run[..length]));
            match self.rule(stack) {
                Some((run, ending)) if ending.is_empty() => stack.truncate(stack.len() - run.len()),
                _ if !self.rules.iter().any(is_begun) => stack.truncate(stack.len() - 1),
                _ => {}
            }
        }
    }

    fn rule(&self, stack: &[&str]) -> Option<&(Vec<String>, String)> {
        self.rules.iter().find(|(run, _)| ends(stack, run))
    }

    /// Takes the innermost construct off the stack, and returns the text that ends it.
    fn reduce(&self, stack: &mut Vec<&str>) -> &str {
        let (length, ending) = self.rule(stack).map_or((1, ""), |(run, ending)| (run.len(), ending));
        stack.truncate(stack.len() - length);
        ending
    }
}

fn ends(stack: &[&str], run: &[String]) -> bool {
    stack.len().checked_sub(run.len()).is_some_and(|start| stack[start..] == *run)
}
