//! How each target writes types, literals and tests for undefined values.

use noisyn_core::{Type, Value};

use crate::Target::{self, *};

/// The helper that makes a decimal from a text or a number.
pub const DECIMAL_IN: &str = "to_decimal";

/// The bits of the integer type in which C and Rust compute a bit-vector. Narrower types would be promoted to C's
/// signed `int`, where overflow is undefined.
pub fn lane_bits(ty: Type) -> u32 {
    if ty.width() <= Some(32) { 32 } else { 64 }
}

/// The bits of the integer type in which C and Rust pass a bit-vector.
pub fn passed_bits(ty: Type) -> u32 {
    ty.width().unwrap_or(64).next_power_of_two().max(8)
}

impl Target {
    /// Whether bit-vectors lie in machine integers, and not in unbounded ones.
    pub(crate) fn has_lanes(self) -> bool {
        matches!(self, C | Rust)
    }

    /// The type in which a Boolean or a bit-vector is computed.
    pub(crate) fn lane(self, ty: Type) -> String {
        self.passed(if ty == Type::Bool { ty } else { Type::bits(lane_bits(ty) as u8) })
    }

    /// The type in which a Boolean or a bit-vector is passed and returned.
    pub(crate) fn passed(self, ty: Type) -> String {
        match (self, ty.is_signed()) {
            _ if ty == Type::Bool => "bool".into(),
            (C, signed) => format!("{}int{}_t", if signed { "" } else { "u" }, passed_bits(ty)),
            (_, signed) => format!("{}{}", if signed { 'i' } else { 'u' }, passed_bits(ty)),
        }
    }

    /// An operand converted to a type of C, Rust or SQL.
    pub(crate) fn cast(self, operand: &str, ty: &str) -> String {
        match self {
            C => format!("({ty}){operand}"),
            Rust => format!("{operand} as {ty}"),
            _ => format!("{operand}::{ty}"),
        }
    }

    /// A bit-vector literal.
    pub(crate) fn word(self, word: u64, ty: Type) -> String {
        let digits = if word < 0xff { word.to_string() } else { format!("{word:#x}") };
        match self {
            C => digits + if lane_bits(ty) == 32 { "u" } else { "ull" },
            Rust => format!("{digits}_{}", self.lane(ty)),
            JavaScript => digits + "n",
            Sql => format!("{word}::UHUGEINT"),
            _ => digits,
        }
    }

    /// Any literal.
    pub(crate) fn literal(self, value: &Value, ty: Type) -> String {
        let whole = |number: i128, sql_type| match self {
            JavaScript => format!("{number}n"),
            Sql if number < 0 => format!("({number})::{sql_type}"),
            Sql => format!("{number}::{sql_type}"),
            _ => number.to_string(),
        };
        match value {
            Value::Bool(truth) if self == Python => if *truth { "True" } else { "False" }.into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Bits(word) => self.word(*word, ty),
            Value::Int(number) => whole(*number, "HUGEINT"),
            Value::Date(time) => whole((*time).into(), "BIGINT"),
            Value::Decimal(number) => format!("{DECIMAL_IN}({})", self.text(&number.to_string())),
            Value::Float(number) if self == Sql => format!("'{number:?}'::DOUBLE"),
            Value::Float(number) => format!("{number:?}"),
            Value::Text(text) => self.text(text),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.text(item)).collect();
                format!("[{}]{}", items.join(", "), if self == Sql { "::VARCHAR[]" } else { "" })
            }
            Value::Undefined => self.undefined().into(),
        }
    }

    /// A string literal. Characters that do not show are escaped.
    fn text(self, text: &str) -> String {
        let escape = |c: char| match (self, c, u32::from(c)) {
            (Sql, '\'', _) => "''".into(),
            (Python | JavaScript, '"' | '\\' | '\n' | '\t', _) => c.escape_default().to_string(),
            (_, ' '..='~', _) => c.into(),
            _ if c.escape_debug().len() == 1 => c.into(),
            (Sql, _, code) => format!("' || chr({code}) || '"),
            (_, _, code @ ..=0xffff) => format!("\\u{code:04x}"),
            (Python, _, code) => format!("\\U{code:08x}"),
            _ => c.escape_unicode().to_string(),
        };
        let quote = if self == Sql { '\'' } else { '"' };
        format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
    }

    pub(crate) fn undefined(self) -> &'static str {
        match self {
            Python => "None",
            Sql => "NULL",
            _ => "null",
        }
    }

    /// `code`, of type `ty`, unless one of `names` is undefined: then the undefined value, or false.
    pub(crate) fn guarded(self, names: &[String], code: &str, ty: Type) -> String {
        let (test, or) = match self {
            Python => (" is None", " or "),
            Sql => (" IS NULL", " OR "),
            _ => (" == null", " || "),
        };
        let any = names.iter().map(|name| format!("{name}{test}")).collect::<Vec<_>>().join(or);
        let otherwise = self.literal(&if ty.width().is_some() { Value::word(0, ty) } else { Value::Undefined }, ty);
        match self {
            Python => format!("{otherwise} if {any} else {code}"),
            Sql => format!("CASE WHEN {any} THEN {otherwise} ELSE {code} END"),
            _ => format!("{any} ? {otherwise} : {code}"),
        }
    }

    /// Code as an operand: in parentheses, unless it is a name, a literal or a call.
    pub(crate) fn operand(self, code: &str) -> String {
        let (mut depth, mut quote, mut escaped) = (0, None, false);
        let binds_tightly = |c: char| {
            match (quote, c) {
                (Some(_), _) if escaped => escaped = false,
                (Some(_), '\\') => escaped = self != Sql,
                (Some(open), _) => quote = (c != open).then_some(open),
                (None, '"' | '\'') => quote = Some(c),
                (None, '(' | '[') => depth += 1,
                (None, ')' | ']') => depth -= 1,
                _ => return depth > 0 || c.is_alphanumeric() || "_.:".contains(c),
            }
            true
        };
        if code.chars().all(binds_tightly) { code.into() } else { format!("({code})") }
    }
}
