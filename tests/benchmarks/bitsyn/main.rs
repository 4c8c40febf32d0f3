//! Reproduces Table 1 and Figure 3 of the paper. docs/benchmarks/bitsyn.md has the method and the figures.
//!
//!     cargo run --release -p noisyn --example bitsyn -- --figure docs/benchmarks/figure3.svg

mod figure;
mod locations;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use noisyn::plugin::Control;
use noisyn::{Ask, Engine, Learn, Plugin, Question, Reply, Result, Search, Spec, Term, Type, Value};
use noisyn_z3::{Answer, Budget, satisfy};
use rand::prelude::*;

const WORD: Type = Type::bits(32);

/// As `ask` takes from an oracle command.
const CONFIRMATIONS: usize = 200;

/// P1 to P9, from Hacker's Delight by way of Jha et al.
const PROGRAMS: [&str; 9] = [
    "x & (x - 1)",
    "x & (x + 1)",
    "x & -x",
    "x ^ (x - 1)",
    "x | (x - 1)",
    "x | (x + 1)",
    "~x & (x + 1)",
    "~x & (x - 1)",
    "(x ^ ashr(x, 31)) - ashr(x, 31)",
];

#[derive(Parser)]
struct Options {
    /// The generators of Table 1. `locations` is the paper's own encoding.
    #[arg(long, value_delimiter = ',', num_args = 0.., default_value = "enumerate,z3")]
    generators: Vec<String>,
    /// The programs, from 1
    #[arg(long, value_delimiter = ',', default_value = "1,2,3,4,5,6,7,8,9", value_parser = clap::value_parser!(u8).range(1..=9))]
    programs: Vec<u8>,
    /// The numbers of wrong answers
    #[arg(long, value_delimiter = ',', default_value = "0,1,2,3,4,5,6,7,8,9")]
    errors: Vec<usize>,
    /// Seconds for a cell. One that is not solved counts as this.
    #[arg(long, default_value_t = 300.0)]
    limit: f64,
    /// A spec in place of the paper's components and cost
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Where to draw Figure 3
    #[arg(long)]
    figure: Option<PathBuf>,
    /// The generator of Figure 3, as a spec writes it
    #[arg(long, default_value = "{ name: enumerate, effort: 10 }")]
    figure_generator: String,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// The components of section 4: addition, bitwise operators, equality and less-than; and for P9 the shifts.
fn paper_spec(program: usize, rest: &str) -> Result<Spec> {
    let shifts = if program == 8 { ", W << W, W >> W, 'ashr(W, W)'" } else { "" };
    let source = format!(
        "version: 1
inputs: {{ x: u32 }}
output: u32
operators: ['equal(a, b) = ite(a == b, 1, 0)', 'less(a, b) = ite(a < b, 1, 0)']
grammar:
  W: [x, constant, W + W, W & W, W | W, W ^ W, ~W, 'equal(W, W)', 'less(W, W)'{shifts}]
regularizer: instructions
{rest}"
    );
    Ok(Spec::parse("paper", &source)?)
}

fn parse(engine: &Engine, text: &str) -> Result<Term> {
    Ok(noisyn_spec::expression(text, &[("x".into(), WORD)], Some(WORD), engine.registry())?)
}

/// The true output with one bit flipped, or another word altogether.
fn spoilt(truth: u64, random: &mut StdRng) -> u64 {
    truth ^ if random.random() { 1 << random.random_range(0..32) } else { random.random_range(1..1 << 32) }
}

struct Cell {
    /// Those from which the final program was generated. Later ones only confirmed it.
    examples: usize,
    seconds: f64,
    is_right: bool,
}

/// One run of `ask`, with a user whose first answers are wrong. Z3 then compares the result with the true program.
fn cell(engine: &Engine, options: &Options, generator: &str, program: usize, errors: usize) -> Result<Cell> {
    let truth = parse(engine, PROGRAMS[program])?;
    // An instruction costs more than all the errors allowed, so the shortest program within the bound is the best.
    let spec = options.spec.as_ref().map_or_else(|| paper_spec(program, "lambda: 10"), |spec| engine.spec(spec))?;
    let seed = options.seed * 100 + (10 * program + errors) as u64;
    let (mut random, limit, start) =
        (StdRng::seed_from_u64(seed), Duration::from_secs_f64(options.limit), Instant::now());
    let search = Search { seed, timeout: Some(limit), ..Search::default() };
    let (cancel, (done, running)) = (search.cancel.clone(), std::sync::mpsc::channel::<()>());
    std::thread::spawn(move || running.recv_timeout(limit).map_err(|_| cancel.cancel()));
    let learn = Learn {
        spec: Some(spec),
        generator: Some(generator.into()),
        max_errors: Some(errors),
        search,
        ..Learn::default()
    };
    let mut examples = 0;
    let mut user = |question: &Question| {
        examples += 1;
        let inputs: Vec<Value> = question.inputs.iter().filter_map(|(field, cell)| field.parse(cell)).collect();
        let output = truth.call(&inputs)?.as_word().unwrap_or(0);
        Ok(Reply::Answer((if examples <= errors { spoilt(output, &mut random) } else { output }).to_string()))
    };
    let report = engine.ask(&Ask { learn, confirmations: CONFIRMATIONS, ..Ask::default() }, &mut user)?;
    let seconds = start.elapsed().as_secs_f64();
    drop(done);

    let (differs, budget) =
        (engine.registry().resolve("!=", &[], &[WORD; 2])?, Budget { steps: None, memory: 1 << 30 });
    let difference =
        report.program.as_ref().zip(differs).map(|(found, differs)| Term::apply(&differs, [found.term(), &truth]));
    let proof = difference.map(|difference| satisfy(&difference, &[WORD], budget, &Control::default())).transpose()?;
    let is_right = proof == Some(Answer::Unsat) && seconds < options.limit;
    if !is_right {
        let found = report.program.map_or("nothing".into(), |found| found.to_string());
        eprintln!("P{}, K = {errors}: {found} after {seconds:.2} s and {examples} answers", program + 1);
    }
    Ok(Cell {
        examples: report.samples.last().copied().unwrap_or(0),
        seconds: if is_right { seconds } else { options.limit },
        is_right,
    })
}

/// Prints Table 1 for one generator, as Markdown, and returns the seconds of each cell.
fn table(engine: &Engine, options: &Options, generator: &str) -> Result<Vec<f64>> {
    let heads: String = options.errors.iter().map(|errors| format!(" K = {errors} |")).collect();
    println!("\n{generator}: examples / milliseconds\n\n| |{heads}\n|---|{}", "---|".repeat(options.errors.len()));
    let (mut times, mut right) = (Vec::new(), 0);
    for &program in &options.programs {
        let mut line = format!("| P{program} |");
        for &errors in &options.errors {
            let Cell { examples, seconds, is_right } =
                cell(engine, options, generator, usize::from(program) - 1, errors)?;
            line += &if is_right { format!(" {examples} / {:.0} |", 1e3 * seconds) } else { " miss |".into() };
            times.push(seconds);
            right += usize::from(is_right);
        }
        println!("{line}");
    }
    let mut sorted = times.clone();
    sorted.sort_by(f64::total_cmp);
    let (median, most, mean) =
        (1e3 * sorted[sorted.len() / 2], 1e3 * sorted[sorted.len() - 1], 1e3 * geometric_mean(&times));
    println!(
        "\n{right} of {} right; median {median:.1} ms, geometric mean {mean:.1} ms, slowest {most:.0} ms",
        times.len()
    );
    Ok(times)
}

fn geometric_mean(numbers: &[f64]) -> f64 {
    (numbers.iter().map(|number| number.ln()).sum::<f64>() / numbers.len() as f64).exp()
}

fn main() -> Result<()> {
    let (options, mut engine) = (Options::parse(), Engine::new());
    engine.add_plugin(
        Plugin::new("paper").generator("locations", "The paper's encoding", |setup| Ok(locations::Locations(setup))),
    );
    noisyn_z3::open()?;
    let mut first = None;
    for generator in &options.generators {
        let mean = geometric_mean(&table(&engine, &options, generator)?);
        match first {
            None => first = Some(mean),
            Some(first) => println!("{:.1} times as long as {}", mean / first, options.generators[0]),
        }
    }
    options.figure.iter().try_for_each(|path| noisyn::write_file(path, figure::draw(&engine, &options)?))
}
