//! Moves: recipes with an input or a constant in every hole but one, which takes the term being worked on.

use noisyn_plugin::{Laws, Node, Result, Type, Value};

use super::bank::{Bank, Id, Operand, Operands};
use super::constants::Constants;
use super::recipes::{MOST_HOLES, Recipe, Recipes};

/// The constants from the data that a hole takes, if they are free to choose and if they must be spelt.
const FREE_MARKS: usize = 28;
const SPELT_MARKS: usize = 6;
/// The counts that are spelt in a grammar that lacks them.
const COUNTS: [usize; 8] = [2, 3, 4, 5, 6, 8, 12, 16];
/// The moves of a recipe with several operands, the cheapest first.
const MOST_COMBINATIONS: usize = 160;
/// A recipe with no more moves than this is light: it is tried on many more terms.
const LIGHT: usize = 2;

#[derive(Clone, Copy)]
pub struct Move {
    pub recipe: usize,
    pub operands: Operands,
    /// The hole of the term being worked on.
    pub hole: usize,
    /// What it adds to that term's bits.
    pub bits: f32,
}

/// What can be done with the terms of one nonterminal.
#[derive(Default)]
pub struct Moves {
    pub light: Vec<Move>,
    pub heavy: Vec<Move>,
    /// Those that give a condition for a branch.
    pub tests: Vec<Move>,
    /// Those whose second operand an inverse gives.
    pub solved: Vec<Move>,
    /// Those whose other operand, in the hole that `hole` is not, is any other term.
    pub paired: Vec<Move>,
}

/// The moves on each nonterminal, and those on none: recipes that have only constants for operands.
pub fn plan(bank: &mut Bank, inputs: &[Id]) -> Result<(Vec<Moves>, Vec<Move>)> {
    let (recipes, lanes) = (bank.recipes.clone(), bank.lanes.clone());
    let constants = Constants::new(&lanes, &recipes.grammar.inputs);
    let count = recipes.grammar.nonterminals.len();
    let mut planner = Planner { bank, recipes: &recipes, constants, inputs, known: vec![[None, None]; count] };
    let (mut moves, mut seeds) = (Vec::from_iter((0..count).map(|_| Moves::default())), Vec::new());
    for (index, recipe) in recipes.all.iter().enumerate() {
        let mut subjects: Vec<_> = (0..recipe.holes.len()).filter(|&hole| recipes.varies(recipe.holes[hole])).collect();
        let is_paired = subjects.len() == 2 && recipe.holes.len() == 2 && recipe.subject.is_none();
        if recipe.subject.is_some() || (recipe.obeys(Laws::COMMUTATIVE) && recipe.holes[0] == recipe.holes[1]) {
            subjects.truncate(1);
        }
        if subjects.is_empty() {
            seeds.extend(planner.combinations(index, MOST_HOLES)?);
        }
        for hole in subjects {
            let (made, bare) = (planner.combinations(index, hole)?, planner.bare(index, hole));
            for (nonterminal, moves) in moves.iter_mut().enumerate() {
                let Some(fit) = recipes.fit(recipe.holes[hole], nonterminal) else { continue };
                let fitted = |made: &Move| Move { bits: made.bits + fit, ..*made };
                let is_test = recipes.ty(recipe.result) == Type::Bool && recipes.fit(0, recipe.result).is_none();
                let list = match made.len() {
                    _ if is_test => &mut moves.tests,
                    ..=LIGHT => &mut moves.light,
                    _ => &mut moves.heavy,
                };
                list.extend(made.iter().map(fitted));
                // The plainest way to write a number or a date is light too, or few would ever be written.
                let writes = recipes.ty(recipe.result) == Type::Text
                    && !matches!(recipes.ty(nonterminal), Type::Text | Type::List);
                moves.light.extend(
                    made.first().filter(|_| writes && made.len() > LIGHT && recipes.is_solved(recipe)).map(fitted),
                );
                moves.solved.extend((hole == 0 && recipes.is_solved(recipe)).then(|| fitted(&bare)));
                moves.paired.extend(is_paired.then(|| fitted(&bare)));
            }
        }
    }
    Ok((moves, seeds))
}

#[derive(Clone)]
struct Choice {
    operand: Operand,
    is_input: bool,
    /// Whether it may be looked for in a text, and whether it may take the place of another.
    occurs: bool,
    is_added: bool,
}

struct Planner<'a> {
    bank: &'a mut Bank,
    recipes: &'a Recipes,
    constants: Constants<'a>,
    inputs: &'a [Id],
    /// The choices for each nonterminal, without and with constants from the data.
    known: Vec<[Option<Vec<Choice>>; 2]>,
}

impl Planner<'_> {
    fn bare(&self, recipe: usize, hole: usize) -> Move {
        Move { recipe, operands: [0; MOST_HOLES], hole, bits: self.recipes.all[recipe].bits }
    }

    fn combinations(&mut self, index: usize, subject: usize) -> Result<Vec<Move>> {
        let recipe: &Recipe = &self.recipes.all[index];
        let is_text = |hole: usize| self.recipes.ty(recipe.holes[hole]) == Type::Text;
        let is_test = self.recipes.ty(recipe.result) == Type::Bool;
        let mut moves = vec![self.bare(index, subject)];
        for hole in (0..recipe.holes.len()).filter(|&hole| hole != subject) {
            let is_solved = hole == 1 && self.recipes.is_solved(recipe);
            // Of three texts the last replaces the second; a text that another is put to work on is an input.
            let replaces = hole == 2 && (0..3).all(is_text);
            let is_worked_on = hole == 0 && subject < MOST_HOLES && is_text(0) && !is_test;
            let mut choices = self.choices(recipe.holes[hole], !is_solved)?;
            choices.retain(|choice| match () {
                () if is_worked_on => choice.is_input,
                () if replaces => choice.is_added,
                () => choice.occurs || is_test,
            });
            let extended = |made: &Move, choice: &Choice| {
                let mut made = Move { bits: made.bits + choice.operand.bits, ..*made };
                made.operands[hole] = choice.operand.id;
                made
            };
            moves = moves.iter().flat_map(|made| choices.iter().map(|choice| extended(made, choice))).collect();
            moves.sort_by(|a, b| a.bits.total_cmp(&b.bits));
            // Texts are the most numerous subjects, and slices by two numbers are also made by two cuts.
            moves.truncate(match () {
                () if recipe.obeys(Laws::SLICES) => MOST_COMBINATIONS / 8,
                () if is_text(0) => MOST_COMBINATIONS,
                () => 3 * MOST_COMBINATIONS,
            });
        }
        Ok(moves)
    }

    fn choices(&mut self, hole: usize, from_data: bool) -> Result<Vec<Choice>> {
        if let Some(known) = &self.known[hole][usize::from(from_data)] {
            return Ok(known.clone());
        }
        let (recipes, is_free) = (self.recipes, self.recipes.free(hole).is_some());
        let from_data = from_data && (is_free || recipes.varies(hole));
        let mut choices = Vec::new();
        for &id in self.inputs {
            let entry = self.bank.entry(id);
            let operand = recipes.fit(hole, entry.nonterminal).map(|fit| Operand { id, bits: entry.bits + fit });
            choices.extend(operand.map(|operand| Choice { operand, is_input: true, occurs: true, is_added: true }));
        }
        let listed = recipes.leaves.iter().filter(|leaf| recipes.fit(hole, leaf.nonterminal).is_some());
        let literal = |leaf: &super::recipes::Leaf| match leaf.term.root() {
            Node::Literal(value, _) => Some(value.clone()),
            _ => None,
        };
        let mut values: Vec<_> = listed.filter_map(literal).collect();
        let (listed, constants) = (values.len(), &self.constants);
        let suggested: Vec<_> = match recipes.ty(hole) {
            _ if !from_data => Vec::new(),
            Type::Text => {
                let marks = constants.marks.iter().take(if is_free { FREE_MARKS } else { FREE_MARKS / 2 });
                [""].iter().chain(&constants.additions).chain(marks).map(|&text| Value::Text(text.into())).collect()
            }
            Type::Int => {
                let counts = COUNTS.iter().filter(|_| !is_free);
                constants.lengths.iter().chain(counts).map(|&length| Value::Int(length as i128)).collect()
            }
            _ => Vec::new(),
        };
        for value in suggested {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        let mut spelt = 0;
        for (at, value) in values.into_iter().enumerate() {
            let (occurs, is_added) = match &value {
                Value::Text(text) if from_data => {
                    (!text.is_empty() && constants.occurs(text), constants.is_added(&self.bank.lanes, text))
                }
                _ => (true, true),
            };
            let is_spelt = at >= listed && !is_free && matches!(value, Value::Text(_));
            if (occurs || is_added) && (!is_spelt || spelt < SPELT_MARKS) {
                let operand = self.bank.constant(hole, value)?;
                spelt += usize::from(is_spelt && operand.is_some());
                choices.extend(operand.map(|operand| Choice { operand, is_input: false, occurs, is_added }));
            }
        }
        self.known[hole][usize::from(from_data)] = Some(choices.clone());
        Ok(choices)
    }
}
