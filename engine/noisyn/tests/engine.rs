//! Engines, and plugins that misbehave.

use insta::assert_snapshot;
use noisyn::plugin::{Generated, Generator, Result, Round};
use noisyn::{Cells, Engine, Interrupt, Learn, Plugin, Spec, Stop, Table, Term, Type, Value};

use crate::helper::{Scratch, example};

/// Answers 7, whatever the grammar allows.
struct Seven;

impl Generator for Seven {
    fn generate(&mut self, _: Round) -> Result<Generated> {
        Ok(Generated { programs: vec![Term::literal(Value::Bits(7), Type::bits(8))], ..Generated::default() })
    }
}

fn doubling() -> (Table, Learn) {
    let table = Table::from_columns([("x", Cells::display(0..20)), ("y", Cells::display((0..40).step_by(2)))]).unwrap();
    let spec = Spec::parse("spec", "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, S + S] } }").unwrap();
    (table, Learn { spec: Some(spec), ..Learn::default() })
}

#[test]
fn a_plugin_belongs_to_one_engine_and_is_held_to_the_grammar() {
    let (mut with, without, (table, options)) = (Engine::new(), Engine::new(), doubling());
    with.add_plugin(Plugin::new("odd").generator("seven", "Always 7", |_| Ok(Seven)));
    let options = Learn { generator: Some("seven".into()), ..options };
    assert_snapshot!(with.learn(&table, &options).unwrap_err(), @"the program `7` is outside the grammar");
    assert!(without.learn(&table, &options).unwrap_err().to_string().starts_with("unknown generator `seven`"));
}

#[test]
fn a_host_hears_of_progress_and_can_cancel() {
    let (table, mut options) = doubling();
    let (cancel, (sender, heard)) = (options.search.cancel.clone(), std::sync::mpsc::channel());
    options.search = options.search.on_progress(move |news| sender.send(news.to_string()).unwrap());
    assert!(Engine::new().learn(&table, &options).unwrap().is_clean());
    assert!(heard.try_iter().any(|news| news.ends_with("x + x")));
    cancel.cancel();
    assert_eq!(Engine::new().learn(&table, &options).unwrap().stop, Stop::Interrupted(Interrupt::Cancelled));
}

#[test]
fn a_file_that_is_no_plugin_is_named() {
    let scratch = Scratch::with(&[("data.csv", &example("increment"))]);
    for (plugin, message) in [("gone.so", "cannot open the plugin gone.so"), ("data.csv", "is no shared library")] {
        let run = scratch.run(&format!("learn data.csv --plugin {plugin}"));
        assert!(run.code == 2 && run.stderr.contains(message), "{run}");
    }
}
