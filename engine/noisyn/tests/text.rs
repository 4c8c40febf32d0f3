//! Rules on text, and on the numbers and dates written in it, learnt from tables and from SyGuS tasks.

use serde_json::{Value, json};

use crate::helper::{Scratch, flagged, scrambled};

const USERS: &str = "address,user\nana@red.org,ana\nbartek@sky.net,bartek\ncy@oak.io,cy\ndorota@elm.com,dorotta\n\
                     eli@fir.de,eli\nfarouk@ash.fr,farouk\n";

fn learn(data: &str, options: &str) -> Value {
    Scratch::with(&[("data.csv", data)]).run(&format!("learn data.csv --json --timeout 300 {options}")).json()
}

fn learn_in(grammar: &str, data: &str) -> Value {
    let spec = format!("version: 1\ninputs: {{ x: text }}\noutput: text\n{grammar}");
    let scratch = Scratch::with(&[("data.csv", data), ("spec.yaml", &spec)]);
    scratch.run("learn data.csv --spec spec.yaml --json --timeout 300").json()
}

/// Learns from lines of cells with `|` between them, but for the last, whose output it must fill in.
#[track_caller]
fn fills(rows: &str) {
    let mut rows: Vec<Vec<_>> = rows.trim().lines().map(|line| line.trim().split('|').collect()).collect();
    let wanted = std::mem::take(rows.last_mut().unwrap().last_mut().unwrap());
    let header: Vec<_> = (0..rows[0].len()).map(|column| format!("column{column}")).collect();
    let lines: String = rows.iter().map(|cells| format!("\"{}\"\n", cells.join("\",\""))).collect();
    let report = learn(&format!("{}\n{lines}", header.join(",")), "--spec text");
    assert_eq!(
        (&report["filled"][0]["predicted"], flagged(&report)),
        (&json!(wanted), vec![]),
        "{}",
        report["program"]
    );
}

#[test]
fn a_typo_is_flagged_and_set_right() {
    let report = learn(USERS, "");
    assert_eq!(report["program"], r#"before(address, "@")"#);
    assert_eq!((flagged(&report), &report["outliers"][0]["predicted"]), (vec![4], &json!("dorota")));
}

#[test]
fn a_missing_operator_is_not_blamed_on_the_rows() {
    let shout = |line: &str| line.split_once(',').map(|(address, user)| format!("{address},{}\n", user.to_uppercase()));
    let data = format!("x,y\n{}", USERS.lines().skip(1).filter_map(shout).collect::<String>());
    let finite = "grammar:\n  S: [x, 'before(x, \"@\")', 'after(x, \"@\")']";
    let endless =
        "generator: { name: enumerate, effort: 30 }\ngrammar:\n  S: [x, 'before(S, \"@\")', S ++ S, constant]";
    for (grammar, ending) in [(finite, "language ran out"), (endless, "budget")] {
        let report = learn_in(grammar, &data);
        assert_eq!((&report["status"], flagged(&report)), (&json!("unexplained"), vec![]));
        assert!(report["summary"].as_str().unwrap().contains(ending), "{}", report["summary"]);
    }
}

#[test]
fn a_row_on_which_good_programs_differ_is_the_next_question() {
    let report = learn("name,last\nIda Byron,Byron\nTobias Reed,Reed\nSam Fox,\nAnn Lee Park,\n", "");
    let (clear, unclear) = (&report["filled"][0], &report["filled"][1]);
    assert_eq!((&clear["predicted"], &clear["alternatives"]), (&json!("Fox"), &json!([])));
    let answers: Vec<_> = unclear["alternatives"].as_array().unwrap().iter().chain([&unclear["predicted"]]).collect();
    assert!(answers.contains(&&json!("Park")) && answers.contains(&&json!("Lee Park")), "{unclear}");
    assert_eq!(report["next_question"], 4);
}

#[test]
fn a_grammar_of_concatenation_alone_repeats_its_input() {
    let report = learn_in("grammar:\n  S: [x, 'concat(S, S)']", "x,y\nko,kokokoko\nz,zzzz\n");
    assert_eq!(report["program"].as_str().unwrap().replace(['(', ')'], ""), "x ++ x ++ x ++ x");
}

#[test]
fn parts_are_cut_cased_and_joined() {
    fills(
        "Émile Zola|Paris (FR)|é.zola@fr.example
         Karel Čapek|Praha (CZ)|k.čapek@cz.example
         Selma Ottilia Lagerlöf|Falun (SE)|s.lagerlöf@se.example
         Italo Calvino|San Remo (IT)|i.calvino@it.example
         Örjan de Ström|Bø (NO)|ö.ström@no.example",
    );
}

#[test]
fn a_rule_maps_over_parts() {
    fills(
        "Ann Lee; Bo Chan; Cy Park|LCP
         Di Fox|F
         Ed van Moor; Flo Nash|MN
         Gus Orr; Hal Wu; Ida Ray; Jo Tan|OWRT
         Kim Zed; Lu Abe; Max de Vry|ZAV",
    );
}

#[test]
fn dates_and_money_mix_in_one_program() {
    fills(
        "23/04/2021|1234.5|Fri 23 Apr: $1,234.50
         07/11/2019|80|Thu 7 Nov: $80.00
         30/01/2022|19999.999|Sun 30 Jan: $20,000.00
         15/08/2020|7.25|Sat 15 Aug: $7.25
         02/03/2023|5400.1|Thu 2 Mar: $5,400.10",
    );
}

#[test]
fn times_and_numbers_fall_in_ranges() {
    fills("09:12|9:00-9:30\n14:47|14:30-15:00\n06:31|6:30-7:00\n20:05|20:00-20:30\n11:59|11:30-12:00");
    fills("37|25-49\n4|0-24\n99|75-99\n150|150-174\n61|50-74");
}

#[test]
fn two_dates_give_the_days_between_them() {
    fills(
        "2021-03-01|2021-03-15|14 days
         2020-02-27|2020-03-02|4 days
         2019-12-20|2020-04-01|103 days
         2022-07-04|2022-08-30|57 days
         2023-01-31|2024-01-31|365 days",
    );
}

#[test]
fn a_small_table_is_looked_up() {
    let row = |row: u64| {
        let site = scrambled(row) % 40;
        format!("s{site}-{}|{}\n", scrambled(row + 100) % 9000, name(site))
    };
    fills(&(0..400).map(row).collect::<String>());
}

fn name(seed: u64) -> String {
    const SYLLABLES: [&str; 8] = ["an", "bo", "ce", "du", "el", "fi", "go", "hu"];
    (0..2 + scrambled(seed) % 3).map(|at| SYLLABLES[(scrambled(seed) >> (8 + 3 * at) & 7) as usize]).collect()
}

#[test]
fn a_branch_is_told_from_wrong_rows_among_irrelevant_columns() {
    let row = |row: u64| {
        let (first, last, is_staff) = (name(row), name(row + 1000), !scrambled(row + 2000).is_multiple_of(3));
        let others: String =
            (1..=30).map(|column| format!("{} {},", name(row + 5000 * column), row * column % 97)).collect();
        let login = match row {
            10 => "nobody".into(),
            _ if is_staff => format!("{}.{last}", &first[..1]),
            _ => format!("guest-{}", first.to_uppercase()),
        };
        format!(
            "{others}{first} {last},{},{login}{}\n",
            if is_staff { "staff" } else { "visitor" },
            if row == 40 { "x" } else { "" }
        )
    };
    let header: String = (1..=30).map(|column| format!("note{column},")).collect();
    let report = learn(&format!("{header}name,role,login\n{}", (1..=60).map(row).collect::<String>()), "");
    assert_eq!(flagged(&report), [10, 40], "{}", report["program"]);
    assert!(!report["program"].as_str().unwrap().contains("note"), "{}", report["program"]);
}

#[test]
fn a_sygus_answer_is_made_of_positions_and_listed_constants() {
    let examples = [("Dune (1965); SF", "1965"), ("Emma (c. 1815); Novel", "c. 1815"), ("It (86); Horror", "86")];
    let constraint = |(input, output)| format!("(constraint (= (f \"{input}\") \"{output}\"))\n");
    let task = format!(
        r#"(synth-fun f ((x String)) String (
             (S String (x "(" ")" (str.++ S S) (str.substr S I I)))
             (I Int (0 1 (+ I I) (- I I) (str.len S) (str.indexof S S I)))))
           {}(check-synth)"#,
        examples.map(constraint).concat()
    );
    let answer = Scratch::with(&[("task.sl", &task)]).run("sygus task.sl --timeout 300").output();
    assert!(answer.contains(r#"(str.indexof x "(" 0)"#) || answer.contains(r#"(str.indexof x ")" 0)"#), "{answer}");
}
