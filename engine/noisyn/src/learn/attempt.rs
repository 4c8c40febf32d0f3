//! One run of one spec on a table.

use std::sync::Arc;

use noisyn_core::{Candidate, Column, Control, Examples, Lambda, Objective, Op, Operator, Outcome, Output, Problem};
use noisyn_core::{Kernel, Laws, Node, Options, Slice, Term, Type, Value, cross_validate};
use noisyn_spec::{Choice, Inputs};
use noisyn_table::Table;

use super::columns::Plan;
use crate::notation::{Notation, Reading, Typing, is_blank_amount, totals_label};
use crate::program::Binding;
use crate::{Engine, Error, Learn, Loss, Method, Program, Result, Verdict};

pub(crate) struct Attempt {
    pub plan: Plan,
    pub problem: Problem,
    pub outcome: Outcome,
    pub loss: Option<Term>,
}

impl Attempt {
    /// With an `effort`, the native search takes no larger step than that.
    pub(super) fn run(
        engine: &Engine,
        table: &Table,
        plan: Plan,
        options: &Learn,
        effort: Option<f64>,
        control: &Control,
    ) -> Result<Self> {
        // The spec knows its inputs by its own names, and the user by those of the columns.
        let own_name = |input: usize| match plan.spec.inputs() {
            Inputs::Named(named) => named[input].0.clone(),
            Inputs::Columns(_) => plan.inputs[input].1.name.clone(),
        };
        let signature: Vec<_> =
            plan.inputs.iter().enumerate().map(|(at, (_, field))| (own_name(at), field.ty)).collect();
        let output = plan.target.1.ty;
        let synthesizer = plan.spec.check(&signature, output, engine.registry())?;
        if synthesizer.domain.is_some() {
            return Err(plan
                .spec
                .error_at("domain", "a spec with a domain brings its own data, and takes no table")
                .into());
        }
        let method = Method::of(&synthesizer).choosing(options.generator.as_deref(), options.sampler.as_deref());
        let bounded = |effort| Choice { name: "enumerate".into(), options: Options::default().with("effort", effort) };
        let generator = effort.map(bounded).or(method.generator);
        let method = Method { generator, programs: options.programs.unwrap_or(1).max(1), ..method };
        let (grammar, written) = (Arc::new(synthesizer.grammar), synthesizer.objective);
        let mut objective = Objective {
            loss: options.loss.clone().map(|loss| host_loss(loss, output)).or(written.loss),
            lambda: options.lambda.unwrap_or(written.lambda),
            max_errors: options.max_errors.or(written.max_errors),
            ..written
        };

        let (examples, unlabelled) = split(table, &plan)?;
        let examples = Arc::new(examples);
        let pose = |objective: &Objective| {
            Problem::new(grammar.clone(), examples.clone(), objective)
                .map(|problem| problem.with_unlabelled(&unlabelled))
        };
        let solve = |problem: &Problem, control: &Control| engine.solve(problem, &method, &options.search, control);
        if objective.lambda == Lambda::CrossValidated {
            let lambda = cross_validate(&pose(&objective)?, control, |problem, control| Ok(solve(problem, control)?))?;
            objective.lambda = Lambda::Fixed(lambda);
        }
        let problem = pose(&objective)?;
        let outcome = solve(&problem, control)?;
        let mut attempt = Self { plan, problem, outcome, loss: objective.loss };
        if attempt.plan.inputs.iter().any(|(_, field)| field.blank_is_zero()) {
            attempt.confirm_zeros(&Typing::new(table, options.conventions))?;
        }
        Ok(attempt)
    }

    /// Lets a column's blanks stand for 0 only if most of their rows then agree. Otherwise they are missing values.
    fn confirm_zeros(&mut self, typing: &Typing) -> Result<()> {
        let Some(program) = self.best_program()? else { return Ok(()) };
        let verdicts = Binding::new(&program, typing)?.evaluate(typing.table)?.verdicts;
        for (column, field) in self.plan.inputs.iter_mut().filter(|(_, field)| field.blank_is_zero()) {
            let rows = typing.table.column(*column).iter().zip(&verdicts).filter(|(cell, _)| is_blank_amount(cell));
            let count = |wanted| rows.clone().filter(|(_, verdict)| **verdict == wanted).count();
            field.set_blank_is_zero(count(Verdict::Agrees) > 2 * count(Verdict::Breaks));
        }
        Ok(())
    }

    /// The bits that write down a candidate.
    pub fn bits(&self, candidate: &Candidate) -> f64 {
        self.problem.grammar().derive(&candidate.program).map_or(f64::INFINITY, |price| price.bits)
    }

    /// A term of this attempt's grammar, as a program over all its columns.
    pub fn program(&self, term: &Term) -> Result<Program> {
        let inputs = self.plan.inputs.iter().map(|(_, field)| field.clone()).collect();
        Program::new(term.clone(), inputs, self.plan.target.1.clone())
    }

    /// The best program, with what it takes to tell the rows that agree with it from those that do not.
    pub fn best_program(&self) -> Result<Option<Program>> {
        let (Some(best), Some(examples)) = (self.outcome.best(), self.problem.examples()) else { return Ok(None) };
        let mut program = Program { is_explained: best.score.doubt.is_none(), ..self.program(&best.program)? };
        if let Some(loss) = &self.loss {
            let mut losses = self.problem.losses(&best.program)?.unwrap_or_default();
            self.problem.outliers(&best.program)?.into_iter().for_each(|row| losses[row as usize] = 0.0);
            let most = losses.into_iter().fold(0.0, f32::max);
            program.loss = Some((loss.clone(), if most > 0.0 { most.next_up().min(f32::MAX).into() } else { 0.0 }));
        }
        for (input, field) in program.inputs.iter_mut().enumerate().filter(|_| self.loss.is_none()) {
            if let Some(known) = categories(&best.program, input, examples.inputs[input].as_slice()) {
                field.notation = Notation::Categories(known);
            }
        }
        if examples.tolerance > 0.0 {
            // A program that is exact on its rows needs no rounding, and other rows may take more digits.
            let predicted = examples.predict(&best.program)?;
            let (predicted, outputs) = (predicted.as_slice(), examples.outputs.as_slice());
            let is_rounded = |row| examples.agrees(predicted, row) && !outputs.same(row, predicted, row);
            if examples.ty == Type::Float || self.loss.is_some() || (0..examples.len()).any(is_rounded) {
                program.tolerance = examples.tolerance;
            } else {
                program.output.stop_rounding();
            }
        }
        Ok(Some(program))
    }
}

/// The values of a text input that a program only tests for being one of them, if it names most. Its last branch is
/// then no default, and must not answer for a value that it has never seen.
fn categories(program: &Term, input: usize, column: Slice) -> Option<Vec<String>> {
    let nodes = program.nodes();
    let id = nodes.iter().position(|node| *node == Node::Input(input, Type::Text))? as u32;
    let is_constant = |&operand: &u32| matches!(nodes[operand as usize], Node::Literal(..));
    let names_one = |node: &&Node| matches!(node, Node::Apply(op, operands) if op.laws.contains(Laws::COMMUTATIVE) && operands.iter().any(is_constant));
    let (named, others): (Vec<_>, Vec<_>) =
        nodes.iter().filter(|node| node.operands().contains(&id)).partition(names_one);
    let mut known: Vec<String> = Vec::new();
    for cell in (0..column.len()).map(|row| column.texts().get(row)) {
        if !known.iter().any(|other| other == cell) {
            (others.is_empty() && known.len() < 2 * named.len()).then(|| known.push(cell.into()))?;
        }
    }
    Some(known)
}

/// The rows to learn from, and the inputs of those to fill.
///
/// A row is left out if its target cannot be read, or an input whose type has no undefined value.
fn split(table: &Table, plan: &Plan) -> Result<(Examples, Vec<Column>)> {
    let (target, output) = &plan.target;
    let mut is_usable = vec![true; table.len()];
    let mut inputs = Vec::new();
    for (column, field) in &plan.inputs {
        let Reading { values, failed } = field.read(table.column(*column));
        failed
            .into_iter()
            .for_each(|row| is_usable[row as usize] = is_usable[row as usize] && field.ty.width().is_none());
        inputs.push(values);
    }
    if output.ty != Type::Text && totals_label(table, table.len() - 1).is_some() {
        is_usable[table.len() - 1] = false;
    }
    let (cells, mut labelled, mut blank) = (table.column(*target), Vec::new(), Vec::new());
    let Reading { values: outputs, failed } = output.read(cells);
    let mut failed = failed.into_iter().peekable();
    for (row, is_usable) in (0..).zip(is_usable) {
        let is_read = failed.next_if_eq(&row).is_none();
        match (!is_read || output.ty == Type::Text) && output.is_missing(cells.get(row as usize)) {
            true if is_usable => blank.push(row),
            false if is_usable && is_read => labelled.push(row),
            _ => {}
        }
    }
    if labelled.is_empty() {
        return Err(Error::data(format!("no row has both its inputs and a value for `{}` to learn from", output.name)));
    }
    let unlabelled =
        inputs.iter().filter(|_| !blank.is_empty()).map(|column| column.as_slice().gather(&blank)).collect();
    let all = Examples { inputs, outputs, ty: output.ty, tolerance: plan.tolerance };
    Ok((if labelled.len() == all.len() { all } else { all.gather(&labelled) }, unlabelled))
}

/// A host's function as a loss term.
fn host_loss(loss: Loss, ty: Type) -> Term {
    struct RowByRow(Loss, Type);
    impl Kernel for RowByRow {
        fn apply(&self, operands: &[Slice], out: &mut Column) -> noisyn_core::Result<()> {
            for row in 0..operands[0].len() {
                let [predicted, expected]: [Value; 2] = [0, 1].map(|side| operands[side].value(row, self.1));
                self.0(&predicted, &expected, self.1)?.write(out);
            }
            Ok(())
        }
    }
    let op = Op::from(Operator::new("host loss", &[ty, ty], Type::Float, RowByRow(loss, ty)));
    Term::apply(&op, [&Term::hole(0, ty), &Term::hole(1, ty)])
}
