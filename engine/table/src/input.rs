use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Place, Unit};

const CHUNK: usize = 1 << 16;

/// The most that one row may take.
pub(crate) const ROW_LIMIT: usize = 64 << 20;

/// A window on a text stream, as UTF-8, that knows its line.
pub(crate) struct Input {
    stream: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    line: u64,
    after_return: bool,
}

impl Input {
    /// A byte-order mark decides the encoding; without one it is `encoding`, or UTF-8.
    pub fn new(stream: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Self { stream: Box::new(decoder.build(stream)), buffer: Vec::new(), start: 0, line: 1, after_return: false }
    }

    /// The bytes read and not yet consumed.
    #[inline]
    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// At least doubles the window, so that parsing it again stays linear. Returns `false` at the end of the stream.
    pub fn extend(&mut self) -> Result<bool, Error> {
        if self.window().len() > ROW_LIMIT {
            return Err(self.error("this row is longer than 64 MB; is a closing quote missing?"));
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        let wanted = CHUNK.max(self.buffer.len());
        Ok(self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// The next byte, or `None` at the end of the stream.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        if self.window().is_empty() {
            self.extend()?;
        }
        Ok(self.window().first().copied())
    }

    /// Moves past `count` bytes. CR, LF and CR LF each end a line.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        for &byte in &self.buffer[self.start..self.start + count] {
            self.line += u64::from((byte == b'\r') | ((byte == b'\n') & !self.after_return));
            self.after_return = byte == b'\r';
        }
        self.start += count;
    }

    /// As [`consume`](Self::consume), for bytes of which only the last can end a line.
    #[inline]
    pub fn consume_line(&mut self, count: usize) {
        self.start += count.saturating_sub(1);
        self.after_return = false;
        self.consume(count.min(1));
    }

    /// Moves past the bytes that satisfy `skip`, and returns the next.
    #[inline]
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<Option<u8>, Error> {
        loop {
            match self.peek()? {
                Some(byte) if skip(byte) => self.consume(1),
                next => return Ok(next),
            }
        }
    }

    /// Moves to the end of this line.
    pub fn skip_line(&mut self) -> Result<(), Error> {
        self.skip_while(|byte| !is_line_end(byte)).map(drop)
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::at(Place { unit: Unit::Line, number: self.line }, message)
    }

    pub fn not_utf8(&self) -> Error {
        self.error("this is not UTF-8 text; save it as UTF-8, or name its encoding, as in `--encoding windows-1252`")
    }
}

#[inline]
pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
