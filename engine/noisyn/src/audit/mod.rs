//! Checks a plugin: that it loads, and that what it declares holds on random values.

mod domain;
mod laws;
mod values;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use noisyn_core::{Column, Entry, Examples, Library, Operator, Problem, Stopping, Type};
use noisyn_plugin::abi::NOISYN_ABI_VERSION;
use noisyn_plugin::{Component, Plugin, Role};
use serde::Serialize;

use crate::{Engine, Error, Method, Result, Search, Spec};

/// A grammar that generators, samplers and domains are tried on.
const SMALL: &str = "version: 1, inputs: { x: u8 }, output: u8, grammar: { S: [x, 1, S + S, S & S] }";
/// What an operand stands for in a signature where it is no type, as in `(bits, bits) -> bool`.
const STAND_INS: [&str; 13] =
    ["u1", "u8", "i8", "u13", "u16", "u32", "i32", "u64", "bool", "int", "decimal", "float", "text"];
/// The indices that are tried on each operator.
const INDICES: [&[u32]; 3] = [&[], &[3], &[5, 2]];

/// The result of [`Engine::check_plugin`]. It displays as a report for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The plugin's name.
    pub plugin: String,
    /// A line on each component, with what was tried on it.
    pub components: Vec<String>,
    /// Each broken promise, with values that show it.
    pub faults: Vec<String>,
}

impl Engine {
    /// Loads a plugin beside this engine's own, and tests it. That runs its code, so it must be trusted.
    ///
    /// A domain that needs options or a grammar of its own is tested with `spec`, which names it.
    pub fn check_plugin(&self, path: impl AsRef<Path>, spec: Option<&Spec>, seed: u64) -> Result<Audit> {
        let mut engine = self.clone();
        engine.load_plugin(path)?;
        let Plugin { name, components } = engine.registry().plugins().last().expect("one was just loaded");
        let named = spec.map(|spec| spec.check_alone(engine.registry())).transpose()?.and_then(|spec| spec.domain);
        let is_named = |component: &Component| {
            matches!(component.role, Role::Domain(_)) && named.as_ref().is_some_and(|it| it.name == component.name)
        };
        if let Some(spec) = spec.filter(|_| !components.iter().any(is_named)) {
            return Err(Error::usage(format!("the spec {} names no domain of the plugin `{name}`", spec.origin())));
        }
        let search = Search { timeout: Some(Duration::from_secs(10)), seed, ..Search::default() };
        let mut faults = Vec::new();
        let mut check = |component @ Component { name, role, .. }: &Component| {
            let tried = match role {
                Role::Library(library) => Ok(check_library(&**library, seed, &mut faults)),
                Role::Domain(_) => engine.check_domain(name, spec.filter(|_| is_named(component)), &search),
                _ => engine.rehearse(name, role, &search),
            };
            let tried = tried.unwrap_or_else(|error| {
                faults.push(error.to_string());
                "failed".to_owned()
            });
            format!("{} {name}: {tried}", role.kind())
        };
        let components = components.iter().map(&mut check).collect();
        Ok(Audit { plugin: name.clone(), components, faults })
    }

    /// Runs a generator or a sampler for a few rounds. Algorithm 1 checks each of its replies.
    fn rehearse(&self, name: &str, role: &Role, search: &Search) -> Result<String> {
        let synthesizer = self.spec_or_yaml(&format!("{{ {SMALL} }}"))?.check_alone(self.registry())?;
        let outputs = Column::Words((0..40).map(|x| if x == 7 { 99 } else { x + 1 }).collect());
        let examples =
            Examples { inputs: vec![Column::Words((0..40).collect())], outputs, ty: Type::bits(8), tolerance: 0.0 };
        let problem = Problem::new(synthesizer.grammar.clone(), examples, &synthesizer.objective)?;
        let control = search.start();
        let setup = problem.setup(Default::default(), search.seed, control.limits());
        let method = Method { stopping: Stopping::Rounds(3), ..Method::of(&synthesizer) };
        let (made, method) = match role {
            Role::Generator(make) => (make(setup).map(drop), method.choosing(Some(name), None)),
            _ => (self.registry().sampler(name, setup).map(drop), method.choosing(None, Some(name))),
        };
        if let Err(refusal) = made {
            return Ok(format!("not run, as it refuses a small bit-vector problem: {refusal}"));
        }
        self.solve(&problem, &method, search, &control)?;
        Ok("ran on a small bit-vector problem".to_owned())
    }
}

fn check_library(library: &dyn Library, seed: u64, faults: &mut Vec<String>) -> String {
    let (catalogue, mut tried) = (library.catalogue(), 0);
    if catalogue.is_empty() {
        faults.push("a library has an empty catalogue, so its operators can be neither listed nor checked".to_owned());
    }
    for entry in &catalogue {
        match instances(library, entry) {
            Ok(operators) if operators.is_empty() => {
                faults.push(format!("`{}` is listed as `{}`, but does not resolve", entry.name, entry.signature));
            }
            Ok(operators) => {
                tried += operators.len();
                faults.extend(operators.iter().find_map(|operator| laws::fault(library, operator, seed)));
            }
            Err(error) => faults.push(format!("`{}` cannot be resolved: {error}", entry.name)),
        }
    }
    format!("{} listed, {tried} tried at fixed types, each on {} random rows", catalogue.len(), values::ROWS)
}

/// The operators that a line of a catalogue stands for, at a choice of types.
fn instances(library: &dyn Library, entry: &Entry) -> noisyn_core::Result<Vec<Operator>> {
    let listed = entry.signature.split(['(', ')']).nth(1).unwrap_or_default();
    let types = |stand_in: &str| -> Vec<Type> {
        let names = listed.split(',').map(str::trim).filter(|name| !name.is_empty());
        names.flat_map(|name| name.parse().or_else(|_| stand_in.parse())).collect()
    };
    let mut choices: Vec<_> = STAND_INS.into_iter().map(types).collect();
    choices.dedup();
    let attempts = choices.iter().flat_map(|operands| INDICES.map(|indices| (indices, operands)));
    attempts.filter_map(|(indices, operands)| library.resolve(&entry.name, indices, operands).transpose()).collect()
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "plugin {}, ABI version {NOISYN_ABI_VERSION}", self.plugin)?;
        self.components.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.faults.iter().try_for_each(|fault| writeln!(f, "fault: {fault}"))?;
        if self.faults.is_empty() { writeln!(f, "No fault found.") } else { Ok(()) }
    }
}
