//! `learn` with no spec, on a table whose rule mixes numbers, dates and categories.

use serde_json::{Value, json};

use crate::helper::{Scratch, flagged, scrambled};

struct Order {
    tier: &'static str,
    cents: u64,
    qty: u64,
    /// Days of January 2024.
    ordered: u64,
    shipped: u64,
}

type Rule = fn(&Order) -> String;

fn order(row: u64) -> Order {
    let [tier, cents, qty, ordered, wait] = [0, 1, 2, 3, 4].map(|column| scrambled(5 * row + column));
    let (tier, ordered) = (["gold", "silver", "basic"][tier as usize % 3], 1 + ordered % 12);
    Order { tier, cents: 100 + cents % 9900, qty: 1 + qty % 30, ordered, shipped: ordered + wait % 19 }
}

fn money(cents: u64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

/// A table of 120 orders. Rows 7 and 40 have another row's result, and `more` follows.
fn table(rule: Rule, more: &str) -> String {
    let line = |row| {
        let it @ Order { tier, cents, qty, ordered, shipped } = order(row);
        let mut results = (row..).map(|row| rule(&order(row)));
        let result = results.find(|result| ![7, 40].contains(&row) || *result != rule(&it)).unwrap();
        format!("{tier},{},{qty},2024-01-{ordered:02},2024-01-{shipped:02},{result}\n", money(cents))
    };
    format!("tier,price,qty,ordered,shipped,result\n{}{more}", (1..=120).map(line).collect::<String>())
}

fn learn(table: &str) -> Value {
    Scratch::with(&[("data.csv", table)]).run("learn data.csv --json --timeout 120").json()
}

#[test]
fn rules_over_columns_of_several_types_are_found() {
    let rules: [(Rule, &str); 7] = [
        (|it| money(it.cents * it.qty + if it.tier == "gold" { 0 } else { 495 }), r#"tier == "gold""#),
        (|it| money(it.cents * (it.shipped - it.ordered)), "days(ordered, shipped)"),
        (|it| it.qty.div_ceil(6).to_string(), "ceil_to(qty / 6, 1)"),
        (|it| (if it.qty < 20 { "single" } else { "bulk" }).into(), "ite(qty < 20"),
        (|it| (if it.tier == "gold" && it.shipped - it.ordered > 9 { "yes" } else { "no" }).into(), "days("),
        (|it| format!("2024-02-{:02}", it.ordered + if it.tier == "basic" { 0 } else { 14 }), "add_days(ordered, 45)"),
        (|it| format!("{:02}.01.2024", it.shipped), "shipped"),
    ];
    for (rule, part) in rules {
        let report = learn(&table(rule, ""));
        assert!(report["program"].as_str().unwrap().contains(part), "{}", report["program"]);
        assert_eq!((flagged(&report), report["size"] == 1), (vec![7, 40], false), "{}", report["program"]);
    }
}

#[test]
fn a_row_in_the_gap_around_a_threshold_is_ambiguous_and_one_with_no_number_is_reported() {
    let rows: String = (0..40).map(|n| format!("{},{}\n", 10 * n, if n < 13 { "small" } else { "large" })).collect();
    let report = learn(&format!("size,class\n{rows}5,\n124,\nunknown,\n"));
    let alternatives = |at: usize| report["filled"][at]["alternatives"].as_array().unwrap().len();
    assert_eq!((alternatives(0), alternatives(1), &report["next_question"]), (0, 1, &json!(42)), "{report}");
    assert_eq!(report["unhandled"][0]["row"], 43);
}

#[test]
fn a_program_and_its_rounding_are_one_answer() {
    let report = learn(&table(|it| money((it.cents * 119 + 50) / 100), "gold,31.66,1,2024-01-01,2024-01-02,\n"));
    assert_eq!((&report["filled"][0]["predicted"], &report["next_question"]), (&json!("37.68"), &Value::Null));
}

#[test]
fn one_cell_with_a_leading_zero_pads_no_other() {
    let rows: String = (0..30).map(|n| format!("{},{}\n", 70 + 13 * n, 140 + 26 * n)).collect();
    let report = learn(&format!("x,y\n{rows}31,62\n500,012\n20,\n"));
    assert_eq!(report["filled"][0]["predicted"], "40");
}

#[test]
fn an_unexplained_last_column_is_named_as_the_target() {
    let scratch = Scratch::with(&[("data.csv", "a,b,notes\n1,2,\n2,3,call back\n3,4,\n")]);
    let report = scratch.run("learn data.csv --timeout 120").output();
    assert!(report.contains("The target is the last column, `notes`"), "{report}");
}

#[test]
fn one_cell_that_looks_like_an_exponent_changes_no_notation() {
    let rows: String = (1..30).map(|n| format!("{},{}\n", money(137 * n), money(274 * n))).collect();
    assert_eq!(learn(&format!("x,y\n{rows}9.99,19e98\n1.50,\n"))["filled"][0]["predicted"], "3.00");
}

#[test]
fn nothing_explains_another_row_s_cell() {
    let rules: [Rule; 3] = [|it| money(it.cents), |it| it.tier.into(), |it| format!("2024-01-{:02}", it.shipped)];
    for rule in rules {
        let line = |row| {
            format!(
                "{},{},2024-01-{:02},{}\n",
                order(row).tier,
                order(row).qty,
                order(row).ordered,
                rule(&order(row + 99))
            )
        };
        let scratch = Scratch::with(&[(
            "data.csv",
            &format!("tier,qty,ordered,result\n{}", (0..30).map(line).collect::<String>()),
        )]);
        let report = scratch.run("learn data.csv --json --timeout 0.5").json();
        assert_eq!((&report["status"], flagged(&report)), (&json!("unexplained"), vec![]), "{}", report["program"]);
    }
}

#[test]
fn a_category_that_no_example_has_takes_no_branch() {
    let rate = |it: &Order| {
        money(it.cents * [("gold", 2), ("silver", 3)].iter().find(|rate| rate.0 == it.tier).map_or(5, |rate| rate.1))
    };
    let report = learn(&table(rate, "Gold ,1.00,1,2024-01-01,2024-01-02,\nplatinum,1.00,1,2024-01-01,2024-01-02,\n"));
    assert_eq!((&report["filled"][0]["predicted"], &report["unhandled"][0]["row"]), (&json!("2.00"), &json!(122)));
}

#[test]
fn single_precision_is_no_mistake() {
    let line = |row: u64| (scrambled(row) % 9000) as f32 / 10.0;
    let report =
        learn(&format!("a,y\n{}", (0..100).map(line).map(|a| format!("{a},{}\n", a * 3.0)).collect::<String>()));
    assert_eq!((&report["program"], flagged(&report)), (&json!("3 * a"), vec![]));
}

#[test]
fn a_threshold_on_signed_numbers_holds_below_zero() {
    let rows: String = (0..100).map(|a| format!("{a},{}\n", a > 50)).collect();
    assert_eq!(learn(&format!("a,y\n{rows}-5,\n"))["filled"][0]["predicted"], "false");
}

#[test]
fn accents_are_no_typos() {
    let rows =
        "José Khan,jose.khan\nAda Núñez,ada.nunez\nBo Li,bo.li\nEva Novák,eva.novak\nTom Reed,tom.reed\nZoë Łukasz,\n";
    assert_eq!(learn(&format!("name,login\n{rows}"))["filled"][0]["predicted"], "zoe.lukasz");
}

#[test]
fn a_few_numbers_with_a_slip_are_not_fitted_as_text() {
    let report = learn("x,y\n2.5,3.5\n5.25,6.25\n10,11\n15.5,16.5\n-2,-2\n");
    assert_eq!((&report["program"], flagged(&report)), (&json!("1 + x"), vec![5]));
}

#[test]
fn a_flag_chooses_the_branch_in_a_small_table() {
    for seed in 0..6 {
        let line = |row: u64| {
            let (is_member, cents) =
                (scrambled(99 * seed + row).is_multiple_of(2), 100 + scrambled(7777 * seed + row + 50) % 9900);
            format!("{is_member},{},{}\n", money(cents), money(cents + if is_member { 0 } else { 500 }))
        };
        let report = learn(&format!("member,amount,fee\n{}", String::from_iter((0..18).map(line))));
        assert_eq!(report["program"], "ite(member, amount, amount + 5)");
    }
}

#[test]
fn blanks_count_as_zero_only_where_that_explains_their_rows() {
    let table = |blank_means: u64| {
        let line = |row| {
            let (cents, off) = (1000 + scrambled(row) % 9000, scrambled(row + 99) % 900);
            let (cell, off) = if row % 6 == 0 { (String::new(), blank_means * off) } else { (money(off), off) };
            format!("{},{cell},{}\n", money(cents), money(cents - off))
        };
        format!("price,discount,total\n{}5.00,,\n5.00,oops,\n", String::from_iter((0..36).map(line)))
    };
    let (zero, missing) = (learn(&table(0)), learn(&table(1)));
    assert_eq!((&zero["filled"][0]["predicted"], &zero["unhandled"][0]["row"]), (&json!("5.00"), &json!(38)));
    assert_eq!((&missing["program"], &missing["filled"], flagged(&missing)), (&zero["program"], &json!([]), vec![]));
}

#[test]
fn the_commoner_side_of_a_coin_explains_nothing() {
    let rows: String = (0..16).map(|row| format!("7,{}\n", if row < 10 { "yes" } else { "no" })).collect();
    let scratch = Scratch::with(&[("data.csv", &format!("a,y\n{rows}"))]);
    assert_eq!(scratch.run("learn data.csv --json --spec decision").json()["status"], "unexplained");
}

#[test]
fn a_subtotal_is_no_wrong_row() {
    let line = |row| format!("item,{row}.25,{}.50\n", 2 * row);
    let (above, below) = (String::from_iter((1..9).map(line)), String::from_iter((9..20).map(line)));
    assert_eq!(flagged(&learn(&format!("name,a,y\n{above}Subtotal:,38.00,99.00\n{below}"))), [0; 0]);
}

#[test]
fn halving_keeps_the_sign() {
    let rows: String = (0..20).map(|row| scrambled(row) % 500).map(|x| format!("{x},{}\n", x / 2)).collect();
    assert_eq!(learn(&format!("x,y\n{rows}-10,\n"))["filled"][0]["predicted"], "-5");
}

#[test]
fn a_point_that_may_mark_thousands_is_reported() {
    let rows: String = (1..16).map(|row| format!("{row}.125;{}.625\n", row + 1)).collect();
    assert!(learn(&format!("a;y\n{rows}"))["notes"][0].as_str().unwrap().contains("1.125 is read as a fraction"));
}

#[test]
fn a_saved_program_keeps_the_language_of_its_months() {
    let line = |day: u64| format!("{day}. März 2024,{}. April 2024\n", if day == 9 { 20 } else { day - 1 });
    let data = format!("ordered,due\n{}", (2..=28).map(line).collect::<String>());
    let scratch = Scratch::with(&[("data.csv", &data), ("new.csv", "ordered\n15. November 2024\n")]);
    assert_eq!(flagged(&scratch.run("learn data.csv --json --timeout 120 -o due.json").json()), [8]);
    assert_eq!(
        scratch.run("apply due.json new.csv").output(),
        "ordered,predicted\n15. November 2024,15. Dezember 2024\n"
    );
}

#[test]
fn hours_between_times_count_their_offsets() {
    let line = |row: u64| {
        let (start, hours, offset) = (scrambled(row) % 9, scrambled(row + 99) % 12, 1 + row % 2);
        format!(
            "2024-03-{row:02}T{start:02}:00:00Z,2024-03-{row:02}T{:02}:00:00+0{offset}:00,{hours}\n",
            start + hours + offset
        )
    };
    let report = learn(&format!("a,b,hours\n{}", (1..=30).map(line).collect::<String>()));
    assert!(report["status"] != "unexplained" && flagged(&report).is_empty(), "{report}");
}

#[test]
fn a_weekday_is_found_in_a_date_of_any_language() {
    let line = |day: u64| format!("{day}. Mai 2023,{}\n", (day - 1) % 7 + 1);
    assert_eq!(learn(&format!("d,y\n{}", (1..=31).map(line).collect::<String>()))["program"], "from_int(weekday(d))");
}

#[test]
fn a_branch_for_a_short_run_of_rows_is_pointed_out() {
    let line = |id: u64| {
        let (a, b) = (scrambled(id) % 90, scrambled(id + 99) % 90);
        format!("{id},{a},{b},{}\n", if id > 36 { 999 } else { a + b })
    };
    let notes = &learn(&format!("id,a,b,y\n{}", (1..=40).map(line).collect::<String>()))["notes"];
    assert_eq!(notes[0], "The branch for 999 serves only line 38 to line 41. A stuck value would look the same.");
}
