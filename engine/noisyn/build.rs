//! Embeds every spec in `dsl-specs/` under the stem of its file name, and links the binary to start fast.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=dsl-specs");
    // Relocating the binary's tables would take a third of a small task's time.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let files = fs::read_dir("dsl-specs")?.map(|entry| std::path::absolute(entry?.path()));
    let mut specs: Vec<PathBuf> = files.collect::<io::Result<_>>()?;
    specs.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    specs.sort();
    let row = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default());
    let table = format!("&[{}]", specs.iter().map(row).collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("specs.rs"), table)
}
