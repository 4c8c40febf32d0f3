//! Loads a grammar that is not bundled.

use std::path::{Path, PathBuf};
use std::process::Command;

use noisyn_plugin::{Error, Result, bail};
use serde_json::Value;
use tree_sitter_language::LanguageFn;

pub(super) struct Loaded {
    pub name: String,
    pub extensions: Vec<String>,
    pub grammar: tree_sitter::Language,
}

/// The grammar in a shared library, or in a folder that holds `src/parser.c`.
pub(super) fn grammar(path: &Path) -> Result<Loaded> {
    let failed = |error: std::io::Error| Error::new(format!("cannot load the grammar {}: {error}", path.display()));
    let path = &path.canonicalize().map_err(failed)?;
    let json = |name: &str| serde_json::from_slice::<Value>(&std::fs::read(path.join(name)).ok()?).ok();
    let declared = json("src/grammar.json").and_then(|grammar| Some(grammar["name"].as_str()?.to_owned()));
    let name = declared.unwrap_or_else(|| name_of(path));
    let manifest = json("tree-sitter.json").unwrap_or_default();
    let extensions = serde_json::from_value(manifest["grammars"][0]["file-types"].clone());
    let extensions = extensions.unwrap_or_else(|_| vec![name.clone()]);
    let grammar = if path.is_dir() {
        let scratch = tempfile::tempdir().map_err(failed)?;
        open(&compile(&path.join("src"), scratch.path())?, &name)?
    } else {
        open(path, &name)?
    };
    Ok(Loaded { name, extensions, grammar })
}

/// `lua`, from `libtree-sitter-lua.so.0` or `lua.so`.
fn name_of(path: &Path) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy().replace('-', "_");
    let stem = file.split('.').next().unwrap_or_default();
    stem.split_once("tree_sitter_").map_or(stem, |(_, name)| name).into()
}

fn compile(sources: &Path, scratch: &Path) -> Result<PathBuf> {
    if !sources.join("parser.c").is_file() {
        bail!("{} holds no parser.c; run `tree-sitter generate` in the grammar's folder", sources.display());
    }
    let (library, compiler) = (scratch.join("grammar.so"), std::env::var("CC").unwrap_or_else(|_| "cc".into()));
    let mut command = Command::new(&compiler);
    command.args(["-shared", "-fPIC", "-O1", "-w", "-I"]).arg(sources).arg("-o").arg(&library);
    command.args(["parser.c", "scanner.c"].iter().map(|file| sources.join(file)).filter(|file| file.exists()));
    match command.output() {
        Ok(output) if output.status.success() => Ok(library),
        Ok(output) => bail!("the grammar does not compile:\n{}", String::from_utf8_lossy(&output.stderr).trim_end()),
        Err(error) => bail!("cannot run `{compiler}` to compile the grammar: {error}; install it, or set CC"),
    }
}

fn open(path: &Path, name: &str) -> Result<tree_sitter::Language> {
    // SAFETY: the user named this library as a grammar, and so vouches for its code.
    let library = unsafe { libloading::Library::new(path) };
    let library = library.map_err(|error| Error::new(format!("{} is no shared library: {error}", path.display())))?;
    let entry = format!("tree_sitter_{name}");
    // SAFETY: every grammar's entry point has this signature.
    let Ok(function) = (unsafe { library.get::<unsafe extern "C" fn() -> *const ()>(entry.as_bytes()) }) else {
        bail!("{} has no function `{entry}`; name the file after its grammar, as in lua.so", path.display());
    };
    // SAFETY: it is a grammar's entry point, and its tables outlive every tree because the library is never closed.
    let grammar = unsafe { LanguageFn::from_raw(*function) }.into();
    std::mem::forget(library);
    Ok(grammar)
}
