//! `train`, `complete`, `eval` and `lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use insta::assert_snapshot;
use noisyn::completion::{Completer, Model};
use serde_json::{Value, json};

use crate::helper::Scratch;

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

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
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
        let head: String =
            self.replies.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut body = vec![0; head.trim_start_matches("Content-Length: ").parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}

#[test]
fn the_server_follows_edits_and_the_project_in_each_encoding() {
    let (scratch, _) = trained(&[]);
    for (offered, encoding, width) in
        [(json!(null), "utf-16", 2), (json!(["x", "utf-8"]), "utf-8", 4), (json!(["utf-32"]), "utf-32", 1)]
    {
        let folder = format!("my {encoding}");
        std::fs::create_dir(scratch.path(&folder)).unwrap();
        let root = format!("file://{}", scratch.path(&folder).display()).replace(' ', "%20");
        let mut server = scratch.command(&["lsp", "model"]).spawn().unwrap();
        let mut editor = Editor { replies: BufReader::new(server.stdout.take().unwrap()), server };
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
