//! Embeds every spec in `dsl-specs/` under the stem of its file name.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=dsl-specs");
    let files = fs::read_dir("dsl-specs")?.map(|entry| std::path::absolute(entry?.path()));
    let mut specs: Vec<PathBuf> = files.collect::<io::Result<_>>()?;
    specs.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    specs.sort();
    let row = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default());
    let table = format!("&[{}]", specs.iter().map(row).collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("specs.rs"), table)
}
