//! JSON arrays of objects and JSON Lines, both as streams. Numbers keep their digits.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::io::Cursor;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::input::Input;
use crate::record::{Record, Source};
use crate::{Error, Unit};

pub(crate) struct Json {
    input: Input,
    unit: Unit,
    open_array: bool,
    count: u64,
    keys: Vec<String>,
    columns: HashMap<String, usize>,
}

impl Json {
    /// Whether text that starts like this holds JSON objects.
    pub fn starts(text: &[u8]) -> bool {
        let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!((marks.next(), marks.next()), (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')))
    }

    pub fn new(mut input: Input) -> Result<Self, Error> {
        if skip_filler(&mut input)? == Some(b'{')
            && let Some(rows) = wrapped_rows(&mut input)?
        {
            return Self::new(Input::new(Cursor::new(rows), None));
        }
        let open_array = input.peek()? == Some(b'[');
        input.consume(usize::from(open_array));
        let unit = if open_array { Unit::Record } else { Unit::Line };
        Ok(Self { input, unit, open_array, count: 0, keys: Vec::new(), columns: HashMap::new() })
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// Moves to the next object, if there is one.
    fn find_object(&mut self) -> Result<bool, Error> {
        loop {
            match skip_filler(&mut self.input)? {
                Some(b'{') => return Ok(true),
                Some(b']') if self.open_array => {
                    self.open_array = false;
                    self.input.consume(1);
                }
                None if self.open_array => return Err(self.input.error("the file ends before its closing `]`")),
                None => return Ok(false),
                Some(_) => return Err(self.input.error(r#"each row must be a JSON object, such as {"x": 1, "y": 2}"#)),
            }
        }
    }
}

impl Source for Json {
    fn next(&mut self, record: &mut Record) -> Result<bool, Error> {
        if !self.find_object()? {
            return Ok(false);
        }
        self.count += 1;
        record.clear();
        record.number = if self.unit == Unit::Line { self.input.line() } else { self.count };
        let (keys, columns) = (&mut self.keys, &mut self.columns);
        let (filled, length) = with_object(&mut self.input, |members| {
            let mut cells = Vec::with_capacity(members.len());
            for (position, (key, value)) in members.iter().enumerate() {
                let key = text(key)?;
                let column = match keys.get(position) {
                    Some(usual) if *usual == key => position,
                    _ => *columns.entry(key.into_owned()).or_insert_with_key(|key| {
                        keys.push(key.clone());
                        keys.len() - 1
                    }),
                };
                cells.push((column, text(value)?));
            }
            cells.sort_by_key(|&(column, _)| column);
            for (column, cell) in cells {
                if column < record.cells.len() {
                    return Err(format!("the key `{}` stands twice in this object", keys[column]));
                }
                record.cells.resize(column);
                record.cells.push(&cell);
            }
            Ok(())
        })?;
        filled.map_err(|message| self.input.error(message))?;
        self.input.consume(length);
        Ok(true)
    }

    fn keys(&self) -> Option<&[String]> {
        Some(&self.keys)
    }
}

/// Passes over what may stand between rows: space, commas, comment lines and a Markdown code fence.
fn skip_filler(input: &mut Input) -> Result<Option<u8>, Error> {
    loop {
        match input.skip_while(|byte| byte.is_ascii_whitespace() || byte == b',')? {
            Some(b'/' | b'`') => input.skip_line()?,
            next => return Ok(next),
        }
    }
}

/// The rows of a document such as `{"data": [{…}, {…}]}`.
fn wrapped_rows(input: &mut Input) -> Result<Option<Vec<u8>>, Error> {
    let (rows, length) = with_object(input, |members| {
        let values = members.iter().map(|(_, value)| value.get().as_bytes());
        let mut lists = values.filter(|value| value.starts_with(b"[") && Json::starts(value));
        lists.next().filter(|_| lists.next().is_none()).map(<[u8]>::to_vec)
    })?;
    if rows.is_none() {
        return Ok(None);
    }
    while input.window()[length..].trim_ascii().is_empty() {
        if !input.extend()? {
            return Ok(rows);
        }
    }
    Ok(None)
}

/// Shows `inspect` the members of the object that starts the window. Also returns the object's length.
fn with_object<T>(input: &mut Input, inspect: impl FnOnce(&[Member]) -> T) -> Result<(T, usize), Error> {
    loop {
        let mut values = serde_json::Deserializer::from_slice(input.window()).into_iter::<Object>();
        let error = match values.next() {
            Some(Ok(object)) => return Ok((inspect(&object.0), values.byte_offset())),
            Some(Err(error)) if !error.is_eof() => Some(error),
            _ => None,
        };
        // A number that the window cuts short reads as a syntax error, so any error waits for the whole row.
        let cut_short = error.is_none() || !input.window().last().is_some_and(u8::is_ascii_whitespace);
        let before = input.window().len();
        if cut_short && (error.is_none() || before < 1 << 22) && input.extend()? {
            continue;
        }
        let Some(error) = error else { return Err(input.error("the file ends inside this JSON object")) };
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        if cause.contains("unicode code point") {
            return Err(input.not_utf8());
        }
        for _ in 1..error.line() {
            input.skip_while(|byte| byte != b'\n')?;
            input.consume(input.window().len().min(1));
        }
        return Err(input.error(format!("this is not valid JSON: {cause}")));
    }
}

/// A string's content, nothing for `null`, and any other value as it is written.
fn text(value: &RawValue) -> Result<Cow<'_, str>, String> {
    Ok(match value.get() {
        "null" => "".into(),
        raw if !raw.starts_with('"') => raw.into(),
        raw if !raw.contains('\\') => raw[1..raw.len() - 1].into(),
        raw => serde_json::from_str::<String>(raw).map_err(|_| format!("{raw} is not valid Unicode"))?.into(),
    })
}

type Member<'a> = (&'a RawValue, &'a RawValue);

/// An object's members in the file's order.
struct Object<'a>(Vec<Member<'a>>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
