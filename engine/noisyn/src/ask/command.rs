//! An oracle that is a program: it stays running, and answers each line with a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::{Oracle, Question, Reply};
use crate::{Cancel, Error, ErrorKind, Result};

const LONGEST_LINE: u64 = 1 << 20;
/// How often a wait looks at the switch that cancels it.
const POLL: Duration = Duration::from_millis(20);
/// The time that a program has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_millis(200);
const ESCAPES: [(&str, &str); 3] = [("\t", "\\t"), ("\n", "\\n"), ("\r", "\\r")];

/// Writes a prompt and reads a line, on a thread of its own so that the wait can be given up.
pub(crate) struct Lines {
    prompts: Sender<String>,
    lines: Receiver<io::Result<Option<String>>>,
    cancel: Cancel,
}

impl Lines {
    pub fn new(mut to: impl Write + Send + 'static, from: impl Read + Send + 'static, cancel: Cancel) -> Result<Self> {
        let ((prompts, asked), (answer, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        let mut from = BufReader::new(from);
        let mut exchange = move |prompt: String| {
            // A program that has ended shows as the end of its output.
            to.write_all(prompt.as_bytes()).and_then(|()| to.flush()).ok();
            let mut line = String::new();
            match from.by_ref().take(LONGEST_LINE).read_line(&mut line)? as u64 {
                LONGEST_LINE => Err(io::Error::other("the line does not end")),
                _ => Ok(line.lines().next().map(str::to_owned)),
            }
        };
        std::thread::Builder::new().spawn(move || asked.iter().try_for_each(|prompt| answer.send(exchange(prompt))))?;
        Ok(Self { prompts, lines, cancel })
    }

    /// The next line. There is none at the end of the stream, or once the wait is cancelled.
    pub fn exchange(&self, prompt: String, patience: Duration) -> io::Result<Option<String>> {
        let start = Instant::now();
        if self.cancel.is_cancelled() || self.prompts.send(prompt).is_err() {
            return Ok(None);
        }
        loop {
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return line,
                Err(error) if error == RecvTimeoutError::Disconnected || self.cancel.is_cancelled() => return Ok(None),
                Err(_) if start.elapsed() >= patience => return Err(io::ErrorKind::TimedOut.into()),
                Err(_) => {}
            }
        }
    }
}

/// A running program as an [`Oracle`]. It is ended when this is dropped.
///
/// Each question is a line on its standard input: the inputs, apart by tabs, with numbers in decimal. It prints the
/// output on a line, or an empty line to skip. Tabs, line breaks and backslashes in a text are escaped as in C.
pub struct OracleCommand {
    child: Child,
    lines: Option<Lines>,
    patience: Duration,
}

impl OracleCommand {
    /// Starts a command in the shell. It may take up to `patience` for each answer.
    pub fn start(command: &str, patience: Duration, cancel: Cancel) -> Result<Self> {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let mut process = Command::new(shell);
        // In a group of its own, Ctrl-C does not reach it, and whatever it starts can be ended with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut process, 0);
        let child = process.args([flag, command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut oracle =
            Self { child: child.map_err(|error| Error::from(error).in_file(shell))?, lines: None, patience };
        let pipes = oracle.child.stdin.take().zip(oracle.child.stdout.take());
        oracle.lines = pipes.map(|(to, from)| Lines::new(to, from, cancel)).transpose()?;
        Ok(oracle)
    }

    /// How the program ended, if it does so soon.
    fn ending(&mut self) -> Option<std::process::ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.child.try_wait().ok().flatten()
    }
}

impl Oracle for OracleCommand {
    fn reply(&mut self, question: &Question) -> Result<Reply> {
        let Some(lines) = &self.lines else { return Ok(Reply::Stop) };
        let escape = |cell: &str| {
            ESCAPES.iter().fold(cell.replace('\\', "\\\\"), |cell, (raw, escaped)| cell.replace(raw, escaped))
        };
        let unescape =
            |piece: &str| ESCAPES.iter().fold(piece.to_owned(), |piece, (raw, escaped)| piece.replace(escaped, raw));
        let cells: Vec<_> = question.inputs.iter().map(|(_, cell)| escape(cell)).collect();
        let (number, shown) = (question.number, cells.join(" "));
        let why = match lines.exchange(cells.join("\t") + "\n", self.patience) {
            Ok(Some(line)) if line.is_empty() => return Ok(Reply::Skip),
            Ok(Some(line)) => {
                return Ok(Reply::Answer(line.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\")));
            }
            Ok(None) if lines.cancel.is_cancelled() => return Ok(Reply::Stop),
            Ok(None) => {
                self.ending().map_or("it closed its output".into(), |status| format!("it ended, with {status}"))
            }
            Err(error) if error.kind() == io::ErrorKind::TimedOut => format!(
                "{} s passed. It must flush its output after each line; if it is just slow, raise `--oracle-timeout`",
                self.patience.as_secs_f64()
            ),
            Err(error) => error.to_string(),
        };
        Err(Error::new(ErrorKind::Engine, format!("the oracle did not answer question {number} ({shown}): {why}")))
    }
}

impl Drop for OracleCommand {
    fn drop(&mut self) {
        self.lines = None;
        if self.ending().is_none() {
            #[cfg(unix)]
            rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.child),
                rustix::process::Signal::KILL,
            )
            .ok();
            self.child.kill().and_then(|()| self.child.wait()).ok();
        }
    }
}
