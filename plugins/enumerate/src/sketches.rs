//! Small terms of the grammar whose free constants are still open.

use foldhash::HashSet;
use noisyn_plugin::{Node, Term, Type, Value, description};
use smallvec::SmallVec;

use crate::literals;
use crate::rules::{Production, Rules};
use crate::search::Search;

const MOST_CONSTANTS: usize = 2;
/// The values of each input that a constant is compared with.
const MOST_THRESHOLDS: usize = 2048;

#[derive(Clone)]
pub struct Sketch {
    /// Hole `i` is constant `i`.
    pub term: Term,
    pub constants: SmallVec<[Type; MOST_CONSTANTS]>,
    /// Its bits, without those of the constants.
    pub bits: f64,
}

/// The sketches of a nonterminal that nest at most `depth` rules with operands, and no conditional; the cheapest
/// first. Each rule gives up to `most`.
pub fn of(rules: &Rules, nonterminal: usize, depth: usize, most: usize) -> Vec<Sketch> {
    let ty = rules.types[nonterminal];
    let open = Sketch { term: Term::hole(0, ty), constants: [ty].into_iter().collect(), bits: 0.0 };
    let mut sketches = Vec::from_iter(rules.constants[nonterminal].then_some(open));
    for (id, _) in rules.of(nonterminal).filter(|&(id, _)| rules.branches.iter().all(|it| it.production != id)) {
        if depth > 0 || rules.productions[id].holes.is_empty() {
            sketches.extend(of_production(rules, &rules.productions[id], depth.saturating_sub(1), most));
        }
    }
    sketches.sort_by(|a, b| a.bits.total_cmp(&b.bits));
    sketches
}

/// Up to `most` sketches of a production, whose operands have at most this depth.
pub fn of_production(rules: &Rules, production: &Production, depth: usize, most: usize) -> Vec<Sketch> {
    let operands: Vec<_> = production.holes.iter().map(|&hole| of(rules, hole, depth, most)).collect();
    let fill = |operands: SmallVec<[&Sketch; 4]>| {
        let constants: SmallVec<_> = operands.iter().flat_map(|operand| operand.constants.iter().copied()).collect();
        let mut numbers = 0..;
        let mut renumber = |operand: &&Sketch| {
            let holes: Vec<_> =
                operand.constants.iter().zip(&mut numbers).map(|(&ty, at)| Term::hole(at, ty)).collect();
            operand.term.fill(&holes)
        };
        let bits = production.price.bits + operands.iter().map(|operand| operand.bits).sum::<f64>();
        let terms =
            (constants.len() <= MOST_CONSTANTS).then(|| operands.iter().map(&mut renumber).collect::<Vec<_>>())?;
        let sketch = Sketch { term: production.pattern.fill(&terms), constants, bits };
        // Arithmetic on open constants alone is just another constant.
        (sketch.constants.is_empty() || sketch.inputs().next().is_some()).then_some(sketch)
    };
    combinations(&operands.iter().map(Vec::as_slice).collect::<Vec<_>>(), most).filter_map(fill).collect()
}

impl Sketch {
    /// The inputs that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, Type)> {
        self.term.nodes().iter().filter_map(|node| if let Node::Input(at, ty) = *node { Some((at, ty)) } else { None })
    }

    /// The term with these constants, and its bits.
    pub fn with(&self, values: &[Value]) -> (Term, f64) {
        let typed = || values.iter().zip(self.constants.iter().copied());
        let literals: Vec<_> = typed().map(|(value, ty)| Term::literal(value.clone(), ty)).collect();
        (
            self.term.fill(&literals),
            self.bits + typed().map(|(value, ty)| description::literal_bits(value, ty)).sum::<f64>(),
        )
    }

    /// A test with no constant, or each way in which one constant can make it split the rows.
    pub fn with_thresholds(&self, search: &Search) -> Vec<(Term, f64)> {
        match self.constants[..] {
            [] => vec![self.with(&[])],
            [ty] => thresholds(search, self.inputs(), ty).into_iter().map(|value| self.with(&[value])).collect(),
            _ => Vec::new(),
        }
    }
}

/// The values of those of these inputs that have the type, and a few small ones.
fn thresholds(search: &Search, inputs: impl Iterator<Item = (usize, Type)>, ty: Type) -> Vec<Value> {
    let (examples, mut seen) = (search.examples, HashSet::default());
    let columns = inputs.filter(|&(_, own)| own == ty).map(|(at, _)| examples.inputs[at].as_slice());
    let values = columns.flat_map(|column| literals::commonest(column, ty, MOST_THRESHOLDS));
    let values = literals::likely(ty, examples).into_iter().chain(values);
    values.filter(|value| *value != Value::Undefined && seen.insert(value.clone())).collect()
}

/// One item of each list, in every way. If that would be more than `most`, the longest lists lose their ends.
pub fn combinations<'a, T>(lists: &[&'a [T]], most: usize) -> impl Iterator<Item = SmallVec<[&'a T; 4]>> + use<'a, T> {
    let mut lists = lists.to_vec();
    let count = |lists: &[&[T]]| lists.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
    while count(&lists) > most.max(1)
        && let Some(longest) = lists.iter_mut().max_by_key(|list| list.len())
    {
        *longest = &longest[..longest.len() * 7 / 8];
    }
    (0..count(&lists)).map(move |mut index| {
        let pick = |list: &&'a [T]| {
            let item = &list[index % list.len()];
            index /= list.len();
            item
        };
        lists.iter().map(pick).collect()
    })
}
