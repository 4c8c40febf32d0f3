//! The language server. Requests are answered in turn, each within milliseconds, so there is nothing to cancel.

mod document;
mod watcher;

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use foldhash::HashMap;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use noisyn_plugin::{Result, bail};
use serde_json::{Value, json};

use self::document::{Document, Encoding, path_of};
use self::watcher::Watcher;
use crate::{LONGEST_INPUT, Model, Target};

/// LSP's numbers for incremental synchronisation, and for the kinds of completion item.
const INCREMENTAL: u8 = 2;
const PROPERTY: u8 = 10;
const VARIABLE: u8 = 6;

struct Server {
    model: Model,
    encoding: Encoding,
    documents: HashMap<String, Document>,
    watcher: Watcher,
    /// Whether the project is the editor's workspace, and not a folder that the user gave.
    follows_workspace: bool,
}

/// Where the server is in LSP's life cycle.
enum State {
    New,
    Running(Server),
    ShutDown,
}

/// Serves a model until the editor says to exit, or leaves. The project is `root`, or else the editor's workspace.
///
/// Returns false if the editor said to exit before it said to shut down, for which LSP wants the exit code 1.
pub fn serve(
    model: &Model,
    root: Option<PathBuf>,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<bool> {
    let too_long = || io::Error::other(format!("a message may have at most {} MiB", LONGEST_INPUT >> 20));
    let mut state = State::New;
    loop {
        if announced_length(input.fill_buf()?) > Some(LONGEST_INPUT) {
            return Err(too_long());
        }
        let mut bounded = input.by_ref().take(LONGEST_INPUT);
        match (Message::read(&mut bounded), &mut state) {
            (Err(_), _) if bounded.limit() == 0 => return Err(too_long()),
            (Ok(None), _) => return Ok(true),
            (Ok(Some(Message::Request(request))), _) => {
                Message::from(state.answer(request, model, &root)).write(&mut output)?
            }
            (Ok(Some(Message::Notification(Notification { method, .. }))), state) if method == "exit" => {
                return Ok(matches!(state, State::ShutDown));
            }
            (Ok(Some(Message::Notification(Notification { method, params }))), State::Running(server)) => {
                server.notice(&method, &params);
            }
            (Ok(Some(_)), _) => {}
            (Err(error), _) if error.kind() == io::ErrorKind::InvalidData => {
                // JSON-RPC wants a null id here, which a `Response` cannot have.
                let error = json!({ "code": ErrorCode::ParseError as i32, "message": error.to_string() });
                let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
                write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
                output.flush()?;
            }
            (Err(error), _) => return Err(error),
        }
    }
}

/// The length that the message at the start of `bytes` claims. `Message::read` allocates it before it reads.
fn announced_length(bytes: &[u8]) -> Option<u64> {
    let mut headers = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).take_while(|line| !line.is_empty());
    headers.find_map(|line| str::from_utf8(line).ok()?.split_once(": ")?.1.parse().ok())
}

impl State {
    fn answer(&mut self, Request { id, method, params }: Request, model: &Model, root: &Option<PathBuf>) -> Response {
        let (code, message) = match (&mut *self, method.as_str()) {
            (Self::New, "initialize") => {
                let server = Server::start(model, root.clone(), &params);
                let welcome = server.welcome();
                *self = Self::Running(server);
                return Response::new_ok(id, welcome);
            }
            (Self::Running(_), "shutdown") => {
                *self = Self::ShutDown;
                return Response::new_ok(id, ());
            }
            (Self::Running(server), "textDocument/completion") => match server.complete(&params) {
                Ok(list) => return Response::new_ok(id, list),
                Err(error) => (ErrorCode::InvalidParams, error.to_string()),
            },
            (Self::Running(_), "initialize") => (ErrorCode::InvalidRequest, "the server is initialized".into()),
            (Self::Running(_), _) => (ErrorCode::MethodNotFound, format!("`{method}` is not supported")),
            (Self::New, _) => (ErrorCode::ServerNotInitialized, "send `initialize` first".into()),
            (Self::ShutDown, _) => (ErrorCode::InvalidRequest, "the server is shut down".into()),
        };
        Response::new_err(id, code as i32, message)
    }
}

fn folders(list: &Value) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|folder| path_of(folder["uri"].as_str()?)).collect()
}

impl Server {
    fn start(model: &Model, root: Option<PathBuf>, params: &Value) -> Self {
        let (follows_workspace, mut roots) = (root.is_none(), Vec::from_iter(root));
        if follows_workspace {
            roots = folders(&params["workspaceFolders"]);
        }
        if roots.is_empty() {
            roots.extend(
                params["rootUri"].as_str().and_then(path_of).or(params["rootPath"].as_str().map(PathBuf::from)),
            );
        }
        let encoding = Encoding::agree(&params["capabilities"]["general"]["positionEncodings"]);
        let watcher = Watcher::start(model, roots);
        Self { model: model.clone(), encoding, documents: HashMap::default(), watcher, follows_workspace }
    }

    fn welcome(&self) -> Value {
        let triggers = self.model.language().profile.accessors.iter().filter_map(|accessor| accessor.chars().last());
        let capabilities = json!({
            "positionEncoding": self.encoding.name(),
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": triggers.collect::<std::collections::BTreeSet<_>>() },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        json!({ "capabilities": capabilities, "serverInfo": { "name": "noisyn", "version": env!("CARGO_PKG_VERSION") } })
    }

    fn notice(&mut self, method: &str, params: &Value) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        match method {
            "textDocument/didOpen" => {
                let document =
                    Document::new(&self.model, uri, params["textDocument"]["text"].as_str().unwrap_or_default());
                self.watcher.set_open(&document.path, true);
                self.documents.insert(uri.into(), document);
            }
            "textDocument/didChange" => {
                if let Some(document) = self.documents.get_mut(uri) {
                    let changes = params["contentChanges"].as_array().into_iter().flatten();
                    changes.for_each(|change| document.change(change, self.encoding));
                }
            }
            "textDocument/didClose" => {
                self.documents.remove(uri).into_iter().for_each(|closed| self.watcher.set_open(&closed.path, false));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.watcher.wake(),
            "workspace/didChangeWorkspaceFolders" if self.follows_workspace => {
                self.watcher.change_roots(folders(&params["event"]["added"]), &folders(&params["event"]["removed"]));
            }
            _ => {}
        }
    }

    fn complete(&mut self, params: &Value) -> Result<Value> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let Some(document) = self.documents.get_mut(uri) else { bail!("the document `{uri}` is not open") };
        let Some(offset) = document.offset(&params["position"], self.encoding) else {
            bail!("the position is malformed")
        };
        document.completer.set_project(self.watcher.project_of(&document.path));
        let (before, after) = document.text.split_at(offset);
        let completion = document.completer.complete(&document.path, before, after)?;
        let position = |offset| document.position(offset, self.encoding);
        let range = json!({ "start": position(offset - completion.prefix.len()), "end": position(offset) });
        let items = completion.candidates.iter().enumerate().map(|(rank, suggestion)| {
            json!({
                "label": suggestion.text,
                "kind": if completion.target == Some(Target::Member) { PROPERTY } else { VARIABLE },
                "detail": format!("{:.0}%", 100.0 * suggestion.probability),
                "sortText": format!("{rank:02}"),
                "preselect": rank == 0,
                "textEdit": { "range": range, "newText": suggestion.text },
            })
        });
        // Each further letter brings other names into the list, so the editor must ask again.
        Ok(json!({ "isIncomplete": true, "items": items.collect::<Vec<_>>() }))
    }
}
