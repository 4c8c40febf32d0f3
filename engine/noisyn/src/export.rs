//! Programs as code that stands alone.

use noisyn_core::{Node, Op, Operator, Semantics, Term, Type, Value};
use noisyn_export::{Export, Target};

use crate::notation::{Notation, folded};
use crate::program::exportable;
use crate::{Engine, Error, Program, Result};

impl Engine {
    /// The program as source code that needs nothing but its language's standard library.
    ///
    /// Like [`Program::apply`], the code gives no value where a missing input or a new category would choose a branch.
    pub fn export(&self, program: &Program, export: &Export) -> Result<String> {
        let inputs: Vec<_> = program.inputs().iter().map(|field| (field.name.clone(), field.ty)).collect();
        let term = match program.guesses().filter(|_| export.target() != Target::SmtLib) {
            Some(guesses) => self.checking_categories(program, &unless(&guesses, program.term()))?,
            None => program.term().clone(),
        };
        Ok(export.write(&term, &inputs, self.registry())?)
    }

    /// A term in which each of the program's categorical inputs is one of its known values, or undefined.
    fn checking_categories(&self, program: &Program, term: &Term) -> Result<Term> {
        let call = |name: &str, operands: &[&Term]| -> Result<Term> {
            let types = Vec::from_iter(operands.iter().map(|operand| operand.ty()));
            let found = self.registry().resolve(name, &[], &types)?;
            let op = found.ok_or_else(|| Error::usage(format!("exporting categories needs the operator `{name}`")))?;
            Ok(Term::apply(&Op::from(op), operands.iter().copied()))
        };
        let mut inputs = Vec::new();
        for (position, field) in program.inputs().iter().enumerate() {
            let input = Term::input(position, field.ty);
            let Notation::Categories(known) = &field.notation else {
                inputs.push(input);
                continue;
            };
            let are_distinct = known.iter().all(|a| known.iter().all(|b| a == b || folded(a) != folded(b)));
            let key = if are_distinct { call("lower", &[&call("trim", &[&input])?])? } else { input };
            let entries = known.iter().flat_map(|it| [if are_distinct { folded(it) } else { it.clone() }, it.clone()]);
            inputs.push(call(
                "lookup",
                &[&key, &Term::literal(Value::List(entries.map(Into::into).collect()), Type::List)],
            )?);
        }
        Ok(term.rewrite(|builder, _, node| match node {
            Node::Input(position, _) => builder.term(&inputs[position]),
            other => builder.add(other),
        }))
    }
}

/// `value`, or undefined where `test` holds. Only exported code can compute it.
fn unless(test: &Term, value: &Term) -> Term {
    let operator = Operator::with_semantics("void if", &[Type::Bool, value.ty()], value.ty(), Semantics::Opaque);
    let forms = if value.ty().width().is_some() {
        ["None if {0} else {1}", "{0} ? null : {1}", "CASE WHEN {0} THEN NULL ELSE {1} END"]
    } else {
        ["None if {0} else {1?}", "{0} ? null : {1?}", "CASE WHEN {0} THEN NULL ELSE {1?} END"]
    };
    Term::apply(&exportable(operator, forms), [test, value])
}
