//! "Some loop-free program of this length gets at most T of these examples wrong", as a formula (section 4.1).
//!
//! The paper follows Jha et al., who lay out a fixed multiset of components and solve for the line of each. Here the
//! lines are fixed, as slots, and each selects its component and its operands with one-hot Booleans. An example then
//! needs no variables of its own, only a circuit, and the order of equal components cannot multiply the models.

use noisyn_plugin::{Examples, Result, Term, Type, Value, smtlib};

use crate::Query;
use crate::components::{Component, Components};

/// What an operand reads.
#[derive(Clone, PartialEq)]
enum Source {
    /// A constant of its own, at this place in the answer.
    Constant(usize),
    Leaf(Term),
    /// The register that an earlier slot wrote.
    Slot(usize),
}

/// A Boolean of the query, by its place in the answer.
type Switch = usize;

/// One operand of a slot, shared by the components that take this type in this position.
struct Operand {
    position: usize,
    ty: Type,
    sources: Vec<(Switch, Source)>,
}

struct Slot<'a> {
    /// With each component's number in the library.
    components: Vec<(Switch, usize, &'a Component)>,
    operands: Vec<Operand>,
}

pub struct Encoding<'a> {
    library: &'a Components,
    slots: Vec<Slot<'a>>,
    /// The constraints on the program alone.
    structure: Query,
}

impl<'a> Encoding<'a> {
    /// The programs of `length` slots, with or without the heavy components.
    pub fn new(library: &'a Components, length: usize, heavy: bool) -> Result<Self> {
        let structure = Query { has_integers: library.has_integers, ..Query::default() };
        let mut encoding = Self { library, slots: Vec::new(), structure };
        encoding.define_components()?;
        for slot in 0..length {
            let may_end = |component: &Component| library.sources[0].owners.contains(&component.owner);
            encoding
                .add_slot(|component| (heavy || !component.is_heavy) && (slot + 1 < length || may_end(component)))?;
            encoding.follow_grammar(slot);
            encoding.break_symmetries(slot);
        }
        encoding.forbid_dead_code();
        if let Some(most) = library.max_nodes.and_then(|most| u32::try_from(most).ok()) {
            encoding.limit_nodes(most.into())?;
        }
        Ok(encoding)
    }

    /// The query for at most `errors` wrong ones among these rows, unless it takes more than `longest` bytes.
    pub fn query(&self, examples: &Examples, rows: &[u32], errors: usize, longest: usize) -> Result<Option<Query>> {
        let (mut query, mut wrong) = (self.structure.clone(), String::new());
        for &row in rows {
            let before = query.script.len();
            let name = if errors == 0 { "false".to_owned() } else { format!("wrong{row}") };
            if errors > 0 {
                query.script += &format!("(declare-const {name} Bool)\n");
                wrong += &format!(" {name}");
            }
            self.run(&mut query, examples, row as usize, &name)?;
            if (query.script.len() - before) * rows.len() > longest {
                return Ok(None);
            }
        }
        if errors > 0 && !rows.is_empty() {
            query.assert(format!("((_ at-most {errors}){wrong})"));
        }
        Ok(Some(query))
    }

    /// The program that a model stands for.
    pub fn decode(&self, model: &[Value]) -> Option<Term> {
        let is_on = |switch: Switch| model[switch] == Value::Bool(true);
        let mut registers: Vec<Term> = Vec::new();
        for slot in &self.slots {
            let &(_, _, component) = slot.components.iter().find(|(switch, ..)| is_on(*switch))?;
            let read = |operand: &Operand| match &operand.sources.iter().find(|(switch, _)| is_on(*switch))?.1 {
                Source::Constant(place) => Some(Term::literal(model[*place].clone(), operand.ty)),
                Source::Leaf(leaf) => Some(leaf.clone()),
                Source::Slot(earlier) => Some(registers[*earlier].clone()),
            };
            let operands: Vec<_> = self.operands(slot, component).map(read).collect::<Option<_>>()?;
            registers.push(component.pattern.fill(&operands));
        }
        registers.pop()
    }

    fn define_components(&mut self) -> Result<()> {
        let library = self.library;
        for (number, component) in library.list.iter().enumerate() {
            let inputs = library.inputs.iter().enumerate().map(|(at, &ty)| (format!("x{at}"), ty));
            let holes = component.holes.iter().enumerate().map(|(at, &id)| (format!("h{at}"), library.sources[id].ty));
            let parameter = |(name, ty)| Ok(format!("({name} {})", smtlib::sort(ty)?));
            let parameters = inputs.chain(holes).map(parameter).collect::<Result<String>>()?;
            let (sort, body) = (smtlib::sort(component.pattern.ty())?, &component.body);
            self.structure.script += &format!("(define-fun op{number} ({parameters}) {sort} {body})\n");
        }
        Ok(())
    }

    /// A slot holds one component, and each operand of that reads one source.
    fn add_slot(&mut self, admits: impl Fn(&Component) -> bool) -> Result<()> {
        let (library, mut slot) = (self.library, Slot { components: Vec::new(), operands: Vec::new() });
        for (number, component) in library.list.iter().enumerate().filter(|(_, component)| admits(component)) {
            slot.components.push((self.declare(Type::Bool)?, number, component));
            for (position, &hole) in component.holes.iter().enumerate() {
                let wanted = &library.sources[hole];
                let known = slot.operands.iter().position(|own| (own.position, own.ty) == (position, wanted.ty));
                let at = known.unwrap_or(slot.operands.len());
                slot.operands.extend(known.is_none().then_some(Operand {
                    position,
                    ty: wanted.ty,
                    sources: Vec::new(),
                }));
                let operand = &mut slot.operands[at];
                if wanted.constants && !operand.sources.iter().any(|(_, source)| matches!(source, Source::Constant(_)))
                {
                    operand.sources.push((self.declare(Type::Bool)?, Source::Constant(self.declare(wanted.ty)?)));
                }
                let earlier: Vec<_> = (0..self.slots.len()).filter(|&at| !self.writers(at, hole).is_empty()).collect();
                for source in
                    wanted.leaves.iter().cloned().map(Source::Leaf).chain(earlier.into_iter().map(Source::Slot))
                {
                    if operand.sources.iter().all(|(_, own)| *own != source) {
                        operand.sources.push((self.declare(Type::Bool)?, source));
                    }
                }
            }
        }
        let switches: Vec<_> = slot.components.iter().map(|component| component.0).collect();
        self.one_if("true", &switches);
        for operand in &slot.operands {
            let reads = |component| self.operands(&slot, component).any(|own| std::ptr::eq(own, operand));
            let is_used = any(slot.components.iter().filter(|own| reads(own.2)).map(|own| name(own.0)));
            self.one_if(&is_used, &operand.sources.iter().map(|source| source.0).collect::<Vec<_>>());
        }
        self.slots.push(slot);
        Ok(())
    }

    /// An operand reads only what its nonterminal derives.
    fn follow_grammar(&mut self, slot: usize) {
        let (slot, mut clauses) = (&self.slots[slot], Vec::new());
        for &(chosen, _, component) in &slot.components {
            for (operand, &hole) in self.operands(slot, component).zip(&component.holes) {
                let wanted = &self.library.sources[hole];
                for (read, source) in &operand.sources {
                    let is_allowed = match source {
                        Source::Constant(_) => wanted.constants.to_string(),
                        Source::Leaf(leaf) => wanted.leaves.contains(leaf).to_string(),
                        Source::Slot(earlier) => any(self.writers(*earlier, hole).into_iter().map(name)),
                    };
                    clauses.push(format!("(=> (and {} {}) {is_allowed})", name(chosen), name(*read)));
                }
            }
        }
        clauses.into_iter().for_each(|clause| self.structure.assert(clause));
    }

    /// Commutative operands come in one order, and no instruction computes what a constant could stand for.
    fn break_symmetries(&mut self, slot: usize) {
        let (slot, mut banned) = (&self.slots[slot], Vec::new());
        // Constants go on the right, where people write them.
        let rank = |source: &Source, hole: usize| match source {
            Source::Leaf(leaf) => {
                (0, self.library.sources[hole].leaves.iter().position(|own| own == leaf).unwrap_or(0))
            }
            Source::Slot(earlier) => (1, *earlier),
            Source::Constant(_) => (2, 0),
        };
        for &(chosen, _, component) in &slot.components {
            let operands: Vec<_> = self.operands(slot, component).collect();
            if component.is_symmetric {
                for (left, source) in &operands[0].sources {
                    let hole = component.holes[0];
                    let lower = operands[1].sources.iter().filter(|(_, other)| rank(other, hole) < rank(source, hole));
                    banned.extend(lower.map(|(right, _)| vec![chosen, *left, *right]));
                }
            }
            let constant = |operand: &&Operand| {
                operand.sources.iter().find(|(_, source)| matches!(source, Source::Constant(_))).map(|source| source.0)
            };
            let reads_input = component.pattern.has_inputs();
            if self.library.sources[component.owner].constants && !reads_input {
                banned.extend(operands.iter().map(constant).chain([Some(chosen)]).collect::<Option<Vec<_>>>());
            }
        }
        for switches in banned {
            self.structure.assert(any(switches.into_iter().map(|switch| format!("(not {})", name(switch)))));
        }
    }

    /// Shorter programs were asked for before, so every register is read.
    fn forbid_dead_code(&mut self) {
        for slot in 1..self.slots.len() {
            let sources = self.slots.iter().flat_map(|later| &later.operands).flat_map(|operand| &operand.sources);
            let readers = sources.filter(|(_, source)| *source == Source::Slot(slot - 1));
            self.structure.assert(any(readers.map(|(switch, _)| name(*switch))));
        }
    }

    /// Written out as a tree, the term in each slot has at most this many nodes.
    fn limit_nodes(&mut self, most: u64) -> Result<()> {
        // The counts are wide enough that no sum of counts within the limit wraps round.
        let own = |component: &Component| (component.pattern.size() as u64).min(most + 1);
        let sums = self.library.list.iter().map(|component| own(component) + most * component.holes.len() as u64);
        let ty = Type::bits(sums.fold(most.max(1), u64::max).ilog2() as u8 + 1);
        let number = |count: u64| smtlib::literal(&Value::Bits(count), ty);
        let mut script = Query::default();
        for (at, slot) in self.slots.iter().enumerate() {
            let count = |operand: &Operand| format!("n{at}.{}.{}", operand.position, operand.ty);
            for operand in &slot.operands {
                let read = |(switch, source): &(Switch, Source)| match source {
                    Source::Slot(earlier) => Ok((*switch, format!("n{earlier}"))),
                    _ => Ok((*switch, number(1)?)),
                };
                select(&mut script, &count(operand), ty, operand.sources.iter().map(read).collect::<Result<_>>()?)?;
            }
            let sum = |&(switch, _, component): &(Switch, usize, &Component)| {
                let add = |sum, operand| format!("(bvadd {sum} {})", count(operand));
                Ok((switch, self.operands(slot, component).fold(number(own(component))?, add)))
            };
            select(&mut script, &format!("n{at}"), ty, slot.components.iter().map(sum).collect::<Result<_>>()?)?;
            script.assert(format!("(bvule n{at} {})", number(most)?));
        }
        self.structure.script += &script.script;
        Ok(())
    }

    /// The program runs on one example, and gives its output unless the example is `wrong`.
    fn run(&self, query: &mut Query, examples: &Examples, row: usize, wrong: &str) -> Result<()> {
        let literal = |column: &noisyn_plugin::Column, ty| smtlib::literal(&column.as_slice().value(row, ty), ty);
        let inputs = examples.inputs.iter().zip(&self.library.inputs).map(|(column, &ty)| literal(column, ty));
        let (inputs, output) = (inputs.collect::<Result<Vec<_>>>()?, literal(&examples.outputs, examples.ty)?);
        let register = |slot: usize, ty: Type| format!("r{row}.{slot}.{ty}");
        for (at, slot) in self.slots.iter().enumerate() {
            let operand_name = |operand: &Operand| format!("a{row}.{at}.{}.{}", operand.position, operand.ty);
            for operand in &slot.operands {
                let read = |(switch, source): &(Switch, Source)| match source {
                    Source::Constant(place) => Ok((*switch, name(*place))),
                    Source::Leaf(leaf) => Ok((*switch, smtlib::term(leaf, &inputs, &[""; 0])?)),
                    Source::Slot(earlier) => Ok((*switch, register(*earlier, operand.ty))),
                };
                let cases = operand.sources.iter().map(read).collect::<Result<_>>()?;
                select(query, &operand_name(operand), operand.ty, cases)?;
            }
            let call = |&(switch, number, component): &(Switch, usize, &Component)| {
                let operands = inputs.iter().cloned().chain(self.operands(slot, component).map(operand_name));
                let operands: String = operands.map(|operand| format!(" {operand}")).collect();
                (switch, if operands.is_empty() { format!("op{number}") } else { format!("(op{number}{operands})") })
            };
            // The output is known, so comparing each component's result with it saves the last selection, and a
            // quarter of the time.
            if at + 1 == self.slots.len() {
                for (switch, result) in slot.components.iter().map(call) {
                    query.assert(format!("(or {wrong} (not {}) (= {result} {output}))", name(switch)));
                }
                break;
            }
            let mut types: Vec<_> = slot.components.iter().map(|component| component.2.pattern.ty()).collect();
            types.sort_unstable();
            types.dedup();
            for ty in types {
                let cases = slot.components.iter().filter(|own| own.2.pattern.ty() == ty).map(call).collect();
                select(query, &register(at, ty), ty, cases)?;
            }
        }
        Ok(())
    }

    /// The operands of a slot that a component reads, in order.
    fn operands<'s>(&self, slot: &'s Slot, component: &'s Component) -> impl Iterator<Item = &'s Operand>
    where
        'a: 's,
    {
        let sources = &self.library.sources;
        let holes = component.holes.iter().enumerate().map(move |(position, &hole)| (position, sources[hole].ty));
        holes.filter_map(|key| slot.operands.iter().find(|operand| (operand.position, operand.ty) == key))
    }

    /// The switches that make a slot write a term of this nonterminal.
    fn writers(&self, slot: usize, nonterminal: usize) -> Vec<Switch> {
        let owners = &self.library.sources[nonterminal].owners;
        self.slots[slot].components.iter().filter(|own| owners.contains(&own.2.owner)).map(|own| own.0).collect()
    }

    fn declare(&mut self, ty: Type) -> Result<usize> {
        self.structure.declare(&name(self.structure.wanted.len()), ty)
    }

    /// Exactly one of the switches is on if the condition holds, and otherwise none.
    fn one_if(&mut self, condition: &str, switches: &[Switch]) {
        self.structure.assert(format!("(= {condition} {})", any(switches.iter().copied().map(name))));
        for (at, &switch) in switches.iter().enumerate() {
            self.structure.assert(format!(
                "(=> {} (not {}))",
                name(switch),
                any(switches[..at].iter().copied().map(name))
            ));
        }
    }
}

fn name(place: usize) -> String {
    format!("p{place}")
}

fn any(formulas: impl Iterator<Item = String>) -> String {
    formulas.fold("(or false".to_owned(), |all, next| all + " " + &next) + ")"
}

/// Defines a value as the case whose switch is on. As a chain of `ite` it solves several times faster than as a
/// variable with an implication for each case.
fn select(query: &mut Query, defined: &str, ty: Type, mut cases: Vec<(Switch, String)>) -> Result<()> {
    let sort = smtlib::sort(ty)?;
    query.script += &match cases.pop() {
        None => format!("(declare-const {defined} {sort})\n"),
        Some((_, last)) => {
            let chain: String =
                cases.iter().map(|(switch, value)| format!("(ite {} {value} ", name(*switch))).collect();
            format!("(define-fun {defined} () {sort} {chain}{last}{})\n", ")".repeat(cases.len()))
        }
    };
    Ok(())
}
