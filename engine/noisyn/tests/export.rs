//! The `export` command. The crate `noisyn-export` runs the code of every target against the evaluator.

use std::process::Command;

use noisyn::{Engine, Field, Program, Type};

use crate::helper::{Scratch, scrambled};

fn saved() -> Scratch {
    let (scratch, ty) = (Scratch::with(&[]), Type::bits(8));
    let term = noisyn_spec::expression("x & (x - 1)", &[("x".into(), ty)], Some(ty), Engine::new().registry());
    let program = Program::new(term.unwrap(), vec![Field::new("x", ty)], Field::new("y", ty)).unwrap();
    program.save(scratch.path("rule.json")).unwrap();
    scratch
}

fn python(scratch: &Scratch, script: &str) -> String {
    let run = Command::new("python3").args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap().trim().to_owned()
}

#[test]
fn an_exported_file_runs() {
    let scratch = saved();
    assert_eq!(scratch.run("export rule.json --to python --name clear -o rule.py").output(), "");
    assert_eq!(python(&scratch, "import rule; print(rule.clear(0x58))"), "80");
}

#[test]
fn exported_code_takes_no_branch_on_a_missing_input_or_a_new_category() {
    let line = |row: u64| {
        let (tier, qty) = (scrambled(row) as usize % 3, 1 + scrambled(row + 99) % 30);
        let (name, rate) = [("gold", "low"), ("silver", "mid"), ("basic", "high")][tier];
        format!("{name},{qty},{}\n", if tier == 0 && qty >= 20 { "none" } else { rate })
    };
    let scratch = Scratch::with(&[("data.csv", &format!("tier,Größe,fee\n{}", String::from_iter((0..200).map(line))))]);
    scratch.run("learn data.csv --timeout 120 -o rule.json").output();
    scratch.run("export rule.json --to python -o rule.py").output();
    let rows = "('gold', 25), (' Gold', 5), ('silver', 25), ('platinum', 5), ('gold', None)";
    let script = format!("import rule; print(*[rule.predict(tier=a, grosse=b) for a, b in [{rows}]])");
    assert_eq!(python(&scratch, &script), "none low mid None None");

    scratch.run("export rule.json --to sql -o rule.sql").output();
    let table = format!("CREATE TABLE data AS FROM (VALUES {}) AS _(tier, Größe)", rows.replace("None", "NULL"));
    let script = format!(
        "import duckdb; duckdb.execute({table:?}); \
         print(*[row[-1] for row in duckdb.execute(open('rule.sql', encoding='utf-8').read()).fetchall()])"
    );
    assert_eq!(python(&scratch, &script), "none low mid None None");
}

#[test]
fn sql_reads_the_table_that_is_named() {
    assert!(saved().run("export rule.json --to SQL --table orders").output().contains("FROM \"orders\""));
}

#[test]
fn the_program_is_not_overwritten() {
    let scratch = saved();
    let before = scratch.read("rule.json");
    assert_eq!(scratch.run("export rule.json --to c -o rule.json").code, 2);
    assert_eq!(scratch.read("rule.json"), before);
}
