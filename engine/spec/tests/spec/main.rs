//! The readers of YAML and SyGuS, from the outside.

mod hostile;
mod sygus;
mod yaml;

use noisyn_core::{Column, Grammar, Operator, Slice, Term, Type};
use noisyn_plugin::{Plugin, Registry};

/// BITSYN's operators, and a few on integers and text.
fn library() -> Registry {
    let add = |operands: &[Slice], out: &mut Column| {
        out.wides_mut().extend(operands[0].wides().iter().zip(operands[1].wides()).map(|(a, b)| a + b));
    };
    let unused = |_: &[Slice], _: &mut Column| unreachable!("these tests evaluate no text");
    let operators = vec![
        Operator { symbol: Some("+".into()), ..Operator::new("plus", &[Type::Int; 2], Type::Int, add) },
        Operator::new("str.++", &[Type::Text; 2], Type::Text, unused),
        Operator::new("str.at", &[Type::Text, Type::Int], Type::Text, unused),
        Operator::new("str.to_int", &[Type::Text], Type::Int, unused),
    ];
    let mut registry = Registry::default();
    registry.add(noisyn_bitsyn::plugin());
    registry.add(Plugin::new("test").library("test", "", operators));
    registry
}

/// A line for each nonterminal, with its type and rules.
fn outline(grammar: &Grammar) -> String {
    let mut names: Vec<_> = grammar.inputs.iter().map(|(name, _)| name.clone()).collect();
    names.extend(grammar.nonterminals.iter().map(|nonterminal| nonterminal.name.clone()));
    let line = |nonterminal: &noisyn_core::Nonterminal| {
        let rules = nonterminal.rules.iter().map(|rule| {
            let named = |&id: &usize| Term::input(grammar.inputs.len() + id, grammar.nonterminals[id].ty);
            let text = rule.pattern.fill(&rule.holes.iter().map(named).collect::<Vec<_>>()).infix(&names);
            if rule.weight == 1.0 { text } else { format!("{text} @{}", rule.weight) }
        });
        let rules: Vec<_> = rules.chain(nonterminal.constants.then(|| "any constant".to_owned())).collect();
        format!("{}: {} = {}\n", nonterminal.name, nonterminal.ty, rules.join("; "))
    };
    grammar.check().unwrap();
    grammar.nonterminals.iter().map(line).collect()
}
