//! Runs the binary in a scratch folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

/// A folder that is removed when the test ends.
pub struct Scratch(tempfile::TempDir);

/// What one command did. It displays as a transcript, for snapshots.
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// A folder with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| scratch.write(name, content));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `noisyn` with these arguments, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_noisyn"));
        command.args(arguments).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs `noisyn` with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        self.run_with(&line.split_whitespace().collect::<Vec<_>>(), "")
    }

    /// Runs `noisyn` with these arguments, and a short text on its standard input.
    pub fn run_with(&self, arguments: &[&str], input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        // The command may end before it reads.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        // Lines of progress start with the seconds passed, and appear only on a slow machine.
        let is_progress = |line: &str| line.split_once(" s  ").is_some_and(|(time, _)| time.parse::<u32>().is_ok());
        let stderr = text(output.stderr).split_inclusive('\n').filter(|line| !is_progress(line)).collect();
        Run { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr }
    }
}

impl Run {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.code, 0, "{self}");
        self.stdout
    }

    /// The same, parsed as JSON.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.output()).unwrap()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.stdout)?;
        self.stderr.lines().try_for_each(|line| writeln!(f, "stderr: {line}"))?;
        if self.code == 0 { Ok(()) } else { writeln!(f, "exit {}", self.code) }
    }
}

/// The text of a file of the project, such as `dsl-specs/bitsyn.yaml`.
pub fn project_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

/// A bundled example table, such as `trace`.
pub fn example(name: &str) -> String {
    project_file(&format!("dsl-specs/examples/{name}.csv"))
}

/// The `row` of each outlier in a JSON report.
pub fn flagged(report: &serde_json::Value) -> Vec<u64> {
    report["outliers"].as_array().unwrap().iter().map(|outlier| outlier["row"].as_u64().unwrap()).collect()
}

/// Well-mixed bits for each number, the same on every machine.
pub fn scrambled(number: u64) -> u64 {
    let mix = |word: u64, _| (word ^ word >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..3).fold(number + 1, mix) >> 1
}

/// Installs Z3 for the tests that need it, unless it is there.
pub fn with_z3() {
    static INSTALLED: std::sync::Once = std::sync::Once::new();
    INSTALLED.call_once(|| assert!(Scratch::with(&[]).run("setup z3").output().contains("is installed")));
}
