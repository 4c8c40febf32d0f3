//! The generator on small grammars, through Algorithm 1.

use noisyn_genetic::Genetic;
use noisyn_plugin::*;

const WORD: Type = Type::bits(32);

struct Everything;

impl Sampler for Everything {
    fn sample(&mut self, explored: &dyn Explored, _: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        Ok(Some((0..explored.size() as u32).collect()))
    }
}

/// A binary operator on the words that hold values of type `ty`.
fn operator(name: &str, ty: Type, apply: fn(u64, u64) -> u64) -> Op {
    let kernel = move |operands: &[Slice], out: &mut Column| {
        let pairs = operands[0].words().iter().zip(operands[1].words());
        out.words_mut().extend(pairs.map(|(&a, &b)| apply(a, b) & ty.mask()));
    };
    Operator::new(name, &[ty, ty], ty, kernel).into()
}

fn binary(op: &Op) -> Term {
    Term::apply(op, [&Term::hole(0, op.result), &Term::hole(1, op.result)])
}

/// The problem of `E := x | constant | op(E, E)` on these rows.
fn problem(ops: &[Op], rows: impl Iterator<Item = (Value, Value)>, objective: &Objective) -> Problem {
    let ty = ops[0].result;
    let mut rules = vec![Rule::new(Term::input(0, ty), []), Rule::new(Term::hole(0, ty), [1])];
    rules.extend(ops.iter().map(|op| Rule::new(binary(op), [0, 0])));
    let nonterminals = vec![Nonterminal::new("E", ty, rules), Nonterminal::constant(ty)];
    let grammar = Grammar { inputs: vec![("x".into(), ty)], nonterminals, max_nodes: None };
    let mut examples = Examples::new([ty], ty);
    rows.for_each(|(x, y)| examples.push(&grammar.inputs, &[x], &y).unwrap());
    Problem::new(grammar, examples, objective).unwrap()
}

fn solve(problem: &Problem, threads: usize) -> Vec<Term> {
    let limits = Limits { threads: Some(threads), ..Limits::default() };
    let options = Options::default().with("evaluations", 20_000);
    let mut generator = Genetic::new(&problem.setup(options, 1, limits)).unwrap();
    let outcome = synthesize(problem, &mut generator, &mut Everything, Stopping::Repeat, &Control::new(limits));
    outcome.unwrap().candidates.into_iter().map(|candidate| candidate.program).collect()
}

/// Thirty rows of a rule on words, of which rows 4 and 17 are wrong.
fn words(rule: fn(u64) -> u64) -> Problem {
    let ops = [
        operator("add", WORD, u64::wrapping_add),
        operator("mul", WORD, u64::wrapping_mul),
        operator("xor", WORD, |a, b| a ^ b),
    ];
    let row = |i: u64| {
        let x = i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (Value::word(x, WORD), Value::word(if i % 13 == 4 { x * x + i } else { rule(x) }, WORD))
    };
    problem(&ops, (0..30).map(row), &Objective::default())
}

#[test]
fn solves_for_wide_constants_despite_wrong_rows() {
    let rules: [fn(u64) -> u64; 3] = [|x| x ^ 0xdead_beef, |x| x * 0x0101_0193, |x| 5 * x + 0x1234_5678];
    for rule in rules {
        let problem = words(rule);
        assert_eq!(problem.outliers(&solve(&problem, 1)[0]).unwrap(), [4, 17]);
    }
}

#[test]
fn threads_do_not_change_the_answer() {
    let problem = words(|x| (x * x) ^ (x + 77));
    assert_eq!(solve(&problem, 1), solve(&problem, 3));
}

#[test]
fn minimises_a_median_loss() {
    macro_rules! float {
        ($name:literal, $apply:expr) => {
            operator($name, Type::Float, |a, b| f64::to_bits($apply(f64::from_bits(a), f64::from_bits(b))))
        };
    }
    let objective = Objective {
        loss: Some(binary(&float!("distance", |a: f64, b: f64| (a - b).abs()))),
        cost: Some(Formula::Variable(Aggregate::Quantile(0.5))),
        lambda: Lambda::Fixed(0.01),
        ..Objective::default()
    };
    let row = |i: u32| {
        let x = f64::from(i);
        (Value::Float(x), Value::Float(if i.is_multiple_of(3) { 900.0 - x * x } else { 2.5 * x + 17.25 }))
    };
    let problem = problem(&[float!("add", |a, b| a + b), float!("mul", |a, b| a * b)], (0..30).map(row), &objective);
    let far = solve(&problem, 1)[0].call(&[Value::Float(1000.0)]).unwrap();
    assert!((far.to_f64(Type::Float).unwrap() - 2517.25).abs() < 1e-6, "{far:?}");
}

#[test]
fn refuses_bad_options() {
    let refusal = |name, value| {
        let setup = words(|x| x).setup(Options::default().with(name, value), 0, Limits::default());
        Genetic::new(&setup).err().unwrap().to_string()
    };
    assert_eq!(refusal("population", 0), "the option `population` must be at least 1");
    assert_eq!(refusal("populaton", 9), "unknown option `populaton`; did you mean `population`?");
}
