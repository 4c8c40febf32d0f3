//! YAML specs: read once, then checked against the columns of some data.

mod budget;
mod document;
mod grammar;
mod objective;
mod raw;

use std::fmt;
use std::sync::Arc;

use noisyn_core::{Grammar, Library, Objective, Options, Stopping, Term, Type};

use self::document::{Document, Path};
use self::raw::{Entries, Form, Text};
use crate::error::{Error, Fault};
use crate::infer::{Checker, Scope, parse_type};
use crate::syntax::{self, Definition};

/// The JSON Schema of specs, for editors.
pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(raw::Spec).as_value())
}

/// The types that a spec allows for a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// This one.
    Exactly(Type),
    /// A bit-vector whose width follows the data.
    Bits,
    /// Whatever the data has.
    Any,
    /// Whatever the column holds, with every number as a decimal.
    Typed,
}

impl Kind {
    /// Whether a column may have this type.
    pub fn admits(self, ty: Type) -> bool {
        match self {
            Self::Exactly(own) => own == ty,
            Self::Bits => matches!(ty, Type::Bits { .. }),
            Self::Any | Self::Typed => true,
        }
    }

    /// The declared type, or else `open`.
    pub fn or(self, open: Type) -> Type {
        if let Self::Exactly(ty) = self { ty } else { open }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exactly(ty) => ty.fmt(f),
            Self::Bits => f.write_str("bits"),
            Self::Any => f.write_str("any"),
            Self::Typed => f.write_str("typed"),
        }
    }
}

/// The inputs that a spec takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// The columns with these names.
    Named(Vec<(String, Kind)>),
    /// All the data's columns but the target.
    Columns(Kind),
}

/// A plugin that a spec asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Its name.
    pub name: String,
    /// Its settings.
    pub options: Options,
}

/// A spec made concrete: every type is known, and every operator found.
#[derive(Clone, Debug)]
pub struct Synthesizer {
    /// The space of programs.
    pub grammar: Grammar,
    /// What to minimise.
    pub objective: Objective,
    /// When Algorithm 1 stops.
    pub stopping: Stopping,
    /// The generator, if the spec names one.
    pub generator: Option<Choice>,
    /// The sampler, if the spec names one.
    pub sampler: Option<Choice>,
    /// The domain that supplies the cost, if there is one.
    pub domain: Option<Choice>,
}

/// A value of the spec, with what was parsed from it.
struct Placed<T> {
    path: Path,
    text: String,
    parsed: T,
}

impl Document {
    fn parse<T>(
        &self,
        path: Path,
        Text(text): Text,
        parse: impl FnOnce(&str) -> Result<T, Fault>,
    ) -> Result<Placed<T>, Error> {
        let parsed = parse(&text).map_err(|fault| self.within(&path, &text, fault))?;
        Ok(Placed { path, text, parsed })
    }

    fn place<T>(&self, value: &Placed<T>, fault: Fault) -> Error {
        self.within(&value.path, &value.text, fault)
    }

    /// A mistake in the whole of the key or value at `path`, which starts with `text`.
    fn refuse(&self, path: &Path, text: &str, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.within(path, text, Fault::new(&(0..text.len()), message).help(help))
    }
}

/// A YAML spec whose syntax is right. It is cheap to clone.
#[derive(Clone)]
pub struct Spec(Arc<Parsed>);

struct Parsed {
    document: Document,
    description: Option<String>,
    inputs: Inputs,
    output: Kind,
    tolerance: Option<f64>,
    operators: Vec<Placed<Definition>>,
    grammar: grammar::Parsed,
    objective: objective::Parsed,
    stopping: Stopping,
    generator: Option<Choice>,
    sampler: Option<Choice>,
    domain: Option<Choice>,
}

impl Spec {
    /// Reads a spec. Messages call it `origin`, which is its path or name.
    pub fn parse(origin: &str, source: &str) -> Result<Self, Error> {
        let document = Document::new(origin, source);
        let mut raw: raw::Spec = document.read()?;
        if !matches!(&*raw.version.0, "1" | "1.0") {
            let message = format!("this release reads specs of version 1, not {}", raw.version.0);
            return Err(document.refuse(&Path::top("version"), "", message, "write `version: 1`, or upgrade noisyn"));
        }
        if raw.tolerance.is_some_and(|tolerance| !(0.0..f64::INFINITY).contains(&tolerance)) {
            return Err(document.refuse(&Path::top("tolerance"), "", "a tolerance must be 0 or more", "try 0.005"));
        }
        let objective = objective::Parsed::new(&document, &mut raw)?;
        let kind = |path, text| document.parse(path, text, parse_kind).map(|kind| kind.parsed);
        let inputs = match raw.inputs {
            None if raw.domain.is_some() => Inputs::Named(Vec::new()),
            None => Inputs::Columns(Kind::Any),
            Some(Form::Plain(text)) => Inputs::Columns(kind(Path::top("inputs"), text)?),
            Some(Form::Map(Entries(entries))) => {
                let input =
                    |(name, text): (String, _)| Ok((name.clone(), kind(Path::top("inputs").value(&name), text)?));
                Inputs::Named(entries.into_iter().map(input).collect::<Result<_, Error>>()?)
            }
        };
        let output = match raw.output {
            Some(text) => kind(Path::top("output"), text)?,
            None if raw.domain.is_some() => Kind::Exactly(Type::Opaque),
            None => Kind::Any,
        };
        let definition = |(index, text)| {
            let definition = document.parse(Path::top("operators").item(index), text, syntax::definition)?;
            if definition.parsed.body.is_some() || raw.domain.is_some() {
                return Ok(definition);
            }
            let help = "add `= expression`; only a spec with a `domain` can leave it out";
            Err(document.refuse(&definition.path, &definition.text, "this operator has no body", help))
        };
        Ok(Self(Arc::new(Parsed {
            description: raw.description,
            tolerance: raw.tolerance,
            operators: raw.operators.into_iter().flatten().enumerate().map(definition).collect::<Result<_, _>>()?,
            grammar: grammar::Parsed::new(&document, raw.grammar, raw.max_nodes, &inputs)?,
            stopping: raw.stop.map_or(Ok(Stopping::default()), |stop| stopping(&document, stop))?,
            generator: choice(&document, "generator", raw.generator)?,
            sampler: choice(&document, "sampler", raw.sampler)?,
            domain: choice(&document, "domain", raw.domain)?,
            objective,
            inputs,
            output,
            document,
        })))
    }

    /// The path or name that it was read from.
    pub fn origin(&self) -> &str {
        &self.0.document.origin
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.document.source
    }

    /// What it says that it is for.
    pub fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The inputs that it takes.
    pub fn inputs(&self) -> &Inputs {
        &self.0.inputs
    }

    /// The output that it gives.
    pub fn output(&self) -> Kind {
        self.0.output
    }

    /// How far a float or decimal may be from the output and still be right, if the spec says.
    pub fn tolerance(&self) -> Option<f64> {
        self.0.tolerance
    }

    /// The nonterminals that no program uses, since no rule leads to them from the first.
    pub fn unreachable(&self) -> Vec<&str> {
        self.0.grammar.unreachable().collect()
    }

    /// An error about a top-level key's value that only the caller can see, such as an unknown generator.
    pub fn error_at(&self, key: &str, message: &str) -> Error {
        let path = Path::top(key).value("name");
        self.0.document.within(&path, "", Fault::new(&(0..0), message))
    }

    /// Makes the synthesizer for data with these columns.
    pub fn check(&self, inputs: &[(String, Type)], output: Type, library: &dyn Library) -> Result<Synthesizer, Error> {
        let Parsed { document, grammar, objective, operators, .. } = &*self.0;
        if !self.output().admits(output) {
            let message = format!("the spec's output is {}, but the data's is {output}", self.output());
            return Err(document.refuse(&Path::top("output"), "", message, "change it, or leave it out"));
        }
        let mut checker = self.checker(inputs, Some(output), library)?;
        let scope =
            Scope { inputs, inputs_are_columns: matches!(self.inputs(), Inputs::Columns(_)), ..Scope::default() };
        let grammar = grammar.check(document, &mut checker, scope, output)?;
        let objective = objective.check(document, &mut checker, scope, &grammar)?;
        for (index, definition) in operators.iter().enumerate() {
            checker.check_unused(index).map_err(|fault| document.place(definition, fault))?;
        }
        let Parsed { stopping, generator, sampler, domain, .. } = &*self.0;
        let [generator, sampler, domain] = [generator, sampler, domain].map(Clone::clone);
        Ok(Synthesizer { grammar, objective, stopping: *stopping, generator, sampler, domain })
    }

    /// Makes the synthesizer without data. Types that would follow the data are taken to be the first of `u32`, `int`,
    /// `decimal`, `float`, `text`, `bool` and `date` that the spec works for, and one input `x` stands for the columns.
    pub fn check_alone(&self, library: &dyn Library) -> Result<Synthesizer, Error> {
        let at = |open: Type| {
            let ty = |kind: Kind| kind.or(if kind.admits(open) { open } else { Type::bits(32) });
            let inputs = match self.inputs() {
                Inputs::Named(inputs) => inputs.iter().map(|(name, kind)| (name.clone(), ty(*kind))).collect(),
                Inputs::Columns(kind) => vec![("x".to_owned(), ty(*kind))],
            };
            self.check(&inputs, ty(self.output()), library)
        };
        let others = [Type::Int, Type::Decimal, Type::Float, Type::Text, Type::Bool, Type::Date];
        // Of the attempts that fail, the one that got furthest is likeliest to show the real mistake.
        others.into_iter().fold(at(self.output().or(Type::bits(32))), |best, open| {
            best.or_else(|error| at(open).map_err(|other| if other.line() > error.line() { other } else { error }))
        })
    }

    /// As [`expression`](crate::expression), with the spec's own operators too.
    pub fn expression(
        &self,
        text: &str,
        inputs: &[(String, Type)],
        output: Option<Type>,
        library: &dyn Library,
    ) -> Result<Term, Error> {
        let stand_in = output.or(inputs.first().map(|input| input.1)).map(|ty| self.output().or(ty));
        self.checker(inputs, stand_in, library)?.expression(text, inputs, output)
    }

    fn checker<'a>(
        &'a self,
        inputs: &[(String, Type)],
        output: Option<Type>,
        library: &'a dyn Library,
    ) -> Result<Checker<'a>, Error> {
        let mut checker = Checker::new(library, inputs, output);
        for definition in &self.0.operators {
            checker.define(&definition.parsed).map_err(|fault| self.0.document.place(definition, fault))?;
        }
        Ok(checker)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Spec").field(&self.origin()).finish()
    }
}

fn parse_kind(name: &str) -> Result<Kind, Fault> {
    match name {
        "bits" => Ok(Kind::Bits),
        "any" => Ok(Kind::Any),
        "typed" => Ok(Kind::Typed),
        _ => parse_type(name, &(0..name.len())).map(Kind::Exactly),
    }
}

fn choice(document: &Document, key: &str, plugin: Option<raw::Plugin>) -> Result<Option<Choice>, Error> {
    let mut options: Vec<_> = match plugin {
        None => return Ok(None),
        Some(Form::Plain(Text(name))) => vec![("name".to_owned(), name)],
        Some(Form::Map(Entries(entries))) => entries.into_iter().map(|(key, Text(value))| (key, value)).collect(),
    };
    let Some(position) = options.iter().position(|(key, _)| key == "name") else {
        let help = format!("write it like `{key}: {{ name: NAME, OPTION: VALUE }}`");
        return Err(document.refuse(&Path::top(key), "", format!("the {key} has no name"), help));
    };
    Ok(Some(Choice { name: options.remove(position).1, options: Options(options) }))
}

fn stopping(document: &Document, stop: Form<raw::Never, raw::Stop>) -> Result<Stopping, Error> {
    match stop {
        Form::Plain(Text(word)) if word == "repeat" => Ok(Stopping::Repeat),
        Form::Plain(Text(word)) if word == "time" => Ok(Stopping::Time),
        Form::Map(raw::Stop { rounds: Some(rounds @ 1..), within: None }) => Ok(Stopping::Rounds(rounds)),
        Form::Map(raw::Stop { rounds: None, within: Some(epsilon @ 0.0..) }) => Ok(Stopping::Within(epsilon)),
        _ => {
            let help = "write `repeat`, `time`, `{ rounds: 10 }` or `{ within: 0.01 }`";
            Err(document.refuse(&Path::top("stop"), "", "this is no stopping rule", help))
        }
    }
}
