//! Figure 3: how often the one wrong example is found, by the number of examples and λ (section 4.3).

use noisyn::plugin::{Examples, Problem};
use noisyn::{Engine, Method, Result, Search, Value};
use rand::prelude::*;

use crate::{Options, PROGRAMS, WORD, paper_spec, parse, spoilt};

const SIZES: [usize; 8] = [3, 4, 6, 8, 10, 12, 16, 20];
const LAMBDAS: [f64; 8] = [0.001, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3];

/// Each outcome's words and colour. They differ in lightness too, for print.
const OUTCOMES: [(&str, &str); 3] = [
    ("flags just the wrong example", "#e8e8e4"),
    ("fits the wrong example", "#e69f00"),
    ("misses right examples", "#0b5394"),
];
const CELL: (usize, usize) = (68, 34);
const MARGIN: (usize, usize) = (76, 44);

/// Which of [`OUTCOMES`] one run has. The first example is the wrong one.
fn outcome(engine: &Engine, options: &Options, program: usize, size: usize, lambda: f64) -> Result<usize> {
    let spec = paper_spec(program, &format!("lambda: {lambda}\ngenerator: {}", options.figure_generator))?;
    let (synthesizer, truth) = (spec.check_alone(engine.registry())?, parse(engine, PROGRAMS[program])?);
    let (mut random, mut examples) =
        (StdRng::seed_from_u64(options.seed * 100 + program as u64), Examples::new([WORD], WORD));
    for row in 0..size {
        // A run of equal low bits gives the programs something to do.
        let word = random.random::<u64>() << random.random_range(0..8);
        let input = [Value::word(if random.random() { word } else { !word }, WORD)];
        let output = truth.call(&input)?.as_word().unwrap_or(0);
        let output = if row == 0 { spoilt(output, &mut random) } else { output };
        examples.push(&synthesizer.grammar.inputs, &input, &Value::Bits(output))?;
    }
    let (method, search) = (Method::of(&synthesizer), Search { seed: options.seed, ..Search::default() });
    let problem = Problem::new(synthesizer.grammar, examples, &synthesizer.objective)?;
    let found = engine.solve(&problem, &method, &search, &search.start())?;
    Ok(match found.best().map(|best| problem.outliers(&best.program)).transpose()?.as_deref() {
        Some([0]) => 0,
        Some([]) => 1,
        _ => 2,
    })
}

/// The figure as SVG. Each cell is a bar, split among the outcomes of the programs, with the number that were right.
pub fn draw(engine: &Engine, options: &Options) -> Result<String> {
    let (right, bottom) = (MARGIN.0 + SIZES.len() * CELL.0, MARGIN.1 + LAMBDAS.len() * CELL.1);
    let (width, height) = (right + 16, bottom + 52);
    let text = |x: usize, y: usize, anchor: &str, words: &dyn std::fmt::Display| {
        format!("<text x='{x}' y='{y}' text-anchor='{anchor}'>{words}</text>\n")
    };
    let bar = |x: f64, y: usize, width: f64, height: usize, colour: &str| {
        format!("<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{colour}'/>\n")
    };
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='12'>\n\
         <title>Detection of one wrong example, by the number of examples and lambda</title>\n"
    );
    svg += &bar(0.0, 0, width as f64, height, "white");
    for ((words, colour), x) in OUTCOMES.iter().zip([0, 205, 380].map(|x| MARGIN.0 + x)) {
        svg += &(bar(x as f64, 14, 12.0, 12, colour) + &text(x + 17, 24, "start", words));
    }
    for (row, lambda) in LAMBDAS.into_iter().rev().enumerate() {
        let y = MARGIN.1 + row * CELL.1;
        svg += &text(MARGIN.0 - 8, y + 20, "end", &lambda);
        let mut line = format!("lambda {lambda:<5}");
        for (column, size) in SIZES.into_iter().enumerate() {
            let mut counts = [0_u32; 3];
            for &program in &options.programs {
                counts[outcome(engine, options, usize::from(program) - 1, size, lambda)?] += 1;
            }
            let (left, unit) = (MARGIN.0 + column * CELL.0, (CELL.0 - 4) as f64 / options.programs.len() as f64);
            let mut x = left as f64;
            for (count, (_, colour)) in counts.into_iter().zip(OUTCOMES).filter(|(count, _)| *count > 0) {
                svg += &bar(x, y, unit * f64::from(count), CELL.1 - 4, colour);
                x += unit * f64::from(count);
            }
            svg += &if counts[0] > 1 { text(left + 3, y + 20, "start", &counts[0]) } else { String::new() };
            line += &format!("  {}/{}/{}", counts[0], counts[1], counts[2]);
        }
        println!("{line}");
    }
    for (column, size) in SIZES.iter().enumerate() {
        svg += &text(MARGIN.0 + column * CELL.0 + CELL.0 / 2 - 2, bottom + 14, "middle", size);
    }
    svg += &text(MARGIN.0.midpoint(right), bottom + 38, "middle", &"examples, of which one is wrong");
    Ok(svg + &text(18, MARGIN.1.midpoint(bottom), "middle", &"λ") + "</svg>\n")
}
