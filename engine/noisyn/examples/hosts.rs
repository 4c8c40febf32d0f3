//! The Rust side of `tests/benchmarks/hosts.py`: `hosts FILE REPEATS` prints the median seconds to learn and to predict.

use std::time::Instant;

use noisyn::{Cells, Engine, Learn, Result, Table};

fn median<T>(repeats: usize, work: impl Fn() -> Result<T>) -> Result<f64> {
    let time = |_| {
        let start = Instant::now();
        work().map(drop).map(|()| start.elapsed().as_secs_f64())
    };
    let mut times: Vec<_> = (0..repeats).map(time).collect::<Result<_>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[repeats / 2])
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let repeats = arguments[2].parse().expect("REPEATS is a number");
    let numbers: Vec<_> = std::fs::read(&arguments[1])?.as_chunks().0.iter().map(|&n| i64::from_ne_bytes(n)).collect();
    let (engine, (x, y)) = (Engine::new(), numbers.split_at(numbers.len() / 2));
    let learn = || {
        let table = Table::from_columns([("x", Cells::display(x)), ("y", Cells::display(y))])?;
        engine.learn(&table, &Learn::default())
    };
    let program = learn()?.program.expect("a program is found");
    let predict = || program.predict(&Table::from_columns([("x", Cells::display(x))])?);
    println!("{} {} {program}", median(repeats, learn)?, median(repeats, predict)?);
    Ok(())
}
