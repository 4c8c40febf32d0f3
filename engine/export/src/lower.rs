//! From a term to straight-line code: a few named steps, and a result.
//!
//! Masks and tests for undefined values are put off until something needs them, so that a chain of operators pays for
//! one of each.

use std::collections::BTreeSet;

use noisyn_core::{Node, Operator, Result, Term, Type, Value};

use crate::Target::{self, *};
use crate::form::{Form, Manner, Piece, at_width};
use crate::helpers::Helpers;
use crate::names::{Names, words};
use crate::syntax::{DECIMAL_IN, lane_bits, passed_bits};

/// A subterm whose code is longer gets a name. That keeps lines readable, and nesting within every compiler's limit.
const LONGEST_OPERAND: usize = 56;

/// A named value.
pub struct Step {
    pub name: String,
    pub code: String,
    pub ty: Type,
    /// It reads only steps of lower levels.
    pub level: usize,
}

/// What a function does.
pub struct Body {
    pub steps: Vec<Step>,
    pub result: String,
    pub ty: Type,
    /// Whether it reads each parameter.
    pub reads: Vec<bool>,
    /// The helpers that it calls.
    pub calls: BTreeSet<String>,
}

#[derive(Clone)]
struct Expression {
    code: String,
    ty: Type,
    /// Names that must be defined before `code` is computed. If one is not, the value is undefined.
    guards: Vec<String>,
    /// Whether `code` may itself give the undefined value.
    partial: bool,
    /// Whether bits above the width may be set.
    unmasked: bool,
    /// Whether it is a name or a literal, and so free to repeat.
    simple: bool,
    level: usize,
}

impl Expression {
    fn new(code: String, ty: Type) -> Self {
        Self { code, ty, guards: Vec::new(), partial: false, unmasked: false, simple: false, level: 0 }
    }
}

struct Lowering<'a> {
    target: Target,
    helpers: &'a Helpers,
    names: Names<'a>,
    body: Body,
}

pub fn lower(
    term: &Term,
    parameters: &[(String, Type)],
    target: Target,
    helpers: &Helpers,
    names: Names,
) -> Result<Body> {
    let (nodes, reads, calls) = (term.nodes(), vec![false; parameters.len()], BTreeSet::new());
    let body = Body { steps: Vec::new(), result: String::new(), ty: term.ty(), reads, calls };
    let (mut this, mut uses) = (Lowering { target, helpers, names, body }, vec![0; nodes.len()]);
    nodes.iter().flat_map(Node::operands).for_each(|&id| uses[id as usize] += 1);
    let mut done = Vec::<Expression>::new();
    for (node, uses) in nodes.iter().zip(uses) {
        let expression = match node {
            Node::Input(position, ty) | Node::Hole(position, ty) => {
                this.body.reads[*position] = true;
                this.input(&parameters[*position].0, *ty)
            }
            Node::Literal(value, ty) => this.literal(value, *ty),
            Node::Apply(op, operands) => {
                let is_short = operands.last().is_some_and(|&id| match &nodes[id as usize] {
                    Node::Literal(Value::Bits(word), ty) => *word < ty.width().unwrap_or(0).into(),
                    _ => false,
                });
                let operands = operands.iter().map(|&id| done[id as usize].clone()).collect();
                this.apply(op, &Form::of(op, target, is_short)?, operands)
            }
        };
        let is_long = uses > 0 && expression.code.len() > LONGEST_OPERAND;
        done.push(if is_long || (uses > 1 && !expression.simple) { this.named(expression) } else { expression });
    }
    this.body.result = this.output(done.swap_remove(nodes.len() - 1));
    Ok(this.body)
}

impl Lowering<'_> {
    fn literal(&mut self, value: &Value, ty: Type) -> Expression {
        self.body.calls.extend((ty == Type::Decimal).then(|| DECIMAL_IN.into()));
        let partial = *value == Value::Undefined;
        Expression { partial, simple: !partial, ..Expression::new(self.target.literal(value, ty), ty) }
    }

    fn apply(&mut self, op: &Operator, form: &Form, mut operands: Vec<Expression>) -> Expression {
        let (target, first) = (self.target, op.operands.first().copied().unwrap_or(op.result));
        let code =
            |piece: &Piece| if let Piece::Code(code) = piece { at_width(code, first, target) } else { "".into() };
        let fixed: Vec<_> = form.pieces.iter().map(code).collect();
        let mut calls = fixed.iter().flat_map(|code| words(code)).filter(|word| self.helpers.defines(word)).peekable();
        let (calls_helper, is_word) = (calls.peek().is_some(), op.result.width().is_some());
        self.body.calls.extend(calls.map(String::from));

        let mut result = Expression::new(String::new(), op.result);
        let may_fail = calls_helper || fixed.iter().flat_map(|code| words(code)).any(|word| word == target.undefined());
        (result.partial, result.unmasked) = (may_fail && !is_word, form.wraps);
        for (position, operand) in operands.iter_mut().enumerate() {
            let is_raw = form.pieces.contains(&Piece::Operand(position, Manner::Raw));
            // A macro of SQL copies its arguments.
            let repeats = form.uses(position) > 1 || (target == Sql && calls_helper);
            if !operand.simple && (repeats || (operand.partial && !is_raw)) {
                *operand = self.named(operand.clone());
            }
            if is_raw {
                self.guard(operand);
                result.partial |= operand.partial && !is_word;
                result.unmasked |= operand.unmasked;
            } else {
                self.mask(operand);
                for guard in operand.guards.iter().chain(operand.partial.then_some(&operand.code)) {
                    result.guards.extend((!result.guards.contains(guard)).then(|| guard.clone()));
                }
            }
            result.level = result.level.max(operand.level);
        }
        for (index, (piece, fixed)) in form.pieces.iter().zip(fixed).enumerate() {
            result.code += &match *piece {
                Piece::Code(_) => fixed,
                Piece::Number(word) => target.word(word, op.result),
                Piece::Operand(position, manner) => {
                    let Expression { code, ty, .. } = &operands[position];
                    let code = if manner == Manner::Wide { self.in_lane(code, *ty, op.result) } else { code.clone() };
                    if form.is_delimited(index, target) { code } else { target.operand(&code) }
                }
            };
        }
        if form.wraps && lane_bits(first) > lane_bits(op.result) && matches!(first, Type::Bits { .. }) {
            result.code = self.in_lane(&result.code, first, op.result);
        }
        if is_word {
            self.guard(&mut result);
        }
        // SQL's integers do not wrap, but fail.
        if target == Sql {
            self.mask(&mut result);
        }
        result
    }

    fn in_lane(&self, code: &str, from: Type, to: Type) -> String {
        let converts = self.target.has_lanes() && lane_bits(from) != lane_bits(to);
        if converts { self.target.cast(&self.target.operand(code), &self.target.lane(to)) } else { code.into() }
    }

    /// Clears the bits above the width.
    fn mask(&self, value: &mut Expression) {
        let (target, ty) = (self.target, value.ty);
        if std::mem::take(&mut value.unmasked) && !(target.has_lanes() && ty.width() == Some(lane_bits(ty))) {
            value.code = format!("{} & {}", target.operand(&value.code), target.word(ty.mask(), ty));
        }
    }

    /// Puts the guards into the code.
    fn guard(&self, value: &mut Expression) {
        if !value.guards.is_empty() {
            value.code = self.target.guarded(&std::mem::take(&mut value.guards), &value.code, value.ty);
            value.partial = value.ty.width().is_none();
        }
    }

    fn named(&mut self, value: Expression) -> Expression {
        let name = self.names.temporary();
        self.step(name, value)
    }

    fn step(&mut self, name: String, mut value: Expression) -> Expression {
        self.mask(&mut value);
        self.guard(&mut value);
        let (code, ty, level) = (std::mem::replace(&mut value.code, name.clone()), value.ty, value.level + 1);
        self.body.steps.push(Step { name, code, ty, level });
        Expression { simple: true, level, ..value }
    }

    /// A parameter, converted from what callers pass to what forms expect.
    fn input(&mut self, name: &str, ty: Type) -> Expression {
        let (target, is_bits) = (self.target, matches!(ty, Type::Bits { .. }));
        let code = match (target, ty) {
            // The helper would give NULL for a text such as `$12.00`, where the other targets raise an error.
            (Sql, Type::Decimal) => format!("{name}::VARCHAR::DECIMAL(38, 18)"),
            (_, Type::Decimal) => {
                self.body.calls.insert(DECIMAL_IN.into());
                format!("{DECIMAL_IN}({name})")
            }
            (C | Rust, _) if target.passed(ty) != target.lane(ty) => target.cast(name, &target.lane(ty)),
            (JavaScript, Type::Bits { .. } | Type::Int | Type::Date) => format!("BigInt({name})"),
            (JavaScript, Type::Float) => format!("Number({name})"),
            (Sql, Type::Bits { .. }) => format!("({name}::HUGEINT & {})::UHUGEINT", ty.mask()),
            (Sql, Type::Int) => format!("CASE WHEN {name}::DOUBLE % 1 = 0 THEN {name}::HUGEINT END"),
            (Sql, Type::Float) => target.cast(name, "DOUBLE"),
            (Sql, Type::Date) => format!("epoch_ms({name}::TIMESTAMP)"),
            (Sql, Type::Text) => format!("coalesce({name}::VARCHAR, '')"),
            _ => name.into(),
        };
        let is_blankable = ty.width().is_none() && ty != Type::Text;
        let unmasked = match target {
            C | Rust => is_bits && ty.width() < Some(if ty.is_signed() { lane_bits(ty) } else { passed_bits(ty) }),
            _ => is_bits && target != Sql,
        };
        let mut value = Expression { partial: is_blankable, unmasked, ..Expression::new(code, ty) };
        if value.code == name && !unmasked {
            return Expression { simple: true, ..value };
        }
        value.guards.extend((is_blankable && target != Sql).then(|| name.into()));
        let converted = match target {
            C => self.names.like(&format!("{name}_bits")),
            Sql => self.names.temporary(),
            _ => name.into(),
        };
        self.step(converted, value)
    }

    /// The result, converted to what callers expect.
    fn output(&self, mut value: Expression) -> String {
        let (target, ty) = (self.target, value.ty);
        self.mask(&mut value);
        self.guard(&mut value);
        let (mut code, sign) = (value.code, ty.mask() / 2 + 1);
        if ty.is_signed() && !(target.has_lanes() && ty.width() == Some(passed_bits(ty))) {
            let (operand, word) = (target.operand(&code), target.word(sign, ty));
            code = match target {
                Rust => format!("({operand} ^ {word}).wrapping_sub({word})"),
                Sql => format!("xor({code}, {word})::HUGEINT - {sign}"),
                _ => format!("({operand} ^ {word}) - {word}"),
            };
        }
        let operand = target.operand(&code);
        match (target, ty) {
            (C | Rust, _) if target.passed(ty) != target.lane(ty) => target.cast(&operand, &target.passed(ty)),
            (Sql, Type::Bits { signed, .. }) => target.cast(&operand, if signed { "BIGINT" } else { "UBIGINT" }),
            (Sql, Type::Date) => format!("epoch_ms({code})"),
            _ => code,
        }
    }
}
