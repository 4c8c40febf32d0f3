//! The search for bit-vector programs: a bank of small terms on 16 rows, and deduction from the outputs down to it.
//!
//! Where operators keep low bits to themselves, 16 bits of each row are enough to find a program, and a term's values
//! fit one AVX2 register. A second bank, at full width, has the whole grammar.

mod arms;
mod bank;
mod buffer;
mod conditions;
mod deduce;
mod finder;
mod form;
mod language;
mod loose;

mod scan;
mod state;
mod subgoals;
mod tables;
mod vector;

use noisyn_plugin::{Column, Result, Setup, Type};

use self::finder::{Role, WordFinder};
use self::form::Goal;
use self::language::{Language, is_on_words, keeps_low_bits};
use self::vector::{LANES, Vector, Word};
use crate::rules::Rules;
use crate::search::{Finder, Search};

/// The finders for a grammar whose programs give bit-vectors.
pub fn finders(setup: &Setup, rules: &Rules) -> Result<Vec<Box<dyn Finder>>> {
    let Type::Bits { width, .. } = setup.grammar.output() else { return Ok(Vec::new()) };
    let (arms, mut finders) = (rules.arms(), Vec::<Box<dyn Finder>>::new());
    let patterns =
        || rules.productions.iter().map(|production| &production.inlined).filter(|pattern| is_on_words(pattern));
    let widest = patterns()
        .flat_map(|pattern| pattern.nodes())
        .filter_map(|node| node.ty().width())
        .fold(width.into(), u32::max);
    let narrow_operators = rules.productions.iter().filter(|p| p.holes.len() > 1 && keeps_low_bits(&p.inlined)).count();
    let is_all_narrow = patterns().all(keeps_low_bits) && !rules.constants.contains(&true);
    let has_narrow = widest > 16
        && narrow_operators > 0
        && setup.grammar.inputs.iter().any(|input| input.1 == setup.grammar.output());
    let mut role = Role { is_wide: true, slowdown: 1, memory: setup.memory };
    if has_narrow {
        let narrow = Role {
            is_wide: false,
            slowdown: if is_all_narrow { 1 } else { 2 },
            memory: setup.memory / 8 * if is_all_narrow { 7 } else { 2 },
        };
        // Some programs differ from simpler ones in high bits alone, so full width always gets a share.
        role =
            Role { is_wide: true, slowdown: if is_all_narrow { 40 } else { 1 }, memory: setup.memory - narrow.memory };
        finders.push(Box::new(WordFinder::<u16>::new(
            narrow,
            setup,
            Box::new(|rules| Language::new(rules, &[0], keeps_low_bits)),
        )));
    }
    let roots =
        [vec![0], arms.clone(), if arms.is_empty() { Vec::new() } else { conditions::operands(rules) }].concat();
    let language = Box::new(move |rules: &Rules| Language::new(rules, &roots, is_on_words));
    finders.push(match widest {
        ..=16 => Box::new(WordFinder::<u16>::new(role, setup, language)),
        17..=32 => Box::new(WordFinder::<u32>::new(role, setup, language)),
        _ => Box::new(WordFinder::<u64>::new(role, setup, language)),
    });
    Ok(finders)
}

/// A row for each lane, repeating them if there are too few.
fn lanes_of(rows: &[usize]) -> [usize; LANES] {
    std::array::from_fn(|lane| rows[lane % rows.len()])
}

/// The inputs and the outputs of these rows.
fn pack<T: Word>(search: &Search, rows: &[usize; LANES]) -> (Vec<Vector<T>>, Goal<T>) {
    let vector = |column: &Column| match column {
        Column::Words(words) => Vector(rows.map(|row| T::truncate(words[row]))),
        _ => Vector::splat(0),
    };
    let goal = Goal { value: vector(&search.examples.outputs), mask: Vector::splat(search.examples.ty.mask()) };
    (search.examples.inputs.iter().map(vector).collect(), goal)
}
