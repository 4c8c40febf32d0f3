//! The Rust side of `hosts.py`, which says what `hosts FEATURE SIZE SECONDS` does.

use std::path::Path;
use std::time::Instant;

use noisyn::completion::{Completer, Language, Model, Train};
use noisyn::{Apply, Ask, Cells, Engine, Export, Learn, Output, Question, Reply, Result, Table, Target, Value};

fn time(seconds: f64, work: impl Fn() -> Result<String>) -> Result<()> {
    let (mut result, start, mut times) = (String::new(), Instant::now(), Vec::new());
    while times.is_empty() || start.elapsed().as_secs_f64() < seconds {
        let before = Instant::now();
        result = work()?;
        times.push(before.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    println!("{} {result}", times[times.len() / 2]);
    Ok(())
}

fn oracle(question: &Question) -> Result<Reply> {
    let (field, cell) = &question.inputs[0];
    let x = field.parse(cell).and_then(|value| value.as_word()).expect("the input is a word");
    Ok(question.output.format(&Value::Bits(x & x.wrapping_sub(1))).map_or(Reply::Skip, Reply::Answer))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [feature, size, seconds] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: hosts FEATURE SIZE SECONDS".into());
    };
    let (engine, size, seconds) = (Engine::new(), size.parse()?, seconds.parse()?);
    let bytes = std::fs::read("numbers").unwrap_or_default();
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&number| i64::from_ne_bytes(number)).collect();
    let (x, y) = numbers.split_at(numbers.len() / 2);
    let (program, rule) =
        (engine.load("program.json")?, |report: noisyn::Report| report.program.expect("one fits").to_string());
    match feature.as_str() {
        "learn" => time(seconds, || {
            let table = Table::from_columns([("x", Cells::display(x)), ("y", Cells::display(y))])?;
            engine.learn(&table, &Learn::default()).map(rule)
        }),
        "ask" => time(seconds, || engine.ask(&Ask { confirmations: size, ..Ask::default() }, &mut oracle).map(rule)),
        "predict" => time(seconds, || {
            Ok(program.predict(&Table::from_columns([("x", Cells::display(x))])?)?.cells.get(0).into())
        }),
        "apply" => time(seconds, || {
            Ok(program.apply("data.csv", Output::File(Path::new("out.csv")), &Apply::default())?.broken.to_string())
        }),
        "save" => time(seconds, || {
            program.save("copy.json")?;
            Ok(engine.load("copy.json")?.to_string())
        }),
        "export" => time(seconds, || engine.export(&program, &Export::to(Target::C))),
        "train" => time(seconds, || {
            engine.train("corpus", &Language::bundled("javascript")?, &Train::default())?.save("js.model")?;
            Ok(std::fs::metadata("js.model")?.len().to_string())
        }),
        _ => {
            let (model, before) = (Model::open("js.model")?, std::fs::read_to_string("before.js")?);
            time(seconds, || Ok(Completer::new(&model).complete("", &before, "")?.candidates.swap_remove(0).text))
        }
    }?;
    Ok(())
}
