//! Shapes and leaves, each enumerated from the grammar, the cheapest first.

use foldhash::HashSet;
use noisyn_plugin::{Column, Examples, Host, Laws, Node, Result, Term, TermBuilder, Type, Value};
use smallvec::SmallVec;

use crate::plan::{Levels, Plan};
use crate::rules::{Production, Rules};

pub const MOST_SLOTS: usize = 3;
/// The constants of a shape, where the grammar sets no bound.
const MOST_CONSTANTS: usize = 4;
/// What parts cost besides 1 for a rule or a constant. A shift amount is one of many, and so is a leaf; and a unary
/// operator over a constant is seldom more than another constant.
const AMOUNT_COST: usize = 2;
const SLOT_COST: usize = 3;
const UNARY_COST: usize = 5;
/// No part costs more.
const DEAREST: usize = 40;

/// How many parts of the usual size a term counts for, in time and memory.
fn bulk(term: &Term) -> usize {
    1 + term.nodes().len() / 24
}

/// What the operators above a production's hole let through.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    /// Low bits stay low.
    Low,
    /// Some operator may move high bits down.
    Mixed,
    /// The hole is a later operand of such an operator, as a shift's amount is.
    Amount,
}

fn places(production: &Production) -> SmallVec<[Place; 4]> {
    let nodes = production.inlined.nodes();
    let (mut of_node, mut of_hole) =
        (vec![Place::Low; nodes.len()], smallvec::smallvec![Place::Low; production.holes.len()]);
    for (id, node) in nodes.iter().enumerate().rev() {
        match node {
            Node::Hole(number, _) => of_hole[*number] = of_node[id],
            Node::Apply(op, operands) => {
                for (position, &operand) in operands.iter().enumerate() {
                    let own = match position {
                        _ if op.laws.contains(Laws::LOW_BITS) => of_node[id],
                        0 if of_node[id] != Place::Amount => Place::Mixed,
                        _ => Place::Amount,
                    };
                    if own > of_node[operand as usize] {
                        of_node[operand as usize] = own;
                    }
                }
            }
            _ => {}
        }
    }
    of_hole
}

/// Items for each nonterminal of the output's type, by cost.
struct Bank<T> {
    items: Vec<Vec<T>>,
    levels: Vec<Levels>,
    places: Vec<SmallVec<[Place; 4]>>,
    plan: Plan<(usize, usize)>,
    cost: usize,
}

impl<T> Bank<T> {
    fn new(rules: &Rules) -> Self {
        let (items, levels) = rules.types.iter().map(|_| (Vec::new(), Levels::default())).unzip();
        Self { items, levels, places: rules.productions.iter().map(places).collect(), plan: Plan::new(), cost: 0 }
    }

    /// The next nonterminal, production and operands to combine. Before the first of each cost, `atoms` is asked for
    /// the items of a nonterminal that have that cost and come from no production.
    fn next(
        &mut self,
        rules: &Rules,
        cost: impl Fn(&Production) -> usize,
        atoms: impl Fn(usize, usize) -> Vec<T>,
    ) -> Option<(usize, usize, Vec<&T>)> {
        let is_word = |nonterminal: &usize| rules.types[*nonterminal] == rules.types[0];
        while self.plan.peek().is_none() && self.cost < DEAREST {
            if self.cost > 0 {
                self.levels.iter_mut().zip(&self.items).for_each(|(levels, items)| levels.close(items.len()));
            }
            self.cost += 1;
            for nonterminal in (0..rules.types.len()).filter(is_word) {
                self.items[nonterminal].extend(atoms(nonterminal, self.cost));
                for (id, production) in rules.of(nonterminal).map(|(id, _)| (id, &rules.productions[id])) {
                    if let Some(rest) = self.cost.checked_sub(cost(production))
                        && production.holes.iter().all(is_word)
                    {
                        let holes: Vec<_> = production.holes.iter().map(|&hole| &self.levels[hole]).collect();
                        self.plan.add((nonterminal, id), &holes, rest, production.symmetric);
                    }
                }
            }
        }
        let run = self.plan.next(1)?;
        let holes = rules.productions[run.key.1].holes.iter().zip(run.operands);
        Some((run.key.0, run.key.1, holes.map(|(&hole, id)| &self.items[hole][id as usize]).collect()))
    }
}

/// The literals that a nonterminal offers as shift amounts, if it is their turn.
fn amounts(rules: &Rules, nonterminal: usize, cost: usize) -> impl Iterator<Item = Term> {
    let ty = rules.types[nonterminal];
    let end = if rules.constants[nonterminal] && cost == AMOUNT_COST { ty.width().unwrap_or(0) } else { 0 };
    (1..end).map(move |amount| Term::literal(Value::Bits(amount.into()), ty))
}

/// A term without free constants, and its values on the rows.
#[derive(Clone)]
pub struct Leaf {
    pub term: Term,
    pub values: Column,
    is_amount: bool,
}

/// About `count` leaves with values of their own, and whether the grammar has no more.
pub fn leaves(rules: &Rules, examples: &Examples, count: usize, host: &dyn Host) -> Result<(Vec<Leaf>, bool)> {
    let (mut bank, mut leaves, mut seen) = (Bank::<Leaf>::new(rules), Vec::new(), HashSet::default());
    let (places, inputs, rows) = (bank.places.clone(), examples.input_slices(), examples.len());
    let amount = |term: Term| Some(Leaf { values: examples.predict(&term).ok()?, term, is_amount: true });
    let atoms = |nonterminal, cost| amounts(rules, nonterminal, cost).filter_map(amount).collect();
    let (mut made, mut tried, mut skipped) = (0, 0, 0usize);
    while let Some((nonterminal, id, operands)) = bank.next(rules, |_| 1, atoms) {
        if operands.iter().zip(&places[id]).any(|(leaf, place)| leaf.is_amount && *place != Place::Amount) {
            // A rule with several constants has millions of such fillings.
            skipped += 1;
            if skipped > 128 * count || (skipped.is_multiple_of(1 << 14) && host.should_stop()) {
                return Ok((leaves, false));
            }
            continue;
        }
        let (production, mut values) = (&rules.productions[id], Column::new(examples.ty));
        let holes: SmallVec<[_; 4]> = operands.iter().map(|leaf| leaf.values.as_slice()).collect();
        production.inlined.evaluate_into(&inputs, &holes, rows, &mut values)?;
        let words = values.as_slice().words();
        let is_telling = holes.is_empty() || words.iter().any(|word| *word != words[0]);
        if is_telling && seen.insert((nonterminal, words.to_vec())) {
            let term = production.pattern.fill(operands.iter().map(|leaf| &leaf.term));
            made += bulk(&term);
            leaves.push(Leaf { term, values, is_amount: false });
            drop(holes);
            bank.items[nonterminal].push(leaves[leaves.len() - 1].clone());
        }
        tried += bulk(&production.inlined);
        if made >= count || tried >= 4 * count || host.should_stop() {
            return Ok((leaves, false));
        }
    }
    Ok((leaves, true))
}

/// A term in which hole `i` is the `i`th free constant, and the inputs after the grammar's own are slots for leaves.
#[derive(Clone)]
pub struct Shape {
    /// As the grammar writes it.
    pub pattern: Term,
    /// In libraries' operators alone.
    pub term: Term,
    pub slots: usize,
    constants: usize,
    /// Whether a rule in it names an input, beside what its slots read.
    pub names_inputs: bool,
    /// Whether the low bits of its value depend on the low bits of its constants and slots alone.
    pub is_low: bool,
    /// The production at its root, if that has a free constant for an operand.
    constant_under: Option<usize>,
}

impl Shape {
    fn atom(term: Term, slots: usize, constants: usize) -> Self {
        Self { pattern: term.clone(), term, slots, constants, names_inputs: false, is_low: true, constant_under: None }
    }

    fn is_constant(&self) -> bool {
        matches!(self.term.root(), Node::Hole(..))
    }

    fn is_amount(&self) -> bool {
        matches!(self.term.root(), Node::Literal(..))
    }
}

/// The shapes of a grammar, which do not depend on the sample.
pub struct Shapes {
    bank: Bank<Shape>,
    /// Where the start nonterminal's shapes stand among its items.
    programs: Vec<usize>,
    inputs: usize,
    /// A finite grammar has few shapes, so constants may stand under any operator there.
    is_finite: bool,
    is_complete: bool,
}

impl Shapes {
    pub fn new(rules: &Rules, inputs: usize, is_finite: bool) -> Self {
        Self { bank: Bank::new(rules), programs: Vec::new(), inputs, is_finite, is_complete: false }
    }

    /// Those of the start nonterminal.
    pub fn all(&self) -> Vec<&Shape> {
        self.programs.iter().map(|&at| &self.bank.items[0][at]).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Goes on until there are `count`, in all nonterminals.
    pub fn extend(&mut self, rules: &Rules, count: usize, host: &dyn Host) {
        let (ty, inputs, is_finite, places) = (rules.types[0], self.inputs, self.is_finite, self.bank.places.clone());
        let atoms = |nonterminal: usize, cost| {
            let constant = (cost == 1 && rules.constants[nonterminal]).then(|| Shape::atom(Term::hole(0, ty), 0, 1));
            let has_leaves = cost == SLOT_COST && rules.of(nonterminal).next().is_some();
            let slot = has_leaves.then(|| Shape::atom(Term::input(inputs, ty), 1, 0));
            let amounts = amounts(rules, nonterminal, cost).filter(|_| is_finite).map(|term| Shape::atom(term, 0, 0));
            constant.into_iter().chain(slot).chain(amounts).collect()
        };
        let cost = |production: &Production| if production.holes.len() == 1 { UNARY_COST } else { 1 };
        let mut made: usize = self.bank.items.iter().flatten().map(|shape| bulk(&shape.term)).sum();
        for tried in 0..64 * count {
            if made >= count || (tried % 256 == 255 && host.should_stop()) {
                return;
            }
            let Some((nonterminal, id, operands)) = self.bank.next(rules, cost, atoms) else {
                self.is_complete = true;
                return;
            };
            let allowed = |(shape, place): (&&Shape, &Place)| match place {
                Place::Amount => shape.constants == 0,
                Place::Mixed => !shape.is_amount() && (is_finite || shape.constants == 0),
                Place::Low => !shape.is_amount(),
            };
            let is_allowed = operands.iter().zip(&places[id]).all(allowed);
            let shape = is_allowed.then(|| combine(rules, id, &operands, &places[id], inputs, is_finite)).flatten();
            if let Some(shape) = shape {
                self.programs.extend((nonterminal == 0).then_some(self.bank.items[0].len()));
                made += bulk(&shape.term);
                self.bank.items[nonterminal].push(shape);
            }
        }
    }
}

/// A production over these shapes, unless that is of no use.
fn combine(rules: &Rules, id: usize, parts: &[&Shape], places: &[Place], inputs: usize, any: bool) -> Option<Shape> {
    let production = &rules.productions[id];
    let (slots, constants) = parts.iter().fold((0, 0), |sum, part| (sum.0 + part.slots, sum.1 + part.constants));
    let names_inputs = production.inlined.has_inputs() || parts.iter().any(|part| part.names_inputs);
    let constant_under = parts.iter().any(|part| part.is_constant()).then_some(id);
    // `(a + c) + d` is `a + c` again.
    let repeats = constant_under.is_some() && parts.iter().any(|part| part.constant_under == constant_under);
    let has_amount = parts.iter().any(|part| part.is_amount());
    let is_needless = (constants == 0 && !has_amount) || (slots == 0 && !names_inputs);
    if is_needless || slots > MOST_SLOTS || (!any && (constants > MOST_CONSTANTS || repeats)) {
        return None;
    }
    let (mut builder, mut before) = (TermBuilder::default(), (0, 0));
    let mut renumber = |part: &&Shape| {
        let (slots, constants) = before;
        before = (slots + part.slots, constants + part.constants);
        builder.term(&part.pattern.rewrite(|builder, _, node| match node {
            Node::Input(slot, ty) if slot >= inputs => builder.add(Node::Input(slot + slots, ty)),
            Node::Hole(number, ty) => builder.add(Node::Hole(number + constants, ty)),
            other => builder.add(other),
        }))
    };
    let fillings: SmallVec<[_; 4]> = parts.iter().map(&mut renumber).collect();
    let root = builder.fill(&production.pattern, &fillings);
    let pattern = builder.finish(root);
    let is_low = parts.iter().zip(places).all(|(part, place)| part.is_low && *place == Place::Low);
    Some(Shape { term: pattern.inlined(), pattern, slots, constants, names_inputs, is_low, constant_under })
}

/// A pattern with these constants and leaves.
pub fn filled(pattern: &Term, inputs: usize, constants: &[u64], leaves: &[&Term], ty: Type) -> Term {
    pattern.rewrite(|builder, _, node| match node {
        Node::Input(slot, _) if slot >= inputs => builder.term(leaves[slot - inputs]),
        Node::Hole(number, _) => builder.add(Node::Literal(Value::Bits(constants.get(number).map_or(0, |c| *c)), ty)),
        other => builder.add(other),
    })
}
