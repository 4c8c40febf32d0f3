//! From an obfuscated expression to the smallest equivalent that can be found.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use noisyn_core::{Control, Examples, Formula, Grammar, Lambda, Laws, Measure, Node, Objective, Rule, Term, Type};
use noisyn_spec::{Constraints, Inputs, Spec};

use crate::prove::Goal;
use crate::{Engine, Error, Evidence, Field, Method, Program, Result, Search};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// The share of its time that a term gets before its operands do.
const WHOLE_SHARE: f64 = 0.4;
const SHORTEST_SEARCH: Duration = Duration::from_millis(2);

/// The options of [`Engine::simplify`].
#[derive(Clone, Default)]
pub struct Simplify {
    /// The type of the variables; `u64` by default. A spec that declares its inputs gives their types itself.
    pub ty: Option<Type>,
    /// The grammar of the result, and further operators for the expression. By default `bitsyn`.
    pub spec: Option<Spec>,
    /// The generator's name.
    pub generator: Option<String>,
    /// Limits, seed, progress and cancelling. The time limit is 10 seconds by default.
    pub search: Search,
}

/// An expression's smallest known equivalent. It displays as a report for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simplified {
    /// The equivalent, which is the expression itself if none is smaller.
    pub program: Program,
    /// What shows that the two are equal.
    pub evidence: Evidence,
    /// The nodes of the expression as it was given.
    pub original_size: usize,
}

impl fmt::Display for Simplified {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (before, after) = (self.original_size, self.program.term().size());
        writeln!(f, "{}\n", self.program)?;
        match self.evidence {
            _ if after >= before => writeln!(f, "No smaller equivalent was found. Size {before}."),
            Evidence::Proved => writeln!(f, "Proved equivalent. Size {after}, from {before}."),
            Evidence::Tested(tests) => {
                writeln!(f, "Tested only, on {tests} inputs: the proof did not finish. Size {after}, from {before}.")
            }
        }
    }
}

impl Engine {
    /// Looks for a smaller expression with the same value on every input, and proves it so with Z3.
    pub fn simplify(&self, expression: &str, options: &Simplify) -> Result<Simplified> {
        let search = Search { timeout: options.search.timeout.or(Some(USUAL_TIMEOUT)), ..options.search.clone() };
        let (control, ty) = (search.start(), options.ty.unwrap_or(Type::bits(64)));
        let spec = options.spec.clone().map_or_else(|| self.spec("bitsyn"), Ok)?;
        let inputs: Vec<_> = match spec.inputs() {
            Inputs::Named(named) => named.iter().map(|(name, kind)| (name.clone(), kind.or(ty))).collect(),
            Inputs::Columns(kind) => {
                noisyn_spec::variables(expression)?.into_iter().map(|name| (name, kind.or(ty))).collect()
            }
        };
        let wanted = inputs.is_empty().then(|| spec.output().or(ty));
        let original = spec.expression(expression, &inputs, wanted, self.registry())?;
        let output = original.ty();
        if !spec.output().admits(output) {
            let advice = "give another with `--spec`, or write a condition as `ite(c, 1, 0)`";
            return Err(Error::usage(format!(
                "the expression is {output}, but the spec writes {}; {advice}",
                spec.output()
            )));
        }
        let synthesizer = spec.check(&inputs, output, self.registry())?;
        let method = Method::of(&synthesizer).choosing(options.generator.as_deref(), None);
        let (grammar, is_free) = (synthesizer.grammar, options.spec.is_none());
        let mut simplifier = Simplifier {
            engine: self,
            grammar,
            is_free,
            method,
            search,
            known: HashMap::new(),
            evidence: Evidence::Proved,
        };
        let term = simplifier.simplify(&original, &control)?;
        let fields = inputs.into_iter().map(|(name, ty)| Field::new(name, ty)).collect();
        let program = Program::new(term, fields, Field::new("result", output))?;
        Ok(Simplified { program, evidence: simplifier.evidence, original_size: original.size() })
    }
}

struct Simplifier<'a> {
    engine: &'a Engine,
    grammar: Grammar,
    /// The user gave no grammar, so the result may keep parts of the expression as they are.
    is_free: bool,
    method: Method,
    search: Search,
    known: HashMap<Term, Term>,
    /// The weakest among the replacements made.
    evidence: Evidence,
}

impl Simplifier<'_> {
    /// Replaces the whole term if it can. If that takes too long, the rest of the time goes to its operands.
    fn simplify(&mut self, term: &Term, control: &Control) -> Result<Term> {
        let Node::Apply(op, operands) = term.root() else { return Ok(term.clone()) };
        if let Some(known) = self.known.get(term) {
            return Ok(known.clone());
        } else if control.remaining().is_some_and(|left| left < SHORTEST_SEARCH) || control.interrupt().is_some() {
            return Ok(term.clone());
        }
        let mut parts: Vec<_> = operands.iter().map(|&id| term.subterm(id)).collect();
        let is_splittable = self.is_free && parts.iter().any(|part| part.instructions() > 1);
        let whole = match term.ty() == self.grammar.output() {
            true => self.replacement(term, &control.share(if is_splittable { WHOLE_SHARE } else { 1.0 }))?,
            false => None,
        };
        let best = whole.clone().map_or_else(|| term.clone(), |(smaller, _)| smaller);
        if is_splittable && !matches!(whole, Some((_, Evidence::Proved))) {
            // The parts may be proved where the whole was only tested.
            let mut left: usize = parts.iter().map(Term::instructions).sum();
            for part in &mut parts {
                let own = part.instructions();
                *part = self.simplify(part, &control.share(own as f64 / left.max(1) as f64))?;
                left -= own;
            }
            let joined = Term::apply(op, &parts);
            if joined.size() <= best.size() {
                self.known.insert(term.clone(), joined.clone());
                return Ok(joined);
            }
        }
        if let Some((_, evidence @ Evidence::Tested(_))) = whole {
            self.evidence = evidence;
        }
        self.known.insert(term.clone(), best.clone());
        Ok(best)
    }

    /// A smaller term that is equal to this one.
    fn replacement(&self, term: &Term, control: &Control) -> Result<Option<(Term, Evidence)>> {
        let (mut grammar, ty) = (self.grammar.clone(), term.ty());
        if self.is_free {
            fit_to(&mut grammar, term);
        }
        let differs = self.engine.registry().resolve("!=", &[], &[ty; 2])?;
        let differs = differs.ok_or_else(|| Error::usage(format!("values of type {ty} cannot be compared")))?;
        let regularizer = Some(Formula::Variable(Measure::Nodes));
        let goal = Goal {
            examples: Examples::new(grammar.inputs.iter().map(|input| input.1), ty),
            constraints: &Constraints::equal_to(term, &grammar.inputs, &differs),
            grammar: Arc::new(grammar),
            objective: Objective { regularizer, lambda: Lambda::Fixed(1e-4), ..Objective::default() },
            steps: None,
            smaller_than: term.size(),
        };
        Ok(self.engine.prove(goal, &self.method, &self.search, control)?.1)
    }
}

/// Gives the default grammar the expression's constants. If its low bits depend on low bits only, as in mixed
/// Boolean-arithmetic, the search keeps to such operators, on which it is much faster.
fn fit_to(grammar: &mut Grammar, original: &Term) {
    let keeps_low_bits = |term: &Term| {
        term.nodes().iter().all(|node| !matches!(node, Node::Apply(op, _) if !op.laws.contains(Laws::LOW_BITS)))
    };
    let start = &mut grammar.nonterminals[0];
    if keeps_low_bits(original) {
        start.rules.retain(|rule| keeps_low_bits(&rule.pattern));
    }
    let literals =
        original.nodes().iter().zip(0..).filter(|(node, _)| matches!(node, Node::Literal(_, ty) if *ty == start.ty));
    let literals: Vec<_> = literals.map(|(_, id)| original.subterm(id)).collect();
    for literal in literals.into_iter().take(8) {
        if start.rules.iter().all(|rule| rule.pattern != literal) {
            start.rules.push(Rule::new(literal, []));
        }
    }
}
