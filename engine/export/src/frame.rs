//! The file around a body: helpers, and a function or a query.

use noisyn_core::Type;

use crate::Target::{self, *};
use crate::helpers::Helpers;
use crate::lower::{Body, Step};
use crate::names::quoted;

pub struct Frame<'a> {
    pub target: Target,
    pub name: &'a str,
    pub table: &'a str,
    pub parameters: &'a [(String, Type)],
    pub body: Body,
}

impl Frame<'_> {
    pub fn write(&self, helpers: &Helpers) -> String {
        let (heading, main) = match self.target {
            C => ("// Exported by noisyn.\n#include <stdbool.h>\n#include <stdint.h>", self.c()),
            Rust => ("// Exported by noisyn.", self.rust()),
            Python => ("# Exported by noisyn.", self.python()),
            JavaScript => ("// Exported by noisyn.", self.javascript()),
            _ => ("-- Exported by noisyn, for DuckDB.", self.sql()),
        };
        let is_import =
            |part: &&str| self.target == Python && (part.starts_with("import ") || part.starts_with("from "));
        let (imports, mut parts): (Vec<_>, Vec<_>) =
            helpers.reached(self.body.calls.iter().map(String::as_str)).into_iter().partition(is_import);
        let heading = [&[heading], &imports[..]].concat().join("\n");
        parts.insert(0, &heading);
        parts.push(&main);
        parts.join(if self.target == Python { "\n\n\n" } else { "\n\n" })
    }

    /// The parameter list, from each parameter's name, its type, and whether it is read.
    fn parameters(&self, declare: impl Fn(&str, Type, bool) -> String) -> String {
        let declared = self.parameters.iter().zip(&self.body.reads).map(|((name, ty), read)| declare(name, *ty, *read));
        declared.collect::<Vec<_>>().join(", ")
    }

    fn steps(&self, line: impl Fn(&Step) -> String) -> String {
        self.body.steps.iter().map(|step| line(step) + "\n").collect()
    }

    /// The result, or the undefined value on a row that the engine would not read, and that raises no error here.
    fn result(&self) -> String {
        let (target, mut tests) = (self.target, Vec::new());
        for ((name, ty), _) in self.parameters.iter().zip(&self.body.reads).filter(|(_, read)| **read) {
            match ty {
                Type::Bool => tests.push(name.clone()),
                // A cast would round a fraction.
                Type::Bits { .. } if target == Sql => tests.push(format!("nullif({name}::DOUBLE % 1 = 0, false)")),
                _ => {}
            }
        }
        if tests.is_empty() { self.body.result.clone() } else { target.guarded(&tests, &self.body.result, Type::Text) }
    }

    fn c(&self) -> String {
        let (name, result, ty) = (self.name, &self.body.result, C.passed(self.body.ty));
        let parameters = self.parameters(|name, ty, _| format!("{} {name}", C.passed(ty)));
        let parameters = if parameters.is_empty() { "void" } else { &parameters };
        let unread = self.parameters.iter().zip(&self.body.reads).filter(|(_, read)| !**read);
        let unread: String = unread.map(|((name, _), _)| format!("    (void){name};\n")).collect();
        let steps = self.steps(|Step { name, code, ty, .. }| format!("    const {} {name} = {code};", C.lane(*ty)));
        format!("{ty} {name}({parameters}) {{\n{unread}{steps}    return {result};\n}}\n")
    }

    fn rust(&self) -> String {
        let (name, result, ty) = (self.name, &self.body.result, Rust.passed(self.body.ty));
        let parameters =
            self.parameters(|name, ty, read| format!("{}{name}: {}", if read { "" } else { "_" }, Rust.passed(ty)));
        let steps = self.steps(|Step { name, code, .. }| format!("    let {name} = {code};"));
        format!("pub fn {name}({parameters}) -> {ty} {{\n{steps}    {result}\n}}\n")
    }

    fn python(&self) -> String {
        let steps = self.steps(|Step { name, code, .. }| format!("    {name} = {code}"));
        let parameters = self.parameters(|name, _, _| name.into());
        format!("def {}({parameters}):\n{steps}    return {}\n", self.name, self.result())
    }

    fn javascript(&self) -> String {
        let steps = self.steps(|Step { name, code, .. }| {
            let is_parameter = self.parameters.iter().any(|parameter| parameter.0 == *name);
            format!("  {}{name} = {code};", if is_parameter { "" } else { "const " })
        });
        let parameters = self.parameters(|name, _, _| name.into());
        format!("export function {}({parameters}) {{\n{steps}  return {};\n}}\n", self.name, self.result())
    }

    /// Each level of steps is a common table expression, since an alias would be copied into each of its uses.
    fn sql(&self) -> String {
        let (mut steps, mut source, mut stages) = (Vec::from_iter(&self.body.steps), quoted(self.table), Vec::new());
        steps.sort_by_key(|step| step.level);
        for level in steps.chunk_by(|a, b| a.level == b.level) {
            let columns: Vec<_> = level.iter().map(|step| format!("{} AS {}", step.code, step.name)).collect();
            let stage = format!("_noisyn_step{}", stages.len() + 1);
            stages.push(format!("  {stage} AS (SELECT *, {} FROM {source})", columns.join(", ")));
            source = stage;
        }
        let (with, exclude) = match steps.iter().map(|step| &*step.name).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => (String::new(), String::new()),
            names => (format!("WITH\n{}\n", stages.join(",\n")), format!(" EXCLUDE ({names})")),
        };
        let result = self.result();
        format!("{with}SELECT *{exclude},\n  {result} AS {}\nFROM {source};\n", quoted(self.name))
    }
}
