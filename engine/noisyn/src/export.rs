//! Programs as code that stands alone.

use noisyn_core::{Node, Operator, Semantics, Term, Type, Value};
use noisyn_export::{Export, Target};

use crate::notation::{Notation, folded};
use crate::program::exportable;
use crate::{Engine, Error, Field, Program, Result};

impl Engine {
    /// The program as source code that needs nothing but its language's standard library.
    ///
    /// Like [`Program::apply`], the code gives no value where a missing input or a new category would choose a branch.
    pub fn export(&self, program: &Program, export: &Export) -> Result<String> {
        let inputs: Vec<_> = program.inputs().iter().map(|field| (field.name.clone(), field.ty)).collect();
        let mut term = program.term().clone();
        if export.target() != Target::SmtLib {
            let guarded = program.guesses().map_or_else(|| term.clone(), |guesses| unless(&guesses, &term));
            let read = program.inputs().iter().enumerate().map(|(position, field)| self.reading(position, field));
            let read: Vec<_> = read.collect::<Result<_>>()?;
            term = guarded.rewrite(|builder, _, node| match node {
                Node::Input(position, _) => builder.term(&read[position]),
                other => builder.add(other),
            });
        }
        Ok(export.write(&term, &inputs, self.registry())?)
    }

    /// An input as its notation reads it: a category is one of the known ones or undefined, and a blank may be 0.
    fn reading(&self, position: usize, field: &Field) -> Result<Term> {
        let call = |name: &str, operands: &[&Term]| -> Result<Term> {
            let types = Vec::from_iter(operands.iter().map(|operand| operand.ty()));
            let found = self.registry().resolve(name, &[], &types)?;
            let op = found.ok_or_else(|| Error::usage(format!("exporting categories needs the operator `{name}`")))?;
            Ok(Term::apply(&op, operands.iter().copied()))
        };
        let input = Term::input(position, field.ty);
        let Notation::Categories(known) = &field.notation else {
            return Ok(if field.blank_is_zero() { or_zero(&input) } else { input });
        };
        let are_distinct = known.iter().all(|a| known.iter().all(|b| a == b || folded(a) != folded(b)));
        let key = if are_distinct { call("lower", &[&call("trim", &[&input])?])? } else { input };
        let entries = known.iter().flat_map(|it| [if are_distinct { folded(it) } else { it.clone() }, it.clone()]);
        call("lookup", &[&key, &Term::literal(Value::List(entries.collect()), Type::List)])
    }
}

/// A decimal, or 0 where it is undefined. Only exported code can compute it.
fn or_zero(decimal: &Term) -> Term {
    let operator = Operator::with_semantics("or zero", &[Type::Decimal; 2], Type::Decimal, Semantics::Opaque);
    let forms = ["{0?} or {1}", "{0?} ?? {1}", "coalesce({0?}, {1})"];
    Term::apply(&exportable(operator, forms), [decimal, &Term::literal(Value::Decimal(0.into()), Type::Decimal)])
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
