//! `train`, `complete`, `eval` and `lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use insta::assert_snapshot;
use noisyn::completion::{Completer, Model};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::helper::{Scratch, project_file};

/// What the first release trained on the doors and pumps below, with `fixtures/spec-1.yaml`.
pub const MODEL_1: &[u8] = include_bytes!("fixtures/model-1");

/// A folder with a trained `model`.
fn with_model() -> Scratch {
    let scratch = Scratch::with(&[]);
    scratch.write("model", MODEL_1);
    scratch
}

/// A folder with `code/`, of doors and pumps, and the `model` that these options give.
fn trained(options: &[&str]) -> (Scratch, String) {
    let scratch = Scratch::with(&[("new.js", "pump.start();\npump.\n")]);
    std::fs::create_dir(scratch.path("code")).unwrap();
    for n in 0..20 {
        scratch.write(&format!("code/door{n}.js"), format!("log({n}); door.open(); door.close();"));
        scratch.write(&format!("code/pump{n}.js"), format!("log({n}); pump.start(); pump.stop();"));
    }
    scratch.write("code/twin.js", scratch.read("code/door0.js"));
    let arguments = [&["train", "code", "--language", "javascript", "-o", "model"], options].concat();
    let report = scratch.run_with(&arguments, "").output();
    (scratch, report)
}

#[test]
fn the_command_line_and_the_api_agree_that_the_pump_stops() {
    let (scratch, _) = trained(&[]);
    let requests =
        "{\"path\": \"a.js\", \"text\": \"pump.start(); pump.\"}\r\n\nnot JSON\n{\"text\": \"door.open(); door.\"}";
    let replies = scratch.run_with(&["complete", "model", "--stdin"], requests).output();
    let replies: Vec<Value> = replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let firsts: Vec<_> = replies.iter().map(|reply| reply["candidates"][0]["text"].as_str()).collect();
    assert_eq!(firsts, [Some("stop"), None, Some("close")]);
    assert!(replies[1]["error"].is_string());

    let direct =
        Completer::new(&Model::open(scratch.path("model")).unwrap()).complete("", "pump.start(); pump.", "").unwrap();
    assert_eq!(replies[0]["candidates"][0]["probability"].as_f64().unwrap() as f32, direct.candidates[0].probability);
    assert_eq!(scratch.run("eval model code --project --json").json()["accuracy"]["api"]["top1"], 100.0);
}

#[test]
fn a_program_of_ones_own_is_scored_and_explained() {
    let (scratch, report) = trained(&["--spec", "tcond-paper", "--program", "Left WriteValue PrevActor WriteAction"]);
    let explained = scratch.run("complete model new.js:2:6 --explain");
    assert_snapshot!(format!("{report}---\n{explained}---\n{}", scratch.run("eval model code")));
}

#[test]
fn mistakes_are_named() {
    let (scratch, _) = trained(&["--spec", "tcond-paper", "--program", "Left"]);
    let model = std::fs::read(scratch.path("model")).unwrap();
    scratch.write("cut", &model[..model.len() - 8]);
    scratch.write("profile.yaml", "acessors: ['.']");
    scratch.write("query.scm", "(string) @text");
    scratch.write("spec.yaml", scratch.run("list tcond").output().replace("loss: bits", "loss: bit"));
    let lines = [
        "train code -l javascrip -o m",
        "train code -l python -o m",
        "train missing -l javascript -o m",
        "train code -l javascript -o new.js",
        "train code -l javascript -o m --program Lefft",
        "train code -l javascript -o m --spec bitsyn",
        "train code -l javascript -o m --spec spec.yaml",
        "train code -l javascript -o m --profile profile.yaml",
        "train code -l javascript -o m --targets query.scm",
        "complete cut new.js:2:6",
        "complete new.js new.js:2:6",
        "complete model new.js:9:1",
        "complete model new.js:2:7",
        "complete model new.js:2:6 --project missing",
    ];
    assert_snapshot!(lines.map(|line| format!("$ {line}\n{}", scratch.run(line))).join("\n"));
    assert!(!scratch.path("m").exists());
}

#[test]
fn a_model_and_a_spec_of_the_first_formats_still_work() {
    let model = Model::from_bytes(MODEL_1, None).unwrap();
    let ranking = |text: &str| {
        let candidates = Completer::new(&model).complete("", text, "").unwrap().candidates;
        let shown: Vec<_> = candidates.iter().map(|found| format!("{} {:.2}", found.text, found.probability)).collect();
        format!("{text} {}\n", shown.join(", "))
    };
    let rankings = ["pump.start(); pump.", "tank.fill(); door.open(); tank.", "a.b.c; x.s"].map(ranking).concat();
    let spec = format!("{}/tests/fixtures/spec-1.yaml", env!("CARGO_MANIFEST_DIR"));
    assert!(trained(&["--spec", &spec]).1.contains("Wrote model"));
    let scratch = Scratch::with(&[("spec.yaml", include_str!("fixtures/grammar-1.yaml"))]);
    assert_snapshot!(rankings + &scratch.run("check spec.yaml").output());
}

/// A limit on the size of files kills the process midway. If the signal is ignored, the write fails as on a full disk.
#[test]
#[cfg(unix)]
fn a_kill_or_a_full_disk_leaves_the_old_model_whole() {
    let (scratch, _) = trained(&["--spec", "tcond-paper", "--program", "Left WriteValue"]);
    scratch.write("model", "old");
    for (trap, code) in [("", None), ("trap '' XFSZ;", Some(2))] {
        let script = format!(
            "ulimit -c 0; ulimit -f 1; {trap} exec \"$0\" train code -l javascript -o model --spec tcond-paper --program Left"
        );
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_noisyn")]).current_dir(scratch.path("")).output();
        assert_eq!((output.unwrap().status.code(), scratch.read("model").as_str()), (code, "old"));
    }
}

#[test]
fn a_session_outlives_its_model_file_and_ends_quietly_on_a_closed_pipe() {
    let (scratch, request) = (with_model(), b"{\"text\": \"pump.start(); pump.\"}\n");
    let mut session = scratch.command(&["complete", "model", "--stdin"]).spawn().unwrap();
    let (mut input, mut replies) =
        (session.stdin.take().unwrap(), BufReader::new(session.stdout.take().unwrap()).lines());
    for _ in 0..2 {
        input.write_all(request).unwrap();
        assert!(replies.next().unwrap().unwrap().contains("stop"));
        scratch.write("model", "");
    }
    drop(replies);
    while input.write_all(request).is_ok() {}
    let output = session.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn lines_may_end_in_any_way() {
    let scratch = with_model();
    for end in ["\n", "\r\n", "\r"] {
        scratch.write("a.js", format!("pump.start();{end}pump.{end}"));
        assert_eq!(scratch.run("complete model a.js:2:6 --json").json()["candidates"][0]["text"], "stop");
    }
}

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    fn start(scratch: &Scratch) -> Self {
        let mut server = scratch.command(&["lsp", "model"]).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let message = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.reply()
    }

    fn reply(&mut self) -> Value {
        let head: String =
            self.replies.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut body = vec![0; head.trim_start_matches("Content-Length: ").parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}

#[test]
fn the_server_follows_edits_and_the_project_in_each_encoding() {
    let scratch = with_model();
    for (offered, encoding, width) in
        [(json!(null), "utf-16", 2), (json!(["x", "utf-8"]), "utf-8", 4), (json!(["utf-32"]), "utf-32", 1)]
    {
        let folder = format!("my {encoding}");
        std::fs::create_dir(scratch.path(&folder)).unwrap();
        let root = format!("file://{}", scratch.path(&folder).display()).replace(' ', "%20");
        let mut editor = Editor::start(&scratch);
        let welcome = editor.ask(
            "initialize",
            json!({ "rootUri": root, "capabilities": { "general": { "positionEncodings": offered } } }),
        );
        assert_eq!(welcome["result"]["capabilities"]["positionEncoding"], encoding);
        editor.notify("initialized", json!({}));

        let (file, at) = (
            json!({ "uri": format!("{root}/a.js") }),
            |column: usize| json!({ "line": 1, "character": column + width }),
        );
        editor.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": file["uri"], "text": "\r\nlog('🚪'); pump.start(); door.open();\n" } }),
        );
        let edit = |from, to, text: &str| json!({ "textDocument": file, "contentChanges": [{ "range": { "start": at(from), "end": at(to) }, "text": text }] });
        let complete = |editor: &mut Editor| {
            editor.ask("textDocument/completion", json!({ "textDocument": file, "position": at(999) }))["result"]["items"][0].clone()
        };
        editor.notify("textDocument/didChange", edit(23, 999, "pump.st"));
        assert_eq!(
            complete(&mut editor)["textEdit"],
            json!({ "range": { "start": at(28), "end": at(30) }, "newText": "stop" })
        );

        editor.notify("textDocument/didChange", edit(28, 30, "pr"));
        assert_eq!(complete(&mut editor), Value::Null);
        scratch.write(&format!("{folder}/b.js"), "pump.prime();");
        editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        let is_noticed = (0..6000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            complete(&mut editor)["label"] == "prime"
        });
        assert!(is_noticed);

        assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32601);
        assert_eq!(editor.ask("textDocument/completion", json!({}))["error"]["code"], -32602);
        assert_eq!(editor.ask("shutdown", Value::Null).get("result"), Some(&Value::Null));
        editor.notify("exit", Value::Null);
        assert!(editor.server.wait().unwrap().success());
    }
}

#[test]
fn the_server_keeps_to_the_life_cycle() {
    let scratch = with_model();
    let mut editor = Editor::start(&scratch);
    let mut code = |method| editor.ask(method, json!({}))["error"]["code"].as_i64();
    let methods = ["shutdown", "initialize", "initialize", "$/unknown", "shutdown", "textDocument/completion"];
    assert_eq!(methods.map(&mut code), [Some(-32002), None, Some(-32600), Some(-32601), None, Some(-32600)]);
    write!(editor.server.stdin.as_mut().unwrap(), "Content-Length: 1\r\n\r\n{{").unwrap();
    assert_eq!(editor.reply()["error"]["code"], -32700);
    let mut hasty = Editor::start(&scratch);
    for (editor, code) in [(&mut editor, 0), (&mut hasty, 1)] {
        editor.notify("$/cancelRequest", json!({ "id": 1 }));
        editor.notify("exit", Value::Null);
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
    let mut boastful = Editor::start(&scratch);
    boastful.server.stdin.as_mut().unwrap().write_all(b"Content-Length: 99999999999999\r\n\r\n").unwrap();
    let stderr = boastful.server.wait_with_output().unwrap().stderr;
    assert!(String::from_utf8(stderr).unwrap().contains("at most 64 MiB"));
}

/// `NOISYN_CASES` sets the number of edits.
#[test]
#[cfg(target_os = "linux")]
fn the_server_does_not_grow_under_random_edits() {
    const PIECES: [&str; 16] =
        ["", "", "", ".", "(", ")", "{", "}", "\n", "\r\n", "'", "`", "/*", "🚪", "if ", "cart.items."];
    let edits = std::env::var("NOISYN_CASES").map_or(4000, |count| count.parse().unwrap());
    let (scratch, text) = (with_model(), project_file("plugins/tcond/tests/samples/cart.js"));
    let (mut editor, mut random) = (Editor::start(&scratch), StdRng::seed_from_u64(0));
    editor.ask("initialize", json!({}));
    let file = json!({ "uri": "file:///cart.js" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": file["uri"], "text": text } }));
    let mut kilobytes = Vec::new();
    for edit in 1..=edits {
        let (line, character) = (random.random_range(0..30), random.random_range(0..60));
        let start = json!({ "line": line, "character": character });
        let end = json!({ "line": line + i32::from(random.random_ratio(1, 20)), "character": character + random.random_range(0..4) });
        let piece = if random.random_ratio(1, 4) {
            format!("name{edit}")
        } else {
            PIECES.choose(&mut random).unwrap().to_string()
        };
        let change = match edit % 200 {
            0 => json!({ "text": text }),
            _ => json!({ "range": { "start": start, "end": end }, "text": piece }),
        };
        editor.notify("textDocument/didChange", json!({ "textDocument": file, "contentChanges": [change] }));
        let reply = editor.ask("textDocument/completion", json!({ "textDocument": file, "position": start }));
        assert!(reply["result"]["items"].is_array(), "edit {edit}: {reply}");
        if edit % (edits / 4) == 0 {
            let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap();
            let held = status.split_once("VmData:").unwrap().1.split_whitespace().next().unwrap();
            kilobytes.push(held.parse::<usize>().unwrap());
        }
    }
    println!("kilobytes after each quarter of {edits} edits: {kilobytes:?}");
    assert!(kilobytes[3] < kilobytes[0] + 2048, "{kilobytes:?}");
    drop(editor.server.stdin.take());
    assert!(editor.server.wait().unwrap().success());
}
