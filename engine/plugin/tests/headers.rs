//! The C headers are what cbindgen makes of the sources. With `NOISYN_WRITE_HEADERS=1`, the test writes them.

use std::path::Path;
use std::{env, fs};

use cbindgen::{Builder, Config};
use noisyn_plugin::Laws;

/// cbindgen's names for the instances of `Array<T>`, and the header's.
const RENAMED: [(&str, &str); 5] = [
    ("NoisynNOISYN_", "NOISYN_"),
    ("NoisynArray______u8", "NoisynLanes"),
    ("NoisynArray_u32", "NoisynNumbers"),
    ("NoisynArray_usize", "NoisynSizes"),
    ("NoisynArray_f32", "NoisynFloats"),
];

fn check(folder: &str, source: &str, header: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let config = Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let mut bytes = Vec::new();
    Builder::new().with_config(config).with_src(folder.join(source)).generate().unwrap().write(&mut bytes);
    let text = RENAMED.iter().fold(String::from_utf8(bytes).unwrap(), |text, (old, new)| text.replace(old, new));
    let path = folder.join("include").join(header);
    if env::var_os("NOISYN_WRITE_HEADERS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let advice = "run `NOISYN_WRITE_HEADERS=1 cargo test --release -p noisyn-plugin --test headers`";
    assert!(fs::read_to_string(path).unwrap() == text, "{header} is out of date; {advice}");
}

#[test]
fn the_plugin_header_is_current() {
    check(".", "src/abi.rs", "noisyn_plugin.h");
}

#[test]
fn the_host_header_is_current() {
    check("../capi", "src/lib.rs", "noisyn.h");
}

#[test]
fn the_abi_names_every_law() {
    let source = include_str!("../src/abi.rs");
    for (name, law) in Laws::all().iter_names() {
        let shift = Some(law.bits().ilog2()).filter(|&shift| shift > 0).map(|shift| format!(" << {shift}"));
        let line = format!("pub const NOISYN_{name}: u64 = 1{};", shift.unwrap_or_default());
        assert!(source.contains(&line), "src/abi.rs lacks `{line}`");
    }
}
