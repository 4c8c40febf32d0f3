//! The paper's encoding, as a baseline: the location variables of Jha, Gulwani, Seshia and Tiwari (ICSE 2010), with a
//! bound on the length and on the errors (section 4.1), on Z3's default solver.
//!
//! It gets the best terms that the paper's text allows: one copy of each component, which is all that P1 to P9 need,
//! and one query for each length, at T = K.

use noisyn::plugin::{Examples, Generated, Generator, Result, Round, Rule, Setup, Term, Type, Value, smtlib};
use noisyn_z3::{Answer, Budget, Query};

use crate::WORD;

/// The lines before the first component: the input, and two free constants.
const SOURCES: usize = 3;
const LOCATION: Type = Type::bits(4);

pub struct Locations(pub Setup);

impl Generator for Locations {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let components: Vec<_> =
            self.0.grammar.nonterminals[0].rules.iter().filter(|rule| !rule.holes.is_empty()).collect();
        let Some(examples) = round.examples else { return Ok(Generated::default()) };
        for length in 0..=components.len() {
            let query = encode(&components, examples, length, self.0.shape.max_errors.unwrap_or(0))?;
            match query.solve(Budget { steps: None, memory: self.0.memory }, round.host)? {
                Answer::Sat(model) => {
                    return Ok(Generated {
                        programs: vec![decode(&components, &query, &model)],
                        ..Generated::default()
                    });
                }
                Answer::Unsat => {}
                Answer::Unknown | Answer::OutOfMemory => break,
            }
        }
        Ok(Generated::default())
    }
}

fn line(number: usize) -> String {
    format!("#x{number:x}")
}

fn encode(components: &[&Rule], examples: &Examples, length: usize, errors: usize) -> Result<Query> {
    let mut query = Query { has_integers: true, ..Query::default() };
    for (name, ty) in [("c1", WORD), ("c2", WORD), ("result", LOCATION)] {
        query.declare(name, ty)?;
    }
    query.assert(format!("(bvult result {})", line(SOURCES + length)));
    // Each component writes a line of its own, and reads earlier lines.
    for (i, component) in components.iter().enumerate() {
        query.declare(&format!("out{i}"), LOCATION)?;
        query.assert(format!(
            "(and (bvuge out{i} {}) (bvult out{i} {}))",
            line(SOURCES),
            line(SOURCES + components.len())
        ));
        (0..i).for_each(|j| query.assert(format!("(distinct out{i} out{j})")));
        for operand in 0..component.holes.len() {
            query.declare(&format!("in{i}.{operand}"), LOCATION)?;
            query.assert(format!("(bvult in{i}.{operand} out{i})"));
        }
    }
    let mut wrong = String::new();
    for row in 0..examples.len() {
        let word = |column: &noisyn::plugin::Column| smtlib::literal(&column.as_slice().value(row, WORD), WORD);
        let mut writers = vec![(line(0), word(&examples.inputs[0])?), (line(1), "c1".into()), (line(2), "c2".into())];
        let mut readers = vec![("result".to_owned(), format!("y{row}"))];
        for (i, component) in components.iter().enumerate() {
            writers.push((format!("out{i}"), format!("r{row}.{i}")));
            readers.extend(
                (0..component.holes.len()).map(|operand| (format!("in{i}.{operand}"), format!("p{row}.{i}.{operand}"))),
            );
        }
        for (_, value) in writers[SOURCES..].iter().chain(&readers) {
            query.script += &format!("(declare-const {value} (_ BitVec 32))\n");
        }
        for (i, component) in components.iter().enumerate() {
            let operands: Vec<_> = (0..component.holes.len()).map(|operand| format!("p{row}.{i}.{operand}")).collect();
            query.assert(format!("(= r{row}.{i} {})", smtlib::term(&component.pattern, &[""; 0], &operands)?));
        }
        // Variables at one location have one value.
        for ((from, written), (to, read)) in
            writers.iter().flat_map(|writer| readers.iter().map(move |reader| (writer, reader)))
        {
            query.assert(format!("(=> (= {from} {to}) (= {written} {read}))"));
        }
        wrong += &format!(" (ite (= y{row} {}) 0 1)", word(&examples.outputs)?);
    }
    query.assert(format!("(>= {errors} (+ 0{wrong}))"));
    Ok(query)
}

fn decode(components: &[&Rule], query: &Query, model: &[Value]) -> Term {
    let value = |name: &str| {
        query.wanted.iter().zip(model).find(|(wanted, _)| wanted.0 == name).and_then(|(_, value)| value.as_word())
    };
    let at = |name: &str| value(name).unwrap_or(0) as usize;
    let constant = |name| Term::literal(Value::Bits(value(name).unwrap_or(0)), WORD);
    let mut lines = vec![Term::input(0, WORD), constant("c1"), constant("c2")];
    let mut order: Vec<_> = (0..components.len()).collect();
    order.sort_by_key(|i| at(&format!("out{i}")));
    for i in order {
        let operands = (0..components[i].holes.len()).map(|operand| &lines[at(&format!("in{i}.{operand}"))]);
        lines.push(components[i].pattern.fill(operands));
    }
    lines.swap_remove(at("result"))
}
