//! Conditions that compare a small term with a constant from the data, or with another term.
//!
//! The leaves label the rows, and only the terms whose order says most about those labels get thresholds.

use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use noisyn_plugin::{Column, Laws, Node, Result, Slice, Term, Type, Value, description};

use super::Conditions;
use super::cuts::Labels;
use crate::literals::{commonest, floats, from_float, shortest_between};
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Search};
use crate::sketches::{self, combinations};

/// What it takes to compute a term on one row, and to sort by it.
const ROW_EFFORT: Effort = 120;
const MOST_SUBJECTS: usize = 4000;
/// The terms that get thresholds: the most telling of all, and the most telling of the inputs.
const TELLING: usize = 4;
/// The bits that the best cut along an irrelevant term seldom saves.
const CHANCE: f64 = 10.0;
/// The values that a term is tested to be equal to.
const MOST_CATEGORIES: usize = 32;

/// A conditional whose test is written out down to the terms that it compares.
struct Form {
    branch: usize,
    /// What goes in the conditional's tested holes, and the test that this makes. Both have the same holes.
    fillings: Vec<Term>,
    test: Term,
    /// The nonterminal of each of those holes.
    holes: Vec<usize>,
    bits: f64,
}

/// A term that may stand in a comparison.
struct Subject {
    term: Term,
    values: Column,
    bits: f64,
}

struct Found<'a> {
    bits: f64,
    truth: Rows,
    form: &'a Form,
    operands: Vec<Term>,
}

impl Search<'_> {
    /// Offers the best tree over the leaves, with tests on the grammar's small terms and on the `suggested` ones.
    /// Returns whether more effort would try more terms.
    pub fn grow_tree_of_comparisons(&mut self, suggested: &[Term], effort: Effort) -> Result<bool> {
        let (rules, examples, labels) = (self.rules, self.examples, Labels::new(self));
        if labels.classes < 2 {
            return Ok(false);
        }
        let most = ((effort / ROW_EFFORT) as usize / examples.len()).min(MOST_SUBJECTS);
        let (forms, mut shelves) = (forms(rules), Vec::from_iter(rules.types.iter().map(|_| None)));
        let (mut found, mut is_cut) = (Vec::new(), false);
        for &hole in forms.iter().flat_map(|form| &form.holes) {
            if shelves[hole].is_none() {
                let (subjects, was_cut) = self.subjects(hole, suggested, most)?;
                is_cut |= was_cut && most < MOST_SUBJECTS;
                shelves[hole] = Some(most_telling(subjects, &labels));
            }
        }
        for form in forms.iter().take_while(|_| !self.host.should_stop()) {
            let shelves: Vec<_> = form.holes.iter().map(|&hole| shelves[hole].as_deref().unwrap_or(&[])).collect();
            for subjects in combinations(&shelves, usize::MAX) {
                found.push(self.compare(form, &subjects)?);
            }
            // The constant goes last if it may, since `x < 5` reads better than `5 <= x`.
            if let Some(open) = form.holes.iter().rposition(|&hole| rules.constants[hole]) {
                let others = [&shelves[..open], &shelves[open + 1..]].concat();
                for subjects in combinations(&others, usize::MAX) {
                    for constant in self.constants(form, open, subjects.first().copied(), &labels) {
                        let operands = [&subjects[..open], &[&constant], &subjects[open..]].concat();
                        found.push(self.compare(form, &operands)?);
                    }
                }
            }
        }
        found.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        let mut conditions = Conditions::default();
        for Found { bits, truth, form, operands } in found {
            if conditions.is_new(form.branch, &truth.0) {
                conditions.push(form.branch, &truth.0, bits, (form, operands));
            }
        }
        self.grow_tree(&conditions, |(form, operands)| {
            let tested: Vec<_> = form.fillings.iter().map(|filling| filling.fill(operands)).collect();
            rules.branches[form.branch].template(rules, &tested)
        })?;
        Ok(is_cut)
    }

    /// A nonterminal's inputs, the suggested terms, and `most` terms of one rule; and whether there are more.
    fn subjects(&self, nonterminal: usize, suggested: &[Term], most: usize) -> Result<(Vec<Subject>, bool)> {
        let price = |term: &Term| self.setup.grammar.derivations(term).pop()?[nonterminal];
        let mut terms: Vec<_> = suggested.iter().filter_map(|term| Some((term.clone(), price(term)?.bits))).collect();
        let mut sketches = sketches::of(self.rules, nonterminal, 1, most.max(64));
        sketches.retain(|sketch| sketch.constants.is_empty());
        let count = most + sketches.iter().filter(|sketch| sketch.term.size() == 1).count();
        let is_cut = sketches.len() > count;
        terms.extend(sketches.into_iter().take(count).map(|sketch| (sketch.term, sketch.bits)));
        terms.sort_by(|a, b| a.1.total_cmp(&b.1));
        let subject = |(term, bits): (Term, f64)| Ok(Subject { values: self.examples.predict(&term)?, term, bits });
        let subjects = terms.into_iter().take_while(|_| !self.host.should_stop()).map(subject);
        Ok((subjects.collect::<Result<_>>()?, is_cut))
    }

    /// The constants for a form's `open` hole, to compare with a subject or else with the input that the form names.
    fn constants(&self, form: &Form, open: usize, subject: Option<&Subject>, labels: &Labels) -> Vec<Subject> {
        let (ty, rows) = (self.rules.types[form.holes[open]], self.examples.len());
        let named = form.test.nodes().iter().find_map(|node| match *node {
            Node::Input(at, own) if own == ty => Some(self.examples.inputs[at].as_slice()),
            _ => None,
        });
        let compared = subject.filter(|it| it.term.ty() == ty).map(|it| it.values.as_slice()).or(named);
        let is_equality = matches!(form.test.root(), Node::Apply(op, _) if op.laws.contains(Laws::COMMUTATIVE));
        let values = match compared {
            Some(column) if is_ordered(ty) && !is_equality => thresholds(column, ty, labels),
            Some(column) => commonest(column, ty, MOST_CATEGORIES),
            None => Vec::new(),
        };
        let values: IndexSet<_, FixedState> = values.into_iter().collect();
        let constant = |value: Value| Subject {
            values: Column::repeat(&value, ty, rows),
            bits: description::literal_bits(&value, ty),
            term: Term::literal(value, ty),
        };
        values.into_iter().filter(|value| *value != Value::Undefined).map(constant).collect()
    }

    fn compare<'a>(&self, form: &'a Form, operands: &[&Subject]) -> Result<Found<'a>> {
        let (rows, mut truth) = (self.examples.len(), Column::new(Type::Bool));
        let holes: Vec<_> = operands.iter().map(|operand| operand.values.as_slice()).collect();
        form.test.evaluate_into(&self.examples.input_slices(), &holes, rows, &mut truth)?;
        Ok(Found {
            bits: form.bits + operands.iter().map(|operand| operand.bits).sum::<f64>(),
            truth: Rows::of(truth.as_slice()),
            form,
            operands: operands.iter().map(|operand| operand.term.clone()).collect(),
        })
    }
}

fn is_ordered(ty: Type) -> bool {
    matches!(ty, Type::Bits { .. } | Type::Int | Type::Decimal | Type::Float | Type::Date)
}

/// Every conditional with each rule for its test, where that leaves at most two holes.
fn forms(rules: &Rules) -> Vec<Form> {
    let mut forms = Vec::new();
    for (id, branch) in rules.branches.iter().enumerate() {
        let all = &rules.productions[branch.production].holes;
        let tested: Vec<_> = branch.tested_holes(rules).map(|hole| all[hole]).collect();
        let mut add = |fillings: Vec<Term>, holes: &[usize], bits| {
            let mut placed: Vec<_> = all.iter().map(|&hole| Term::hole(0, rules.types[hole])).collect();
            branch.tested_holes(rules).zip(&fillings).for_each(|(hole, filling)| placed[hole] = filling.inlined());
            if holes.len() <= 2 && holes.iter().all(|&hole| rules.types[hole] != Type::Bool) {
                forms.push(Form { branch: id, test: branch.test.fill(&placed), fillings, holes: holes.into(), bits });
            }
        };
        match tested[..] {
            [test] if rules.types[test] == Type::Bool => {
                for (rule, price) in rules.of(test).map(|(rule, price)| (&rules.productions[rule], price)) {
                    add(vec![rule.pattern.clone()], &rule.holes, price.bits);
                }
            }
            _ => add(tested.iter().enumerate().map(|(at, &n)| Term::hole(at, rules.types[n])).collect(), &tested, 0.0),
        }
    }
    forms
}

/// Of subjects that have an order, those along which one cut best parts the labels. Others are all kept.
fn most_telling(subjects: Vec<Subject>, labels: &Labels) -> Vec<Subject> {
    if !subjects.first().is_some_and(|subject| is_ordered(subject.term.ty())) {
        return subjects;
    }
    let mut seen = HashSet::default();
    let mut rated: Vec<_> = (subjects.into_iter())
        .filter_map(|subject| {
            let numbers = floats(subject.values.as_slice(), subject.term.ty());
            let order = labels.order(&numbers);
            let gain = labels.gain(&numbers, &order);
            // On many rows, whatever matters shows more than chance does.
            let is_telling = gain >= (order.len() as f64 / 100.0).min(CHANCE);
            // A rising function of a cheaper subject has the same cuts.
            (is_telling && seen.insert((order, gain.to_bits()))).then_some((gain - subject.bits, subject))
        })
        .collect();
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut inputs = 0;
    let is_kept = |(rank, (_, subject)): &(usize, (f64, Subject))| {
        inputs += usize::from(subject.term.size() == 1);
        *rank < TELLING || (subject.term.size() == 1 && inputs <= 2 * TELLING)
    };
    rated.into_iter().enumerate().filter(is_kept).map(|(_, (_, subject))| subject).collect()
}

/// For each gap in which the label changes, a constant that belongs to the upper side and one to the lower.
fn thresholds(column: Slice, ty: Type, labels: &Labels) -> Vec<Value> {
    let numbers = floats(column, ty);
    let within = |[below, above]: [usize; 2]| {
        let (low, high) = (numbers[below], numbers[above]);
        let short = [shortest_between(low.next_up(), high), shortest_between(low, high.next_down())];
        // Only fractions can lie in every gap.
        let fraction = |number| from_float(number, ty).filter(|_| matches!(ty, Type::Decimal | Type::Float));
        [0, 1].map(|side| fraction(short[side]).unwrap_or_else(|| column.value([above, below][side], ty)))
    };
    labels.gaps(&numbers).into_iter().flat_map(within).collect()
}
