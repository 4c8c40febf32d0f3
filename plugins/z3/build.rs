//! `z3-sys` asks the linker for Z3 and the C++ runtime. Z3 is opened on first use instead (see `src/library.rs`), so
//! empty archives stand in for them.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut archives = vec!["libz3.a", "libz3.lib"];
    // The real C++ runtime is left to a host that links it.
    if !compiler_finds("libstdc++.so") {
        archives.push("libstdc++.a");
    }
    for archive in archives {
        fs::write(out.join(archive), "!<arch>\n")?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

/// The C compiler prints the bare name back when it has no such file.
fn compiler_finds(library: &str) -> bool {
    let output = Command::new("cc").arg(format!("-print-file-name={library}")).output();
    output.is_ok_and(|output| output.stdout.trim_ascii() != library.as_bytes())
}
