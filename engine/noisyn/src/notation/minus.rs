//! The ways to mark a negative amount.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Minus {
    /// `-$5`
    #[default]
    First,
    /// `$-5`
    Inner,
    /// `$5-`
    Last,
    /// `($5)`
    Brackets,
    /// `$(5)`
    InnerBrackets,
}

impl Minus {
    /// The way of a cell that holds a negative number.
    pub fn of(negative: &str) -> Self {
        match (negative.chars().next(), negative.chars().last()) {
            (Some('-' | '−'), _) => Self::First,
            (Some('('), _) => Self::Brackets,
            (_, Some(')')) => Self::InnerBrackets,
            (_, Some('-')) => Self::Last,
            _ => Self::Inner,
        }
    }

    /// What stands before the currency, after it, and at the end.
    pub fn marks(self) -> [&'static str; 3] {
        match self {
            Self::First => ["-", "", ""],
            Self::Inner => ["", "-", ""],
            Self::Last => ["", "", "-"],
            Self::Brackets => ["(", "", ")"],
            Self::InnerBrackets => ["", "(", ")"],
        }
    }
}
