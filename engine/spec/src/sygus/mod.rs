//! SyGuS files, of version 1 or 2, over Booleans, bit-vectors, integers and strings.

mod answer;
mod constraints;
mod grammar;
mod literal;
mod sexp;
mod terms;

use noisyn_core::{Examples, Grammar, Library, Op, Operator, Semantics, Term, Type};

use self::answer::Spelling;
pub use self::constraints::{Constraints, Equation};
use self::literal::literal;
use self::sexp::Sexp;
use self::terms::Symbols;
use crate::error::{Error, Fault, at_most};
use crate::limits::{SYGUS_BYTES, SYGUS_ITEMS, SYGUS_TOKENS};

/// The commands that are read, each with its shape.
const COMMANDS: [(&str, &str); 11] = [
    ("set-logic", "(set-logic BV)"),
    ("set-info", "(set-info :name value)"),
    ("set-option", "(set-option :name value)"),
    ("set-feature", "(set-feature :name true)"),
    ("define-sort", "(define-sort Word (_ BitVec 32))"),
    ("define-fun", "(define-fun twice ((x Int)) Int (+ x x))"),
    ("declare-var", "(declare-var x Int)"),
    ("synth-fun", "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x 1 (+ S S)))))"),
    ("assume", "(assume (> x 0))"),
    ("constraint", "(constraint (= (f 1) 2))"),
    ("check-synth", "(check-synth)"),
];

/// The problem in a SyGuS file.
#[derive(Clone, Debug)]
pub struct Task {
    /// The function's grammar; if the file gives none, the usual operators of its sorts.
    pub grammar: Grammar,
    /// The constraints that give the function's value at some point, in the file's order.
    pub examples: Examples,
    /// The other constraints, if there are any.
    pub constraints: Option<Constraints>,
    spelling: Spelling,
}

impl Task {
    /// Reads a SyGuS file. Messages call it `origin`.
    pub fn parse(origin: &str, source: &str, library: &dyn Library) -> Result<Self, Error> {
        read(source, library).map_err(|fault| fault.locate(origin, source))
    }

    /// The `define-fun` of a program of the grammar, with each operator and literal written as the file writes it.
    pub fn answer(&self, program: &Term) -> noisyn_core::Result<String> {
        self.spelling.definition(program)
    }
}

fn read(source: &str, library: &dyn Library) -> Result<Task, Fault> {
    let is_gap = |byte: u8| byte.is_ascii_whitespace() || b"()\"|\xa0".contains(&byte);
    let starts_token = |pair: &&[u8]| b"(\"|".contains(&pair[1]) || (is_gap(pair[0]) && !is_gap(pair[1]));
    let is_dense = || source.as_bytes().windows(2).filter(starts_token).count() > SYGUS_TOKENS;
    if source.len() > SYGUS_BYTES || (source.len() > SYGUS_TOKENS && is_dense()) {
        let message = format!("a SyGuS file may have at most {} MiB, and {SYGUS_TOKENS} tokens", SYGUS_BYTES >> 20);
        return Err(Fault::new(&(0..1), message).help("give the examples to `noisyn learn` as a table"));
    }
    let symbols = Symbols::new(library);
    let (target, assumptions, claims, is_asked) = Default::default();
    let is_assumption = |command: Result<Sexp, _>| command.is_ok_and(|it| matches!(it.form(), Some(("assume", _))));
    let has_assumptions = source.contains("assume") && sexp::commands(source)?.any(is_assumption);
    let mut reader = Reader { source, symbols, target, assumptions, claims, has_assumptions, is_asked };

    for command in sexp::commands(source)? {
        reader.command(&command?)?;
    }
    let Reader { mut symbols, target, assumptions, claims, .. } = reader;
    let missing = || Fault::new(&(0..0), "there is no `synth-fun`").help("declare the function to find with one");
    let (function, mut task, at) = target.ok_or_else(missing)?;
    task.constraints = constraints::analyse(&mut symbols, function, &assumptions, claims, &mut task, &at)?;
    Ok(task)
}

struct Reader<'a> {
    source: &'a str,
    symbols: Symbols<'a>,
    /// The function to find, its task so far, and where it is declared.
    target: Option<(Op, Task, crate::error::Span)>,
    assumptions: Vec<Term>,
    claims: Vec<Term>,
    /// An assumption weakens the constraints before it too, so in a file that has one no example is plain.
    has_assumptions: bool,
    /// Whether `check-synth` has been read.
    is_asked: bool,
}

impl<'a> Reader<'a> {
    fn command(&mut self, command: &Sexp<'a>) -> Result<(), Fault> {
        let (name, parts) = command.form().ok_or_else(|| command.malformed("a command", "(set-logic BV)"))?;
        match (name, parts) {
            ("constraint" | "assume", _) if self.is_asked => {
                return Err(Fault::new(&command.span, format!("this `{name}` follows `check-synth`"))
                    .help("noisyn answers once; move `(check-synth)` to the end"));
            }
            ("check-synth", _) => self.is_asked = true,
            ("constraint", [claim]) if self.example(claim) => {}
            ("constraint", [claim]) => self.claims.push(self.symbols.claim(claim)?),
            ("assume", [premise]) => self.assumptions.push(self.symbols.formula(premise)?),
            ("set-logic" | "set-info" | "set-option" | "set-options" | "set-feature", _) => {}
            ("define-sort", [name, .., sort]) => self.symbols.define_sort(name, sort)?,
            ("define-fun", [name, parameters, sort, body]) => self.symbols.define(name, parameters, sort, body)?,
            ("declare-var", [name, sort]) => self.symbols.declare(name, sort)?,
            ("synth-fun", [name, ..]) if self.target.is_some() => {
                return Err(Fault::new(&name.span, "this is a second function to find")
                    .help("noisyn finds one function; give each a file of its own"));
            }
            ("synth-fun", [name, parameters, sort, rules @ ..]) if rules.len() <= 2 => {
                self.synth_fun(name, parameters, sort, rules)?;
            }
            _ => {
                let fault = Fault::new(&command.span, format!("noisyn cannot read this `{name}` command"));
                let names = COMMANDS.map(|(name, _)| name);
                return Err(match COMMANDS.iter().find(|(own, _)| *own == name) {
                    Some((_, shape)) => fault.help(format!("write it like `{shape}`")),
                    None => fault.suggest(name, names, &format!("use {}", crate::error::one_of(names))),
                });
            }
        }
        let formulas = self.claims.len() + self.assumptions.len();
        at_most(SYGUS_ITEMS, formulas, "constraints that are no plain examples", &command.span)?;
        at_most(SYGUS_ITEMS, self.symbols.variables.len(), "variables", &command.span)
    }

    fn synth_fun(
        &mut self,
        name: &Sexp<'a>,
        parameters: &Sexp<'a>,
        sort: &Sexp<'a>,
        rules: &[Sexp<'a>],
    ) -> Result<(), Fault> {
        let (inputs, output) = (self.symbols.parameters(parameters)?, self.symbols.sort(sort)?);
        let mut spelling = Spelling::new(self.source, name, parameters, sort, rules.len() == 1);
        let grammar = match rules.last() {
            Some(rules) => grammar::read(&mut self.symbols, &mut spelling, self.source, &inputs, output, rules)?,
            None => grammar::usual(&mut self.symbols, &mut spelling, &inputs, output, &name.span)?,
        };
        let types: Vec<Type> = inputs.iter().map(|input| input.1).collect();
        let function = Op::from(Operator::with_semantics(name.name()?, &types, output, Semantics::Opaque));
        self.symbols.add_function(name, function.clone())?;
        let task = Task { grammar, examples: Examples::new(types, output), constraints: None, spelling };
        self.target = Some((function, task, name.span.clone()));
        Ok(())
    }

    /// Takes `(= (f LITERALS) LITERAL)`, either way round, as an example without building a term.
    fn example(&mut self, claim: &Sexp) -> bool {
        let (Some((function, task, _)), Some(("=", [left, right]))) = (&mut self.target, claim.form()) else {
            return false;
        };
        let Some((arguments, result)) = [(left, right), (right, left)].into_iter().find_map(|(call, result)| {
            call.form().filter(|(name, _)| *name == function.name).map(|(_, arguments)| (arguments, result))
        }) else {
            return false;
        };
        let typed =
            |(sexp, ty): (&Sexp, &Type)| literal(sexp).ok()?.filter(|(_, own)| own == ty).map(|(value, _)| value);
        let inputs: Option<Vec<_>> = arguments.iter().zip(&function.operands).map(typed).collect();
        let is_plain = arguments.len() == function.operands.len() && !self.has_assumptions;
        let example = inputs.zip(typed((result, &function.result))).filter(|_| is_plain);
        example.is_some_and(|(inputs, output)| task.examples.push(&task.grammar.inputs, &inputs, &output).is_ok())
    }
}
