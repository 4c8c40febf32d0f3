//! An example plugin: an operator library, a generator, a sampler and a domain.

use std::collections::HashSet;
use std::sync::Arc;

use noisyn_plugin::{Definition, Definitions, Domain, Explored, Generated, Generator, Grammar, Host, Plugin, Result};
use noisyn_plugin::{Round, Sampler, Score, Setup, Slice, Term, Type, Value, bail, export_plugin, kernel};

fn plugin() -> Plugin {
    Plugin::new("example")
        .library("codes", "Gray code", Definitions { groups: &[CODES], helpers: [""; 3] })
        .generator("guess", "The best of many random programs", Guess::new)
        .sampler("misses", "The first rows, and those that the last program gets wrong", |_| Ok(Misses::default()))
        .domain("hashing", "Sends some keys to different slots", Hashing::new)
}

export_plugin!(noisyn_plugin, plugin);

const WORD: Type = Type::bits(32);

const CODES: &[Definition] = &[Definition::new("gray", &[WORD], WORD, kernel!(|a: u64| a ^ (a >> 1)))
    .about("The reflected binary code")
    .inverse(0, kernel!(|code: u64| (0..32).fold(0, |a, by| a ^ (code >> by))))
    .code("{0} ^ ({0} >> 1)", "{0} ^ ({0} >> 1n)", "xor({0}, {0} >> 1)")];

struct Guess {
    grammar: Arc<Grammar>,
    random: fastrand::Rng,
    tries: usize,
}

impl Guess {
    fn new(setup: Setup) -> Result<Self> {
        setup.options.allow(&["tries"])?;
        let tries = setup.options.get("tries")?.unwrap_or(20_000);
        Ok(Self { grammar: setup.grammar, random: fastrand::Rng::with_seed(setup.seed), tries })
    }

    /// A random term of a nonterminal, unless it grows too deep.
    fn grow(&mut self, grammar: &Grammar, nonterminal: usize, depth: usize) -> Option<Term> {
        let symbol = &grammar.nonterminals[nonterminal];
        if symbol.constants && symbol.ty.width().is_some() {
            return Some(Term::literal(Value::word(self.random.u64(..32), symbol.ty), symbol.ty));
        }
        let (rule, depth) = (self.random.choice(&symbol.rules)?, depth.checked_sub(1)?);
        let operands: Option<Vec<_>> = rule.holes.iter().map(|&hole| self.grow(grammar, hole, depth)).collect();
        Some(rule.pattern.fill(&operands?))
    }
}

impl Generator for Guess {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let (grammar, mut best) = (self.grammar.clone(), None::<(Term, Score)>);
        for _ in (0..self.tries).take_while(|_| !round.host.should_stop()) {
            if let Some(program) = self.grow(&grammar, 0, 4)
                && let Some(score) = round.judge.score(&program)?
                && best.as_ref().is_none_or(|(_, least)| score.beats(least))
            {
                best = Some((program, score));
            }
        }
        Ok(Generated { programs: best.into_iter().map(|(program, _)| program).collect(), ..Generated::default() })
    }
}

#[derive(Default)]
struct Misses(Vec<u32>);

impl Sampler for Misses {
    fn sample(&mut self, explored: &dyn Explored, size: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        let last = explored.programs().len().checked_sub(1);
        let losses = last.map(|last| explored.losses(last)).transpose()?.flatten().unwrap_or_default();
        let wrong = (0..).zip(losses).filter(|(_, loss)| **loss > 0.0).map(|(row, _)| row);
        for row in wrong.chain(0..explored.size() as u32) {
            if self.0.len() < size.max(16) && !self.0.contains(&row) {
                self.0.push(row);
            }
        }
        Ok(Some(self.0.clone()))
    }
}

struct Hashing {
    keys: Vec<u64>,
    slots: u64,
}

impl Hashing {
    fn new(setup: Setup) -> Result<Self> {
        setup.options.allow(&["keys", "slots"])?;
        let keys: String = setup.options.get("keys")?.unwrap_or_default();
        let keys: Result<Vec<_>, _> = keys.split(' ').map(|key| key.parse::<u32>().map(u64::from)).collect();
        let is_on_words = matches!(setup.grammar.inputs[..], [(_, WORD)]) && setup.grammar.output() == WORD;
        match (keys, setup.options.get("slots")?) {
            (Ok(keys), Some(slots @ 1..)) if is_on_words => Ok(Self { keys, slots }),
            _ => bail!("it needs `keys`, `slots`, and a grammar from one u32 to another"),
        }
    }
}

impl Domain for Hashing {
    fn size(&self) -> usize {
        self.keys.len()
    }

    /// The share of the keys that find their slot taken.
    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> Result<f64> {
        let all = Slice::Words(&self.keys);
        let keys = rows.map_or_else(|| all.to_column(), |rows| all.gather(rows));
        let hashes = program.evaluate(&[keys.as_slice()], keys.len())?;
        let taken: HashSet<_> = hashes.as_slice().words().iter().map(|hash| hash % self.slots).collect();
        Ok(1.0 - taken.len() as f64 / keys.len() as f64)
    }
}
