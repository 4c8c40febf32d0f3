//! The generator and the encoding, against our own evaluator and against brute force.

// The random problems and the brute force that `enumerate` is held to.
#[allow(dead_code)]
#[path = "../../enumerate/tests/search/helper.rs"]
mod helper;
#[allow(dead_code)]
#[path = "../../enumerate/tests/search/random.rs"]
mod random;

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use noisyn_plugin::{
    Control, Examples, Library, Limits, Options, Outcome, Problem, Registry, Stopping, Term, Type, Value,
};
use noisyn_plugin::{smtlib, synthesize};
use noisyn_spec::{Spec, expression};
use noisyn_z3::{Answer, Budget, Query, satisfy};
use rand::prelude::*;

const BUDGET: Budget = Budget { steps: None, memory: 1 << 30 };

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    noisyn_z3::open().or_else(|_| noisyn_z3::install().map(drop)).unwrap();
    let mut registry = Registry::default();
    let entries =
        [noisyn_bitsyn::noisyn_bitsyn_plugin, noisyn_samplers::noisyn_samplers_plugin, noisyn_z3::noisyn_z3_plugin];
    entries
        .into_iter()
        .chain([noisyn_genetic::noisyn_genetic_plugin as _])
        .for_each(|entry| registry.link(entry).unwrap());
    registry
});

/// Runs Algorithm 1 with the spec's generator on pairs for its one input.
fn learn(spec: &str, pairs: &[(u64, u64)], control: &Control) -> (Problem, Outcome) {
    let synthesizer = Spec::parse("spec", &format!("version: 1\n{spec}")).unwrap().check_alone(&*REGISTRY).unwrap();
    let (inputs, output) = (synthesizer.grammar.inputs.clone(), synthesizer.grammar.output());
    let mut examples = Examples::new([inputs[0].1], output);
    for &(x, y) in pairs {
        examples.push(&inputs, &[Value::word(x, inputs[0].1)], &Value::word(y, output)).unwrap();
    }
    let problem = Problem::new(synthesizer.grammar, examples, &synthesizer.objective).unwrap();
    let setup = |options| problem.setup(options, 0, Limits::default());
    let options = synthesizer.generator.map(|choice| choice.options).unwrap_or_default();
    let mut generator = REGISTRY.generator("z3", setup(options)).unwrap();
    let mut sampler = REGISTRY.sampler("full", setup(Default::default())).unwrap();
    let outcome = synthesize(&problem, &mut *generator, &mut *sampler, Stopping::Repeat, control).unwrap();
    (problem, outcome)
}

fn best(spec: &str, pairs: &[(u64, u64)]) -> (String, Vec<u32>, bool) {
    let (problem, outcome) = learn(spec, pairs, &Control::default());
    let program = &outcome.best().unwrap().program;
    (problem.grammar().show(program), problem.outliers(program).unwrap(), outcome.proved)
}

#[test]
fn lambda_trades_the_fifth_example_of_the_paper_for_instructions() {
    let spec = |lambda| {
        format!(
            "inputs: {{x: i32}}\ngrammar: {{W: [x, constant, W + W, W & W, W >> W]}}\nlambda: {lambda}\noutput: i32"
        )
    };
    let pairs = [(2, 3), (5, 6), (10, 11), (15, 16), (-2_i64 as u64, -2_i64 as u64)];
    assert_eq!(best(&spec(0.15), &pairs), ("x + 1".into(), vec![4], true));
    assert_eq!(best(&spec(0.01), &pairs).1, [0; 0]);
}

#[test]
fn constants_are_solved_for_through_a_defined_operator() {
    let spec = "operators: ['mix(a, b) = (a ^ b) + (a << 3)']\ngrammar: {W: ['mix(x, constant)', W - constant]}\nmax_errors: 2";
    let rule = |x: u64| (x ^ 0x5bd1_e995).wrapping_add(x << 3).wrapping_sub(0x1234_5678);
    let mut random = StdRng::seed_from_u64(1);
    let mut pairs: Vec<_> = (0..60).map(|_| random.random()).map(|x| (x, rule(x))).collect();
    (pairs[1].1, pairs[40].1) = (7, 0);
    assert_eq!(best(&format!("inputs: {{x: u32}}\n{spec}"), &pairs).1, [1, 40]);
}

#[test]
fn nonterminals_of_several_types_are_kept_apart() {
    let spec = "inputs: {n: u8}\noutput: u8\nlambda: 0.01
grammar: {Start: ['ite(Test, E, E)'], Test: [n <= K], K: [2], E: [Atom, E + E, E * E], Atom: [n, 1]}";
    assert_eq!(best(spec, &[(0, 1), (2, 1), (3, 3), (5, 5)]), ("ite(n <= 2, 1, n)".into(), vec![], true));
    assert_eq!(best(spec, &[(0, 1), (2, 1), (3, 1), (5, 1)]).0, "ite(n <= 2, 1, 1)");
}

#[test]
fn what_is_called_optimal_is_the_minimum() {
    const RULES: [&str; 8] = ["W + W", "W - W", "W & W", "W ^ W", "W * W", "~W", "W >> A", "rotl(W, A)"];
    let mut proved = 0;
    for seed in 0..25 {
        let mut random = StdRng::seed_from_u64(seed);
        let rules = RULES.choose_multiple(&mut random, 2).map(|rule| format!("'{rule}', ")).collect::<String>();
        let leaf = ["1", "constant"].choose(&mut random).unwrap();
        let spec = format!("inputs: {{x: u3}}\noutput: u3\ngrammar: {{W: [{rules}A], A: [x, {leaf}]}}\nlambda: 0.26");
        let pairs: Vec<_> =
            (0..8).map(|x| (x, if random.random_bool(0.2) { random.random() } else { x * x + seed })).collect();
        let (problem, outcome) = learn(&spec, &pairs, &Control::default());

        // Four instructions cost more than getting every row wrong.
        let ty = Type::bits(3);
        let literals = (0..8).map(|word| Term::literal(Value::Bits(word), ty));
        let leaves: Vec<_> = literals.chain([Term::input(0, ty)]).filter(|leaf| problem.score(leaf).is_ok()).collect();
        let mut programs: HashSet<Term> = leaves.iter().cloned().collect();
        let mut listings = vec![leaves];
        for _ in 0..2 + usize::from(*leaf == "1") {
            let extend = |lines: &Vec<Term>| {
                let rules = problem.grammar().nonterminals[0].rules.iter().filter(|rule| rule.alias().is_none());
                let pairs: Vec<_> = lines.iter().flat_map(|a| lines.iter().map(move |b| [a, b])).collect();
                let next: HashSet<_> =
                    rules.flat_map(|rule| pairs.iter().map(|pair| rule.pattern.fill(*pair))).collect();
                next.into_iter().map(|line| [&lines[..], &[line]].concat()).collect::<Vec<_>>()
            };
            listings = listings.iter().flat_map(extend).collect();
            programs.extend(listings.iter().filter_map(|lines| lines.last().cloned()));
        }
        let least = programs.iter().filter_map(|program| problem.score(program).ok()).map(|score| score.cost());
        let (least, found) = (least.fold(f64::INFINITY, f64::min), outcome.best().unwrap().score.cost());
        assert!(!outcome.proved || found <= least + 1e-9, "seed {seed}: {found} > {least}");
        proved += usize::from(outcome.proved);
    }
    assert!(proved >= 20, "{proved}");
}

/// `NOISYN_CASES` sets the number of problems.
#[test]
fn z3_and_genetic_keep_to_the_grammar_and_claim_only_what_brute_force_confirms() {
    let cases = std::env::var("NOISYN_CASES").map_or(30, |count| count.parse().unwrap());
    let mut proofs = 0;
    for seed in 0..cases {
        let rng = &mut helper::rng(seed);
        // Z3 can prove only what is optimal under such costs.
        let counted =
            ["lambda: 0.3", "lambda: 0", "lambda: 0.1\nmax_errors: 0", "cost: errors\nlambda: 1\nmax_errors: 1"];
        let (cost, rows) = (counted.get(seed as usize % 5).copied(), rng.random_range(1..8));
        let case = random::case(rng, cost, rows);
        let sampler = *["full", "hard", "growing"].choose(rng).unwrap();
        let limits = Limits { threads: Some(1), ..Limits::default() };
        for (name, options) in [("z3", Options::default()), ("genetic", Options::default().with("evaluations", 500))] {
            // Wide multipliers and dividers would take Z3 minutes.
            if name == "z3" && case.problem.grammar().output().mask() > 255 {
                continue;
            }
            let mut generator = REGISTRY.generator(name, case.problem.setup(options, seed, limits)).unwrap();
            let setup = case.problem.setup(Options::default(), seed, limits);
            let mut sampler = REGISTRY.sampler(sampler, setup).unwrap();
            let outcome =
                synthesize(&case.problem, &mut *generator, &mut *sampler, Stopping::Repeat, &Control::new(limits));
            let context = format!("{name}, seed {seed}\n{}", case.yaml);
            let outcome = outcome.unwrap_or_else(|error| panic!("{error}: {context}"));
            assert!(outcome.candidates.iter().all(|found| case.programs.contains(&found.program)), "{context}");
            if outcome.proved {
                let least = case.least();
                let is_least = outcome.best().is_some_and(|best| !least.beats(&best.score));
                assert!(name == "z3" && (least.risk.over_bound || is_least), "{least:?}: {context}");
                proofs += 1;
            }
        }
    }
    println!("{proofs} proofs in {cases} problems");
    assert!(proofs > 0);
}

#[test]
fn max_nodes_counts_a_shared_term_each_time() {
    let spec = |most| {
        format!(
            "inputs: {{x: u8}}\noutput: u8\ngrammar: {{W: [x, W + W]}}\nlambda: 0.1\nmax_errors: 0\nmax_nodes: {most}"
        )
    };
    assert_eq!(best(&spec(7), &[(1, 4), (3, 12)]), ("x + x + (x + x)".into(), vec![], true));
    let (_, outcome) = learn(&spec(6), &[(1, 4), (3, 12)], &Control::default());
    assert!(outcome.proved && outcome.best().unwrap().score.risk.over_bound);
}

#[test]
fn a_search_that_is_cut_short_proves_nothing() {
    let spec = "inputs: {x: u32}\ngrammar: {W: [x, constant, W + W, W ^ W, W * W]}\nlambda: 0.1\nmax_errors: 0";
    let pairs: Vec<_> = (1..20_u64).map(|x| (x, x.pow(7) / 3)).collect();
    let (_, outcome) = learn(spec, &pairs, &Control::default().cancel_on(Arc::new(AtomicBool::new(true))));
    assert!(!outcome.proved && outcome.best().unwrap().score.risk.over_bound);
    let (_, outcome) = learn(&format!("{spec}\ngenerator: {{name: z3, instructions: 1}}"), &pairs, &Control::default());
    assert!(!outcome.proved);
}

#[test]
fn unknown_is_not_unsat_and_errors_are_returned() {
    let inputs = ["x", "y"].map(|name| (name.to_owned(), Type::bits(64)));
    let hard = expression("(x & y) * (x | y) + (x & ~y) * (~x & y) != x * y", &inputs, None, &*REGISTRY).unwrap();
    let ask = |budget, control| satisfy(&hard, &[Type::bits(64); 2], budget, &control).unwrap();
    assert_eq!(ask(Budget { steps: Some(100_000), ..BUDGET }, Control::default()), Answer::Unknown);
    let timeout = Some(std::time::Duration::from_millis(50));
    assert_eq!(ask(BUDGET, Control::new(Limits { timeout, ..Limits::default() })), Answer::Unknown);
    assert_eq!(ask(Budget { memory: 70 << 20, ..BUDGET }, Control::default()), Answer::OutOfMemory);
    let broken = Query { script: "(assert (bvadd true))".into(), ..Query::default() };
    assert!(broken.solve(BUDGET, &Control::default()).unwrap_err().to_string().starts_with("Z3 refused a query"));
}

/// Corner values take in division by zero, the least signed number, and shifts by the width and more.
#[test]
fn every_operator_means_the_same_to_z3_and_to_the_evaluator() {
    let (mut random, mut checked) = (StdRng::seed_from_u64(0), HashSet::new());
    for width in [1, 5, 8, 32, 64] {
        let (ty, top) = (Type::bits(width), 1_u64 << (width - 1));
        let corners = [0, 1, 2, 7, u64::from(width), u64::from(width) + 1, top, top - 1, !0, !6, 1 << 32];
        let words: Vec<_> = corners.into_iter().chain([0; 4].map(|_| random.random())).collect();
        let signatures: [&[Type]; 6] =
            [&[ty], &[ty, ty], &[Type::Bool, ty, ty], &[ty, Type::bits(3)], &[Type::Bool], &[Type::Bool; 2]];
        let indices: [&[u32]; 4] = [&[], &[2], &[9], &[4, 1]];
        let mut claims = String::new();
        for entry in REGISTRY.catalogue() {
            for (types, indices) in signatures.iter().flat_map(|types| indices.map(|indices| (types, indices))) {
                let Some(op) = REGISTRY.resolve(&entry.name, indices, types).unwrap() else { continue };
                checked.insert(entry.name.clone());
                for (&a, &b) in words
                    .iter()
                    .flat_map(|a| words.iter().map(move |b| (a, b)))
                    .step_by(if types.len() == 1 { words.len() } else { 1 })
                {
                    let operands: Vec<_> =
                        types.iter().zip([a, b, !a]).map(|(&ty, w)| Term::literal(Value::word(w, ty), ty)).collect();
                    let term = Term::apply(&op, &operands);
                    let value = smtlib::literal(&term.call(&[]).unwrap(), term.ty()).unwrap();
                    claims += &format!("(= {} {value})", smtlib::term(&term, &[""; 0], &[""; 0]).unwrap());
                }
            }
        }
        let query = Query { script: format!("(assert (not (and {claims})))"), ..Query::default() };
        assert_eq!(query.solve(BUDGET, &Control::default()).unwrap(), Answer::Unsat, "at width {width}");
    }
    assert!(REGISTRY.catalogue().iter().all(|entry| checked.contains(&entry.name)));
}
