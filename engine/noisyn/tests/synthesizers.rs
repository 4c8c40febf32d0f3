//! The bundled synthesizers that are YAML alone, each on its noisy example.

use crate::helper::{Scratch, example, flagged, scrambled};

/// Checks the rows that a spec flags in its example, and its prediction for new `inputs`.
#[track_caller]
fn check(spec: &str, wrong_rows: &[u64], inputs: &str, prediction: &str) {
    let data = example(spec);
    let header = data.lines().next().unwrap();
    let scratch = Scratch::with(&[("data.csv", &data), ("new.csv", &format!("{header}\n{inputs},\n"))]);
    let report = scratch.run(&format!("learn data.csv --spec {spec} --json --timeout 120 -o program.json")).json();
    assert_eq!(flagged(&report), wrong_rows, "{}", report["program"]);
    assert_eq!(
        scratch.run("apply program.json new.csv").output(),
        format!("{header},predicted\n{inputs},,{prediction}\n")
    );
}

#[test]
fn checksum_finds_a_crc() {
    // A test vector of CRC-8/SAE-J1850.
    check("checksum", &[4, 19, 33], "0xF2,0x01,0x83", "0x37");
}

#[test]
fn classifier_finds_a_lending_rule() {
    check("classifier", &[9, 47, 88, 131, 170], "30,95,yes,no,no,no", "yes");
}

#[test]
fn classifier_finds_random_rules_of_nine_facts() {
    for seed in 0..6 {
        // Three clauses, each of which asks three of ten columns for a value.
        let fact = |index: u64, row: u64| scrambled(1000 + row) >> (scrambled(9 * seed + index) % 10) & 1 == index % 2;
        let line = |row: u64| {
            let truth = (0..3).any(|clause| (0..3).all(|index| fact(3 * clause + index, row)));
            let cells = (0..10).map(|column| format!("{},", scrambled(1000 + row) >> column & 1 == 1));
            format!("{}{}\n", cells.collect::<String>(), truth != (row % 100 == 6))
        };
        let scratch = Scratch::with(&[(
            "data.csv",
            &format!("a,b,c,d,e,f,g,h,i,j,y\n{}", (0..600).map(line).collect::<String>()),
        )]);
        let report = scratch.run("learn data.csv --spec classifier --json --timeout 120").json();
        assert_eq!(flagged(&report), [7, 107, 207, 307, 407, 507], "seed {seed}: {}", report["program"]);
    }
}

#[test]
fn tariff_finds_three_bands() {
    check("tariff", &[5, 28, 52, 71, 99], "1000", "220.00");
}

#[test]
fn bitfields_finds_the_offset_of_a_risc_v_store() {
    // sw a0, 1234(sp)
    check("bitfields", &[11, 26, 38], "0x4ca12923", "0x4d2");
}

#[test]
fn schedule_finds_leap_years() {
    check("schedule", &[18, 61, 90], "4300", "false");
}
