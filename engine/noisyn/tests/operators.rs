//! What the text, number and date operators give, above all at their corners.

use noisyn_plugin::Registry;

use crate::helper::Scratch;

/// Checks lines of the form `expression => value`.
fn check(cases: &str) {
    let mut registry = Registry::default();
    for plugin in [noisyn_bitsyn::plugin(), noisyn_text::plugin(), noisyn_numbers::plugin()] {
        registry.add(plugin);
    }
    for (expression, wanted) in cases.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let term = noisyn_spec::expression(expression, &[], None, &registry).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(term.call(&[]).unwrap().literal(term.ty()), wanted, "{expression}");
    }
}

#[test]
fn strings_and_integers_follow_smtlib() {
    let facts = r#"
        (= (div (- 9) 4) (- 3))
        (= (div (- 9) (- 4)) 3)
        (= (mod (- 9) (- 4)) 3)
        (= (str.substr "noisy" (- 1) 3) "")
        (= (str.substr "noisy" 5 1) "")
        (= (str.substr "noisy" 2 (- 2)) "")
        (= (str.substr "n\u{f6}isy" 2 80) "isy")
        (= (str.at "noisy" 5) "")
        (= (str.indexof "noisy" "" 5) 5)
        (= (str.indexof "noisy" "" 6) (- 1))
        (= (str.indexof "noisy" "n" (- 1)) (- 1))
        (= (str.indexof "\u{1f600}ab" "b" 1) 2)
        (= (str.replace "level" "l" "b") "bevel")
        (= (str.replace "oak" "" "s") "soak")
        (= (str.replace_all "oak" "" "s") "oak")
        (= (str.replace_all "aaa" "aa" "b") "ba")
        (= (str.to_int "") (str.to_int "-3") (str.to_int "+3") (- 1))
        (= (str.to_int "0123456789012345678901") 123456789012345678901)
        (= (str.from_int (- 1)) "")
        (= (str.from_code (str.to_code "\u00e9")) "\u{e9}")
        (str.prefixof "no" "noisy")
        (str.contains "noisy" "is")
        (str.< "Z" "a")
        (= (str.len "\t""\u9") 6)"#;
    for fact in facts.trim().lines() {
        let task =
            format!("(synth-fun f ((x Int)) Bool ((Start Bool ({fact}))))\n(constraint (= (f 0) true))\n(check-synth)");
        let answer = Scratch::with(&[("fact.sl", &task)]).run("sygus fact.sl").output();
        assert!(answer.contains("define-fun"), "{fact}: {answer}");
    }
}

#[test]
fn parts_count_characters_and_not_bytes() {
    check(
        r#"
        before("a-b-c", "-") ++ after_last("a-b-c", "-") => "ac"
        after("abc", "-") => "abc"
        part("a,,c", ",", -1) ++ part("a,,c", ",", 2) ++ part("a,,c", ",", 4) => "c"
        word("  Zoë   van Dijk ", -2) => "van"
        first("Žofie", 2) ++ last("Zoë", 1) => "Žoë"
        drop_last("日本語", 1) ++ drop_first("ab", 9) => "日本"
        upper("straße") => "STRASSE"
        proper("éLODIE saint-cyr") => "Élodie Saint-Cyr"
        pad_start("é", 3, "0") => "00é"
        pad_end("a", 100000, "0") => undefined
        squeeze(" a   b ") => "a b"
        occurrences("aaaa", "aa") => 2
        token("a1 Ü22 c333", "[\\p{Lu}][0-9]+", -1) => "Ü22"
        extract("a", "(") => undefined
        join(each_first(split("Ada, Émile", ", "), 1), ".") => "A.É"
        or_else(lookup("c", split("a 1 b 2", " ")), lookup("b", split("a 1 b 2", " "))) => "2""#,
    );
}

#[test]
fn money_is_exact_and_keeps_its_notation() {
    check(
        r##"
        number("0.1") + number("0.2") => 0.3
        round(number("2.675"), 2) => 2.68
        round(number("-1250"), -2) => -1300
        number("1") / number("0") => undefined
        number("-$1,234.50") => -1234.5
        number("1,5") => undefined
        number("12 Main St") => undefined
        comma_number("1.234,5 €") => 1234.5
        number("3.5E-002") => 0.035
        floor_to(number("-0.1"), 0.25) => -0.25
        round_to(number("-7.5"), 5) => -10
        next_to(number("20"), 10) => 30
        format_number(number("-0.004"), "0.00") => "0.00"
        format_number(number("1234567.891"), "#,##0.0#") => "1,234,567.89"
        format_number(number("1234567"), "#,##,##0") => "12,34,567"
        format_number(number("-7"), "000.*") => "-007"
        format_comma_number(number("1234.5"), "#,##0.00") => "1.234,50""##,
    );
}

#[test]
fn dates_are_read_in_the_given_order_only() {
    check(
        r#"
        parse_date("3/4/2021", "dmy") => date("2021-04-03")
        parse_date("3/4/2021", "mdy") => date("2021-03-04")
        parse_date("13/4/2021", "mdy") => undefined
        parse_date("2021-02-29", "dmy") => undefined
        parse_date("Tue, 2nd March 99, 12:05 am", "mdy") => date("1999-03-02T00:05:00")
        parse_date("2021-03-04T10:00:00+02:00", "mdy") => undefined
        format_date(parse_date("20210103", "ymd"), "%a %-d %b, Q%q, %G-W%V") => "Sun 3 Jan, Q1, 2020-W53"
        format_date(period_last(parse_clock("2340"), 30, 15), "%-I:%M%P") => "11:44pm"
        add_months(parse_date("2020-01-31", "ymd"), 1) => date("2020-02-29")
        week_start(parse_date("1969-12-28 18:00", "ymd")) => date("1969-12-22")
        years_between(parse_date("2000-06-15", "ymd"), parse_date("2020-06-14", "ymd")) => 19
        add_days(parse_date("9999-12-31", "ymd"), 1) => undefined"#,
    );
}
