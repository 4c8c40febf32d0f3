//! Random small problems, and brute force that shares nothing with the search but the evaluator.

use noisyn_plugin::*;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::helper::{examples, synthesizer};

const RULES: &[&str] = &[
    "A + B",
    "A - B",
    "A * B",
    "A & B",
    "A | B",
    "A ^ B",
    "A << B",
    "A >> B",
    "A / B",
    "A % B",
    "~A",
    "-A",
    "A + 1",
    "A",
    "low(A)",
    "mix(A, B)",
    "rotl(A, B)",
    "A + x * B",
    "ite(A < B, x, y)",
    "ite(x == y, A, B)",
    "pick(x, A, B)",
];
const OPERATORS: &str = "['low(a) = a & -a', 'mix(a, b) = (a | b) - (a & b)', 'pick(c, a, b) = ite(c == 1, a, b)']";
const LOSSES: &[&str] =
    &["", "", "loss: predicted != expected", "loss: popcount(predicted ^ expected)", "loss: predicted < expected"];
const COSTS: &[&str] = &[
    "",
    "",
    "cost: mean(loss)",
    "cost: sum(loss)",
    "cost: min(sum(loss), 2)",
    "cost: median(loss)",
    "cost: max(loss) + mean(loss)",
];
const REGULARIZERS: &[&str] = &[
    "",
    "",
    "regularizer: nodes",
    "regularizer: instructions",
    "regularizer: weight",
    "regularizer: depth + 0.1 * nodes",
    "regularizer: nodes * nodes",
    "regularizer: 2 * weight + nodes / 2",
    "regularizer: 10 - nodes",
];
const LAMBDAS: &[&str] = &["", "", "lambda: 0", "lambda: 0.01", "lambda: 0.1", "lambda: 1"];
const BOUNDS: &[&str] = &["", "", "", "max_errors: 0", "max_errors: 1", "max_errors: 2"];

pub struct Case {
    pub yaml: String,
    pub problem: Problem,
    /// Every program of the grammar.
    pub programs: Vec<Term>,
}

/// A random grammar with few programs, a random cost, and noisy data from one of the programs.
pub fn case(rng: &mut SmallRng, cost: Option<&str>, rows: usize) -> Case {
    let (width, sign) = (*[2, 3, 8, 13, 32, 64].choose(rng).unwrap(), *["u", "i"].choose(rng).unwrap());
    let mut rules = |leaves: &[&str]| {
        let mut rules: Vec<_> =
            leaves.choose_multiple(rng, 2).chain(RULES.choose_multiple(rng, 3)).map(|rule| rule.to_string()).collect();
        for rule in &mut rules {
            *rule = rule.replace('A', ["S", "T"].choose(rng).unwrap()).replace('B', ["S", "T"].choose(rng).unwrap());
            *rule = format!("{{rule: '{rule}', weight: {}}}", [0.0, 1.0, 1.0, 1.0, 2.5].choose(rng).unwrap());
        }
        format!("{{type: {sign}{width}, rules: [{}]}}", rules.join(", "))
    };
    let (start, other) = (rules(&["x", "y", "1"]), rules(&["x", "y", "0", if width < 4 { "constant" } else { "3" }]));
    let drawn = [LOSSES, COSTS, REGULARIZERS, LAMBDAS, BOUNDS].map(|choices| *choices.choose(rng).unwrap()).join("\n");
    // A signed count of two bits can be negative.
    let cost = cost
        .map_or(drawn, String::from)
        .replace("popcount(predicted ^ expected)", "unsigned(popcount(predicted ^ expected))");
    let most = rng.random_range(3..=6);
    let yaml = format!(
        "version: 1\ninputs: {{x: {sign}{width}, y: {sign}{width}}}\noutput: {sign}{width}\noperators: {OPERATORS}\n\
         grammar:\n  S: {start}\n  T: {other}\nmax_nodes: {most}\n{cost}\n"
    );
    let (grammar, objective) = synthesizer(&yaml);
    let programs = every_program(&grammar, most);
    let (truth, wrong) = (programs.choose(rng).unwrap(), rng.random_range(0..=rows / 2));
    let examples = examples(&grammar, truth, rows, wrong, rng);
    Case { problem: Problem::new(grammar, examples, &objective).unwrap(), yaml, programs }
}

/// Applies every rule to every choice of known terms until nothing new of at most `most` nodes comes of it.
fn every_program(grammar: &Grammar, most: usize) -> Vec<Term> {
    let constants =
        |n: &Nonterminal| (0..=n.ty.mask()).map(|word| (Term::literal(Value::word(word, n.ty), n.ty), 1)).collect();
    let mut terms: Vec<Vec<(Term, usize)>> =
        grammar.nonterminals.iter().map(|n| if n.constants { constants(n) } else { Vec::new() }).collect();
    let mut seen: std::collections::HashSet<(usize, Term)> = Default::default();
    loop {
        let before = seen.len();
        for (id, rule) in
            grammar.nonterminals.iter().enumerate().flat_map(|(id, n)| n.rules.iter().map(move |rule| (id, rule)))
        {
            let mut fillings = vec![(Vec::new(), rule.pattern.size())];
            for &hole in &rule.holes {
                let longer = fillings.iter().flat_map(|(parts, size): &(Vec<&Term>, usize)| {
                    let fitting = terms[hole].iter().take_while(move |(_, own)| size + own <= most);
                    fitting.map(move |(term, own)| ([parts.clone(), vec![term]].concat(), size + own))
                });
                fillings = longer.collect();
            }
            let made = fillings
                .into_iter()
                .filter(|(_, size)| *size <= most)
                .map(|(parts, size)| (rule.pattern.fill(parts), size));
            let new: Vec<_> = made.filter(|(term, _)| seen.insert((id, term.clone()))).collect();
            terms[id].extend(new);
            terms[id].sort_by_key(|(_, size)| *size);
        }
        if seen.len() == before {
            return terms.swap_remove(0).into_iter().map(|(term, _)| term).collect();
        }
    }
}

impl Case {
    /// The best score of any program.
    pub fn least(&self) -> Score {
        self.programs.iter().map(|program| self.problem.score(program).unwrap()).min_by(Score::compare).unwrap()
    }
}
