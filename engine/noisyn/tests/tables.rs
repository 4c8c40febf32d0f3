//! `learn` with no spec, on tables as people save them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::helper::{Scratch, example, flagged, scrambled};

fn learn(data: impl AsRef<[u8]>, options: &str) -> Value {
    let scratch = Scratch::with(&[]);
    scratch.write("data", data);
    scratch.run(&format!("learn data --json --timeout 120 {options}")).json()
}

/// One field of each item of a list in a report.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

#[test]
fn a_table_of_text_gets_its_typos_found_and_its_blanks_filled() {
    let report = learn(example("customers"), "--target Email");
    assert_eq!(each(&report["outliers"], "place"), ["line 5", "line 14"]);
    assert!(each(&report["outliers"], "predicted")[0].starts_with("mkowalska@"));
    assert!(each(&report["filled"], "predicted")[0].starts_with("lferrari@"));
}

#[test]
fn a_formula_is_found_however_its_numbers_are_written() {
    let plain = example("orders");
    let german = plain.replace(',', ";").replace('.', ",");
    let titled = format!("Orders, March\r\n\r\n{}Total,,,,99999.00\r\n", plain.replace('\n', "\r\n"));
    let utf16: Vec<u8> =
        format!("\u{feff}{}", plain.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = learn(&plain, "");
    assert_eq!((flagged(&expected), &expected["spec"]), (vec![9, 24, 42], &json!("formula")));
    for (file, first_line, point) in [(german.as_bytes(), 10, ","), (titled.as_bytes(), 12, "."), (&utf16, 10, ".")] {
        let report = learn(file, "");
        assert_eq!((&report["program"], flagged(&report)), (&expected["program"], flagged(&expected)));
        assert_eq!(report["outliers"][0]["place"], format!("line {first_line}"));
        assert_eq!(
            each(&report["filled"], "predicted").join(" "),
            each(&expected["filled"], "predicted").join(" ").replace('.', point)
        );
    }
}

#[test]
fn plain_integers_may_be_bits_or_amounts() {
    let table = |rule: fn(u64) -> u64| {
        let row = |row| (scrambled(row) % 5000, u64::from(row == 6));
        format!(
            "x,y\n{}",
            (0..60).map(row).map(|(x, slip)| format!("{x},{}\n", rule(x) + 7 * slip)).collect::<String>()
        )
    };
    for (rule, spec) in [((|x| x & (x - 1)) as fn(u64) -> u64, "bitsyn"), (|x| (x * 119 + 50) / 100, "formula")] {
        let report = learn(table(rule), "");
        assert_eq!((flagged(&report), &report["spec"]), (vec![7], &json!(spec)), "{}", report["program"]);
    }
}

#[test]
fn json_lines_in_binary_keep_their_notation() {
    let row = |x: u8| format!("{{\"x\": \"0b{x:08b}\", \"y\": \"0b{:08b}\"}}\n", !x);
    let report = learn([3, 77, 130, 200, 41].map(row).concat() + "{\"x\": \"0b11110000\", \"y\": null}", "");
    assert_eq!((&report["program"], each(&report["filled"], "predicted")), (&json!("~x"), vec!["0b00001111"]));
}

#[test]
fn cells_that_are_no_numbers_spoil_only_their_rows() {
    let report = learn("x,y\n1,2\n20,21\n7,8o\n33,34\n#REF!,5\n90,n/a\n51,52\n64,65\n", "");
    assert_eq!((&report["program"], flagged(&report)), (&json!("x + 1"), vec![3]));
    assert_eq!(
        (each(&report["filled"], "predicted"), each(&report["unhandled"], "place")),
        (vec!["91"], vec!["line 6"])
    );
}

#[test]
fn pure_noise_blames_no_row() {
    let rows = (0..30).map(|row| format!("{:#06x},{:#06x}\n", scrambled(row) as u16, scrambled(row + 99) as u16));
    let scratch = Scratch::with(&[("data.csv", &format!("x,y\n{}", rows.collect::<String>()))]);
    let report = scratch.run("learn data.csv --json --timeout 0.5 -o program.json").json();
    assert_eq!((&report["status"], flagged(&report)), (&json!("unexplained"), vec![]));
    assert_eq!(scratch.run("apply program.json data.csv --correct").code, 2);
}

#[test]
fn mistakes_in_a_request_say_how_to_fix_them() {
    let scratch = Scratch::with(&[
        ("data.csv", "name,x,y\nAda,1,2\nBo,2,3\n"),
        ("blank.csv", "x,y\n1,\n"),
        ("header.csv", "x,y\n"),
        ("spaces.txt", "x y\n1 2\n"),
        ("byte.yaml", "version: 1\ninputs: { name: u8 }\noutput: u8\ngrammar:\n  S: [name]"),
        ("typo.yaml", "version: 1\ninputs: { x: u8 }\noutput: u8\ngrammar:\n  S: [x, popcnt(S)]"),
    ]);
    let commands = [
        "missing.csv",
        "blank.csv",
        "header.csv",
        "spaces.txt",
        "data.csv --target nmae",
        "data.csv --spec bitsin",
        "data.csv --spec byte.yaml",
        "data.csv --spec typo.yaml",
        "data.csv --spec bitsyn --generator enumerat",
        "data.csv --memory lots",
        "data.csv -o nowhere/program.json",
    ];
    assert_snapshot!(
        commands.map(|rest| format!("$ learn {rest}\n{}", scratch.run(&format!("learn {rest}")))).concat()
    );
}

#[test]
fn hostile_cells_stay_text_in_both_reports() {
    let rows = ["<script>alert(1)</script>", "a&b", "one", "two words", "three", "fourth", "the fifth"];
    let rows: String = rows.map(|cell| format!("{cell},{cell}\n")).concat();
    let data = format!("<i>in,<b>out\n{rows}</td><img src=x>\x1b[2J,</td><img src=y>\x1b[2J\n");
    let scratch = Scratch::with(&[("data.csv", &data)]);
    let text = scratch.run("learn data.csv --report page.html --timeout 120").output();
    assert!(text.contains("Wrong rows (1)") && !text.contains('\x1b'), "{text}");
    let page = scratch.read("page.html");
    assert!(page.contains("&lt;img src=<del>y</del>&gt;") && page.contains("src=<ins>x</ins>"), "{page}");
    assert!(["<script", "<img", "<i>", "<b>"].iter().all(|tag| !page.contains(tag)), "{page}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_best_program_so_far() {
    use std::io::Write;
    let spec = "version: 1\ninputs: bits\noutput: bits\ngrammar:\n  W: [input, 1, W + W, W * W, W ^ W]\nstop: time\nsampler: fixed";
    let scratch = Scratch::with(&[("spec.yaml", spec)]);
    let mut child =
        scratch.command(&["learn", "-", "--spec", "spec.yaml", "--timeout", "inf", "--json"]).spawn().unwrap();
    // This is more than a pipe holds, so the command is reading, and ready for the signal, once it is written.
    let rows: String = (0..50_000).map(|row| format!("{row},{}\n", scrambled(row))).collect();
    child.stdin.take().unwrap().write_all(format!("x,y\n{rows}").as_bytes()).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&report["stop"], &report["status"]), (&json!("cancelled"), &json!("unexplained")));
}

#[test]
fn decimal_bytes_that_wrap_round_are_learned_at_their_own_width() {
    let row = |n: u32| (n * 37 % 256, (n * n * 11 + 5) % 256);
    let line = |n| format!("{},{},{}\n", row(n).0, row(n).1, (row(n).0 * row(n).1 + u32::from(n == 9)) % 256);
    let report = learn(format!("a,b,c\n{}", (1..=60).map(line).collect::<String>()), "");
    assert_eq!(each(&report["outliers"], "place"), ["line 10"]);
}
