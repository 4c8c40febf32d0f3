//! A small host: `learn DATA SPEC SEED` prints the report as JSON.

use noisyn::{Engine, Learn, Search};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [data, spec, seed] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: learn DATA SPEC SEED".into());
    };
    let engine = Engine::new();
    let search = Search { seed: seed.parse()?, timeout: Some(std::time::Duration::MAX), ..Search::default() };
    let report = engine.learn_file(data, &Learn { spec: Some(engine.spec(spec)?), search, ..Learn::default() })?;
    print!("{}", report.to_json());
    Ok(())
}
