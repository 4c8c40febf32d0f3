//! Seeded mutations of valid files. Each is used or refused, with no panic. `NOISYN_CASES` sets their number.

use std::panic::{AssertUnwindSafe, catch_unwind};

use noisyn::{Engine, Export, Reader, Spec, Target, Type};
use rand::prelude::*;

use crate::helper::project_file;

const MARKS: [&str; 26] = [
    "(", ")", "[", "]", "{", "}", "\"", "'", "`", "|", ";", ",", ": ", "\n", "\r", " ", "é", "\\u", "\\", "-", "#x",
    "_", "&a ", "*a", "*", "\0",
];
const WORDS: [&str; 20] = [
    "0",
    "1",
    "2",
    "63",
    "64",
    "65",
    "255",
    "65536",
    "4294967295",
    "18446744073709551615",
    "1e999",
    "-1",
    "null",
    "u1",
    "i64",
    "text",
    "opaque",
    "let",
    "constant",
    "170141183460469231731687303715884105727",
];

/// The text with a few of its words or marks deleted, copied from elsewhere in it, or replaced by awkward ones.
fn mutated(text: &str, random: &mut StdRng) -> String {
    let is_word = |piece: &str| piece.starts_with(|c: char| c.is_alphanumeric() || "_.#".contains(c));
    let characters: Vec<_> = text.split_inclusive(|_| true).collect();
    let original: Vec<_> = characters.chunk_by(|a, b| is_word(a) && is_word(b)).map(<[_]>::concat).collect();
    let words: Vec<_> = (0..original.len()).filter(|&at| is_word(&original[at])).collect();
    let mut pieces = original.clone();
    for _ in 0..random.random_range(1..4) {
        let [at, from] = [(); 2].map(|()| random.random_range(0..original.len()));
        let [word, other] = [(); 2].map(|()| words.choose(random).copied().unwrap_or(at));
        let run = random.random_range(1..12);
        match random.random_range(0..8) {
            0 => pieces[at..].iter_mut().take(run).for_each(String::clear),
            1 => pieces[at].extend(original[from..].iter().take(run).map(String::as_str)),
            2 => pieces[at] = MARKS.choose(random).unwrap().to_string(),
            3..=4 => pieces[word] = WORDS.choose(random).unwrap().to_string(),
            _ => pieces[word].clone_from(&original[other]),
        }
    }
    pieces.concat()
}

/// Runs `case` on each seed. It returns whether its input was accepted, which some must be and some not.
fn fuzz<T: std::fmt::Debug>(usual: u64, make: impl Fn(&mut StdRng) -> T, case: impl Fn(&T) -> bool) {
    let cases = std::env::var("NOISYN_CASES").map_or(usual, |count| count.parse().unwrap());
    let (mut accepted, mut failures) = (0, Vec::new());
    for seed in 0..cases {
        let input = make(&mut StdRng::seed_from_u64(seed));
        match catch_unwind(AssertUnwindSafe(|| case(&input))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => failures.push(format!("seed {seed}: {:.2000}", format!("{input:?}"))),
        }
        assert!(failures.len() < 10, "{failures:#?}");
    }
    println!("{accepted} of {cases} were accepted");
    assert!(failures.is_empty() && (1..cases).contains(&accepted), "{failures:#?}");
}

/// Whether a text was read. If not, the error must lie in it and say how to mend it.
fn is_read<T>(text: &str, result: Result<T, noisyn_spec::Error>, check: impl FnOnce(T)) -> bool {
    let placed = |error: noisyn_spec::Error| {
        assert!(error.line() <= text.split('\n').count() && error.help().is_some(), "{error}");
    };
    result.map(check).map_err(placed).is_ok()
}

#[test]
fn specs() {
    let bundled = ["bitfields", "checksum", "classifier", "tariff", "tcond-paper"];
    let mut seeds = bundled.map(|name| project_file(&format!("dsl-specs/{name}.yaml"))).to_vec();
    seeds.extend([include_str!("fixtures/grammar-1.yaml"); 3].map(String::from));
    let engine = Engine::new();
    fuzz(
        1000,
        |random| mutated(seeds.choose(random).unwrap(), random),
        |text| {
            let checked = Spec::parse("", text).and_then(|spec| spec.check_alone(engine.registry()));
            is_read(text, checked, |synthesizer| synthesizer.grammar.check().unwrap())
        },
    );
}

#[test]
fn expressions() {
    let seeds = [
        "let t = x * 0x1f; if t < 0b11 && !(x == 7) then ~t >> 3 else zero_extend[24](extract[7, 0](-t)) % 1_0",
        r#"str.substr(`a b` ++ "\u{e9}\n", str.len(`a b`) - 2, 3) ++ str.from_int(n / 7 * 2) ++ upper('q')"#,
        "ite(d * 1.5e3 > 2.25, d / 3 + 1, round(d - 0.5, 2))",
        "repeat[1](concat(rotate_left[3](x), sign_extend[0](x))) == 0 || rotl(x, 33) / 0 != x",
    ];
    let inputs = [("x", Type::bits(32)), ("a b", Type::Text), ("n", Type::Int), ("d", Type::Decimal)];
    let (inputs, engine) = (inputs.map(|(name, ty)| (name.to_owned(), ty)), Engine::new());
    let values = inputs.clone().map(|(name, ty)| noisyn::Field::new(name, ty).parse("12").unwrap());
    let read = |text: &str| noisyn_spec::expression(text, &inputs, None, engine.registry());
    seeds.iter().for_each(|seed| drop(read(seed).unwrap()));
    fuzz(
        5000,
        |random| mutated(seeds.choose(random).unwrap(), random),
        |text| is_read(text, read(text), |term| assert!(term.call(&values).unwrap().has_type(term.ty()))),
    );
}

#[test]
fn sygus_files() {
    let seeds = [
        "(set-logic BV) (define-sort W () (_ BitVec 8)) (define-fun g ((a W) (b W)) W (let ((t (bvmul a b))) (bvadd t t a)))
         (synth-fun f ((x W) (|y y| W)) W ((S W) (B Bool))
           ((S W ((Variable W) (Constant W) (_ bv1 8) (g S S) ((_ rotate_left 1) S) (ite B S S)))
            (B Bool ((distinct S S #b00000010) (= ((_ extract 3 0) S) #x1)))))
         (constraint (= (f #x01 #x02) #x03)) ; a comment
         (constraint (= #x05 (f #x04 (bvnot #xfe)))) (check-synth)",
        r#"(synth-fun f ((s String) (n Int)) String ((Start String (s "a""b" (str.at Start I))) (I Int (n -1 (str.to.int Start)))))
         (constraint (= (f "\u{e9}\u0041" (- 5)) (str.++ (_ char #x41) (str.substr "abc" (div 7 2) 1))))"#,
        "(synth-fun f ((x Int) (b Bool)) Int) (declare-var v Int) (assume ((_ divisible 3) v))
         (constraint (forall ((w Int)) (=> (< 0 v w) (! (>= (f (as w Int) true) (* v 2)) :named a))))",
    ];
    let engine = Engine::new();
    let read = |text: &str| noisyn_spec::Task::parse("", text, engine.registry());
    seeds.iter().for_each(|seed| drop(read(seed).unwrap()));
    fuzz(
        5000,
        |random| mutated(seeds.choose(random).unwrap(), random),
        |text| is_read(text, read(text), |task| task.grammar.check().unwrap()),
    );
}

#[test]
fn saved_programs() {
    let seeds = [include_str!("fixtures/program-1.json"), include_str!("fixtures/program-1-types.json")];
    let (engine, scratch) = (Engine::new(), crate::helper::Scratch::with(&[]));
    scratch.write("data.csv", "x,price,day,name,y\n6,\"$1,200.50\",31/01/2024,Ann Lee,0x03\n,0,01/02/2024,é,1\n");
    let table = Reader::open(scratch.path("data.csv"), &Default::default()).unwrap().read_all().unwrap();
    seeds.iter().for_each(|seed| drop(engine.load_json(seed).unwrap().predict(&table).unwrap()));
    fuzz(
        5000,
        |random| mutated(seeds.choose(random).unwrap(), random),
        |text| {
            let Ok(program) = engine.load_json(text) else { return false };
            assert_eq!(engine.load_json(&program.to_json()).unwrap().to_string(), program.to_string());
            program.predict(&table).ok();
            program.call_cells(&["6", "1", "31/01/2024", "é"][..program.inputs().len().min(4)]).ok();
            Target::ALL.into_iter().for_each(|target| drop(engine.export(&program, &Export::to(target))));
            true
        },
    );
}

/// The checksum is made right again, or it would refuse them all.
#[test]
#[cfg(feature = "completion")]
fn models() {
    use noisyn::completion::{Completer, Model};
    let ((head, mut rest), mut sections) = (crate::completion::MODEL_1.split_at(16), Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let length = u64::from_le_bytes(*length) as usize;
        sections.push(after[..length].to_vec());
        rest = &after[length.next_multiple_of(8)..];
    }
    let damage = |random: &mut StdRng| {
        let which = random.random_range(0..sections.len() + 3).saturating_sub(3);
        let mut section = sections[which].clone();
        match (str::from_utf8(&section), random.random_range(0..6)) {
            (Ok(json), _) if which < 2 => section = mutated(json, random).into(),
            (_, 0) => section.truncate(random.random_range(0..section.len()) & !15),
            (_, bytes) => (0..bytes * bytes).for_each(|_| {
                *section.choose_mut(random).unwrap() = *[0, 1, 0x7f, 0xff, random.random()].choose(random).unwrap();
            }),
        }
        (which, section)
    };
    fuzz(600, damage, |(which, damaged)| {
        let mut file = head.to_vec();
        for (at, section) in sections.iter().enumerate() {
            let section = if at == *which { damaged } else { section };
            file.extend((section.len() as u64).to_le_bytes());
            file.extend_from_slice(section);
            file.resize(file.len().next_multiple_of(8), 0);
        }
        let checksum = crc32fast::hash(&file[16..]);
        file[12..16].copy_from_slice(&checksum.to_le_bytes());
        let Ok(model) = Model::from_bytes(&file, None) else { return false };
        for text in ["pump.start(); pump.", "for (a of b) { if (door.o", "log(1); pu"] {
            Completer::new(&model).explain("", text, "\nstop()").unwrap();
        }
        true
    });
}
