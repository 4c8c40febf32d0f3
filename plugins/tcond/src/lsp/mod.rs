//! The language server: standard LSP on standard input and output.

mod document;
mod watcher;

use std::path::PathBuf;

use foldhash::HashMap;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use noisyn_plugin::{Error, Result, bail};
use serde_json::{Value, json};

use self::document::{Document, Encoding, path_of};
use self::watcher::Watcher;
use crate::{Model, Target};

/// LSP's numbers for incremental synchronisation, and for the kinds of completion item.
const INCREMENTAL: u8 = 2;
const PROPERTY: u8 = 10;
const VARIABLE: u8 = 6;

struct Server {
    model: Model,
    encoding: Encoding,
    documents: HashMap<String, Document>,
    watcher: Watcher,
}

/// Serves a model until the editor says to exit. The project is `root`, or else the editor's workspace folders.
pub fn serve(model: &Model, root: Option<PathBuf>) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let failed = |error: &dyn std::fmt::Display| Error::new(format!("the connection to the editor failed: {error}"));
    let (id, params) = connection.initialize_start().map_err(|error| failed(&error))?;
    let encoding = Encoding::agree(&params["capabilities"]["general"]["positionEncodings"]);
    let triggers = model.language().profile.accessors.iter().filter_map(|accessor| accessor.chars().last());
    let capabilities = json!({
        "positionEncoding": encoding.name(),
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
        "completionProvider": { "triggerCharacters": triggers.collect::<std::collections::BTreeSet<_>>() },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    let about = json!({ "name": "noisyn", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))
        .map_err(|error| failed(&error))?;

    let announced = Some(folders(&params["workspaceFolders"])).filter(|folders| !folders.is_empty());
    let announced = announced.unwrap_or_else(|| params["rootUri"].as_str().and_then(path_of).into_iter().collect());
    let watcher = Watcher::start(model, root.map_or(announced, |root| vec![root]));
    let (mut server, mut is_shut_down) =
        (Server { model: model.clone(), encoding, documents: HashMap::default(), watcher }, false);
    for message in &connection.receiver {
        match message {
            Message::Request(Request { id, method, params }) => {
                let response = match method.as_str() {
                    _ if is_shut_down => {
                        Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server is shut down".into())
                    }
                    "shutdown" => Response::new_ok(id, ()),
                    "textDocument/completion" => match server.complete(&params) {
                        Ok(list) => Response::new_ok(id, list),
                        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
                    },
                    _ => {
                        Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"))
                    }
                };
                is_shut_down |= method == "shutdown";
                connection.sender.send(response.into()).map_err(|error| failed(&error))?;
            }
            Message::Notification(Notification { method, .. }) if method == "exit" && !is_shut_down => {
                bail!("the editor said to exit without shutting down")
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => break,
            Message::Notification(Notification { method, params }) => server.notice(&method, &params),
            Message::Response(_) => {}
        }
    }
    drop(connection);
    threads.join().map_err(|error| failed(&error))
}

fn folders(list: &Value) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|folder| path_of(folder["uri"].as_str()?)).collect()
}

impl Server {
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
            "workspace/didChangeWorkspaceFolders" => {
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
