//! Installs a pinned Z3 for this user, from its makers' `z3-solver` package.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use noisyn_plugin::{Error, Result};

/// The release that [`install`] fetches.
pub const VERSION: &str = "4.15.4.0";

/// The SHA-256 of its wheels: for Linux on x86-64 and ARM, macOS on the same, and Windows on 64 and 32 bits.
const HASHES: [&str; 6] = [
    "7e103a6f203f505b8b8b8e5c931cc407c95b61556512d4921c1ddc0b3f41b08e",
    "62c7e9cbdd711932301f29919ad9158de9b2f58b4d281dd259bbcd0a2f408ba1",
    "00bd10c5a6a5f6112d3a9a810d0799227e52f76caa860dafa5e00966bb47eb13",
    "407e825cc9211f95ef46bdc8d151bf630e7ab2d62a21d24cd74c09cc5b73f3aa",
    "00e35b02632ed085ea8199fb230f6015e6fc40554a6680c097bd5f060e827431",
    "be3bc916545c96ffbf89e00d07104ff14f78336e55db069177a1bfbcc01b269d",
];

/// Z3 has the `lib` prefix on Windows too.
pub(crate) fn library_name() -> String {
    format!("libz3{DLL_SUFFIX}")
}

pub(crate) fn library_path() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("noisyn").join(format!("z3-{VERSION}")).join(library_name()))
}

/// Installs Z3 in the user's data folder unless it is there, and returns the library's path.
///
/// pip fetches it, so that the user's index and proxy settings hold, and refuses a file with another hash than
/// ours. Nothing is added to Python's own packages.
pub fn install() -> Result<PathBuf> {
    let failed = |why: &dyn std::fmt::Display| Error::new(format!("cannot install Z3: {why}"));
    let path = library_path().ok_or_else(|| failed(&"this user has no home folder"))?;
    if crate::library::check(&path).is_ok() {
        return Ok(path);
    }
    let folder = path.with_file_name("");
    let unwritable = |error| failed(&format!("{}: {error}", folder.display()));
    let scratch = fs::create_dir_all(&folder).and_then(|()| tempfile::tempdir_in(&folder)).map_err(unwritable)?;
    let hashes = HASHES.map(|hash| format!(" --hash=sha256:{hash}")).concat();
    fs::write(scratch.path().join("pinned.txt"), format!("z3-solver=={VERSION}{hashes}\n")).map_err(unwritable)?;
    let python = if cfg!(windows) { "python" } else { "python3" };
    // Python looks for `pip` in its working folder first, so that must not be the user's.
    let pip = Command::new(python)
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--target=z3"])
        .args(["--require-hashes", "--requirement=pinned.txt"])
        .current_dir(&scratch)
        .output()
        .map_err(|error| failed(&format!("it takes Python with pip, and `{python}` did not start: {error}")))?;
    if !pip.status.success() {
        return Err(failed(&format!("pip failed: {}", String::from_utf8_lossy(&pip.stderr).trim())));
    }
    fs::rename(scratch.path().join("z3/z3/lib").join(library_name()), &path).map_err(unwritable)?;
    crate::library::check(&path).map(|()| path)
}
