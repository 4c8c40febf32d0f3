//! How the operators are written in other languages. `docs/export.md` describes the templates.

use noisyn_plugin::{Operator, Type};

type Forms = &'static [(&'static str, &'static str)];

/// The definitions that the forms for a target call.
pub fn helpers(target: &str) -> &'static str {
    match target {
        "c" => include_str!("helpers/c.txt"),
        "rust" => include_str!("helpers/rust.txt"),
        "python" => include_str!("helpers/python.txt"),
        "javascript" => include_str!("helpers/javascript.txt"),
        "sql" => include_str!("helpers/sql.txt"),
        _ => "",
    }
}

/// All forms of an operator, which SMT-LIB calls `smt` if it has it.
pub fn of(operator: &Operator, smt: &str) -> Vec<(String, String)> {
    let fixed = match operator.operands[0] {
        Type::Bool => on_booleans(&operator.name),
        Type::Bits { .. } => on_bits(&operator.name),
        other => on_others(&operator.name, other),
    };
    let mut forms: Vec<_> = fixed.iter().map(|&(target, form)| (target.into(), form.into())).collect();
    forms.extend(indexed(operator));
    forms.push(("smtlib".into(), in_smtlib(operator, smt)));
    forms
}

#[rustfmt::skip]
fn on_booleans(name: &str) -> Forms {
    match name {
        "not" => &[("any", "!{0}"), ("python", "not {0}"), ("sql", "NOT {0}")],
        "and" => &[("any", "{0} && {1}"), ("python", "{0} and {1}"), ("sql", "{0} AND {1}")],
        "or" => &[("any", "{0} || {1}"), ("python", "{0} or {1}"), ("sql", "{0} OR {1}")],
        "implies" => &[("any", "!{0} || {1}"), ("python", "not {0} or {1}"), ("sql", "NOT {0} OR {1}")],
        "xor" => on_bits("ne"),
        "ite" => &[("any", "{0} ? {1?} : {2?}"), ("rust", "if {0} { {1?} } else { {2?} }"),
                   ("python", "{1?} if {0} else {2?}"), ("sql", "CASE WHEN {0} THEN {1?} ELSE {2?} END")],
        _ => on_bits(name),
    }
}

#[rustfmt::skip]
fn on_bits(name: &str) -> Forms {
    match name {
        "add" => &[("any", "wrap: {0?} + {1?}"), ("rust", "wrap: {0?}.wrapping_add({1?})")],
        "sub" => &[("any", "wrap: {0?} - {1?}"), ("rust", "wrap: {0?}.wrapping_sub({1?})"),
                   ("sql", "wrap: {0} + $MASK + {#1} - {1}")],
        "mul" => &[("any", "wrap: {0?} * {1?}"), ("rust", "wrap: {0?}.wrapping_mul({1?})")],
        "neg" => &[("any", "wrap: -{0?}"), ("rust", "wrap: {0?}.wrapping_neg()"), ("sql", "wrap: $MASK + {#1} - {0}")],
        "not" => &[("any", "wrap: ~{0?}"), ("rust", "wrap: !{0?}"), ("sql", "$MASK - {0}")],
        "and" => &[("any", "{0?} & {1?}")],
        "or" => &[("any", "{0?} | {1?}")],
        "xor" => &[("any", "{0?} ^ {1?}"), ("sql", "xor({0}, {1})")],
        "nand" => &[("any", "({0?} & {1?}) ^ $MASK"), ("sql", "$MASK - ({0} & {1})")],
        "nor" => &[("any", "({0?} | {1?}) ^ $MASK"), ("sql", "$MASK - ({0} | {1})")],
        "xnor" => &[("any", "{0?} ^ {1?} ^ $MASK"), ("sql", "$MASK - xor({0}, {1})")],
        "udiv" => &[("any", "udiv$W({0}, {1})")],
        "urem" => &[("any", "urem$W({0}, {1})")],
        "sdiv" => &[("any", "sdiv$W({0}, {1})")],
        "srem" => &[("any", "srem$W({0}, {1})")],
        "smod" => &[("any", "smod$W({0}, {1})")],
        "shl" => &[("any", "shl$W({0}, {1})"), ("any.short", "wrap: {0?} << {1}")],
        "lshr" => &[("any", "lshr$W({0}, {1})"), ("any.short", "{0} >> {1}")],
        "ashr" => &[("any", "ashr$W({0}, {1})")],
        "rotl" => &[("any", "rotl$W({0}, {1})")],
        "rotr" => &[("any", "rotr$W({0}, {1})")],
        "popcount" => &[("any", "popcount$W({0})")],
        "ult" => &[("any", "{0} < {1}")],
        "ule" => &[("any", "{0} <= {1}")],
        "ugt" => &[("any", "{0} > {1}")],
        "uge" => &[("any", "{0} >= {1}")],
        "slt" => &[("any", "signed$W({0}) < signed$W({1})")],
        "sle" => &[("any", "signed$W({0}) <= signed$W({1})")],
        "sgt" => &[("any", "signed$W({0}) > signed$W({1})")],
        "sge" => &[("any", "signed$W({0}) >= signed$W({1})")],
        "redor" => &[("any", "{0} != 0")],
        "redand" => &[("any", "{0} == $MASK")],
        "comp" => &[("any", "{0} == {1} ? {#1} : {#0}"), ("rust", "u32::from({0} == {1})"),
                    ("python", "int({0} == {1})"), ("sql", "({0} = {1})::UHUGEINT")],
        "zero_extend" => &[("any", "{0:wide}")],
        "signed" | "unsigned" => &[("any", "{0?}")],
        "eq" => &[("any", "{0} == {1}"), ("javascript", "{0} === {1}"), ("sql", "{0} = {1}")],
        "ne" => &[("any", "{0} != {1}"), ("javascript", "{0} !== {1}"), ("sql", "{0} <> {1}")],
        _ => &[],
    }
}

/// Equality of the types that have an undefined value, which equals itself.
#[rustfmt::skip]
fn on_others(name: &str, ty: Type) -> Forms {
    match (name, ty) {
        ("eq", Type::List) => &[("python", "{0?} == {1?}"), ("sql", "{0?} IS NOT DISTINCT FROM {1?}"),
                                ("javascript", "JSON.stringify({0?}) === JSON.stringify({1?})")],
        ("ne", Type::List) => &[("python", "{0?} != {1?}"), ("sql", "{0?} IS DISTINCT FROM {1?}"),
                                ("javascript", "JSON.stringify({0?}) !== JSON.stringify({1?})")],
        ("eq", _) => &[("python", "{0?} == {1?}"), ("javascript", "{0?} === {1?}"),
                       ("sql", "{0?} IS NOT DISTINCT FROM {1?}")],
        ("ne", _) => &[("python", "{0?} != {1?}"), ("javascript", "{0?} !== {1?}"),
                       ("sql", "{0?} IS DISTINCT FROM {1?}")],
        _ => &[],
    }
}

/// The forms that hold numbers which come from the indices or the widths.
fn indexed(operator: &Operator) -> Vec<(String, String)> {
    let width = |position: usize| operator.operands[position].width().unwrap_or(0);
    let any = |form: String| vec![("any".into(), form)];
    match (operator.name.as_str(), &operator.indices[..]) {
        ("concat", _) => any(format!("({{0:wide}} << {{#{}}}) | {{1:wide}}", width(1))),
        ("extract", [_, low]) => any(format!("wrap: {{0}} >> {{#{low}}}")),
        ("repeat", &[count]) => {
            any(format!("{{0:wide}} * {{#{}}}", (0..count).map(|copy| 1 << (copy * width(0))).sum::<u64>()))
        }
        ("rotate_left", [by]) => any(format!("rotl$W({{0}}, {{#{}}})", by % width(0))),
        ("rotate_right", [by]) => any(format!("rotr$W({{0}}, {{#{}}})", by % width(0))),
        ("sign_extend", _) => {
            let above = operator.result.mask() ^ operator.operands[0].mask();
            any(format!("{{0:wide}} | (({{0:wide}} >> {{#{}}}) * {{#{above}}})", width(0) - 1))
        }
        _ => Vec::new(),
    }
}

fn in_smtlib(operator: &Operator, smt: &str) -> String {
    let width = operator.operands[0].width().unwrap_or(0);
    let number = |value: u32| format!("(_ bv{value} {width})");
    let rotation = |there: &str, back: &str| {
        let (width, by) = (number(width), format!("(bvurem {{1}} {})", number(width)));
        format!("(bvor ({there} {{0}} {by}) ({back} {{0}} (bvsub {width} {by})))")
    };
    let operands: String = (0..operator.operands.len()).map(|position| format!(" {{{position}}}")).collect();
    let indices: String = operator.indices.iter().map(|index| format!(" {index}")).collect();
    match operator.name.as_str() {
        "rotl" => rotation("bvshl", "bvlshr"),
        "rotr" => rotation("bvlshr", "bvshl"),
        "redor" => format!("(distinct {{0}} {})", number(0)),
        "redand" => format!("(= (bvnot {{0}}) {})", number(0)),
        "popcount" => (0..width).fold(number(0), |sum, at| {
            format!("(bvadd {sum} ((_ zero_extend {}) ((_ extract {at} {at}) {{0}})))", width - 1)
        }),
        "signed" | "unsigned" => "{0}".into(),
        _ if indices.is_empty() => format!("({smt}{operands})"),
        _ => format!("((_ {smt}{indices}){operands})"),
    }
}
