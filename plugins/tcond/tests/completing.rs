use std::sync::{Arc, LazyLock};

use rand::{RngExt, SeedableRng};

use super::*;

const CART: &str = include_str!("samples/cart.js");

static MODEL: LazyLock<Model> =
    LazyLock::new(|| trained(&doors_and_pumps("js", "log(N); FIRST; SECOND;"), &javascript(), &recipe("tcond")));

#[test]
fn figure_9_gives_the_papers_context() {
    let mut recipe = recipe("tcond-paper");
    let figure = "Left PrevActor WriteAction WriteValue PrevActor WriteAction PrevLeaf WriteValue PrevLeaf WriteValue";
    recipe.programs = vec![figure.parse().unwrap()];
    let model = trained(&folder([("cart.js", CART)]), &javascript(), &recipe);
    let query = r#"if (show) {
        var cws = document.querySelectorAll("a");
        for (var i = 0, slide; slide = cws[i]; i++) { slide.classList.add("hidden"); }
        var iap = document.querySelectorAll("b");
        for (var i = 0, slide; slide = iap[i]; i++) { slide.classList.add("hidden"); }
        var dart = document."#;
    let explanation = Completer::new(&model).explain("", query, "\n}").unwrap().explanation.unwrap();
    let context: Vec<_> = explanation.reasons[0].context.iter().map(|item| (item.text.as_str(), item.line)).collect();
    assert_eq!(context, [("querySelectorAll", 4), ("document", 4), ("querySelectorAll", 2), ("show", 1)]);
}

#[test]
fn the_pump_stops_also_after_saving_and_loading() {
    let scratch = tempfile::tempdir().unwrap();
    MODEL.save(scratch.path().join("model")).unwrap();
    let ask = |model: &Model| Completer::new(model).complete("", "pump.start(); pump.", "").unwrap().candidates;
    let candidates = ask(&MODEL);
    assert!(candidates[0].text == "stop" && candidates[0].probability > 0.5, "{candidates:?}");
    assert!(candidates.iter().map(|found| found.probability).sum::<f32>() <= 1.0);
    assert_eq!(ask(&Model::open(scratch.path().join("model")).unwrap()), candidates);
}

#[test]
fn half_typed_code_is_completed() {
    let mut completer = Completer::new(&MODEL);
    for (text, first) in [
        ("pump.start(); pump.‸\nlog(1);", Some("stop")),
        ("function f() { if (a) { pump.start(); pump.‸", Some("stop")),
        ("function f() { pump.start(); pump.‸\n }\n broken(((", Some("stop")),
        ("pump.start();\r\n// a comment (\r\npump\r\n  ?.‸", Some("stop")),
        ("pump.start(); pump.sta‸", Some("start")),
        ("pump.start(); pump.CL‸", Some("close")),
        ("tank.überlauf(); tank.ü‸", Some("überlauf")),
        ("const interval = 1; log(in‸", Some("interval")),
        ("tank.dr‸\nfunction drain() {}", Some("drain")),
        ("pump.start(); // pump.‸", None),
        ("log('pump.‸');", None),
        ("log(1‸", None),
        ("const ‸ = 1;", None),
        ("pump.zzz‸", None),
    ] {
        assert_eq!(suggest(&mut completer, text).first().map(String::as_str), first, "{text}");
    }
}

#[test]
fn mangled_code_gets_suggestions_that_fit_what_was_typed() {
    let (mut completer, mut random) = (Completer::new(&MODEL), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0));
    let mut text: Vec<_> = CART.chars().collect();
    for _ in 0..1500 {
        let [from, to, cursor] = [(); 3].map(|()| random.random_range(0..text.len()));
        text = if random.random_ratio(1, 40) { CART.chars().collect() } else { text };
        text[to] = text[from];
        let [before, after] = [&text[..cursor], &text[cursor..]].map(String::from_iter);
        let completion = completer.explain("", &before, &after).unwrap();
        assert!(before.ends_with(&completion.prefix));
        assert!(
            completion
                .candidates
                .iter()
                .all(|found| found.text.to_lowercase().starts_with(&completion.prefix.to_lowercase()))
        );
    }
    assert!(completer.complete("", &"(".repeat(100_000), "").is_ok());
    assert!(completer.complete("", &" ".repeat(9 << 20), "").unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_project_adds_its_names_but_not_those_of_the_saved_file() {
    let files = folder([("a.js", "tank.fill(); tank.drain();"), ("b.js", "tank.fill(); tank.secret();")]);
    let (project, mut completer) =
        (Arc::new(Project::open(&MODEL, &files, &Control::default()).unwrap()), Completer::new(&MODEL));
    completer.set_project(Some(project.clone()));
    let candidates = completer.complete(files.path().join("./b.js"), "tank.fill(); tank.", "").unwrap().candidates;
    assert!(
        candidates.iter().any(|found| found.text == "drain") && candidates.iter().all(|found| found.text != "secret")
    );
    assert!(!project.is_stale(&MODEL));
    std::fs::write(files.path().join("c.js"), "").unwrap();
    assert!(project.is_stale(&MODEL));
}

#[test]
fn no_text_right_of_the_cursor_changes_a_score() {
    let answers = |text: &str, with_project| {
        let files = folder([("cart.js", text), ("other.js", "cart.items.push(item.price);")]);
        let corpus = scan(&files, &javascript());
        evaluate(&MODEL, &corpus, &Exam { with_project, ..Exam::default() }, &Control::default()).unwrap().answers
    };
    for with_project in [false, true] {
        let original = answers(CART, with_project);
        let mut compared = 0;
        for question in original.iter().filter(|answer| answer.path.ends_with("cart.js")).step_by(3) {
            let (end, name) = (question.offset + question.name.len(), &question.name);
            let changed = answers(&format!("{} = {name}.{name}({name}))}}}}\nvar {name};", &CART[..end]), with_project);
            // After such a change the name may parse as something that is not asked about.
            let is_same_place = |answer: &&Answer| (&answer.path, answer.offset) == (&question.path, question.offset);
            if let Some(again) = changed.iter().find(is_same_place) {
                assert_eq!((again.rank, again.probability), (question.rank, question.probability), "{question:?}");
                compared += usize::from(question.rank.is_some());
            }
        }
        assert!(compared >= 10, "{compared}");
    }
}

#[test]
fn a_damaged_model_is_refused() {
    let refusal = |bytes: &[u8]| Model::from_bytes(bytes, None).err().unwrap().to_string();
    let bytes = MODEL.as_bytes();
    for at in (0..16).chain((16..bytes.len()).step_by(bytes.len() / 40)) {
        let mut flipped = bytes.to_vec();
        flipped[at] ^= 4;
        let cause = ["another kind of file", "another kind of file", "has format", "damaged"][(at / 4).min(3)];
        assert!(refusal(&flipped).contains(cause), "{at}");
        assert!(refusal(&bytes[..at]).contains(if at < 16 { "another kind of file" } else { "damaged" }), "{at}");
    }
}
