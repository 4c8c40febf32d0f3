//! Grammars and setups across the ABI.

use std::sync::Arc;

use noisyn_core::{Grammar, Growth, Nonterminal, Options, Result, Rule, Setup, Shape};

use super::call::{Arena, read_text};
use super::data::{lend_columns, lend_pairs, lend_type, read_columns, read_pairs, read_type};
use super::terms::Operators;
use crate::abi::{self, Array};

fn lend_bound(bound: Option<usize>) -> u64 {
    bound.map_or(abi::NOISYN_UNBOUNDED, |bound| bound as u64)
}

fn read_bound(bound: u64) -> Option<usize> {
    (bound != abi::NOISYN_UNBOUNDED).then_some(bound as usize)
}

pub fn lend(setup: &Setup, operators: &Operators, arena: &Arena) -> Result<abi::Setup> {
    let rule = |rule: &Rule| {
        Ok(abi::Rule {
            pattern: operators.lend_term(&rule.pattern, arena)?,
            holes: Array::of(&rule.holes),
            weight: rule.weight,
        })
    };
    let nonterminal = |n: &Nonterminal| {
        let rules = arena.try_array(n.rules.iter().map(rule))?;
        Ok(abi::Nonterminal { name: arena.text(&n.name), ty: lend_type(n.ty), rules, constants: n.constants })
    };
    let input = |(name, ty): &(String, _)| abi::Input { name: arena.text(name), ty: lend_type(*ty) };
    Ok(abi::Setup {
        grammar: abi::Grammar {
            operators: operators.lend(arena)?,
            inputs: arena.array(setup.grammar.inputs.iter().map(input)),
            nonterminals: arena.try_array(setup.grammar.nonterminals.iter().map(nonterminal))?,
            max_nodes: lend_bound(setup.grammar.max_nodes),
        },
        max_errors: lend_bound(setup.shape.max_errors),
        growth: setup.shape.growth as u32,
        description_length: setup.shape.description,
        custom_loss: setup.shape.custom_loss,
        by_instructions: setup.shape.by_instructions,
        unlabelled: lend_columns(&setup.unlabelled, arena),
        options: lend_pairs(&setup.options.0, arena),
        seed: setup.seed,
        memory: setup.memory,
        programs: setup.programs,
    })
}

pub fn read(raw: &abi::Setup) -> Result<(Setup, Operators)> {
    let operators = Operators::read(&raw.grammar.operators)?;
    let rule = |raw: &abi::Rule| {
        Ok(Rule { pattern: operators.read_term(&raw.pattern)?, holes: raw.holes.read().to_vec(), weight: raw.weight })
    };
    let nonterminal = |raw: &abi::Nonterminal| {
        let rules = raw.rules.read().iter().map(rule).collect::<Result<_>>()?;
        Ok(Nonterminal { name: read_text(raw.name), ty: read_type(&raw.ty)?, rules, constants: raw.constants })
    };
    let input = |raw: &abi::Input| Ok((read_text(raw.name), read_type(&raw.ty)?));
    let setup = Setup {
        grammar: Arc::new(Grammar {
            inputs: raw.grammar.inputs.read().iter().map(input).collect::<Result<_>>()?,
            nonterminals: raw.grammar.nonterminals.read().iter().map(nonterminal).collect::<Result<_>>()?,
            max_nodes: read_bound(raw.grammar.max_nodes),
        }),
        shape: Shape {
            max_errors: read_bound(raw.max_errors),
            growth: [Growth::Additive, Growth::Monotone, Growth::Arbitrary][raw.growth.min(2) as usize],
            description: raw.description_length,
            custom_loss: raw.custom_loss,
            by_instructions: raw.by_instructions,
        },
        unlabelled: Arc::new(read_columns(&raw.unlabelled)?),
        options: Options(read_pairs(&raw.options)),
        seed: raw.seed,
        memory: raw.memory,
        programs: raw.programs,
    };
    Ok((setup, operators))
}
