//! Cuts that a grammar of positions can make only in several rules, such as "all after the first mark".
//!
//! They follow from the operators' laws, and let the search take in one move what is ten nodes of SMT-LIB.

use noisyn_plugin::{Laws, NodeId, Op, Term, TermBuilder, Type};

use super::recipes::{Recipe, obeying};
use super::speller::Speller;

/// Cuts go up to this occurrence of a mark; later ones take several.
const OCCURRENCES: usize = 3;

/// A builder whose nodes are `None` where the grammar lacks an operator.
struct Sketch<'a> {
    builder: TermBuilder,
    recipes: &'a [Recipe],
}

type Part = Option<NodeId>;

impl Sketch<'_> {
    fn term(&mut self, term: Option<Term>) -> Part {
        Some(self.builder.term(&term?))
    }

    fn apply(&mut self, laws: Laws, ty: Type, operands: &[Part]) -> Part {
        let op: &Op = obeying(self.recipes, laws, ty)?.op.as_ref()?;
        Some(self.builder.apply(op, &operands.iter().copied().collect::<Option<Vec<_>>>()?))
    }

    fn int(&mut self, laws: Laws, operands: &[Part]) -> Part {
        self.apply(laws, Type::Int, operands)
    }
}

/// Recipes on a text and a mark or a count.
pub fn derive(recipes: &[Recipe], speller: &Speller) -> Vec<Recipe> {
    let Some(slice) = obeying(recipes, Laws::SLICES, Type::Text) else { return Vec::new() };
    let marks = obeying(recipes, Laws::FINDS, Type::Int).map_or(slice.holes[0], |find| find.holes[1]);
    let mut sketch = Sketch { builder: TermBuilder::default(), recipes };
    let [text, mark, count] =
        [(0, Type::Text), (1, Type::Text), (1, Type::Int)].map(|(hole, ty)| sketch.term(Some(Term::hole(hole, ty))));
    let [zero, one] = [0, 1].map(|number| sketch.term(speller.number(number)));
    let [length, width] = [text, mark].map(|of| sketch.int(Laws::MEASURES, &[of]));
    // Any length that is long enough will do, and one that does not name the text again keeps a chain of cuts small.
    let source = speller.only_input().map_or(text, |input| sketch.term(Some(input.clone())));
    let rest = sketch.int(Laws::MEASURES, &[source]);

    let mut cuts = Vec::new();
    let mut cut = |sketch: &mut Sketch, start: Part, length: Part, second: usize, extra: f32| {
        if let Some(root) = sketch.apply(Laws::SLICES, Type::Text, &[text, start, length]) {
            let (pattern, holes) = (sketch.builder.finish(root), vec![slice.holes[0], second]);
            let bits = slice.bits + extra;
            cuts.push(Recipe { pattern, result: slice.result, holes, bits, op: None, subject: Some(0) });
        }
    };
    let from_end = sketch.int(Laws::SUBTRACTS, &[length, count]);
    for (start, length) in [(zero, count), (count, rest), (zero, from_end), (from_end, count)] {
        cut(&mut sketch, start, length, slice.holes[1], 2.0);
    }
    let mut from = zero;
    for occurrence in 0..OCCURRENCES {
        let at = sketch.int(Laws::FINDS, &[text, mark, from]);
        let past = sketch.int(Laws::ADDS, &[at, width]);
        let extra = 2.0 + 3.0 * occurrence as f32;
        cut(&mut sketch, zero, at, marks, extra);
        cut(&mut sketch, past, rest, marks, extra);
        if occurrence == 0 {
            cut(&mut sketch, zero, past, marks, extra + 1.0);
            cut(&mut sketch, at, rest, marks, extra + 1.0);
        }
        from = sketch.int(Laws::ADDS, &[at, one]);
    }
    // With the mark appended, a text that lacks it is all before it, and has nothing after.
    let closed = sketch.apply(Laws::CONCATENATES, Type::Text, &[text, mark]);
    let at = sketch.int(Laws::FINDS, &[closed, mark, zero]);
    let past = sketch.int(Laws::ADDS, &[at, width]);
    cut(&mut sketch, zero, at, marks, 4.0);
    cut(&mut sketch, past, rest, marks, 4.0);
    cuts
}
